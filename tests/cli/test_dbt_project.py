"""`--dbt` on a project that documents its models already."""

import difflib
import json
import os
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
import yaml

from tests.cli.command import command, files_here, saved
from tests.standins.openai import DEFAULT_ANSWER, OpenAI
from year_profiler.report.dbt.editing import Document

RAW = """
CREATE SCHEMA raw;
CREATE TABLE raw.customers AS SELECT 100 + i AS "Id", 'C' || md5(i::TEXT)[:8] AS label FROM range(200) r(i);
CREATE TABLE raw.orders AS SELECT i AS order_id, current_date - 400 + (i // 20)::INT AS ordered_on,
    (100 + hash(i) % 200)::INT AS customer_id, ['new', 'paid', 'no'][1 + (hash(i, 1) % 3)::INT] AS status,
    if(i % 50 = 0, NULL, 5 + hash(i, 2) % 90)::INT AS "limit" FROM range(8020) r(i);
CREATE TABLE orders AS FROM raw.orders;
CREATE TABLE dim_customers AS SELECT "Id" AS customer_id, label FROM raw.customers;
CREATE TABLE scratch AS SELECT 1 AS x;
"""
MODELS = """\
# The shop's marts.
version: 2

models:
- name: orders   # the main one
  description: >
    One row for each order,
    as Finance counts them.

  columns:
    - name: order_id
      description: 'Ours, "quoted".'
      tests: [unique]   # since 2019

    - name: STATUS
      description: ''
      tests:
      - not_null:
          config: {severity: warn}
  # The end of orders.
"""
SOURCES = """\
version: 2
sources:
    -   name: shop
        schema: raw
        tables:
            -   {name: customers}
            -   name: sales
                identifier: orders"""


@pytest.fixture
def project():
    with duckdb.connect("db.duckdb") as db:
        db.execute(RAW)
    saved("shop/dbt_project.yml", "name: shop\nprofile: shop\nflags: {send_anonymous_usage_stats: false}")
    saved("shop/profiles.yml", "shop: {target: t, outputs: {t: {type: duckdb, path: ../db.duckdb}}}")
    table = "{{ config(materialized='table'%s) }} "
    saved("shop/models/orders.sql", table % "" + "select * from {{ source('shop', 'sales') }}")
    select = """select "Id" as customer_id, label from {{ source('shop', 'customers') }}"""
    saved("shop/models/dims/customers.sql", table % ", alias='dim_customers'" + select)
    saved("shop/models/marts.yml", MODELS)
    saved("shop/models/sources.yml", SOURCES.replace("\n", "\r\n"))


def add(*flags):
    return command("profile", "db.duckdb", "--dbt", "shop", *flags)


def read(name):
    return yaml.safe_load(Path("shop/models", name).read_text())


def columns_of(entry):
    return {column["name"]: column for column in entry["columns"]}


def dbt(*step):
    program = [sys.executable, "-c", "from dbt.cli.main import cli; cli()", *step]
    ran = subprocess.run(program, cwd="shop", capture_output=True, text=True, env=os.environ | {"DO_NOT_TRACK": "1"})
    return ran.returncode, ran.stdout + ran.stderr


def is_only_added_to(old, new):
    remaining = iter(new)
    return all(character in remaining for character in old)


def break_keys():
    with duckdb.connect("db.duckdb") as db:
        for table in ("orders", "raw.orders"):
            db.execute(f"UPDATE {table} SET customer_id = 9999 WHERE order_id > 7800 AND order_id % 2 = 0")
            db.execute(f"INSERT INTO {table} FROM {table} WHERE order_id > 7700")


