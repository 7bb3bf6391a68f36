"""PostgreSQL, through a psycopg2 connection.

A table's scans share one read-only transaction, in which `jit` is off and `work_mem` is at least 64 MB. A
partitioned table is one table. A server before version 14, or Redshift behind the same URL, gets plain SQL.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.connect import open_with_sqlalchemy
from year_profiler.engines.declared_keys import KeyPart, keys_of
from year_profiler.engines.engine import Engine
from year_profiler.engines.plain_postgres import LISTED_ROWS, PlainPostgres, Redshift
from year_profiler.engines.postgres_dialect import PostgresDialect
from year_profiler.engines.warehouse import CLIENT_GRACE_SECONDS, QUERY_TAG, Row, Warehouse
from year_profiler.errors import QueryAbortedError, QueryError, TableChangedError
from year_profiler.records.source import Column, ColumnKind, ForeignKey, TableInfo, TablePath

_OLDEST_SERVER, _TESTS_INPUT, _REDSHIFT = 14_00_00, 16_00_00, 8_00_02
_LOGIN_SECONDS = 30
_KEEPALIVES = {"keepalives_idle": "60", "keepalives_interval": "10", "keepalives_count": "6"}
"""By the system's own, a connection that a firewall drops in silence would be noticed after two hours."""

_KINDS: dict[str, ColumnKind] = {
    **dict.fromkeys(("int2", "int4", "int8"), "integer"),
    **dict.fromkeys(("float4", "float8"), "float"),
    **dict.fromkeys(("text", "varchar", "bpchar", "name", "citext", "uuid", "enum"), "text"),
    **dict.fromkeys(("numeric", "money"), "decimal"),
    "bool": "boolean",
    "date": "date",
    "timestamp": "timestamp",
    "timestamptz": "zoned",
    "time": "time",
}
# The connection, its login, a lack of disk or memory, a cancellation or shutdown, a lock, and a missing table.
_ABORTING_STATES = ("08", "28", "53", "57", "58", "55P03", "40", "25", "42P01", "3F000")

_BASE_TYPE = """CASE WHEN COALESCE(b.typtype, t.typtype) = 'e' THEN 'enum'
                ELSE CAST(COALESCE(b.typname, t.typname) AS TEXT) END"""
_RELATIONS = "pg_catalog.pg_class AS c JOIN pg_catalog.pg_namespace AS n ON n.oid = c.relnamespace"
_USER_SCHEMA = "n.nspname <> 'information_schema' AND n.nspname !~ '^pg_'"
_TABLES = f"""
    SELECT CURRENT_DATABASE(), n.nspname, c.relname FROM {_RELATIONS}
    WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition AND {_USER_SCHEMA}
      AND HAS_SCHEMA_PRIVILEGE(n.oid, 'USAGE') AND HAS_ANY_COLUMN_PRIVILEGE(c.oid, 'SELECT')
    ORDER BY n.nspname, c.oid"""
_VIEWS = f"""
    SELECT CURRENT_DATABASE(), n.nspname, c.relname, PG_GET_VIEWDEF(c.oid) FROM {_RELATIONS}
    WHERE c.relkind IN ('v', 'm') AND {_USER_SCHEMA}"""
_COLUMNS = f"""
    SELECT c.oid, c.relkind, a.attname,
           COALESCE(FORMAT_TYPE(b.oid, t.typtypmod), FORMAT_TYPE(a.atttypid, a.atttypmod)),
           {_BASE_TYPE}, NOT a.attnotnull,
           COALESCE(a.attnum = ANY(p.partattrs), FALSE)
    FROM {_RELATIONS}
    JOIN pg_catalog.pg_attribute AS a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
    JOIN pg_catalog.pg_type AS t ON t.oid = a.atttypid
    LEFT JOIN pg_catalog.pg_type AS b ON b.oid = t.typbasetype
    LEFT JOIN pg_catalog.pg_partitioned_table AS p ON p.partrelid = c.oid
    WHERE n.nspname = COALESCE(:namespace, CURRENT_SCHEMA()) AND c.relname = :relation ORDER BY a.attnum"""
