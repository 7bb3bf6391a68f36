"""What a user sets in the UI or in the stock keys of a workflow holds for us too."""

import json

import pytest

from tests.catalog.site import BY_SOLD_ON, LEARNING, SMALL, YEARS, sales
from tests.standins.catalog_client import SENSITIVE

SALES = sales(shipped_on="DATE '2001-01-01'", paid_on="DATE '2002-01-01'", due_on="DATE '2003-01-01'")


@pytest.fixture
def desk(desk):
    desk.add("SALES", SALES)
    return desk


@pytest.fixture
def site(site):
    """For the stock source's filters, the stock profile, and what only Snowflake is sent."""
    site.add("SALES", f"SELECT id, sold_on, region FROM ({SALES})")
    return site


def profiled(desk, settings=BY_SOLD_ON, **options):
    path = desk.folder / "result.json"
    run = desk.run({**settings, "drafts": {"enabled": False}, "report": {"json": str(path)}}, **options)
    assert run.status.failures == []
    return {table["name"].rpartition(".")[2]: table for table in json.loads(path.read_text())["tables"]}


def metrics(table):
    return {column["name"]: set(column["allYears"]) for column in table["columns"]}


def entry(desk, **keys):
    return {"tableConfig": [{"fullyQualifiedName": desk.catalog.fqn("SALES"), **keys}]}


def by_time(column, kind="TIME-UNIT"):
    window = {"partitionInterval": 1, "partitionIntervalUnit": "DAY"}
    return {"enablePartitioning": True, "partitionIntervalType": kind, "partitionColumnName": column, **window}


def test_the_order_in_which_year_columns_are_named(desk):
    desk.ingest("SALES", tablePartition={"columns": [{"columnName": "DUE_ON", "intervalType": "TIME-UNIT"}]})
    assert profiled(desk, {})["SALES"]["yearColumn"] == "DUE_ON"
    desk.catalog.set_profiler_config("SALES", partitioning=by_time("PAID_ON"))
    assert profiled(desk, {}, processor=entry(desk))["SALES"]["yearColumn"] == "PAID_ON"
    in_yaml = entry(desk, partitionConfig=by_time("shipped_on", "INGESTION-TIME"))
    assert profiled(desk, {}, processor=in_yaml)["SALES"]["yearColumn"] == "SHIPPED_ON"
    table = profiled(desk, processor=in_yaml)["SALES"]
    assert [one["year"] for one in table["years"]] == list(YEARS)  # The interval is the stock profiler's alone.


def test_filters_on_names_classifications_and_views(site):
    site.add("TAGGED", SMALL, tags=[SENSITIVE | {"name": "Sensitive"}])
    site.snowflake.execute("CREATE OR REPLACE VIEW SALES_VIEW AS SELECT ID, SOLD_ON FROM SALES")
    site.ingest("SALES_VIEW", tableType="View")
    assert set(profiled(site, source={"includeViews": False})) == {"SALES", "TAGGED"}
    assert set(profiled(site, source={"includeViews": True, "tableFilterPattern": {"includes": [".*VIEW"]}})) == {
        "SALES_VIEW"
    }
    assert set(profiled(site, source={"classificationFilterPattern": {"includes": ["Sensitive"]}})) == {"TAGGED"}


def test_included_and_excluded_columns_with_their_own_metrics(desk):
    desk.catalog.set_profiler_config("SALES", excludeColumns=["ID", "PAID_ON", "DUE_ON"])
    assert list(metrics(profiled(desk)["SALES"])) == ["SOLD_ON", "REGION", "AMOUNT", "SHIPPED_ON"]
    chosen = [{"columnName": "ID", "metrics": ["MIN", "NULL_COUNT"]}, {"columnName": "AMOUNT"}]
    desk.catalog.set_profiler_config("SALES", includeColumns=chosen)
    found = metrics(profiled(desk)["SALES"])
    assert list(found) == ["ID", "AMOUNT"]
    assert {"min", "mean", "distinctCount"} & found["ID"] == {"min"}
    assert {"min", "mean", "distinctCount"} <= found["AMOUNT"]


def test_the_default_list_of_stock_metrics_takes_none_of_ours_away(desk):
    table = profiled(desk)["SALES"]
    assert {"topValues", "minLength", "distinctCount"} <= metrics(table)["REGION"]
    assert {"min", "mean", "median"} <= metrics(table)["AMOUNT"]
    assert table["duplicateRows"] == 0


