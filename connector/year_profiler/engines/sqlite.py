"""SQLite: portable SQL, with dates as ISO text and with columns that may hold any type.

Dates are ISO text or numbers. While a table is read, writers wait unless the file is in WAL mode.
"""

import math
import sqlite3
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.connect import existing_file
from year_profiler.engines.declared_keys import KeyPart, keys_of
from year_profiler.engines.dialect import DatePart, Dialect, EpochPart
from year_profiler.engines.duckdb import file_token
from year_profiler.engines.portable import PortableDialect, PortableEngine, PortableWarehouse, constant_of
from year_profiler.engines.sql import Node, call
from year_profiler.engines.sqlite_dates import as_iso_text, digits_of
from year_profiler.engines.warehouse import Row, Warehouse
from year_profiler.errors import QueryError
from year_profiler.records.source import DATES, NUMBERS, Column, ColumnKind, ForeignKey, TableInfo, TablePath

_STEPS_BETWEEN_CHECKS = 100_000
_UNDECLARED = "NULLTYPE"
_PEEKED_VALUES = 1000
_KINDS: dict[tuple[str, ...], ColumnKind] = {
    ("integer",): "integer",
    ("real",): "float",
    ("integer", "real"): "float",
    ("text",): "text",
}
_DIRECTIVES = {"YEAR": "%Y", "MONTH": "%m", "DAY": "%d", "HOUR": "%H"}
# A key has its parent's name as it was typed, and may leave out the columns of that table's primary key.
_FOREIGN_KEYS = """
    SELECT k.id, p.name, k.seq, k."from",
           COALESCE(k."to", (SELECT c.name FROM pragma_table_info(p.name) AS c WHERE c.pk = k.seq + 1))
    FROM pragma_foreign_key_list(:relation) AS k
    JOIN sqlite_master AS p ON LOWER(p.name) = LOWER(k."table") AND p.type = 'table'"""


class SQLiteDialect(PortableDialect):
    enforces_types = False
    groups_by_position = True

    def respelled(self, node: Node) -> Node:
        # A cast to a type that it doesn't know would keep the first number of the text.
        constant = constant_of(node)
        return sql.literal(constant[1]) if constant and constant[0] != "DATE" else node

    def prepared(self, value: Node, column: Column) -> Node:
        # A column may be declared to compare without case.
        return exp.Collate(this=value, expression=exp.Var(this="BINARY")) if column.kind == "text" else value

    def date_part(self, part: DatePart, value: Node) -> Node:
        # STRFTIME would take a number for a Julian day, which the ranges in a filter wouldn't.
        as_written = call("STRFTIME", _DIRECTIVES[part], call("SUBSTR", value, 1, 16 if part == "HOUR" else 10))
        return sql.when(sql.op(value, exp.Like, "____-__-__%"), sql.cast(as_written, "INT"))

    def parse_date(self, text: Node, date_format: str) -> Node | None:
        return text if date_format.startswith("%Y-%m-%d") else None

    def epoch_part(self, part: EpochPart, seconds: Node, zone: str) -> Node:
        return sql.cast(call("STRFTIME", _DIRECTIVES[part], seconds, "unixepoch"), "INT")

    def is_digits(self, text: Node) -> Node:
        return Dialect.is_digits(self, text)  # cheaper than the portable one

    def is_iso_date(self, text: Node) -> Node:
        # The modifier turns 31 April into 1 May.
        return sql.all_of(sql.equal(call("DATE", text, "+0 days"), text), sql.op(text, exp.GTE, "0001"))

    def to_text(self, value: Node, column: Column) -> Node:
        return sql.cast(value, "TEXT")

    def may_be_non_finite(self, column: Column) -> bool:
        return column.kind in NUMBERS

    def is_finite(self, value: Node) -> Node:
        """Text in a numeric column sorts above every number, and so counts as not a number."""
        largest = exp.Literal(this="1.7976931348623157e308", is_string=False)
        return sql.between(value, exp.Neg(this=largest), largest)

    def stddev(self, value: Node, column: Column) -> None:
        return None

    def random(self) -> Node:
        return sql.op(sql.op(call("RANDOM"), exp.BitwiseAnd, 2**30 - 1), exp.Mul, 2.0**-30)


class SQLite(PortableEngine):
    dialect = SQLiteDialect("sqlite")
    lacks = PortableEngine.lacks | {"stddev"}

    def open_url(self, url: Any) -> Warehouse:
        from sqlalchemy import NullPool, create_engine

        connect = partial(sqlite3.connect, f"{existing_file(url).as_uri()}?mode=ro", uri=True)
        return self.borrow(create_engine("sqlite://", creator=connect, poolclass=NullPool))

    def borrow(self, pool: Any) -> Warehouse:
        return SQLiteWarehouse(pool)


