"""The commands and their flags."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from year_profiler.errors import YearProfilerError

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


@app.callback()
def root() -> None:
    """Profile every column by year, and flag the years that look wrong."""


@app.command()
def profile(
    source: str,
    table: Annotated[list[str] | None, typer.Option()] = None,
    year_column: str | None = None,
    config: Path | None = None,
    json: Path | None = None,
    html: Path | None = None,
    state: Path | None = None,
    dry_run: bool = False,
    fail_on: str | None = None,
) -> None:
    from year_profiler.records.findings import SEVERITIES
    from year_profiler.records.results import RunResult
    from year_profiler.settings import load_settings, settings_from_environment
    from year_profiler.sources import open_source
    from year_profiler.standalone import StandaloneRun, choose_tables
    from year_profiler.state import StateFolder, write_atomically

    settings = load_settings(config) if config else settings_from_environment()
    settings = settings.replace(dry_run=dry_run or settings.dry_run)
    with open_source(source) as opened:
        choice = choose_tables(list(opened.tables), table or (), (), settings)
        run = StandaloneRun(opened, choice, settings, year_column, StateFolder(state) if state else None)
        result = RunResult(tables=tuple(run), errors=tuple(choice.errors))
    if json:
        write_atomically(json, result.to_json().encode())
    if html:
        from year_profiler.report.html import render_html

        write_atomically(html, render_html(result).encode())
    for each in result.tables:
        print(each.name, each.status, *(f"\n  {f.message}" for f in each.findings), *(s.detail for s in each.skips))
    statuses = {each.status for each in result.tables}
    if "failed" in statuses or "misconfigured" in statuses or result.errors:
        raise typer.Exit(3 if "failed" in statuses else 2)
    failing = SEVERITIES[SEVERITIES.index(fail_on) :] if fail_on else ()
    raise typer.Exit(int(any(f.severity in failing for each in result.tables for f in each.findings)))


def main() -> None:
    try:
        app(prog_name="year-profiler")
    except YearProfilerError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
