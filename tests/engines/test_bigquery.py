from contextlib import closing

import pytest
import sqlglot

from tests.engines.bigquery_standin import LEAST_BILLED
from tests.engines.engines import BigQuery, CheckedBigQuery
from tests.tables import by_year
from year_profiler.records.job import Sample

ROWS = by_year("if(y = 2017 AND i % 2 = 0, NULL, i % 9)::BIGINT AS x", counts=(300,) * 5)
BY_DAY = {"timePartitioning": {"type": "DAY", "field": "d"}, "requirePartitionFilter": True}
GB = 10**9
EVENTS = "project.dataset.events"


@pytest.fixture(params=[BigQuery, pytest.param(CheckedBigQuery, marks=pytest.mark.zetasql)])
def bq(request):
    with closing(request.param()) as engine:
        yield engine


@pytest.mark.zetasql
def test_the_checker_refuses_an_alias_that_hides_a_column_and_we_write_none():
    with closing(CheckedBigQuery()) as bq:
        bq.load("events", by_year("'AB-' || i AS t, i % 5 AS events", counts=(30, 30)))
        assert bq.checker.refusal(f"SELECT LENGTH(t) FROM (SELECT t FROM {EVENTS}) AS t", bq.client.tables)
        assert bq.profile("events").skips == ()


@pytest.mark.parametrize("sample", [None, Sample(percent=90, method="SYSTEM")])
def test_the_partition_column_gives_the_year_and_its_required_filter_is_supplied(bq, sample):
    bq.load("events", f"{ROWS} UNION ALL VALUES (NULL, 0, 1)", **BY_DAY, numBytes=str(200 * GB))
    result = bq.profile("events", {"maxBytes": 10_000 * GB}, year_column=None, sample=sample)

    assert (result.year_column, result.row_count) == ("d", pytest.approx(1501, rel=0.1 if sample else 0))
    assert [bq.count(finding.sql) for finding in result.findings] == [150]
    assert any("TABLESAMPLE SYSTEM" in text for text in bq.sent) == bool(sample)


@pytest.mark.parametrize("named", [None, "_PARTITIONTIME", "_PARTITIONDATE"])
def test_the_load_time_gives_the_year_without_being_profiled(bq, named):
    rows = f"SELECT x, d::TIMESTAMPTZ AS _PARTITIONTIME FROM ({ROWS})"
    bq.load("loaded", rows, **BY_DAY | {"timePartitioning": {"type": "DAY"}})
    result = bq.profile("loaded", year_column=named)

    assert [column.name for column in result.columns] == ["x"]
    assert [(finding.year, bq.count(finding.sql)) for finding in result.findings] == [(2017, 150)]


def scanning_jobs(bq):
    """The first job only asks for the time."""
    return [config for config in bq.client.configs[1:] if not config.dry_run]


def test_each_job_is_labelled_and_may_bill_what_the_earlier_ones_of_its_run_left(bq):
    bq.load("events", ROWS)
    for _ in range(2):
        bq.client.configs.clear()
        assert bq.profile("events", {"maxBytes": GB, "timeoutSeconds": 7}).status == "profiled"
        sent = [(c.labels["year-profiler"], c.maximum_bytes_billed, int(c.job_timeout_ms)) for c in scanning_jobs(bq)]
        assert len(sent) > 1
        assert sent == [("events", GB - earlier * LEAST_BILLED, 7000) for earlier in range(len(sent))]


@pytest.mark.parametrize(("cap", "jobs"), [(LEAST_BILLED + 1, 2), (LEAST_BILLED, 1)], ids=["some left", "none left"])
def test_a_table_never_bills_more_than_its_cap_and_the_job_over_it_is_not_retried(bq, cap, jobs):
    bq.load("events", ROWS)
    result = bq.profile("events", {"maxBytes": cap})

    assert (result.status, len(scanning_jobs(bq)), bq.client.billed) == ("failed", jobs, [LEAST_BILLED])
    assert result.skips[0].detail.endswith(
        f"The table's jobs may bill {cap:,} bytes in all, and the earlier ones billed {LEAST_BILLED:,}."
        " Raise maxBytes for the table, or set maxYears or a SYSTEM sample."
    )


def test_recent_years_bill_only_their_partitions(bq):
    bq.load("events", by_year("i % 9 AS x", (300,) * 4, first=2022), **BY_DAY, numBytes=str(4 * GB))
    assert bq.profile("events", {"maxYears": 2}).row_count == 300
    assert max(bq.client.billed) == GB


def test_the_stand_in_reads_a_table_of_one_block_whole(bq):
    bq.load("events", ROWS)
    assert bq.count(f"SELECT x FROM {EVENTS} TABLESAMPLE SYSTEM (10 PERCENT)") == 1500


