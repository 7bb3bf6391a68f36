"""Every engine dates an incident and names its segment, with a query that it can run."""

import pytest

from tests.judge.shop import ago, changed, shop
from year_profiler.measure import measure
from year_profiler.records.findings import Segment

SHOP = shop(240, 60)


def test_a_healthy_table_needs_no_scan_to_explain_it(engine):
    engine.load("shop", SHOP)
    assert engine.profile("shop").findings == ()
    assert engine.scans("shop") <= 3


@pytest.mark.matrix
@pytest.mark.parametrize(
    ("column", "value", "kind"), [("email", "NULL", "null_spike"), ("amount", "amount * 100", "scale_change")]
)
def test_a_fault_in_one_segment_from_one_day(engine, column, value, kind):
    hit = f"d >= '{ago(40)}' AND channel = 'web'"
    engine.load("shop", changed(SHOP, column, value, hit))
    result = engine.profile("shop")
    (finding,) = result.findings
    assert engine.scans("shop") <= 5
    assert (finding.kind, finding.first_day, finding.last_day) == (kind, ago(40), None)
    assert not [skip for skip in result.skips if skip.reason == "not_explained"]
    if "lists" not in engine.lacks:
        assert finding.segment == Segment(column=engine.stored("channel"), values=("web",))
        assert engine.count(finding.sql) == finding.rows_affected


def dated(engine, query):
    engine.load("shop", query)
    return [(finding.kind, finding.first_day, finding.last_day) for finding in engine.profile("shop").findings]


def test_lost_days(engine):
    rest = f"SELECT * FROM ({SHOP}) WHERE d NOT BETWEEN '{ago(77)}' AND '{ago(67)}'"
    assert dated(engine, rest) == [("row_drop", ago(77), ago(67))]


def test_copies_under_new_ids(engine):
    copies = f"SELECT * REPLACE (order_id + 100000 AS order_id) FROM ({SHOP})"
    doubled = f"{SHOP} UNION ALL {copies} WHERE d BETWEEN '{ago(27)}' AND '{ago(14)}'"
    kind = "row_surge" if "lists" in engine.lacks else "duplicate_rows"
    assert dated(engine, doubled) == [(kind, ago(27), ago(14))]


def test_fractions_are_counted_by_day_among_nulls_and_huge_numbers(engine):
    numbers = "[1.5, -0.25, 2, NULL, {}][i % 5 + 1]"
    engine.load(
        "t",
        f"""SELECT DATE '2020-01-01' + (i // 10)::INT AS d, {numbers.format(-3)}::DECIMAL(9, 2) AS price,
                   {numbers.format(1e30)}::DOUBLE AS weight FROM range(30) r(i)""",
    )
    _, tally = measure(engine.plan("t"), engine.warehouse)
    for name in ("price", "weight"):
        assert list(tally.days.columns[engine.stored(name)].metrics["fraction_count"].numbers) == [4, 4, 4]
