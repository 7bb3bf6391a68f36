"""A year with far more rows than its trend."""

from collections.abc import Iterator

from year_profiler.judge.row_counts import row_jumps, row_signal
from year_profiler.judge.series import factor
from year_profiler.judge.views import Signal, TableView


def row_surge(table: TableView) -> Iterator[Signal]:
    for jump in row_jumps(table):
        if factor(jump) > 1:
            yield row_signal("row_surge", "info" if jump.is_lasting else "warning", jump)
