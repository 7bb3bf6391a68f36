"""The right numbers, from plain queries on DuckDB: one column and one metric at a time."""

import pytest

from tests.engines.engines import local
from year_profiler.records.profile import LEAST_HOLDERS

_ANY = {"values_count": "count(x)", "null_count": "count(*) - count(x)", "distinct_count": "count(DISTINCT x)"}
_NUMBER = {
    "min": "min(x)::DOUBLE",
    "max": "max(x)::DOUBLE",
    "sum": "sum(x)::DOUBLE",
    "mean": "avg(x)",
    "zero_count": "count(*) FILTER (x = 0)",
}
_SPREAD = {"stddev": "stddev(x)", "median": "median(x::DOUBLE)"}
_TEXT = {
    "min_length": "min(length(x))",
    "max_length": "max(length(x))",
    "mean_length": "avg(length(x))",
    "blank_count": "count(*) FILTER (trim(x) = '')",
}
_DATE = {"min": "min(x)::TEXT", "max": "max(x)::TEXT"}


def column(result, name):
    return next(each for each in result.columns if each.name.upper() == name.upper())


def cells(profiled):
    """By year, with None for all years."""
    return {None: profiled.all_years} | {year.year: year for year in profiled.years}


class Reference:
    def __init__(self, query):
        self.db = local()
        self.db.execute(f"CREATE TABLE t AS {query}")
        self.types = dict(row[:2] for row in self.db.execute("DESCRIBE t").fetchall())

    def by_year(self, aggregate, name="d"):
        rows = f'(SELECT year(d) AS y, "{name}" AS x, t AS whole FROM t)'
        years = self.db.execute(f"SELECT y, {aggregate} FROM {rows} WHERE y IS NOT NULL GROUP BY y").fetchall()
        return dict(years) | {None: self.db.execute(f"SELECT {aggregate} FROM {rows}").fetchone()[0]}

    def check(self, result, *, has_lists=True):
        """Every metric that isn't marked as an estimate is right."""
        assert (result.status, [skip for skip in result.skips if skip.reason == "query_failed"]) == ("profiled", [])
        assert {y.year: y.row_count for y in result.years} | {None: result.row_count} == self.by_year("count(*)")
        for profiled in result.columns:
            if profiled.kind == "integer" and self.types.get(profiled.name) == "BOOLEAN":  # MySQL's is a number
                self.db.execute(f'ALTER TABLE t ALTER "{profiled.name}" TYPE INT')
            by_kind = {"text": _TEXT, "date": _DATE, "timestamp": _DATE}.get(profiled.kind, {})
            if profiled.kind in ("integer", "decimal", "float"):
                by_kind = _NUMBER | (_SPREAD if has_lists else {})
            for metric, aggregate in (_ANY | by_kind).items():
                self._check_metric(profiled, metric, aggregate)
            if has_lists:
                self._check_top_values(profiled)

    def _check_metric(self, profiled, metric, aggregate):
        expected, found = self.by_year(aggregate, profiled.name), cells(profiled)
        assert found.keys() == expected.keys()
        for year, cell in found.items():
            if type(cell).model_fields[metric].alias not in cell.estimated:
                wanted = expected[year]
                if not isinstance(wanted, str | None):
                    wanted = pytest.approx(wanted, rel=1e-6 if metric == "stddev" else 1e-9)
                assert getattr(cell, metric) == wanted, (profiled.name, metric, year)

    def _check_top_values(self, profiled):
        histograms = self.by_year("histogram(x)", profiled.name)
        # A text that only a few rows of the table hold is withheld.
        rare = {value for value, n in (histograms[None] or {}).items() if profiled.kind == "text" and n < LEAST_HOLDERS}
        for year, cell in cells(profiled).items():
            if "topValues" in cell.estimated or not cell.values_count:
                continue
            counts = {_plain(value): count for value, count in histograms[year].items()}
            listed = {entry.value: entry.count for entry in cell.top_values}
            assert listed.items() <= counts.items(), (profiled.name, year)
            assert not rare & listed.keys(), (profiled.name, year)
            most_unlisted = max((counts[value] for value in counts.keys() - listed.keys() - rare), default=0)
            assert most_unlisted <= min(listed.values(), default=1), (profiled.name, year)


def _plain(value):
    if hasattr(value, "isoformat"):
        return str(value)
    return value if isinstance(value, int | str) else float(value)
