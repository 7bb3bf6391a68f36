"""The size guard holds on every engine, also where the engine can't tell the size."""

from contextlib import closing
from datetime import timedelta

import pytest

from tests.engines import engines
from tests.tables import TODAY, Table, by_year
from year_profiler.pipeline import passes

ROWS = by_year("(i % 7)::BIGINT AS x", counts=(365,) * 4, first=2022)
LIMITED = {"maxRows": 1000, "metrics": ["range"]}


def rows_read(result):
    """How many the table has, and in how many its columns were read."""
    return result.row_count, result.columns[-1].all_years.rows


def counts(sent):
    return sum(text.startswith("SELECT COUNT(*) FROM (SELECT 1 AS") for text in sent)


def test_a_table_and_a_users_query_are_held_to_the_guard(engine):
    engine.load("tiny", f"FROM ({ROWS}) LIMIT 5")
    engine.load("many", ROWS)
    many = engine.warehouse.dialect.render(engine.warehouse.relation(engine.path("many")))

    assert rows_read(engine.profile("many", LIMITED)) == (1460, 730)
    if not engine.warehouse.engine.bills_bytes:  # there the cap on bytes holds it
        assert rows_read(engine.profile("tiny", LIMITED, query=f"SELECT * FROM {many}")) == (1460, 730)


@pytest.fixture(params=["sqlite", "snowflake", pytest.param("mariadb", marks=pytest.mark.mariadb)])
def viewing(request, tmp_path):
    """An engine with the table `viewed`, and the view `unsized` on it, whose size nothing tells."""
    view, get = "CREATE VIEW IF NOT EXISTS unsized AS SELECT * FROM viewed", request.getfixturevalue
    if request.param == "sqlite":
        engine = engines.SQLite(tmp_path / "test.db")
        engine.load("viewed", ROWS)
        engine.execute(view)
    else:
        server = get(request.param)
        engine = engines.MariaDB(server) if request.param == "mariadb" else engines.SnowflakeStandIn(server)
        engine.load("viewed", ROWS)
        server.execute(view)
    if request.param == "snowflake":
        server.reset()
        server.pretend_kind("UNSIZED", "secure")
    with closing(engine):
        yield engine


def test_a_view_of_unknown_size_is_counted_up_to_the_guard_but_not_in_a_dry_run(viewing):
    planned = viewing.profile("unsized", LIMITED | {"dryRun": True})
    assert (planned.cost.scans, counts(viewing.sent), counts(planned.dry_run.sql)) == (0, 0, 1)
    assert "size is unknown" in planned.dry_run.choice

    result = viewing.profile("unsized", LIMITED)
    assert (rows_read(result), result.cost.scans <= planned.dry_run.scans) == ((1460, 730), True)
    assert "LIMIT 1001" in planned.dry_run.sql[0]
    assert planned.dry_run.sql[0] in viewing.sent
    assert rows_read(viewing.profile("unsized", LIMITED | {"maxRows": 1460})) == (1460, 1460)


def unsized_table(**known):
    table = Table(ROWS)
    inspect = table.warehouse.inspect
    table.warehouse.inspect = lambda path: inspect(path).replace(row_estimate=None, **known)
    return table


@pytest.mark.parametrize("most", [1000, 2000])
def test_a_token_that_hasnt_moved_spares_the_count(most):
    table = unsized_table(change_token="1")
    assert (table.profile({"maxRows": most}).status, counts(table.sent)) == ("profiled", 1)
    *_, again = (table.profile({"maxRows": most}) for _ in range(1 + 2 * (most == 1000)))  # it fills in its history
    assert (again.status, again.cost.scans, again.from_day) == ("unchanged", 0, None)


def test_the_count_by_day_stands_in_for_the_count_and_stops_at_the_guard_too(monkeypatch):
    monkeypatch.setattr(passes, "LEAST_COMPARED_ROWS", 100)
    table, settings = unsized_table(), {"maxRows": 1500}
    table.profile(settings)
    again = table.profile(settings, today=TODAY + timedelta(1))
    assert (again.status, again.cost.scans, sum("LIMIT 1501" in text for text in table.sent)) == ("unchanged", 2, 1)

    table.db.execute("INSERT INTO t SELECT d + 365, id + 1000000, x FROM t WHERE id - 2025000000 BETWEEN 0 AND 149")
    assert rows_read(table.profile(settings, today=TODAY + timedelta(2))) == (1610, 1245)


def test_recent_years_that_outgrow_the_guard_are_held_to_it():
    table, settings = unsized_table(), {"maxRows": 1500, "recentYears": 2}
    table.profile(settings)
    table.db.execute("INSERT INTO t SELECT d, id + 1000 * n, x FROM t, range(1, 4) r(n) WHERE year(d) = 2025")
    assert [rows_read(table.profile(settings))[1] <= 1500 for _ in range(2)] == [True, True]
    assert table.snapshot.profile.row_count == 2555


@pytest.mark.parametrize(("size", "counted"), [(1500, 0), (1501, 1)])
def test_a_table_of_few_bytes_needs_no_count(size, counted):
    table = unsized_table(size_bytes=size)
    assert (table.profile({"maxRows": 1500}).row_count, counts(table.sent)) == (1460, counted)


@pytest.mark.postgres
@pytest.mark.parametrize(
    "script",
    [
        "SET track_counts = off; CREATE TABLE hard AS TABLE viewed",
        "CREATE TABLE hard AS TABLE viewed LIMIT 300; ANALYZE hard; INSERT INTO hard TABLE viewed OFFSET 300",
        "CREATE TABLE hard (LIKE viewed); CREATE TABLE chunk () INHERITS (hard); INSERT INTO chunk TABLE viewed",
        """CREATE FUNCTION hidden() RETURNS SETOF viewed LANGUAGE plpgsql AS 'BEGIN RETURN QUERY TABLE viewed; END';
           CREATE VIEW hard AS SELECT * FROM hidden()""",
    ],
    ids=["never analysed", "grown since", "in chunks that inherit", "behind a function"],
)
def test_postgres_statistics_that_mislead(postgres, script):
    postgres.load("viewed", ROWS)
    postgres.execute("DROP TABLE IF EXISTS hard CASCADE", script)
    try:
        with closing(engines.Postgres(postgres)) as engine:
            assert rows_read(engine.profile("hard", LIMITED)) == (1460, 730)
    finally:
        postgres.execute("DROP TABLE viewed CASCADE")
