"""Taking out of a table's parts all that the cache may not hold.

A rare text is kept as its hash and its shape, so that it can be counted when it comes again. A sensitive column keeps
counts and shapes. With hundreds of values in over a million rows it also keeps 14 bits of some hashes, for its
distinct count.
"""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from year_profiler.measure import rough
from year_profiler.measure.rare_texts import without_strays
from year_profiler.metrics import METRICS
from year_profiler.records.base import Value
from year_profiler.records.parts import ALL_YEARS, ColumnParts, Counts, Parts, Totals, masked, shape_of_label
from year_profiler.records.profile import LEAST_HOLDERS, ColumnProfile, TableProfile
from year_profiler.records.source import DATES, NUMBERS

_VALUES = {metric.name for metric in METRICS if metric.reveals_value} | {"hour_cosines", "hour_sines", "hour_bits"}


def fit_to_store(parts: Parts, profile: TableProfile, varied: Collection[str]) -> Parts:
    """`varied` are the columns that have many values."""
    columns = {
        each.name: _column(parts.columns[each.name], each, is_varied=each.name in varied)
        for each in profile.columns
        if each.name in parts.columns
    }
    return replace(parts, columns=parts.columns | columns)


def _column(parts: ColumnParts, column: ColumnProfile, *, is_varied: bool) -> ColumnParts:
    totals = parts.totals
    if column.sensitive:
        return _concealed(parts, column, is_varied=is_varied)
    if column.kind in DATES | {"time"}:
        ends = {name: without_strays(each) for name, each in totals.outputs.items() if name in ("min", "max")}
        return replace(parts, totals=Totals(totals.steps, {**totals.outputs, **ends}))
    if column.kind != "text":
        return parts
    counts = {name: each if name == "shapes" else _masking(each) for name, each in parts.counts.items()}
    return replace(parts, counts=counts, frequent=parts.frequent and _masking(parts.frequent))


def _concealed(parts: ColumnParts, column: ColumnProfile, *, is_varied: bool) -> ColumnParts:
    outputs = {name: each for name, each in parts.totals.outputs.items() if name not in _VALUES}
    if column.kind in NUMBERS:  # the sum of a day with one row is that row's value, so they are taken anew in each run
        outputs = {name: each for name, each in outputs.items() if name == "values_count"}
    outputs = rough.untraceable(outputs, is_varied=is_varied)
    exact = {year: {k: v for k, v in cell.items() if k != "median"} for year, cell in parts.exact.items()}
    codes = parts.counts.get("codes") if column.kind == "text" else None  # if only its values gave it away
    shapes = codes.relabelled(shape_of_label) if codes else parts.counts.get("shapes")
    counts, sketches = {"shapes": _masking(shapes)} if shapes else {}, parts.sketches if is_varied else {}
    return ColumnParts(Totals(parts.totals.steps, outputs), counts, sketches, exact, None, parts.whole_on)


def _masking(counts: Counts) -> Counts:
    rows = Counter[Value]()
    for part in (counts.where(counts.years == ALL_YEARS), counts.where(counts.years != ALL_YEARS)):
        rows |= Counter(dict(zip(part.labels, part.totals().tolist(), strict=True)))
    return counts.relabelled(lambda text: text if rows[text] >= LEAST_HOLDERS else masked(text))
