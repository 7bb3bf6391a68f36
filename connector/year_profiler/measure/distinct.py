"""The third scan: what doesn't merge from years. Distinct counts, medians and duplicate rows.

On a large table, exactness is spent only on the columns that may be keys. Other distinct counts come from the
engine's estimate or, where that is poor or absent, from counting the values whose hash falls in one of n buckets.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

from year_profiler.measure.tally import YEAR, Cell, Tally, mark_estimated
from year_profiler.measure.totals import finite
from year_profiler.measure.values import number
from year_profiler.plan.plan import Target
from year_profiler.records.source import NUMBERS
from year_profiler.warehouse import sql
from year_profiler.warehouse.base import Row
from year_profiler.warehouse.sql import Node, call

_BUCKET_VALUES = 2000
"""The least that a bucket is meant to hold, for an error of about 2%."""
_FEWEST_BUCKET_VALUES = 200
_BUCKET_ROWS = 200_000
_GOOD_ESTIMATE = 0.03

Reader = Callable[[int | None, Sequence[Any]], None]


class DistinctScan:
    """An item of None stands for whole rows. `hashed` are the columns that make up a row."""

    def __init__(self, tally: Tally, items: Sequence[Target | None], hashed: Sequence[Target]) -> None:
        self._tally, self._dialect = tally, tally.plan.dialect
        self._inputs: dict[str, Node] = {}
        self._readers: list[tuple[list[Node], Reader]] = []
        self._probe = tally.probe(hashed)
        for target in items:
            if target is None:
                self._add_duplicate_rows(hashed)
                continue
            if _lacks(tally, target, "distinct", "distinct_count"):
                self._add_distinct(target)
            if target.column.kind in NUMBERS and _lacks(tally, target, "median", "median"):
                self._add_median(target)

    @staticmethod
    def wants(tally: Tally, target: Target) -> bool:
        lacks_median = target.column.kind in NUMBERS and _lacks(tally, target, "median", "median")
        return lacks_median or _lacks(tally, target, "distinct", "distinct_count")

    def statements(self) -> list[Node]:
        outputs = [node for nodes, _ in self._readers for node in nodes]
        if not outputs:
            return []
        rows = self._dialect.evaluated_once(self._tally.read(self._inputs))
        if self._dialect.max_grouping_sets:
            return [sql.select([YEAR, *outputs], rows, group=sql.grouping_sets([[YEAR], []]))]
        by_year = sql.select([YEAR, *outputs], rows, group=sql.group_by(YEAR))
        return [by_year, sql.select([sql.literal(None), *outputs], rows)]

    def record(self, rows: Sequence[Row]) -> None:
        for row in rows:
            results = iter(row[1:])
            for nodes, read in self._readers:
                read(None if row[0] is None else int(row[0]), [next(results) for _ in nodes])

    def _input(self, value: Node) -> Node:
        name = f"c{len(self._inputs)}"
        self._inputs[name] = value
        return sql.column(name)

    def _add(self, target: Target, nodes: list[Node], read: Callable[[int | None, Cell, Sequence[Any]], None]) -> None:
        cells = self._tally.cells[target.name]
        # A year that the first scan didn't see was loaded since, or missed by its sample.
        self._readers.append((nodes, lambda year, results: read(year, cells.get(year, {"values_count": 0}), results)))

    def _add_distinct(self, target: Target) -> None:
        tally, error = self._tally, self._dialect.estimate_error
        is_sized = bool(tally.rough_distinct[target.name])
        buckets = _power_of_two(tally.most_distinct(target) / _BUCKET_VALUES)
        is_cheap = is_sized and not tally.has_many_values(target)
        if not tally.is_large or is_cheap or self._may_be_key(target):
            self._add_exact(target)
        elif error is not None and (error < _GOOD_ESTIMATE or not is_sized):
            estimate = self._dialect.estimate_distinct(self._input(tally.value(target)))
            self._add(target, [estimate], lambda _, cell, results: _record_estimate(cell, int(results[0] or 0), error))
        elif buckets > 1:
            self._add_bucketed(target, buckets)
        else:
            self._add_exact(target)

    def _may_be_key(self, target: Target) -> bool:
        """Whether the rough count leaves room for nine in ten values to be distinct."""
        if "uniqueness" not in target.metrics or target.column.kind not in ("integer", "text"):
            return False
        margin = min(0.6, 3 * (self._dialect.estimate_error or 1))
        distinct = sum(self._tally.rough_distinct[target.name].values())
        count: int = self._tally.total(target, "values_count")
        return distinct >= 0.9 * (1 - margin) * count and not self._tally.is_prose(target)

    def _add_exact(self, target: Target) -> None:
        def read(_: int | None, cell: Cell, results: Sequence[Any]) -> None:
            distinct, count = map(int, results)
            cell.update(distinct_count=distinct, distinct_proportion=distinct / count if count else None)
            if not self._tally.sample_percent:
                cell["duplicate_count"] = count - distinct

        value = self._input(self._dialect.comparable(self._tally.value(target), target.column))
        self._add(target, [sql.count_distinct(value), call("COUNT", value)], read)

    def _add_bucketed(self, target: Target, buckets: int) -> None:
        value = self._tally.value(target)
        hashed = self._dialect.hash([(value, target.column)])
        assert hashed is not None, "an engine that gives a rough distinct count can hash"
        in_bucket = sql.all_of(sql.not_null(value), sql.equal(self._dialect.remainder(hashed, buckets), 0))
        nodes = [self._dialect.count_sparse_distinct(self._input(sql.when(in_bucket, hashed)))]
        rough = self._tally.rough_distinct[target.name]
        thin_years = sorted(year for year, distinct in rough.items() if 0 < distinct < _FEWEST_BUCKET_VALUES * buckets)
        if thin_years:
            in_thin_year = sql.one_of(self._tally.year(), thin_years)
            nodes.append(self._dialect.count_sparse_distinct(self._input(sql.when(in_thin_year, value))))

        def read(year: int | None, cell: Cell, results: Sequence[Any]) -> None:
            if year in thin_years:
                cell["distinct_count"] = int(results[1])
            else:
                _record_estimate(cell, int(results[0]) * buckets, 1 / math.sqrt(int(results[0]) or 1))

        self._add(target, nodes, read)

    def _add_median(self, target: Target) -> None:
        probe = self._probe if self._tally.has_many_values(target) else None
        value = finite(self._dialect, self._tally.value(target), target.column)
        median = self._dialect.median(self._input(value if probe is None else sql.when(probe, value)))

        def read(year: int | None, cell: Cell, results: Sequence[Any]) -> None:
            cell["median"] = number(results[0])
            if probe is not None and (year is None or self._tally.probe_share(year) < 1):
                mark_estimated(cell, "median")

        if median is not None:
            self._add(target, [median], read)

    def _add_duplicate_rows(self, targets: Sequence[Target]) -> None:
        """Copies of a row share its hash, so on a large table one bucket of hashes holds its share of them."""
        tally = self._tally
        hashed = self._dialect.hash([(tally.value(target), target.column) for target in targets])
        if hashed is None:
            return
        buckets = _power_of_two(sum(tally.rows.values()) / _BUCKET_ROWS) if tally.is_large else 1
        row = self._input(hashed)
        if buckets > 1:
            row = sql.when(sql.equal(self._dialect.remainder(row, buckets), 0), row)

        def read(year: int | None, results: Sequence[Any]) -> None:
            if year in tally.rows:
                tally.duplicate_rows[year] = min((int(results[0]) - int(results[1])) * buckets, tally.rows[year] - 1)
                tally.duplicates_are_estimates = buckets > 1

        self._readers.append(([call("COUNT", row), self._dialect.count_sparse_distinct(row)], read))


def _lacks(tally: Tally, target: Target, group: str, metric: str) -> bool:
    return group in target.metrics and tally.total(target, metric) is None


def _power_of_two(at_most: float) -> int:
    return 1 << max(0, int(at_most).bit_length() - 1)


def _record_estimate(cell: Cell, distinct: int, error: float) -> None:
    count = cell["values_count"]
    cell.update(distinct_count=min(max(distinct, 1), count), distinct_error=round(error, 4))
    mark_estimated(cell, "distinct_count", "distinct_proportion")
