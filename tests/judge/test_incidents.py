"""Faults inside a year: each is one finding, with its days, its segment and a query for its rows."""

from datetime import date, timedelta

import pytest

from tests.judge.shop import ago, changed, shop
from tests.tables import TODAY, Table
from year_profiler.records.findings import Segment

SEPTEMBER, MARCH = date(2025, 9, 1), (date(2026, 3, 1), date(2026, 3, 31))
PHONE = Segment(column="channel", values=("phone",))
NULL, CENTS = "UPDATE t SET email = NULL WHERE {hit}", "UPDATE t SET amount = amount * 100 WHERE {hit}"
DELETE = "DELETE FROM t WHERE {hit}"
RELOAD = "INSERT INTO t SELECT * REPLACE (order_id + 1000000 AS order_id) FROM t WHERE {hit}"
# Each with the days of history, the statement, the kinds it may be called, and its days and segment.
NULLS = {"null_spike", "stops_filled"}
INCIDENTS = {
    "null for the last three weeks": (3650, NULL, NULLS, ago(21), None, None),
    "null for two months": (3650, NULL, NULLS, date(2025, 10, 1), date(2025, 11, 30), None),
    "null in one channel for four years": (3650, NULL, NULLS, date(2022, 6, 14), None, PHONE),
    "one channel in cents for five years": (3650, CENTS, {"scale_change"}, date(2021, 6, 15), None, PHONE),
    "cents for two weeks": (3650, CENTS, {"scale_change"}, ago(60), ago(47), None),
    "a loader that stopped five weeks ago": (3650, DELETE, {"stale"}, ago(35), None, None),
    "three weeks of rows lost": (3650, DELETE, {"row_drop"}, ago(70), ago(50), None),
    "a month loaded twice under new ids": (3650, RELOAD, {"duplicate_rows"}, *MARCH, None),
    "one feed stopped since September": (3650, DELETE, {"row_drop"}, SEPTEMBER, None, PHONE),
    "null for four months in an 18-month table": (547, NULL, NULLS, ago(122), None, None),
}
OTHER_KINDS = {
    "blank_spike": "email = ''",
    "placeholder": "amount = -999",
    "level_shift": "amount = -amount",
    "values_changed": "region = upper(region[1])",
    "format_change": "email = email[1:6]",
    "frozen": "region = 'north'",
    "out_of_order": "shipped = d - 9",
}


def where(first, last=None, segment=None):
    return f"d BETWEEN '{first}' AND '{last or TODAY}'" + (" AND channel = 'phone'" if segment else "")


def only_finding(result):
    assert len(result.findings) == 1, [finding.message for finding in result.findings]
    return result.findings[0]


def is_near(day, truth):
    """A weekend has so few rows that a start in it can be a day or two out."""
    return day == truth or (day and truth and abs((day - truth).days) <= 2)


@pytest.mark.matrix
@pytest.mark.parametrize("incident", INCIDENTS)
def test_an_incident_is_one_finding_with_its_days_and_segment(incident):
    history, statement, kinds, first, last, segment = INCIDENTS[incident]
    table, hit = Table(shop(history)), where(first, last, segment)
    ((wrong,),) = table.rows(f"SELECT count(*) FROM t WHERE {hit}")
    table.db.execute(statement.format(hit=hit))
    finding = only_finding(table.profile())
    assert (finding.kind in kinds, finding.severity != "info", finding.segment) == (True, True, segment), finding
    assert is_near(finding.first_day, first) and is_near(finding.last_day, last), finding.message
    assert segment is None or "channel is 'phone'" in finding.message
    if statement != DELETE:
        assert len(table.rows(finding.sql)) == pytest.approx(wrong, rel=0.02)


@pytest.mark.matrix
@pytest.mark.parametrize("kind", OTHER_KINDS)
def test_every_kind_that_can_begin_on_a_day_is_found_within_two_weeks(kind):
    table = Table(shop(800))
    table.db.execute(f"UPDATE t SET {OTHER_KINDS[kind]} WHERE d >= '{ago(12)}'")
    finding = only_finding(table.profile())
    assert (finding.kind, finding.first_day, finding.last_day) == (kind, ago(12), None)


def test_null_that_turns_into_zero_is_a_placeholder():
    healthy = shop(800, more=", if(n % 4 = 0, NULL, 1 + n % 37 / 2) AS discount")
    finding = only_finding(Table(changed(healthy, "discount", "coalesce(discount, 0)", where(ago(20)))).profile())
    assert (finding.kind, finding.first_day) == ("placeholder", ago(20))
    assert "0 in place of null" in finding.message


