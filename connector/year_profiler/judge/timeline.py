"""A table's numbers along one axis, and any evidence as a series over it."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import date
from functools import cached_property

import numpy as np

from year_profiler.metrics.operand import STAND_INS
from year_profiler.periods import Period
from year_profiler.records.base import Value
from year_profiler.records.days import Array, ColumnDays, Days, Sparse
from year_profiler.records.evidence import Evidence
from year_profiler.records.profile import ColumnProfile, YearMetrics, YearRows
from year_profiler.series import Axis, Episode, Series
from year_profiler.series.axis import Unit, places

_MOST_DAYS = 80 * 365
_COUNTS = {
    **{test: f"{test}_count" for test in ("blank", "zero", "negative", "stand_in", "non_finite", "implausible")},
    "equals_column": "copy_count",
    "repeats": "duplicate_count",
}
_TRICKLE = 0.02
"""Before a table has this part of its typical rows, it hasn't begun."""
_BIG_DAY = 2.5


class Timeline:
    """Runs from the table's first real day to its newest."""

    def __init__(self, days: Days, axis: Axis, fraction: float = 1, last: date = date.max) -> None:
        self.measured, self.axis, self.fraction, self._last = days, axis, fraction, last.toordinal()
        self.rows = self.dense([days.rows])
        self.read_rows = self.dense([days.read_rows]) if days.read_rows else self.rows
        """Those in which the columns were measured."""

    @classmethod
    def of_days(cls, days: Days, first: date, today: date, period: Period, fraction: float) -> "Timeline | None":
        """Give None for too few days, or for dates that only stand for years."""
        active = active_days(days, first, today)
        if len(active) < 3 or np.median(np.diff(active)) >= 100:
            return None
        unit: Unit = "month" if len(np.unique(places("month", active))) >= 0.95 * len(active) else "day"
        start, end = places(unit, active[[0, -1]]).tolist()
        axis = Axis(unit, start, end - start + 1, period)
        return cls(days, axis, fraction, today) if axis.length > axis.baseline else None

    def steps(self, part: Sparse) -> tuple[Array, Array]:
        steps, is_within = self._own_steps if part.days is self.measured.rows.days else self._placed(part.days)
        return steps, part.numbers[is_within]

    @cached_property
    def _own_steps(self) -> tuple[Array, Array]:
        """Most series have the days of the rows."""
        return self._placed(self.measured.rows.days)

    def _placed(self, days: Array) -> tuple[Array, Array]:
        steps = self.axis.steps(days)
        is_within = (steps >= 0) & (steps < self.axis.length) & (days <= self._last)
        return steps[is_within], is_within

    def dense(self, parts: Iterable[Sparse]) -> Array:
        total = np.zeros(self.axis.length)
        for steps, numbers in map(self.steps, parts):
            total += np.bincount(steps, np.where(np.isfinite(numbers), numbers, 0), self.axis.length)
        return total

    def stacked(self, lists: Collection[Sequence[Sparse]]) -> Array:
        """The same for many lists of counts at once, with a row for each."""
        parts, length = [(place, part) for place, each in enumerate(lists) for part in each], self.axis.length
        if not parts:
            return np.zeros((len(lists), length))
        steps, is_within = self._placed(np.concatenate([part.days for _, part in parts]))
        rows = np.repeat([place for place, _ in parts], [len(part.days) for _, part in parts])[is_within]
        numbers = np.concatenate([part.numbers for _, part in parts])[is_within]
        return (
            np.bincount(rows * length + steps, numbers, len(lists) * length)
            .reshape(-1, length)
            .astype(float, copy=False)
        )

    def share(self, hits: Array, weights: Array) -> Series:
        return Series("share", self.axis, hits, weights, totals=None if self.fraction == 1 else weights / self.fraction)

    @cached_property
    def begins(self) -> int:
        """The first step after the stray rows that many a table has before its real start."""
        span = self.axis.steps_in(28)
        rows, days = (np.convolve(each, np.ones(span))[span - 1 :] for each in (self.rows, self.rows > 0))
        typical = np.interp(rows.sum() / 2, np.cumsum(np.sort(rows)), np.sort(rows))
        is_busy = (rows >= min(_TRICKLE * typical, 30)) & (days >= np.median(days[days > 0]) / 3) & (self.rows > 0)
        return int(np.argmax(is_busy))

    @cached_property
    def row_series(self) -> Series:
        """Rows against what each step's place in the week and in the month lets one expect."""
        axis, rows = self.axis, self.rows
        if axis.unit != "day":
            is_due = np.median(np.diff(np.flatnonzero(rows), append=axis.length)) <= 1 and axis.unit == "month"
            return Series("rate", axis, rows, 1.0 * ((rows > 0) | is_due))
        big = self._big_days()
        weeks = np.pad(np.where(big > 0, rows / np.maximum(big, 1), rows), (0, -axis.length % 7)).reshape(-1, 7)
        parts, lately = weeks / weeks.sum(1, keepdims=True).clip(1), np.zeros_like(weeks)
        for first in range(0, len(weeks), 13):
            stop = min(max(first, 26), len(weeks) - 1)
            past = parts[max(0, stop - 104) : stop][weeks[max(0, stop - 104) : stop].any(1)]
            # The median isn't moved by holidays or by a fault, but it takes rows on most days.
            is_busy = len(past) and np.median(past, axis=0).sum() > 0.85
            lately[first : first + 13] = np.median(past, axis=0) if is_busy else past.sum(0) if len(past) else 1
        shape = 7 * lately / np.maximum(lately.sum(1, keepdims=True), 1e-9)
        return Series("rate", axis, rows, np.where(big > 0, big, shape.ravel()[: axis.length]))

    def growth(self, episode: Episode) -> float:
        """By how much the table's rows grew when it began."""
        rows, start, span = self.row_series, episode.start, self.axis.baseline
        return rows.level(start, min(episode.stop, start + span)) / max(rows.level(start - span, start), 1e-9)

    def _big_days(self) -> Array:
        """For a day of the month that has far more rows than others, as a billing day does: how many times more."""
        days = np.arange(self.axis.first, self.axis.first + self.axis.length + 1)
        months = places("month", days) - places("month", days[:1])
        day_of_month = np.where(np.diff(months) > 0, 31, (days - days[np.searchsorted(months, months)])[:-1])
        grid = np.full((months[-1] + 1, 32), np.nan)
        grid[months[:-1], day_of_month] = self.rows
        if len(grid := grid[1:-1]) < 3:
            return np.zeros(self.axis.length)
        typical = np.maximum(np.quantile(grid[:, :27], 0.6, axis=1, keepdims=True), 1)
        factors = np.median(np.nan_to_num(grid / typical), axis=0)
        return np.asarray(np.where(factors >= _BIG_DAY, factors, 0)[day_of_month])


