"""Any other database that SQLAlchemy reaches, in plain SQL: counts, ranges, sums and lengths.

ISO dates, months and labels in a text column give the year, but a `yearFormat` for other text can't be read. Epochs
take their day in UTC, whatever `timeZone` says. A `profileQuery` must return the table's own columns.
"""

import re
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from sqlglot import exp
from sqlglot.dialects import Dialects

from year_profiler.engines import sql
from year_profiler.engines.dialect import DatePart, Dialect, EpochPart
from year_profiler.engines.engine import Engine
from year_profiler.engines.sql import Node, call
from year_profiler.engines.warehouse import QUERY_TAG, Row, Warehouse
from year_profiler.errors import ConnectionLostError, QueryError
from year_profiler.records.job import Sample
from year_profiler.records.source import Column, ColumnKind, ForeignKey, TableInfo, TablePath

_SQLGLOT_NAMES = {"teradatasql": "teradata", "exa": "exasol", "impala": "hive"}
_SYSTEM_SCHEMAS = {
    *("information_schema", "sys", "system", "mysql", "performance_schema", "pg_catalog"),
    *("ctxsys", "dvsys", "gsmadmin_internal", "lbacsys", "mdsys", "olapsys", "ordsys", "wmsys", "xdb"),  # Oracle's
    *("syscat", "sysibm", "sysibmadm", "sysstat"),  # Db2's
}
"""They hold thousands of views, and each view's SQL takes a statement."""
_MARCH_2100, _DAYS_FROM_MARCH_1968 = 4_107_542_400, 671
_KINDS: dict[str, ColumnKind] = {
    "bool": "boolean",
    "int": "integer",
    "float": "float",
    "Decimal": "decimal",
    "str": "text",
    "date": "date",
    "datetime": "timestamp",
    "time": "time",
}


