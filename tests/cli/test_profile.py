"""Choosing tables and year columns, exit codes, and state."""

import json
from pathlib import Path

import duckdb
import pytest

from tests.cli.command import CLEAN, NULL_SPIKE, command, database, files_here, parquet, profile, saved

TWO_DATES = "SELECT DATE '2020-01-01' AS created, DATE '2021-01-01' AS shipped"
ONE_DATE = "SELECT DATE '2019-01-01' AS day"
FAILING = "SELECT if(day > DATE '2000-01-01', error('no access'), day) AS day FROM visits"


@pytest.fixture
def shop():
    return database("shop.duckdb", orders=TWO_DATES, visits=ONE_DATE, tmp_load=ONE_DATE)


def execute(file, statement):
    with duckdb.connect(str(file)) as db:
        db.execute(statement)


def year_columns(ran):
    return {name: table["yearColumn"] for name, table in ran.tables.items()}


def test_a_run_prints_its_findings_and_writes_nothing():
    parquet("t.parquet", NULL_SPIKE)
    before = files_here()
    ran = command("profile", "t.parquet")
    assert (ran.code, ran.err) == (0, "")
    assert "null_spike" in ran.out
    assert "guessed" in ran.out
    assert "\x1b" not in ran.out
    assert files_here() == before


def test_fail_on_counts_findings_at_or_above_it():
    parquet("t.parquet", NULL_SPIKE)
    ran = profile("t.parquet", "--fail-on", "info")
    [severity] = [finding["severity"] for finding in ran.tables["t"]["findings"]]
    assert ran.code == profile("t.parquet", "--fail-on", severity.upper()).code == 1
    assert profile(parquet("clean.parquet"), "--fail-on", "info").code == 0
    born = parquet("born.parquet", NULL_SPIKE.replace("y = 2017 AND i % 5 < 3", "y < 2017"))
    mild = profile(born, "--fail-on", "critical")
    assert (mild.code, len(mild.tables["born"]["findings"])) == (0, 1)


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ([], ["orders", "visits", "tmp_load", "sales.recent"]),
        (["--table", "VISITS", "--table", "orders"], ["orders", "visits"]),
        (["--table", "recent"], ["sales.recent"]),
        (["--table", "*s", "--exclude", "ord*"], ["visits"]),
        (["--exclude", "tmp_*", "--exclude", "sales.*"], ["orders", "visits"]),
    ],
)
def test_tables_and_views_are_chosen_by_name_or_pattern(shop, flags, expected):
    execute(shop, "CREATE SCHEMA sales; CREATE VIEW sales.recent AS FROM visits")
    ran = profile(shop, "--dry-run", *flags)
    assert (ran.code, set(ran.tables)) == (0, set(expected))


def test_an_unknown_table_names_the_nearest_and_the_others_are_profiled(shop):
    ran = profile(shop, "--table", "ordrs", "--table", "visits")
    assert (ran.code, ran.statuses) == (2, {"visits": "profiled"})
    assert ran.err == "Error: --table: there is no table 'ordrs'. The nearest is 'orders'.\n"


def test_configured_names_must_exist_but_may_be_left_out(shop):
    saved("s.yaml", "tables: {ordrs: {yearColumn: created}, orders: {yearColumn: shiped}}")
    ran = profile(shop, "--config", "s.yaml", "--exclude", "tmp*")
    assert (ran.code, ran.statuses) == (2, {"orders": "misconfigured", "visits": "profiled"})
    assert "tables.ordrs: there is no table 'ordrs'. The nearest is 'orders'." in ran.err
    assert "tables.orders.yearColumn: there is no column 'shiped'. The nearest is 'shipped'." in ran.err
    saved("s.yaml", "tables: {orders: {yearColumn: shiped}}")
    assert profile(shop, "--config", "s.yaml", "--table", "visits").code == 0


def test_the_year_column_flag_applies_to_the_tables_that_have_it(shop):
    ran = profile(shop, "--year-column", "SHIPPED", "--dry-run")
    assert (ran.code, year_columns(ran)) == (0, {"orders": "shipped", "visits": "day", "tmp_load": "day"})


def test_a_year_column_that_no_table_has_is_refused_before_any_scan(shop):
    ran = profile(shop, "--year-column", "shiped", "--state", "state")
    assert (ran.code, ran.out) == (2, "")
    assert ran.err == "Error: --year-column: no table has a column 'shiped'. The nearest is 'shipped'.\n"
    assert not Path("state").exists()


def test_a_named_table_must_have_the_year_column(shop):
    ran = profile(shop, "--year-column", "shipped", "--table", "orders", "--table", "visits")
    assert (ran.code, ran.statuses) == (2, {"orders": "profiled", "visits": "misconfigured"})


def test_the_year_column_flag_beats_a_setting_only_for_tables_that_are_named(shop, monkeypatch):
    monkeypatch.setenv("YEAR_PROFILER_CONFIG", "tables: {orders: {yearColumn: shipped}}")
    flags = ("--year-column", "created", "--dry-run")
    assert year_columns(profile(shop, *flags))["orders"] == "shipped"
    assert year_columns(profile(shop, *flags, "--table", "orders"))["orders"] == "created"


def test_the_config_flag_beats_the_environment(shop, monkeypatch):
    monkeypatch.setenv("YEAR_PROFILER_CONFIG", "noSuchKey: 1")
    assert "YEAR_PROFILER_CONFIG: noSuchKey is not a setting" in profile(shop).err
    assert profile(shop, "--dry-run", "--config", saved("s.yaml", "sensitivity: low")).code == 0


