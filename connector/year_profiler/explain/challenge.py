"""Challenging suspects on the rows before they are told.

The search tries the other explanation, that only the mix of rows changed, and looks for a segment. The recount then
gives the series of what remains: within its segment, beyond its bound, or by day where only years were known.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.sql import Node, call
from year_profiler.engines.warehouse import Row
from year_profiler.explain.segments import Breakdown, Confined, segments
from year_profiler.judge.close_up import REACH
from year_profiler.judge.context import Context, TableContext
from year_profiler.judge.roles import may_be_segment, typical_distinct
from year_profiler.judge.rules.shares import rises
from year_profiler.judge.rules.sizes import NO_UNIT
from year_profiler.judge.signal import Suspect
from year_profiler.measure.challenge import Found, Recount, Search, Span, total
from year_profiler.measure.evidence import EvidenceWriter
from year_profiler.measure.tally import Tally
from year_profiler.metrics.operand import Operand
from year_profiler.records.days import Array, Sparse
from year_profiler.records.findings import Condition, Segment
from year_profiler.records.source import Column
from year_profiler.series import Episode, Series

MOST_SUSPECTS = 80
_MOST_COLUMNS, _MOST_VALUES = 16, 4000
_SEARCHED_DAYS = 120
_WHOLE_SEGMENT = 0.6
"""Where so many of a segment's values are beyond a bound, all of them have moved."""
_NARROWER = 0.75
_NEW_ROWS = "the rows that have it are of a kind that came at that time"

Send = Callable[[Node], Sequence[Row]]


def is_of_sizes(suspect: Suspect) -> bool:
    return not suspect.claim and suspect.episode.series.model != "rate"


def needs_recount(suspect: Suspect, table: TableContext) -> bool:
    if suspect.episode.series.model == "rate":
        return False
    is_coarse = table.has_days and suspect.episode.series.axis.unit == "year" and suspect.evidence.test != "filled"
    is_number = is_of_sizes(suspect) and table.profile.column(suspect.column or "").kind != "text"
    return is_coarse or is_number or suspect.needs in ("count", "days") or suspect.evidence.segment is not None


def needs_search(suspect: Suspect, table: TableContext) -> bool:
    """Whether it has rows before it to compare with, and spares enough rows for a segment or a mix to explain it."""
    episode = suspect.episode
    is_counted = episode.series.model != "rate" and suspect.kind != "frozen" and suspect.evidence.test != "repeats"
    is_in_all = episode.was_perfect and episode.size > 0.98 and suspect.claim and suspect.needs != "segment"
    is_alike = (episode.series.axis.unit == "year") != table.has_days
    return is_counted and is_alike and episode.start > 0 and not (episode.is_opening or is_in_all or suspect.excuse)