def active_days(days: Days, first: date, today: date) -> Array:
    """The ordinals of the days that have rows."""
    known = days.rows.days
    active = np.unique(known[(known >= first.toordinal()) & (known <= today.toordinal())])
    return active[active > active[-1] - _MOST_DAYS] if len(active) else active


class ColumnTimeline:
    def __init__(self, timeline: Timeline, days: ColumnDays, kind: str) -> None:
        self.timeline, self.measured, self._is_text = timeline, days, kind == "text"
        self.values = self.metric("values_count")
        self.labels = list(days.listed)
        """The values, or the shapes, that were counted."""

    def metric(self, name: str) -> Array:
        return self.timeline.dense([self.measured.metrics[name]] if name in self.measured.metrics else [])

    def extreme(self, name: str) -> Array:
        """Of numbers or lengths, with NaN for a step that has none."""
        found, part = np.full(self.timeline.axis.length, np.nan), self.measured.metrics.get(name)
        if part and part.numbers.dtype != object:
            (np.fmin if name.startswith("min") else np.fmax).at(found, *self.timeline.steps(part))
        return found

    @cached_property
    def counts(self) -> Array:
        """The rows of each label, by step."""
        return self.timeline.stacked(self.measured.listed.values())

    def lists(self, part: float = 0.99) -> bool:
        """Whether so large a part of its values were counted each by itself, and not by their shapes."""
        return not self.measured.lists_shapes and bool(self.counts.sum() >= part * self.values.sum())

    @cached_property
    def counted(self) -> Array:
        """The values that `counts` are out of. In a large table, shapes come from a probe."""
        listed = np.asarray(self.counts.sum(0))
        return listed if self.measured.lists_shapes and listed.sum() < 0.8 * self.values.sum() else self.values

    def share(self, evidence: Evidence) -> Series | None:
        """Give the share of the rows that are such evidence, or None if it wasn't counted."""
        test, taken, timeline = evidence.test, self.measured.metrics, self.timeline
        if test == "null":
            rows = timeline.dense([taken["rows"]]) if "rows" in taken else timeline.read_rows
            return timeline.share(rows - self.values, rows)
        if test in ("among", "shaped"):
            hits = self.counts[[label in evidence.values for label in self.labels]].sum(0)
            hits = self.counted - hits if evidence.is_negated else hits
            if self.counted is self.values:
                return timeline.share(hits, self.values)
            return Series("share", timeline.axis, hits, self.counted, totals=self.values / timeline.fraction)
        name = {"positive": "negative_count", "whole": "fraction_count", **_COUNTS}.get(test, "")
        if name not in taken:
            return None
        hits = self._sized - self.metric(name) if test in ("positive", "whole") else self.metric(name)
        return timeline.share(hits, self._sized if test == "whole" else self.values)

    @cached_property
    def _sized(self) -> Array:
        """The values that have a size: any text, and any number but zero."""
        return np.asarray(self.values - sum(map(self.metric, ("zero_count", "non_finite_count"))))

    @cached_property
    def sizes(self) -> Series | None:
        """The mean logarithm of a number's size, or the logarithm of a text's mean length."""
        if "squared_sizes" not in self.measured.metrics:
            return None
        sums, counts, axis = self.metric("log_sum") + self.metric("mean_length"), self._sized, self.timeline.axis
        # Within each week, so that a change of level doesn't pass for noise.
        weeks = np.arange(0, axis.length, axis.week if counts.max() > 1 or axis.unit == "day" else 4)
        week_sums, rows, squares = np.add.reduceat([sums, counts, self.metric("squared_sizes")], weeks, axis=1)
        within = ((squares - week_sums**2 / np.maximum(rows, 1)) / np.maximum(rows - 1, 1))[rows > 1]
        variance = float(np.quantile(within, 0.5 if np.median(rows[rows > 0]) > 5 else 0.7)) if len(within) else 1
        if self._is_text:
            variance /= max(sums.sum() / max(counts.sum(), 1), 1) ** 2
            sums = counts * np.log(np.maximum(sums / np.maximum(counts, 1), 0.5))
        return Series("mean", axis, sums, counts, max(variance, 1e-4), self.timeline.share(counts, counts).totals)

    def spread(self, start: int, stop: int) -> float:
        """The variance of the logarithms of some steps' numbers."""
        assert self.sizes is not None
        squares = Series("mean", self.timeline.axis, self.metric("squared_sizes"), self._sized)
        return squares.level(start, stop) - self.sizes.level(start, stop) ** 2


