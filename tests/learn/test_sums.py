"""Groups that add up, one current row for each key, and marts that agree with their source."""

import pytest

from tests.judge.shop import ago, changed
from tests.learn.star import Star, alarms, names, orders, rows_of, since
from tests.tables import TODAY, Table

JOURNAL = f"""SELECT i AS line_id, DATE '{TODAY}' - (399 - i // 40)::INT AS d, i // 2 AS journal_id,
    round((10 + hash(i // 2) % 90000 / 100) * (i % 2 * 2 - 1), 2) AS amount FROM range(16000) r(i)"""
VERSIONS = f"""SELECT i AS row_id, i % 1500 AS customer_id, DATE '{TODAY}' - (399 - i // 10)::INT AS d,
    i >= 2500 AS is_current FROM range(4000) r(i)"""


def test_one_journal_that_is_off_is_found_with_its_gap():
    table = Table(JOURNAL)
    assert names(result := table.profile()) == ["balance:amount+journal_id"]
    assert result.findings == ()
    (finding,) = table.fill(changed(JOURNAL, "amount", "amount + 12.5", "line_id = 15601")).profile().findings
    assert (finding.kind, finding.severity, finding.first_day) == ("out_of_balance", "warning", ago(9))
    assert finding.message.endswith("The gaps add up to 12.5.")
    assert sorted(row[0] for row in table.rows(finding.sql)) == [15600, 15601]


def test_debits_and_credits_add_up_alike():
    sides = "greatest(amount, 0) AS debit, if(amount < 0, -amount, NULL) AS credit"
    table = Table(f"SELECT * EXCLUDE amount, {sides} FROM ({JOURNAL}) WHERE line_id <> 15601")
    (finding,) = table.profile().findings
    assert (finding.columns, finding.first_day) == (("debit", "credit", "journal_id"), ago(9))


def test_the_gap_of_an_amount_that_becomes_sensitive_is_not_told():
    table = Table(changed(JOURNAL, "amount", "amount + 7654", "line_id = 15601"))
    assert "7,654" in table.profile().findings[0].message
    result = table.profile({"sensitiveColumns": ["amount"]})
    assert [each.kind for each in result.findings] == ["out_of_balance"]
    assert not any(gap in each.to_json() for each in (result, table.snapshot) for gap in ("7,654", "7654"))


def test_a_second_current_row_is_dated_by_the_newer_one():
    table = Table(VERSIONS)
    assert names(table.profile()) == ["one_current:customer_id+is_current"]
    table.db.execute("UPDATE t SET is_current = true WHERE row_id BETWEEN 2400 AND 2499")
    (finding,) = (each for each in table.profile().findings if each.kind == "out_of_balance")
    assert (finding.first_day, finding.rows_affected) == (ago(9), 100)


@pytest.mark.parametrize(("step", "days", "first"), [("day", 20, ago(20)), ("month", 75, ago(75))])
def test_a_mart_that_no_longer_agrees_with_its_source(tmp_path, step, days, first):
    def mart(where):
        totals = "count(*) AS order_count, round(sum(line_total), 2) AS revenue"
        return (
            f"SELECT date_trunc('{step}', ordered)::DATE AS {step}, {totals} FROM ({source}) WHERE {where} GROUP BY 1"
        )

    source = f"FROM ({orders(800, 20)}) WHERE hash(order_id) % 5 > 0"
    folder = Star(tmp_path, orders=source, sales=mart(f"ordered < '{TODAY}' OR order_id % 2 = 0"))
    table = folder.run()["sales"]
    assert (names(table), alarms(table)) == (["total:order_count", "total:revenue"], [])
    tables = folder.save(sales=mart(f"NOT ({since(days, 15)})")).run()
    (finding,) = alarms(tables["sales"])
    assert (finding.kind, finding.first_day, tables["orders"].findings) == ("out_of_balance", first, ())
    assert "The gaps add up to" in finding.message
    assert finding.rows_affected == len(rows_of(finding))
