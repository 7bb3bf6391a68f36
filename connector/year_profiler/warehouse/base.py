"""What the pipeline needs of any engine."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from sqlglot import exp

from year_profiler.errors import QueryAbortedError, QueryError
from year_profiler.records.source import TableInfo, TablePath
from year_profiler.warehouse import sql
from year_profiler.warehouse.dialect import Dialect
from year_profiler.warehouse.sql import Node

Row = Sequence[Any]
QUERY_TAG = "year-profiler"
_MESSAGE_LENGTH = 400


@dataclass
class Meter:
    """What a warehouse has been asked so far."""

    statements: int = 0
    scans: int = 0
    seconds: float = 0


class Warehouse(ABC):
    """One connection, used by one thread at a time. It only reads."""

    dialect: ClassVar[Dialect]

    def __init__(self) -> None:
        self.meter = Meter()
        self.timeout_seconds = 1800
        self.max_bytes: int | None = None
        self.subject = ""
        """The table being worked on, for the query tag."""
        self.tracer: Callable[[str], None] | None = None
        """Sees each statement before it is sent."""

    def run(self, statement: Node, *, scans: int = 0) -> list[Row]:
        """All rows of `statement`, which refers to the profiled table `scans` times. Raises QueryError."""
        text = self.dialect.render(statement)
        if self.tracer:
            self.tracer(text)
        self.meter.statements += 1
        self.meter.scans += scans
        started = time.monotonic()
        try:
            return self._fetch(text)
        except QueryError:
            raise
        except Exception as error:
            kind = QueryAbortedError if self._aborts(error) else QueryError
            raise kind(self._message(error), self._code(error)) from None
        finally:
            self.meter.seconds += time.monotonic() - started

    @abstractmethod
    def list_tables(self) -> dict[str, TablePath]:
        """The tables and views that the connection points at, in the source's order, by the name to show."""

    @abstractmethod
    def inspect(self, path: TablePath) -> TableInfo:
        """Columns, size and change token, without a scan."""

    def inspect_query(self, query: exp.Query) -> TableInfo | None:
        """The columns that a user's SELECT gives, without a scan. None if the engine can't tell."""
        return None

    def relation(self, path: TablePath) -> Node:
        """What stands after FROM for this table, in our statements and in the queries shown to people."""
        return sql.table(path)

    def view_definitions(self) -> dict[TablePath, str]:
        """The SQL of each view in reach, where the engine keeps it."""
        return {}

    def close(self) -> None:  # noqa: B027 (a borrowed connection needs no closing)
        """Let go of the connection, if it is ours."""

    @abstractmethod
    def _fetch(self, text: str) -> list[Row]:
        """Send tagged and under the timeout, and cancel on Ctrl-C."""

    @abstractmethod
    def _aborts(self, error: Exception) -> bool:
        """Whether the driver's error would recur for any choice of columns."""

    def _message(self, error: Exception) -> str:
        return " ".join(str(error).split("\nLINE ")[0].split())[:_MESSAGE_LENGTH]

    def _code(self, error: Exception) -> str:
        return type(error).__name__
