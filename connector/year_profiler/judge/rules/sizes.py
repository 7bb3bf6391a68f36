"""Numbers that change their unit, their sign or their level, and texts that change their length."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from year_profiler import metrics
from year_profiler.judge.context import ColumnContext
from year_profiler.judge.roles import is_calendar_part, is_small_count
from year_profiler.judge.rule import rule
from year_profiler.judge.rules.codes import lists_codes
from year_profiler.judge.rules.shares import is_deepening, share_suspects, was_nearing_zero
from year_profiler.judge.signal import Suspect
from year_profiler.records.evidence import Evidence
from year_profiler.records.profile import FEW_NUMBERS
from year_profiler.series import Episode
from year_profiler.series.extremes import breaches
from year_profiler.series.seasons import is_seasonal

_GROSS = math.log(30)
"""Ids, and numbers on both sides of zero, move by less than this without any fault."""
_BEYOND_RECORD = math.log(3)
_ABSURD = math.log(100)
NO_UNIT = 3e6
"""A larger factor is rounding dust against real numbers."""
_ONE_SIGN = 0.1
_STEPS = WeakKeyDictionary[ColumnContext, list[Episode]]()
_SHORTER = math.log(1.08)


def _has_sizes(column: ColumnContext) -> bool:
    return column.profile.role != "flag" and not column.gives_the_year


def _is_measure(column: ColumnContext) -> bool:
    """Only its name may have made it a code, and a name is a hint."""
    has_many = any((year.distinct_count or 0) > 10 * FEW_NUMBERS for year in column.years)
    return column.profile.role == "measure" or (column.profile.role == "code" and has_many)


def _steps(column: ColumnContext) -> list[Episode]:
    """Give the episodes of its typical size that began overnight. Several rules ask for them."""
    if column not in _STEPS:
        _STEPS[column] = _find_steps(column)
    return _STEPS[column]


def _find_steps(column: ColumnContext) -> list[Episode]:
    series, found = column.timeline.sizes, list[Episode]()
    if series and series.axis.unit == "year":  # part of a year has the level of its season, and tells only of its unit
        for year, cover in column.table.covers.items():
            step = year - series.axis.first
            is_alike = abs(series.level(step, step + 1) - series.level(0, series.axis.length)) < _GROSS
            series = series.without(step, step + 1) if cover < 0.8 and is_alike else series
    for episode in column.episodes(series, "level_ratio", (1, -1)) if series else ():
        is_news = not is_seasonal(episode) and (episode.size >= _GROSS or not is_deepening(episode, found))
        # One row says little, unless it is a day's total.
        is_enough = episode.weight >= 10 or (episode.series.weights == 1).mean() > 0.7
        found += [_or_the_start(episode)] if is_news and is_enough and episode.began_overnight else []
    return found


def _or_the_start(episode: Episode) -> Episode:
    after = episode.series.level(episode.start, episode.start + episode.series.axis.year)
    return Episode(episode.series, 0, episode.start, after, is_opening=True) if episode.outlasts_the_start else episode


def _suspect(column: ColumnContext, episode: Episode) -> Suspect:
    """Where the spread grew with the mean, only some rows have moved, and further than the mean has."""
    evidence, change = Evidence("sized", column=column.name), episode.level - episode.usual
    if column.profile.kind != "text" and episode.series.axis.unit != "year" and not episode.is_opening:
        before = column.timeline.spread(episode.start - episode.series.axis.baseline, episode.start)
        stop = min(episode.stop, episode.start + episode.series.axis.baseline)
        moved = episode.series.level(episode.start, stop) - episode.usual
        part = moved**2 / (moved**2 + max(column.timeline.spread(episode.start, stop) - before, 0) + 1e-12)
        if part < 0.85 and abs(moved) / part >= _GROSS and stop - episode.start > 0:
            change = moved / part
            bound = float(f"{math.exp(min(episode.usual + change / 2, 700)):.2g}")
            evidence = replace(evidence, test="above" if change > 0 else "below", values=(bound,))
    return Suspect("scale_change", episode, evidence, "mean", factor=math.exp(max(-700, min(change, 700))))


@rule("scale_change", applies=_has_sizes, needs=[metrics.MEAN])
def units(column: ColumnContext) -> Iterator[Suspect]:
    """Find a change of unit, such as cents for dollars, in all rows or in a few."""
    is_steady = (_is_measure(column) or is_small_count(column.profile)) and not _crosses_zero(column)
    least = max(math.log(column.thresholds.scale_ratio), 0 if is_steady else _GROSS)
    suspects = (_suspect(column, step) for step in _steps(column))
    large = [each for each in suspects if math.log(NO_UNIT) > abs(math.log(each.factor or 1)) >= least]
    found = [each for each in large if each.episode.stands_out or each.evidence.test != "sized"]
    if is_calendar_part(column.profile):  # it falls whenever it starts over, but never leaps
        yield from (each for each in found if each.episode.direction > 0 and each.evidence.test == "sized")
        return
    yield from found
    others = (each for each in _outliers(column) if not any(each.episode.touches(told.episode) for told in found))
    for outlier in _without_ways_back(others):
        # Where all rows moved, those beyond a bound would overstate the factor.
        is_above, own = outlier.evidence.test == "above", outlier.episode
        steps = (each for each in large if (each.episode.direction > 0) == is_above and outlier.variant != "absurd")
        yield next((each for each in steps if abs(each.episode.start - own.start) <= own.series.axis.week), outlier)


def _without_ways_back(outliers: Iterable[Suspect]) -> list[Suspect]:
    """After a long fault, the sound numbers lie beyond all of the years before too."""
    kept: list[Suspect] = []
    for each in sorted(outliers, key=lambda each: each.episode.start):
        axis, opposite = each.episode.series.axis, (e.episode for e in kept if e.evidence.test != each.evidence.test)
        if not any(e.length > axis.baseline and abs(e.stop - each.episode.start) <= axis.week for e in opposite):
            kept.append(each)
    return kept


def _outliers(column: ColumnContext) -> Iterator[Suspect]:
    """Find days whose greatest or least number is far beyond all before: rows in another unit, or an absurd one."""
    days, axis, is_measure = column.timeline, column.timeline.timeline.axis, _is_measure(column)
    least, greatest = days.extreme("min"), days.extreme("max")
    with np.errstate(divide="ignore", invalid="ignore"):
        sides = {1: np.log(np.fmax(greatest, -least)), -1: -np.log(least)}
    for way, extremes in sides.items():
        for breach in breaches(axis, extremes, _BEYOND_RECORD):
            episode, gap = breach.episode, breach.peak - breach.record
            # A long tail breaks its record now and then, but by less than the record lies from the middle.
            middle = way * days.sizes.level(episode.start - axis.year, episode.start) if days.sizes else breach.typical
            is_apart = math.log(NO_UNIT) > gap >= max(math.log(10), (breach.record - middle) / 2)
            # More rows a day reach further by chance, so the record must rest on weeks of such days.
            rows = days.values[episode.start : episode.start + axis.week].max()
            is_apart = is_apart and days.values[: episode.start].sum() >= axis.steps_in(20) * rows
            is_repeated = is_apart and episode.affected_steps >= 3
            beyond_all = breach.peak - np.nanmax(extremes[: episode.start], initial=breach.record)
            is_absurd = beyond_all >= max(_ABSURD, breach.record - breach.typical) and not is_repeated
            is_absurd = is_absurd and way > 0 and breach.record > 0 and is_measure
            # An id may move to any new range, but not to just a hundred times its old one.
            is_unit = is_repeated and (is_measure or abs(gap - _ABSURD) < 0.2) and episode.level >= 0.2
            if is_absurd or (is_unit and (episode.began_overnight or episode.length <= axis.baseline)):
                bound, metric = float(f"{math.exp(way * breach.bound):.2g}"), "max" if way > 0 else "min"
                evidence = Evidence("above" if way > 0 else "below", column=column.name, values=(bound,))
                yield Suspect("scale_change", episode, evidence, metric, variant="absurd" if is_absurd else "")


def _crosses_zero(column: ColumnContext) -> bool:
    total = column.profile.all_years
    return bool(total and _ONE_SIGN / 5 < (total.negative_count or 0) / max(total.values_count, 1) < 1 - _ONE_SIGN / 5)


@rule("level_shift", applies=_is_measure, needs=[metrics.MEAN], least_years=5)
def levels(column: ColumnContext) -> Iterator[Suspect]:
    """Find a number whose level steps overnight, by less than a change of unit would make it."""
    for episode in () if _crosses_zero(column) else _steps(column):
        axis = episode.series.axis
        if axis.unit == "year" and (axis.length < 5 or episode.size < math.log(column.thresholds.level_ratio)):
            continue
        # In a segment it may be a change of unit, which only the rows can show.
        is_plain = episode.size >= math.log(column.thresholds.level_ratio) and episode.length >= axis.steps_in(28)
        suspect = replace(_suspect(column, episode), kind="level_shift", needs="" if is_plain else "segment")
        yield replace(suspect, severity="info") if episode.is_opening else suspect


@rule("level_shift", applies=_has_sizes, needs=[metrics.NEGATIVE_COUNT])
def signs(column: ColumnContext) -> Iterator[Suspect]:
    """Find values with the other sign, unless they only passed through zero."""
    days, found = column.timeline, list[Episode]()
    negative, positive = days.share(Evidence("negative")), days.share(Evidence("positive"))
    made_up = days.share(Evidence("stand_in"))
    is_yearly = all(year.distinct_count == 1 for year in column.filled_years)  # as a rate of growth is
    if not negative or not positive or not negative.sums.any() or not positive.sums.any() or is_yearly:
        return
    axis = negative.axis
    rises = [(e, sign) for sign in (negative, positive) for e in column.episodes(sign, "value_share")]
    for episode, sign in sorted(rises, key=lambda pair: pair[0].start):
        other, start = positive if sign is negative else negative, episode.start
        is_way_back = any(abs(start - each.stop) <= axis.week or each.start < start < each.stop for each in found)
        # Values that were zero before have changed no sign, and -999 is a stand-in.
        had_other = other.level(start - axis.baseline, start) >= episode.level / 4
        is_made_up = sign is negative and made_up and made_up.level(start, episode.stop) >= episode.level / 2
        is_large = episode.size > (0.25 if episode.usual <= _ONE_SIGN else 0.6 if episode.is_gross else 1)
        is_flip = (episode.was_perfect or is_large) and had_other and not (is_way_back or is_made_up)
        if is_flip and not (was_nearing_zero(column, episode) or is_seasonal(episode)):
            found.append(episode)
            if episode.outlasts_the_start:
                episode, sign = Episode(other, 0, start, other.level(start, episode.stop), is_opening=True), other
            evidence = Evidence("negative" if sign is negative else "positive", column=column.name)
            claim = f"{column.name} is {evidence.test} in"
            yield Suspect("level_shift", episode, evidence, "negativeCount", claim, variant="sign")


@rule("format_change", applies=lambda column: column.profile.role == "measure", needs=[metrics.MEAN], least_years=1)
def fractions(column: ColumnContext) -> Iterator[Suspect]:
    """Find numbers that have lost their fractions. Zeros don't count, as rounding makes some and a dry spell many."""
    claim = "is a whole number"
    for suspect in share_suspects("format_change", column, Evidence("whole"), "format_share", "mean", claim):
        episode = suspect.episode
        had_fractions = column.timeline.metric("fraction_count")[: episode.start][-episode.series.axis.baseline :].sum()
        if not episode.is_opening and episode.usual <= 0.6 and episode.began_overnight and had_fractions >= 30:
            is_unheard_of = episode.was_perfect and episode.series.total(0, episode.start)[1] * episode.level > 100
            yield suspect if episode.is_gross or is_unheard_of else replace(suspect, needs="segment")


