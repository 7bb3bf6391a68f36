"""Telling newest rows that aren't finished yet from broken ones."""

from collections.abc import Sequence
from datetime import date

import numpy as np

from year_profiler.judge.context import ColumnContext
from year_profiler.names import words
from year_profiler.records.base import Value
from year_profiler.records.days import Array
from year_profiler.records.source import DATES
from year_profiler.series import Episode

_OPEN_DAYS = 32
_STATUS_WORDS = ("status", "state", "stage", "phase")
_OPEN_WORDS = {"open", "pending", "new", "active", "processing", "progress", "draft", "unpaid", "queued", "yet"}
_MOVED_DAYS = 4


def is_waiting(column: ColumnContext, episode: Episode) -> bool:
    """Whether the newest rows lack only what comes some days after them, as a day of shipping does."""
    if not episode.is_lasting or episode.series.axis.unit == "year":
        return False
    steps, is_own_date = slice(episode.start, None), column.profile.kind in DATES
    hits = episode.series.sums[steps]
    # A few rows wait far longer than the rest, so the middle one says how long the wait is.
    middle = episode.series.axis.day(episode.start + int(np.searchsorted(np.cumsum(hits), hits.sum() / 2)))
    age = min((episode.last_day - episode.first_day).days, 2 * (episode.last_day - middle).days) + 1
    for other in column.table.columns:
        days = other.timeline
        if days is other.by_year or other.gives_the_year:
            continue
        # Other columns wait with a date, as an outcome does with its day, or with a status.
        missing = (days.timeline.read_rows - days.values)[steps]
        is_alongside = other.profile.kind in DATES and (other is column or _may_be_among(hits, missing))
        if is_alongside and age <= 1.5 * _longest_wait(other, episode) + 2:
            return True
        is_open = [_is_open(label) for label in days.labels] if is_status(other) and other is not column else []
        may_be_open = any(is_open) and age <= _OPEN_DAYS * (1 + 2 * is_own_date)
        if may_be_open and _may_be_among(hits, days.counts[is_open, steps].sum(0)):
            return True
    return _moves_with_today(column, episode)


def _may_be_among(hits: Array, waiting: Array) -> bool:
    """Whether the two are about the same rows, day by day."""
    return bool(np.minimum(hits, waiting).sum() >= 0.8 * hits.sum() and waiting.sum() <= 1.5 * hits.sum())


def _is_open(value: Value) -> bool:
    return not _OPEN_WORDS.isdisjoint(words(str(value)))


def is_status(column: ColumnContext) -> bool:
    return any(word.endswith(_STATUS_WORDS) for word in words(column.name))


def is_first_status(column: ColumnContext, episode: Episode, values: Sequence[Value]) -> bool:
    """Whether the newest rows have the status that all rows start with."""
    is_open = len(values) <= 3 and any(map(_is_open, values))
    is_young = (episode.last_day - episode.first_day).days <= _OPEN_DAYS
    # The newer the rows, the fewer have left it.
    older = episode.series.level(episode.start, (episode.start + episode.stop) // 2)
    is_left = is_young and len(values) == 1 and episode.level >= min(1.3 * older, 0.5)
    return episode.is_lasting and ((is_open and (is_young or is_status(column))) or (is_status(column) and is_left))


def _longest_wait(column: ColumnContext, episode: Episode) -> float:
    """By how many days the column's latest date typically followed the row's own."""
    if (latest := column.timeline.measured.metrics.get("max")) is None:
        return 0
    first = episode.first_day.toordinal()
    is_before = (latest.days < first) & (latest.days >= first - 365)
    texts = zip(map(str, latest.numbers[is_before]), latest.days[is_before].tolist(), strict=True)
    waits = [np.datetime64(text[:10]).astype(int) + 719_163 - day for text, day in texts if _is_date(text)]
    return float(np.quantile(waits, 0.75)) if waits else 0


def _is_date(text: str) -> bool:
    try:
        return date.fromisoformat(text[:10]).year < 2200
    except ValueError:
        return False


def _moves_with_today(column: ColumnContext, episode: Episode) -> bool:
    """The rows in which the last run saw it begin are sound now, and it begins later."""
    series, age = episode.series, (column.table.today - episode.first_day).days
    return any(
        _MOVED_DAYS <= (episode.first_day - known.first_day).days <= 3 * _OPEN_DAYS
        and series.level(series.axis.step(known.first_day), episode.start) < episode.usual + episode.size / 4
        and abs((known.first_seen - known.first_day).days - age) <= _MOVED_DAYS
        for known in column.table.known
        if column.name in known.columns and known.lasting and known.first_day and known.first_seen
    )
