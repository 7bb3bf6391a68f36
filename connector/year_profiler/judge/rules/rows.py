"""Days and years with too few rows, or too many."""

from collections.abc import Iterator
from dataclasses import replace
from statistics import median_low

import numpy as np

from year_profiler.judge.calendar import core
from year_profiler.judge.context import QUIET, TableContext
from year_profiler.judge.rule import rule
from year_profiler.judge.rules.shares import by_years, is_deepening
from year_profiler.judge.signal import Signal, Suspect
from year_profiler.records.evidence import Evidence
from year_profiler.records.findings import Severity
from year_profiler.series import Episode, Series, episodes
from year_profiler.series.seasons import has_other_years, is_common_holiday, is_seasonal
from year_profiler.series.windows import LEAST_HITS

_LONG_WEEKEND = 4


@rule("missing_year", counts_rows=True)
def missing_years(table: TableContext) -> Iterator[Signal]:
    """Find years with no rows, between years that have many."""
    pairs = list(zip(table.years, table.years[1:], strict=False))
    for index, (before, after) in enumerate(pairs if len(pairs) > 1 else ()):
        # A table of elections or censuses skips years by design.
        others = [b.year - a.year for a, b in (*pairs[max(0, index - 4) : index], *pairs[index + 1 : index + 5])]
        gap, step = after.year - before.year, median_low(others)
        is_rhythm = gap < 2 * step or 3 * sum(other >= gap for other in others) > len(others) + 1
        # After a whole year, the next rows may be few: the running year's, or what is left of a faulty load.
        goes_on = before.year not in table.covers and after.year == table.this_year
        later = before.row_count if goes_on else max(year.row_count for year in table.years[index + 1 : index + 3])
        is_busy = min(before.row_count, later) * table.sample_fraction >= table.thresholds.min_rows
        if is_rhythm or not is_busy or before.year + 1 >= table.this_year:
            continue
        first, last, usual = before.year + step, after.year - step, (before.row_count + later) // 2
        evidence = Evidence("rows_by_period", ((before.year, after.year),))
        message = f"There are no rows {table.when(first, last)}, against about {usual:,} a year around them"
        signal = Signal("missing_year", first, last, evidence, "rowCount", 0, usual, usual * (gap // step - 1), message)
        days = (table.period.first_day(first), table.period.last_day(last)) if table.has_days else (None, None)
        signal = replace(signal, severity="critical", first_day=days[0], last_day=days[1])
        is_quiet = table.is_quiet(table.period.first_day(first), table.period.last_day(last))
        yield replace(signal, severity="info", excuse=QUIET) if is_quiet else signal


@rule("row_drop", "row_surge", counts_rows=True)
def row_counts(table: TableContext) -> Iterator[Suspect]:
    """Find days that have far fewer or more rows than their place in the week, the month and the year lets expect."""
    whole, axis, found = table.timeline.row_series, table.timeline.axis, list[Episode]()
    by_step = table.episodes(_finished(table, whole), "row_ratio", (-1, 1))
    is_whole = np.isin(axis.years, [year.year for year in table.years if year.year not in table.covers])
    told = [each for each in by_step if each.direction < 0 and each.began_overnight]
    whole_years = replace(whole, sums=whole.sums * is_whole, weights=whole.weights * is_whole)
    for episode in by_years(table, whole_years, "row_ratio", told, -1):
        if not episode.is_lasting and episode.level < whole.level(episode.start - axis.year, episode.start):
            yield Suspect("row_drop", replace(episode, series=whole), Evidence("rows_by_day"), "rowCount")
    for episode in by_step:
        if is_deepening(episode, found) and not episode.is_gross:
            continue
        opposite = (each for each in found if each.direction != episode.direction and not each.is_settled_rise)
        is_way_back = any(each.start < episode.start <= each.stop + axis.baseline for each in opposite)
        found.append(episode)
        has_stopped = episode.direction < 0 and episode.level <= episode.usual / 20 and episode.length >= axis.baseline
        if is_seasonal(episode) or not (episode.began_overnight or has_stopped) or _is_a_missing_year(table, episode):
            continue
        episode = replace(episode, series=whole)
        evidence = Evidence("rows_by_day" if table.has_days else "rows_by_period")
        suspect = Suspect("row_drop", episode, evidence, "rowCount")
        if episode.direction > 0:
            is_news = _is_surge(table, episode) and not is_way_back
            yield from [replace(suspect, kind="row_surge", severity="info")] if is_news else ()
        elif not episode.is_gross and (is_way_back or not _is_plain(table, episode)):
            continue
        elif excuse := _excuse(table, episode):
            yield from [replace(suspect, excuse=excuse)] if episode.length > _LONG_WEEKEND or axis.unit != "day" else ()
        else:
            yield suspect


@rule("row_drop", "row_surge", counts_rows=True)
def rows_by_run(table: TableContext) -> Iterator[Suspect]:
    """Find a table that has lost rows since a run, or that has far more than its growth lets one expect."""
    series = Series("rate", table.timeline.axis, table.timeline.rows, np.ones(table.timeline.axis.length))
    is_set = "row_ratio" in table.floors
    least = np.log(table.thresholds.row_ratio) if is_set else -np.log1p(-min(table.thresholds.missing_share, 0.9))
    for episode in episodes(series, least, table.strictness, (-1,)):
        if episode.size >= least or not is_set:
            severity: Severity = "critical" if episode.level <= episode.usual / 20 else "warning"
            yield Suspect("row_drop", episode, Evidence("rows_by_period"), "rowCount", severity=severity)
    for episode in table.episodes(series, "row_ratio"):
        if episode.size >= np.log(table.thresholds.row_ratio) and episode.start > 2 and episode.usual:
            yield Suspect("row_surge", episode, Evidence("rows_by_period"), "rowCount", severity="info")


def _is_surge(table: TableContext, episode: Episode) -> bool:
    """A surge does no harm, so it must be large, and larger still where it may be growth or a first season."""
    timeline, axis, start = table.timeline, episode.series.axis, episode.start
    is_young = start - timeline.begins < axis.year * 0.9 and timeline.measured.copies is not None
    least = np.log(table.thresholds.row_ratio) * (1 + (is_young or episode.length > axis.year * 1.5))
    onset = replace(episode, stop=min(episode.stop, start + max(axis.baseline, 2)))
    has_begun = episode.series.total(start - axis.year, start)[0] >= 3 * table.thresholds.min_rows
    return bool(has_begun and onset.size >= least and episode.length >= axis.week)


def _is_plain(table: TableContext, episode: Episode) -> bool:
    """Until a table has seen all its seasons, only a large fall counts."""
    is_young = episode.start - table.timeline.begins < episode.series.axis.year
    return not is_young or episode.size >= np.log(table.thresholds.row_ratio)


def _finished(table: TableContext, series: Series) -> Series:
    """Leave out what may still be loading: the newest day, the running month, and a first or last part of a year."""
    axis = series.axis
    if axis.unit != "year":
        is_closed = axis.unit == "month" and axis.last_day(axis.length - 1) < table.today
        return series if is_closed else series.without(axis.length - 1, axis.length)
    years = [year for year in core(table.years) if year.year <= table.this_year]
    counts = [year.row_count for year in years]
    first = int(len(years) > 2 and counts[0] < 0.85 * min(counts[1:3]))
    last = len(years) - 1 - (len(years) > 1 and counts[-1] < 1.5 * counts[-2])
    is_kept = np.isin(axis.years, [year.year for year in years[first : last + 1]])
    return replace(series, sums=series.sums * is_kept, weights=series.weights * is_kept)


def _is_a_missing_year(table: TableContext, episode: Episode) -> bool:
    years = episode.series.axis.years[episode.start : episode.stop]
    return bool((~np.isin(years, [year.year for year in table.years])).mean() > 0.5)


def _excuse(table: TableContext, episode: Episode) -> str | None:
    axis = episode.series.axis
    if table.is_quiet(episode.first_day, episode.last_day):
        return QUIET
    if episode.is_lasting and not table.is_recent(episode.last_day) and episode.level * episode.weight < LEAST_HITS:
        return "the table ends there, but for a few stray rows"
    if not has_other_years(episode) and is_common_holiday(episode):
        return "it lies at a holiday, and no other year shows what is usual then"
    if episode.is_gross and (episode.level <= episode.usual / 20 or episode.is_lasting or episode.ended_overnight):
        is_day_off = axis.unit == "day" and episode.excess <= _LONG_WEEKEND / 2 * episode.usual * 1.5
        return "it may be some days off" if is_day_off else None
    if not episode.is_lasting and not episode.ended_overnight:
        return "the rows came back over weeks, as they do after a real slump"
    if axis.unit == "day" and (episode.length < _LONG_WEEKEND or episode.excess < 2 * episode.usual):
        return "it may be some days off"
    return None
