"""What a workflow's filters say of a table that it hasn't been handed."""

import re
from collections.abc import Iterator
from typing import Any, Literal

from metadata.ingestion.models.custom_basemodel_validation import revert_separators

from year_profiler.openmetadata.api import Json

Standing = Literal["covered", "left_out", "excluded"]
"""A table is `excluded` if an exclude pattern names it, and `left_out` if the workflow merely doesn't take it."""


class Coverage:
    def __init__(self, source_config: Any) -> None:
        self._source = source_config

    def of(self, table: Json) -> Standing:
        """It must have been listed with its tags and its profiler settings."""
        filters = [(pattern, names) for pattern, names in self._filters(table) if pattern]
        if any(_fits(pattern.excludes, names) for pattern, names in filters):
            return "excluded"
        own = table.get("tableProfilerConfig") or {}
        is_left_out = (
            any(pattern.includes and not _fits(pattern.includes, names) for pattern, names in filters)
            or (table.get("tableType") == "View" and not self._source.includeViews)
            or (own.get("computeTableMetrics") is False and own.get("computeColumnMetrics") is False)
        )
        return "left_out" if is_left_out else "covered"

    def _filters(self, table: Json) -> Iterator[tuple[Any, list[str]]]:
        source = self._source
        key, tag_key = ("fullyQualifiedName", "tagFQN") if source.useFqnForFiltering else ("name", "name")
        yield source.schemaFilterPattern, [table["databaseSchema"][key]]
        yield source.tableFilterPattern, [table[key], revert_separators(table[key])]
        yield source.classificationFilterPattern, [tag[tag_key] for tag in table.get("tags") or () if tag.get(tag_key)]


def _fits(patterns: list[str] | None, names: list[str]) -> bool:
    return any(re.match(pattern, name, re.IGNORECASE) for pattern in patterns or () for name in names)
