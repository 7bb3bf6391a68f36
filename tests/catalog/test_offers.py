"""A table's expectations, from one task to test cases that OpenMetadata's own runner runs."""

import pytest

from tests.catalog.site import BY_SOLD_ON, YEARS, sales
from tests.catalog.test_expectations import ORPHANS, SHOP, SHOPS
from tests.standins.catalog_client import CASES

REFERS, FORMULA = "SHOP_ID refers to SHOP_ID of SHOPS.", "TOTAL is AMOUNT × QUANTITY."
FILLED = "REFUND is filled exactly when KIND has certain values."
COLUMNS = {
    "quantity": "1 + i * 11 % 7",
    "total": "((50 + i * 37 % 90) * (1 + i * 11 % 7))::INT",
    "kind": "['sale', 'swap', 'back :home'][1 + (hash(i) % 3)::INT]",
    "refund": "if(hash(i) % 3 = 2, 3 + i % 17, NULL)",
}


def shop(site, shop_id=SHOP, **columns):
    site.add("SHOPS", SHOPS)
    site.add("SALES", sales(shop_id=shop_id, **columns))


def answer(site, *, accept):
    (offer,) = site.catalog.offers("SALES")
    site.catalog.review(offer, accept=accept)
    return offer.text


def failing_in_the_real_runner(site, table="SALES"):
    from metadata.workflow.data_quality import TestSuiteWorkflow

    config = site.config(token=site.catalog.admin_token)
    config["source"]["sourceConfig"]["config"] = {
        "type": "TestSuite",
        "entityFullyQualifiedName": site.catalog.fqn(table),
    }
    config["processor"] = {"type": "orm-test-runner", "config": {}}
    workflow = TestSuiteWorkflow.create(config)
    workflow.execute()
    workflow.stop()
    results = {title: case["testCaseResult"] for title, case in site.catalog.native_cases(table).items()}
    assert results
    assert [each for each in results.values() if each["testCaseStatus"] not in ("Success", "Failed")] == []
    return {title for title, each in results.items() if each["testCaseStatus"] == "Failed"}


@pytest.mark.process
def test_approved_tests_pass_on_sound_data_and_each_fails_on_its_own_fault(site):
    shop(site, **COLUMNS)
    site.run()
    text = answer(site, accept=True)
    assert (REFERS in text, "home" in text, site.catalog.native_cases("SALES")) == (True, False, {})
    site.run()
    keys = {"ID is never null.", "ID is unique.", "SHOP_ID is never null."}
    assert set(site.catalog.native_cases("SALES")) >= {REFERS, FORMULA, FILLED, *keys}
    assert failing_in_the_real_runner(site) == set()
    site.snowflake.execute("UPDATE SALES SET SHOP_ID = 999 WHERE ID = 7")
    site.snowflake.execute("UPDATE SALES SET ID = 1 WHERE ID = 2")
    assert failing_in_the_real_runner(site) == {REFERS, "ID is unique."}
    site.snowflake.execute(
        "UPDATE SALES SET TOTAL = TOTAL + 5, REFUND = NULL, SHOP_ID = NULL WHERE ID BETWEEN 20 AND 40"
    )
    assert failing_in_the_real_runner(site) == {REFERS, FORMULA, FILLED, "ID is unique.", "SHOP_ID is never null."}


@pytest.mark.process
def test_a_key_that_always_had_orphans_passes_until_they_rise(site):
    shop(site, f"{SHOP} + if(hash(i) % 25 = 0, 500, 0)")
    site.run()
    assert "As some rows have always broken this" in answer(site, accept=True)
    site.run()
    assert failing_in_the_real_runner(site) == set()
    site.snowflake.execute(f"UPDATE SALES SET SHOP_ID = 999 WHERE YEAR(SOLD_ON) = {YEARS[-1]}")
    assert failing_in_the_real_runner(site) == {REFERS}


