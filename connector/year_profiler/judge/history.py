"""Comparing a run with those before it."""

from collections.abc import Sequence
from datetime import date

from year_profiler.judge.causes import group_by_cause
from year_profiler.judge.limits import limits_for
from year_profiler.judge.rules.history_changed import closed_years_changed
from year_profiler.judge.rules.run_drift import column_drifted, rows_drifted
from year_profiler.judge.views import Signal, TableView
from year_profiler.records.findings import Finding
from year_profiler.records.profile import TableProfile
from year_profiler.records.snapshot import ColumnPoint, RunPoint, Snapshot
from year_profiler.settings import Settings

KEPT_RUNS = 12


def add_run(runs: Sequence[RunPoint], profile: TableProfile, today: date) -> tuple[RunPoint, ...]:
    totals = ((column.name, column.all_years) for column in profile.columns)
    columns = {
        name: ColumnPoint(
            null_count=total.null_count, distinct_count=total.distinct_count, distinct_error=total.distinct_error
        )
        for name, total in totals
        if total is not None
    }
    return (*runs, RunPoint(day=today, row_count=profile.row_count, columns=columns))[-KEPT_RUNS:]


def lasting_losses(earlier: Snapshot, findings: Sequence[Finding]) -> list[Finding]:
    """The open, critical changes of earlier runs, unless this run finds the same rows or columns changed again."""

    def is_overtaken(loss: Finding) -> bool:
        changes = (each for each in findings if each.kind == loss.kind and each.year is not None)
        same = (each for each in changes if each.columns == loss.columns or set(each.columns) & set(loss.columns))
        return any(
            (each.year or 0) <= (loss.through_year or 0) and (each.through_year or 0) >= (loss.year or 0)
            for each in same
        )

    losses = (each for each in earlier.findings if each.kind == "history_changed" and each.severity == "critical")
    return [loss for loss in losses if loss.status != "accepted" and not is_overtaken(loss)]


def find_changes(
    table: TableView, earlier: TableProfile, runs: Sequence[RunPoint], settings: Settings
) -> list[list[Signal]]:
    """`runs` ends with this one. A change of rows moves every column's totals, so it is then the only cause named."""
    name = table.profile.name
    if table.profile.sample_percent or earlier.sample_percent:
        return []
    signals = list(closed_years_changed(table, earlier))

    def is_explained(column: str | None) -> bool:
        return any(signal.column in (None, column) and signal.severity != "info" for signal in signals)

    if not is_explained(None):
        signals += rows_drifted(table, runs)
    for column in table.profile.columns:
        if not is_explained(column.name):
            signals += column_drifted(column.name, runs, limits_for(settings, name, column.name))
    return group_by_cause(signals, settings, name)
