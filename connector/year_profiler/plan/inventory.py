"""The tables and columns of a source, against which the names in the settings are checked."""

from collections.abc import Callable, Collection, Iterable, Iterator

from year_profiler.errors import YearProfilerError
from year_profiler.names import matches, matches_table, may_be_field

Listing = Iterable[tuple[str, Callable[[], Collection[str]]]]
"""Each table's name, and the way to get the names of its columns."""


class Inventory:
    """It asks the source only what the tables of the run can't answer, and nothing twice."""

    def __init__(self, listing: Listing = ()) -> None:
        self._unlisted = iter(listing)
        self._listed: dict[str, Callable[[], Collection[str]]] = {}
        self._columns: dict[str, Collection[str]] = {}
        self.is_partial = False
        """Whether the source failed to list something, which then counts as absent."""

    def note(self, table: str, columns: Collection[str]) -> None:
        self._columns[table] = columns

    def tables(self, pattern: str = "*") -> Iterator[str]:
        """Those whose columns are known come first."""
        yield from (name for name in self._columns | self._listed if matches_table(pattern, name))
        try:
            for name, columns in self._unlisted:
                self._listed[name] = columns
                if name not in self._columns and matches_table(pattern, name):
                    yield name
        except YearProfilerError:
            self.is_partial = True

    def columns(self, tables: str = "*") -> Iterator[str]:
        for table in self.tables(tables):
            if table not in self._columns:
                try:
                    self._columns[table] = self._listed[table]()
                except YearProfilerError:  # it is reported when the table's turn comes
                    self._columns[table] = ()
            yield from self._columns[table]

    def has_table(self, pattern: str) -> bool:
        return any(self.tables(pattern))

    def has_column(self, pattern: str, tables: str = "*") -> bool:
        return any(matches(pattern, column) or may_be_field(pattern, [column]) for column in self.columns(tables))
