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


@pytest.mark.parametrize(
    ("column", "guess"),
    [
        ("D::TIMESTAMP AS time_hour", "time_hour"),
        ("epoch(D)::BIGINT AS created_at", "created_at"),
        ("D::TEXT AS paid_at", "paid_at"),
        ("20200101 AS date_key", "date_key"),
        ("D AS updated_at", "year"),
        ("'soon' AS due_date", "year"),
        ("if(i < 3, D, NULL) AS shipped", "year"),
        ("1830 + i AS time", "year"),
    ],
)
def test_a_column_that_tells_the_day_is_preferred_to_a_year(column, guess):
    table = Table(f"SELECT 2020 AS year, {column} FROM (SELECT i, DATE '2020-01-01' AS D FROM range(10) r(i))")
    result = table.profile(year_column=None, guess_year_column=True)
    assert (result.year_column, rows_by_year(result)) == (guess, {2020: 10})


def test_a_year_that_was_guessed_stays_beside_a_timestamp():
    table = Table("SELECT 2020 AS year")
    table.profile({"guessYearColumn": True}, year_column=None)
    table.fill("SELECT 2020 AS year, TIMESTAMP '2020-01-01' AS created_at")
    assert table.profile({"guessYearColumn": True}, year_column=None).year_column == "year"


@pytest.mark.matrix
@pytest.mark.parametrize("name", ["TIME", "Zeit", "season", "column2"])
@pytest.mark.parametrize(
    ("value", "years"),
    [("2007 + i % 13", 13), ("1900 + i % 9 * 10", 9), ("1800 + i % 4 * 100 + i % 3 * 15", 0), ("1500 + i * 2", 0)],
    ids=["years", "decades", "evening times", "durations"],
)
def test_a_vague_name_gives_the_year_only_if_its_numbers_look_like_years(name, value, years):
    result = Table(f'SELECT {value} AS "{name}" FROM range(300) r(i)').profile(year_column=None, guess_year_column=True)
    assert (result.status, result.year_column, len(result.years)) == ("profiled", name if years else None, years)


def test_other_text_needs_a_format():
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


@pytest.mark.parametrize(
    ("columns", "guess"),
    [
        ("D AS birth_date, D AS valid_to, D AS valid_from", "valid_from"),
        ("D AS dbt_updated_at, D AS dbt_valid_from", "dbt_valid_from"),
        ("D AS valid_from, D AS signed_on", "signed_on"),
        ("D AS _loaded_at, epoch_ms(D) AS event_ts", "event_ts"),
        ("2001 + i AS response_time, epoch(D)::BIGINT AS created", "created"),
        ("2001 + i AS start_time, D AS updated_at", "updated_at"),
        ("D AS updated_at, '2020-01-01T10:00:00Z' AS created_at", "created_at"),
        ("'soon' AS order_date, D AS updated_at", "updated_at"),
        ("'soon' AS order_date, '2020-01-01' AS ship_date", "ship_date"),
        ("'a shop' AS sold_at, if(i < 5, D, NULL) AS shipped", "shipped"),
    ],
)
def test_the_guess_among_versions_epochs_and_texts(columns, guess):
    table = Table(f"SELECT {columns} FROM (SELECT i, DATE '2020-01-01' AS D FROM range(10) r(i))")
    result = table.profile(year_column=None, guess_year_column=True)
    assert (result.year_column, list(rows_by_year(result))) == (guess, [2020])


@pytest.mark.parametrize(
    ("name", "value", "status"),
    [
        ("d", "1500000000 + i * 10000", "profiled"),
        ("d", "1500000000000 + i * 10000000", "profiled"),
        ("event_ts", "1500000000 + i", "profiled"),
        ("d", "if(i = 0, 999999999, 20200101)", "profiled"),
        ("d", "1500000000 + i * 7", "misconfigured"),
        ("d", "1500000000000 + i", "misconfigured"),
        ("d", "(1000000000 + hash(i) % 5000000000)::BIGINT", "misconfigured"),
        ("d", "1 + i * 150000", "misconfigured"),
        ("order_id", "1500000000 + i * 10000", "misconfigured"),
    ],
)
def test_ids_do_not_pass_for_epochs(name, value, status):
    assert Table(f"SELECT {value} AS {name} FROM range(10000) r(i)").profile(year_column=name).status == status


@pytest.mark.parametrize(
    ("texts", "reading", "has_months"),
    [
        (["2011-12", "2012-13"], "read as labels of years", False),
        (["2011-12", "2012-01"], "read as months", True),
        (["2011-12"] * 1500 + ["2012-01"], "read as months", True),
        (["2010-11", "2011-12"], "yearFormat '%Y-%m' reads them so", False),
    ],
)
def test_the_rest_of_a_column_tells_a_label_from_a_month(texts, reading, has_months):
    result = Table(f"SELECT unnest({texts}) AS d").profile()
    assert result.year_column_reason.endswith(reading)
    assert (result.undated_rows, {bool(year.months) for year in result.years}) == (0, {has_months})


@pytest.mark.parametrize("value", ["epoch_ms(d)", "d::TEXT", "strftime(d, '%Y%m%d')::INT"])
def test_a_window_of_years_is_a_range_on_the_bare_column(value):
    table = Table(f"SELECT {value} AS paid_at FROM ({by_year(first=2020)})")
    assert list(rows_by_year(table.profile({"maxYears": 2}, year_column="paid_at"))) == [2025, 2026]
    bounds = ('"paid_at" BETWEEN 1735689600000 AND', "\"paid_at\" >= '2025-01-01'")
    assert any(bound in statement for bound in bounds for statement in table.sent)
