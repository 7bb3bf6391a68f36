"""The rules, one file for each family of faults. Where two see one change, the earlier one in these lists speaks."""

from collections.abc import Iterator
from typing import Any

from year_profiler.judge.context import Context, TableContext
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
from year_profiler.records.profile import NotJudged

RULES_VERSION = 8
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
    freshness.missing_hours,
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
        is_blind = rule.counts_rows and any(gap.reason == "sample" for gap in rule.gaps(context))
        has_years = table.years or (
            not rule.least_years and (table.profile.year_column or rule is expectations.broken_checks)
        )
        if has_years and not is_blind:
            yield from rule.find(context)


def gaps(table: TableContext) -> dict[str | None, tuple[NotJudged, ...]]:
    """What can't be looked for, by column, with None for whole rows."""
    found: dict[str | None, dict[str, NotJudged]] = {context.name: {} for context in (table, *table.columns)}
    for rule, context in _fitting(table):
        for gap in rule.gaps(context):
            found[context.name].setdefault(gap.kind, gap)
    return {name: tuple(each.values()) for name, each in found.items()}
