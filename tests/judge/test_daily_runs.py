"""A fault that changes while daily runs follow it."""

from datetime import date, timedelta

import duckdb

import year_profiler
from year_profiler.cli.gate import Gate

FIRST_DAY = date(2026, 3, 10)
ROWS = f"""SELECT i AS id, DATE '{FIRST_DAY}' - 730 + (i // 60)::INT AS d, i // 60 - 730 AS age,
    ['web', 'shop', 'phone'][1 + (hash(i, 3) % 3)::INT] AS channel, 50 + hash(i) % 90 AS amount
    FROM range(60 * 750) r(i)"""


def runs(folder, days, amount="amount", where="true"):
    """Give each run's alarms. `age` counts the days from the fault's first."""
    for day in days:
        query = f"SELECT id, d, channel, ({amount})::INT AS amount FROM ({ROWS}) WHERE age <= {day} AND {where}"
        duckdb.sql(query).write_parquet(str(folder / "t.parquet"))
        settings = {"asOf": FIRST_DAY + timedelta(day)}
        (table,) = year_profiler.profile(folder / "t.parquet", settings=settings, state=folder / "state").tables
        yield [finding for finding in table.findings if finding.severity != "info"]


def test_a_fault_that_leaves_its_segment_is_no_longer_said_to_be_only_there(tmp_path):
    fault = "if(age >= 0 AND (channel = 'phone' OR (age >= 5 AND channel = 'web')), NULL, amount)"
    (first,), (same,), (wider,), (later,) = runs(tmp_path, (3, 4, 7, 8), fault)
    assert (first.segment.values, same.segment.values, wider.segment, later.segment) == (
        ("phone",),
        ("phone",),
        None,
        None,
    )
    nulls = duckdb.sql(f"SELECT count(*) - count(amount) FROM '{tmp_path}/t.parquet'").fetchall()[0][0]
    assert (wider.id, later.rows_affected) == (first.id, nulls)


def test_a_drop_that_turns_out_to_be_one_feed_stays_one_finding(tmp_path):
    told = [alarms for alarms in runs(tmp_path, range(4, 9), where="NOT (age >= 0 AND channel = 'phone')") if alarms]
    assert ([len(alarms) for alarms in told], len({alarms[0].id for alarms in told})) == ([1] * len(told), 1)
    assert told[-1][0].segment.values == ("phone",)


def test_a_fault_that_comes_back_is_new_to_the_gate_once(tmp_path):
    fault = "if((age BETWEEN 0 AND 2 OR age >= 8) AND id % 10 < 7, NULL, amount)"
    gate = Gate("warning", only_new=True)
    assert [any(map(gate.stops, alarms)) for alarms in runs(tmp_path, (2, 7, 10, 11), fault)] == [
        True,
        False,
        True,
        False,
    ]
