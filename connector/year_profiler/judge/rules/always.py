"""Faults that were always there: a rule holds in nearly all rows, and the few others look wrong."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from year_profiler.judge import wording
from year_profiler.judge.breaks import settled_counts
from year_profiler.judge.context import TableContext
from year_profiler.judge.roles import is_named_code
from year_profiler.judge.rules.expectations import kind_of, whole_table
from year_profiler.judge.signal import Signal
from year_profiler.judge.timeline import is_stand_in
from year_profiler.names import words
from year_profiler.records.evidence import Evidence
from year_profiler.records.findings import FindingKind
from year_profiler.records.profile import ColumnProfile, Metrics, ValueCount

MOST_ALWAYS_THERE = 5
_FEW, _SOME = 0.01, 0.1
_LEAST_VALUES = 100
_NUMBERS, _FRACTIONS = {"9", "-9"}, {"9.9", "-9.9", ".9", "9,9.9"}
_DAYS, _MOMENTS = {"9-9-9", "9/9/9", "9.9.9"}, {"9-9-9 9:9:9", "9-9-9A9:9:9", "9-9-9A9:9:9A", "9-9-9 9:9:9.9"}
_MAY_BE_MEANT = {"none", "unknown", "missing", "-"}
"""In a list of codes, these are as often an answer."""


def always_there(table: TableContext) -> list[Signal]:
    """Those that do most harm come first."""
    referring = {name for check in table.checks if check.kind == "references" for name in check.columns}
    columns = [
        (each, each.all_years)
        for each in table.profile.columns
        if each.all_years and each.all_years.values_count >= _LEAST_VALUES and each.name != table.profile.year_column
    ]
    found = [
        s for column, whole in columns if column.name not in referring for s in _repeated_keys(table, column, whole)
    ]
    found += _broken_checks(table)
    found += [_non_finite(*each) for each in columns if each[1].non_finite_count and not table.years]
    found += [
        s for find in (_twin_codes, _stand_ins, _held_as_text) for column, whole in columns for s in find(column, whole)
    ]
    return [
        replace(each, severity="info", was_always_there=True, variant=each.variant or each.column or "")
        for each in found
    ]


def _signal(kind: FindingKind, evidence: Evidence, metric: str, rows: int, whole: Metrics, message: str) -> Signal:
    return Signal(
        kind, None, None, evidence, metric, rows / whole.values_count, 0, rows, message, column=evidence.column
    )


def _counted(rows: int, whole: Metrics, metric: str) -> str:
    return f"{'about ' * (metric in whole.estimated)}{wording.rows(rows)}"


def _broken_checks(table: TableContext) -> Iterator[Signal]:
    for check in table.checks:
        counts = settled_counts(table, check)
        may_be_rare = check.kind == "filled_when" or (check.kind == "order" and kind_of(check, table) != "out_of_order")
        is_few = counts.broken <= _FEW * counts.tested and not may_be_rare
        if counts.broken and (is_few or check.origin == "declared") and not check.is_stated:
            signal = whole_table(table, check, counts)
            yield replace(signal, message=f"{signal.message}, though it holds in all the others")


def _repeated_keys(table: TableContext, column: ColumnProfile, whole: Metrics) -> Iterator[Signal]:
    """Only a table's first column, or one called id, is meant to be unique. Others may be so by luck."""
    is_own = column.name == table.profile.columns[0].name or words(column.name) == ["id"]
    repeats = whole.duplicate_count or 0
    if (
        is_own
        and column.role in ("key", "rising_id")
        and 0 < repeats <= _FEW * whole.values_count
        and not whole.blank_count
    ):
        message = f"{column.name} repeats an earlier value in {wording.rows(repeats)}, and is unique in all the others"
        yield _signal(
            "lost_uniqueness", Evidence("repeats", column=column.name), "duplicateCount", repeats, whole, message
        )


