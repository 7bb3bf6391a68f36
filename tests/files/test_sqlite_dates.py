"""Numbers in a SQLite column of dates."""

import sqlite3
from contextlib import closing

import pytest

import year_profiler

MOMENTS = ["1969-07-20 20:17:00", "2019-12-31 23:59:59", "2020-01-01 00:00:00", "2020-03-05 10:00:00"]
SECONDS = "CAST(strftime('%s', :at) AS INTEGER)"


def profiled(declared, value, moments=MOMENTS, then="", **options):
    with closing(sqlite3.connect("t.db")) as db, db:
        db.execute(f"CREATE TABLE t (at {declared}, n INTEGER PRIMARY KEY) {then}")
        db.executemany(f"INSERT INTO t VALUES ({value}, :n)", ({"at": at, "n": n} for n, at in enumerate(moments)))
        db.execute("CREATE VIEW v AS SELECT * FROM t")
    return year_profiler.profile("t.db", **options).tables


@pytest.mark.parametrize(
    ("declared", "value"),
    [
        ("DATETIME", f"{SECONDS} * 1000"),
        ("TIMESTAMP", SECONDS),
        ("DATETIME", f"{SECONDS} * 1000000"),
        ("DATETIME", "julianday(:at)"),
        ("DATE", "CAST(strftime('%Y%m%d', :at) AS INTEGER)"),
        ("DATETIME", f"iif(:n = 1, :at, {SECONDS} * 1000)"),
    ],
)
@pytest.mark.parametrize("then", ["", "WITHOUT ROWID"])
def test_they_are_read_as_dates(declared, value, then):
    table, view = profiled(declared, value, then=then)
    for each in (table, view):
        assert {year.year: year.row_count for year in each.years} == {1969: 1, 2019: 1, 2020: 2}
        assert str(each.columns[0].all_years.max).startswith("2020-03-05")


def test_a_writer_that_changed_to_numbers_is_noticed_and_as_of_cuts_both_forms():
    moments = [MOMENTS[1]] * 1500 + MOMENTS[2:]
    value = f"iif(:n < 1500, :at, {SECONDS} * 1000)"
    [table] = profiled("DATETIME", value, moments, tables="t", settings={"asOf": "2020-02-01"})
    assert ({year.year: year.row_count for year in table.years}, table.undated_rows) == ({2019: 1500, 2020: 1}, 0)
