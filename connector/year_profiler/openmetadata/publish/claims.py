"""Keeping overlapping agents apart. A claim is a document, and the catalog lets only one agent create it.

Each claim costs the catalog two change events. So an agent that is alone on its service holds one for the service, and
claims a table only to file something on it. Two agents claim each table that they scan, and scan at most one twice.

A killed agent's claim lapses within an hour.
"""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from year_profiler.errors import SkippedError
from year_profiler.openmetadata.api import CatalogError, Json
from year_profiler.openmetadata.publish.documents import PREFIX, Documents, age_of
from year_profiler.openmetadata.publish.snapshots import Snapshots
from year_profiler.openmetadata.publish.state import TableState
from year_profiler.openmetadata.status import YearStatus
from year_profiler.records.base import digest

_LEASE = timedelta(hours=1)
_SEVERAL = "several"


class TakenError(SkippedError):
    def __init__(self, table: str) -> None:
        super().__init__(
            "taken",
            f"{table} is left to another agent, which is working on it or has just done so."
            " The claim of an agent that was killed lapses within an hour.",
        )


class Claim:
    def __init__(self, documents: Documents, name: str, lease: timedelta) -> None:
        self._documents, self._name, self._lease = documents, PREFIX + name, lease
        self._holder = uuid.uuid4().hex

    def holder(self) -> str:
        """Empty if it is free."""
        return self._live_holder(self._documents.find(self._name))

    def keep_or_share(self) -> bool:
        """Whether we have it alone. If not, its holder will find that it has been shared."""
        holder = self.holder()
        if holder == self._holder or (not holder and self.take()):
            return True
        if holder != _SEVERAL:
            self._documents.put(self._name, {"holder": _SEVERAL})
        return False

    def take(self) -> bool:
        found = self._documents.find(self._name)
        if self._live_holder(found):
            return False
        # A bot that may not delete has to overwrite it. Of two that do so at once, the later one wins.
        is_new = found is None or self._documents.remove(found["id"])
        try:
            self._documents.put(self._name, {"holder": self._holder}, only_new=is_new)
        except CatalogError as error:
            if error.status == 409:
                return False
            found = self._documents.find(self._name) if error.is_transient else None  # It may have been stored.
            if not _holder_of(found):
                raise
            return _holder_of(found) == self._holder
        return is_new or _holder_of(self._documents.find(self._name)) == self._holder

    def release(self) -> None:
        with suppress(CatalogError):  # It lapses by itself.
            found = self._documents.find(self._name)
            if found and _holder_of(found) == self._holder and not self._documents.remove(found["id"]):
                self._documents.put(self._name, {"holder": ""})

    def _live_holder(self, document: Json | None) -> str:
        return _holder_of(document) if document and age_of(document) < self._lease else ""


class TableClaims:
    """A table is claimed only once something is to be paid for or filed, so an unchanged one costs no request."""

    def __init__(self, documents: Documents, snapshots: Snapshots, status: YearStatus, service: str | None) -> None:
        self._documents, self._snapshots, self._status = documents, snapshots, status
        self._on_service = Claim(documents, f"service-{digest(service)}-claim", _LEASE)
        self._has_begun = False
        self._held: dict[str, Claim] = {}
        self._watched: set[str] = set()

    def watch(self, state: TableState) -> None:
        """Before a scan or a snapshot. It is `claim` only if another agent is about."""
        if self._documents.may_create and state.table.id not in self._watched:
            is_alone = True
            with self._unguarded_on_error(state):
                is_alone = self._is_alone() and not self._claim_on(state).holder()
                state.is_taken = self._has_moved(state)
            self._watched.add(state.table.id)
            if not is_alone and not state.is_taken:
                self.claim(state)
        self._leave_if_taken(state)

    def claim(self, state: TableState) -> None:
        """Raises TakenError if another agent has the table, or has published it since `state` was read."""
        if state.table.id not in self._held and self._documents.may_create:
            claim = self._held[state.table.id] = self._claim_on(state)
            self._watched.add(state.table.id)
            with self._unguarded_on_error(state):
                state.is_taken = (
                    not claim.take()
                    or self._has_moved(state)
                    or bool(state.suggestions and state.suggestions.has_newer_ones())
                )
        self._leave_if_taken(state)

    def confirm(self, state: TableState) -> None:
        """After a long wait, in which a claim may have lapsed or another agent come. The first to finish publishes."""
        if state.table.id in self._watched and not state.is_taken:
            with suppress(CatalogError):
                is_open_to_others = state.table.id not in self._held
                state.is_taken = self._has_moved(state) or bool(is_open_to_others and self._claim_on(state).holder())
        self._leave_if_taken(state)

    def release(self, state: TableState) -> None:
        self._watched.discard(state.table.id)
        if claim := self._held.pop(state.table.id, None):
            claim.release()

    def close(self) -> None:
        while self._held:
            self._held.popitem()[1].release()
        if self._has_begun:
            self._on_service.release()

    def _is_alone(self) -> bool:
        self._has_begun = True
        return self._on_service.keep_or_share()

    def _claim_on(self, state: TableState) -> Claim:
        return Claim(self._documents, f"{state.table.id}-claim", _LEASE)

    @contextmanager
    def _unguarded_on_error(self, state: TableState) -> Iterator[None]:
        """A duplicate is withdrawn by the next run, and is better than no result."""
        try:
            yield
        except CatalogError as error:
            if error.forbidden:
                self._documents.may_create = False
            else:
                self._status.say_once(f"It isn't kept from an agent that overlaps: {error}", state.table.name)

    def _has_moved(self, state: TableState) -> bool:
        return self._snapshots.stored(state.table.id) != state.stored

    def _leave_if_taken(self, state: TableState) -> None:
        if state.is_taken:
            self.release(state)
            raise TakenError(state.job.name)


def _holder_of(document: Json | None) -> str:
    return str((document.get("data") or {}).get("holder", "")) if document else ""
