"""A year is merged from its days as the whole is from its years, and only as the metric declares."""

import pytest

from tests.engines.engines import DuckDB
from tests.tables import by_year
from year_profiler import metrics
from year_profiler.engines.duckdb import DuckDBDialect
from year_profiler.engines.sql import call
from year_profiler.measure import tally
from year_profiler.measure.scan import survey
from year_profiler.metrics.metric import Metric
from year_profiler.metrics.values import settled
from year_profiler.records.source import NUMBERS

P95 = Metric("p95", "95th percentile", NUMBERS, "moments", lambda x: call("QUANTILE_DISC", x.value, 0.95), read=settled)


def cells(monkeypatch, select, *, by_day):
    monkeypatch.setattr(DuckDBDialect, "groups_twice_cheaply", not by_day)
    engine = DuckDB()
    engine.load("t", by_year(f"{select} AS x", counts=(1000, 1000, 1)))
    plan = engine.plan("t")
    return survey(plan, engine.warehouse, by_day=True, targets=plan.targets).cells["x"]


@pytest.mark.parametrize(("by_day", "of_a_year"), [(False, 94), (True, None)])
def test_a_percentile_is_right_or_absent(monkeypatch, by_day, of_a_year):
    for module in (metrics, tally):
        monkeypatch.setattr(module, "METRICS", (*module.METRICS, P95))
    found = cells(monkeypatch, "i % 100", by_day=by_day)
    assert (found[2015].get("p95"), found[None].get("p95"), found[2015]["max"]) == (of_a_year, None, 99)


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
def test_days_give_what_years_do(monkeypatch, select):
    years, days = (cells(monkeypatch, select, by_day=by_day) for by_day in (False, True))
    for year, cell in years.items():
        assert days[year] == {k: pytest.approx(v, rel=1e-10) if isinstance(v, float) else v for k, v in cell.items()}


def test_a_constant_has_no_spread_over_all_years(monkeypatch):
    assert cells(monkeypatch, "0.1::DOUBLE", by_day=False)[None]["stddev"] == 0
