"""TPC-H orders and lineitem: our scans beside the usual recipe, the stock profiler and the floor."""

import json
import os
import re
import shutil
import subprocess
import sys
import tracemalloc
from contextlib import closing
from datetime import timedelta
from functools import partial
from pathlib import Path
from unittest import mock

import duckdb
from sqlglot import exp

from benchmarks.speed.common import catalog_site, profile, timed
from year_profiler.engines import sql
from year_profiler.engines.connect import from_url
from year_profiler.engines.duckdb import DuckDBWarehouse
from year_profiler.snapshot_store import StateFolder

YEAR_COLUMNS = {"orders": "o_orderdate", "lineitem": "l_shipdate"}
CATALOG_TYPES = {"integer": "BIGINT", "decimal": "DECIMAL", "text": "VARCHAR", "date": "DATE"}


def on_duckdb(options, folder):
    files = _generate(options.scale, folder, *YEAR_COLUMNS)
    with closing(_duckdb_of(files, folder / "tpch.duckdb")) as warehouse:
        _compare(f"DuckDB, TPC-H scale {options.scale:g}, best of 3", _contenders(warehouse, rounds=3))

    def load(table, query, is_new):
        with duckdb.connect(folder / "weekly.duckdb") as db:
            db.execute(f"CREATE TABLE {table} AS {query}" if is_new else f"INSERT INTO {table} {query}")

    _later_runs(files, load, f"duckdb:///{folder / 'weekly.duckdb'}", folder, rounds=3)


def on_postgres(options, folder):
    from tests.catalog.site import Site
    from tests.servers import Postgres

    def load(table, query, is_new):
        server.load(table if is_new else "week", query)
        if not is_new:
            server.execute(f"INSERT INTO {table} SELECT * FROM week", f"VACUUM ANALYZE {table}")

    with closing(Postgres()) as server:
        # We raise it for our own statements, so every contender gets it.
        server.execute("ALTER SYSTEM SET work_mem = '64MB'", "SELECT pg_reload_conf()")
        files = _generate(options.scale, folder, *YEAR_COLUMNS)
        print(f"\nPostgreSQL {server.execute('SHOW server_version')[0][0].split()[0]}, TPC-H scale {options.scale:g}")
        login = {"username": server.user, "authType": {"password": server.password}}
        address = {"hostPort": f"{server.host}:{server.port}", "database": server.database}
        place = {
            "connection": {"type": "Postgres", **address, **login},
            "database": server.database,
            "schema": "public",
        }
        with (
            catalog_site(partial(Site, folder=folder, **place)) as (site, _),
            mock.patch.dict(os.environ, XDG_CACHE_HOME=str(folder)),
        ):
            _later_runs(files, load, server.url, folder, rounds=1, site=site)


def _later_runs(files, load, url, folder, rounds, site=None):
    """Load the rows in date order. The last run is timed with the state of a week before, and of a day before.

    Each timed run reads its state from a folder, and writes the next.
    """
    ends = {
        each.stem: duckdb.sql(f"SELECT max({YEAR_COLUMNS[each.stem]}) + 1 FROM '{each}'").fetchall()[0][0]
        for each in files
    }
    states = {back: StateFolder(folder / f"state{back}") for back in (7, 1, 0)}
    slots = {(back, table): state.slot(table) for back, state in states.items() for table in ends}
    cells = {}

    def load_until(back, since=None):
        for file in files:
            day, end = YEAR_COLUMNS[file.stem], ends[file.stem]
            rows = f"{day} < DATE '{end}' - {back}" + (f" AND {day} >= DATE '{end}' - {since}" if since else "")
            load(file.stem, f"FROM '{file}' WHERE {rows} ORDER BY {day}", since is None)

    def run(warehouse, table, back=0, since=None):
        earlier = states[since].slot(table).snapshot if since else None
        outcome = profile(warehouse, table, YEAR_COLUMNS[table], earlier=earlier, today=ends[table] - timedelta(back))
        assert outcome.result.status == "profiled"
        states[back].keep(slots[back, table], outcome.snapshot)
        cells[since, table] = outcome.result.cost.cells_read, outcome.result.row_count * len(outcome.result.columns)
        return outcome.result.cost.scans

    load_until(7)
    with closing(from_url(url)) as warehouse:
        results = _timed_on_both({"ours, a first run": partial(run, back=7)}, warehouse, rounds)
    load_until(1, since=7)
    with closing(from_url(url)) as warehouse:
        _timed_on_both({"": partial(run, back=1, since=7)}, warehouse, 1)
        for table in ends if site else ():
            types = {column.name: CATALOG_TYPES[column.kind] for column in warehouse.inspect((table,)).columns}
            site.catalog.put_table(table, types)
            _workflow(site, table, ends[table] - timedelta(1))
    load_until(0, since=1)
    with closing(from_url(url)) as warehouse:
        later = {"ours, a week later": partial(run, since=7), "ours, a day later": partial(run, since=1)}
        results |= _timed_on_both(later, warehouse, 2 * rounds) | _timed_on_both(
            {"the recipe": _recipe}, warehouse, rounds
        )
    _compare("With the rows in date order", results | ({"the stock profiler": _stock(site)} if site else {}))
    _print_cells("a day later", {table: cells[1, table] for table in ends})
    if site:
        _print_cells("through `metadata profile`", {table: _workflow(site, table, ends[table]) for table in ends})


