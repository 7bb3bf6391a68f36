"""The tags by which people choose what is profiled. The one that is nearest to a table decides."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from metadata.ingestion.models.custom_basemodel_validation import revert_separators

from year_profiler.openmetadata.api import Catalog, CatalogError, Json

CLASSIFICATION = "YearProfiler"
PROFILE, SKIP = f"{CLASSIFICATION}.Profile", f"{CLASSIFICATION}.Skip"
MEANINGS = {
    PROFILE: "On a service, database, schema or table: profile all that is in it by year. On a column: take each"
    " row's year from this column.",
    SKIP: "Leave this service, database, schema, table or column out of the profile by year.",
}
HOW_TO_START = f"tag a service, database, schema or table with {PROFILE} in the catalog."

Choice = Literal["profile", "skip"]
_PARENTS = {"databaseSchema": "/databaseSchemas", "database": "/databases", "service": "/services/databaseServices"}


@dataclass(frozen=True)
class Tagging:
    choice: Choice | None = None
    year_columns: tuple[str, ...] = ()
    skipped_columns: tuple[str, ...] = ()


class Tags:
    """It asks once in a run for those of each schema, database and service."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._choices: dict[str, Choice | None] = {}
        """By id."""
        self._hidden: set[str] = set()

    def on(self, table: Json) -> Tagging:
        """Raises CatalogError if the catalog doesn't answer, since that mustn't pass for no tags."""
        columns = {revert_separators(column["name"]): _choice(column) for column in table.get("columns") or ()}
        dating, skipped = (tuple(name for name in columns if columns[name] == each) for each in ("profile", "skip"))
        choice = _choice(table) or ("profile" if dating else next(filter(None, self._of_parents(table)), None))
        return Tagging(choice, dating, skipped)

    def _of_parents(self, table: Json) -> Iterator[Choice | None]:
        """Up to the first that the bot may not read, since that may be tagged to be left out."""
        for key, path in _PARENTS.items():
            if (parent := table[key]["id"]) not in self._choices and parent not in self._hidden:
                try:
                    self._choices[parent] = _choice(self._catalog.get(f"{path}/{parent}", fields="tags"))
                except CatalogError as error:
                    if error.is_transient:
                        raise
                    self._hidden.add(parent)
            if parent in self._hidden:
                return
            yield self._choices[parent]


def _choice(entity: Json) -> Choice | None:
    """A label that only came along from another asset, or that awaits review, is nobody's choice."""
    labels = (each for each in entity.get("tags") or () if each.get("labelType") not in ("Derived", "Propagated"))
    names = {label["tagFQN"] for label in labels if label.get("state") != "Suggested"}
    return "skip" if SKIP in names else "profile" if PROFILE in names else None
