"""Reading the search: whether a suspect is only a change in the mix of rows, and to which segment it is confined.

Up to three values of one column are the segment if they hold nearly all of the excess and the other rows look normal.
A second column that does so too narrows it. NULL and blanks are never a segment, and explain nothing.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from year_profiler.records.base import Value
from year_profiler.records.days import Array
from year_profiler.records.findings import Segment
from year_profiler.records.profile import LEAST_HOLDERS
from year_profiler.series import Series

_MOST_VALUES = 3
_LEAST_ROWS = 10
_NORMAL = 0.15
"""The other rows may change by this part of the segment's change."""
_BY_MIX = 0.7
_SURPRISE = 7
"""Beyond the logarithm of how many values were tried."""
_BETTER = 1.02
"""A column of more values must fit better by this factor to be preferred."""


@dataclass(frozen=True)
class Confined:
    segment: Segment
    change: float
    level: float
    rows: float
    is_new: bool
    """Whether its rows came with the change."""


class Breakdown:
    """One suspect's sums and weights, before it and in it, for each value of one column."""

    def __init__(self, column: str, numbers: Mapping[Value | None, Array], series: Series) -> None:
        self.column, self._values, self._series = column, list(numbers), series
        sums_before, self._before, self._sums, self._rows = np.array(list(numbers.values())).T
        self._overall = sums_before.sum() / max(self._before.sum(), 1)
        self._is_named = np.array([value is not None and bool(str(value).strip()) for value in self._values])
        self._is_old = self._is_named & (self._before >= _LEAST_ROWS)
        self._usual = np.where(self._is_old, sums_before / self._before.clip(1), self._overall)
        self._total = float(self._sums.sum() - self._overall * self._rows.sum())

    @property
    def is_by_mix(self) -> bool:
        """Whether each kind of row stayed as it was, and only their shares of the rows changed."""
        by_mix = ((self._usual - self._overall) * self._rows).sum()
        # A column that was itself empty before, or has become so, says nothing of kinds of row.
        filled = [rows[self._is_named].sum() / max(rows.sum(), 1) for rows in (self._before, self._rows)]
        return bool(self._total) and by_mix / self._total >= _BY_MIX and abs(filled[0] - filled[1]) < 0.5

    @property
    def is_by_kind(self) -> bool:
        """Whether no known kind of row has changed: it came with new kinds, or each has it always or never."""
        is_there, levels = self._rows >= _LEAST_ROWS, self._sums / self._rows.clip(1)
        stayed = self._is_old & is_there
        own = (self._sums - self._usual * self._rows)[stayed].sum() / max(self._rows[stayed].sum(), 1)
        is_new = self._is_named & ~self._is_old
        has_new_kinds = self._rows[is_new].sum() >= self._rows.sum() / 3
        has_stayed = abs(own) <= _NORMAL * abs(self._total) / self._rows.sum()
        if not has_stayed or (stayed.any() and has_new_kinds):
            return bool(has_stayed)
        rates = np.r_[levels[is_there & self._is_named], self._usual[self._is_old]]
        is_split = stayed.any() or (len(set(np.round(self._usual[self._is_old]))) > 1 and self._is_old.sum() > 1)
        is_sharp = self._series.model == "share" and len(rates) > 1 and np.minimum(rates, 1 - rates).max() <= 0.02
        is_of_all = self._rows[is_there & self._is_named].sum() >= 0.9 * self._rows.sum()
        return bool(is_split and is_sharp and is_of_all and (np.abs(levels - self._usual)[stayed] <= 0.02).all())

    def confined(self, tried: int, *, is_loose: bool) -> Confined | None:
        rows, way = self._rows, math.copysign(1, self._total)
        excess = (self._sums - self._usual * rows) * way
        changes = excess / rows.clip(1)
        lead = int(np.argmax(np.where(excess >= excess.max() / 2, changes, -np.inf)))
        is_in = self._is_named & (changes >= changes[lead] * 0.6) & (excess >= excess[lead] / 8)
        is_in &= (np.arange(len(rows)) == lead) | (not is_loose)
        is_in &= rows + self._before >= LEAST_HOLDERS
        inside, outside = rows[is_in].sum(), rows[~is_in].sum()
        spares_rows = outside >= max(_LEAST_ROWS, 0.1 * rows.sum())
        if not (0 < is_in.sum() <= _MOST_VALUES and spares_rows and excess[is_in].sum() > 0):
            return None
        change, rest = excess[is_in].sum() / inside, excess[~is_in].sum() / outside
        level = self._sums[is_in].sum() / inside
        variance = self._series.row_variance(min(max(self._sums.sum() / rows.sum(), 1 / rows.sum()), 0.5))
        is_sure = (change - rest) ** 2 / (1 / inside + 1 / outside) >= 2 * variance * (_SURPRISE + math.log(tried))
        # Where the other rows have a share or a mean of their own, it drifts by itself.
        drifts = self._series.model == "mean" or self._usual[~is_in] @ rows[~is_in] >= excess.sum() / 4
        holds = excess[is_in].sum() >= (0.5 if drifts and change >= 0.5 else 0.9) * excess.sum()
        holds = (holds and rest <= _NORMAL * change) or (is_loose and change >= 0.5 and rest <= 0.4 * change)
        if not (is_sure and holds and (is_in.sum() == 1 or inside <= rows.sum() / 2)):
            return None
        values = tuple(value for value, kept in zip(self._values, is_in, strict=True) if kept and value is not None)
        segment = Segment(column=self.column, values=values)
        return Confined(segment, change, level, inside, not self._is_old[is_in].any())


def segments(breakdowns: list[Breakdown], tried: int, *, is_loose: bool) -> Iterator[Confined]:
    """Give those that hold it, the best first. `breakdowns` come in order of how many values their columns have.

    With `is_loose`, one value will do in which it is all or nothing, whatever else goes on in the other rows.
    """
    found = [each for breakdown in breakdowns if (each := breakdown.confined(tried, is_loose=is_loose))]
    while found:
        best = next(each for each in found if each.change * _BETTER >= max(other.change for other in found))
        found.remove(best)
        yield best
