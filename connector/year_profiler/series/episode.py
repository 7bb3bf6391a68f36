"""A stretch in which a series is away from its usual level, and how its two ends are found."""

import math
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

import numpy as np

from year_profiler.records.days import Array
from year_profiler.series.series import TINY, Series

WHOLLY = 0.9
"""A change in so large a part of the rows is all or nothing."""
UNIT = math.log(8)
_BACK = 8
"""The evidence that ends an episode: as much comes by chance once in e**8 times."""
_OVERNIGHT = 0.6
"""The part of a change that its first days must show."""
_SIGMAS = 4


@dataclass(frozen=True)
class Episode:
    """It owns both its ends, so the way back is no second event."""

    series: Series
    start: int
    stop: int
    usual: float
    delay: int = 0
    """The steps that it took to be sure of it."""
    is_opening: bool = False
    """It was there from the first step, so `usual` is the level after it."""

    @cached_property
    def level(self) -> float:
        return self.series.level(self.start, self.stop, self.usual)

    @property
    def direction(self) -> int:
        return 1 if self.level > self.usual else -1

    @property
    def length(self) -> int:
        return self.stop - self.start

    @property
    def is_lasting(self) -> bool:
        return self.stop >= self.series.axis.length

    @property
    def first_day(self) -> date:
        return self.series.axis.day(self.start)

    @property
    def last_day(self) -> date:
        return self.series.axis.last_day(self.stop - 1)

    @property
    def weight(self) -> float:
        """Its rows or, for a rate, its steps as the calendar weighs them."""
        return self.series.total(self.start, self.stop)[1]

    @property
    def excess(self) -> float:
        """The hits, or the rows, that there are too many or too few."""
        return abs(self.level - self.usual) * self.weight

    @property
    def size(self) -> float:
        """A difference of shares, or else the logarithm of a ratio."""
        if self.series.model == "rate":
            return abs(math.log(max(self.level, TINY) / max(self.usual, TINY)))
        return abs(self.level - self.usual)

    @property
    def is_gross(self) -> bool:
        """Whether it is all or nothing, or as large as a change of unit."""
        if self.series.model == "share":
            return self.level >= WHOLLY and self.size >= WHOLLY / 2
        return self.size >= UNIT

    @property
    def was_perfect(self) -> bool:
        """Whether the year before had next to no hits."""
        before = self.series.level(self.start - self.series.axis.year, self.start)
        return self.series.model == "share" and min(before, self.usual * 10) <= min(self.level / 100, 0.002)

    @property
    def outlasts_the_start(self) -> bool:
        """Whether it began in about the first year, and has held for years. Then the start was the odd part."""
        year = self.series.axis.year
        return (
            self.start <= 1.1 * year
            and self.length >= (3 if self.is_lasting else 10) * year
            and not self.series.axis.runs
        )

    @property
    def is_settled_rise(self) -> bool:
        """Whether the rows rose and stayed up for so long that their fall is a loss, and no way back."""
        return self.series.model == "rate" and self.direction > 0 and self.length > 1.5 * self.series.axis.year

    @property
    def affected_steps(self) -> int:
        evidence = self.series.evidence(self.usual, self.level)
        return int((evidence[self.start : self.stop] > 0).sum())

    @cached_property
    def stands_out(self) -> bool:
        """Whether its move is wider than the whole range of the series, month by month, in the years before."""
        series, axis = self.series, self.series.axis
        width = max(min(self.length, axis.steps_in(28)), 1)
        stops = np.arange(max(width, self.start - 3 * axis.year), self.start + 1)
        sums, weights = (each[stops] - each[stops - width] for each in series.running)
        levels = (sums / weights.clip(TINY))[weights > weights.sum() / max(len(weights), 1) / 10 + TINY]
        if axis.unit == "year" or not len(levels):
            return True
        low, high = np.quantile(levels, (0.05, 0.95))
        edge = high if self.direction > 0 else low
        return bool((self.level - edge) * self.direction >= (high - low) / 2)

    @cached_property
    def began_overnight(self) -> bool:
        return self._jump(self.start, self.series.level(self.start, min(self.stop, self.start + self._year)), 1)

    @cached_property
    def ended_overnight(self) -> bool:
        return self._jump(self.stop, self.series.level(max(self.start, self.stop - self._year), self.stop), -1)

    @property
    def _year(self) -> int:
        return max(self.series.axis.year, 3)

    def _jump(self, edge: int, level: float, inward: int) -> bool:
        series, change, is_mean = self.series, level - self.usual, self.series.model == "mean"
        rows = _SIGMAS**2 * series.row_variance((level + self.usual) / 2) / max(change**2, TINY)
        inside, outside = (max(series.axis.week, series.steps_holding(rows, edge, way)) for way in (inward, -inward))
        # A month or a year in which it began is only partly affected.
        inside = min(inside + (series.axis.unit != "day"), self.length)
        inner, outer = edge + inward * inside, edge - inward * outside
        near = series.level(min(edge, inner), max(edge, inner), level)
        far = series.level(min(edge, outer), max(edge, outer), self.usual)
        return (near - far) * change >= min(_OVERNIGHT * change**2, UNIT * abs(change) if is_mean else math.inf)

    def touches(self, other: "Episode") -> bool:
        return other.start <= self.stop and self.start <= other.stop

    def fitted(self, reach: int, earliest: int = 0) -> "Episode":
        """Move its start by up to `reach` steps, and its stop as far as it goes, to where the series really moves."""
        episode, first = self, max(earliest, self.start - reach)
        for _ in range(2):  # the stretch with the most evidence, whose level then gives better evidence
            gains = np.r_[0, np.cumsum(self.series.evidence(self.usual, episode.level)[first : self.stop])]
            stop = max(1, int(np.argmax(gains - np.minimum.accumulate(gains))))
            start = stop - 1 - int(np.argmin(gains[:stop][::-1]))
            episode = replace(self, start=first + start, stop=first + stop)
        longer, least = episode.extended(), episode.start + self.series.axis.baseline // 2
        onset = replace(longer, stop=min(longer.stop, max(episode.stop, least)))
        return onset._begun_by(self.series.evidence(self.usual, onset.level), first).extended().with_the_year(earliest)

    def _begun_by(self, gains: Array, first: int, stop: int | None = None) -> "Episode":
        """Begin at the step, from `first` on, after which the gains add up to most."""
        stop = self.stop if stop is None else stop
        return replace(self, start=stop - 1 - int(np.argmax(np.cumsum(gains[first:stop][::-1]))))

    def with_the_year(self, earliest: int) -> "Episode":
        """Move an end to a nearby turn of the year, if the rows fit that about as well. Much changes with the year."""
        axis = self.series.axis
        if axis.unit != "day" or self.length <= axis.baseline:
            return self
        gains, turns = self.series.evidence(self.usual, self.level), np.flatnonzero(np.diff(axis.years)) + 1

        def moved(step: int) -> int:
            near = turns[(np.abs(turns - step) <= axis.steps_in(14)) & (turns >= earliest)].tolist()
            fitting = (turn for turn in near if abs(gains[min(turn, step) : max(turn, step)].sum()) <= _BACK / 2 + 1)
            return next(fitting, step)

        return replace(self, start=moved(self.start), stop=self.stop if self.is_lasting else moved(self.stop))

    def from_its_step(self) -> "Episode":
        """For one that began with a trickle: begin where it got halfway, if it did so overnight."""
        series, stop = self.series, min(self.stop, self.start + self._year)
        halfway = (self.usual + series.level(self.start, stop)) / 2
        later = self._begun_by(series.sums - halfway * series.weights, self.start, stop)
        return later if not self.began_overnight and later.began_overnight else self

    def extended(self) -> "Episode":
        """Stop where the series is back for long enough, and for longer than at any time within."""
        axis = self.series.axis
        gains = np.cumsum(self.series.evidence(self.usual, self.level)[self.start :])
        best, steps = np.maximum.accumulate(gains), np.arange(len(gains))
        peaks = np.maximum.accumulate(np.where(np.diff(best, prepend=-np.inf) > 0, steps, 0))
        since, is_back = steps - peaks, best - gains >= _BACK
        is_over = is_back & (since >= np.clip(peaks / 2, axis.week, axis.steps_in(91))) & (steps >= self.length)
        is_over &= gains <= gains[np.maximum(steps - axis.week, 0)]
        peak = int(peaks[np.argmax(is_over) if is_over.any() else -1])
        has_ended = is_over.any() or (is_back[-1] and since[-1] > since[: peak + 1].max()) or since[-1] > axis.year
        return replace(self, stop=self.start + peak + 1 if has_ended else axis.length)


