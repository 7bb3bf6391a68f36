"""Suggesting the tag for personal data on the columns that we took for personal. Each gets one suggestion."""

from collections import defaultdict
from collections.abc import Callable

from year_profiler.openmetadata.api import Catalog
from year_profiler.openmetadata.publish.inbox import Suggestion, inbox_of
from year_profiler.openmetadata.table import CatalogTable
from year_profiler.records.results import TableResult

_LABEL = {"tagFQN": "PII.Sensitive", "source": "Classification", "labelType": "Manual", "state": "Confirmed"}


class TagSuggestions:
    def __init__(self, catalog: Catalog, most_open: int) -> None:
        self._inbox, self._most_open, self._filed = inbox_of(catalog, "Tag"), most_open, 0
        self._open: dict[str, list[Suggestion]] | None = None

    def withdraw_needless(self, table: CatalogTable, result: TableResult, before_writing: Callable[[], None]) -> None:
        wanted, ours = _untagged_guesses(table, result), self._ours()[table.name]
        for one in [one for one in ours if one.column not in wanted]:
            before_writing()
            self._inbox.withdraw(one, "It is no longer needed.")
            ours.remove(one)

    def suggest(self, table: CatalogTable, result: TableResult, before_writing: Callable[[], None]) -> None:
        guesses = _untagged_guesses(table, result)
        wanted = [name for name in guesses if self._inbox.address(table, name)]
        wanted = [name for name in wanted if all(one.column != name for one in self._ours()[table.name])]
        room = self._most_open - self._filed - sum(map(len, self._ours().values())) if wanted else 0
        answered = {one.column for one in self._inbox.reviewed(table) if one.ours} if room > 0 else set(wanted)
        if wanted := [name for name in wanted if name not in answered]:
            before_writing()
            taken = {one.column for one in self._inbox.open(table)}
            for name in [name for name in wanted if name not in taken][:room]:
                self._inbox.file_tag(table, name, _LABEL, guesses[name])
                self._filed += 1

    def _ours(self) -> dict[str, list[Suggestion]]:
        """The open ones by the table's name, as of the run's start."""
        if self._open is None:
            found = defaultdict(list)
            for one in self._inbox.ours("open"):
                found[one.table].append(one)
            self._open = found
        return self._open


def _untagged_guesses(table: CatalogTable, result: TableResult) -> dict[str, str]:
    """Give why, by the stored name. A column has one tag of PII at most, and somebody may have chosen the other."""
    guesses = {
        table.column_name(each.name): each.guess.why for each in result.columns if each.guess and not each.parent
    }
    return {
        column["name"]: guesses[name]
        for name, column in table.columns.items()
        if name in guesses
        and name not in table.sensitive_columns
        and not any(tag["tagFQN"].startswith("PII.") for tag in column.get("tags") or ())
    }
