"""The examples on the pages about getting started, files and the API."""

import re
import shlex
from pathlib import Path

import duckdb
import yaml

from tests.cli.command import NULL_SPIKE, command, database, parquet, saved
from year_profiler.settings import parse_settings

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    found = re.findall(f"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)
    assert found
    return found


def write_orders():
    duckdb.sql(f"SELECT d AS ordered_on, x FROM ({NULL_SPIKE})").write_csv("orders.csv")


def test_the_commands_run():
    write_orders()
    parquet("exports/visits.parquet", "SELECT DATE '2020-01-01' AS created_at")
    database("shop.duckdb", visits="SELECT 2020 AS year")
    saved("stricter.yaml", "sensitivity: high")
    for line in "".join(blocks("start.md", "sh") + blocks("silence.md", "sh") + blocks("alerts.md", "sh")).splitlines():
        assert command(*shlex.split(line)[1:]).code == 0, line


def test_the_file_settings_are_valid():
    [block] = blocks("files.md", "yaml")
    assert parse_settings(yaml.safe_load(block)).for_table("legacy_orders").files.header_row == 3


def test_the_python_example_runs(capsys):
    write_orders()
    [block] = blocks("api.md", "python")
    exec(block, {})
    assert capsys.readouterr().out.startswith("orders 2017 ")
    assert Path("report.html").exists()
