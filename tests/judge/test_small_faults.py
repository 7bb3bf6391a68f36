"""Faults in a few rows, in one small segment or in a mart, and the true changes that look like them."""

from datetime import date, timedelta

import pytest

from tests.judge.shop import ago, changed, shop
from tests.judge.test_incidents import only_finding
from tests.pipeline.ledger import rows
from tests.tables import TODAY, Table
from year_profiler.records.findings import Condition, Segment

MORE = """, lpad((hash(n, 2) % 30000)::TEXT, 5, '0') AS zip, (hash(n, 3) % 200)::INT AS store_id,
    ['AA', 'BA', 'LH', 'KL', 'AF'][1 + (hash(n, 4) % 5)::INT] AS carrier"""
SHOP = shop(450, 300, MORE)
LATELY = f"d >= '{ago(20)}'"
FEW = f"{LATELY} AND hash(order_id, 7) % 100 < 3"


def told(table):
    finding = only_finding(table.profile())
    assert finding.severity != "info"
    return finding


@pytest.mark.matrix
@pytest.mark.parametrize(
    ("column", "value", "kind"),
    [
        ("customer_id", "NULL", "null_spike"),
        ("amount", "0", "placeholder"),
        ("amount", "32767", "placeholder"),
        ("amount", "-amount", "level_shift"),
        ("amount", "amount * 100", "scale_change"),
        ("region", "'N/E'", "values_changed"),
        ("zip", "zip[2:]", "format_change"),
    ],
)
def test_three_percent_of_a_column_that_was_perfect(column, value, kind):
    table = Table(changed(SHOP, column, value, FEW))
    finding = told(table)
    assert (finding.kind, finding.columns, finding.segment, finding.lasting) == (kind, (column,), None, True)
    assert abs((finding.first_day - ago(20)).days) <= 1
    assert (
        finding.rows_affected == len(table.rows(finding.sql)) == table.rows(f"SELECT count(*) FROM t WHERE {FEW}")[0][0]
    )


@pytest.mark.matrix
@pytest.mark.parametrize(
    ("statement", "kind"),
    [
        ("UPDATE t SET amount = NULL", "null_spike"),
        ("UPDATE t SET amount = amount * 100", "scale_change"),
        ("DELETE FROM t", "row_drop"),
    ],
)
def test_one_store_of_two_hundred(statement, kind):
    table = Table(SHOP)
    table.db.execute(f"{statement} WHERE store_id = 17 AND d >= '{ago(40)}'")
    finding = told(table)
    assert (finding.kind, finding.segment, finding.lasting) == (kind, Segment(column="store_id", values=(17,)), True)
    assert abs((finding.first_day - ago(40)).days) <= 3


def test_a_segment_of_two_columns():
    table = Table(changed(SHOP, "amount", "NULL", f"{LATELY} AND carrier = 'LH' AND region = 'east'"))
    finding = told(table)
    parts = {Condition(column=part.column, values=part.values) for part in finding.segment.parts}
    assert parts == {Condition(column="carrier", values=("LH",)), Condition(column="region", values=("east",))}
    assert (finding.seen, finding.rows_affected) == (1, len(table.rows(finding.sql)))
    assert set(finding.focus.close_up.rest) == {0}


def test_typically_is_the_median_of_the_rows_that_the_query_returns():
    table = Table(changed(SHOP, "amount", "amount * 100", f"{LATELY} AND hash(order_id, 7) % 100 < 55"))
    finding = told(table)
    ((median,),) = table.rows(f"SELECT median(amount) FROM ({finding.sql})")
    assert f"typically {median:,.0f}," in finding.message and "about 100 times too large" in finding.message


def test_a_stand_in_is_named_only_if_it_is_the_one_that_was_counted():
    table = Table(changed(SHOP, "amount", "if(order_id % 3 = 0, -1, -9)", LATELY))
    finding = told(table)
    assert "a stand-in for no value, such as -9," in finding.message
    assert finding.rows_affected == len(table.rows(finding.sql))


