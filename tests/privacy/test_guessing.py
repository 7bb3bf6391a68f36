"""With no settings, personal data reaches no output and no state, and the run says what it took for personal."""

import json
import re
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import duckdb
import pytest

from tests.cli.command import command, database, files_here, profile, saved
from tests.report.samples import page_data
from tests.tables import Table, by_year
from year_profiler.pipeline.cache import KeptParts
from year_profiler.records.packed_parts import pack
from year_profiler.records.parts import Parts

STAFF = by_year(
    """'canary' || i % 40 || '@corp.example' AS email, '+1 415 555 ' || (7000 + i % 30) AS phone,
    4111111100000000 + i * 7919 AS card_number, 7770000 + i AS salary, ['WHITE', 'BLACK', 'ASIAN'][1 + i % 3] AS race,
    if(race = 'BLACK' AND y = 2018 AND i > 200, NULL, hash(i) % 40) AS hours,
    'canary' || i % 9 || '@home.example' AS field_9, ['Leeds', 'York'][1 + i // 7 % 2] AS town""",
    counts=(800,) * 4,
)
SECRETS = rb"canary|415 555|41111111|\b777\d{4}\b|BLACK"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("year_profiler.pipeline.passes.LEAST_COMPARED_ROWS", 1000)


def guessed(result):
    return {column.name: column.guess.why for column in result.columns if column.guess}


def test_a_staff_file_leaks_nothing_and_the_run_says_what_it_hid():
    duckdb.sql(STAFF).write_csv("staff.csv")
    outputs = [f"--{kind}=out/all.{kind}" for kind in ("json", "csv", "html", "dbt")]
    ran = command("profile", "staff.csv", "--state", "out/state", *outputs)
    written = {name: content for name, content in files_here().items() if name.startswith("out")}
    written |= {"terminal": ran.out.encode(), "page": json.dumps(page_data(Path("out/all.html").read_text())).encode()}
    assert [name for name, content in written.items() if re.search(SECRETS, content)] == []
    (staff,) = json.loads(written["out/all.json"])["tables"]
    assert b"Leeds" in written["out/all.json"]
    assert [(each["columns"], each["segment"]) for each in staff["findings"]] == [(["hours"], None)]
    told = [skip["column"] for skip in staff["skips"] if skip["reason"] == "looks_personal"]
    assert told == ["email", "phone", "card_number", "salary", "race", "field_9"]
    assert "staff.field_9: It is treated as sensitive, since its values look like e-mail" in " ".join(ran.out.split())


def test_the_stored_days_hold_no_size_and_no_text():
    table = Table(STAFF)
    table.profile()
    days = KeptParts(table.snapshot).days.columns
    assert (list(days["salary"].metrics), list(days["field_9"].listed)) == (["values_count"], ["a9@a.a"])
    assert "log_sum" in days["hours"].metrics


@pytest.mark.matrix
@pytest.mark.parametrize(
    ("value", "what"),
    [
        ("'Ann.' || id || '@corp.example'", "e-mail"),
        ("if(i % 9 = 0, 'ask bob@corp.example', 'note ' || i % 3)", "e-mail"),
        ("'+44 20 7946 ' || (1000 + i % 20)", "phone"),
        ("'(415) 555-' || (1000 + y % 9 * 1000 + i)", "phone"),
        ("'030 1234' || (100 + i % 20)", "phone"),
        ("'987-65-' || (1000 + y % 9 * 1000 + i)", "identity"),
        ("5500000000000000 + id", "card"),
        ("if(i = 7, 4111111111111111, i)", "card"),
        ("(4000000000000000 + i % 20)::TEXT", "card"),
        ("'4111 1111 ' || y || ' ' || (1000 + i)", "card"),
        ("['DE89370400440532013000', 'GB82 WEST 1234 5698 7654 32'][1 + i % 2]", "account"),
        ("'192.168.0.' || i % 20", "network"),
        ("'1.2.3.' || i % 20", None),
        ("'logo' || i % 9 || '@2x.png'", None),
        ("'+40.712776' || i % 20", None),
        ("epoch_us(d) + i", None),
        ("(hash(id) % 9000000000000000 + 1000000000000000)::BIGINT", None),
        ("4006381333000 + i % 20", None),
        ("'2019-03-' || (10 + i % 9)", None),
        ("['San Jose', 'New York'][1 + i % 2]", None),
        ("19.99 + i % 20", None),
    ],
)
def test_values_tell_whatever_the_column_is_called(value, what):
    found = guessed(Table(by_year(f"{value} AS field_9", counts=(300,) * 2)).profile())
    assert what in found["field_9"] if what else found == {}


