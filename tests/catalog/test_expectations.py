"""Keys between a workflow's tables, relations in a row and nested fields, as the catalog shows them."""

from datetime import date

import pytest

from tests.catalog.site import BY_SOLD_ON, ROWS_PER_YEAR, YEARS, sales
from tests.standins.catalog_client import values

SHOPS = "SELECT 100 + i AS shop_id, 'Shop ' || i AS title FROM range(40) AS rows(i)"
SHOP = "100 + i * 7 % 40"
IN_LAST_YEAR = f"i >= {(len(YEARS) - 1) * ROWS_PER_YEAR}"
ORPHANS = f"{SHOP} + if({IN_LAST_YEAR} AND i % 5 < 2, 500, 0)"
KEY = "[references:SHOP_ID] SHOP_ID refers to SHOP_ID of SHOPS."


def told(site, case="year_profile"):
    return site.catalog.cases("SALES")[case]["testCaseResult"]["result"]


def statuses(site):
    return {name: case["testCaseResult"]["testCaseStatus"] for name, case in site.catalog.cases("SALES").items()}


def declaring(site, column):
    referred = [f"{site.catalog.fqn('SHOPS')}.SHOP_ID"]
    return {"tableConstraints": [{"constraintType": "FOREIGN_KEY", "columns": [column], "referredColumns": referred}]}


@pytest.mark.process
def test_the_command_learns_a_key_before_its_parent_has_come_and_checks_a_declared_one(site):
    site.add("SHOPS", SHOPS)
    site.add("SALES", sales(shop_id=ORPHANS, picked_up="100 + i % 9"), **declaring(site, "PICKED_UP"))
    run = site.run_command({"guessYearColumn": True, "replaceStockScans": True})
    assert run.exit_code == 0, run.log
    assert run.log.index("SALES by SOLD_ON is profiled") < run.log.index("SHOPS, which has no date, is profiled")
    assert f"{KEY} It was learned, and holds in 95% of checked rows." in told(site)
    assert "PICKED_UP refers to SHOP_ID of SHOPS. It is declared, and holds in all checked rows." in told(site)
    assert "SHOP_ID has no row in SHOPS in 40% of checked rows" in told(site, "SHOP_ID")
    assert site.catalog.stock_profile("SHOPS")["SHOP_ID"]["distinctCount"] == 40


def test_a_parent_that_is_excluded_or_unreadable_costs_neither_the_child_nor_its_key(site):
    site.add("SHOPS", SHOPS)
    site.add("SALES", sales(shop_id=SHOP))
    site.run()
    excluding = site.run(source={"tableFilterPattern": {"excludes": ["SHOPS"]}})
    assert site.snowflake.scans("SHOPS") == 0
    site.snowflake.fail('FROM "DB"."PUBLIC"."SHOPS"', 2003, "Object does not exist or not authorized.", "42S02")
    site.snowflake.execute("DELETE FROM SHOPS WHERE SHOP_ID = 0")
    refused = site.run({**BY_SOLD_ON, "skipUnchanged": False})
    for run, why in ((excluding, "SHOPS out"), (refused, "Check their grants")):
        (warning,) = (each for each in run.warnings if "references:SHOP_ID wasn't checked" in each)
        assert (run.exit_code, why in warning) == (0, True)
    assert f"{KEY} It was learned, and no rows were checked against it." in told(site)


def test_a_table_that_is_not_included_is_read_only_for_a_declared_key(desk):
    only_sales = {"only": "SALES", "source": {"tableFilterPattern": {"includes": ["SALES"]}}}
    desk.add("SHOPS", SHOPS)
    desk.add("SALES", sales(shop_id=SHOP))
    desk.run(**only_sales)
    assert (desk.warehouse.scans("SHOPS"), KEY in told(desk)) == (0, False)
    desk.ingest("SALES", **declaring(desk, "SHOP_ID"))
    desk.run(**only_sales)
    assert f"{KEY} It is declared, and holds in all checked rows." in told(desk)


def test_a_join_that_the_catalog_has_seen_points_to_a_key_that_no_name_does(desk):
    desk.add("SHOPS", SHOPS)
    table = desk.add("SALES", sales(outlet_no=SHOP))
    other = {"fullyQualifiedName": f"{desk.catalog.fqn('SHOPS')}.SHOP_ID", "joinCount": 9}
    joins = {"columnJoins": [{"columnName": "OUTLET_NO", "joinedWith": [other]}], "dayCount": 1}
    desk.catalog.send("PUT", f"/tables/{table['id']}/joins", joins | {"startDate": str(date.today())})
    desk.run()
    assert "OUTLET_NO refers to SHOP_ID of SHOPS." in told(desk)