@pytest.mark.matrix
@pytest.mark.parametrize(
    ("value", "kind"), [("NULL", "null_spike"), ("0", "placeholder"), ("total * 100", "scale_change")]
)
def test_four_days_of_a_mart_with_one_row_a_day(value, kind):
    mart = f"SELECT d, sum(amount) AS total FROM ({shop(800, 30)}) WHERE d < '{TODAY}' GROUP BY d"
    finding = told(Table(changed(mart, "total", value, f"d >= '{ago(4)}'")))
    assert (finding.kind, finding.first_day, finding.rows_affected) == (kind, ago(4), 4)


def test_a_repeated_key_in_a_young_table():
    table = Table(changed(shop(300, 60), "order_id", "order_id - 3000", f"{LATELY} AND order_id % 20 = 0"))
    finding = told(table)
    assert (finding.kind, finding.columns) == ("lost_uniqueness", ("order_id",))
    assert abs((finding.first_day - ago(20)).days) <= 1
    assert sum(count - 1 for _, count in table.rows(finding.sql)) == finding.rows_affected


@pytest.mark.matrix
@pytest.mark.parametrize(
    ("share", "kind"),
    [(f"if({LATELY}, 16, 4)", "null_spike"), (f"2 + greatest(0, d - DATE '{ago(180)}') / 5", "null_spike")],
    ids=["a step from 4% to 16%", "a creep from 2% to 38%"],
)
def test_nulls_that_were_never_absent(share, kind):
    assert told(Table(changed(shop(900, 90), "email", "NULL", f"hash(order_id, 7) % 100 < {share}"))).kind == kind


def test_one_absurd_amount():
    table = Table(changed(shop(500, 40), "amount", "4e12", "order_id = 9000"))
    assert len(table.rows(told(table).sql)) == 1


def test_a_change_in_the_mix_of_rows_is_no_fault_and_is_not_paid_for_twice():
    online = f"hash(order_id, 7) % 100 < if(d >= '{ago(60)}', 70, 20)"
    cashier = "if(sale = 'till', order_id % 90, NULL)"
    table = Table(f"SELECT *, if({online}, 'online', 'till') AS sale, {cashier} AS cashier FROM ({shop(500, 60)})")
    first, second = (table.profile({"ignoreExpectations": ["*"]}) for _ in range(2))
    assert (first.findings, second.findings, first.cost.scans, second.cost.scans) == ((), (), 4, 3)
    table.db.execute(f"UPDATE t SET cashier = NULL WHERE d >= '{ago(10)}'")
    assert ("null_spike", ago(10)) in [(finding.kind, finding.first_day) for finding in table.profile().findings]


EASTERS = [date(2022, 4, 17), date(2023, 4, 9), date(2024, 3, 31), date(2025, 4, 20), date(2026, 4, 5)]


def closed_for_a_week(days):
    closed = " OR ".join(f"d BETWEEN '{day - timedelta(3)}' AND '{day + timedelta(3)}'" for day in days)
    return Table(f"FROM ({shop(1650, 40)}) WHERE NOT ({closed})")


def test_a_week_off_at_a_moving_feast_is_quiet_and_one_at_another_time_is_not():
    assert closed_for_a_week(EASTERS).profile().findings == ()
    assert told(closed_for_a_week([*EASTERS, date(2026, 5, 13)])).first_day == date(2026, 5, 10)


def test_a_quiet_period_in_the_settings_excuses_few_rows():
    table = closed_for_a_week([date(2026, 5, 13)])
    quiet = {"quietPeriods": [{"first": "2026-05-10", "last": "2026-05-16"}]}
    assert [finding.severity for finding in table.profile().findings] == ["critical"]
    assert [finding.severity for finding in table.profile(quiet).findings] == ["info"]


