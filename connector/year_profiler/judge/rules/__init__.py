"""The rules, one file for each family of faults. Where two see one change, the earlier one in these lists speaks."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from year_profiler.judge.broken_echoes import without_echoes_of_checks
from year_profiler.judge.by_run import RunsContext
from year_profiler.judge.context import Context, TableContext
from year_profiler.judge.echoes import without_echoes
from year_profiler.judge.rule import Rule
from year_profiler.judge.rules import (
    codes,
    copies,
    dates,
    expectations,
    feeds,
    freshness,
    impossible,
    made_up,
    missing,
    rows,
    sizes,
)
from year_profiler.judge.signal import Signal, Suspect
from year_profiler.judge.telling import tell
from year_profiler.records.profile import NotJudged

RULES_VERSION = 6
"""Raised when a rule changes, so that a snapshot without its days is measured and judged afresh."""

TABLE_RULES = (
    impossible.stray_years,
    impossible.future_rows,
    impossible.undated_rows,
    freshness.stale,
    rows.missing_years,
    copies.copied_rows,
    copies.repeated_dates,
    rows.row_counts,
    expectations.broken_checks,
)

COLUMN_RULES = (
    missing.nulls,
    missing.blanks,
    impossible.non_finite,
    impossible.implausible_dates,
    made_up.stand_ins,
    made_up.zeros,
    made_up.stuck,
    made_up.copied_column,
    made_up.repeated_days,
    sizes.signs,
    sizes.units,
    dates.hours,
    codes.codes,
    codes.shapes,
    made_up.defaults,
    made_up.stuck_unseen,
    sizes.fractions,
    sizes.lengths,
    copies.repeated_keys,
    copies.reused_ids,
    sizes.levels,
    feeds.lost_feeds,
)


_RUN_TABLE_RULES = (copies.copied_rows, rows.rows_by_run)
_NOT_BY_RUN = (
    *(impossible.non_finite, impossible.implausible_dates, made_up.stuck, made_up.copied_column, made_up.repeated_days),
    *(dates.hours, sizes.fractions, copies.reused_ids, feeds.lost_feeds),
)
_RUN_COLUMN_RULES = (*(each for each in COLUMN_RULES if each not in _NOT_BY_RUN), impossible.impossible_by_run)


def _fitting(table: TableContext) -> Iterator[tuple[Rule[Any], Context]]:
    """A column that holds fields is judged in them, but for its own nulls and blanks."""
    yield from ((rule, table) for rule in (_RUN_TABLE_RULES if table.is_of_runs else TABLE_RULES) if rule.fits(table))
    for column in table.columns:
        own = _RUN_COLUMN_RULES if table.is_of_runs else COLUMN_RULES
        own = own[: 1 + (column.profile.kind == "text")] if column.name in table.fields else own
        yield from (
            (rule, column) for rule in own if rule.fits(column) and not (table.is_of_runs and column.gives_the_year)
        )


def reports(table: TableContext) -> Iterator[Suspect | Signal]:
    """Run every rule. One that is switched off still runs, so that no other takes its place."""
    for rule, context in _fitting(table):
        is_blind = any(gap.reason == "sample" for gap in rule.gaps(context)) and rule.counts_rows
        has_years = table.years or (
            not rule.least_years and (table.profile.year_column or rule is expectations.broken_checks)
        )
        if has_years and not is_blind:
            yield from rule.find(context)


def reports_by_run(table: TableContext) -> list[Signal]:
    """They go unchallenged: the rows as they were at the earlier run are gone."""
    runs = RunsContext(table)
    if len(runs.runs) < 2:
        return []
    found = [*(reports(runs) if table.has_no_past else ()), *expectations.broken_since_a_run(runs)]
    lasting = [each for each in found if isinstance(each, Suspect) and each.episode.is_lasting and each.episode.start]
    told = (tell(_as_of_last_run(each, runs), runs) for each in without_echoes_of_checks(without_echoes(lasting), runs))
    return [each for each in told if each]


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


def gaps(table: TableContext) -> dict[str | None, tuple[NotJudged, ...]]:
    """What can't be looked for, by column, with None for whole rows."""
    found: dict[str | None, dict[str, NotJudged]] = {context.name: {} for context in (table, *table.columns)}
    for rule, context in _fitting(table):
        for gap in rule.gaps(context):
            found[context.name].setdefault(gap.kind, gap)
    return {name: tuple(each.values()) for name, each in found.items()}
