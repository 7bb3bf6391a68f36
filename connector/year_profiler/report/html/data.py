"""The result as the page's script reads it: a small part for the whole run, and each table's numbers apart."""

import json
from collections.abc import Sequence
from datetime import date
from typing import Any

from year_profiler.judge import wording
from year_profiler.judge.acceptance import entry_for
from year_profiler.metrics import METRICS
from year_profiler.metrics.metric import Metric
from year_profiler.periods import Period
from year_profiler.records.base import Record
from year_profiler.records.expectations import Expectation
from year_profiler.records.findings import Finding
from year_profiler.records.profile import ColumnProfile, Metrics
from year_profiler.records.results import DryRun, RunResult, TableResult
from year_profiler.report import expectations, summary, trends
from year_profiler.report.html.axis import axis_of
from year_profiler.report.html.values import Listing, changed_mix, label, portable, usual_mix
from year_profiler.report.yaml_text import quoted

Data = dict[str, Any]

_DRAWN = [metric for metric in METRICS if metric.form != "listing"]
_LISTINGS: dict[str | None, Listing] = {"topValues": "top_values", "shapes": "shapes"}
_MOST_LISTED = 12
_MOST_YEARS_BY_MONTH = 2
_TABLE_FIELDS = {
    *("name", "status", "year_column", "year_column_reason", "row_count", "undated_rows", "duplicate_rows"),
    *("estimated", "sample_percent", "from_year", "from_day", "as_of", "last_day", "dormant", "skips", "cost"),
    "not_judged",
}
_TRAITS = {
    *("name", "data_type", "kind", "nullable", "partitions", "sensitive", "role", "resolution", "not_judged"),
    "parent",
}


def run_data(result: RunResult) -> Data:
    """Findings point to their table by its place in the list."""
    tables = result.tables
    places = {id(table): place for place, table in enumerate(tables)}
    closed = [(table, finding) for table in tables for finding in table.accepted_findings]
    closed += [(table, finding) for table in tables for finding in table.gone_findings]
    return {
        "tables": [_overview(table) for table in tables],
        "findings": [
            _finding(finding, table.name, places[id(table)]) for table, finding in (*summary.ranked(tables), *closed)
        ],
        "causes": [_dump(cause) for cause in result.causes],
        "metrics": [[each.key, each.label, each.form, each.chart, each.is_published] for each in _DRAWN],
        "faults": summary.faults(result),
        "warnings": result.warnings,
        "tableCoverage": summary.table_coverage(tables),
        "columnCoverage": summary.column_coverage(tables),
        "cost": _dump(summary.total_cost(tables)),
    }


def _dump(record: Record, **options: Any) -> Data:
    return record.model_dump(mode="json", by_alias=True, **options)


def _finding(finding: Finding, table: str, place: int) -> Data:
    fields = _dump(finding, exclude={"seen", "expected", "focus", "segment"}, exclude_none=True)
    if days := summary.affected_days(finding):
        fields["days"] = days
    if finding.segment:  # worded here, since a code may be too large a number for JavaScript
        fields["segment"] = wording.segment(finding.segment)
    if finding.focus.expectation:
        fields["expectation"] = finding.focus.expectation
    if finding.year is None:
        fields["when"] = _when_undated(finding)
    entry = entry_for(finding, table)
    fields["entry"] = [
        f"{key}: {quoted(value) if isinstance(value, str) else json.dumps(value)}" for key, value in entry.items()
    ]
    return fields | {"table": place, "spans": wording.spans(finding.years), "isStillBroken": finding.is_still_broken}


def _when_undated(finding: Finding) -> str:
    if finding.focus.was_always_there:
        return "always there"
    return "in the whole table" if finding.focus.expectation and not finding.focus.run else "between runs"


def _overview(table: TableResult) -> Data:
    axis, outcomes = axis_of(table), summary.column_outcomes(table)
    rows = {year.year: year.row_count for year in table.years}
    usable = {column.name: column.usable_years for column in table.columns}
    days = sorted(str(year.measured_on) for year in table.years if year.measured_on)
    return _dump(table, include=_TABLE_FIELDS) | {
        "years": axis.years,
        "labels": _labels(table, axis.years),
        "months": Period.of(table).months,
        "strays": axis.strays,
        "partial": axis.partial,
        "leftOut": {"years": len(axis.left_out), "rows": sum(year.row_count for year in axis.left_out)},
        "rows": [rows.get(year, 0) for year in axis.years],
        "measured": [days[0], days[-1]] if days else None,
        "columns": [
            {"name": name, "outcome": each, "usableYears": usable.get(name)} for name, each in outcomes.items()
        ],
        "plan": table.dry_run and _plan(table.dry_run),
        "whyNoDate": None if table.year_column else summary.why_no_date(table.year_column_reason or ""),
        "keys": [
            _dump(each) | {"parent": each.parent.table}
            for each in table.expectations
            if each.kind == "references" and each.parent
        ],
    }


def _expectation(expectation: Expectation, table: str) -> Data:
    setting = f"tables:\n  {quoted(table)}:\n    ignoreExpectations:\n      - {quoted(expectation.name)}"
    return _dump(expectation, exclude={"parent"}) | {"setting": setting}


def _plan(plan: DryRun) -> Data:
    scans = {"scans": plan.scans or len(plan.sql), "explainScans": int(plan.explain_sql is not None)}
    return _dump(plan, exclude={"sql", "explain_sql", "learning_sql"}) | scans | {"samples": len(plan.learning_sql)}


