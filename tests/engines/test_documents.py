"""Nested fields: each engine that reads them finds the same ones, with the same numbers and the same breaks."""

import json
from types import SimpleNamespace

import pytest

from tests.engines.engines import but_slow_on_spark, marked
from tests.engines.reference import column
from tests.judge.shop import ago
from tests.tables import TODAY
from year_profiler.engines import sql
from year_profiler.engines.engine import engine_named
from year_profiler.engines.spark import SparkWarehouse

READERS = ("duckdb", "snowflake", "bigquery", "zetasql", "postgres", "spark")
_DOCUMENT = f"""json_object(
    'size', if(d >= '{ago(10)}', to_json('large'), to_json(n % 4)), 'paid', n % 2 = 0, 'lines', range(n % 3),
    'ship to', json_object('weight', n % 8 + 0.5, 'mode', ['by "air": 1', 'sea\\'][n % 2 + 1]))"""
EVENTS = f"""
    SELECT d, n, {_DOCUMENT}::TEXT AS written
    FROM (SELECT n, DATE '{TODAY}' - (120 - n // 8)::INT AS d FROM range(960) r(n))"""
_AS_TEXT = "CASE WHEN n % 96 = 0 THEN '{\"cut' ELSE CONCAT('{\"rank\": ', n % 2, '}') END AS note"
_DUCKDB = (
    "written::JSON AS doc, {'level': n % 2} AS record, [n, n] AS items, TIME '10:00:00' + to_hours(n % 2) AS clock"
)
_IN_ITS_OWN_TYPES = {
    "duckdb": f"{_DUCKDB}, to_seconds(n % 2 * 90000) AS took",
    "bigquery": f"{_DUCKDB}, to_days(n::INT % 2) + to_hours(n % 2) AS took",
    "snowflake": _DUCKDB,
    "postgres": """written::JSONB AS doc, JSON_BUILD_OBJECT('level', n % 2) AS record, ARRAY[n, n] AS items,
        TIME '10:00:00' + n % 2 * INTERVAL '1 hour' AS clock, n % 2 * INTERVAL '1 day 1 hour' AS took""",
    "spark": """PARSE_JSON(written) AS doc, NAMED_STRUCT('level', n % 2) AS record, ARRAY(n, n) AS items,
        MAKE_TIME(10 + n % 2, 0, 0) AS clock, n % 2 * INTERVAL '1 1' DAY TO HOUR AS took""",
}
FIELDS = {
    "doc.size": ("integer", 880, 3),
    "doc.paid": ("boolean", 960, None),
    "doc.lines.length": ("integer", 960, 2),
    "doc.ship to.weight": ("float", 960, 7.5),
    "doc.ship to.mode": ("text", 960, None),
    "record.level": ("integer", 960, 1),
    "items.length": ("integer", 960, 2),
    "took.seconds": ("float", 960, 90_000),
    "note.rank": ("integer", 950, 1),
}
ODD_KEY = "it's \\ \"); --"
ODD_VALUES = [
    # A value, and what it gives as an integer, a number, a text, a boolean and a length.
    ("7", 7, 7, None, None, None),
    ("7.0", 7, 7, None, None, None),
    ("-2.5", None, -2.5, None, None, None),
    ("1234567890123456789", 1234567890123456789, 1234567890123456789.0, None, None, None),
    ("1e30", None, 1e30, None, None, None),
    ('"7"', None, None, "7", None, None),
    ('"true"', None, None, "true", None, None),
    ('"[1]"', None, None, "[1]", None, None),
    ("false", None, None, None, False, None),
    ("[]", None, None, None, None, 0),
    ('{"a": 1}', None, None, None, None, None),
    ("null", None, None, None, None, None),
]


def load(engine, table, query, outputs):
    """`outputs` are in the engine's own SQL, or in DuckDB's where that stands in for it."""
    if engine.warehouse.dialect.name in ("postgres", "spark"):
        engine.load("plain", query)
        engine.execute(f"DROP TABLE IF EXISTS {table}")
        engine.execute(f"CREATE TABLE {table} AS SELECT {outputs} FROM plain")
    else:
        engine.load(table, f"SELECT {outputs} FROM ({query})")


def read(engine, table, name, keys):
    """Each row's field as each type, and whether it is there."""
    documents, columns = engine.warehouse.dialect.documents, engine.warehouse.inspect(engine.path(table)).columns
    parent = next(each for each in columns if each.name == engine.stored(name))
    outputs = [documents.typed(parent, keys, each) for each in ("integer", "number", "text", "boolean", "length")]
    outputs += [sql.when(documents.is_present(parent, keys), 1, 0), sql.column(engine.stored("n"))]
    rows = engine.warehouse.run(sql.select(outputs, engine.warehouse.relation(engine.path(table))))
    return [tuple(row[:-1]) for row in sorted(rows, key=lambda row: row[-1])]


