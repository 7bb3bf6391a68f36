"""Following sensitivity along lineage: what is made from a sensitive column is sensitive, under any name.

The lineage is that of a view's SQL, of a `profileQuery`, and of the catalog. Counting a column passes nothing on.

If the catalog's lineage can't be read, what it gave the last run stands, and a first run waits with the skip
`sources_unknown`. What is made from a listed or tagged column is lifted only by its own name under `notSensitive`.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import TYPE_CHECKING

from sqlglot import exp

from year_profiler.engines.warehouse import Warehouse
from year_profiler.errors import ConnectionLostError, QueryError, SkippedError
from year_profiler.names import matches
from year_profiler.plan.inventory import Inventory
from year_profiler.plan.personal_names import PersonalNames
from year_profiler.plan.sensitive import Inherited, KnownColumns, SensitiveNames, guessed_sensitive, tagged_sensitive
from year_profiler.records.job import Job
from year_profiler.records.profile import TableProfile
from year_profiler.records.source import DATES, Column, TableInfo, TablePath
from year_profiler.schema_changes import LineageCache, views_around

if TYPE_CHECKING:
    from year_profiler.schema_changes.view_lineage import Views

Tagged = Callable[[str], Collection[str]]
"""Gives the columns of a table that the catalog tags as personal, by the table's full name."""
_UNTRACED = Inherited("its sources can't be traced, and may be among the columns that are listed as sensitive", True)


class Inheritance:
    """Remembers what the run has learned of each table, for those that are made from it."""

    def __init__(self, named: SensitiveNames, inventory: Inventory, lineage: LineageCache, tagged: Tagged) -> None:
        self._named, self._inventory, self._lineage, self._tagged = named, inventory, lineage, tagged
        self._seen: dict[str, dict[str, bool]] = {}
        """By table: each of its sensitive columns, and whether a person declared that. Names are casefolded."""

    def note(self, profile: TableProfile, path: TablePath) -> None:
        hidden = {each.name.casefold(): each.guess is None for each in profile.columns if each.sensitive}
        self._seen[_full_name(profile.name, path, path).casefold()] = hidden

    def of(
        self,
        job: Job,
        warehouse: Warehouse,
        known: KnownColumns,
        table: TableInfo,
        query: exp.Query | None,
        columns: Sequence[Column],
    ) -> dict[str, Inherited]:
        """While the catalog's lineage can't be read, what it gave the last run stands."""
        if job.made_from is None and not known.names:
            detail = "Its lineage, which may make a column sensitive, can't be read. The next run tries again."
            raise SkippedError("sources_unknown", detail)
        found = {
            name: Inherited(guess.why, True)
            for name, guess in known.guesses.items()
            if job.made_from is None and guess.by == "lineage"
        }
        for column in columns if job.made_from else ():
            sources = (job.made_from or {}).get(column.name.casefold(), ())
            found |= _strongest(column.name, (self._source(*source, ()) for source in sources))
        if query is not None or (table.is_view and job.is_in_database):
            if query is not None:
                self._note_stored(job, known, table)
            found |= self._by_sql(job, self._views(job.path, warehouse), query, columns)
        return found

    def _note_stored(self, job: Job, known: KnownColumns, table: TableInfo) -> None:
        """A query may give a column of its own table another name."""
        names = [column.name for column in table.columns]
        guessed = guessed_sensitive(job.name, table.columns, self._named, known, {})
        declared = tagged_sensitive(names, job) | known.maybe_renamed_sensitive(names, job)
        declared |= self._named.among(names, job.name)
        hidden = {name.casefold(): name in declared for name in (*guessed, *declared)}
        self._seen[_full_name(job.name, job.path, job.path).casefold()] = hidden

    def _views(self, path: TablePath, warehouse: Warehouse) -> "Views":
        from year_profiler.schema_changes.view_lineage import Views  # sqlglot's optimizer is slow to import

        try:
            return views_around(path, warehouse, self._lineage)
        except ConnectionLostError:
            raise
        except QueryError:
            return Views({}, warehouse.dialect.name)

    def _by_sql(
        self, job: Job, views: "Views", query: exp.Query | None, columns: Sequence[Column]
    ) -> dict[str, Inherited]:
        from year_profiler.schema_changes.query_lineage import UNTRACED

        relation, found = views.relation(job.path, query), dict[str, Inherited]()
        origins = {column.name: sorted(relation.origins(column.name.casefold())) for column in columns}
        for column in columns:
            sources: list[Inherited | None] = []
            for origin in origins[column.name]:
                if origin == UNTRACED:
                    sources.append(self._untraced(column))
                    continue
                name = _full_name(job.name, job.path, views.spelled(origin.table))
                beside = [o.column for each in origins.values() for o in each if o.table == origin.table]
                candidates = self._in_place_of(name, origin.column) if origin.is_guess else [origin.column]
                sources += (self._source(name, each, beside) for each in candidates)
            found |= _strongest(column.name, iter(sources))
        return found

    def _untraced(self, column: Column) -> Inherited | None:
        """Its dates are spared, unless an entry has their name, so that the view still has a year column."""
        listed = self._named.listed_elsewhere()
        is_named = any(matches(pattern, column.name) for pattern in listed)
        return _UNTRACED if is_named or (listed and column.kind not in DATES) else None

    def _in_place_of(self, table: str, column: str) -> Collection[str]:
        """Give the column, if the table has one of that name, and otherwise all that it may be."""
        known = {name.casefold() for name in self._inventory.columns(table.rpartition(".")[2])}
        if column in known:
            return [column]
        return sorted(known) or [column, *self._named.listed_elsewhere(), *self._tagged(table)]

    def _source(self, table: str, column: str, beside: Collection[str]) -> Inherited | None:
        seen = self._seen.get(table.casefold(), {}).get(column.casefold())
        tagged = {name.casefold(): name for name in self._tagged(table)}
        if seen or column.casefold() in tagged or self._named.named([column], table):
            is_declared = True
        elif self._named.is_exempt(table, column):
            return None
        elif seen is not None or PersonalNames(table, beside).what(column):
            is_declared = False
        else:
            return None
        source = f"{table.rpartition('.')[2]}.{tagged.get(column.casefold(), column)}"
        return Inherited(f"it is made from {source}, which is sensitive", is_declared)


def _strongest(column: str, sources: Iterator[Inherited | None]) -> dict[str, Inherited]:
    found = max(filter(None, sources), key=lambda each: each.is_declared, default=None)
    return {column: found} if found else {}


def _full_name(name: str, path: TablePath, other: TablePath) -> str:
    """Name another table of the source as `name` does the one at `path`, with any service or file in front."""
    front = name.split(".")[: -len(path)]
    return ".".join([*front, *(other[1:] if other[:-1] == ("main",) else other)])
