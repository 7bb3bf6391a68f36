"""Keys, expectations, nested fields and tables with no date, in the page and in the other outputs."""

import csv
import tempfile
from functools import cache
from pathlib import Path

import duckdb
import pytest
import yaml
from rich.console import Console

import year_profiler
from tests.report.chromium import PHONE, expect, go
from tests.report.samples import MARKUP, run_of
from tests.tables import TODAY
from year_profiler.records.expectations import Expectation, Parent
from year_profiler.report.terminal import print_result

SHOP = f"""
CREATE TABLE shops AS SELECT 100 + i AS shop_id, 'kind ' || i % 3 AS kind FROM range(40) r(i);
CREATE TABLE sales AS SELECT DATE '{TODAY}' - (i // 20)::INT AS sold_on,
    100 + i * 7 % 40 + if(i < 600 AND i % 3 = 0, 500, 0) AS shop_id,
    json_object('device', ['ios', 'web'][1 + i % 2]) AS payload FROM range(8000) r(i)"""


@cache
def shop(*, dry_run=False):
    """A third of last month's sales are of shops that don't exist."""
    with tempfile.TemporaryDirectory() as folder:
        with duckdb.connect(Path(folder, "shop.duckdb")) as database:
            database.execute(SHOP)
        return year_profiler.profile(Path(folder, "shop.duckdb"), settings={"asOf": TODAY, "dryRun": dry_run})


def referring(name, *parents):
    keys = (
        Expectation(name=each, kind="references", columns=(each,), sentence=each, parent=Parent(table=each, columns=()))
        for each in parents
    )
    return shop().tables[1].replace(name=name, expectations=tuple(keys))


def printed(result):
    console = Console(width=200)
    with console.capture() as capture:
        print_result(result, console)
    return capture.get()


def test_the_terminal_tells_of_fields_expectations_samples_and_a_table_with_no_date():
    text, plan = printed(shop()), printed(shop(dry_run=True))
    assert all(words in text for words in ("3 columns and 1 nested field", "2 expectations", " samples, "))
    assert all("no date, so it is judged from run to run" in each and "None" not in each for each in (text, plan))
    planned = [table.dry_run for table in shop(dry_run=True).tables]
    statements = [statement for each in planned for statement in each.learning_sql]
    assert statements
    assert all(part in plan for part in (planned[0].learning, *statements))
    assert f"{len(statements)} sample" in plan.partition("In all:")[2]


def test_exports_give_a_field_its_parent_and_dbt_leaves_it_out(tmp_path):
    year_profiler.write(shop(), csv=tmp_path / "rows.csv", dbt=tmp_path / "schema.yml")
    rows = list(csv.DictReader((tmp_path / "rows.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert {(row["period"], row["year"]) for row in rows if row["table"] == "shops"} == {("all", "")}
    assert {(row["column"], row["parent"]) for row in rows if row["parent"]} == {("payload.device", "payload")}
    assert "payload.device" not in (tmp_path / "schema.yml").read_text()


@pytest.mark.browser
def test_the_diagram_marks_a_broken_key_and_leads_to_its_tables(show):
    page = show(shop(), "#keys", **PHONE)
    expect(page.locator(".box .key.is-broken")).to_contain_text("shop_id")
    expect(page.locator(".key-line.is-broken")).to_have_count(1)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["viewport"]["width"]
    page.locator(".diagram").get_by_role("link", name="shops").click()
    expect(page.locator(".overview")).to_contain_text("No date, so it is judged from run to run")
    expect(page.locator(".heat")).to_have_count(0)
    page.locator(".diagram").get_by_role("link", name="sales").click()
    expect(page.locator(".expectations tbody tr").first).to_contain_text("shop_id refers to shop_id of shops.Broken")
    page.locator(".list a.field").click()
    expect(page.locator("#panel header")).to_contain_text("a field of payload")


@pytest.mark.browser
def test_names_stay_text_in_the_diagram_and_in_the_settings_that_switch_an_expectation_off(show):
    odd = f'{MARKUP}: "$HOME"\u2028\x7f\n- x'
    page = show(run_of(referring(MARKUP, odd, MARKUP, "b"), referring("b", MARKUP)), "#keys")
    expect(page.locator(".box a")).to_have_text([MARKUP, "b"])
    expect(page.locator(".box .outside")).to_have_count(1)
    page.locator(".box a").first.click()
    page.get_by_text("Switch off", exact=True).first.click()
    snippet = page.locator(".expectations pre").first.inner_text()
    assert (yaml.safe_load(snippet), "$" in snippet) == ({"tables": {MARKUP: {"ignoreExpectations": [odd]}}}, False)


@pytest.mark.browser
def test_300_tables_that_hang_together_are_drawn_one_by_one_with_the_broken_first(show):
    page = show(run_of(*(referring(f"t{n}", "shops") for n in range(298)), *shop().tables), "#keys")
    expect(page.locator(".diagram")).to_have_count(12)
    expect(page.locator(".diagram").first.locator(".head")).to_have_text(["sales", "shops"])
    go(page, "#table/shops")
    expect(page.locator(".box")).to_have_count(11)
    expect(page.get_by_role("link", name="Keys lists 289 more")).to_be_visible()