class PortableDialect(Dialect):
    """Unlike the others it uses sqlglot's own functions, which sqlglot spells for each engine that it knows."""

    max_grouping_sets = 0
    puts_epochs_in_zones = groups_by_position = False

    def __init__(self, name: str, engine_name: str | None = None) -> None:
        self.name, self._engine_name = name, engine_name
        self.max_outputs = 1000 if name in ("oracle", "") else 1600

    @property
    def engine_name(self) -> str:
        return self._engine_name or self.name

    def render(self, node: Node) -> str:
        statement = node.copy()
        for each in reversed(list(statement.walk())):  # from the leaves up
            if (respelled := self.respelled(each)) is not each:
                statement = respelled if each is statement else statement
                each.replace(respelled)
        return statement.sql(dialect=self.name, copy=False)

    def respelled(self, node: Node) -> Node:
        """A node in the place of one that sqlglot would write in a way that the engine refuses."""
        return node

    def date_part(self, part: DatePart, value: Node) -> Node:
        return sql.cast(super().date_part(part, value), "INT")

    def epoch_part(self, part: EpochPart, seconds: Node, zone: str) -> Node:
        """By arithmetic, which holds up to 2200. The engines' functions differ, and follow the session's zone."""

        def divided(value: Node, divisor: int) -> Node:
            return sql.cast(call("FLOOR", sql.op(self.to_double(value), exp.Div, divisor)), "INT")

        def linear(value: Node, factor: int, offset: int) -> Node:
            return sql.op(value if factor == 1 else sql.op(value, exp.Mul, factor), exp.Add, offset)

        # With a leap day put into 2100, any four years have 1,461 days.
        days = sql.op(divided(seconds, 86_400), exp.Add, divided(seconds, _MARCH_2100))
        if part == "YEAR":
            return linear(divided(linear(days, 4, 2), 1461), 1, 1970)
        # Counted from 1 March, any five months have 153 days.
        since_march = divided(sql.op(linear(days, 4, 4 * _DAYS_FROM_MARCH_1968 + 3), exp.Mod, 1461), 4)
        fifths = linear(since_march, 5, 2)
        if part == "MONTH":
            return linear(sql.op(linear(divided(fifths, 153), 1, 2), exp.Mod, 12), 1, 1)
        return linear(divided(sql.op(fifths, exp.Mod, 153), 5), 1, 1)

    def is_digits(self, text: Node) -> Node:
        for digit in "0123456789":
            text = call("REPLACE", text, digit, "")
        return sql.equal(sql.coalesce(self.length(text), 0), 0)  # in Oracle, an empty text is NULL

    def is_iso_date(self, text: Node) -> Node:
        month_and_day = sql.substring(text, 6, 5)
        is_leap_year = sql.any_of(
            sql.one_of(sql.substring(text, 3, 2), (f"{year:02}" for year in range(4, 100, 4))),
            sql.one_of(sql.substring(text, 1, 4), ("1600", "2000", "2400")),
        )
        return sql.all_of(
            self.is_iso_month(sql.substring(text, 1, 7)),
            sql.one_of(sql.substring(text, 8, 3), (f"-{day:02}" for day in range(1, 32))),
            sql.negate(sql.one_of(month_and_day, ("02-30", "02-31", "04-31", "06-31", "09-31", "11-31"))),
            sql.any_of(sql.op(month_and_day, exp.NEQ, "02-29"), is_leap_year),
        )

    def to_text(self, value: Node, column: Column) -> Node:
        return value  # an engine's own text for a date may not be ISO, so the driver converts it

    def may_be_non_finite(self, column: Column) -> bool:
        return False  # many engines can't write infinity

    def length(self, text: Node) -> Node:
        return exp.Length(this=text)

    def is_blank(self, text: Node) -> Node:
        return sql.equal(sql.coalesce(self.length(exp.Trim(this=text)), self.length(text) * 0), 0)

    def log(self, value: Node) -> Node:
        return exp.Ln(this=value)

    def median(self, value: Node) -> Node | None:
        return None

    def hash(self, values: Sequence[tuple[Node, Column]]) -> Node | None:
        return None

    def bit(self, place: Node) -> Node:
        """Only an hour is asked of it here. Engines agree on neither shifts nor the type of a power."""
        bits = sql.case((sql.literal(hour), 1 << hour) for hour in range(24))
        bits.set("this", place)
        return bits

    def any_bits(self, number: Node) -> Node:
        return call("SUM", exp.Distinct(expressions=[number]))

    def random(self) -> Node:
        return exp.Rand()

    def sampled(self, relation: Node, percent: float, sample: Sample, *, is_table: bool) -> Node:
        return super().sampled(relation, percent, sample, is_table=False)


class PortableEngine(Engine):
    """An engine that takes portable SQL, with a dialect of its own for what it spells otherwise."""

    lacks = frozenset({"median", "top_values", "shapes", "duplicate_rows"})
    kinds: dict[str, ColumnKind] = {}
    """By the name of SQLAlchemy's type, where its Python type says nothing or misleads."""
    size_query: str | None = None
    """Gives the rows and the bytes of the table :relation in the schema :namespace, which is NULL for the default."""

    def borrow(self, pool: Any) -> Warehouse:
        return PortableWarehouse(pool, self)

    def limited(self, text: str, seconds: int) -> list[str]:
        """What to send for a statement, so that the server ends it on time even if we are gone."""
        return [text]


class Portable(PortableEngine):
    """Any other engine, as sqlglot spells it."""

    def __init__(self, name: str) -> None:
        name = _SQLGLOT_NAMES.get(name, name)
        self.dialect = PortableDialect(name if name in {known.value for known in Dialects} else "")


