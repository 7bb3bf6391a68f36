"""A fault of a few days in one segment, through `metadata profile`: what is published, and what it costs."""

import json
from datetime import date, timedelta

import pytest

from year_profiler.judge import wording
from year_profiler.openmetadata.publish.case_results import values_in

TODAY = date(2026, 6, 15)
FIRST_DAY = TODAY - timedelta(10)
DAILY_SALES = f"""SELECT i AS "ID", DATE '{TODAY}' - (i // 45)::INT AS "SOLD_ON",
    ['north', 'south', 'east'][1 + (hash(i) % 3)::INT] AS "REGION", (50 + hash(i, 1) % 90)::DECIMAL(10, 2) AS "AMOUNT"
    FROM range(45 * 1100) AS rows(i)"""
BY_SOLD_ON = {"tables": {"SALES": {"yearColumn": "SOLD_ON"}}, "asOf": TODAY}
RESCANNING = {**BY_SOLD_ON, "skipUnchanged": False}


def lose_amounts(desk):
    desk.warehouse.execute(f"UPDATE SALES SET AMOUNT = NULL WHERE SOLD_ON >= '{FIRST_DAY}' AND REGION = 'south'")


def latest(desk):
    return desk.catalog.cases("SALES")["AMOUNT"]["testCaseResult"]


@pytest.mark.process
def test_a_column_that_went_null_ten_days_ago_in_one_segment_fails_with_its_day_and_segment(site):
    site.add("SALES", DAILY_SALES)
    lose_amounts(site)
    run = site.run_command(BY_SOLD_ON)
    assert run.exit_code == 0, run.log
    cases, result = site.catalog.cases("SALES"), latest(site)
    assert [key for key, case in cases.items() if case["testCaseResult"]["testCaseStatus"] == "Failed"] == ["AMOUNT"]
    assert site.catalog.incident_states(cases["AMOUNT"]) == ["New"]
    assert f"since {wording.day(FIRST_DAY)}, only where REGION is 'south'" in result["result"]
    assert values_in(result).items() >= {"firstDay": str(FIRST_DAY), "segment": "REGION is 'south'"}.items()
    years = site.catalog.years(cases["AMOUNT"])
    assert {year for year in years if years[year]["status"] == "Failed"} == {FIRST_DAY.year, TODAY.year}


def test_a_loader_that_stopped_ten_days_ago_fails_the_tables_case(desk):
    desk.add("SALES", f"FROM ({DAILY_SALES}) WHERE SOLD_ON < '{FIRST_DAY}'")
    desk.run(BY_SOLD_ON)
    result = desk.catalog.cases("SALES")["year_profile"]["testCaseResult"]
    assert (result["testCaseStatus"], values_in(result)["firstDay"]) == ("Failed", str(FIRST_DAY))
    assert "Critical stale" in result["result"]


def test_the_segment_is_paid_for_once_and_then_kept(desk):
    desk.add("SALES", DAILY_SALES)
    desk.run(RESCANNING)
    usual = desk.warehouse.scans("SALES") - 1  # The first run also learns from a sample.
    assert usual <= 3
    lose_amounts(desk)
    for scans in (usual + 2, usual):
        desk.run(RESCANNING)
        assert desk.warehouse.scans("SALES") == scans
        assert (latest(desk)["testCaseStatus"], values_in(latest(desk))["segment"]) == ("Failed", "REGION is 'south'")


def test_with_no_room_in_the_budget_the_case_fails_without_a_segment(desk):
    desk.add("SALES", DAILY_SALES)
    lose_amounts(desk)
    desk.run({**BY_SOLD_ON, "budget": {"maxScans": 3}})
    assert desk.warehouse.scans("SALES") == 3
    assert (latest(desk)["testCaseStatus"], "segment" in values_in(latest(desk))) == ("Failed", False)


def test_each_finding_of_one_cause_opens_its_own_incident(desk):
    desk.add("SALES", f"SELECT *, (1 + hash(ID, 2) % 90)::INT AS WEIGHT FROM ({DAILY_SALES})")
    desk.warehouse.execute(f"UPDATE SALES SET AMOUNT = NULL, WEIGHT = WEIGHT * 1000 WHERE SOLD_ON >= '{FIRST_DAY}'")
    report = desk.folder / "result.json"
    desk.run({**BY_SOLD_ON, "report": {"json": str(report)}})
    (cause,), cases = json.loads(report.read_text())["causes"], desk.catalog.cases("SALES")
    assert len(cause["findingIds"]) == 2
    assert [desk.catalog.incident_states(cases[name]) for name in ("AMOUNT", "WEIGHT")] == [["New"], ["New"]]
