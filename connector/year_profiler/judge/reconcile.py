"""A finding's life from run to run. It is gone only if its days were judged again, and are sound."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import NamedTuple

from year_profiler.judge.acceptance import as_accepted, has_moved, has_outgrown
from year_profiler.judge.harm import harm_of, has_come_back
from year_profiler.records.base import digest
from year_profiler.records.findings import (
    BETWEEN_RUNS,
    SEVERITIES,
    Acceptance,
    Finding,
    FindingKind,
    Focus,
    Segment,
    Severity,
)
from year_profiler.records.snapshot import AcceptedAs

_ALIKE_KINDS: tuple[tuple[FindingKind, ...], ...] = (
    ("null_spike", "stops_filled"),
    ("scale_change", "level_shift"),
    ("values_changed", "format_change", "frozen", "placeholder"),
    ("row_surge", "duplicate_rows"),
)
"""One fault may go by any kind of a row here, as more of it is seen."""
_SAME_START_DAYS = 31
_YOUNG_DAYS = 84


@dataclass(frozen=True)
class Standing:
    """A run's findings, sorted by what a person has to do about them."""

    open: tuple[Finding, ...]
    accepted: tuple[Finding, ...] = ()
    gone: tuple[Finding, ...] = ()
    accepted_as: dict[str, AcceptedAs] = field(default_factory=dict)
    judged_on: date | None = None
    """For the last run: its day, if it judged the same rows by the same rules."""


class Extent(NamedTuple):
    """What a fault is known again by."""

    kind: FindingKind
    columns: tuple[str, ...]
    year: int | None
    lasting: bool
    first_day: date | None
    last_day: date | None
    segment: Segment | None = None
    focus: Focus = Focus()


def reconcile(
    earlier: Standing | None,
    fresh: Sequence[Finding],
    was_judged: Callable[[Finding], bool],
    acceptances: Sequence[Acceptance],
    today: date,
) -> Standing:
    """Mark each finding new, ongoing or accepted, rank the open ones, and list those that are gone."""
    known = {finding.id: finding for finding in (*earlier.open, *earlier.accepted)} if earlier else {}
    findings = list(_with_known_ids(fresh, known))
    present = {finding.id for finding in findings}
    # One that was forgotten, for quoting a sensitive column, has no sentence left, and may only be out of sight.
    unseen = [each for each in known.values() if each.id not in present and each.message]
    findings += [each for each in unseen if not was_judged(each)]
    accepted = {acceptance.id: acceptance for acceptance in acceptances}
    accepted_as = {
        key: then for key, then in (earlier.accepted_as if earlier else {}).items() if then.acceptance.id in accepted
    }
    unclaimed, marked = set(accepted) - present, []
    for finding in findings:
        # With no state, only the accepted ids tell what a finding was called before its start moved.
        alias = next((each for each in finding.aliases if each in unclaimed and not earlier), None)
        if alias and finding.id not in accepted:
            unclaimed.remove(alias)
            finding = finding.replace(id=alias)
        before = known.get(finding.id)
        severity = _severity(finding, before, today) if before else _of_a_new_one(finding, earlier)
        finding = finding.replace(
            severity=severity,
            rose_from=before.severity
            if before and before.severity in SEVERITIES[: SEVERITIES.index(severity)]
            else None,
            came_back=bool(before and has_come_back(finding, harm_of(before, today - timedelta(1)))),
            status="ongoing" if before and before.status != "accepted" else "new",
            first_seen=before.first_seen if before else today,
            after_first_run=before.after_first_run if before else earlier is not None,
            note=None,
        )
        then = accepted_as.get(finding.id)
        if acceptance := accepted.get(finding.id) or (then and accepted.get(then.acceptance.id)):
            if then is None or then.acceptance != acceptance:
                # The person saw the last run's finding, which this run's may already have left behind.
                seen = before if before and before.message else finding
                then = accepted_as[finding.id] = as_accepted(seen, acceptance, has_state=earlier is not None)
            if not has_outgrown(finding, then):
                finding = finding.replace(status="accepted", note=acceptance.note, rank=0)
        marked.append(finding)
    # Findings that tie keep the order that they had.
    marked.sort(key=lambda each: known[each.id].rank if each.id in known else math.inf)
    still_open = sorted((finding for finding in marked if finding.status != "accepted"), key=_urgency)
    return Standing(
        open=tuple(finding.replace(rank=rank) for rank, finding in enumerate(still_open, start=1)),
        accepted=tuple(finding for finding in marked if finding.status == "accepted"),
        gone=tuple(each.replace(status="gone") for each in unseen if was_judged(each) and each.status != "accepted"),
        accepted_as=accepted_as,
    )