class Challenge:
    def __init__(self, table: TableContext, tally: Tally, writer: EvidenceWriter, suspects: Sequence[Suspect]) -> None:
        recodings = (each for each in suspects if each.kind == "values_changed" and each.replaces)
        self._recodings = [(each.column, each.episode.first_day) for each in recodings]
        self._table, self._tally, self._writer, self._dialect = table, tally, writer, tally.plan.dialect
        shown = {target.name for target in tally.sound_targets() if "topValues" in target.metrics}
        columns = sorted(
            (c for c in table.profile.columns if may_be_segment(c) and c.name in shown),
            key=lambda c: (c.role == "measure", typical_distinct(c)),
        )
        self.columns: list[Column] = []
        for place, column in enumerate(columns[:_MOST_COLUMNS]):
            self.columns += [column] if sum(map(typical_distinct, columns[: place + 1])) <= _MOST_VALUES else []

    def can_search(self, suspect: Suspect) -> bool:
        return needs_search(suspect, self._table) and any(each.name != suspect.column for each in self.columns)

    def searched(self, suspects: Sequence[Suspect], send: Send) -> list[Suspect | None]:
        """Give each with its segment, or None if the mix of rows explains it."""
        search = Search(self._tally, self.columns, by_day=self._table.has_days)
        places = []
        for suspect in suspects:
            episode, axis = suspect.episode, suspect.episode.series.axis
            has_seasons = episode.usual > 0.01 or episode.series.model == "mean" or suspect.kind == "null_spike"
            before = _span(episode, episode.start - max(axis.baseline, axis.year * has_seasons), episode.start)
            stop = min(episode.stop, episode.start + max(axis.steps_in(_SEARCHED_DAYS), 2))
            during = _span(episode, episode.start, stop)
            search.read_also((before[0], during[1]))
            number = search.input(self._number(suspect))
            sums = (each for span in (before, during) for each in total(number, search.within(span)))
            places.append(list(map(search.output, sums)))
        found = search.read(send(search.statement()))
        return [self._explained(suspect, own, found) for suspect, own in zip(suspects, places, strict=True)]

    def _explained(self, suspect: Suspect, own: list[int], found: Found) -> Suspect | None:
        episode, tried = suspect.episode, sum(map(len, found.values()))
        series = episode.series if suspect.evidence.test == "sized" else replace(episode.series, model="share")
        breakdowns = [
            Breakdown(name, {value: numbers[own] for value, numbers in values.items()}, series)
            for name, values in found.items()
            if name != suspect.column
        ]
        # New values in a column that was recoded at the same time are a second symptom, and no explanation.
        recoded = {name for name, day in self._recodings if abs(day - episode.first_day).days <= 14}
        holding = segments(breakdowns, tried, is_loose=suspect.needs == "segment" and bool(suspect.claim))
        confined = [each for each in holding if not (each.is_new and each.segment.column in recoded)]
        if any(each.is_by_mix or (not confined and each.is_by_kind) for each in breakdowns):
            return None
        narrower = (each for each in confined[1:] if self._table.profile.column(each.segment.column).role != "measure")
        return _confined(suspect, confined[0], next(narrower, None)) if confined else suspect

    def recounted(self, suspects: Sequence[Suspect], send: Send) -> list[Suspect | None]:
        """Give each with the series that the rows show, or None if they show no episode."""
        recount = Recount(self._tally, by_day=self._table.has_days)
        asked = [self._ask(recount, suspect) for suspect in suspects]
        days, numbers, whole = recount.read(send(recount.statement()))
        return [self._read(*pair, days, numbers, whole) for pair in zip(suspects, asked, strict=True)]

    def _number(self, suspect: Suspect) -> Node:
        """What a row adds to the suspect's series, and NULL if it has no part in it."""
        evidence, dialect, dating = suspect.evidence, self._dialect, self._tally.plan.year_column
        if evidence.test == "duplicate_rows":
            compared = (t for t in self._tally.sound_targets() if t.name not in evidence.values)
            row = dialect.fingerprint([(self._tally.value(target), target.column) for target in compared])
            return _is_repeat(row, dating.year())
        column = self._table.profile.column(evidence.column or "")
        bare = sql.column(column.name)
        value = dialect.prepared(bare, column)
        if evidence.test == "sized":
            return dialect.to_double(Operand(column, dialect, value).size)
        if evidence.test == "repeats":
            hit = _is_repeat(value, dating.day() or dating.year())
            hit = sql.when(dialect.is_blank(value), 0, hit) if column.kind == "text" else hit
        else:
            hit = sql.when(self._writer.test(evidence) or exp.Null(), 1, 0)
        return hit if evidence.test == "null" else sql.when(sql.negate(dialect.is_missing(bare, column)), hit)

    def _ask(self, recount: Recount, suspect: Suspect) -> "_Places":
        episode, segment, axis = suspect.episode, suspect.evidence.segment, suspect.episode.series.axis
        margin = axis.baseline if axis.unit != "day" else REACH
        margin = 1 if axis.unit == "year" and self._table.has_days else margin
        first, last = _span(episode, episode.start - margin, episode.stop + margin)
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
        value = self._dialect.prepared(sql.column(column.name), column)
        size = recount.input(Operand(column, self._dialect, value).magnitude)
        beside = episode.stop if episode.is_opening else episode.start - margin
        usual = [recount.within(_span(episode, beside, beside + margin))]
        during = [recount.within(_span(episode, episode.start, episode.stop))]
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
        if segment and suspect.claim and suspect.needs != "segment" and is_weaker:  # it held only the searched weeks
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


def _span(episode: Episode, start: int, stop: int) -> Span:
    axis = episode.series.axis
    return axis.day(min(max(start, 0), axis.length - 1)), axis.last_day(min(stop, axis.length) - 1)


def _is_repeat(value: Node, order: Node) -> Node:
    return sql.when(sql.op(sql.over(call("ROW_NUMBER"), [value], [order]), exp.GT, 1), 1, 0)


def _confined(suspect: Suspect, best: Confined, second: Confined | None) -> Suspect:
    is_partial, segment = suspect.evidence.test != "sized" and best.level < _WHOLE_SEGMENT, best.segment
    if second and is_partial and not best.is_new:
        segment = segment.replace(within=Condition(column=second.segment.column, values=second.segment.values))
    suspect = confined_to(suspect, segment, is_whole=not is_partial)
    return replace(suspect, excuse=_NEW_ROWS, needs="") if best.is_new and suspect.needs != "segment" else suspect


def confined_to(suspect: Suspect, segment: Segment, *, is_whole: bool) -> Suspect:
    """With `is_whole`, a change of size is in all of the segment's rows, and so needs no bound."""
    evidence = replace(suspect.evidence, segment=segment)
    if is_whole and is_of_sizes(suspect) and suspect.variant != "absurd":
        metric = suspect.metric if suspect.kind == "format_change" else "mean"
        return replace(suspect, evidence=replace(evidence, test="sized", values=()), metric=metric)
    return replace(suspect, evidence=evidence)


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
