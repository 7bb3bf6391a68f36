"""From a tag to the first alert, through the real `metadata profile` with the settings that the UI's agent has."""

from datetime import date

import pytest

from tests.catalog.test_expectations import SHOPS


def orders(days_on):
    """The agent knows no other day than the real one. In the last week, every third order is of an unknown shop."""
    return f"""SELECT i AS order_id, DATE '{date.today()}' - 400 + (i // 20)::INT AS ordered_on,
        (100 + hash(i) % 40 + if({days_on} > 0 AND i >= 393 * 20 AND i % 3 = 0, 500, 0))::INT AS shop_id
        FROM range({400 * 20 + 10 * days_on}) AS rows(i)"""


@pytest.mark.process
def test_a_tagged_schema_is_profiled_a_broken_key_opens_one_incident_and_the_next_run_is_silent(site, standin):
    catalog = site.catalog

    def run():
        assert site.config()["processor"] == {"type": "orm-profiler", "config": {}}
        ran = site.run_command(command=[*site.command({})[:-1], site.file()])
        assert ran.exit_code == 0, ran.log

    def incidents():
        cases = (case for table in ("ORDERS", "SHOPS") for case in catalog.cases(table).values())
        return {case["entityFQN"]: states for case in cases if (states := catalog.incident_states(case))}

    site.add("SHOPS", SHOPS)
    site.add("ORDERS", orders(0))
    catalog.tag("schema", "YearProfiler.Profile")
    run()
    assert [catalog.snapshot(table)["data"]["profile"]["yearColumn"] for table in ("ORDERS", "SHOPS")] == [
        "ORDERED_ON",
        None,
    ]
    assert all(
        catalog.section(table) and catalog.drafts(table) and catalog.stock_profile(table)
        for table in ("ORDERS", "SHOPS")
    )
    assert "SHOP_ID refers to SHOP_ID of SHOPS." in catalog.offers("ORDERS")[0].text
    assert (incidents(), standin.alerts) == ({}, [])

    site.add("ORDERS", orders(1))
    run()
    assert incidents() == {f"{catalog.fqn('ORDERS')}.SHOP_ID": ["New"]}
    assert "SHOP_ID has no row in SHOPS" in catalog.cases("ORDERS")["SHOP_ID"]["testCaseResult"]["result"]
    told = (incidents(), list(standin.alerts), len(standin.state.all("task")))
    assert len(standin.alerts) == 1

    site.add("ORDERS", orders(2))
    run()
    assert (incidents(), standin.alerts, len(standin.state.all("task"))) == told
