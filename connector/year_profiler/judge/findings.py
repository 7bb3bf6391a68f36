"""From signals to findings, and their life from run to run."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta

from year_profiler.judge import wording
from year_profiler.judge.acceptance import as_accepted, has_outgrown
from year_profiler.judge.context import TableContext
from year_profiler.judge.days.close_up import close_up
from year_profiler.judge.grouping import finding_id, own_id
from year_profiler.judge.ratios import in_ratios, tells_sizes
from year_profiler.judge.signal import Signal
from year_profiler.records.base import digest
from year_profiler.records.evidence import Evidence
from year_profiler.records.findings import BETWEEN_RUNS, SEVERITIES, Acceptance, CloseUp, Finding, FindingKind, Focus
from year_profiler.records.snapshot import AcceptedAs

_ALIKE_KINDS: tuple[tuple[FindingKind, ...], ...] = (
    ("null_spike", "stops_filled"),
    ("scale_change", "level_shift"),
    ("values_changed", "format_change", "frozen", "placeholder"),
    ("row_surge", "duplicate_rows"),
)
"""One fault may go by any kind of a row here, as more of it is seen."""
_SAME_START_DAYS = 31


@dataclass(frozen=True)
class Standing:
    """A run's findings, sorted by what a person has to do about them."""

    open: tuple[Finding, ...]
    accepted: tuple[Finding, ...] = ()
    gone: tuple[Finding, ...] = ()
    accepted_as: dict[str, AcceptedAs] = field(default_factory=dict)


def to_findings(
    causes: Sequence[Sequence[Signal]],
    table: TableContext,
    first_names: Mapping[str, str],
    query: Callable[[Evidence], str],
) -> list[Finding]:
    """Word each group of signals as one finding. The sentence and the query are those of its worst column."""
    findings: dict[str, Finding] = {}
    places: dict[str | None, int] = {column.name: place for place, column in enumerate(table.columns)}
    causes = [sorted(signals, key=lambda signal: places.get(signal.column, 0)) for signals in causes]
    # Where the days split a finding by year, the worst part keeps its id. Others get theirs in order of time.
    for signals in sorted(causes, key=lambda group: _claim_to_id(max(group, key=_weight))):
        lead = max(signals, key=_weight)
        # Each change between runs is an event of its own: accepting one backfill mustn't hide the next.
        events = [f"{lead.variant} {lead.expected:.6g} {lead.seen:.6g}"] if lead.kind == "history_changed" else [""]
        events += [f"{lead.first_day:%m}" if lead.first_day else lead.variant, f"{lead.first_day} {lead.evidence}"]
        inherited = [signal.group_id for signal in (lead, *signals) if signal.group_id]
        ids = [*inherited, *(own_id(signals, table, first_names, event) for event in events)]
        names = [first_names.get(signal.column, signal.column) for signal in signals if signal.column is not None]
        lead, chart = (in_ratios(lead, table), None) if tells_sizes(lead, table) else (lead, close_up(lead, table))
        finding = _worded(next(each for each in ids if each not in findings), lead, signals, query, chart)
        findings[finding.id] = finding.replace(
            aliases=_nearby_ids(table.profile.name, lead, names), part_of=next(iter(inherited), None)
        )
    return list(findings.values())


def _weight(signal: Signal) -> tuple[int, int]:
    return SEVERITIES.index(signal.severity), signal.rows


def _claim_to_id(lead: Signal) -> tuple[object, ...]:
    return (0, *(-part for part in _weight(lead))) if lead.group_id else (1, lead.first_day or date.min)


def _nearby_ids(table: str, lead: Signal, names: Sequence[str]) -> tuple[str, ...]:
    """Give the ids that the same fault had if an earlier run put its start in the next year, or hadn't seen it last."""
    if lead.year is None or not (lead.lasting or lead.first_day):
        return ()
    kinds = next((each for each in _ALIKE_KINDS if lead.kind in each), (lead.kind,))
    years = (lead.year - 1, lead.year, lead.year + 1) if lead.lasting else lead.years
    return tuple(finding_id(table, kind, year, names) for kind in kinds for year in years)


