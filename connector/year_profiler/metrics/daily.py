"""The metrics that the rules follow by day. Those declared here serve only that, and are never stored."""

import math
from functools import partial

from year_profiler import metrics
from year_profiler.engines.sql import call
from year_profiler.metrics import merges
from year_profiler.metrics.metric import Metric, counting
from year_profiler.metrics.operand import STAND_IN_NUMBERS, STAND_IN_TEXTS, Operand
from year_profiler.records.source import DATES, NUMBERS, TEXT, ColumnKind

_MOMENTS: frozenset[ColumnKind] = frozenset({"timestamp", "zoned", "time"})
_summed = partial(Metric, merge=merges.sum_of_sums)


def _log_size(number: float) -> float:
    return math.log(abs(number) or 1)


LOG_SUM = _summed("log_sum", "", NUMBERS, "moments", lambda x: call("SUM", x.log_to_sum), of_value=_log_size)
SQUARED_LOGS = _summed(
    "squared_sizes", "", NUMBERS, "moments", Operand.sum_of_squared_sizes, of_value=lambda n: _log_size(n) ** 2
)
SQUARED_LENGTHS = _summed(
    "squared_sizes", "", TEXT, "lengths", Operand.sum_of_squared_sizes, of_value=lambda text: len(text) ** 2
)
STAND_IN_COUNT = counting(
    "stand_in_count",
    "",
    NUMBERS | DATES | TEXT,
    "topValues",
    Operand.is_stand_in,
    {*STAND_IN_NUMBERS, *STAND_IN_TEXTS}.__contains__,
)
FRACTION_COUNT = counting(
    "fraction_count", "", NUMBERS - {"integer"}, "moments", Operand.has_fraction, lambda number: number % 1 != 0
)
HOUR_COSINES = _summed("hour_cosines", "", _MOMENTS, "range", lambda x: x.sum_of_hours("COS"))
HOUR_SINES = _summed("hour_sines", "", _MOMENTS, "range", lambda x: x.sum_of_hours("SIN"))
HOUR_BITS = Metric(
    "hour_bits", "", _MOMENTS - {"time"}, "range", lambda x: x.dialect.any_bits(x.dialect.bit(x.hour)), merges.any_bits
)

ONLY_BY_DAY = tuple(each for each in globals().values() if isinstance(each, Metric))
ALSO_BY_DAY = (
    *(metric for metric in metrics.METRICS if metric.aggregate and metric.is_additive and metric.is_published),
    *(metrics.MIN, metrics.MAX, metrics.MIN_LENGTH, metrics.MAX_LENGTH, metrics.MEAN_LENGTH, metrics.IMPLAUSIBLE_COUNT),
    *(metrics.COPY_COUNT, metrics.SUM),
)