def test_a_table_is_not_stale_in_a_quiet_period_but_is_after_it():
    table = Table(f"FROM ({shop(200, 30)}) WHERE d < '{ago(20)}'")

    def kinds(last):
        settings = {"quietPeriods": [{"first": str(ago(20)), "last": str(last)}]}
        return [finding.kind for finding in table.profile(settings).findings]

    assert (kinds(TODAY), kinds(ago(10))) == ([], ["stale"])


def test_a_column_says_how_small_a_fault_would_have_been_found():
    result = Table(shop(450, 300, ", if(hash(n, 5) % 10 < 3, NULL, n) AS coupon")).profile()
    assert result.column("email").resolution <= 0.01 < result.column("coupon").resolution <= 0.2


def test_zeros_in_a_column_of_many_codes():
    rows = shop(450, 300, ", 10001 + (hash(n, 5) % 300)::INT AS zip_code")
    finding = told(Table(changed(rows, "zip_code", "0", FEW)))
    assert (finding.kind, finding.columns) == ("placeholder", ("zip_code",))


def test_zeros_after_a_long_decline_that_never_came_near_zero():
    mart = (
        f"SELECT DATE '{TODAY}' - k::INT AS d, if(k < 4, 0, round(5000 * exp(k / 150.0))) AS total FROM range(500) r(k)"
    )
    finding = told(Table(mart))
    assert (finding.kind, finding.first_day) == ("placeholder", ago(3))


def test_signs_turned_round_in_a_season_of_small_values():
    rows = changed(SHOP, "amount", "round(amount * (hash(order_id) % 100 + 1) / 50, 2)", "true")
    calm = changed(rows, "amount", "round(amount / 3, 2)", f"d BETWEEN '{ago(27)}' AND '{ago(21)}'")
    findings = Table(changed(calm, "amount", "-amount", FEW)).profile().findings
    assert [f.severity for f in findings if f.metric == "negativeCount"] == ["warning"]


def test_a_new_status_is_a_first_one_only_if_older_rows_have_left_it():
    rows = shop(450, 300, ", if(hash(n, 6) % 20 = 0, 'refused', 'done') AS status")
    assert told(Table(changed(rows, "status", "'x7'", FEW))).kind == "values_changed"
    fading = f"hash(order_id, 7) % 100 < 30 - 2 * (DATE '{TODAY}' - d)::INT"
    assert Table(changed(rows, "status", "'x7'", fading)).profile().findings == ()


def test_nulls_are_not_excused_by_as_many_other_rows_that_wait():
    waiting = changed(SHOP, "shipped", "NULL", f"d = '{ago(1)}' AND hash(order_id, 8) % 100 < 45")
    waiting = changed(waiting, "shipped", "d + 20", "shipped NOT NULL AND order_id % 10 = 0")
    table = Table(changed(waiting, "customer_id", "NULL", FEW))
    assert told(table).columns == ("customer_id",)


def test_a_doubled_load_among_rows_that_are_often_alike_is_dated_past_a_large_batch():
    lines = f"SELECT d, channel, hash(order_id) % if(d = '{ago(300)}', 3, 30) AS line FROM ({shop(1200, 60)})"
    batch = f"SELECT d, channel, line FROM ({lines}), range(30) WHERE d = '{ago(300)}'"
    table = Table(f"{lines} UNION ALL {batch} UNION ALL SELECT * FROM ({lines}) WHERE d >= '{ago(200)}'")
    (finding,) = (f for f in table.profile().findings if f.kind == "duplicate_rows" and f.lasting)
    assert (finding.severity, abs((finding.first_day - ago(200)).days) <= 3) == ("critical", True)


def test_codes_that_turn_into_floats_now_and_then_are_an_alarm_each_time():
    rows = shop(2200, 40, ", (500 + if(n % 4 = 0, hash(n, 5) % 3 + 10 * (n // 1500), n % 8))::TEXT AS route")
    starts = [ago(900), ago(800), ago(600)]
    months = " OR ".join(f"d BETWEEN '{start}' AND '{start + timedelta(29)}'" for start in starts)
    findings = Table(changed(rows, "route", "route || '.0'", months)).profile().findings
    assert sorted(f.first_day for f in findings if f.severity != "info" and f.columns == ("route",)) == starts


