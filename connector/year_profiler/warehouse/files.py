"""Data files as the tables of an in-memory DuckDB."""

from pathlib import Path

from sqlglot import exp

from year_profiler.records.source import TableInfo, TablePath
from year_profiler.warehouse import sql
from year_profiler.warehouse.duckdb import DuckDBWarehouse, connect, file_token
from year_profiler.warehouse.sql import Node, call


class FileWarehouse(DuckDBWarehouse):
    def __init__(self, files: list[Path]) -> None:
        super().__init__(connect())
        self._files = {file.stem: file.resolve() for file in files}

    def list_tables(self) -> dict[str, TablePath]:
        return {name: (name,) for name in self._files}

    def inspect(self, path: TablePath) -> TableInfo:
        file = self._files[path[0]]
        rows = self.run(sql.select([sql.column("num_rows")], call("parquet_file_metadata", str(file))))
        return TableInfo(
            path=path,
            columns=self._describe(self.relation(path)),
            row_estimate=rows[0][0],
            size_bytes=file.stat().st_size,
            change_token=file_token(file),
        )

    def relation(self, path: TablePath) -> Node:
        return exp.Table(this=call("read_parquet", str(self._files[path[0]])))
