"""Numbers, dates and missing values as people spell them."""

from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.files.reading import column, read
from year_profiler.sources.delimited.spellings import date_format_of, looks_like_date


@pytest.mark.matrix
@pytest.mark.parametrize(
    "spelled",
    [
        ["1234567.5", "-2.25", "3"],
        ["1234567,5", "-2,25", "3"],
        ["1,234,567.5", "(2.25)", "+3"],
        ["12,34,567.50", "2.25-", "3.00"],
        ["1.234.567,5", "−2,25", "3"],
        ["1\u00a0234\u00a0567,5", "-2,25", " 3 "],
        ["1'234'567.5", "-2.25", "3"],
        ["1.2345675E+06", "-225e-2", "3e0"],
        ["1,2345675E+06", "-2,25E+00", "3"],
        ["$1,234,567.50", "-$2.25", "$3"],
        ["1.234.567,50 EUR", "-2,25 EUR", "3 EUR"],
    ],
)
def test_numbers(spelled):
    found = column(*spelled)
    assert (found.types["x"], found.values) == ("DOUBLE", ["1234567.5", "-2.25", "3.0"])
    assert found.reasons == (["file_guess"] if "$" in spelled[0] or "EUR" in spelled[0] else [])
    assert found.rows_in_plain_duckdb() == found.rows


@pytest.mark.matrix
@pytest.mark.parametrize(
    ("spelled", "data_type", "values"),
    [
        (["2020.0", "", "7.0"], "BIGINT", ["2020", None, "7"]),
        (["1,234,567", "1,000", "5"], "BIGINT", ["1234567", "1000", "5"]),
        (["9007199254740993", "NA", "-", "#N/A"], "BIGINT", ["9007199254740993", None, None, None]),
        (["1" * 30, "1"], "HUGEINT", ["1" * 30, "1"]),
        (["1", "NaN", "-inf"], "DOUBLE", ["1.0", "nan", "-inf"]),
        (["TRUE", "false", "NULL"], "BOOLEAN", ["true", "false", None]),
        (["9:30", "23:59:59"], "TIME", ["09:30:00", "23:59:59"]),
        (["10115", "01067", "80331"], "VARCHAR", ["10115", "01067", "80331"]),
        (["+4915112345678", "+4915112345679"], "VARCHAR", ["+4915112345678", "+4915112345679"]),
        (["red", "NA", "NULL", "None", "-"], "VARCHAR", ["red", None, None, "None", "-"]),
        (["DE", "NA", "FR"], "VARCHAR", ["DE", "NA", "FR"]),
        (["2009-10", "2012-13", "2013-14"], "VARCHAR", ["2009-10", "2012-13", "2013-14"]),
        (["2020-01", "2020-12"], "DATE", ["2020-01-01", "2020-12-01"]),
        (["2020-12-31T22:00:00-05:00", "2020-06-01T00:00:00Z"], "TIMESTAMP WITH TIME ZONE", None),
        (["2020-01-31", "13.02.2021", "0000-00-00"], "DATE", ["2020-01-31", "2021-02-13", None]),
        (["3 Sept 2020", "4 September 2020", "5 May 2020"], "DATE", ["2020-09-03", "2020-09-04", "2020-05-05"]),
        (["2020-12-31 19:00:00.000 -0800", "2020-06-01 00:00:00.000 Z"], "TIMESTAMP WITH TIME ZONE", None),
        (["13/01/2020", "01/14/2021"], "DATE", ["2020-01-13", "2021-01-14"]),
    ],
)
def test_types(spelled, data_type, values):
    found = column(*spelled)
    assert found.types["x"] == data_type
    assert found.values == (values or ["2021-01-01 03:00:00+00", "2020-06-01 00:00:00+00"])
    assert "bad_values" not in found.reasons


DATE_FORMATS = ["%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%Y/%m/%d", "%d-%b-%Y", "%B %d, %Y", "%d%b%Y", "%A, %B %d, %Y"]
TIME_FORMATS = ["", " %H:%M", "T%H:%M:%S.%f", " %I:%M:%S %p"]


@pytest.mark.parametrize(("day", "time"), list(zip(DATE_FORMATS, TIME_FORMATS * 2, strict=True)))
def test_dates(day, time):
    moments = [datetime(2020, 12, 31, 23, 15), datetime(2021, 5, 2, 0, 5)]
    found = column(*(moment.strftime(day + time) for moment in moments))
    assert (found.values, found.notes) == ([str(moment if time else moment.date()) for moment in moments], [])


