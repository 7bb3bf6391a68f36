"""Tables of the kinds that break profilers, on every engine that can hold them."""

import json

import pytest

from tests.engines.reference import column
from tests.tables import by_year, flags

DAY = "DATE '2021-03-04' AS d"
RECIPE = {"metrics": ["distinct", "range"]}


def listed(kind, *values):
    return f"unnest([{', '.join(f'({value})::{kind}' for value in values)}])"


def total(result, name, *metrics):
    return [getattr(column(result, name).all_years, metric) for metric in metrics]


def rows_by_year(result):
    return {year.year: year.row_count for year in result.years}


def is_strict_json(result):
    return json.loads(result.to_json(), parse_constant=pytest.fail) is not None


def test_extreme_numbers(engine):
    odd = [*["'inf'", "'-inf'"] * ("infinity" not in engine.lacks), *["'NaN'"] * ("nan" not in engine.lacks)]
    columns = {
        "endless": listed("DOUBLE", 2, 6, *odd, "NULL"),
        "vast": listed("DOUBLE", "3e250", "-3e250", "'5e-300'"),
        "close": listed("DOUBLE", "0.1::DOUBLE + 0.2::DOUBLE", 0.3),
        "long": listed("BIGINT", 2**63 - 1, 2**63 - 2, 2**63 - 2),
    }
    if "wide decimals" not in engine.lacks:
        columns["wide"] = listed("DECIMAL(38,0)", f"'{8 * 10**37}'", f"'{8 * 10**37}'", f"'{8 * 10**37}'")
    engine.load("extreme", f"SELECT {DAY}, {', '.join(f'{value} AS {name}' for name, value in columns.items())}")
    result = engine.profile("extreme")

    assert is_strict_json(result)
    if engine.warehouse.dialect.may_be_non_finite(column(result, "endless")):
        assert total(result, "endless", "non_finite_count", "min", "max", "mean") == [len(odd), 2, 6, 4]
    assert total(result, "endless", "distinct_count") == [2 + len(odd)]
    assert total(result, "vast", "values_count", "min", "max") == [3, -3e250, 3e250]
    assert total(result, "close", "distinct_count") == [2]
    assert total(result, "long", "distinct_count", "min", "max") == [2, 2**63 - 2, 2**63 - 1]
    assert total(result, "long", "mean") == [pytest.approx(2**63)]
    if "wide" in columns:
        assert total(result, "wide", "values_count", "distinct_count", "mean") == [3, 1, pytest.approx(8e37)]


def test_rows_that_differ_only_where_hashes_are_weak_are_no_copies(engine):
    if "copies" in engine.lacks:
        pytest.skip("Plain SQL has no hash.")
    engine.load(
        "near",
        f"""SELECT {DAY}, a::BIGINT AS a, b::BIGINT AS b, c::DECIMAL(38,0) AS c FROM (VALUES
            (1, NULL, 5), (NULL, 1, 5), (1, 2, 0), (1, 2, -1), (1, 2, 1), (2, 1, 1), (0, 0, 5), (4294967297, 0, 5),
            (0, 0, 5)) v(a, b, c)""",
    )
    assert engine.profile("near").duplicate_rows == 1


def test_an_empty_table_and_an_empty_column(engine):
    engine.load("hollow", f"SELECT {DAY}, NULL::TEXT AS x WHERE false")
    result = engine.profile("hollow")
    assert (result.row_count, result.years, flags(result)) == (0, (), [])
    assert total(result, "x", "values_count", "null_count") == [0, 0]

    engine.load("hollow", f"SELECT {DAY}, NULL::TEXT AS x FROM range(3)")
    assert total(engine.profile("hollow"), "x", "null_count", "distinct_count", "max_length") == [3, 0, None]


def test_names_that_are_keywords_punctuation_or_our_own_aliases(engine):
    names = ["select", "group", "year", "y", "m", "c0", "c1", "t", "n", "slot", "bucket", "rate %s", "x:y", "größe"]
    if "quotes in names" not in engine.lacks:
        names += ["a.b", "o'clock", "tick`", "(cm); --"]
    if type(engine).__name__ != "SnowflakeStandIn" and "quotes in names" not in engine.lacks:
        names += ['6" nail', "back\\slash"]
    outputs = (f'(i + {n})::BIGINT AS "{name.replace(chr(34), chr(34) * 2)}"' for n, name in enumerate(names))
    engine.load("odd", f"SELECT {DAY}, {', '.join(outputs)} FROM range(100) r(i)")
    result = engine.profile("odd", year_column="D")

    assert rows_by_year(result) == {2021: 100}
    assert [total(result, name, "distinct_count", "min") for name in names] == [[100, n] for n in range(len(names))]
    assert not [skip for skip in result.skips if skip.reason == "query_failed"]


