"""Parquet files and data frames as tables. Their columns come with types, so DuckDB reads them as they are."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.files import FileWarehouse, readable, spill_to
from year_profiler.engines.warehouse import Warehouse
from year_profiler.plan.neighbours import Neighbour, in_warehouse
from year_profiler.records.profile import Skip
from year_profiler.sources.sensitive import SensitivePatterns, with_note_on
from year_profiler.sources.source import FILES, JOINED, Glimpse, Opened, OpenOptions, SourceTable, joined_note

_OTHERS = "other_files"


@dataclass(frozen=True)
class FrameTable(SourceTable):
    warehouse: Warehouse
    name: str

    def open(self, options: OpenOptions) -> AbstractContextManager[Opened]:
        return nullcontext(_opened(self.warehouse, self.name, SensitivePatterns.of(options.sensitive, self.name)))


@dataclass(frozen=True)
class ParquetTable(SourceTable):
    path: Path
    name: str
    scratch: Path
    parts: Sequence[Path] = ()
    """Set where only some files of a folder make the table."""

    def glimpse(self) -> Glimpse | None:
        if self.path.is_dir():
            return None
        with closing(FileWarehouse([self.path])) as warehouse:
            table = (self.path.stem,)
            names = [column.name for column in warehouse.inspect(table).columns]
            texts = [sql.cast(exp.Columns(this=exp.Star()), "TEXT")]
            return Glimpse(names, next(iter(warehouse.run(sql.select(texts, warehouse.relation(table)).limit(1))), ()))

    @contextmanager
    def open(self, options: OpenOptions) -> Iterator[Opened]:
        sensitive = SensitivePatterns.of(options.sensitive, self.name)
        with closing(FileWarehouse([self.path], self.parts)) as warehouse:
            spill_to(warehouse.connection, self.scratch)
            opened = _opened(warehouse, self.path.stem, sensitive)
            notes = self._notes([file for file in warehouse.left_out(self.path.stem) if file.stat().st_size])

            def with_notes(skips: tuple[Skip, ...]) -> tuple[Skip, ...]:
                return opened.with_notes((*(skip for skip in skips if skip.reason not in (_OTHERS, JOINED)), *notes))

            yield replace(opened, with_notes=with_notes)

    @property
    def home(self) -> object:
        return FILES

    def as_neighbour(self, name: str, options: OpenOptions, warehouse: Warehouse) -> AbstractContextManager[Neighbour]:
        with closing(FileWarehouse([self.path], self.parts)) as own:
            return nullcontext(in_warehouse(name, (self.path.stem,), own))

    def _notes(self, others: list[Path]) -> list[Skip]:
        if self.parts:
            return [joined_note([str(part.relative_to(self.path)) for part in self.parts])]
        told = f"Files in its folder that aren't Parquet were left out: {len(others):,}, such as"
        return [Skip(reason=_OTHERS, detail=f"{told} {readable(file.name)}.") for file in others[:1]]


def _opened(warehouse: Warehouse, table: str, sensitive: SensitivePatterns) -> Opened:
    """DuckDB numbers a name that is repeated, and keeps apart those that a dataset's files spell differently."""
    columns = warehouse.inspect((table,)).columns if sensitive.patterns else ()
    hidden = sensitive.look_alikes([column.name for column in columns])
    return Opened(warehouse, (table,), partial(with_note_on, hidden), hidden)
