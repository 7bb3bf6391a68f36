"""The Python API: what the command does, as two functions."""

import logging
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from year_profiler.records.results import RunResult
from year_profiler.report.write import Format, check_outputs, write_output
from year_profiler.settings import Settings, load_settings, parse_settings
from year_profiler.snapshot_store import StateFolder
from year_profiler.sources import open_frame, open_source
from year_profiler.standalone import StandaloneRun, choose_tables, tables_named

PathLike = str | os.PathLike[str]


def profile(
    source: PathLike | Any,
    *,
    tables: str | Sequence[str] = (),
    exclude: str | Sequence[str] = (),
    year_column: str | None = None,
    settings: Mapping[str, Any] | PathLike | None = None,
    state: PathLike | None = None,
    name: str = "frame",
) -> RunResult:
    """Profile a file, a folder, a database URL, a pandas or polars data frame, or an Arrow table.

    `settings` is a settings file, or its content as a mapping. `name` is the table name of a frame.
    Raises InputError or SettingsError if the run can't start. A table's own fault is in its `status` and `skips`.
    """
    own = _settings(settings)
    folder = None if state is None else StateFolder(Path(state))
    named = tables_named(_listed(tables), _listed(exclude), own)
    with (
        open_source(os.fspath(source), named)
        if isinstance(source, str | os.PathLike)
        else open_frame(source, name) as opened
    ):
        choice = choose_tables(list(opened.tables), _listed(tables), _listed(exclude), own)
        run = StandaloneRun(opened, choice, own, year_column, folder)
        results = tuple(run)
        links, warnings = run.links(), tuple(run.warnings())
    errors = (*choice.errors, *(folder.release() if folder else ()))
    warnings += tuple(run.notifier.send(links))
    given = [Path(settings)] if isinstance(settings, str | os.PathLike) else []
    inputs = tuple(path.absolute() for path in (*opened.paths, *given, *(folder.files() if folder else ())))
    marked = tuple(links.marked(table).replace(read_from=inputs) for table in results)
    return RunResult(tables=marked, causes=links.causes, errors=errors, warnings=warnings)


def write(
    result: RunResult,
    *,
    json: PathLike | None = None,
    html: PathLike | None = None,
    csv: PathLike | None = None,
    parquet: PathLike | None = None,
    dbt: PathLike | None = None,
) -> None:
    """Write the files that the command's flags of the same names write.

    Raises InputError if one can't be written, or would replace what the run read.
    """
    given: dict[Format, PathLike | None] = {"json": json, "html": html, "csv": csv, "parquet": parquet, "dbt": dbt}
    outputs = {kind: Path(path) for kind, path in given.items() if path is not None}
    check_outputs(outputs, [path for inputs in {table.read_from for table in result.tables} for path in inputs])
    for kind, path in outputs.items():
        for warning in write_output(kind, path, result.tables, result):
            logging.getLogger("year_profiler").warning("%s", warning)


def _settings(given: Mapping[str, Any] | PathLike | None) -> Settings:
    if isinstance(given, str | os.PathLike):
        return load_settings(given)
    return parse_settings(dict(given) if isinstance(given, Mapping) else given)


def _listed(names: str | Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names
