"""What the catalog already knows of undescribed columns, read once for each database and not for each column."""

import html
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import sqlglot
from metadata.ingestion.models.custom_basemodel_validation import revert_separators
from sqlglot import exp

from year_profiler.openmetadata.api import Catalog, CatalogError, Json
from year_profiler.openmetadata.table import FIELDS, CatalogTable
from year_profiler.records.drafts import Described, Knowledge

_MOST_LISTED = 2000
"""Tables of one database. Beyond them, only those upstream are read."""
_MOST_OF_A_KIND = 3
_KEYS = {"PRIMARY_KEY": "primary key", "UNIQUE": "unique key", "FOREIGN_KEY": "foreign key"}


class _Column(NamedTuple):
    name: str
    data_type: str
    description: str
    """Empty for a sensitive column, since people quote values."""


class _Step(NamedTuple):
    """One mapping of the column lineage."""

    table_id: str
    sources: Sequence[str]
    function: str | None
    query: str | None


class KnowledgeReader:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._columns: dict[str, _Column] = {}
        """By full name."""
        self._namesakes: defaultdict[str, dict[str, str]] = defaultdict(dict)
        """For each column's name, its different descriptions, each with a column that has it."""
        self._read: set[str] = set()
        """The ids of tables, and the names of databases."""
        self._failures: dict[str, CatalogError] = {}
        """By database, so that its tables don't each wait for the same listing to fail."""

    def about(self, table: CatalogTable, columns: Iterable[str], edges: Sequence[Json]) -> dict[str, Knowledge]:
        """Raises CatalogError where a later run may get what this one can't, so that no poorer draft is paid for."""
        self._list_database(table)
        self._note(table)
        steps, found = steps_by_column(edges), {}
        for name in columns:
            column = table.columns[name]
            full_name, tags = column["fullyQualifiedName"], column.get("tags") or []
            upstream = dict(islice(self._upstream(full_name, steps, {full_name}), _MOST_OF_A_KIND))
            alike = self._namesakes.get(name.casefold(), {}).items()
            namesakes = [(other, text) for text, other in alike if text not in upstream.values()]
            terms = [(tag["tagFQN"], tag.get("description") or "") for tag in tags if tag["source"] == "Glossary"]
            found[name] = Knowledge(
                same_as=self._same_as(full_name, steps),
                terms=_described(terms),
                upstream=_described(upstream.items()),
                namesakes=_described(namesakes),
                keys=tuple(dict.fromkeys(_keys(table, column))),
            )
        return {name: each for name, each in found.items() if each != Knowledge()}

    def _upstream(self, name: str, steps: dict[str, list[_Step]], seen: set[str]) -> Iterator[tuple[str, str]]:
        """The nearest described columns that feed this one."""
        for step in steps.get(name, ()):
            for source in (source for source in step.sources if source not in seen):
                seen.add(source)
                column = self._column(step.table_id, source)
                if column and column.description:
                    yield source, column.description
                else:
                    yield from self._upstream(source, steps, seen)

    def _same_as(self, name: str, steps: dict[str, list[_Step]]) -> Described | None:
        seen = {name}
        while len(own := steps.get(name, [])) == 1 and len(own[0].sources) == 1 and own[0].sources[0] not in seen:
            step, target = own[0], self._columns[name]
            seen.add(name := step.sources[0])
            source = self._column(step.table_id, name)
            if source is None or not _is_unchanged(source, target, step):
                break
            if source.description:
                return Described(name=revert_separators(name), text=source.description)
        return None

    def _column(self, table_id: str, name: str) -> _Column | None:
        if table_id not in self._read:
            try:
                self._note(CatalogTable.read(self._catalog, table_id))
            except CatalogError as error:
                if error.is_transient:
                    raise
            self._read.add(table_id)
        return self._columns.get(name)

    def _list_database(self, table: CatalogTable) -> None:
        database = table.entity["database"]["fullyQualifiedName"]
        if database in self._failures:
            raise self._failures[database]
        if database not in self._read:
            try:
                for entity in islice(self._catalog.listing("/tables", database=database, fields=FIELDS), _MOST_LISTED):
                    self._note(CatalogTable(entity))
            except CatalogError as error:
                if error.is_transient:
                    self._failures[database] = error
                    raise
            self._read.add(database)

    def _note(self, table: CatalogTable) -> None:
        self._read.add(table.id)
        hidden = set(table.sensitive_columns)
        descriptions = {name: text for name, text in table.descriptions.items() if name not in hidden}
        for name, column in table.columns.items():
            text, full_name = descriptions.get(name, ""), column["fullyQualifiedName"]
            self._columns[full_name] = _Column(name, column["dataType"], text)
            if text and len(self._namesakes[name.casefold()]) < 2 * _MOST_OF_A_KIND:
                self._namesakes[name.casefold()].setdefault(text, full_name)


