"""Numbers by year or by month stand beside a finding only where they show it, in the report and in the catalog."""

from datetime import date

import pytest

from year_profiler.openmetadata.publish.section_trends import finding_line
from year_profiler.records.findings import Finding, Focus, Segment
from year_profiler.records.profile import ColumnProfile, Metrics, ValueCount, YearMetrics, YearRows
from year_profiler.records.results import TableResult
from year_profiler.report.html.data import table_data

YEARS = range(2018, 2023)
DAYS = {"year": 2021, "first_day": date(2021, 3, 3), "last_day": date(2021, 3, 5)}


def table_with(counts=(0,) * 5, march=100, **fields):
    """`counts` are each year's nulls, and its rows of 'n/a', in a thousand."""

    def metrics(year, count):
        listed = (ValueCount(value="n/a", count=count),)
        return YearMetrics(
            year=year,
            values_count=1000,
            null_count=0,
            null_proportion=count / 1000,
            top_values=listed,
            distinct_count=count,
        )

    def rows(year):
        months = (100, 100, march if year == 2021 else 100, *[100] * 9)
        return YearRows(year=year, row_count=sum(months), duplicate_rows=0, months=months)

    whole, years = Metrics(values_count=5000, null_count=0), list(map(metrics, YEARS, counts))
    column = ColumnProfile(name="x", data_type="TEXT", kind="text", all_years=whole, years=years)
    own = {"kind": "null_spike", "metric": "nullProportion", "columns": ("x",), "seen": 1, "expected": 0, **DAYS}
    finding = Finding(id="f", severity="critical", message="", **own | fields)
    return TableResult(name="t", years=list(map(rows, YEARS)), columns=[column], findings=[finding])


COPIES = {"kind": "duplicate_rows", "metric": "duplicateRows", "columns": ()}
STAND_IN = {"kind": "placeholder", "metric": "topValues", "focus": Focus(values=("n/a",))}
CASES = {
    "plain": (table_with((0, 0, 0, 8, 0)), True),
    "in a segment": (table_with((0, 0, 0, 8, 0), segment=Segment(column="shop", values=(3,))), False),
    "hidden by the usual nulls": (table_with((200, 200, 200, 208, 200)), False),
    "within their swing": (table_with((50, 200, 60, 150, 70)), False),
    "the other way": (table_with((200, 200, 200, 90, 200)), False),
    "not kept by year": (table_with((0, 0, 0, 8, 0), metric="fractionCount"), False),
    "copies apart from an id": (table_with(**COPIES), False),
    "the same with no days": (table_with(**COPIES, first_day=None, last_day=None), False),
    "a slight step by year": (table_with((200, 200, 200, 230, 230), first_day=None, last_day=None), True),
    "stuck for a year": (table_with((9, 9, 9, 1, 9), kind="frozen", metric="distinctCount"), True),
    "a listed value": (table_with((0, 0, 0, 80, 0), **STAND_IN), True),
    "one too rare to be listed": (table_with(**STAND_IN), False),
}


@pytest.mark.parametrize("name", CASES)
def test_the_years_are_given_only_where_they_show_the_fault(name):
    table, is_shown = CASES[name]
    assert bool(table_data(table)["charts"]["f"]) == is_shown
    assert bool(finding_line(table.findings[0], table, 5)) == is_shown


@pytest.mark.parametrize(
    ("kind", "march", "is_shown"),
    [("row_drop", 40, True), ("row_drop", 95, False), ("row_drop", 160, False), ("row_surge", 160, True)],
)
def test_so_are_the_months(kind, march, is_shown):
    table = table_with(march=march, kind=kind, metric="rowCount", columns=())
    assert table_data(table)["charts"]["f"] == ({"months": ()} if is_shown else None)
