"""Columns that are born, retired, or null or blank for a while."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from year_profiler import metrics
from year_profiler.judge.context import ColumnContext
from year_profiler.judge.lifespan import TRACE, before_birth
from year_profiler.judge.rule import rule
from year_profiler.judge.rules.shares import share_suspects
from year_profiler.judge.signal import Suspect
from year_profiler.judge.unfinished import is_waiting
from year_profiler.records.evidence import Evidence
from year_profiler.series import Episode, Series
from year_profiler.series.series import trailing_max

_STUBBORN_DAYS = 12


@rule("null_spike", "starts_filled", "stops_filled")
def nulls(column: ColumnContext) -> Iterator[Suspect]:
    """Find a column that is null more often than it ever was, or that was empty until some day."""
    found = list(share_suspects("null_spike", column, Evidence("null"), "missing_share", "nullProportion", "is null"))
    birth = before_birth(column.timeline.share(Evidence("null")), column.thresholds.missing_share)
    if birth and not any(e.episode.is_opening and e.episode.stop > birth.stop + birth.series.axis.year for e in found):
        found = [each for each in found if each.episode.start >= birth.stop]
        claim = f"{column.name} was not yet in use: it is null in"
        yield Suspect("starts_filled", birth, Evidence("null", column=column.name), "nullProportion", claim, "info")
    for suspect in found:
        episode, axis = suspect.episode, suspect.episode.series.axis
        last_year = int((axis.years < axis.years[-1]).sum())
        has_emptied = 1 - episode.series.level(last_year, axis.length) <= TRACE * (1 - episode.usual)
        if episode.is_opening and episode.length > 1.25 * axis.year:
            yield replace(suspect, kind="starts_filled", severity="info")
        elif is_waiting(column, episode):
            continue
        elif episode.is_lasting and has_emptied:
            yield replace(suspect, kind="stops_filled", claim=f"{column.name} stopped being filled: it is null in")
        else:
            yield suspect
    told = [each.episode for each in found if not each.episode.is_opening]
    for episode in _stubborn(column.timeline.share(Evidence("null"))):
        around = (each for each in told if episode.start < each.stop and each.start < episode.stop)
        if not any(each.is_gross or each.was_perfect or each.length > 10 * episode.length for each in around):
            evidence, claim = Evidence("null", column=column.name), f"{column.name} is null in"
            yield Suspect("null_spike", episode, evidence, "nullProportion", claim, needs="segment")


def _stubborn(series: Series | None) -> Iterator[Episode]:
    """Find a share that stays a little up for weeks on end. Amid other nulls, that is all one dead station shows."""
    if series is None or series.axis.unit != "day" or not series.sums.any():
        return
    steps = np.flatnonzero(series.weights >= 50)
    shares = series.sums[steps] / series.weights[steps]
    floors, resume = -trailing_max(-shares, _STUBBORN_DAYS), series.axis.baseline
    is_up = (floors * series.weights[steps] >= 5) & (floors < 0.5)
    for place in np.flatnonzero(is_up).tolist():
        first = place + 1 - _STUBBORN_DAYS
        if first >= resume and floors[place] > 3 * (usual := float(np.median(shares[max(0, first - 364) : first]))):
            resume = first + int(np.argmax(np.r_[shares[first:] < 0.7 * floors[place], True]))
            stop = int(steps[resume - 1]) + 1 if resume < len(steps) else series.axis.length
            yield Episode(series, int(steps[first]), stop, usual)


@rule("blank_spike", needs=[metrics.BLANK_COUNT])
def blanks(column: ColumnContext) -> Iterator[Suspect]:
    """Find texts that are empty or only spaces."""
    for suspect in share_suspects("blank_spike", column, Evidence("blank"), "missing_share", "blankCount", "is blank"):
        is_birth = suspect.episode.is_opening and suspect.episode.length > 1.25 * suspect.episode.series.axis.year
        yield replace(suspect, severity="info") if is_birth else suspect
