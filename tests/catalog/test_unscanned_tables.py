"""A schema change that stops the scan is still published, and the other results stay."""

import pytest

from tests.catalog.site import BY_SOLD_ON, YEARS, sales

NO_ROOM = {"skipUnchanged": False, "budget": {"maxScans": 1}}
RENAME = "RENAME COLUMN SOLD_ON TO SALE_DATE"


def profile_then_alter(desk, settings, change):
    desk.add("SALES", sales())
    desk.blank_out("SALES", "REGION", YEARS[-1])
    desk.catalog.put_table("REPORT", {"SOLD_ON": "DATE", "AMOUNT": "DECIMAL"}, tableType="View")
    desk.catalog.add_lineage("SALES", "REPORT", {"SOLD_ON": "SOLD_ON", "AMOUNT": "AMOUNT"})
    desk.run(settings)
    desk.warehouse.execute(f"ALTER TABLE SALES {change}")


@pytest.mark.matrix
@pytest.mark.parametrize(
    ("settings", "change", "limit"),
    [
        (BY_SOLD_ON, RENAME, {}),
        ({"tables": {"SALES": {"yearColumn": "SOLD_ON"}}}, RENAME, {}),
        (BY_SOLD_ON, "DROP COLUMN AMOUNT", NO_ROOM),
    ],
    ids=["no year column", "misconfigured", "over budget"],
)
def test_the_schema_test_case_fails(desk, settings, change, limit):
    catalog = desk.catalog
    profile_then_alter(desk, settings, change)
    before = (catalog.cases("SALES")["REGION"], catalog.suggestions("SALES"))
    for _ in range(2):
        desk.run(settings | limit)
        case = catalog.cases("SALES")["year_profile_schema"]
        assert "REPORT" in case["testCaseResult"]["result"]
        assert (catalog.incident_states(case), len(catalog.results(case))) == (["New"], 1)
    assert (catalog.cases("SALES")["REGION"], catalog.suggestions("SALES")) == before


@pytest.mark.sweep
def test_a_table_that_loses_its_guessed_year_column_fails_its_schema_case_and_goes_on_with_no_date(desk):
    profile_then_alter(desk, {"guessYearColumn": True}, "DROP COLUMN SOLD_ON")
    for _ in range(2):
        desk.run({"guessYearColumn": True})
        case = desk.catalog.cases("SALES")["year_profile_schema"]
        assert "REPORT" in case["testCaseResult"]["result"]
        assert (desk.catalog.incident_states(case), len(desk.catalog.results(case))) == (["New"], 1)
    assert "It has no date" in desk.catalog.section("SALES").text


@pytest.mark.parametrize("ending", ["dismissed", "undone"])
def test_its_incident_can_end_while_the_table_is_still_not_scanned(desk, ending):
    catalog = desk.catalog
    profile_then_alter(desk, BY_SOLD_ON, "RENAME COLUMN AMOUNT TO NET")
    desk.run(BY_SOLD_ON | NO_ROOM)
    case = catalog.cases("SALES")["year_profile_schema"]
    if ending == "dismissed":
        catalog.resolve_incident(case, "FalsePositive")
    else:
        desk.warehouse.execute("ALTER TABLE SALES RENAME COLUMN NET TO AMOUNT")
    for _ in range(2):
        desk.run(BY_SOLD_ON | NO_ROOM)
        assert desk.warehouse.scans("SALES") == 0
        assert catalog.cases("SALES")["year_profile_schema"]["testCaseStatus"] == "Success"
        assert catalog.incident_states(case) == ["New", "Resolved"]
