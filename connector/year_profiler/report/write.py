"""The files that a run writes: checked before the first scan, and each replaced whole or not at all."""

import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import duckdb

from year_profiler.atomic import DRAFTS, drafted, unwritable
from year_profiler.errors import InputError
from year_profiler.records.results import RunResult, TableResult
from year_profiler.report.dbt.into_project import write_into_project
from year_profiler.report.dbt.own_file import FIRST_LINE, write_own_file
from year_profiler.report.dbt.project import Project
from year_profiler.report.export import write_csv, write_parquet
from year_profiler.report.json_result import write_json
from year_profiler.scratch import SET_TMPDIR, held_folder, lack_of_room, temporary_folder
from year_profiler.sources.formats import is_table_file

Format = Literal["json", "html", "csv", "parquet", "dbt"]
STANDARD_OUTPUT = Path("-")


def check_outputs(outputs: Mapping[Format, Path], inputs: Sequence[Path] = ()) -> None:
    """Raises InputError for one that can't be written, or whose writing would destroy something."""
    taken: dict[Path, Format] = {}
    for kind, path in outputs.items():
        if (other := taken.setdefault(_real(path), kind)) != kind:
            raise InputError(f"--{other} and --{kind} both name {path}. Give each a file of its own.")
        if is_stream(path):
            continue
        if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
            if kind != "dbt":
                raise InputError(f"--{kind}: {path} is a folder. Name a file.")
            Project(path)
            continue
        require_writable(path, f"--{kind}")
        _require_apart(path, inputs, f"--{kind}")
        if kind == "dbt" and path.exists() and not path.read_bytes().startswith(FIRST_LINE[:26].encode()):
            raise InputError(f"--dbt: {path} may hold someone's own work. To add to it, name the project's folder.")


def require_writable(path: Path, flag: str) -> None:
    """Tries the nearest folder that exists, and leaves nothing there, not even the drafts of a killed run."""
    try:
        real = _real(path)
        if real.exists() and not os.access(real, os.W_OK):
            raise InputError(f"{flag}: {path} is read-only. Name another place.")
        with held_folder(next(folder for folder in real.parents if folder.exists()), DRAFTS):
            pass
    except OSError as error:
        raise InputError(f"{flag}: can't write {path}: {error.strerror}. Name another place.") from None


def _require_apart(path: Path, inputs: Sequence[Path], flag: str) -> None:
    real = _real(path)
    for each in map(_real, inputs):
        if real.exists() and each.exists() and real.samefile(each):
            raise InputError(f"{flag}: {path} is what this run reads. Name another file.")
        if each == real.parent and is_table_file(real):
            raise InputError(f"{flag}: the next run would take {path} for a table of its folder. Write it elsewhere.")
        if each in real.parents and each.is_dir() and real.suffix == ".parquet" and real.exists():
            raise InputError(f"{flag}: {path} is inside what this run reads. Name another file.")


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def is_stream(path: Path) -> bool:
    """Standard output, a pipe or a device: these are written to, and never replaced."""
    if path == STANDARD_OUTPUT or str(path).startswith(("/dev/std", "/dev/fd/")):
        return True
    return os.path.exists(path) and not path.is_file() and not path.is_dir()  # noqa: PTH110


def write_output(kind: Format, path: Path, tables: Iterable[TableResult], run: RunResult) -> list[str]:
    """Give a warning for what was left out.

    `tables` are the run's own in full, and are read one at a time. Those in `run` need no metrics.
    """
    if kind == "dbt":
        return _write_dbt(tables, run, path)
    writers: dict[Format, Callable[[Path], object]] = {
        "json": lambda draft: write_json(tables, run, draft),
        "html": lambda draft: _write_html(tables, run, draft),
        "csv": lambda draft: write_csv(tables, draft),
        "parquet": lambda draft: _write_parquet(tables, draft),
    }
    with replacing(path) as draft:
        writers[kind](draft)
    return []


def _write_dbt(tables: Iterable[TableResult], run: RunResult, path: Path) -> list[str]:
    names = [table.name for table in run.tables if table.columns]
    if path.is_dir():
        return write_into_project(tables, names, path)
    with replacing(path) as draft:
        return write_own_file(tables, names, None if is_stream(path) else Project.around(path), draft)


def _write_parquet(tables: Iterable[TableResult], path: Path) -> None:
    try:
        write_parquet(tables, path)
    except duckdb.IOException as error:
        raise OSError(None, lack_of_room(error) or str(error)) from None


def _write_html(tables: Iterable[TableResult], run: RunResult, path: Path) -> None:
    from year_profiler.report.html import page_parts

    with path.open("w", encoding="utf-8") as file:
        file.writelines(page_parts(tables, run))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write, which then takes the place of `path` in one step. A link and a file's permissions stay."""
    try:
        with _streamed(path) if is_stream(path) else drafted(_real(path)) as draft:
            yield draft
    except BrokenPipeError:
        raise
    except OSError as error:
        raise unwritable(path, error) from None


@contextmanager
def _streamed(path: Path) -> Iterator[Path]:
    with temporary_folder() as folder:
        try:
            yield (draft := folder / "draft")
        except OSError as error:
            raise InputError(f"Can't write a draft of {path}: {error.strerror}. {SET_TMPDIR}") from None
        _pour(draft, path)


def _pour(draft: Path, path: Path) -> None:
    with draft.open("rb") as file:
        if path == STANDARD_OUTPUT:
            shutil.copyfileobj(file, sys.stdout.buffer)
            sys.stdout.flush()
            return
        with path.open("ab") as stream:
            shutil.copyfileobj(file, stream)
