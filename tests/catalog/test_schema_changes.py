"""Schema changes through the real `metadata profile`. Each case has its own copy of SALES_DATA and its two views."""

import json

import pytest

from tests.catalog.site import sales

DESCRIPTION = "Net of **VAT**, in euros."
RENAME = "ALTER TABLE {} RENAME COLUMN SALES_AMOUNT TO NET_SALES_AMOUNT"
pytestmark = pytest.mark.process

CASES = {
    "ADDED": ["ALTER TABLE {} ADD COLUMN DISCOUNT_AMOUNT NUMBER(10, 2)"],
    "RENAMED": [RENAME],
    "INGESTED": [RENAME],
    "METRIC": [RENAME],
    "DROPPED": ["ALTER TABLE {} DROP COLUMN REGION"],
    "NARROWED": ["ALTER TABLE {} ALTER COLUMN SALES_AMOUNT SET DATA TYPE NUMBER(6, 2)"],
    "WIDENED": ["ALTER TABLE {} ALTER COLUMN SALES_AMOUNT SET DATA TYPE NUMBER(20, 2)"],
    "TWO": [RENAME, "ALTER TABLE {} RENAME COLUMN REGION TO AREA"],
    "CYCLE": [RENAME],
}
VIEWS = {"V_SALES_REPORT": ["ORDER_DATE", "SALES_AMOUNT"], "V_REGION_REPORT": ["REGION", "SALES_AMOUNT"]}
SALES_DATA = f"SELECT sold_on AS order_date, id % 50 AS customer_id, region, amount AS sales_amount FROM ({sales()})"


def table_of(case):
    return f"SALES_DATA_{case}"


def add_sales_data(site, case):
    """The views are known to the catalog alone, but for METRIC to Snowflake alone."""
    table = table_of(case)
    site.add(table, SALES_DATA)
    site.catalog.edit(table, "SALES_AMOUNT", description=DESCRIPTION)
    for view, columns in VIEWS.items():
        same_names = {name: name for name in columns}
        if case == "METRIC":
            site.snowflake.add_lineage(table, f"{view}_{case}", same_names)
        else:
            site.catalog.put_table(f"{view}_{case}", dict.fromkeys(columns, "DECIMAL"), tableType="View")
            site.catalog.add_lineage(table, f"{view}_{case}", same_names)


class History:
    def __init__(self, site):
        self.site, self.catalog = site, site.catalog
        path = site.folder / "result.json"
        self.settings = {"tables": {"SALES_DATA*": {"yearColumn": "ORDER_DATE"}}, "report": {"json": str(path)}}
        self.path = path

    def run(self, runner):
        run = runner(self.settings, source={"includeViews": False})
        self.log = run.log
        tables = json.loads(self.path.read_text())["tables"]
        return {table["name"].rpartition("_")[2]: table for table in tables}


def changes(table):
    return [finding["schemaChange"] for finding in table["findings"] if finding["kind"] == "schema_change"]


def users(change):
    return {dependent["name"].rpartition(".")[2] for dependent in change["dependents"]}


@pytest.fixture(scope="module")
def history(open_site):
    with open_site() as site:
        history, catalog = History(site), site.catalog
        for case in CASES:
            add_sales_data(site, case)
        catalog.add_lineage("V_SALES_REPORT_CYCLE", table_of("CYCLE"), {"SALES_AMOUNT": "SALES_AMOUNT"})
        catalog.add_lineage("V_SALES_REPORT_RENAMED", catalog.put_dashboard("Revenue", "admin"), kind="dashboard")
        history.first = history.run(site.run)

        for case, statements in CASES.items():
            site.snowflake.execute(*(sql.format(table_of(case)) for sql in statements))
        site.ingest(table_of("INGESTED"))
        names = {"old_column_name": "SALES_AMOUNT", "new_column_name": "NET_SALES_AMOUNT"}
        site.snowflake.log_schema_change(table_of("METRIC"), "RENAME", column_name="NET_SALES_AMOUNT", **names)
        history.second = history.run(site.run_command)
        yield history


def test_a_first_run_only_saves_the_baseline(history):
    assert [table["findings"] for table in history.first.values()] == [[]] * len(CASES)


