"""One file for each rule. Where two speak of the same column and year, the earlier here has the word."""

from year_profiler.judge.rules.blank_spike import blank_spike
from year_profiler.judge.rules.copied_column import copied_column
from year_profiler.judge.rules.duplicate_rows import duplicate_rows
from year_profiler.judge.rules.format_change import code_length, format_change
from year_profiler.judge.rules.frozen import frozen
from year_profiler.judge.rules.implausible_date import implausible_date, implausible_year
from year_profiler.judge.rules.level_shift import level_shift
from year_profiler.judge.rules.lost_uniqueness import lost_uniqueness, reused_ids
from year_profiler.judge.rules.missing_year import missing_year
from year_profiler.judge.rules.non_finite import non_finite
from year_profiler.judge.rules.null_spike import null_spike
from year_profiler.judge.rules.placeholder import placeholder, repeated_value
from year_profiler.judge.rules.row_drop import row_drop
from year_profiler.judge.rules.row_surge import row_surge
from year_profiler.judge.rules.scale_change import scale_change
from year_profiler.judge.rules.sign_flip import sign_flip
from year_profiler.judge.rules.starts_filled import starts_filled
from year_profiler.judge.rules.stops_filled import stops_filled
from year_profiler.judge.rules.values_changed import values_changed

TABLE_RULES = (implausible_year, missing_year, duplicate_rows, row_drop, row_surge)

COLUMN_RULES = (
    starts_filled,
    stops_filled,
    null_spike,
    blank_spike,
    non_finite,
    placeholder,
    frozen,
    implausible_date,
    copied_column,
    scale_change,
    sign_flip,
    format_change,
    repeated_value,
    values_changed,
    code_length,
    lost_uniqueness,
    reused_ids,
    level_shift,
)
