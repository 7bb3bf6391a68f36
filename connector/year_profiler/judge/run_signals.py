"""What the rules find along the axis of runs, worded with the numbers of the last."""

from dataclasses import replace

import numpy as np

from year_profiler.judge.broken_echoes import without_echoes_of_checks
from year_profiler.judge.by_run import RunsContext
from year_profiler.judge.context import TableContext
from year_profiler.judge.echoes import without_echoes
from year_profiler.judge.rules import expectations, reports
from year_profiler.judge.signal import Signal, Suspect
from year_profiler.judge.telling import tell


def signals_by_run(table: TableContext) -> list[Signal]:
    """They go unchallenged: the rows as they were at the earlier run are gone."""
    runs = RunsContext(table)
    if len(runs.runs) < 2:
        return []
    found = [*(reports(runs) if table.has_no_past else ()), *expectations.broken_since_a_run(runs)]
    lasting = [each for each in found if isinstance(each, Suspect) and each.episode.is_lasting and each.episode.start]
    lasting = [each for each in lasting if not _is_way_back(each, runs)]
    told = (tell(_as_of_last_run(each, runs), runs) for each in without_echoes_of_checks(without_echoes(lasting), runs))
    return [each for each in told if each]


def _is_way_back(suspect: Suspect, runs: RunsContext) -> bool:
    """Whether it follows a fault, and is about as the last sound run was."""
    episode, series = suspect.episode, suspect.episode.series
    sound = [
        at for at, run in enumerate(runs.runs[: episode.start]) if not {"", suspect.column or ""} & set(run.faulty)
    ]
    if not sound or sound[-1] == episode.start - 1:
        return False
    was = series.level(sound[-1], sound[-1] + 1, episode.usual)
    return abs(episode.level - was) < abs(episode.level - episode.usual) / 2


def _as_of_last_run(suspect: Suspect, runs: RunsContext) -> Suspect:
    """A code or a shape that only adds to the others is how such a table grows."""
    episode, series = suspect.episode, suspect.episode.series
    earlier = np.arange(episode.start, episode.stop - 1)
    totals = None if series.totals is None else np.where(np.isin(np.arange(episode.stop), earlier), 0, series.totals)
    suspect = replace(
        suspect,
        episode=replace(episode, series=replace(series.without(episode.start, episode.stop - 1), totals=totals)),
    )
    is_added = (
        suspect.metric in ("topValues", "shapes")
        and suspect.kind in ("values_changed", "format_change")
        and not suspect.replaces
    )
    return (
        replace(suspect, severity="info")
        if is_added and suspect.episode.size < runs.thresholds.value_share
        else suspect
    )