def test_an_added_column_is_low_risk(history):
    (change,) = changes(history.second["ADDED"])
    assert (change["change"], change["column"], change["risk"]) == ("added", "DISCOUNT_AMOUNT", "low")
    assert "no direct use" in json.dumps(change).lower()
    assert history.catalog.cases(table_of("ADDED"))["year_profile_schema"]["testCaseStatus"] == "Success"


@pytest.mark.parametrize("case", ["RENAMED", "INGESTED", "METRIC", "CYCLE"])
def test_a_rename_is_one_change_of_high_risk_that_names_both_views(history, case):
    (finding,) = history.second[case]["findings"]
    change, views = finding["schemaChange"], {f"{view}_{case}" for view in VIEWS}
    assert (change["change"], change["oldName"], change["column"]) == ("renamed", "SALES_AMOUNT", "NET_SALES_AMOUNT")
    assert change["risk"] == "high"
    assert users(change) - {"Revenue"} == views
    assert history.second[case]["columns"][-1]["allYears"]["valuesCount"] == 2880

    test_case = history.catalog.cases(table_of(case))["year_profile_schema"]
    assert history.catalog.incident_states(test_case) == ["New"]
    for text in (test_case["testCaseResult"]["result"], history.catalog.section(table_of(case)).text):
        assert all(view in text for view in views)


def test_snowflakes_metric_makes_a_rename_certain(history):
    assert changes(history.second["METRIC"])[0]["confidence"] == "certain"


def test_a_dashboard_two_levels_down_comes_with_its_owner(history):
    (dashboard,) = [one for one in changes(history.second["RENAMED"])[0]["dependents"] if one["kind"] == "dashboard"]
    assert (dashboard["distance"], dashboard["owners"]) == (2, ["admin"])


def test_a_drop_names_only_the_view_that_used_the_column(history):
    (change,) = changes(history.second["DROPPED"])
    assert (change["change"], change["risk"], users(change)) == ("dropped", "high", {"V_REGION_REPORT_DROPPED"})


def test_a_narrowed_type_is_riskier_than_a_widened_one(history):
    (narrowed,), (widened,) = changes(history.second["NARROWED"]), changes(history.second["WIDENED"])
    assert (narrowed["newType"], widened["newType"]) == ("NUMBER(6,2)", "NUMBER(20,2)")
    assert ["low", "medium", "high"].index(narrowed["risk"]) > ["low", "medium", "high"].index(widened["risk"])


def test_two_renames_at_once(history):
    renames = {change["oldName"]: change["column"] for change in changes(history.second["TWO"])}
    assert renames == {"SALES_AMOUNT": "NET_SALES_AMOUNT", "REGION": "AREA"}


def test_the_lost_description_is_suggested_once_the_catalog_has_the_new_name(history):
    assert history.catalog.drafts(table_of("INGESTED"))["NET_SALES_AMOUNT"].text == DESCRIPTION
    assert "NET_SALES_AMOUNT" not in history.catalog.drafts(table_of("RENAMED"))


def test_a_change_stays_until_it_is_accepted_or_the_views_move_on(history):
    """Last in this file: it changes the catalog."""
    site, catalog = history.site, history.catalog
    site.ingest(table_of("RENAMED"))
    for view in VIEWS:
        catalog.add_lineage(table_of("INGESTED"), f"{view}_INGESTED", {"NET_SALES_AMOUNT": "SALES_AMOUNT"})
    catalog.resolve_incident(catalog.cases(table_of("DROPPED"))["year_profile_schema"], "FalsePositive")
    third = history.run(site.run)
    statuses = {case: catalog.cases(table_of(case))["year_profile_schema"]["testCaseStatus"] for case in CASES}
    assert changes(third["RENAMED"]) == changes(history.second["RENAMED"])
    assert changes(third["INGESTED"]) == changes(third["DROPPED"]) == []
    assert [statuses[case] for case in ("RENAMED", "INGESTED", "DROPPED")] == ["Failed", "Success", "Success"]
    assert catalog.drafts(table_of("RENAMED"))["NET_SALES_AMOUNT"].text == DESCRIPTION
