"""A finding has one life, and an acceptance covers one event."""

from datetime import date, timedelta

import pytest

from tests.judge.shop import ago, changed, shop
from tests.tables import TODAY, Table

SHOP, SINCE = shop(900, 30), "d >= '2025-09-15'"
MONDAYS = [date(2025, 10, 20), date(2025, 12, 29), date(2026, 1, 5), date(2026, 1, 12), date(2026, 5, 4)]
FAULTS = {
    "nulls": changed(SHOP, "email", "NULL", SINCE),
    "cents in one channel": changed(SHOP, "amount", "amount * 100", f"{SINCE} AND channel = 'phone'"),
    "a doubled load": f"{SHOP} UNION ALL FROM ({SHOP}) WHERE {SINCE}",
    "a lost feed": f"FROM ({SHOP}) WHERE NOT ({SINCE} AND channel = 'phone')",
    "a fall in rows": f"FROM ({SHOP}) WHERE NOT ({SINCE} AND hash(order_id) % 10 < 6)",
    "a stopped load": f"FROM ({SHOP}) WHERE NOT ({SINCE})",
}


def alarms(table, day, **settings):
    return [each for each in table.profile({"asOf": str(day), **settings}).findings if each.severity != "info"]


@pytest.mark.matrix
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_that_goes_on_keeps_its_id_its_severity_and_its_first_day(fault):
    table = Table(FAULTS[fault])
    runs = [[(each.id, each.severity, each.first_day) for each in alarms(table, day)] for day in MONDAYS]
    assert len(runs[0]) == 1 and runs == runs[:1] * len(MONDAYS)


@pytest.mark.matrix
@pytest.mark.parametrize("fault", ["a fall in rows", "a stopped load", "a doubled load"])
def test_an_acceptance_does_not_lapse_because_a_running_total_grew(fault):
    table = Table(FAULTS[fault])
    (finding,) = alarms(table, MONDAYS[0])
    assert [alarms(table, day, accepted=[{"id": finding.id, "note": "Known"}]) for day in MONDAYS[1:]] == [[]] * 4


def test_an_acceptance_does_not_hide_a_later_outage_in_the_same_year():
    table = Table(changed(SHOP, "email", "NULL", "d BETWEEN '2026-02-02' AND '2026-03-01'"))
    accepted = [{"id": alarms(table, ago(28))[0].id, "note": "Known"}]
    assert alarms(table, ago(21), accepted=accepted) == alarms(table.fill(SHOP), ago(14), accepted=accepted) == []
    table.fill(changed(SHOP, "email", "NULL", f"d BETWEEN '{ago(12)}' AND '{ago(6)}'"))
    assert [each.first_day for each in alarms(table, TODAY, accepted=accepted)] == [ago(12)]


def test_with_no_state_an_entry_with_a_number_alone_covers_only_its_year():
    def run(years, **settings):
        return alarms(
            Table(changed(SHOP, "email", "NULL", f"year(d) IN {years} AND order_id % 3 = 0")), TODAY, **settings
        )

    (finding,) = run("(2025)")
    accepted = [{"id": finding.id, "note": "Known", "seen": finding.seen}]
    assert (run("(2025)", accepted=accepted), len(run("(2025, 2026)", accepted=accepted))) == ([], 1)


def test_a_rolling_window_is_quiet_and_rows_deleted_from_this_year_are_not():
    table = Table(SHOP)
    for day in (date(2026, 3, 2) + timedelta(weeks=week) for week in range(3)):
        assert alarms(table.fill(f"FROM ({SHOP}) WHERE d >= DATE '{day}' - 180"), day) == []
    table.db.execute("DELETE FROM t WHERE year(d) = 2026 AND order_id % 3 = 0")
    assert "history_changed" in [each.kind for each in alarms(table, date(2026, 3, 23))]
