"""Scans that are spared: unchanged tables, recent years, the size guard, the budget and the dry run."""

from datetime import date, timedelta

import pytest

from tests.tables import TODAY, Table, by_year, flags
from year_profiler.pipeline import Run
from year_profiler.records.job import Job, Sample
from year_profiler.settings import parse_settings

FAULTY = by_year(
    "if(y = 2022 AND i < 400, NULL, hash(y, i) % 500) AS x, if(y = 2021, 'a', 'c' || i % 5) AS c", first=2020
)
FLAGS = [("null_spike", ["x"], 2022), ("frozen", ["c"], 2021)]


class Tokened(Table):
    """With a change token that the test moves."""

    token = "1"

    def __init__(self, query):
        super().__init__(query)
        inspect = self.warehouse.inspect
        self.warehouse.inspect = lambda path: inspect(path).replace(change_token=self.token)


@pytest.mark.parametrize("holds_values", [True, False])
def test_an_unchanged_table_is_not_scanned(holds_values):
    table = Tokened(FAULTY)
    first, stored = table.profile(snapshot_holds_values=holds_values), table.snapshot
    second = table.profile(snapshot_holds_values=holds_values, today=TODAY + timedelta(7))
    assert (first.cost.scans, second.cost.scans, second.status) == (3, 0, "unchanged")
    assert flags(first) == flags(second) == FLAGS
    assert [finding.sql for finding in first.findings] == [finding.sql for finding in second.findings]
    assert first.recommended_tests == second.recommended_tests
    # Only the first week's wait is noted, which tells how the table is loaded.
    waited = table.snapshot
    table.profile(snapshot_holds_values=holds_values, today=TODAY + timedelta(14))
    assert (waited.repeats(stored), table.snapshot.repeats(waited)) == (False, True)


@pytest.mark.matrix
@pytest.mark.parametrize(
    ("settings", "token", "holds_values", "scans"),
    [
        ({"sensitivity": "low"}, "1", True, 0),
        ({"sensitivity": "low"}, "1", False, 0),
        ({}, "2", True, 3),
        ({}, None, True, 3),
        ({"skipUnchanged": False}, "1", True, 3),
        ({"sensitiveColumns": "c"}, "1", True, 3),
    ],
)
def test_what_brings_a_scan_back(settings, token, holds_values, scans):
    table = Tokened(FAULTY)
    table.profile(snapshot_holds_values=holds_values)
    table.token = token
    assert table.profile(settings, snapshot_holds_values=holds_values).cost.scans == scans


@pytest.mark.parametrize("holds_values", [True, False])
def test_recent_years_between_full_passes(holds_values):
    table, settings = Tokened(FAULTY), {"recentYears": 2, "fullPassDays": 30}

    def run(days):
        return table.profile(settings, today=TODAY + timedelta(days), snapshot_holds_values=holds_values)

    run(0)
    table.db.execute("DELETE FROM t WHERE year(d) IN (2020, 2026) AND id % 10 = 0")
    table.token = "2"
    recent = run(7)
    assert [(year.row_count, (year.measured_on - TODAY).days) for year in recent.years] == [
        *[(1000, 0)] * 5,
        (1000, 7),
        (900, 7),
    ]
    assert flags(recent) == [("history_changed", [], 2026), *FLAGS]
    total = recent.column("x").all_years
    assert (recent.row_count, total.null_count, total.distinct_count) == (6900, 400, pytest.approx(500, rel=0.02))
    assert "distinctCount" in total.estimated
    assert run(14).status == "unchanged"
    # The token is as it was, but the older years haven't been read since it moved.
    assert ("history_changed", [], 2020) in flags(run(30))
    assert run(70).status == "unchanged"


def test_the_size_guard():
    table = Table(by_year())
    result = table.profile({"maxRows": 5000})
    assert (result.row_count, result.from_day, result.column("x").all_years.rows) == (7000, date(2017, 1, 1), 5000)
    assert table.profile({"maxRows": 5000, "tables": {"t": {"maxRows": 7000}}}).from_day is None


def test_dynamic_sampling_applies_only_above_the_size_guard():
    table, tiers = Table(by_year()), ((1000, Sample(percent=50)), (10**6, Sample(percent=10)))
    assert table.profile(dynamic_sampling=tiers).sample_percent is None
    result = table.profile({"maxRows": 5000}, dynamic_sampling=tiers)
    assert (result.sample_percent, result.estimated) == (50, ("rowCount",))
    assert result.row_count == pytest.approx(7000, rel=0.1)


IN_ONE_REGION = by_year(
    "'r' || hash(y, i, 1) % 4 AS region, if(d >= '2025-03-14' AND region = 'r1', NULL, hash(y, i) % 500) AS x",
    counts=(4000,) * 6,
    first=2020,
)
YEAR_END = date(2026, 1, 1)


def test_a_finding_costs_a_search_once_and_a_recount_while_its_rows_change():
    table = Table(IN_ONE_REGION.replace("NULL", "hash(y, i) % 500"))
    healthy = table.profile(today=YEAR_END)
    assert (healthy.findings, healthy.cost.scans) == ((), 3)
    table.fill(IN_ONE_REGION)
    for status, scans in (("new", 5), ("ongoing", 3), ("ongoing", 4)):
        if scans == 4:
            table.db.execute("DELETE FROM t WHERE d = '2025-12-01' AND region = 'r1'")
        result = table.profile(today=YEAR_END)
        finding = result.findings[0]
        assert (finding.status, finding.segment.values, result.cost.scans) == (status, ("r1",), scans)
        assert finding.rows_affected == len(table.rows(finding.sql))


