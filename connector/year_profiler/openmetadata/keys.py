"""The keys that the catalog declares for a table, and the joins that it has seen in queries."""

from metadata.ingestion.models.custom_basemodel_validation import revert_separators

from year_profiler.openmetadata.full_names import parts_of
from year_profiler.openmetadata.table import CatalogTable
from year_profiler.records.source import ForeignKey

_PARTS_OF_A_COLUMN = 5
"""Service, database, schema, table and column."""


def declared_keys(table: CatalogTable) -> tuple[ForeignKey, ...]:
    constraints = (c for c in table.entity.get("tableConstraints") or () if c.get("constraintType") == "FOREIGN_KEY")
    keys = (_key(table, each.get("columns") or [], each.get("referredColumns") or []) for each in constraints)
    return tuple(filter(None, keys))


def seen_joins(table: CatalogTable) -> tuple[ForeignKey, ...]:
    """The most frequent come first."""
    joins = (table.entity.get("joins") or {}).get("columnJoins") or ()
    pairs = [(join["columnName"], other) for join in joins for other in join.get("joinedWith") or ()]
    pairs.sort(key=lambda pair: -pair[1].get("joinCount", 0))
    return tuple(filter(None, (_key(table, [column], [other["fullyQualifiedName"]]) for column, other in pairs)))


def _key(table: CatalogTable, columns: list[str], referred: list[str]) -> ForeignKey | None:
    """None unless they are whole columns of one table in the same service."""
    theirs = [tuple(map(revert_separators, parts_of(name))) for name in referred]
    if len({each[:-1] for each in theirs}) != 1 or len(theirs[0]) != _PARTS_OF_A_COLUMN:
        return None
    if parts_of(referred[0])[0] != parts_of(table.name)[0]:
        return None
    own = tuple(map(revert_separators, columns))
    return ForeignKey(columns=own, parent=theirs[0][1:-1], parent_columns=tuple(each[-1] for each in theirs))
