"""Lineage read from the SQL of views: which views use a table's columns, and what a view's columns are made from.

It sees filters and joins too, which recorded lineage leaves out. It needs no list of any table's columns.
"""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import sqlglot
from sqlglot import exp
from sqlglot.optimizer.normalize_identifiers import normalize_identifiers

from year_profiler.engines.engine import engine_named
from year_profiler.records.schema import Dependent
from year_profiler.records.source import TablePath
from year_profiler.schema_changes.query_lineage import Origin, Relation, read_query

DEFAULT_SCHEMAS = ("main", "public")


@dataclass(frozen=True)
class _Reading:
    """What one view takes from the tables and views beneath it."""

    relation: Relation
    named: frozenset[Origin] = frozenset()
    """All the columns that it names anywhere."""
    sources: frozenset[TablePath] = frozenset()


class Views:
    """The views in reach of a connection. Each is parsed only when it may matter, and then once."""

    def __init__(self, definitions: Mapping[TablePath, str], dialect: str, tables: Collection[TablePath] = ()) -> None:
        self.hidden = [".".join(path) for path, text in definitions.items() if not text]
        """The names of those whose SQL the role can't see."""
        self.is_empty = not definitions
        self._definitions = {_key(path): text for path, text in definitions.items()}
        self._folded = {key: text.casefold() for key, text in self._definitions.items()}
        self._dialect, self._has_search_path = dialect, engine_named(dialect).has_search_path
        self._paths = {_key(path): path for path in (*tables, *definitions)}
        self._listed = set(self._paths)
        self._readings: dict[TablePath, _Reading | None] = {}
        self._open: list[TablePath] = []
        self._in_cycle: set[TablePath] = set()

    def dependents(self, path: TablePath, columns: Sequence[str], depth: int) -> list[Dependent]:
        """`columns` may hold names that are gone, to find the views that still ask for them."""
        table = _key(path)
        distances, found = {table: 0}, []
        for distance in range(1, depth + 1):
            nearer, mentioned = set(distances), {key[-1].replace('"', '""') for key in distances}
            for view, text in self._folded.items():
                if view in nearer or not any(name in text for name in mentioned):
                    continue
                reading = self._read(view) or self._read_words(view, nearer)
                if not nearer.isdisjoint(reading.sources):
                    distances[view] = distance
                    named = {origin.column for origin in reading.named if origin.table == table}
                    found.append(
                        Dependent(
                            name=".".join(self._paths[view]),
                            kind="view",
                            distance=distance,
                            columns=tuple(name for name in columns if name.casefold() in named),
                            selects_all=any(each == table for each, _ in reading.relation.passed),
                        )
                    )
        return found

    def relation(self, path: TablePath, query: exp.Query | None = None) -> Relation:
        """What the columns of the view at `path` are made from, or those of a query that is read in its place."""
        if query is None:
            return self._relation(_key(path), is_view=True)
        try:
            return self._read_query(query.copy(), _key(path)).relation
        except Exception:
            return Relation.untraced(_key(path))

    def spelled(self, table: TablePath) -> TablePath:
        """An origin's table in the warehouse's own letter case."""
        return self._paths.get(table, table)

    def _relation(self, key: TablePath, *, is_view: bool = False) -> Relation:
        if key not in self._definitions and not is_view:
            return Relation.of_table(key)
        reading = self._read(key)
        return reading.relation.known_as(key) if reading else Relation.untraced(key)

    def _read(self, view: TablePath) -> _Reading | None:
        """None for SQL that is hidden or can't be parsed."""
        if view in self._open:  # the views that led back to it can't be read whole yet
            self._in_cycle.update(self._open[self._open.index(view) + 1 :])
            return None
        if view not in self._readings:
            self._open.append(view)
            self._readings[view] = self._parse(view)
            self._open.pop()
            while self._in_cycle and not self._open:
                del self._readings[self._in_cycle.pop()]
        return self._readings[view]

    def _parse(self, view: TablePath) -> _Reading | None:
        with suppress(Exception):  # whatever a view's odd SQL does to the parser, it then counts as untraced
            tree = sqlglot.parse_one(self._definitions.get(view) or "", read=self._dialect)
            query = tree.expression if isinstance(tree, exp.Create) else tree
            if isinstance(query, exp.Query):
                reading = self._read_query(query, view)
                declared = tree.this.expressions if isinstance(tree, exp.Create) else []
                return replace(reading, relation=reading.relation.renamed([column.name for column in declared]))
        return None

    def _read_query(self, query: exp.Query, view: TablePath) -> _Reading:
        sources: set[TablePath] = set()

        def relation_of(table: exp.Table) -> Relation:
            sources.add(key := self._meant(table, view))
            return self._relation(key)

        relation, named = read_query(query, relation_of)
        return _Reading(relation, named, frozenset(sources))

    def _read_words(self, view: TablePath, nearer: Collection[TablePath]) -> _Reading:
        """For SQL that can't be parsed: the names that stand in it."""
        tokens = set("".join(c if c.isalnum() or c in "_$" else " " for c in self._folded[view]).split())
        sources = frozenset(key for key in nearer if key[-1] in tokens)
        named = frozenset().union(*(self._relation(key).origins(name) for key in sources for name in tokens))
        return _Reading(Relation(), named, sources)

    def _meant(self, table: exp.Table, view: TablePath) -> TablePath:
        parts = tuple(normalize_identifiers(part.copy(), self._dialect).name for part in table.parts)[-len(view) :]
        outer = ("main", *self._paths.get(view, view))[-len(view) :]
        path = outer[: len(view) - len(parts)] + parts
        # A bare name that the view's own schema lacks is looked up in the default one.
        is_elsewhere = len(parts) == 1 and view[-2] not in DEFAULT_SCHEMAS and _key(path) not in self._listed
        if self._has_search_path and is_elsewhere:
            defaults = ((*path[:-2], schema, path[-1]) for schema in DEFAULT_SCHEMAS)
            listed = (self._paths[_key(each)] for each in defaults if _key(each) in self._listed)
            path = next(listed, path)
        self._paths.setdefault(_key(path), path)
        return _key(path)


def _key(path: TablePath) -> TablePath:
    # DuckDB's paths leave out its default schema.
    return tuple(part.casefold() for part in ("main", *path)[-max(2, len(path)) :])
