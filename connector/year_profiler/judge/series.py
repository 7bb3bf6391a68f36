"""The three kinds of series that the rules follow: a share, a level, and a mix of values."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from statistics import median

from year_profiler.judge.breaks import Break, Gap, find_breaks
from year_profiler.records.base import Value
from year_profiler.records.profile import ValueCount

_TREND_YEARS = 3
_RARE = 0.1
"""A value has come or gone if it has at most this part of its share in the other year."""


REPEATS_WEIGHT = 4
"""As `Share.read`, for repeats where there are none as a rule: chance doesn't make those, so a handful will do."""


@dataclass(frozen=True)
class Share:
    year: int
    count: int
    of: int
    read: float = 1
    """The part of the rows that was read. A sample is noisier than its scaled counts suggest."""

    @property
    def value(self) -> float:
        return self.count / self.of


@dataclass(frozen=True)
class Level:
    year: int
    value: float
    """Above zero."""
    error: float
    """Relative."""
    trend: float = 0
    """The logarithm of the growth to expect since the first year."""


@dataclass(frozen=True)
class Mix:
    year: int
    shares: dict[Value, float]
    of: int
    unlisted: float
    """The most that a value that isn't listed can have."""
    read: float = 1
    cover: float = 1
    """The part of a whole year that these rows make up."""

    @classmethod
    def of_counts(cls, year: int, counts: Sequence[ValueCount], of: int, read: float, cover: float) -> "Mix":
        listed = [entry.count for entry in counts]
        shares = {entry.value: entry.count / of for entry in counts}
        return cls(year, shares, of, max(0, min(of - sum(listed), *listed)) / of, read, cover)

    def at_most(self, value: Value) -> float:
        return self.shares.get(value, self.unlisted)


@dataclass(frozen=True)
class Stretch:
    """Years in which a share that should be low is high."""

    span: Sequence[Share]
    usual: float
    is_lasting: bool = False
    ended_in: int | None = None
    """Set for a stretch that was there from the start and lasted for years: the news is that it ended."""

    @property
    def count(self) -> int:
        return sum(share.count for share in self.span)

    @property
    def seen(self) -> float:
        return self.count / sum(share.of for share in self.span)


def high_stretches(shares: Sequence[Share], least: float, strictness: float) -> Iterator[Stretch]:
    breaks = find_breaks(shares, share_gap, least, strictness)
    for each in breaks:
        if each.after.value > each.before.value:
            yield _rise(each)
        elif each is breaks[0] and len(each.earlier) <= 2 < len(each.span):
            still_high = each.after.value + each.size / 2
            moving = [share for share in each.span if share.year < each.after.year and share.value >= still_high]
            yield Stretch([*each.earlier, *moving], each.after.value)
        elif each.reaches_end and _is_a_clear_fall(each, least) and not _ends_an_earlier_rise(each, breaks):
            yield _before_the_fall(each)


def _rise(rise: Break[Share]) -> Stretch:
    high = list(takewhile(lambda share: share.value > rise.before.value, rise.span)) or [rise.after]
    return Stretch(high, rise.before.value, rise.is_lasting and len(high) == len(rise.span))


def _before_the_fall(fall: Break[Share]) -> Stretch:
    high = list(takewhile(lambda share: share.value >= fall.after.value + fall.size / 2, reversed(fall.earlier)))
    return Stretch(high[::-1], fall.after.value, ended_in=fall.span[0].year)


def _is_a_clear_fall(fall: Break[Share], least: float) -> bool:
    """Data that got better is lesser news, so the fall must be larger, and hold."""
    after = [share.value for share in fall.span if share.year >= fall.after.year][:_TREND_YEARS]
    return median(share.value for share in fall.earlier[-_TREND_YEARS:]) - median(after) >= 1.5 * least


def _ends_an_earlier_rise(fall: Break[Share], breaks: Sequence[Break[Share]]) -> bool:
    return any(each.after.value > each.before.value and fall.before in each.span for each in breaks)


def share_gap(first: Share, second: Share) -> Gap:
    return Gap(abs(first.value - second.value), _noise((first.value + second.value) / 2, first, second))


