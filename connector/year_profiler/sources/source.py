"""A source's tables, each opened only when its turn comes."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from year_profiler.records.profile import Skip
from year_profiler.records.source import TablePath
from year_profiler.settings import Settings
from year_profiler.warehouse.base import Warehouse


@dataclass(frozen=True)
class Opened:
    warehouse: Warehouse
    path: TablePath
    notes: tuple[Skip, ...] = ()
    """What couldn't be read as it stood."""


class SourceTable:
    """Both methods raise the project's errors for a table that can't be read."""

    def column_names(self, settings: Settings) -> list[str]:
        with self.open(settings, None) as opened:
            return [column.name for column in opened.warehouse.inspect(opened.path).columns]

    @contextmanager
    def open(self, settings: Settings, year_column: str | None) -> Iterator[Opened]:
        raise NotImplementedError


@dataclass(frozen=True)
class DatabaseTable(SourceTable):
    warehouse: Warehouse
    path: TablePath

    @contextmanager
    def open(self, settings: Settings, year_column: str | None) -> Iterator[Opened]:
        yield Opened(self.warehouse, self.path)


@dataclass(frozen=True)
class Source:
    tables: dict[str, SourceTable]
    """In the source's order, by the name to show."""
    files: list[Path] = field(default_factory=list)
    """All that is read, so that no output is written over it."""