def test_chosen_metrics_and_metrics_disabled_by_type(desk, standin):
    found = metrics(profiled(desk, source={"metrics": ["rowCount", "mean"]})["SALES"])
    assert {"min", "mean", "distinctCount", "topValues"} & (found["AMOUNT"] | found["REGION"]) == {"mean"}
    rules = [{"dataType": "DATE", "disabled": True}, {"dataType": "DECIMAL", "metrics": ["distinctCount"]}]
    settings = {"config_type": "profilerConfiguration", "config_value": {"metricConfiguration": rules}}
    desk.catalog.send("PUT", "/system/settings", settings)
    found = metrics(profiled(desk)["SALES"])
    assert list(found) == ["ID", "REGION", "AMOUNT"]
    assert {"min", "mean", "distinctCount"} & found["AMOUNT"] == {"distinctCount"}
    assert "topValues" in found["REGION"]


def test_the_switches_for_table_and_column_metrics(desk):
    rows_only = profiled(desk, source={"computeColumnMetrics": False})["SALES"]
    assert (rows_only["columns"], rows_only["rowCount"]) == ([], 2880)
    assert profiled(desk, source={"computeTableMetrics": False})["SALES"]["duplicateRows"] is None
    assert profiled(desk, source={"computeTableMetrics": False, "computeColumnMetrics": False}) == {}
    assert desk.warehouse.statements == []


def test_the_timeout_is_sent_and_the_stock_only_settings_do_no_harm(site):
    spark = {"type": "Spark", "remote": "sc://127.0.0.1:1"}
    source = {"timeoutSeconds": 77, "threadCount": 8, "useStatistics": True, "randomizedSample": True}
    assert profiled(site, source=source | {"processingEngine": spark})["SALES"]["rowCount"] == 2880
    scans = [statement for statement in site.snowflake.our_statements if statement.scans("SALES")]
    assert {statement.parameters["STATEMENT_TIMEOUT_IN_SECONDS"] for statement in scans} == {"77"}


@pytest.mark.matrix
@pytest.mark.parametrize(
    ("static", "clause"),
    [
        ({"profileSample": 50}, "BERNOULLI (50"),
        ({"profileSample": 99, "samplingMethodType": "SYSTEM"}, "SYSTEM (99"),
        ({"profileSample": 720, "profileSampleType": "ROWS"}, "BERNOULLI (25"),
    ],
)
def test_static_sampling(site, static, clause):
    sampling = {"profileSampleConfig": {"sampleConfigType": "STATIC", "config": static}}
    site.snowflake.pretend_size("SALES", bytes=2 * 10**9)  # enough blocks to sample by
    assert "rowCount" in profiled(site, source=sampling)["SALES"]["estimated"]
    assert all(clause in one.sql or LEARNING in one.sql for one in site.snowflake.our_statements if one.scans("SALES"))


@pytest.mark.parametrize(
    ("dynamic", "percent"),
    [
        ({"smartSampling": True}, 50),
        ({"smartSampling": False, "thresholds": [{"rowCountThreshold": 1000, "profileSample": 40}]}, 40),
    ],
)
def test_dynamic_sampling_applies_only_above_the_size_guard(desk, dynamic, percent):
    desk.warehouse.pretend_size("SALES", rows=500_000)
    sampling = {"profileSampleConfig": {"sampleConfigType": "DYNAMIC", "config": dynamic}}
    assert profiled(desk, source=sampling)["SALES"]["samplePercent"] is None
    assert profiled(desk, {**BY_SOLD_ON, "maxRows": 400_000}, source=sampling)["SALES"]["samplePercent"] == percent


@pytest.mark.matrix
@pytest.mark.parametrize(
    ("keys", "rows"),
    [
        ({"profileQuery": "SELECT * FROM DB.PUBLIC.SALES WHERE ID % 2 = 0"}, 1440),
        ({"partitionIntervalType": "COLUMN-VALUE", "partitionColumnName": "REGION", "partitionValues": ["east"]}, 960),
        (
            {
                "partitionIntervalType": "INTEGER-RANGE",
                "partitionColumnName": "ID",
                "partitionIntegerRangeStart": 1,
                "partitionIntegerRangeEnd": 500,
            },
            500,
        ),
    ],
)
def test_the_same_rows_as_the_stock_profile(site, keys, rows):
    keys = keys if "profileQuery" in keys else {"partitionConfig": keys}
    only_id = {"columnConfig": {"includeColumns": [{"columnName": "ID"}]}}
    assert profiled(site, processor=entry(site, **keys, **only_id), stock=True)["SALES"]["rowCount"] == rows
    assert site.catalog.stock_profile("SALES")["ID"]["valuesCount"] == rows
