"""A stopped load is told after the second one that is missed, and a slow or bursty table is left alone."""

from datetime import datetime, timedelta, timezone

import pytest

from tests.tables import Table
from year_profiler.errors import SettingsError
from year_profiler.settings import parse_settings

NOW = datetime(2026, 6, 17, 14, 20, tzinfo=timezone.utc)  # a Wednesday
HOUR, DAY = timedelta(hours=1), timedelta(1)
BEATS = {
    "hourly": "date_trunc('hour', d) + INTERVAL 65 MINUTE",
    "nightly": "date_trunc('day', d) + INTERVAL 26 HOUR + to_minutes(hour(d) * 5)",
    "weekly": "date_trunc('week', d) + INTERVAL 171 HOUR",
}
OFFICE_HOURS = "hour(d) BETWEEN 8 AND 17 AND isodow(d) < 6"
BURSTS = "hash(date_trunc('hour', d)) % 9 = 0"


@pytest.fixture(autouse=True)
def _machine_in_utc(monkeypatch):
    monkeypatch.setattr("year_profiler.judge.clock.machine_zone", lambda _: timezone.utc)


def events(beat, until, *, where="TRUE", load_column=True, changes="d AS d"):
    """A row every six minutes, as far as the loads up to `until` have brought them."""
    return f"""SELECT * {"" if load_column else "EXCLUDE (loaded_at)"} REPLACE ({changes}) FROM (
        SELECT i AS id, TIMESTAMP '2026-02-02' + to_minutes(6 * i + 1) AS d, {BEATS[beat]} AS loaded_at,
               hash(i) % 90 AS n FROM range(40000) r(i)) WHERE loaded_at <= '{until:%F %T}' AND {where}"""


def alarms(result):
    assert result.status in ("profiled", "unchanged"), result.skips
    return [finding.kind for finding in result.findings if finding.severity != "info"]


@pytest.mark.parametrize(
    ("beat", "stopped", "told"),
    [
        ("hourly", 0 * HOUR, []),
        ("hourly", 1 * HOUR, []),
        ("hourly", 3 * HOUR, ["stale"]),
        ("nightly", 0 * DAY, []),
        ("nightly", 1 * DAY, []),
        ("nightly", 2 * DAY, ["stale"]),
        ("weekly", 0 * DAY, []),
        ("weekly", 7 * DAY, []),
        ("weekly", 14 * DAY, ["stale"]),
    ],
)
def test_a_load_column_tells_the_beat_on_a_first_run(beat, stopped, told):
    assert alarms(Table(events(beat, NOW - stopped)).profile(now=NOW)) == told


def test_the_sentence_names_the_minute_and_its_query_runs():
    table = Table(events("hourly", NOW - 5 * HOUR))
    (finding,) = table.profile(now=NOW).findings

    assert finding.message.startswith("No rows have come since 09:06 on 17 June 2026, and by the table's own rhythm")
    assert (finding.severity, finding.first_day) == ("critical", NOW.date())
    assert table.rows(finding.sql)[-1] == (20260617, 90)


@pytest.mark.matrix
@pytest.mark.parametrize("load_column", [True, False])
@pytest.mark.parametrize(
    ("beat", "where", "step"),
    [
        ("nightly", "TRUE", 17 * HOUR),
        ("weekly", "TRUE", 29 * HOUR),
        ("hourly", OFFICE_HOURS, 13 * HOUR),
        ("hourly", BURSTS, 11 * HOUR),
    ],
)
def test_sound_tables_stay_quiet_at_any_hour(beat, where, step, load_column):
    table = Table("SELECT 1")
    for now in (NOW + place * step for place in range(14)):
        table.fill(events(beat, now, where=where, load_column=load_column))
        assert [each.message for each in table.profile({"ignoreExpectations": ["*"]}, now=now).findings] == []


@pytest.mark.parametrize(
    ("beat", "step", "quiet", "overdue"),
    [
        ("hourly", HOUR, 1 * HOUR, 4 * HOUR),
        ("hourly", DAY, 1 * HOUR, 6 * HOUR),
        ("nightly", DAY, 1 * DAY, 2 * DAY),
    ],
)
def test_with_no_load_column_earlier_runs_tell_the_beat(beat, step, quiet, overdue):
    table = Table("SELECT 1")
    for now in (NOW - place * step for place in range(8, 4, -1)):
        assert alarms(table.fill(events(beat, now, load_column=False)).profile(now=now)) == []
    known = table.snapshot

    for stopped, told in ((quiet, []), (overdue, ["stale"])):
        table.snapshot = known
        assert alarms(table.fill(events(beat, NOW - stopped, load_column=False)).profile(now=NOW)) == told


def test_a_table_of_days_that_daily_runs_have_seen_is_stale_after_its_second_missed_day():
    def days(until):
        return f"SELECT DATE '2026-01-05' + (i // 40)::INT AS d, i FROM range(9000) r(i) WHERE d < '{until:%F}'"

    table = Table("SELECT 1")
    for now in (NOW - place * DAY for place in range(3, -1, -1)):
        table.fill(days(now)).profile(now=now)

    assert [alarms(table.profile(now=NOW + missed * DAY)) for missed in (1, 2)] == [[], ["stale"]]


