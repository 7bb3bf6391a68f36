"""Findings as test results, and the incidents that they open and close."""

import pytest

from tests.catalog.site import BY_SOLD_ON, SMALL, YEARS, sales
from tests.standins.catalog_client import CASES

RECENT, OLD = YEARS[-1], YEARS[2]
WEEK = 7 * 24 * 3600 * 1000


def status(desk, key="AMOUNT"):
    return desk.catalog.cases("SALES")[key]["testCaseResult"]["testCaseStatus"]


def failed_years(desk, key="AMOUNT"):
    years = desk.catalog.years(desk.catalog.cases("SALES")[key])
    return [year for year in years if years[year]["status"] == "Failed"]


def test_old_history_that_was_always_wrong_marks_its_year_and_opens_no_incident(desk):
    desk.add("SALES", sales())
    desk.blank_out("SALES", "AMOUNT", OLD)
    desk.run()
    cases = desk.catalog.cases("SALES")
    assert set(cases) == {"year_profile", "AMOUNT"}
    assert "Critical null_spike" in cases["AMOUNT"]["testCaseResult"]["result"]
    assert (status(desk), failed_years(desk)) == ("Success", [OLD])
    assert desk.catalog.incident_states(cases["AMOUNT"]) == []
    assert desk.catalog.years(cases["year_profile"])[OLD]["rowCount"] == "360"


def test_a_new_finding_opens_an_incident_that_closes_when_the_data_is_mended(each_desk):
    desk = each_desk
    desk.add("SALES", sales())
    desk.run()
    desk.blank_out("SALES", "AMOUNT", OLD)
    desk.run()
    case = desk.catalog.cases("SALES")["AMOUNT"]
    assert (status(desk), desk.catalog.incident_states(case)) == ("Failed", ["New"])
    desk.add("SALES", sales())
    desk.run()
    assert (status(desk), desk.catalog.incident_states(case)) == ("Success", ["New", "Resolved"])


def test_a_missing_year_is_a_failed_dimension_of_the_table(desk):
    desk.add("SALES", f"FROM ({sales()}) WHERE year(sold_on) != {OLD}")
    desk.run()
    assert failed_years(desk, "year_profile") == [OLD]


def test_a_false_alarm_stays_quiet_until_its_numbers_move(each_desk):
    desk = each_desk
    desk.add("SALES", sales())
    desk.warehouse.execute(f"UPDATE SALES SET AMOUNT = NULL WHERE YEAR(SOLD_ON) = {RECENT} AND ID % 20 < 11")
    desk.run()
    case = desk.catalog.cases("SALES")["AMOUNT"]
    assert status(desk) == "Failed"
    desk.catalog.resolve_incident(case, "FalsePositive")
    for _ in range(2):
        desk.run()
        assert (status(desk), failed_years(desk)) == ("Success", [])
        assert desk.catalog.incident_states(case) == ["New", "Resolved"]
    desk.warehouse.execute(f"UPDATE SALES SET AMOUNT = NULL WHERE YEAR(SOLD_ON) = {RECENT} AND ID % 20 < 19")
    for _ in range(2):
        desk.run()
        assert (status(desk), desk.catalog.incident_states(case)) == ("Failed", ["New", "Resolved", "New"])


def test_an_incident_resolved_for_another_reason_quiets_nothing(desk):
    desk.add("SALES", sales())
    desk.warehouse.execute(f"UPDATE SALES SET AMOUNT = NULL WHERE YEAR(SOLD_ON) = {RECENT} AND ID % 20 < 11")
    desk.run()
    desk.catalog.resolve_incident(desk.catalog.cases("SALES")["AMOUNT"], "MissingData")
    desk.run()
    assert (status(desk), failed_years(desk)) == ("Failed", [RECENT])


def test_what_people_set_on_a_test_case_is_kept(desk):
    desk.add("SALES", sales())
    desk.run()
    changes = {"displayName": "Sales volumes"} | ({"autoCloseIncident": False} if desk.catalog.has_tasks else {})
    patch = [{"op": "add", "path": f"/{key}", "value": value} for key, value in changes.items()]
    desk.catalog.send("PATCH", f"{CASES}/{desk.catalog.cases('SALES')['year_profile']['id']}", patch)
    desk.warehouse.execute("DELETE FROM SALES WHERE ID = 5")
    desk.run()
    case = desk.catalog.cases("SALES")["year_profile"]
    assert len(desk.catalog.results(case)) == 2
    assert changes.items() <= case.items()


