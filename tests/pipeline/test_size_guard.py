"""A table above the size guard has its rows counted by day, and its newest days read in full."""

from datetime import date, timedelta

import pytest

from tests.tables import Table

TODAY = date(2026, 6, 15)


def rows(changes="id AS id", where="TRUE", end=TODAY, daily=60):
    return f"""SELECT * REPLACE ({changes}) FROM (
        SELECT i AS id, DATE '2021-01-01' + (i // {daily})::INT AS d, hash(i, 1) % 90000 / 100 + 5 AS amount,
               'c' || hash(i, 2) % 4 AS channel FROM range({daily} * 2400) r(i)) WHERE d < '{end}' AND {where}"""


def told(result):
    return [(finding.kind, finding.columns, finding.first_day) for finding in result.findings]


@pytest.mark.parametrize(
    ("most", "first", "is_sampled"),
    [
        (60_000, date(2024, 1, 1), False),
        (9000, date(2026, 2, 1), False),
        (5200, date(2026, 3, 21), False),
        (3500, date(2026, 3, 22), True),
    ],
)
def test_yesterdays_null_column_and_an_old_gap_are_found(most, first, is_sampled):
    yesterday, gap = TODAY - timedelta(1), "d NOT BETWEEN '2022-05-02' AND '2022-06-30'"
    table = Table(rows(f"if(d = '{yesterday}', NULL, amount) AS amount", gap))
    result = table.profile({"maxRows": most})

    assert told(result) == [("null_spike", ("amount",), yesterday), ("row_drop", (), date(2022, 5, 2))]
    assert (result.from_day, result.sample_percent is not None) == (first, is_sampled)
    assert [(year.year, year.row_count) for year in result.years] == table.rows(
        "SELECT year(d), count(*) FROM t GROUP BY 1 ORDER BY 1"
    )
    assert is_sampled or result.column("id").all_years.rows <= most


def test_it_says_what_wasnt_judged_and_passes_no_column():
    result = Table(rows("if(year(d) = 2022, NULL, amount) AS amount")).profile({"maxRows": 9000})

    assert (result.status, result.findings) == ("profiled", ())
    assert [skip.reason for skip in result.skips] == ["newest_only"]
    assert {column.verdict for column in result.columns}.isdisjoint({"passed"})
    assert result.column("amount").usable_years.endswith("not read before 1 February 2026")


def test_only_the_year_column_is_read_in_all_rows_and_a_dry_run_says_so():
    table = Table(rows())
    plan = table.profile({"maxRows": 9000, "dryRun": True}).dry_run
    table.profile({"maxRows": 9000})

    assert "up to 9,000 rows or 7.5% of the table" in plan.choice
    unfiltered = [statement for statement in table.sent if 'FROM "t"' in statement and "WHERE" not in statement]
    assert unfiltered == [*plan.learning_sql, plan.sql[0]]
    assert all('FROM "t" LIMIT 9000' in statement for statement in plan.learning_sql)
    assert "amount" not in plan.sql[0]


def test_a_table_of_bare_years_gets_its_newest_ones():
    result = Table(f"SELECT year(d) AS d, amount FROM ({rows()})").profile({"maxRows": 60_000})
    assert [year.year for year in result.column("amount").years] == [2024, 2025, 2026]


@pytest.mark.parametrize("mended", ["2099-01-01", "2026-10-01"])
def test_a_fault_stays_open_when_its_first_day_no_longer_fits_until_it_is_mended(mended):
    fault = f"if(d >= '2026-06-01' AND d < '{mended}' AND id % 2 = 0, NULL, amount) AS amount"
    table, later = Table(rows(fault)), date(2027, 3, 10)
    (first,) = table.profile({"maxRows": 9000}).findings
    result = table.fill(rows(fault, end=later)).profile({"maxRows": 9000}, today=later)

    assert result.from_day > date(2026, 10, 1)
    assert [finding.id for finding in result.findings] == [first.id] * (mended > str(later))


def test_a_sample_of_blocks_is_scaled_by_the_rows_that_came_and_judges_no_row_counts():
    table = Table(rows())
    result = table.profile({"sample": {"percent": 20, "method": "SYSTEM"}})

    assert result.row_count == pytest.approx(table.rows("SELECT count(*) FROM t")[0][0], abs=10)
    assert result.findings == ()
    assert {"row_drop", "missing_year", "stale"} <= {gap.kind for gap in result.not_judged if gap.reason == "sample"}


@pytest.mark.parametrize("engine", ["duckdb", pytest.param("postgres", marks=pytest.mark.postgres)])
def test_a_view_is_sized_by_its_plan(engine, request):
    view = "ALTER TABLE t RENAME TO viewed; CREATE VIEW t AS SELECT * FROM viewed"
    if engine == "postgres":
        server = request.getfixturevalue("postgres")
        server.load("t", rows())
        server.execute(view)
        request.addfinalizer(lambda: server.execute("DROP TABLE viewed CASCADE"))
        table = Table.on(server.url)
    else:
        table = Table(rows())
        table.db.execute(view)

    assert table.profile({"maxRows": 9000}).from_day == date(2026, 2, 1)
