"""One cause gives one finding, and two causes give two."""

from datetime import date

import pytest

from tests.tables import Table, by_year, flags

AMOUNT = "round(exp(2 + 3 * (hash(y, i) % 1000) / 1000), 2)"


@pytest.mark.matrix
@pytest.mark.parametrize("years", [3, 5, 20])
@pytest.mark.parametrize(
    ("column", "kind"),
    [
        (f"{AMOUNT} * if(y = 2026, 100, 1)", "scale_change"),
        ("if(y = 2026 AND i % 10 < 3, DATE '1900-01-01', DATE '2020-01-01' + (hash(y, i) % 300)::INT)", "placeholder"),
    ],
)
def test_a_fault_in_a_small_last_year(years, column, kind):
    assert flags(Table(by_year(f"{column} AS x", [100] * years, 2027 - years)).profile()) == [(kind, ["x"], 2026)]


def test_three_outages_off_any_beat():
    result = Table(by_year(f"if(y IN (2014, 2018, 2025), NULL, {AMOUNT}) AS x", [300] * 15, 2011)).profile(
        today=date(2026, 1, 1)
    )
    assert [finding.year for finding in result.findings] == [2025, 2018, 2014]


def test_nulls_do_not_hide_a_change_of_unit_in_the_next_year():
    result = Table(by_year(f"if(y = 2017 AND i < 400, NULL, {AMOUNT} * if(y > 2017, 100, 1)) AS x")).profile()
    assert flags(result) == [("scale_change", ["x"], 2018), ("null_spike", ["x"], 2017)]


def test_a_birth_does_not_hide_an_outage_in_the_next_year():
    result = Table(by_year(f"if(y < 2017 OR y = 2018 AND i < 700, NULL, {AMOUNT}) AS x")).profile()
    assert flags(result) == [("null_spike", ["x"], 2018), ("starts_filled", ["x"], 2017)]


def test_columns_that_are_empty_for_different_years_are_two_findings():
    result = Table(by_year("if(y = 2018, NULL, i) AS a, if(y IN (2018, 2019), NULL, i) AS b")).profile()
    assert {finding.columns: finding.through_year for finding in result.findings} == {("a",): 2018, ("b",): 2019}


def test_ids_that_start_over():
    table = Table(by_year("if(y = 2019, 2018, y) * 10000 + i AS order_id"))
    result = table.profile()
    assert flags(result) == [("lost_uniqueness", ["order_id"], 2019)]
    assert len(table.rows(result.findings[0].sql)) == result.findings[0].rows_affected == 1000


@pytest.mark.parametrize(
    ("faulty", "usable"),
    [
        ("y >= 2019", "no fault found from 2015 to 2018; changed from 2019"),
        ("y < 2019", "no fault found from 2019 to 2021"),
    ],
)
def test_years_with_a_lasting_loss_are_not_sound(faulty, usable):
    table = Table(by_year(f"if({faulty} AND i < 800, '', 'n' || i) AS x"))
    result = table.profile()
    assert result.column("x").usable_years == usable
    assert len(table.rows(result.findings[0].sql)) == table.rows("SELECT count(*) FROM t WHERE x = ''")[0][0]
