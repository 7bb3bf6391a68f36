"""Faults of whole rows: one table finding, and none on the columns."""

from datetime import date

import pytest

from tests.tables import Table, by_year, flags

SEASONAL = """10 + 8 * sin(i / n * 6.28) + hash(y, i) % 300 / 100 AS temperature,
              ['winter', 'spring', 'summer', 'autumn'][1 + i * 4 // n] AS season, 1 + i * 12 // n AS month"""


def changed(statement, **table):
    table = Table(by_year(SEASONAL, **table))
    table.db.execute(statement)
    return table


@pytest.mark.parametrize(
    "lost", ["id % 2 = 0", "month(d) > 6", "month(d) = 9", "id % 1000 > 2"], ids=["half", "six months", "one", "most"]
)
def test_a_partly_loaded_year(lost):
    table = changed(f"DELETE FROM t WHERE year(d) = 2018 AND {lost}")
    result = table.profile()
    assert flags(result) == [("row_drop", [], 2018)]
    (finding,) = result.findings
    first, last = (int(f"{day:%Y%m%d}") for day in (finding.first_day, finding.last_day))
    assert sum(rows for day, rows in table.rows(finding.sql) if first <= day <= last) == finding.seen
    bad = "from 1 September 2018 to 30 September 2018" if lost == "month(d) = 9" else "2018"
    assert result.column("season").usable_years == f"no fault found from 2015 to 2021, except {bad}"


def test_a_half_load_shows_under_fast_growth():
    counts = [round(500 * 1.4**k * (0.5 if k == 4 else 1)) for k in range(8)]
    assert flags(Table(by_year(counts=counts)).profile()) == [("row_drop", [], 2019)]


def test_a_closed_last_year_with_all_its_months_is_judged():
    assert flags(changed("DELETE FROM t WHERE year(d) = 2021 AND id % 3 > 0").profile()) == [("row_drop", [], 2021)]


def test_missing_years():
    table = changed("DELETE FROM t WHERE year(d) IN (2017, 2018)")
    result = table.profile()
    assert flags(result) == [("missing_year", [], 2017)]
    assert result.findings[0].through_year == 2018
    assert {year for year, *_ in table.rows(result.findings[0].sql)} == {2016, 2019}


def test_a_gap_in_a_table_of_every_other_year():
    table = changed("DELETE FROM t WHERE year(d) % 2 = 1 OR year(d) = 2012", counts=[200] * 17, first=2004)
    assert flags(table.profile()) == [("missing_year", [], 2012)]


@pytest.mark.parametrize(
    ("year", "part", "copies"), [(2018, "true", 1000), (2018, "id % 10 = 0", 100), (2021, "true", 1000)]
)
def test_a_repeated_load(year, part, copies):
    table = changed(f"INSERT INTO t FROM t WHERE year(d) = {year} AND {part}")
    result = table.profile()
    assert flags(result) == [("duplicate_rows", [], year)]
    assert len(table.rows(result.findings[0].sql)) == result.findings[0].rows_affected == copies


def test_a_repeated_load_under_new_ids_is_of_copies():
    table = changed("INSERT INTO t SELECT * REPLACE (id + 5000 AS id) FROM t WHERE year(d) = 2018")
    assert flags(table.profile()) == [("duplicate_rows", [], 2018)]


def test_a_tenfold_last_year():
    assert flags(Table(by_year(counts=[1000, 1010, 990, 1000, 10000])).profile()) == [("row_surge", [], 2019)]


def test_dates_repeat_in_a_table_of_one_row_a_day():
    table = Table(by_year(counts=[365] * 7))
    table.db.execute("INSERT INTO t SELECT d, id + 500, x + 1 FROM t WHERE d BETWEEN '2018-01-01' AND '2018-03-31'")
    result = table.profile()
    assert flags(result) == [("duplicate_rows", [], 2018)]
    assert len(table.rows(result.findings[0].sql)) == 90


def test_rows_that_only_look_alike_because_a_column_went_empty():
    table = Table(by_year("if(y = 2018, NULL, i) AS x").replace("y * 1000000 + i AS id,", ""))
    assert flags(table.profile()) == [("null_spike", ["x"], 2018)]


@pytest.mark.parametrize(
    "days",
    [["0001-01-01", "9221-01-01"], ["1900-01-01"] * 4000, ["1970-01-01"] * 40, ["2091-05-06"], ["9999-12-31"] * 50],
)
def test_stray_years_are_one_finding_and_no_gap(days):
    table = Table(by_year())
    table.db.execute("INSERT INTO t SELECT unnest(?)::DATE, unnest(range(?)), 1", [days, len(days)])
    result = table.profile()
    assert flags(result) == [("implausible_date", ["d"], int(days[0][:4]))]
    assert len(table.rows(result.findings[0].sql)) == len(days)


def test_a_surge_in_the_second_year():
    assert flags(Table(by_year(counts=[500, 5000, 500, 500, 500])).profile()) == [("row_surge", [], 2016)]


def test_a_small_year_that_was_cut_off():
    table = changed("DELETE FROM t WHERE year(d) = 2018 AND month(d) > 5", counts=[100] * 7)
    assert flags(table.profile()) == [("row_drop", [], 2018)]


def test_a_missing_last_year_shows_in_the_first_days_of_january():
    table = changed("DELETE FROM t WHERE year(d) = 2025 OR d > '2026-01-05'", first=2020)
    assert flags(table.profile(today=date(2026, 1, 6))) == [("missing_year", [], 2025)]


def test_a_table_that_was_loaded_twice_in_full():
    table = changed("INSERT INTO t FROM t")
    result = table.profile()
    assert flags(result) == [("duplicate_rows", [], 2015)]
    assert len(table.rows(result.findings[0].sql)) == result.findings[0].rows_affected == 7000


def test_a_handful_of_copies_in_a_small_year():
    table = changed("INSERT INTO t FROM t WHERE year(d) = 2018 AND id % 10 = 0", counts=[100] * 7)
    assert flags(table.profile()) == [("duplicate_rows", [], 2018)]
