"""Changes of the world that look like faults, each beside the fault that it resembles."""

from tests.judge.shop import ago, changed, shop
from tests.tables import Table

LATELY = f"d >= '{ago(40)}'"


def alarms(query):
    return [(each.kind, each.columns) for each in Table(query).profile().findings if each.severity != "info"]


def test_an_outage_is_no_change_in_the_mix_though_a_flag_owns_up_to_it():
    readings = shop(900, 60, ", if(hash(n, 2) % 50 = 0, 'missing', 'ok') AS quality")
    flagged = changed(readings, "quality", "'missing'", f"d BETWEEN '{ago(60)}' AND '{ago(45)}'")
    assert ("null_spike", ("amount",)) in alarms(changed(flagged, "amount", "NULL", "quality = 'missing'"))


def test_the_shape_of_a_passing_state_is_no_format():
    states = shop(2200, 40, ", if(n % 90 = 0, '<1> [' || chr(65 + (n // 9000)::INT) || ']', '<0>') AS flag")
    for days, code in ((1500, "SD"), (1400, "IC"), (700, "PC"), (300, "SM")):
        states = changed(states, "flag", f"'<-3> [{code}]'", f"d BETWEEN '{ago(days)}' AND '{ago(days - 25)}'")
    assert ("format_change", ("flag",)) not in alarms(states)


def test_a_new_id_is_no_alarm_and_a_new_code_is():
    def with_new_value(name):
        rows = shop(500, 100, f", (hash(n, 2) % 8)::INT AS {name}")
        return changed(rows, name, "57", f"{LATELY} AND hash(order_id, 7) % 100 < 30")

    assert alarms(with_new_value("clerk_id")) == []
    assert alarms(with_new_value("reason_code")) == [("values_changed", ("reason_code",))]


def test_prose_that_grows_is_no_alarm_and_prose_that_is_cut_is():
    notes = shop(500, 100, ", repeat('word ', 12 + (hash(n, 2) % 9)::INT) || n AS note")
    assert alarms(changed(notes, "note", "note || repeat(' more', 60)", LATELY)) == []
    assert alarms(changed(notes, "note", "right(note, 20)", LATELY)) == [("format_change", ("note",))]


def test_a_few_rows_at_another_hour_are_one_persons_habit():
    def moved(per_day):
        return f"SELECT d + INTERVAL (if({LATELY}, 13, 20)) HOUR AS d, order_id, amount FROM ({shop(900, per_day)})"

    assert alarms(moved(2)) == []
    assert alarms(moved(20)) == [("level_shift", ("d",))]


def test_a_stray_row_after_the_end_is_an_alarm_only_in_a_live_table():
    def ending(days):
        rows = shop(1500, 20)
        stray = f"(SELECT * FROM ({rows}) WHERE d = '{ago(days)}' LIMIT 1)"
        return f"SELECT * FROM ({rows}) WHERE d < '{ago(days + 50)}' UNION ALL {stray}"

    assert alarms(ending(400)) == []
    assert alarms(ending(1)) == [("row_drop", ())]


def test_the_codes_of_a_tables_first_months_are_no_standard_for_decades():
    rows = changed(shop(5000, 10), "region", "'old'", f"d < '{ago(4750)}' AND region IN ('north', 'south')")
    rows = changed(rows, "region", "'new'", f"d >= '{ago(300)}' AND region IN ('north', 'south')")
    findings = Table(rows).profile().findings
    assert all((each.last_day - each.first_day).days < 400 for each in findings if each.first_day and each.last_day)
    assert any(each.first_day == ago(300) and each.severity != "info" for each in findings)
