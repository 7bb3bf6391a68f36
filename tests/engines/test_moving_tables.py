"""A table that is written to between two of our statements."""

import sqlite3
import threading
from contextlib import closing
from datetime import timedelta

import pytest

from tests.engines import engines
from tests.tables import TODAY
from year_profiler.engines.files import FileWarehouse
from year_profiler.measure import tally
from year_profiler.pipeline import Run
from year_profiler.records.job import Job, YearHint
from year_profiler.settings import parse_settings

ROWS = 1600
UP_TO_TODAY = f"""SELECT DATE '{TODAY}' - (i // 2)::INT AS d, i::INT AS id, 'c' || i % 3 AS code, (i % 7)::INT AS x
                  FROM range({ROWS}) r(i)"""
LONG_AGO = TODAY - timedelta(400)
NULLS_LATELY = f"""SELECT * REPLACE (if(d > DATE '{TODAY}' - 90 AND code <> 'c2', NULL, x) AS x)
                   FROM ({UP_TO_TODAY})"""
postgres_only = pytest.mark.postgres


class Live:
    """The table `live` with a second connection that writes to it, and runs that each remember the one before."""

    def __init__(self, engine, execute, query=UP_TO_TODAY):
        self.engine, self._execute, self.snapshot, self._added = engine, execute, None, 0
        engine.load("live", query)

    def write(self, statement):
        self._execute(statement.format(live=self.engine.quoted("live")))

    def append(self, day=TODAY):
        self._added += 1
        self.write(f"INSERT INTO {{live}} VALUES ('{day}', {ROWS + self._added}, 'c1', 1)")

    def empty(self):
        self.write("DELETE FROM {live}")

    def run(self, *writes, always=None, settings=None, with_samples=False):
        """Each of `writes` comes before one scan, from the second on. `always` comes before them all."""
        pending, warehouse = [None, *writes], self.engine.warehouse
        self.scans = []

        def tracer(text):
            if "GROUP BY" in text and (with_samples or not engines.is_on_sample(text)):
                self.scans.append(text)
                if write := always or (pending and pending.pop(0)):
                    write()

        warehouse.tracer = tracer
        job = Job(name="live", path=self.engine.path("live"), year_hints=(YearHint(column="d", origin="the test"),))
        run = Run(parse_settings({"lineageDepth": 0} | (settings or {})), keeps_state=True, today=TODAY)
        outcome = run.profile(job, warehouse, self.snapshot)
        self.snapshot = outcome.snapshot or self.snapshot
        return outcome.result


class Parquet(engines.Engine):
    """A file that is written anew for each change."""

    def __init__(self, file):
        self.file, self.db = file, engines.local()
        super().__init__(FileWarehouse([file]))

    def load(self, table, query):
        self.execute(f"CREATE OR REPLACE TABLE {table} AS {query}")

    def execute(self, statement):
        self.db.execute(f"{statement}; COPY live TO '{self.file}'")


def write_to_sqlite(file, statement):
    with closing(sqlite3.connect(file, timeout=0)) as db:
        db.executescript(statement)


@pytest.fixture
def open_live(request, tmp_path):
    def opened(name, query=UP_TO_TODAY):
        get = request.getfixturevalue
        if name == "duckdb":
            engine = engines.DuckDB()
            execute = engine.warehouse.connection.cursor().execute
        elif name == "sqlite":
            write_to_sqlite(tmp_path / "live.db", "PRAGMA journal_mode = WAL")
            engine = engines.SQLite(tmp_path / "live.db")
            execute = lambda statement: write_to_sqlite(engine.file, statement)  # noqa: E731
        elif name == "parquet":
            engine = Parquet(tmp_path / "live.parquet")
            execute = engine.execute
        elif name == "bigquery":
            engine = engines.BigQuery()
            execute = lambda statement: engine.client.write("live", statement.replace("`", '"'))  # noqa: E731
        elif name == "snowflake":
            get("snowflake").reset()
            engine, execute = engines.SnowflakeStandIn(get("snowflake")), get("snowflake").execute
        else:
            engine = (engines.Postgres if name == "postgres" else engines.Portable)(get("postgres"))
            execute = lambda statement: get("postgres").execute(statement.replace('"default".', ""))  # noqa: E731
        request.addfinalizer(engine.close)
        return Live(engine, execute, query)

    return opened


def reasons(result):
    return [skip.reason for skip in result.skips]


def assert_one_version(result, rows):
    assert (result.status, result.row_count, result.findings) == ("profiled", rows, ()), result.skips
    for column in result.columns:
        assert column.all_years.rows == rows
        assert all(sum(top.count for top in year.top_values or ()) <= year.values_count for year in column.years)


HOLDING = ["duckdb", "sqlite", "snowflake", "bigquery", pytest.param("postgres", marks=postgres_only)]
UNHELD = ["parquet", pytest.param("portable", marks=postgres_only)]