# A key to a partitioned table comes again for each partition, as a child of the declared one.
_FOREIGN_KEYS = f"""
    SELECT k.oid, pn.nspname, p.relname, ARRAY_POSITION(k.conkey, a.attnum), a.attname, pa.attname
    FROM {_RELATIONS}
    JOIN pg_catalog.pg_constraint AS k ON k.conrelid = c.oid AND k.contype = 'f' AND k.conparentid = 0
    JOIN pg_catalog.pg_class AS p ON p.oid = k.confrelid
    JOIN pg_catalog.pg_namespace AS pn ON pn.oid = p.relnamespace
    JOIN pg_catalog.pg_attribute AS a ON a.attrelid = c.oid AND a.attnum = ANY(k.conkey)
    JOIN pg_catalog.pg_attribute AS pa ON pa.attrelid = p.oid
     AND pa.attnum = k.confkey[ARRAY_POSITION(k.conkey, a.attnum)]
    WHERE n.nspname = COALESCE(:namespace, CURRENT_SCHEMA()) AND c.relname = :relation ORDER BY k.conname"""
# The table, and its partitions or heirs, such as Timescale's chunks.
# Some keep their rows elsewhere: a foreign table, another kind of storage, and an heir that Timescale has compressed.
_SIZE = f"""
    WITH RECURSIVE parts(oid) AS (
        SELECT CAST(:oid AS OID)
        UNION SELECT i.inhrelid FROM pg_catalog.pg_inherits AS i JOIN parts AS p ON i.inhparent = p.oid)
    SELECT {LISTED_ROWS}, s.bytes,
           COALESCE(m.amname, '') <> 'heap' OR (s.bytes = 0 AND NOT c.relispartition AND NOT c.relhassubclass)
    FROM parts AS p JOIN pg_catalog.pg_class AS c ON c.oid = p.oid
    LEFT JOIN pg_catalog.pg_am AS m ON m.oid = c.relam CROSS JOIN PG_RELATION_SIZE(c.oid) AS s(bytes)
    WHERE c.relkind <> 'p'"""
_GUESSED_STEPS = {
    "Foreign Scan",
    "Custom Scan",
    "Function Scan",
    "Table Function Scan",
    "ProjectSet",
    "Recursive Union",
}
"""The planner has no statistics of their rows."""
_TYPES = f"""
    SELECT t.oid, FORMAT_TYPE(t.oid, NULL), {_BASE_TYPE}
    FROM pg_catalog.pg_type AS t LEFT JOIN pg_catalog.pg_type AS b ON b.oid = t.typbasetype"""
# The tables that we have read, and whose files have come since our snapshot. To it they look empty.
_REWRITTEN = """
    SELECT COUNT(*) FROM pg_catalog.pg_locks AS l LEFT JOIN pg_catalog.pg_class AS c ON c.oid = l.relation
    WHERE l.pid = PG_BACKEND_PID() AND l.locktype = 'relation'
      AND (c.oid IS NULL OR (c.relkind IN ('r', 'm') AND c.relfilenode NOT IN (0, PG_RELATION_FILENODE(c.oid))))"""

# With the default of 4 MB, the planner sorts the table again for each column whose values are counted.
_RAISE_WORK_MEM = """
    SELECT set_config('work_mem', '64MB', true) WHERE pg_size_bytes(current_setting('work_mem')) < 64 * 2^20"""


