"""Suggestions of descriptions or of tags, behind one face: tasks from OpenMetadata 2.0, and /suggestions before."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from metadata.ingestion.models.custom_basemodel_validation import revert_separators

from year_profiler.openmetadata.api import Catalog, CatalogError, Json, encode
from year_profiler.openmetadata.publish import rich_text
from year_profiler.openmetadata.publish.blocks import Line
from year_profiler.openmetadata.table import CatalogTable

TASK_NAME = "year-profiler"
# A task reaches the inbox of everyone who owns the table, where it must explain itself.
_ABOUT_DRAFT = (
    "year-profiler has drafted a description for this column. Accept it, or reject it to get no other."
    " If the column has been described meanwhile, accepting replaces that."
)
_ABOUT_SECTION = (
    "year-profiler has profiled this table by year. Accept this to put the findings in the table's description,"
    " beside what people wrote there. If they wrote nothing, a sentence above the findings is a model's draft."
    " Reject it to hear again only when there is news. If the description has been"
    " edited since this was filed, wait for the next run, since accepting would undo the edit."
)
_ABOUT_ERASED = (
    "Accepting a suggestion of year-profiler erased text that was written here after it had been filed."
    " Accept this to get that text back, or reject it to leave it out for good."
)
_ABOUT_TAG = (
    "year-profiler treats this column as personal, since {}. Accept this to tag it so. If it isn't, reject this."
    " Its values then still stay hidden, until the setting notSensitive lists it."
)
Kind = Literal["Description", "Tag"]
State = Literal["open", "accepted", "rejected", "withdrawn"]


@dataclass(frozen=True)
class Suggestion:
    table: str
    """Its full name, as the catalog stores it."""
    column: str | None
    """Its stored name, or None for the table's own description."""
    text: str
    state: State
    ours: bool
    entity: Json

    @property
    def id(self) -> str:
        return str(self.entity["id"])

    @property
    def reviewed_at(self) -> int:
        return int(self.entity.get("approvedAt") or self.entity.get("updatedAt") or 0)

    @property
    def filed_at(self) -> int:
        return int(self.entity.get("createdAt") or 0)


class Inbox(ABC):
    def __init__(self, catalog: Catalog, kind: Kind) -> None:
        """Its listings hold only that kind."""
        self.catalog, self._kind = catalog, kind

    @abstractmethod
    def open(self, table: CatalogTable | None = None) -> Iterator[Suggestion]:
        """Anyone's, on one table or on all that aren't deleted."""

    @abstractmethod
    def reviewed(self, table: CatalogTable) -> Iterator[Suggestion]:
        """Anyone's that are no longer open."""

    @abstractmethod
    def ours(self, state: Literal["open", "accepted"]) -> Iterator[Suggestion]:
        """On any table, which may have been deleted."""

    @abstractmethod
    def address(self, table: CatalogTable, column: str) -> str | None:
        """What makes the server show a suggestion on this column and apply it to no other; None if nothing does."""

    @abstractmethod
    def file(
        self, table: CatalogTable, column: str | None, text: str, reasoning: str, *, restores: bool = False
    ) -> str:
        """Give its id. With `restores`, it offers erased text back."""

    @abstractmethod
    def file_tag(self, table: CatalogTable, column: str, label: Json, why: str) -> None: ...

    @abstractmethod
    def withdraw(self, suggestion: Suggestion, why: str) -> None: ...

    def replace(self, old: Suggestion, table: CatalogTable, text: str, reasoning: str) -> None:
        # In this order, a failure between the two leaves none open and never two.
        self.withdraw(old, "A newer suggestion replaces it.")
        self.file(table, old.column, text, reasoning)

    def _was_ended_by_us(self, entity: Json) -> bool:
        """Before 2.0, we can withdraw a suggestion only by marking it as rejected."""
        return bool(self.catalog.user.get("isBot")) and entity.get("updatedBy") == self.catalog.user["name"]


