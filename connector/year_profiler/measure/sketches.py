"""The second scan of a large table, on an engine that has sketches of its own.

It gives what `FrequencyScan` gives, and the medians and the duplicate rows too.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from year_profiler.engines.sql import Node
from year_profiler.engines.warehouse import Row
from year_profiler.measure.agreement import require_same_values
from year_profiler.measure.frequency_sql import ALL_VALUES, RAREST_CODE, VALUE_LENGTH, may_hold_codes, wants_shapes
from year_profiler.measure.sketch_counts import Counted, summed
from year_profiler.measure.sketch_sql import (
    MERGED_COUNTERS,
    NATIVE_KINDS,
    ColumnSketches,
    Sketch,
    SketchQuery,
    counts_each_value,
    wants_median,
)
from year_profiler.measure.tally import LISTED_VALUES, Tally, mark_estimated
from year_profiler.metrics.merges import Cell, finite_count, most_frequent
from year_profiler.metrics.values import from_text, number
from year_profiler.plan.plan import Target
from year_profiler.records.base import Value
from year_profiler.records.days import Sparse, ordinals
from year_profiler.records.profile import ValueCount
from year_profiler.records.shapes import shape_of

_LEAST_DRAWN = 50
"""Among many values, one that a sample holds less often tops the list by luck, and its count would be overstated."""

_ByYear = dict[int | None, Counted]
_ByDay = dict[tuple[int, int], Counted]
"""By year and day."""


class SketchScan:
    def __init__(self, tally: Tally, items: Sequence[Target | None]) -> None:
        """An item of None stands for whole rows."""
        self._tally = tally
        self._query = SketchQuery(tally, [item for item in items if item], finds_copies=None in items)

    @staticmethod
    def wants(tally: Tally, target: Target) -> bool:
        return "topValues" in target.metrics or wants_shapes(tally, target) or wants_median(target)

    def statement(self) -> Node:
        return self._query.statement()

    def record(self, rows: Sequence[Row]) -> None:
        years = {None if row[0] is None else int(row[0]): row for row in rows if row[1] is None}
        days = dict(sorted(((int(row[0]), int(row[1])), row) for row in rows if row[1] is not None))
        for column in self._query.columns:
            if column.values:
                counted: dict[int | None, int] = defaultdict(int)
                for row in (days if column.values.is_by_day else years).values():
                    counted[None if row[0] is None else int(row[0])] += int(row[column.values.place + 2] or 0)
                require_same_values(self._tally, column.target, counted, finite=True)
        for column in self._query.columns:
            _ColumnReader(self._tally, self._query, column, years, days).record()
        self._record_whole_rows(years, days)

    def _record_whole_rows(self, years: dict[int | None, Row], days: dict[tuple[int, int], Row]) -> None:
        tally, copies, duplicates = self._tally, self._query.copies, self._query.duplicates
        repeats = {} if copies is None else {key: int(row[copies]) for key, row in days.items() if row[copies]}
        if copies is not None and tally.days:
            compared = {target.name for target in tally.compared_targets()}
            tally.days.copies = [_sparse([(day, count) for (_, day), count in repeats.items()])] if repeats else []
            tally.days.uncompared = tuple(each.name for each in tally.sound_targets() if each.name not in compared)
        if duplicates is not None:
            tally.duplicate_rows = {year: int(years[year][duplicates]) if year in years else 0 for year in tally.rows}
        elif copies is not None:
            tally.duplicate_rows = {year: sum(n for (y, _), n in repeats.items() if y == year) for year in tally.rows}


class _ColumnReader:
    """Reads one column's sketches into the tally."""

    def __init__(
        self,
        tally: Tally,
        query: SketchQuery,
        sketches: ColumnSketches,
        years: dict[int | None, Row],
        days: dict[tuple[int, int], Row],
    ) -> None:
        self._tally, self._query, self._sketches, self._years, self._days = tally, query, sketches, years, days
        self._target, self._cells = sketches.target, tally.cells[sketches.target.name]
        self._has_many = not counts_each_value(tally, self._target)

    def record(self) -> None:
        sketches, target = self._sketches, self._target
        values: _ByYear = defaultdict(Counted)
        if sketches.values:
            by_day = self._by_day(sketches.values)
            rough = self._tally.rough_distinct[target.name], self._tally.overall_distinct.get(target.name, 0)
            values |= _years_of(by_day) if sketches.values.is_by_day else self._by_year(sketches.values, *rough)
            self._record_values(values, by_day)
        if sketches.shapes:
            by_day = self._by_day(sketches.day_shapes) if sketches.day_shapes else {}
            self._record_shapes(self._by_year(sketches.shapes, {}), by_day, self._query.shaped_share)
        if wants_median(target):
            self._record_medians(values)

    def _counted(self, sketch: Sketch, row: Row, counters: int) -> Counted:
        """`counters` is the room of the row's own state, which for all years is more than the sketch's."""
        head, used, rows = row[sketch.place : sketch.place + 3]
        used, rows = int(used or 0), int(rows or 0)
        pairs = self._query.sketching.read_most_counted(head)
        if self._target.column.kind == "float":  # JSON may write a whole one as an integer
            pairs = [(float(value), count) for value, count in pairs]
        return Counted(dict(pairs), rows, used, rows / sketch.counters if used >= counters else 0)

    def _by_day(self, sketch: Sketch) -> _ByDay:
        rows = self._days if sketch.is_by_day else {}
        return {key: self._counted(sketch, row, sketch.counters) for key, row in rows.items()}

    def _by_year(self, sketch: Sketch, rough_distinct: Mapping[int, int], overall_distinct: int = 0) -> _ByYear:
        years: _ByYear = defaultdict(Counted)
        for year, row in self._years.items():
            if year is not None:
                years[year] = self._counted(sketch, row, sketch.counters).doubted(rough_distinct.get(year, 0))
        whole = self._counted(sketch, self._years[None], MERGED_COUNTERS).doubted(overall_distinct)
        years[None] = replace(whole, error=max(whole.error, sum(each.error for each in years.values())))
        return years

    def _record_values(self, values: _ByYear, by_day: _ByDay) -> None:
        target, tally = self._target, self._tally
        if "topValues" in target.metrics:
            for year, cell in self._cells.items():
                self._list(cell, "top_values", self._frequent(values[year]), values[year], is_drawn=False)
        if may_hold_codes(target):
            labels = {year: _ranked(each.head)[:ALL_VALUES] for year, each in values.items()}
            self._record_days(by_day, labels, self._shown)
        if wants_shapes(tally, target) and not self._has_many:
            shape = cache(shape_of)
            shapes = defaultdict(Counted, {year: each.relabelled(shape) for year, each in values.items()})
            days = {} if may_hold_codes(target) else {key: each.relabelled(shape) for key, each in by_day.items()}
            self._record_shapes(shapes, days, lambda _: 1)
        is_exact = not tally.sample_percent and not any(each.error for each in values.values())
        if is_exact and "distinct" in target.metrics and not self._cells[None].get("non_finite_count"):
            for year, cell in self._cells.items():
                count, counted = cell["values_count"], values[year]
                distinct = min(max(counted.distinct, 1), count)
                cell.update(distinct_count=distinct, duplicate_count=counted.rows - counted.distinct)

    def _frequent(self, counted: Counted) -> list[ValueCount]:
        trusted = counted.trusted()
        listed = _ranked(trusted)[:ALL_VALUES]
        if self._has_many:
            least = _LEAST_DRAWN if self._tally.sample_percent else 2
            may_be_code = self._target.column.kind == "text"
            listed = [
                value
                for rank, value in enumerate(listed)
                if trusted[value] >= least
                and (rank < LISTED_VALUES or (may_be_code and trusted[value] * RAREST_CODE >= counted.rows))
            ]
        return [ValueCount(value=self._shown(value), count=trusted[value]) for value in listed]

    def _shown(self, value: Value) -> Value:
        kind = self._target.column.kind
        if kind not in NATIVE_KINDS:
            return from_text(str(value), kind)
        return str(value)[:VALUE_LENGTH] if kind == "text" else value

    def _record_shapes(self, shapes: _ByYear, by_day: _ByDay, share: Callable[[int], float]) -> None:
        labels: dict[int | None, list[Value]] = {}
        years = {year: cell for year, cell in self._cells.items() if year is not None}
        for year, cell in years.items():
            counted, is_drawn = shapes[year], share(year) < 1
            least = _LEAST_DRAWN if self._has_many and (is_drawn or self._tally.sample_percent) else 1
            trusted = {shape: count for shape, count in counted.trusted().items() if count >= least}
            ranked = _ranked(trusted)[:ALL_VALUES]
            labels[year] = [
                shape
                for rank, shape in enumerate(ranked)
                if rank < LISTED_VALUES or not self._has_many or trusted[shape] * RAREST_CODE >= counted.rows
            ]
            listed = [ValueCount(value=shape, count=trusted[shape]) for shape in ranked[:LISTED_VALUES]]
            self._list(cell, "shapes", listed, counted, is_drawn=is_drawn)
        # Each year has drawn its own share of the rows, so only their scaled lists add up.
        lists = [cell.get("shapes", ()) for cell in years.values()]
        self._cells[None]["shapes"] = most_frequent(lists, LISTED_VALUES)
        is_estimated = any("shapes" in cell.get("estimated", ()) for cell in years.values())
        if is_estimated or any(len(listed) == LISTED_VALUES for listed in lists):
            mark_estimated(self._cells[None], "shapes")
        self._record_days(by_day, labels, str, lists_shapes=True)

    def _list(self, cell: Cell, metric: str, listed: list[ValueCount], counted: Counted, *, is_drawn: bool) -> None:
        is_sample = is_drawn or bool(self._tally.sample_percent)
        if is_sample and not counted.rows and finite_count(cell):
            return
        # Each statement may have drawn other rows than the first scan, whose counts stand beside these.
        factor = finite_count(cell) / counted.rows if is_sample and counted.rows else 1
        cell[metric] = [ValueCount(value=entry.value, count=round(entry.count * factor)) for entry in listed]
        if is_sample or counted.error:
            mark_estimated(cell, metric)

    def _record_days(
        self,
        by_day: _ByDay,
        labels: dict[int | None, list[Value]],
        shown: Callable[[Value], Value],
        *,
        lists_shapes: bool = False,
    ) -> None:
        """Only the labels that lead their year are kept."""
        if not by_day or self._tally.days is None:
            return
        kept: dict[int | None, Collection[Value]] = {year: set(each) for year, each in labels.items()}
        series: dict[Value, list[tuple[int, int]]] = defaultdict(list)
        for (year, day), counted in by_day.items():
            for label, count in counted.trusted().items():
                if label in kept.get(year, ()):
                    series[label].append((day, count))
        column = self._tally.days.columns[self._target.name]
        column.lists_shapes = lists_shapes
        for label in _ranked({label: sum(count for _, count in days) for label, days in series.items()}):
            column.listed.setdefault(shown(label), []).append(_sparse(series[label]))

    def _record_medians(self, values: _ByYear) -> None:
        place = self._sketches.median
        for year, cell in self._cells.items():
            if not finite_count(cell):
                cell["median"] = None
            elif values[year].rows and values[year].is_complete:
                cell["median"] = values[year].median()
            elif place is not None and year in self._years and (median := number(self._years[year][place])) is not None:
                cell["median"] = float(min(max(median, cell.get("min", median)), cell.get("max", median)))
                mark_estimated(cell, "median")


def _years_of(by_day: _ByDay) -> _ByYear:
    parts: dict[int, list[Counted]] = defaultdict(list)
    for (year, _), counted in by_day.items():
        parts[year].append(counted)
    years: _ByYear = {year: summed(each) for year, each in parts.items()}
    return years | {None: summed(years.values())}


def _ranked(counts: dict[Value, int]) -> list[Value]:
    """Ties fall as in `FrequencyScan`, which sorts all but floats as text."""
    return sorted(counts, key=lambda value: (-counts[value], value if isinstance(value, float) else str(value)))


def _sparse(counts: Sequence[tuple[int, int]]) -> Sparse:
    days, numbers = np.array(counts, dtype=np.int64).T
    return Sparse(ordinals(days), numbers)