def test_a_timestamp_that_moves_to_another_time_zone():
    healthy = shop(800, more=", d + to_minutes(540 + (hash(n) % 480)::INT) AS paid_at")
    finding = only_finding(Table(changed(healthy, "paid_at", "paid_at - INTERVAL 8 HOUR", where(ago(40)))).profile())
    assert (finding.columns, finding.first_day) == (("paid_at",), ago(40))
    assert "8 hours earlier" in finding.message


@pytest.mark.matrix
@pytest.mark.parametrize(("history", "per_day"), [(3650, 90), (1200, 12), (547, 300), (120, 60)])
def test_weekends_holidays_month_ends_a_peak_and_a_part_day_are_normal(history, per_day):
    assert Table(shop(history, per_day)).profile().findings == ()


def test_a_few_months_of_history_are_judged_by_their_days():
    assert only_finding(Table(changed(shop(120), "email", "NULL", where(ago(10)))).profile()).first_day == ago(10)


def test_a_table_dated_by_month_is_judged_by_month():
    monthly = (
        f"SELECT * REPLACE (date_trunc('month', d)::DATE AS d) FROM (SELECT * EXCLUDE shipped FROM ({shop(2500, 20)}))"
    )
    finding = only_finding(Table(changed(monthly, "amount", "amount * 100", where(*MARCH))).profile())
    assert (finding.kind, finding.first_day, finding.last_day) == ("scale_change", *MARCH)


def test_what_is_still_broken_ranks_first_and_a_short_episode_long_ago_is_info():
    query = changed(shop(2000), "email", "NULL", where(date(2022, 5, 2), date(2022, 5, 3)))
    query = changed(query, "amount", "amount * 100", where(ago(60), ago(40)))
    findings = Table(changed(query, "region", "upper(region[1])", where(ago(15)))).profile().findings
    assert [(finding.columns, finding.severity) for finding in findings] == [
        (("region",), "warning"),
        (("amount",), "critical"),
        (("email",), "info"),
    ]


def test_two_faults_in_one_year_stay_two_findings():
    query = changed(shop(2000), "email", "NULL", where(date(2025, 2, 3), date(2025, 7, 31)))
    findings = Table(changed(query, "region", "NULL", where(SEPTEMBER, date(2025, 12, 19)))).profile().findings
    assert {(finding.columns, finding.first_day.month) for finding in findings} == {(("email",), 2), (("region",), 9)}


def test_a_sensitive_column_is_never_a_segment():
    query = changed(shop(800), "email", "NULL", f"{where(ago(40))} AND channel = 'web'")
    table = Table(query)
    result = table.profile(sensitive_columns=("channel",))
    assert only_finding(result).segment is None
    assert "web" not in result.model_dump_json() + table.snapshot.model_dump_json()
    assert only_finding(Table(query).profile()).segment


@pytest.mark.parametrize("remembers", [True, False])
def test_an_accepted_finding_stays_accepted_when_its_start_moves_into_another_year(remembers):
    table = Table(changed(shop(2000), "email", "NULL", where(date(2025, 1, 6))))
    accepted = only_finding(table.profile())
    table.db.execute(NULL.format(hit=where(date(2024, 11, 25))))
    table.snapshot = table.snapshot if remembers else None
    result = table.profile({"accepted": [{"id": accepted.id, "note": "No longer collected."}]})
    assert [finding.id for finding in result.accepted_findings] == [accepted.id]
    # A run that remembers the last one rightly tells that closed years were rewritten.
    assert [finding.kind for finding in result.findings] == ["history_changed"] * remembers


def test_an_unchanged_table_goes_stale_and_one_that_stopped_long_ago_is_dormant():
    table = Table(shop(800))
    assert table.profile().findings == ()
    finding = only_finding(table.profile(today=TODAY + timedelta(14)))
    assert (finding.kind, finding.first_day) == ("stale", TODAY + timedelta(1))
    retired = Table(shop(800)).profile(today=TODAY + timedelta(500))
    assert (retired.dormant, retired.findings) == (True, ())


def test_a_segment_that_the_budget_left_unnamed_is_named_by_the_next_run():
    table = Table(changed(shop(800), "email", "NULL", f"{where(ago(40))} AND channel = 'web'"))
    first = table.profile({"budget": {"maxScans": 3}})
    assert only_finding(first).segment is None
    assert [skip.reason for skip in first.skips if not skip.column] == ["not_learned", "not_explained"]
    later = only_finding(table.profile())
    assert (later.id, later.segment.values) == (first.findings[0].id, ("web",))
