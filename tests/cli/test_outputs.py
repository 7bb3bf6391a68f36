"""Output files: never half written, never over what matters, and safe in the tools that open them."""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import duckdb
import jsonschema
import pytest
import yaml

import year_profiler
from tests.cli.command import CLEAN, NULL_SPIKE, command, database, files_here, parquet, profile, saved
from year_profiler.records.drafts import Draft
from year_profiler.report.json_result import SCHEMA_FILE, result_schema
from year_profiler.standalone import StandaloneRun

EVERY_OUTPUT = ("--json", "o.json", "--html", "o.html", "--csv", "o.csv", "--parquet", "o.parquet", "--dbt", "o.yml")
JINJA = "{{ env_var('NO_SUCH') }} {% if %} {# c {{{x}}}"


def test_the_published_schema_is_that_of_the_records():
    remedy = f"Run: python -m year_profiler.report.json_result > {SCHEMA_FILE}"
    assert json.loads(SCHEMA_FILE.read_text()) == result_schema(), remedy


def test_results_of_every_status_fit_the_schema():
    parquet("data/flagged.parquet", f"SELECT *, 'NaN'::DOUBLE AS n, 'a b' AS s FROM ({NULL_SPIKE})")
    parquet("data/undated.parquet", "SELECT 1 AS x")
    saved("data/empty.csv", "")
    saved("data/header.csv", "day,x\n")
    validator = jsonschema.Draft202012Validator(json.loads(SCHEMA_FILE.read_text()))
    statuses = set()
    for flags in (["--dry-run"], ["--state", "state"], ["--state", "state"]):
        result = json.loads(profile("data", *flags).out, parse_constant=pytest.fail)
        validator.validate(result)
        statuses |= {table["status"] for table in result["tables"]}
    assert statuses == {"planned", "profiled", "unchanged", "skipped", "misconfigured"}
    del result["tables"][0]["rowCount"]
    assert not validator.is_valid(result)


@pytest.mark.parametrize(
    ("source", "flags"),
    [
        ("data/t.parquet", ["--parquet", "data/t.parquet"]),
        ("data/t.parquet", ["--json", "data/../data/t.parquet"]),
        ("data/t.parquet", ["--html", "link"]),
        ("data/t.parquet", ["--csv", "hard"]),
        ("data", ["--json", "data/t.parquet"]),
        ("data", ["--csv", "data/profile.csv"]),
        ("duckdb:///db.duckdb", ["--json", "db.duckdb"]),
        ("data", ["--config", "s.yaml", "--json", "s.yaml"]),
        ("data", ["--json", "same", "--html", "./same"]),
        ("data", ["--json", "data"]),
        ("data", ["--json", "s.yaml/below"]),
        ("data", ["--json", "x" * 300]),
        ("data", ["--state", "s.yaml/below"]),
        ("data", ["--dbt", "s.yaml"]),
    ],
)
def test_an_output_that_would_do_harm_or_fail_is_refused_before_the_scan(source, flags, monkeypatch):
    file = parquet("data/t.parquet")
    database("db.duckdb", t="SELECT 1")
    saved("s.yaml", "sensitivity: low")
    Path("link").symlink_to(file)
    os.link(file, "hard")
    before = files_here()
    monkeypatch.setattr(StandaloneRun, "profile", lambda *_: pytest.fail("It scanned."))
    ran = command("profile", source, *flags)
    assert (ran.code, ran.err.count("\n")) == (2, 1)
    assert files_here() == before


def test_a_run_that_profiles_nothing_leaves_the_last_results():
    assert command("profile", parquet("data/t.parquet"), *EVERY_OUTPUT).code == 0
    saved("data/t.parquet", b"PAR1 cut short")
    before = files_here()
    ran = command("profile", "data", *EVERY_OUTPUT)
    assert (ran.code, len(before)) == (2, 6)
    assert "t.parquet can't be read as Parquet" in ran.err
    assert files_here() == before


@pytest.mark.parametrize(("fault", "code"), [(KeyboardInterrupt(), 130), (OSError(28, "No space left"), 2)])
def test_a_write_that_is_cut_short_leaves_the_old_file(fault, code, monkeypatch):
    def half_written(tables, run, path):
        path.write_text("{")
        raise fault

    parquet("t.parquet")
    saved("o.json", "old")
    before = files_here()
    monkeypatch.setattr("year_profiler.report.write.write_json", half_written)
    assert command("profile", "t.parquet", "--json", "o.json").code == code
    assert files_here() == before


