from contextlib import closing

import pytest

from tests.engines.engines import BigQuery
from tests.tables import by_year
from year_profiler.records.job import Sample

ROWS = by_year("if(y = 2017 AND i % 2 = 0, NULL, i % 9)::BIGINT AS x", counts=(300,) * 5)
BY_DAY = {"timePartitioning": {"type": "DAY", "field": "d"}, "requirePartitionFilter": True}


@pytest.fixture
def bq():
    with closing(BigQuery()) as engine:
        yield engine


@pytest.mark.parametrize("sample", [None, Sample(percent=90, method="SYSTEM")])
def test_the_partition_column_gives_the_year_and_its_required_filter_is_supplied(bq, sample):
    bq.load("events", f"{ROWS} UNION ALL VALUES (NULL, 0, 1)", **BY_DAY)
    result = bq.profile("events", year_column=None, sample=sample)

    assert (result.year_column, result.row_count) == ("d", pytest.approx(1501, rel=0.1 if sample else 0))
    assert [bq.count(finding.sql) for finding in result.findings] == [150]
    assert ("TABLESAMPLE SYSTEM" in bq.sent[0]) == bool(sample)


@pytest.mark.parametrize("named", [None, "_PARTITIONTIME", "_PARTITIONDATE"])
def test_the_load_time_gives_the_year_without_being_profiled(bq, named):
    rows = f"SELECT x, d::TIMESTAMPTZ AS _PARTITIONTIME FROM ({ROWS})"
    bq.load("loaded", rows, **BY_DAY | {"timePartitioning": {"type": "DAY"}})
    result = bq.profile("loaded", year_column=named)

    assert [column.name for column in result.columns] == ["x"]
    assert [(finding.year, bq.count(finding.sql)) for finding in result.findings] == [(2017, 150)]


def test_each_job_is_labelled_and_capped_and_one_over_the_cap_is_not_retried(bq):
    bq.load("events", ROWS)
    assert bq.profile("events", {"maxBytes": 10**9, "timeoutSeconds": 7}).status == "profiled"
    sent = {(c.labels["year-profiler"], c.maximum_bytes_billed, int(c.job_timeout_ms)) for c in bq.client.configs}
    assert sent == {("events", 10**9, 7000)}

    result = bq.profile("events", {"maxBytes": 100}, sample=Sample(percent=50))
    assert (result.status, result.cost.scans) == ("failed", 1)
    assert result.skips[0].detail.startswith("Query exceeded limit for bytes billed. Raise maxBytes")


def test_only_a_settled_table_has_a_change_token(bq):
    bq.load("settled", ROWS)
    bq.load("streaming", ROWS, streamingBuffer={"estimatedRows": "1"})
    bq.load("shown", ROWS, kind="VIEW", view={"query": "SELECT 1"})

    tokens = {path[-1]: bq.warehouse.inspect(path).change_token for path in bq.warehouse.list_tables().values()}
    assert {name: bool(token) for name, token in tokens.items()} == {
        "settled": True,
        "streaming": False,
        "shown": False,
    }
    assert bq.warehouse.view_definitions() == {bq.path("shown"): "SELECT 1"}
