"""One store, channel or station whose rows stop, while the others go on."""

from collections.abc import Iterator

import numpy as np

from year_profiler.judge.context import ColumnContext
from year_profiler.judge.roles import may_be_segment
from year_profiler.judge.rule import rule
from year_profiler.judge.signal import Suspect
from year_profiler.judge.unfinished import is_status
from year_profiler.records.days import Array
from year_profiler.records.evidence import Evidence
from year_profiler.records.findings import Segment
from year_profiler.series import Episode, Series
from year_profiler.series.seasons import is_seasonal
from year_profiler.series.series import trailing_max

_LEAST_MISSED = 20
_LEAST_DAYS, _LONGER = 20, 3
_MOST_FEEDS = 12
_NOTICEABLE = 0.1
"""Without so large a part of its rows, the whole table must have fewer, or they only went to other codes."""


@rule("row_drop", applies=lambda column: may_be_segment(column.profile, as_feed=True), least_years=0, counts_rows=True)
def lost_feeds(column: ColumnContext) -> Iterator[Suspect]:
    """Find a value that came steadily and then not at all, in a column whose values don't come and go."""
    if not column.table.has_days or column.timeline is column.by_year:
        return
    days, axis = column.timeline, column.table.timeline.axis
    feeds = {} if days.measured.lists_shapes else dict(zip(days.labels, days.counts, strict=True))
    feeds |= {label: days.timeline.dense([part]) for label, part in days.measured.silent.items()}
    is_complete = days.measured.silent or days.counts.sum() >= 0.99 * days.values.sum()
    missed = {label: _longest_silence(rows, days.values) for label, rows in feeds.items() if is_complete}
    found = []
    for label in sorted(missed, key=lambda label: -missed[label])[:_MOST_FEEDS]:
        series = Series("rate", axis, feeds[label], days.values - feeds[label])
        since = int(np.argmax(feeds[label] > 0))
        for episode in column.episodes(series, "row_ratio", (-1,), since) if missed[label] >= _LEAST_MISSED else ():
            is_silent = episode.level <= episode.usual / 50 and episode.length >= axis.week and _was_steady(episode)
            if is_silent and episode.began_overnight and _is_missed(column, episode) and not is_seasonal(episode):
                found.append((label, episode))
    ends = [(int(np.flatnonzero(rows)[-1]), rows[-2 * axis.year :].sum()) for rows in feeds.values() if rows.any()]
    for label, episode in found:
        together = [each for each, other in found if (other.start, other.stop) == (episode.start, episode.stop)]
        earlier = sum(episode.start - axis.year < end < episode.start - axis.week and rows >= feeds[label][-2 * axis.year :].sum() / 5 for end, rows in ends)
        if earlier >= 2 or label != together[0] or len(together) > 3:
            continue
        rows = sum(feeds[each] for each in together)
        series = Series("rate", axis, rows, days.values - rows)
        whole = Episode(series, episode.start, episode.stop, series.level(episode.start - axis.baseline, episode.start), episode.delay)
        evidence = Evidence("rows_by_day", segment=Segment(column=column.name, values=tuple(together)))
        excuse = "it is a status, which the newer rows may not have reached yet" if is_status(column) and whole.is_lasting else None
        others = Series("rate", axis, days.values - rows, series.weights)
        yield Suspect("row_drop", whole, evidence, "rowCount", excuse=excuse, rest=others)


def _longest_silence(rows: Array, values: Array) -> float:
    """Roughly the rows that a value missed in its worst gap, among those far longer than all before them."""
    steps, others = np.flatnonzero(rows), np.r_[0, np.cumsum(values)]
    gaps = others[np.r_[steps[1:], len(rows)]] - others[steps + 1] if len(steps) > _LEAST_DAYS else steps[:0]
    back, own = np.maximum(np.arange(len(gaps)) - _LEAST_DAYS, 0), np.cumsum(rows[steps[: len(gaps)]])
    missed = gaps * (own - own[back]) / (others[steps[: len(gaps)] + 1] - others[steps[back] + 1]).clip(1)
    is_unheard_of = gaps >= _LONGER * np.r_[0, trailing_max(gaps, 200)[:-1]][: len(gaps)]
    return float((missed * is_unheard_of)[_LEAST_DAYS:].max(initial=0))


def _was_steady(episode: Episode) -> bool:
    """Whether it had come in nearly every week that had other rows, for months."""
    series, week = episode.series, episode.series.axis.week
    weeks = [series.total(stop - week, stop) for stop in range(episode.start, max(0, episode.start - 26 * week), -week)]
    return sum(rows > 0 for rows, _ in weeks) >= max(8, 0.85 * sum(others > 0 for _, others in weeks))


def _is_missed(column: ColumnContext, episode: Episode) -> bool:
    share, rows = episode.usual / (1 + episode.usual), column.table.timeline.row_series
    span = rows.axis.baseline
    after = rows.level(episode.start, min(episode.stop, episode.start + span))
    return share < _NOTICEABLE or after <= rows.level(episode.start - span, episode.start) * (1 - share / 3) or share < 2 * _NOTICEABLE
