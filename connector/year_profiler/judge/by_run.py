"""The axis of runs: what each run leaves of its numbers, and the table that the rules see along them.

It serves a table whose rows have no past, and any table's checks, since a parent's loss shows on all days alike.
"""

from collections.abc import Sequence
from functools import cached_property

from year_profiler import metrics
from year_profiler.judge.breaks import settled_counts
from year_profiler.judge.context import TableContext
from year_profiler.judge.roles import role_of
from year_profiler.judge.rule import has_metric
from year_profiler.judge.timeline import Timeline, rows_by_year
from year_profiler.records.profile import WHOLE, ColumnProfile, Metrics, YearMetrics, YearRows
from year_profiler.records.snapshot import ColumnPoint, RunPoint

KEPT_RUNS = 12
_KEPT_READINGS, _KEPT_BEFORE_A_FAULT = 8, 3
_COMPARED = (
    metrics.TOP_VALUES,
    metrics.SHAPES,
    metrics.MEAN,
    metrics.ZERO_COUNT,
    metrics.NEGATIVE_COUNT,
    metrics.BLANK_COUNT,
    metrics.MEAN_LENGTH,
    metrics.MEDIAN,
    metrics.STDDEV,
)


def add_run(runs: Sequence[RunPoint], table: TableContext, *, is_read: bool) -> tuple[RunPoint, ...]:
    """The runs before an open fault stay however old they get, so that it never becomes the standard."""
    profile, has_no_past = table.profile, table.has_no_past
    whole = {c.name: c.all_years for c in profile.columns if c.all_years and profile.from_day is None}
    point = RunPoint(
        day=table.today,
        number=runs[-1].number + 1 if runs else 1,
        row_count=profile.row_count,
        columns={name: ColumnPoint.model_validate(each, from_attributes=True) for name, each in whole.items()},
    )
    if is_read:
        point = point.replace(
            checks={check.name: settled_counts(table, check) for check in table.checks},
            last_day=profile.last_day,
        )
        point = point.replace(metrics=whole, duplicate_rows=profile.duplicate_rows) if has_no_past else point
    every = [*(run if has_no_past else run.replace(metrics={}) for run in runs), point]
    readings = [place for place, run in enumerate(every) if run.metrics or run.checks]
    wrong = {
        name for each in table.known if each.focus.run and each.status != "accepted" for name in each.columns or [""]
    }
    for place in [each for each in readings if each < len(runs)][-1:]:
        every[place] = every[place].replace(faulty=tuple(sorted(wrong)))
    kept = {*range(len(every))[-KEPT_RUNS:], *readings[-_KEPT_READINGS:]}
    for fault in table.known:
        if fault.focus.run and fault.status != "accepted" and fault.severity != "info":
            kept.update(
                [place for place in readings if every[place].number <= fault.focus.run][-_KEPT_BEFORE_A_FAULT - 1 :]
            )
    return tuple(every[place] for place in sorted(kept))


class RunsContext(TableContext):
    """Each run that read the table stands as a year, so that the rules by year judge it."""

    is_of_runs = True

    def __init__(self, table: TableContext) -> None:
        runs = [run for run in table.runs if (run.metrics if table.has_no_past else run.checks)]
        years = [
            YearRows(year=WHOLE + at, row_count=run.row_count, duplicate_rows=run.duplicate_rows)
            for at, run in enumerate(runs)
        ]
        if any(year.duplicate_rows is None and year.row_count for year in years):
            years = [year.replace(duplicate_rows=None) for year in years]
        columns = tuple(_by_run(column, runs) for column in table.profile.columns if table.has_no_past)
        profile = table.profile.replace(years=tuple(years), columns=columns, fiscal_year_start=1, last_day=None)
        super().__init__(profile, table.settings, table.today, table.lacks)
        self.years, self.strays, self.covers, self.off_years = years, [], {}, frozenset()
        self.runs, self.learned, self.dated = runs, table.learned, table

    @cached_property
    def by_year(self) -> Timeline:
        return rows_by_year(self.years, self.period, self.sample_fraction, tuple(run.day for run in self.runs))


def by_run(table: TableContext) -> RunsContext | None:
    """None for a table that its own days or years judge."""
    return RunsContext(table) if table.has_no_past else None


def _by_run(column: ColumnProfile, runs: Sequence[RunPoint]) -> ColumnProfile:
    """Its role is that of the first run, so that a fault can't change the role that would reveal it."""
    taken = ((at, run.metrics[column.name]) for at, run in enumerate(runs) if column.name in run.metrics)
    years = [YearMetrics(**dict(_with_mean(each)), year=WHOLE + at) for at, each in taken]
    # What only some runs measured, or kept, would look like a change.
    partial = [
        each.name for each in _COMPARED if not all(has_metric(year, each) for year in years if year.values_count > 1)
    ]
    partial += ["withheld_count"] * ("top_values" in partial)
    years = [year.replace(**dict.fromkeys(partial)) for year in years]
    first = next((year for year in years if year.values_count), None)
    role = role_of(column.replace(years=(first,))) if first and column.role != "date" else column.role
    return column.replace(years=tuple(years), role=role)


def _with_mean(whole: Metrics) -> Metrics:
    """A store that keeps no values has the sum."""
    is_lost = whole.mean is None and whole.sum is not None and whole.values_count
    return whole.replace(mean=(whole.sum or 0) / whole.values_count) if is_lost else whole