def rows_by_year(years: Sequence[YearRows], period: Period, fraction: float, runs: tuple[date, ...] = ()) -> Timeline:
    def series(name: str) -> Sparse:
        return _by_year(years, [getattr(year, name) for year in years], period, fraction)

    copies = [series("duplicate_rows")] if any(year.duplicate_rows is not None for year in years) else None
    axis = Axis("year", years[0].year, years[-1].year - years[0].year + 1, period, runs)
    return Timeline(Days(series("row_count"), copies=copies), axis, fraction)


def column_by_year(
    column: ColumnProfile, years: Sequence[YearMetrics], timeline: Timeline, *, lists_shapes: bool
) -> ColumnTimeline:
    """Give a column's profile in the form that its days have."""

    firsts = _by_year(years, [], timeline.axis.period, 1).days

    def series(numbers: Iterable[float | None]) -> Sparse:
        return Sparse(firsts, np.array(list(numbers), dtype=float) * timeline.fraction)

    names = ("rows", "values_count", *_COUNTS.values())
    taken = [name for name in names if any(getattr(year, name, None) is not None for year in years)]
    metrics = {name: series(getattr(year, name) for year in years) for name in taken}
    counted: dict[Value, list[tuple[int, int]]] = defaultdict(list)
    for year, day in zip(years, firsts.tolist(), strict=True):
        for entry in (year.shapes if lists_shapes else year.top_values) or ():
            counted[entry.value].append((day, entry.count))
    pairs_of = ((label, np.array(each).T) for label, each in counted.items())
    listed = {label: [Sparse(days, counts * timeline.fraction)] for label, (days, counts) in pairs_of}
    metrics["values_count"] = series(year.values_count for year in years)
    if any(year.top_values for year in years):
        metrics["stand_in_count"] = series(sum(stand_ins(year).values()) for year in years)
    if sizes := _sizes_by_year(column, years):
        counts = [year.values_count - (year.zero_count or 0) - (year.non_finite_count or 0) for year in years]
        pairs = list(zip(counts, sizes, strict=True))
        metrics["mean_length" if column.kind == "text" else "log_sum"] = series(n * size for n, (size, _) in pairs)
        metrics["squared_sizes"] = series(n * (size**2 + variance) for n, (size, variance) in pairs)
    return ColumnTimeline(timeline, ColumnDays(metrics, listed, lists_shapes), column.kind)


