"""The other tables of a source, as far as a table's checks may read them. Each front door has its own."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass

from year_profiler.engines.sql import Node
from year_profiler.engines.warehouse import Warehouse
from year_profiler.errors import ConnectionLostError, InputError, YearProfilerError
from year_profiler.names import find_name, matches_table
from year_profiler.records.job import Job
from year_profiler.records.source import TableInfo, TablePath

MOST_NEIGHBOURS = 1000
"""Of one schema or folder. Keys to tables beyond them are found only if they are declared."""
SMALL_ROWS, SMALL_BYTES = 100_000, 10**7


@dataclass(frozen=True)
class Neighbour:
    name: str
    change_token: str | None
    is_small: bool
    """Whether it is small enough to be tried as a parent though no name points to it."""
    inspect: Callable[[], TableInfo]
    relation: Callable[[], Node]
    """Both are put off, since a text file must be read for them."""
    shown: Callable[[], Node] | None = None
    """For a finding's query, if that isn't `relation`."""


class Neighbours:
    """This one stands for a table that is all alone."""

    def beside(self, job: Job) -> Mapping[str, Sequence[str]]:
        """The tables of its schema or folder that the run covers, each with the names of its columns."""
        return {}

    def find(self, job: Job, wanted: str | TablePath) -> str | None:
        """The name of the table that a person typed, or that the warehouse has at a path."""
        return None

    def is_excluded(self, name: str) -> bool:
        """Whether the run was told to stay away from it."""
        return False

    def open(self, name: str, warehouse: Warehouse) -> AbstractContextManager[Neighbour]:
        """Make it readable by `warehouse`. Raises one of the project's errors if that can't be."""
        raise InputError(f"{name} isn't in this source.")


class LazyColumns(Mapping[str, Sequence[str]]):
    """The columns of some tables, each asked for once and only when needed. A table that doesn't tell has none."""

    def __init__(self, tables: Sequence[str], columns: Callable[[str], Sequence[str]]) -> None:
        self._known: dict[str, Sequence[str] | None] = dict.fromkeys(tables)
        self._columns = columns

    def __getitem__(self, table: str) -> Sequence[str]:
        if self._known[table] is None:
            try:
                self._known[table] = self._columns(table)
            except ConnectionLostError:
                raise
            except YearProfilerError:  # it is reported when that table's turn comes
                self._known[table] = ()
        return self._known[table] or ()

    def __iter__(self) -> Iterator[str]:
        return iter(self._known)

    def __len__(self) -> int:
        return len(self._known)


def nearest(wanted: str, tables: Collection[str], beside: str) -> str | None:
    """The table that a name means to someone who thinks of the table `beside`: in doubt, that of its own schema."""
    exact = find_name(wanted, tables) or find_name(f"{beside.rpartition('.')[0]}.{wanted}", tables)
    fitting = [exact] if exact else [name for name in tables if matches_table(wanted, name)]
    return fitting[0] if len(fitting) == 1 else None


def in_warehouse(name: str, path: TablePath, warehouse: Warehouse, without: Collection[str] = ()) -> Neighbour:
    table = warehouse.inspect(path)
    table = table.replace(columns=tuple(column for column in table.columns if column.name not in without))
    relation, is_small = warehouse.relation(path), table.row_estimate is not None and table.row_estimate <= SMALL_ROWS
    return Neighbour(name, table.change_token, is_small, lambda: table, lambda: relation)
