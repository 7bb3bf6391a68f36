"""DuckDB and SQLite, which run in our own process."""

import sqlite3
from contextlib import closing

import pytest
from sqlglot import exp

from tests.engines.engines import DuckDB, SQLite
from tests.engines.interrupts import ctrl_c_after
from year_profiler.errors import QueryAbortedError, QueryError

ENDLESS = exp.Var(this="WITH RECURSIVE r(i) AS (SELECT 1 UNION ALL SELECT 1 FROM r) SELECT MAX(i) FROM r")


@pytest.fixture
def lite(tmp_path):
    with closing(SQLite(tmp_path / "a b.db")) as engine:
        yield engine


def write(engine, script):
    with closing(sqlite3.connect(engine.file)) as db:
        db.executescript(script)


@pytest.mark.parametrize("name", ["duckdb", "sqlite"])
def test_a_statement_ends_on_time_and_on_ctrl_c(name, lite):
    engine = DuckDB() if name == "duckdb" else lite
    with ctrl_c_after(0.2):
        engine.warehouse.run(ENDLESS)
    assert engine.count("SELECT 1") == 1
    engine.warehouse.timeout_seconds = 0.2
    with pytest.raises(QueryAbortedError, match="timeoutSeconds"):
        engine.warehouse.run(ENDLESS)


def test_nanoseconds_are_told_apart():
    engine = DuckDB()
    engine.load("t", "SELECT ('2020-01-01 00:00:00.00000000' || i)::TIMESTAMP_NS AS d FROM range(5) r(i)")
    total = engine.profile("t").column("d").all_years
    assert (total.distinct_count, total.implausible_count) == (5, 0)


def test_sqlite_text_among_numbers_counts_as_not_a_number(lite):
    write(lite, "CREATE TABLE t (d DATE, x INT); INSERT INTO t VALUES ('2020-01-01', ''), ('2020-01-02', 2.5)")
    total = lite.profile("t").column("x").all_years
    assert (total.values_count, total.non_finite_count, total.max, total.sum) == (2, 1, 2.5, 2.5)


def test_sqlite_dates_in_no_known_form_are_refused(lite):
    write(lite, "CREATE TABLE t (d DATETIME); INSERT INTO t VALUES (4711), ('01/02/2020')")
    result = lite.profile("t")
    assert result.status == "misconfigured"
    assert result.skips[0].detail.startswith("No value of the year column d reads as a date.")


def test_sqlite_is_opened_read_only_and_its_token_moves_with_the_file(lite):
    write(lite, "CREATE TABLE t (d DATE); CREATE VIEW v AS SELECT * FROM t")
    before = lite.warehouse.inspect(("t",)).change_token
    with pytest.raises(QueryError, match="readonly"):
        lite.warehouse.run(exp.Var(this="DROP TABLE t"))
    write(lite, "CREATE TABLE u (x)")
    assert lite.warehouse.inspect(("t",)).change_token not in (before, None)
    assert lite.warehouse.inspect(("v",)).change_token is None
