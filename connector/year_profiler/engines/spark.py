"""Spark SQL: on a pyspark session, or on a Databricks SQL warehouse.

A URL's query parameters become Spark settings. Samples are always by row. A date that partitions a table gives the
year, and one that only clusters it doesn't. Nested fields need Spark 4, or Databricks Runtime 15.3.
"""

import re
import uuid
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from itertools import takewhile
from typing import Any

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.dialect import DatePart, Dialect
from year_profiler.engines.documents import Documents
from year_profiler.engines.engine import Engine
from year_profiler.engines.spark_documents import SparkDocuments
from year_profiler.engines.sql import Node, call
from year_profiler.engines.warehouse import CLIENT_GRACE_SECONDS, QUERY_TAG, Row, Warehouse
from year_profiler.errors import QueryError
from year_profiler.records.job import Sample
from year_profiler.records.source import Column, ColumnKind, ForeignKey, TableInfo, TablePath

_KINDS: dict[str, ColumnKind] = {
    **dict.fromkeys(("tinyint", "smallint", "int", "bigint"), "integer"),
    **dict.fromkeys(("float", "double"), "float"),
    **dict.fromkeys(("string", "varchar", "char"), "text"),
    "decimal": "decimal",
    "boolean": "boolean",
    "date": "date",
    "time": "time",
    "timestamp_ntz": "timestamp",
    "timestamp": "zoned",
}
_DIRECTIVES = {"Y": "yyyy", "m": "MM", "d": "dd", "b": "MMM", "B": "MMMM", "H": "HH", "M": "mm", "S": "ss"}
_ABORTING = re.compile(
    r"^\[[A-Z_.]*((VIEW|SCHEMA)_NOT_FOUND|PERMISSION|READ_FILE|TIMEOUT|CANCEL)|timed out|stopped SparkContext"
)
_CONNECTION_ERRORS = re.compile("Network|Connection|Grpc|Request|Retr|^Operational|Interface")
_SESSION_ENDED = re.compile(r"Invalid SessionHandle|INVALID_HANDLE\.SESSION|NO_ACTIVE_SESSION|closed connection")
_SEED = 1
_STORED_RELATION = re.compile(
    r"^[ :+-]*(?:HiveTable)?Relation.*Statistics\(sizeInBytes=([\d.]+(?:E\+\d+)?) (\w+)[^()]*\)$", re.MULTILINE
)
_NAME = r"`(?:[^`]|``)+`|\w+"
_NAMES = rf"(?:{_NAME})(?:[.,] ?(?:{_NAME}))*"
_FOREIGN_KEY = re.compile(rf"FOREIGN KEY \(({_NAMES})\) REFERENCES ({_NAMES}) ?\(({_NAMES})\)")
_UNITS = {unit: 1024**power for power, unit in enumerate(("B", "KiB", "MiB", "GiB", "TiB", "PiB"))}
"""Without EiB, since Spark gives 8 EiB for a size that it doesn't know."""


class SparkDialect(Dialect):
    name = "spark"
    max_grouping_sets = 1000
    has_stack = True  # and GROUPING SETS takes only 64 columns
    documents: Documents | None = SparkDocuments()

    def local_time(self, value: Node, zone: str) -> Node:
        return call("CONVERT_TIMEZONE", call("CURRENT_TIMEZONE"), zone, sql.cast(value, "TIMESTAMPNTZ"))

    def date_part(self, part: DatePart, value: Node) -> Node:
        return call(part, value)

    def parse_date(self, text: Node, date_format: str) -> Node:
        pieces = re.findall("%.|[^%]+", date_format)
        spelled = (
            _DIRECTIVES[piece[1]] if piece[0] == "%" else "'" + piece.replace("'", "''") + "'" for piece in pieces
        )
        return call("TRY_TO_TIMESTAMP", text, "".join(spelled))

    def from_epoch(self, seconds: Node, zone: str) -> Node:
        return self.local_time(call("TIMESTAMP_SECONDS", seconds), zone)

    def is_digits(self, text: Node) -> Node:
        return sql.equal(call("BTRIM", text, "0123456789"), "")  # its LTRIM takes the characters first

    def prepared(self, value: Node, column: Column) -> Node:
        is_collated = column.kind == "text" and "collate" in column.data_type
        return call("COLLATE", value, "UTF8_BINARY") if is_collated else value

    def sum(self, value: Node, column: Column) -> Node:
        # Outside ANSI mode, a sum of BIGINTs would wrap around in silence.
        wide = exp.Cast(this=value, to=exp.DataType.build("DECIMAL(38, 0)"))
        return call("SUM", wide if column.data_type == "bigint" else value)

    def bit(self, place: Node) -> Node:
        return call("SHIFTLEFT", sql.cast(1, "BIGINT"), sql.cast(place, "INT"))

    def join_texts(self, text: Node) -> Node:
        return call("CONCAT_WS", " ", call("COLLECT_LIST", text))

    def fingerprint(self, values: Sequence[tuple[Node, Column]]) -> Node:
        # The hash passes over NULLs, and refuses maps.
        hashable = [sql.cast(value, "TEXT") if column.kind == "other" else value for value, column in values]
        return call("XXHASH64", *hashable, *(sql.is_null(value) for value, _ in values))

    def sampled(self, relation: Node, percent: float, sample: Sample, *, is_table: bool) -> Node:
        return super().sampled(relation, percent, sample, is_table=False)  # TABLESAMPLE reads every row too

    def random(self) -> Node:
        return call("RAND", _SEED)


