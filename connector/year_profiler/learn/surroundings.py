"""What a run knows of the tables around the one in hand. Each thing is asked of the warehouse once in a run."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, TypeVar

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.sql import Node, call
from year_profiler.engines.warehouse import Row, Warehouse
from year_profiler.errors import ConnectionLostError, InputError, QueryError, SkippedError, YearProfilerError
from year_profiler.learn.sample import share_read
from year_profiler.plan.neighbours import Neighbour, Neighbours
from year_profiler.plan.plan import Plan
from year_profiler.records.expectations import OtherTable
from year_profiler.records.job import Job
from year_profiler.records.source import Column, TableInfo
from year_profiler.settings import Settings

UNREADABLE = (QueryError, InputError, SkippedError)
"""The ways in which another table fails to be read. None of them costs the table in hand."""

_Answer = TypeVar("_Answer")
_HASH_CLASSES, _CLASSES_IN_AN_E_FOLD = 64, 4


@dataclass(frozen=True)
class Census:
    """A key column of another table."""

    classes: dict[int, int]
    distinct: int
    least: float
    greatest: float
    """Both are of its numbers, or of its texts' lengths."""

    @property
    def rows(self) -> int:
        return sum(self.classes.values())


class Surroundings:
    """For one table's turn. `memory` is the run's, and `pay` books scans of so many bytes or raises SkippedError."""

    def __init__(
        self,
        job: Job,
        plan: Plan,
        warehouse: Warehouse,
        neighbours: Neighbours,
        settings: Settings,
        memory: dict[Hashable, Any],
        pay: Callable[[float, int], None],
    ) -> None:
        self.job, self.neighbours, self.settings, self.dialect = job, neighbours, settings, plan.dialect
        self._warehouse, self._memory, self._pay, self._stack = warehouse, memory, pay, ExitStack()
        self._own = Neighbour(
            job.name, plan.table.change_token, False, lambda: plan.table, lambda: warehouse.relation(job.path)
        )
        self._opened, self._size = {job.name: self._own}, plan.table.size_bytes or 0
        self.refusal: SkippedError | None = None
        """Set once the budget has had no room for something."""
        self.sample_share = share_read(plan, bills_bytes=warehouse.engine.bills_bytes)

    def close(self) -> None:
        self._stack.close()

    def pay(self, scans: float, size_bytes: int) -> None:
        try:
            self._pay(scans, size_bytes)
        except SkippedError as error:
            self.refusal = error
            raise

    def sample(self, statement: Node) -> Sequence[Row]:
        """Pay for a statement on the table's own sample, and send it."""
        self.pay(self.sample_share, self._size)
        return self._warehouse.sample(statement)

    def beside(self) -> Mapping[str, Sequence[str]]:
        return self.neighbours.beside(self.job)

    def remembered(self, key: Hashable, work: Callable[[], _Answer]) -> _Answer:
        """A failure is remembered too, so that a parent that can't be read is tried once."""
        if key not in self._memory:
            try:
                self._memory[key] = work()
            except (ConnectionLostError, SkippedError):
                raise
            except YearProfilerError as error:
                # A refused job bills nothing, and the next table has a cap on bytes of its own.
                if self._warehouse.engine.bills_bytes and isinstance(error, QueryError) and error.code != "timeout":
                    raise
                self._memory[key] = error
        if isinstance(answer := self._memory[key], YearProfilerError):
            raise answer
        return answer  # type: ignore[no-any-return]

    def open(self, name: str) -> Neighbour:
        """It stays readable until `close`."""
        if name not in self._opened:
            self._opened[name] = self._stack.enter_context(self.neighbours.open(name, self._warehouse))
        return self._opened[name]

    def is_small(self, name: str) -> bool:
        return self.remembered(("small", name), lambda: self.open(name).is_small)

    def table(self, name: str) -> TableInfo:
        if name == self.job.name:
            return self._own.inspect()
        return self.remembered(("table", name), lambda: self.open(name).inspect())

    def rows(self, name: str) -> int:
        """As the database lists them. If it doesn't, they are counted up to one past the size guard."""
        table, most = self.table(name), self.settings.for_table(name).max_rows

        def count() -> int:
            self.pay(1, table.size_bytes or 0)
            some = sql.select({"one": sql.literal(1)}, self.open(name).relation().copy()).limit(most + 1, copy=False)
            return int(self._warehouse.run(sql.select([sql.count_rows()], some), scans=1)[0][0])

        return self.remembered(("rows", name), count) if table.row_estimate is None else table.row_estimate

    def _most_rows(self, name: str) -> int:
        table = self.table(name)
        ceiling = self._warehouse.most_rows(table) if table.row_estimate is None else None
        return ceiling if ceiling is not None and ceiling <= self.settings.for_table(name).max_rows else self.rows(name)

    def readable(self, name: str) -> Node:
        """Give the relation for a scan of a few of its columns, if the size guard allows one."""
        table, own = self.table(name), self.settings.for_table(name)
        if (table.size_bytes or 0) > own.max_bytes or self._most_rows(name) > own.max_rows:
            raise SkippedError("too_large", f"{name} is over maxRows or maxBytes. Raise them for that table.")
        return self.open(name).relation().copy()

    def scan(self, name: str, statement: Callable[[Node], Node]) -> Sequence[Row]:
        relation = self.readable(name)
        self.pay(1, self.table(name).size_bytes or 0)
        self._warehouse.meter.cells += self.table(name).row_estimate or 0
        return self._warehouse.run(statement(relation), scans=1)

    def other(self, name: str, columns: Sequence[Column]) -> OtherTable:
        neighbour = self.open(name)
        rows_sql = self.dialect.render(sql.source_of((neighbour.shown or neighbour.relation)().copy()))
        return OtherTable(rows_sql=rows_sql, columns=tuple(columns), change_token=neighbour.change_token)

    def census(self, name: str, column: Column, *, is_sensitive: bool = False) -> Census:
        """New whole numbers mostly come at the top, so classes by size show a loss below them however many come."""
        dialect, value = self.dialect, self.dialect.value(column)
        is_by_size = column.kind == "integer" and not is_sensitive
        size = dialect.length(value) if column.kind == "text" else value if is_by_size else sql.literal(0)
        if is_by_size:
            logarithm = dialect.log(sql.op(call("ABS", dialect.to_double(value)), exp.Add, 1))
            group = call("FLOOR", sql.op(logarithm, exp.Mul, _CLASSES_IN_AN_E_FOLD))
        else:
            hashed = dialect.hash([(value, column)])
            group = sql.literal(0) if hashed is None else dialect.remainder(hashed, _HASH_CLASSES)

        def statement(relation: Node) -> Node:
            rows = sql.select({"g": group, "k": value, "s": size}, relation, where=[sql.not_null(value)])
            g, k, s = map(sql.column, "gks")
            outputs = [g, sql.count_rows(), sql.count_distinct(k), call("MIN", s), call("MAX", s)]
            return sql.select(outputs, rows, group=sql.group_by(g))

        def count() -> Census:
            rows = self.scan(name, statement)
            ends = min((float(row[3]) for row in rows), default=0), max((float(row[4]) for row in rows), default=0)
            return Census(
                {int(row[0]): int(row[1]) for row in sorted(map(tuple, rows))}, sum(int(row[2]) for row in rows), *ends
            )

        return self.remembered(("census", name, column.name, is_by_size), count)
