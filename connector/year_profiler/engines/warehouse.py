"""What the pipeline needs of any engine."""

import logging
import re
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.dialect import Dialect
from year_profiler.engines.engine import Engine
from year_profiler.engines.logins import Logins
from year_profiler.engines.sql import Node
from year_profiler.errors import ConnectionLostError, QueryAbortedError, QueryError
from year_profiler.records.source import ForeignKey, TableInfo, TablePath

Row = Sequence[Any]
_Answer = TypeVar("_Answer")
QUERY_TAG = "year-profiler"
CLIENT_GRACE_SECONDS = 30
"""Where the server enforces the timeout, the client's own timer only backs it up."""
_MESSAGE_LENGTH = 400
_CANCEL_ATTEMPTS = 10
_STILL_RUNNING = "It couldn't be cancelled, and may still be running. End it on the server, by its tag year-profiler."
_CLOSED_TABLE = re.compile(
    r"denied|not authorized|insufficient.p|not.found|does(n't| not) exist|no such table", re.IGNORECASE
)
_log = logging.getLogger("year_profiler")


@dataclass
class Meter:
    """What a warehouse has been asked so far."""

    statements: int = 0
    scans: int = 0
    samples: int = 0
    seconds: float = 0
    cells: float = 0
    whole_columns: int = 0
    """Those that were read in all rows of the table in hand, whose number only the scan tells."""


