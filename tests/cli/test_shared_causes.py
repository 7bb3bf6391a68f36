"""Causes across tables, and a finding's own years, in what the command and the API give."""

import csv
from pathlib import Path

import duckdb
import pytest

import year_profiler
from tests.cli.command import CLEAN, NULL_SPIKE, command, database, parquet, profile, saved
from tests.tables import by_year
from year_profiler.engines.duckdb import DuckDBWarehouse


@pytest.fixture
def shop():
    database("shop.duckdb", orders=NULL_SPIKE, other=NULL_SPIKE, clean=CLEAN)
    with duckdb.connect("shop.duckdb") as db:
        db.execute("CREATE VIEW b_view AS SELECT d, x AS y FROM orders; CREATE VIEW a_view AS FROM b_view")
    return "shop.duckdb"


def test_every_front_door_gives_the_same_cause(shop):
    results = [profile(shop).result, profile(shop, "--state", "s").result, profile(shop, "--state", "s").result]
    results.append(command("judge", "--state", "s", "--json", "-").result)
    results.append(year_profiler.profile(shop).model_dump(mode="json", by_alias=True))
    (cause,) = results[0]["causes"]
    assert (cause["tables"], cause["upstreamTable"]) == (["orders", "a_view", "b_view"], "orders")
    for result in results:
        findings = [finding for table in result["tables"] for finding in table["findings"]]
        assert result["causes"] == [cause]
        assert {f["id"] for f in findings if f["cause"] == cause["id"]} == set(cause["findingIds"])
        assert sum(finding["cause"] is None for finding in findings) == 1
    assert cause["message"] in command("profile", shop).out


def test_views_are_read_once_and_only_with_a_view_to_trace_or_findings_to_link(shop, monkeypatch):
    reads, read = [], DuckDBWarehouse.view_definitions
    monkeypatch.setattr(DuckDBWarehouse, "view_definitions", lambda self: reads.append(1) or read(self))
    profile(shop, "--table", "orders", "--table", "clean")
    assert not reads
    assert profile(shop, "--config", saved("off.yaml", "lineageDepth: 0")).result["causes"] == []
    assert len(reads) == 1  # for what is sensitive in the views
    profile(shop)
    assert len(reads) == 2


def test_the_export_marks_the_years_that_a_fault_lasted():
    command("profile", parquet("t.parquet", by_year("if(y < 2019, 7, hash(y, i) % 50) AS x")), "--csv", "o.csv")
    rows = csv.DictReader(Path("o.csv").read_text(encoding="utf-8-sig").splitlines())
    assert [row["year"] for row in rows if row["findings"]] == ["2015", "2016", "2017", "2018", ""]


def test_one_table_alone_has_its_cause():
    rows = by_year("if(y = 2018, NULL, i % 50) AS x, (100 + hash(y, i) % 900) * if(y = 2018, 100, 1) AS price")
    source = parquet("t.parquet", rows)
    (cause,) = profile(source).result["causes"]
    assert f"One cause in {cause['tables'][0]}  cause {cause['id']}" in command("profile", source).out