class SQLiteWarehouse(PortableWarehouse):
    def __init__(self, pool: Any) -> None:
        super().__init__(pool, SQLite())
        self._with_iso_dates: dict[TablePath, dict[str, Node]] = {}
        """The columns of each inspected table whose dates are numbers, as they are read."""
        connection = self.connection.connection.driver_connection
        # SQLAlchemy always puts in a FLOOR of its own, which fails on NULL and on numbers past 2^63.
        connection.create_function("FLOOR", 1, lambda x: None if x is None else x // 1)
        try:
            connection.execute("SELECT LN(1)")
        except sqlite3.OperationalError:  # it was built without its math functions
            for name, function in (("LN", math.log), ("SIN", math.sin), ("COS", math.cos)):
                connection.create_function(name, 1, lambda x, function=function: None if x is None else function(x))

    def hold(self, table: TableInfo) -> bool:
        self._ask(lambda: self._fetch("BEGIN"))
        return True

    def release(self) -> None:
        self.connection.connection.driver_connection.rollback()

    def list_tables(self) -> dict[str, TablePath]:
        return {name: (name,) for name in super().list_tables()}

    def inspect(self, path: TablePath) -> TableInfo:
        info = super().inspect(path[-1:]).replace(path=path)
        info = info.replace(columns=tuple(self._typed_by_its_values(column, path) for column in info.columns))
        self._note_numbers_as_dates(info.columns, path)
        if info.is_view:
            return info
        file = self.run(sql.template("SELECT file FROM pragma_database_list WHERE name = 'main'", "sqlite"))[0][0]
        return info.replace(change_token=file_token(Path(file), Path(f"{file}-wal")) if file else None)

    def column_names(self, path: TablePath) -> list[str]:
        return super().column_names(path[-1:])

    def foreign_keys(self, path: TablePath) -> list[ForeignKey]:
        listed = self.run(sql.template(_FOREIGN_KEYS, "sqlite", relation=path[-1]))
        return keys_of(KeyPart(row[0], (*path[:-1], row[1]), *row[2:]) for row in listed if row[-1])

    def most_rows(self, table: TableInfo) -> int | None:
        """It keeps no count of rows, but a table has fewer than its file has bytes."""
        pages = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        return None if table.is_view else int(self.run(sql.template(pages, "sqlite"))[0][0])

    def relation(self, path: TablePath) -> Node:
        outputs, table = self._with_iso_dates.get(path[-1:]), sql.table(path[-1:])
        return sql.select(outputs, table).copy() if outputs else table

    def view_definitions(self) -> dict[TablePath, str]:
        views = self.run(sql.template("SELECT name, sql FROM sqlite_master WHERE type = 'view'", "sqlite"))
        return {(name,): text for name, text in views}

    def _typed_by_its_values(self, column: Column, path: TablePath) -> Column:
        """A column needn't declare a type, and a computed one never does. If its first values agree, they give it."""
        if column.data_type != _UNDECLARED:
            return column
        value = sql.column(column.name)
        first = sql.select({"class": call("TYPEOF", value)}, sql.table(path[-1:]), where=[sql.not_null(value)])
        try:
            classes = self.run(sql.select([sql.column("class")], first.limit(_PEEKED_VALUES)).distinct())
        except QueryError:  # the scan meets it again, and reports it
            return column
        return column.replace(kind=_KINDS.get(tuple(sorted(each for (each,) in classes)), "other"))

    def _note_numbers_as_dates(self, columns: tuple[Column, ...], path: TablePath) -> None:
        dates = (column for column in columns if column.kind in DATES)
        read = {each.name: value for each in dates if (value := as_iso_text(each, self._usual_digits(each, path)))}
        stored = {column.name: sql.column(column.name) for column in columns}
        self._with_iso_dates[path[-1:]] = stored | read if read else {}

    def _usual_digits(self, column: Column, path: TablePath) -> int:
        """Of the numbers among its first and last values, since a table's writer may have changed; 0 for none."""
        value = sql.column(column.name)
        first = sql.select([digits_of(value)], sql.table(path[-1:]), where=[sql.not_null(value)]).limit(_PEEKED_VALUES)
        seen: Counter[int] = Counter()
        with suppress(QueryError):  # a view has no last rows, and the scan reports any other fault
            for rows in (first, first.order_by(exp.Ordered(this=exp.column("_rowid_"), desc=True))):
                seen.update(digits for (digits,) in self.run(rows) if digits and digits > 1)
        return max(seen, key=seen.__getitem__, default=0)

    def _fetch(self, text: str) -> list[Row]:
        connection = self.connection.connection.driver_connection
        deadline = time.monotonic() + self.timeout_seconds
        connection.set_progress_handler(lambda: time.monotonic() > deadline, _STEPS_BETWEEN_CHECKS)
        try:
            return list(connection.execute(text).fetchall())
        except sqlite3.OperationalError as error:
            if str(error) != "interrupted":
                raise
            # Ctrl-C is raised inside the handler, where the driver takes it for a wish to stop.
            raise (self._timed_out() if time.monotonic() > deadline else KeyboardInterrupt()) from None
        finally:
            connection.set_progress_handler(None, 0)

    def _in_time(self, ask: Callable[[], Any]) -> Any:
        return ask()  # the connection belongs to this thread, and a rollback would end the hold

    def _aborts(self, error: Exception) -> bool:
        return any(words in str(error) for words in ("locked", "malformed", "not a database", "disk", "no such table"))
