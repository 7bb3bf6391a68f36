"""Which column gives the year."""

import pytest

from tests.tables import Table, by_year
from year_profiler.pipeline import Run
from year_profiler.records.job import Job, YearHint
from year_profiler.settings import Settings

TWO_DATES = "SELECT DATE '2020-06-01' AS d, DATE '2021-06-01' AS shipped, 1 AS x"


def rows_by_year(result):
    return {year.year: year.row_count for year in result.years}


def test_the_settings_come_before_any_hint():
    result = Table(TWO_DATES).profile({"tables": {"T": {"yearColumn": "SHIPPED"}}})
    assert (result.year_column, result.year_column_reason) == ("shipped", "named by tables.T.yearColumn")


def test_a_pattern_names_the_column_only_for_tables_that_have_it():
    table = Table(TWO_DATES)
    assert table.profile({"tables": {"*": {"yearColumn": "shipped"}}}).year_column == "shipped"
    assert table.profile({"tables": {"*": {"yearColumn": "booked"}}}).year_column == "d"


@pytest.mark.parametrize("setting", ["yearColumn", "includeColumns", "excludeColumns", "sensitiveColumns"])
def test_a_configured_column_that_is_not_there_names_the_entry_and_the_nearest(setting):
    table = Table(TWO_DATES)
    result = table.profile({"tables": {"t": {setting: "shiped"}}})
    assert (result.status, result.cost.scans, table.snapshot) == ("misconfigured", 0, None)
    assert result.skips[0].detail == f"tables.t.{setting}: there is no column 'shiped'. The nearest is 'shipped'."


def test_with_nothing_named_there_is_no_scan():
    result = Table(TWO_DATES).profile(year_column=None)
    assert (result.status, result.skips[0].reason, result.cost.scans) == ("skipped", "no_year_column", 0)


@pytest.mark.parametrize(
    ("columns", "guess"),
    [
        ("DATE '2020-01-01' AS updated_at, DATE '2020-01-01' AS birth_date, DATE '2020-01-01' AS shipped", "shipped"),
        ("DATE '2020-01-01' AS shipped, DATE '2020-01-01' AS orderDate", "orderDate"),
        ("3 AS years_of_service, 2020 AS fiscal_year", "fiscal_year"),
        ("20200131 AS sold_date_key, 1 AS x", "sold_date_key"),
        ("if(i < 3, DATE '2020-01-01', NULL) AS created, DATE '2020-01-01' AS shipped", "shipped"),
        ("i + 1 AS year, DATE '2020-01-01' AS shipped", "shipped"),
    ],
)
def test_the_guess(columns, guess):
    result = Table(f"SELECT {columns} FROM range(10) r(i)").profile(year_column=None, guess_year_column=True)
    assert (result.year_column, rows_by_year(result)) == (guess, {2020: 10})
    assert result.year_column_reason.startswith("guessed: ")


def test_a_guess_stays_when_a_better_column_arrives():
    table = Table("SELECT DATE '2020-01-01' AS shipped")
    table.profile({"guessYearColumn": True}, year_column=None)
    table.fill("SELECT DATE '2020-01-01' AS shipped, DATE '2019-01-01' AS order_date")
    assert table.profile({"guessYearColumn": True}, year_column=None).year_column == "shipped"


def test_text_needs_a_format():
    table = Table("SELECT unnest(['31.12.2020', '01.01.2021', '02.01.2021', 'soon']) AS d")
    result = table.profile()
    assert (result.status, result.skips[0].reason, result.cost.scans) == ("skipped", "year_column_is_text", 0)
    result = table.profile({"tables": {"t": {"yearFormat": "%d.%m.%Y"}}})
    assert (rows_by_year(result), result.undated_rows) == ({2020: 1, 2021: 2}, 1)
    result = table.profile({"tables": {"t": {"yearFormat": "%Y-%m-%d"}}})
    assert result.status == "misconfigured"
    assert "Check yearFormat" in result.skips[0].detail


def test_the_zone_decides_the_year():
    table = Table("SELECT TIMESTAMPTZ '2020-12-31 22:00:00-05' AS d")
    assert rows_by_year(table.profile()) == {2021: 1}
    assert rows_by_year(table.profile({"timeZone": "America/New_York"})) == {2020: 1}


@pytest.mark.parametrize("rows", [300, 200_000])
def test_ids_are_refused_as_years_after_one_scan(rows):
    result = Table(f"SELECT i + 1 AS d FROM range({rows}) r(i)").profile()
    assert (result.status, result.cost.scans) == ("misconfigured", 1)
    assert "Name a column of dates" in result.skips[0].detail


@pytest.mark.parametrize(("first", "kept"), [(2020, [2024, 2025, 2026]), (1992, [1996, 1997, 1998])])
def test_max_years(first, kept):
    table = Table(by_year(first=first))
    assert list(rows_by_year(table.profile({"maxYears": 3}))) == kept
    assert any(f"\"d\" >= CAST('{kept[0]}-01-01' AS DATE)" in statement for statement in table.sent)


def test_the_first_hint_wins():
    hints = (YearHint(column="shipped", origin="the workflow"), YearHint(column="d", origin="the catalog"))
    job = Job(name="t", path=("t",), year_hints=hints)
    assert Run(Settings(), keeps_state=False).profile(job, Table(TWO_DATES).warehouse).result.year_column == "shipped"
