"""Joining the signals of one fault into a finding, and giving it its id.

Columns share a finding if the same happened to them within a week, in the same segment. A finding's id comes from its
table, kind, year and columns. Its first month or day enters the id only to tell apart two that agree in the rest.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date

from year_profiler.judge import wording
from year_profiler.judge.context import TableContext
from year_profiler.judge.reconcile import alike_kinds
from year_profiler.judge.signal import Signal
from year_profiler.records.base import digest
from year_profiler.records.evidence import Evidence
from year_profiler.records.findings import SEVERITIES, Finding, FindingKind, Focus

_SAME_WEEK, _SAME_MONTH = 7, 31
_SAME_FACTOR = 3


def finding_id(table: str, kind: FindingKind, year: int | None, names: Iterable[str], event: str = "") -> str:
    """Users store these ids, so the formula must never change."""
    return digest(table, kind, year, event, *sorted(names))


def to_findings(
    signals: Iterable[Signal], table: TableContext, first_names: Mapping[str, str], query: Callable[[Evidence], str]
) -> list[Finding]:
    """The sentence and the query of each are those of its worst column."""
    findings: dict[str, Finding] = {}
    places: dict[str | None, int] = {column.name: place for place, column in enumerate(table.columns)}
    groups = _grouped(sorted(signals, key=lambda s: 0 if s.was_always_there else places.get(s.column, 0)), table)
    for group in sorted(groups, key=lambda group: (group[0].severity == "info", group[0].first_day or date.min)):
        lead = max(group, key=lambda signal: (SEVERITIES.index(signal.severity), signal.rows or 0))
        names = [first_names.get(signal.column, signal.column) for signal in group if signal.column is not None]
        # Each change between runs is an event of its own: accepting one backfill mustn't hide the next.
        events = (
            [f"{lead.variant} {lead.expected:.6g} {lead.seen:.6g}"]
            if lead.kind == "history_changed"
            else [_event(lead)]
        )
        events += [f"{lead.first_day:%m}" if lead.first_day else lead.variant, f"{lead.first_day} {lead.evidence}"]
        ids = (lead.known_id or finding_id(table.profile.name, lead.kind, lead.year, names, each) for each in events)
        finding = _worded(next(each for each in ids if each not in findings), lead, group, query, table)
        findings[finding.id] = finding.replace(aliases=_nearby_ids(table.profile.name, lead, names))
    return list(findings.values())


def _event(signal: Signal) -> str:
    """What tells it from others of its kind, year and columns, even where it is the only one."""
    check = signal.evidence.check
    marks = (check.name if check and signal.kind != "out_of_order" else "", f"run {signal.run}" * bool(signal.run))
    return " ".join(filter(None, (*marks, "always" * signal.was_always_there)))


def _columns(signals: Sequence[Signal], table: TableContext) -> tuple[str, ...]:
    """A check concerns all its columns, and a parent is concerned when all its fields are."""
    names = [signal.column for signal in signals if signal.column is not None]
    if (check := signals[0].evidence.check) and signals[0].kind != "out_of_order":
        names += check.columns
    return tuple(
        dict.fromkeys((*names, *(parent for parent, fields in table.fields.items() if set(fields) <= set(names))))
    )


def _grouped(signals: Iterable[Signal], table: TableContext) -> list[list[Signal]]:
    groups: list[list[Signal]] = []
    for signal in (each for each in signals if each.kind not in table.of(each.column).disabled):
        alike = (group for group in groups if _is_alike(group[0], signal))
        if group := next((each for each in alike if all(other.column != signal.column for other in each)), None):
            group.append(signal)
        else:
            groups.append([signal])
    return groups


def _is_alike(one: Signal, other: Signal) -> bool:
    def traits(signal: Signal) -> tuple[object, ...]:
        end = None if signal.lasting or signal.last_day or signal.kind == "history_changed" else signal.through_year
        return signal.kind, signal.variant, signal.lasting, end, signal.evidence.segment, signal.known_id, signal.run

    if traits(one) != traits(other) or (one.first_day is None) != (other.first_day is None):
        return False
    if one.kind == "scale_change":
        ratio = abs(one.seen / one.expected * other.expected / other.seen)
        if max(ratio, 1 / ratio) > _SAME_FACTOR:
            return False
    if one.first_day is None:
        return one.year == other.year
    # The start of a long fault is known less exactly where rows are few.
    is_long = one.lasting or (one.last_day is not None and (one.last_day - one.first_day).days > 5 * _SAME_MONTH)
    ends = ((one.first_day, other.first_day), (one.last_day, other.last_day))
    slack = _SAME_MONTH if is_long and (one.through_year or 0) > (one.year or 0) else _SAME_WEEK
    return all(abs((first - second).days) <= slack for first, second in ends if first and second)


def _nearby_ids(table: str, lead: Signal, names: Sequence[str]) -> tuple[str, ...]:
    """Give the ids that the same fault had if an earlier run put its start in the next year, or hadn't seen it last."""
    if lead.year is None or not (lead.lasting or lead.first_day):
        return ()
    years = (lead.year - 1, lead.year, lead.year + 1) if lead.lasting else lead.years
    return tuple(
        finding_id(table, kind, year, names, _event(lead)) for kind in alike_kinds(lead.kind) for year in years
    )


def _worded(
    key: str, lead: Signal, signals: Sequence[Signal], query: Callable[[Evidence], str], table: TableContext
) -> Finding:
    others, check = [each.column for each in signals if each.column and each is not lead], lead.evidence.check
    when = "at about the same time" if (lead.evidence.days and lead.first_day) or lead.run else "in the same years"
    too = f"; {wording.listed(others)} changed {when}" if others else ""
    too += f". It may be no fault: {lead.excuse}" if lead.excuse else ""
    return Finding(
        id=key,
        kind=lead.kind,
        severity=lead.severity,
        columns=_columns(signals, table),
        year=lead.year,
        through_year=max((signal.through_year for signal in signals if signal.through_year is not None), default=None),
        lasting=lead.lasting,
        first_day=lead.first_day,
        last_day=lead.last_day,
        segment=lead.evidence.segment,
        message=f"{lead.message}{too}.",
        sql=query(lead.evidence),
        metric=lead.metric,
        seen=float(f"{lead.seen:.12g}"),
        expected=float(f"{lead.expected:.12g}"),
        rows_affected=lead.rows,
        focus=Focus(
            column=lead.column,
            values=lead.evidence.values,
            spans=lead.evidence.spans,
            is_by_day=lead.evidence.days is not None,
            seen_by_year=None if lead.seen_by_year is None else float(f"{lead.seen_by_year:.12g}"),
            awaits_segment=any(signal.awaits_segment for signal in signals),
            is_excused=bool(lead.excuse),
            bases=tuple(sorted(signal.basis for signal in signals if signal.basis)),
            rows_before=dict(lead.rows_before),
            close_up=lead.close_up,
            expectation=check.name if check else None,
            other_table=check.parent.table if check and check.parent else None,
            other_columns=check.parent.columns if check and check.parent else (),
            run=lead.run,
            was_always_there=lead.was_always_there,
        ),
    )
