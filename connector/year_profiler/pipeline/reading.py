"""Reading a table that may be written to meanwhile: in one version where the engine can, and with care where not.

Each later scan's counts are compared with those of the first. A table that was replaced is read once more. So is
one that got rows, but without the days that are still open. If it keeps changing, only the first scan is judged. If
it lost over 1% of its rows, nothing is judged or stored. An update that keeps every count goes unnoticed on an
engine with no change token.

Snowflake and BigQuery hold a version by time travel, which doesn't cover parents. PostgreSQL, DuckDB and SQLite hold
a transaction.
"""

from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta
from typing import TypeVar

from year_profiler.engines.warehouse import Warehouse
from year_profiler.errors import QueryError, TableChangedError
from year_profiler.measure.agreement import require_no_loss
from year_profiler.plan.peek import with_text_form
from year_profiler.plan.plan import Plan
from year_profiler.records.source import TableInfo

_Outcome = TypeVar("_Outcome")
_OPEN_DAYS = timedelta(1)
"""On either side of today, since the rows' zone may be any."""


class Reading:
    """The tries at one table. A lost connection, a replaced table and new rows each earn one more."""

    def __init__(self, warehouse: Warehouse) -> None:
        self._warehouse = warehouse
        self._setbacks: set[str] = set()
        self._first_seen: TableInfo | None = None
        self._table: TableInfo | None = None
        """As the current try found it, once that has begun to read."""
        self._is_held = False

    def until_consistent(self, steps: Callable[[], _Outcome]) -> _Outcome:
        while True:
            try:
                return steps()
            except (TableChangedError, QueryError) as error:
                setback = error.how if isinstance(error, TableChangedError) else "lost"
                is_hopeless = setback == "shrunk" or (setback == "lost" and not self._warehouse.has_lost_transaction)
                if is_hopeless or setback in self._setbacks:
                    raise
                self._setbacks.add(setback)
            finally:
                self.end()

    def prepared(self, plan: Plan) -> Plan:
        """Give the plan of this try, with the form of a text year column known."""
        first, now = self._first_seen or plan.table, plan.table
        self._first_seen = first
        # Only an engine with tokens lists exact sizes. The table may be empty until its next load.
        if first.change_token:
            require_no_loss(first.row_estimate or 0, now.row_estimate or 0)
        if "written" in self._setbacks:
            # It gets no token, since the next run must read what this one leaves out.
            open_days = (plan.today - _OPEN_DAYS, plan.today + _OPEN_DAYS)
            plan = replace(plan, open_days=open_days, table=now.replace(change_token=None))
        if any(each.needs_peek for each in (plan.year_column, *plan.other_guesses)):
            self.begin(plan)
        return with_text_form(plan, self._warehouse)

    def begin(self, plan: Plan) -> None:
        """It comes after the plan has taken the change token, so that the token is never newer than the rows."""
        if self._table is None:
            self._table = plan.table
            self._is_held = self._warehouse.hold(plan.table) and not (plan.has_query and plan.table.change_token)

    def confirm(self) -> None:
        """Raises TableChangedError if the statements so far may have read different versions."""
        if self._table and self._is_held:
            self._warehouse.confirm_hold()
        elif self._table and self._table.change_token and self._has_new_token(self._table):
            raise TableChangedError("written")

    def _has_new_token(self, table: TableInfo) -> bool:
        return self._warehouse.inspect(table.path).change_token != table.change_token

    def end(self) -> None:
        if self._table:
            self._table = None
            self._warehouse.release()
