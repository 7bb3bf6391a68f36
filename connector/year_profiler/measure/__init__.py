"""Measuring some months of a table, and merging them with those that are known.

1. `totals` takes whatever merges, by day, and a rough count of each column's distinct values.
2. `distinct` counts the distinct values and the medians of the columns that have many. A large table gets estimates
   from `slots` instead, which merge.
3. `slots` counts codes, shapes of text, frequent values and copies of rows.

`scan` runs them, and `merging` makes the years and the days from all months.
"""

from year_profiler.measure.scan import measure, planned_scans, planned_statements

__all__ = ["measure", "planned_scans", "planned_statements"]