def test_an_unchanged_result_is_repeated_in_full_weekly_and_not_daily(desk, standin):
    desk.add("SALES", sales())
    desk.blank_out("SALES", "AMOUNT", OLD)
    desk.run()
    desk.run()
    (case,) = [case for case in standin.state.all("testCase") if "AMOUNT" in case["entityLink"]]
    years = desk.catalog.years(case)
    assert (len(desk.catalog.results(case)), years[RECENT]["max"]) == (1, "139.0")
    for stored in standin.state.series["dimensions", case["id"]]:
        stored["timestamp"] -= WEEK
    case["testCaseResult"]["timestamp"] -= WEEK
    desk.run()
    assert (desk.warehouse.scans("SALES"), len(desk.catalog.results(case))) == (0, 2)
    assert desk.catalog.years(case) == years


def test_test_cases_can_be_turned_off_and_recommended_tests_are_in_the_section(desk):
    desk.add("SALES", sales())
    desk.blank_out("SALES", "AMOUNT", OLD)
    desk.run({**BY_SOLD_ON, "testCases": "none", "section": "full"})
    assert desk.catalog.cases("SALES") == {}
    assert "<li>Unique: ID" in desk.catalog.section("SALES").text


@pytest.mark.matrix
@pytest.mark.parametrize("fate", ["excluded", "RENAME COLUMN AMOUNT TO NET", "DROP COLUMN AMOUNT"])
def test_the_incident_of_a_column_that_is_no_longer_profiled_closes(each_desk, fate):
    desk, settings = each_desk, BY_SOLD_ON
    desk.add("SALES", sales())
    desk.blank_out("SALES", "AMOUNT", RECENT)
    desk.run()
    if fate == "excluded":
        settings = {"tables": {"*": {"yearColumn": "SOLD_ON", "excludeColumns": ["AMOUNT"]}}}
    else:
        desk.warehouse.execute(f"ALTER TABLE SALES {fate}")
    desk.run(settings)
    case = desk.catalog.cases("SALES")["AMOUNT"]
    assert (status(desk), desk.catalog.incident_states(case)) == ("Success", ["New", "Resolved"])
    assert "no longer profiled" in case["testCaseResult"]["result"]


@pytest.mark.parametrize("ending", ["mended", "dismissed"])
def test_rows_lost_from_a_closed_year_keep_their_incident_open(desk, ending):
    desk.add("SALES", sales())
    desk.run()
    desk.warehouse.execute(f"DELETE FROM SALES WHERE YEAR(SOLD_ON) = {OLD} AND ID % 10 < 3")
    for settings in (BY_SOLD_ON, BY_SOLD_ON, {**BY_SOLD_ON, "skipUnchanged": False}):
        desk.run(settings)
        case = desk.catalog.cases("SALES")["year_profile"]
        assert "Critical history_changed" in case["testCaseResult"]["result"]
        assert desk.catalog.incident_states(case) == ["New"]
    if ending == "mended":
        desk.add("SALES", sales())
    else:
        desk.catalog.resolve_incident(case, "FalsePositive")
    desk.run()
    assert (status(desk, "year_profile"), desk.catalog.incident_states(case)) == ("Success", ["New", "Resolved"])


def test_results_go_on_after_the_year_column_is_renamed(desk):
    desk.add("SALES", SMALL)
    desk.run()
    desk.warehouse.execute("ALTER TABLE SALES RENAME COLUMN SOLD_ON TO PAID_ON", "DELETE FROM SALES WHERE AMOUNT = 5")
    desk.ingest("SALES")
    assert desk.run(BY_SOLD_ON | {"tables": {"*": {"yearColumn": "PAID_ON"}}}).status.failures == []
    case = desk.catalog.cases("SALES")["year_profile"]
    assert (case["dimensionColumns"], desk.catalog.years(case)[YEARS[-1]]["rowCount"]) == (["PAID_ON"], "23")


def test_a_warning_with_no_incident_is_dismissed_in_its_test_cases_description_until_it_grows(desk):
    def result():
        desk.run()
        return desk.catalog.cases("SALES")["AMOUNT"]["testCaseResult"]["result"]

    desk.add("SALES", sales(amount="if(i // 360 = 2 AND i % 10 < 3, NULL, 50 + i * 37 % 90)"))
    text = result()
    case = desk.catalog.cases("SALES")["AMOUNT"]
    assert (text.startswith("Warning null_spike"), desk.catalog.incident_states(case)) == (True, [])
    line = text.partition("description: ")[2].splitlines()[0]
    patch = [{"op": "add", "path": "/description", "value": f"<p>{case['description']}</p><p>{line}</p>"}]
    desk.catalog.send("PATCH", f"/dataQuality/testCases/{case['id']}", patch)
    assert result() == "No findings."
    assert "null" not in desk.catalog.section("SALES").text
    desk.blank_out("SALES", "AMOUNT", YEARS[2])
    assert "null_spike" in result()
