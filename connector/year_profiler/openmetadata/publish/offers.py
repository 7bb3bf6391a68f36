"""Offering a table's expectations as one task, and creating the tests once it is approved.

No suggestion can hold a test, so the task only lists them. Its payload has their keys, and no SQL: a test is always
written from what this run knows. Before 2.0 there is no task that an owner can approve or reject.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from metadata.ingestion.models.custom_basemodel_validation import revert_separators

from year_profiler.openmetadata.api import Catalog, CatalogError, Json
from year_profiler.openmetadata.publish import rich_text
from year_profiler.openmetadata.publish.blocks import Bullets, Line
from year_profiler.openmetadata.publish.cases import CASES
from year_profiler.openmetadata.publish.inbox import TASK_NAME, close_task
from year_profiler.openmetadata.publish.native_tests import NativeTest
from year_profiler.openmetadata.table import CatalogTable
from year_profiler.records.snapshot import Snapshot

_TYPE = "CustomTask"
_BEFORE = "year-profiler has learned that these hold in this table. Approve, and its next run makes each a test case."
_AFTER = (
    "They are then yours to change or delete. They run in the table's data quality pipeline, at one query each."
    " Reject, and none of them is offered again."
)


class _Offer(NamedTuple):
    id: str
    status: str
    keys: tuple[str, ...]


class Offers:
    """They are listed once in a run, for all tables."""

    def __init__(self, catalog: Catalog, most_open: int) -> None:
        self._catalog, self._most_open = catalog, most_open
        self._by_table: dict[str, list[_Offer]] | None = None

    def approved(self, table: CatalogTable) -> set[str]:
        return {key for offer in self._all()[table.id] if offer.status == "Approved" for key in offer.keys}

    def create(self, test: NativeTest, snapshot: Snapshot) -> bool:
        """A POST, since a PUT would undo what people have changed in one that exists."""
        try:
            self._catalog.write("POST", CASES, test.request(snapshot))
        except CatalogError as error:
            if error.status != 409:
                raise
        return True

    def withdraw_empty(self, table: CatalogTable, tests: Sequence[NativeTest]) -> None:
        """An open offer otherwise stays as it is, so that a fault doesn't fill an inbox with new ones."""
        offers, keys = self._all()[table.id], {test.key for test in tests}
        for offer in [each for each in offers if each.status == "Open" and keys.isdisjoint(each.keys)]:
            close_task(self._catalog, offer.id, "None of these holds any more.")
            offers.remove(offer)

    def offer(self, table: CatalogTable, tests: Sequence[NativeTest], before_writing: Callable[[], None]) -> None:
        offers = self._all()
        open_count = sum(offer.status == "Open" for each in offers.values() for offer in each)
        if open_count >= self._most_open or not _unanswered(tests, offers[table.id]):
            return
        before_writing()
        # Another agent may have filed one since the run began.
        offers[table.id] = [offer for key, offer in self._list(aboutEntity=table.name) if key == table.id]
        if fresh := _unanswered(tests, offers[table.id]):
            keys = tuple(test.key for test in fresh)
            listed = Bullets([Line(test.wording) for test in fresh])
            task = {
                "name": TASK_NAME,
                "displayName": f"Add tests to {revert_separators(table.entity['name'])}",
                "description": rich_text.render([Line(_BEFORE), listed, Line(_AFTER)]),
                "category": "Custom",
                "type": _TYPE,
                "about": table.link,
                "payload": {"metadata": {"tests": keys}},
            }
            offers[table.id].append(_Offer(self._catalog.write("POST", "/tasks", task)["id"], "Open", keys))

    def _all(self) -> dict[str, list[_Offer]]:
        """By the table's id."""
        if self._by_table is None:
            found = defaultdict(list)
            for key, offer in self._list():
                found[key].append(offer)
            self._by_table = found
        return self._by_table

    def _list(self, **scope: str) -> Iterator[tuple[str, _Offer]]:
        for group in ("open", "closed"):
            for task in self._catalog.listing("/tasks", type=_TYPE, statusGroup=group, fields="payload,about", **scope):
                about, keys = task.get("about") or {"deleted": True}, _keys_in(task)
                if task.get("name") == TASK_NAME and keys and not about.get("deleted"):
                    yield about["id"], _Offer(task["id"], "Open" if group == "open" else task["status"], keys)


def _keys_in(task: Json) -> tuple[str, ...]:
    return tuple(((task.get("payload") or {}).get("metadata") or {}).get("tests") or ())


def _unanswered(tests: Sequence[NativeTest], offers: Sequence[_Offer]) -> list[NativeTest]:
    """There are none while an offer is open. One that a person closed counts as rejected."""
    if any(offer.status == "Open" for offer in offers):
        return []
    answered = {key for offer in offers for key in offer.keys}
    return [test for test in tests if test.is_worth_offering and test.key not in answered]
