"""What must hold on every engine, for ordinary tables."""

import pytest

from tests.engines.reference import Reference, cells, column
from tests.tables import by_year, flags
from year_profiler.engines import sql
from year_profiler.errors import QueryAbortedError, QueryError
from year_profiler.measure import probe, tally
from year_profiler.records.job import RowFilter, Sample

_MIXED = """
    (hash(y, i) % 7)::BIGINT - 3 AS few,
    (hash(i, y) % 2500)::BIGINT + (y - 2015) * 300 AS many,
    if(i % 9 = 0, NULL, (hash(y, i, 1) % 90000) / 100)::DECIMAL(12, 2) AS price,
    ((hash(y, i, 2) % 4000) / 8)::DOUBLE AS weight,
    ['open', 'Open', 'größer', '', '  ', 'it''s \\ 100%', NULL][(hash(y, i, 3) % 7)::INT + 1] AS status,
    'AB-' || y || '-' || i AS code,
    i % 3 = 0 AS flag,
    make_timestamp(y::INT, 3, 1, 0, 0, 0) + to_minutes(i % 400) AS seen"""
MIXED = f"""FROM ({by_year(_MIXED, counts=(4000, 300, 4000))})
            UNION ALL SELECT * REPLACE (NULL AS d, -id AS id, 'Z' || code AS code)
            FROM ({by_year(_MIXED, counts=(20,))})"""
SIMPLE = by_year("(i % 4)::BIGINT AS a, 'k' || i % 5 AS b, (i % 90)::BIGINT AS c", counts=(600,) * 3)


def most_scans(result):
    """Three measure the table, and two more may challenge the findings that have days."""
    return 3 + 2 * any(finding.first_day and finding.kind != "stale" for finding in result.findings)


def test_every_number_is_that_of_an_independent_query(engine):
    query = f"FROM ({MIXED}) UNION ALL FROM ({MIXED}) WHERE id BETWEEN 2016000000 AND 2016000009"
    engine.load("mixed", query)
    result = engine.profile("mixed")

    has_lists = "lists" not in engine.lacks
    Reference(query).check(result, has_lists=has_lists)
    assert result.undated_rows == 20
    assert not any(set(cell.estimated) - {"shapes"} for each in result.columns for cell in cells(each).values())
    assert result.years[0].months[:2] == (340, 307)
    assert engine.scans("mixed") == result.cost.scans <= most_scans(result)
    assert engine.samples() == result.cost.samples == 1 + has_lists  # the second asks which code a null goes with
    if "copies" not in engine.lacks:
        assert [year.duplicate_rows for year in result.years] == [0, 10, 0]
    if has_lists:
        assert [(shape.value, shape.count) for shape in column(result, "code").years[0].shapes] == [("A-9-9", 4000)]


@pytest.mark.slow
def test_a_large_table_has_exact_keys_and_marked_estimates_that_repeat(engine, monkeypatch):
    monkeypatch.setattr(tally, "EXACT_ROWS", 1000)
    monkeypatch.setattr(probe, "PROBE_ROWS", 1500)
    query = f"FROM ({MIXED}) UNION ALL FROM ({MIXED}) WHERE id BETWEEN 2017000000 AND 2017000399"
    engine.load("large", query)
    result, reference = engine.profile("large"), Reference(query)

    reference.check(result, has_lists="lists" not in engine.lacks)
    # The keys take two scans of their own, and copies one. Where blocks are cheap, a peek comes first.
    assert engine.scans("large") <= most_scans(result) + 3 + engine.warehouse.dialect.samples_blocks_cheaply
    for key in ("id", "code"):
        assert [year.duplicate_count for year in column(result, key).years] == [0, 0, 400]
    for name in ("many", "price", "weight"):
        found = {year: cell.distinct_count for year, cell in cells(column(result, name)).items()}
        assert found == pytest.approx(reference.by_year("count(DISTINCT x)", name), rel=0.3)
    if "lists" not in engine.lacks:
        many = column(result, "many")
        assert all("median" in cell.estimated for cell in cells(many).values())
        assert many.all_years.median == pytest.approx(reference.by_year("median(x)", "many")[None], rel=0.1)
        assert [year.duplicate_rows for year in result.years] == [0, 0, 400]
        assert [year.estimated for year in result.years] == [(), (), ()]
    if engine.warehouse.dialect.samples_blocks_cheaply:  # the others probe at random
        assert engine.profile("large").columns == result.columns


@pytest.mark.slow
def test_a_hundred_columns_take_three_scans(engine):
    kinds = ("(i % {n})::BIGINT", "'v' || i % {n}", "(i / {n})::DOUBLE", "DATE '2020-01-01' + (i % {n})::INT")
    outputs = ", ".join(f"{kinds[n % 4].format(n=n)} AS c{n}" for n in range(2, 100))
    engine.load("hundred", by_year(outputs, counts=(120, 120)))
    result = engine.profile("hundred")

    assert (len(result.columns), result.status) == (100, "profiled")
    assert [column(result, f"c{n}").all_years.distinct_count for n in range(96, 100)] == [96, 97, 120, 99]
    assert engine.scans("hundred") == result.cost.scans <= most_scans(result)


def _failing(engine, monkeypatch, word, fail):
    quoted = engine.warehouse.dialect.render(sql.column(engine.stored(word)))

    def failing(fetch):
        return lambda text: fail(fetch, text, quoted) if quoted in text else fetch(text)

    for name in ("_fetch", "_fetch_columns"):
        monkeypatch.setattr(engine.warehouse, name, failing(getattr(engine.warehouse, name)))