@pytest.mark.matrix
@pytest.mark.parametrize("name", HOLDING)
def test_one_version_is_read_and_the_next_run_sees_what_came_meanwhile(open_live, name):
    live = open_live(name)
    result = live.run(lambda: live.write("INSERT INTO {live} SELECT * FROM {live}"))
    assert_one_version(result, ROWS)
    assert (result.skips, result.duplicate_rows or 0) == ((), 0)
    assert live.run(settings={"metrics": ["range"]} if name == "snowflake" else None).row_count == 2 * ROWS


@pytest.mark.matrix
@pytest.mark.parametrize("name", HOLDING)
def test_rows_deleted_in_mid_run_cost_neither_the_explanation_nor_the_next_run(open_live, name):
    live = open_live(name, NULLS_LATELY)
    result = live.run(live.empty)
    [finding] = result.findings
    assert (result.row_count, result.skips, "slots" in live.scans[-1]) == (ROWS, (), True)

    live.engine.load("live", NULLS_LATELY)
    assert live.engine.count(finding.sql) == finding.rows_affected == 120  # on Snowflake, the old moment is gone by now
    assert [each.id for each in live.run().findings] == [finding.id]


@pytest.mark.parametrize("name", UNHELD)
def test_a_table_emptied_in_mid_run_is_skipped_and_the_next_run_is_as_if_nothing_had_happened(open_live, name):
    live = open_live(name)
    live.run()
    good = live.snapshot
    live.append()
    result = live.run(live.empty)
    assert (result.status, reasons(result), result.findings, live.snapshot) == ("skipped", ["table_changed"], (), good)
    assert "Run between its loads" in result.skips[0].detail

    live.engine.load("live", UP_TO_TODAY)
    assert_one_version(live.run(), ROWS)


@pytest.mark.parametrize("name", UNHELD)
def test_a_table_that_is_appended_to_all_day_is_read_up_to_its_open_days(open_live, name):
    live = open_live(name)
    result = live.run(always=live.append)
    assert_one_version(result, ROWS - 4)
    assert (reasons(result), live.snapshot.change_token) == (["open_days_unread"], None)
    assert result.column("code").all_years.distinct_count == 3

    at_rest = live.run()
    assert (at_rest.row_count > ROWS, at_rest.skips, at_rest.findings) == (True, (), ())


def test_where_old_days_keep_changing_the_first_scan_is_judged_and_other_findings_stand(open_live):
    copies = f"FROM ({NULLS_LATELY}) WHERE d BETWEEN DATE '{TODAY}' - 300 AND DATE '{TODAY}' - 200"
    live = open_live("parquet", f"{NULLS_LATELY} UNION ALL {copies}")
    known = {finding.id: finding.kind for finding in live.run().findings}
    assert sorted(known.values()) == ["duplicate_rows", "null_spike"]
    live.append()
    result = live.run(always=lambda: live.append(LONG_AGO))

    assert (result.status, "first_scan_only" in reasons(result)) == ("profiled", True)
    assert (result.column("code").all_years.top_values, result.duplicate_rows) == (None, None)
    faults = {finding.id: finding.kind for finding in result.findings if finding.kind != "history_changed"}
    assert (faults, result.gone_findings) == (known, ())


def test_an_update_that_keeps_every_count_is_noticed_by_the_token(open_live):
    live = open_live("parquet")
    total = live.run(lambda: live.write("UPDATE {live} SET x = x + 100")).column("x").all_years
    assert total.min == min(top.value for top in total.top_values) == 100


def test_a_table_emptied_before_the_explaining_scan_gets_its_segments_in_a_later_run(open_live):
    live = open_live("parquet", NULLS_LATELY)
    live.run()
    scans, live.snapshot = len(live.scans), None
    result = live.run(*[None] * (scans - 2), live.empty)
    assert (result.row_count, reasons(result), result.findings[0].focus.awaits_segment) == (
        ROWS,
        ["not_explained"],
        True,
    )


@pytest.mark.parametrize("settings", [{"columnsPerStatement": 2}, {"maxRows": 1000}], ids=["batches", "size guard"])
def test_first_scans_that_disagree_are_noticed_with_no_token(open_live, settings, monkeypatch):
    live, inspect = open_live("parquet"), FileWarehouse.inspect
    monkeypatch.setattr(FileWarehouse, "inspect", lambda *arguments: inspect(*arguments).replace(change_token=None))
    assert "open_days_unread" in reasons(live.run(live.append, settings=settings))
    assert reasons(live.run(live.empty, settings=settings)) == ["table_changed"]


