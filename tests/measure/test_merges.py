"""A year is merged from its days, and only as the metric declares."""

import pytest

from tests.tables import Table, by_year
from year_profiler.engines.sql import call
from year_profiler.metrics.metric import Metric
from year_profiler.records.source import NUMBERS


def cells(select, year_column):
    table = Table(by_year(f"y, {select} AS x", counts=(1000, 1000, 1)))
    x = table.profile(year_column=year_column).column("x")
    return [each.model_dump() for each in (*x.years, x.all_years)]


def test_an_aggregate_that_doesnt_merge_is_refused():
    with pytest.raises(ValueError, match="needs a merge"):
        Metric("p95", "95th percentile", NUMBERS, "moments", lambda x: call("QUANTILE_DISC", x.value, 0.95))


@pytest.mark.parametrize(
    "select",
    [
        "if(i % 50 < 9, NULL, i / 8 - 3)",
        "if(i % 50 < 9, 'nan'::DOUBLE, i / 8)",
        "(1e30::HUGEINT + i * 1e27::HUGEINT + 1)::DECIMAL(38, 0)",
        "if(i % 50 < 9, NULL, repeat('a', i % 7))",
        "if(i = 5, DATE '12000-01-01', DATE '2020-01-01' + i::INT)",
        "NULL::INT",
    ],
)
def test_days_give_what_years_do(select):
    for cell, by_days in zip(cells(select, "y"), cells(select, "d"), strict=True):
        assert by_days == {k: pytest.approx(v, rel=1e-10) if isinstance(v, float) else v for k, v in cell.items()}


def test_a_constant_has_no_spread_over_all_years():
    assert cells("0.1::DOUBLE", "y")[-1]["stddev"] == 0
