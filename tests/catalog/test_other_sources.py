"""`metadata profile` on sources other than Snowflake, and with the 1.13 client."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

import duckdb
import pytest

from tests.catalog.site import BY_SOLD_ON, YEARS, sales

TYPES = {"id": "INT", "sold_on": "DATE", "region": "VARCHAR", "amount": "DECIMAL"}
BLANK_YEAR = YEARS[-2]
WITH_A_BLANK_YEAR = f"SELECT * REPLACE (if(year(sold_on) = {BLANK_YEAR}, NULL, amount) AS amount) FROM ({sales()})"


def assert_profiled(site, run, table, column):
    assert run.exit_code == 0, run.log
    catalog = site.catalog
    assert catalog.stock_profile(table)[column]["nullCount"] == 360
    years = catalog.years(catalog.cases(table)[column])
    assert {year: one["nullCount"] for year, one in years.items() if one["status"] == "Failed"} == {BLANK_YEAR: "360"}
    assert "2,880 rows" in catalog.section(table).text
    assert catalog.snapshot(table)


def test_sqlite(open_site, tmp_path):
    file = tmp_path / "shop.db"
    rows = duckdb.sql(f"SELECT id, sold_on::TEXT, region, amount::DOUBLE FROM ({WITH_A_BLANK_YEAR})").fetchall()
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("CREATE TABLE sales (id INTEGER, sold_on DATE, region TEXT, amount REAL)")
        database.executemany("INSERT INTO sales VALUES (?, ?, ?, ?)", rows)
    with open_site(connection={"type": "SQLite", "databaseMode": str(file)}, database="default", schema="main") as site:
        site.catalog.put_table("sales", TYPES)
        assert_profiled(site, site.run(stock=True), "sales", "amount")


@pytest.mark.postgres
def test_postgresql(open_site, postgres):
    postgres.load("sales", WITH_A_BLANK_YEAR)
    login = {"username": postgres.user, "authType": {"password": postgres.password}}
    connection = {"type": "Postgres", "hostPort": f"{postgres.host}:{postgres.port}", "database": postgres.database}
    with open_site(connection=connection | login, database=postgres.database, schema="public") as site:
        site.catalog.put_table("sales", TYPES)
        assert_profiled(site, site.run_command(BY_SOLD_ON), "sales", "amount")
        stock = site.catalog.stock_profile("sales")

        assert site.run({**BY_SOLD_ON, "replaceStockScans": True}, stock=True).status.failures == []
        ours = site.catalog.stock_profile("sales")
        assert "firstQuartile" in stock["amount"].keys() - ours["amount"].keys()
        for column, fields in ours.items():
            assert fields == pytest.approx({key: stock[column][key] for key in fields})


@pytest.mark.om113
def test_the_1_13_client(open_site, standin):
    python = Path(os.environ.get("OM113_PYTHON") or Path(__file__).parents[2] / ".venv-om113/bin/python")
    with open_site("1.13.6") as site:
        site.add("SALES", WITH_A_BLANK_YEAR)
        partition = {"partitionIntervalType": "TIME-UNIT", "partitionColumnName": "sold_on"}
        tables = {"tableConfig": [{"fullyQualifiedName": site.catalog.fqn("SALES"), "partitionConfig": partition}]}
        command = [python.with_name("metadata"), "profile", "-c", site.file({"replaceStockScans": True}, tables)]
        run = site.run_command(command=command)
        assert "Client version [1.13." in run.log
        assert_profiled(site, run, "SALES", "AMOUNT")
        filed = site.catalog.suggestions("SALES")
        assert len(filed) == 5

        command[-1] = site.file({}, tables)
        assert_profiled(site, site.run_command(command=command), "SALES", "AMOUNT")
        assert (site.catalog.suggestions("SALES"), site.snowflake.scans("SALES")) == (filed, 0)
        assert "firstQuartile" in site.catalog.stock_profile("SALES")["AMOUNT"]

        command[-1] = site.file({"maxYeras": 1})
        assert site.run_command(command=command).exit_code != 0
