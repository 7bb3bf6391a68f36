"""With state, a run measures only the months that have changed, and gives what a full pass would."""

import io
import json
import random
from contextlib import closing
from datetime import timedelta

import duckdb
import numpy as np
import pytest

from tests.engines.engines import BigQuery, SnowflakeStandIn
from tests.pipeline.ledger import MONDAY, NEXT_WEEK, assert_same_but_for_estimates, load, months_read, rows
from tests.tables import Table, flags
from year_profiler import profile
from year_profiler.engines.duckdb import DuckDBDialect
from year_profiler.measure import tally
from year_profiler.pipeline import Run, passes
from year_profiler.pipeline.cache import KeptParts
from year_profiler.records.job import Job, YearHint
from year_profiler.records.profile import UNDATED
from year_profiler.settings import Settings

WEEK, JUNE = load(7), 202606
ALL_MONTHS = 114
CHANGES = {
    "a sound week": (WEEK, {JUNE}, None),
    "a week with a null column": (load(7, changes="NULL AS amount"), {JUNE}, "null_spike"),
    "an old month in cents": (
        f"{WEEK} UPDATE t SET amount = amount * 100 WHERE d BETWEEN '2019-03-01' AND '2019-03-31'",
        {201903, JUNE},
        "scale_change",
    ),
    "one old cell": (f"{WEEK} UPDATE t SET amount = -amount WHERE id = 9000", {201906, JUNE}, None),
    "two old cells swapped": (
        f"{WEEK} UPDATE t SET d = if(id = 9000, d + 1, d - 1) WHERE id IN (9000, 9010)",
        {201906, JUNE},
        None,
    ),
    "an old year doubled": (
        f"{WEEK} INSERT INTO t FROM t WHERE year(d) = 2020",
        {*range(202001, 202013), JUNE},
        "duplicate_rows",
    ),
    "an old year deleted": (f"{WEEK} DELETE FROM t WHERE year(d) = 2021", {JUNE}, "missing_year"),
    "only an old year deleted": ("DELETE FROM t WHERE year(d) = 2021", set(), "missing_year"),
    "rows with no date": (WEEK + load(3, NEXT_WEEK, "NULL AS d"), {100 * UNDATED, JUNE}, None),
    "new rows with old keys": (load(7, changes="id - 20000 AS id"), {JUNE}, None),
}


@pytest.fixture(autouse=True)
def _small_tables_are_compared(monkeypatch):
    monkeypatch.setattr(passes, "LEAST_COMPARED_ROWS", 1000)


@pytest.fixture(params=["exact", "sketched"])
def _of_any_size(request, monkeypatch):
    if request.param == "sketched":
        monkeypatch.setattr(tally, "EXACT_ROWS", 10_000)


def both_ways(table, today, settings=None, **job):
    """Give the run that has the last one's parts, and one from the same snapshot that has lost them."""
    earlier = table.snapshot
    table.snapshot = earlier.replace(cache=None)
    full = table.profile(settings, today=today, **job)
    assert months_read(table.snapshot, today) == KeptParts(table.snapshot).parts.months.keys()
    table.snapshot = earlier
    return table.profile(settings, today=today, **job), full


def a_week_after(change, **job):
    table = Table(rows())
    table.profile(today=MONDAY, **job)
    table.db.execute(change)
    return *both_ways(table, NEXT_WEEK, **job), months_read(table.snapshot, NEXT_WEEK)


@pytest.mark.matrix
@pytest.mark.parametrize("name", CHANGES)
def test_only_the_changed_months_are_read_and_the_result_is_a_full_passs(name):
    change, months, kind = CHANGES[name]
    part, full, read = a_week_after(change)

    assert read == months
    assert kind is None or kind in [finding.kind for finding in part.findings]
    assert_same_but_for_estimates(part, full)


@pytest.mark.parametrize("name", ["a week with a null column", "an old month in cents"])
def test_a_snapshot_without_values_reads_no_more(name):
    part, full, read = a_week_after(CHANGES[name][0], snapshot_holds_values=False)

    assert read == CHANGES[name][1]
    assert_same_but_for_estimates(part, full)


def random_change(draw, today):
    first = today - timedelta(draw.choice([draw.randrange(1, 60), draw.randrange(3400)]))
    days = f"d BETWEEN '{first}' AND '{first + timedelta(draw.choice([0, 3, 20, 90, 500]))}'"
    where = f"WHERE {days} AND {draw.choice(['true', 'true', 'id % 7 = 0', 'quantity = 2'])}"
    updates = ("amount = amount * 100", "amount = NULL", "channel = upper(channel)", "note = 'N/A'", "quantity = -1")
    updates += ("reference = lower(reference)", "d = d - 40", "d = NULL", "id = id - 5000", "channel = 'c' || id % 9")
    others = (f"DELETE FROM t {where}", f"INSERT INTO t FROM t {where}", "SELECT 1")
    return draw.choice([*(f"UPDATE t SET {each} {where} AND amount < 9999" for each in updates), *others])


