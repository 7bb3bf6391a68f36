"""Keeps the open drafts within `drafts.maxOpen`, so that none is paid for that can't be filed."""

from year_profiler.openmetadata.publish.inbox import Inbox
from year_profiler.openmetadata.publish.state import TableState
from year_profiler.openmetadata.status import YearStatus


class DraftRoom:
    def __init__(self, inbox: Inbox, max_open: int, status: YearStatus) -> None:
        self._inbox, self._max_open, self._status = inbox, max_open, status
        self._open: int | None = None

    def left(self) -> int:
        if self._open is None:
            self._open = sum(one.ours and one.column is not None for one in self._inbox.open())
        return max(0, self._max_open - self._open)

    def take(self) -> None:
        if self._open is not None:
            self._open += 1

    def count_again(self) -> None:
        self._open = None

    def admitted(self, state: TableState, wanted: list[str | None]) -> tuple[str | None, ...]:
        """As many of the columns as there is room for. None stands for the table itself."""
        room = self.left() if wanted else 0
        if len(wanted) <= room:
            return tuple(wanted)
        self._status.say_once(
            "Some drafts wait until open ones are reviewed. drafts.maxOpen sets how many may be open."
        )
        if state.previous:
            # Those that will get no draft mustn't keep the others out.
            hopeless = {*(skip.column for skip in state.previous.draft_skips), *state.job.excluded_columns}
            measured = {None, *(column.name for column in state.previous.profile.columns if column.all_years)}
            wanted = sorted(wanted, key=lambda name: name in hopeless or name not in measured)
        return tuple(wanted[:room])
