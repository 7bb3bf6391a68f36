"""The choices made past the limit of exact counts, which is lowered here."""

import pytest

from tests.tables import Table, by_year
from year_profiler.measure import probe, tally


@pytest.fixture(autouse=True)
def _small_limits(monkeypatch):
    monkeypatch.setattr(tally, "EXACT_ROWS", 10_000)
    monkeypatch.setattr(probe, "PROBE_ROWS", 2000)


def test_distinct_counts_alone_are_marked():
    result = Table(by_year("i % 5000 AS x", counts=(20_000,) * 2)).profile({"metrics": ["distinct"]})

    total = result.column("x").all_years
    assert total.duplicate_count is None
    assert total.distinct_count == pytest.approx(5000, rel=4 * total.distinct_error)
    assert "distinctCount" in total.estimated


def test_a_sketch_is_near_for_a_rich_year_and_for_a_thin_one():
    x = Table(by_year("(i % 20000) / 4 AS x", counts=(60_000, 300))).profile().column("x")

    assert x.years[0].distinct_count == pytest.approx(20_000, rel=4 * x.years[0].distinct_error)
    assert x.years[0].distinct_error < 0.03
    assert x.years[1].distinct_count == pytest.approx(300, abs=2)


def test_the_median_of_all_years_weighs_each_year_by_its_rows():
    x = Table(by_year("(y - 2015) * 1e6 + i AS x", counts=(90_000, 3000, 3000))).profile().column("x")
    assert x.all_years.median == pytest.approx(48_000, rel=0.1)


def test_a_key_that_repeats_badly_in_one_large_year_is_still_counted_exactly():
    x = (
        Table(by_year("if(y = 2018, i % 100, y * 100000 + i) AS x", counts=(3000, 3000, 3000, 40_000)))
        .profile()
        .column("x")
    )
    assert [year.duplicate_count for year in x.years] == [0, 0, 0, 39_900]


def test_a_year_in_which_the_most_varied_columns_are_empty_is_still_probed():
    empty_early = ", ".join(f"if(y = 2015, NULL, hash(i, {n})) AS late{n}" for n in range(4))
    rows = by_year(f"{empty_early}, if(i % 4 = 0, -999, i % 9000) AS x", counts=(20_000, 30_000))
    first = Table(f"SELECT * EXCLUDE (id) FROM ({rows})").profile().column("x").years[0]

    assert (first.top_values[0].value, first.top_values[0].count) == (-999, pytest.approx(5000, rel=0.3))


def test_codes_among_many_texts_are_listed_beyond_the_top_twelve():
    x = Table(by_year("if(i % 2 = 0, 'code' || i % 60, 'rare' || i) AS x", counts=(3000,))).profile().column("x")
    assert [entry.count for entry in x.years[0].top_values] == [50] * 30
