"""With state, a run measures again only the years whose checksums differ, and gives what a full pass would."""

import json
from contextlib import closing
from datetime import date, timedelta

import duckdb
import pytest

from tests.engines.engines import BigQuery
from tests.tables import Table
from year_profiler import profile
from year_profiler.measure import tally
from year_profiler.pipeline import Run, passes
from year_profiler.records.job import Job, YearHint
from year_profiler.settings import Settings

MONDAY = date(2026, 6, 15)
NEXT_WEEK = MONDAY + timedelta(7)


def rows(first="2017-01-01", end=MONDAY, changes="id AS id"):
    return f"""SELECT * REPLACE ({changes}) FROM (
        SELECT i AS id, DATE '2017-01-01' + (i // 10)::INT AS d,
               (hash(i, 1) % 90000 / 100 + 5)::DECIMAL(9, 2) AS amount,
               'c' || hash(i, 2) % 4 AS channel, 'ORD-' || md5(i::TEXT)[:12] AS reference,
               (hash(i, 3) % 5)::INT AS quantity, if(hash(i, 4) % 20 = 0, NULL, 'note ' || hash(i, 5) % 900) AS note
        FROM range(40000) r(i)) WHERE d >= '{first}' AND d < '{end}'"""


WEEK = f"INSERT INTO t {rows(MONDAY, NEXT_WEEK)};"
CHANGES = {
    "a sound week": (WEEK, {2026}, None),
    "a week with a null column": (f"INSERT INTO t {rows(MONDAY, NEXT_WEEK, 'NULL AS amount')}", {2026}, "null_spike"),
    "an old month in cents": (
        f"{WEEK} UPDATE t SET amount = amount * 100 WHERE d BETWEEN '2019-03-01' AND '2019-03-31'",
        {2019, 2026},
        "scale_change",
    ),
    "one old cell": (f"{WEEK} UPDATE t SET amount = -amount WHERE id = 9000", {2019, 2026}, None),
    "two old cells swapped": (
        f"{WEEK} UPDATE t SET d = if(id = 9000, d + 1, d - 1) WHERE id IN (9000, 9010)",
        {2019, 2026},
        None,
    ),
    "an old year doubled": (f"{WEEK} INSERT INTO t FROM t WHERE year(d) = 2020", {2020, 2026}, "duplicate_rows"),
    "an old year deleted": (f"{WEEK} DELETE FROM t WHERE year(d) = 2021", {2026}, "missing_year"),
    "only an old year deleted": ("DELETE FROM t WHERE year(d) = 2021", set(), "missing_year"),
    "rows with no date": (f"{WEEK} INSERT INTO t {rows(NEXT_WEEK, '2026-06-25', 'NULL AS d')}", {2026}, None),
    "new rows with old keys": (f"INSERT INTO t {rows(MONDAY, NEXT_WEEK, 'id - 20000 AS id')}", {2026}, None),
}


@pytest.fixture(autouse=True)
def _small_tables_are_compared(monkeypatch):
    monkeypatch.setattr(passes, "LEAST_COMPARED_ROWS", 1000)


def years_read(result, today=NEXT_WEEK):
    return {year.year for year in result.years if year.measured_on == today}


def second_runs(change, table=None, **job):
    """Give the run that pays for what changed, and a full pass from the same state."""
    table = table or Table(rows())
    table.profile(today=MONDAY, **job)
    first = table.snapshot
    table.db.execute(change)
    full = table.profile({"fullPassDays": 1}, today=NEXT_WEEK, **job)
    table.snapshot = first
    return table.profile(today=NEXT_WEEK, **job), full


def assert_same_but_for_estimates(part, full, *, may_lack=()):
    assert part.findings == full.findings
    assert part.recommended_tests == full.recommended_tests
    rest = {"columns": True, "cost": True, "findings": True, "years": {"__all__": {"measured_on"}}}
    assert part.model_dump(exclude=rest) == full.model_dump(exclude=rest)
    for column, truth in zip(part.columns, full.columns, strict=True):
        metrics = {"all_years", "years", "undated"}
        assert column.model_dump(exclude=metrics) == truth.model_dump(exclude=metrics)
        pairs = zip(*((each.all_years, *each.years, each.undated) for each in (column, truth)), strict=True)
        for seen, exact in (pair for pair in pairs if pair != (None, None)):
            numbers = seen.model_dump(by_alias=True)
            for key, value in exact.model_dump(by_alias=True).items():
                if key not in numbers and (key in may_lack or (key == "duplicateCount" and seen.estimated)):
                    continue
                if key not in (*seen.estimated, "estimated", "distinctError"):
                    assert numbers.get(key) == (pytest.approx(value) if isinstance(value, float) else value), key
                elif key in ("distinctCount", "median"):
                    assert numbers[key] == pytest.approx(value, rel=0.1, abs=0.5), (column.name, key)


@pytest.mark.matrix
@pytest.mark.parametrize("name", CHANGES)
def test_only_the_changed_years_are_read_and_the_result_is_a_full_passs(name):
    change, years, kind = CHANGES[name]
    part, full = second_runs(change)

    assert (years_read(part), len(years_read(full))) == (years, len(full.years))
    assert kind is None or kind in [finding.kind for finding in part.findings]
    assert_same_but_for_estimates(part, full)


@pytest.mark.parametrize("name", ["a sound week", "an old year doubled"])
def test_the_same_holds_for_a_large_table(name, monkeypatch):
    monkeypatch.setattr(tally, "EXACT_ROWS", 10_000)
    part, full = second_runs(CHANGES[name][0])

    assert years_read(part) == CHANGES[name][1]
    assert_same_but_for_estimates(part, full)


