"""Times that move to another time of day."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from year_profiler.judge import wording
from year_profiler.judge.context import ColumnContext
from year_profiler.judge.rule import rule
from year_profiler.judge.signal import Signal
from year_profiler.judge.telling import during, placed
from year_profiler.names import is_bookkeeping
from year_profiler.records.evidence import Evidence
from year_profiler.records.source import DATES
from year_profiler.series import Series, episodes

_BUNCHED = 0.4
"""The least length of the hours' mean arrow on the clock. Below it, rows come around the clock."""
_LEAST_HOURS, _LEAST_ROWS = 2, 100


def _is_own_date(column: ColumnContext) -> bool:
    """A column such as `updated_at` is rewritten by loads."""
    return column.profile.kind in DATES | {"time"} and (column.gives_the_year or not is_bookkeeping(column.name))


@rule("level_shift", applies=lambda column: _is_own_date(column) and column.profile.kind != "date", least_years=0)
def hours(column: ColumnContext) -> Iterator[Signal]:
    """Find timestamps that moved by some hours, as into another time zone, or that have lost their time of day."""
    if not column.table.has_days or "hour_cosines" not in column.timeline.measured.metrics:
        return
    days, starts = column.timeline, list[int]()
    axis = days.timeline.axis
    parts = [Series("mean", axis, days.metric(name), days.values, 0.5) for name in ("hour_cosines", "hour_sines")]
    moves = (episodes(part, _BUNCHED * 0.75, column.strictness, (1, -1), days.timeline.begins) for part in parts)
    for episode in chain.from_iterable(moves):
        spans = (episode.start - episode.series.axis.baseline, episode.start), (episode.start, episode.stop)
        before, now = (complex(*(part.level(*span) for part in parts)) for span in spans)
        turn = now * before.conjugate()
        shift = round(math.atan2(turn.imag, turn.real) * 12 / math.pi)
        is_lost = now.real > 0.999
        looser, tighter = sorted((abs(before), abs(now)))
        is_moved = abs(shift) >= _LEAST_HOURS and looser >= max(_BUNCHED, 0.8 * tighter)
        is_steady = episode.began_overnight and episode.affected_steps >= 3 and episode.weight >= _LEAST_ROWS
        if (is_lost or is_moved) and is_steady and all(abs(episode.start - each) > 7 for each in starts):
            starts.append(episode.start)
            rows = round(days.values[episode.start : episode.stop].sum() / days.timeline.fraction)
            moved = f"is about {abs(shift)} hours {'later' if shift > 0 else 'earlier'} in the day"
            what = "lies in the hour after midnight" if is_lost else moved
            message = f"{column.name} {what} {during(column, episode)} ({wording.rows(rows)}), unlike before"
            evidence = Evidence("filled", column=column.name)
            signal = Signal("level_shift", None, None, evidence, "min", shift, 0, rows, message)
            yield replace(placed(signal, episode), column=column.name, variant="hour")