def test_a_name_that_is_a_hint_needs_its_values_to_agree():
    people = "['Ann Lee', 'M Dean'][1 + i % 2] AS cashier, 9876500000 + i AS mobile"
    things = "['ODBC', 'jdbc'][1 + i % 2] AS driver, i AS cell"
    assert list(guessed(Table(by_year(f"{people}, {things}", counts=(300,) * 2)).profile())) == ["cashier", "mobile"]


def test_what_values_showed_is_remembered_and_costs_no_further_scan():
    database("w.duckdb", staff=STAFF)
    first, second = (profile("w.duckdb", "--state", "state").tables["staff"] for _ in range(2))
    assert (second["status"], second["cost"]["scans"]) == ("unchanged", 0)
    assert (second["columns"], second["skips"]) == (first["columns"], first["skips"])


def test_a_sensitive_columns_values_never_leave_the_warehouse():
    table, answers = Table(STAFF), []
    run = table.warehouse.run
    table.warehouse.run = lambda *query, **options: answers.append(run(*query, **options)) or answers[-1]
    table.profile({"sensitiveColumns": ["field_9"]})
    assert (re.findall("canary|415 555|BLACK", str(answers)), "Leeds" in str(answers)) == ([], True)


def test_not_sensitive_lifts_a_guess_and_nothing_else():
    table = Table(STAFF)
    table.profile()
    settings = {"notSensitive": ["race", "field_9", "salary"], "sensitiveColumns": ["salary"]}
    result = table.profile(settings | {"tables": {"t": {"notSensitive": "p*"}}}, sensitive_columns=("email",))
    assert [column.name for column in result.columns if column.sensitive] == ["email", "card_number", "salary"]
    assert result.findings[0].segment.values == ("BLACK",)
    assert guessed(table.profile({"notSensitive": "*"})) == {}


@pytest.mark.parametrize("key", ["sensitiveColumns", "notSensitive"])
@pytest.mark.parametrize("entry", ["*wage*", "staff.x*", "hr_*.town"])
def test_an_entry_that_fits_nothing_is_told(key, entry):
    config = saved("settings.yaml", json.dumps({key: [entry, "to*"]}))
    (warning,) = profile(database("w.duckdb", staff=STAFF), "-c", config, "--dry-run").result["warnings"]
    assert warning.startswith(f"{key}: there is no ")


def test_a_database_error_that_quotes_personal_data_is_withheld():
    table = Table(by_year("'canary@corp.example' AS x", counts=(50,)))
    table.db.execute("ALTER TABLE t RENAME TO raw; CREATE VIEW t AS SELECT d, x::INT AS number FROM raw")
    result = table.profile()
    assert ([skip.reason for skip in result.skips], "canary" in result.to_json()) == (["query_failed"], False)


NOTES = "CASE WHEN i % 100 = 1 THEN 'rare ' || y || i % 200 WHEN i = 2 THEN 'yearly' ELSE 'usual' || i % 3 END AS note"


@pytest.mark.parametrize("settings", [{}, {"sample": {"percent": 50}}], ids=["whole", "sampled"])
def test_a_text_that_few_rows_hold_is_withheld(settings):
    table = Table(by_year(NOTES, counts=(400,) * 6))
    result = table.profile(settings)
    stored = table.snapshot.to_json().encode() + table.snapshot.cache()
    assert ("rare 20" in result.to_json(), b"rare 20" in stored, "usual1" in result.to_json()) == (False, False, True)
    if not settings:
        first = result.column("note").years[0]
        assert (first.top_values[-1].value, first.withheld_count, first.distinct_count) == ("yearly", 4, 6)


