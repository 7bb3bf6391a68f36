"""Numbers that change their unit, their sign or their level."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import median

from year_profiler import metrics
from year_profiler.judge import recount
from year_profiler.judge.context import ColumnContext
from year_profiler.judge.detect.change_points import SIGMAS
from year_profiler.judge.detect.levels import YearValue, level_changes
from year_profiler.judge.detect.shares import GROSS_SHARE
from year_profiler.judge.levels import jump_signal, means, medians, spreads
from year_profiler.judge.rule import EVERY_KIND, rule
from year_profiler.judge.signal import Signal, episode_signal
from year_profiler.records.evidence import Evidence
from year_profiler.records.findings import FindingKind
from year_profiler.records.profile import FEW_NUMBERS, NotJudged, YearMetrics

_ID_ALLOWANCE = 5
"""Ids start small and move to new ranges, so they must jump this much further."""
_YEARS_FOR_LEVELS = 5
"""With fewer, nothing says how much the level moves anyway."""
_TRANSIENT = 1.5
"""A good or a bad year is more often the world's doing than a step that stays, so it must go this much further."""
_REFUNDS = 0.1
"""Such a share of the other sign is usual in a column that has one sign."""
_CENTS = 100
_GROSS = 30
"""No growth and no cycle of the world makes a measure jump by such a factor in one year."""


def _is_measure(column: ColumnContext) -> bool:
    return column.profile.role == "measure"


@rule(
    "scale_change",
    applies=lambda column: column.profile.role != "flag" and not column.gives_the_year,
    needs=[metrics.MEAN],
    explains_nearby=EVERY_KIND,
)
def scale_change(column: ColumnContext) -> Iterator[Signal | NotJudged]:
    """Find a change of unit, such as cents for dollars: the whole column jumps by an order of magnitude."""
    is_id = column.profile.role in ("key", "rising_id")
    ratio, gross = column.thresholds.scale_ratio * (_ID_ALLOWANCE if is_id else 1), math.inf if is_id else _GROSS
    # The mean shows a change that came in mid-year before the median does; the median shows through outliers.
    series = {metrics.MEAN: means(column), metrics.MEDIAN: medians(column), metrics.STDDEV: spreads(column)}
    for metric, levels in series.items():
        for jump in level_changes(levels, ratio, column.strictness, gross):
            yield jump_signal("scale_change", "critical", column, jump, metric)
    yield from _if_too_noisy("scale_change", column, [level for levels in series.values() for level in levels], _CENTS)


@rule("level_shift", applies=_is_measure, needs=[metrics.NEGATIVE_COUNT], explains_nearby=EVERY_KIND)
def sign_flip(column: ColumnContext) -> Iterator[Signal]:
    """Find years in which many values have the other sign, as when debits become credits."""
    negative, positive = (column.shares(metrics.NEGATIVE_COUNT, count) for count in (None, recount.positives))
    # A figure that is the same all year, such as a rate of growth, may well change its sign.
    if not negative or 2 * sum(map(_has_one_value, column.filled_years)) > len(negative):
        return
    is_positive = median(share.value for share in negative[:3]) <= median(share.value for share in positive[:3])
    evidence = Evidence("negative" if is_positive else "positive")
    for episode in column.episodes(negative if is_positive else positive, column.thresholds.value_share):
        if episode.usual <= _REFUNDS or max(share.value for share in episode.span) - episode.usual >= GROSS_SHARE:
            claim, episode = f"{column.name} is {evidence.test} in", replace(episode, ended_in=None)
            yield replace(episode_signal("level_shift", column, episode, evidence, "mean", claim), variant="sign")


def _has_one_value(year: YearMetrics) -> bool:
    return year.distinct_count == 1 if year.min is None else year.min == year.max


@rule(
    "level_shift",
    applies=lambda column: column.profile.role in ("measure", "key") or _has_many_codes(column),
    needs=[metrics.MEAN],
    least_years=_YEARS_FOR_LEVELS,
    explains_nearby=EVERY_KIND,
)
def level_shift(column: ColumnContext) -> Iterator[Signal | NotJudged]:
    """Find a number whose level jumps, by less than a change of unit would make it."""
    # Part of a year has the level of its season.
    by_mean, by_median = ([lv for lv in levels(column) if column.cover(lv.year) > 0.8] for levels in (means, medians))
    # Years that came from a snapshot with no values have a mean, and no median.
    has_medians = by_median and len(by_median) >= min(len(by_mean), _YEARS_FOR_LEVELS)
    metric, levels = (metrics.MEDIAN, by_median) if has_medians else (metrics.MEAN, by_mean)
    if 0 < len(levels) < _YEARS_FOR_LEVELS:
        detail = f"It takes {_YEARS_FOR_LEVELS} whole years with enough rows, and there are {len(levels)}."
        yield NotJudged(kind="level_shift", reason="too_few_years", detail=detail)
        return
    for jump in level_changes(levels, column.thresholds.level_ratio, column.strictness):
        if jump.is_lasting or jump.size >= _TRANSIENT * jump.least:
            yield jump_signal("level_shift", "warning", column, jump, metric)
    if levels:  # a column that lies on both sides of zero has no level
        yield from _if_too_noisy("level_shift", column, levels, column.thresholds.scale_ratio)


def _has_many_codes(column: ColumnContext) -> bool:
    """Only its name made it a code, and a name is a hint."""
    return column.profile.role == "code" and any((year.distinct_count or 0) > FEW_NUMBERS for year in column.years)


def _if_too_noisy(
    kind: FindingKind, column: ColumnContext, levels: Sequence[YearValue], ratio: float
) -> Iterator[NotJudged]:
    """A rule that couldn't have told a jump by `ratio` from chance, in most years, hasn't looked."""
    clear = {level.year for level in levels if SIGMAS * math.sqrt(2) * level.error <= math.log(ratio)}
    if 2 * len(clear) < sum(bool(year.min or year.max) for year in column.filled_years):
        detail = "Its values lie too far apart, or too near zero, for a year's typical size to be known."
        yield NotJudged(kind=kind, reason="noise", detail=detail)
