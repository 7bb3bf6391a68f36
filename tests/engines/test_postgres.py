from contextlib import closing

import pytest
from sqlglot import exp

from tests.engines.engines import Portable, Postgres
from tests.engines.interrupts import ctrl_c_after
from tests.tables import by_year, flags
from year_profiler.engines.connect import from_url
from year_profiler.engines.plain_postgres import PlainPostgres
from year_profiler.engines.portable import PortableWarehouse
from year_profiler.engines.postgres import PostgresWarehouse
from year_profiler.errors import InputError, QueryAbortedError, QueryError

pytestmark = pytest.mark.postgres


@pytest.fixture
def pg(postgres):
    with closing(Postgres(postgres)) as engine:
        yield engine


@pytest.mark.parametrize("autocommit", [False, True])
def test_a_statement_is_tagged_and_read_only_and_leaves_the_session_as_it_was(postgres, autocommit):
    with closing(PostgresWarehouse(postgres.connect())) as warehouse:
        warehouse.connection.autocommit, warehouse.subject = autocommit, "it's 100%"
        tag = exp.Var(this="SELECT current_setting('application_name')")
        assert warehouse.run(tag) == [("year-profiler it's 100%",)]
        with pytest.raises(QueryError, match="read-only transaction"):
            warehouse.run(exp.Var(this="CREATE TABLE written (x INT)"))
        cursor = warehouse.connection.cursor()
        cursor.execute("SELECT current_setting('statement_timeout'), current_setting('transaction_read_only')")
        assert cursor.fetchall() == [("0", "off")]


def test_the_server_ends_a_slow_scan_and_it_is_sent_once(pg, postgres):
    postgres.execute("CREATE OR REPLACE VIEW slow AS SELECT CURRENT_DATE AS d, 1 AS a, 2 AS b FROM pg_sleep(30)")
    result = pg.profile("slow", {"timeoutSeconds": 1})

    assert (result.status, result.cost.scans) == ("failed", 1)
    assert "statement timeout" in result.skips[0].detail


@pytest.mark.parametrize("means", ["the server's limit", "the driver's cancellation"])
def test_in_portable_sql_either_means_alone_ends_a_statement(postgres, monkeypatch, means):
    if means == "the server's limit":
        monkeypatch.setattr(PortableWarehouse, "_cancel", lambda self, cursor: None)
    else:  # on a server that refuses the setting
        monkeypatch.setattr(PlainPostgres, "limited", lambda self, text, seconds: ["SET no_such_limit TO 1", text])
    with closing(Portable(postgres)) as engine:
        engine.warehouse.timeout_seconds = 0.3
        with pytest.raises(QueryAbortedError, match=r"^Cancelled after timeoutSeconds|statement timeout"):
            engine.warehouse.run(exp.Var(this="SELECT pg_sleep(600)"))
        engine.warehouse.timeout_seconds = 60
        assert engine.count("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'") == 0


def test_ctrl_c_cancels_the_statement_on_the_server(pg, postgres):
    with ctrl_c_after(0.5):
        pg.warehouse.run(exp.Var(this="SELECT pg_sleep(30)"))
    assert postgres.execute("SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'") == [(0,)]


def test_its_own_types_and_partitions(pg, postgres):
    postgres.execute(
        """CREATE TYPE mood AS ENUM ('low', 'high'); CREATE DOMAIN amount AS INT;
        CREATE TABLE own (d DATE, n NUMERIC, m mood, a amount, u UUID, j JSON, p POINT, c CHAR(5), r REAL, l INT[])
            PARTITION BY RANGE (d);
        CREATE TABLE own_all PARTITION OF own DEFAULT;
        INSERT INTO own VALUES
            ('2020-01-01', 1.0, 'low', 1, gen_random_uuid(), '{}', '(1,2)', 'ab', 0.5, '{1}'),
            ('2021-01-01', 1.00, 'low', 2, gen_random_uuid(), NULL, NULL, 'ab ', 'NaN', NULL),
            ('2021-01-01', 'NaN', 'high', 2, NULL, NULL, NULL, NULL, 1.5, NULL);
        ANALYZE own"""
    )
    result = pg.profile("own", year_column=None)

    totals = {column.name: column.all_years for column in result.columns}
    assert (result.year_column, result.duplicate_rows) == ("d", 0)
    assert [totals[name].distinct_count for name in "nmaujpcrl"] == [2, 2, 2, 2, None, None, 1, 3, None]
    assert (totals["n"].non_finite_count, totals["n"].max, totals["n"].top_values[0].count) == (1, 1, 2)
    assert "own_all" not in pg.warehouse.list_tables()
    assert pg.warehouse.inspect(("own",)).row_estimate == 3


def test_a_view_column_that_fails_at_run_time_costs_only_itself(pg, postgres):
    rows = "SELECT CURRENT_DATE AS d, i, 1 / (i - 2) AS broken FROM generate_series(1, 3) AS i"
    postgres.execute(f"CREATE OR REPLACE VIEW dividing AS {rows}")
    result = pg.profile("dividing")

    assert [(skip.column, skip.detail) for skip in result.skips if skip.column] == [
        ("broken", "It couldn't be read: division by zero")
    ]
    assert result.column("i").all_years.sum == 6
    assert "broken" in pg.warehouse.view_definitions()["postgres", "public", "dividing"]


def test_a_wrong_password_is_one_line_without_it(postgres):
    with pytest.raises(InputError, match=r"^Can't connect to postgresql: .*authentication failed") as refusal:
        from_url(postgres.url.replace(postgres.password, "hunter2"))
    assert "hunter2" not in str(refusal.value)


def test_money_is_judged_as_a_number(postgres):
    postgres.load("prices", by_year("((100 + hash(y, i) % 50) * if(y = 2018, 100, 1))::INT AS x"))
    with closing(Postgres(postgres)) as engine:
        with engine.warehouse.connection.cursor() as cursor:
            cursor.execute("ALTER TABLE prices ALTER x TYPE money; COMMIT")
        result = engine.profile("prices")
        assert flags(result) == [("scale_change", ["x"], 2018)]
        assert engine.count(result.findings[0].sql) == 1000