def test_a_clock_in_another_zone_is_no_lag_once_the_zone_is_set_or_the_clock_was_seen_to_move():
    def at(now):
        return events("hourly", now - 7 * HOUR)

    assert alarms(Table(at(NOW)).profile({"timeZone": "America/Los_Angeles"}, now=NOW)) == []
    table = Table(at(NOW - DAY))
    table.profile(now=NOW - DAY)
    assert alarms(table.fill(at(NOW)).profile(now=NOW)) == []
    assert alarms(table.profile(now=NOW + 4 * HOUR)) == ["stale"]


def test_zoned_timestamps_are_judged_by_the_real_time_in_any_zone():
    def zoned(until):
        return events("hourly", until, changes="d::TIMESTAMPTZ AS d, loaded_at::TIMESTAMPTZ AS loaded_at")

    tokyo = {"timeZone": "Asia/Tokyo"}
    assert alarms(Table(zoned(NOW)).profile(tokyo, now=NOW)) == []
    (finding,) = Table(zoned(NOW - 4 * HOUR)).profile(tokyo, now=NOW).findings
    assert "since 19:06 on 17 June 2026" in finding.message


@pytest.mark.parametrize(("deadline", "told"), [("2h", ["stale"]), ("1d", [])])
def test_a_deadline_takes_the_place_of_the_rhythm(deadline, told):
    result = Table(events("nightly", NOW)).profile({"tables": {"t": {"freshWithin": deadline}}}, now=NOW)

    assert alarms(result) == told
    assert all(finding.message.endswith("and freshWithin allows 2 hours.") for finding in result.findings)
    assert alarms(Table(events("hourly", NOW - 9 * DAY)).profile({"freshWithin": "2w"}, now=NOW)) == []


@pytest.mark.parametrize(
    ("changes", "where", "deadline", "since"),
    [
        ("d AS d", "d > '2026-06-01'", "2h", "08:56 on 17 June 2026"),
        ("d::DATE AS d", "d BETWEEN '2026-06-01' AND '2026-06-15 12:00'", "1d", "15 June 2026"),
        ("DATE '2026-06-15' AS d", "TRUE", "1d", "15 June 2026"),
    ],
    ids=["timestamps", "dates", "one date for all rows"],
)
def test_a_deadline_holds_for_a_table_that_is_too_young_to_have_a_rhythm(changes, where, deadline, since):
    table = Table(events("hourly", NOW - 5 * HOUR, where=where, changes=changes, load_column=False))
    assert alarms(table.profile(now=NOW)) == alarms(table.profile({"freshWithin": "3d"}, now=NOW)) == []
    (finding,) = table.profile({"freshWithin": deadline}, now=NOW).findings

    assert finding.message.startswith(f"No rows have come since {since}, and freshWithin allows")
    assert table.rows(finding.sql)


def test_a_load_that_stops_at_the_hour_of_the_daily_runs_is_told_on_the_second_day():
    table = Table("SELECT 1")
    for now in (NOW - place * DAY for place in range(4, -1, -1)):
        table.fill(events("hourly", now, load_column=False)).profile(now=now)

    assert [alarms(table.profile(now=NOW + missed * DAY)) for missed in (1, 2)] == [[], ["stale"]]


@pytest.mark.parametrize("deadline", ["soon", 2, "0h", "-1h", "99999w"])
def test_a_deadline_that_is_no_time_is_refused(deadline):
    with pytest.raises(SettingsError, match="such as 90m, 2h"):
        parse_settings({"freshWithin": deadline})


@pytest.mark.parametrize("where", ["TRUE", OFFICE_HOURS])
def test_six_missing_hours_are_a_row_drop(where):
    gap = "d NOT BETWEEN '2026-06-10 09:30' AND '2026-06-10 15:30'"
    table = Table(events("hourly", NOW, where=f"{where} AND {gap}"))
    (finding,) = table.profile(now=NOW).findings

    assert (finding.kind, finding.severity, str(finding.first_day)) == ("row_drop", "warning", "2026-06-10")
    assert finding.message.startswith("There are no rows from 10:00 to 15:00 on 10 June 2026")
    assert {9, 15} == {hour for _, hour, _ in table.rows(finding.sql)} & set(range(9, 16))


@pytest.mark.parametrize(
    ("where", "changes"),
    [
        ("NOT (hash(d::DATE) % 6 = 0 AND hour(d) BETWEEN 3 AND 8)", "d AS d"),
        ("NOT (isodow(d) = 7 AND hour(d) < 7)", "d AS d"),
        ("TRUE", "if(d::DATE = '2026-06-10', d::DATE, d) AS d"),
    ],
    ids=["a habit", "weekly maintenance", "times that were cut off"],
)
def test_hours_that_are_often_empty_or_whose_rows_are_there_are_no_drop(where, changes):
    result = Table(events("hourly", NOW, where=where, changes=changes)).profile(now=NOW)
    assert [finding.message for finding in result.findings if finding.kind == "row_drop"] == []


def test_lost_days_are_told_once():
    result = Table(events("hourly", NOW, where="d NOT BETWEEN '2026-06-02 12:00' AND '2026-06-09 03:00'")).profile(
        now=NOW
    )
    assert alarms(result) == ["row_drop"]
