"""A number column's typical size by year, for the rules on scale and level."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from year_profiler import metrics
from year_profiler.judge import wording
from year_profiler.judge.context import ColumnContext
from year_profiler.judge.detect.change_points import ChangePoint
from year_profiler.judge.detect.levels import YearValue, expected, factor, ratio_of
from year_profiler.judge.signal import Signal, column_signal
from year_profiler.metrics.metric import Metric
from year_profiler.records.evidence import Evidence
from year_profiler.records.findings import FindingKind, Severity
from year_profiler.records.profile import YearMetrics

_ROUNDING = 0.29
"""The standard error of rounding to a whole number."""
_MEDIAN_ERROR = 1.25
"""The standard error of a median, as a multiple of a mean's."""


def medians(column: ColumnContext) -> list[YearValue]:
    """Empty unless the median stays well clear of zero: near it, a median flips sign and jumps by any factor."""
    years = [year for year in column.filled_years if year.median is not None]
    if not _stay_off_zero(years, [year.median or 0 for year in years]) or _mostly(years, _is_near_zero):
        return []
    return [YearValue(year.year, abs(year.median or 0), _median_error(column, year)) for year in years]


def means(column: ColumnContext) -> list[YearValue]:
    """Empty for a column with values on both sides of zero. A sensitive one has them only as ratios."""
    if column.profile.sensitive:
        sized = [year for year in column.filled_years if year.relative_size and year.relative_spread is not None]
        return [YearValue(year.year, year.relative_size or 0, _mean_error(column, year)) for year in sized]
    years = [year for year in column.filled_years if year.mean and (year.stddev is not None or year.min is not None)]
    if _mostly(years, _straddles_zero) or not _stay_off_zero(years, [year.mean or 0 for year in years]):
        return []
    return [YearValue(year.year, abs(year.mean or 0), _mean_error(column, year)) for year in years]


def spreads(column: ColumnContext) -> list[YearValue]:
    """The size of a column with values on both sides of zero. Empty for any other."""
    years = [year for year in column.filled_years if year.stddev]
    if not _mostly(years, _straddles_zero):
        return []
    return [YearValue(year.year, year.stddev or 0, _spread_error(year)) for year in years]


def mean_agrees(jump: ChangePoint[YearValue], column: ColumnContext) -> bool:
    """A median alone jumps when it lies between two clusters of values."""
    mean = {level.year: level.value for level in means(column)}
    if jump.before.year not in mean or jump.after.year not in mean:
        return True
    return math.log(ratio_of(mean[jump.after.year], mean[jump.before.year])) / math.log(factor(jump)) >= 0.5


def _against_usual(times: float, *, is_length: bool) -> str:
    noun, smaller = ("length", "shorter") if is_length else ("size", "smaller")
    if times > 1:
        return f"{wording.amount(times)} times its usual {noun}"
    if times > 0.2:
        return f"{wording.percent(times)} of its usual {noun}"
    return f"about {wording.amount(float(f'{1 / times:.2g}'))} times {smaller} than usual"


def jump_signal(
    kind: FindingKind, severity: Severity, column: ColumnContext, jump: ChangePoint[YearValue], metric: Metric
) -> Signal:
    seen, usual, span, lasting = jump.after, expected(jump, jump.after), jump.span, jump.is_lasting
    if jump.blames_first_year:
        seen, usual, span, lasting = jump.before, ratio_of(jump.before.value, 1 / factor(jump)), jump.earlier, False
    first, last, times = span[0].year, span[-1].year, ratio_of(seen.value, usual)
    sign = math.copysign(1, next(getattr(year, metric.name) or 1 for year in column.years if year.year == seen.year))

    def word(signal: Signal) -> str:
        size = _against_usual(times, is_length=column.profile.kind == "text")
        return (
            f"{column.name} is {size} "
            f"{column.when(first, last, lasting=lasting)} ({signal.counted}): its {metric.label.lower()} is "
            f"{wording.amount(signal.seen)} in {column.label(seen.year)}, "
            f"where {wording.amount(signal.expected)} was expected"
        )

    evidence = Evidence("filled", ((first, last),))
    signal = column_signal(kind, column, evidence, metric.key, sign * seen.value, sign * usual, word)
    return replace(signal, severity=severity, lasting=lasting, variant="up" if times > 1 else "down", change=jump)


def _mostly(years: Sequence[YearMetrics], test: Callable[[YearMetrics], bool]) -> bool:
    return 2 * sum(map(test, years)) > len(years)


def _stay_off_zero(years: Sequence[YearMetrics], levels: Sequence[float]) -> bool:
    """Whole years of the other sign are no bar. Years that reach across zero are, since the level passes through it."""
    if all(level > 0 for level in levels) or all(level < 0 for level in levels):
        return True
    return all(levels) and not any(float(year.min or 0) < 0 < float(year.max or 0) for year in years)


def _straddles_zero(year: YearMetrics) -> bool:
    return float(year.min or 0) < 0 < float(year.max or 0) and abs(year.mean or 0) < _spread(year)


def _is_near_zero(year: YearMetrics) -> bool:
    is_coarse = year.distinct_count is not None and year.distinct_count <= 20
    return is_coarse or _straddles_zero(year) or (year.zero_count or 0) > 0.3 * year.values_count


def _spread(year: YearMetrics) -> float:
    """The standard deviation or, where the engine gives none, the widest that this least, mean and greatest allow."""
    if year.stddev is not None:
        return year.stddev
    return widest_spread(float(year.min or 0), year.mean or 0, float(year.max or 0))


def widest_spread(least: float, mean: float, greatest: float) -> float:
    return math.sqrt(max(0, mean - least)) * math.sqrt(max(0, greatest - mean))


def _variation(year: YearMetrics) -> float:
    if year.relative_spread is not None:
        return year.relative_spread
    return _spread(year) / abs(year.mean) if year.mean else 1


def _median_error(column: ColumnContext, year: YearMetrics) -> float:
    """As for a log-normal column with this mean and spread, which allows for a long tail."""
    log_spread = math.sqrt(2 * math.log(math.hypot(1, _variation(year))))
    sampling = _MEDIAN_ERROR * log_spread / math.sqrt(year.values_count * column.sample_fraction(year, metrics.MEDIAN))
    return math.hypot(sampling, _ROUNDING / (year.median or 1) if column.profile.kind == "integer" else 0)


def _mean_error(column: ColumnContext, year: YearMetrics) -> float:
    """Without bound once a few outliers could carry the whole mean."""
    error = _variation(year) / math.sqrt(year.values_count * column.table.sample_fraction)
    return -math.log(1 - 3 * error) / 3 if error < 1 / 3 else math.inf


def _spread_error(year: YearMetrics) -> float:
    """From the part of the variance that the one largest value carries."""
    largest = max(abs(float(year.min or 0)), abs(float(year.max or 0)))
    carried = (largest / (year.stddev or 1)) ** 2 / year.values_count
    return math.sqrt(carried) / 2 if carried < 0.3 else math.inf
