"""TPC-H orders and lineitem: our scans beside the usual recipe, the stock profiler and the floor."""

import os
import re
import shutil
import subprocess
import sys
import tracemalloc
from contextlib import closing
from functools import partial
from pathlib import Path
from unittest import mock

import duckdb
from sqlglot import exp

from benchmarks.speed.common import catalog_site, profile, timed
from year_profiler.engines import sql
from year_profiler.engines.connect import from_url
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

    weekly = _one_more_week(files, load, f"duckdb:///{folder / 'weekly.duckdb'}", folder, rounds=3)
    _compare("The same with the rows in date order", weekly)


def on_postgres(options, folder):
    from tests.servers import Postgres

    def load(table, query, is_new):
        server.load(table if is_new else "week", query)
        if not is_new:
            server.execute(f"INSERT INTO {table} SELECT * FROM week", f"VACUUM ANALYZE {table}")

    with closing(Postgres()) as server:
        # We raise it for our own statements, so every contender gets it.
        server.execute("ALTER SYSTEM SET work_mem = '64MB'", "SELECT pg_reload_conf()")
        for file in (files := _generate(options.scale, folder, *YEAR_COLUMNS)):
            server.load(file.stem, f"FROM '{file}'")
        title = f"PostgreSQL {server.execute('SHOW server_version')[0][0].split()[0]}, TPC-H scale {options.scale:g}"
        with closing(from_url(server.url)) as warehouse:
            contenders = {"ours, a first run": _ours, "the recipe": _recipe}
            results = _timed_on_both(contenders, warehouse, rounds=1)
            results["the stock profiler"] = _stock(server, warehouse, folder)
        _compare(title, results)
        _compare("The same with the rows in date order", _one_more_week(files, load, server.url, folder, rounds=1))


def _one_more_week(files, load, url, folder, rounds):
    """Profile all but the last week, add that, and time the run that follows, with the state read from its folder."""
    before, after = StateFolder(folder / "before"), StateFolder(folder / "after")

    slots = {file.stem: after.slot(file.stem) for file in files}

    def load_rows(is_new):
        for file in files:
            day = YEAR_COLUMNS[file.stem]
            rows = f"FROM '{file}' WHERE {day} {'<=' if is_new else '>'} (SELECT max({day}) - 7 FROM '{file}')"
            load(file.stem, f"{rows} ORDER BY {day}", is_new)

    def first_run(warehouse, table):
        outcome = profile(warehouse, table, YEAR_COLUMNS[table])
        before.keep(before.slot(table), outcome.snapshot)
        return outcome.result.cost.scans

    def next_run(warehouse, table):
        outcome = profile(warehouse, table, YEAR_COLUMNS[table], earlier=before.slot(table).snapshot)
        assert outcome.result.status == "profiled"
        after.keep(slots[table], outcome.snapshot)
        return outcome.result.cost.scans

    load_rows(is_new=True)
    with closing(from_url(url)) as warehouse:
        first = _timed_on_both({"ours, a first run": first_run}, warehouse, rounds)
    load_rows(is_new=False)
    with closing(from_url(url)) as warehouse:
        return first | _timed_on_both({"ours, a week later": next_run, "the recipe": _recipe}, warehouse, rounds)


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


def _stock(server, warehouse, folder):
    """OpenMetadata's own workflow with its default five threads, and with us switched off."""
    from sqlalchemy import Engine, event

    from tests.catalog.site import Site

    login = {"username": server.user, "authType": {"password": server.password}}
    connection = {"type": "Postgres", "hostPort": f"{server.host}:{server.port}", "database": server.database, **login}
    sent = []
    event.listen(Engine, "before_cursor_execute", lambda _connection, _cursor, text, *_: sent.append(text))
    open_site = partial(Site, folder=folder, connection=connection, database=server.database, schema="public")
    with catalog_site(open_site) as (site, _), mock.patch.dict(os.environ, YEAR_PROFILER_DISABLE="true"):
        for table in YEAR_COLUMNS:
            types = {column.name: CATALOG_TYPES[column.kind] for column in warehouse.inspect((table,)).columns}
            site.catalog.put_table(table, types)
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