class Postgres(Engine):
    dialect = PostgresDialect()
    extra = "postgres"
    has_case_sensitive_names = True

    def open_url(self, url: Any) -> Warehouse:
        query = {
            "connect_timeout": os.environ.get("PGCONNECT_TIMEOUT", str(_LOGIN_SECONDS)),
            **_KEEPALIVES,
            **url.query,
        }
        return open_with_sqlalchemy(url.set(drivername="postgresql+psycopg2", query=query))

    def borrow(self, pool: Any) -> Warehouse:
        version = None
        if (pool.dialect.name, pool.dialect.driver) == ("postgresql", "psycopg2"):
            connection = pool.raw_connection()
            if (version := connection.server_version) >= _OLDEST_SERVER:
                return PostgresWarehouse(connection, pool.raw_connection)
            connection.close()
        return (Redshift() if version == _REDSHIFT else PlainPostgres()).borrow(pool)


class PostgresBefore16(Postgres):
    dialect = PostgresDialect(tests_input=False)


class PostgresWarehouse(Warehouse):
    """Statements run in read-only transactions, whose settings end with them. A table's scans share one.

    There is no change token: the server's counters of changed rows lag, and can be reset or switched off.
    """

    def __init__(self, connection: Any, reopen: Callable[[], Any] | None = None) -> None:
        super().__init__(connection, reopen)
        self.engine = Postgres() if connection.server_version >= _TESTS_INPUT else PostgresBefore16()

    def hold(self, table: TableInfo) -> bool:
        def begin() -> list[Row]:
            with self.connection.cursor() as cursor:
                cursor.execute(f"{self._begin}, ISOLATION LEVEL REPEATABLE READ")
            return []

        self._ask(lambda: self._await(begin, self.connection.cancel, self.timeout_seconds))
        self._in_transaction = True
        return True

    def confirm_hold(self) -> None:
        """A TRUNCATE waits for our lock, but one may commit between the snapshot and that lock."""
        if self._catalog(_REWRITTEN)[0][0]:
            raise TableChangedError("replaced")

    def release(self) -> None:
        self._in_transaction = False
        self._roll_back()

    def list_tables(self) -> dict[str, TablePath]:
        paths = [tuple(row) for row in self._catalog(_TABLES)]
        return {".".join(path[2:] if path[1] == "public" else path[1:]): path for path in paths}

    def inspect(self, path: TablePath) -> TableInfo:
        schema, table = (None, *path)[-2:]
        listed = self._catalog(_COLUMNS, namespace=schema, relation=table)
        if not listed:
            raise QueryAbortedError(f"{'.'.join(path)} doesn't exist, or has no columns.", "42P01")
        oid, relation_kind = listed[0][:2]
        columns = tuple(_column(*row[2:]) for row in listed)
        if relation_kind in "vf":
            planned = self._planned_rows(self.relation(path))
            return TableInfo(path=path, columns=columns, is_view=True, row_estimate=planned)
        is_view = relation_kind == "m"
        stored = TableInfo(path=path, columns=columns, is_view=is_view, is_materialized=is_view)
        parts = self._catalog(_SIZE, oid=str(oid))
        if any(is_elsewhere for _, _, is_elsewhere in parts):
            return stored
        is_known = all(rows or not size for rows, size, _ in parts)
        rows, size = (round(sum(part[place] for part in parts)) for place in (0, 1))
        return stored.replace(row_estimate=rows if is_known else None, size_bytes=size)

    def inspect_query(self, query: exp.Query) -> TableInfo:
        text = self.dialect.render(sql.select([exp.Star()], query).limit(0, copy=False))
        fields = self._ask(lambda: self._fetch(text, describe=True))
        wanted = sql.one_of(exp.column("oid", "t"), {field.type_code for field in fields})
        types = {oid: names for oid, *names in self.run(sql.template(_TYPES, "postgres").where(wanted))}  # type: ignore[attr-defined]
        columns = tuple(_column(field.name, *types[field.type_code]) for field in fields)
        return TableInfo(path=(), columns=columns, is_view=True, row_estimate=self._planned_rows(query))

    def column_names(self, path: TablePath) -> list[str]:
        schema, table = (None, *path)[-2:]
        listed = self._catalog(_COLUMNS, namespace=schema, relation=table)
        return [row[2] for row in listed] or super().column_names(path)

    def foreign_keys(self, path: TablePath) -> list[ForeignKey]:
        schema, table = (None, *path)[-2:]
        listed = self._catalog(_FOREIGN_KEYS, namespace=schema, relation=table)
        return keys_of(KeyPart(row[0], (*path[:-2], *row[1:3]), *row[3:]) for row in listed)

    def relation(self, path: TablePath) -> sql.Node:
        return sql.table(path[-2:])

    def view_definitions(self) -> dict[TablePath, str]:
        views = self._catalog(_VIEWS)
        self._undo_statement()  # it has locked every table beneath a view
        return {tuple(row[:3]): row[3] for row in views}

    def close(self) -> None:
        self.connection.close()

    def _planned_rows(self, rows: sql.Node) -> int | None:
        """The most that the planner expects in any step. What can't be planned will say why when it is read."""
        with suppress(QueryError):
            query = self.dialect.render(sql.select([exp.Star()], rows))
            plan = self.run(exp.Var(this=f"EXPLAIN (FORMAT JSON) {query}"))[0][0][0]["Plan"]
            if _GUESSED_STEPS.isdisjoint(step["Node Type"] for step in _steps(plan)):
                return max(int(step["Plan Rows"]) for step in _steps(plan))
        return None

    def _catalog(self, statement: str, **values: str | None) -> list[Row]:
        return self.run(sql.template(statement, "postgres", **values))

    def _fetch(self, text: str, *, describe: bool = False) -> list[Any]:
        seconds = self.timeout_seconds + CLIENT_GRACE_SECONDS
        return self._await(lambda: self._execute(text, describe=describe), self.connection.cancel, seconds)

    def _execute(self, text: str, *, describe: bool = False) -> list[Any]:
        settings = {
            "statement_timeout": str(min(self.timeout_seconds * 1000, 2**31 - 1)),
            "application_name": f"{QUERY_TAG} {self.subject}".strip(),
            "standard_conforming_strings": "on",  # our literals count on it
            "DateStyle": "ISO",
            "extra_float_digits": "3",
            "jit": "off",  # compiling hundreds of aggregates takes longer than it saves
        }
        with self.connection.cursor() as cursor:
            try:
                begin = "SAVEPOINT before_statement" if self._in_transaction else self._begin
                local = ", ".join(f"set_config('{name}', %s, true)" for name in settings)
                cursor.execute(f"{begin}; SELECT {local}; {_RAISE_WORK_MEM}", list(settings.values()))
                cursor.execute(text)
                return list(cursor.description if describe else cursor.fetchall())
            except Exception:
                self._undo_statement()
                raise
            finally:
                if not self._in_transaction:
                    self._roll_back()

    @property
    def _begin(self) -> str:
        return "BEGIN READ ONLY" if self.connection.autocommit else "SET TRANSACTION READ ONLY"

    def _undo_statement(self) -> None:
        if self._in_transaction:
            with suppress(Exception):  # a lost connection says so itself
                self.connection.cursor().execute("ROLLBACK TO SAVEPOINT before_statement")

    def _roll_back(self) -> None:
        with suppress(Exception):  # the next statement tells of a lost connection
            self.connection.cursor().execute("ROLLBACK") if self.connection.autocommit else self.connection.rollback()

    def _is_disconnect(self, error: Exception) -> bool:
        return bool(self.connection.closed)

    def _aborts(self, error: Exception) -> bool:
        state = getattr(error, "pgcode", None)
        return state is None or state.startswith(_ABORTING_STATES)

    def _code(self, error: Exception) -> str:
        return getattr(error, "pgcode", None) or super()._code(error)


def _steps(plan: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield plan
    for inner in plan.get("Plans", ()):
        yield from _steps(inner)


def _column(name: str, data_type: str, base_type: str, nullable: bool = True, partitions: bool = False) -> Column:
    kind = "integer" if base_type == "numeric" and data_type.endswith(",0)") else _KINDS.get(base_type, "other")
    return Column(name=name, data_type=data_type, kind=kind, nullable=nullable, partitions=partitions)
