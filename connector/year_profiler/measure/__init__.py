"""Measuring a table in at most three scans for each batch of columns.

1. `totals`: whatever merges from years into all years, and a rough count of each column's distinct values.
2. `frequencies`: frequent values and shapes of text. A column with few values is then known completely.
3. `distinct`: distinct counts and medians of the other columns, and duplicate rows.
"""

from year_profiler.measure.scan import measure, planned_scans, planned_statements

__all__ = ["measure", "planned_scans", "planned_statements"]
