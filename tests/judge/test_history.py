"""Changes between runs."""

import random
from datetime import date, timedelta

import pytest

from tests.tables import Table, by_year, flags
from year_profiler.judge.by_run import KEPT_RUNS

COLUMNS = "100 + hash(y, i) % 50 AS x, 'c' || hash(i, y) % 5 AS code, hash(y, i, 1) % 900 AS customer_id"


def after(statement):
    table = Table(by_year(COLUMNS))
    table.profile()
    table.db.execute(statement)
    return table, table.profile()


def test_a_backfill_of_several_years_is_one_finding():
    table, result = after(
        "INSERT INTO t SELECT * REPLACE (id + 5000 AS id) FROM t WHERE year(d) < 2018 AND id % 10 = 0"
    )
    assert flags(result) == [("history_changed", [], 2015)]
    (finding,) = result.findings
    assert (finding.through_year, finding.rows_affected, finding.severity) == (2017, 300, "warning")
    assert sum(rows for *_, rows in table.rows(finding.sql)) == 3300
    assert [gone.id for gone in table.profile().gone_findings] == [finding.id]


@pytest.mark.parametrize(
    ("change", "columns"),
    [("x = x + 10", ["x"]), ("x = NULL, code = NULL", ["x", "code"]), ("code = 'c1'", ["code"])],
)
def test_restated_values_are_one_finding(change, columns):
    table, result = after(f"UPDATE t SET {change} WHERE year(d) = 2017 AND id % 10 = 0")
    assert flags(result) == [("history_changed", columns, 2017)] + [("null_spike", columns, 2017)] * ("NULL" in change)
    assert len(table.rows(result.findings[0].sql)) == 1000


def test_a_restatement_shows_in_a_snapshot_without_values():
    table = Table(by_year(COLUMNS))
    table.profile(snapshot_holds_values=False)
    table.db.execute("UPDATE t SET x = x + 10 WHERE year(d) = 2017")
    assert flags(table.profile(snapshot_holds_values=False)) == [("history_changed", ["x"], 2017)]


def test_a_purged_year_is_critical():
    (finding,) = after("DELETE FROM t WHERE year(d) = 2015")[1].findings
    assert (finding.kind, finding.year, finding.severity) == ("history_changed", 2015, "critical")


def test_a_last_year_in_the_past_may_grow_but_not_shrink():
    late_rows = "SELECT * REPLACE (id + 5000 AS id, x + 100 AS x) FROM t WHERE year(d) = 2021 AND id % 10 = 0"
    assert flags(after(f"INSERT INTO t {late_rows}")[1]) == []
    assert flags(after("DELETE FROM t WHERE year(d) = 2021")[1]) == [("history_changed", [], 2021)]


def test_one_deleted_row_does_not_hide_a_restatement():
    _, result = after("DELETE FROM t WHERE id = 2017000001; UPDATE t SET x = x * 1.2 WHERE year(d) = 2017")
    assert flags(result) == [("history_changed", ["x"], 2017), ("history_changed", [], 2017)]


def test_accepting_one_change_does_not_hide_the_next():
    table, result = after("DELETE FROM t WHERE id = 2017000001")
    table.db.execute("DELETE FROM t WHERE year(d) = 2017 AND id % 5 = 0")
    settings = {"accepted": [{"id": result.findings[0].id, "note": "A test row"}]}
    assert flags(table.profile(settings)) == [("history_changed", [], 2017)]


def test_another_time_zone_or_window_is_no_change():
    table = Table(f"SELECT * REPLACE (d::TIMESTAMPTZ AS d) FROM ({by_year(COLUMNS, first=2020)})")
    table.profile()
    assert flags(table.profile({"timeZone": "America/Lima"})) == []
    assert flags(table.profile({"timeZone": "America/Lima", "maxYears": 4})) == []


class Weekly:
    """A table that is loaded up to each Monday, with rows that arrive up to a week late."""

    def __init__(self, first_year, every=1):
        self._dice, self._every, self._week = random.Random(first_year), every, 0
        self.day = date(2026, 3, 2)
        self.table = Table(
            f"FROM ({by_year(COLUMNS, [3000] * (2027 - first_year), first_year)}) WHERE d < '{self.day}'"
        )

    def run(self, rows=None, values="100 + hash(i) % 50, 'c' || i % 5, hash(i, {week}) % (900 + 5 * {week})"):
        self._week += 1
        self.day += timedelta(weeks=1)
        if rows is None:
            rows = round(self._dice.uniform(30, 90) * 1.004**self._week) * self._every * (self._week % self._every == 0)
        day, key = f"DATE '{self.day}' - (i % {7 * self._every + 7})::INT", f"2030000000 + {self._week} * 10000 + i"
        self.table.db.execute(
            f"INSERT INTO t SELECT {day}, {key}, {values.format(week=self._week)} FROM range({rows}) r(i)"
        )
        return [finding for finding in self.table.profile(today=self.day).findings if finding.kind == "history_changed"]