@pytest.mark.matrix
@pytest.mark.parametrize("engine", but_slow_on_spark(*READERS), indirect=True)
def test_fields_are_profiled_and_a_new_type_is_dated(engine):
    documents, name = engine.warehouse.dialect.documents, engine.warehouse.dialect.name
    load(engine, "events", EVENTS, f"d, {_AS_TEXT}, {_IN_ITS_OWN_TYPES[name]}")
    result = engine.profile("events")

    unread = {"took.seconds"} if name == "snowflake" else set() if documents.reads_text else {"note.rank"}
    fields = {c.name.lower(): (c.kind, c.all_years.values_count, c.all_years.max) for c in result.columns if c.parent}
    assert (fields, result.skips) == ({name: each for name, each in FIELDS.items() if name not in unread}, ())
    assert {each.value for each in column(result, "doc.ship to.mode").all_years.top_values} == {'by "air": 1', "sea\\"}
    (finding,) = result.findings
    assert (finding.columns[0].lower(), finding.first_day, engine.count(finding.sql)) == ("doc.size", ago(10), 80)
    assert column(result, "clock").all_years.max == "11:00:00"


@pytest.mark.parametrize("engine", marked(*READERS), indirect=True)
def test_a_field_of_another_type_is_null_and_a_key_stays_text(engine):
    documents, name = engine.warehouse.dialect.documents, engine.warehouse.dialect.name
    key = ODD_KEY.replace('"', "") if name == "spark" else ODD_KEY  # its paths can't hold both kinds of quote
    texts = [f"{{{json.dumps(key)}: {value}}}" for value, *_ in ODD_VALUES] + ["{}", "[1]", "3", None]
    rows = ", ".join(f"({n}, {sql.literal(text).sql('duckdb')})" for n, text in enumerate(texts))
    parsed = {"spark": "PARSE_JSON(written)"}.get(name, "written::JSON")
    more = ", written::JSONB AS packed" if name == "postgres" else ""
    outputs = f"n, {parsed} AS doc, CASE WHEN n = 12 THEN '{{oops' ELSE written END AS note{more}"
    load(engine, "odd", f"FROM (VALUES {rows}) v(n, written)", outputs)

    expected = [(*each[1:], int(each[0] != "null")) for each in ODD_VALUES] + [(*[None] * 5, 0)] * 4
    for parent in ("doc", *["note"] * documents.reads_text, *["packed"] * bool(more)):
        assert read(engine, "odd", parent, [key]) == expected, parent


@pytest.mark.postgres
@pytest.mark.parametrize("engine", ["postgres"], indirect=True)
def test_json_that_postgres_stores_but_cannot_take_apart_fails_nothing(engine):
    texts = ['"a\\u0000\\ud800 \\udc00"', '"\\\\u0000 \\ud83d\\ude00"', "1e999999"]
    rows = ", ".join(f"""({n}, '{{"k": {text}}}'::JSON)""" for n, text in enumerate(texts))
    engine.execute(f"DROP TABLE IF EXISTS odd; CREATE TABLE odd AS SELECT * FROM (VALUES {rows}) v(n, doc)")

    assert [row[:3] for row in read(engine, "odd", "doc", ["k"])] == [
        (None, None, "a? ?"),
        (None, None, "\\u0000 😀"),
        (None, None, None),
    ]


@pytest.mark.slow
@pytest.mark.spark
@pytest.mark.parametrize("engine", ["spark"], indirect=True)
def test_spark_reads_maps_and_months_and_a_text_of_many_escapes(engine):
    outputs = """MAP('rank', n % 2) AS tags, INTERVAL '1-1' YEAR TO MONTH AS term, INTERVAL '1.5' SECOND AS lag,
        NAMED_STRUCT('body', REPEAT('"', 20000)) AS record"""
    load(engine, "odd", "SELECT n FROM range(10) r(n)", outputs)
    result = engine.profile("odd", {"metrics": ["range"]}, year_column=None, guess_year_column=True)

    fields = {each.name: each.all_years.max for each in result.columns if each.parent}
    assert fields == {"tags.rank": 1, "term.seconds": 34_149_600, "lag.seconds": 1.5, "record.body": None}


@pytest.mark.parametrize("name", ["plain-postgres", "redshift", "mysql8", "sqlite", "trino", "mssql", "oracle"])
def test_other_engines_say_that_they_cannot_see_fields(name):
    assert "fields" in engine_named(name).blind_spots


def test_spark_sees_fields_from_version_4_on():
    engines = [SparkWarehouse(SimpleNamespace(version=version)).engine for version in ("3.5.1", "4.0.0")]
    assert ["fields" in engine_named(each.dialect.engine_name).blind_spots for each in engines] == [True, False]
