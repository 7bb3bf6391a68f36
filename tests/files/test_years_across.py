"""Tables with a column for each year."""

import pytest

from tests.cli.command import profile, saved
from tests.files.reading import read


def wide(names, first="Land", above=""):
    rows = (f"{first} {n},{','.join(str(10 * n + at) for at in range(len(names)))}\n" for n in range(1, 4))
    return f"{above}Country,{','.join(names)}\n{''.join(rows)}"


@pytest.mark.matrix
@pytest.mark.parametrize(
    ("names", "column", "periods"),
    [
        (["2018", "2019", "2020"], "year", None),
        (["2020", "2010"], "year", None),
        (["2019 [YR2019]", "2020 [YR2020]"], "year", ["2019", "2020"]),
        (["FY2019", "FY2020"], "year", ["2019", "2020"]),
        (["2011-12", "2012-13"], "year", None),
        (["2020-01", "2020-02"], "date", ["2020-01-01", "2020-02-01"]),
        (["31.12.2019", "31.01.2020"], "date", ["2019-12-31", "2020-01-31"]),
    ],
)
@pytest.mark.parametrize("above", ["", "Population\n\n"])
def test_each_cell_becomes_a_row(names, column, periods, above):
    found = read(wide(names, above=above) + "Source: our survey\n")
    rows = [(f"Land {n}", each, str(10 * n + at)) for n in range(1, 4) for at, each in enumerate(periods or names)]
    assert (list(found.types), found.rows, found.rows_in_plain_duckdb()) == (["Country", column, "value"], rows, rows)
    assert f"from {names[0]} to {names[-1]}" in found.notes[-1].detail


@pytest.mark.parametrize("flags", [[], ["--year-column", "year"]])
def test_the_columns_give_the_years(flags):
    table = profile(saved("t.csv", wide(["2018", "2019", "2020"])), *flags).tables["t"]
    assert [(year["year"], year["rowCount"]) for year in table["years"]] == [(2018, 3), (2019, 3), (2020, 3)]


@pytest.mark.parametrize(("name", "value"), [("d", "2020-01-31"), ("year", "2020")])
def test_a_table_whose_rows_have_a_date_stays_as_it_is(name, value):
    found = read(f"{name},FY2019,FY2020\n" + f"{value},5,6\n" * 3)
    assert (list(found.types), found.notes) == ([name, "FY2019", "FY2020"], [])


@pytest.mark.parametrize("header", ["", "name,first,last\n"])
def test_a_first_row_that_holds_years_is_no_header(header):
    assert len(read(header + "Ann,2001,2005\nBob,1999,2003\nEve,2004,2011\n").rows) == 3


def test_years_among_other_words_are_pointed_out():
    table = profile(saved("t.csv", wide(["men_2019", "women_2019", "men_2020"]))).tables["t"]
    assert "The years 2019 to 2020 stand in the names of its columns" in table["skips"][-1]["detail"]


def test_the_values_of_a_sensitive_year_stay_hidden():
    settings = saved("s.yaml", "sensitiveColumns: ['2019']")
    table = profile(saved("t.csv", wide(["2018", "2019"])), "-c", settings).tables["t"]
    assert [column["name"] for column in table["columns"] if column["sensitive"]] == ["value"]