def _of_a_new_one(finding: Finding, earlier: Standing | None) -> Severity:
    """A change of codes, formats or levels that months of runs have let pass shows only in hindsight."""
    judged_on = earlier.judged_on if earlier else None
    is_late = judged_on and finding.first_day and (judged_on - finding.first_day).days > _YOUNG_DAYS - 7
    is_of_feed = finding.kind == "row_drop" and finding.segment
    is_of_mix = finding.metric in ("topValues", "shapes", "meanLength") or is_of_feed
    is_of_level = finding.kind == "level_shift" and finding.metric == "mean"
    return "info" if is_late and (is_of_mix or is_of_level) else finding.severity


def _severity(finding: Finding, before: Finding, today: date) -> Severity:
    """It doesn't move while the fault stays the same, unless a young one turns out to be an alarm after all."""
    if finding.kind in (*BETWEEN_RUNS, "stale") or not before.message or finding.focus.is_excused:
        return finding.severity
    if finding.focus.run and before.focus.is_excused:  # a second run has seen it
        return finding.severity
    starts = [each.first_day or date.min for each in (finding, before)]
    is_near = abs((starts[0] - starts[1]).days) <= _SAME_START_DAYS
    is_same = is_near and not has_moved(finding, before.seen, before.expected)
    is_young = before.severity == "info" and (today - starts[0]).days <= _YOUNG_DAYS
    return before.severity if is_same and not is_young else finding.severity


def _with_known_ids(findings: Sequence[Finding], known: Mapping[str, Finding]) -> Iterator[Finding]:
    """A fault keeps its id when a column joins or leaves it, when its start moves, and when its kind becomes clear."""
    free = {key: each for key, each in known.items() if each.kind not in BETWEEN_RUNS}
    ids = {place: f.id for place, f in enumerate(findings) if f.id in free and _overlap(free[f.id], f)}
    free = {key: each for key, each in free.items() if key not in ids.values()}
    for place, finding in enumerate(findings):
        same = (key for key, each in free.items() if place not in ids and is_same_fault(each, finding))
        if key := next(same, None):
            ids[place] = free.pop(key).id
    for place, finding in enumerate(findings):
        is_taken = place not in ids and finding.id in (*ids.values(), *free)  # by another fault of that year
        yield finding.replace(id=ids.get(place) or (digest(finding.id, finding.first_day) if is_taken else finding.id))


def alike_kinds(kind: FindingKind) -> tuple[FindingKind, ...]:
    return next((each for each in _ALIKE_KINDS if kind in each), (kind,))


def is_same_fault(before: Finding, now: Finding | Extent) -> bool:
    shares_columns = not set(before.columns).isdisjoint(now.columns) or not (before.columns or now.columns)
    if now.kind not in alike_kinds(before.kind) or not shares_columns:
        return False
    names = {before.focus.expectation, now.focus.expectation}
    if (len(names) > 1 and now.kind != "out_of_order") or before.focus.was_always_there != now.focus.was_always_there:
        return False
    if before.year is None or now.year is None:
        return before.year == now.year
    if not before.first_day or not now.first_day:
        return abs(before.year - now.year) <= (before.lasting and now.lasting)
    is_near = abs((before.first_day - now.first_day).days) <= _SAME_START_DAYS
    return _overlap(before, now) and (is_near or (before.lasting and now.lasting and abs(before.year - now.year) <= 1))


def _overlap(before: Finding, now: Finding | Extent) -> bool:
    """Whether two findings share a day and, as far as that is known, some rows."""
    one, other = before.segment, now.segment
    if one and other and one.values and one.column == other.column and set(one.values).isdisjoint(other.values):
        return False
    if not before.first_day or not now.first_day:
        return True
    return before.first_day <= (now.last_day or date.max) and now.first_day <= (before.last_day or date.max)


def _urgency(finding: Finding) -> tuple[float, ...]:
    """Put first what is still broken. Then go by severity, by how recently it began, and by its rows."""
    began = math.inf if finding.year is None else min(finding.year, (finding.first_seen or date.max).year)
    began = -math.inf if finding.focus.was_always_there else began
    day = finding.first_day.toordinal() if finding.first_day else 0
    return not finding.is_still_broken, -SEVERITIES.index(finding.severity), -began, -day, -(finding.rows_affected or 0)
