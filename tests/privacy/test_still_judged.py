"""A sensitive column is judged on nulls, repeats, lengths, shapes and relative sizes, in words that hold no value."""

import re
from datetime import date

import pytest

from tests.tables import TODAY, Table, by_year, flags

FIRST_DAY = date(2026, 4, 6)
BROKEN = f"d >= '{FIRST_DAY}'"


def payroll(until=TODAY, **broken):
    sound = {
        "email": "'canary' || i || '@corp.example'",
        "salary": "7000000 + hash(i, 1) % 900000",
        "team": "['red', 'blue', 'green', 'grey'][1 + (hash(i, 2) % 4)::INT]",
    }
    columns = ", ".join(f"{value} AS {name}" for name, value in sound.items())
    rows = f"SELECT i, DATE '2023-01-01' + (i // 30)::INT AS d, {columns} FROM range(30 * 1300) r(i)"
    outputs = ", ".join(f"if({BROKEN}, {broken.get(name, name)}, {name}) AS {name}" for name in sound)
    return f"SELECT d, {outputs} FROM ({rows}) WHERE d < '{until}'"


def has_no_value(*records):
    return not any(re.search(r"canary|[ :]-?7(,?\d{3}){2}|[ :]7\d,?\d{3}", each.to_json()) for each in records)


def test_a_sound_table_gives_no_finding():
    result = Table(payroll()).profile()
    assert (flags(result), [year.relative_size for year in result.column("salary").years]) == ([], [1] * 4)


@pytest.mark.matrix
@pytest.mark.parametrize(
    ("broken", "kind", "words"),
    [
        ({"email": "NULL"}, "null_spike", "is null in 100%"),
        ({"email": "''"}, "blank_spike", "is blank in 100%"),
        ({"email": "upper(email)"}, "format_change", "the shape 'A9@A.A'"),
        ({"email": "if(i % 2 = 0, 'N/A', email)"}, "placeholder", "is a stand-in"),
        ({"email": "replace(email, 'example', repeat('x', 90))"}, "format_change", "has been longer since 6 April"),
        ({"salary": "salary * 100"}, "scale_change", "has been about 100 times too large since 6 April 2026 ("),
        (
            {"salary": "if(team = 'red', salary / 100, salary)"},
            "scale_change",
            "100 times too small since 6 April 2026, only",
        ),
        ({"salary": "-salary::BIGINT"}, "level_shift", "is negative in 100%"),
    ],
)
def test_a_fault_is_found_on_its_day(broken, kind, words):
    table = Table(payroll(**broken))
    (finding,) = (result := table.profile()).findings
    assert (finding.kind, finding.columns, finding.first_day) == (kind, tuple(broken), FIRST_DAY)
    assert words in finding.message
    assert len(table.rows(finding.sql)) == finding.rows_affected
    assert has_no_value(finding, result.column("salary"), result.column("email"), table.snapshot.profile)


def test_repeats_are_found():
    assert ("lost_uniqueness", ["email"], 2026) in flags(
        Table(payroll(email="'canary' || i // 2 || '@corp.example'")).profile()
    )


def test_the_query_for_a_part_of_the_rows_names_no_size():
    table = Table(payroll(salary="if(hash(i, 3) % 5 < 2, salary * 100, salary)"))
    (finding,) = table.profile().findings
    assert "about 100 times too large in some rows since 6 April 2026" in finding.message
    assert table.rows(f"SELECT count(*) FROM ({finding.sql})") == table.rows(
        "SELECT count(*) FROM t WHERE salary > 1e8"
    )
    assert has_no_value(finding)


def test_a_table_with_only_years_is_judged_by_ratios():
    rows = by_year("y AS year, (7000000 + hash(y, i) % 900000) * if(y = 2019, 100, 1) AS salary", counts=(200,) * 7)
    table = Table(f"SELECT year, salary FROM ({rows})")
    (finding,) = table.profile(year_column="year").findings
    assert finding.message == "salary was about 100 times too large in 2019 (200 rows)."
    assert has_no_value(table.snapshot)


@pytest.mark.matrix
@pytest.mark.parametrize("settings", [{}, {"recentYears": 1}], ids=["changed years", "recent years"])
@pytest.mark.parametrize("holds_values", [True, False], ids=["state folder", "catalog"])
def test_later_runs_that_read_a_part_find_a_change_of_size_and_keep_it(monkeypatch, settings, holds_values):
    monkeypatch.setattr("year_profiler.pipeline.passes.LEAST_COMPARED_ROWS", 1000)
    table, seen = Table("SELECT 1"), []
    for day in (FIRST_DAY, date(2026, 4, 20), date(2026, 4, 27)):
        table.fill(payroll(day, salary="salary * 100"))
        result = table.profile(settings, today=day, snapshot_holds_values=holds_values)
        seen.append([(each.kind, each.first_day, each.status) for each in result.findings])
        assert has_no_value(table.snapshot.profile, *table.snapshot.findings)
    assert seen == [[], *([("scale_change", FIRST_DAY, status)] for status in ("new", "ongoing"))]


def test_a_flag_gives_not_even_its_count_of_zeros():
    flag = Table(by_year("i % 10 // 9 AS hiv_status")).profile().column("hiv_status")
    assert (flag.sensitive, flag.years[0].zero_count, flag.years[0].relative_size) == (True, None, None)