def test_a_replaced_file_keeps_its_link_and_its_permissions():
    saved("kept/o.json", "old").chmod(0o600)
    Path("o.json").symlink_to("kept/o.json")
    command("profile", parquet("t.parquet"), "--json", "o.json")
    assert json.loads(Path("kept/o.json").read_text())["formatVersion"] == 1
    assert Path("kept/o.json").stat().st_mode & 0o777 == 0o600


def test_the_exports_have_a_row_for_each_column_and_year():
    source = parquet("t.parquet", f"{NULL_SPIKE} UNION ALL VALUES (NULL, 1, 1)")
    command("profile", source, "--csv", "o.csv", "--parquet", "o.parquet")
    for file in ("o.csv", "o.parquet"):
        rows = duckdb.sql(f"""SELECT period, year, rowCount, nullCount, findings FROM '{file}' WHERE "column" = 'x'""")
        assert rows.fetchall() == [
            *(
                ("year", y, 200, 120, "null_spike") if y == 2017 else ("year", y, 200, 0, None)
                for y in range(2015, 2020)
            ),
            ("undated", None, 1, 0, None),
            ("all", None, 1001, 120, "null_spike"),
        ]


def test_names_and_values_stay_text_in_a_spreadsheet():
    texts = "unnest(['=1+1', 'x;@SUM(A1)'])"
    select = f"""DATE '2020-01-01' AS d, {texts} AS "+cmd", -5 AS n, '-2+3' AS " =n" """
    source = parquet("@t.parquet", f"SELECT {select} FROM range(5)")
    command("profile", source, "--csv", "o.csv")
    with Path("o.csv").open(encoding="utf-8-sig") as file:
        rows = {row["column"]: row for row in csv.DictReader(file)}
    assert list(rows) == ["d", "'+cmd", "n", "' =n"]
    assert (rows["n"]["table"], rows["n"]["min"]) == ("'@t", "-5")
    assert all("x;@" not in cell and not cell.startswith("=") for row in rows.values() for cell in row.values())
    assert "x;'@SUM(A1)" in rows["'+cmd"]["topValues"]


def write_schema(path):
    select = f"""*, if(id % 50 = 0, NULL, 1) AS "order", 1 AS "{JINJA}", 1 AS "a""b" """
    file = database("db.duckdb", orders=f"SELECT {select} FROM ({CLEAN})")
    with duckdb.connect(str(file)) as db:
        db.execute("""CREATE SCHEMA old; CREATE TABLE old.orders AS FROM orders; CREATE TABLE "it's" AS FROM orders""")
    result = year_profiler.profile(file)
    drafts = (Draft(column="id", text=JINJA, model="m"),)
    tables = sorted(result.tables, key=lambda table: ["orders", "old.orders", "it's"].index(table.name))
    year_profiler.write(result.replace(tables=[table.replace(drafts=drafts) for table in tables]), dbt=path)


def test_the_dbt_schema_has_the_drafts_and_the_tests():
    write_schema("schema.yml")
    models = yaml.safe_load(Path("schema.yml").read_text())["models"]
    assert [model["name"] for model in models] == ["orders", "old_orders", "it_s"]
    columns = {column["name"]: column for column in models[0]["columns"]}
    assert columns["id"]["data_tests"] == ["not_null", "unique"]
    assert "env_var" in columns["id"]["description"]
    assert columns["order"]["data_tests"] == [{"not_null": {"config": {"severity": "warn"}}}]
    assert 'a"b' not in columns


@pytest.mark.dbt
def test_dbt_parses_the_schema_and_runs_its_tests():
    write_schema("models/schema.yml")
    saved("dbt_project.yml", "name: shop\nprofile: shop\nflags: {send_anonymous_usage_stats: false}")
    saved("profiles.yml", "shop: {target: t, outputs: {t: {type: duckdb, path: db.duckdb, schema: built}}}")
    for model in ("orders", "old_orders", "it_s"):
        saved(f"models/{model}.sql", "select * from main.orders")
    for step in (["parse", "--warn-error"], ["build"]):
        dbt = [sys.executable, "-c", "from dbt.cli.main import cli; cli()", *step]
        ran = subprocess.run(dbt, capture_output=True, text=True, env=os.environ | {"DO_NOT_TRACK": "1"})
        assert ran.returncode == 0, ran.stdout + ran.stderr
    assert "WARN=3 ERROR=0" in ran.stdout
    columns = json.loads(Path("target/manifest.json").read_text())["nodes"]["model.shop.orders"]["columns"]
    assert columns["id"]["description"] == JINJA
    assert JINJA in columns
