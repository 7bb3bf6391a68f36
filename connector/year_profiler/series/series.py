"""Sums and weights along an axis, and how far chance alone moves their ratio."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeVar

import numpy as np

from year_profiler.records.days import Array
from year_profiler.series.axis import Axis

TINY = 1e-9
_Level = TypeVar("_Level", float, Array)


@dataclass(frozen=True, eq=False)
class Series:
    """Its level is sums over weights. A step with no weight says nothing."""

    model: Literal["share", "mean", "rate"]
    """Hits of rows; logarithms of sizes, summed over rows; or rows against what the calendar lets one expect."""
    axis: Axis
    sums: Array
    weights: Array
    variance: float = 0
    """Of one row's number, in a mean."""
    totals: Array | None = None
    """The rows that the weights stand for, where only some were counted."""

    @cached_property
    def running(self) -> tuple[Array, Array]:
        return running_sum(self.sums), running_sum(self.weights)

    @cached_property
    def usual_weight(self) -> float:
        return float(np.median(self.weights))

    @cached_property
    def weighing(self) -> bytes:
        """Equal for series with the same weights."""
        return self.running[1].tobytes()

    def total(self, start: int, stop: int) -> tuple[float, float]:
        first, last = (min(max(step, 0), self.axis.length) for step in (start, stop))
        sums, weights = self.running
        return float(sums[last] - sums[first]), float(weights[last] - weights[first])

    def level(self, start: int, stop: int, otherwise: float = 0) -> float:
        sums, weights = self.total(start, stop)
        return sums / weights if weights > TINY else otherwise

    def steps_holding(self, weight: float, step: int, direction: int) -> int:
        """How many steps after or before `step` it takes to gather so much weight."""
        running = self.running[1]
        step = min(max(step, 0), self.axis.length)
        reached = np.searchsorted(running, running[step] + direction * weight, "left" if direction > 0 else "right")
        return abs(int(reached) - (direction < 0) - step)

    def row_variance(self, level: _Level) -> _Level | float:
        return level * (1 - level) if self.model == "share" else level if self.model == "rate" else self.variance

    def evidence(self, usual: float, level: float) -> Array:
        """For each step: the logarithm of how much likelier `level` makes it than `usual` does."""
        return self._likelihoods(usual, level) * self._tempering

    @cached_property
    def _tempering(self) -> Array:
        """One large batch mustn't outvote weeks of other rows."""
        if self.model == "rate" or not self.weights.any():
            return np.ones(1)
        return np.asarray(3 * np.quantile(self.weights[self.weights > 0], 0.6) / self.weights.clip(TINY)).clip(max=1)

    def _likelihoods(self, usual: float, level: float) -> Array:
        if self.model == "mean":
            return (self.sums - (usual + level) / 2 * self.weights) * (level - usual) / max(self.variance, 1e-4)
        if self.model == "rate":
            usual, level = (max(each, max(usual, level, TINY) / 20) for each in (usual, level))
            return np.asarray(self.sums * np.log(level / usual) - self.weights * (level - usual))
        margin = max(abs(level - usual) / 200, TINY)
        usual, level = np.clip((usual, level), margin, 1 - margin)
        misses = self.weights - self.sums
        return np.asarray(self.sums * np.log(level / usual) + misses * np.log((1 - level) / (1 - usual)))

    def part(self, start: int, stop: int) -> "Series":
        axis = replace(self.axis, first=self.axis.first + start, length=stop - start)
        return Series(self.model, axis, self.sums[start:stop], self.weights[start:stop], self.variance)

    def without(self, start: int, stop: int) -> "Series":
        if stop <= start:
            return self
        is_kept = np.ones(self.axis.length)
        is_kept[start:stop] = 0
        return replace(self, sums=self.sums * is_kept, weights=self.weights * is_kept)

    @cached_property
    def inverse(self) -> "Series":
        """The share of the other rows."""
        return replace(self, sums=self.weights - self.sums)

    @cached_property
    def by_year(self) -> "Series":
        years = self.axis.years - self.axis.years[0]
        sums, weights = (np.bincount(years, each) for each in (self.sums, self.weights))
        return Series(self.model, self.axis.by_year, sums, weights, self.variance)


def running_sum(numbers: Array) -> Array:
    """The sum before each number, and last that of all."""
    np.cumsum(numbers, out=(sums := np.zeros(len(numbers) + 1))[1:])
    return sums


def trailing_max(numbers: Array, length: int) -> Array:
    """The greatest of each number and the `length` - 1 before it."""
    most, reach = numbers.copy(), 1
    while reach < min(length, len(numbers)):
        shift = min(reach, length - reach)
        most[shift:] = np.maximum(most[shift:], most[:-shift])
        reach += shift
    return most
