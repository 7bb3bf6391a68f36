"""From SOURCE to its tables."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import unquote

import duckdb

from year_profiler.engines.connect import address_of, from_url
from year_profiler.engines.duckdb import DuckDBWarehouse, connect
from year_profiler.engines.files import readable, spill_to
from year_profiler.engines.warehouse import Warehouse
from year_profiler.errors import InputError, QueryError, SkippedError
from year_profiler.names import matches_table, suggest
from year_profiler.scratch import temporary_folder
from year_profiler.sources.formats import format_of, is_dataset, is_table_file, may_be_table_file, table_names
from year_profiler.sources.source import DatabaseTable, Source, SourceTable, UnreadableTable
from year_profiler.sources.typed import FrameTable, ParquetTable

_URL = re.compile(r"(?P<scheme>[A-Za-z][\w+:]+)://")
_FILE_URL = re.compile(r"(?:duckdb|sqlite)[\w+]*:///?(?P<path>[^?]*)")
_REMOTE = ("http", "https", "s3", "s3a", "gs", "az", "abfss", "hdfs", "ftp", "file")


@contextmanager
def open_source(source: str, named: Sequence[str] = ()) -> Iterator[Source]:
    """A path or a database URL. Raises InputError if it has no table to offer.

    `named` are the names and patterns of tables that the run speaks of. Files that are the parts of one table stay
    apart if it speaks of one by itself.
    """
    with ExitStack() as stack:
        try:
            opener = _Opener(stack, named)
            opened = opener.url(source) if _URL.match(source) else opener.path(source)
        except SkippedError as error:
            raise InputError(str(error)) from None
        except OSError as error:
            raise InputError(f"Can't read {error.filename}: {error.strerror}.") from None
        yield opened


@contextmanager
def open_frame(frame: object, name: str) -> Iterator[Source]:
    """A pandas or polars data frame, or an Arrow table. DuckDB reads it where it is."""
    if hasattr(frame, "read_next_batch"):
        raise InputError(
            "An Arrow stream can be read only once, and a table is read up to three times. Call read_all()."
        )
    with temporary_folder() as scratch, closing(spill_to(connect(), scratch)) as db:
        try:
            db.register(name, frame)
        except ImportError as error:
            raise InputError(f"DuckDB needs {error.name} to read this frame. Run: pip install {error.name}") from None
        except (duckdb.Error, TypeError):
            kinds = "a path, a database URL, a pandas or polars data frame, or an Arrow table"
            raise InputError(f"This {type(frame).__name__} can't be profiled. Pass {kinds}.") from None
        yield Source({name: FrameTable(DuckDBWarehouse(db), name)})


class _Opener:
    def __init__(self, stack: ExitStack, named: Sequence[str]) -> None:
        self._stack, self._named = stack, named
        self._scratch = stack.enter_context(temporary_folder())

    def url(self, url: str) -> Source:
        scheme = url.partition(":")[0].lower()
        if scheme in _REMOTE:
            raise InputError(f"Files aren't read from {scheme}:// addresses. Give the path of a local copy.")
        local = _FILE_URL.match(url)
        tables = self._database(from_url(url), "The database")
        return Source(tables, [Path(unquote(local["path"])).expanduser()] if local else [], address_of(url))

    def path(self, text: str) -> Source:
        path = Path(text).expanduser()
        if not text or not path.exists():
            raise InputError(_missing(text, path))
        if not (path.is_dir() or path.is_file()):
            raise InputError(f"{text} is a pipe or a device, and a table is read more than once. Save it to a file.")
        path = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
        if path.is_dir() and not is_dataset(path):
            return self._folder(path)
        return Source(self._file(path, table_names([path])[0], prefix=""), [path])

    def _folder(self, folder: Path) -> Source:
        paths = [path for path in sorted(folder.iterdir()) if _is_table(path)]
        below = [file for each in sorted(folder.iterdir()) if each not in paths for file in _dated_files(each)]
        names = [f"{file.parent.relative_to(folder).as_posix()}/{table_names([file])[0]}" for file in below]
        tables: dict[str, SourceTable] = {}
        files: dict[str, Path] = {}
        for path, name in zip([*paths, *below], [*table_names(paths), *names], strict=True):
            try:
                found = self._file(path, name, prefix=f"{name}.")
            except (InputError, SkippedError) as error:
                found = {name: UnreadableTable(error)}
            for key, table in found.items():
                key = f"{key} ({readable(path.name)})" if key in tables else key
                tables[key], files[key] = table, path
        if not (tables := self._with_parts_joined(folder, tables, files)):
            raise InputError(
                f"{folder} holds no Parquet, CSV, TSV, JSON Lines, Excel or DuckDB file. Subfolders aren't searched."
            )
        return Source(tables, [folder, *paths, *below])

    def _with_parts_joined(
        self, folder: Path, tables: dict[str, SourceTable], files: dict[str, Path]
    ) -> dict[str, SourceTable]:
        """A file in a subfolder counts only as a part."""
        from year_profiler.sources.series import find_series

        kept = {name: table for name, table in tables.items() if files[name].parent == folder}
        for series in find_series(tables):
            parts = {name: tables[name] for name in series.parts}
            if len({files[part] for part in parts}) < len(parts):  # the sheets of one workbook
                continue
            name = series.name or readable(folder.name)
            while name.casefold() in map(str.casefold, kept):
                name += " (files)"
            if any(
                matches_table(each, part) and not matches_table(each, name) for each in self._named for part in parts
            ):
                kept |= parts
            else:
                kept = {key: table for key, table in kept.items() if key not in parts}
                kept[name] = self._joined(folder, name, list(parts.values()))
        return kept

    def _joined(self, folder: Path, name: str, parts: list[SourceTable]) -> SourceTable:
        if parquet := [part.path for part in parts if isinstance(part, ParquetTable)]:
            return ParquetTable(folder, name, self._scratch, parquet)
        from year_profiler.sources.delimited.joined import JoinedTable
        from year_profiler.sources.delimited.text_table import TextTable

        return JoinedTable(folder, name, [part for part in parts if isinstance(part, TextTable)])

    def _file(self, path: Path, name: str, prefix: str) -> dict[str, SourceTable]:
        kind = format_of(path)
        if kind == "parquet":
            return {name: ParquetTable(path, name, self._scratch)}
        if kind == "text":
            from year_profiler.sources.delimited.table import DelimitedTable

            return {name: DelimitedTable(path, name)}
        if kind == "json_lines":
            from year_profiler.sources.json_lines import JsonLinesTable

            return {name: JsonLinesTable(path, name)}
        if kind == "workbook":
            from year_profiler.sources.workbook import sheets_of

            return sheets_of(path, name)
        if kind == "sqlite":
            return self._database(from_url(f"sqlite:///{path}"), path.name, prefix)
        return self._database(DuckDBWarehouse(connect(Path(readable(str(path)))), path), path.name, prefix)

    def _database(self, warehouse: Warehouse, subject: str, prefix: str = "") -> dict[str, SourceTable]:
        self._stack.enter_context(closing(warehouse))
        if isinstance(warehouse, DuckDBWarehouse):
            spill_to(warehouse.connection, self._scratch)
        try:
            listed = warehouse.list_tables()
        except QueryError as error:
            raise InputError(f"{subject} doesn't list its tables: {error}") from None
        if not listed:
            raise SkippedError("no_tables", f"{subject} shows no table or view. Check its name, and who may see them.")
        return {prefix + name: DatabaseTable(warehouse, path) for name, path in listed.items()}


def _is_table(path: Path) -> bool:
    if path.is_file() and may_be_table_file(path):
        return _holds_table(path)
    if not path.is_dir():
        return is_table_file(path) and (path.is_file() or not path.exists())
    try:
        return not path.name.startswith((".", "_")) and is_dataset(path)
    except SkippedError:  # a table all the same, which is listed with the reason
        return True
    except OSError:
        return False


def _dated_files(folder: Path) -> Iterator[Path]:
    """The files of a subfolder that is named after a year, a month or a day, and of such subfolders of it."""
    from year_profiler.sources.series import is_period

    if folder.is_dir() and is_period(folder.name):
        with suppress(PermissionError):
            for path in sorted(folder.iterdir()):
                yield from [path] if path.is_file() and _is_table(path) else _dated_files(path)


def _holds_table(file: Path) -> bool:
    """Tells an export from a README.txt, and a database from Thumbs.db."""
    from year_profiler.sources.delimited.table import DelimitedTable

    try:
        kind = format_of(file)
        return DelimitedTable(file).looks_like_table() if kind == "text" else kind != "workbook"
    except (InputError, SkippedError):
        return False


def _missing(text: str, path: Path) -> str:
    if re.search(r"@|(?i:password|pwd)\s*=", text):  # perhaps a login, which is not to be repeated
        return "SOURCE is no file or folder. Write a database's URL as scheme://user:password@host/database."
    if "*" in text:
        return f"There is no file {text}. Name the folder, and choose its files with --table PATTERN."
    beside = (each.name for each in path.parent.iterdir() if is_table_file(each)) if path.parent.is_dir() else ()
    return f"There is no file or folder {text!r}.{suggest(path.name, beside)}"
