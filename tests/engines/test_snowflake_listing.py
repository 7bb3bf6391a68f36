"""What is learned of Snowflake's tables and views without a scan, and how many statements that takes."""

from contextlib import closing
from urllib.parse import urlencode

import pytest

from year_profiler.engines import snowflake_listing, snowflake_views
from year_profiler.engines.connect import from_url
from year_profiler.engines.snowflake import SnowflakeWarehouse
from year_profiler.errors import QueryAbortedError

PLACE = ("LISTED", "STORE")
ROWS = "SELECT DATE '2020-01-01' + range::INT AS d, range AS x FROM range({})"


@pytest.fixture
def shop(snowflake):
    """Runs statements in a schema with the tables A, B and C, which has no view afterwards."""
    for table, rows in zip("ABC", (100, 20, 3), strict=True):
        snowflake.load((*PLACE, table), ROWS.format(rows))
    with snowflake.connect(database=PLACE[0], schema=PLACE[1]) as connection:
        yield connection.cursor().execute
        connection.cursor().execute("DROP VIEW IF EXISTS V").execute("DROP VIEW IF EXISTS INNER_VIEW")


@pytest.fixture
def connect(snowflake, shop):
    """As a run does."""

    def opened(**arguments):
        snowflake.clear_log()
        query = urlencode(snowflake.address | arguments)
        return closing(from_url(f"snowflake://tester:standin-password@standin/{'/'.join(PLACE)}?{query}"))

    return opened


@pytest.fixture
def inspect(connect):
    """In a run of its own."""

    def inspected(table, **arguments):
        with connect(**arguments) as warehouse:
            return warehouse.inspect((*PLACE, table))

    return inspected


def listings(snowflake):
    return sum("INFORMATION_SCHEMA" in statement.sql for statement in snowflake.our_statements)


def test_a_schema_is_listed_once_and_each_table_then_takes_one_statement(connect, snowflake):
    with connect() as warehouse:
        tables = [warehouse.inspect((*PLACE, table)) for table in "ABCA"]
    assert [(table.row_estimate, len(table.columns)) for table in tables] == [(100, 2), (20, 2), (3, 2), (100, 2)]
    assert (listings(snowflake), len(snowflake.our_statements)) == (2, 2 + 4)


def test_a_token_is_fresh_and_a_new_table_is_found_though_the_listing_is_kept(connect, inspect, shop):
    before = inspect("B").change_token
    with connect() as warehouse:
        warehouse.inspect((*PLACE, "A"))
        shop("DELETE FROM B WHERE X = 1")
        assert warehouse.inspect((*PLACE, "B")).change_token not in (before, None)
        shop("CREATE OR REPLACE TABLE A AS SELECT 1 AS ONLY_ONE")
        shop("CREATE TABLE NEWCOMER AS SELECT * FROM C")
        assert [len(warehouse.inspect((*PLACE, table)).columns) for table in ("A", "NEWCOMER")] == [1, 2]
        shop("DROP TABLE NEWCOMER")
        with pytest.raises(QueryAbortedError, match="doesn't exist"):
            warehouse.inspect((*PLACE, "NEWCOMER"))


def test_a_listing_lasts_neither_into_the_next_run_nor_through_a_long_one(connect, inspect, shop, monkeypatch):
    inspect("A")
    shop("ALTER TABLE B ADD COLUMN Y INT")
    with connect() as warehouse:
        assert len(warehouse.inspect((*PLACE, "B")).columns) == 3
        shop("ALTER TABLE C ADD COLUMN Y INT")
        monkeypatch.setattr(snowflake_listing, "KEPT_SECONDS", 0)
        assert len(warehouse.inspect((*PLACE, "C")).columns) == 3


def test_a_schema_that_is_too_large_to_list_is_asked_table_by_table(connect, snowflake):
    whole_schema = r"""COLUMNS WHERE .*"TABLE_SCHEMA" = 'STORE'$"""
    snowflake.fail(whole_schema, 90030, "Information schema query returned too much data.")
    with connect() as warehouse:
        assert [len(warehouse.inspect((*PLACE, table)).columns) for table in "ABC"] == [2, 2, 2]
    assert listings(snowflake) == 2 + 3


def test_the_token_moves_with_the_role_and_with_ddl_that_commits_no_rows(inspect, shop):
    before = inspect("A").change_token
    assert inspect("A").change_token == before
    assert inspect("A", role="AUDITOR").change_token not in (before, None)
    shop("ALTER TABLE A ADD COLUMN Y INT")
    shop("ALTER TABLE A DROP COLUMN Y")
    assert inspect("A").change_token not in (before, None)


