"""What people point the command at: files, folders, database URLs and data frames."""

from year_profiler.sources.opening import open_frame, open_source
from year_profiler.sources.source import Needs, Source

__all__ = ["Needs", "Source", "open_frame", "open_source"]