@given(st.datetimes(datetime(1000, 1, 1)), st.sampled_from(DATE_FORMATS), st.sampled_from(TIME_FORMATS))
def test_whatever_looks_like_a_date_has_a_format_that_gives_its_year(moment, day, time):
    text = moment.strftime(day + time)
    assert looks_like_date(text)
    assert datetime.strptime(text, "".join(date_format_of(text))).year == moment.year


@pytest.mark.matrix
@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("Tue Mar 05 10:00:00 UTC 2019", "2019-03-05 10:00:00"),
        ("Tue Mar  5 10:00:00 2019", "2019-03-05 10:00:00"),
        ("Tue Dec 31 23:00:00 PST 2019", "2019-12-31 23:00:00"),
        ("Tue  5 Mar 10:00:00 GMT 2019", "2019-03-05 10:00:00"),
        ("Tue Mar  5 10:00:00 PM CEST 2019", "2019-03-05 22:00:00"),
        ("Tue Mar 05 10:00:00 +0100 2019", "2019-03-05 09:00:00+00"),
        ("Tue Mar 05 10:00:00 GMT+01:00 2019", "2019-03-05 09:00:00+00"),
        ("Tue Mar 05 2019 10:00:00 GMT+0100 (Central European Standard Time)", "2019-03-05 09:00:00+00"),
        ("Tue, 05 Mar 2019 10:00:00 EST", "2019-03-05 10:00:00"),
        ("2019-03-05 10:00:00 CET", "2019-03-05 10:00:00"),
    ],
)
def test_timestamps_as_programs_print_them(text, moment):
    found = read(f"x\tn\n{text}\t1\n{text}\t2\n")
    assert (found.rows, found.notes) == ([(moment, "1"), (moment, "2")], [])
    assert found.rows_in_plain_duckdb() == found.rows


def test_where_day_and_month_cannot_be_told_apart_the_year_is_right_and_the_doubt_is_told():
    found = column("01/02/2020", "3/4/2021")
    assert found.values == ["2020-01-02", "2021-03-04"]
    assert "files.dayFirst" in found.notes[0].detail
    settled = column("01/02/2020", "3/4/2021", dayFirst=True)
    assert (settled.values, settled.notes) == (["2020-02-01", "2021-04-03"], [])


def test_a_column_in_doubt_follows_the_rest_of_its_file():
    found = read("a;b;c;d\n13/01/2020;01/02/2020;1,5;1.234\n")
    assert (found.rows, found.notes) == ([("2020-01-13", "2020-02-01", "1.5", "1234")], [])


def test_a_decimal_mark_in_doubt_is_told():
    found = column("1,234", "5,678")
    assert found.values == ["1234", "5678"]
    assert "files.decimalMark" in found.notes[0].detail
    assert column("1,234", "5,678", decimalMark=",").values == ["1.234", "5.678"]


@pytest.mark.parametrize(
    ("spelled", "setting"), [(["31.12.20", "01.02.99"], "%d.%m.%y"), (["44196", "36192"], "serial")]
)
def test_a_year_in_doubt_is_never_guessed(spelled, setting):
    found = column(*spelled, year_column="x")
    assert (found.values, found.reasons) == (spelled, ["year_in_doubt"])
    assert setting in found.notes[0].detail
    assert column(*spelled, year_column="x", dateFormat=setting).values == ["2020-12-31", "1999-02-01"]


@pytest.mark.matrix
@pytest.mark.parametrize(
    ("good", "bad"),
    [("1.5", "#DIV/0!"), ("2020-01-31", "2020-02-30"), ("31.01.2020", "30.02.2020"), ("31.01.2020", "1.2.20")],
)
def test_a_stray_value_deep_in_a_file_is_counted_and_its_row_is_kept(good, bad):
    found = read("n;x\n" + f"1;{good}\n" * 25_000 + f"2;{bad}\n")
    assert (len(found.rows), found.rows[-1]) == (25_001, ("2", None))
    assert [(note.column, note.reason) for note in found.notes] == [("x", "bad_values")]
    assert "row 25,001 of the data" in found.notes[0].detail
    assert bad not in found.notes[0].detail


def test_a_type_is_decided_by_the_whole_file():
    found = read("late,fraction\n" + ",1\n" * 25_000 + "5,1.5\n")
    assert (found.types, found.rows[-1]) == ({"late": "BIGINT", "fraction": "DOUBLE"}, ("5", "1.5"))


