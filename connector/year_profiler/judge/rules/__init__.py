"""The rules, one file for each family of faults. Where two see one change, the earlier one in these lists speaks."""

from collections.abc import Iterator
from typing import Any

from year_profiler.judge.context import Context, TableContext
from year_profiler.judge.rule import Rule
from year_profiler.judge.rules import codes, copies, dates, feeds, freshness, impossible, made_up, missing, rows, sizes
from year_profiler.judge.signal import Signal, Suspect
from year_profiler.records.profile import NotJudged

RULES_VERSION = 5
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
    dates.out_of_order,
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


def _fitting(table: TableContext) -> Iterator[tuple[Rule[Any], Context]]:
    yield from ((rule, table) for rule in TABLE_RULES if rule.fits(table))
    yield from ((rule, column) for column in table.columns for rule in COLUMN_RULES if rule.fits(column))


def reports(table: TableContext) -> Iterator[Suspect | Signal]:
    """Run every rule. One that is switched off still runs, so that no other takes its place."""
    for rule, context in _fitting(table):
        is_blind = any(gap.reason == "sample" for gap in rule.gaps(context)) and rule.counts_rows
        if (table.years or not rule.least_years) and not is_blind:
            yield from rule.find(context)


def gaps(table: TableContext) -> dict[str | None, tuple[NotJudged, ...]]:
    """What can't be looked for, by column, with None for whole rows."""
    found: dict[str | None, dict[str, NotJudged]] = {context.name: {} for context in (table, *table.columns)}
    for rule, context in _fitting(table):
        for gap in rule.gaps(context):
            found[context.name].setdefault(gap.kind, gap)
    return {name: tuple(each.values()) for name, each in found.items()}
