"""Finding the change points in a series of 3 to 30 years.

So short a series can't carry a model, and a z-score on it is blind or jumpy. A move counts only if it is
large enough to matter, beyond sampling noise, and beyond the series' own usual movement, all at once. The moves are
then read as stories: a change in mid-year is one move, and a move away and back is one transient.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import pairwise
from statistics import median, median_low, mode
from typing import NamedTuple

_SIGMAS = 5
"""With 60,000 series in a warehouse, a chance of one in a million is an everyday event."""
_UNUSUAL = 6
"""Times the median move between neighbouring years."""
_NEARBY, _WIDER = 5, 15
_FAULT_STEPS = 3
_TAIL_TO_MEDIAN = 2.2
_BASELINE_YEARS = 3
_LONGEST_BEAT = 3
_YEARS_FOR_SLOW_MOVES = 5
"""With fewer, a move over two years can't be told from a drift."""
_NOT_YET_BACK = 0.4
_PART_OF_A_MOVE = 0.12
_STRAIGHT = 0.85


class Gap(NamedTuple):
    size: float
    noise: float
    """The standard error of `size`."""


@dataclass(frozen=True)
class ChangePoint:
    """A place where a series moves to another level, for good or for a while. Years are numbered from 0."""

    before: int
    """The last year of the old behaviour."""
    after: int
    """The first year that is wholly of the new."""
    span: range
    """From the first year that moved to the last that is still away."""
    size: float
    reaches_end: bool
    in_cycle: bool = False
    """Set for one of several transients that come at a steady beat."""

    @property
    def blames_first_year(self) -> bool:
        """A first year that is unlike all of several others is the odd one."""
        return self.after == 1 and self.reaches_end and len(self.span) >= 3


def find_change_points(
    count: int, gap: Callable[[int, int], Gap], least: float, strictness: float, gross: float
) -> list[ChangePoint]:
    """Find the change points of at least size `least`, in order. `gap` says how far apart two years are.

    A move of size `gross` counts even if the series often makes it, as long as the series is otherwise steady.

    >>> levels = [10, 11, 10, 50, 11, 10]
    >>> (change,) = find_change_points(6, lambda a, b: Gap(abs(levels[a] - levels[b]), noise=1), 20, 1, math.inf)
    >>> change.before, change.span, change.reaches_end
    (2, range(3, 4), False)
    """
    return _with_cycles_marked(list(_Series(count, gap, least, strictness, gross).changes()), gross)


