"""A table as the catalog holds it, and the ways to point at its columns."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from metadata.ingestion.models.custom_basemodel_validation import revert_separators

from year_profiler.names import find_name
from year_profiler.openmetadata.api import Catalog, Json
from year_profiler.plan.personal_names import is_personal_tag

FIELDS = "columns,tags,tableConstraints"
_LINKABLE = re.compile(r"(?:[^:<>|]|:[^:<>|])+")


@dataclass(frozen=True)
class CatalogTable:
    """Column names are the warehouse's. The catalog stores `::`, `>` and `"` in them as escapes."""

    entity: Json
    own_findings: frozenset[str] = frozenset()
    """Those that have failed its own test case. They stay there when only one of their columns is left."""

    @classmethod
    def read(cls, catalog: Catalog, table_id: str, *more_fields: str) -> "CatalogTable":
        return cls(catalog.get(f"/tables/{table_id}", fields=",".join([FIELDS, *more_fields])))

    @property
    def id(self) -> str:
        return str(self.entity["id"])

    @property
    def name(self) -> str:
        return str(self.entity["fullyQualifiedName"])

    @property
    def is_view(self) -> bool:
        return "View" in (self.entity.get("tableType") or "")

    @property
    def description(self) -> str:
        return self.entity.get("description") or ""

    @property
    def owners(self) -> list[str]:
        """It must have been read with that field."""
        return [owner.get("displayName") or owner["name"] for owner in self.entity.get("owners") or ()]

    @cached_property
    def columns(self) -> dict[str, Json]:
        return {revert_separators(column["name"]): column for column in self.entity["columns"]}

    @property
    def descriptions(self) -> dict[str, str]:
        """Of the columns that have one. The UI's editor leaves an empty paragraph where the text was deleted."""
        texts = {name: column.get("description") or "" for name, column in self.columns.items()}
        return {name: text for name, text in texts.items() if re.sub(r"</?(p|br)\s*/?>|&nbsp;|\s", "", text)}

    @property
    def is_sensitive(self) -> bool:
        return _is_sensitive(self.entity)

    @property
    def sensitive_columns(self) -> tuple[str, ...]:
        """A tag counts on the table and on a nested field too, even while it is only suggested."""
        return tuple(
            name
            for name, column in self.columns.items()
            if any(_is_sensitive(field) for field in (self.entity, *_with_children(column)))
        )

    def column_name(self, name: str) -> str | None:
        """The key of `columns` for a name in any letter case; None for a column not yet ingested."""
        return name if name in self.columns else find_name(name, self.columns)

    def stored_name(self, name: str) -> str | None:
        found = self.column_name(name)
        return None if found is None else str(self.columns[found]["name"])

    def holder(self, name: str) -> str | None:
        """The stored name of a column, or for a nested field that of the column that it lies in."""
        parts = name.split(".")
        outer = (self.stored_name(".".join(parts[:depth])) for depth in range(len(parts), 0, -1))
        return next(filter(None, outer), None)

    @property
    def link(self) -> str | None:
        """None if the name holds what an entity link can't."""
        return f"<#E::table::{self.name}>" if _LINKABLE.fullmatch(self.name) else None

    def column_link(self, stored_name: str | None) -> str | None:
        if stored_name and self.link and _LINKABLE.fullmatch(stored_name) and not stored_name.startswith(":"):
            return f"<#E::table::{self.name}::columns::{stored_name}>"
        return None


def _with_children(column: Json) -> Iterator[Json]:
    yield column
    for child in column.get("children") or []:
        yield from _with_children(child)


def _is_sensitive(field: Json) -> bool:
    return any(is_personal_tag(tag["tagFQN"]) for tag in field.get("tags") or [])
