"""Each fault gives one finding of its kind, in its year, with a query that returns its rows."""

from datetime import date

import pytest

from tests.tables import Table, by_year, flags

PRICE = "round((100 + hash(y, i) % 5000 / 100) * 1.05 ** (y - 2015), 2)::DOUBLE"
CITY = "['Lyon', 'Porto', 'Graz', 'Turku', 'Split'][1 + (hash(i, y) % 5)::INT]"
PHONE = "'555-' || (1000 + hash(y, i) % 9000)"
DAY = "make_date(y::INT, 1, 1) + (hash(y, i) % 300)::INT"
KEY = "y * 10000 + i"

# The healthy column, what the faulty rows hold instead, which of them in a faulty year, and the kind to expect.
FAULTS = {
    "nulls": (PRICE, "NULL", "i % 5 < 2", "null_spike"),
    "blanks": (CITY, "'  '", "i % 5 < 2", "blank_spike"),
    "minus 999": (PRICE, "-999", "i % 10 = 0", "placeholder"),
    "N/A": (PHONE, "'N/A'", "i % 10 = 0", "placeholder"),
    "1900-01-01": (DAY, "DATE '1900-01-01'", "i % 10 = 0", "placeholder"),
    "a default of zero": (PRICE, "0", "i % 2 = 0", "placeholder"),
    "a stuck number": (PRICE, "120.5", "true", "frozen"),
    "a stuck code": (CITY, "'Graz'", "true", "frozen"),
    "a stuck flag": ("hash(y, i) % 2 = 0", "true", "true", "frozen"),
    "cents": (PRICE, f"{PRICE} * 100", "true", "scale_change"),
    "thousands": (PRICE, f"{PRICE} / 1000", "true", "scale_change"),
    "cents around zero": ("hash(y, i) % 2001 - 1000.0", "(hash(y, i) % 2001 - 1000.0) * 100", "true", "scale_change"),
    "pounds": (PRICE, f"{PRICE} * 2.2", "true", "level_shift"),
    "another shape": (PHONE, f"replace({PHONE}, '-', '')", "true", "format_change"),
    "cut short": (
        "'ref' || (10000000 + hash(y, i) % 900000)",
        "'ref' || (hash(y, i) % 90 + 10)",
        "true",
        "format_change",
    ),
    "periods respelled": ("y || '-' || (10 + i % 3)", "'P' || (10 + i % 3) || ' ' || y", "true", "format_change"),
    "longer codes": (f"left({CITY}, 1)", CITY, "true", "values_changed"),
    "the other sign": (PRICE, f"-{PRICE}", "true", "level_shift"),
    "new codes": (CITY, f"upper({CITY})", "true", "values_changed"),
    "a share jumps": (CITY, "'Graz'", f"{CITY} IN ('Lyon', 'Porto', 'Graz')", "values_changed"),
    "a key repeats": (KEY, f"{KEY} - i % 2", "i < 100", "lost_uniqueness"),
    "NaN": (PRICE, "'NaN'::DOUBLE", "i = 7", "non_finite"),
    "the year 220": (DAY, "DATE '0220-03-01'", "i < 3", "implausible_date"),
}


def planted(fault, years, **table):
    healthy, faulty, rows, _ = FAULTS[fault]
    return Table(by_year(f"CASE WHEN {years} AND {rows} THEN {faulty} ELSE {healthy} END AS x", **table))


@pytest.mark.matrix
@pytest.mark.parametrize("fault", FAULTS)
def test_one_faulty_year_is_one_finding_whose_query_returns_its_rows(fault):
    table = planted(fault, "y = 2018")
    result = table.profile()
    assert flags(result) == [(FAULTS[fault][3], ["x"], 2018)]
    (finding,) = result.findings
    assert finding.through_year == 2018
    assert f"{finding.rows_affected:,} row" in finding.message
    shown = table.rows(finding.sql)
    if fault == "a key repeats":
        assert sum(count - 1 for _, count in shown) == finding.rows_affected == 50
    else:
        (faulty,) = table.rows(f"SELECT count(*) FROM ({by_year('y, i')}) WHERE y = 2018 AND {FAULTS[fault][2]}")[0]
        assert len(shown) == finding.rows_affected == faulty
        assert {day.year for day, *_ in shown} == {2018}


STEPS = [fault for fault in FAULTS if fault not in ("NaN", "the year 220", "a key repeats")]