@pytest.mark.usefixtures("_of_any_size")
@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(n, marks=pytest.mark.slow) for n in range(2, 20))])
def test_after_random_changes_a_run_with_a_cache_equals_a_fresh_one(seed):
    draw, table, job = random.Random(seed), Table(rows()), {"snapshot_holds_values": seed % 2 == 0}
    table.profile({"fullPassDays": 99}, today=MONDAY, **job)
    was_spared = False
    for week in range(3):
        today = MONDAY + timedelta(7 * week + 7)
        table.db.execute(load(7, today - timedelta(7)))
        for _ in range(draw.randrange(1, 4)):
            table.db.execute(random_change(draw, today))
        learned = table.snapshot.learned
        part, full = both_ways(table, today, {"fullPassDays": 99}, **job)
        assert learned.day == table.snapshot.learned.day
        assert_same_but_for_estimates(part, full)
        was_spared |= len(months_read(table.snapshot, today)) < ALL_MONTHS
    assert was_spared


def test_an_engines_own_quantiles_give_the_medians_that_the_windows_give(monkeypatch):
    def medians(*, is_native):
        table = Table(rows())
        result = table.profile(today=MONDAY)
        assert any("QUANTILE_DISC" in text for text in table.sent) == is_native
        return [[each.median for each in (column.all_years, *column.years)] for column in result.columns]

    monkeypatch.setattr(tally, "EXACT_ROWS", 10_000)
    native = medians(is_native=True)
    monkeypatch.setattr(DuckDBDialect, "quantiles", lambda *_: None)
    assert native == medians(is_native=False)


def daily_runs(table, days, settings=None):
    for day in range(days):
        table.db.execute(load(1, MONDAY + timedelta(day)))
        yield table.profile(settings, today=MONDAY + timedelta(day + 1))


@pytest.mark.parametrize("month", ["2017-09", "2021-08", "2026-02"])
def test_daily_runs_see_an_update_in_place_within_a_week(month):
    table = Table(rows())
    table.profile(today=MONDAY)
    table.db.execute(f"UPDATE t SET amount = NULL WHERE strftime(d, '%Y-%m') = '{month}'")
    seen = next(result for result in daily_runs(table, 7) if result.findings)

    assert [f"{each.first_day:%Y-%m}" for each in seen.findings if each.kind == "null_spike"] == [month]


def test_daily_runs_check_a_seventh_each_and_say_when_a_year_was_last_checked(monkeypatch):
    monkeypatch.setattr(tally, "EXACT_ROWS", 10_000)
    table = Table(f"SELECT * EXCLUDE (note) FROM ({rows()})")
    table.profile(today=MONDAY)
    for day in range(1, 9):
        today = MONDAY + timedelta(day)
        table.db.execute(f"INSERT INTO t SELECT * EXCLUDE (note) FROM ({rows(today - timedelta(1), today)})")
        result = table.profile(today=today)
        ages = [(today - year.checked_on).days for year in result.years]
        assert min(day, 5) <= max(ages) <= 6
        # One of six columns is counted, and once a week the two keys are set against all years.
        assert result.cost.cells_read <= (0.9 if day == 7 else 0.4) * result.row_count * len(result.columns)


def test_an_update_that_is_found_in_one_old_month_is_looked_for_in_all():
    table = Table(rows())
    table.profile(today=MONDAY)
    table.db.execute("UPDATE t SET amount = NULL WHERE strftime(d, '%Y-%m') IN ('2017-09', '2023-09')")
    (result,) = daily_runs(table, 1)

    assert months_read(table.snapshot, MONDAY + timedelta(1)) == {201709, 202309, JUNE}
    assert {year for kind, _, year in flags(result) if kind == "null_spike"} == {2017, 2023}


def test_a_table_that_each_load_rewrites_is_checksummed_only_once():
    table = Table(rows())
    table.profile(today=MONDAY)
    table.db.execute("UPDATE t SET quantity = (hash(id, 9) % 5)::INT")
    list(daily_runs(table, 1))

    assert len(months_read(table.snapshot, MONDAY + timedelta(1))) == ALL_MONTHS
    assert sum('"row_hash"' in text and 'COUNT("c0")' not in text for text in table.sent) == 1


def test_a_table_with_no_token_that_hasnt_changed_is_counted_and_checked():
    part, full, read = a_week_after("SELECT 1")

    assert (part.status, part.cost.scans, read) == ("unchanged", 2, set())
    assert part.findings == full.findings
    assert [finding.kind for finding in part.findings] == ["stale"]


def test_a_column_that_outgrows_its_list_of_codes_takes_a_full_pass():
    part, full, read = a_week_after(load(30, changes="'c' || id AS channel"))

    assert len(read) == ALL_MONTHS + 1
    assert part.findings == full.findings