def _workflow(site, table, day):
    """Give the cells that were read, and the table's."""
    report = site.folder / "result.json"
    settings = {
        "tables": {table: {"yearColumn": YEAR_COLUMNS[table]}},
        "asOf": str(day),
        "report": {"json": str(report)},
    }
    site.run(settings, level="ERROR", source={"tableFilterPattern": {"includes": [table]}})
    (result,) = json.loads(report.read_text())["tables"]
    return result["cost"]["cellsRead"], result["rowCount"] * len(result["columns"])


def _print_cells(title, cells):
    read, whole = map(sum, zip(*cells.values(), strict=True))
    shares = ", ".join(f"{table} {own / all_cells:.0%}" for table, (own, all_cells) in cells.items())
    print(f"  cellsRead {title}: {read / whole:.0%} of all cells ({shares})")


def ten_times_the_rows(options, folder):
    print("\nTen times the rows: DuckDB, TPC-H orders, the default set, best of 3")
    figures = []
    for scale in (options.scale, 10 * options.scale):
        files = _generate(scale, folder / str(scale), "orders")
        with closing(_duckdb_of(files, folder / f"{scale}.duckdb")) as warehouse:
            work = partial(profile, warehouse, "orders", YEAR_COLUMNS["orders"])
            seconds, outcome = timed(work, rounds=3)
            tracemalloc.start()
            work()
            peak = tracemalloc.get_traced_memory()[1] / 1e6
            tracemalloc.stop()
        figures.append((seconds, peak))
        print(f"  {outcome.result.row_count:>12,} rows {seconds:8.2f} s {peak:8.2f} MB at the peak in Python")
    print("  {:.1f}× the time, {:.2f}× the memory".format(*(b / a for a, b in zip(*figures, strict=True))))


def _contenders(warehouse, rounds):
    contenders = {
        "the floor": _floor,
        "ours, the recipe's metrics": partial(_ours, settings={"metrics": ["distinct"]}),
        "ours, a first run": _ours,
        "the recipe": _recipe,
    }
    return _timed_on_both(contenders, warehouse, rounds)


def _timed_on_both(contenders, warehouse, rounds):
    """Seconds and scans of each, over both tables."""
    return {
        name: timed(lambda work=work: sum(work(warehouse, table) for table in YEAR_COLUMNS), rounds)
        for name, work in contenders.items()
    }


def _compare(title, results):
    rivals = [name for name in ("the recipe", "the stock profiler") if name in results]
    print(f"\n{title}\n  {'':28}{'seconds':>9}{'scans':>7}" + "".join(f"{'× ' + name:>22}" for name in rivals))
    for name, (seconds, scans) in results.items():
        ratios = "".join(f"{results[rival][0] / seconds:22.1f}" for rival in rivals)
        print(f"  {name:28}{seconds:9.2f}{scans:7}{ratios}", flush=True)


def _ours(warehouse, table, settings=None):
    return profile(warehouse, table, YEAR_COLUMNS[table], settings).result.cost.scans


def _recipe(warehouse, table):
    if isinstance(warehouse, DuckDBWarehouse):  # it runs on DuckDB's own settings, and comes last
        warehouse.connection.execute("RESET disabled_optimizers")
    columns, year = warehouse.inspect((table,)).columns, _year(warehouse, table)
    for column in columns:
        counts = f"COUNT(*), COUNT(*) - COUNT({column.name}), COUNT(DISTINCT {column.name})"
        warehouse.run(exp.Var(this=f"SELECT {year}, {counts} FROM {table} GROUP BY GROUPING SETS (({year}), ())"))
    return len(columns)


def _floor(warehouse, table):
    dialect, year = warehouse.dialect, _year(warehouse, table)
    hashes = (dialect.hash([(sql.column(each.name), each)]) for each in warehouse.inspect((table,)).columns)
    outputs = ", ".join(f"BIT_XOR({dialect.render(hashed)})" for hashed in hashes)
    warehouse.run(exp.Var(this=f"SELECT {year}, {outputs} FROM {table} GROUP BY 1"))
    return 1


def _year(warehouse, table):
    return warehouse.dialect.render(warehouse.dialect.date_part("YEAR", sql.column(YEAR_COLUMNS[table])))


def _stock(site):
    """OpenMetadata's own workflow with its default five threads, and with us switched off."""
    from sqlalchemy import Engine, event

    sent = []
    event.listen(Engine, "before_cursor_execute", lambda _connection, _cursor, text, *_: sent.append(text))
    with mock.patch.dict(os.environ, YEAR_PROFILER_DISABLE="true"):
        seconds, _ = timed(lambda: site.run(None, stock=True, level="ERROR", source={"threadCount": 5}))
    assert site.catalog.stock_profile("lineitem")["l_comment"]["valuesCount"]
    return seconds, sum(len(re.findall(r"FROM public\.(orders|lineitem)\b", text)) for text in sent)


def _generate(scale, folder, *tables):
    generator = shutil.which("tpchgen-cli", path=Path(sys.executable).parent) or "tpchgen-cli"
    arguments = ["--scale-factor", str(scale), "--tables", ",".join(tables), "--output-dir", folder, "--quiet"]
    subprocess.run([generator, "parquet", *arguments], check=True)
    return [folder / f"{table}.parquet" for table in tables]


def _duckdb_of(files, database):
    with duckdb.connect(database) as db:
        for file in files:
            db.execute(f"CREATE TABLE {file.stem} AS FROM '{file}'")
    return from_url(f"duckdb:///{database}")
