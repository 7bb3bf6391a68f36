"""A move between two runs, of the whole table's rows or of a column's nulls or distinct values, beyond their trend."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from statistics import median

from year_profiler.judge import wording
from year_profiler.judge.context import ColumnContext, TableContext
from year_profiler.judge.signal import Signal
from year_profiler.records.evidence import Evidence
from year_profiler.records.snapshot import RunPoint

EARLIER_RUNS = 3
_SLACK = 1.5
_STEPS_TO_DROP_ONE = 5

Series = Sequence[tuple[date, float]]


def rows_drifted(table: TableContext, runs: Sequence[RunPoint]) -> Iterator[Signal]:
    """`runs` ends with this one."""
    if len(runs) <= EARLIER_RUNS or not any(run.row_count for run in runs[:-1]):  # a first load is no change
        return
    series = [(run.day, float(run.row_count)) for run in runs]
    last, now = runs[-2].row_count, runs[-1].row_count
    # A table that is loaded by the month or the year stands still for many runs, and then catches up.
    still_since = min(run.day for run in runs[:-1] if run.row_count == last)
    yearly = max((year.row_count for year in table.years[-3:-1]), default=0)
    if table.has_days:  # a young table has no whole year yet
        yearly = max(yearly, round(table.timeline.rows[-(year := table.timeline.axis.year) :].mean() * year))
    excess = _excess(series, extra_growth=_SLACK * yearly * (runs[-1].day - still_since).days / 365)
    if excess > table.thresholds.run_share * last and excess >= table.thresholds.run_rows:
        claim = f"The table has {wording.rows(now)}"
        yield _signal(series, claim, wording.exact, "rowCount", abs(now - last), Evidence("rows_by_period"))


def column_drifted(context: ColumnContext, runs: Sequence[RunPoint]) -> Iterator[Signal]:
    column, least, rows = context.name, context.thresholds, runs[-1].row_count
    points = [(run, run.columns[column]) for run in runs if column in run.columns and run.row_count]
    if len(points) <= EARLIER_RUNS or points[-1][0] is not runs[-1]:
        return
    nulls = [(run.day, point.null_count / run.row_count) for run, point in points]
    excess = _excess(nulls)
    if excess > least.run_share and excess * rows >= least.run_rows:
        claim = f"{column} is null in {wording.percent(nulls[-1][1])} of rows"
        touched = round(abs(nulls[-1][1] - nulls[-2][1]) * rows)
        yield _signal(nulls, claim, wording.percent, "nullProportion", touched, Evidence("null", column=column))
        return
    distinct = [(run.day, float(point.distinct_count)) for run, point in points if point.distinct_count is not None]
    if len(distinct) < len(points):
        return
    (before, was), (_, point) = points[-2:]
    last, now = distinct[-2][1], distinct[-1][1]
    # More rows bring more values, at most in step with them.
    excess = _excess(distinct, extra_growth=last * max(0, rows / before.row_count - 1))
    error = 3 * math.hypot(was.distinct_error or 0, point.distinct_error or 0) * last
    touched = round(now - last if now > last else (rows - point.null_count) * (last - now) / max(last, 1))
    if excess - error > least.run_share * last and touched >= least.run_rows:
        claim = f"{column} has {now:,.0f} distinct values"
        yield _signal(distinct, claim, wording.exact, "distinctCount", touched, Evidence("filled", column=column))


def _excess(series: Series, extra_growth: float = 0) -> float:
    """How far the last step lies outside what the earlier ones allow. Standing still is always allowed."""
    steps = [(b[1] - a[1], (b[0] - a[0]).days) for a, b in itertools.pairwise(series)]
    step, days = steps.pop()
    usual = sorted(size * max(1, days / took) if took else size for size, took in steps)
    if len(usual) >= _STEPS_TO_DROP_ONE:  # one earlier fault mustn't excuse the next
        usual = usual[1:-1]
    spread = usual[-1] - usual[0]
    low = _SLACK * usual[0] - spread if usual[0] < 0 else 0
    high = max(_SLACK * usual[-1] + spread if usual[-1] > 0 else 0, extra_growth)
    return max(low - step, step - high, 0)


def _signal(
    series: Series, claim: str, show: Callable[[float], str], metric: str, rows: int, evidence: Evidence
) -> Signal:
    values = [value for _, value in series]
    expected = max(0, values[-2] + median(b - a for a, b in itertools.pairwise(values)))
    trend = f"{show(expected)} by the trend of {len(values) - 1} runs"
    message = f"{claim}, against {show(values[-2])} at the last run and {trend} ({wording.rows(rows)})"
    signal = Signal("history_changed", None, None, evidence, metric, values[-1], expected, rows, message)
    return replace(signal, column=evidence.column, variant=metric)
