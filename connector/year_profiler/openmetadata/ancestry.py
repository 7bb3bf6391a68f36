"""What the catalog knows of the tables upstream of one: the columns that feed it, and which of those are tagged."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from metadata.ingestion.models.custom_basemodel_validation import revert_separators

from year_profiler.openmetadata.api import Catalog, CatalogError, Json, encode
from year_profiler.openmetadata.table import FIELDS, CatalogTable

Source = tuple[str, str]
"""A table's full name, and one of its columns."""


@dataclass(frozen=True)
class _Table:
    name: str
    columns: dict[str, str]
    """Each one's name, by its full name."""
    tagged: tuple[str, ...]


class Ancestry:
    """It asks for nothing twice in a run. A table that the bot may not open counts as having no tags."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._tables: dict[str, _Table | None] = {}
        """By the path that gives it."""
        self._edges: dict[str, list[Json]] = {}
        """By id: those that lead to a table from the tables just above it."""
        self._ids: dict[str, dict[str, list[str]]] = {}
        """By database, and by casefolded full name."""

    def tagged(self, name: str) -> tuple[str, ...]:
        """Raises CatalogError if the catalog doesn't answer, since that mustn't pass for no tags."""
        table = self._table(f"/tables/name/{encode(name)}")
        if table:
            return table.tagged
        # Where a database ignores letter case, a view's SQL needn't spell its tables as the catalog does.
        alike = (self._table(f"/tables/{each}") for each in self._ids_in(name.rsplit(".", 2)[0])[name.casefold()])
        return tuple(column for each in alike if each for column in each.tagged)

    def _ids_in(self, database: str) -> dict[str, list[str]]:
        if database not in self._ids:
            ids = defaultdict(list)
            try:
                for table in self._catalog.listing("/tables", database=database):
                    ids[revert_separators(table["fullyQualifiedName"]).casefold()].append(table["id"])
            except CatalogError as error:
                if error.is_transient:
                    raise
            self._ids[database] = ids
        return self._ids[database]

    def made_from(self, table: CatalogTable, edges: Sequence[Json] | None) -> dict[str, tuple[Source, ...]] | None:
        """Give all that is upstream of each column, by its casefolded name, or None if that can't be read now.

        `edges` are those upstream of the table, if they have been read.
        """
        self._note(table)
        if edges is not None:
            self._edges[table.id] = [edge for edge in edges if edge["toEntity"] == table.id]
        with suppress(CatalogError):
            found = {name.casefold(): self._upstream(table.id, name) for name in table.columns}
            return {name: sources for name, sources in found.items() if sources}
        return None

    def _upstream(self, table_id: str, column: str) -> tuple[Source, ...]:
        found: dict[tuple[str, str], Source] = {}
        pending = [(table_id, column)]
        while pending:
            for source_id, source, name in self._feeding(*pending.pop()):
                if (source_id, name) not in found and (source_id, name) != (table_id, column):
                    found[source_id, name] = (source.name, name)
                    pending.append((source_id, name))
        return tuple(found.values())

    def _feeding(self, table_id: str, column: str) -> Iterator[tuple[str, _Table, str]]:
        """Where an edge maps no columns, each is taken to come from the one of its name."""
        own = self._table(f"/tables/{table_id}")
        for edge in self._edges_to(table_id):
            if own and (source := self._table(f"/tables/{edge['fromEntity']}")):
                mappings = (edge.get("lineageDetails") or {}).get("columnsLineage") or []
                fed = (each for each in mappings if own.columns.get(each.get("toColumn")) == column)
                mapped = (source.columns.get(name) for each in fed for name in each.get("fromColumns") or [])
                alike = (name for name in source.columns.values() if name.casefold() == column.casefold())
                yield from ((edge["fromEntity"], source, name) for name in (mapped if mappings else alike) if name)

    def _edges_to(self, table_id: str) -> list[Json]:
        if table_id not in self._edges:
            graph = self._get(f"/lineage/table/{table_id}", upstreamDepth=1, downstreamDepth=0) or {}
            tables = {node["id"] for node in graph.get("nodes") or [] if node["type"] == "table"}
            edges = (edge for edge in graph.get("upstreamEdges") or [] if edge["fromEntity"] in tables)
            self._edges[table_id] = [edge for edge in edges if edge["toEntity"] == table_id]
        return self._edges[table_id]

    def _table(self, path: str) -> _Table | None:
        if path not in self._tables:
            entity = self._get(path, fields=FIELDS)
            self._tables[path] = self._note(CatalogTable(entity)) if entity else None
        return self._tables[path]

    def _note(self, table: CatalogTable) -> _Table:
        columns = {column["fullyQualifiedName"]: name for name, column in table.columns.items()}
        noted = _Table(revert_separators(table.name), columns, table.sensitive_columns)
        self._tables[f"/tables/{table.id}"] = self._tables[f"/tables/name/{encode(noted.name)}"] = noted
        return noted

    def _get(self, path: str, **query: str | int) -> Json | None:
        try:
            return self._catalog.get(path, **query)
        except CatalogError as error:
            if error.is_transient:
                raise
            return None
