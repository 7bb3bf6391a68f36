"""A column is passed, and a year sound, only where the rules looked and found nothing."""

import sqlite3
from contextlib import closing

import pytest

import year_profiler
from tests.judge.test_faults import PRICE
from tests.tables import Table, by_year, flags

CENTS = f"{PRICE} * if(y = 2018, 100, 1) AS x"


def gaps(judged):
    return {gap.kind: gap.reason for gap in judged.not_judged}


def test_a_healthy_column_is_passed_with_no_rule_left_out():
    result = Table(by_year(f"{PRICE} AS x, 'c' || i % 5 AS code, md5(y || '-' || i) AS token")).profile()
    assert [(column.verdict, column.not_judged) for column in result.columns] == [("passed", ())] * 5
    assert result.not_judged == ()


@pytest.mark.parametrize("beat", [2, 3, 4])
@pytest.mark.parametrize(("faulty", "kind"), [("NULL", "null_spike"), (f"{PRICE} * 100", "scale_change")])
def test_a_cycle_never_excuses_a_gross_fault(beat, faulty, kind):
    years = range(2012, 2023, beat)
    table = Table(by_year(f"if(y IN {tuple(years)}, {faulty}, {PRICE}) AS x", [300] * 14, first=2010))
    result = table.profile()
    assert sorted(flags(result)) == [(kind, ["x"], year) for year in years]
    assert result.column("x").verdict == "flagged"


@pytest.mark.parametrize(
    ("declared", "first", "kinds", "reason"),
    [("REAL", "x", ["scale_change"], None), ("", "x", ["scale_change"], None), ("", "'high'", [], "type")],
    ids=["typed", "untyped", "mixed"],
)
def test_a_change_of_unit_on_sqlite(tmp_path, declared, first, kinds, reason):
    with closing(sqlite3.connect(tmp_path / "t.db")) as db, db:
        db.execute(f"CREATE TABLE t (d DATE, x {declared})")
        db.executemany("INSERT INTO t VALUES (?, ?)", Table(by_year(CENTS)).rows("SELECT d::TEXT, x FROM t"))
        db.execute(f"UPDATE t SET x = {first} WHERE rowid = 1")
    (result,) = year_profiler.profile(f"sqlite:///{tmp_path}/t.db").tables
    assert [finding.kind for finding in result.findings] == kinds
    assert gaps(result.column("x")).get("scale_change") == reason
    assert result.column("x").verdict != "passed"
    assert gaps(result) == {"duplicate_rows": "engine"}


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"metrics": ["distinct"]}, "not_measured"),
        ({"rules": [{"disable": "scale_change"}]}, "switched_off"),
    ],
)
def test_a_rule_that_could_not_look_says_so(settings, reason):
    column = Table(by_year(CENTS)).profile(settings).column("x")
    assert (column.verdict, gaps(column)["scale_change"]) == ("not_judged", reason)
    assert "not judged for" in column.usable_years


def test_a_rule_that_needs_the_values_of_a_sensitive_column_says_so():
    column = Table(by_year("i % 3 AS x")).profile({"sensitiveColumns": ["x"]}).column("x")
    assert (column.verdict, gaps(column)["values_changed"]) == ("not_judged", "sensitive")


def test_a_table_that_is_too_short_for_one_rule():
    dated = by_year(f"{PRICE} * if(y > 2016, 5, 1) AS x", [1000] * 4)
    column = Table(f"SELECT * REPLACE (year(d) AS d) FROM ({dated})").profile().column("x")
    assert (column.verdict, gaps(column)) == ("too_few_years", {"level_shift": "too_few_years"})
    assert column.usable_years.endswith("not judged for level_shift")


def test_an_unchanged_table_without_values_keeps_what_was_judged(monkeypatch):
    table = Table(by_year(f"{PRICE} AS x, x AS secret"))
    inspect = table.warehouse.inspect
    monkeypatch.setattr(table.warehouse, "inspect", lambda path: inspect(path).replace(change_token="same"))
    first, second = (table.profile({"sensitiveColumns": "secret"}, snapshot_holds_values=False) for _ in range(2))
    assert second.status == "unchanged"
    assert [(c.verdict, c.not_judged) for c in second.columns] == [(c.verdict, c.not_judged) for c in first.columns]


def test_a_flipped_year_is_found_beside_a_refund_in_another():
    table = Table(by_year(f"{PRICE} * if(y = 2018 OR y = 2016 AND i = 5, -1, 1) AS x"))
    assert flags(table.profile()) == [("level_shift", ["x"], 2018)]


@pytest.mark.parametrize("name", ["fee", "sales_month", "rate_day", "turkey", "fee_type"])
@pytest.mark.parametrize("value", [PRICE, "(100 + hash(y, i) % 400)::INT"], ids=["fractions", "whole"])
def test_a_name_does_not_hide_a_step(name, value):
    result = Table(
        by_year(f"({value} * if(y >= 2019, 2.5, 1))::{'INT' if 'INT' in value else 'DOUBLE'} AS {name}")
    ).profile()
    assert flags(result) == [("level_shift", [name], 2019)]


@pytest.mark.parametrize(
    ("percent", "kind"), [("(y - 2015) * 88 / 6", "null_spike"), ("(2021 - y) * 88 / 6", "starts_filled")]
)
def test_nulls_that_drift_far_are_news_and_their_worst_years_are_not_usable(percent, kind):
    table = Table(by_year(f"if(hash(i, y) % 100 < {percent}, NULL, {PRICE}) AS x"))
    result = table.profile()
    assert [(finding.kind, finding.severity) for finding in result.findings] == [(kind, "info")]
    worst, best = ("2021", "2015") if kind == "null_spike" else ("2015", "2021")
    assert best in result.column("x").usable_years and worst not in result.column("x").usable_years


def test_many_rows_with_no_date():
    table = Table(f"SELECT * REPLACE (if(id % 5 < 2, NULL, d) AS d) FROM ({by_year()})")
    result = table.profile()
    assert flags(result) == [("undated_rows", ["d"], None)]
    assert len(table.rows(result.findings[0].sql)) == result.findings[0].rows_affected == 2800


@pytest.mark.parametrize(
    ("query", "usable"),
    [
        (by_year("if(y IN (2016, 2019) AND i = 0, 1, NULL) AS x"), "no year without fault or gap"),
        (by_year(counts=[500, 500, 3, 500, 500, 500, 500]), "no fault found from 2015 to 2021, except 2017"),
        (
            by_year("if(y % 2 = 0 AND i < 15, NULL, i) AS x", counts=[40] * 7),
            "no fault found from 2015 to 2021, except 2016, 2018 and 2020",
        ),
        (by_year(counts=[900, 900, 90, 900, 900, 900, 900]), "no fault found from 2015 to 2021, except 2017"),
    ],
    ids=["two values", "a thin year", "nearly empty by turns", "an off year"],
)
def test_a_year_that_is_nearly_empty_is_not_sound(query, usable):
    assert Table(query).profile().column("x").usable_years.partition(";")[0] == usable