def test_names_of_weekdays_are_codes_once_they_have_come_round():
    rows = shop(1500, 40, ", dayname(d) AS day, monthname(d) AS month")
    finding = told(Table(changed(rows, "day", "left(day, 3)", f"d >= '{ago(60)}'")))
    assert (finding.kind, finding.columns, finding.first_day) == ("values_changed", ("day",), ago(60))


def test_a_year_that_is_multiplied_is_found_though_parts_of_dates_start_over():
    rows = shop(1500, 40, ", year(d) - (hash(n) % 40)::INT AS built_year, dayofyear(d) AS day")
    finding = told(Table(changed(rows, "built_year", "built_year * 100", f"d >= '{ago(60)}'")))
    assert (finding.kind, finding.columns) == ("scale_change", ("built_year",))


def test_a_drop_years_after_a_step_up_is_no_way_back():
    kept = f"if(d < '{ago(1400)}', 10, if(d >= '{ago(30)}', 35, 100))"
    findings = Table(f"SELECT * FROM ({shop(2000, 100)}) WHERE hash(order_id, 9) % 100 < {kept}").profile().findings
    (drop,) = (each for each in findings if each.severity != "info")
    assert (drop.kind, abs((drop.first_day - ago(30)).days) <= 2) == ("row_drop", True)


def test_a_fault_in_one_percent_of_the_rows_is_not_put_down_to_kinds_of_row():
    table = Table(changed(SHOP, "amount", "-amount", f"d >= '{ago(60)}' AND hash(order_id, 7) % 100 < 1"))
    assert told(table).metric == "negativeCount"


def test_a_trickle_of_another_format_is_no_alarm():
    trickle = f"d >= '{ago(150)}' AND hash(order_id, 7) % 1000 < 3"
    findings = Table(changed(SHOP, "zip", "zip[2:]", trickle)).profile().findings
    assert [(each.kind, each.severity) for each in findings] == [("format_change", "info")]


ROUNDED = changed(shop(450, 300, ", (hash(n, 2) % 1000) / 100 AS rate"), "rate", "round(rate)", f"d >= '{ago(1)}'")


def test_a_day_that_is_rounded_though_some_values_become_zero():
    table = Table(ROUNDED)
    (finding,) = (each for each in table.profile().findings if each.kind == "format_change")
    assert (finding.severity, finding.first_day, finding.seen) == ("warning", ago(1), 1)
    assert "100% of values other than 0" in finding.message
    assert finding.rows_affected == len(table.rows(finding.sql))


def test_yesterdays_fault_is_no_echo_of_one_that_has_long_gone_on():
    table = Table(f"{ROUNDED} UNION ALL SELECT * FROM ({ROUNDED}) WHERE d >= '{ago(200)}' AND order_id % 20 = 0")
    assert {each.kind for each in table.profile().findings} == {"duplicate_rows", "format_change"}


def test_a_few_exact_copies_among_rows_that_are_often_alike_but_for_their_ids():
    lines = f"SELECT order_id, d, channel, hash(order_id) % 100 AS line FROM ({shop(1200, 100)})"
    table = Table(f"{lines} UNION ALL SELECT * FROM ({lines}) WHERE {FEW}")
    finding = told(table)
    assert (finding.kind, abs((finding.first_day - ago(20)).days) <= 1) == ("duplicate_rows", True)
    assert finding.rows_affected == table.rows("SELECT count(*) - count(DISTINCT order_id) FROM t")[0][0]


