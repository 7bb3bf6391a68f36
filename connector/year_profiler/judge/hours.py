"""The hours in which a table has rows, against the same hours of the weeks before."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, time
from functools import cached_property

import numpy as np

from year_profiler.judge.clock import HOUR
from year_profiler.judge.context import TableContext
from year_profiler.records.days import Array

WEEKS, _LEAST_WEEKS = 8, 3
_HOURS_A_WEEK = 7 * 24
_PAST_HOURS = 364 * 24


@dataclass(frozen=True)
class Hours:
    """From the first hour of the table's timeline to the last of its newest day."""

    start: datetime
    has_rows: Array

    @classmethod
    def of(cls, table: TableContext, name: str | None) -> "Hours | None":
        """By the hours of the column of this name, on the days of the year column. None if they weren't counted."""
        timeline = table.timeline
        column = timeline.measured.columns.get(name or "") if timeline.axis.unit == "day" else None
        if column is None or "hour_bits" not in column.metrics or table.sample_fraction < 1:
            return None
        np.bitwise_or.at(bits := np.zeros(timeline.axis.length, np.int64), *timeline.steps(column.metrics["hour_bits"]))
        return cls(datetime.combine(timeline.axis.day(0), time()), (bits[:, None] >> np.arange(24) & 1).ravel() > 0)

    def time(self, hour: int) -> datetime:
        return self.start + int(hour) * HOUR

    @cached_property
    def is_due(self) -> Array:
        """For each hour, and for a week beyond the newest row: whether the weeks before had rows then, but for one."""
        stop = self.newest + 1
        weeks = np.pad(self.has_rows[:stop], (0, -stop % _HOURS_A_WEEK + _HOURS_A_WEEK)).reshape(-1, _HOURS_A_WEEK)
        running, places = np.cumsum(np.vstack([np.zeros(_HOURS_A_WEEK), weeks]), axis=0), np.arange(len(weeks))
        had = (running[places] - running[np.maximum(places - WEEKS, 0)]).ravel()
        known = np.minimum((np.arange(weeks.size) - int(np.argmax(self.has_rows))) // _HOURS_A_WEEK, WEEKS)
        return np.asarray((known >= _LEAST_WEEKS) & (had >= known - (known == WEEKS)))[: stop + _HOURS_A_WEEK]

    @cached_property
    def newest(self) -> int:
        return int(np.flatnonzero(self.has_rows).max(initial=0))

    @cached_property
    def gaps(self) -> tuple[Array, Array, Array]:
        """The stretches with no rows that had hours which were due: their starts, their stops, and those hours."""
        filled, due = np.flatnonzero(self.has_rows), np.concatenate(([0], np.cumsum(self.is_due)))
        missed = due[filled[1:]] - due[filled[:-1] + 1]
        return filled[:-1][missed > 0] + 1, filled[1:][missed > 0], missed[missed > 0]

    def usual_gap(self, before: int) -> int:
        """The hours that were missed in a row in the year before, but for its two longest outages."""
        starts, _, missed = self.gaps
        lately = np.sort(missed[(starts < before) & (starts >= before - _PAST_HOURS)])
        return int(max(lately[-3:-2].sum(), lately[lately <= 2].max(initial=0)))

    def is_habit(self, start: int, stop: int) -> bool:
        """Whether gaps of about this length began at about this time of day more than once in the year before."""
        filled = np.flatnonzero(self.has_rows[:start])
        starts, lengths = filled[:-1] + 1, np.diff(filled) - 1
        is_alike = (np.abs((starts - start + 12) % 24 - 12) <= 2) & (2 * lengths >= stop - start)
        return bool((is_alike & (starts >= start - _PAST_HOURS)).sum() > 1)

    def ever_rests(self, before: int) -> bool:
        """Whether the week before had hours in which no rows were due, as a shop's nights."""
        return not self.is_due[max(before - _HOURS_A_WEEK, 0) : before].all()

    def next_due(self) -> Iterator[int]:
        """The hours after the newest row in which rows are due, up to a week on."""
        yield from (self.newest + 1 + np.flatnonzero(self.is_due[self.newest + 1 :])).tolist()
