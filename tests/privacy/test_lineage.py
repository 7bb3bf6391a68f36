"""What is made from a sensitive column is sensitive, under any name."""

import json

import duckdb
import pytest

from tests.cli.command import database, profile, saved
from tests.tables import Table, by_year
from year_profiler.schema_changes.query_lineage import UNTRACED
from year_profiler.schema_changes.view_lineage import Views

STAFF = by_year("'canary' || i % 7 AS grade, 'plain' || i % 3 AS team, ['canary' || i % 2] AS tags", counts=(100,))
VIEWS = {
    "SELECT * FROM staff": "grade tags tags.length",
    "SELECT d, upper(grade) AS band, team FROM staff": "band",
    "SELECT d, team AS grade, s.grade AS team FROM staff s": "team",
    "SELECT d, lower(grade), team FROM staff": "lower(grade)",
    "SELECT d, grade AS a, a || '!' AS b FROM staff": "a b",
    "SELECT d, count(DISTINCT grade) AS n, max(grade) AS top, team FROM staff GROUP BY ALL": "top",
    "SELECT d, team FROM staff WHERE grade > '' AND EXISTS (SELECT * FROM staff)": "",
    "SELECT d, (SELECT min(grade) FROM staff) AS least, team FROM staff": "least",
    "WITH c(x, y, z) AS (SELECT d, grade, team FROM staff) SELECT x AS d, y, z FROM c": "y",
    "SELECT d, team AS a, team AS b FROM staff UNION ALL SELECT d, team, grade FROM staff": "b",
    "SELECT * FROM staff UNION ALL SELECT * FROM staff": "grade tags tags.length",
    "SELECT d, team AS a FROM staff UNION ALL BY NAME SELECT grade AS b, d FROM staff": "b",
    "SELECT * EXCLUDE (grade, tags) REPLACE (grade AS team) FROM staff": "team",
    "SELECT * EXCLUDE (tags) RENAME (grade AS band) FROM staff": "band",
    "SELECT d, to_json(s)::TEXT AS whole, team FROM staff s": (
        "whole whole.d whole.grade whole.id whole.tags.length whole.team"
    ),
    "SELECT d, #3 AS third FROM staff": "third",
    "SELECT d, COLUMNS('gr.*') FROM staff": "grade",
    "SELECT d, tag, team FROM staff, unnest(tags) u(tag)": "tag",
    "SELECT d, packed.g AS g FROM (SELECT d, {'g': grade} AS packed FROM staff)": "g",
    "SELECT a.d, b.* EXCLUDE (d, id, tags), a.grade FROM staff a JOIN staff b USING (id)": "grade grade_1",
    "WITH RECURSIVE r(d, x) AS (SELECT d, grade FROM staff UNION SELECT d, x FROM r) FROM r": "x",
}


def run(tmp_path, statements, *flags, **settings):
    file = database(tmp_path / "w.duckdb", staff=STAFF)
    with duckdb.connect(str(file)) as db:
        db.execute(statements)
    settings = {"sensitiveColumns": ["staff.grade", "staff.tags"]} | settings
    return profile(file, "-c", saved(tmp_path / "settings.yaml", json.dumps(settings)), *flags)


def hidden(table):
    return " ".join(column["name"] for column in table["columns"] if column["sensitive"])


def test_each_way_through_a_view(tmp_path):
    ran = run(tmp_path, ";".join(f"CREATE VIEW v{n} AS {query}" for n, query in enumerate(VIEWS)))
    assert {query: hidden(ran.tables[f"v{n}"]) for n, query in enumerate(VIEWS)} == VIEWS
    assert (set(ran.statuses.values()), "canary" in ran.out.lower(), "plain" in ran.out) == ({"profiled"}, False, True)


def test_through_views_on_views_when_only_the_last_is_profiled(tmp_path):
    views = ["CREATE SCHEMA mart; CREATE VIEW mart.v0 (d, c0, team) AS SELECT d, grade, team FROM staff"]
    views += [f"CREATE VIEW mart.v{n + 1} AS SELECT d, c{n} AS c{n + 1}, team FROM mart.v{n}" for n in range(5)]
    views += ["CREATE VIEW last (d, id, band, team) AS SELECT * FROM (SELECT d, 1, c5, team FROM mart.v5)"]
    last = run(tmp_path, ";".join(views), "--table", "last", sensitiveColumns=["staff.grade", "v2.team"]).tables["last"]
    assert hidden(last) == "band team"
    assert "it is made from staff.grade, which is sensitive" in last["skips"][0]["detail"]


def test_columns_that_are_renamed_by_their_place(tmp_path):
    ran = run(tmp_path, "CREATE VIEW v (d, id, band, team, tags) AS SELECT * FROM staff", "--table", "v")
    assert hidden(ran.tables["v"]) == "band tags tags.length"


def test_a_guess_is_followed_too_and_only_a_plain_name_lifts_what_was_declared(tmp_path):
    statements = """ALTER TABLE staff ADD email TEXT; ALTER TABLE staff ADD field_9 TEXT DEFAULT 'ann@corp.example';
        CREATE VIEW v AS SELECT d, left(email, 3) AS a, left(field_9, 3) AS b, grade AS c FROM staff"""
    for exempt, expected in (([], "a b c"), (["*"], "c"), (["v.c", "staff.email"], "b")):
        (tmp_path / "w.duckdb").unlink(missing_ok=True)
        assert hidden(run(tmp_path, statements, notSensitive=exempt).tables["v"]) == expected


def test_each_database_in_a_folder_has_views_of_its_own(tmp_path):
    (tmp_path / "data").mkdir()
    for name, column in (("a", "team"), ("b", "grade")):
        with duckdb.connect(str(database(tmp_path / "data" / f"{name}.duckdb", staff=STAFF))) as db:
            db.execute(f"CREATE VIEW v AS SELECT d, {column} AS x FROM staff")
    tables = profile(tmp_path / "data", "-c", saved(tmp_path / "s.yaml", "sensitiveColumns: [b.staff.grade]")).tables
    assert {name: hidden(table) for name, table in tables.items()} == {
        "a.staff": "",
        "a.v": "",
        "b.staff": "grade",
        "b.v": "x",
    }


@pytest.mark.parametrize(("settings", "expected"), [({}, []), ({"sensitiveColumns": ["raw.grade"]}, ["band", "team"])])
def test_a_view_that_hides_its_sql_is_sensitive_if_any_column_is_listed(settings, expected):
    table = Table(STAFF)
    table.db.execute("ALTER TABLE t RENAME TO raw; CREATE VIEW t AS SELECT d, grade AS band, team FROM raw")
    table.warehouse.view_definitions = lambda: {("t",): ""}
    assert [column.name for column in table.profile(settings).columns if column.sensitive] == expected


@pytest.mark.parametrize(
    ("query", "origins"),
    [
        ("select object_construct(*) as x from staff", {("staff", "", True)}),
        ("select $2 as x from staff", {("staff", "", True)}),
        ("select f.value as x from staff, lateral flatten(input => tags) f", {("staff", "tags", False)}),
        ("select payload:mail::text as x from other.staff", {("staff", "payload", False)}),
        ("select x from staff unpivot (x for which in (grade, team))", {("staff", "grade", False)}),
        ("select ??? x !! from staff", {UNTRACED}),
    ],
)
def test_snowflakes_own_ways(query, origins):
    relation = Views({("DB", "S", "V"): f"create view v as {query}"}, "snowflake").relation(("DB", "S", "V"))
    assert {(table[-1] if table else (), *rest) for table, *rest in relation.origins("x")} >= origins