@pytest.mark.matrix
@pytest.mark.parametrize("fault", STEPS)
def test_a_step_in_mid_year_is_reported_once_where_it_starts(fault):
    result = planted(fault, "y * 1000 + i >= 2018500").profile()
    assert [(finding.year, finding.through_year, finding.lasting) for finding in result.findings] == [
        (2018, 2021, True)
    ]
    assert result.findings[0].kind == FAULTS[fault][3]


@pytest.mark.parametrize(
    "fault", ["nulls", "blanks", "minus 999", "a stuck code", "cents", "another shape", "new codes"]
)
def test_the_running_year_is_judged_for_its_rates_formats_and_codes(fault):
    table = planted(fault, "y = 2026", first=2020)
    table.db.execute("DELETE FROM t WHERE d > '2026-04-01'")
    assert flags(table.profile(today=date(2026, 4, 2))) == [(FAULTS[fault][3], ["x"], 2026)]


@pytest.mark.parametrize("fault", ["nulls", "a stuck code", "cents", "new codes"])
def test_three_years_are_enough_for_a_gross_fault(fault):
    assert flags(planted(fault, "y = 2016", counts=[1000] * 3).profile()) == [(FAULTS[fault][3], ["x"], 2016)]


@pytest.mark.parametrize("fault", ["nulls", "cents", "new codes", "the other sign"])
def test_an_odd_first_year_is_named_itself(fault):
    assert flags(planted(fault, "y = 2015").profile()) == [(FAULTS[fault][3], ["x"], 2015)]


@pytest.mark.parametrize("fault", ["nulls", "cents", "new codes"])
def test_a_fault_of_several_years_is_one_finding(fault):
    (finding,) = planted(fault, "y * 1000 + i BETWEEN 2017500 AND 2019500", counts=[1000] * 9).profile().findings
    assert (finding.year, finding.through_year, finding.lasting) == (2017, 2019, False)


@pytest.mark.parametrize("fault", ["nulls", "cents"])
def test_two_faulty_years_apart_are_two_findings(fault):
    result = planted(fault, "y IN (2017, 2021)", counts=[1000] * 9).profile()
    assert [finding.year for finding in result.findings] == [2021, 2017]


def test_a_column_is_born_and_retired():
    table = Table(by_year(f"if(y BETWEEN 2017 AND 2021, {PRICE}, NULL) AS x", counts=[1000] * 9))
    result = table.profile()
    assert flags(result) == [("stops_filled", ["x"], 2022), ("starts_filled", ["x"], 2017)]
    assert [len(table.rows(finding.sql)) for finding in result.findings] == [2000, 2000]
    assert result.column("x").usable_years == "empty before 2017; no fault found from 2017 to 2021; empty from 2022"


def test_a_column_that_stops_in_mid_year_is_one_finding():
    result = Table(by_year(f"if(y * 1000 + i < 2019400, {PRICE}, NULL) AS x")).profile()
    assert flags(result) == [("stops_filled", ["x"], 2019)]


def test_columns_that_go_empty_together_are_one_finding():
    table = Table(
        by_year(f"if(y = 2018, NULL, {PRICE}) AS a, {DAY} AS b, if(y = 2018 AND i % 4 > 0, NULL, {CITY}) AS c")
    )
    result = table.profile()
    assert flags(result) == [("null_spike", ["a", "c"], 2018)]
    assert result.findings[0].message == (
        "a is null in 100% of rows from 1 January 2018 to 31 December 2018 (1,000 rows), against 0% before; "
        "c changed at about the same time."
    )
    assert result.findings[0].severity == "critical"


def test_a_column_filled_with_its_neighbour_is_a_placeholder():
    table = Table(by_year(f"if(y = 2018, {PRICE}, {PRICE} + 1 + i % 7) AS opening, {PRICE} AS closing"))
    result = table.profile()
    assert flags(result) == [("placeholder", ["opening"], 2018)]
    assert len(table.rows(result.findings[0].sql)) == 1000


def test_a_value_stays_text_in_the_query():
    table = Table(by_year(f"if(y = 2018, 'x''); DROP TABLE t; --', {CITY}) AS \"a\"\"b\""))
    (finding,) = table.profile().findings
    assert len(table.rows(finding.sql)) == 1000
    assert table.rows("SELECT count(*) FROM t") == [(7000,)]
