"""Files and folders through the whole command."""

import gzip
import io
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import duckdb
import pytest

import year_profiler
from tests.cli.command import NULL_SPIKE, command, database, parquet, profile, saved

ROW = "SELECT DATE '2020-01-01' AS d, 1 AS x"
TEXT = "d,x\n2020-01-01,1\n"


def workbook():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("[Content_Types].xml", "<Types/>")
    return content.getvalue()


def row_counts(ran):
    return {name: table["rowCount"] for name, table in ran.tables.items()}


def test_a_folder_gives_every_table_and_one_bad_file_costs_only_itself():
    parquet("data/orders.parquet", ROW)
    saved("data/Orders.CSV", TEXT)
    saved("data/my.visits.tsv", TEXT.replace(",", "\t"))
    database("data/shop.duckdb", items=ROW)
    saved("data/cut.parquet", Path("data/orders.parquet").read_bytes()[:-20])
    saved("data/empty.csv", "")
    saved("data/locked.duckdb", "no database")
    saved("data/sheet.xlsx", workbook())
    for ignored in ("orders.bak", "._orders.csv", "~$sheet.xlsx", "old/orders.csv"):
        saved(f"data/{ignored}", TEXT)
    ran = profile("data")
    assert ran.statuses == {
        **dict.fromkeys(("Orders.CSV", "orders.parquet", "my.visits", "shop.items"), "profiled"),
        **dict.fromkeys(("cut", "empty", "locked", "sheet"), "misconfigured"),
    }
    assert (ran.code, ran.err.count("\n")) == (2, 4)


@pytest.mark.parametrize("name", ["t[1]", "t*", "t?", "it's"])
def test_signs_in_a_path_mean_only_themselves(name):
    for folder in ("year=1999 [a]", "year=1999 a"):
        for stem in ("t1", name):
            parquet(f"{folder}/{stem}.parquet", ROW if stem == name else f"{ROW} FROM range(5)")
            saved(f"{folder}/{stem}.csv", TEXT if stem == name else TEXT + "2021-01-01,2\n")
    for ending in ("parquet", "csv"):
        table = profile(f"year=1999 [a]/{name}.{ending}").tables[name]
        assert (table["rowCount"], [column["name"] for column in table["columns"]]) == (1, ["d", "x"])


def test_a_partitioned_dataset_is_one_table():
    Path("data").mkdir()
    duckdb.sql(
        "COPY (SELECT 2020 + i % 2 AS year, i FROM range(6) r(i)) TO 'data/sales' (FORMAT parquet, PARTITION_BY year)"
    )
    saved("data/sales/_SUCCESS", "")
    assert row_counts(profile("data")) == row_counts(profile("data/sales")) == {"sales": 6}
    Path("data/sales/_delta_log").mkdir()
    assert "Delta" in profile("data/sales").err


@pytest.mark.parametrize("other", [None, "year=2020/README", "notes.txt"])
def test_a_datasets_parts_need_no_ending_and_a_jobs_leftovers_are_no_parts(other):
    for part in ("year=2020/part-0.parquet", "year=2021/000000_0", "_temporary/0/year=2021/part-0.parquet"):
        parquet(f"t.parquet/{part}", "SELECT 1 AS x")
    parquet("t.parquet/year=2020/.staging/part-0.parquet", "SELECT 1 AS x")
    saved("t.parquet/year=2020_$folder$", "")
    if other:
        saved(f"t.parquet/{other}", "Words")
    table = profile("t.parquet").tables["t"]
    assert [(year["year"], year["rowCount"]) for year in table["years"]] == [(2020, 1), (2021, 1)]
    assert [Path(other).name in skip["detail"] for skip in table["skips"]] == ([True] if other else [])


def test_hives_and_athenas_flat_folders_are_tables():
    for part in ("hive/000000_0", "hive/000001_0", "athena/20240131_101500_00007_abcde_bucket-00000"):
        parquet(f"data/{part}", ROW)
    assert row_counts(profile("data")) == {"athena": 1, "hive": 2}


def test_no_folder_of_an_iceberg_table_is_read():
    parquet("lake/t/data/year=2020/part-0.parquet", ROW)
    saved("lake/t/metadata/v2.metadata.json", "{}")
    for folder in ("lake/t", "lake/t/data", "lake/t/data/year=2020"):
        assert "t is an Iceberg table" in profile(folder).err
    assert "Iceberg" in profile("lake").tables["t"]["skips"][0]["detail"]


def test_a_sqlite_file_is_known_by_its_content():
    with closing(sqlite3.connect("shop.db")) as db:
        db.executescript("CREATE TABLE sales (year INTEGER); INSERT INTO sales VALUES (2020)")
    assert row_counts(profile("shop.db")) == {"sales": 1}


def test_in_a_folder_the_content_decides_where_the_ending_does_not():
    saved("data/export.txt", TEXT.replace(",", "\t").encode("utf-16"))
    saved("data/README.txt", "Sales, by day.\n\nExported in May, 2020, from the shop.\nAsk us, if in doubt.\n")
    saved("data/Thumbs.db", b"\xd0\xcf\x11\xe0")
    with closing(sqlite3.connect("data/app.db")) as db:
        db.executescript("CREATE TABLE sales (year INTEGER); INSERT INTO sales VALUES (2020)")
    assert row_counts(profile("data")) == {"app.sales": 1, "export": 1}