def test_types_without_order_get_their_null_counts(engine):
    columns = {"raw": "'ab'::BLOB"}
    columns |= {"clock": "TIME '23:59:59.5'"}
    columns |= {} if "nested" in engine.lacks else {"items": "[1::BIGINT]", "record": "{'a': 1}"}
    outputs = ", ".join(f"if(i = 0, NULL, {value}) AS {name}" for name, value in columns.items())
    engine.load("unordered", f"SELECT {DAY}, {outputs} FROM range(3) r(i)")
    result = engine.profile("unordered")

    assert [total(result, name, "values_count", "null_count") for name in columns] == [[2, 1]] * len(columns)
    assert not [skip for skip in result.skips if skip.reason == "query_failed"]
    assert "clock" not in columns or total(result, "clock", "max") == ["23:59:59.5"]


def test_absurd_and_missing_dates_are_counted_and_flagged(engine):
    table = by_year("(i % 7)::BIGINT AS x", counts=(200,) * 5)
    strays = "(DATE '0001-01-01', 1, 1), (DATE '9999-12-31', 2, 1), (NULL, 3, 1)"
    if "far dates" not in engine.lacks:
        strays += ", (DATE '12021-01-01', 4, 1), ('infinity'::DATE, 5, 1)"
    engine.load("absurd", f"{table} UNION ALL VALUES {strays}")
    result = engine.profile("absurd")

    is_far = "far dates" not in engine.lacks
    assert (result.row_count, result.undated_rows) == ((1005, 2) if is_far else (1003, 1))
    assert rows_by_year(result).items() >= {1: 1, 2015: 200, 9999: 1}.items()
    assert total(result, "d", "min", "max") == ["0001-01-01", "infinity" if is_far else "9999-12-31"]
    assert {kind for kind, *_ in flags(result)} == {"implausible_date"}


def test_a_zoned_timestamp_takes_its_year_in_the_set_zone(engine):
    if "zones" in engine.lacks:
        pytest.skip("The engine has no zoned timestamps.")
    instants = listed("TIMESTAMPTZ", "'2024-12-31 21:30:00-05'", "'2025-01-01 00:30:00+09'", "'2024-12-31 12:00:00Z'")
    engine.load("zoned", f"SELECT {instants} AS d")
    result = engine.profile("zoned", RECIPE)

    assert rows_by_year(result) == {2024: 2, 2025: 1}
    assert total(result, "d", "max") == ["2025-01-01 02:30:00Z"]
    assert rows_by_year(engine.profile("zoned", RECIPE | {"timeZone": "Asia/Tokyo", "maxYears": 2})) == {2025: 2}


@pytest.mark.parametrize(
    "values", [(2020, 2021, 2021, "NULL"), (20201231, 20210101, 20211231, -1)], ids=["years", "keys"]
)
def test_integers_give_years(engine, values):
    engine.load("keyed", f"SELECT {listed('BIGINT', *values)} AS d")
    result = engine.profile("keyed", RECIPE)

    assert (rows_by_year(result), result.undated_rows) == ({2020: 1, 2021: 2}, 1)


def test_text_gives_years_by_its_format_or_one_clear_skip(engine):
    texts = listed("TEXT", "'31.12.2020'", "'01.02.2021'", "'28.02.2021'", "'n/a'", "'01.13.2021'")
    engine.load("spelled", f"SELECT {texts} AS d")
    result = engine.profile("spelled", RECIPE | {"tables": {"spelled": {"yearFormat": "%d.%m.%Y"}}})

    if "date formats" in engine.lacks:
        assert (result.status, result.skips[0].reason) == ("skipped", "year_column_is_text")
    else:
        assert (rows_by_year(result), result.undated_rows) == ({2020: 1, 2021: 2}, 2)
        assert result.years[1].months[1] == 2


@pytest.mark.slow
def test_a_table_wider_than_one_statement(engine):
    # The engines that run through a translator, or compile each statement, are too slow for a thousand columns.
    sizes = {"DuckDB": (1100, 100), "SQLite": (1100, 5000), "Postgres": (1100, 5000)}
    width, per_statement = sizes.get(type(engine).__name__, (25, 15))
    engine.load("wide", f"SELECT {DAY}, {', '.join(f'{n}::INT AS c{n}' for n in range(width))} FROM range(2)")
    result = engine.profile("wide", {"columnsPerStatement": per_statement})

    assert [each.all_years.max for each in result.columns[1:]] == list(range(width))
    assert not [skip for skip in result.skips if skip.reason == "query_failed"]
    assert result.duplicate_rows == (None if "copies" in engine.lacks else 1)
