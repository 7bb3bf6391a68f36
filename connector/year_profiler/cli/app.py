"""The commands, their flags and their help."""

from enum import Enum
from pathlib import Path
from typing import Annotated, Any

import typer

app = typer.Typer(add_completion=False, rich_markup_mode=None, context_settings={"help_option_names": ["-h", "--help"]})


class Severity(str, Enum):
    info = "info"
    warning = "warning"
    critical = "critical"


def _option(name: str, metavar: str, text: str, *short: str) -> Any:
    return typer.Option(name, *short, metavar=metavar, help=text, show_default=False)


_SOURCE = "A CSV, Excel, JSON Lines, Parquet or DuckDB file, a folder of them, or a database URL."
Tables = Annotated[
    list[str] | None, _option("--table", "NAME", "Only this table, or those that fit * and ?. Repeatable.")
]
Excluded = Annotated[list[str] | None, _option("--exclude", "PATTERN", "Leave these tables out. Repeatable.")]
Config = Annotated[
    Path | None, _option("--config", "FILE", "Settings, or a workflow file. Default: YEAR_PROFILER_CONFIG.", "-c")
]
Json = Annotated[Path | None, _option("--json", "FILE", "Write the whole result; - for standard output.")]
Html = Annotated[Path | None, _option("--html", "FILE", "Write the report, one page that needs no network.")]
Csv = Annotated[Path | None, _option("--csv", "FILE", "Write one row for each column and year.")]
Parquet = Annotated[Path | None, _option("--parquet", "FILE", "Write the same rows as Parquet.")]
Dbt = Annotated[
    Path | None, _option("--dbt", "PATH", "Add tests and drafts to this dbt project, or write them as one file.")
]
FailOn = Annotated[
    Severity | None,
    typer.Option(
        metavar="SEVERITY", case_sensitive=False, help="Exit 1 on a finding from info, warning or critical up."
    ),
]
OnlyNew = Annotated[
    bool, typer.Option("--only-new", help="Let --fail-on count only findings that are new in this run.")
]
AsOf = Annotated[str | None, _option("--as-of", "DATE", "Run as though today were DATE, such as 2025-03-31.")]
Workflow = Annotated[
    Path | None, _option("--config", "WORKFLOW", "The file that `metadata profile -c` runs, if there is one.", "-c")
]


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"year-profiler {version('openmetadata-year-profiler')}")
        raise typer.Exit


@app.callback()
def root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Profile every column by year, and flag the years that look wrong.

    \b
    Start with:
      year-profiler profile orders.csv --html report.html
    """


@app.command()
def profile(
    source: Annotated[str, typer.Argument(metavar="SOURCE", help=_SOURCE)],
    table: Tables = None,
    exclude: Excluded = None,
    year_column: Annotated[
        str | None, _option("--year-column", "NAME", "What gives a row its year. Default: a guess.")
    ] = None,
    config: Config = None,
    json: Json = None,
    html: Html = None,
    csv: Csv = None,
    parquet: Parquet = None,
    dbt: Dbt = None,
    state: Annotated[Path | None, _option("--state", "DIR", "Keep snapshots here, and compare with the last.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the plan and its SQL; scan nothing.")] = False,
    as_of: AsOf = None,
    fail_on: FailOn = None,
    only_new: OnlyNew = False,
) -> int:
    """Profile tables by year, and show the findings.

    \b
    Examples:
      year-profiler profile orders.csv --html report.html
      year-profiler profile exports/ --exclude 'tmp_*' --year-column created_at
      year-profiler profile postgresql://me@localhost/shop --table 'sales.*'
      year-profiler profile snowflake://my_connection/DB/SALES --dry-run
      year-profiler profile shop.duckdb --state .profiles --fail-on warning --only-new

    Exit 0: it ran. 1: it didn't pass --fail-on. 2: bad usage, settings or input. 3: a table failed.
    """
    from year_profiler.cli.profiling import Request, run_profile

    outputs = {"json": json, "html": html, "csv": csv, "parquet": parquet, "dbt": dbt}
    request = Request.of(table, exclude, config, outputs, fail_on and fail_on.value, as_of, only_new=only_new)
    return run_profile(source, request, year_column, state, dry_run=dry_run)


@app.command()
def judge(
    state: Annotated[Path, _option("--state", "DIR", "The folder that `profile --state` wrote. It is only read.")],
    table: Tables = None,
    exclude: Excluded = None,
    config: Config = None,
    json: Json = None,
    html: Html = None,
    csv: Csv = None,
    parquet: Parquet = None,
    dbt: Dbt = None,
    as_of: AsOf = None,
    fail_on: FailOn = None,
    only_new: OnlyNew = False,
) -> int:
    """Judge stored profiles again, with no connection.

    \b
    Example:
      year-profiler judge --state .profiles --config stricter.yaml --html report.html
    """
    from year_profiler.cli.profiling import Request, run_judge

    outputs = {"json": json, "html": html, "csv": csv, "parquet": parquet, "dbt": dbt}
    return run_judge(
        state, Request.of(table, exclude, config, outputs, fail_on and fail_on.value, as_of, only_new=only_new)
    )


@app.command()
def init(
    source: Annotated[str | None, typer.Argument(metavar="[SOURCE]", help=_SOURCE, show_default=False)] = None,
    config: Annotated[Path | None, _option("--config", "WORKFLOW", "A workflow to start from.", "-c")] = None,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="A new file; - for standard output.")
    ] = Path("year-profile.yaml"),
) -> int:
    """Write a workflow with a year column for each table.

    It scans nothing. With SOURCE it writes settings for `profile --config` instead. With neither SOURCE nor a workflow,
    it asks the catalog that OPENMETADATA_URL, OPENMETADATA_TOKEN and OPENMETADATA_SERVICE name.

    \b
    Examples:
      year-profiler init -c snowflake.yaml -o yearly.yaml
      year-profiler init shop.duckdb -o settings.yaml
    """
    from year_profiler.cli.init import run_init

    return run_init(source, config, output)


@app.command()
def setup(
    config: Workflow = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the changes; make none.")] = False,
) -> int:
    """Create our tags, and give the profiler bot its permissions.

    Needed once. It takes an admin's token from OPENMETADATA_ADMIN_TOKEN, or else uses the workflow's. With no workflow,
    OPENMETADATA_URL names the catalog.

    \b
    Example:
      year-profiler setup -c snowflake.yaml --dry-run
    """
    from year_profiler.cli.admin import run_setup

    return run_setup(config, dry_run=dry_run)


@app.command()
def doctor(config: Workflow = None) -> int:
    """Check that a workflow can run, and say what to mend.

    With no workflow, it checks the UI's agent for the service that OPENMETADATA_URL, OPENMETADATA_TOKEN and
    OPENMETADATA_SERVICE name.

    Exit 0: no check failed. 2: one did.

    \b
    Example:
      year-profiler doctor -c snowflake.yaml
    """
    from year_profiler.cli.admin import run_doctor

    return run_doctor(config)