class Spark3Dialect(SparkDialect):
    documents = None

    @property
    def engine_name(self) -> str:
        return "spark3"


class DatabricksDialect(SparkDialect):
    name = "databricks"


class Spark(Engine):
    dialect = SparkDialect()
    extra = "spark"

    def open_url(self, url: Any) -> Warehouse:
        """With a host, a Spark Connect server. Without one, the session that Spark's own configuration gives."""
        from pyspark.sql import SparkSession

        builder = SparkSession.builder.appName("year-profiler")
        if url.host:
            builder = builder.remote(f"sc://{url.host}:{url.port or 15002}")
        for key, value in url.query.items():
            builder = builder.config(key, value)
        return SparkWarehouse(builder.getOrCreate(), url.database or None, builder.create if url.host else None)


class Spark3(Spark):
    dialect = Spark3Dialect()


class Databricks(Engine):
    dialect = DatabricksDialect()

    def borrow(self, pool: Any) -> Warehouse:
        return DatabricksWarehouse(pool.raw_connection(), pool.raw_connection)


class _SparkSQLWarehouse(Warehouse):
    def __init__(self, connection: Any, schema: str | None = None, reopen: Callable[[], Any] | None = None) -> None:
        super().__init__(connection, reopen)
        self._schema = tuple(schema.replace("/", ".").split(".")) if schema else ()

    def list_tables(self) -> dict[str, TablePath]:
        within = f" IN {self.dialect.render(sql.table(self._schema))}" if self._schema else ""
        listed = self.run(exp.Var(this=f"SHOW TABLES{within}"))
        return {name: (name,) if is_temporary else (*self._schema, name) for _, name, is_temporary in listed}

    def inspect(self, path: TablePath) -> TableInfo:
        rows = self.run(exp.Describe(this=self.relation(path), style="EXTENDED"))
        fields = _until_heading(rows)
        partitions = {row[0] for row in _section(rows, "# Partition Information")[1:]}  # under a line of titles
        details = {row[0]: row[1] for row in _section(rows, "# Detailed Table Information")}
        sizes = {unit: int(n) for n, unit in re.findall(r"(\d+) (bytes|rows)", details.get("Statistics", ""))}
        is_view = details.get("Type", "VIEW") == "VIEW"
        # Delta keeps its size in its log, which the plan has read. Its listed statistics are old, or absent.
        is_listed = "bytes" in sizes and details.get("Provider", "").lower() != "delta"
        size = sizes["bytes"] if is_listed else self._bytes_read(self.relation(path))
        return TableInfo(
            path=path,
            columns=tuple(_column(*row[:2]).replace(partitions=row[0] in partitions) for row in fields),
            is_view=is_view,
            row_estimate=sizes.get("rows") if is_listed else None,
            size_bytes=size,
        )

    def inspect_query(self, query: exp.Query) -> TableInfo:
        fields = self.run(exp.Describe(this=sql.select([exp.Star()], query)))
        columns = tuple(_column(*row[:2]) for row in fields)
        return TableInfo(path=(), columns=columns, is_view=True, size_bytes=self._bytes_read(query))

    def column_names(self, path: TablePath) -> list[str]:
        return [row[0] for row in _until_heading(self.run(exp.Describe(this=self.relation(path))))]

    def foreign_keys(self, path: TablePath) -> list[ForeignKey]:
        """Only some catalogs keep them, such as Unity Catalog."""
        rows = self.run(exp.Describe(this=self.relation(path), style="EXTENDED"))
        details = {row[0]: row[1] for row in _section(rows, "# Detailed Table Information")}
        home, keys = (details.get("Catalog"), details.get("Database")), []
        for found in filter(None, (_FOREIGN_KEY.match(row[1]) for row in _section(rows, "# Constraints"))):
            columns, parent, theirs = map(_names, found.groups())
            parent = (*path[:-1], parent[-1]) if parent[:-1] == home else parent
            keys.append(ForeignKey(columns=columns, parent=parent, parent_columns=theirs))
        return keys

    def _bytes_read(self, relation: Node) -> int | None:
        """The sizes of the tables in its plan. Spark's own estimate of a join is their product, which is of no use."""
        try:
            plan = self.run(exp.Var(this=f"EXPLAIN COST {self.dialect.render(sql.select([exp.Star()], relation))}"))
        except QueryError:
            return None
        sizes = _STORED_RELATION.findall("\n".join(str(row[0]) for row in plan))
        if any(unit not in _UNITS for _, unit in sizes):
            return None
        return round(sum(float(number) * _UNITS[unit] for number, unit in sizes)) or None

    def _aborts(self, error: Exception) -> bool:
        return bool(_CONNECTION_ERRORS.search(type(error).__name__) or _ABORTING.search(self._message(error)))

    def _is_disconnect(self, error: Exception) -> bool:
        is_unreachable = type(error).__name__ in ("RequestError", "RetriesExceeded")
        return is_unreachable or bool(_SESSION_ENDED.search(str(error)))

    def _message(self, error: Exception) -> str:
        return super()._message(Exception(re.split(r"\n(?:==|JVM stacktrace|\tat )|;\n", str(error))[0]))

    def _code(self, error: Exception) -> str:
        named = re.match(r"\[([A-Z_.]+)\]", str(error))
        return named[1] if named else super()._code(error)


