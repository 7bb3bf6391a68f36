"""One alert for a finding, and another only when it gets worse."""

from datetime import timedelta

import pytest

from tests.catalog.site import BY_SOLD_ON, TODAY, YEARS, sales
from tests.catalog.test_incidents import WEEK
from tests.standins.catalog_client import values
from tests.standins.receivers import SECRET


def daily(days_on, share=20):
    """Two years of rows. AMOUNT is null in a share of them since ten days before TODAY."""
    return f"""SELECT DATE '{TODAY}' - 730 + (i // 40)::INT AS sold_on, i AS id,
        ['north', 'south'][1 + (hash(i, 3) % 2)::INT] AS region,
        if(i >= 720 * 40 AND (hash(i, 1) % 100 < {share}), NULL, 50 + hash(i) % 90)::BIGINT AS amount
        FROM range({(730 + days_on) * 40}) AS rows(i)"""


def run_on(desk, days_on, settings=BY_SOLD_ON, **fault):
    desk.add("SALES", daily(days_on, **fault))
    desk.today = TODAY + timedelta(days_on)
    return desk.run(settings)


def result(desk, key):
    return desk.catalog.cases("SALES")[key]["testCaseResult"]


def test_a_growing_table_alerts_once_then_when_it_is_worse_and_its_numbers_stay_fresh(each_desk, standin):
    desk = each_desk
    for days_on in (0, 1, 2):
        run_on(desk, days_on)
    case, latest = desk.catalog.cases("SALES")["AMOUNT"], result(desk, "AMOUNT_latest")
    assert (len(standin.alerts), case["testCaseStatus"], latest["testCaseStatus"]) == (1, "Failed", "Success")
    assert int(values(latest)["nullCount"]) > int(values(case["testCaseResult"])["nullCount"])

    desk.catalog.resolve_incident(case, "MissingData")
    standin.requests.clear()
    desk.run()
    assert (desk.warehouse.scans("SALES"), {request.method for request in standin.requests}) == (0, {"GET"})
    run_on(desk, 3)
    assert (len(standin.alerts), desk.catalog.incident_states(case)) == (1, ["New", "Resolved"])

    run_on(desk, 4, share=45)
    assert (len(standin.alerts), desk.catalog.incident_states(case)) == (2, ["New", "Resolved", "New"])
    assert "null_spike" not in result(desk, "AMOUNT_latest")["result"]
    run_on(desk, 5, share=0)
    assert (len(standin.alerts), result(desk, "AMOUNT")["testCaseStatus"]) == (2, "Success")


def test_a_week_later_the_years_are_shown_again_and_nothing_alerts(desk, standin):
    desk.add("SALES", sales())
    desk.blank_out("SALES", "AMOUNT", YEARS[-1])
    desk.run()
    (case,) = [case for case in standin.state.all("testCase") if "AMOUNT" in case["entityLink"]]
    years = desk.catalog.years(case)
    for stored in (case["testCaseResult"], *standin.state.series["dimensions", case["id"]]):
        stored["timestamp"] -= WEEK
    desk.run()
    assert (len(standin.alerts), desk.catalog.years(desk.catalog.cases("SALES")["AMOUNT_latest"])) == (1, years)


def test_a_second_finding_on_a_failed_test_case_alerts(desk, standin):
    desk.add("SALES", sales())
    desk.blank_out("SALES", "AMOUNT", YEARS[-1])
    desk.run()
    desk.warehouse.execute(f"UPDATE SALES SET AMOUNT = AMOUNT * 100 WHERE YEAR(SOLD_ON) = {YEARS[3]}")
    desk.run()
    assert sum("AMOUNT" in name for name in standin.alerts) == 2


def test_a_failed_result_does_not_keep_showing_a_column_that_has_become_sensitive(desk):
    desk.add("SALES", sales())
    desk.blank_out("SALES", "AMOUNT", YEARS[-1])
    desk.run()
    assert "max" in values(result(desk, "AMOUNT"))
    desk.catalog.tag("SALES", "PII.Sensitive", column="AMOUNT")
    desk.run()
    assert "max" not in values(result(desk, "AMOUNT"))


def test_the_tables_test_case_names_the_column_that_fails(desk):
    desk.add("SALES", sales())
    desk.blank_out("SALES", "AMOUNT", YEARS[-1])
    desk.run()
    text = result(desk, "year_profile")["result"]
    assert ("No findings" in text, "The test case of AMOUNT fails for a finding: critical" in text) == (False, True)


def test_the_agents_digest_names_the_owner_links_the_table_and_is_sent_again_after_a_failure(desk, standin, hook):
    settings = BY_SOLD_ON | {"notify": hook.url}
    admin = desk.catalog.get("/users/name/admin")
    desk.add("SALES", daily(0), owners=[{"id": admin["id"], "type": "user", "name": "admin"}])
    hook.status = 503
    failed = desk.run(settings, level="DEBUG")
    assert (failed.exit_code, "didn't reach entry 1" in failed.warnings[0], SECRET in failed.log) == (0, True, False)
    hook.status = 200
    for _ in range(2):
        desk.run(settings)
    (digest,) = hook.received
    name = desk.catalog.fqn("SALES")
    heading, sentence, link = digest["message"].splitlines()
    assert (heading, sentence[:14]) == (f"New, warning: {name} (owner: admin)", "AMOUNT is null")
    assert link == f"{standin.url.removesuffix('/api')}/table/{name}/profiler/data-quality"
    run_on(desk, 1, settings, share=0)
    assert [each["title"] for each in hook.received[1:]] == ["year-profiler: 1 mended"]
    assert SECRET not in desk.catalog.stored_text()


def test_a_wrong_url_fails_the_run_and_costs_no_table(desk):
    desk.add("SALES", sales())
    run = desk.run(BY_SOLD_ON | {"notify": f"nowhere://{SECRET}"})
    assert (run.exit_code, len(run.status.records), SECRET in run.log + str(run.status.failures)) == (1, 1, False)


@pytest.mark.process
def test_the_stock_commands_debug_log_has_no_url(site, hook):
    site.add("SALES", sales())
    site.blank_out("SALES", "AMOUNT", YEARS[-1])
    program, *rest = site.command(BY_SOLD_ON | {"notify": [hook.url], "replaceStockScans": True})
    run = site.run_command(command=[program, "--debug", *rest])
    assert ("Using workflow config" in run.log, SECRET in run.log, len(hook.received)) == (True, False, 1)


def test_a_fault_that_is_half_mended_does_not_alert_again(desk, standin):
    for columns in (("AMOUNT", "TAX"), ("AMOUNT",)):
        desk.add("SALES", sales(tax="3 + i * 11 % 17"))
        for column in columns:
            desk.blank_out("SALES", column, YEARS[-1])
        desk.run()
    assert (len(standin.alerts), result(desk, "year_profile")["testCaseStatus"]) == (1, "Failed")


def test_a_fault_that_ended_alerts_when_it_comes_back(desk, standin):
    sound = f"sold_on BETWEEN DATE '{TODAY}' AND DATE '{TODAY}' + 5"
    for days_on, alerts in ((0, 1), (6, 1), (8, 2), (9, 2)):
        amount = f"if({sound}, coalesce(amount, 50 + id % 90), amount)"
        desk.add("SALES", f"SELECT * REPLACE ({amount} AS amount) FROM ({daily(days_on, 90)})")
        desk.today = TODAY + timedelta(days_on)
        desk.run()
        assert len(standin.alerts) == alerts, days_on