def _non_finite(column: ColumnProfile, whole: Metrics) -> Signal:
    """For a table with no years, since a rule tells them by year."""
    rows = whole.non_finite_count or 0
    message = f"{column.name} is NaN or infinite in {_counted(rows, whole, 'nonFiniteCount')}, where none should be"
    return _signal("non_finite", Evidence("non_finite", column=column.name), "nonFiniteCount", rows, whole, message)


def _twin_codes(column: ColumnProfile, whole: Metrics) -> Iterator[Signal]:
    """Single letters are left alone, since a code list may well tell m from M."""
    spellings: dict[str, list[ValueCount]] = defaultdict(list)
    is_coded = column.kind == "text" and 2 * sum(each.count for each in whole.top_values or ()) >= whole.values_count
    for entry in whole.top_values or () if is_coded else ():
        spellings["".join(str(entry.value).casefold().split())].append(entry)
    twins = [
        (odd, usual)
        for code, entries in spellings.items()
        for usual in [max(entries, key=lambda each: each.count)]
        for odd in entries
        if odd is not usual and (len(code) > 1 or len(str(odd.value)) > 1) and code
    ]
    if twins and (rows := sum(odd.count for odd, _ in twins)) <= _SOME * whole.values_count:
        pairs = wording.listed(
            [f"{wording.quoted(odd.value)} beside {wording.quoted(usual.value)}" for odd, usual in twins], 2
        )
        counted = _counted(rows, whole, "topValues")
        message = f"{column.name} has codes that differ only in case or spaces, in {counted}: {pairs}"
        evidence = Evidence("among", column=column.name, values=tuple(odd.value for odd, _ in twins))
        yield _signal("values_changed", evidence, "topValues", rows, whole, message)


def _stand_ins(column: ColumnProfile, whole: Metrics) -> Iterator[Signal]:
    """A number counts only if no other has its sign, or if it lies far beyond all others."""

    def looks_wrong(entry: ValueCount) -> bool:
        if isinstance(entry.value, str):
            is_like_all = entry.value.isalpha() and whole.min_length == whole.max_length
            return not is_like_all and (column.role not in ("code", "flag") or entry.value.lower() not in _MAY_BE_MEANT)
        is_alone = entry.value <= -99 and entry.count == whole.negative_count
        return is_alone or (entry.value == whole.max and entry.value > 100 * abs(whole.median or entry.value))

    found = [each for each in whole.top_values or () if is_stand_in(each.value) and looks_wrong(each)]
    if found and (rows := sum(each.count for each in found)) <= _SOME * whole.values_count:
        values = tuple(each.value for each in found)
        named = " or ".join(map(wording.quoted, values))
        counted = _counted(rows, whole, "topValues")
        message = f"{column.name} is {named} in {counted}, which looks like a stand-in for no value"
        yield _signal(
            "placeholder", Evidence("among", column=column.name, values=values), "topValues", rows, whole, message
        )


def _held_as_text(column: ColumnProfile, whole: Metrics) -> Iterator[Signal]:
    """Digits alone may be an id or a postcode, so it takes fractions. JSON has no type for dates."""
    shapes, values = (
        {str(each.value): each.count for each in whole.shapes or ()},
        whole.values_count - (whole.blank_count or 0),
    )
    if column.parent or not shapes or is_named_code(column):
        return
    is_amount = sum(shapes.get(each, 0) for each in _FRACTIONS) >= _SOME * values
    is_day = abs((whole.mean_length or 0) - len("YYYY-MM-DD")) < 0.2
    for what, fitting in (
        ("numbers", (_NUMBERS | _FRACTIONS) if is_amount else set()),
        ("dates", _DAYS if is_day else _MOMENTS),
    ):
        if (rows := sum(shapes.get(each, 0) for each in fitting)) >= (1 - _SOME / 2) * values > 0:
            counted = _counted(rows, whole, "shapes")
            message = f"{column.name} has the form of {what} in {counted}, but is text, and sorts and compares as text"
            evidence = Evidence("shaped", column=column.name, values=tuple(each for each in shapes if each in fitting))
            yield _signal("format_change", evidence, "shapes", rows, whole, message)
