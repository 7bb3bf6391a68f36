"""Comparing a run with those before it.

Only runs that read the same rows are compared, so another year column, time zone or filter starts afresh. A year is
closed if it was over at the last run. Any row that a closed year gains or loses is a change, and so is a move of
0.5% in a column's numbers. More is allowed where late rows still arrive, or old rows are still being finished.

A change is reported by the run that sees it, and is gone in the next. A loss stays until the rows or values are
back, or until it is accepted. The table's totals are compared with their own trend from the fourth run on.
"""

from collections.abc import Mapping, Sequence

from year_profiler.judge.between_runs.closed_years import closed_years_changed
from year_profiler.judge.between_runs.drift import column_drifted, rows_drifted
from year_profiler.judge.context import TableContext
from year_profiler.judge.signal import Signal
from year_profiler.records.profile import TableProfile
from year_profiler.records.snapshot import RunPoint


def find_changes(
    table: TableContext, earlier: TableProfile, runs: Sequence[RunPoint], before_loss: Mapping[int, int]
) -> list[Signal]:
    """Find what changed since the last run. `runs` ends with this one. Changed rows explain every column's totals."""
    signals = list(closed_years_changed(table, earlier, before_loss))
    then, now = ([y.row_count for y in each.years if y.year in before_loss] for each in (earlier, table.profile))

    def is_explained(column: str | None) -> bool:
        return then != now or any(signal.column in (None, column) and signal.severity != "info" for signal in signals)

    if not is_explained(None):
        signals += rows_drifted(table, runs)
    for column in table.columns:
        if not is_explained(column.name):
            signals += column_drifted(column, runs)
    return signals
