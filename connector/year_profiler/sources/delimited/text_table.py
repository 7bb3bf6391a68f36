"""A file whose cells are texts, as a table: it is read once, into a working database in which each has its type."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.duckdb import DuckDBWarehouse, connect, file_token
from year_profiler.engines.files import readable, spill_to
from year_profiler.engines.sql import Node
from year_profiler.engines.warehouse import Row, Warehouse
from year_profiler.errors import NoRoomError, QueryError, SkippedError
from year_profiler.plan.neighbours import SMALL_BYTES, Neighbour
from year_profiler.records.base import digest
from year_profiler.records.profile import Skip
from year_profiler.records.snapshot import Snapshot
from year_profiler.records.source import TableInfo, TablePath
from year_profiler.scratch import temporary_folder
from year_profiler.sources.delimited.reading import FileRows, Request, with_types
from year_profiler.sources.delimited.relation import Texts
from year_profiler.sources.sensitive import SensitivePatterns, with_note_on
from year_profiler.sources.source import FILES, JOINED, Opened, OpenOptions, SourceTable

_READER_VERSION = 7
"""Raised when files are read differently, so that an unchanged one is read again."""
_IS_FILE = "is_file"
_NOTE_REASONS = ("bad_values", "bad_rows", "file_guess", "year_in_doubt", "read_as_text", "years_in_names", JOINED)


@dataclass(frozen=True)
class TextTable(SourceTable):
    file: Path
    name: str = ""

    @abstractmethod
    def names(self, request: Request) -> list[str]: ...

    @abstractmethod
    def texts(self, request: Request, warehouse: Warehouse, scratch: Path) -> Texts: ...

    @abstractmethod
    def hidden(self, request: Request) -> tuple[str, ...]:
        """The columns that no pattern names, and that may hold a sensitive one's values."""

    @property
    def files(self) -> list[Path]:
        return [self.file]

    @property
    def size(self) -> int:
        return sum(file.stat().st_size for file in self.files)

    def column_names(self, options: OpenOptions) -> list[str]:
        return self.names(self._request(options))

    @contextmanager
    def open(self, options: OpenOptions) -> Iterator[Opened]:
        if self.size > options.own.max_bytes and not options.own.sample:
            raise SkippedError("too_large", "The file is over maxBytes. Raise that setting for the table.")
        request = self._request(options)
        hidden = self.hidden(request) if options.sensitive else ()
        with (
            temporary_folder() as scratch,
            closing(_FileWarehouse(self, request, options.earlier, scratch)) as warehouse,
        ):
            yield Opened(warehouse, (self.file.stem,), partial(warehouse.with_notes, hidden), hidden)

    @property
    def home(self) -> object:
        return FILES

    @contextmanager
    def as_neighbour(self, name: str, options: OpenOptions, warehouse: Warehouse) -> Iterator[Neighbour]:
        """It is read only if its rows are asked for, into a working database beside the other table's."""
        if self.size > options.own.max_bytes:
            raise SkippedError("too_large", f"{name} is over maxBytes. Raise that setting for that table.")
        with (
            temporary_folder() as scratch,
            closing(_FileWarehouse(self, self._request(options), None, scratch, warehouse)) as own,
        ):
            path = (self.file.stem,)
            yield Neighbour(
                name,
                own.token,
                self.size <= SMALL_BYTES,
                partial(own.inspect, path),
                cache(own.lent),
                partial(own.original, path),
            )

    def _request(self, options: OpenOptions) -> Request:
        own, sensitive = options.own, SensitivePatterns.of(options.sensitive, self.name, options.not_sensitive)
        year_column = own.year_column or options.year_column
        return Request(own.files, year_column, own.year_format is not None, sensitive, options.dry_run)


