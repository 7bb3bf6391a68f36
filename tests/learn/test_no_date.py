"""Tables that have no past of their own, and faults that were always there."""

from datetime import timedelta

import pytest

from tests.judge.shop import changed
from tests.learn.star import CUSTOMERS, alarms, orders, since
from tests.tables import TODAY, Table

SOME = "hash(customer_id, 3) % 100 < 30"
FAULTS = {
    "null_spike": changed(CUSTOMERS, "region", "NULL", "customer_id % 50 = 0"),
    "stops_filled": changed(CUSTOMERS, "region", "NULL", "true"),
    "blank_spike": changed(CUSTOMERS, "label", "''", SOME),
    "placeholder": changed(CUSTOMERS, "credit", "-999", SOME),
    "scale_change": changed(CUSTOMERS, "credit", "credit * 100", "true"),
    "values_changed": changed(CUSTOMERS, "region", "upper(region)", "true"),
    "frozen": changed(CUSTOMERS, "region", "'north'", "true"),
    "lost_uniqueness": changed(CUSTOMERS, "customer_id", "customer_id - 1", "customer_id % 20 = 5"),
    "duplicate_rows": f"{CUSTOMERS} UNION ALL FROM ({CUSTOMERS}) WHERE {SOME}",
    "row_drop": f"FROM ({CUSTOMERS}) WHERE {SOME}",
}


def run(table, week=0, **job):
    return table.profile(year_column=None, guess_year_column=True, today=TODAY + timedelta(7 * week), **job)


def test_it_is_profiled_whole_and_says_when_it_will_be_judged():
    result = run(Table(CUSTOMERS))
    assert (result.status, result.year_column, result.years, result.row_count) == ("profiled", None, (), 2000)
    assert {(column.years, column.verdict) for column in result.columns} == {((), "too_few_years")}
    assert result.column("region").all_years.distinct_count == 3
    assert "from run to run" in result.not_judged[0].detail


@pytest.mark.parametrize("kind", FAULTS)
def test_a_fault_is_found_at_the_second_run_and_stands_until_it_is_mended(kind):
    table = Table(CUSTOMERS)
    run(table)
    table.fill(FAULTS[kind])
    (finding,), (again,) = (alarms(run(table, week)) for week in (1, 2))
    assert (finding.kind, finding.year, "the run of 22 June 2026" in finding.message) == (kind, None, True)
    assert (again.id, again.message, again.status) == (finding.id, finding.message, "ongoing")
    assert table.rows(finding.sql)
    mended = run(table.fill(CUSTOMERS), 3)
    assert (mended.findings, [each.id for each in mended.gone_findings]) == ((), [finding.id])


def test_a_fault_never_becomes_the_standard_and_its_return_is_news():
    table = Table(CUSTOMERS)
    run(table)
    table.fill(FAULTS["null_spike"])
    (first,), *_, (last,) = (run(table, week).findings for week in range(1, 16))
    assert (last.id, last.rows_affected, len(table.snapshot.runs)) == (first.id, 40, 14)
    run(table.fill(CUSTOMERS), 16)
    (back,) = run(table.fill(FAULTS["null_spike"]), 17).findings
    assert (back.status, back.id != first.id) == ("new", True)


@pytest.mark.parametrize("holds_values", [True, False])
def test_growth_and_churn_are_no_fault(holds_values):
    table = Table(CUSTOMERS)
    for week in range(6):
        rows = CUSTOMERS.replace("range(2000)", f"range({week * 20}, {2000 + week * 150})")
        table.fill(changed(rows, "region", "NULL", f"hash(customer_id, {week}) % 100 < 10"))
        assert run(table, week, snapshot_holds_values=holds_values).findings == ()
    assert ("north" in table.snapshot.to_json()) == holds_values


def test_one_nan_is_told_at_the_first_run():
    table = Table(changed(CUSTOMERS, "credit", "'NaN'::DOUBLE", "customer_id = 1500"))
    (finding,) = run(table).findings
    assert (finding.kind, finding.severity, len(table.rows(finding.sql))) == ("non_finite", "info", 1)


def test_a_dropped_column_is_seen_and_a_new_date_is_used():
    table = Table(CUSTOMERS)
    run(table)
    (finding,) = run(table.fill(f"SELECT * EXCLUDE credit FROM ({CUSTOMERS})"), 1).findings
    assert (finding.kind, finding.columns) == ("schema_change", ("credit",))
    assert run(table.fill(f"SELECT *, DATE '2020-01-01' + customer_id::INT AS joined FROM ({CUSTOMERS})"), 2).years


def test_what_was_found_by_a_date_stands_when_the_date_is_dropped():
    table = Table(changed(orders(), "quantity", "NULL", since(30)))
    (known,) = run(table).findings
    table.db.execute("ALTER TABLE t DROP ordered")
    result = run(table, 1)
    assert (result.year_column, result.gone_findings) == (None, ())
    assert {each.kind: each.status for each in result.findings} == {known.kind: "ongoing", "schema_change": "new"}


def test_a_table_that_each_load_dates_anew_is_judged_from_run_to_run():
    table = Table(CUSTOMERS)
    for week, query in ((27, CUSTOMERS), (28, CUSTOMERS), (29, FAULTS["null_spike"])):  # over a new year
        table.fill(f"SELECT *, DATE '{TODAY}' + {7 * week} AS loaded_on FROM ({query})")
        result = run(table, week)
    assert (result.year_column, [each.kind for each in result.findings]) == ("loaded_on", ["null_spike"])


def test_what_was_always_there_is_said_once_as_info():
    columns = """if(i % 500 = 1, i - 1, i) AS id, DATE '2024-01-01' + (i // 5)::INT AS d,
        d + if(i % 400 = 7, -3, 2) AS promised, ['north', 'south', 'North '][if(i % 99 = 0, 3, 1 + i % 2)] AS region,
        if(i % 97 = 0, 'N/A', 'shop ' || i % 200) AS shop, printf('%.2f', hash(i) % 9999 / 7) AS price,
        (DATE '1999-01-01' + (hash(i) % 900)::INT)::TEXT AS renewed, lpad((i % 900)::TEXT, 5, '0') AS area"""
    table = Table(f"SELECT {columns} FROM range(4480) r(i)")
    first, second = table.profile(), table.profile()
    assert {(each.kind, each.columns[0]) for each in first.findings} == {
        ("lost_uniqueness", "id"),
        ("out_of_order", "promised"),
        ("values_changed", "region"),
        ("placeholder", "shop"),
        ("format_change", "price"),
    }
    assert {(each.severity, each.status) for each in second.findings} == {("info", "ongoing")}
    for finding in first.findings:
        assert finding.rows_affected == len(table.rows(finding.sql))
    assert ("renewed",) in [each.columns for each in table.profile(excluded_columns=("id",)).findings]
