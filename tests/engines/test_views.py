"""Each engine tells a view from a table and gives its SQL, so that lineage can be followed through it."""

from contextlib import closing

import pytest

import year_profiler
from tests.engines import engines
from tests.tables import by_year
from year_profiler.errors import QueryAbortedError
from year_profiler.schema_changes import LineageCache, read_view_lineage

STAFF = by_year("'p' || i AS email, 'b' || i % 2 AS badge", counts=(20,))
SERVERS = [
    pytest.param((engines.MariaDB, "mariadb"), marks=pytest.mark.mariadb, id="mariadb"),
    pytest.param((engines.Portable, "postgres"), marks=pytest.mark.postgres, id="portable"),
    pytest.param((engines.Postgres, "postgres"), marks=pytest.mark.postgres, id="postgres"),
]


def dependents(warehouse, path):
    lineage = read_view_lineage(path, ["id", "email"], warehouse, 3, LineageCache())
    return [(each.name.rpartition(".")[2], each.distance, each.columns) for each in lineage.dependents]


@pytest.fixture(params=SERVERS)
def served(request):
    """An engine with a view on `staff`, and one on that in another schema."""
    kind, name = request.param
    server = request.getfixturevalue(name)
    with closing(kind(server)) as engine:
        engine.server = server
        engine.load("staff", STAFF)
        server.execute(
            "CREATE SCHEMA annex",
            "CREATE VIEW contacts (day, reach) AS SELECT d, LOWER(email) FROM staff",
            "CREATE VIEW annex.mailing AS SELECT reach AS target FROM contacts",
        )
        yield engine
    server.execute("DROP VIEW annex.mailing", "DROP VIEW contacts", "DROP SCHEMA annex")


def test_views_are_followed_from_the_commands_path_and_from_the_catalogs(served):
    listed = served.warehouse.list_tables()
    assert [served.warehouse.inspect(listed[name]).is_view for name in ("staff", "contacts")] == [False, True]
    assert served.warehouse.inspect((served.prefix[0], "annex", "mailing")).is_view
    for path in (listed["staff"], served.path("staff")):
        assert dependents(served.warehouse, path) == [("contacts", 1, ("email",)), ("mailing", 2, ("email",))]


def test_a_sensitive_column_stays_so_through_views(served):
    settings, server = {"sensitiveColumns": ["staff.badge"]}, served.server
    server.execute(
        "CREATE VIEW annex.renamed AS SELECT d, badge AS mark, id % 3 AS part FROM staff",
        "CREATE VIEW again AS SELECT d, LOWER(mark) AS sign, part FROM annex.renamed",
    )
    try:
        [listed] = year_profiler.profile(server.url, tables=["again"], settings=settings).tables
        results = [listed, served.profile("again", settings)]
    finally:
        server.execute("DROP VIEW again", "DROP VIEW annex.renamed")

    assert [[each.name for each in result.columns if each.sensitive] for result in results] == [["sign"]] * 2


@pytest.mark.mariadb
def test_a_view_whose_sql_is_denied_is_listed_without_it(mariadb):
    with closing(engines.MariaDB(mariadb)) as engine:
        mariadb.execute("CREATE SCHEMA guarded", "CREATE VIEW guarded.v AS SELECT 1 AS x", "CREATE VIEW w AS SELECT 2")
        definitions = engine.warehouse.view_definitions()
        mariadb.execute("DROP SCHEMA guarded", "DROP VIEW w")

    assert (definitions["guarded", "v"], "select 2" in definitions["shop", "w"]) == ("", True)


@pytest.mark.postgres
@pytest.mark.parametrize("kind", [engines.Postgres, engines.Portable])
def test_a_materialized_view_is_a_view(postgres, kind):
    postgres.load("staff", STAFF)
    postgres.execute("CREATE MATERIALIZED VIEW stored AS SELECT d, email AS reach FROM staff", "ANALYZE stored")
    with closing(kind(postgres)) as engine:
        stored = engine.warehouse.inspect(engine.warehouse.list_tables()["stored"])
        assert (stored.is_view, dependents(engine.warehouse, engine.path("staff"))) == (
            True,
            [("stored", 1, ("email",))],
        )
        if kind is engines.Postgres:  # it keeps its size, and is sampled by blocks
            assert (stored.row_estimate, engine.plan("stored").is_table) == (20, True)
    postgres.execute("DROP TABLE staff CASCADE")


def test_a_materialized_view_in_bigquery_is_a_view():
    with closing(engines.BigQuery()) as bq:
        query = "SELECT d, email AS reach FROM project.dataset.staff"
        bq.load("staff", STAFF)
        bq.load("stored", query, type="MATERIALIZED_VIEW", materializedView={"query": query})
        assert bq.warehouse.inspect(bq.path("stored")).is_view
        assert dependents(bq.warehouse, bq.path("staff")) == [("stored", 1, ("email",))]


@pytest.mark.postgres
def test_a_question_to_the_catalog_that_waits_for_a_lock_is_cancelled(postgres):
    postgres.load("staff", STAFF)
    postgres.execute("CREATE VIEW locked AS SELECT email FROM staff")
    with closing(engines.Portable(postgres)) as engine, closing(postgres.connect()) as other:
        other.cursor().execute("BEGIN; LOCK staff")
        engine.warehouse.timeout_seconds = 1
        with pytest.raises(QueryAbortedError, match=r"^Cancelled after timeoutSeconds"):
            engine.warehouse.view_definitions()
        assert postgres.execute("SELECT pid FROM pg_locks WHERE NOT granted") == []
    postgres.execute("DROP TABLE staff CASCADE")