def _worded(
    key: str, lead: Signal, signals: Sequence[Signal], query: Callable[[Evidence], str], chart: CloseUp | None
) -> Finding:
    columns = tuple(dict.fromkeys(signal.column for signal in signals if signal.column is not None))
    others = [name for name in columns if name != lead.column]
    too = (
        f"; {wording.listed(others)} changed {'at the same time' if lead.evidence.days else 'in the same years'}"
        if others
        else ""
    )
    too += f". It may be no fault: {lead.excuse}" if lead.excuse else ""
    first_day, last_day = lead.first_day, lead.last_day
    if lead.has_ended and lead.first_day:  # it was there from the start, and the day is the first sound one
        first_day, last_day = None, lead.first_day - timedelta(1)
    return Finding(
        id=key,
        kind=lead.kind,
        severity=lead.severity,
        columns=columns,
        year=lead.year,
        through_year=max((signal.through_year for signal in signals if signal.through_year is not None), default=None),
        lasting=lead.lasting,
        first_day=first_day,
        last_day=last_day,
        segment=lead.evidence.segment,
        message=f"{lead.word(lead)}{too}.",
        sql=query(lead.evidence),
        metric=lead.metric,
        seen=float(f"{lead.seen:.12g}"),
        expected=float(f"{lead.expected:.12g}"),
        rows_affected=lead.rows,
        focus=Focus(
            column=lead.column,
            values=lead.evidence.values,
            spans=lead.evidence.spans,
            is_by_day=bool(lead.first_day) or lead.is_gradual,
            id_by_year=lead.group_id,
            seen_by_year=None if lead.seen_by_year is None else float(f"{lead.seen_by_year:.12g}"),
            awaits_segment=lead.awaits_segment,
            rows_before=dict(lead.rows_before),
            close_up=chart,
        ),
    )


def standing(
    findings: Sequence[Finding], earlier: Standing | None, acceptances: Sequence[Acceptance], today: date
) -> Standing:
    """Marks each finding new, ongoing or accepted, ranks the open ones, and lists those that are gone."""
    known = {finding.id: finding for finding in (*earlier.open, *earlier.accepted)} if earlier else {}
    accepted = {acceptance.id: acceptance for acceptance in acceptances}
    accepted_as = {
        key: then
        for key, then in (earlier.accepted_as if earlier else {}).items()
        if key in accepted or then.acceptance.id in accepted
    }
    marked = []
    findings = list(_with_known_ids(findings, known))
    unclaimed = set(accepted).difference(finding.id for finding in findings)
    for finding in findings:
        # With no state, only the accepted ids tell what a finding was called before its start moved.
        alias = next((each for each in finding.aliases if each in unclaimed and not earlier), None)
        if alias and finding.id not in accepted:
            unclaimed.remove(alias)
            finding = finding.replace(id=alias)
        before = known.get(finding.id)
        finding = finding.replace(
            status="ongoing" if before and before.status != "accepted" else "new",
            first_seen=before.first_seen if before else today,
            after_first_run=before.after_first_run if before else earlier is not None,
            note=None,
        )
        # What was accepted as one finding stays accepted when the days split it.
        if acceptance := accepted.get(finding.id) or accepted.get(finding.part_of or ""):
            if finding.id not in accepted_as or accepted_as[finding.id].acceptance != acceptance:
                # The person saw the last run's finding, which this run's may already have left behind.
                accepted_as[finding.id] = as_accepted(before if before and before.message else finding, acceptance)
            if not has_outgrown(finding, accepted_as[finding.id]):
                finding = finding.replace(status="accepted", note=acceptance.note, rank=0)
        marked.append(finding)
    still_open = sorted((finding for finding in marked if finding.status != "accepted"), key=_urgency)
    # One that was forgotten, for quoting a sensitive column, may only be out of sight.
    present = {finding.id for finding in marked} | {key for key, each in known.items() if not each.message}
    return Standing(
        open=tuple(finding.replace(rank=rank) for rank, finding in enumerate(still_open, start=1)),
        accepted=tuple(finding for finding in marked if finding.status == "accepted"),
        gone=tuple(f.replace(status="gone") for f in known.values() if f.id not in present and f.status != "accepted"),
        accepted_as=accepted_as,
    )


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


def is_same_fault(before: Finding | Signal, now: Finding | Signal) -> bool:
    is_same_kind = before.kind == now.kind or any({before.kind, now.kind} <= set(kinds) for kinds in _ALIKE_KINDS)
    first, second = ({*f.columns} if isinstance(f, Finding) else {f.column} - {None} for f in (before, now))
    return is_same_kind and (not first.isdisjoint(second) or not (first or second)) and _starts_alike(before, now)


def _starts_alike(before: Finding | Signal, now: Finding | Signal) -> bool:
    if before.year is None or now.year is None:
        return before.year == now.year
    if before.first_day and now.first_day:
        is_near = abs((before.first_day - now.first_day).days) <= _SAME_START_DAYS
        return _overlap(before, now) and (
            is_near or (before.lasting and now.lasting and abs(before.year - now.year) <= 1)
        )
    return abs(before.year - now.year) <= (before.lasting and now.lasting)


def _overlap(before: Finding | Signal, now: Finding | Signal) -> bool:
    """Whether two findings share a day, as far as their days are known."""
    if not before.first_day or not now.first_day:
        return True
    return before.first_day <= (now.last_day or date.max) and now.first_day <= (before.last_day or date.max)


def _urgency(finding: Finding) -> tuple[float, ...]:
    """Put first what is still broken. Then go by severity, by how recently it began, and by its rows."""
    began = math.inf if finding.year is None else min(finding.year, (finding.first_seen or date.max).year)
    day = finding.first_day.toordinal() if finding.first_day else 0
    return not finding.is_still_broken, -SEVERITIES.index(finding.severity), -began, -day, -(finding.rows_affected or 0)
