"""The stand-in answers and refuses as Snowflake is documented to."""

import json

import pytest
from snowflake.connector.errors import ProgrammingError

TOKEN = """SELECT SYSTEM$LAST_CHANGE_COMMIT_TIME('"DB"."PUBLIC"."{}"')"""
LINEAGE = "SELECT TARGET_OBJECT_NAME, TARGET_COLUMN_NAME, DISTANCE FROM TABLE(SNOWFLAKE.CORE.GET_LINEAGE({}))"


@pytest.fixture
def probe(snowflake):
    snowflake.load("PROBE", "SELECT range AS id, 'k' || range % 2 AS code FROM range(3)")


def test_an_estimated_median_of_integers_is_a_double(snowflake):
    assert snowflake.execute("SELECT APPROX_PERCENTILE(x, 0.5) FROM (VALUES (1), (2)) AS v(x)") == [(1.5,)]


def test_ai_complete_answers_each_row(snowflake):
    snowflake.answer("first", "second", when="a")
    snowflake.answer(None, when="b", error="overloaded")
    rows = snowflake.execute(
        "SELECT AI_COMPLETE(model => 'llama3.1-8b', prompt => p, model_parameters => {'max_tokens': 9},"
        " return_error_details => TRUE) FROM (VALUES ('a $x'), ('b'), ('a')) AS v(p)"
    )
    assert [tuple(json.loads(cell).values()) for (cell,) in rows] == [
        ("first", None),
        (None, "overloaded"),
        ("second", None),
    ]
    assert snowflake.prompts == ["a $x", "b", "a"]
    assert snowflake.model_calls[0]["model_parameters"] == {"max_tokens": 9}


def test_structured_output_follows_the_schema(snowflake):
    schema = {"type": "object", "properties": {"risk": {"enum": ["low"]}}}
    shape = json.dumps({"type": "json", "schema": schema})
    call = f"SELECT AI_COMPLETE('llama3.1-8b', 'p', response_format => PARSE_JSON('{shape}'))"
    assert json.loads(snowflake.execute(call)[0][0]) == {"risk": "low"}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("AI_COMPLETE('llama9', 'p')", "unknown model"),
        ("AI_COMPLETE('mistral-7b', 'p')", "legacy state"),
        ("SNOWFLAKE.CORTEX.COMPLETE('llama3.1-8b', 'p')", "New accounts are blocked"),
        ("AI_COMPLETE('llama3.1-8b', 'p', {}, {'type': 'json', 'schema': {'maxLength': 1}})", "schema validation"),
    ],
)
def test_cortex_refusals(snowflake, call, message):
    with pytest.raises(ProgrammingError, match=message):
        snowflake.execute(f"SELECT {call}")


def test_token_and_size_move_with_the_data(snowflake, probe):
    snowflake.execute("CREATE OR REPLACE VIEW PROBE_VIEW AS SELECT * FROM PROBE")
    before = snowflake.execute(TOKEN.format("PROBE"))
    assert snowflake.execute(TOKEN.format("PROBE_VIEW")) == before
    assert snowflake.execute("DELETE FROM PROBE WHERE id = 0", TOKEN.format("PROBE")) > before
    assert snowflake.execute(
        "SELECT TABLE_TYPE, ROW_COUNT, BYTES FROM DB.INFORMATION_SCHEMA.TABLES"
        " WHERE TABLE_NAME LIKE 'PROBE%' ORDER BY 1"
    ) == [("BASE TABLE", 2, 32), ("VIEW", None, None)]


def test_aggregates_that_fakesnow_lacks(snowflake, probe):
    ((distinct, rows, digest, _, region),) = snowflake.execute(
        "SELECT HLL(code), COUNT(DISTINCT HASH(*)), HASH_AGG(id), MAX(HASH(id)), CURRENT_REGION() FROM PROBE"
    )
    assert (distinct, rows, region) == (2, 3, "AWS_US_WEST_2")
    assert snowflake.execute("SELECT HASH_AGG(id + 1) FROM PROBE") != [(digest,)]


def test_lineage_follows_edges_and_forgets_a_dropped_column(snowflake, probe):
    snowflake.add_lineage("PROBE", "V1", {"CODE": "C"})
    snowflake.add_lineage("V1", "V2")
    by_column = LINEAGE.format("'DB.PUBLIC.PROBE.CODE', 'COLUMN', 'DOWNSTREAM', 2")
    by_table = LINEAGE.format("'DB.PUBLIC.PROBE', 'TABLE', 'DOWNSTREAM', 2")
    assert snowflake.execute(by_table) == [("V1", None, 1), ("V2", None, 2)]
    assert snowflake.execute(by_column) == [("V1", "C", 1)]
    with pytest.raises(ProgrammingError, match="does not exist"):
        snowflake.execute("ALTER TABLE PROBE DROP COLUMN CODE", by_column)