def _noise(share: float, first: Share | Mix, second: Share | Mix) -> float:
    share = min(max(share, 0), 1)
    return math.sqrt(share * (1 - share) * (1 / (first.of * first.read) + 1 / (second.of * second.read)))


def level_breaks(levels: Sequence[Level], ratio: float, strictness: float) -> list[Break[Level]]:
    """Jumps by `ratio` or more against the trend. Growth that merely stops or starts is no jump."""
    least = math.log(ratio)
    return [
        each
        for each in find_breaks(_with_trend(levels), _level_gap, least, strictness)
        if not each.reaches_end or _holds(each, least)
    ]


def _holds(step: Break[Level], least: float) -> bool:
    """Whether the years after a step are, trend or no trend, still that far from the year before it."""
    after = [level.value for level in step.span if level.year >= step.after.year][:_TREND_YEARS]
    return math.copysign(1, factor(step) - 1) * math.log(ratio_of(median(after), step.before.value)) >= 0.9 * least


def expected(jump: Break[Level], level: Level) -> float:
    """What `level` would have been, had the trend gone on."""
    return _exp(math.log(jump.before.value) + level.trend - jump.before.trend)


def factor(jump: Break[Level]) -> float:
    return ratio_of(jump.after.value, expected(jump, jump.after))


def ratio_of(level: float, other: float) -> float:
    """Never zero or infinite, though the largest float is a common stand-in for "no value"."""
    return _exp(math.log(level) - math.log(other))


def _exp(power: float) -> float:
    return math.exp(max(-700, min(power, 700)))


def _level_gap(first: Level, second: Level) -> Gap:
    growth = math.log(second.value) - math.log(first.value)
    return Gap(abs(growth - (second.trend - first.trend)), math.hypot(first.error, second.error))


def _with_trend(levels: Sequence[Level]) -> list[Level]:
    """Each step is expected to grow as the steps around it do, itself left out."""
    pairs = list(itertools.pairwise(levels))
    slopes = [(math.log(b.value) - math.log(a.value)) / (b.year - a.year) for a, b in pairs]
    trended = list(levels[:1])
    for index, (first, second) in enumerate(pairs):
        around = [*slopes[max(0, index - _TREND_YEARS) : index], *slopes[index + 1 : index + 1 + _TREND_YEARS]]
        # A vote for no growth breaks ties, and keeps a lone neighbour from being taken for a trend.
        slope = median([*around, 0, 0] if len(around) == 1 else around if len(around) % 2 else [*around, 0])
        trended.append(replace(second, trend=trended[-1].trend + slope * (second.year - first.year)))
    return trended


def gains(first: Mix, second: Mix, allowance: float = 1) -> dict[Value, float]:
    """How much each value has gained in `second`, beyond doubt."""
    gained = ((value, share - first.at_most(value) * allowance) for value, share in second.shares.items())
    return {value: gain for value, gain in gained if gain > 0}


def turnover_gap(first: Mix, second: Mix) -> Gap:
    """The share of the rows whose values came or went."""

    def arrived(old: Mix, new: Mix) -> float:
        return sum(gain for value, gain in gains(old, new).items() if old.at_most(value) <= _RARE * new.shares[value])

    return _mix_gap(first, second, arrived)


def shift_gap(first: Mix, second: Mix) -> Gap:
    """The largest move of any one value's share."""
    return _mix_gap(first, second, lambda old, new: max(gains(old, new).values(), default=0))


def total_gap(first: Mix, second: Mix) -> Gap:
    """The share of the rows that would have to change for the two years to be alike."""
    return _mix_gap(first, second, lambda old, new: sum(gains(old, new).values()))


def may_be_seasonal(change: Break[Mix]) -> bool:
    """Part of a year may hold all of a seasonal value's rows. Whether that alone could give most of the change."""
    part, whole = sorted((change.before, change.after), key=lambda mix: mix.cover)
    return part.cover < whole.cover and sum(gains(whole, part, whole.cover / part.cover).values()) < change.size / 3


def _mix_gap(first: Mix, second: Mix, moved: Callable[[Mix, Mix], float]) -> Gap:
    size = max(moved(first, second), moved(second, first))
    return Gap(size, _noise(max(size / 2, 0.25), first, second))
