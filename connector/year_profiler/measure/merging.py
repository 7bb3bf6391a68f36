"""From a table's parts to its columns' lists, distinct counts and medians, by year and over all years."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from year_profiler.measure import layout, sketches
from year_profiler.measure.cells import mark_estimated, record_estimate, record_exact
from year_profiler.measure.distinct import lie_apart
from year_profiler.measure.slot_sql import VALUE_LENGTH
from year_profiler.measure.slots import ALL_VALUES, LISTED_VALUES
from year_profiler.measure.tally import Tally
from year_profiler.metrics.merges import Cell, finite_count
from year_profiler.plan.plan import Target
from year_profiler.records.base import Number, Value
from year_profiler.records.days import Array
from year_profiler.records.parts import ALL_YEARS, Counts, is_masked, shape_of_label
from year_profiler.records.profile import ValueCount
from year_profiler.records.source import NUMBERS

RAREST_CODE = 200
"""Among many texts, one that takes a share of one in so many may be a code, and is listed too."""
_LEAST_PROBED = 50
"""Among many values, one that a sample holds less often tops the list by luck, and its count would be overstated."""


class ByYear:
    """Some counts as a row for each year, and a last one for all years. Ties go to the label that sorts first."""

    def __init__(self, counts: Counts, years: Sequence[int], rank: Callable[[Any], Any] = str) -> None:
        order = sorted(range(len(counts.labels)), key=list(map(rank, counts.labels)).__getitem__)
        self.labels = [counts.labels[place] for place in order]
        own = counts.years
        self.rows = np.searchsorted(years, own)
        is_known = np.array([*years, 2 * ALL_YEARS])[self.rows] == own
        self.counts, self.rows = (
            (counts, self.rows) if is_known.all() else (counts.where(is_known), self.rows[is_known])
        )
        self.columns = np.argsort(order).astype(np.int64)[self.counts.which]
        self._shape = len(years), len(order)

    def table(self, numbers: Array) -> Array:
        by_year = np.bincount(self.rows * self._shape[1] + self.columns, numbers, self._shape[0] * self._shape[1])
        return np.vstack([by_year.reshape(self._shape), by_year.reshape(self._shape).sum(0)])

    @cached_property
    def counted(self) -> Array:
        return self.table(self.counts.rows)

    def listed(self, counts: Array, places: Array) -> list[ValueCount]:
        pairs = zip(places.tolist(), np.rint(counts[places]).astype(np.int64).tolist(), strict=True)
        return [ValueCount(value=shown(self.labels[place]), count=count) for place, count in pairs]


def ranked(counts: Array, most: int, codes_among: float = np.inf) -> Array:
    """The places of the greatest counts. Beyond `most` go those that may be codes among so many rows."""
    filled = (counts != 0).nonzero()[0]
    places = filled[(-counts[filled]).argsort(kind="stable")[:ALL_VALUES]]
    return np.asarray(places[(np.arange(len(places)) < most) | (counts[places] * RAREST_CODE >= codes_among)])


def shown(label: Value) -> Value:
    return label[:VALUE_LENGTH] if isinstance(label, str) and not is_masked(label) else label


def estimate_distinct(tally: Tally, target: Target) -> None:
    known = tally.column(target.name).sketches
    for year, cell in tally.cells[target.name].items() if known else ():
        if (sketch := sketches.united(known.values()) if year is None else known.get(year)) and cell["values_count"]:
            record_estimate(cell, *sketches.estimate(sketch))
        elif cell["values_count"]:
            cell["distinct_count"] = 1
        else:
            record_exact(cell, 0, 0, is_sample=bool(tally.sample_percent))


class ColumnMerge:
    """Completes a column's cells, which have what the first scan gave."""

    def __init__(self, tally: Tally, target: Target) -> None:
        self._tally, self._target, self._parts = tally, target, tally.column(target.name)
        cells = tally.cells[target.name]
        self._years = sorted(year for year in cells if year is not None)
        self._cells = [*(cells[year] for year in self._years), cells[None]]
        self._is_sample = bool(tally.sample_percent)

    def merge(self) -> None:
        counts, target = self._parts.counts, self._target
        if "distinct" in target.metrics or "median" in target.metrics:
            self._take_exact()
        if layout.follows_from_days(self._tally, target):
            self._take_days()
        if (values := counts.get("codes") or counts.get("values")) is not None:
            self._take_values(ByYear(values, self._years))
            if layout.wants_shapes(self._tally, target):
                self._take_shapes(ByYear(values.relabelled(shape_of_label), self._years), is_probed=False, most=None)
        if "shapes" in counts:
            is_probed = self._tally.parts.is_sketched and layout.has_many_values(self._tally, target)
            self._take_shapes(ByYear(counts["shapes"], self._years), is_probed=is_probed, most=ALL_VALUES)
        if "heads" in counts:
            self._take_heads(ByYear(counts["heads"], self._years))
        if "middles" in counts:
            middles = ByYear(counts["middles"], self._years, float)
            self._take_medians(middles, middles.table(self._scaled(middles)), is_estimated=True)
        if self._parts.frequent is not None:
            self._take_frequent(self._parts.frequent)

    def _scaled(self, by_year: ByYear) -> Array:
        """The rows that the probe's counts stand for."""
        keys, shares = zip(*sorted((key, part.probed) for key, part in self._tally.parts.months.items()), strict=True)
        return np.asarray(by_year.counts.rows / np.array(shares)[np.searchsorted(keys, by_year.counts.steps // 100)])

    def _list(self, cell: Cell, metric: str, listed: list[ValueCount], *, is_estimated: bool) -> None:
        cell[metric] = listed
        if is_estimated:
            mark_estimated(cell, metric)

    def _take_values(self, values: ByYear) -> None:
        wanted, has_distinct = self._target.metrics, not layout.lacks_distinct(self._tally, self._target)
        for cell, counts in zip(self._cells, values.counted, strict=True):
            # Each statement may have drawn other rows than the first scan, whose counts stand beside these.
            factor = finite_count(cell) / max(counts.sum(), 1)
            cell["top_values"] = values.listed(counts * factor, ranked(counts, ALL_VALUES))
            if "distinct" in wanted and has_distinct:
                distinct = min(max(int(np.count_nonzero(counts)), 1), cell["values_count"])
                record_exact(cell, distinct, cell["values_count"], is_sample=self._is_sample)
        if "median" in wanted and self._target.column.kind in NUMBERS:
            self._take_medians(values, values.counted, is_estimated=False)

    def _take_days(self) -> None:
        tally, wanted = self._tally, self._target.metrics
        steps, rows = tally.parts.rows.steps, tally.parts.rows.outputs["rows"]
        days = tally.plan.year_column.period.day_numbers(steps)
        order = np.argsort(days)[np.count_nonzero(days == 0) :]
        for year, cell in zip([*self._years, None], self._cells, strict=True):
            own = order if year is None else order[steps[order] // 10_000 == year]
            if "distinct" in wanted:
                record_exact(cell, len(own), cell["values_count"])
            if "topValues" in wanted:
                first = own[ranked(rows[own] * (rows[own] > 1), LISTED_VALUES)]
                texts = (f"{day // 10_000}-{day // 100 % 100:02}-{day % 100:02}" for day in days[first].tolist())
                cell["top_values"] = [ValueCount(value=t, count=n) for t, n in zip(texts, rows[first], strict=True)]

    def _take_medians(self, numbers: ByYear, table: Array, *, is_estimated: bool) -> None:
        sizes = np.array(numbers.labels, float)
        order = np.argsort(sizes)
        for cell, counts in zip(self._cells, table, strict=True):
            if counts.any():
                cell["median"] = weighted_median(sizes[order], counts[order])
                mark_estimated(cell, *["median"] * is_estimated)

    def _take_shapes(self, shapes: ByYear, *, is_probed: bool, most: int | None) -> None:
        """A month lists only its commonest, so a shape that a full list lacks may have had rows there."""
        keys, places = shapes.counts.steps // 100, shapes.columns
        width = max(len(shapes.labels), 1)
        months, labels = np.divmod(np.unique(keys * width + places), width)
        listed_in, sizes = np.unique(months, return_counts=True)
        full = listed_in[sizes == most]
        table = shapes.table(self._scaled(shapes)) if is_probed else shapes.counted
        for year, cell, counts, seen in zip([*self._years, None], self._cells, table, shapes.counted, strict=True):
            cut = full if year is None else full[full // 100 == year]
            is_drawn = self._is_sample or bool((counts != seen).any())
            first = ranked(counts, LISTED_VALUES)
            is_short = (
                bool(len(cut)) and (np.bincount(labels[np.isin(months, cut)], minlength=width)[first] < len(cut)).any()
            )
            factor = cell["values_count"] / max(counts.sum(), 1) if is_drawn and not len(cut) else 1
            self._list(cell, "shapes", shapes.listed(counts * factor, first), is_estimated=is_drawn or bool(is_short))

    def _take_heads(self, heads: ByYear) -> None:
        for cell, counts, seen in zip(self._cells, heads.table(self._scaled(heads)), heads.counted, strict=True):
            is_sure = (seen >= _LEAST_PROBED) | ((counts == seen) & (not self._is_sample))
            sure = np.minimum(counts * is_sure, finite_count(cell))
            self._list(cell, "top_values", heads.listed(sure, self._frequent(sure, cell)), is_estimated=True)

    def _take_frequent(self, frequent: Counts) -> None:
        by_year, whole = ByYear(frequent, self._years), ByYear(frequent, [ALL_YEARS])
        is_current = bool(self._parts.exact.get(ALL_YEARS, {}).get("is_current", not self._tally.changed_years))
        table = [*by_year.counted[:-1], whole.counted[-1] if is_current else by_year.counted[-1]]
        for cell, counts in zip(self._cells, table, strict=True):
            sure = counts * (counts >= _LEAST_PROBED) if self._is_sample else counts
            is_old = cell is self._cells[-1] and not is_current
            self._list(cell, "top_values", by_year.listed(sure, self._frequent(sure, cell)), is_estimated=is_old)

    def _frequent(self, counts: Array, cell: Cell) -> Array:
        return ranked(counts, LISTED_VALUES, finite_count(cell) if self._target.column.kind == "text" else np.inf)

    def _take_exact(self) -> None:
        exact, wants_distinct = self._parts.exact, "distinct" in self._target.metrics
        whole = exact.get(ALL_YEARS, {})
        counted = [*(exact.get(year, {}) for year in self._years), whole if whole.get("is_current") else {}]
        for cell, known in zip(self._cells, counted, strict=True):
            if "distinct" in known and wants_distinct:
                record_exact(cell, known["distinct"], known["count"], is_sample=self._is_sample)
            cell |= {"median": known["median"]} if "median" in known else {}
        if counted[-1]:
            return
        if wants_distinct and all("distinct" in each for each in counted[:-1]):
            self._carry_distinct([each["distinct"] for each in counted[:-1]], whole)
        if medians := sorted((each["median"], each["count"]) for each in counted if each.get("median") is not None):
            self._cells[-1]["median"] = weighted_median(*np.array(medians, float).T)
            mark_estimated(self._cells[-1], "median")

    def _carry_distinct(self, counts: list[int], then: Cell) -> None:
        """Take a year's new values to be new to the table as often as the years' values were at the last count."""
        cell = self._cells[-1]
        if len(counts) == 1 or lie_apart(self._tally.cells[self._target.name]):
            record_exact(cell, sum(counts), cell["values_count"], is_sample=self._is_sample)
        elif "distinct" in then and cell["values_count"]:
            change, beyond = sum(counts) - then["summed"], then["summed"] - then["largest"]
            novelty = (then["distinct"] - then["largest"]) / beyond if beyond else 1
            distinct = min(max(round(then["distinct"] + novelty * change), *counts), sum(counts))
            record_estimate(cell, distinct, abs(change) / max(distinct, 1) / 2)  # all of them are new, or none is
            cell["duplicate_count"] = cell["values_count"] - cell["distinct_count"]
            mark_estimated(cell, "duplicate_count")


def weighted_median(numbers: Array, weights: Array) -> Number:
    """Of numbers in order."""
    reached = np.cumsum(weights)
    lower, upper = (numbers[np.searchsorted(reached, reached[-1] / 2 * (1 + side * 1e-12))] for side in (-1, 1))
    return float(lower / 2 + upper / 2)
