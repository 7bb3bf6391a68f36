"""Snowflake's tables and columns, from INFORMATION_SCHEMA. Each query there is slow, and wakes a warehouse."""

import re
import time
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.warehouse import Row, Warehouse
from year_profiler.errors import QueryAbortedError, QueryError
from year_profiler.records.source import Column, ColumnKind, TablePath

KEPT_SECONDS = 300
"""A long run lists a schema again, so that it plans no table by columns and sizes that are hours old."""

# An allow-list: one unsupported aggregate fails a whole statement, so any other type gets counts only.
_KINDS: dict[str, ColumnKind] = {
    "NUMBER": "decimal",
    "FLOAT": "float",
    "TEXT": "text",
    "BOOLEAN": "boolean",
    "DATE": "date",
    "TIME": "time",
    "TIMESTAMP_NTZ": "timestamp",
    "TIMESTAMP_LTZ": "zoned",
    "TIMESTAMP_TZ": "zoned",
}
_TIMED_OUT = ("604", "630")
_COLUMN_FIELDS = (
    "ORDINAL_POSITION",
    "COLUMN_NAME",
    "DATA_TYPE",
    "NUMERIC_PRECISION",
    "NUMERIC_SCALE",
    "CHARACTER_MAXIMUM_LENGTH",
    "IS_NULLABLE",
)


class ListedTable(NamedTuple):
    """A row of TABLES, under the names of its columns there."""

    table_type: str
    row_count: int | None
    bytes: int | None
    clustering_key: str | None
    created: object
    last_ddl: object
    is_iceberg: str | None
    is_hybrid: str | None

    @property
    def is_view(self) -> bool:
        return "VIEW" in self.table_type

    @property
    def changes_by_commits(self) -> bool:
        """The files of an external or Iceberg table can change with none, and a hybrid table's aren't sure to show."""
        return self.table_type == "BASE TABLE" and "YES" not in (self.is_iceberg, self.is_hybrid)


class _Schema(NamedTuple):
    listed_at: float
    tables: dict[str, list[Row]]


class Listing:
    """With `by_schema`, the first question about a table lists its whole schema, and the answer is kept."""

    def __init__(self, warehouse: Warehouse, *, by_schema: bool) -> None:
        self._warehouse, self._by_schema = warehouse, by_schema
        self._kept: dict[tuple[str, ...], _Schema] = {}
        self._too_large: set[tuple[str, ...]] = set()

    def table(self, path: TablePath) -> ListedTable | None:
        """None if there is no such table, or the role can't see it."""
        rows = self._rows("TABLES", [field.upper() for field in ListedTable._fields], path)
        return ListedTable(*rows[0]) if rows else None

    def columns(self, path: TablePath, clustering_key: str | None) -> tuple[Column, ...]:
        clustered = {
            quoted.replace('""', '"') or bare.upper()
            for quoted, bare in re.findall(r'"((?:[^"]|"")+)"|([\w$]+)(?![\w$]*\()', clustering_key or "")
        }
        rows = sorted(map(tuple, self._rows("COLUMNS", _COLUMN_FIELDS, path)))
        return tuple(column_of(*row[1:]).replace(partitions=row[1] in clustered) for row in rows)

    def forget(self, path: TablePath) -> None:
        """The next question about this table goes to Snowflake."""
        for key, schema in self._kept.items():
            if key[1:] == path[:2]:
                schema.tables.pop(path[2], None)

    def _rows(self, view: str, fields: Sequence[str], path: TablePath) -> list[Row]:
        database, schema, table = path
        kept = self._schema(view, fields, database, schema) if self._by_schema else {}
        if not kept.get(table):  # it may be newer than the listing
            where = {"TABLE_SCHEMA": schema, "TABLE_NAME": table}
            kept[table] = information(self._warehouse, database, view, fields, where)
        return kept[table]

    def _schema(self, view: str, fields: Sequence[str], database: str, schema: str) -> dict[str, list[Row]]:
        key, now = (view, database, schema), time.monotonic()
        self._kept = {each: kept for each, kept in self._kept.items() if now - kept.listed_at < KEPT_SECONDS}
        if key not in self._kept:
            tables: dict[str, list[Row]] = defaultdict(list)
            for table, *row in self._list(key, ["TABLE_NAME", *fields]):
                tables[table].append(row)
            self._kept[key] = _Schema(time.monotonic(), tables)
        return self._kept[key].tables

    def _list(self, key: tuple[str, str, str], fields: Sequence[str]) -> list[Row]:
        """Snowflake refuses a query that would list too much. Such a schema is then asked table by table."""
        view, database, schema = key
        if key not in self._too_large:
            try:
                return information(self._warehouse, database, view, fields, {"TABLE_SCHEMA": schema})
            except QueryError as error:
                if isinstance(error, QueryAbortedError) and error.code not in _TIMED_OUT:
                    raise
                self._too_large.add(key)
        return []


def information(
    warehouse: Warehouse, database: str, view: str, fields: Sequence[str], equal: dict[str, str]
) -> list[Row]:
    """The rows of a view of INFORMATION_SCHEMA whose columns have the values in `equal`."""
    source = exp.Table(
        this=exp.to_identifier(view), db=exp.to_identifier("INFORMATION_SCHEMA"), catalog=sql.name(database)
    )
    where = [sql.equal(sql.column(name), value) for name, value in ({"TABLE_CATALOG": database} | equal).items()]
    return warehouse.run(sql.select([sql.column(name) for name in fields], source, where=where))


def column_of(name: str, data_type: str, precision: int, scale: int, length: int | None, nullable: str) -> Column:
    kind = "integer" if data_type == "NUMBER" and not scale else _KINDS.get(data_type, "other")
    shown = {"NUMBER": f"NUMBER({precision},{scale})", "TEXT": f"VARCHAR({length})" if length else "VARCHAR"}
    return Column(name=name, data_type=shown.get(data_type, data_type), kind=kind, nullable=nullable != "NO")
