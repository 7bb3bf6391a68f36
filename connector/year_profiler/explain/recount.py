"""The second half of the challenge: a suspect's series in its segment, beyond its bound, or by day in place of year."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from year_profiler.engines import sql
from year_profiler.explain.challenge import Challenge, Send, is_of_sizes, span_of
from year_profiler.judge.close_up import REACH
from year_profiler.judge.context import Context, TableContext
from year_profiler.judge.rules.shares import rises
from year_profiler.judge.rules.sizes import NO_UNIT
from year_profiler.judge.signal import Suspect
from year_profiler.measure.challenge import Recount, Span, total
from year_profiler.metrics.operand import Operand
from year_profiler.records.days import Array, Sparse
from year_profiler.series import Episode, Series

_NARROWER = 0.75
_NEWEST_STEPS, _LEAST_OUTSIDE = 3, 10


def needs_recount(suspect: Suspect, table: TableContext) -> bool:
    if suspect.episode.series.model == "rate":
        return False
    is_coarse = table.has_days and suspect.episode.series.axis.unit == "year" and suspect.evidence.test != "filled"
    is_number = is_of_sizes(suspect) and table.profile.column(suspect.column or "").kind != "text"
    return is_coarse or is_number or suspect.needs in ("count", "days") or suspect.evidence.segment is not None


class Recounter(Challenge):
    def recounted(self, suspects: Sequence[Suspect], send: Send) -> list[Suspect | None]:
        """Give each with the series that the rows show, or None if they show no episode."""
        recount = Recount(self._tally, by_day=self._table.has_days)
        asked = [self._ask(recount, suspect) for suspect in suspects]
        days, numbers, whole = recount.read(send(recount.statement()))
        return [self._read(*pair, days, numbers, whole) for pair in zip(suspects, asked, strict=True)]

    def _ask(self, recount: Recount, suspect: Suspect) -> "_Places":
        episode, segment, axis = suspect.episode, suspect.evidence.segment, suspect.episode.series.axis
        margin = axis.baseline if axis.unit != "day" else REACH
        if axis.unit == "year" and self._table.has_days:
            margin = min(max(episode.series.steps_holding(30, episode.start, -1), 1), margin)
        first, last = span_of(episode, episode.start - margin, episode.stop + margin)
        read = (first, min(last, self._table.today))
        recount.read_also(read)
        scopes = [segment, *([segment.replace(within=None)] if segment and segment.within else [])]
        conditions = [recount.input(sql.when(self._writer.inside(each), 1, 0)) if each else None for each in scopes]
        number = recount.input(self._number(suspect))
        inside = [None if each is None else sql.equal(each, 1) for each in conditions]
        sums = [[recount.output(each) for each in total(number, where)] for where in (*inside, *[None] * bool(segment))]
        column = self._table.profile.column(suspect.column or "") if is_of_sizes(suspect) else None
        if column is None or column.kind == "text" or column.sensitive:
            return _Places(read, sums)
        value = self._dialect.value(column)
        size = recount.input(Operand(column, self._dialect, value).magnitude)
        beside = episode.stop if episode.is_opening else episode.start - margin
        usual = [recount.within(span_of(episode, beside, beside + margin))]
        during = [recount.within(span_of(episode, episode.start, episode.stop))]
        during += [] if suspect.evidence.test == "sized" else [sql.equal(number, 1)]
        wheres = (sql.all_of(*where, *filter(None, inside[:1])) for where in (usual, during))
        medians = (recount.median(sql.when(where, size)) for where in wheres)
        return _Places(read, sums, [place for place in medians if place is not None])

    def _read(self, suspect: Suspect, places: "_Places", days: Array, numbers: Array, whole: Array) -> Suspect | None:
        timeline, episode, segment = self._table.timeline, suspect.episode, suspect.evidence.segment
        is_read = (days >= places.read[0].toordinal()) & (days <= places.read[1].toordinal())
        by_step = {at: timeline.dense([Sparse(days[is_read], numbers[is_read, at])]) for at in chain(*places.sums)}
        own, *wider = (np.array([by_step[at] for at in each]) for each in places.sums)
        if segment and segment.within:  # the second condition stays only if it narrows the rows
            narrow, wide = (each[1, episode.start : episode.stop].sum() for each in (own, wider[0]))
            if not 0 < narrow <= _NARROWER * wide:
                segment, own = segment.replace(within=None), wider[0]
        series, context = self._series(suspect, *own), self._table.of(suspect.column)
        if (fitted := _refitted(suspect, series, context)) is None:
            return None
        is_weaker = series.axis is episode.series.axis and fitted.excess < episode.excess / 2
        was_known = bool(segment and suspect.known and suspect.known.segment)
        has_spread = was_known and _has_spread(fitted, self._series(suspect, *(wider[-1] - own)))
        # A weaker one held only in the searched weeks.
        if segment and suspect.claim and suspect.needs != "segment" and (is_weaker or has_spread):
            fitted, segment = replace(episode, series=self._series(suspect, *wider[-1])), None
            suspect = replace(suspect, excuse=None)
        else:
            fitted = replace(fitted, stop=min(fitted.stop, series.axis.step(places.read[1]) + 1))
        rest = self._series(suspect, *(wider[-1] - own)) if segment else None
        suspect = replace(suspect, episode=fitted, evidence=replace(suspect.evidence, segment=segment), rest=rest)
        suspect = replace(suspect, needs="segment" if suspect.needs == "segment" else "", is_counted=True)
        medians, unit = [float(whole[place]) for place in places.medians], context.thresholds.scale_ratio
        return _with_sizes(suspect, episode, medians, unit) if is_of_sizes(suspect) else suspect

    def _series(self, suspect: Suspect, sums: Array, weights: Array) -> Series:
        timeline = self._table.timeline
        if suspect.evidence.test != "sized":
            return timeline.share(sums, weights)
        if self._table.profile.column(suspect.column or "").kind == "text":
            sums = weights * np.log(np.maximum(sums / weights.clip(1), 0.5))
        return replace(timeline.share(sums, weights), model="mean", variance=suspect.episode.series.variance or 1)


@dataclass(frozen=True)
class _Places:
    """Where one suspect's numbers are among the recount's outputs."""

    read: Span
    sums: list[list[int]]
    """Sums and weights: in its segment, in that without its second condition, and in all rows."""
    medians: Sequence[int] = ()


def _has_spread(inside: Episode, rest: Series) -> bool:
    """Whether the newest rows outside its segment have the fault too, beyond what their own share may drift by."""
    start = max(inside.start, inside.stop - _NEWEST_STEPS)
    (hits, rows), (own_hits, own_rows) = (each.total(start, inside.stop) for each in (rest, inside.series))
    usual = rest.level(inside.start - rest.axis.baseline, inside.start, 0)
    excess, own = ((a - b) * inside.direction for a, b in ((hits, usual * rows), (own_hits, inside.usual * own_rows)))
    is_clear = excess >= 3 * usual * rows or excess * own_rows >= own * rows / 2
    return inside.is_lasting and own > 0 and excess >= max(own / 2, _LEAST_OUTSIDE) and is_clear


def _refitted(suspect: Suspect, series: Series, context: Context) -> Episode | None:
    """Give the suspect's episode in the series of its recount."""
    episode, start = suspect.episode, suspect.episode.start
    if episode.series.axis is not series.axis or suspect.kind == "lost_uniqueness":
        found = (each for each in rises(context, series, "value_share") if each.is_opening == episode.is_opening)
        during = (each for each in found if each.last_day >= episode.first_day and each.first_day <= episode.last_day)
        return max(during, key=lambda each: each.excess, default=None)
    if episode.is_opening:
        return replace(episode, series=series)
    is_alike = series.model == episode.series.model
    usual = series.level(start - series.axis.baseline, start, episode.usual if is_alike else 0)
    fitted = replace(episode, series=series, usual=usual)
    if fitted.weight == 0 or fitted.size == 0:
        return None
    may_move = suspect.evidence.segment or not is_alike or suspect.metric in ("max", "min", "minLength")
    return fitted.fitted(series.axis.steps_in(28)) if may_move and suspect.variant != "absurd" else fitted


