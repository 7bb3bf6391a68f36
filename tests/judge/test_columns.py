"""Roles, verdicts, usable years and recommended tests."""

from tests.tables import Table, by_year

NOISE = "hash(y, i) % 500"


def test_roles():
    select = f"""md5(y || '-' || i) AS token, {NOISE} AS customer_id, {NOISE} / 7 AS amount, 'c' || i % 5 AS region,
                 'some words ' || {NOISE} AS remark, i % 2 AS is_new, [i] AS tags"""
    assert {column.name: column.role for column in Table(by_year(select)).profile().columns} == {
        "d": "date",
        "id": "rising_id",
        "token": "key",
        "customer_id": "key",
        "amount": "measure",
        "region": "code",
        "remark": "free_text",
        "is_new": "flag",
        "tags": "other",
        "tags.length": "flag",
    }


def test_usable_years_and_verdicts():
    select = f"""if(y < 2016 OR y = 2019 AND i < 400, NULL, {NOISE}) AS discount, {NOISE} AS fine, NULL::INT AS unused,
                 (100 + {NOISE}) * if(y >= 2018, 1000, 1) AS weight"""
    result = Table(by_year(select, counts=[1000] * 9, first=2014)).profile()
    assert [(column.verdict, column.usable_years) for column in result.columns[2:]] == [
        ("flagged", "empty before 2016; no fault found since, except 2019"),
        ("passed", "no fault found from 2014 to 2022"),
        ("empty", "empty in every year"),
        ("flagged", "no fault found from 2014 to 2017; changed from 2018"),
    ]


def test_too_few_years_is_not_passed():
    without_days = f"SELECT * REPLACE (year(d) AS d) FROM ({by_year(counts=[1000, 1000])})"
    for query in (without_days, by_year(counts=[10] * 8)):
        assert {column.verdict for column in Table(query).profile().columns} == {"too_few_years"}


def recommended(result):
    return {(test.column, test.test): (test.breaking_rows, test.breaking_years) for test in result.recommended_tests}


def test_recommended_tests_name_the_rows_and_years_that_break_them():
    select = """if(y = 2017 AND i < 5, NULL, i) AS nearly, if(i % 5 = 0, NULL, i) AS often,
                y * 1000 + if(y = 2019 AND i < 23, 999 - i, i) AS order_key"""
    table = Table(by_year(select))
    assert recommended(table.profile()) == {
        ("d", "not_null"): (0, ()),
        ("id", "not_null"): (0, ()),
        ("id", "unique"): (0, ()),
        ("nearly", "not_null"): (5, (2017,)),
        ("order_key", "not_null"): (0, ()),
        ("order_key", "unique"): (23, (2019,)),
    }
    assert ("often", "not_null") in recommended(table.profile({"recommendShare": 0.75}))
    assert ("order_key", "unique") not in recommended(table.profile({"recommendShare": 1}))


def test_uniqueness_is_never_recommended_from_a_sample():
    result = Table(by_year()).profile({"sample": {"percent": 50}})
    assert {test for _, test in recommended(result)} == {"not_null"}
    assert [skip.reason for skip in result.skips] == ["not_judged"]