def steps_by_column(edges: Sequence[Json]) -> dict[str, list[_Step]]:
    """By the full name of the column that each mapping fills."""
    steps: dict[str, list[_Step]] = defaultdict(list)
    for edge in edges:
        details = edge.get("lineageDetails") or {}
        for mapping in details.get("columnsLineage") or []:
            sources = mapping.get("fromColumns") or []
            step = _Step(edge["fromEntity"], sources, mapping.get("function"), details.get("sqlQuery"))
            if step not in steps[mapping.get("toColumn")]:  # a cycle repeats its edges
                steps[mapping.get("toColumn")].append(step)
    return steps


def _is_unchanged(source: _Column, target: _Column, step: _Step) -> bool:
    """Lineage that was parsed from SQL names no function, even for `SUM(amount) AS amount`, so the SQL has to tell."""
    names = {source.name.casefold(), target.name.casefold()}
    if step.function or source.data_type != target.data_type:
        return False
    if not step.query:
        return len(names) == 1
    try:
        query = sqlglot.parse_one(step.query, read="snowflake")
    except (sqlglot.errors.SqlglotError, RecursionError):
        return False
    computed = [each for select in query.find_all(exp.Select) for each in select.expressions if not _is_plain(each)]
    read = {column.name.casefold() for each in computed for column in each.find_all(exp.Column)}
    # A column that is computed under another name may be given one of ours further out.
    aliases = [each for each in query.find_all(exp.Alias) if each.alias.casefold() in names]
    is_direct = all(_is_plain(each) and each.this.name.casefold() in names for each in aliases)
    is_unnamed = not read.isdisjoint(names) and not all(isinstance(each, exp.Alias) for each in computed)
    return bool(query.find(exp.Select)) and is_direct and not is_unnamed


def _is_plain(output: exp.Expression) -> bool:
    value = output.this if isinstance(output, exp.Alias) else output
    return isinstance(value, exp.Column) or (isinstance(value, exp.Star) and not any(value.args.values()))


def _keys(table: CatalogTable, column: Json) -> Iterator[str]:
    if column.get("constraint") in _KEYS:
        yield _KEYS[column["constraint"]]
    for constraint in table.entity.get("tableConstraints") or []:
        names = constraint.get("columns") or []
        if column["name"] in names and (key := _KEYS.get(constraint.get("constraintType"))):
            referred = dict(zip(names, constraint.get("referredColumns") or [], strict=False)).get(column["name"])
            yield f"{'part of a ' * (len(names) > 1)}{key}" + (f" to {_short(referred)}" if referred else "")


def _described(entries: Iterable[tuple[str, str]]) -> tuple[Described, ...]:
    """As plain text, for a prompt."""
    plain = ((name, " ".join(html.unescape(re.sub("<[^<>]+>", " ", text)).split())) for name, text in entries)
    return tuple(Described(name=_short(name), text=text) for name, text in islice(plain, _MOST_OF_A_KIND))


def _short(full_name: str) -> str:
    return ".".join(revert_separators(full_name).split(".")[-2:])
