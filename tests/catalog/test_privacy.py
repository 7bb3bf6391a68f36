"""Canary values in sensitive columns reach nothing that we send, write or log."""

import json

import pytest

from tests.catalog.site import BY_SOLD_ON, SMALL, YEARS, sales
from tests.report.samples import page_data
from tests.standins.catalog_client import SENSITIVE

CHANGES = (
    f"i // 360 = {len(YEARS) - 2}"  # In this year the values change, so that there would be findings to quote them.
)


def canary(word):
    return f"CASE WHEN {CHANGES} THEN '{word}-new' ELSE '{word}-' || ['x', 'y'][1 + i % 2] END"


def outputs_of(site, standin, **settings):
    reports = {"json": str(site.folder / "result.json"), "html": str(site.folder / "report.html")}
    standin.requests.clear()
    run = site.run({**BY_SOLD_ON, "sendValues": True, "testCases": "all", "report": reports, **settings}, level="DEBUG")
    sent = [request for request in standin.requests if request.body]
    return {
        "prompts": "\n".join(site.warehouse.prompts),
        "statements": repr(site.warehouse.statements),
        "snapshot": site.catalog.stored_text(),
        "published": json.dumps([one.body for one in sent if one.path != "/docStore"]),
        "log": run.log + str(run.status),
        "json": (site.folder / "result.json").read_text(),
        "html": (page := (site.folder / "report.html").read_text()) + json.dumps(page_data(page)),
    }


def holding(outputs, text):
    return {name for name, output in outputs.items() if text in output}


def test_no_canary_of_a_sensitive_column_gets_out(site, standin):
    columns = {name: canary(f"CANARY{name}") for name in ("tagged", "matched", "broken")}
    site.add(
        "SALES", sales(**columns, public=canary("HARMLESS"), salary=f"CASE WHEN {CHANGES} THEN 0 ELSE 7654321 END")
    )
    for column in ("TAGGED", "BROKEN", "SALARY"):
        site.catalog.edit("SALES", column, tags=[SENSITIVE])
    site.snowflake.fail(r'"BROKEN".*FROM "DB"', 100038, "Numeric value 'CANARYbroken-x' is not recognized")
    outputs = outputs_of(site, standin, sensitiveColumns=["match*"])
    assert holding(outputs, "CANARY") == holding(outputs, "7654321") == set()
    assert {"prompts", "published", "json", "html"} <= holding(outputs, "HARMLESS")
    assert site.catalog.years(site.catalog.cases("SALES")["TAGGED"])[YEARS[0]]["distinctCount"] == "2"
    assert site.catalog.cases("SALES")["BROKEN"]["testCaseResult"]["testCaseStatus"] == "Aborted"


def test_the_snapshot_holds_no_value_that_no_finding_has_published(desk, standin):
    desk.add("SALES", sales(kind="'STEADY-' || i % 2", price="7654321 + i % 2"))
    outputs = outputs_of(desk, standin)
    for value in ("STEADY", "7654321"):
        assert "json" in holding(outputs, value)
        assert "snapshot" not in holding(outputs, value)


def test_a_tag_added_later_takes_the_values_out_of_what_is_still_open(desk, standin):
    desk.add("SALES", sales(code=canary("CANARY")))
    assert "published" in holding(outputs_of(desk, standin), "CANARY")
    desk.catalog.edit("SALES", tags=[SENSITIVE])
    assert holding(outputs_of(desk, standin), "CANARY") == set()
    assert "CANARY" not in desk.catalog.section("SALES").text + desk.catalog.stored_text()


def test_the_switch_against_sample_data_is_honoured(desk, standin):
    desk.add("SALES", sales(code=canary("CANARY")))
    switch = {"sampleDataConfig": {"storeSampleData": False, "readSampleData": True}}
    desk.catalog.send("PUT", "/system/settings", {"config_type": "profilerConfiguration", "config_value": switch})
    assert holding(outputs_of(desk, standin), "CANARY") == set()


def test_no_secret_reaches_the_log(site):
    site.add("SALES", SMALL)
    run = site.run(level="DEBUG")
    assert site.connection["password"] not in run.log
    assert site.catalog.bot_token not in run.log


def test_a_tables_tag_covers_a_column_that_the_catalog_does_not_list_yet(desk, standin):
    desk.add("SALES", sales())
    desk.catalog.edit("SALES", tags=[SENSITIVE])
    desk.warehouse.load("SALES", sales(ssn=canary("CANARY")))
    outputs = outputs_of(desk, standin)
    assert "json" in holding(outputs, "SSN")
    assert holding(outputs, "CANARY") == set()


@pytest.mark.matrix
@pytest.mark.parametrize("is_skipped", [False, True])
def test_a_tag_added_later_withdraws_what_quotes_the_column(each_desk, standin, is_skipped):
    desk, catalog = each_desk, each_desk.catalog

    def still_held():
        return {one.column for one in catalog.suggestions("SALES") if "CANARY" in one.text}

    desk.add("SALES", sales(code=canary("CANARY")))
    desk.warehouse.answer("Classifies each sale, for example as CANARY-x or CANARY-y.", when="CANARY-x")
    outputs_of(desk, standin)
    assert still_held() == {None, "CODE"}
    catalog.edit("SALES", "CODE", tags=[SENSITIVE])
    if is_skipped:
        desk.warehouse.pretend_size("SALES", rows=300_000_000, bytes=1000)
    outputs_of(desk, standin)
    assert still_held() == set()
    assert "CANARY" not in catalog.stored_text()
    assert set(catalog.drafts("SALES")) == {"ID", "SOLD_ON", "REGION", "AMOUNT"}


def test_a_draft_made_without_values_outlasts_a_tag(desk):
    desk.add("SALES", sales())
    desk.run()
    drafts = desk.catalog.drafts("SALES")
    desk.catalog.edit("SALES", "REGION", tags=[SENSITIVE])
    desk.run()
    assert "REGION" in drafts
    assert desk.catalog.drafts("SALES") == drafts


def test_a_tagged_column_renamed_before_the_first_run_stays_sensitive(desk, standin):
    desk.add("SALES", sales(code=canary("CANARY")))
    desk.catalog.edit("SALES", "CODE", tags=[SENSITIVE])
    desk.warehouse.execute("ALTER TABLE SALES RENAME COLUMN CODE TO CIPHER")
    outputs = outputs_of(desk, standin)
    assert "json" in holding(outputs, "CIPHER")
    assert holding(outputs, "CANARY") == set()


def test_a_mistyped_entry_hides_what_it_may_mean_and_one_for_another_agents_table_does_not(desk, standin):
    desk.add("SALES", sales(email=canary("CANARY"), phone_kind=canary("HARMLESS")))
    desk.catalog.put_table("STAFF", {"PHONE": "VARCHAR"})
    desk.warehouse.load("STAFF", 'SELECT 1 AS "PHONE"')
    outputs = outputs_of(
        desk, standin, sensitiveColumns=["emial", "phone"], tables={"SALES": {"yearColumn": "SOLD_ON"}}
    )
    assert (holding(outputs, "CANARY"), "published" in holding(outputs, "HARMLESS")) == (set(), True)
    assert {"log", "json", "html"} <= holding(outputs, "there is no column 'emial'. The nearest is 'EMAIL'.")
    assert holding(outputs, "'phone'") == set()