def test_a_column_that_the_engine_refuses_costs_only_itself(engine, monkeypatch):
    engine.load("simple", SIMPLE)
    _failing(engine, monkeypatch, "b", lambda fetch, text, quoted: fetch(text.replace(quoted, "no_such_column")))
    result = engine.profile("simple", {"metrics": ["distinct"], "tables": {"simple": {"excludeColumns": ["d", "id"]}}})

    assert [(skip.column, skip.reason) for skip in result.skips if skip.column] == [
        (engine.stored("b"), "query_failed")
    ]
    assert "no_such_column" in result.skips[0].detail.lower()
    assert column(result, "b").all_years is None
    assert [column(result, name).all_years.distinct_count for name in "ac"] == [4, 90]


def test_a_timeout_is_not_retried_column_by_column(engine, monkeypatch):
    def time_out(*_):
        raise QueryAbortedError("Out of time.")

    engine.load("simple", SIMPLE)
    _failing(engine, monkeypatch, "b", time_out)
    result = engine.profile("simple")

    assert (result.status, result.skips[0].detail, engine.scans("simple")) == ("failed", "Out of time.", 1)
    assert engine.samples() == 1


def test_a_missing_table_fails_without_a_scan(engine):
    result = engine.profile("absent")

    assert (result.status, result.skips[0].reason, result.cost.scans) == ("failed", "query_failed", 0)
    assert "absent" in result.skips[0].detail.lower()
    with pytest.raises(QueryError):
        engine.count(f"SELECT * FROM {engine.quoted('absent')}")


@pytest.mark.matrix
@pytest.mark.parametrize("sample", [Sample(percent=50), Sample(rows=4000)], ids=["percent", "rows"])
def test_counts_from_a_sample_are_scaled_and_marked(engine, sample):
    engine.load("sampled", by_year("if(i % 4 = 0, NULL, i % 9)::BIGINT AS x", counts=(4000, 4000)))
    result = engine.profile("sampled", sample=sample)

    total = column(result, "x").all_years
    assert (result.sample_percent, result.estimated) == (50, ("rowCount",))
    assert result.row_count == pytest.approx(8000, rel=0.1)
    assert total.null_proportion == pytest.approx(0.25, abs=0.05)
    assert {"nullCount", "distinctCount"} <= set(total.estimated)
    assert total.duplicate_count is None


def test_filters_and_a_window_of_years_narrow_the_rows(engine):
    engine.load("simple", SIMPLE)
    filters = (RowFilter(column="b", values=("k1", "k'2", "k3")), RowFilter(column="c", low=10, high=49))
    result = engine.profile("simple", {"maxYears": 11}, filters=filters)

    kept = f"FROM ({SIMPLE}) WHERE b IN ('k1', 'k3') AND c BETWEEN 10 AND 49 AND d >= '2016-01-01'"
    Reference(kept).check(result, has_lists="lists" not in engine.lacks)


def test_a_users_query_stands_in_for_the_table(engine):
    engine.load("simple", SIMPLE)
    has_own_columns = "queries" not in engine.lacks
    outputs = "d, a * 10 AS tens, b" if has_own_columns else "*"
    table = engine.warehouse.dialect.render(engine.warehouse.relation(engine.path("simple")))
    result = engine.profile("simple", query=f"SELECT {outputs} FROM {table} WHERE a > 0")

    Reference(f"SELECT {outputs} FROM ({SIMPLE}) WHERE a > 0").check(result, has_lists=has_own_columns)
    assert len(result.columns) == (3 if has_own_columns else 5)


def test_each_findings_query_gives_the_rows_behind_it(engine):
    faults = """
        if(y = 2016 AND i % 5 < 2, NULL, hash(y, i) % 50)::BIGINT AS gone,
        if(y = 2018 AND i % 10 < 3, ' ', 'name' || hash(i, y) % 40) AS blanked,
        if(y = 2020 AND i % 4 = 0, -999, (hash(y, i, 1) % 500)::BIGINT) AS faked,
        if(y = 2017, 'ab/', 'AB-') || hash(y, i, 2) % 9000 AS reshaped,
        if(y = 2015 AND i % 5 = 0, DATE '0201-01-01', DATE '2010-01-01' + (hash(y, i) % 900)::INT) AS misdated"""
    table = by_year(faults, counts=(400,) * 9)
    engine.load("faulty", f"FROM ({table}) UNION ALL FROM ({table}) WHERE year(d) = 2022")
    result = engine.profile("faulty")

    expected = {"null_spike": 160, "blank_spike": 120, "implausible_date": 80}
    if "lists" not in engine.lacks:
        expected |= {"placeholder": 100, "format_change": 400}
    if "copies" not in engine.lacks:
        expected |= {"duplicate_rows": 400}
    found = {finding.kind: engine.count(finding.sql) for finding in result.findings}
    assert found.items() >= expected.items(), flags(result)
    assert all(found.values())


def test_tables_are_listed_by_paths_that_can_be_inspected(engine):
    engine.load("simple", SIMPLE)
    path = next(path for path in engine.warehouse.list_tables().values() if path[-1] == engine.stored("simple"))

    kinds = [each.kind for each in engine.warehouse.inspect(path).columns]
    assert kinds == ["date", "integer", "integer", "text", "integer"]
