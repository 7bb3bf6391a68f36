"""On Snowflake, the estimates against the exact path: one table down both, with the limit between them lowered."""

from collections import Counter
from contextlib import closing

import pytest

from tests.engines.engines import SnowflakeStandIn
from tests.judge.shop import ago, changed, shop
from tests.tables import TODAY, by_year, flags
from year_profiler.measure import measure, probe, tally
from year_profiler.plan.plan import plan_table
from year_profiler.records.job import Job, Sample, YearHint
from year_profiler.settings import parse_settings

ROWS = 6000


def chance(salt):
    return f"(hash(y, i, {salt}) % 1000000 / 1e6)"


def daily(select, counts):
    """Rows on every day of each year, in the order in which they came."""
    return f"{by_year(select, counts, first=2020)} ORDER BY id"


MARCH = "d BETWEEN '2021-03-01' AND '2021-03-31'"
SKEWED = f"'p' || floor(pow(20000, {chance(1)}))::INT"
EVERY_KIND = """
    ['web', 'Shop 1', 'it''s é', NULL][1 + (hash(i) % 4)::INT] AS channel, (hash(i, 2) % 9)::BIGINT AS quantity,
    i % 7 = 0 AS paid, (i % 40 / 4)::DECIMAL(10, 2) AS price, if(i % 50 = 0, 'NaN', (i % 5 / 2)::TEXT)::DOUBLE AS ratio,
    if(i % 3 = 0, 'A-', 'b') || hash(i, 3) % 100 AS store, (hash(i, 4) % 300)::BIGINT AS shelf,
    TIMESTAMPTZ '2020-01-01 10:00:00+02' + to_hours(i % 3) AS opened, repeat('x', 200) || i % 2 AS wordy,
    if(y = 2020, NULL, i % 2)::BIGINT AS late"""


@pytest.fixture
def standin(snowflake):
    with closing(SnowflakeStandIn(snowflake)) as engine:
        yield engine


@pytest.fixture
def as_large(monkeypatch):
    return lambda: monkeypatch.setattr(tally, "EXACT_ROWS", 100)


def measured(engine, **job):
    job = Job(name="t", path=engine.path("t"), year_hints=(YearHint(column="d", origin=""),), **job)
    engine.sent.clear()
    profile, gathered = measure(plan_table(job, engine.warehouse, parse_settings(None), TODAY), engine.warehouse)
    assert not profile.skips
    return profile, gathered.days


def column(profile, name):
    return next(each for each in profile.columns if each.name == name)


def by_day(parts):
    counts = Counter()
    for part in parts:
        for day, number in zip(part.days, part.numbers, strict=True):
            counts[int(day)] += int(number)
    return +counts


def listed(days):
    return {
        name: (each.lists_shapes, {label: by_day(parts) for label, parts in each.listed.items()})
        for name, each in days.columns.items()
    }


def told(result):
    return [(each.id, each.severity, each.first_day, each.last_day) for each in result.findings]


@pytest.mark.parametrize("job", [{}, {"hide_values": True}], ids=["values", "shapes alone"])
def test_while_the_probe_takes_all_rows_only_medians_and_many_values_are_estimates(standin, as_large, job):
    rows = f"SELECT * EXCLUDE (id) FROM ({daily(EVERY_KIND, (1500, 1500))})"
    standin.load("t", f"{rows} UNION ALL {rows} WHERE {MARCH} UNION ALL ({rows} LIMIT 9)")
    small, small_days = measured(standin, **job)
    as_large()
    large, days = measured(standin, **job)

    assert not any("MEDIAN(" in text for text in standin.sent)
    for exact, sketched in zip(small.columns, large.columns, strict=True):
        for one, other in zip((exact.all_years, *exact.years), (sketched.all_years, *sketched.years), strict=True):
            if "distinctCount" in other.estimated:  # there are too many values to count each
                assert other.median == (one.median and pytest.approx(one.median, abs=15))
                assert other.distinct_count == pytest.approx(one.distinct_count, rel=0.02)
                assert one.distinct_count > 100 or exact.name == "RATIO" or job
                continue
            assert other.model_dump() == one.model_dump(), exact.name
    assert listed(days) == listed(small_days)
    filled = standin.server.duckdb("SELECT D - DATE '0001-01-01' + 1, count(CHANNEL) FROM DB.PUBLIC.T GROUP BY 1")
    assert sum(listed(days)["CHANNEL"][1].values(), Counter()) == Counter(dict(filled))
    assert by_day(days.copies) == by_day(small_days.copies) != {}
    assert [year.duplicate_rows for year in large.years] == [year.duplicate_rows for year in small.years]


def test_a_probe_lists_only_what_it_has_often_seen(standin, as_large, monkeypatch):
    values = f"if(i >= {0.85 * ROWS}, 'N/A', {SKEWED}) AS product, exp(8 * {chance(2)}) AS amount"
    standin.load("t", daily(values, (ROWS, 2 * ROWS)))
    small, _ = measured(standin)
    as_large()
    monkeypatch.setattr(probe, "PROBE_ROWS", 3000)
    large, _ = measured(standin)

    exact, product = column(small, "PRODUCT"), column(large, "PRODUCT")
    for one, other in zip((exact.all_years, *exact.years), (product.all_years, *product.years), strict=True):
        truth, listed = ({entry.value: entry.count for entry in each.top_values} for each in (one, other))
        assert {value for value, count in truth.items() if count > one.rows / 20} <= listed.keys()
        assert listed == pytest.approx({value: truth[value] for value in listed}, rel=0.6)
        assert "topValues" in other.estimated
    assert column(large, "ID").years[0].top_values == ()
    assert column(large, "ID").all_years.duplicate_count == 0
    for one, other in zip(column(small, "AMOUNT").years, column(large, "AMOUNT").years, strict=True):
        assert one.median != other.median == pytest.approx(one.median, rel=0.35)
        assert "median" in other.estimated


