"""Making a snapshot fit for a store that the table's access policies don't cover."""

from typing import TypeVar

from year_profiler.metrics import METRICS
from year_profiler.records.profile import ColumnProfile, Metrics
from year_profiler.records.snapshot import Snapshot

_Metrics = TypeVar("_Metrics", bound=Metrics)

_HARMLESS = {"year", "estimated", *(metric.name for metric in METRICS if not metric.reveals_value)}
_LEAST_MIXED = 10
"""A sum of so many different values gives none of them away."""


def without_values(snapshot: Snapshot) -> Snapshot:
    """Keep only counts and lengths, and the sums by which the next run notices a restated year."""
    profile, learned = snapshot.profile, snapshot.learned
    runs = (
        run.replace(
            metrics={name: only_counts(each) for name, each in run.metrics.items()},
            checks={name: each.replace(gap=0) for name, each in run.checks.items()},
        )
        for run in snapshot.runs
    )
    return snapshot.replace(
        holds_values=False,
        profile=profile.replace(columns=tuple(map(_column_without_values, profile.columns))),
        # A day's mean may be that of a single row.
        findings=tuple(each.replace(focus=each.focus.replace(close_up=None)) for each in snapshot.findings),
        runs=tuple(runs),
        learned=learned.replace(checks=tuple(check.without_values for check in learned.checks)),
    )


def _column_without_values(column: ColumnProfile) -> ColumnProfile:
    return column.replace(
        all_years=column.all_years and only_counts(column.all_years),
        undated=column.undated and only_counts(column.undated),
        years=tuple(map(only_counts, column.years)),
    )


def only_counts(metrics: _Metrics) -> _Metrics:
    kept = _HARMLESS | {"sum"} if (metrics.distinct_count or 0) >= _LEAST_MIXED else _HARMLESS
    return metrics.replace(**{name: None for name, _ in metrics if name not in kept})
