"""DuckDB, the embedded engine."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.connect import existing_file
from year_profiler.engines.dialect import DatePart, Dialect
from year_profiler.engines.duckdb_documents import DuckDBDocuments
from year_profiler.engines.engine import Engine
from year_profiler.engines.sql import Node, call
from year_profiler.engines.warehouse import Row, Warehouse
from year_profiler.errors import InputError, NoRoomError, QueryError
from year_profiler.records.job import Sample
from year_profiler.records.source import Column, ColumnKind, ForeignKey, TableInfo, TablePath
from year_profiler.scratch import SET_TMPDIR, lack_of_room

_INTEGERS = ("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT")
_KINDS: dict[str, ColumnKind] = {
    **dict.fromkeys((*_INTEGERS, *(f"U{signed}" for signed in _INTEGERS)), "integer"),
    **dict.fromkeys(("FLOAT", "DOUBLE"), "float"),
    **dict.fromkeys(("VARCHAR", "ENUM", "UUID"), "text"),
    **dict.fromkeys(("TIMESTAMP", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS"), "timestamp"),
    "TIMESTAMP WITH TIME ZONE": "zoned",
    "DECIMAL": "decimal",
    "BOOLEAN": "boolean",
    "DATE": "date",
    "TIME": "time",
}
_SEED = 1
_TABLES_IN_CACHE = 20


class DuckDBDialect(Dialect):
    name = "duckdb"
    max_grouping_sets = 1000
    rewrites_trees = False
    documents = DuckDBDocuments()
    samples_blocks_cheaply = branches_cheaply = True
    slow_number_kinds = ("decimal",)

    def local_time(self, value: Node, zone: str) -> Node:
        return call("TIMEZONE", zone, value)

    def date_part(self, part: DatePart, value: Node) -> Node:
        return call(part, value)

    def parse_date(self, text: Node, date_format: str) -> Node:
        return call("TRY_STRPTIME", text, date_format)

    def from_epoch(self, seconds: Node, zone: str) -> Node:
        if zone == "UTC":  # far cheaper than a conversion between zones
            return call("EPOCH_MS", sql.op(seconds, exp.Mul, 1000))
        return super().from_epoch(seconds, zone)

    def prepared(self, value: Node, column: Column) -> Node:
        return sql.cast(value, "TEXT") if column.kind == "text" and column.data_type != "VARCHAR" else value

    def midnight(self, day: date, column: Column, zone: str) -> Node:
        if column.data_type == "TIMESTAMP_NS":  # it spans only these years, and a comparison with another would fail
            day = min(max(day, date(1678, 1, 1)), date(2262, 1, 1))
        return super().midnight(day, column, zone)

    def cast(self, value: sql.Operand, data_type: str) -> Node:
        """sqlglot parses a type's name anew for each cast that it writes for DuckDB."""
        return call("CAST", exp.Alias(this=sql.literal(value), alias=exp.Var(this=data_type)))

    def with_all_digits(self, number: Node) -> Node:
        return self.cast(number, "TEXT")

    def has_fraction(self, number: Node) -> Node:
        return sql.op(self.to_double(number), exp.NEQ, call("FLOOR", self.to_double(number)))

    def estimate_median(self, value: Node) -> Node:
        return call("APPROX_QUANTILE", self.to_double(value), 0.5)

    def quantiles(self, value: Node, shares: Sequence[float]) -> Node:
        return call("UNNEST", call("QUANTILE_DISC", value, call("LIST_VALUE", *shares)))

    def is_among(self, value: Node, options: Sequence[sql.Operand]) -> Node:
        return sql.any_of(*(sql.equal(value, option) for option in options))  # IN becomes a join, at thrice the cost

    def log_to_sum(self, number: Node) -> Node:
        return self.log(sql.op(call("ABS", number), exp.Add, self.cast(sql.equal(number, 0), "INT")))

    def count_if(self, condition: Node) -> Node:
        return call("COUNT_IF", condition)

    def fingerprint(self, values: Sequence[tuple[Node, Column]]) -> Node:
        return call("HASH", *(_hashable(value, column) for value, column in values))

    def row_position(self, *, is_stored: bool) -> Node:
        return call("HASH", sql.column("rowid") if is_stored else sql.over(call("ROW_NUMBER"), []))

    def is_finite(self, value: Node) -> Node:
        return call("ISFINITE", value)

    def is_blank(self, text: Node) -> Node:
        # TRIM copies every text, while the comparison rules out nearly all by their first byte.
        return sql.when(sql.op(text, exp.LT, "!"), call("REGEXP_FULL_MATCH", text, r"\p{Zs}*"), False)

    def replace_all(self, text: Node, pattern: str, replacement: str) -> Node:
        return call("REGEXP_REPLACE", text, pattern, replacement, "g")

    def sampled(self, relation: Node, percent: float, sample: Sample, *, is_table: bool) -> Node:
        rows = sql.select([exp.Star()], relation)
        method = exp.Var(this=sample.method if is_table else "BERNOULLI")
        rows.set("sample", exp.TableSample(method=method, percent=sql.literal(percent), seed=sql.literal(_SEED)))
        return rows


