"""Rows, dates and keys that repeat. Only exact counts are used for keys."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from year_profiler import metrics
from year_profiler.judge import wording
from year_profiler.judge.context import ColumnContext, Context, TableContext
from year_profiler.judge.rule import rule
from year_profiler.judge.rules.shares import rises
from year_profiler.judge.signal import Signal, Suspect
from year_profiler.records.evidence import Evidence
from year_profiler.series import Episode, Series
from year_profiler.series.windows import LEAST_HITS

_UNIQUE = 0.001
_ALIKE, _BATCH = 0.01, 0.8
"""Where rows are often alike but for their ids, a day of nearly all alike ones is one large order, and no reload."""
_DOUBLED = 0.3
"""A second load makes copies of half the rows, or of somewhat fewer where it is in part."""


@rule("duplicate_rows", needs=[metrics.DUPLICATE_ROWS])
def copied_rows(table: TableContext) -> Iterator[Suspect]:
    """Find a load that was repeated, also under new ids. Rows that are alike by chance add none to the count."""
    timeline = table.timeline if table.timeline.measured.copies is not None else table.by_year
    series = timeline.share(timeline.dense(timeline.measured.copies or ()), timeline.read_rows)
    ignored = timeline.measured.uncompared
    exact = table.by_year.dense(table.by_year.measured.copies or ())
    evidence = Evidence("duplicate_rows", values=ignored)
    claim = f"Copies of other rows{f', apart from {wording.listed(ignored)},' if ignored else ''} make up"
    is_throughout = series.level(0, series.axis.length) >= table.thresholds.duplicate_share and exact.all()
    if is_throughout and _repeats_its_key(table):
        yield Suspect("duplicate_rows", Episode(series, 0, series.axis.length, 0), evidence, "duplicateRows", claim)
        return
    for episode in _rises_of_copies(table, series):
        added, growth = episode.size / max(1 - episode.usual, 1e-9), timeline.growth(episode)
        years = series.axis.years[[episode.start, episode.stop - 1]] - table.by_year.axis.first
        are_exact = exact[years[0] : years[1] + 1].sum() >= episode.excess / 2
        # The rows of a crowded day agree by chance, but such a day has grown by far more than its copies.
        has_grown = growth * (1 - added / 2) >= 1
        suspect = Suspect("duplicate_rows", episode, evidence, "duplicateRows", claim)
        is_batch = added > _BATCH and episode.usual > _ALIKE and episode.length < series.axis.week
        if added >= _DOUBLED and has_grown and not (ignored and (is_batch or growth * (1 - added) > 2)):
            yield replace(suspect, severity="critical")
        elif are_exact and (episode.usual <= episode.level / 4 or (ignored and added >= _DOUBLED)):
            yield suspect if has_grown else replace(suspect, variant="alike")
    # Exact copies may hide among rows that are alike but for their ids. They are counted by year alone.
    by_year = table.by_year.share(exact, table.by_year.read_rows)
    for episode in _years_with_repeats(table, by_year) if ignored and table.has_days else ():
        claim = "Copies of other rows make up"
        yield Suspect("duplicate_rows", episode, Evidence("duplicate_rows"), "duplicateRows", claim, needs="days")


def _rises_of_copies(table: TableContext, series: Series) -> list[Episode]:
    """Where many rows are alike anyway, a second load shows sooner in that day after day has half copies."""
    found = list(rises(table, series, "duplicate_share", may_open=False))
    has_rows = series.weights > 0
    halved = replace(series, sums=1.0 * (has_rows & (2 * series.sums >= series.weights)), weights=1.0 * has_rows)
    for days in rises(table, halved, "duplicate_share", may_open=False) if series.axis.unit == "day" else ():
        if days.size > 0.5 and not any(each.touches(days) and each.delay <= days.delay for each in found):
            doubled = replace(days, series=series, usual=series.level(days.start - series.axis.year, days.start))
            found = [*(each for each in found if not each.touches(days)), doubled.extended()]
    return found


def _repeats_its_key(table: TableContext) -> bool:
    """Whether an id would be unique but for the copies. Then they are no accident, even if every year has them."""
    totals = (column.all_years for column in table.profile.columns if column.role == "rising_id")
    return any(total and total.duplicate_count == table.profile.duplicate_rows for total in totals)


@rule("duplicate_rows", least_years=0)
def repeated_dates(table: TableContext) -> Iterator[Suspect]:
    """Find dates that repeat in a table of one row a day, or a month."""
    name = table.profile.year_column or ""
    rows = table.timeline.rows if table.has_days and table.sample_fraction == 1 else None
    is_date = all(column.kind == "date" for column in table.profile.columns if column.name == name)
    if rows is None or (rows == 1).mean() < 0.7 or not is_date:
        return
    for episode in rises(table, table.timeline.share((rows - 1).clip(0), rows), "duplicate_share", may_open=False):
        if episode.usual <= 0.01:
            yield Suspect("duplicate_rows", episode, Evidence("repeats", column=name), "rowCount", f"{name} repeats in")


def _is_key(column: ColumnContext) -> bool:
    """Whether it is an id that may be unique in some year, which a foreign key is not."""
    shares = [year.distinct_proportion or 1 for year in column.filled_years]
    has_versions = any(each.kind == "one_current" and each.columns[0] == column.name for each in column.table.checks)
    return column.profile.role in ("key", "rising_id") and not has_versions and max(shares, default=1) > 0.9


@rule("lost_uniqueness", applies=_is_key, needs=[metrics.DUPLICATE_COUNT])
def repeated_keys(column: ColumnContext) -> Iterator[Suspect]:
    """Find a key that repeats, though it was unique. Repeats are counted by year, so the rows must date them."""
    years, evidence = column.by_year, Evidence("repeats", column=column.name)
    if (series := years.share(evidence)) is None:
        return
    # Blanks are missing keys, not repeated ones.
    series = replace(series, sums=(series.sums - (years.metric("blank_count") - 1).clip(0)).clip(0))
    for episode in _years_with_repeats(column, series):
        claim = f"{column.name} repeats an earlier value in"
        suspect = Suspect("lost_uniqueness", episode, evidence, "duplicateCount", claim, variant=column.name)
        yield replace(suspect, needs="days") if column.table.has_days else suspect


def _years_with_repeats(context: Context, series: Series) -> Iterator[Episode]:
    """Find the years in which something repeats that was unique."""
    if series.axis.runs:
        yield from (each for each in context.episodes(series, "key_repeat_share") if each.usual <= _UNIQUE)
        return
    has_days = context.table.has_days
    least = LEAST_HITS if has_days else context.thresholds.key_repeat_share * series.weights
    is_broken = series.sums >= np.maximum(np.maximum(least, LEAST_HITS), _UNIQUE / 4 * series.weights)
    if 2 * (~is_broken & (series.weights > 0)).sum() < min((series.weights > 0).sum() - 2 * has_days, 6):
        return
    for start, stop in np.flatnonzero(np.diff(np.r_[0, is_broken, 0])).reshape(-1, 2).tolist():
        episode = Episode(series, start, stop, series.level(start - series.axis.baseline, start))
        if episode.usual <= min(_UNIQUE, episode.level / 10) and (start or has_days):
            yield episode


@rule("lost_uniqueness", applies=lambda column: column.profile.role == "rising_id")
def reused_ids(column: ColumnContext) -> Iterator[Signal]:
    """Find a rising id that starts over: each year is unique in itself, and one repeats the ids of those before."""
    years, repeats = column.filled_years, column.profile.all_years and column.profile.all_years.duplicate_count
    if not repeats or any(year.duplicate_count != 0 for year in years):
        return
    fell = [now for was, now in pairwise(years) if (now.median or 0) <= float(was.max or 0)]
    reached = sum(year.values_count for year in years if fell and year.year >= fell[0].year)
    if not fell or not fell[0].values_count / 2 <= repeats <= reached:
        return
    first, last, evidence = fell[0].year, fell[-1].year, Evidence("repeats", column=column.name)
    message = (
        f"{column.name} falls back {column.when(first, last)} and repeats the ids of other years in "
        f"{wording.rows(repeats)}, where it otherwise only rises"
    )
    signal = Signal("lost_uniqueness", first, last, evidence, "median", repeats, 0, repeats, message, "critical")
    yield replace(signal, column=column.name, variant=column.name)