def test_a_large_store_among_many_small_ones_that_stops():
    table = Table(shop(450, 60, ", if(n % 2 = 0, hash(n, 3) % 10, hash(n, 3) % 400)::INT AS store_id"))
    table.db.execute(f"DELETE FROM t WHERE store_id = 7 AND d >= '{ago(30)}'")
    assert told(table).segment == Segment(column="store_id", values=(7,))


def test_a_store_that_had_lately_grown_busy_and_stops_sets_off_the_search():
    store = f"if(n % 8 = 0 AND d >= '{ago(36)}' OR n % 3000 = 0, 999, hash(n, 3) % 100)::INT AS store_id"
    table = Table(f"SELECT * REPLACE ({store}) FROM ({shop(450, 60, ', n, 0 AS store_id')})")
    table.db.execute(f"DELETE FROM t WHERE store_id = 999 AND d >= '{ago(9)}'")
    table.profile()
    assert any('AS "seen"' in text for text in table.sent)


@pytest.mark.parametrize("factor", [100, 0.01])
def test_the_years_after_a_wrong_unit_are_sound_though_the_first_year_had_it_too(factor):
    table = Table(rows(end=TODAY, changes=f"amount * if(year(d) IN (2017, 2023), {factor}, 1) AS amount"))
    found = {(f.kind, str(f.first_day), str(f.last_day)) for f in table.profile().findings}
    assert found == {("scale_change", f"{year}-01-01", f"{year}-12-31") for year in (2017, 2023)}


def test_a_unit_that_goes_wrong_again_in_all_rows_is_told_with_its_own_factor():
    table = Table(rows(end=TODAY, changes="amount / if(year(d) = 2022 OR year(d) > 2023, 100, 1) AS amount"))
    messages = [each.message for each in table.profile().findings]
    assert len(messages) == 2 and all("about 100 times too small" in each for each in messages), messages


def test_cases_that_are_still_open_after_months_are_the_tail_of_the_usual_wait():
    wait = "(hash(n * 3) % if(n % 40 = 0, 300, 60))::INT"
    cases = f"SELECT d, order_id, region, d + wait AS closed FROM ({shop(1500, 15, f', {wait} AS wait')})"
    table = Table(changed(cases, "closed", "NULL", f"closed > '{TODAY}'"))
    assert table.profile().findings == ()


def test_an_outage_that_began_with_a_trickle_is_told_once():
    trickle = f"d >= '{ago(260)}' AND hash(order_id, 7) % 500 = 0"
    finding = told(Table(changed(shop(900, 150), "amount", "NULL", f"{trickle} OR d >= '{ago(200)}'")))
    assert (finding.severity, finding.first_day) == ("critical", ago(200))


def test_a_unit_that_changes_at_the_foot_of_a_sawtooth():
    days = f"SELECT DATE '{TODAY}' - k::INT AS d, day(d) AS day FROM range(3000) r(k)"
    finding = told(Table(changed(days, "day", "day * 100", "year(d) = 2022")))
    assert (finding.kind, finding.year) == ("scale_change", 2022)


@pytest.mark.parametrize(
    ("value", "kind"), [("'north'", "frozen"), ("replace(region, 'south', 'north')", "values_changed")]
)
def test_a_code_and_its_name_that_break_together_do_not_explain_each_other_away(value, kind):
    rows = changed(shop(1200, 40), "region", value, f"d >= '{ago(150)}'")
    findings = Table(f"SELECT *, upper(region) AS region_name FROM ({rows})").profile().findings
    assert [(each.kind, each.columns) for each in findings] == [(kind, ("region", "region_name"))]


def test_a_column_that_is_broken_when_the_rows_come_back_after_an_outage():
    rows = f"SELECT * FROM ({shop(1500, 40)}) WHERE d NOT BETWEEN '{ago(500)}' AND '{ago(401)}'"
    findings = Table(changed(rows, "region", "'north'", f"d BETWEEN '{ago(400)}' AND '{ago(300)}'")).profile().findings
    assert {each.kind: each.first_day for each in findings} == {"row_drop": ago(500), "frozen": ago(400)}
