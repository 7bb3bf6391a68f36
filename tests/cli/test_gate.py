"""What `--fail-on` lets pass."""

from datetime import date

import pytest

from tests.cli.command import CLEAN, NULL_SPIKE, command, database, parquet
from year_profiler.cli.gate import Gate
from year_profiler.judge.reconcile import Standing, reconcile
from year_profiler.records.findings import Finding

ONLY_NEW = ("--state", "state", "--fail-on", "warning", "--only-new")
YOUNG = "SELECT DATE '2020-01-01' AS d, i AS x FROM range(50) r(i)"


def test_an_old_incident_fails_one_build_and_a_new_one_fails_the_next():
    parquet("t.parquet", NULL_SPIKE)
    assert [command("profile", "t.parquet", *ONLY_NEW).code for _ in range(2)] == [1, 0]
    assert command("profile", "t.parquet", *ONLY_NEW[:-1]).code == 1
    parquet("t.parquet", f"FROM ({NULL_SPIKE}) WHERE year(d) != 2018")
    assert command("profile", "t.parquet", *ONLY_NEW).code == 1


def test_a_finding_that_has_only_now_become_an_alarm_is_new_to_the_gate():
    today = date(2026, 1, 5)
    young = Finding(id="a", kind="null_spike", severity="info", year=2026, first_day=date(2026, 1, 2), message="Nulls.")
    standing, stops = Standing((young,)), []
    for _ in range(2):
        standing = reconcile(standing, [young.replace(severity="warning")], lambda _: True, (), today)
        stops.append(Gate("warning", only_new=True).stops(standing.open[0]))
    assert stops == [True, False]


@pytest.mark.parametrize(("flags", "words"), [(ONLY_NEW[2:], "--state"), (("--only-new",), "--fail-on")])
def test_only_new_says_what_it_needs(flags, words):
    ran = command("profile", parquet("t.parquet"), *flags)
    assert (ran.code, words in ran.err) == (2, True)


@pytest.mark.parametrize("query", [YOUNG, f"{YOUNG} LIMIT 0", "SELECT i AS x FROM range(50) r(i)"])
def test_a_table_that_was_named_and_could_not_be_judged_does_not_pass(query):
    database("db.duckdb", sound=CLEAN, doubtful=query)
    gate = ("--fail-on", "critical")
    assert command("profile", "db.duckdb", *gate).code == 0
    assert command("profile", "db.duckdb", "--table", "sound", *gate).code == 0
    assert command("profile", "db.duckdb", "--table", "doubtful").code == 0
    for named in (("db.duckdb", "--table", "doubtful"), (parquet("doubtful.parquet", query),)):
        ran = command("profile", *named, *gate)
        assert (ran.code, "doubtful couldn't be judged" in ran.err) == (1, True)
