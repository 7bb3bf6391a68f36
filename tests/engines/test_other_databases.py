"""Oracle, SQL Server, Redshift, Trino and Athena: every kind of statement and query of ours passes their rules."""

from contextlib import closing
from types import SimpleNamespace

import pytest
from sqlalchemy import VARBINARY, make_url
from sqlalchemy.dialects import postgresql
from sqlalchemy.engine.default import DefaultDialect

from tests.engines.reference import column
from tests.engines.refusals import refusals
from tests.engines.strict_standin import SYSTEMS, Strict
from tests.judge.shop import ago, changed, shop
from tests.tables import by_year
from year_profiler.engines.connect import from_engine
from year_profiler.measure.evidence import EvidenceWriter, origin_of
from year_profiler.records.evidence import Evidence
from year_profiler.records.expectations import Check
from year_profiler.records.job import Sample

EVERY_TYPE = by_year(
    """(i * 9000000 % 2000000000)::INT AS large, (i / 4)::DECIMAL(12, 2) AS price, (i / 8)::DOUBLE AS weight,
    ['größer', ' ', 'n/a'][i % 3 + 1] AS status, i % 2 = 0 AS flag, 'word' AS essay, 'ab'::BLOB AS raw,
    make_timestamp(y::INT, 3, 1, 5, 0, 0) AS seen, make_timestamp(y::INT, 3, 1, 5, 0, 0)::TIMESTAMPTZ AS zoned""",
    counts=(120,) * 3,
    first=2023,
)


@pytest.fixture(params=SYSTEMS)
def strict(request):
    with closing(Strict(request.param)) as engine:
        yield engine


@pytest.mark.matrix
def test_every_type_is_measured_and_every_sort_of_evidence_runs(strict):
    strict.load("typed", EVERY_TYPE)
    plan, run = strict.plan("typed"), strict.profile("typed", {"asOf": "2025-12-31", "maxYears": 2})

    assert (run.row_count, [skip for skip in run.skips if skip.reason in ("query_failed", "not_learned")]) == (240, [])
    assert column(run, "large").all_years.sum == 2 * sum(i * 9_000_000 for i in range(120))
    assert [column(run, name).all_years.values_count for name in ("seen", "zoned", "essay", "raw")] == [240] * 4

    writer = EvidenceWriter(origin_of(plan, run.year_column), plan.dialect, run)
    status, price, seen = (column(run, name).name for name in ("status", "price", "seen"))
    in_order = Check(name="", kind="order", columns=(seen,), sentence="", claim="", holds="seen >= zoned")
    rows_behind = [
        (Evidence("rows_by_period"), 36),
        (Evidence("rows_by_day", days=(run.as_of.replace(day=20), run.as_of)), 8),
        (Evidence("undated"), 0),
        (Evidence("repeats", ((2023, 2025),), column=status), 6),
        (Evidence("among", column=status, values=("größer",)), 120),
        (Evidence("among", column=seen, values=("2024-03-01 05:00:00",)), 120),
        (Evidence("stand_in", column=status), 120),
        (Evidence("above", column=status, values=(3,)), 120),
        (Evidence("zero", column=price), 3),
        (Evidence("implausible", column=seen), 0),
        (Evidence("breaks", column=seen, check=in_order), 0),
        (Evidence("null", column=column(run, "essay").name), 0),
    ]
    assert [(each, strict.count(writer.query(each))) for each, _ in rows_behind] == rows_behind


def test_a_finding_gets_its_segment_and_its_query_runs(strict):
    rows = f"SELECT d, order_id, channel, amount::DOUBLE AS amount, order_id % 2 = 0 AS paid FROM ({shop(130, 40)})"
    strict.load("shop", changed(rows, "amount", "NULL", f"d >= '{ago(30)}' AND channel = 'web'"))
    result = strict.profile("shop")

    (finding,) = result.findings
    assert (finding.kind, finding.first_day, finding.segment.values) == ("null_spike", ago(30), ("web",))
    assert strict.count(finding.sql) == finding.rows_affected