class Warehouse(ABC):
    """One connection, used by one thread at a time. It only reads."""

    engine: Engine

    def __init__(self, connection: Any = None, reopen: Callable[[], Any] | None = None) -> None:
        """`reopen` makes a connection in the place of one that is lost."""
        self.connection, self._reopen, self._logins = connection, reopen, Logins()
        self._lost_for: str | None = None
        self._in_transaction = False
        self.meter = Meter()
        self.timeout_seconds = 1800
        self._max_bytes: int | None = None
        self._billed_bytes = 0
        self.subject = ""
        """The table being worked on, for the query tag."""
        self.tracer: Callable[[str], None] | None = None
        """Sees each statement before it is sent."""

    @property
    def dialect(self) -> Dialect:
        return self.engine.dialect

    @property
    def max_bytes(self) -> int | None:
        """Where bytes are billed, the cap on all of a table's statements. Setting it begins the next table's count."""
        return self._max_bytes

    @max_bytes.setter
    def max_bytes(self, cap: int | None) -> None:
        self._max_bytes, self._billed_bytes = cap, 0

    @property
    def bytes_left(self) -> int | None:
        """What the table's statements so far have left of `max_bytes`."""
        return None if self._max_bytes is None else max(self._max_bytes - self._billed_bytes, 0)

    @property
    def has_lost_transaction(self) -> bool:
        """Whether the version that `hold` began to read has gone with its connection."""
        return self._in_transaction and self._lost_for is not None

    def hold(self, table: TableInfo) -> bool:
        """Have all statements up to `release` read one version of the table. Give False if that isn't sure."""
        return False

    def confirm_hold(self) -> None:  # noqa: B027
        """Raises TableChangedError if the table has changed in a way that a hold doesn't hide."""

    def release(self) -> None:  # noqa: B027
        """End the hold, if there is one. It raises nothing."""

    def run(self, statement: Node, *, scans: int = 0, by_column: bool = False) -> list[Row]:
        """All rows of `statement`, which refers to the profiled table `scans` times. Raises QueryError.

        With `by_column` it gives the columns instead, or none at all for no rows. A NULL may then be NaN.
        """
        text = self.dialect.render(statement)
        if self.tracer:
            self.tracer(text)
        self.meter.scans += scans
        for columns, rows in sql.readings(statement):
            self.meter.cells += columns * (rows or 0)
            self.meter.whole_columns += columns * (rows is None)
        try:
            return self._ask(lambda: self._fetch_columns(text) if by_column else self._fetch(text))
        except QueryAbortedError as error:
            # The table that is closed to us may be one that only some outputs look their rows up in.
            is_closed = not isinstance(error, ConnectionLostError) and _CLOSED_TABLE.search(str(error))
            if is_closed and any(join.side == "LEFT" for join in statement.find_all(exp.Join)):
                raise QueryError(str(error), error.code) from None
            raise

    def sample(self, statement: Node) -> list[Row]:
        """The same for a statement that reads a bounded part of the table."""
        self.meter.samples += 1
        return self.run(statement)

    def _ask(self, request: Callable[[], _Answer]) -> _Answer:
        """Meters one request to the engine, and turns whatever its driver raises into a QueryError."""
        self.meter.statements += 1
        started, was_connected = time.monotonic(), self._lost_for is None
        try:
            return self._try(request)
        except ConnectionLostError:
            if self._in_transaction or not was_connected:
                raise
            return self._try(request)  # it only reads, so it may be sent twice
        finally:
            self.meter.seconds += time.monotonic() - started

    def _try(self, request: Callable[[], _Answer]) -> _Answer:
        if self._reopen and self._lost_for is not None:
            if self._in_transaction:
                raise self._lost()
            self.connection, self._lost_for = self._logins.again(self._reopen, self._lost_for), None
        try:
            return request()
        except QueryError:
            raise
        except Exception as error:
            if self._reopen and self._is_disconnect(error):
                self._lost_for = self._message(error)
                _discard(self.connection)
                raise self._lost() from None
            kind = QueryAbortedError if self._aborts(error) else QueryError
            raise kind(self._message(error), self._code(error)) from None

    def _lost(self) -> ConnectionLostError:
        cause = (self._lost_for or "").rstrip(".")
        return ConnectionLostError(f"The connection was lost ({cause}). Check the server's log and its limits.")

    @abstractmethod
    def list_tables(self) -> dict[str, TablePath]:
        """The tables and views that the connection points at, in the source's order, by the name to show."""

    @abstractmethod
    def inspect(self, path: TablePath) -> TableInfo:
        """Columns, size and change token, without a scan."""

    def inspect_query(self, query: exp.Query) -> TableInfo | None:
        """The columns that a user's SELECT gives, without a scan. None if the engine can't tell."""
        return None

    def column_names(self, path: TablePath) -> list[str]:
        """An engine may know them for less than all that `inspect` tells."""
        return [column.name for column in self.inspect(path).columns]

    def foreign_keys(self, path: TablePath) -> list[ForeignKey]:
        """Those that the table declares, enforced or not, with parents' paths as `list_tables` has them. No scan."""
        return []

    def row_stamp(self, table: TableInfo) -> Node | None:
        """A number for each row that rises whenever the row is written. None where the engine keeps none."""
        return None

    def most_rows(self, table: TableInfo) -> int | None:
        """A ceiling on the rows of a table that has no estimate of them. A row is taken to fill a byte at least."""
        return table.size_bytes

    def relation(self, path: TablePath) -> Node:
        """What stands after FROM for this table, in our statements and in the queries shown to people."""
        return sql.table(path)

    def view_definitions(self) -> dict[TablePath, str]:
        """The SQL of each view in reach, where the engine keeps it. It is empty for a view that hides its own."""
        return {}

    def views_beside(self, path: TablePath) -> dict[TablePath, str]:
        """The same, with the database of the table at `path` in front where the engine names only the schema."""
        definitions = self.view_definitions().items()
        return {(*path[:-2], *view) if len(view) == 2 else view: text for view, text in definitions}

    def close(self) -> None:  # noqa: B027 (a borrowed connection needs no closing)
        """Let go of the connection, if it is ours."""

    @abstractmethod
    def _fetch(self, text: str) -> list[Row]:
        """Send tagged and under the timeout, and cancel on Ctrl-C."""

    def _fetch_columns(self, text: str) -> list[Row]:
        return list(zip(*self._fetch(text), strict=True))

    @abstractmethod
    def _aborts(self, error: Exception) -> bool:
        """Whether the driver's error would recur for any choice of columns."""

    def _is_disconnect(self, error: Exception) -> bool:
        """Whether the driver's error means that the connection is of no more use."""
        return False

    def _timed_out(self) -> QueryAbortedError:
        return QueryAbortedError(f"Cancelled after timeoutSeconds ({self.timeout_seconds}).", "timeout")

    def _await(self, fetch: Callable[[], list[Row]], cancel: Callable[[], object], seconds: float) -> list[Row]:
        """For a driver that blocks: it waits in another thread, so that this one can cancel on time and on Ctrl-C."""
        answer = _in_background(fetch)
        try:
            is_on_time = wait([answer], seconds).done
        except BaseException:
            if not self._end(answer, cancel):
                _log.warning("A statement was interrupted. %s", _STILL_RUNNING)
            raise
        if is_on_time:
            return answer.result()
        overran = f"A statement ran past timeoutSeconds ({self.timeout_seconds})."
        if not self._end(answer, cancel):
            raise QueryAbortedError(f"{overran} {_STILL_RUNNING}", "timeout")
        # An answer that comes after a cancellation may be cut short, so it isn't used.
        raise self._timed_out() if answer.exception() else QueryAbortedError(overran, "timeout")

    def _end(self, answer: Future[list[Row]], cancel: Callable[[], object]) -> bool:
        """Cancel a statement, and tell whether the server has answered that it is over."""
        asking: Future[object] | None = None
        # Again and again, since a cancellation that comes before the statement has begun is lost.
        for _ in range(_CANCEL_ATTEMPTS):
            if not answer.done():
                asking = asking if asking and not asking.done() else _in_background(cancel)  # it may block too
                wait([answer], 0.5)
        is_asked = not asking or wait([asking], 1).done
        if self._reopen and not self._in_transaction and not (answer.done() and is_asked):
            busy, self._lost_for = self.connection, "it was still busy with a statement"  # the next table mustn't wait
            answer.add_done_callback(lambda _: _discard(busy))
            return answer.done()
        return answer.done() and not (isinstance(error := answer.exception(), Exception) and self._is_disconnect(error))

    def _message(self, error: Exception) -> str:
        return " ".join(str(error).split("\nLINE ")[0].split())[:_MESSAGE_LENGTH]

    def _code(self, error: Exception) -> str:
        return type(error).__name__


def _in_background(work: Callable[[], _Answer]) -> Future[_Answer]:
    """In a thread that doesn't keep the process from ending, as an executor's would."""
    answer: Future[_Answer] = Future()

    def run() -> None:
        try:
            answer.set_result(work())
        except Exception as error:
            answer.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return answer


def _discard(connection: Any) -> None:
    with suppress(Exception):  # a pool would hand one that is only closed out again
        (getattr(connection, "invalidate", None) or connection.close)()
