"""A column's turnover: the labels that came and those that went, week by week.

A peak in it names the labels of a series, which is then judged like any other. Where peaks come again and again, as
with campaigns and versions, they are the column's nature.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from year_profiler.records.days import Array
from year_profiler.series import Axis
from year_profiler.series.windows import LEAST_HITS

RARE = 0.1
"""A label has come or gone if it has at most this part of its share on the other side."""
LARGE = 0.15
_BEYOND = 2.5
"""Times the greatest turnover of the years before."""
_WIDTHS = {"day": (1, 4, 26), "month": (1, 4), "year": (1, 2)}
_MOST_PEAKS = 24


class Peak(NamedTuple):
    step: int
    width: int
    share: float
    labels: Array
    """Which of them came or, if none did, gained."""
    is_swap: bool

    def rotates(self, peaks: Sequence["Peak"], axis: Axis) -> bool:
        """Whether other labels replace each other as well, in most years or oftener."""
        swaps = (each for each in peaks if each.is_swap and each.share >= self.share / 2)
        others = (abs(e.step - self.step) for e in swaps if 2 * (e.labels & self.labels).sum() < self.labels.sum())
        return self.share > 0 and sum(axis.year / 13 < apart <= 2.1 * axis.year for apart in others) >= 2


def find_peaks(counts: Array, axis: Axis, begins: int, *, is_complete: bool) -> list[Peak]:
    """`counts` has a row for each label, and a last one for the texts that are too rare to be listed."""
    weekly, peaks = _Weekly(counts, axis), list[Peak]()
    widths = [_Turnover(weekly, axis, begins, each, is_complete) for each in _WIDTHS[axis.unit]]
    if widths[0].is_yearly:
        return []
    for _, peak in sorted((pair for each in widths for pair in each.peaks()), key=lambda pair: -pair[0]):
        weight = counts[:, peak.step : peak.step + peak.width].sum(1) * peak.labels
        near = (each for each in peaks if abs(each.step - peak.step) <= max(each.width, peak.width) + axis.year // 3)
        if len(peaks) < _MOST_PEAKS and not any(weight[each.labels].sum() >= weight.sum() / 2 for each in near):
            peaks.append(peak)
    return peaks


class _Weekly:
    """The labels' rows by week. A month or a year is its own week."""

    def __init__(self, counts: Array, axis: Axis) -> None:
        starts = np.arange(-axis.first % axis.week, axis.length, axis.week)
        self.edges = np.unique(np.r_[0, starts, axis.length - 1, axis.length])  # the newest step stands alone
        self.running = np.c_[np.zeros(len(counts)), np.cumsum(np.add.reduceat(counts, self.edges[:-1], axis=1), 1)]
        self.weeks, self.year = np.arange(len(self.edges) - 1), max(3, axis.year // axis.week)
        self.first = int(np.argmax(self.running.sum(0) > 0))
        self.past = self.mix(0 * self.weeks if axis.unit == "year" else self.weeks - self.year, self.weeks)

    def mix(self, low: Array, high: Array) -> tuple[Array, Array]:
        """Each label's share between these weeks, and their rows."""
        rows = self.running.take(high, 1, mode="clip") - self.running.take(low, 1, mode="clip")
        total = rows.sum(0)
        return rows / np.maximum(total, 1), total


class _Turnover:
    """For each week, the `width` weeks from it on against those before."""

    def __init__(self, weekly: _Weekly, axis: Axis, begins: int, width: int, is_complete: bool) -> None:
        self._width, self._by_years, by_days = width, axis.unit == "year", axis.unit == "day"
        self._edges, self._year, weeks, first = weekly.edges, weekly.year, weekly.weeks, weekly.first
        self._begins = first if self._by_years else max(first - 1, begins // axis.week) + axis.baseline // axis.week
        ever, past_rows = weekly.past
        (after, rows), (before, _) = weekly.mix(weeks, weeks + width), weekly.mix(weeks - 7 * by_days - width, weeks)
        came = (np.maximum(ever, before) <= RARE * after) & ((after * rows >= 3) | (ever == 0)) & (after > 0)
        went = (after <= RARE * before) & (before * rows >= LEAST_HITS / 2)
        came[-1], went[-1] = came[-1] & is_complete, False
        is_judged = (weeks >= self._begins) & (rows > 0) & (past_rows >= 30)
        arrived, departed = (after * came).sum(0) * is_judged, (before * went).sum(0)
        was_unknown = weekly.running.take(weeks - 2 * by_days, 1, mode="clip") <= RARE * after * rows
        self._came, self._gains, self._rows, self._arrived = came, after - before, rows, arrived
        self._novel = (after * (came & was_unknown)).sum(0) * is_judged
        self._share = np.maximum(arrived, np.where(departed >= LARGE, departed, 0))
        self._is_enough = is_judged & (self._share * np.minimum(rows, past_rows) >= LEAST_HITS)
        is_half_year = (width > 4) & (weeks + width <= len(weeks))
        self._is_stuck = ((after[:-1] == 1) & (ever[:-1] < 0.5)).any(0) & is_half_year
        self._is_swap = ((after * came).sum(0) >= LARGE) & (departed >= (after * came).sum(0) / 2)
        self._moves = np.maximum(arrived, departed * (self._share >= LARGE)) * is_judged * (rows >= LEAST_HITS)
        is_found = np.convolve(self._is_swap, np.ones(2 * width + 1))[width:-width] > 0
        self._moves *= ~is_found if (np.diff(1 * (is_found & is_judged)) > 0).sum() <= 2 else 1  # it is no precedent
        self._later_moves = np.minimum(self._moves, np.maximum(self._novel, departed))
        self.is_yearly = self._by_years and is_judged.sum() > 3 and np.quantile(departed[is_judged], 0.6) >= 2 * LARGE
        """Whether most years have labels of their own."""

    def peaks(self) -> Iterator[tuple[float, Peak]]:
        """Give each with its weight."""
        for week in np.flatnonzero(self._is_enough).tolist():
            share = float(self._share[week])
            if (self._is_stuck[week] or share >= _BEYOND * self._usual(week)) and not self._is_annual(week):
                gained = np.append(self._gains[:-1, week], 0)
                labels = self._came[:, week] if self._arrived[week] >= share / 2 else gained >= gained.max() / 4
                step, stop = self._edges[[week, min(week + self._width, len(self._share))]].tolist()
                is_swap = bool(self._is_swap[week] and self._novel[week] >= LARGE)
                yield share * self._rows[week] ** 0.25, Peak(step, stop - step, share, labels, is_swap)

    def _usual(self, week: int) -> float:
        year, end = self._year, max(0, week - self._width)
        was_closed = not self._by_years and week >= self._begins + year and not self._arrived[week - year : end].any()
        if was_closed and self._arrived[week] >= self._share[week]:  # for a year, which needs no longer past
            return 0
        # What the years before can't tell of a table's first ones, those after must.
        later = self._later_moves[week + self._width + year // 6 : self._begins + 2 * year]
        others = np.concatenate((self._moves[max(0, end - 2 * year) : end], later))
        part = 1 if not self._is_swap[week] else 0.5 if self._by_years else 0.9
        return float(np.quantile(others, part) if part < 1 and len(others) else others.max(initial=0))

    def _is_annual(self, week: int) -> bool:
        """Whether labels come at that date in the year before or after too."""
        share, month = self._share[week], self._year // 13
        came = self._novel if self._novel[week] >= share / 2 else self._arrived
        dates = (week - self._year, week + self._year)
        near = (came[max(0, at - month - self._width) : max(0, at + month + 1)] for at in dates)
        is_arrival = not self._by_years and self._arrived[max(0, week - 7 - self._width) : week + 1].max() >= share / 2
        return is_arrival and any(each.max(initial=0) >= share / 3 for each in near)
