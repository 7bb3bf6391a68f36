"""The tables of a source as each other's neighbours: those of one database, or the files of one folder."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager

from year_profiler.engines.warehouse import Warehouse
from year_profiler.errors import InputError
from year_profiler.names import matches_table
from year_profiler.plan.neighbours import MOST_NEIGHBOURS, LazyColumns, Neighbour, Neighbours, nearest
from year_profiler.records.job import Job
from year_profiler.records.source import TablePath
from year_profiler.sources.source import DatabaseTable, OpenOptions, Source


class SourceNeighbours(Neighbours):
    def __init__(
        self,
        source: Source,
        chosen: Sequence[str],
        excluded: Sequence[str],
        options: Callable[[str], OpenOptions],
        columns: Callable[[str], Sequence[str]],
    ) -> None:
        self._tables, self._chosen, self._excluded, self._options, self._columns = (
            source.tables,
            chosen,
            excluded,
            options,
            columns,
        )
        self._beside: dict[object, LazyColumns] = {}

    def beside(self, job: Job) -> Mapping[str, Sequence[str]]:
        if (place := self._place(job.name)) not in self._beside:
            names = [name for name in self._chosen if self._place(name) == place]
            self._beside[place] = LazyColumns(names[:MOST_NEIGHBOURS], self._columns)
        return self._beside[place]

    def find(self, job: Job, wanted: str | TablePath) -> str | None:
        home = self._tables[job.name].home
        tables = {name: each for name, each in self._tables.items() if name == job.name or (home and each.home is home)}
        if isinstance(wanted, str):
            return nearest(wanted, tables, job.name)
        return next(
            (name for name, each in tables.items() if isinstance(each, DatabaseTable) and each.path == wanted), None
        )

    def is_excluded(self, name: str) -> bool:
        return any(matches_table(each, name) for each in self._excluded)

    def open(self, name: str, warehouse: Warehouse) -> AbstractContextManager[Neighbour]:
        if name not in self._tables:
            raise InputError(f"{name} is no longer in this source.")
        return self._tables[name].as_neighbour(name, self._options(name), warehouse)

    def _place(self, name: str) -> object:
        table = self._tables[name]
        return table.home or name, table.path[:-1] if isinstance(table, DatabaseTable) else ()