def _with_sizes(suspect: Suspect, asked: Episode, medians: Sequence[float], unit: float) -> Suspect | None:
    """The medians count only if they are of the rows that the finding names."""
    episode, series = suspect.episode, suspect.episode.series
    part = 0 if series.model == "share" else 1
    then, now = (series.total(each.start, each.stop)[part] for each in (asked, episode))
    factor = math.exp(max(-700, min(episode.level - episode.usual, 700))) if series.model == "mean" else suspect.factor
    if len(medians) == 2 and all(medians) and abs(now - then) <= 0.05 * now:
        suspect = replace(suspect, medians=(medians[0], medians[1]))
        factor = medians[1] / medians[0]
        if series.model == "share" and suspect.variant != "absurd" and max(factor, 1 / factor) < 30:
            return None  # a second group of values, and no other unit
        is_half = math.log(factor) * episode.direction >= episode.size / 2
        if series.model == "mean" and not (is_half or episode.is_lasting):
            return None  # a few rows moved the mean
    suspect = replace(suspect, factor=factor)
    if suspect.kind == "format_change" or factor is None:
        return suspect
    if max(factor, 1 / factor) >= NO_UNIT and suspect.variant != "absurd":
        return None
    if max(factor, 1 / factor) >= unit:
        return replace(suspect, kind="scale_change") if suspect.evidence.segment else suspect
    is_shift = series.model == "mean" and abs(math.log(factor)) >= math.log(1.3)
    return replace(suspect, kind="level_shift") if is_shift else None
