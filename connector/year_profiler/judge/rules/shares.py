"""What the rules on shares have in common: the rises of a share that should be low, and what else explains one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from year_profiler.judge.context import ColumnContext, Context
from year_profiler.judge.signal import Suspect
from year_profiler.records.evidence import Evidence
from year_profiler.records.findings import FindingKind
from year_profiler.series import Episode, Series
from year_profiler.series.episode import opening
from year_profiler.series.seasons import is_seasonal

STUCK = 0.99
_AS_HIGH = 0.75
_CLEAR_FALL = 1.5
"""Data that got better is lesser news, so its change must be larger."""


def rises(context: Context, series: Series | None, threshold: str, *, may_open: bool = True) -> Iterator[Episode]:
    """Find a share that was high from the start, each later rise, and what crept up over years."""
    if series is None or not series.sums.any():
        return
    least = getattr(context.thresholds, threshold)
    series = series if series.axis.unit == "year" else series.without(0, context.table.timeline.begins)
    first = opening(series, _CLEAR_FALL * least)
    found, since = [first] if first else [], first.stop if first else 0
    yield from found if may_open else ()
    for episode in context.episodes(series, threshold, since=since):
        is_news = not _is_known_level(episode, found) and not is_deepening(episode, found)
        if is_news and not is_seasonal(episode):
            found.append(episode)
            yield episode
    yield from by_years(context, series.without(0, since), threshold, found)


def by_years(
    context: Context, series: Series, threshold: str, found: Sequence[Episode], direction: int = 1
) -> Iterator[Episode]:
    """Find what shows only in whole years: a creep, or a fall against the trend. It comes too late for an alarm."""
    axis = series.axis
    for slow in context.episodes(series.by_year, threshold, (direction,)) if axis.unit != "year" else ():
        start, stop = np.searchsorted(axis.years - axis.years[0], (slow.start, slow.stop)).tolist()
        episode = Episode(series, start, stop, slow.usual, delay=axis.year)
        if all(min(each.stop, stop) - max(each.start, start) < 1 for each in found) and not slow.is_opening:
            fitted = episode.fitted(axis.year) if series.model == "share" else episode
            is_kept = fitted.length >= episode.length / 3 and fitted.size > 0
            yield from [fitted] if is_kept and not (series.model == "share" and is_seasonal(fitted)) else ()


def is_deepening(episode: Episode, earlier: Sequence[Episode]) -> bool:
    """Whether it only carries further a change that is under way."""
    outer = (each for each in earlier if each.start < episode.start < each.stop and each.direction == episode.direction)
    is_share = episode.series.model == "share"
    has_stopped = is_share and episode.level > 0.999 and episode.began_overnight
    outer = (each for each in outer if not has_stopped or each.series.level(each.start, episode.start) > 0.85)
    return any(
        not episode.is_gross or episode.start - each.start < episode.series.axis.year or (is_share and each.level > 0.5)
        for each in outer
    )


def _is_known_level(episode: Episode, faults: Sequence[Episode]) -> bool:
    """Whether the year before was as high for as long, apart from its faults. Then the rise may be a way back."""
    series, axis = episode.series, episode.series.axis
    for fault in faults:
        series = series.without(fault.start, fault.stop)
    length = min(max(episode.length, axis.week * (not episode.is_gross)), axis.baseline)
    stops = np.arange(max(length, episode.start - axis.year), episode.start + 1)
    sums, weights = (each[stops] - each[stops - length] for each in series.running)
    is_as_large = weights >= episode.series.total(episode.start, episode.start + length)[1] / 2
    is_as_high = sums > (episode.usual + _AS_HIGH * episode.size) * weights
    return axis.unit != "year" and bool((is_as_large & is_as_high).any())


def share_suspects(
    kind: FindingKind, column: ColumnContext, evidence: Evidence, threshold: str, metric: str, claim: str
) -> Iterator[Suspect]:
    """`claim` follows the column's name, as in "is blank"."""
    evidence = replace(evidence, column=column.name)
    for episode in rises(column, column.timeline.share(evidence), threshold):
        yield Suspect(kind, episode, evidence, metric, f"{column.name} {claim} in")


def was_nearing_zero(column: ColumnContext, episode: Episode) -> bool:
    """Whether its numbers had shrunk before they reached zero or crossed it, as a temperature's do."""
    sizes, axis, start = column.timeline.sizes, episode.series.axis, episode.start
    if sizes is None or axis.unit == "year" or episode.is_opening or column.profile.role != "measure":
        return False
    least = column.timeline.extreme("min")
    floors = least[:start][np.isfinite(least[:start])][-axis.baseline // 2 :]
    if len(floors) > axis.week and floors.min() > 2 * np.abs(np.diff(floors)).max():  # zero was never a step away
        return False
    span, usual = max(axis.week, sizes.steps_holding(30, start, -1)), sizes.level(start - axis.year, start)
    has_shrunk = sizes.level(start - span, start, usual) < usual - np.log(2)
    # Values that were turned round lie as far from zero as ever.
    is_far = -np.nanmin(least[start : start + axis.week], initial=0) >= np.exp(min(usual, 700)) / 2
    if episode.was_perfect and episode.length <= axis.baseline and is_far:
        return has_shrunk and start < axis.year
    return bool(has_shrunk or not episode.began_overnight)
