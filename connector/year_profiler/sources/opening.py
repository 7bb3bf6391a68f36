"""From SOURCE to its tables."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from year_profiler.errors import InputError
from year_profiler.sources.source import DatabaseTable, Source, SourceTable
from year_profiler.warehouse.duckdb import DuckDBWarehouse, connect
from year_profiler.warehouse.files import FileWarehouse


@contextmanager
def open_source(source: str) -> Iterator[Source]:
    path = Path(source)
    if not path.exists():
        raise InputError(f"There is no file or folder {source}.")
    files = sorted(f for f in path.iterdir() if f.suffix in (".parquet", ".duckdb")) if path.is_dir() else [path]
    tables: dict[str, SourceTable] = {}
    with ExitStack() as stack:
        for file in files:
            warehouse = FileWarehouse([file]) if file.suffix == ".parquet" else DuckDBWarehouse(connect(file), file)
            stack.enter_context(closing(warehouse))
            tables |= {name: DatabaseTable(warehouse, where) for name, where in warehouse.list_tables().items()}
        yield Source(tables, files)