def test_schema_change_log(snowflake):
    snowflake.log_schema_change("PROBE", "ADD", column_name="X")
    ((value,),) = snowflake.execute("SELECT value FROM SNOWFLAKE.LOCAL.DATA_QUALITY_MONITORING_LOGS")
    assert json.loads(value)["snow.data_metric.schema_change.column_name"] == "X"


def test_scripted_failures_timeouts_and_the_log(snowflake, probe):
    snowflake.fail("count", errno=3001, times=1)
    snowflake.stall("max", seconds=5)
    parameters = {"QUERY_TAG": "year-profiler x", "STATEMENT_TIMEOUT_IN_SECONDS": 0.1}
    with snowflake.connect() as connection:
        for sql, errno in [("SELECT COUNT(*) FROM PROBE", 3001), ("SELECT MAX(id) FROM PROBE", 630)]:
            with pytest.raises(ProgrammingError) as raised:
                connection.cursor().execute(sql, _statement_params=parameters)
            assert raised.value.errno == errno
    assert snowflake.execute("SELECT COUNT(*) FROM PROBE") == [(3,)]
    assert snowflake.scans("PROBE") == 2


def test_only_a_stamped_table_has_row_timestamps_and_a_change_moves_those_of_its_rows(snowflake, probe):
    stamps = "SELECT METADATA$ROW_LAST_COMMIT_TIME FROM PROBE ORDER BY id"
    with pytest.raises(ProgrammingError, match="invalid identifier"):
        snowflake.execute(stamps)
    snowflake.pretend_kind("PROBE", "stamped")
    before, after = snowflake.execute(stamps), snowflake.execute("UPDATE PROBE SET code = 'x' WHERE id = 1", stamps)
    assert [now > then for then, now in zip(before, after, strict=True)] == [False, True, False]


def test_a_sum_of_hashes_is_exact_and_a_hash_refuses_shapes(snowflake):
    snowflake.load("PLACES", "SELECT range AS id, 'POINT(1 2)'::GEOMETRY AS place FROM range(50)")
    total = sum(each for (each,) in snowflake.execute("SELECT HASH(id) FROM PLACES"))
    assert snowflake.execute("SELECT SUM(HASH(id)) FROM PLACES") == [(total,)]
    assert snowflake.execute("SELECT SUM(h) FROM (SELECT HASH(id) AS h FROM PLACES)") == [(total,)]
    with pytest.raises(ProgrammingError, match="Invalid argument types"):
        snowflake.execute("SELECT HASH(id, place) FROM PLACES")


def test_a_block_sample_takes_whole_blocks_and_repeats_only_with_a_seed(snowflake):
    def blocks(seed=""):
        sample = f"STREAM TABLESAMPLE SYSTEM (50) {seed}"
        return snowflake.execute(f"SELECT FLOOR(id / 200), COUNT(*) FROM {sample} GROUP BY 1 ORDER BY 1")

    snowflake.load("STREAM", "SELECT range AS id FROM range(20000)")
    assert {rows for _, rows in blocks()} == {200}
    assert blocks() != blocks()
    assert blocks("SEED (1)") == blocks("SEED (1)") != blocks("SEED (2)")
    with pytest.raises(ProgrammingError, match="seed on a view"):
        snowflake.execute("SELECT * FROM (SELECT * FROM STREAM) SAMPLE SYSTEM (50) SEED (1)")


def test_a_structured_type_is_listed_by_its_base_type_and_must_be_cast_to_a_variant(snowflake):
    snowflake.load("BOXES", "SELECT {'a': 1.5} AS record, [1] AS items")
    listed = "SELECT DATA_TYPE FROM DB.INFORMATION_SCHEMA.COLUMNS WHERE TABLE_NAME = 'BOXES' ORDER BY 1"
    assert snowflake.execute(listed) == [("ARRAY",), ("OBJECT",)]
    assert snowflake.execute("SELECT TYPEOF(GET(record::VARIANT, 'a')) FROM BOXES") == [("DECIMAL",)]
    with pytest.raises(ProgrammingError, match="Invalid argument types"):
        snowflake.execute("SELECT TO_JSON(record) FROM BOXES")
