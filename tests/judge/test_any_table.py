"""Whatever the years hold, judging ends in findings that are well formed and whose queries run."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.tables import Table

NUMBERS = [
    "i",
    "0",
    "NULL",
    "-999",
    "-i",
    "i * 1e300",
    "i * 1e-300",
    "i % 2",
    "'NaN'",
    "1 / (i % 2)",
]
TEXTS = ["NULL", "''", "'N/A'", "'a' || i", "'c' || i % 3", "repeat('é ', 150 + i % 2)", "chr(10) || '''' || i % 2"]
DAYS = ["NULL", "DATE '1900-01-01'", "DATE '2020-01-01' + i::INT", "DATE 'infinity'", "DATE '0001-01-01' - 400"]
YEAR = st.tuples(*map(st.sampled_from, ([0, 1, 40, 40, 300, 300], NUMBERS, TEXTS, DAYS)), st.sampled_from([1, 1, 3]))


@pytest.mark.sweep
@settings(max_examples=60)
@given(st.lists(YEAR, min_size=1, max_size=6), st.sampled_from([1, 1965, 2020, 9990]))
def test_any_table(stretches, first):
    years = [stretch[:4] for stretch in stretches for _ in range(stretch[4])]
    table = Table(
        " UNION ALL ".join(
            f"""SELECT make_date({first + index}, 1, 1) + i::INT AS d, ({number})::DOUBLE AS n, ({text})::TEXT AS s,
                       ({day})::DATE AS t FROM range({rows}) r(i)"""
            for index, (rows, number, text, day) in enumerate(years)
        )
    )
    result = table.profile()
    assert result.status == "profiled", result.skips
    assert len({finding.id for finding in result.findings}) == len(result.findings)
    assert all(column.verdict and column.usable_years for column in result.columns)
    for finding in result.findings:
        assert finding.focus.was_always_there or finding.year <= finding.through_year
        assert finding.message.isprintable()
        assert table.rows(finding.sql), finding
    assert [finding.id for finding in table.profile().findings] == [finding.id for finding in result.findings]