def connect(path: Path | None = None) -> duckdb.DuckDBPyConnection:
    """A connection that never writes to `path` and never downloads an extension. In memory without a path."""
    config: dict[str, str | bool | int | float | list[str]] = {"autoinstall_known_extensions": False}
    try:
        connection = duckdb.connect(str(path or ":memory:"), read_only=path is not None, config=config)
    except duckdb.Error as error:
        remedy = "Close the program that has it open." if "lock" in str(error) else "Check that it is a DuckDB file."
        raise InputError(f"Can't open {path}: {str(error).splitlines()[0]} {remedy}") from None
    connection.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
    with suppress(duckdb.Error):  # it copies all rows for each grouping set, and older releases don't have it
        connection.execute("SET disabled_optimizers = 'grouping_sets'")
    return connection


def file_token(*paths: Path) -> str:
    """Changes when any of the files does."""
    stats = (path.stat() for path in paths if path.exists())
    return ",".join(f"{stat.st_size}:{stat.st_mtime_ns}" for stat in stats)


class DuckDB(Engine):
    dialect = DuckDBDialect()

    def open_url(self, url: Any) -> Warehouse:
        file = existing_file(url)
        return DuckDBWarehouse(connect(file), file)


class DuckDBWarehouse(Warehouse):
    engine = DuckDB()
    connection: duckdb.DuckDBPyConnection

    def __init__(self, connection: duckdb.DuckDBPyConnection, file: Path | None = None) -> None:
        super().__init__(connection)
        self._file, self._inspected = file, 0

    def hold(self, table: TableInfo) -> bool:
        """A transaction doesn't hold the files that it reads, such as Parquet."""
        self.connection.begin()
        self._in_transaction = True
        return self._file is not None

    def release(self) -> None:
        if self._in_transaction:
            self._in_transaction = False
            with suppress(duckdb.Error):  # the next statement tells of a broken database
                self.connection.rollback()

    def list_tables(self) -> dict[str, TablePath]:
        listed = (row for kind in ("table", "view") for row in self._catalog(kind, "schema_name", f"{kind}_name"))
        paths = sorted(_path(schema, name) for schema, name in listed)
        return {".".join(path): path for path in paths}

    def inspect(self, path: TablePath) -> TableInfo:
        self._inspected += 1
        if self._file and self._inspected % _TABLES_IN_CACHE == 0:
            self._drop_cache()
        where = dict(zip(("schema_name", "table_name"), ("main", *path)[-2:], strict=True))
        sizes = self._catalog("table", "estimated_size", **where)
        columns = self._describe(self.relation(path))
        if not sizes:  # a view may read other files, so the database file's token says nothing of it
            planned = self._planned_rows(self.relation(path))
            return TableInfo(path=path, columns=columns, is_view=True, row_estimate=planned)
        token = file_token(self._file, Path(f"{self._file}.wal")) if self._file else None
        return TableInfo(path=path, columns=columns, row_estimate=sizes[0][0], change_token=token)

    def inspect_query(self, query: exp.Query) -> TableInfo:
        columns = self._describe(sql.select([exp.Star()], query))
        return TableInfo(path=(), columns=columns, is_view=True, row_estimate=self._planned_rows(query))

    def foreign_keys(self, path: TablePath) -> list[ForeignKey]:
        schema, table = ("main", *path)[-2:]
        wanted = {"schema_name": schema, "table_name": table, "constraint_type": "FOREIGN KEY"}
        where = [sql.equal(sql.column(name), value) for name, value in wanted.items()]
        where.append(sql.equal(sql.column("database_name"), call("CURRENT_DATABASE")))
        outputs = list(map(sql.column, ("constraint_column_names", "referenced_table", "referenced_column_names")))
        return [
            ForeignKey(columns=columns, parent=_path(schema, parent), parent_columns=theirs)
            for columns, parent, theirs in self.run(sql.select(outputs, call("duckdb_constraints"), where=where))
        ]

    def view_definitions(self) -> dict[TablePath, str]:
        return {
            _path(schema, name): text for schema, name, text in self._catalog("view", "schema_name", "view_name", "sql")
        }

    def close(self) -> None:
        self.connection.close()

    def _drop_cache(self) -> None:
        """DuckDB keeps the blocks of every table that it has read, until a lower limit makes it let go of them."""
        with suppress(duckdb.Error):
            self.connection.execute("SET memory_limit = '16MB'")
        self.connection.execute("RESET memory_limit")

    def _planned_rows(self, rows: Node) -> int | None:
        """The most rows that the planner expects in any step of a view or a query."""
        with suppress(QueryError):
            query = self.dialect.render(sql.select([exp.Star()], rows))
            plan = self.run(exp.Var(this=f"EXPLAIN (FORMAT JSON) {query}"))[0][1]
            return max(map(int, re.findall(r'"Estimated Cardinality": "?(\d+)', plan)), default=None)
        return None

    def _describe(self, relation: Node) -> tuple[Column, ...]:
        is_plain_table = isinstance(relation, exp.Table) and isinstance(relation.this, exp.Identifier)
        subject = relation if is_plain_table else sql.select([exp.Star()], relation)
        return tuple(
            Column(name=name, data_type=_shown(data_type), kind=_kind(data_type), nullable=nullable != "NO")
            for name, data_type, nullable, *_ in self.run(exp.Describe(this=subject))
        )

    def _catalog(self, kind: str, *outputs: str, **equal: str) -> list[Row]:
        where = [
            sql.equal(sql.column("database_name"), call("CURRENT_DATABASE")),
            sql.negate(sql.column("internal")),
            *(sql.equal(sql.column(name), value) for name, value in equal.items()),
        ]
        return self.run(sql.select([sql.column(name) for name in outputs], call(f"duckdb_{kind}s"), where=where))

    def _fetch(self, text: str) -> list[Row]:
        return self._execute(lambda: list(self.connection.execute(text).fetchall()))

    def _fetch_columns(self, text: str) -> list[Row]:
        """A Python object for each number would cost more than the scan of a small table."""
        return list(map(_unmasked, self._execute(lambda: list(self.connection.execute(text).fetchnumpy().values()))))

    def _execute(self, fetch: Callable[[], list[Any]]) -> list[Any]:
        try:
            return self._await(fetch, self.connection.interrupt, self.timeout_seconds)
        except (duckdb.Error, QueryError) as error:
            # It has no savepoints. If rows were written meanwhile, the later statements' counts tell.
            if self._in_transaction:
                with suppress(duckdb.Error):  # the first error says more
                    self.connection.rollback().begin()
            _raise_if_out_of_room(error)
            raise

    def _aborts(self, error: Exception) -> bool:
        return isinstance(error, duckdb.ConnectionException | duckdb.IOException | duckdb.FatalException)