@pytest.mark.matrix
@pytest.mark.parametrize(
    ("name", "years"),
    [("a sound week", 2), ("a week with a null column", 10), ("an old month in cents", 10), ("rows with no date", 2)],
)
def test_without_values_the_year_before_is_read_too_and_news_takes_a_full_pass(name, years):
    table = Table(rows())
    part, full = second_runs(CHANGES[name][0], table, snapshot_holds_values=False)

    assert len(years_read(part)) == years
    assert_same_but_for_estimates(part, full, may_lack=("topValues", "shapes"))
    assert table.snapshot.days is None
    assert "ORD-" not in table.snapshot.to_json()


def without_days(findings):
    return tuple(each.replace(focus=each.focus.replace(close_up=None)) for each in findings)


def test_without_values_an_old_fault_stands_and_one_that_goes_on_is_counted_anew():
    faults = "if(year(d) = 2018, 100, 1) * amount AS amount, if(d >= '2025-02-03', NULL, channel) AS channel"
    change = f"INSERT INTO t {rows(MONDAY, NEXT_WEEK, faults)}"
    part, full = second_runs(change, Table(rows(changes=faults)), snapshot_holds_values=False)

    assert years_read(part) == {2024, 2025, 2026}
    assert len(part.findings) == 2
    assert part.findings[0] == full.findings[0]
    # A snapshot without values keeps no chart by day, so the old fault has none until its year is read again.
    assert part.findings[1:] == without_days(full.findings[1:])


@pytest.mark.parametrize("has_values", [True, False])
def test_a_table_with_no_token_that_hasnt_changed_takes_one_scan(has_values):
    part, full = second_runs("SELECT 1", snapshot_holds_values=has_values)

    assert (part.status, part.cost.scans) == ("unchanged", 1)
    assert part.findings == (full.findings if has_values else without_days(full.findings))
    assert [finding.kind for finding in part.findings] == ["stale"]


def test_a_table_that_is_rewritten_on_every_load_is_asked_only_once():
    table, scans = Table(rows()), []
    for week, change in enumerate(["SELECT 1", *["UPDATE t SET id = id + 1"] * 2, "SELECT 1", "SELECT 1"]):
        table.db.execute(change)
        scans.append(table.profile({"fullPassDays": 99}, today=MONDAY + timedelta(week // 2)).cost.scans)

    assert scans == [3, 4, 3, 3, 1]


def test_a_column_that_outgrows_its_list_of_codes_takes_a_full_pass():
    many = rows(MONDAY, "2026-07-15", "'c' || id AS channel")
    part, full = second_runs(f"INSERT INTO t {many}")

    assert years_read(part) == years_read(full)
    assert part.findings == full.findings


def test_a_dry_run_shows_the_checksums_and_an_example_of_the_rest():
    table = Table(rows())
    table.profile(today=MONDAY)
    plan = table.profile({"dryRun": True}, today=NEXT_WEEK).dry_run

    assert "checksum of each year" in plan.choice
    assert len(table.rows(plan.sql[0])) == 10
    assert all("2026-01-01" in statement for statement in plan.sql[1:])


@pytest.mark.matrix
@pytest.mark.parametrize("damage", [None, b"", b"PK\x03\x04 cut short"])
def test_a_state_folder_keeps_the_days_beside_the_snapshot_and_does_without_them(tmp_path, damage):
    def run(change, day):
        with duckdb.connect(tmp_path / "shop.duckdb") as db:
            db.execute(change)
        settings = {"asOf": str(day)}
        return profile(str(tmp_path / "shop.duckdb"), state=tmp_path / "state", settings=settings).tables[0]

    run(f"CREATE TABLE t AS {rows()}", MONDAY)
    (days,) = (tmp_path / "state").glob("*.days.npz")
    if damage is not None:
        days.write_bytes(damage)
    result = run(WEEK, NEXT_WEEK)

    assert len(years_read(result)) == (1 if damage is None else 10)
    kept, snapshot = sorted((tmp_path / "state").iterdir())
    assert kept != days
    assert "days" not in json.loads(snapshot.read_text())


@pytest.mark.postgres
@pytest.mark.parametrize("change", ["amount = -amount", "note = NULL", "d = d + 1", "id = id + 4294967297"])
def test_postgres_sees_any_change_of_one_old_cell(postgres, change):
    postgres.load("t", rows())
    table = Table.on(postgres.url)
    table.profile(today=MONDAY)
    postgres.execute(f"UPDATE t SET {change} WHERE id = 9001")

    assert years_read(table.profile(today=NEXT_WEEK)) == {2019}


@pytest.mark.parametrize("is_partitioned", [True, False])
def test_where_bytes_are_billed_years_are_compared_only_if_they_are_partitions(is_partitioned):
    partitions = {"timePartitioning": {"type": "DAY", "field": "d"}} if is_partitioned else {}
    with closing(BigQuery()) as engine:
        job, snapshot = Job(name="t", path=engine.path("t"), year_hints=(YearHint(column="d", origin=""),)), None
        for day in (MONDAY, NEXT_WEEK):
            engine.load("t", f"SELECT d, channel FROM ({rows(end=day)})", **partitions)
            outcome = Run(Settings(), keeps_state=True, today=day).profile(job, engine.warehouse, snapshot)
            snapshot = outcome.snapshot
    assert years_read(outcome.result) == set(range(2026 if is_partitioned else 2017, 2027))
