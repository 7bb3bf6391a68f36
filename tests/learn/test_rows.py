"""Relations within a row, and a steward's own rules."""

from datetime import timedelta

import pytest

from tests.judge.shop import ago, changed
from tests.learn.star import CUSTOMERS, Star, alarms, names, orders, rows_of, since
from tests.tables import TODAY, Table
from year_profiler.errors import SettingsError
from year_profiler.settings import parse_settings

DISCOUNTED = changed(orders(), "line_total", "round(line_total * 0.9, 2)", f"{since(25)} AND store_id = 3")
EVENTS = f"""SELECT order_id, ordered, kind, if(kind = 'purchase', unit_price, NULL) AS paid FROM (
    SELECT *, if(hash(order_id, 5) % 100 < {{share}}, 'purchase', ['view', 'click'][1 + order_id % 2]) AS kind
    FROM ({orders(400, 60)}))"""


def run(table, settings=None, **more):
    return table.profile(settings, year_column="ordered", **more)


def rules(*entries, table="t"):
    return {"tables": {table: {"expect": list(entries)}}}


def test_the_forms_that_are_learned_and_no_others():
    columns = """hash(order_id * 3) % 700 / 100 AS fee, round(line_total + fee, 2) AS due,
        (hash(order_id * 5) % 60)::INT AS m,
        (hash(order_id * 17 + 2) % 24)::INT AS h, 100 * h + m AS clock, round(unit_price * 1.19, 2) AS gross,
        ordered + (hash(order_id * 19) % 5)::INT AS shipped, hash(order_id * 23) % 1000 / 7 AS noise"""
    result = run(Table(f"SELECT *, {columns} FROM ({orders()})"))
    assert sorted(each.sentence for each in result.expectations) == [
        "clock is 100 × h + m.",
        "due is line_total + fee, within rounding.",
        "gross is 1.19 × unit_price, within rounding.",
        "line_total is quantity × unit_price, within rounding.",
        "shipped is never before ordered.",
    ]
    assert ({each.share for each in result.expectations}, result.findings) == ({1}, ())


def test_a_broken_formula_is_dated_and_placed():
    table = Table(DISCOUNTED)
    (finding,) = run(table).findings
    assert (finding.kind, finding.columns) == ("formula_broken", ("line_total", "quantity", "unit_price"))
    assert (finding.segment.values, (finding.first_day - ago(25)).days in (0, 1)) == ((3,), True)
    assert finding.rows_affected == len(table.rows(finding.sql))


def test_a_change_of_unit_is_told_as_that_and_not_as_a_formula_too():
    result = run(Table(changed(orders(), "line_total", "line_total * 100", since(25))))
    assert [each.kind for each in result.findings] == ["scale_change"]


def test_a_lasting_break_erases_its_expectation_only_once_it_is_accepted():
    table, later = Table(orders()), TODAY + timedelta(40)
    formula = names(run(table))
    table.fill(changed(orders(), "line_total", "round(line_total + order_id % 7 + 1, 2)", since(380)))
    result = run(table, today=later)
    (finding,) = (each for each in result.findings if each.kind == "formula_broken")
    assert names(result) == formula != []
    accepted = {"accepted": [{"id": finding.id, "note": "Fees are in it now."}]}
    assert names(run(table, accepted, today=later)) == formula
    assert names(run(table, accepted, today=later + timedelta(40))) == []


@pytest.mark.parametrize("holds_values", [True, False])
def test_filled_exactly_when_explains_nulls_and_finds_those_that_it_doesnt(holds_values):
    events = EVENTS.format(share=f"if({since(40)}, 10, 50)")
    table = Table(events)
    result = run(table, snapshot_holds_values=holds_values)
    assert (names(result), result.findings, result.cost.scans) == (["filled_when:paid+kind"], (), 3)
    assert ("purchase" in table.snapshot.to_json()) == holds_values
    table.fill(changed(events, "paid", "NULL", since(20, 60)))
    (finding,) = alarms(run(table, snapshot_holds_values=holds_values))
    assert (finding.columns[0], (finding.first_day - ago(20)).days in (0, 1, 2)) == ("paid", True)


def test_a_stewards_rule_is_broken_by_one_row_and_dated_like_any_other():
    table = Table(changed(orders(), "quantity", "0", "order_id = 11900"))
    settings = rules({"name": "sold", "holds": "QUANTITY > 0"}, {"name": "fair", "holds": "unit_price < 99"})
    result = run(table, settings)
    (finding,) = alarms(result)
    assert (finding.kind, finding.first_day, finding.rows_affected) == ("rule_broken", ago(3), 1)
    assert [row[0] for row in table.rows(finding.sql)] == [11900]
    assert {each.name: each.share < 1 for each in result.expectations if each.origin == "settings"} == {
        "sold": True,
        "fair": False,
    }


def test_a_stewards_reference_and_a_rule_on_a_table_with_no_date(tmp_path):
    folder = Star(tmp_path, people=f"FROM ({CUSTOMERS}) WHERE customer_id > 1000", orders=orders())
    reference = {"name": "buyer", "references": {"columns": ["customer_id"], "table": "people"}}
    settings = rules(reference, table="orders")
    settings["tables"]["people"] = {"expect": [{"name": "limit", "holds": "credit <= 900"}]}
    for table in folder.run(settings).values():
        assert {each.kind for each in table.findings} == {"rule_broken"}
        assert all(each.rows_affected == len(rows_of(each)) > 0 for each in table.findings)


@pytest.mark.parametrize(
    "holds",
    [
        "1 = 1",
        "a > 0; DROP TABLE t",
        "a IN (SELECT a FROM secrets)",
        "read_text('/etc/passwd') IS NULL AND a > 0",
        "sum(a) > 0",
        "a + 1",
        "a > 0) OR (1 = 1",
    ],
)
def test_anything_but_a_predicate_on_a_row_is_refused_before_any_query(holds):
    with pytest.raises(SettingsError, match=r"tables\.t\.expect"):
        parse_settings(rules({"name": "mine", "holds": holds}))


def test_a_rule_that_names_no_column_costs_no_scan_and_one_that_fails_costs_only_itself():
    table = Table(orders())
    result = run(table, rules({"name": "mine", "holds": "quantiy > 0"}))
    assert (result.status, result.cost.scans, "quantity" in result.skips[0].detail) == ("misconfigured", 0, True)
    result = run(table, rules({"name": "mine", "holds": "ordered > 'soon'"}))
    assert [skip.reason for skip in result.skips] == ["not_checked"]
    assert [each.share for each in result.expectations] == [None, 1]
