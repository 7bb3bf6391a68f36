"""What is Snowflake's own. The stand-in accepts more than Snowflake, so the types are checked on the SQL itself."""

import re
from contextlib import closing

import pytest
from sqlglot import exp

from tests.engines.engines import SnowflakeStandIn
from tests.engines.interrupts import ctrl_c_after
from tests.tables import TODAY, by_year
from year_profiler.engines import sql
from year_profiler.engines.snowflake import SnowflakeWarehouse
from year_profiler.errors import QueryError
from year_profiler.measure import planned_statements
from year_profiler.plan.plan import plan_table
from year_profiler.records.job import Job, Sample, YearHint
from year_profiler.settings import parse_settings

ANY = {"COUNT", "HASH"}
COMPARABLE = ANY | {"MIN", "MAX", "COALESCE"}
NUMERIC = COMPARABLE | {"SUM", "STDDEV_SAMP", "MEDIAN", "ABS", "FLOOR", "LN", "NULLIF"}
ACCEPTED = {
    "NUMBER": NUMERIC,
    "FLOAT": NUMERIC,
    "TEXT": COMPARABLE | {"COLLATE", "LENGTH", "TRIM", "SUBSTRING", "REGEXP_REPLACE"},
    "BOOLEAN": COMPARABLE,
    "DATE": COMPARABLE | {"TO_CHAR"},
    **dict.fromkeys(("TIME", "TIMESTAMP_NTZ"), COMPARABLE | {"TO_CHAR", "HOUR"}),
    **dict.fromkeys(("TIMESTAMP_LTZ", "TIMESTAMP_TZ"), COMPARABLE | {"TO_CHAR", "HOUR", "CONVERT_TIMEZONE"}),
    **dict.fromkeys(("DECFLOAT", "BINARY", "UUID", "VARIANT", "OBJECT", "ARRAY", "MAP", "VECTOR", "FILE"), ANY),
    **dict.fromkeys(("INTERVAL DAY TO SECOND", "PERIOD", "A TYPE TO COME"), ANY),
    **dict.fromkeys(("GEOGRAPHY", "GEOMETRY"), ANY | {"ST_ASEWKB"}),
}


class Listing(SnowflakeWarehouse):
    """A table with a date D and a column X of one type."""

    def __init__(self, data_type):
        super().__init__(None)
        self.data_type = data_type

    def _fetch(self, text):
        if "ORDINAL_POSITION" in text:
            return [(1, "D", "DATE", None, None, None, "NO"), (2, "X", self.data_type, 38, 2, None, "YES")]
        return [("BASE TABLE", 10, 10, None, 0, 0, "NO", "NO")] if "ROW_COUNT" in text else [(1, "ROLE", "")]


def statements_for(data_type):
    job = Job(name="T", path=("DB", "S", "T"), year_hints=(YearHint(column="D", origin=""),), excluded_columns=("D",))
    return planned_statements(plan_table(job, Listing(data_type), parse_settings(None), TODAY))


def uses_of_x(statement):
    """Each reference to X, or to an alias under which a statement carries it. Its hash is a number like any other."""
    inner = statement.walk(
        prune=lambda node: node is not statement and isinstance(node, exp.Anonymous) and node.name == "HASH"
    )
    return [each for each in inner if isinstance(each, exp.Column) and re.fullmatch("X|[cf]0|v[0-9]", each.name)]


@pytest.mark.parametrize("data_type", ACCEPTED)
def test_a_type_meets_only_functions_that_snowflake_has_for_it(data_type):
    statements = statements_for(data_type)
    calls = [call for statement in statements for call in statement.find_all(exp.Anonymous) if uses_of_x(call)]
    casts = [cast for statement in statements for cast in statement.find_all(exp.Cast) if uses_of_x(cast)]

    assert {"COUNT"} <= {call.name for call in calls} <= ACCEPTED[data_type]
    if "MIN" not in ACCEPTED[data_type]:  # nor may it be cast, or grouped by
        assert not casts
        assert not any(uses_of_x(group) for statement in statements for group in statement.find_all(exp.Group))


def test_numbers_are_floats_in_the_spread_and_dates_come_back_as_text():
    # On integers STDDEV overflows, and the driver fails on a date that Python can't hold.
    assert 'STDDEV_SAMP(CAST("c0" AS DOUBLE))' in statements_for("NUMBER")[0].sql("snowflake")
    assert """TO_CHAR(MAX("c0"), 'YYYY-MM-DD')""" in statements_for("DATE")[0].sql("snowflake")


def test_text_is_read_without_its_collation():
    texts = [statement.sql("snowflake") for statement in statements_for("TEXT")]
    assert all(text.count('"X"') == text.count("""COLLATE("X", '')""") > 0 for text in texts)


@pytest.fixture
def standin(snowflake):
    with closing(SnowflakeStandIn(snowflake)) as engine:
        engine.load("small", by_year("i % 3 AS x", counts=(30, 30)))
        snowflake.clear_log()
        yield engine


