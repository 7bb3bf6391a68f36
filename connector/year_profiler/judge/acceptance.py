"""How much of a fault an acceptance covers.

An acceptance covers one event, as it was then. The finding speaks again when it lies at other days, when it spreads
to later years or more columns, when a fault that had ended touches half as many rows again, or when its number has
moved by a quarter of its distance from the expected one. With state, an entry that states no extent gets the one that
the next run sees, and changing its note records the extent afresh.
"""

from typing import Any

from year_profiler.records.findings import Acceptance, Finding
from year_profiler.records.snapshot import AcceptedAs

_MOVED = 0.25
_MORE_ROWS = 1.5
"""The count of a finding's rows may be an estimate in one run, and exact in the next."""


def entry_for(finding: Finding, table: str) -> dict[str, Any]:
    """Give the entry under `accepted` that covers the finding as it is now, but for its note."""
    extent = _extent(finding, Acceptance(id=finding.id, note=""))
    numbers = extent.model_dump(mode="json", by_alias=True, exclude={"acceptance", "seen_by_year"}, exclude_none=True)
    return {"id": finding.id, "table": table, **numbers}


def as_accepted(finding: Finding, acceptance: Acceptance, *, has_state: bool) -> AcceptedAs:
    """What the acceptance doesn't state is taken from the finding as it was seen."""
    stated, extent = acceptance.model_dump(exclude={"id", "note"}, exclude_none=True), _extent(finding, acceptance)
    if acceptance.column_count is not None:
        return AcceptedAs(acceptance=acceptance, **{"last_day": extent.last_day} | stated)
    if acceptance.seen is not None and not has_state:  # nothing says that it was given for more than its id's year
        extent = extent.replace(through_year=finding.year)
    # A number that stands alone doesn't say over which days it was taken.
    return extent.replace(
        seen_by_year=acceptance.seen if acceptance.seen is not None or finding.first_day else finding.seen, **stated
    )


def has_outgrown(finding: Finding, then: AcceptedAs) -> bool:
    has_spread = then.through_year is not None and (finding.through_year or 0) > then.through_year
    has_more_rows = then.rows is not None and (finding.rows_affected or 0) > _MORE_ROWS * then.rows
    is_later = then.last_day is not None and finding.first_day is not None and finding.first_day > then.last_day
    if has_spread or has_more_rows or is_later or len(finding.columns) > then.column_count:
        return True
    by_year = finding.replace(seen=finding.focus.seen_by_year)
    is_as_by_year = None not in (by_year.seen, then.seen_by_year) and not has_moved(by_year, then.seen_by_year)
    return has_moved(finding, then.seen) and not is_as_by_year


def has_moved(finding: Finding, seen: float | None, expected: float | None = None) -> bool:
    """Whether its number is no longer about `seen`. A running total grows by itself, so only its ratio counts."""
    if finding.seen is None or seen is None:
        return False
    if finding.metric == "rowCount" and finding.kind != "history_changed" and (finding.lasting or expected):
        return bool(expected and finding.expected and abs(finding.seen / finding.expected - seen / expected) > _MOVED)
    return abs(finding.seen - seen) > _MOVED * abs(seen - (finding.expected or 0))


def _extent(finding: Finding, acceptance: Acceptance) -> AcceptedAs:
    """A fault that goes on is accepted with its future rows and years."""
    is_past = finding.through_year and finding.first_seen and finding.through_year < finding.first_seen.year
    has_ended = not finding.lasting and (finding.last_day or is_past)
    return AcceptedAs(
        acceptance=acceptance,
        seen=finding.seen,
        through_year=None if finding.lasting else finding.through_year,
        last_day=finding.last_day,
        rows=finding.rows_affected or None if has_ended else None,
        column_count=len(finding.columns),
    )