@pytest.mark.parametrize(("size", "by_block"), [(GB // 2, False), (3 * GB, False), (200 * GB, True)])
def test_a_table_of_few_blocks_is_sampled_by_row(bq, size, by_block):
    bq.load("events", by_year("i % 9 AS x", (3000, 3000)), numBytes=str(size))
    result = bq.profile("events", sample=Sample(percent=20, method="SYSTEM"))

    assert result.row_count == pytest.approx(6000, rel=0.15)
    assert any("TABLESAMPLE" in text for text in bq.sent) == by_block


def test_a_view_and_a_query_are_sized_without_a_bill(bq):
    bq.load("events", ROWS, numBytes=str(3 * GB))
    bq.load("shown", f"SELECT d, x FROM {EVENTS}", kind="VIEW")

    assert bq.profile("shown", {"dryRun": True}).dry_run.size_bytes == 2 * GB
    query = sqlglot.parse_one(f"SELECT d FROM {EVENTS}", read="bigquery")
    assert (bq.warehouse.inspect_query(query).size_bytes, bq.client.billed) == (GB, [])


def test_a_view_that_cannot_be_sized_keeps_its_columns(bq):
    bq.load("events", ROWS, **BY_DAY)
    bq.load("shown", f"SELECT d, x FROM {EVENTS}", kind="VIEW")

    view = bq.warehouse.inspect(bq.path("shown"))
    assert ([column.name for column in view.columns], view.size_bytes) == (["d", "x"], None)


def token(bq, name):
    return bq.warehouse.inspect(bq.path(name)).change_token


def test_only_a_settled_table_has_a_change_token(bq):
    bq.load("settled", ROWS)
    bq.load("streaming", ROWS, streamingBuffer={"estimatedRows": "1"})

    assert [bool(token(bq, path[-1])) for path in bq.warehouse.list_tables().values()] == [True, False]


def test_a_views_token_follows_its_tables_and_the_views_between(bq):
    outer = "WITH kept AS (SELECT d, x FROM project.dataset.middle) SELECT d, ABS(x) AS x FROM kept"
    bq.load("events", ROWS)
    bq.load("middle", f"SELECT * FROM {EVENTS}", kind="VIEW")
    bq.load("shown", outer, kind="VIEW")
    tokens = [token(bq, "shown")]
    assert token(bq, "shown") == tokens[0]
    assert bq.warehouse.view_definitions()[bq.path("shown")] == outer

    bq.load("events", f"{ROWS} LIMIT 9")
    tokens.append(token(bq, "shown"))
    bq.load("middle", f"SELECT * FROM {EVENTS} WHERE x > 1", kind="VIEW")
    tokens.append(token(bq, "shown"))
    assert len(set(filter(None, tokens))) == 3


@pytest.mark.parametrize(
    ("definition", "has_token"),
    [
        ("SELECT * FROM dataset.events", True),
        ("SELECT * FROM `project.dataset.events`", True),
        ("SELECT * FROM dataset.events WHERE d < current_date", False),
        ("SELECT * FROM dataset.events WHERE owner = SESSION_USER()", False),
        ("SELECT dataset.cleaned(x) FROM dataset.events", False),
        ("SELECT dataset.trim(x) FROM dataset.events", False),
        ("SELECT * FROM dataset.rows_of(1)", False),
        ("SELECT * FROM `dataset.events*`", False),
        ("SELECT * FROM dataset.events WHERE x IN (SELECT x FROM dataset.streaming)", False),
        ("SELECT * FROM hidden.events", False),
        ("SELECT * FROM (", False),
    ],
)
def test_a_view_has_a_token_only_if_settled_tables_decide_its_rows(bq, definition, has_token):
    bq.load("events", "SELECT 1 AS x")
    bq.load("streaming", "SELECT 1 AS x", streamingBuffer={"estimatedRows": "1"})
    bq.load("shown", "SELECT 1 AS x", kind="VIEW", view={"query": definition, "useLegacySql": False})

    assert bool(token(bq, "shown")) == has_token


def test_collated_text_keeps_its_shapes(bq):
    bq.load("events", by_year("'AB-' || i AS code", counts=(30, 30)))
    bq.client.collated.add("code")
    result = bq.profile("events")
    assert (result.column("code").all_years.shapes[0].value, result.skips) == ("A-9", ())


@pytest.mark.parametrize("sensitive", [(), ("rating",)])
def test_a_column_under_a_policy_tag_costs_no_other_column(sensitive):
    with closing(BigQuery()) as bq:
        bq.load("events", f"SELECT *, id * 7 AS rating FROM ({ROWS})")
        bq.client.protected = {"rating"}
        result = bq.profile("events", sensitive_columns=sensitive)

    assert [(skip.column, skip.reason) for skip in result.skips] == [("rating", "query_failed")]
    assert [(finding.kind, finding.columns) for finding in result.findings] == [("null_spike", ("x",))]
