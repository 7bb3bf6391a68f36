"""Parquet files as the tables of an in-memory DuckDB, and how DuckDB is told of any file."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import duckdb
from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.duckdb import DuckDBWarehouse, connect, file_token
from year_profiler.engines.sql import Node, Operand, call
from year_profiler.errors import InputError, QueryError
from year_profiler.records.base import digest
from year_profiler.records.source import TableInfo, TablePath

_VISIBLE = "[!._]*"
_PARTS = f"**/{_VISIBLE}.parquet"


class FileWarehouse(DuckDBWarehouse):
    """Each path is a Parquet file, or a folder whose Parquet files make one table."""

    def __init__(self, paths: list[Path], parts: Sequence[Path] = ()) -> None:
        """With `parts`, only those of a folder's files count."""
        super().__init__(connect())
        self._paths = {path.stem: path.resolve() for path in paths}
        self._datasets = {
            name: Dataset.of_parts(path, parts) if parts else Dataset.of(path)
            for name, path in self._paths.items()
            if path.is_dir()
        }

    def list_tables(self) -> dict[str, TablePath]:
        return {name: (name,) for name in self._paths}

    def inspect(self, path: TablePath) -> TableInfo:
        where = self._paths[path[0]]
        files = self._datasets[path[0]].files if where.is_dir() else [where]
        try:
            footers = call("parquet_file_metadata", self._pattern(path[0]))
            rows = self.run(sql.select([call("SUM", sql.column("num_rows"))], footers))[0][0]
            columns = self._describe(self.relation(path))
        except QueryError as error:
            why = re.sub(r"=[^/]*/", "=…/", str(error))  # a dataset's folders are named after values
            raise InputError(f"{readable(where.name)} can't be read as Parquet. Export it again. {why}") from None
        return TableInfo(
            path=path,
            columns=columns,
            row_estimate=rows,
            size_bytes=sum(file.stat().st_size for file in files),
            change_token=digest(file_token(*files), *files),
        )

    def relation(self, path: TablePath) -> Node:
        where = self._paths[path[0]]
        if where.is_dir():
            return read_function("read_parquet", self._pattern(path[0]), union_by_name=True)
        # DuckDB would take a folder named key=value, anywhere above the file, for a column.
        options = {"hive_partitioning": False} if "=" in str(where) else {}
        return read_function("read_parquet", self._pattern(path[0]), **options)

    def left_out(self, table: str) -> list[Path]:
        return self._datasets[table].others if table in self._datasets else []

    def _pattern(self, table: str) -> Operand:
        where = self._paths[table]
        return self._datasets[table].paths(where) if table in self._datasets else literal_path(where)


@dataclass(frozen=True)
class Dataset:
    """A folder's Parquet files, as Spark, Hive and Athena count them: whatever their ending, unless they are hidden."""

    files: list[Path]
    others: list[Path]
    """Files that aren't Parquet."""
    patterns: list[str]
    """They fit just `files`, from the folder, and name no partition's value."""

    @classmethod
    def of(cls, folder: Path) -> "Dataset":
        files: list[Path] = []
        others: list[Path] = []
        by_place: dict[str, list[Path]] = defaultdict(list)
        for file in sorted(folder.rglob(_VISIBLE)):
            *parents, _ = file.relative_to(folder).parts
            if file.is_file() and not any(map(is_hidden, parents)):
                by_place["".join(re.sub("=.*", "=*", literal_path(Path(each))) + "/" for each in parents)].append(file)
                (files if file.suffix == ".parquet" or _is_parquet(file) else others).append(file)
        if files == sorted(folder.glob(_PARTS)):
            return cls(files, others, [_PARTS])
        patterns: set[str] = set()
        unwanted = set(others)
        for place, there in by_place.items():
            parts = [file for file in there if file not in unwanted]
            names = (f"{_VISIBLE}.parquet" if f.suffix == ".parquet" else literal_path(Path(f.name)) for f in parts)
            patterns.update(place + name for name in ([_VISIBLE] if parts == there else names))
        return cls(files, others, sorted(patterns))

    @classmethod
    def of_parts(cls, folder: Path, parts: Sequence[Path]) -> "Dataset":
        """Some of a folder's files: by one pattern if that fits just them, so that a finding's query stays short."""
        names = [literal_path(part.relative_to(folder)) for part in parts]
        pattern = "/".join(re.sub(r"\d(?:.*\d)?", "*", each) for each in Path(names[0]).parts)
        return cls(list(parts), [], [pattern] if len(parts) > 1 and set(folder.glob(pattern)) == set(parts) else names)

    def paths(self, folder: Path) -> Node:
        """What DuckDB's readers take for these files."""
        patterns = [sql.literal(f"{literal_path(folder)}/{each}") for each in self.patterns]
        return patterns[0] if len(patterns) == 1 else exp.Array(expressions=patterns)


def is_hidden(name: str) -> bool:
    """As a job's `_temporary` and `.staging` folders are, and the partition `_day=1` isn't."""
    return name.startswith(".") or (name.startswith("_") and "=" not in name)


def _is_parquet(file: Path) -> bool:
    with file.open("rb") as raw:
        return raw.read(4) == b"PAR1"


def readable(name: str) -> str:
    """A file name as UTF-8 text, also under a locale in which Python couldn't decode it."""
    return os.fsencode(name).decode(errors="replace")


def literal_path(path: Path) -> str:
    """DuckDB takes every path for a glob, so `sales[1].csv` would read `sales1.csv`."""
    return re.sub(r"([*?\[])", r"[\1]", readable(str(path)))


def read_function(function: str, pattern: Operand, **options: Operand) -> Node:
    named = (exp.EQ(this=exp.Var(this=name), expression=sql.literal(value)) for name, value in options.items())
    return exp.Table(this=call(function, pattern, *named))


def spill_to(connection: duckdb.DuckDBPyConnection, folder: Path) -> duckdb.DuckDBPyConnection:
    """What doesn't fit in memory would otherwise be written beside the database, or in the working folder."""
    connection.execute("SET temp_directory = ?", [str(folder / f"spill-{id(connection)}")])
    return connection
