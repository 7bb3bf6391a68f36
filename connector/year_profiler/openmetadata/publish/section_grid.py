"""The long form of a table's section: every column's null share and distinct values by year."""

from collections.abc import Sequence

from year_profiler.judge import wording
from year_profiler.openmetadata.publish.blocks import Block, Bullets, Grid, Line
from year_profiler.periods import Period
from year_profiler.records.findings import RecommendedTest
from year_profiler.records.profile import ColumnProfile, Metrics
from year_profiler.records.results import TableResult

_MOST_YEARS = 12
_MOST_ROWS = 20
_MOST_NAMES = 40
_ALIKE_NULL_SHARE = 0.01
_ALIKE_DISTINCT = 0.1


def full_grid(result: TableResult) -> list[Block]:
    return [*_by_year(result), *_tests(result.recommended_tests)]


def _by_year(result: TableResult) -> list[Block]:
    if not result.year_column:
        return _folded("Each column's null share · distinct values", result.columns)
    if not result.years:
        return []
    flagged = {name for finding in result.findings for name in finding.columns}
    measured = [column for column in result.columns if column.all_years]
    varying = [column for column in measured if column.name in flagged or not _is_alike(column)]
    shown = sorted(varying, key=lambda column: column.name not in flagged)[:_MOST_ROWS]
    years = _shown_years(result)
    row_counts = {rows.year: rows.row_count for rows in result.years}
    lines = [["Rows", *(f"{row_counts.get(year, 0):,}" for year in years)]]
    for column in shown:
        cells = {metrics.year: _cell(metrics) for metrics in column.years}
        lines.append([column.name, *(cells.get(year, "") for year in years)])
    hidden = len(row_counts.keys() - years)
    legend = "rows, and each column's null share · distinct values (~ marks an estimate)."
    return [
        Line(legend + (f" {hidden} more years aren't shown." if hidden else ""), "By year:"),
        Grid(["Year", *map(Period.of(result).label, years)], lines),
        *_folded("Also vary by year; over all years", [column for column in varying if column not in shown]),
        *_folded("Alike in every year; over all years", [column for column in measured if column not in varying]),
    ]


def _shown_years(result: TableResult) -> list[int]:
    """Those of findings, and then the latest."""
    flagged = [finding.year for finding in result.findings if finding.year is not None][: _MOST_YEARS // 2]
    latest = [rows.year for rows in reversed(result.years)]
    return sorted(list(dict.fromkeys([*flagged, *latest]))[:_MOST_YEARS])


def _is_alike(column: ColumnProfile) -> bool:
    """In its null share, and in either the number or the share of its distinct values."""
    years = [metrics for metrics in column.years if metrics.rows]
    nulls = [metrics.null_count / metrics.rows for metrics in years]
    counts = [metrics.distinct_count or 0 for metrics in years]
    shares = [(metrics.distinct_count or 0) / metrics.rows for metrics in years]
    return not years or (
        max(nulls) - min(nulls) <= _ALIKE_NULL_SHARE
        and any(min(series) >= max(series) * (1 - _ALIKE_DISTINCT) for series in (counts, shares))
    )


def _folded(title: str, columns: Sequence[ColumnProfile]) -> list[Block]:
    entries = [f"{column.name} ({_cell(column.all_years)})" for column in columns if column.all_years]
    return [Line(f"{_names(entries)}.", f"{title}:")] if entries else []


def _cell(metrics: Metrics) -> str:
    nulls = _percent(metrics.null_count / metrics.rows if metrics.rows else 0)
    if metrics.distinct_count is None:
        return nulls
    mark = "~" if "distinctCount" in metrics.estimated else ""
    return f"{nulls} · {mark}{metrics.distinct_count:,}"


def _tests(tests: Sequence[RecommendedTest]) -> list[Block]:
    lines = []
    for kind, title in (("not_null", "Not null"), ("unique", "Unique")):
        entries = [test.column + _exceptions(test) for test in tests if test.test == kind]
        lines += [Line(f"{title}: {_names(entries)}")] if entries else []
    return [Line(lead="Recommended tests"), Bullets(lines)] if lines else []


def _exceptions(test: RecommendedTest) -> str:
    return f" ({'about ' * test.estimated}{_percent(test.share)} pass)" if test.breaking_rows else ""


def _percent(share: float) -> str:
    """Never rounded to none or all."""
    if share in (0, 1):
        return f"{share:.0%}"
    return "under 0.1%" if share < 0.001 else f"{min(share, 0.999):.1%}"


def _names(names: Sequence[str]) -> str:
    return wording.listed(names, _MOST_NAMES)