class _Series:
    def __init__(self, count: int, gap: Callable[[int, int], Gap], least: float, strictness: float, gross: float):
        self._count, self._gap, self._least, self._gross = count, cache(gap), least, gross
        self._sigmas, self._unusual = _SIGMAS * math.sqrt(strictness), _UNUSUAL * strictness

    def changes(self) -> Iterator[ChangePoint]:
        moves = self._moves()
        ways_back: set[tuple[int, int]] = set()
        settled = 0
        for move in moves:
            start, end = move
            size = self._size(start, end)
            baseline = range(max(settled, start - _BASELINE_YEARS + 1), start + 1)
            # Against one odd year, a return to normal looks like a move.
            if move in ways_back or median(self._size(year, end) for year in baseline) < 0.75 * self._least:
                settled = end if move in ways_back else settled
                continue
            last = end
            while last + 1 < self._count and self._size(start, last + 1) >= _NOT_YET_BACK * size:
                last += 1
            way_back = next((back for back in moves if end <= back[0] <= last < back[1]), None)
            if way_back and self._is_the_rarer_state(start, last):
                ways_back.add(way_back)
                while last + 1 < way_back[1] and self._is_on_the_way(start, end, last + 1):
                    last += 1
            settled = end
            yield ChangePoint(start, end, range(start + 1, last + 1), size, last == self._count - 1)

    def _is_on_the_way(self, start: int, end: int, year: int) -> bool:
        is_away = self._size(start, year) >= _PART_OF_A_MOVE * self._size(start, end)
        return is_away and self._is_straight(start, year, end)

    def _is_the_rarer_state(self, start: int, last: int) -> bool:
        """Whether the years after `start` are the odd ones, and not `start` itself."""
        size = self._size(start, start + 1)
        like_before = sum(self._size(start, year) < _NOT_YET_BACK * size for year in range(self._count))
        return start >= 2 or last - start <= like_before

    def _moves(self) -> list[tuple[int, int]]:
        """Pairs of the last year before a move and the first year after it. The largest claim their years first."""
        taken: set[int] = set()
        moves = []
        for width in (1, 2) if self._count >= _YEARS_FOR_SLOW_MOVES else (1,):
            starts = range(self._count - width)
            for start in sorted(starts, key=lambda start: -self._size(start, start + width)):
                end = start + width
                if taken.isdisjoint(range(start, end)) and self._is_change(start, end):
                    start, end = self._widened(start, end, taken)
                    taken.update(range(start, end))
                    moves.append((start, end))
        return sorted(moves)

    def _is_change(self, start: int, end: int) -> bool:
        size, noise = self._gap(start, end)
        if size < self._least or size < self._sigmas * noise:
            return False
        if end - start == 2 and not self._is_straight(start, start + 1, end):
            return False
        return size >= self._unusual * self._usual(start, end) * (end - start)

    def _usual(self, start: int, end: int) -> float:
        """How far the series usually moves in a year, apart from the move from `start` to `end`."""
        if self._size(start, end) >= self._gross and self._count > _LONGEST_BEAT + 1:
            return min(self._median_move(start, end), self._move_within_states)
        return self._median_move(start, end)

    @cached_property
    def _move_within_states(self) -> float:
        """The median distance from a year to the most alike of the next few. With two steady states, it is small."""
        following = (range(year + 1, year + 1 + _LONGEST_BEAT) for year in range(self._count - _LONGEST_BEAT))
        return median(min(self._size(year, other) for other in others) for year, others in enumerate(following))

    def _median_move(self, start: int, end: int) -> float:
        """As the nearby years and a wider window tell it, since a few years may be calm by luck."""
        nearby, wider = (self._others(start, end, reach) for reach in (_NEARBY, _WIDER))
        if len(nearby) < 2:
            return 0
        # The largest may be the way back, and the next few another fault. Those below them show a long tail.
        tail = wider[: -_FAULT_STEPS - len(wider) // 10]
        usual = max(median_low(nearby[:-1]), median_low(wider[:-1]))
        return max(usual, min(tail[-1] / _TAIL_TO_MEDIAN, _TAIL_TO_MEDIAN * usual)) if tail else usual

    def _others(self, start: int, end: int, reach: int) -> list[float]:
        around = range(max(0, start - reach), min(self._count - 1, end + reach))
        return sorted(self._size(step, step + 1) for step in around if not start <= step < end)

    def _widened(self, start: int, end: int, taken: set[int]) -> tuple[int, int]:
        """Takes in the years on either side in which the same change had begun, or wasn't yet complete."""
        least = max(min(_PART_OF_A_MOVE * self._size(start, end), self._least / 4), 2.5 * self._usual(start, end))

        def goes_on(step: int, first: int, middle: int, last: int) -> bool:
            if step in taken or not 0 <= step < self._count - 1:
                return False
            size, noise = self._gap(step, step + 1)
            return size >= max(least, 3 * noise) and self._is_straight(first, middle, last)

        while goes_on(start - 1, start - 1, start, end):
            start -= 1
        while goes_on(end, start, end, end + 1):
            end += 1
        return start, end

    def _is_straight(self, first: int, middle: int, last: int) -> bool:
        legs = self._size(first, middle), self._size(middle, last)
        return self._size(first, last) >= max(_STRAIGHT * sum(legs), max(legs) + min(legs) / 2)

    def _size(self, first: int, second: int) -> float:
        return self._gap(first, second).size


def _with_cycles_marked(changes: list[ChangePoint], gross: float) -> list[ChangePoint]:
    """Mark the transients that come at a steady beat, but not one that is off the beat, far larger or gross."""
    episodes = {each.before: each for each in changes if not each.reaches_end or len(each.span) == 1}
    beats = Counter(second - first for first, second in pairwise(episodes))
    beat, times = beats.most_common(1)[0] if beats else (0, 0)
    if times < 2 or times < len(episodes) / 2:
        return changes
    usual = median(each.size for each in episodes.values())
    phase = mode(start % beat for start in episodes)
    cycle = [each for start, each in episodes.items() if start % beat == phase and each.size < min(2 * usual, gross)]
    return [replace(each, in_cycle=any(each is turn for turn in cycle)) for each in changes]
