"""Codes that look like a number or like no value stay what they are."""

import pytest

from tests.files.reading import read

VERSIONS = ["1.1", "1.10", "1.2", "1.20", "1.9"]


def named(name, values, beside="1", **settings):
    return read(f'n;{name}\n1;"{values[0]}"\n' + "".join(f'{beside};"{each}"\n' for each in values[1:]), **settings)


@pytest.mark.matrix
@pytest.mark.parametrize(
    ("name", "values", "is_told"),
    [
        ("version", VERSIONS, False),
        ("price_version", ["1.10", "1.11"], False),
        ("section_no", ["2.5", "2.50"], False),
        ("icd9", ["250.1", "250.10", "008.45"], False),
        ("id", ["20190305100000.123456", "20190305100000.123457"], False),
        ("code", ["1E5", "10E4", "1.5"], False),
        ("invoice_no", [*map(str, range(300)), "C17"], True),
        ("app", VERSIONS, True),
        ("x", ["01.1", "1.1"], True),
        ("x", ["1E5", "10E4", "1234"], True),
        ("x", ["1", "2", "3", "2.5", "246813579024680001", "246813579024680002"], True),
        ("region", ["NA", "EMEA", "APAC"], False),
        ("region", ["NA", "Europe", "Asia"], True),
        ("x", ["NA", "EMEA", "APAC", "Other"], True),
        ("x", ["None", "Mild", "-", "none"], False),
    ],
)
def test_codes_stay_as_they_are_written(name, values, is_told):
    found = named(name, values)
    assert (found.types[name], found.values, len(found.notes)) == ("VARCHAR", values, is_told)
    assert found.rows_in_plain_duckdb() == found.rows


@pytest.mark.parametrize(
    ("name", "values", "is_told"),
    [
        ("price", VERSIONS, False),
        ("version_price", VERSIONS, False),
        ("amount", ["00012.10", "00003.20", "1e5"], False),
        ("x", ["1.1", "1.10", "1.9", "2.5", "2.50"], False),
        ("x", ["1.1", "1.10", "1.9", "3.05"], False),
        ("x", ["1.10", "1.11", "1.20"], False),
        ("x", ["1e+05", "2e-3", "3e4"], False),
        ("x", ["1.1", "1.10"], True),
    ],
)
def test_amounts_stay_numbers(name, values, is_told):
    found = named(name, values)
    assert (found.types[name], list(map(float, found.values))) == ("DOUBLE", list(map(float, values)))
    assert ["files.textColumns" in note.detail for note in found.notes] == [True] * is_told


@pytest.mark.parametrize(
    ("name", "other", "value", "is_told"),
    [("country", "DE", "NA", True), ("species", "DM", None, True), ("colour", "red", None, False)],
)
def test_in_a_file_that_writes_na_for_no_value_it_is_a_code_only_among_places(name, other, value, is_told):
    found = named(name, [other, "NA"], beside="NA")
    assert (found.rows, len(found.notes)) == ([("1", other), (None, value)], is_told)


@pytest.mark.parametrize("other", ["5", "2020-01-31"])
def test_na_among_numbers_or_dates_is_null_under_any_name(other):
    found = named("region", [other, "NA"])
    assert (found.values, found.notes) == ([other, None], [])


@pytest.mark.parametrize("values", [["red", "NA"], ["red", "N/A", ""], ["red", "N/A", "NULL"]])
def test_texts_that_may_have_been_meant_are_not_taken_for_null_in_silence(values):
    found = named("x", values)
    assert found.values == ["red", *[None] * (len(values) - 1)]
    assert ["files.textColumns" in note.detail for note in found.notes] == [True]


@pytest.mark.parametrize("values", [["1.1", "1.10"], ["red", "NA", "N/A"]])
def test_a_setting_keeps_a_column_as_it_is_written(values):
    found = named("x", [*values, ""], textColumns="X*")
    assert (found.types, found.values, found.notes) == ({"n": "BIGINT", "x": "VARCHAR"}, [*values, None], [])