@pytest.mark.matrix
def test_a_number_refers_to_a_text_and_a_binary_key_is_compared_whole(strict):
    strict.load("tills", "SELECT range::TEXT AS till, ('k' || range)::BLOB AS seal FROM range(3)")
    strict.load("lines", "SELECT range % 4 AS till, ('k' || range % 6)::BLOB AS seal FROM range(12)")
    strict.retype("seal", VARBINARY())
    rules = [{"name": name, "references": {"columns": [name], "table": "tills"}} for name in ("till", "seal")]
    settings = {"metrics": [], "guessYearColumn": True, "tables": {"lines": {"expect": rules}}}
    result = strict.profile("lines", settings, year_column=None, beside=["tills"])

    assert {each.name: each.share for each in result.expectations} == {"till": 0.75, "seal": 0.5}
    assert sorted(strict.count(each.sql) for each in result.findings) == [3, 6]


def test_the_size_guard_holds_and_a_sample_is_drawn(strict):
    strict.load("many", by_year("i AS x", counts=(365,) * 3, first=2023))
    guarded = strict.profile("many", {"maxRows": 800, "metrics": ["range"]})
    assert (guarded.row_count, column(guarded, "x").all_years.rows) == (1095, 730)
    assert strict.profile("many", {"metrics": []}, sample=Sample(percent=50)).row_count == pytest.approx(1095, rel=0.3)


@pytest.mark.matrix
@pytest.mark.parametrize("day", ["epoch_ms(d)", "strftime(d, '%Y-%m-%d')", "strftime(d, '%a %b %d 10:00:00 UTC %Y')"])
def test_years_are_read_from_numbers_and_texts(strict, day):
    strict.load("dated", f"SELECT {day} AS created_at FROM ({by_year(counts=(5, 7), first=2023)})")
    result = strict.profile("dated", {"asOf": "2024-12-31", "metrics": []}, year_column="created_at")
    assert [(year.year, year.row_count) for year in result.years] == [(2023, 5), (2024, 7)]


@pytest.mark.parametrize(
    ("system", "text"),
    [
        ("oracle", """SELECT 1 FROM t WHERE d < CAST('2020-01-01' AS DATE)"""),
        ("oracle", "SELECT EXTRACT(HOUR FROM d) FROM t"),
        ("oracle", "SELECT 1"),
        ("oracle", "SELECT COUNT(c0) FROM (SELECT essay AS c0 FROM t)"),
        ("oracle", "SELECT d FROM t GROUP BY 1"),
        ("tsql", "SELECT d FROM t GROUP BY 1"),
        ("tsql", "SELECT SUM(c0) FROM (SELECT n AS c0 FROM t) AS q"),
        ("tsql", "SELECT SUBSTR(s, 1, 2) FROM t"),
        ("tsql", "SELECT 'ł'"),
        ("tsql", "SELECT 1 FROM t GROUP BY CAST(1 AS INT)"),
        ("tsql", "SELECT n > 1 FROM t"),
        ("trino", "SELECT 1 FROM t WHERE d > '2020-01-01'"),
        ("redshift", "SELECT SUBSTR(s, 1, 2) FROM t"),
        ("redshift", "SELECT CAST(flag AS VARCHAR(MAX)) FROM t"),
        ("athena", "SELECT ISFINITE(d) FROM t"),
    ],
)
def test_the_rules_refuse_what_these_systems_do(system, text):
    assert len(refusals(text, system, {"essay": "CLOB", "n": "INTEGER", "flag": "BOOLEAN", "d": "DATE"})) == 1


@pytest.mark.parametrize(
    ("name", "base", "written_as"),
    [
        ("teradatasql", DefaultDialect, "teradata"),
        ("cockroachdb", postgresql.dialect, "postgres"),
        ("x", DefaultDialect, ""),
    ],
)
def test_another_database_is_written_to_in_the_nearest_dialect(name, base, written_as):
    dialect = type("Dialect", (base,), {"name": name})()
    pool = SimpleNamespace(dialect=dialect, url=make_url(f"{name}://"), connect=lambda: None)
    assert from_engine(pool).dialect.name == written_as
