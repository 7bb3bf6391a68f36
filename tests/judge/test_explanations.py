"""Changes that have an innocent explanation, each beside the like fault that must still be told."""

from datetime import timedelta

import pytest

from tests.judge.shop import ago, changed, shop
from tests.judge.test_faults import PRICE
from tests.tables import TODAY, Table, by_year


def until(day, select, first=2020):
    return f"FROM ({by_year(select, [3000] * 7, first)}) WHERE d <= '{day}'"


TABLES = {
    "cycle": by_year(counts=[500, 500, 3000, 500] * 3, first=2012),
    "trend": by_year(counts=[100, 200, 400, 800, 1600, 3200, 6400, 6400, 6400], first=2012),
    "season": until("2026-02-20", "['winter', 'spring', 'summer', 'autumn'][1 + i * 4 // n] AS season"),
    "due_date_in_a_new_year": f"FROM ({by_year('d + 30 AS due_on', [9000] * 4, 2023)}) WHERE d <= '2026-01-02'",
    "start_up": by_year(counts=[300, 310, 1000, 1010, 1020, 1030, 1040]),
    "gradual": by_year(
        "if(i % 100 < [0, 0, 0, 0, 0, 15, 40, 65, 80, 80, 80][y - 2009], 'new', 'old') AS x", [500] * 11, 2010
    ),
    "first_year": by_year(f"{PRICE} * if(y = 2015, 3, 1) AS x"),
    "median_alone": by_year("if(i % 100 < if(y >= 2019, 45, 55), 100, 300) + i / 1000 AS x"),
    "same_codes": by_year("if(i % 10 < if(y = 2018, 7, 2), 'national', 'local') AS x"),
    "successor": by_year("if(i % 100 < if(y >= 2019, 95, 30), 'pro', 'classic') AS x"),
    "identifier": by_year("(hash(y, i) % 400 + if(y >= 2019, 900, 100))::INT AS store_id"),
}


def incomplete(today):
    """Each row gets its amount three weeks after its day."""
    return changed(f"FROM ({shop(500)}) WHERE d <= '{today}'", "amount", "NULL", f"d > '{today - timedelta(21)}'")


NEW_SOURCE = (
    f"SELECT * REPLACE ('acme' AS region, -order_id AS order_id, amount + 0.01 AS amount) FROM ({shop(60, 42)})"
)
DAY_TABLES = {
    "bookkeeping": shop(500, more=f", d + to_hours(if(d > '{ago(30)}', 14, 3)) AS loaded_at"),
    "unfinished": changed(shop(500), "shipped", "NULL", f"d > '{ago(4)}'"),
    "later_status": shop(500, more=f", if(d < '{ago(50)}' AND n % 8 = 0, 'cancelled', 'active') AS status"),
    "new_year": f"FROM ({shop(300)}) WHERE d NOT BETWEEN '2025-12-24' AND '2026-01-01'",
    "one_large_order": f"""SELECT row_number() OVER (ORDER BY d) AS id, * FROM (
        SELECT DATE '{ago(500)}' + (i // 20)::INT AS d, hash(i) % 15 AS street, hash(i, 1) % 8 AS why
        FROM range(10000) r(i) UNION ALL SELECT DATE '{ago(30)}', 3, 3 FROM range(400))""",
    "trial_rows_at_other_hours": f"""SELECT DATE '{ago(520)}' + (i * 3)::INT AS d, d + to_hours(10) AS ordered_at,
        hash(i) AS basket FROM range(40) r(i) UNION ALL SELECT DATE '{ago(400)}' + (i // 40)::INT AS d,
        d + to_hours(18 + (i % 3)::INT), hash(i, 1) FROM range(16000) r(i)""",
    "day_off": f"FROM ({shop(200)}) WHERE d NOT BETWEEN '2026-02-10' AND '2026-02-12'",
    "new_source": f"FROM ({shop(500)}) UNION ALL {NEW_SOURCE}",
    "moves_with_today": incomplete(TODAY),
}


INNOCENT = TABLES | DAY_TABLES


