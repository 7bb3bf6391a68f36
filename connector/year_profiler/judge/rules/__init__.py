"""The rules, in the order in which they speak: an earlier one may explain what a later one sees."""

from year_profiler.judge.days import codes as day_codes
from year_profiler.judge.days import rows as day_rows
from year_profiler.judge.days import shares as day_shares
from year_profiler.judge.days import sizes as day_sizes
from year_profiler.judge.rules import (
    codes,
    duplicates,
    impossible_values,
    missing_values,
    placeholders,
    row_counts,
    sizes,
)

RULES_VERSION = 4
"""Raised when a rule changes, so that a snapshot without values is measured and judged afresh."""

TABLE_RULES = (
    impossible_values.implausible_year,
    row_counts.undated_rows,
    day_rows.stale,
    row_counts.missing_year,
    duplicates.duplicate_rows,
    row_counts.row_drop,
    row_counts.row_surge,
)

COLUMN_RULES = (
    missing_values.starts_filled,
    missing_values.stops_filled,
    missing_values.null_spike,
    missing_values.blank_spike,
    impossible_values.non_finite,
    placeholders.placeholder,
    placeholders.frozen,
    impossible_values.implausible_date,
    placeholders.copied_column,
    sizes.scale_change,
    sizes.sign_flip,
    codes.shape_change,
    codes.length_change,
    placeholders.repeated_value,
    codes.values_changed,
    codes.code_length,
    duplicates.lost_uniqueness,
    duplicates.reused_ids,
    sizes.level_shift,
    missing_values.null_drift,
)

TABLE_RULES_BY_DAY = (day_rows.copies, day_rows.row_counts)

COLUMN_RULES_BY_DAY = (
    day_shares.nulls,
    day_shares.blanks,
    day_shares.signs,
    day_shares.stand_ins,
    day_shares.zeros,
    day_shares.out_of_order,
    day_sizes.units_of_counts,
    day_codes.newcomers,
    day_codes.takeover,
    day_sizes.units,
    day_sizes.lengths,
    day_sizes.hours,
    day_codes.lost_feed,
)
