"""The scan for what doesn't merge and is wanted exactly: distinct counts and medians, by year and over all years.

A small table has them counted whenever it changes. A large one spends exactness only on the columns that may be keys,
in the years that have changed. What a key repeats from one year to another is counted once a week, unless the years'
ranges rule it out.
"""

from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from year_profiler.engines import sql
from year_profiler.engines.sql import Node, call
from year_profiler.engines.warehouse import Row, Warehouse
from year_profiler.errors import PartsOutdatedError
from year_profiler.measure import layout
from year_profiler.measure.agreement import require_same
from year_profiler.measure.checksums import row_hash
from year_profiler.measure.first_scan import column_batches
from year_profiler.measure.tally import YEAR, Tally
from year_profiler.metrics.merges import Cell
from year_profiler.metrics.values import number
from year_profiler.plan.plan import Target
from year_profiler.records.parts import ALL_YEARS, CHECK_DAYS, Counts

_Answers = dict[int, Sequence[Any]]
"""The outputs by year."""


class DistinctScan:
    """An item of None stands for whole rows, on an engine that can't count their copies by grouping sets."""

    def __init__(self, tally: Tally, items: Sequence[Target | None], *, is_whole: bool) -> None:
        """With `is_whole`, the tally's rows are those of all years."""
        self._tally, self._dialect, self._is_whole = tally, tally.plan.dialect, is_whole
        self._inputs: dict[str, Node] = {}
        self._outputs = [(item, self._aggregates(item)) for item in items]

    def statements(self) -> list[Node]:
        if self._dialect.max_grouping_sets and self._is_whole:
            return [self._statement([[YEAR], []])]
        return [self._statement([[YEAR]]), *([self._statement([[]])] if self._is_whole else [])]

    def run(self, warehouse: Warehouse) -> None:
        """A key that never repeats is known in each year too, at a small part of the cost of counting it by year."""
        answers: _Answers = {}
        years = sorted({key // 100 for key in self._tally.read_keys})
        if self._tally.parts.is_sketched:
            answers = _by_year(warehouse.run(self._statement([[]]), scans=1))
            _, *counts = answers[ALL_YEARS]
            if counts[::2] == counts[1::2] or len(years) == 1:
                answers |= {year: self._if_unique(year) if years[1:] else answers[ALL_YEARS] for year in years}
        if answers.keys() <= {ALL_YEARS}:
            for statement in [self._statement([[YEAR]])] if answers else self.statements():
                answers |= _by_year(warehouse.run(statement, scans=1))
        self._record(answers, years)

    def _if_unique(self, year: int) -> list[int]:
        counts = (self._tally.cells[target.name][year]["values_count"] for target, _ in self._outputs if target)
        return [self._tally.rows[year], *(count for count in counts for _ in range(2))]

    def _statement(self, sets: list[list[Node]]) -> Node:
        rows = self._dialect.evaluated_once(self._tally.read(self._inputs))
        outputs = [sql.count_rows(), *(node for _, nodes in self._outputs for node in nodes.values())]
        group = sql.grouping_sets(sets) if sets[1:] else sql.group_by(*sets[0]) if sets[0] else None
        return sql.select([YEAR if sets[0] else sql.literal(None), *outputs], rows, group=group)

    def _aggregates(self, target: Target | None) -> dict[str, Node]:
        tally, dialect, value = self._tally, self._dialect, sql.column(f"c{len(self._inputs)}")
        if target is None:
            self._inputs[value.name] = dialect.fingerprint([(tally.value(t), t.column) for t in tally.sound_targets()])
            return {"count": call("COUNT", value), "distinct": sql.count_distinct(value)}
        self._inputs[value.name], nodes = tally.value(target), {"count": call("COUNT", value)}
        if tally.parts.is_sketched or _wants_distinct(tally, target):
            nodes["distinct"] = sql.count_distinct(value)
        if not tally.parts.is_sketched and (median := _median(tally, target, value)):
            nodes["median"] = median
        return nodes

    def _record(self, answers: _Answers, years: Collection[int]) -> None:
        tally, rows = self._tally, self._tally.rows
        if not tally.sample_percent:
            expected = {year: rows[year] for year in years}
            require_same(expected, {year: int(each[0]) for year, each in answers.items() if year != ALL_YEARS})
            if ALL_YEARS in answers:
                require_same({ALL_YEARS: sum(expected.values())}, {ALL_YEARS: int(answers[ALL_YEARS][0])})
        results = {year: iter(each[1:]) for year, each in answers.items()}
        for target, nodes in self._outputs:
            cells = {year: {name: _read(name, next(each)) for name in nodes} for year, each in results.items()}
            if target is None:
                self._record_duplicates({year: cell for year, cell in cells.items() if year in rows})
            else:
                self._record_column(target, cells)

    def _record_column(self, target: Target, cells: dict[int, Cell]) -> None:
        tally, column, whole = self._tally, self._tally.column(target.name), cells.pop(ALL_YEARS, None)
        known = tally.cells[target.name]
        is_updated = any(cell["count"] != known.get(year, {}).get("values_count") for year, cell in cells.items())
        if is_updated and tally.changed_years and not tally.sample_percent:
            raise PartsOutdatedError
        column.exact |= cells
        if whole and self._is_whole:
            counts = [cell.get("distinct", 0) for cell in cells.values()]
            then = {"summed": sum(counts), "largest": max(counts, default=0), "was_apart": lie_apart(known)}
            column.exact[ALL_YEARS], column.whole_on = whole | then | {"is_current": True}, tally.plan.today

    def _record_duplicates(self, cells: dict[int, Cell]) -> None:
        copies = self._tally.parts.copies
        steps, counts = np.array(list(cells), np.int64) * 10_000, [c["count"] - c["distinct"] for c in cells.values()]
        was = copies.get("exact", Counts())
        fresh = Counts([""], np.zeros(len(steps), np.int64), steps, np.array(counts, float))
        copies["exact"] = was.where(~np.isin(was.steps, steps)) + fresh


def batches(tally: Tally) -> list[Sequence[Target | None]]:
    columns: list[Sequence[Target | None]] = [*column_batches(tally.plan, wanted(tally))]
    if tally.compares_rows and not tally.plan.dialect.max_grouping_sets and row_hash(tally.plan) is not None:
        return [[*(columns[0] if columns else ()), None], *columns[1:]]
    return columns


def wanted(tally: Tally) -> list[Target]:
    if tally.parts.is_sketched:
        return [
            target for target in tally.sound_targets() if _may_be_key(tally, target) or _has_no_sketch(tally, target)
        ]
    return [t for t in tally.sound_targets() if _wants_distinct(tally, t) or _median(tally, t, YEAR) is not None]


def years_to_count(tally: Tally, targets: Sequence[Target]) -> set[int]:
    """Give all years where the numbers of the whole are due."""
    plan, rows = tally.plan, tally.rows
    columns = {target.name: tally.column(target.name) for target in targets}
    lacking = {year for year in rows if any(year not in each.exact for each in columns.values())}
    due = lacking | (tally.changed_years & rows.keys())
    if tally.chosen is None:
        return set(rows)
    if plan.settings.recent_years or plan.guard or plan.from_day:  # narrow as it is, it mustn't outgrow the guard
        fits = sum(rows[year] for year in due) * len(targets) <= plan.settings.max_rows * len(plan.targets)
        return due if fits else set()
    if not tally.is_large and not tally.parts.is_sketched:
        return set(rows) if due or tally.changed_years else set()
    for name, column in columns.items():
        whole = column.exact.get(ALL_YEARS, {"was_apart": True, "is_current": False})
        is_old = column.whole_on is None or (plan.today - column.whole_on).days >= CHECK_DAYS
        if not whole["is_current"] and not lie_apart(tally.cells[name]) and (is_old or whole["was_apart"]):
            return set(rows)
    return due


def lie_apart(cells: dict[int | None, Cell]) -> bool:
    """Whether the years' ranges show that no two of them share a whole number."""
    ranges = [(c.get("min"), c.get("max")) for year, c in cells.items() if year is not None and c["values_count"]]
    if not all(isinstance(end, int) for ends in ranges for end in ends):
        return False
    return all(earlier[1] < later[0] for earlier, later in pairwise(sorted(ranges)))  # type: ignore[operator]


def _by_year(rows: Sequence[Row]) -> _Answers:
    return {ALL_YEARS if row[0] is None else int(row[0]): row[1:] for row in rows}


def _read(name: str, raw: Any) -> Any:
    return number(raw) if name == "median" else int(raw)


def _wants_distinct(tally: Tally, target: Target) -> bool:
    is_in_doubt = tally.plan.counts_duplicates and layout.may_be_surrogate(tally, target)
    return is_in_doubt or layout.lacks_distinct(tally, target)


def _median(tally: Tally, target: Target, value: Node) -> Node | None:
    dialect = tally.plan.dialect
    return dialect.median(dialect.finite(value, target.column)) if layout.lacks_median(tally, target) else None


def _has_no_sketch(tally: Tally, target: Target) -> bool:
    return layout.lacks_distinct(tally, target) and not layout.may_be_sketched(tally, target)


def _may_be_key(tally: Tally, target: Target) -> bool:
    """Whether the estimates leave room for nine in ten values to be distinct."""
    cells = [cell for year, cell in tally.cells[target.name].items() if year is not None and cell.get("distinct_error")]
    is_asked = "uniqueness" in target.metrics and target.column.kind in ("integer", "text") and not tally.sample_percent
    if not is_asked or not cells or layout.is_prose(tally, target):
        return False
    years = [(cell["distinct_count"] * (1 + 3 * cell["distinct_error"]), 0.9 * cell["values_count"]) for cell in cells]
    unique_years = sum(most >= least for most, least in years)
    # Counted by years too, so that a key which repeats badly in a few large years is still seen as one.
    is_often_unique = unique_years >= min(3, len(years)) and 2 * unique_years >= len(years)
    return bool(is_often_unique or sum(most - least for most, least in years) >= 0)
