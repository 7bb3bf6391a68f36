"""A source's tables, each opened only when its turn comes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path

from year_profiler.engines.files import readable
from year_profiler.engines.warehouse import Warehouse
from year_profiler.errors import InputError, YearProfilerError
from year_profiler.plan.neighbours import Neighbour, in_warehouse
from year_profiler.records.profile import Skip
from year_profiler.records.snapshot import Snapshot
from year_profiler.records.source import TablePath
from year_profiler.settings import TableSettings

JOINED = "joined_files"
FILES = "files"


@dataclass(frozen=True)
class OpenOptions:
    """What a run asks of one table. A database's table doesn't depend on it."""

    own: TableSettings
    year_column: str | None = None
    sensitive: tuple[str, ...] = ()
    dry_run: bool = False
    earlier: Snapshot | None = None
    not_sensitive: tuple[str, ...] = ()


@dataclass(frozen=True)
class Opened:
    warehouse: Warehouse
    path: TablePath
    with_notes: Callable[[tuple[Skip, ...]], tuple[Skip, ...]] = tuple
    """Adds to the profile's skips what couldn't be read as it stood."""
    sensitive: tuple[str, ...] = ()
    """Columns that no pattern names, and that may hold a sensitive one's values."""


@dataclass(frozen=True)
class Glimpse:
    """How a file starts, which tells whether it is a part of the same table as another."""

    names: Sequence[str]
    first_row: Sequence[object]
    days: frozenset[str] = frozenset()
    """Some of those that its rows are of, if that is known."""


def joined_note(files: Sequence[str]) -> Skip:
    told = f"It is made of {len(files):,} files, from {readable(files[0])} to {readable(files[-1])}."
    return Skip(reason=JOINED, detail=f"{told} To profile each by itself, name them with --table.")


class SourceTable(ABC):
    """All methods raise the project's errors for a table that can't be read."""

    @abstractmethod
    def open(self, options: OpenOptions) -> AbstractContextManager[Opened]: ...

    def glimpse(self) -> Glimpse | None:
        """None for a table that is never a part of another."""
        return None

    def column_names(self, options: OpenOptions) -> list[str]:
        with self.open(options) as opened:
            return opened.warehouse.column_names(opened.path)

    @property
    def home(self) -> object:
        """Tables can be joined if this is the same. All files have one, and None stands for a table by itself."""
        return None

    def as_neighbour(self, name: str, options: OpenOptions, warehouse: Warehouse) -> AbstractContextManager[Neighbour]:
        """Make it readable by the warehouse of another table of its home."""
        raise InputError(f"{name} can't be joined with another table.")


@dataclass(frozen=True)
class DatabaseTable(SourceTable):
    warehouse: Warehouse
    path: TablePath

    def open(self, options: OpenOptions) -> AbstractContextManager[Opened]:
        return nullcontext(Opened(self.warehouse, self.path))

    @property
    def home(self) -> object:
        return self.warehouse

    def as_neighbour(self, name: str, options: OpenOptions, warehouse: Warehouse) -> AbstractContextManager[Neighbour]:
        return nullcontext(in_warehouse(name, self.path, warehouse))


@dataclass(frozen=True)
class UnreadableTable(SourceTable):
    """A file in a folder, whose fault mustn't cost the others their turn."""

    error: YearProfilerError

    def open(self, options: OpenOptions) -> AbstractContextManager[Opened]:
        raise self.error


@dataclass(frozen=True)
class Source:
    tables: dict[str, SourceTable]
    """In the source's order, by the name to show."""
    paths: list[Path] = field(default_factory=list)
    """The files and folders that are read, so that no output is written over them. The first is the source itself."""
    url: str | None = None
    """Of a server's database, without the login."""

    @property
    def address(self) -> Path | str:
        return self.paths[0] if self.paths else self.url or "a data frame"
