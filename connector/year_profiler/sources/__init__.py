"""What people point the command at: files, folders, database URLs and data frames.

A folder of `key=value` folders, or of parts as Spark, Hive and Athena name them, is one Parquet table. Delta, Hudi
and Iceberg folders are refused, because they keep deleted rows. In other folders, a file counts by its ending, and
a `.db`, `.txt` or `.dat` file by its content. A table is named after its file, and as FILE.TABLE if the file holds
several. Files that differ only by a date in their names are one table; `series` has the rule.
"""

from year_profiler.sources.opening import open_frame, open_source
from year_profiler.sources.source import OpenOptions, Source

__all__ = ["OpenOptions", "Source", "open_frame", "open_source"]
