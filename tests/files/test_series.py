"""Files that are the parts of one table."""

import json
from datetime import date
from pathlib import Path

import duckdb
import pytest

import year_profiler
from tests.cli.command import parquet, profile, saved
from tests.files.test_workbooks_and_json import workbook
from year_profiler.sources import open_source

MONTHS = [date(2023, 11, 1), date(2023, 12, 1), date(2024, 1, 1)]


def month(day, header="d,x"):
    return f"{header}\n{day},1\n{day.replace(day=2)},2\n"


def monthly(name="orders_%Y-%m.csv", content=month):
    for day in MONTHS:
        saved(f"data/{day.strftime(name)}", content(day))


def tables():
    with open_source("data") as source:
        return list(source.tables)


def rows_by_year(table):
    return {year["year"]: year["rowCount"] for year in table["years"]}


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("orders_%Y-%m.csv", "orders"),
        ("%Y%m%d orders.tsv", "orders"),
        ("Orders %B %Y.csv", "Orders"),
        ("orders-%b%y.csv", "orders"),
        ("orders_%m-%Y_final.csv", "orders_final"),
        ("orders_%Y%m%dT0%m000.csv", "orders"),
        ("store_12_%Y_%m.csv", "store_12"),
        ("orders_%j.csv", "orders"),
        ("part-00%m.csv", "data"),
        ("%Y-%m.csv", "data"),
        ("%Y/%m.csv", "data"),
        ("year=%Y/month=%m/orders.csv", "orders"),
    ],
)
def test_files_that_differ_by_a_date_are_one_table(name, table):
    monthly(name)
    assert tables() == [table]


@pytest.mark.parametrize(
    "files",
    [
        {"orders": month(MONTHS[0]), "returns": month(MONTHS[1])},
        {"orders_2023": month(MONTHS[0]), "returns_2024": month(MONTHS[2])},
        {"store_1": month(MONTHS[0]), "store_2": month(MONTHS[0]).replace(",1", ",7")},
        {"survey_2023": month(MONTHS[0], "d,x"), "survey_2024": month(MONTHS[2], "day,y")},
        {"staff_2023": month(MONTHS[0]), "staff_2024": month(MONTHS[0]) + "2024-01-01,3\n"},
    ],
    ids=["other names", "other names and years", "shops", "other columns", "copies of the whole"],
)
def test_other_files_stay_apart(files):
    for name, content in files.items():
        saved(f"data/{name}.csv", content)
    assert tables() == list(files)


def test_two_series_and_a_single_file_share_a_folder():
    monthly()
    monthly("returns_%Y-%m.csv")
    saved("data/orders.csv", month(MONTHS[0]))
    assert tables() == ["orders", "orders (files)", "returns"]


@pytest.mark.matrix
@pytest.mark.parametrize("ending", ["csv", "jsonl", "xlsx", "parquet"])
def test_the_table_has_the_rows_of_all_files_and_is_read_again_when_one_is_added(ending):
    def add(day):
        path = f"data/orders_{day:%Y-%m}.{ending}"
        if ending == "parquet":
            return parquet(path, f"SELECT DATE '{day}' AS d, 1 AS x")
        lines = json.dumps({"d": str(day), "x": 1}) + "\n"
        return saved(
            path, {"csv": f"d,x\n{day},1\n", "jsonl": lines, "xlsx": workbook(S=[["d", "x"], [day, 1]])}[ending]
        )

    add(MONTHS[0]), add(MONTHS[1])
    first, again = (profile("data", "--state", "state").tables["orders"] for _ in range(2))
    assert (rows_by_year(first), again["status"], again["skips"]) == ({2023: 2}, "unchanged", first["skips"])
    add(MONTHS[2])
    table = profile("data", "--state", "state").tables["orders"]
    assert rows_by_year(table) == {2023: 2, 2024: 1}
    assert [skip["detail"][:21] for skip in table["skips"]] == ["It is made of 3 files"]


def test_each_file_may_be_saved_in_its_own_way():
    saved("data/t_2021.csv", "d,x,city\n2021-01-13,1,Köln\n")
    saved("data/t_2022.csv", "Sales\n\nCity;d;x\nZürich;13.01.2022;2\nTotal;;2\n".encode("cp1252"))
    saved("data/t_2023.csv", "d,x,city,new\n2023-01-13,3,Nice,yes\n2023-01-14,oops,Nice,no\n")
    saved("data/t_2024.csv", "d,x,city\n")
    saved("data/t_2025.csv", "d,x,city\n2025-01-13,5,Bern\n")
    [table] = year_profiler.profile("data", state="state").tables
    assert [(column.name, column.kind) for column in table.columns] == [
        ("d", "date"), ("x", "integer"), ("city", "text"), ("new", "text"),
    ]  # fmt: skip
    told = " ".join(skip.detail for skip in table.skips)
    assert "In t_2022.csv: Totals" in told
    assert "row 2 of the data in t_2023.csv" in told
    [snapshot] = Path("state").glob("*.snapshot.json")
    rows = duckdb.sql(f"SELECT year(d), x, city, new FROM {json.loads(snapshot.read_bytes())['origin']['rowsSql']}")
    assert sorted(rows.fetchall(), key=str) == [
        (2021, 1, "Köln", None), (2022, 2, "Zürich", None), (2023, 3, "Nice", "yes"), (2023, None, "Nice", "no"),
        (2025, 5, "Bern", None),
    ]  # fmt: skip


def test_a_damaged_part_is_named_and_never_passes_for_lost_rows():
    monthly(content=lambda day: month(day) + ('"open' if day.month == 12 else ""))
    table = profile("data").tables["orders"]
    assert (table["status"], table["skips"][0]["detail"][:30]) == ("misconfigured", "orders_2023-12.csv has a stray")


@pytest.mark.matrix
@pytest.mark.parametrize(
    ("options", "count"),
    [
        ({"tables": "orders_2023-12"}, 1),
        ({"tables": "orders_*"}, 3),
        ({"exclude": "*2023*"}, 1),
        ({"settings": {"tables": {"orders_2023-12": {"yearColumn": "d"}}}}, 3),
        ({"settings": {"sensitiveColumns": ["orders_*.x"]}}, 3),
    ],
)
def test_a_run_that_names_a_file_keeps_the_files_apart(options, count):
    monthly()
    result = year_profiler.profile("data", **options)
    assert ([table.row_count for table in result.tables], result.errors) == ([2] * count, ())


def test_a_sensitive_column_that_one_file_spells_differently_stays_hidden():
    monthly(content=lambda day: f"d,x,y,{'E-Mail' if day.month == 12 else 'email'}\n{day},1,2,hush\n")
    [table] = year_profiler.profile("data", settings={"sensitiveColumns": ["orders.email"]}).tables
    assert (table.row_count, "hush" in table.to_json()) == (3, False)
