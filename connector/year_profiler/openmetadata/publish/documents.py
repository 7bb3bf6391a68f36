"""Our documents in the catalog's store, which is an agent's only sure memory: its pod may have no disk."""

import time
from collections.abc import Iterator
from datetime import timedelta

from year_profiler.openmetadata.api import Catalog, CatalogError, Json

PREFIX = "year-profiler-"
_PATH = "/docStore"
_TYPE = "YearProfilerSnapshot"
"""Claims have it too, so that one listing finds all that is ours."""
_PAGE_SIZE = 50


class Documents:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self.may_create = True
        self.may_delete = True

    def find(self, name: str) -> Json | None:
        return self._catalog.find(_PATH, name)

    def listing(self) -> Iterator[Json]:
        return self._catalog.listing(_PATH, entityType=_TYPE, limit=_PAGE_SIZE)

    def put(self, name: str, data: Json, *, only_new: bool = False) -> Json:
        """With `only_new`, the catalog answers 409 if the name is taken."""
        document = {"name": name, "fullyQualifiedName": name, "entityType": _TYPE, "data": data}
        return self._catalog.write("POST" if only_new else "PUT", _PATH, document)

    def remove(self, document_id: str) -> bool:
        """False if the bot may not. It goes by id, so that it never takes a later document of the same name."""
        try:
            if self.may_delete:
                self._catalog.write("DELETE", f"{_PATH}/{document_id}")
        except CatalogError as error:
            if error.status not in (403, 404):
                raise
            self.may_delete = not error.forbidden
        return self.may_delete


def age_of(entity: Json) -> timedelta:
    """Since the catalog last changed it."""
    return timedelta(seconds=time.time() - entity.get("updatedAt", 0) / 1000)
