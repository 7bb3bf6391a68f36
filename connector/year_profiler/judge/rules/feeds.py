"""One store, channel or station whose rows stop, while the others go on."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from year_profiler.judge.context import QUIET, ColumnContext
from year_profiler.judge.roles import may_be_segment, typical_distinct
from year_profiler.judge.rule import rule
from year_profiler.judge.signal import Suspect
from year_profiler.judge.unfinished import is_status
from year_profiler.records.evidence import Evidence
from year_profiler.records.findings import Segment
from year_profiler.series import Episode, Series
from year_profiler.series.seasons import is_seasonal

LEAST_MISSED = 20
_LEAST_DAYS, _LONGER = 20, 4
_NOTICEABLE = 0.2
"""Without so large a part of its rows, the whole table must have fewer, or they only went to other codes."""


@rule("row_drop", applies=lambda column: may_be_segment(column.profile, as_feed=True), least_years=0, counts_rows=True)
def lost_feeds(column: ColumnContext) -> Iterator[Suspect]:
    """Find a value that came steadily and then not at all, in a column whose values don't come and go."""
    if not column.table.has_days or column.timeline.timeline is column.table.by_year:
        return
    days, axis = column.timeline, column.table.timeline.axis
    feeds = {} if days.measured.lists_shapes else dict(zip(days.labels, days.counts, strict=True))
    feeds |= {label: days.timeline.dense([part]) for label, part in days.measured.silent.items()}
    if not days.measured.silent and not days.lists():
        return
    rates = {label: Series("rate", axis, rows, days.values - rows) for label, rows in feeds.items()}
    silences = [(label, each) for label, series in rates.items() for each in _silences(series, column.strictness)]
    found = [(label, episode) for label, episode in silences if _is_outage(column, episode)]
    ends = [(int(np.flatnonzero(rows)[-1]), rows[-2 * axis.year :].sum()) for rows in feeds.values() if rows.any()]
    pauses = [(label, e.start) for label, e in silences if not e.is_lasting and e.length > axis.baseline / 2]
    for label, episode in found:
        start, own = episode.start, feeds[label]
        together = [each for each, other in found if (other.start, other.stop) == (start, episode.stop)]
        lately, least = range(start - axis.year + 1, start - axis.week), own[-2 * axis.year :].sum() / 5
        earlier = sum(end in lately and rows >= least for end, rows in ends)
        earlier += len({each for each, step in pauses if step in lately})
        if earlier >= 2 + typical_distinct(column.profile) / 50 or label != together[0] or len(together) > 3:
            continue
        newcomers = (rows for rows in feeds.values() if not rows[: max(0, start - axis.week)].any())
        lost = own[max(0, start - axis.baseline) : start].sum() * min(1, episode.length / axis.baseline)
        is_replaced = sum(rows[start : start + axis.baseline].sum() for rows in newcomers) >= lost / 2
        if is_replaced or (is_status(column) and episode.is_lasting):  # the newer rows may not have reached it yet
            continue
        rows = sum(feeds[each] for each in together)
        series = Series("rate", axis, rows, days.values - rows)
        whole = replace(episode, series=series, usual=series.level(start - axis.baseline, start))
        evidence = Evidence("rows_by_day", segment=Segment(column=column.name, values=tuple(together)))
        excuse = QUIET if column.table.is_quiet(whole.first_day, whole.last_day) else None
        yield Suspect("row_drop", whole, evidence, "rowCount", excuse=excuse, rest=replace(series, sums=series.weights))


def may_hide_feeds(column: ColumnContext) -> bool:
    """Whether its values are too many to have been counted by day, and some of them come daily."""
    if not lost_feeds.fits(column) or (distinct := column.profile.years[-1].distinct_count or 0) <= 60:
        return False
    if (days := column.timeline) is (years := column.by_year):
        return False
    commonest = years.counts.max(0, initial=0).sum() / max(years.values.sum(), 1)
    comes_daily = days.timeline.rows[-364:].mean() * max(commonest, 2 / distinct) >= 1
    return bool(comes_daily) and not days.lists()


def _silences(series: Series, strictness: float) -> Iterator[Episode]:
    """Find the gaps in which far more other rows came than in any gap before. A stray row doesn't end one."""
    steps, (own, others), axis = np.flatnonzero(series.sums), series.running, series.axis
    if len(steps) <= _LEAST_DAYS:
        return
    stops, back = np.r_[steps[1:], axis.length], steps[np.maximum(np.arange(len(steps)) - _LEAST_DAYS, 0)]
    gaps = others[stops] - others[steps + 1]
    missed = gaps * (own[steps + 1] - own[back]) / (others[steps + 1] - others[back]).clip(1)
    is_long = (missed >= LEAST_MISSED * strictness) & (stops - steps > axis.week)
    is_long[:_LEAST_DAYS] = False
    resume = 0
    for place in np.flatnonzero(is_long).tolist():
        start, is_season = int(steps[place]) + 1, (stops - steps)[:place] > axis.year / 2
        lately = ((steps[:place] >= steps[place] - axis.year) & (stops[:place] > resume)) | is_season
        if start >= resume and gaps[place] >= _LONGER * strictness * gaps[:place][lately].max(initial=0):
            start += int(np.argmax(series.weights[start:] > 0))
            episode = Episode(series, start, int(stops[place]), series.level(start - axis.baseline, start))
            episode = max(episode, episode.extended(), key=lambda each: each.stop * (each.level <= each.usual / 50))
            resume = episode.stop
            yield replace(episode, delay=series.steps_holding(LEAST_MISSED / max(episode.usual, 1e-9), start, 1))


def _was_steady(episode: Episode) -> bool:
    """Whether it had come in nearly every week that had other rows, for months."""
    series, week = episode.series, episode.series.axis.week
    weeks = [series.total(stop - week, stop) for stop in range(episode.start, max(0, episode.start - 26 * week), -week)]
    return sum(rows > 0 for rows, _ in weeks) >= max(8, 0.85 * sum(others > 0 for _, others in weeks))


def _is_outage(column: ColumnContext, episode: Episode) -> bool:
    share = episode.usual / (1 + episode.usual)
    is_missed = share < _NOTICEABLE or column.table.timeline.growth(episode) <= 1 - share / 3
    is_long = episode.length >= episode.series.axis.week and episode.excess >= LEAST_MISSED / 2
    return is_long and is_missed and episode.began_overnight and _was_steady(episode) and not is_seasonal(episode)