def test_keys_and_their_findings_outlast_a_catalog_that_lists_no_tables(desk, standin):
    desk.add("SHOPS", SHOPS)
    desk.add("SALES", sales(shop_id=ORPHANS, picked_up=SHOP))
    rule = {"name": "known", "references": {"columns": ["picked_up"], "table": "shops", "to": ["shop_id"]}}
    settings = {"tables": {"sales": {"yearColumn": "SOLD_ON", "expect": [rule]}}}
    desk.run(settings)
    before = told(desk)
    standin.fail(r"GET /tables\?(?!.*limit=1000)")
    run = desk.run(settings | {"maxFields": 5})  # which makes learning due
    assert (run.exit_code, sum("couldn't be listed" in each for each in run.warnings)) == (0, 1)
    assert (KEY in told(desk), "orphaned_keys" in told(desk, "SHOP_ID")) == (True, True)
    standin.faults.clear()
    desk.run(settings | {"maxFields": 5})
    assert told(desk) == before


def test_a_formula_is_told_once_and_a_field_on_its_parent(desk):
    total = f"(50 + i * 37 % 90) + i * 11 % 23 + if({IN_LAST_YEAR}, 7, 0)"
    payload = f"json_object('device', if({IN_LAST_YEAR}, NULL, ['ios', 'web'][1 + i % 2]), 'size', i % 13)"
    desk.add("SALES", sales(tax="i * 11 % 23", total=total, payload=payload))
    desk.run()
    assert sorted(statuses(desk)) == ["PAYLOAD", "year_profile"]
    assert told(desk).count("formula_broken") == 1
    assert "PAYLOAD.device" in told(desk, "PAYLOAD")
    assert desk.catalog.years(desk.catalog.cases("SALES")["PAYLOAD"])[YEARS[-1]]["status"] == "Failed"
    assert sorted(desk.catalog.drafts("SALES")) == ["AMOUNT", "ID", "PAYLOAD", "REGION", "SOLD_ON", "TAX", "TOTAL"]


def test_the_document_holds_no_code_of_an_expectation_and_no_value_of_a_rule(desk):
    desk.add("SALES", sales(note="if(i % 3 = 1, i % 50, NULL)"))
    rule = {"name": "no_west", "holds": "region <> 'westmost'"}
    settings = {"tables": {"SALES": {"yearColumn": "SOLD_ON", "expect": [rule]}}}
    for _ in ("read", "unchanged"):
        desk.run(settings)
        assert "[filled_when:NOTE+REGION]" in told(desk)
        assert "'westmost'. It is a rule in the settings, and holds in all checked rows." in told(desk)
    assert desk.warehouse.scans("SALES") == 0
    assert not [value for value in ("south", "westmost") if value in desk.catalog.stored_text()]


def test_a_table_with_no_date_is_left_alone_until_it_is_named_and_then_judged_from_run_to_run(site):
    site.add("SALES", "SELECT i AS id, 'c' || i % 7 AS kind, i % 11 AS spare FROM range(2000) AS rows(i)")
    site.run()
    assert (site.snowflake.scans("SALES"), statuses(site)) == (0, {})
    named = {"tables": {"SALES": {}}}
    site.run(named)
    assert (statuses(site), sorted(site.catalog.drafts("SALES"))) == (
        {"year_profile": "Success"},
        ["ID", "KIND", "SPARE"],
    )
    site.add("SALES", "SELECT i AS id, if(i % 5 > 0, 'c' || i % 7, NULL) AS kind FROM range(2000) AS rows(i)")
    site.today = date(2026, 1, 9)
    site.run(named)
    cases, section = site.catalog.cases("SALES"), site.catalog.section("SALES").text
    assert (statuses(site)["KIND"], "SPARE" in told(site, "year_profile_schema")) == ("Failed", True)
    assert not any(case.get("dimensionColumns") for case in cases.values())
    assert values(cases["year_profile"]["testCaseResult"]) == {"rowCount": "2000", "duplicateRows": "0"}
    assert "On 9 January 2026 it had 2,000 rows. It has no date" in section
    assert not [word for word in ("None", "2000", "Usable years") if word in section + told(site, "KIND")]