def query_of(site, title, table="SALES"):
    parameters = site.catalog.native_cases(table)[title]["parameterValues"]
    return next(each["value"] for each in parameters if each["name"] == "sqlExpression")


def test_a_key_that_is_broken_today_gets_no_leeway(desk):
    shop(desk, ORPHANS)
    desk.run()
    assert "always broken" not in answer(desk, accept=True)
    desk.run()
    assert desk.warehouse.connection.sql(query_of(desk, REFERS)).fetchall() == [(144,)]


def test_a_marts_test_leaves_its_newest_day_open(desk):
    desk.add("SALES", sales(sold_on=f"DATE '{YEARS[-1]}-12-31' - (i // 8)::INT", amount="(50 + hash(i) % 90)::INT"))
    desk.add("DAILY_SALES", "SELECT SOLD_ON, sum(AMOUNT)::BIGINT AS AMOUNT FROM SALES GROUP BY 1")
    desk.run()
    desk.catalog.review(*desk.catalog.offers("DAILY_SALES"), accept=True)
    desk.run()
    query = query_of(desk, "AMOUNT adds up to the sum of AMOUNT in SALES for each day.", "DAILY_SALES")
    for day, broken in (("12-31", 0), ("12-30", 1)):
        desk.warehouse.execute(f"UPDATE DAILY_SALES SET AMOUNT = 1 WHERE SOLD_ON = '{YEARS[-1]}-{day}'")
        assert desk.warehouse.connection.sql(query).fetchall() == [(broken,)]


def test_a_rejected_offer_is_not_repeated_and_only_what_is_learned_later_is_offered(desk):
    shop(desk)
    desk.run()
    first = desk.catalog.offers("SALES")
    desk.run()
    assert desk.catalog.offers("SALES") == first
    answer(desk, accept=False)
    desk.run()
    assert (desk.catalog.offers("SALES"), desk.catalog.native_cases("SALES")) == ([], {})
    shop(desk, **COLUMNS)
    desk.run()
    text = answer(desk, accept=False)
    assert (FORMULA in text, REFERS in text) == (True, False)


def test_a_failed_creation_is_made_up_and_what_people_delete_stays_deleted(desk, standin):
    shop(desk)
    desk.run()
    answer(desk, accept=True)
    standin.fail(f"POST {CASES}$", stored=True, skip=1, times=1)
    for _ in range(2):
        desk.run()
    cases = desk.catalog.native_cases("SALES")
    assert set(cases) == {REFERS, "ID is never null.", "ID is unique.", "SHOP_ID is never null."}
    desk.catalog.send("DELETE", f"{CASES}/{cases[REFERS]['id']}")
    desk.run()
    assert (REFERS in desk.catalog.native_cases("SALES"), desk.catalog.offers("SALES")) == (False, [])


def test_a_test_that_people_have_already_is_not_offered(desk):
    shop(desk)
    link = f"<#E::table::{desk.catalog.fqn('SALES')}::columns::ID>"
    desk.catalog.send("PUT", CASES, {"name": "mine", "entityLink": link, "testDefinition": "columnValuesToBeUnique"})
    desk.run()
    text = answer(desk, accept=False)
    assert ("ID is unique" in text, "ID is never null" in text) == (False, True)


@pytest.mark.matrix
@pytest.mark.parametrize("settings", [{"offerTests": False}, {"maxRows": 1000}, {"drafts": {"maxOpen": 0}}])
def test_nothing_is_offered_if_that_is_off_or_the_table_was_read_in_part(desk, settings):
    shop(desk)
    desk.run(BY_SOLD_ON | settings)
    assert desk.catalog.offers("SALES") == []


def test_an_approval_waits_for_an_expectation_that_one_run_lacks(desk):
    shop(desk)
    desk.run()
    answer(desk, accept=True)
    desk.run(BY_SOLD_ON | {"ignoreExpectations": "references:*"})
    assert REFERS not in desk.catalog.native_cases("SALES")
    desk.run()
    assert REFERS in desk.catalog.native_cases("SALES")
