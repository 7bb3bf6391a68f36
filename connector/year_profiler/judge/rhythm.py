"""When a table's next rows are due: by the gaps between its days and its hours, and by how its loads come.

Rows of every hour may still be loaded once a night or once a week. So the beat of the loads is taken from a load
column, or else from how far the rows reached in earlier runs. They are overdue once two loads have been missed. With
neither, only a long silence counts.

Timestamps are judged by the hour of the week, so a table that sleeps at night isn't late then. Those with no zone get
the benefit of the doubt, unless `timeZone` is set.
"""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from itertools import islice, pairwise
from statistics import median_low
from typing import NamedTuple

import numpy as np

from year_profiler.judge.clock import DAY, HOUR, WEEK
from year_profiler.judge.context import TableContext
from year_profiler.judge.hours import WEEKS, Hours
from year_profiler.judge.timeline import active_days
from year_profiler.names import is_load_time
from year_profiler.records.days import Array
from year_profiler.records.profile import ColumnProfile
from year_profiler.records.snapshot import Sighting
from year_profiler.series.seasons import is_common_day_off

_DORMANT_DAYS = 365
_LEAST_GRACE_DAYS = 3
_SEASON_DAYS = 30
_KEPT_SIGHTINGS, _LEAST_SIGHTINGS = 20, 3
_LEAST_LOADS = 4
_MOST_GRACE = 3 * HOUR
"""A load may end so much later than it used to."""
_NIGHT = (*range(7), 22, 23)
_DENSE_ROWS = 20
"""With so many rows on each day, an empty one is no chance."""


class Loads(NamedTuple):
    beat: timedelta
    lag: timedelta
    """How long after its rows a load has surely come."""

    @classmethod
    def with_grace(cls, beat: timedelta, lag: timedelta = timedelta()) -> "Loads":
        return cls(beat, max(lag, timedelta()) + min(beat / 2, _MOST_GRACE))


def rhythm(table: TableContext, sightings: Sequence[Sighting], *, was_awake: bool) -> dict[str, object]:
    """Give the profile's fields that say when its next rows are due."""
    if not table.has_days or not table.days:
        unknown = dict.fromkeys(("last_day", "next_day", "overdue_on", "overdue_after_days", "overdue_at"))
        return unknown | {"last_at": _reach_if_young(table), "dormant": False}
    axis = table.timeline.axis
    active = active_days(table.days, axis.day(0), table.today)
    last, gaps, ages = date.fromordinal(int(active[-1])), np.diff(active), active[-1] - active[:-1]
    lately = np.sort(gaps[ages <= 365] if (ages <= 365).any() else gaps)
    longest = int(max(lately[-min(3, len(lately))], _seasonal_gap(gaps, ages)))
    by_days = last + timedelta(int(longest + max(_LEAST_GRACE_DAYS, 2 * np.median(lately))) + 1)
    # The first day that is missing is the next whose weekday has rows, or the next month.
    weekdays = {int(day) % 7 for day in active[-8:]}
    following = next(last + timedelta(days) for days in range(1, 8) if (int(active[-1]) + days) % 7 in weekdays)
    following = axis.day(axis.length) if axis.unit == "month" else following
    timing = _Timing(table, last, longest if np.median(lately) == 1 else None)
    overdue_at = timing.overdue_at(sightings, by_days)
    overdue = overdue_at.date() if overdue_at else by_days
    ahead = table.days.rows.days - table.today.toordinal()
    # Rows that go on past today, such as bookings, say nothing of when they were loaded.
    is_planned = table.today < by_days and ((ahead > 0) & (ahead <= (by_days - last).days)).sum() > 1
    return {
        "last_day": last,
        "next_day": following,
        "last_at": timing.reach,
        "overdue_on": None if is_planned else overdue,
        "overdue_after_days": None if is_planned else (by_days - last).days,
        "overdue_at": None if is_planned else overdue_at,
        "dormant": not was_awake and (table.today - last).days > _DORMANT_DAYS,
    }


def sighted(earlier: Sequence[Sighting], table: TableContext, *, is_overdue: bool) -> tuple[Sighting, ...]:
    """Add this run."""
    reach, now = table.profile.last_at, table.clock.now.replace(second=0, microsecond=0)
    if reach is None or table.profile.last_day is None:
        return ()
    kept = [each for each in earlier if each.reach <= reach]
    same = kept.pop() if kept and kept[-1].reach == reach else Sighting(reach=reach, first=now, last=now)
    return (*kept, same.replace(last=now, was_overdue=is_overdue or same.was_overdue))[-_KEPT_SIGHTINGS:]