def test_many_strays_leave_a_column_as_text():
    found = column(*["12"] * 90, *["A12"] * 10)
    assert (found.types["x"], found.values[-1], found.reasons) == ("VARCHAR", "A12", ["read_as_text"])
    assert column(*["12"] * 300, "007").reasons == ["read_as_text"]
    assert column("1 kg", "2 lb").types["x"] == "VARCHAR"


def test_a_stray_is_told_by_its_row_and_shape_and_never_quoted():
    [note] = column("1", "2", "3", "Ann@x7.ch").notes
    assert note.detail.startswith("1 value is no number. It is in row 4 of the data, and has the shape AAA@A9.AA. ")


def test_null_values_replace_the_usual_markers():
    found = read("a,b\n-999,NA\n5,red\n6,?\n", nullValues=[-999, "?"])
    assert found.rows == [(None, "NA"), ("5", "red"), ("6", None)]


@pytest.mark.parametrize(
    ("separator", "day", "spelled", "values"),
    [
        (";", "31/12/2020", ["994", "1.005", "-120"], ["994", "1005", "-120"]),
        ("\t", "31.12.2020", ["994", "1.005"], ["994", "1005"]),
        (";", "31.12.2020", ["1994", "1.005"], ["1994.0", "1.005"]),
        (";", "31.12.2020", ["2.500", "1.005"], ["2.5", "1.005"]),
    ],
)
def test_points_group_thousands_where_only_small_numbers_lack_one(separator, day, spelled, values):
    found = read(f"day{separator}x\n" + "".join(f"{day}{separator}{each}\n" for each in spelled))
    assert (found.values, found.reasons) == (values, ["file_guess"])
    assert f"decimalMark: '{',' if '.' in values[0] else '.'}'" in found.notes[0].detail


@pytest.mark.parametrize(
    "spelled",
    [[" $-   ", " $1,282.79 ", " $(5.50)"], [" -   € ", " 1.282,79 € ", "-5,50 €"], ["$-", "1282.79", "-5.5"]],
)
def test_an_accountants_dash_is_zero(spelled):
    found = column(*spelled)
    assert found.values == ["0.0", "1282.79", "-5.5"]
    assert found.rows_in_plain_duckdb() == found.rows


@pytest.mark.parametrize(
    ("spelled", "remedy"),
    [(["31/12/20", "13/01/21", "01/02/21"], "perhaps to '%d/%m/%y'"), (["2020 w1", "2020 wk 2", "1/2/21"], "one form")],
)
def test_a_date_format_that_does_not_fit_is_told(spelled, remedy):
    [note] = column(*spelled, year_column="x", dateFormat="%m/%d/%y").notes
    assert "'%m/%d/%y', fits 1 of the 3 values of x" in note.detail
    assert remedy in note.detail


@pytest.mark.parametrize("year_column", [None, "x"])
@pytest.mark.parametrize("labels", [["2010-11", "2011-12"], ["2009/10", "2010/11", "2011/12", "2012/13"]])
def test_labels_of_years_that_could_be_months_stay_text(labels, year_column):
    assert column(*labels, year_column=year_column).values == labels


@pytest.mark.parametrize("odd", ["2.4681E+17", "0.5"])
def test_long_ids_never_go_through_a_double(odd):
    ids = [str(246813579024680000 + n) for n in range(5)]
    found = column(*ids, odd)
    assert (found.values, found.reasons) == ([*ids, odd], ["read_as_text"])


@pytest.mark.parametrize("suffix", [" CR", " k", "%"])
def test_a_suffix_on_some_numbers_is_not_dropped(suffix):
    found = column(*["100.5", f"100.5{suffix}"] * 3)
    assert (found.values[:2], found.reasons) == (["100.5", f"100.5{suffix}"], ["read_as_text"])
    found = column(*["100.5"] * 5, f"100.5{suffix}")
    assert (found.values[-2:], found.reasons) == (["100.5", None], ["bad_values"])
    assert column("0", "0", f"1.5{suffix}").values == ["0.0", "0.0", "1.5"]


@pytest.mark.parametrize("fraction", ["1234567", "123456789"])
def test_a_time_may_be_finer_than_a_microsecond(fraction):
    found = column(f"2020-12-31 23:30:00.{fraction} -01:00")
    assert (found.values, found.notes) == (["2021-01-01 00:30:00.123456+00"], [])