def _labels(table: TableResult, years: Sequence[int]) -> dict[int, str]:
    """For each year that the page may name, unless its label is its number."""
    findings = (*table.findings, *table.accepted_findings, *table.gone_findings)
    named = {*years, table.from_year, *(year.year for year in table.years)}
    named.update(year for finding in findings for year in (finding.year, *finding.years))
    label_of = Period.of(table).label
    return {year: label_of(year) for year in sorted(filter(None, named)) if label_of(year) != str(year)}


def table_data(table: TableResult) -> Data:
    """Lists by year follow the table's axis. A column's lists have two more places: undated rows, and all rows."""
    years = axis_of(table).years
    by_year = {year.year: year for year in table.years}
    findings = (*table.findings, *table.accepted_findings, *table.gone_findings)
    explain_sql = table.dry_run and table.dry_run.explain_sql
    return {
        "years": [_dump(by_year[year], exclude={"year"}) if year in by_year else None for year in years],
        "columns": [_column(column, years) for column in table.columns],
        "charts": {finding.id: _chart(finding, table, years) for finding in findings},
        "closeUps": {each.id: _dump(each.focus.close_up) for each in findings if each.focus.close_up},
        "drafts": [_dump(draft) for draft in table.drafts],
        "tableDraft": table.table_draft and _dump(table.table_draft),
        "tests": [_dump(test) for test in table.recommended_tests],
        "sql": table.dry_run.sql if table.dry_run else (),
        "learningSql": table.dry_run.learning_sql if table.dry_run else (),
        "expectations": [_expectation(each, table.name) for each in expectations.in_order(table.expectations)],
        "explain": {"note": summary.EXPLAIN_SCAN, "sql": explain_sql} if explain_sql else None,
    }


def _column(column: ColumnProfile, years: Sequence[int]) -> Data:
    by_year = {year.year: year for year in column.years}
    slots: list[Metrics | None] = [*map(by_year.get, years), column.undated, column.all_years]
    metrics = {metric.key: _series(slots, metric) for metric in _DRAWN if metric.form != "proportion"}
    tops = [each.top_values[0] if each and each.top_values else None for each in slots]
    metrics |= {"topValue": [top and label(top.value) for top in tops], "topCount": [top and top.count for top in tops]}
    estimates = sorted({key for each in slots if each for key in each.estimated})
    return _dump(column, include=_TRAITS) | {
        "metrics": {key: series for key, series in metrics.items() if any(each is not None for each in series)},
        "estimated": {key: [int(bool(each and key in each.estimated)) for each in slots] for key in estimates},
        **{key: _listing(column, listing, years) for key, listing in _LISTINGS.items() if key},
    }


def _series(slots: Sequence[Metrics | None], metric: Metric) -> list[Any]:
    numbers = [getattr(each, metric.name, None) for each in slots]
    if metric.form == "level":
        numbers = [each and (round(each, 1) if abs(each) >= 1e5 else float(f"{each:.6g}")) for each in numbers]
    return [portable(each) for each in numbers]


def _listing(column: ColumnProfile, listing: Listing, years: Sequence[int]) -> Data:
    overall = getattr(column.all_years, listing, None) or ()
    return {
        "counts": [(label(entry.value), entry.count) for entry in overall[:_MOST_LISTED]],
        "mix": usual_mix(column, listing, years),
    }


def _months_show(finding: Finding, table: TableResult) -> bool:
    period, first = Period.of(table), finding.first_day or date.min
    last = finding.last_day or table.as_of or max(year.measured_on or first for year in table.years)
    flagged = range(12 * first.year + first.month, 12 * last.year + last.month + 1)
    rows = {12 * y.year + period.start + n: count for y in table.years for n, count in enumerate(y.months or ())}
    # The months before a table's first row and after its last are no standard.
    return trends.shows(finding, {month: n for month, n in rows.items() if n or month in flagged}, flagged)


def _chart(finding: Finding, table: TableResult, years: Sequence[int]) -> Data | None:
    """Which numbers of the whole table show the finding. None where none do."""
    focus = finding.focus
    if not years or finding.segment or finding.kind == "undated_rows" or focus.was_always_there or focus.run:
        return None
    if finding.metric == "rowCount":
        if finding.kind != "missing_year" and finding.first_day and len(finding.years) <= _MOST_YEARS_BY_MONTH:
            return {"months": ()} if _months_show(finding, table) else None  # its days say which
        if finding.kind == "row_drop" and finding.focus.values:
            return {"months": finding.focus.values}
        rows = dict.fromkeys(years, 0) | {year.year: year.row_count for year in table.years}
        return {"metric": finding.metric} if trends.shows(finding, rows) else None
    own = [column for column in table.columns if column.name in finding.columns and column.all_years]
    column = max(own, key=lambda each: each.name == finding.focus.column, default=None)
    mix, series = None, [trends.by_year(finding, table, column)]
    if column and (listing := _LISTINGS.get(finding.metric)):
        mix = changed_mix(column, listing, years, finding) or usual_mix(column, listing, years)
        series = [
            {y: share for y, share in zip(years, each["shares"], strict=True) if share is not None} for each in mix
        ]
    is_shown = any(trends.shows(finding, numbers) for numbers in series)
    return {"metric": finding.metric, "column": column and column.name, "mix": mix} if is_shown else None
