"""A connection that is lost in mid-run."""

import sqlite3
from contextlib import closing
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest
from sqlglot import exp

from tests.engines import engines
from tests.tables import by_year
from year_profiler.engines import logins
from year_profiler.engines.connect import from_url
from year_profiler.engines.spark import DatabricksWarehouse
from year_profiler.errors import ConnectionLostError

ROWS = by_year("i % 3 AS x", counts=(30, 30))
TERMINATE = """SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
               WHERE pid <> pg_backend_pid() AND backend_type = 'client backend' AND usename = 'reader'"""


@pytest.fixture(autouse=True)
def _no_pauses(monkeypatch):
    monkeypatch.setattr(logins, "PAUSES_SECONDS", (0, 0))


def before_scans(engine, action, numbers):
    scans = []

    def tracer(text):
        if "GROUP BY" in text and not engines.is_on_sample(text):
            scans.append(text)
            if len(scans) in numbers:
                action()

    engine.warehouse.tracer = tracer
    return scans


@pytest.fixture
def reader(postgres):
    """The server under a role of its own, whose sessions can be ended with no harm to those of other tests."""
    for table in ("first", "second"):
        postgres.load(table, ROWS)
    postgres.execute(f"CREATE ROLE reader LOGIN PASSWORD '{postgres.password}' IN ROLE pg_read_all_data")
    yield SimpleNamespace(url=postgres.url.replace(postgres.user, "reader"), load=postgres.load, execute=None)
    postgres.execute(TERMINATE, "DROP ROLE reader")


@pytest.mark.postgres
@pytest.mark.parametrize("kind", [engines.Postgres, engines.Portable])
def test_a_loss_in_a_table_or_between_two_costs_neither(postgres, reader, kind, caplog):
    with closing(kind(reader)) as engine:
        scans = before_scans(engine, lambda: postgres.execute(TERMINATE), {2})
        first = engine.profile("first")
        assert scans.count(scans[0]) == (2 if kind is engines.Postgres else 1)  # the transaction's version is gone
        postgres.execute(TERMINATE)
        second = engine.profile("second")
    assert [(result.row_count, result.status) for result in (first, second)] == [(60, "profiled")] * 2
    assert not caplog.records


@pytest.mark.postgres
def test_a_table_that_ends_the_session_twice_fails_alone(postgres, reader):
    with closing(engines.Postgres(reader)) as engine:
        scans = before_scans(engine, lambda: postgres.execute(TERMINATE), {1, 2})
        result = engine.profile("first", {"sensitiveColumns": ["x"]})
        assert (result.status, len(scans)) == ("failed", 2)
        assert result.skips[0].detail.startswith("The connection was lost (")
        assert engine.profile("second").status == "profiled"


@pytest.mark.postgres
def test_the_command_goes_on_with_no_traceback(postgres, reader, monkeypatch, caplog):
    import year_profiler
    from year_profiler.engines.postgres import PostgresWarehouse

    hold, held = PostgresWarehouse.hold, []

    def hold_and_lose(warehouse, table):
        held.append(hold(warehouse, table))
        return len(held) > 1 or bool(postgres.execute(TERMINATE))

    monkeypatch.setattr(PostgresWarehouse, "hold", hold_and_lose)
    run = year_profiler.profile(reader.url, tables=["first", "second"])
    assert ([table.status for table in run.tables], len(held), caplog.records) == (["profiled"] * 2, 3, [])


@pytest.fixture
def standin(snowflake):
    snowflake.load("SMALL", ROWS)
    engine = engines.Engine(from_url(f"snowflake://me:hunter2@standin/DB/PUBLIC?{urlencode(snowflake.address)}"))
    engine.prefix = ("DB", "PUBLIC")
    with closing(engine):
        snowflake.clear_log()
        yield engine


def test_a_snowflake_session_that_has_ended_is_replaced_and_the_token_is_still_read(standin, snowflake):
    snowflake.end_session("LAST_CHANGE_COMMIT_TIME")
    assert standin.warehouse.inspect(standin.path("SMALL")).change_token
    snowflake.end_session("GROUP BY")
    assert (standin.profile("SMALL", {"metrics": ["range"]}).row_count, len(snowflake.logins)) == (60, 2)


def test_a_server_that_stays_down_is_not_asked_for_each_table(standin, snowflake, monkeypatch):
    snowflake.end_session(".")
    snowflake.refuse_logins()
    results = [standin.profile("SMALL") for _ in range(20)]

    assert ({result.status for result in results}, len(snowflake.logins)) == ({"failed"}, 3)
    [detail] = {result.skips[0].detail for result in results}
    assert ("Session no longer exists" in detail, "a new login failed" in detail) == (True, True)

    snowflake.reset()
    monkeypatch.setattr(logins, "REST_SECONDS", 0)
    assert standin.profile("SMALL", {"metrics": ["range"]}).status == "profiled"


class Session:
    """Of Databricks' driver, over SQLite."""

    def __init__(self):
        self.has_expired, self.sent, self.close, self.cancel = False, [], lambda: None, lambda: None

    def cursor(self):
        return self

    def execute(self, text):
        if self.has_expired:
            raise RuntimeError("Invalid SessionHandle: SessionHandle [01ef]")
        self.sent.append(text)
        with closing(sqlite3.connect(":memory:")) as db:
            self.fetchall = db.execute(text).fetchall().copy


def test_a_databricks_session_that_has_expired_is_replaced_and_gets_its_timeout_again():
    sessions = [Session(), Session()]
    warehouse = DatabricksWarehouse(sessions[0], iter(sessions[1:]).__next__)
    for session in sessions:
        assert warehouse.run(exp.select("1")) == [(1,)]
        assert session.sent[0].startswith("SET STATEMENT_TIMEOUT")
        session.has_expired = True
    with pytest.raises(ConnectionLostError, match="a new login failed"):
        warehouse.run(exp.select("1"))