def test_a_failed_table_exits_3_and_keeps_its_snapshot(shop):
    execute(shop, "CREATE VIEW guarded AS FROM visits")
    flags = ("--state", "state", "--table", "guarded", "--table", "visits")
    assert profile(shop, *flags).code == 0
    [snapshot] = Path("state").glob("guarded*.json")
    before = snapshot.read_bytes()
    execute(shop, f"CREATE OR REPLACE VIEW guarded AS {FAILING}")
    ran = profile(shop, *flags)
    assert (ran.code, ran.statuses) == (3, {"visits": "profiled", "guarded": "failed"})
    assert "guarded" in ran.err
    assert snapshot.read_bytes() == before


def test_state_spares_an_unchanged_file_and_notices_a_restated_year():
    parquet("t.parquet")
    profile("t.parquet", "--state", "state")
    again = profile("t.parquet", "--state", "state").tables["t"]
    assert (again["status"], again["cost"]["scans"]) == ("unchanged", 0)
    parquet("t.parquet", f"FROM ({CLEAN}) WHERE year(d) <> 2016 OR id % 4 = 0")
    findings = profile("t.parquet", "--state", "state").tables["t"]["findings"]
    assert ("history_changed", 2016) in [(finding["kind"], finding["year"]) for finding in findings]


@pytest.mark.parametrize(("content", "cause"), [("{", "readable"), ('{"formatVersion": 99}', "newer")])
def test_a_snapshot_that_cannot_be_read_is_its_tables_error_and_stays(shop, content, cause):
    profile(shop, "--state", "state", "--exclude", "tmp*")
    [snapshot] = Path("state").glob("orders*.json")
    snapshot.write_text(content)
    ran = profile(shop, "--state", "state", "--exclude", "tmp*")
    assert (ran.code, ran.statuses) == (2, {"orders": "misconfigured", "visits": "unchanged"})
    assert cause in ran.err
    judged = command("judge", "--state", "state", "--json", "-")
    assert (judged.code, list(judged.tables)) == (2, ["visits"])
    assert snapshot.read_text() == content


def test_a_dry_run_scans_nothing_and_writes_neither_state_nor_exports():
    ran = profile(parquet("t.parquet"), "--dry-run", "--state", "state", "--csv", "out.csv")
    table = ran.tables["t"]
    assert (ran.code, table["status"], table["cost"]["scans"]) == (0, "planned", 0)
    assert table["dryRun"]["sql"]
    assert list(files_here()) == ["t.parquet"]


def test_judge_applies_other_thresholds_without_the_source():
    source = parquet("t.parquet", NULL_SPIKE)
    first = profile(source, "--state", "state").tables["t"]
    source.unlink()
    before = files_here()
    same = command("judge", "--state", "state", "--json", "-", "--fail-on", "info")
    assert same.code == 1
    assert [each["id"] for each in same.tables["t"]["findings"]] == [each["id"] for each in first["findings"]]
    assert files_here() == before
    saved("s.yaml", "thresholds: {missingShare: 0.9}")
    assert command("judge", "--state", "state", "-c", "s.yaml", "--json", "o.json", "--fail-on", "info").code == 0
    assert json.loads(Path("o.json").read_text())["tables"][0]["findings"] == []


def test_judge_shows_no_value_of_a_column_that_has_become_sensitive():
    source = parquet("t.parquet", "SELECT DATE '2020-01-01' AS d, 'Hush' AS who FROM range(5)")
    assert "Hush" in profile(source, "--state", "state").out
    ran = command("judge", "--state", "state", "--json", "-", "-c", saved("s.yaml", "sensitiveColumns: who"))
    assert (ran.code, ran.statuses) == (0, {"t": "unchanged"})
    assert "Hush" not in ran.out + ran.err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["profile"], "SOURCE"),
        (["profile", "t.parquet", "--jsn", "x"], "--json"),
        (["profile", "t.parquet", "--fail-on", "severe"], "critical"),
        (["profile", "t.parqet"], "The nearest is 't.parquet'"),
        (["profile", "*.parquet"], "--table"),
        (["profile", "t.parquet", "--exclude", "*"], "--exclude"),
        (["profile", "t.parquet", "--config", "none.yaml"], "none.yaml"),
        (["profile", "t.parquet", "--state", "t.parquet"], "Name a folder"),
        (["profile", "s3://bucket/t.parquet"], "local copy"),
        (["profile", "me:hunter2@host/db"], "scheme://"),
        (["judge", "--state", "nowhere"], "no snapshot"),
        (["doctor", "-c", "none.yaml"], "none.yaml"),
        (["init"], "OPENMETADATA_URL"),
        (["profil"], "profil"),
    ],
)
def test_bad_usage_is_one_line_and_exit_2(arguments, cause, monkeypatch):
    monkeypatch.delenv("OPENMETADATA_URL", raising=False)
    parquet("t.parquet", ONE_DATE)
    ran = command(*arguments)
    assert (ran.code, ran.out, ran.err.count("\n")) == (2, "", 1)
    assert cause in ran.err
    assert "hunter2" not in ran.err


def test_a_database_url_is_a_source(shop):
    assert profile(f"duckdb:///{shop}", "--table", "visits").tables["visits"]["rowCount"] == 1


def test_init_writes_settings_that_profile_accepts_and_overwrites_nothing(shop):
    database(shop, **{'"a: b$"': TWO_DATES, "codes": "SELECT 'x' AS code"})
    assert command("init", shop, "-o", "s.yaml").code == 0
    text = Path("s.yaml").read_text()
    assert '"codes": {} # No column is a date' in text
    ran = profile(shop, "--config", "s.yaml", "--dry-run")
    assert ran.tables["a: b$"]["yearColumnReason"] == "named by tables.a: b$.yearColumn"
    assert command("init", shop, "-o", "s.yaml").code == 2
    assert Path("s.yaml").read_text() == text
