"""How much of a fault an acceptance covers.

An acceptance covers the finding as it was then. The finding speaks again when it spreads to later years or more
columns, when a fault that had ended touches half as many rows again, or when its number has moved by a quarter of
its distance from the expected one. With state, an entry that states no extent gets the one that the next run sees,
and changing its note records the extent afresh.
"""

from typing import Any

from year_profiler.records.findings import Acceptance, Finding
from year_profiler.records.snapshot import AcceptedAs

_MOVED = 0.25
"""An accepted finding speaks again once its number has moved by this part of its distance from the expected."""
_MORE_ROWS = 1.5
"""The count of a finding's rows may be an estimate in one run, and exact in the next."""


def entry_for(finding: Finding, table: str) -> dict[str, Any]:
    """Give the entry under `accepted` that covers the finding as it is now, but for its note."""
    extent = _extent(finding, Acceptance(id=finding.id, note=""))
    numbers = extent.model_dump(by_alias=True, exclude={"acceptance", "seen_by_year"}, exclude_none=True)
    return {"id": finding.id, "table": table, **numbers}


def as_accepted(finding: Finding, acceptance: Acceptance) -> AcceptedAs:
    """What the acceptance doesn't state is taken from the finding as it was seen."""
    if acceptance.column_count is not None:
        return AcceptedAs(acceptance=acceptance, **acceptance.model_dump(exclude={"id", "note"}))
    stated = acceptance.model_dump(exclude={"id", "note"}, exclude_none=True)
    # A number that stands alone doesn't say over which days it was taken.
    by_year = acceptance.seen if acceptance.seen is not None or finding.first_day else finding.seen
    return _extent(finding, acceptance).replace(seen_by_year=by_year, **stated)


def has_outgrown(finding: Finding, then: AcceptedAs) -> bool:
    has_spread = then.through_year is not None and (finding.through_year or 0) > then.through_year
    has_more_rows = then.rows is not None and (finding.rows_affected or 0) > _MORE_ROWS * then.rows
    if has_spread or has_more_rows or len(finding.columns) > then.column_count:
        return True
    if finding.seen is None or then.seen is None:
        return False
    pairs = ((finding.seen, then.seen), (finding.focus.seen_by_year, then.seen_by_year))
    distance = min(abs(now - was) for now, was in pairs if now is not None and was is not None)
    return distance > _MOVED * abs(then.seen - (finding.expected or 0))


def _extent(finding: Finding, acceptance: Acceptance) -> AcceptedAs:
    """A fault that goes on is accepted with its future rows and years."""
    is_past = finding.through_year and finding.first_seen and finding.through_year < finding.first_seen.year
    has_ended = not finding.lasting and (finding.last_day or is_past)
    return AcceptedAs(
        acceptance=acceptance,
        seen=finding.seen,
        through_year=None if finding.lasting else finding.through_year,
        rows=finding.rows_affected or None if has_ended else None,
        column_count=len(finding.columns),
    )
