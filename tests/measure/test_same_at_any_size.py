"""The same seeded tables down the path of small tables and that of large ones, whose threshold is lowered here."""

from datetime import date

import pytest

from tests.tables import Table
from year_profiler.measure import probe, simple_columns, tally

ROWS = 60_000
DAY = "DATE '2020-01-01' + (i * 2191 // 60000)::INT"
TODAY = date(2026, 1, 1)
SKEWED = "'p' || floor(pow(40, hash(i, 1) % 1000 / 1000))::INT"
SHOP = f"""SELECT {DAY} AS d, (hash(i, 2) % 90000 / 100 + 5)::DECIMAL(9, 2) AS amount,
                  (hash(i, 6) % 9 / 100)::DECIMAL(3, 2) AS discount, 'c' || hash(i, 3) % 6 AS channel,
                  (hash(i, 4) % 7 + 1)::INT AS quantity, 'REF-' || hash(i, 5) % 100000 AS reference, i
           FROM range({ROWS}) r(i)"""
IN_MARCH = "d BETWEEN '2024-03-01' AND '2024-03-31'"


def shop(changes="i AS i", more=""):
    return f"SELECT * EXCLUDE (i) FROM (SELECT * REPLACE ({changes}) FROM ({SHOP}) {more})"


TABLES = {
    "healthy": (shop(), []),
    "three rows copied very often": (
        shop(more=f"UNION ALL SELECT s.* FROM ({SHOP}) s, range(1200) WHERE i IN (41000, 44000, 47000)"),
        ["duplicate_rows"],
    ),
    "many rows copied a few dozen times": (
        shop(more=f"UNION ALL SELECT s.* FROM ({SHOP}) s, range(30) WHERE i BETWEEN 41000 AND 41059"),
        ["duplicate_rows"],
    ),
    "a month loaded twice under new ids": (
        f"SELECT row_number() OVER (ORDER BY d, amount) AS id, * "
        f"FROM ({shop(more=f'UNION ALL FROM ({SHOP}) WHERE {IN_MARCH}')})",
        ["duplicate_rows"],
    ),
    "a stand-in in a narrow and skewed table": (
        f"""SELECT date_trunc('month', {DAY})::DATE AS d, (hash(i, 2) % 3 + 1)::INT AS quantity,
                   if(year(d) = 2023 AND hash(i, 3) % 100 < 15, 'N/A', {SKEWED}) AS product FROM range({ROWS}) r(i)""",
        ["placeholder"],
    ),
    "one amount in a narrow table of many amounts": (
        f"""SELECT date_trunc('month', {DAY})::DATE AS d,
                   CASE WHEN year(d) = 2023 AND hash(i, 3) % 100 < 20 THEN -999 WHEN hash(i, 4) % 3 = 0 THEN 500
                        ELSE (hash(i, 2) % 90000)::INT END AS amount FROM range({ROWS}) r(i)""",
        ["placeholder"],
    ),
    "a code that stops": (shop(more="WHERE NOT (channel = 'c2' AND d >= '2025-09-01')"), ["row_drop"]),
    "a few numbers in another unit": (shop("if(d >= '2025-11-10', 100, 1) * quantity AS quantity"), ["scale_change"]),
    "blank codes for a month": (shop(f"if({IN_MARCH}, '', channel) AS channel"), ["blank_spike"]),
}


def lower_the_limits(monkeypatch):
    monkeypatch.setattr(tally, "EXACT_ROWS", 10_000)
    monkeypatch.setattr(probe, "PROBE_ROWS", 1000)
    monkeypatch.setattr(simple_columns, "_PEEKED_ROWS", 10_000)


def told(result):
    return [(f.kind, f.severity, f.columns, f.year, f.first_day, f.last_day, f.segment) for f in result.findings]


def assert_alike(small, large, kinds):
    assert [finding.kind for finding in small.findings][:1] == kinds
    assert told(large) == told(small)
    assert [year.duplicate_rows for year in large.years] == [year.duplicate_rows for year in small.years]
    for exact, other in zip(small.columns, large.columns, strict=True):
        for truth, year in zip(exact.years, other.years, strict=True):
            keys = truth.model_dump(by_alias=True).keys() - {*year.estimated, "duplicateCount", "estimated"}
            keys -= {"withheldCount"} if "topValues" in year.estimated else set()
            for key, value in truth.model_dump(by_alias=True).items():
                if key in keys:
                    wanted = pytest.approx(value, rel=1e-9) if isinstance(value, float) else value
                    assert year.model_dump(by_alias=True).get(key) == wanted, (exact.name, year.year, key)
            counts = {entry.value: entry.count for entry in truth.top_values or ()}
            for entry in year.top_values or ():
                assert entry.count == pytest.approx(counts[entry.value], rel=0.3)


@pytest.mark.matrix
@pytest.mark.parametrize("name", TABLES)
def test_both_paths_give_the_same_findings_and_numbers(name, monkeypatch):
    query, kinds = TABLES[name]
    small = Table(query).profile(today=TODAY)
    lower_the_limits(monkeypatch)
    table = Table(query)
    large = table.profile(today=TODAY)

    assert any('"probed"' in statement for statement in table.sent)
    assert_alike(small, large, kinds)


@pytest.mark.postgres
@pytest.mark.parametrize("name", TABLES)
def test_they_do_on_postgres_too(name, postgres, monkeypatch):
    query, kinds = TABLES[name]
    postgres.load("t", query)
    small = Table.on(postgres.url).profile(today=TODAY)
    lower_the_limits(monkeypatch)

    assert_alike(small, Table.on(postgres.url).profile(today=TODAY), kinds)


def test_a_column_that_a_peek_took_for_a_code_is_measured_again(monkeypatch):
    query = shop("if(d < '2025-12-01', channel, reference) AS channel")
    small = Table(query).profile(today=TODAY)
    lower_the_limits(monkeypatch)
    monkeypatch.setattr(simple_columns.Peek, "record", lambda peek, _: peek._tally.simple.add("channel"))

    assert_alike(small, Table(query).profile(today=TODAY), ["format_change"])


def test_a_view_is_probed_alike_on_every_run(monkeypatch):
    lower_the_limits(monkeypatch)
    table = Table(shop())
    table.db.execute("ALTER TABLE t RENAME TO stored; CREATE VIEW t AS FROM stored")
    first = table.profile(today=TODAY)

    assert "median" in first.column("amount").years[0].estimated
    assert table.profile(today=TODAY).columns == first.columns