class Tasks(Inbox):
    def open(self, table: CatalogTable | None = None) -> Iterator[Suggestion]:
        return self._list(table, statusGroup="open")

    def reviewed(self, table: CatalogTable) -> Iterator[Suggestion]:
        return self._list(table, statusGroup="closed")

    def ours(self, state: Literal["open", "accepted"]) -> Iterator[Suggestion]:
        found = self.open() if state == "open" else self._list(None, status="Approved")
        return (one for one in found if one.ours)

    def address(self, table: CatalogTable, column: str) -> str | None:
        if "." in column:  # Servers without the fix for quoted names apply it to nothing, or to a parent.
            return None
        if "[" in column:  # After a dot it is read as an array index.
            return None if ":" in column else f"columns::{column}"
        return f"columns.{column}.description"

    def file(
        self, table: CatalogTable, column: str | None, text: str, reasoning: str, *, restores: bool = False
    ) -> str:
        payload = {
            "suggestionType": "Description",
            "fieldPath": "description" if column is None else self.address(table, column),
            "suggestedValue": text,
            "reasoning": reasoning,
        }
        title, about = ("Describe", _ABOUT_DRAFT) if column else ("Profile by year of", _ABOUT_SECTION)
        if restores:
            title, about = "Restore the description of", _ABOUT_ERASED
        return self._post(table, f"{title} {_subject(table, column)}", about, payload)

    def file_tag(self, table: CatalogTable, column: str, label: Json, why: str) -> None:
        # Unless its path holds `::`, a tag lands on the table.
        payload = {"suggestionType": "Tag", "fieldPath": f"columns::{column}", "suggestedValue": json.dumps([label])}
        about = rich_text.render([Line(_ABOUT_TAG.format(why))])
        self._post(table, f"Tag {_subject(table, column)} as personal", about, payload)

    def _post(self, table: CatalogTable, title: str, about: str, payload: Json) -> str:
        task = {"name": TASK_NAME, "category": "MetadataUpdate", "type": "Suggestion", "about": table.link}
        task |= {"displayName": title, "description": about}
        return str(self.catalog.write("POST", "/tasks", task | {"payload": payload | {"source": "Agent"}})["id"])

    def withdraw(self, suggestion: Suggestion, why: str) -> None:
        close_task(self.catalog, suggestion.id, why)

    def _list(self, table: CatalogTable | None, **status: str) -> Iterator[Suggestion]:
        query = {"type": "Suggestion", "fields": "payload,about,createdBy", **status}
        for task in self.catalog.listing("/tasks", **query | ({"aboutEntity": table.name} if table else {})):
            payload = task.get("payload") or {}
            about = task.get("about") or {"deleted": True}  # A task outlives its table.
            name = about.get("fullyQualifiedName", "")
            is_elsewhere = table and (about["id"] != table.id if "id" in about else name != table.name)
            if payload.get("suggestionType") == self._kind and not about.get("deleted") and not is_elsewhere:
                yield Suggestion(
                    table=name,
                    column=_column_of_path(payload.get("fieldPath") or ""),
                    text=str(payload.get("suggestedValue", "")),
                    state="open" if status.get("statusGroup") == "open" else self._ending(task),
                    # By name first, so that a change of bot forgets no rejection.
                    ours=task.get("name") == TASK_NAME or self._is_upgraded(task),
                    entity=task,
                )

    def _ending(self, task: Json) -> State:
        if task["status"] == "Rejected" and not self._was_ended_by_us(task):
            return "rejected"
        return "accepted" if task["status"] == "Approved" else "withdrawn"

    def _is_upgraded(self, task: Json) -> bool:
        """The upgrade to 2.0 names each suggestion by a number and calls it a user's, but keeps its author."""
        author, me = task.get("createdById") or (task.get("createdBy") or {}).get("id"), self.catalog.user
        return bool(me.get("isBot")) and author == me["id"] and task["payload"].get("source") == "User"


