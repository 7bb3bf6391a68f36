"""MySQL and MariaDB: portable SQL, with a hash of rows, and with text compared byte by byte.

They have no grouping sets, and so give no frequent values, shapes or medians. A row whose date is 0000-00-00 is
undated. MySQL before 8.0.17, and the engines that only speak its protocol, compare text by the column's collation
and have no hash.
"""

import uuid
from collections.abc import Sequence
from contextlib import closing
from importlib.util import find_spec
from typing import Any

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.connect import open_with_sqlalchemy
from year_profiler.engines.dialect import DatePart
from year_profiler.engines.portable import PortableDialect, PortableEngine, PortableWarehouse
from year_profiler.engines.sql import Node, call
from year_profiler.engines.warehouse import QUERY_TAG, Row, Warehouse
from year_profiler.errors import QueryAbortedError, QueryError
from year_profiler.records.source import DATES, Column

_TIMED_OUT = (1969, 3024)
# No access to the database or the table, no such table, a full disk or table, a lock, and someone's KILL.
_ABORTING = (1044, 1142, 1146, 1021, 1114, 1205, 1317)
_RUNNING = "SELECT ID FROM information_schema.PROCESSLIST WHERE INSTR(INFO, %s) > 0 AND ID <> CONNECTION_ID()"


class MySQLDialect(PortableDialect):
    groups_by_position = True

    def __init__(self, engine_name: str, collation: str | None = None) -> None:
        """The collation compares bytes, and trailing spaces too."""
        super().__init__("mysql", engine_name)
        self._collation = collation

    def date_part(self, part: DatePart, value: Node) -> Node:
        number = super().date_part(part, value)
        return call("NULLIF", number, 0) if part == "YEAR" else number

    def prepared(self, value: Node, column: Column) -> Node:
        if column.data_type.startswith("YEAR"):  # it would take the constant 1 for 2001
            return sql.cast(value, "BIGINT")
        return self._bytewise(value) if column.kind == "text" else value

    def code_text(self, value: Node, column: Column, length: int) -> Node:
        return sql.substring(value if column.kind == "text" else self._bytewise(sql.cast(value, "TEXT")), 1, length)

    def to_text(self, value: Node, column: Column) -> Node:
        # The driver gives a date that the calendar lacks as text, and a time as a duration.
        return sql.cast(value, "TEXT") if column.kind in DATES | {"time"} else value

    def joinable(self, text: Node) -> Node:
        # MariaDB can't index a long text in a subquery, and would compare each row with every other.
        return call("SHA2", text, 256) if self._collation else text

    def is_blank(self, text: Node) -> Node:
        return sql.equal(self.length(call("TRIM", text)), 0)

    def hash(self, values: Sequence[tuple[Node, Column]]) -> Node | None:
        return self.fingerprint(values) if self._collation else None

    def fingerprint(self, values: Sequence[tuple[Node, Column]]) -> Node:
        def spelled(value: Node, column: Column) -> Node:
            if column.kind in ("text", "other"):  # of any length, and perhaps with the separator in it
                return call("SHA2", value, 256)
            return sql.cast(self.to_double(value) if column.kind == "float" else value, "TEXT")  # FLOAT shows 6 digits

        row = call("CONCAT_WS", ",", *(sql.coalesce(spelled(*pair), "") for pair in values))
        return sql.cast(call("CONV", sql.substring(call("SHA2", row, 256), 1, 16), 16, 10), "UBIGINT")

    def _bytewise(self, text: Node) -> Node:
        if self._collation is None:
            return text
        converted = exp.Cast(this=text, to=exp.DataType.build("CHAR CHARACTER SET utf8mb4", dialect="mysql"))
        return exp.Paren(this=exp.Collate(this=converted, expression=exp.Var(this=self._collation)))


class MySQL(PortableEngine):
    dialect = MySQLDialect("mysql")
    has_search_path = False
    kinds = {"YEAR": "integer"}
    size_query = """
        SELECT TABLE_ROWS, DATA_LENGTH FROM information_schema.TABLES
        WHERE TABLE_SCHEMA = COALESCE(:namespace, DATABASE()) AND TABLE_NAME = :relation"""

    def open_url(self, url: Any) -> Warehouse | None:
        """OpenMetadata brings PyMySQL along, but not the driver that SQLAlchemy takes by default."""
        if "+" in url.drivername or find_spec("MySQLdb"):
            return None
        return open_with_sqlalchemy(url.set(drivername=f"{url.drivername}+pymysql"))

    def borrow(self, pool: Any) -> Warehouse:
        return MySQLWarehouse(pool)

    def limited(self, text: str, seconds: int) -> list[str]:
        """MariaDB reads its limit from the first comment and MySQL from the second. Neither outlasts the statement."""
        hinted = text.replace("SELECT", f"SELECT /*+ MAX_EXECUTION_TIME({min(round(seconds * 1000), 2**32 - 1)}) */", 1)
        return [f"/*M! SET STATEMENT max_statement_time = {seconds} FOR */ {hinted}"]


class MySQL8(MySQL):
    dialect = MySQLDialect("mysql8", "utf8mb4_0900_bin")
    lacks = MySQL.lacks - {"duplicate_rows"}


class MariaDB(MySQL):
    dialect = MySQLDialect("mariadb", "utf8mb4_nopad_bin")
    lacks = MySQL8.lacks


class MySQLWarehouse(PortableWarehouse):
    """No driver can cancel, so a second connection ends the statement."""

    def __init__(self, pool: Any) -> None:
        super().__init__(pool, MySQL())
        self._pool = pool
        likeliest = (MariaDB(), MySQL8())[:: 1 if getattr(pool.dialect, "is_mariadb", False) else -1]
        self.engine = next((engine for engine in likeliest if self._understands(engine)), self.engine)

    def _column_name(self, reflected: str) -> str:
        return reflected.replace("``", "`")  # SQLAlchemy leaves a backtick in a name doubled

    def _understands(self, engine: MySQL) -> bool:
        column = Column(name="", data_type="TEXT", kind="text")
        hashed = engine.dialect.fingerprint([(engine.dialect.prepared(sql.literal("a"), column), column)])
        try:
            return self.run(sql.select([hashed]))[0][0] is not None
        except QueryAbortedError:
            raise
        except QueryError:
            return False

    def _fetch(self, text: str) -> list[Row]:
        # It is found by its text, since behind a proxy a connection's number may be someone else's.
        tag = f"{QUERY_TAG} {uuid.uuid4().hex}"
        try:
            return self._send(f"/* {tag} */ {text}", lambda _: self._kill(tag))
        except Exception as error:
            if _number(error) in _TIMED_OUT:
                raise self._timed_out() from None
            raise

    def _kill(self, tag: str) -> None:
        with closing(self._pool.connect()) as other:
            for (number,) in other.exec_driver_sql(_RUNNING, (tag,)).fetchall():
                other.exec_driver_sql(f"KILL QUERY {number:d}")

    def _aborts(self, error: Exception) -> bool:
        return _number(error) in _ABORTING or super()._aborts(error)


def _number(error: Exception) -> object:
    return next(iter((getattr(error, "orig", None) or error).args), None)
