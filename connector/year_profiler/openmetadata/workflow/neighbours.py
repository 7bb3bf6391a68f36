"""The tables around the one in hand, as the catalog lists them.

A schema is listed once, when it is first needed. The whole database is listed only for a key that leaves its schema.
While the catalog doesn't answer, a parent is taken to be there but isn't read, so that its key stays for the next run.
A table that is profiled only for its tag leads to no scan of an untagged one.
"""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple

from metadata.ingestion.models.custom_basemodel_validation import revert_separators

from year_profiler.engines.warehouse import Warehouse
from year_profiler.errors import InputError
from year_profiler.names import find_name
from year_profiler.openmetadata.api import Catalog, CatalogError, Json
from year_profiler.openmetadata.full_names import full_name, parts_of
from year_profiler.openmetadata.status import YearStatus
from year_profiler.openmetadata.tags import Tagging, Tags
from year_profiler.openmetadata.workflow.coverage import Coverage, Standing
from year_profiler.plan.neighbours import MOST_NEIGHBOURS, Neighbour, Neighbours, in_warehouse, nearest
from year_profiler.records.job import Job
from year_profiler.records.source import TablePath


class _Table(NamedTuple):
    path: TablePath
    standing: Standing
    tagging: Tagging


class _Listing(NamedTuple):
    tables: dict[str, _Table]
    columns: dict[str, Sequence[str]]
    """Of the tables that may be learned from."""
    is_whole: bool


class CatalogNeighbours(Neighbours):
    def __init__(self, catalog: Catalog, source_config: Any, tags: Tags, status: YearStatus) -> None:
        self._tags, self._needs_tag = tags, False
        self._catalog, self._coverage, self._status = catalog, Coverage(source_config), status
        self._database = self._schema = ""
        self._listings: dict[str, _Listing] = {}

    def turn_to(self, entity: Any, *, is_by_tag: bool) -> None:
        """A workflow never comes back to a database that it has left."""
        self._needs_tag = is_by_tag
        if entity.database.fullyQualifiedName != self._database:
            self._listings.clear()
        self._database, self._schema = entity.database.fullyQualifiedName, entity.databaseSchema.fullyQualifiedName

    def beside(self, job: Job) -> Mapping[str, Sequence[str]]:
        return {name: columns for name, columns in self._of_schema().columns.items() if not self.is_excluded(name)}

    def find(self, job: Job, wanted: str | TablePath) -> str | None:
        parts = parts_of(wanted) if isinstance(wanted, str) else wanted
        own = parts_of(job.name)
        whole = full_name(*own[: max(len(own) - len(parts), 0)], *parts)
        if found := find_name(whole, self._of_schema().tables):
            return found
        if not whole.casefold().startswith(f"{full_name(*own[:2])}.".casefold()):
            return None
        listing = self._of_database()
        found = find_name(whole, listing.tables)
        if found is None and isinstance(wanted, str):
            found = nearest(wanted, listing.tables, job.name)
        return found or (None if listing.is_whole else whole)

    def is_excluded(self, name: str) -> bool:
        table = self._table(name)
        if table is None:
            return False
        choice = table.tagging.choice
        return table.standing == "excluded" or choice == "skip" or (self._needs_tag and choice is None)

    def open(self, name: str, warehouse: Warehouse) -> AbstractContextManager[Neighbour]:
        if table := self._table(name):
            return nullcontext(in_warehouse(name, table.path, warehouse, table.tagging.skipped_columns))
        if self._of_database().is_whole:
            raise InputError(f"{name} is no longer in the catalog.")
        raise InputError(f"the catalog didn't say whether {name} may be read.")

    def _table(self, name: str) -> _Table | None:
        return self._of_schema().tables.get(name) or self._of_database().tables.get(name)

    def _of_schema(self) -> _Listing:
        return self._listed("databaseSchema", self._schema, "columns")

    def _of_database(self) -> _Listing:
        """It isn't waited for where a part of it has failed."""
        return self._listed("database", self._database) if self._of_schema().is_whole else self._of_schema()

    def _listed(self, kind: str, place: str, *fields: str) -> _Listing:
        """A failure is kept too, so that every table doesn't wait for it anew."""
        if place not in self._listings:
            listing, query = (
                _Listing({}, {}, True),
                {kind: place, "fields": ",".join([*fields, "tags", "tableProfilerConfig"])},
            )
            try:
                for table in self._catalog.listing("/tables", **query):
                    self._add(table, listing, with_columns=bool(fields))
            except CatalogError as error:
                listing = _Listing({}, {}, False)
                self._status.say_once(f"Its tables couldn't be listed, so keys between them may wait: {error}", place)
            self._listings[place] = listing
        return self._listings[place]

    def _add(self, table: Json, listing: _Listing, *, with_columns: bool) -> None:
        name, standing = revert_separators(table["fullyQualifiedName"]), self._coverage.of(table)
        path = (table["database"]["name"], table["databaseSchema"]["name"], revert_separators(table["name"]))
        listing.tables[name] = _Table(path, standing, self._tags.on(table))
        if with_columns and standing == "covered" and len(listing.columns) < MOST_NEIGHBOURS:
            listing.columns[name] = [revert_separators(column["name"]) for column in table.get("columns") or ()]
