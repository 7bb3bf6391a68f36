"""Every metric of a column. A new one is a declaration here and a typed field in `records.profile.Metrics`."""

from year_profiler.engines.sql import call
from year_profiler.metrics import merges
from year_profiler.metrics.metric import Metric, counting
from year_profiler.metrics.operand import Operand
from year_profiler.metrics.values import read_extreme, read_sum, settled
from year_profiler.records.base import Value
from year_profiler.records.source import DATES, NUMBERS, TEXT, ColumnKind

_ORDERED: frozenset[ColumnKind] = NUMBERS | DATES | {"time"}


def _itself(value: Value) -> Value:
    return value


VALUES_COUNT = Metric(
    "values_count", "Values", aggregate=lambda x: call("COUNT", x.raw), merge=merges.total, reveals_value=False
)
NULL_COUNT = Metric("null_count", "Nulls", merge=merges.total, reveals_value=False)
NULL_PROPORTION = Metric("null_proportion", "Null share", reveals_value=False, form="proportion", chart="always")
DISTINCT_COUNT = Metric("distinct_count", "Distinct values", group="distinct", reveals_value=False, chart="always")
DISTINCT_PROPORTION = Metric("distinct_proportion", "Distinct share", reveals_value=False, form="proportion")
DISTINCT_ERROR = Metric("distinct_error", "Error of the estimate", reveals_value=False, is_published=False)
DUPLICATE_COUNT = Metric("duplicate_count", "Repeated share", group="uniqueness", reveals_value=False, form="share")

NON_FINITE_COUNT = Metric(
    "non_finite_count", "NaN or infinite", NUMBERS, None, Operand.count_non_finite, merges.total,
    reveals_value=False, chart="if_any",
)  # fmt: skip
MIN = Metric(
    "min",
    "Minimum",
    _ORDERED,
    "range",
    lambda x: x.extreme("MIN"),
    merges.least,
    read_extreme,
    form="exact",
    of_value=_itself,
)
MAX = Metric(
    "max",
    "Maximum",
    _ORDERED,
    "range",
    lambda x: x.extreme("MAX"),
    merges.most,
    read_extreme,
    form="exact",
    of_value=_itself,
)
ZERO_COUNT = counting("zero_count", "Zero share", NUMBERS, "moments", Operand.is_zero, lambda value: value == 0)
NEGATIVE_COUNT = counting(
    "negative_count", "Negative share", NUMBERS, "moments", Operand.is_negative, lambda value: value < 0
)
SUM = Metric(
    "sum", "Sum", NUMBERS, "moments", Operand.sum, merges.sum_of_sums, read_sum, form="exact", of_value=_itself
)
MEAN = Metric("mean", "Mean", NUMBERS, "moments", Operand.mean, merges.mean, settled, form="level", chart="always")
STDDEV = Metric(
    "stddev", "Standard deviation", NUMBERS, "moments", Operand.stddev, merges.stddev, settled,
    form="level", chart="always", of_value=lambda _: 0,
)  # fmt: skip
MEDIAN = Metric("median", "Median", NUMBERS, "median", form="level", chart="always")
RELATIVE_SIZE = Metric(
    "relative_size", "Relative size", NUMBERS, reveals_value=False, is_published=False, form="level", chart="always"
)
RELATIVE_SPREAD = Metric(
    "relative_spread", "Relative spread", NUMBERS, reveals_value=False, is_published=False, form="level"
)
COPY_COUNT = counting(
    "copy_count", "Share equal to the next column", NUMBERS, "moments", Operand.equals_next, is_published=False
)
IMPLAUSIBLE_COUNT = counting(
    "implausible_count", "Implausible dates", DATES, "range", Operand.is_implausible, is_published=False
)

MIN_LENGTH = Metric(
    "min_length", "Shortest", TEXT, "lengths", lambda x: call("MIN", x.length), merges.least,
    reveals_value=False, of_value=len,
)  # fmt: skip
MAX_LENGTH = Metric(
    "max_length", "Longest", TEXT, "lengths", lambda x: call("MAX", x.length), merges.most,
    reveals_value=False, of_value=len,
)  # fmt: skip
MEAN_LENGTH = Metric(
    "mean_length", "Mean length", TEXT, "lengths", lambda x: call("SUM", x.length), merges.weighted_mean,
    is_averaged=True, reveals_value=False, form="level", chart="always", of_value=len,
)  # fmt: skip
BLANK_COUNT = counting(
    "blank_count", "Blank share", TEXT, "lengths", lambda x: x.dialect.is_blank(x.raw), lambda text: not text.strip(" ")
)
SPACED_COUNT = counting(
    "spaced_count", "Share with a space", TEXT, "lengths", lambda x: x.dialect.has_space(x.raw),
    lambda text: " " in text, is_published=False,
)  # fmt: skip
TOP_VALUES = Metric("top_values", "Most frequent values", group="topValues", form="listing")
WITHHELD_COUNT = Metric("withheld_count", "Rows of rare texts", TEXT, is_published=False)
SHAPES = Metric("shapes", "Shapes", TEXT, "shapes", form="listing", is_published=False)

METRICS = tuple(each for each in globals().values() if isinstance(each, Metric))
"""All of the above, in that order. One may merge from those before it, as the mean does from the sum."""

DUPLICATE_ROWS = Metric("duplicate_rows", "Duplicate rows", group="duplicates")
"""A metric of whole rows, and so not among those of a column."""