class PortableWarehouse(Warehouse):
    """No standard has a timeout: when ours is up, the driver is asked to cancel the statement."""

    engine: PortableEngine

    def __init__(self, pool: Any, engine: PortableEngine) -> None:
        super().__init__(pool.connect(), pool.connect)
        self.engine = engine

    def list_tables(self) -> dict[str, TablePath]:
        schema = self.connection.dialect.default_schema_name
        names = [*self._reflect("get_table_names"), *self._views_in(None)]
        return {name: (self._stored(schema), name) if schema else (name,) for name in map(self._stored, names)}

    def inspect(self, path: TablePath) -> TableInfo:
        schema, table = (None, *path)[-2:]
        columns = (
            Column(
                name=self._column_name(field["name"]),
                data_type=self._type_name(field["type"]),
                kind=self.engine.kinds.get(type(field["type"]).__name__) or _kind(field["type"]),
                nullable=field.get("nullable") is not False,
            )
            for field in self._reflect("get_columns", table, schema)
        )
        rows, size = self._size(schema and self._stored(schema), self._stored(path[-1]))
        # What may be a view is taken for one, since its columns may be made from sensitive ones.
        views = _unless_refused(lambda: self._views_in(schema), [path[-1]])
        is_view = self._stored(path[-1]) in map(self._stored, views)
        return TableInfo(path=path, columns=tuple(columns), is_view=is_view, row_estimate=rows, size_bytes=size)

    def column_names(self, path: TablePath) -> list[str]:
        schema, table = (None, *path)[-2:]
        return [self._column_name(field["name"]) for field in self._reflect("get_columns", table, schema)]

    def foreign_keys(self, path: TablePath) -> list[ForeignKey]:
        schema, table = (None, *path)[-2:]
        default = self.connection.dialect.default_schema_name
        keys = []
        for key in self._reflect("get_foreign_keys", table, schema):
            parent = (key["referred_schema"] or (schema and default), key["referred_table"])
            keys.append(
                ForeignKey(
                    columns=tuple(map(self._column_name, key["constrained_columns"])),
                    parent=(*path[:-2], *(self._stored(part) for part in parent if part)),
                    parent_columns=tuple(map(self._column_name, key["referred_columns"])),
                )
            )
        return keys

    def relation(self, path: TablePath) -> Node:
        return sql.table([self._stored(part) for part in path[-2:]])

    def view_definitions(self) -> dict[TablePath, str]:
        default = self.connection.dialect.default_schema_name
        others = (name for name in _unless_refused(partial(self._reflect, "get_schema_names"), []) if name != default)
        definitions: dict[TablePath, str] = {}
        for schema in (default, *(name for name in others if name.lower() not in _SYSTEM_SCHEMAS)):
            for view in _unless_refused(partial(self._views_in, schema), []):
                text = _unless_refused(partial(self._reflect, "get_view_definition", view, schema), "")
                definitions[tuple(self._stored(part) for part in (schema, view) if part)] = str(text or "")
        return definitions

    def close(self) -> None:
        if self._lost_for is None:  # one that is still busy would make us wait
            self.connection.close()

    def _size(self, schema: str | None, table: str) -> tuple[int | None, int | None]:
        """Statistics that say nothing, or that the user may not read, leave the size to a bounded count."""
        if not self.engine.size_query:
            return None, None
        query = sql.template(self.engine.size_query, self.dialect.name, namespace=schema, relation=table)
        listed = _unless_refused(lambda: self.run(query), [])
        rows, size = listed[0] if len(listed) == 1 else (None, None)
        return (int(rows), int(size or 0) or None) if rows else (None, None)

    def _views_in(self, schema: str | None) -> list[str]:
        return [*self._reflect("get_view_names", schema), *self._reflect("get_materialized_view_names", schema)]

    def _reflect(self, method: str, *arguments: str | None) -> Any:
        """Ask SQLAlchemy's inspector. Where the dialect has no such question, the answer is an empty list."""
        from sqlalchemy import inspect

        def ask() -> Any:
            with suppress(NotImplementedError):
                return getattr(inspect(self.connection), method)(*arguments)
            return []

        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of each type that SQLAlchemy doesn't know
            return self._ask(lambda: self._in_time(ask))

    def _in_time(self, ask: Callable[[], Any]) -> Any:
        """Even a question to the catalog may wait for a lock."""
        connection = self.connection

        def fetch() -> Any:
            try:
                return ask()
            finally:
                _roll_back(connection)

        return self._await(fetch, partial(self._cancel, None), self.timeout_seconds)

    def _stored(self, name: str) -> str:
        """SQLAlchemy shows in lower case the names that Oracle and Db2 store in upper case."""
        dialect = self.connection.dialect
        return str(dialect.denormalize_name(name) if dialect.requires_name_normalize else name)

    def _column_name(self, reflected: str) -> str:
        return self._stored(reflected)

    def _type_name(self, column_type: Any) -> str:
        if not hasattr(column_type, "enums"):  # an enum's type spells out its values, which may be sensitive
            with suppress(Exception):
                return str(column_type.compile(self.connection.dialect))
        return type(column_type).__name__.upper()

    def _fetch(self, text: str) -> list[Row]:
        return self._send(f"/* {QUERY_TAG} */ {text}", self._cancel)

    def _send(self, text: str, cancel: Callable[[Any], object]) -> list[Row]:
        """`cancel` gets the cursor."""
        *settings, statement = self.engine.limited(text, self.timeout_seconds)
        connection = self.connection.connection
        cursor = connection.cursor()

        def fetch() -> list[Row]:
            for setting in settings:
                try:
                    cursor.execute(setting)
                except Exception:  # Vertica, for one, takes PostgreSQL's queries but not its settings
                    _roll_back(connection)
            try:
                cursor.execute(statement)
                return [tuple(row) for row in cursor.fetchall()]
            finally:
                _roll_back(connection)

        return self._await(fetch, partial(cancel, cursor), self.timeout_seconds)

    def _cancel(self, cursor: Any) -> None:
        """The standard has no place for it. pymssql keeps it on an inner connection."""
        connection = self.connection.connection.driver_connection
        owners: tuple[Any, ...] = (cursor, connection, getattr(connection, "_conn", None))
        next(owner for owner in owners if hasattr(owner, "cancel")).cancel()

    def _aborts(self, error: Exception) -> bool:
        said = str(error).lower()
        return "timeout" in said or "timed out" in said

    def _is_disconnect(self, error: Exception) -> bool:
        if self.connection.invalidated:  # SQLAlchemy has seen it first
            return True
        return bool(self.connection.dialect.is_disconnect(error, self.connection.connection, None))

    def _message(self, error: Exception) -> str:
        if type(error).__name__ == "NoSuchTableError":
            return f"{error} doesn't exist, or the user may not read it."
        return super()._message(getattr(error, "orig", None) or error)


