"""Measuring some months of a table, and merging them with those that are known.

1. `totals` takes whatever merges, by day, and a rough count of each column's distinct values.
2. `distinct` counts the distinct values and the medians of the columns that have many. A large table gets estimates
   from `slots` instead, which merge.
3. `slots` counts codes, shapes of text, frequent values and copies of rows.

`scan` runs them, and `merging` makes the years and the days from all months.

A table's counts of scans hold for every 100 columns. Keys and sensitive codes of a large table take up to two scans of
their own columns, and copies one if there are any. Snowflake may take one more for the values of over 40 varied
columns. On DuckDB, a column that a peek wrongly took for a code takes two more. Totals of sensitive numbers are never
kept, so a later run reads those columns in all months. A key that repeats across years is found within a week.
"""

from year_profiler.measure.scan import measure, planned_scans, planned_statements

__all__ = ["measure", "planned_scans", "planned_statements"]