def test_a_view_is_sized_by_what_it_reads_with_no_scan(inspect, shop, snowflake):
    shop("CREATE VIEW V AS SELECT * FROM A UNION ALL SELECT * FROM B")
    snowflake.pretend_size((*PLACE, "A"), rows=5 * 10**9, bytes=10**12)
    view = inspect("V")
    assert (view.is_view, view.row_estimate, view.size_bytes) == (True, 5 * 10**9 + 20, 10**12 + 320)
    assert (listings(snowflake), len(snowflake.our_statements), snowflake.scans("V")) == (2, 2 + 3, 0)


def test_the_token_of_a_view_moves_with_all_beneath_it(inspect, shop):
    shop("CREATE VIEW INNER_VIEW AS WITH b_rows AS (SELECT * FROM listed.store.b) SELECT d, x AS current_x FROM B_ROWS")
    shop("CREATE VIEW V AS SELECT YEAR(d) AS y, current_x FROM INNER_VIEW JOIN A USING (d)")
    tokens = [inspect("V").change_token]
    shop("DELETE FROM C")
    assert inspect("V").change_token == tokens[0]
    for change in (
        "DELETE FROM B WHERE X = 1",
        "CREATE OR REPLACE VIEW INNER_VIEW AS SELECT d, -x AS current_x FROM B",
        "ALTER TABLE A ADD COLUMN Y INT",
    ):
        shop(change)
        tokens.append(inspect("V").change_token)
    assert len(set(tokens) - {None}) == 4


@pytest.mark.matrix
@pytest.mark.parametrize(
    "query",
    [
        "SELECT * FROM A WHERE d > CURRENT_DATE - 30",
        "SELECT *, SYSDATE() AS seen FROM A",
        "SELECT * FROM A WHERE CURRENT_ROLE() = 'PUBLIC'",
        "SELECT * FROM A SAMPLE (50)",
        "SELECT d, bit_count(x) + gamma(x + 1) AS by_a_function_of_the_user FROM A",
    ],
)
def test_a_view_that_can_change_with_no_commit_has_no_token(inspect, shop, query):
    shop(f"CREATE VIEW INNER_VIEW AS {query}")
    shop("CREATE VIEW V AS SELECT * FROM INNER_VIEW")
    view = inspect("V")
    assert (view.change_token, view.row_estimate) == (None, 100)


@pytest.mark.parametrize("kind", ["external", "iceberg", "hybrid"])
def test_a_table_that_can_change_with_no_commit_gives_no_token(inspect, shop, snowflake, kind):
    # Inside the CTE, B is still the table.
    shop("CREATE VIEW V AS WITH B AS (SELECT * FROM B) SELECT * FROM B")
    assert inspect("V").change_token
    snowflake.pretend_kind((*PLACE, "B"), kind)
    assert [inspect(name).change_token for name in "BV"] == [None, None]


def test_a_secure_view_has_neither_size_nor_token(inspect, shop, snowflake):
    shop("CREATE VIEW V AS SELECT * FROM A")
    snowflake.pretend_kind((*PLACE, "V"), "secure")
    view = inspect("V")
    assert (len(view.columns), view.row_estimate, view.size_bytes, view.change_token) == (2, None, None, None)


def test_a_view_that_reads_a_secure_one_isnt_sized_by_its_other_tables(inspect, shop, snowflake):
    shop("CREATE VIEW INNER_VIEW AS SELECT * FROM A")
    shop("CREATE VIEW V AS SELECT * FROM INNER_VIEW UNION ALL SELECT * FROM C")
    snowflake.pretend_kind((*PLACE, "INNER_VIEW"), "secure")
    assert (inspect("V").row_estimate, inspect("V").size_bytes) == (None, None)


@pytest.mark.parametrize("page_rows", [2, 10_000])
def test_a_role_that_owns_no_view_reads_them_all_page_by_page(snowflake, monkeypatch, page_rows):
    monkeypatch.setattr(snowflake_views, "PAGE_ROWS", page_rows)
    paths = [("PAGED", "EARLY", name) for name in ("M1", "M2 S", "M3")] + [("PAGED", "LATE", "A1")]
    for path in paths:
        with snowflake.connect(database=path[0], schema=path[1]) as connection:
            connection.cursor().execute(f'CREATE OR REPLACE VIEW "{path[2]}" AS SELECT 1 AS X')
    with closing(SnowflakeWarehouse(snowflake.connect(database="PAGED", schema="LATE"), owned=True)) as warehouse:
        definitions = warehouse.view_definitions()
    assert {path: "SELECT 1 AS X" in text for path, text in definitions.items()} == dict.fromkeys(paths, True)