def _unmasked(column: Any) -> Any:
    if not np.ma.isMaskedArray(column) or not column.mask.any():
        return np.ma.getdata(column)
    is_short = column.dtype.kind == "f" or (column.dtype.kind in "iu" and column.dtype.itemsize < 8)
    return np.where(column.mask, np.array(np.nan if is_short else None), column.data)


def _hashable(value: Node, column: Column) -> Node:
    """DuckDB gives one hash to a 128-bit 0 and -1, to NULL and an empty list, and to texts that collate alike."""
    if column.kind == "other" or re.match(r"U?HUGEINT|DECIMAL\((19|[23]\d),", column.data_type):
        return sql.cast(value, "TEXT")
    return sql.op(value, exp.Collate, sql.column("C")) if column.kind == "text" else value


def _path(schema: str, name: str) -> TablePath:
    return (name,) if schema == "main" else (schema, name)


def _shown(data_type: str) -> str:
    # An enum's type spells out its values, which may be sensitive.
    return re.sub(r"ENUM\((?:'(?:[^']|'')*'(?:, )?)*\)", "ENUM", data_type)


def _kind(data_type: str) -> ColumnKind:
    if data_type.endswith("]"):
        return "other"
    kind = _KINDS.get(data_type.split("(")[0], "other")
    return "integer" if kind == "decimal" and data_type.endswith(",0)") else kind


def _raise_if_out_of_room(error: Exception) -> None:
    if not isinstance(error, duckdb.OperationalError | duckdb.FatalException):
        return
    # DuckDB stops spilling by itself when it has filled nine tenths of the free space.
    if cause := "It is full" if "max_temp_directory_size" in str(error) else lack_of_room(error):
        raise NoRoomError(f"DuckDB can't write to the temporary folder: {cause}. {SET_TMPDIR}") from None
