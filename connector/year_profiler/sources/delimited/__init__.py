"""CSV and TSV files as people save them: find the encoding, the layout and the types, then let DuckDB read."""

from year_profiler.sources.delimited.table import DelimitedTable

__all__ = ["DelimitedTable"]
