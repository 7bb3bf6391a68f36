"""A fault that shows in a table and in the views on it opens one incident."""

import json

import pytest

from tests.catalog.site import BY_SOLD_ON, YEARS, sales
from tests.standins.catalog_client import values


def add_view(site, name, source, column, recorded=True):
    site.warehouse.execute(f"CREATE VIEW {name} AS SELECT SOLD_ON, REGION, {column} AS REVENUE FROM {source}")
    site.ingest(name, tableType="View")
    if recorded:
        site.catalog.add_lineage(source, name, {"SOLD_ON": "SOLD_ON", column: "REVENUE"})


def outcome(site, table, column="REVENUE"):
    case = site.catalog.cases(table)[column]
    result = case["testCaseResult"]
    return result["testCaseStatus"], site.catalog.incident_states(case), values(result).get("sourceTable")


def add_broken_views(site):
    """The views sort before their source, and the outer one first."""
    site.add("SALES", sales())
    add_view(site, "B_VIEW", "SALES", "AMOUNT")
    add_view(site, "A_VIEW", "B_VIEW", "REVENUE")
    site.blank_out("SALES", "AMOUNT", YEARS[-1])


@pytest.fixture
def broken(desk):
    add_broken_views(desk)
    return desk


def test_views_point_to_their_source_and_stay_quiet_when_it_is_dismissed(broken, standin):
    desk, report = broken, broken.folder / "result.json"
    run = desk.run({**BY_SOLD_ON, "report": {"json": str(report)}})
    assert run.status.records == [desk.catalog.fqn(name) for name in ("A_VIEW", "B_VIEW", "SALES")]
    quiet = ("Success", [], desk.catalog.fqn("SALES"))
    assert outcome(desk, "SALES", "AMOUNT") == ("Failed", ["New"], None)
    assert outcome(desk, "A_VIEW") == outcome(desk, "B_VIEW") == quiet
    case = desk.catalog.cases("A_VIEW")["REVENUE"]
    assert f"it comes from {desk.catalog.fqn('SALES')}" in case["testCaseResult"]["result"]
    assert desk.catalog.years(case)[YEARS[-1]]["status"] == "Failed"
    (cause,) = json.loads(report.read_text())["causes"]
    assert (cause["upstreamTable"], len(cause["findingIds"])) == (desk.catalog.fqn("SALES"), 3)

    standin.requests.clear()
    desk.run()
    assert {request.method for request in standin.requests} == {"GET"}

    desk.catalog.resolve_incident(desk.catalog.cases("SALES")["AMOUNT"], "FalsePositive")
    desk.run()
    assert outcome(desk, "A_VIEW") == outcome(desk, "B_VIEW") == quiet


def test_a_view_fails_until_some_workflow_has_profiled_its_source(broken):
    def run(pattern):
        broken.run(only=pattern)

    run("B_VIEW")
    assert outcome(broken, "B_VIEW") == ("Failed", ["New"], None)
    run("SALES")
    run("B_VIEW")
    assert outcome(broken, "B_VIEW") == ("Success", ["New", "Resolved"], broken.catalog.fqn("SALES"))


def test_a_views_own_fault_fails_it_and_its_definition_is_lineage_enough(site, request):
    request.addfinalizer(lambda: site.snowflake.execute("DROP VIEW ECHO", "DROP VIEW OWN"))
    site.add("SALES", sales())
    site.blank_out("SALES", "AMOUNT", YEARS[-1])
    add_view(site, "ECHO", "SALES", "AMOUNT", recorded=False)
    add_view(site, "OWN", "SALES", f"IFF(YEAR(SOLD_ON) = {YEARS[-1]}, NULL, ID % 50)", recorded=False)
    site.run(source={"includeViews": True})
    assert outcome(site, "ECHO") == ("Success", [], site.catalog.fqn("SALES"))
    assert outcome(site, "OWN") == ("Failed", ["New"], None)


@pytest.mark.process
def test_metadata_profile_still_gives_each_view_its_stock_profile(site, request):
    request.addfinalizer(lambda: site.snowflake.execute("DROP VIEW A_VIEW", "DROP VIEW B_VIEW"))
    add_broken_views(site)
    assert site.run_command(BY_SOLD_ON, source={"includeViews": True}).exit_code == 0
    assert site.catalog.stock_profile("A_VIEW")["REVENUE"]["nullCount"] == 360
    assert outcome(site, "A_VIEW") == ("Success", [], site.catalog.fqn("SALES"))