def test_each_statement_has_the_tag_and_the_server_times_it_out(standin, snowflake):
    snowflake.stall("GROUP BY", 20)
    result = standin.profile("small", {"timeoutSeconds": 1})

    assert (result.status, standin.samples(), snowflake.scans("small")) == ("failed", 1, 2)
    assert "timeout" in result.skips[0].detail
    assert {each.parameters["QUERY_TAG"] for each in snowflake.statements} == {'year-profiler "small"'}


def test_ctrl_c_cancels_the_statement(standin, snowflake):
    snowflake.stall("SELECT 1", 20)
    with ctrl_c_after(0.7):
        standin.warehouse.run(exp.select("1"))
    assert snowflake.aborted == ["SELECT 1"]


def test_the_change_token_moves_with_the_rows_and_its_refusal_means_a_scan(standin, snowflake):
    def token():
        return standin.warehouse.inspect(standin.path("small")).change_token

    before = token()
    assert token() == before
    snowflake.execute("DELETE FROM SMALL WHERE X = 1")
    assert token() not in (before, None)
    snowflake.fail("LAST_CHANGE_COMMIT_TIME", 3001, "Insufficient privileges")
    assert token() is None


def test_an_overflowing_sum_costs_only_the_sum_and_its_skip_has_no_query_id(standin, snowflake):
    snowflake.fail(r'STDDEV.*"X"', 100058, "01b2c3d4-0000-1111-2222-0123456789ab: Value overflow in a SUM aggregate")
    result = standin.profile("small")

    assert [skip.detail for skip in result.skips if skip.column] == [
        "Its sum and spread were left out: 100058 (22000): Value overflow in a SUM aggregate"
    ]
    assert (result.column("X").all_years.mean, result.column("X").all_years.sum) == (1, None)


def test_an_internal_error_is_not_tried_again_column_by_column(standin, snowflake):
    snowflake.fail("GROUP BY", 603, "SQL execution internal error: Processing aborted due to error 300010", "XX000")
    assert (standin.profile("small").status, standin.samples(), snowflake.scans("small")) == ("failed", 1, 2)


def test_rows_with_a_geospatial_column_are_compared_by_it_too(standin):
    places = "('POINT(1 ' || range % 7 || ')')::GEOMETRY"
    standin.load("places", f"SELECT DATE '2020-01-01' AS d, {places} AS place FROM range(10)")
    result = standin.profile("places")
    assert (result.duplicate_rows, result.skips) == (3, ())


def test_every_scan_of_a_block_sample_reads_the_same_blocks(standin, snowflake):
    standin.load("blocks", by_year("(i // 200) % 20 AS x", counts=(4000, 4000)))
    sample = Sample(percent=50, method="SYSTEM")
    snowflake.pretend_size("BLOCKS", bytes=10**10)
    first, second = (standin.profile("blocks", sample=sample).column("X") for _ in range(2))
    assert first == second
    assert all(len(year.top_values) == year.distinct_count < 20 for year in first.years)

    snowflake.execute("CREATE OR REPLACE VIEW BLOCKS_VIEW AS SELECT * FROM BLOCKS")
    assert standin.profile("blocks_view", sample=sample).status == "profiled"
    snowflake.execute("DROP VIEW BLOCKS_VIEW")


def test_dates_in_our_sql_do_not_follow_the_accounts_input_formats(snowflake):
    formats = {"DATE": "DD.MM.YYYY", "TIMESTAMP": "DD.MM.YYYY HH24:MI", "TIME": "HH24.MI"}
    parameters = {f"{kind}_INPUT_FORMAT": spelled for kind, spelled in formats.items()}
    with closing(SnowflakeStandIn(snowflake, session_parameters=parameters)) as engine:
        with pytest.raises(QueryError, match="is not recognized"):
            engine.count("SELECT CAST('2020-01-31' AS DATE)")
        engine.load("moments", by_year("d::TIMESTAMPTZ AS z, if(y = 2017, NULL, i) AS x", counts=(200,) * 5))
        result = engine.profile("moments", {"timeZone": "Asia/Tokyo", "metrics": ["range"]}, year_column="z")
        assert (result.skips, [engine.count(finding.sql) for finding in result.findings]) == ((), [200])

        constants = {
            "TIME": ["10:00:00", "10:00:00.25"],
            "TIMESTAMPNTZ": ["2020-01-31 10:00:00", "2020-01-31 10:00:00.25"],
            "TIMESTAMPTZ": ["2020-01-31 10:00:00.25Z", "2020-01-31 00:00:00-05:00", "1850-01-01 00:00:00+09:18:59"],
        }
        filled = [sql.not_null(sql.cast(text, kind)) for kind, texts in constants.items() for text in texts]
        assert engine.warehouse.run(sql.select([sql.all_of(*filled)])) == [(True,)]


def test_a_findings_query_shows_the_json_nulls_that_were_counted(standin):
    values = "CASE WHEN y <> 2017 THEN '1' WHEN i % 2 = 0 THEN 'null' END::JSON AS v"
    standin.load("documents", by_year(values, counts=(200,) * 5))
    [finding] = standin.profile("documents", {"metrics": ["range"]}).findings
    assert (finding.columns, finding.rows_affected, standin.count(finding.sql)) == (("V",), 200, 200)