@pytest.mark.parametrize("limit", [{"maxRows": 12_000}, {"budget": {"maxScans": 2}}], ids=["size guard", "budget"])
def test_a_table_that_doesnt_fit_one_run_fills_in_its_history_over_the_next(limit):
    table = Table(rows(changes="if(year(d) = 2018, 100, 1) * amount AS amount"))
    first = table.profile(limit, today=MONDAY)
    *_, last = results = list(daily_runs(table, 6, limit))
    begins = [each.from_day for each in (first, *results) if each.from_day]

    assert begins == sorted(set(begins), reverse=True) != []
    assert (flags(first), flags(last), last.from_day) == ([], [("scale_change", ["amount"], 2018)], None)
    table.snapshot = None
    whole = table.profile(today=MONDAY + timedelta(6))
    assert [year.sum for year in last.column("amount").years] == [year.sum for year in whole.column("amount").years]


def test_a_dry_run_shows_the_count_and_an_example_of_the_rest():
    table = Table(rows())
    table.profile(today=MONDAY)
    plan = table.profile({"dryRun": True}, today=NEXT_WEEK).dry_run

    assert "counts its rows by day" in plan.choice
    assert sum(row[2] for row in table.rows(plan.sql[0])) == table.rows("SELECT count(*) FROM t")[0][0]
    assert all("2026-06-01" in statement for statement in plan.sql[1:])


def of_another_table(_):
    other = Table(rows(changes="amount + 1 AS amount"))
    other.profile(today=MONDAY)
    return other.snapshot.cache()


def with_a_bit_turned(content):
    return content[:-2000] + bytes([content[-2000] ^ 1]) + content[-1999:]


def of_another_program(_):
    np.savez(file := io.BytesIO(), x=np.arange(3))
    return file.getvalue()


@pytest.mark.matrix
@pytest.mark.parametrize(
    "damage",
    [None, lambda _: b"", lambda content: content[:-99], with_a_bit_turned, of_another_table, of_another_program],
)
def test_a_state_folder_keeps_the_parts_beside_the_snapshot_and_trusts_no_others(tmp_path, damage):
    def run(change, day):
        with duckdb.connect(tmp_path / "shop.duckdb") as db:
            db.execute(change)
        settings = {"asOf": str(day)}
        return profile(str(tmp_path / "shop.duckdb"), state=tmp_path / "state", settings=settings).tables[0]

    run(f"CREATE TABLE t AS {rows()}", MONDAY)
    (parts,) = (tmp_path / "state").glob("*.days.npz")
    if damage:
        parts.write_bytes(damage(parts.read_bytes()))
    result = run(WEEK, NEXT_WEEK)

    assert sum(year.measured_on == NEXT_WEEK for year in result.years) == (10 if damage else 1)
    kept, snapshot = sorted((tmp_path / "state").iterdir())
    assert kept != parts
    assert "cache" not in json.loads(snapshot.read_text())


@pytest.mark.postgres
@pytest.mark.parametrize("change", ["amount = -amount", "note = NULL", "d = d + 1", "id = id + 4294967297"])
def test_postgres_sees_any_change_of_one_old_cell(postgres, change):
    postgres.load("t", rows())
    table = Table.on(postgres.url)
    table.profile(today=MONDAY)
    postgres.execute(f"UPDATE t SET {change} WHERE id = 9001")
    table.profile(today=NEXT_WEEK)

    assert months_read(table.snapshot, NEXT_WEEK) == {201906}


def run_on(engine, day, snapshot):
    job = Job(name="t", path=engine.path("t"), year_hints=(YearHint(column="d", origin=""),))
    return Run(Settings(), keeps_state=True, today=day).profile(job, engine.warehouse, snapshot)


@pytest.mark.parametrize("is_stamped", [True, False])
def test_snowflakes_row_timestamps_show_an_update_the_next_day_and_spare_the_turns(snowflake, is_stamped):
    with closing(SnowflakeStandIn(snowflake)) as engine:
        engine.load("t", f"SELECT d, channel, quantity FROM ({rows()})")
        if is_stamped:
            snowflake.pretend_kind("T", "stamped")
        first = run_on(engine, MONDAY, None)
        snowflake.execute("UPDATE T SET QUANTITY = 7 WHERE D = '2024-03-05'")
        second = run_on(engine, tuesday := MONDAY + timedelta(1), first.snapshot)

    assert months_read(second.snapshot, tuesday) == ({202403} if is_stamped else set())
    assert all(year.checked_on == tuesday for year in second.result.years) == is_stamped


@pytest.mark.parametrize("is_partitioned", [True, False])
def test_where_bytes_are_billed_months_are_compared_only_if_they_are_partitions(is_partitioned):
    partitions = {"timePartitioning": {"type": "DAY", "field": "d"}} if is_partitioned else {}
    with closing(BigQuery()) as engine:
        snapshot = None
        for day in (MONDAY, NEXT_WEEK):
            engine.load("t", f"SELECT d, channel FROM ({rows(end=day)})", **partitions)
            snapshot = run_on(engine, day, snapshot).snapshot
    assert len(months_read(snapshot, NEXT_WEEK)) == (1 if is_partitioned else ALL_MONTHS)