class _FileWarehouse(DuckDBWarehouse):
    """Reads nothing until it must: what an unchanged file holds is known from its snapshot."""

    def __init__(
        self, table: TextTable, request: Request, earlier: Snapshot | None, scratch: Path, host: Warehouse | None = None
    ) -> None:
        """With a `host`, it shares that one's DuckDB."""
        super().__init__(host.connection.cursor() if host else spill_to(connect(), scratch))
        self._database = f"beside_{digest(scratch)}" if host else "working"
        self.connection.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
        self._table, self._request, self._scratch = table, request, scratch
        asked = (request.settings.to_json(), request.year_column, request.year_is_text, request.sensitive.patterns)
        self.token = digest(_READER_VERSION, file_token(*table.files), *table.files, *asked, *request.sensitive.exempt)
        self._columns: set[str] = set()
        self._read: FileRows | None = None
        self._known = earlier if earlier and earlier.change_token == self.token else None

    def inspect(self, path: TablePath) -> TableInfo:
        table = TableInfo(path=path, columns=(), size_bytes=self._table.size, change_token=self.token)
        if self._known and self._known.baseline:
            table = table.replace(columns=self._known.baseline.columns, row_estimate=self._known.profile.row_count)
        else:
            table = table.replace(
                columns=self._describe(self._rows.working_relation), row_estimate=self._rows.row_count
            )
        self._columns = {column.name for column in table.columns}
        return table

    def relation(self, path: TablePath) -> Node:
        """Where no SQL reads the file as we do, a finding's query names it as a table."""
        if self._known:
            shown: Node = exp.Var(this=self._known.origin.rows_sql)
        else:
            shown = sql.source_of(self.original(path))
        shown.meta[_IS_FILE] = True
        return shown

    def original(self, path: TablePath) -> Node:
        return self._rows.relation or sql.table([self._table.name])

    def lent(self) -> Node:
        """What reads the working copy from the host's connection."""
        rows = sql.select([exp.Star()], self._rows.working_relation)
        DuckDBWarehouse.run(self, exp.Create(this=sql.table(["lent"]), kind="VIEW", expression=rows))
        return sql.table([self._database, "lent"])

    def run(self, statement: Node, *, scans: int = 0, by_column: bool = False) -> list[Row]:
        """People are shown the SQL that reads their file. What runs reads the working copy."""
        working = sql.source_of(self._rows.working_relation)
        statement = statement.transform(lambda node: working.copy() if node.meta.get(_IS_FILE) else node)
        return super().run(statement, scans=scans, by_column=by_column)

    def hold(self, table: TableInfo) -> bool:
        return True  # nothing else writes to the working copy

    def view_definitions(self) -> dict[TablePath, str]:
        return {}

    def with_notes(self, hidden: tuple[str, ...], skips: tuple[Skip, ...]) -> tuple[Skip, ...]:
        """With this reading's notes in place of any earlier ones, if the file was read."""
        if self._read is not None:
            skips = (*(skip for skip in skips if skip.reason not in _NOTE_REASONS), *self._rows.notes)
        return with_note_on([name for name in hidden if name in self._columns], skips)

    @property
    def _rows(self) -> FileRows:
        if self._read is None:
            reader = DuckDBWarehouse(self.connection)  # with its own meter: the cost counts the profile's statements
            reader.timeout_seconds = self.timeout_seconds
            _use_working_database(reader, self._scratch / "working.duckdb", self._database)
            try:
                self._read = with_types(self._table.texts(self._request, reader, self._scratch), self._request, reader)
            except QueryError as error:
                if isinstance(error, NoRoomError) or error.code == "timeout":
                    raise
                why = f"DuckDB couldn't read it ({error.code}). Its message is withheld, since it may quote a row."
                raise type(error)(why, error.code) from None
        return self._read


def _use_working_database(warehouse: DuckDBWarehouse, file: Path, name: str) -> None:
    """On disk, since a table may exceed memory. It has no name and no log there, so that a killed run leaves no row."""
    path = warehouse.dialect.render(sql.literal(readable(str(file))))
    warehouse.run(exp.Var(this=f"ATTACH IF NOT EXISTS {path} AS {name}; USE {name}; SET checkpoint_threshold = '0KB'"))
    with suppress(OSError):  # Windows keeps a file that is open
        file.unlink()