def test_a_fault_in_all_rows_has_no_segment_to_look_for():
    result = Table(IN_ONE_REGION.replace("AND region = 'r1'", "")).profile(today=YEAR_END)
    assert ([finding.segment for finding in result.findings], result.cost.scans) == ([None], 3)


def test_a_token_that_grants_can_outlive_holds_only_until_a_full_pass_is_due(monkeypatch):
    table = Tokened(FAULTY)
    monkeypatch.setattr(table.warehouse.engine, "tokens_expire", True)
    statuses = [table.profile(today=TODAY + timedelta(days)).status for days in (0, 29, 30, 59)]
    assert statuses == ["profiled", "unchanged", "profiled", "unchanged"]


def test_a_finding_stands_without_its_segment_where_the_budget_has_no_room():
    table, tight = Table(IN_ONE_REGION), {"budget": {"maxScans": 3}}
    plan = table.profile({**tight, "dryRun": True}, today=YEAR_END).dry_run
    assert (len(plan.sql), plan.explain_sql) == (3, None)
    result = table.profile(tight, today=YEAR_END)
    assert (result.cost.scans, [finding.segment for finding in result.findings]) == (3, [None])
    assert [skip.reason for skip in result.skips if "budget.maxScans" in skip.detail] == [
        "not_learned",
        "not_explained",
    ]


@pytest.mark.parametrize("dry_run", [False, True])
def test_the_budget_is_never_overdrawn(dry_run):
    table = Table(IN_ONE_REGION)
    run = Run(parse_settings({"budget": {"maxScans": 10}, "dryRun": dry_run}), keeps_state=False)
    job = Job(name="t", path=("t",), guess_year_column=True)
    results = [run.profile(job, table.warehouse).result for _ in range(3)]
    assert [result.status for result in results] == ["planned" if dry_run else "profiled"] * 2 + ["skipped"]
    assert "budget.maxScans" in results[2].skips[0].detail
    assert (table.warehouse.meter.scans, table.warehouse.meter.samples) == ((0, 0) if dry_run else (8, 2))


def test_a_dry_run_shows_statements_that_run_and_sends_none_of_them():
    table = Table(FAULTY)
    result = table.profile({"dryRun": True})
    assert (result.cost.scans, result.dry_run.row_estimate, table.snapshot) == (0, 7000, None)
    assert len(result.dry_run.sql) == 3
    statements = {*result.dry_run.sql, result.dry_run.explain_sql}
    assert not statements & set(table.sent)
    assert all(table.rows(statement) for statement in statements)


def test_the_planned_explain_scan_keeps_to_the_sample_and_off_sensitive_columns():
    table = Table(FAULTY)
    assert '"c"' in table.profile({"dryRun": True}).dry_run.explain_sql
    statement = table.profile({"dryRun": True, "sensitiveColumns": "c"}, sample=Sample(rows=3500)).dry_run.explain_sql
    assert '"c"' not in statement
    assert "50.0 PERCENT" in statement


def test_a_dry_run_plans_no_explain_scan_for_an_unchanged_table():
    table = Tokened(FAULTY)
    table.profile()
    plan = table.profile({"dryRun": True}).dry_run
    assert (plan.sql, plan.explain_sql) == ((), None)


@pytest.mark.parametrize(("fault", "kind"), [("x * 100", "scale_change"), ("NULL", "stops_filled")])
def test_a_recent_year_is_judged_though_the_snapshot_holds_no_values(fault, kind):
    healthy = by_year("100 + hash(y, i) % 50 AS x", first=2020)
    table = Tokened(healthy)

    def run(token):
        table.token = token
        return flags(table.profile({"recentYears": 1}, snapshot_holds_values=False))

    assert run("1") == []
    table.db.execute(f"UPDATE t SET x = {fault} WHERE year(d) = 2026")
    assert run("2") == [(kind, ["x"], 2026)]
    table.fill(healthy)
    assert run("3") == []


@pytest.mark.parametrize(
    ("change", "settings", "status"),
    [
        ("DROP d", {}, "misconfigured"),
        ("ALTER d TYPE TEXT USING strftime(d, '%d.%m.%Y')", {}, "skipped"),
        ("DROP x", {"budget": {"maxScans": 1}}, "skipped"),
    ],
)
def test_a_table_that_cannot_be_scanned_still_has_its_columns_compared(change, settings, status):
    table = Table(by_year())
    table.db.execute("CREATE VIEW report AS SELECT d, x FROM t")
    table.profile()
    stored = table.snapshot
    table.db.execute(f"ALTER TABLE t {change}")
    for _ in range(2):
        result = table.profile(settings)
        assert (result.status, result.cost.scans, table.snapshot) == (status, 0, stored)
        assert [(each.kind, each.schema_change.dependents[0].name) for each in result.findings] == [
            ("schema_change", "report")
        ]