@rule("format_change", applies=lambda column: not column.gives_the_year, needs=[metrics.MEAN_LENGTH])
def lengths(column: ColumnContext) -> Iterator[Suspect]:
    """Find texts that were cut short or have lost their leading zeros, or whose mean length jumps."""
    if lists_codes(column):  # the lengths of a few codes move whenever the codes do
        return
    is_prose = column.profile.role == "free_text"
    least = math.log(column.thresholds.level_ratio * (1.5 if is_prose else 1))
    found = [each for each in _steps(column) if each.affected_steps >= 3 or each.series.axis.unit != "day"]
    found = [each for each in found if each.size >= least]
    for episode in found:
        is_wordier = is_prose and episode.direction > 0  # a pipeline cuts texts short, and people make them longer
        suspect = replace(_suspect(column, episode), kind="format_change", metric="meanLength")
        yield replace(suspect, severity="info") if is_wordier else suspect
    shortest = column.timeline.extreme("min_length")
    for breach in breaches(column.timeline.timeline.axis, -np.log(np.where(shortest > 0, shortest, np.nan)), _SHORTER):
        episode, record = breach.episode, round(math.exp(-breach.record))
        # The shortest text of a day is a floor only where the days agree on it.
        is_floor = breach.record - breach.typical <= min(breach.peak - breach.record, 0.4)
        if is_floor and episode.affected_steps >= 3 and not (any(map(episode.touches, found)) or is_seasonal(episode)):
            bound = math.ceil(math.exp(-breach.bound)) if record > 12 else record
            evidence = Evidence("below", column=column.name, values=(bound,))
            claim = f"{column.name} is shorter than {bound} characters in"
            yield Suspect("format_change", episode, evidence, "minLength", claim, needs="days")