@pytest.mark.parametrize(("first_year", "every"), [(2021, 1), (2026, 1), (2025, 4)], ids=["old", "young", "monthly"])
@pytest.mark.slow
def test_a_year_of_weekly_runs_on_a_healthy_table_is_quiet(first_year, every):
    weekly = Weekly(first_year, every)
    assert [finding.message for _ in range(52) for finding in weekly.run()] == []
    assert len(weekly.table.snapshot.runs) == KEPT_RUNS


def test_a_jump_in_rows_counts_from_the_fourth_run():
    early, late = Weekly(2022), Weekly(2022)
    assert [early.run(), early.run(), early.run(rows=2000)] == [[], [], []]
    assert [late.run(), late.run(), late.run()] == [[], [], []]
    (finding,) = late.run(rows=2000)
    assert (finding.year, finding.columns, finding.metric, finding.rows_affected) == (None, (), "rowCount", 2000)
    assert sum(rows for *_, rows in late.table.rows(finding.sql)) == finding.seen
    assert late.run() == []


@pytest.mark.parametrize(
    ("change", "column", "metric"),
    [("x = NULL", "x", "nullProportion"), ("customer_id = id", "customer_id", "distinctCount")],
)
def test_a_jump_in_a_column(change, column, metric):
    weekly = Weekly(2025)
    assert [weekly.run() for _ in range(4)] == [[]] * 4
    weekly.table.db.execute(f"UPDATE t SET {change} WHERE year(d) = 2026")
    assert [(finding.year, finding.columns, finding.metric) for finding in weekly.run()] == [(None, (column,), metric)]


def test_a_move_of_under_100_rows_is_quiet():
    table = Table(by_year(COLUMNS, counts=[200], first=2026))
    for _ in range(4):
        table.profile()
    table.db.execute("UPDATE t SET x = NULL WHERE id % 4 = 0")
    assert flags(table.profile()) == []


def changes(result):
    return [(f.severity, f.status, f.rows_affected) for f in result.findings if f.kind == "history_changed"]


@pytest.mark.matrix
@pytest.mark.parametrize("holds_values", [True, False], ids=["state folder", "catalog"])
@pytest.mark.parametrize(("tenths", "severity"), [(3, "critical"), (1, "warning")])
def test_lost_rows_stay_a_finding_until_they_return(tenths, severity, holds_values):
    table, lost = Table(by_year(COLUMNS)), 100 * tenths

    def run(statement="SELECT 1"):
        table.db.execute(statement)
        return table.profile(snapshot_holds_values=holds_values)

    run("CREATE TABLE backup AS FROM t")
    first = run(f"DELETE FROM t WHERE year(d) = 2017 AND id % 10 < {tenths}")
    assert (changes(first), changes(run())) == ([(severity, "new", lost)], [(severity, "ongoing", lost)])
    assert changes(run("DELETE FROM t WHERE id = 2017000009")) == [(severity, "ongoing", lost + 1)]
    assert changes(run("INSERT INTO t FROM backup WHERE id IN (2017000010, 2017000020)")) == [
        (severity, "ongoing", lost - 1)
    ]
    mended = run("INSERT INTO t FROM backup ANTI JOIN t USING (id)")
    assert (changes(mended), {each.id for each in mended.gone_findings}) == ([], {each.id for each in first.findings})


def test_an_accepted_loss_is_over():
    table, result = after("DELETE FROM t WHERE year(d) = 2017 AND id % 10 < 3")
    settings = {"accepted": [{"id": result.findings[0].id, "note": "Test orders"}]}
    assert [changes(table.profile(settings)) for _ in range(2)] == [[], []]


def test_a_backfill_of_one_year_does_not_hide_a_loss_in_another():
    table, result = after(
        "DELETE FROM t WHERE year(d) = 2016 AND id % 10 < 3;"
        "INSERT INTO t SELECT * REPLACE (id + 5000 AS id) FROM t WHERE year(d) = 2019 AND id % 10 < 4"
    )
    assert (changes(result), changes(table.profile())) == ([("critical", "new", 700)], [("critical", "ongoing", 300)])


def test_wiped_values_stay_a_finding_through_a_small_change():
    table, result = after("UPDATE t SET x = NULL WHERE year(d) = 2017 AND id % 2 = 0")
    (wiped,) = (each.id for each in result.findings if each.kind == "history_changed")
    table.db.execute("UPDATE t SET x = 120 WHERE year(d) = 2017 AND id % 50 = 0")
    assert wiped in [each.id for each in table.profile().findings]
    assert wiped in [each.id for each in table.fill(by_year(COLUMNS)).profile().gone_findings]