@pytest.mark.matrix
@pytest.mark.parametrize("name", INNOCENT)
def test_an_innocent_change_is_no_alarm(name):
    table = Table(incomplete(ago(14)))
    if name == "moves_with_today":
        table.profile(today=ago(14))
    ((last,),) = table.fill(INNOCENT[name]).rows("SELECT max(d) FROM t")
    findings = table.profile(today=min(last, TODAY)).findings
    assert [finding.message for finding in findings if finding.severity != "info"] == []


def without(days, first, last, kept="false"):
    return f"FROM ({shop(days, 40)}) WHERE d NOT BETWEEN '{first}' AND '{last}' OR {kept}"


FAULTS = {
    "cycle": (by_year(counts=[1000, 1000, 300, 1000] * 2 + [1000, 1000, 20, 1000], first=2012), "row_drop"),
    "trend": (by_year(counts=[100, 200, 400, 800, 100, 3200, 6400, 6400, 6400], first=2012), "row_drop"),
    "season": (until("2026-02-20", "if(y = 2026, '?', ['winter', 'summer'][1 + i * 2 // n]) AS season"), "placeholder"),
    "young_rows": (until("2026-06-12", "if(y = 2026, NULL, i) AS x"), "stops_filled"),
    "zeros": (by_year(f"{PRICE} * if(y = 2018, 0.01, 1) AS x"), "scale_change"),
    "start_up": (by_year(counts=[1000, 1010, 1020, 300, 1030, 1040, 1050]), "row_drop"),
    "gradual": (by_year("if(y >= 2019 AND i % 100 < 80, 'new', 'old') AS x"), "values_changed"),
    "first_year": (by_year(f"{PRICE} * if(y = 2015, 100, 1) AS x"), "scale_change"),
    "median_alone": (by_year("if(y >= 2019, 300, 100) + i / 1000 AS x"), "level_shift"),
    "same_codes": (by_year("if(i % 10 < 3, 'national', if(y = 2018, 'LOCAL', 'local')) AS x"), "values_changed"),
    "successor": (by_year("if(i % 100 < 30, 'basic', if(y >= 2019, 'pro', 'classic')) AS x"), "values_changed"),
    "identifier": (by_year("if(y = 2019, NULL, hash(y, i) % 400)::INT AS store_id"), "null_spike"),
    "bookkeeping": (shop(400, 40, f", if(d > '{ago(30)}', NULL, d + to_hours(3)) AS loaded_at"), "null_spike"),
    "unfinished": (changed(shop(400, 40), "shipped", "NULL", f"d > '{ago(30)}'"), "null_spike"),
    "later_status": (f"FROM ({shop(400)}) WHERE d < '{ago(50)}' OR channel <> 'shop'", "row_drop"),
    "new_year": (without(600, "2025-12-24", "2026-01-16"), "row_drop"),
    "day_off": (without(200, "2026-02-10", "2026-02-19"), "row_drop"),
    "pandemic": (without(2800, "2020-04-02", "2020-05-20"), "row_drop"),
    "new_source": (
        changed(shop(400, 40), "region", "'acme'", f"region = 'east' AND d > '{ago(42)}'"),
        "values_changed",
    ),
    "moves_with_today": (changed(shop(400, 40), "amount", "NULL", f"d > '{ago(35)}'"), "null_spike"),
    "slope": (changed(shop(900, 40), "email", "NULL", f"hash(order_id) % 2 = 0 AND d > '{ago(400)}'"), "null_spike"),
}


@pytest.mark.matrix
@pytest.mark.parametrize("name", FAULTS)
def test_the_like_fault_is_told(name):
    query, kind = FAULTS[name]
    table = Table(query)
    if name == "moves_with_today":
        table.fill(f"FROM ({query}) WHERE d <= '{ago(14)}'").profile(today=ago(14))
    findings = table.fill(query).profile().findings
    assert kind in [finding.kind for finding in findings if "may be no fault" not in finding.message]


def test_a_lost_year_shows_in_a_table_with_a_four_year_cycle():
    counts = [500, 500, 3000, 500] * 3
    counts[9] = 60
    findings = Table(by_year(counts=counts, first=2012)).profile().findings
    assert [(finding.kind, finding.year) for finding in findings] == [("row_drop", 2021)]