def test_duckdb_goes_on_after_a_failed_statement_in_its_transaction():
    engine = engines.DuckDB()
    engine.warehouse.connection.execute(f"CREATE VIEW v AS SELECT d, x, code::INT AS broken FROM ({UP_TO_TODAY})")
    result = engine.profile("v")
    assert [(skip.column, skip.reason) for skip in result.skips] == [("broken", "query_failed")]
    assert result.column("x").all_years.max == 6


def test_no_transaction_is_open_while_a_model_answers(open_live, monkeypatch):
    from tests.standins.openai import OpenAI

    live, states = open_live("sqlite"), []
    connection = live.engine.warehouse.connection.connection.driver_connection
    live.run()
    live.write("ALTER TABLE {live} ADD COLUMN note TEXT")
    with OpenAI() as server:
        reply = server.reply
        monkeypatch.setattr(server, "reply", lambda *asked: states.append(connection.in_transaction) or reply(*asked))
        live.run(settings={"drafts": {"endpoint": server.url}})
    assert ("Explain one change" in server.prompts[0], len(states) > 1, any(states)) == (True, True, False)


@postgres_only
def test_on_postgres_a_truncate_waits_until_the_table_has_been_read(open_live, postgres):
    import psycopg2

    def truncate():
        with pytest.raises(psycopg2.errors.LockNotAvailable):
            postgres.execute("SET lock_timeout = 50", "TRUNCATE live")

    live = open_live("postgres")
    assert_one_version(live.run(truncate), ROWS)
    postgres.execute("SET lock_timeout = 1000", "TRUNCATE live")


@postgres_only
def test_on_postgres_a_reload_that_commits_after_our_snapshot_is_not_read_as_an_empty_table(open_live, postgres):
    def commit_when_we_wait():
        while not postgres.execute("SELECT 1 FROM pg_locks WHERE NOT granted"):
            pass
        loader.cursor().execute("COMMIT")

    def reload_once():
        if len(live.scans) == 1:
            loader.cursor().execute("BEGIN; CREATE TEMP TABLE kept AS TABLE live; TRUNCATE live")
            loader.cursor().execute("INSERT INTO live TABLE kept")
            threading.Thread(target=commit_when_we_wait, daemon=True).start()

    live = open_live("postgres")
    with closing(postgres.connect()) as loader:
        assert_one_version(live.run(always=reload_once, with_samples=True), ROWS)  # a sample takes the lock too


@postgres_only
def test_on_postgres_a_failed_statement_costs_neither_the_table_nor_its_version(open_live, postgres):
    live = open_live("postgres")
    postgres.execute(
        "DROP TABLE IF EXISTS beneath CASCADE; ALTER TABLE live RENAME TO beneath",
        "CREATE VIEW live AS SELECT *, 1 / x AS broken FROM beneath",
    )
    try:
        result = live.run(always=lambda: live.scans[2:] and live.append())
    finally:
        postgres.execute("DROP TABLE beneath CASCADE")
    assert [(skip.column, skip.reason) for skip in result.skips] == [("broken", "query_failed")]
    assert result.row_count == ROWS


def test_a_snowflake_table_with_no_retention_is_read_with_care(open_live, snowflake):
    live = open_live("snowflake")
    snowflake.pretend_kind("LIVE", "unretained")
    result = live.run(always=live.append, settings={"metrics": ["distinct"]})
    assert (result.row_count, reasons(result)) == (ROWS - 4, ["open_days_unread"])

    result = live.run(lambda: live.write("TRUNCATE TABLE {live}"), settings={"metrics": ["distinct"]})
    assert (reasons(result), live.snapshot.profile.row_count) == (["table_changed"], ROWS - 4)


def test_a_snowflake_table_that_is_replaced_in_mid_run_is_read_again(open_live):
    live = open_live("snowflake")
    more = f"{UP_TO_TODAY} UNION ALL SELECT DATE '{TODAY}', -1, 'c1', 1"
    result = live.run(lambda: live.engine.load("live", more), settings={"metrics": ["distinct"]})
    assert (result.row_count, result.skips) == (ROWS + 1, ())


def test_where_snowflake_refuses_time_travel_sketches_that_disagree_are_noticed(open_live, snowflake, monkeypatch):
    monkeypatch.setattr(tally, "EXACT_ROWS", 1000)
    live = open_live("snowflake")
    snowflake.pretend_kind("LIVE", "external")
    result = live.run(
        live.append, settings={"metrics": ["topValues"], "tables": {"live": {"includeColumns": ["code"]}}}
    )
    assert (reasons(result), "GROUPING SETS" in live.scans[-1], " AT (" in live.scans[0]) == (
        ["open_days_unread"],
        True,
        False,
    )


def test_a_bigquery_table_under_row_policies_is_read_without_time_travel(open_live):
    live = open_live("bigquery")
    live.engine.client.under_row_policies.add("live")
    assert_one_version(live.run(always=live.append), ROWS - 4)