def test_it_adds_where_the_entries_stand_keeps_every_character_and_adds_nothing_twice(project):
    with OpenAI() as model:
        ran = add("-c", saved("s.yaml", f"drafts: {{endpoint: '{model.url}'}}"))
    assert (ran.code, "Nothing was added for scratch:" in ran.err) == (0, True)
    text = Path("shop/models/marts.yml").read_text()
    assert is_only_added_to(MODELS.replace("''", ""), text)
    changed = [line for line in difflib.ndiff(MODELS.splitlines(), text.splitlines()) if line.startswith("- ")]
    assert changed == ["-       tests: [unique]   # since 2019", "-       description: ''"]
    assert "\n" not in Path("shop/models/sources.yml").read_bytes().decode().replace("\r\n", "")

    (orders,) = read("marts.yml")["models"]
    columns = columns_of(orders)
    assert orders["description"] == "One row for each order, as Finance counts them.\n"
    assert (columns["order_id"]["description"], columns["STATUS"]["description"]) == ('Ours, "quoted".', DEFAULT_ANSWER)
    assert columns["order_id"]["tests"] == ["unique", "not_null"]
    assert columns["STATUS"]["tests"][1:] == [{"accepted_values": {"arguments": {"values": ["new", "no", "paid"]}}}]
    assert columns["customer_id"]["tests"][1]["relationships"]["arguments"]["to"] == "ref('customers')"
    customers, sales = read("sources.yml")["sources"][0]["tables"]
    assert (
        columns_of(sales)["customer_id"]["tests"][1]["relationships"]["arguments"]["to"]
        == "source('shop', 'customers')"
    )
    assert sales["config"]["freshness"]["error_after"]["period"] == "day"
    assert (customers["description"], "config" in customers, "config" in orders) == (DEFAULT_ANSWER, False, False)
    assert [model["name"] for model in read("dims/_year_profiler.yml")["models"]] == ["customers"]

    before = files_here()
    assert (add().code, files_here()) == (0, before)


def test_a_key_that_is_broken_today_stays_an_error(project):
    saved("shop/models/marts.yml", "models:\n  - name: orders\n")
    break_keys()
    add()
    columns = columns_of(read("marts.yml")["models"][0])
    assert columns["order_id"]["data_tests"] == ["not_null", "unique"]
    assert list(columns["customer_id"]["data_tests"][1]["relationships"]) == ["arguments"]
    assert columns["limit"]["data_tests"] == [{"not_null": {"config": {"severity": "warn"}}}]


@pytest.mark.dbt
def test_dbt_parses_and_builds_it_and_the_tests_fail_on_broken_rows(project):
    add()
    for step in (("parse", "--warn-error"), ("source", "freshness"), ("build",)):
        code, log = dbt(*step)
        assert code == 0, log
    break_keys()
    with duckdb.connect("db.duckdb") as db:
        db.execute("UPDATE raw.orders SET status = 'lost' WHERE order_id = 5")
        db.execute("UPDATE raw.orders SET ordered_on = ordered_on - 30")
    assert dbt("source", "freshness")[0] == 1
    dbt("build")
    results = json.loads(Path("shop/target/run_results.json").read_text())["results"]
    failed = sorted(
        each["unique_id"].split(".")[2].partition("_shop_sales")[0] for each in results if each["status"] == "fail"
    )
    assert failed == ["source_accepted_values", "source_relationships", "source_unique"]


@pytest.mark.dbt
def test_a_file_of_ours_in_the_project_repeats_no_entry(project):
    for _ in range(2):
        ran = command("profile", "db.duckdb", "--dbt", "shop/models/ours.yml")
    assert ([model["name"] for model in read("ours.yml")["models"]], "project's folder" in ran.err) == (
        ["customers"],
        True,
    )
    code, log = dbt("parse", "--warn-error")
    assert code == 0, log


def test_a_project_for_an_older_dbt_gets_its_own_forms_and_keeps_its_word_on_freshness(project):
    old = "models:\n- name: orders\n  tests:\n  - accepted_values: {column_name: status, values: [new]}\n"
    saved("shop/models/marts.yml", old)
    add()
    columns, sales = columns_of(read("marts.yml")["models"][0]), read("sources.yml")["sources"][0]["tables"][1]
    assert (columns["status"]["tests"], list(columns["customer_id"]["tests"][1]["relationships"])) == (
        ["not_null"],
        ["to", "field"],
    )
    assert sales["loaded_at_field"] == "cast(ordered_on as timestamp)"
    saved("shop/models/sources.yml", f"{SOURCES}\n                freshness: null")
    add()
    assert read("sources.yml")["sources"][0]["tables"][1]["freshness"] is None


def test_a_model_in_two_schemas_is_left_alone(project):
    with duckdb.connect("db.duckdb") as db:
        db.execute("CREATE SCHEMA dev; CREATE TABLE dev.orders AS FROM orders")
    assert "Choose one with --table" in add().err
    assert Path("shop/models/marts.yml").read_text() == MODELS


