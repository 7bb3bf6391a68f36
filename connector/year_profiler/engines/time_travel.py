"""Reading one version of a table on an engine that can be asked for its past."""

import re
from abc import abstractmethod

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.sql import Node
from year_profiler.engines.warehouse import Row, Warehouse
from year_profiler.errors import QueryError, TableChangedError
from year_profiler.records.source import TableInfo, TablePath

_VERSION_IS_GONE = re.compile("time travel|future data|snapshot time", re.IGNORECASE)


class TimeTravelWarehouse(Warehouse):
    """The moment is put into a statement only as it is sent, so the queries that people see have none.

    Any other table in a statement is read as it is then. Its token is taken after the moment, and must not be newer
    than its rows.
    """

    _held: tuple[TablePath, int] | None = None
    _lost_version_of: TablePath | None = None

    def hold(self, table: TableInfo) -> bool:
        if table.path == self._lost_version_of or not self._may_have_past(table):
            return False
        try:
            self._held = table.path, int(self.run(sql.select([self._now()]))[0][0])
            self._compile(self._at_moment(sql.select([sql.literal(1)], self.relation(table.path))))
        except QueryError:  # it keeps no history, or a policy closes that
            self._held = None
        return self._held is not None

    def release(self) -> None:
        self._held = None

    def run(self, statement: Node, *, scans: int = 0, by_column: bool = False) -> list[Row]:
        try:
            return super().run(self._at_moment(statement), scans=scans, by_column=by_column)
        except QueryError as error:
            if self._held and _VERSION_IS_GONE.search(str(error)):
                self._lost_version_of = self._held[0]
                raise TableChangedError("replaced") from None
            raise

    def _at_moment(self, statement: Node) -> Node:
        if self._held is None:
            return statement
        (path, moment), statement = self._held, statement.copy()
        for table in list(statement.find_all(exp.Table)):
            if tuple(part.name for part in table.parts) == path:
                self._set_moment(table, moment)
        return statement

    def _may_have_past(self, table: TableInfo) -> bool:
        return True

    @abstractmethod
    def _now(self) -> Node:
        """The server's clock as an integer. Ours may be behind it, and miss a commit that the token has seen."""

    @abstractmethod
    def _set_moment(self, table: exp.Table, moment: int) -> None: ...

    @abstractmethod
    def _compile(self, query: Node) -> None:
        """Have the engine plan a query without a bill. Raises QueryError."""