class SparkWarehouse(_SparkSQLWarehouse):
    """The session stays open and its settings as they were. Spark has no timeout, so ours cancels the jobs."""

    def __init__(self, connection: Any, schema: str | None = None, reopen: Callable[[], Any] | None = None) -> None:
        super().__init__(connection, schema, reopen)
        self.engine = Spark3() if connection.version.startswith("3.") else Spark()

    def _fetch(self, text: str) -> list[Row]:
        tag, session = f"{QUERY_TAG}-{uuid.uuid4()}", self.connection
        context = None if "connect" in type(session).__module__ else session.sparkContext

        def fetch() -> list[Row]:
            # Both marks belong to this thread alone.
            if context:
                context.setJobGroup(tag, f"{QUERY_TAG} {self.subject}", interruptOnCancel=True)
            else:
                session.addTag(tag)
            return [tuple(row) for row in session.sql(text).collect()]

        cancel = context.cancelJobGroup if context else session.interruptTag
        return self._await(fetch, lambda: cancel(tag), self.timeout_seconds)


class DatabricksWarehouse(_SparkSQLWarehouse):
    """Through a connection of databricks-sql-connector."""

    engine = Databricks()

    def __init__(self, connection: Any, reopen: Callable[[], Any] | None = None) -> None:
        super().__init__(connection, reopen=reopen)
        self._session_timeout: tuple[Any, int] | None = None

    def close(self) -> None:
        self.connection.close()

    def _fetch(self, text: str) -> list[Row]:
        cursor = self.connection.cursor()

        def fetch() -> list[Row]:
            if self._session_timeout != (self.connection, self.timeout_seconds):
                self._session_timeout = self.connection, self.timeout_seconds
                # Only SQL warehouses know this setting. On a cluster, our own timer cancels.
                with suppress(Exception):
                    cursor.execute(f"SET STATEMENT_TIMEOUT = {self.timeout_seconds:d}")
            cursor.execute(f"/* {QUERY_TAG} */ {text}")
            return [tuple(row) for row in cursor.fetchall()]

        with closing(cursor):
            return self._await(fetch, cursor.cancel, self.timeout_seconds + CLIENT_GRACE_SECONDS)


def _until_heading(rows: Sequence[Row]) -> list[Row]:
    """In DESCRIBE's answer, a heading or a spacer has no type."""
    return list(takewhile(lambda row: row[0] and (row[1] or not row[0].startswith("# ")), rows))


def _section(rows: Sequence[Row], heading: str) -> list[Row]:
    return next((_until_heading(rows[at + 1 :]) for at, row in enumerate(rows) if row[0] == heading), [])


def _names(listed: str) -> tuple[str, ...]:
    return tuple(name[1:-1].replace("``", "`") if name[0] == "`" else name for name in re.findall(_NAME, listed))


def _column(name: str, data_type: str) -> Column:
    kind = _KINDS.get(re.split(r"[ (]", data_type)[0], "other")
    return Column(name=name, data_type=data_type, kind="integer" if kind == "decimal" and ",0)" in data_type else kind)
