"""What people point the command at: files, folders, database URLs and data frames."""

from year_profiler.sources.opening import open_source
from year_profiler.sources.source import Source, SourceTable

__all__ = ["Source", "SourceTable", "open_source"]