@pytest.mark.parametrize(
    ("file", "words"), [("dbt_project.yml", "has no dbt_project.yml"), ("models/marts.yml", "line 2")]
)
def test_a_folder_that_dbt_could_not_read_is_refused_before_any_scan(project, file, words):
    saved(f"shop/{file}", "a: 1\n b: 2")
    if file == "dbt_project.yml":
        Path("shop", file).unlink()
    before, ran = files_here(), add("--state", "state")
    assert (ran.code, words in ran.err, files_here()) == (2, True, before)


@pytest.mark.parametrize(
    "column",
    [
        "- name: a",
        "- name: a  # note\n  # more\n\n",
        "-   name: a\n    tests:\n    description: ''\n",
        "- name: a\n  description: ~\n  tests: []\n",
        "- name: a\n  tests:\n  description:",
        "- {name: a, tests: [x, ], }\n",
        "- {name: a,\n   tests: }\n",
        "- name: a\n  tests:\n  - x\n  meta:\n    text: |\n      # no comment\n\n\n# comment\n",
        "- name: a\n  meta: *shared\n",
        "- <<: *shared\n  name: a\n",
        "-\n  name: a\n  tests:\n    - x:\n        where: two\n          lines\n",
    ],
)
@pytest.mark.parametrize("start", ["", "\ufeff---\n"])
def test_any_layout_is_added_to(tmp_path, column, start):
    old = f"{start}shared: &shared\n  k: é\ncolumns:\n{column}"
    document = Document(saved(tmp_path / "s.yml", old))
    (entry,) = document.root.entries("columns")
    text = "It's: #1 {a} 😀"
    assert all([entry.set("description", text), entry.extend("tests", [{"y": {"v": ["no"]}}])])
    assert document.root.extend("columns", [{"name": "b"}])
    first, second = yaml.safe_load(new := document.edited())["columns"]
    assert (first["description"], first["tests"][-1], second) == (text, {"y": {"v": ["no"]}}, {"name": "b"})
    assert is_only_added_to(old.replace("''", "").replace("~", ""), new)


def test_what_an_anchor_shares_is_not_added_to(project):
    shared = "models:\n- name: orders\n  columns: &both\n  - name: order_id\n- name: customers\n  columns: *both\n"
    saved("shop/models/marts.yml", shared)
    assert "anchor" in add().err
    assert Path("shop/models/marts.yml").read_text() == shared


def test_a_model_with_versions_and_a_snapshot_are_left_alone(project):
    saved("shop/models/sales_v1.sql", "select 1")
    saved("shop/models/versions.yml", "models:\n- name: sales\n  versions: [{v: 1}]\nsnapshots:\n- name: past\n")
    with duckdb.connect("db.duckdb") as db:
        db.execute("CREATE TABLE sales_v1 AS FROM orders; CREATE TABLE past AS FROM orders")
    before = Path("shop/models/versions.yml").read_bytes()
    assert "Nothing was added for past, sales_v1 and scratch" in add().err
    assert (Path("shop/models/versions.yml").read_bytes(), Path("shop/models/_year_profiler.yml").exists()) == (
        before,
        False,
    )


def test_a_key_gets_no_test_against_a_model_that_is_built_from_its_own(project):
    saved("shop/models/between.sql", "select * from {{ ref('orders') }}")
    saved("shop/models/dims/customers.sql", "{{ config(alias='dim_customers') }} select * from {{ ref('between') }}")
    add()
    assert columns_of(read("marts.yml")["models"][0])["customer_id"]["tests"] == ["not_null"]


def test_a_sources_schema_may_come_from_a_variable(project):
    saved("shop/models/sources.yml", SOURCES.replace("schema: raw", """schema: "{{ env_var('NOT_SET', 'raw') }}" """))
    add()
    assert "columns" in read("sources.yml")["sources"][0]["tables"][1]
    assert "customer_id" in columns_of(read("marts.yml")["models"][0])


def test_chance_repeats_make_no_key_and_a_new_code_closes_no_set(project):
    with duckdb.connect("db.duckdb") as db:
        db.execute(
            "CREATE OR REPLACE TABLE orders AS SELECT *, hash(order_id, 4) % 1000000 AS tracking_number FROM orders"
        )
        db.execute("UPDATE orders SET status = 'held' WHERE order_id > 8000 AND order_id % 3 = 0")
        db.execute("UPDATE orders SET order_id = 1 WHERE order_id = 2")
    add()
    columns = columns_of(read("marts.yml")["models"][0])
    assert (columns["tracking_number"]["tests"], len(columns["STATUS"]["tests"])) == (["not_null"], 1)