def _reach_if_young(table: TableContext) -> datetime | None:
    """A table of a few weeks has no rhythm yet, but a deadline holds for it too."""
    dating = table.profile.dating_column
    if not (table.days and table.years and dating):
        return None
    active = active_days(table.days, table.period.first_day(table.years[0].year), table.today)
    if not len(active) or active[-1] - active[0] > 7 * WEEKS:
        return None
    own = table.days.columns.get(dating.name) if dating.kind in ("timestamp", "zoned") else None
    ends = own.metrics.get("max") if own else None
    moments = (table.clock.moment(text, dating) for text in (ends.numbers[ends.days == active[-1]] if ends else ()))
    end_of_day = datetime.combine(date.fromordinal(int(active[-1]) + 1), time(), table.clock.zone_of(dating))
    return max((each for each in moments if each and each.time() > time(0, 1)), default=end_of_day)


def _seasonal_gap(gaps: Array, ages: Array) -> int:
    """The gap that most of the last three years had at this season. One year's outage is no rhythm."""
    seasons = (np.abs(ages - age) <= _SEASON_DAYS for age in (365, 730, 1095) if ages[0] >= age - _SEASON_DAYS)
    return median_low([int(gaps[each].max(initial=0)) for each in seasons] or [0])


class _Timing:
    def __init__(self, table: TableContext, last: date, longest_gap: int | None) -> None:
        """`longest_gap` is in days, and None unless most days have rows."""
        self._table, self._last, self._longest_gap, self._clock = table, last, longest_gap, table.clock
        self._dating = table.profile.dating_column
        self._zone = self._clock.zone_of(self._dating) if self._dating else self._clock.zone
        hours = Hours.of(table, table.profile.year_column)
        self._hours = hours if hours and hours.has_rows.reshape(-1, 24)[:, 1:].any() else None
        stamps = self._latest(self._dating) if self._hours and self._dating else []
        self._newest = stamps[-1] if stamps else datetime.combine(last + DAY, time(), self._zone)
        named = (
            each for each in table.profile.columns if each.kind in ("timestamp", "zoned") and is_load_time(each.name)
        )
        loaded = ((each, sorted(set(self._latest(each)))) for each in named)
        found = next((pair for pair in loaded if len(pair[1]) >= _LEAST_LOADS), None)
        self._loader = found[0] if found else None
        self._loads: list[datetime] = found[1] if found else []
        self.reach = self._loads[-1] if self._loads else self._newest

    def _latest(self, column: ColumnProfile) -> list[datetime]:
        """For each of the last weeks' days, the column's latest moment."""
        timeline = self._table.timeline
        days = timeline.measured.columns.get(column.name)
        if days is None or "max" not in days.metrics:
            return []
        steps, texts = timeline.steps(days.metrics["max"])
        moments = (self._clock.moment(text, column) for text in texts[np.argsort(steps)][-7 * WEEKS :])
        return [each for each in moments if each and each <= self._clock.now + 2 * DAY]

    def overdue_at(self, sightings: Sequence[Sighting], by_days: date) -> datetime | None:
        """Give None where nothing is known beyond the gaps between its days."""
        silence = datetime.combine(by_days, time(), self._zone)
        earlier = [each for each in sightings if each.reach < self.reach]
        loads = self._by_column(earlier) or self._by_runs(earlier) or self._by_last_hour(len(earlier))
        if loads is None:
            return None
        if (due := self._first_due()) is None:  # its rows come in bursts
            return silence + 2 * loads.beat if loads.beat > 2 * DAY else None
        # Loads that go on and bring no new days are a silence too.
        due = max(due, self.reach + min(loads.beat, HOUR)) if self.reach < due + 2 * loads.beat else due
        first_load = (
            max(due, self.reach + loads.beat) if loads.beat > DAY else due + max(loads.beat - self._step, timedelta())
        )
        return first_load + loads.beat + loads.lag

    @property
    def _step(self) -> timedelta:
        return HOUR if self._hours else DAY

    def _first_due(self) -> datetime | None:
        """By when there surely have been more rows to load."""
        if self._hours:
            hour = next(islice(self._hours.next_due(), 2 * self._hours.usual_gap(self._hours.newest), None), None)
            due = None if hour is None else self._hours.time(hour + 1).replace(tzinfo=self._zone)
        else:
            rows = self._table.timeline.rows[-7 * WEEKS :]
            is_steady = self._longest_gap == 1 or (self._longest_gap and np.median(rows[rows > 0]) >= _DENSE_ROWS)
            due = self._newest + DAY * (self._longest_gap or 0) if is_steady else None
        while due and self._longest_gap != 1 and is_common_day_off((due - HOUR).date()):
            due += DAY
        return due

    def _by_column(self, earlier: Sequence[Sighting]) -> Loads | None:
        if self._loader is None:
            return None
        waits = sorted(later - sooner for sooner, later in pairwise(self._loads))
        beat = max(HOUR * round(waits[-1 - len(waits) // 5] / HOUR), DAY) if median_low(waits) > 1.5 * DAY else DAY
        if beat == DAY and (hours := Hours.of(self._table, self._loader.name)):
            days = hours.has_rows.reshape(-1, 24)[-7 * WEEKS - 1 : -1]
            usual = np.flatnonzero(days.sum(0) >= 0.8 * max(days.any(1).sum(), 1))
            apart = np.diff(usual, append=usual[:1] + 24)
            # One long load at night fills a few hours in a row.
            if len(usual) >= 6 or (len(usual) > 1 and apart.min() > 1):
                beat = HOUR * int(np.median(apart) if self._hours and self._sleeps_with(usual) else apart.max())
        # Its clock may be in another zone, which shows once it has been seen to move.
        lags = [each.first - each.reach for each in earlier]
        shift = min(*lags, self._clock.now - self.reach) - beat if lags and beat < DAY else timedelta()
        return Loads.with_grace(beat, shift)

    def _sleeps_with(self, load_hours: Array) -> bool:
        """Whether the rows have their hours where the loads have theirs, so that both pause together."""
        assert self._hours is not None
        due = np.unique(np.array(list(self._hours.next_due()), np.int64) % 24)
        return bool((np.isin(due, load_hours) | np.isin((due + 1) % 24, load_hours)).all())

    def _by_runs(self, earlier: Sequence[Sighting]) -> Loads | None:
        if not earlier:
            return None
        advance = median_low(b - a for a, b in pairwise([*(each.reach for each in earlier), self.reach]))
        lag = max(min(each.first - each.reach for each in earlier), timedelta())
        # Runs that found nothing new tell a weekly load from weekly runs.
        if advance >= 2.5 * DAY and max(each.last - each.reach for each in earlier) >= advance / 2:
            return Loads.with_grace(advance, min(lag, advance))
        sound = [each for each in earlier if not each.was_overdue]
        if len(sound) < _LEAST_SIGHTINGS:
            return None
        longest = max(each.last - each.reach for each in sound)
        if self._hours is None or (advance >= 0.9 * DAY and _share_an_hour([*(e.reach for e in earlier), self.reach])):
            lags = [each.first - each.reach for each in sound]
            # Runs that come right after the load have always found it there, so a grace would only cost a day.
            return Loads(DAY, min(max(median_low(lags), _MOST_GRACE), max(lags)) - HOUR)
        waits = sorted(each.last - each.reach for each in sound)
        return Loads.with_grace(max(min(advance, DAY, 2 * longest), HOUR), min(waits[-1 - len(waits) // 4], DAY))

    def _by_last_hour(self, runs: int) -> Loads | None:
        """Loads that come once a week end at night, at a weekend. Rows that end by day are loaded at least daily."""
        if self._hours is None or self._longest_gap is None or runs >= _LEAST_SIGHTINGS:
            return None
        if (
            self._newest.hour not in _NIGHT
            and self._hours.is_due[self._hours.newest + 1 : self._hours.newest + 3].all()
        ):
            return Loads.with_grace(DAY, _MOST_GRACE)
        return Loads.with_grace(WEEK / 1.5) if (self._newest - 7 * HOUR).weekday() >= 4 else None


def _share_an_hour(moments: Sequence[datetime]) -> bool:
    """Whether they all lie at about one time of day, as the ends of nightly loads do."""
    return all(abs((each - moments[0] + DAY / 2) % DAY - DAY / 2) <= _MOST_GRACE for each in moments)