class Suggestions(Inbox):
    def __init__(self, catalog: Catalog, kind: Kind) -> None:
        super().__init__(catalog, kind)
        self._exists: dict[str, bool] = {}
        """By a table's name. A suggestion doesn't tell whether its table was deleted."""

    def open(self, table: CatalogTable | None = None) -> Iterator[Suggestion]:
        if table:
            self._exists[table.name] = True
        return (one for one in self._list(table, "Open", "open") if table or self._has_its_table(one))

    def reviewed(self, table: CatalogTable) -> Iterator[Suggestion]:
        yield from self._list(table, "Accepted", "accepted")
        yield from self._list(table, "Rejected", "rejected")

    def ours(self, state: Literal["open", "accepted"]) -> Iterator[Suggestion]:
        return self._list(None, state.title(), state)

    def address(self, table: CatalogTable, column: str) -> str | None:
        # The server finds the column by its qualified name, in which a bare dot would mean a nested field.
        return table.column_link(f'"{column}"' if "." in column else column)

    def file(
        self, table: CatalogTable, column: str | None, text: str, reasoning: str, *, restores: bool = False
    ) -> str:
        link = table.link if column is None else self.address(table, column)
        body = {"type": "SuggestDescription", "description": text, "entityLink": link}
        return str(self.catalog.write("POST", "/suggestions", body)["id"])

    def file_tag(self, table: CatalogTable, column: str, label: Json, why: str) -> None:
        body = {"type": "SuggestTagLabel", "tagLabels": [label], "entityLink": self.address(table, column)}
        self.catalog.write("POST", "/suggestions", body)

    def withdraw(self, suggestion: Suggestion, why: str) -> None:
        # Its author may always change it, while /reject is for admins and the table's owners.
        self.catalog.write("PUT", f"/suggestions/{suggestion.id}", suggestion.entity | {"status": "Rejected"})

    def replace(self, old: Suggestion, table: CatalogTable, text: str, reasoning: str) -> None:
        self.catalog.write("PUT", f"/suggestions/{old.id}", old.entity | {"description": text})

    def _has_its_table(self, suggestion: Suggestion) -> bool:
        name = suggestion.table
        if name not in self._exists:
            try:
                self._exists[name] = self.catalog.find("/tables", name) is not None
            except CatalogError as error:
                if not error.forbidden:
                    raise
                self._exists[name] = True
        return self._exists[name]

    def _list(self, table: CatalogTable | None, status: str, state: State) -> Iterator[Suggestion]:
        me = self.catalog.user
        scope = {"entityFQN": table.name} if table else {"userId": me["id"]}
        for entity in self.catalog.listing("/suggestions", status=status, **scope):
            if entity.get("type") == ("SuggestTagLabel" if self._kind == "Tag" else "SuggestDescription"):
                yield Suggestion(
                    table=entity["entityLink"][:-1].split("::")[2],
                    column=entity["entityLink"][:-1].partition("::columns::")[2].strip('"') or None,
                    text=entity.get("description", ""),
                    state="withdrawn" if state == "rejected" and self._was_ended_by_us(entity) else state,
                    ours=entity["createdBy"]["id"] == me["id"],
                    entity=entity,
                )


def inbox_of(catalog: Catalog, kind: Kind = "Description") -> Inbox:
    return Tasks(catalog, kind) if catalog.has_tasks else Suggestions(catalog, kind)


def close_task(catalog: Catalog, task_id: str, why: str) -> None:
    catalog.write("POST", f"/tasks/{task_id}/close?comment={encode(why)}")


def _subject(table: CatalogTable, column: str | None) -> str:
    return str(revert_separators(".".join(filter(None, (table.entity["name"], column)))))


def _column_of_path(path: str) -> str | None:
    match = re.fullmatch(r"columns\.(.*?)(?:\.description)?|columns::(.*?)(?:::description)?", path, re.DOTALL)
    return (match[1] or match[2] or "").strip('"') if match else None
