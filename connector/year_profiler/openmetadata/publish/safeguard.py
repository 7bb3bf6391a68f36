"""Keeping our suggestions from costing what people wrote, on all of a service's tables and whatever the run did.

It needs neither the warehouse nor a snapshot. Its one document only spares it the versions that it has read before.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager, suppress

from year_profiler.openmetadata.api import Catalog, CatalogError, Json
from year_profiler.openmetadata.publish import erasures
from year_profiler.openmetadata.publish.documents import PREFIX, Documents
from year_profiler.openmetadata.publish.inbox import Suggestion, inbox_of
from year_profiler.openmetadata.publish.suggestions import OVERTAKEN, is_overtaken
from year_profiler.openmetadata.status import YearStatus
from year_profiler.openmetadata.table import FIELDS, CatalogTable
from year_profiler.records.base import digest

_MOST_VERSIONS = 1.0


class Safeguard:
    def __init__(self, catalog: Catalog, service: str | None, status: YearStatus) -> None:
        self._catalog, self._service, self._status = catalog, service, status
        self._inbox = inbox_of(catalog)
        self._documents = Documents(catalog)
        self.offers: set[str] = set()
        """The ids of the open suggestions that give erased text back."""

    def offer_erased_text(self) -> None:
        """For the start of a run, since a table's next summary has to wait for the answer."""
        with self._warning("year-profiler"):
            accepted = self._by_table(self._inbox.ours("accepted"))
            if not accepted:
                return
            name = f"{PREFIX}acceptances-{digest(self._service)}"
            document = self._document(name)
            checked, settled = document.get("data") or {}, {}
            for table, suggestions in accepted.items():
                key, mark = digest(table), digest(*sorted(one.id for one in suggestions))
                with self._warning(table):
                    if checked.get(key) == mark or not self._offer(table, {one.column for one in suggestions}):
                        settled[key] = mark
            if settled != checked:
                with suppress(CatalogError):  # The next run reads those versions again.
                    if document.get("version", 0) >= _MOST_VERSIONS:
                        self._documents.remove(document["id"])
                    self._documents.put(name, settled)

    def withdraw_overtaken(self, published: Container[str] = ()) -> None:
        """For the end of a run. The tables in `published` have had their suggestions brought up to date."""
        with self._warning("year-profiler"):
            for name, suggestions in self._by_table(self._inbox.ours("open")).items():
                with self._warning(name):
                    table = None if name in published else self._table(name)
                    for one in suggestions:
                        if table and one.id not in self.offers and is_overtaken(one, table):
                            self._inbox.withdraw(one, OVERTAKEN)

    def _offer(self, name: str, columns: Iterable[str | None]) -> bool:
        """Whether an offer on the table now awaits an answer."""
        table = self._table(name)
        if table is None:
            return False
        versions = self._catalog.get(f"/tables/{table.id}/versions")["versions"]
        reviewed = [one for one in self._inbox.reviewed(table) if one.ours and one.state != "withdrawn"]
        known = len(self.offers)
        for column in columns:
            present = erasures.description_in(table.entity, column)
            if present is None or (column and not self._inbox.address(table, column)):
                continue
            own = [one for one in reviewed if one.column == column]
            if text := erasures.restored(present, erasures.wordings(versions, column), own):
                self.offers.add(self._leave_open(table, column, text))
        return len(self.offers) > known

    def _leave_open(self, table: CatalogTable, column: str | None, text: str) -> str:
        """As our only suggestion there. Give its id."""
        ours = [one for one in self._inbox.open(table) if one.ours and one.column == column]
        offer = next((one for one in ours if erasures.is_same(one.text, text)), None)
        for one in ours:
            if one is not offer:
                self._inbox.withdraw(one, OVERTAKEN)
        if offer:
            return offer.id
        filed = self._inbox.file(table, column, text, "From year-profiler: an earlier version's text.", restores=True)
        self._status.say_once("Accepting a suggestion erased text that is now suggested back.", table.name)
        return filed

    def _by_table(self, suggestions: Iterable[Suggestion]) -> dict[str, list[Suggestion]]:
        prefixes = (f"{self._service}.", f'"{self._service}".') if self._service else ""
        found = defaultdict(list)
        for one in suggestions:
            if one.table.startswith(prefixes):
                found[one.table].append(one)
        return found

    def _table(self, name: str) -> CatalogTable | None:
        entity = self._catalog.find("/tables", name, fields=FIELDS)
        return CatalogTable(entity) if entity else None

    def _document(self, name: str) -> Json:
        with suppress(CatalogError):
            return self._documents.find(name) or {}
        return {}

    @contextmanager
    def _warning(self, about: str) -> Iterator[None]:
        try:
            yield
        except CatalogError as error:
            self._status.say_once(f"Suggestions weren't held against what people have written: {error}", about)