def test_shapes_are_drawn_by_chance_from_each_year(standin, as_large, monkeypatch):
    # Half of 2021 is one row, which a hash of the values would take or leave whole.
    rows = daily("if(y = 2021 AND i % 2 = 0, 'none', 'A-' || i) AS code", (500, 4 * ROWS))
    standin.load("t", f"SELECT d, code FROM ({rows})")
    as_large()
    monkeypatch.setattr(probe, "PROBE_ROWS", 3000)
    profile, days = measured(standin)

    whole, drawn = column(profile, "CODE").years
    assert ([(each.value, each.count) for each in whole.shapes], "shapes" in whole.estimated) == ([("A-9", 500)], False)
    assert {each.value: each.count for each in drawn.shapes} == pytest.approx({"a": 12_000, "A-9": 12_000}, rel=0.1)
    assert "shapes" in drawn.estimated
    assert by_day(days.columns["CODE"].listed["a"]).total() == pytest.approx(1500, rel=0.15)


def test_copies_leave_out_new_ids_and_duplicates_do_not(standin, as_large):
    rows = f"FROM ({daily('i AS x', (600, 600))})"
    again = f"SELECT * REPLACE (id + 5000 AS id) FROM ({rows}) WHERE {MARCH}"
    standin.load("t", f"{rows} UNION ALL {again} UNION ALL (FROM ({rows}) WHERE x < 7)")
    _, small_days = measured(standin)
    as_large()
    large, days = measured(standin)

    assert (by_day(days.copies), days.uncompared) == (by_day(small_days.copies), ("ID",))
    assert by_day(days.copies).total() > 60
    assert [year.duplicate_rows for year in large.years] == [7, 7]


def test_a_table_without_days_is_sketched_by_year(standin, as_large):
    rows = by_year("'FY' || y AS label, i % 3 AS x, i % 200 || 'A' AS code", (900, 900))
    standin.load("t", f"SELECT * EXCLUDE (d, id) FROM ({rows})")
    small = standin.profile("t", year_column="label")
    as_large()
    large = standin.profile("t", year_column="label")
    assert large.column("X") == small.column("X")
    assert large.column("CODE").years[1].top_values == small.column("CODE").years[1].top_values
    assert len(large.column("CODE").years[1].top_values) > 12


def test_a_sample_is_sketched_and_gives_no_exact_count(standin, as_large):
    standin.load("t", daily(f"if(i % 4 = 0, 'a', 'B') AS code, {SKEWED} AS product, i / 7 AS amount", (ROWS, ROWS)))
    as_large()
    profile, days = measured(standin, sample=Sample(percent=50))

    code = column(profile, "CODE").years[0]
    assert {each.value: each.count for each in code.top_values} == pytest.approx({"B": 4500, "a": 1500}, rel=0.2)
    assert sum(each.count for each in code.shapes) == pytest.approx(code.values_count, abs=2)
    assert (code.duplicate_count, "TABLESAMPLE" in standin.sent[-1]) == (None, True)
    assert column(profile, "AMOUNT").all_years.median == pytest.approx(ROWS / 14, rel=0.1)
    assert list(days.columns["CODE"].listed) == ["B", "a"]


def test_of_a_sensitive_column_only_the_shapes_are_listed(standin, as_large):
    standin.load("t", daily("i % 3 AS x, 'p' || i % 5 AS secret", (300,)))
    as_large()
    profile, days = measured(standin, sensitive_columns=("SECRET",))
    assert (column(profile, "SECRET").all_years.top_values, list(days.columns["SECRET"].listed)) == (None, ["a9"])


NARROW = f"""SELECT * EXCLUDE (id) FROM ({
    daily(f"if(y = 2023 AND {chance(2)} < 0.15, 'N/A', {SKEWED}) AS product, 1 + i % 4 AS quantity", (3000,) * 6)
})"""
_SALES = by_year(f"{SKEWED} AS product, (1000 * {chance(2)})::DECIMAL(10, 2) AS amount", (3000,) * 4, first=2022)
COPIED = f"{_SALES} UNION ALL SELECT r.* FROM (FROM ({_SALES}) WHERE id IN (2024000100, 2024001000)) r, range(400)"


@pytest.mark.parametrize(("rows", "kind"), [(NARROW, "placeholder"), (COPIED, "duplicate")], ids=["narrow", "copied"])
def test_both_paths_give_the_same_findings(standin, as_large, rows, kind):
    standin.load("t", rows)
    small = standin.profile("t")
    as_large()
    large = standin.profile("t")

    assert large.column("PRODUCT").all_years.estimated
    assert any(kind in found for found, *_ in flags(small))
    assert told(large) == told(small)
    assert large.duplicate_rows == small.duplicate_rows


def test_sketches_by_day_give_a_fault_its_first_and_last_day(standin, as_large):
    rows = f"SELECT d, channel, 'AB-' || order_id AS reference FROM ({shop(150, 40)})"
    rows = changed(rows, "channel", "'WEB'", f"channel = 'web' AND d >= '{ago(33)}'")
    standin.load("t", changed(rows, "reference", "lower(reference)", f"d BETWEEN '{ago(68)}' AND '{ago(59)}'"))
    as_large()
    result = standin.profile("t")

    assert result.column("REFERENCE").all_years.estimated
    assert {(*each.columns, each.first_day, each.last_day) for each in result.findings} == {
        ("CHANNEL", ago(33), None),
        ("REFERENCE", ago(68), ago(59)),
    }