def test_a_run_on_the_changed_months_withholds_and_counts_as_a_fresh_one():
    table = Table(by_year(f"{NOTES}, 7770000 + hash(y, i) % 9000 AS salary", counts=(400,) * 4))
    assert "yearly" not in table.profile().to_json()
    table.db.execute(
        "INSERT INTO t VALUES ('2018-12-31', 1, 'yearly', 7770000), ('2018-12-31', 2, 'rare 20151', 7770001)"
    )
    later = table.profile()
    assert any("2018-12-01" in statement for statement in table.sent)
    table.snapshot = None
    fresh = table.profile()
    assert "yearly" in later.to_json()
    assert later.column("note") == fresh.column("note")
    assert later.column("salary").years == fresh.column("salary").years
    assert later.findings == fresh.findings


def test_a_column_that_only_its_values_give_away_is_counted_by_months_as_by_a_fresh_run():
    table = Table(STAFF)
    for day in range(3):
        table.db.execute(f"INSERT INTO t SELECT * REPLACE (d + {day} + 1 AS d) FROM t WHERE d = '2018-12-31'")
        later = table.profile()
        assert not re.search(SECRETS, table.snapshot.cache())
    assert any("2019-01-01" in statement for statement in table.sent)
    table.snapshot = None
    assert [each.years for each in later.columns] == [each.years for each in table.profile().columns]


def test_the_cache_of_a_large_table_is_the_same_whichever_few_values_a_sensitive_column_has(monkeypatch):
    def second_run(races):
        table = Table(by_year(f"{races}[1 + i % 3] AS race, 'canary' || i || '@corp.example' AS email", (800,) * 4))
        table.profile()
        table.db.execute("INSERT INTO t SELECT * REPLACE (d + 1 AS d) FROM t WHERE d = '2018-12-31'")
        race = table.profile().column("race")
        parts = KeptParts(table.snapshot).parts
        assert ([year.distinct_count for year in race.years], parts.is_sketched) == ([3, 3, 3, 3, 2], True)
        assert any("2019-01-01" in statement for statement in table.sent)
        kept = parts.columns["race"]
        counts = {  # the engine gives their days in any order
            name: sorted(zip(each.steps, each.rows, (each.labels[place] for place in each.which), strict=True))
            for name, each in kept.counts.items()
        }
        return counts, pack(Parts(columns={"race": replace(kept, counts={})}))

    monkeypatch.setattr("year_profiler.measure.tally.EXACT_ROWS", 1000)
    assert second_run(["WHITE", "BLACK", "ASIAN"]) == second_run(["GREEN", "BROWN", "OTHER"])


def test_a_stray_text_among_dates_is_no_end_of_their_range():
    with closing(sqlite3.connect("w.sqlite")) as db, db:
        db.execute("CREATE TABLE t (sold_on DATE, paid DATE)")
        rows = [("2020-01-01", "2021-05-05"), ("2020-01-02", "ask Ann Canary")]
        db.executemany("INSERT INTO t VALUES (?, ?)", rows)
    result = profile("w.sqlite").out
    assert ("Canary" in result, '"2021-05-05"' in result) == (False, True)


@pytest.mark.parametrize(("settings", "greatest"), [("sendValues: false", 40), ("notSensitive: staff.salary", 98765)])
def test_a_personal_number_that_a_stray_separator_pushes_into_the_next_column_is_not_shown(settings, greatest):
    rows = [f"2020-01-{day},Sales,98765,40" for day in range(10, 30)]
    lines = ["day,team,salary,hours", *rows, "2020-01-30,Sales,East,98765,40", "2020-01-31,Sales", *rows]
    ran = profile(saved("staff.csv", "\n".join(lines)), "--config", saved("settings.yaml", settings))
    columns = {column["name"]: column["allYears"] for column in ran.tables["staff"]["columns"]}
    assert (columns["hours"]["max"], columns["team"]["nullCount"]) == (greatest, 0)


def test_a_table_whose_only_date_is_personal_says_so():
    table = Table("SELECT DATE '1961-03-04' + i::INT AS date_of_birth FROM range(900) r(i)")
    result = table.profile(year_column=None, guess_year_column=True)
    assert (result.year_column, "as in date_of_birth, are sensitive" in result.year_column_reason) == (None, True)
    assert "1961" not in result.to_json()
    assert table.profile(year_column="date_of_birth").status == "profiled"
