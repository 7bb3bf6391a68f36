"""Every count and share in a finding's sentence is true of the rows that its query returns."""

import re
from typing import get_args

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.judge.test_faults import FAULTS, PRICE
from tests.tables import Table, by_year
from year_profiler.judge import wording
from year_profiler.records.findings import BETWEEN_RUNS, FindingKind

# As in FAULTS, with the kinds of column fault that need another shape.
COLUMNS = FAULTS | {
    "stuck on each year's own value": (PRICE, "y", "true", "frozen"),
    "born": (PRICE, "NULL", "true", "starts_filled"),
    "retired": (PRICE, "NULL", "true", "stops_filled"),
}
LOADS = {
    "missing_year": "DELETE FROM t WHERE {hit}",
    "row_drop": "DELETE FROM t WHERE {hit} AND id % 3 > 0",
    "row_surge": "INSERT INTO t SELECT d, id + k * 5000, x + k FROM t, range(1, 4) r(k) WHERE {hit}",
    "duplicate_rows": "INSERT INTO t SELECT t.* FROM t, range(2) WHERE {hit} AND id % 2 = 0",
    "stale": "INSERT INTO t SELECT d + 465, id + 9000000, x + 1 FROM t WHERE year(d) = 2024",
    "undated_rows": "UPDATE t SET d = NULL WHERE id % 3 = 0",
}
BREAKS = {
    "orphaned_keys": "parent_id = parent_id - 1",
    "formula_broken": "c = c + 1",
    "out_of_balance": "amount = amount + 1",
    "rule_broken": "a = 100, c = b + 100",
}
SHAPES = st.tuples(st.integers(2017, 2019), st.integers(1, 3), st.sampled_from([0, 7]), st.integers(2016, 2022))
FEW_EXAMPLES = settings(max_examples=3, phases=[Phase.generate])


def days_of(finding):
    if finding.first_day and f"{finding.first_day.day} {finding.first_day:%B}" in finding.message:
        return f"d BETWEEN '{finding.first_day}' AND '{finding.last_day or '9999-12-31'}'"
    return f"year(d) BETWEEN {finding.focus.spans[0][0]} AND {finding.focus.spans[-1][1]}"


def check(table, finding):
    shown = table.rows(finding.sql)
    if finding.kind == "stale":
        assert f"since {wording.day(table.rows('SELECT max(d) FROM t')[0][0])}" in finding.message
        return
    if stated := re.search(r"There (?:was|were|has been|have been) (no|[\d,]+) row", finding.message):
        ((rows,),) = table.rows(f"SELECT count(*) FROM t WHERE {days_of(finding)}")
        assert stated[1] == (f"{rows:,}" if rows else "no"), finding.message
        return
    if finding.kind in ("missing_year", "row_drop", "row_surge"):
        stated = re.search(r"row count is ([\d,]+) in (\d+)", finding.message)
        count, year = (int(stated[1].replace(",", "")), int(stated[2])) if stated else (0, finding.year)
        ((rows,),) = table.rows(f"SELECT count(*) FROM t WHERE year(d) = {year}")
        assert rows == count or "next to no" in finding.message
        return
    rows = sum(row[-1] - 1 for row in shown) if finding.kind in ("duplicate_rows", "lost_uniqueness") else len(shown)
    assert finding.rows_affected == rows, finding.message
    assert wording.rows(rows) in finding.message
    if share := re.search(
        r"(?:under |over )?[\d.]+% of (rows|values|checked rows) (?:in|from|since) (?!then)", finding.message
    ):
        counted = "*" if share[1] == "rows" else finding.focus.column
        ((total,),) = table.rows(f"SELECT count({counted}) FROM t WHERE {days_of(finding)}")
        assert share[0].startswith(wording.percent(rows / total)), finding.message


@pytest.mark.slow
@pytest.mark.parametrize("fault", COLUMNS)
@FEW_EXAMPLES
@given(SHAPES)
def test_a_fault_in_a_column(fault, shape):
    (first, length, null_every, thin_year), (healthy, faulty, rows, kind) = shape, COLUMNS[fault]
    years = {"born": f"y < {first}", "retired": f"y >= {first}"}.get(
        fault, f"y BETWEEN {first} AND {first + length - 1}"
    )
    value = f"CASE WHEN i % {null_every or 9999} = 6 THEN NULL WHEN {years} AND {rows} THEN {faulty} ELSE {healthy} END"
    counts = [12 if year == thin_year != first else 500 for year in range(2013, 2025)]
    table = Table(by_year(f"{value} AS x, x AS twin", counts, first=2013))
    findings = table.profile().findings
    assert kind in {finding.kind for finding in findings}
    for finding in findings:
        check(table, finding)


@pytest.mark.matrix
@pytest.mark.parametrize("kind", LOADS)
@FEW_EXAMPLES
@given(SHAPES)
def test_a_faulty_load(kind, shape):
    table = Table(by_year(f"{PRICE} AS x", [500] * 12, first=2013))
    table.db.execute(LOADS[kind].format(hit=f"year(d) BETWEEN {shape[0]} AND {shape[0] + shape[1] - 1}"))
    findings = table.profile().findings
    assert kind in {finding.kind for finding in findings}
    for finding in findings:
        check(table, finding)


def test_dates_out_of_order():
    table = Table(by_year("d + if(y = 2019 AND i % 3 = 0, -5, 2) AS shipped", [2000] * 7))
    (finding,) = table.profile().findings
    assert finding.kind == "out_of_order"
    check(table, finding)


@pytest.mark.parametrize("kind", BREAKS)
def test_a_broken_check(kind):
    columns = "i % 97 AS a, hash(y, i) % 89 AS b, a + b AS c, id // 2 AS entry_id, id - i AS parent_id"
    table = Table(by_year(f"{columns}, (1 + hash(entry_id) % 500)::INT * (i % 2 * 2 - 1) AS amount", [2000] * 7))
    table.db.execute(f"UPDATE t SET {BREAKS[kind]} WHERE year(d) = 2019 AND id % 3 = 0")
    (finding,) = table.profile({"tables": {"t": {"expect": [{"name": "small", "holds": "a < 100"}]}}}).findings
    assert finding.kind == kind
    check(table, finding)


def test_every_kind_is_among_these():
    assert {"out_of_order", *BREAKS, *LOADS, *(kind for *_, kind in COLUMNS.values()), *BETWEEN_RUNS} == set(
        get_args(FindingKind)
    )