def _roll_back(connection: Any) -> None:
    """Or it would keep its locks, and a transaction that an error has spoilt."""
    with suppress(Exception):  # some engines have no transactions
        connection.rollback()


def _unless_refused(ask: Callable[[], Any], otherwise: Any) -> Any:
    """A timeout or a lost connection is still raised."""
    try:
        return ask()
    except QueryError as error:
        if isinstance(error, ConnectionLostError) or error.code == "timeout":
            raise
        return otherwise


def _kind(column_type: Any) -> ColumnKind:
    from sqlalchemy import Float

    if isinstance(column_type, Float):  # some drivers hand these over as decimals
        return "float"
    try:
        kind = _KINDS.get(column_type.python_type.__name__, "other")
    except NotImplementedError:
        return "other"
    if kind in ("decimal", "float") and getattr(column_type, "scale", None) == 0:
        return "integer"
    return "zoned" if kind == "timestamp" and getattr(column_type, "timezone", False) else kind


def constant_of(node: Node) -> tuple[str, str] | None:
    """The type's name and the text, if the node casts a constant to a date or a time."""
    if type(node) is exp.Cast and node.this.is_string and re.match(r"\d{4}-\d\d-\d\d|\d\d:\d\d:", node.this.name):
        return (node.to.this.name, node.this.name) if node.to.this in exp.DataType.TEMPORAL_TYPES else None
    return None


def typed_literal(keyword: str, text: str) -> Node:
    """Such as DATE '2019-03-14', which unlike a cast follows no setting of the session and keeps every digit."""
    spelled = re.sub(r"(?<=\d)([+-]\d\d:\d\d)$", r" \1", re.sub("Z$", "+00:00", text)) if ":" in text else text
    return exp.Var(this=f"{keyword} {sql.literal(spelled).sql()}")


def wide_sum(value: Node, column: Column) -> Node:
    """For an engine on which a sum of integers has their type, and overflows it."""
    wide = exp.Cast(this=value, to=exp.DataType.build("DECIMAL(38, 0)"))
    return call("SUM", wide if column.kind == "integer" else value)
