"""The main job through the real `metadata profile`, on TPC-H orders and lineitem."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.standins.catalog_client import values

pytestmark = pytest.mark.process

YEAR_COLUMNS = {"ORDERS": "O_ORDERDATE", "LINEITEM": "l_shipdate"}
# These three really do change in 1995, the data set's "today".
STATUS_COLUMNS = {"O_ORDERSTATUS", "L_RETURNFLAG", "L_LINESTATUS"}


class Tpch:
    def __init__(self, site):
        self.site, self.catalog = site, site.catalog
        generator = Path(sys.executable).with_name("tpchgen-cli")
        arguments = ["parquet", "-s", "0.01", "--tables", "orders,lineitem", "--output-dir", site.folder]
        subprocess.run([generator, *arguments], check=True, capture_output=True)
        for table in YEAR_COLUMNS:
            site.add(table, f"FROM '{site.folder / table.lower()}.parquet'")

    def run(self, **options):
        """The year columns come from a partitionConfig with no interval, on which the stock profiler alone crashes."""
        entries = [
            {
                "fullyQualifiedName": self.catalog.fqn(table),
                "partitionConfig": {"partitionIntervalType": "TIME-UNIT", "partitionColumnName": column},
            }
            for table, column in YEAR_COLUMNS.items()
        ]
        report = self.site.folder / "result.json"
        settings = {"testCases": "all", "report": {"json": str(report)}}
        run = self.site.run_command(settings, processor={"tableConfig": entries}, **options)
        assert run.exit_code == 0, run.log
        self.tables = json.loads(report.read_text())["tables"] if report.exists() else []
        self.scans = sum(map(self.site.snowflake.scans, YEAR_COLUMNS))
        self.statements, self.prompts = self.site.snowflake.our_statements, self.site.snowflake.prompts
        return run

    def unexplained_findings(self):
        """All but one finding for each table on its status columns."""
        left = set()
        for table in self.tables:
            findings = table["findings"]
            excused = next((one for one in findings if one["columns"] and set(one["columns"]) <= STATUS_COLUMNS), None)
            left |= {(one["kind"], *one["columns"], one["year"]) for one in findings if one is not excused}
        return left


@pytest.fixture(scope="module")
def tpch(open_site):
    """After a run without us, and one with us."""
    with open_site() as site:
        tpch = Tpch(site)
        tpch.run(env={"YEAR_PROFILER_DISABLE": "true"})
        tpch.without_us = {table: site.catalog.stock_profile(table) for table in YEAR_COLUMNS}
        tpch.traces_without_us = [*tpch.statements, *tpch.tables, *site.catalog.suggestions("ORDERS")]
        tpch.first_run = tpch.run()
        yield tpch


def test_the_switch_turns_us_off(tpch):
    assert tpch.traces_without_us == []


def test_the_stock_profile_is_the_same_with_us_and_covers_the_whole_table(tpch):
    for table, rows, columns in [("ORDERS", 15_000, 9), ("LINEITEM", 60_175, 16)]:
        profile = tpch.catalog.stock_profile(table)
        assert len(profile) == 1 + columns
        assert {column["valuesCount"] for name, column in profile.items() if name} == {rows}
        for name, metrics in profile.items():
            assert metrics == pytest.approx(tpch.without_us[table][name])


def test_25_columns_give_200_rows_in_6_scans_with_2_samples_and_4_scans_for_keys(tpch):
    columns = [column for table in tpch.tables for column in table["columns"]]
    assert len(columns) == 25
    assert sum(len(column["years"]) + 1 for column in columns if column["allYears"]) == 200
    assert [skip for table in tpch.tables for skip in table["skips"]] == []
    samples = sum(table["cost"]["samples"] for table in tpch.tables)
    assert samples == 2
    # Two columns are counted as possible parents, and one statement joins both tables.
    assert 2 <= tpch.scans - samples <= 6 + 4
    assert "YearProfiler" in tpch.first_run.log


def test_every_count_in_the_catalog_equals_an_independent_query(tpch):
    compared = 0
    for table, year_column in YEAR_COLUMNS.items():
        for column, case in tpch.catalog.cases(table).items():
            if column == "year_profile":
                continue
            published = tpch.catalog.years(case) | {None: values(case["testCaseResult"])}
            for year, *counts in tpch.site.snowflake.duckdb(
                f"SELECT year({year_column}) AS y, count({column}), count(*) - count({column}),"
                f" count(DISTINCT {column}) FROM DB.PUBLIC.{table} GROUP BY GROUPING SETS ((y), ())"
            ):
                assert [int(published[year][key]) for key in ("valuesCount", "nullCount", "distinctCount")] == counts
                compared += 1
    assert compared == 200


def test_clean_data_is_not_flagged(tpch):
    assert tpch.unexplained_findings() == set()


def test_a_tables_prompts_go_in_one_statement_and_hold_no_cell(tpch):
    assert sum("AI_COMPLETE" in statement.sql for statement in tpch.statements) == 2
    assert len(tpch.prompts) == 25 + 2  # the columns, and the tables
    assert not any(cell in prompt for prompt in tpch.prompts for cell in ("URGENT", "Clerk#", "TRUCK", "1992-01"))
    assert {(one["model"], one["region"]) for one in tpch.tables[0]["drafts"]} == {("llama3.1-8b", "AWS_US_WEST_2")}
    assert len(tpch.catalog.drafts("ORDERS") | tpch.catalog.drafts("LINEITEM")) == 25


def test_two_planted_errors_are_flagged_and_reach_the_catalog_with_a_skip(open_site, tpch):
    """Last in this file: it changes the data."""
    catalog, snowflake = tpch.catalog, tpch.site.snowflake
    drafts = catalog.drafts("ORDERS")
    for table in YEAR_COLUMNS:  # As a first run, to which a change of history is no news.
        catalog.send("DELETE", f"/docStore/name/{catalog.snapshot(table)['name']}")
    snowflake.execute(
        "UPDATE ORDERS SET O_CLERK = NULL WHERE YEAR(O_ORDERDATE) = 1994 AND O_ORDERKEY % 5 < 2",
        "INSERT INTO LINEITEM SELECT * FROM LINEITEM WHERE YEAR(L_SHIPDATE) = 1996",
    )
    snowflake.fail(r'"O_COMMENT".*FROM "DB"."PUBLIC"."ORDERS"', message="Invalid UTF8 detected in string")
    tpch.run()

    assert tpch.unexplained_findings() == {("null_spike", "O_CLERK", 1994), ("duplicate_rows", 1996)}
    cases = catalog.cases("ORDERS")
    flagged = {"O_CLERK": (cases["O_CLERK"], 1994), "rows": (catalog.cases("LINEITEM")["year_profile"], 1996)}
    for case, year in flagged.values():
        assert catalog.years(case)[year]["status"] == "Failed"
        assert catalog.years(case)[1993]["status"] == "Success"
    assert cases["O_COMMENT"]["testCaseResult"]["testCaseStatus"] == "Aborted"
    assert "Invalid UTF8" in cases["O_COMMENT"]["testCaseResult"]["result"]
    section = catalog.section("ORDERS").text
    assert section.index("O_CLERK") < section.index("Rows by year") < section.index("O_COMMENT (the warehouse")
    assert "Invalid UTF8" not in section
    assert catalog.drafts("ORDERS") == drafts
