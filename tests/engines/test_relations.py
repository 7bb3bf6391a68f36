"""On every engine, the same keys, sums and rules are learned, and the same breaks are found."""

from contextlib import closing

import pytest

from tests.engines.engines import NAMES, but_slow_on_spark
from tests.engines.strict_standin import SYSTEMS, Strict
from tests.judge.shop import ago
from tests.tables import TODAY

_ROWS = f"SELECT n, DATE '{TODAY}' - (100 - n // 16)::INT AS d FROM range(1600) r(n)"
_SOUND_ORDERS = f"""
    SELECT n AS order_id, d, 1000 + 7 * (hash(n) % 150)::BIGINT AS customer_id,
           (10 + hash(n, 1) % 9000 / 100)::DECIMAL(12, 2) AS net, (hash(n, 2) % 900 / 100)::DECIMAL(12, 2) AS tax,
           (net + tax)::DECIMAL(12, 2) AS total, ['open', 'sent'][(hash(n, 3) % 2)::INT + 1] AS status,
           if(status = 'sent', d + 2, NULL) AS sent_on, 'E' || n // 2 AS entry,
           ((1 + hash(n // 2) % 500)::BIGINT * if(n % 2 = 0, 1, -1))::DOUBLE AS amount,
           'P' || n // 4 AS product, if(n % 4 = 3, NULL, d + 1) AS valid_to, 1 + n % 7 AS boxes
    FROM ({_ROWS})"""
ORDERS = f"""
    SELECT * REPLACE (
        if(d >= '{ago(20)}' AND order_id % 2 = 0, customer_id + 1, customer_id) AS customer_id,
        if(d >= '{ago(16)}', net, total) AS total,
        if(d >= '{ago(12)}' AND order_id % 4 = 0, amount + 9, amount) AS amount,
        if(d >= '{ago(8)}' AND order_id % 4 = 2, NULL, valid_to) AS valid_to,
        if(d >= '{ago(10)}' AND order_id % 2 = 0, 0, boxes) AS boxes)
    FROM ({_SOUND_ORDERS})"""
CUSTOMERS = "SELECT 1000 + 7 * n AS customer_id, ['gold', 'plain'][n % 2 + 1] AS tier FROM range(150) r(n)"
DAILY = f"SELECT d, (sum(net) * if(d >= '{ago(6)}', 0.5, 1))::DECIMAL(12, 2) AS net FROM ({ORDERS}) GROUP BY d"
RULES = {
    "packed": "boxes / 2 >= 0.5",
    "known": "LOWER(TRIM(status)) IN ('open', 'sent') AND LENGTH(entry) BETWEEN 2 AND 5 AND product LIKE 'P%'",
    "dated": "d >= '2020-01-01' AND d < TIMESTAMP '2100-01-01 12:00:00' AND COALESCE(sent_on, d) >= d",
    "signed": "CASE WHEN amount < 0 THEN -amount ELSE ABS(amount) END > 0 AND (net IS NULL) IS NOT TRUE",
}
SETTINGS = {"tables": {"orders": {"expect": [{"name": name, "holds": holds} for name, holds in RULES.items()]}}}
BREAKS = {
    "references:customer_id": ("orphaned_keys", ago(20), 160),
    "formula:total+net+tax": ("formula_broken", ago(16), 255),
    "balance:amount+entry": ("out_of_balance", ago(12), 96),
    "packed": ("rule_broken", ago(10), 80),
    "one_current:product+valid_to": ("out_of_balance", ago(8), 64),
    "total:net": ("out_of_balance", ago(6), 6),
}
SOUND = {"known", "dated", "signed", "order:sent_on+d", "order:valid_to+d", "order:valid_to+sent_on"}


def learned(result):
    """Whether each expectation holds in all rows."""
    assert (result.status, [each for each in result.skips if each.reason != "no_year_column"]) == ("profiled", [])
    return {each.name.lower(): each.share == 1 for each in result.expectations}


def breaks(engine, result):
    """Each one's query must give its rows."""
    found = [each for each in result.findings if each.focus.expectation]
    assert [engine.count(each.sql) for each in found] == [each.rows_affected for each in found]
    return {each.focus.expectation.lower(): (each.kind, each.first_day, each.rows_affected) for each in found}


def check_relations(engine):
    for name, query in (("orders", ORDERS), ("customers", CUSTOMERS), ("daily_orders", DAILY)):
        engine.load(name, query)
    orders = engine.profile("orders", SETTINGS, beside=["customers"])
    daily = engine.profile("daily_orders", beside=["orders"])
    customers = engine.profile("customers", year_column=None, guess_year_column=True)

    sound = SOUND | ({"filled_when:sent_on+status"} if engine.warehouse.dialect.max_grouping_sets else set())
    holds = learned(orders) | learned(daily) | learned(customers)
    assert holds == dict.fromkeys(BREAKS, False) | dict.fromkeys(sound, True)
    assert breaks(engine, orders) | breaks(engine, daily) == BREAKS
    assert (customers.row_count, [each.all_years.distinct_count for each in customers.columns]) == (150, [150, 2])


@pytest.mark.matrix
@pytest.mark.parametrize("engine", but_slow_on_spark(*NAMES), indirect=True)
def test_keys_sums_and_rules_are_learned_and_their_breaks_are_dated(engine):
    check_relations(engine)


@pytest.mark.sweep
@pytest.mark.parametrize("system", sorted(SYSTEMS.keys() - {"awsathena"}))  # it gets Trino's SQL
def test_so_they_are_on_the_databases_that_cannot_run_here(system):
    with closing(Strict(system)) as engine:
        check_relations(engine)