def stand_ins(year: YearMetrics) -> dict[Value, int]:
    return {each.value: each.count for each in year.top_values or () if is_stand_in(each.value)}


def is_stand_in(value: Value) -> bool:
    return (value.removesuffix("Z").removesuffix(" 00:00:00") if isinstance(value, str) else value) in STAND_INS


def _by_year(
    years: Sequence[YearRows | YearMetrics], numbers: list[float | None], period: Period, scale: float
) -> Sparse:
    days = np.array([period.first_day(year.year).toordinal() for year in years], dtype=np.int64)
    return Sparse(days, np.array(numbers, dtype=float) * scale)


def _sizes_by_year(column: ColumnProfile, years: Sequence[YearMetrics]) -> list[tuple[float, float]]:
    """Each year's typical size and a row's variance. The median serves unless it lies at zero or in a few numbers."""
    filled = [year for year in years if year.values_count]
    if column.kind == "text":
        lengths = [(year.min_length or 0, year.mean_length or 0, year.max_length or 0) for year in years]
        is_known = any(year.mean_length for year in filled)
        return [(mean, (most - mean) * (mean - least)) for least, mean, most in lengths] if is_known else []
    signed = [year for year in filled if year.mean is not None and float(year.min or 0) < 0 < float(year.max or 0)]
    straddles = 2 * sum(abs(year.mean or 0) < (year.stddev or 0) for year in signed) > len(filled)
    has_medians = all(year.median and (year.distinct_count or 99) > 20 for year in filled)
    name = "relative_size" if column.sensitive else "stddev" if straddles else "median" if has_medians else "mean"

    def size(year: YearMetrics) -> tuple[float, float]:
        typical, sized = abs(getattr(year, name) or 1), max(year.values_count - (year.zero_count or 0), 1)
        variation = year.relative_spread or (year.stddev or 0) / (typical if straddles else abs(year.mean or 1))
        typical *= year.values_count / sized if name == "mean" and year.values_count else 1
        return math.log(typical), 2 * math.log(math.hypot(1, variation))

    is_known = bool(filled) and all(getattr(year, name) is not None or year.values_count < 5 for year in filled)
    return list(map(size, years)) if is_known else []
