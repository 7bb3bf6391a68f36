"""What is normal, and is never flagged."""

import pytest

from tests.judge.healthy import COLUMN_COUNT, healthy_table
from tests.tables import TODAY, Table, by_year, flags

NOISE = "hash(y, i) % 50"
NORMAL = {
    "growth and inflation": by_year(
        f"(100 + {NOISE}) * 1.07 ** (y - 2015) AS x", [int(500 * 1.4**k) for k in range(9)]
    ),
    "growth that levels off": by_year(counts=[40, 120, 360, 1000, 2000, 2100, 2150, 2200]),
    "growth that sets in": by_year(counts=[500, 510, 520, 700, 1100, 1700, 2600]),
    "ids that rise from one": by_year("(y - 2015) * 1000 + i + 1 AS x"),
    "a few nulls": by_year(f"if(y = 2017 AND i % 200 = 0, NULL, {NOISE}) AS x"),
    "nulls that creep up a little": by_year(f"if(hash(i, y) % 100 < (y - 2014) * 6, NULL, {NOISE}) AS x"),
    "a share that drifts": by_year("if(hash(i, y) % 100 < (y - 2015) * 13, 'web', 'shop') AS x"),
    "names that rotate": by_year("'Storm ' || y || chr(65 + (i % 6)::INT) AS x"),
    "a two-year cycle of rows": by_year(counts=[2000, 100] * 4),
    "a five-year cycle of rows": by_year(counts=[400, 400, 400, 2500, 400] * 3, first=2008),
    "a four-year cycle of codes": by_year("if(y % 4 = 0 AND i % 4 > 0, 'national', 'local') AS x", [400] * 11),
    "a median near zero": by_year("(hash(y, i) % 2001) / 1000 - 1 + (y % 3 - 1) * 0.01 AS x"),
    "one outlier": by_year(f"if(y = 2018 AND i = 5, 2000, 100 + {NOISE}) AS x"),
    "years with too few rows": by_year(f"if(y = 2017, NULL, {NOISE}) AS x", [8, 3, 12, 5, 20, 9]),
    "a thin beginning with gaps": by_year(counts=[2, 0, 1, 4, 9, 40, 150, 400, 500, 520]),
    "a column that is always empty or constant": by_year("NULL::INT AS x, 7 AS z"),
    "an open end date": by_year(
        "if(y = 2021 AND i % 30 = 0, DATE '9999-12-31', make_date(y::INT + 1, 1, 1) + i::INT) AS x"
    ),
    "due dates in the next years": by_year(counts=[1000] * 6 + [300, 40], first=2021),
    "a table of every fourth year": f"FROM ({by_year(counts=[100] * 21, first=2000)}) WHERE year(d) % 4 = 0",
}


def flags_on_its_last_day(table):
    """On a later day, the table would rightly be stale."""
    ((last,),) = table.rows("SELECT max(d) FROM t")
    return flags(table.profile(today=min(last, TODAY) if last.year >= TODAY.year - 1 else TODAY))


@pytest.mark.matrix
@pytest.mark.parametrize("query", NORMAL.values(), ids=NORMAL)
def test_normal(query):
    assert flags_on_its_last_day(Table(query)) == []


@pytest.mark.parametrize(("first", "last"), [("2020-11-01", "2026-02-15"), ("2020-06-01", "2025-03-20")])
def test_partial_first_and_last_years_with_their_seasons(first, last):
    seasons = """15 - 12 * cos(i / n * 6.28) + hash(y, i) % 300 / 100 AS temperature, 1 + i * 12 // n AS month,
                 ['winter', 'spring', 'summer', 'autumn'][1 + i * 4 // n] AS season"""
    table = Table(f"FROM ({by_year(seasons, first=2020)}) WHERE d BETWEEN '{first}' AND '{last}'")
    assert flags_on_its_last_day(table) == []


@pytest.mark.sweep
def test_healthy_tables_give_at_most_one_alarm_in_500_columns():
    seeds = range(1000, 1042)
    findings = [finding for seed in seeds for finding in Table(healthy_table(seed)).profile().findings]
    alarms = [finding.message for finding in findings if finding.severity != "info"]
    assert len(alarms) <= len(seeds) * COLUMN_COUNT / 500, alarms
    # A cycle that has come round only once can't be told from a fault, and a long drift of nulls is news.
    assert len(findings) <= len(seeds) * COLUMN_COUNT / 50, [finding.message for finding in findings]


@pytest.mark.parametrize("day", ["2012-03-01", "2018-12-31", "2026-02-01"])
def test_one_row_beyond_either_end_is_no_lost_load(day):
    table = Table(f"FROM ({by_year(first=2019)}) WHERE d < '2024-04-20' UNION ALL SELECT DATE '{day}', 1, 1")
    assert flags_on_its_last_day(table) == []


@pytest.mark.matrix
@pytest.mark.parametrize(
    ("first", "last"),
    [("2020-01-01", f"2026-{day}") for day in ("01-08", "01-22", "02-19", "03-22")] + [("2020-12-01", "2027-01-01")],
)
def test_calendar_columns_and_open_orders_as_a_year_begins(first, last):
    is_open = f"d > DATE '{last}' - 14"
    columns = f"""d, week(d) AS order_week, dayofyear(d) AS day_of_year, monthname(d) AS month_name,
                  quarter(d) AS quarter_no,
                  'Q' || quarter(d) AS fiscal_q, id % 1000000 * 7.5 AS ytd_total,
                  if({is_open}, NULL, d + 3) AS shipped, if({is_open}, 'open', 'closed') AS status"""
    rows = by_year(counts=[3000] * 7, first=2020)
    assert flags_on_its_last_day(Table(f"SELECT {columns} FROM ({rows}) WHERE d BETWEEN '{first}' AND '{last}'")) == []
