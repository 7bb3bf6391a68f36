"""Snowflake, through a connection of its own driver.

The tag and the timeout travel with each statement, so the session stays as it was. Text is compared byte by byte,
whatever its collation. Types that lack an aggregate get null counts only, because one such aggregate would fail the
whole statement.

A table's change token holds its last commit, its creation, its last DDL and the session's roles. A new grant or
policy body can change what is read and leave the token as it was, which is one reason for `fullPassDays`. A schema
takes two statements to list, and one for its declared keys. A table takes one for its token and two to try time
travel, and those need no running warehouse.
"""

import json
import os
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.engine import Engine
from year_profiler.engines.snowflake_dialect import SnowflakeDialect
from year_profiler.engines.snowflake_keys import ImportedKeys
from year_profiler.engines.snowflake_listing import ListedTable, Listing, column_of, information
from year_profiler.engines.snowflake_views import planned_size, shown_views, view_sources
from year_profiler.engines.sql import Node, call
from year_profiler.engines.time_travel import TimeTravelWarehouse
from year_profiler.engines.warehouse import CLIENT_GRACE_SECONDS, QUERY_TAG, Row, Warehouse
from year_profiler.errors import InputError, QueryAbortedError, QueryError
from year_profiler.records.base import digest
from year_profiler.records.source import ForeignKey, TableInfo, TablePath

# An internal error, cancelled, no warehouse, timed out, no such object, no privilege, over the monitor's quota.
_ABORTING_ERRORS = {603, 604, 606, 630, 2003, 3001, 90073}
_DRIVER_ERRORS = range(250_000, 400_000)
# No answer, a closed connection, a failed request, and a session that has ended or expired.
_DISCONNECTS = {250001, 250002, 250003, 390104, 390111, 390112, 390114}


