"""The life of our suggestions on one table: which to file, and which to withdraw.

The catalog's own listings are the only memory, so a run that was cut short leaves nothing to repair.
"""

from collections.abc import Callable, Container, Iterable
from dataclasses import replace
from functools import cached_property

from year_profiler.openmetadata.publish import draft_text, marked_text
from year_profiler.openmetadata.publish.inbox import Inbox, Suggestion
from year_profiler.openmetadata.publish.marked_text import Section
from year_profiler.openmetadata.table import CatalogTable
from year_profiler.records.drafts import Draft

OVERTAKEN = "The description has changed since this was filed."


class TableSuggestions:
    def __init__(
        self, inbox: Inbox, table: CatalogTable, offers: Container[str], before_writing: Callable[[], None]
    ) -> None:
        """`offers` has the ids of the suggestions that give erased text back. They count as a person's."""
        self._inbox = inbox
        self._table = table
        self._before_writing = before_writing
        self._open = [replace(one, ours=False) if one.id in offers else one for one in inbox.open(table)]

    @cached_property
    def _reviewed(self) -> list[Suggestion]:
        return [suggestion for suggestion in self._inbox.reviewed(self._table) if suggestion.ours]

    @cached_property
    def _latest(self) -> CatalogTable:
        """Read again just before filing: someone may have written a description during the scan."""
        return CatalogTable.read(self._inbox.catalog, self._table.id)

    def has_newer_ones(self) -> bool:
        """Whether another agent has filed any since we looked."""
        known = {(one.id, one.text) for one in self._open}
        return any(one.ours and (one.id, one.text) not in known for one in self._inbox.open(self._table))

    def wanted_drafts(self) -> list[str]:
        """The columns that have no description, no open suggestion, and none of ours ever reviewed."""
        taken = {suggestion.column for suggestion in self._open}
        stored = {name: column for name, column in _undescribed(self._table).items() if column not in taken}
        stored = {name: column for name, column in stored.items() if self._inbox.address(self._table, column)}
        reviewed = {suggestion.column for suggestion in self._reviewed} if stored else set()
        return [name for name, column in stored.items() if column not in reviewed]

    def wants_opening(self) -> bool:
        """Whether people have written nothing about the table, and have never answered a draft of that."""
        if marked_text.without_section(self._table.description):
            return False
        if any(marked_text.has_opening(one.text) for one in self.open_sections()):
            return True
        answered = (one for one in self._reviewed if one.column is None and one.state != "withdrawn")
        return not any(marked_text.has_opening(one.text) for one in answered)

    def unreachable(self) -> list[str]:
        """The undescribed columns whose names no suggestion can address."""
        columns = _undescribed(self._table).items()
        return [name for name, column in columns if not self._inbox.address(self._table, column)]

    def open_drafts(self) -> list[Suggestion]:
        return [suggestion for suggestion in self._open if suggestion.ours and suggestion.column is not None]

    def open_sections(self) -> list[Suggestion]:
        return [suggestion for suggestion in self._open if suggestion.ours and suggestion.column is None]

    def stale_drafts(self) -> list[Suggestion]:
        """Ours on a column that is now described or gone, and all but the first on any other."""
        free = set(_undescribed(self._table).values())
        stale = []
        for suggestion in self.open_drafts():
            if suggestion.column not in free:
                stale.append(suggestion)
            free -= {suggestion.column}
        return stale

    def fileable(self, drafts: Iterable[Draft]) -> list[Draft]:
        by_column = {self._table.column_name(draft.column): draft for draft in drafts}
        wanted = [name for name in self.wanted_drafts() if name in by_column] if by_column else []
        return [by_column[name] for name in wanted if name in _undescribed(self._latest)]

    def file_draft(self, draft: Draft, is_markdown: bool) -> None:
        region = f" in {draft.region}" if draft.region else ""
        reasoning = f"From year-profiler. Source: {draft.model}{region}."
        text = draft.text if is_markdown else draft_text.suggested(draft.text)
        if draft.source:  # in the text, since 1.13 shows nothing else of a suggestion
            text = draft_text.with_source(text, draft.source)
        self._before_writing()
        self._inbox.file(self._table, self._table.stored_name(draft.column), text, reasoning)

    def offer_section(self, section: Section) -> bool:
        """Leave open exactly one suggestion with this section on the present text, or none if none is called for.

        False if someone else's suggestion keeps it from the reader.
        """
        ours = self.open_sections()
        present = self._table.description
        current = next((one for one in ours if marked_text.is_offer_of(one.text, section, present)), None)
        if marked_text.shows(present, section):
            self._withdraw(ours, "The description already holds this section.")
        elif current:
            self._withdraw([one for one in ours if one is not current], "It is a duplicate.")
        elif any(one.column is None and not one.ours for one in self._open):
            self._withdraw(ours, "It is out of date.")
            return False
        elif self._was_declined(section):
            self._withdraw(ours, "It is out of date.")
        else:
            self._file_section(section, ours)
        return True

    def withdraw(self, suggestion: Suggestion, why: str) -> None:
        self._before_writing()
        self._inbox.withdraw(suggestion, why)

    def _file_section(self, section: Section, ours: list[Suggestion]) -> None:
        self._before_writing()
        self._withdraw(ours[1:], "It is out of date.")
        text = marked_text.with_section(self._latest.description, section)
        reasoning = "From year-profiler: the present description, unchanged, or else a draft, and the profile by year."
        if ours:
            self._inbox.replace(ours[0], self._table, text, reasoning)
        else:
            self._inbox.file(self._table, None, text, reasoning)

    def _was_declined(self, section: Section) -> bool:
        """Rejected since the last one was accepted, or accepted and then deleted from the description."""
        sections = [one for one in self._reviewed if one.column is None]
        same = [one for one in sections if section.is_told_in(one.text)]
        last_accepted = max((one.filed_at for one in sections if one.state == "accepted"), default=0)
        if any(one.state == "rejected" and one.filed_at >= last_accepted for one in same):
            return True
        return any(one.state == "accepted" for one in same) and not marked_text.digest_in(self._table.description)

    def _withdraw(self, suggestions: Iterable[Suggestion], why: str) -> None:
        for suggestion in suggestions:
            self.withdraw(suggestion, why)


def is_overtaken(suggestion: Suggestion, table: CatalogTable) -> bool:
    """Whether accepting it would undo what somebody has written since it was filed."""
    if suggestion.column is None:
        return not marked_text.rests_on(suggestion.text, table.description)
    return suggestion.column not in _undescribed(table).values()


def _undescribed(table: CatalogTable) -> dict[str, str]:
    """The stored name of each column that has no description."""
    described = table.descriptions
    return {name: column["name"] for name, column in table.columns.items() if name not in described}