def test_iso_dates_in_sqlites_text_columns_are_read_with_a_format_or_without():
    with closing(sqlite3.connect("shop.db")) as db:
        db.execute("CREATE TABLE sales (order_date TEXT)")
        db.executescript("INSERT INTO sales VALUES ('2020-12-31'), ('2021-01-01 10:00:00')")
    assert [year.year for year in year_profiler.profile("shop.db", state="state").tables[0].years] == [2020, 2021]
    assert year_profiler.profile("shop.db", state="state").tables[0].status == "unchanged"
    [table] = year_profiler.profile("shop.db", settings={"tables": {"*": {"yearFormat": "%Y-%m-%d"}}}).tables
    assert [year.year for year in table.years] == [2020, 2021]


@pytest.mark.parametrize(
    ("name", "content", "remedy"),
    [
        ("t.xlsx", workbook(), "save the sheet as CSV"),
        ("t.csv", workbook(), "save the sheet as CSV"),
        ("t.xls", b"\xd0\xcf\x11\xe0", "save the sheet as CSV"),
        ("t.csv.zst", b"\x28\xb5\x2f\xfd", "Unpack it"),
        ("t.json", b'[{"d": 1}]', "Save it as CSV or Parquet"),
        ("t.json.gz", gzip.compress(b'[{"d": 1}]'), "holds JSON"),
        ("t.txt", '{\n"d": 1\n}'.encode("utf-16"), "holds JSON"),
        ("t.parquet.gz", gzip.compress(b"PAR1"), "Unpack it"),
        ("t.jsonl", '{"d": 1', "one object on each line"),
        ("t.parquet", TEXT, "export it again"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_formats_get_a_remedy(name, content, remedy):
    ran = command("profile", saved(name, content))
    assert (ran.code, ran.err.count("\n")) == (2, 1)
    assert remedy in ran.err


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_csv_gives_the_profile_of_its_parquet_twin_and_queries_that_run(encoding):
    twin = profile(parquet("t.parquet", f"SELECT d, id, x::BIGINT AS x, 'Köln' AS city FROM ({NULL_SPIKE})")).tables[
        "t"
    ]
    rows = duckdb.sql("FROM 't.parquet'").fetchall()
    lines = (
        f"{d:%d.%m.%Y};{key:,};{'NA' if x is None else x};{city}\r\n".replace(",", ".") for d, key, x, city in rows
    )
    table = profile(saved("t.csv", ("Export\r\n\r\nd;id;x;city\r\n" + "".join(lines)).encode(encoding))).tables["t"]
    assert [column["years"] for column in table["columns"]] == [column["years"] for column in twin["columns"]]
    assert [skip["reason"] for skip in table["skips"]] == ([] if encoding == "utf-8" else ["file_guess"])
    assert table["cost"]["scans"] == twin["cost"]["scans"]
    [finding], [twin_finding] = table["findings"], twin["findings"]
    assert duckdb.sql(finding["sql"]).fetchall() == duckdb.sql(twin_finding["sql"]).fetchall() != []


def test_an_unchanged_csv_is_not_read_again_and_keeps_its_notes(monkeypatch):
    file = saved("t.csv", "d;x\n" + "31.12.2020;1\n" * 5 + "31.12.2020;öops\nTotal;5\n")
    first = profile(file, "--state", "state").tables["t"]
    with monkeypatch.context() as patch:
        patch.setattr("year_profiler.sources.delimited.table.read_texts", lambda *_: pytest.fail("It was read."))
        again = profile(file, "--state", "state").tables["t"]
    assert (again["status"], again["skips"], len(first["skips"])) == ("unchanged", first["skips"], 2)
    forced = profile(file, "--state", "state", "-c", saved("s.yaml", "skipUnchanged: false")).tables["t"]
    assert (forced["status"], forced["skips"], forced["rowCount"]) == ("profiled", first["skips"], 6)
    saved("s.yaml", "tables: {t: {files: {nullValues: öops}}}")
    assert len(profile(file, "--state", "state", "-c", "s.yaml").tables["t"]["skips"]) == 1


@pytest.mark.parametrize("flags", [[], ["--year-column", "date"]])
@pytest.mark.parametrize("value", ["31.12.20", "44196"])
def test_a_table_whose_years_are_in_doubt_names_the_setting(flags, value):
    [skip] = profile(saved("t.csv", f"date,x\n{value},1\n"), *flags).tables["t"]["skips"]
    assert (skip["column"], skip["reason"]) == (None, "year_in_doubt")
    assert "files.dateFormat" in skip["detail"]


def test_a_year_format_reads_what_would_pass_for_a_number():
    saved("s.yaml", "tables: {t: {yearColumn: d, yearFormat: '%d%m%Y'}}")
    assert profile(saved("t.csv", "d\n31122020\n"), "-c", "s.yaml").tables["t"]["years"][0]["year"] == 2020


def test_an_id_given_as_the_year_column_is_refused():
    ran = profile(saved("t.csv", "id\n" + "\n".join(map(str, range(1, 20_000)))), "--year-column", "id")
    assert (ran.code, ran.tables["t"]["years"]) == (2, [])
    assert "different years" in ran.err


def test_a_dry_run_plans_a_csv_from_its_first_rows():
    table = profile(saved("t.csv", TEXT), "--dry-run").tables["t"]
    assert (table["status"], table["yearColumn"], table["cost"]["scans"]) == ("planned", "d", 0)
    assert "t.csv" in table["dryRun"]["sql"][0]