class Snowflake(Engine):
    dialect = SnowflakeDialect()
    has_case_sensitive_names = has_cortex = records_lineage = logs_schema_changes = tokens_expire = True
    has_search_path = partitions_give_years = False
    usual_zone = "America/Los_Angeles"

    def open_url(self, url: Any) -> Warehouse:
        """With a user, the host is the account. Without one, it names an entry of Snowflake's connections.toml."""
        # At login the driver otherwise probes cloud metadata addresses, and AWS with any credentials it finds.
        os.environ.setdefault("SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "true")
        from snowflake.connector import connect
        from snowflake.connector.config_manager import CONFIG_MANAGER
        from snowflake.connector.connection import DEFAULT_CONFIGURATION

        arguments: dict[str, Any] = dict(zip(("database", "schema"), (url.database or "").split("/"), strict=False))
        if url.username:
            account = (url.host or "").removesuffix(".snowflakecomputing.com")
            arguments |= {"account": account, "user": url.username, "password": url.password, "port": url.port}
        else:
            arguments["connection_name"] = url.host or CONFIG_MANAGER["default_connection_name"]
        arguments = {key: value for key, value in arguments.items() if value}
        for key, text in url.query.items():
            default, types = DEFAULT_CONFIGURATION.get(key, (None, str))
            arguments[key] = _typed(text, (type(default), *(types if isinstance(types, tuple) else [types])))
        login = partial(connect, **arguments)
        return SnowflakeWarehouse(login(), login, owned=True, lasts_one_run=True)

    def borrow(self, pool: Any) -> Warehouse:
        return SnowflakeWarehouse(pool.raw_connection(), pool.raw_connection, owned=True, lasts_one_run=True)


class SnowflakeWarehouse(TimeTravelWarehouse):
    """The tag and the timeout go with each statement, so a borrowed session stays as it was."""

    engine = Snowflake()

    def __init__(
        self,
        connection: Any,
        reopen: Callable[[], Any] | None = None,
        *,
        owned: bool = False,
        lasts_one_run: bool = False,
    ) -> None:
        """Only a warehouse that is closed with its run keeps listings, so no run starts from an earlier one's."""
        super().__init__(connection, reopen)
        self._owned = owned
        self._listing = Listing(self, by_schema=lasts_one_run)
        self._keys = ImportedKeys(self._show, by_schema=lasts_one_run)
        self._seen_as: dict[TablePath, Row] = {}

    def list_tables(self) -> dict[str, TablePath]:
        database, schema = self.run(sql.select([call("CURRENT_DATABASE"), call("CURRENT_SCHEMA")]))[0]
        if not database:
            raise InputError("The Snowflake connection has no database. Name one that the role may use.")
        only = {"TABLE_SCHEMA": schema} if self.connection.schema and schema else {}
        rows = information(self, database, "TABLES", ("TABLE_SCHEMA", "TABLE_NAME"), only)
        paths = sorted((database, *row) for row in rows if row[0].upper() != "INFORMATION_SCHEMA")
        return {".".join(path): path for path in paths}

    def inspect(self, path: TablePath) -> TableInfo:
        state = self._commit_and_roles(path)
        if self._seen_as.get(path, state) != state:
            self._listing.forget(path)
        self._seen_as[path] = state
        listed = self._listing.table(path)
        columns = self._listing.columns(path, listed.clustering_key) if listed else ()
        if not listed or not columns:
            raise QueryAbortedError(f"{'.'.join(path)} doesn't exist, or the role has no SELECT on it.", "2003")
        rows, size = listed.row_count, listed.bytes
        if listed.is_view and rows is None:
            rows, size = planned_size(self, self._listing, sql.table(path))
        return TableInfo(
            path=path,
            columns=columns,
            is_view=listed.is_view,
            row_estimate=rows,
            size_bytes=size,
            change_token=self._change_token(path, listed, state),
        )

    def inspect_query(self, query: exp.Query) -> TableInfo:
        from snowflake.connector.constants import FIELD_ID_TO_NAME

        def describe() -> Any:
            with self.connection.cursor() as cursor:
                return cursor.describe(self.dialect.render(query), _statement_params=self._statement_parameters())

        described = self._ask(describe)
        type_names = {"FIXED": "NUMBER", "REAL": "FLOAT"}
        columns = []
        for field in described:
            wire_type = FIELD_ID_TO_NAME[field.type_code]
            data_type = type_names.get(wire_type, wire_type)
            columns.append(column_of(field.name, data_type, field.precision, field.scale, field.internal_size, "YES"))
        rows, size = planned_size(self, self._listing, query)
        return TableInfo(path=(), columns=tuple(columns), is_view=True, row_estimate=rows, size_bytes=size)

    def column_names(self, path: TablePath) -> list[str]:
        return [column.name for column in self._listing.columns(path, None)] or super().column_names(path)

    def foreign_keys(self, path: TablePath) -> list[ForeignKey]:
        return self._keys.of(path)

    def row_stamp(self, table: TableInfo) -> Node | None:
        """Only its owner can switch it on. Planning a query on it tells, and needs no running warehouse."""
        if table.is_view or table.change_token is None:
            return None
        stamp = call("DATE_PART", exp.Var(this="EPOCH_NANOSECOND"), exp.Var(this="METADATA$ROW_LAST_COMMIT_TIME"))
        try:
            self._compile(self._at_moment(sql.select([stamp], self.relation(table.path))))
        except QueryAbortedError:
            raise
        except QueryError:
            return None
        return stamp

    def view_definitions(self) -> dict[TablePath, str]:
        database = self.run(sql.select([call("CURRENT_DATABASE")]))[0][0]
        return shown_views(self._show, database) if database else {}

    def close(self) -> None:
        if self._owned:
            self.connection.close()

    def _show(self, command: str) -> list[dict[str, Any]]:
        """By the names of its columns, since Snowflake adds others without notice."""
        from snowflake.connector import DictCursor

        if self.tracer:
            self.tracer(command)
        return self._ask(lambda: self._execute(command, DictCursor))

    def _now(self) -> Node:
        return call("DATE_PART", exp.Var(this="EPOCH_MILLISECOND"), call("CURRENT_TIMESTAMP"))

    def _set_moment(self, table: exp.Table, moment: int) -> None:
        if not table.args.get("when"):  # a user's query may name its own
            at = call("TO_TIMESTAMP_LTZ", moment, 3)
            table.set("when", exp.HistoricalData(this="AT", kind="TIMESTAMP", expression=at))

    def _compile(self, query: Node) -> None:
        self.run(sql.select([call("SYSTEM$EXPLAIN_PLAN_JSON", self.dialect.render(query))]))

    def _commit_and_roles(self, path: TablePath) -> Row:
        """Never kept, as it needs no running warehouse. Empty if Snowflake tells no commit."""
        commit = call("SYSTEM$LAST_CHANGE_COMMIT_TIME", self.dialect.render(sql.table(path)))
        try:
            state = self.run(sql.select([commit, call("CURRENT_ROLE"), call("CURRENT_SECONDARY_ROLES")]))[0]
        except QueryError:
            return ()
        return tuple(state) if state[0] else ()

    def _change_token(self, path: TablePath, listed: ListedTable, state: Row) -> str | None:
        """A policy that is attached, or another role, changes what is read with no commit."""
        if not state:
            return None
        if listed.is_view:
            sources = view_sources(self, self._listing, path)
            return None if sources is None else digest(*state, *sources)
        return digest(*state, listed.created, listed.last_ddl) if listed.changes_by_commits else None

    def _statement_parameters(self) -> dict[str, str]:
        return {
            "QUERY_TAG": f"{QUERY_TAG} {json.dumps(self.subject)}"[:2000],
            "STATEMENT_TIMEOUT_IN_SECONDS": str(self.timeout_seconds),
        }

    def _fetch(self, text: str) -> list[Row]:
        return self._execute(text)

    def _execute(self, text: str, *cursor_class: type) -> list[Any]:
        # The driver cancels the query on Ctrl-C in the main thread.
        with self.connection.cursor(*cursor_class) as cursor:
            timeout = self.timeout_seconds + CLIENT_GRACE_SECONDS
            cursor.execute(text, timeout=timeout, _statement_params=self._statement_parameters())
            return list(cursor.fetchall())

    def _aborts(self, error: Exception) -> bool:
        number = getattr(error, "errno", None)
        is_sql_error = type(error).__name__ in ("ProgrammingError", "IntegrityError", "DataError")
        return not is_sql_error or number in _ABORTING_ERRORS or number in _DRIVER_ERRORS

    def _is_disconnect(self, error: Exception) -> bool:
        # The driver raises a request for a new login as an error of its own, around the server's.
        return getattr(getattr(error, "cause", error), "errno", None) in _DISCONNECTS

    def _message(self, error: Exception) -> str:
        # At some log levels the driver adds the query's id, and a skip that quoted it would look new on every run.
        return re.sub(r"\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b:? ?", "", super()._message(error))

    def _code(self, error: Exception) -> str:
        return str(getattr(error, "errno", None) or super()._code(error))


def _typed(text: str, types: tuple[type, ...]) -> Any:
    if bool in types:
        return text.lower() in ("true", "1")
    if int in types and text.isdigit():
        return int(text)
    return float(text) if float in types else text