def opening(series: Series, least: float) -> Episode | None:
    """Find a share that was high from the first day, and then fell by `least`. That shows only in hindsight."""
    years = series.by_year
    is_judged = years.weights >= min(30, years.weights.max())
    if not series.sums.any() or series.axis.runs:
        return None
    first = int(np.argmax(series.weights > 0))
    stop = first + max(series.axis.steps_in(28), series.steps_holding(30, first, 1))
    newest = series.level(series.axis.length - series.axis.baseline, series.axis.length, 1)
    low = min(newest, float((years.sums[is_judged] / years.weights[is_judged]).min()))
    third = first + series.steps_holding(series.running[1][-1] / 3, first, 1)
    if low + least / 2 <= series.level(first, stop) < series.level(first, third) - least / 2:
        stop = third
    if series.level(first, stop) - low < least:
        return None
    # Halfway between the two levels, a slow fall is cut in its middle.
    episode = Episode(series, first, stop, (series.level(first, stop) + 9 * low) / 10, is_opening=True).extended()
    after = series.total(episode.stop, episode.stop + max(series.axis.year, series.steps_holding(100, episode.stop, 1)))
    if min(after[1], series.total(first, episode.stop)[1]) < 30 or episode.length < series.axis.week:
        return None
    episode = replace(episode, usual=after[0] / after[1])
    rows = min(after[1], series.total(first, episode.stop)[1])
    noise = math.sqrt(2 * series.row_variance((episode.level + episode.usual) / 2) / rows)
    return episode if episode.level - episode.usual >= max(least / 2, _SIGMAS * noise) else None
