"""Tables of 40 columns and 15 years, where our own time, memory and requests outweigh the scans."""

import os
import subprocess
import sys
from contextlib import closing
from datetime import date
from functools import partial
from statistics import median
from unittest import mock

import duckdb

from benchmarks.speed.common import catalog_site, profile, timed
from year_profiler.engines.connect import from_url
from year_profiler.pipeline import Run
from year_profiler.settings import parse_settings

YEARS, ROWS_PER_YEAR = 15, 200
_KINDS = (
    "({hash} % 6)::INT",
    "({hash} % 100000 / 100)::DECIMAL(12, 2)",
    "'code ' || {hash} % 8",
    "'REF-' || {hash} % 1000000",
    "if({hash} % 10 = 0, NULL, {hash} % 5000 / 7)",
    "{hash} % 2 = 0",
)
_WORKFLOW_TABLES = 3
_DAILY_TABLES, _ROWS_PER_DAY = 5, 30
_WATCHED_COMMAND = """
import re, resource, sys
from pathlib import Path
from year_profiler.cli import run
from year_profiler.engines.duckdb import DuckDBWarehouse

cache, close = [], DuckDBWarehouse.close

def noting_the_cache(warehouse):
    cache.extend(warehouse.connection.execute("SELECT sum(memory_usage_bytes) FROM duckdb_memory()").fetchone())
    close(warehouse)

DuckDBWarehouse.close = noting_the_cache
code = run(sys.argv[2:])
if sys.platform == "linux":  # where getrusage would count what the parent held
    peak = 1024 * int(re.search(r"VmHWM:\\s*(\\d+)", Path("/proc/self/status").read_text())[1])
else:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
Path(sys.argv[1]).write_text(f"{peak} {max(cache)}")
sys.exit(code)
"""


def table_query(seed, day=None, rows=YEARS * ROWS_PER_YEAR):
    outputs = ", ".join(f"{_KINDS[n % len(_KINDS)].format(hash=f'hash(i, {seed}, {n})')} AS c{n}" for n in range(38))
    day = day or f"make_date({date.today().year - YEARS} + i // {ROWS_PER_YEAR}, 1 + i % 12, 1 + i % 28)"
    return f"SELECT i AS id, {day} AS sold_on, {outputs} FROM range({rows}) r(i)"


def many_tables(options, folder):
    _memory(folder / "many.duckdb", options.tables)


def own_time(_, folder):
    file, today = folder / "daily.duckdb", date.today()
    first = date(today.year - YEARS + 1, 1, 1)
    days = (today - first).days
    with duckdb.connect(file) as db:
        for seed in range(_DAILY_TABLES):
            query = table_query(seed, f"DATE '{first}' + (i // {_ROWS_PER_DAY})::INT", days * _ROWS_PER_DAY)
            db.execute(f"CREATE TABLE t{seed} AS {query}")
            tiny = table_query(seed, f"DATE '{today}' - (i // 3)::INT", 1000)
            db.execute(f"CREATE TABLE tiny{seed} AS SELECT id, sold_on, c0, c1, c2 FROM ({tiny})")
    print(f"\n{_DAILY_TABLES} tables of 40 columns on DuckDB, with {_ROWS_PER_DAY} rows on each of {days:,} days")
    run = Run(parse_settings(None), keeps_state=True)
    with closing(from_url(f"duckdb:///{file}")) as warehouse:
        for prefix, title in (("t", "a table"), ("tiny", "a tiny one, of five columns and 1,000 rows in a year")):
            runs = [
                timed(partial(profile, warehouse, f"{prefix}{n}", "sold_on", run=run)) for n in range(_DAILY_TABLES)
            ]
            own = median(seconds - outcome.result.cost.seconds for seconds, outcome in runs)
            theirs = median(outcome.result.cost.seconds for _, outcome in runs)
            print(f"  our own time for {title}: median {own:.3f} s; the warehouse's: median {theirs:.3f} s")


def _memory(file, tables):
    tenth = max(1, tables // 10)
    with duckdb.connect(file) as db:
        for seed in range(tables):
            db.execute(f"CREATE TABLE {'first' if seed < tenth else 'later'}_{seed} AS {table_query(seed)}")
    print(f"\nPeak resident memory of `profile --html --json`, on tables of 40 columns and {YEARS} years on DuckDB")
    peaks, own = [], []
    for count, pattern in ((tenth, "first_*"), (tables, "*")):
        peak, cache = _peak_and_cache(file, pattern, count)
        print(f"  {count} tables: {peak:.0f} MB, and {peak - cache:.0f} MB without DuckDB's cache of the file")
        peaks.append(peak)
        own.append(peak - cache)
    print(f"  all against a tenth: {peaks[1] / peaks[0]:.2f} times, and {own[1] / own[0]:.2f} without that cache")


def _peak_and_cache(file, pattern, count):
    """In megabytes."""
    figures, page, result = (file.with_name(name) for name in ("figures", "report.html", "result.json"))
    command = ["profile", f"duckdb:///{file}", "--table", pattern, "--year-column", "sold_on"]
    command += ["--html", page, "--json", result]
    subprocess.run([sys.executable, "-c", _WATCHED_COMMAND, figures, *command], check=True, stdout=subprocess.DEVNULL)
    with result.open(encoding="utf-8") as lines:
        assert sum('"status":"profiled"' in line for line in lines) == count
    return [int(each) / 1e6 for each in figures.read_text().split()]


def requests(_, folder):
    from tests.catalog.site import Site
    from tests.standins.snowflake import Snowflake

    print(f"\nA workflow on the Snowflake and catalog stand-ins, {_WORKFLOW_TABLES} such tables, all undocumented")
    names = [f"T{seed}" for seed in range(_WORKFLOW_TABLES)]
    with (
        closing(Snowflake()) as snowflake,
        catalog_site(partial(Site.on_snowflake, folder=folder, snowflake=snowflake)) as (site, log),
    ):

        def count_requests():
            log.clear()
            assert site.run(level="ERROR").exit_code == 0
            return len(log)

        for seed, name in enumerate(names):
            site.add(name, table_query(seed))
        with mock.patch.dict(os.environ, YEAR_PROFILER_DISABLE="true"):
            without_us = count_requests()
        for run in ("first run", "unchanged"):
            spent = (count_requests() - without_us, len(snowflake.our_statements), sum(map(snowflake.scans, names)))
            rest, statements, scans, prompts = (n / len(names) for n in (*spent, len(snowflake.model_calls)))
            print(f"  {run}, for a table: {rest:.0f} REST calls, {statements:.0f} statements,", end=" ")
            print(f"{scans:.0f} scans, {prompts:.0f} model calls")
