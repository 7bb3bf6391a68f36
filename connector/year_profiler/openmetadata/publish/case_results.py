"""Which test cases a table's result calls for, and what each one says."""

import json
import uuid
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import pairwise

from year_profiler.explain.upstream import Located
from year_profiler.judge import wording
from year_profiler.metrics import METRICS
from year_profiler.openmetadata.api import Json
from year_profiler.openmetadata.publish.quotes import Quote
from year_profiler.openmetadata.publish.sample_data import FREQUENT_VALUES, Alerted, sample_data
from year_profiler.openmetadata.table import CatalogTable
from year_profiler.periods import Period
from year_profiler.records.findings import Finding
from year_profiler.records.profile import ColumnProfile, Metrics
from year_profiler.records.results import TableResult
from year_profiler.report import expectations
from year_profiler.report.summary import affected_days

BY_YEAR = "year_profile"
SCHEMA = "year_profile_schema"
CaseKey = tuple[str, str]
"""An entity link, and the name of the test case on it."""
Trails = Mapping[str, Sequence[Located]]
"""By the id of a view's finding: the findings that it repeats, with the one furthest upstream last."""

_PUBLISHED_METRICS = [metric.key for metric in METRICS if metric.is_published]
_IMPACT = {"info": 0.3, "warning": 0.6, "critical": 1.0}
_MOST_MESSAGES = 20
_MOST_EXPECTATIONS = 60
_RECENT_DAYS = 90
_NO_FINDINGS, _NONE_ON_ROWS = "No findings.", "Nothing was found in whole rows."
_FINDING_VALUES = ("firstDay", "lastDay", "segment", "sourceTable")


@dataclass(frozen=True)
class CaseResult:
    key: CaseKey
    status: str
    text: str
    values: Json
    notable: bool
    """Whether it is worth creating the test case for."""
    years: Sequence[tuple[str, Json, Sequence[Finding]]] = ()
    counts_only: bool = False
    failing: Sequence[Finding] = ()
    newest: date | None = None
    """The table's last day with rows."""
    shown: frozenset[str] = frozenset()
    """The columns whose values it holds, unless they are hidden."""
    quotes: Mapping[str, Quote] = field(default_factory=dict)
    alerted: Alerted | None = None
    """These two are for the next run: see `kept_quotes.py` and `alerts.py`."""

    @property
    def _kept(self) -> str | None:
        return sample_data(self.quotes, self.alerted)

    def body(self, timestamp: int, year_column: str) -> Json:
        if_none = _NO_FINDINGS if "::columns::" in self.key[0] else _NONE_ON_ROWS
        dimensions = [_dimension(timestamp, year_column, *year, if_none) for year in self.years]
        summary = {"testCaseStatus": self.status, "result": self.text, "testResultValue": _pairs(self.values)}
        summary |= {"sampleData": kept} if (kept := self._kept) else {}
        return summary | {"timestamp": timestamp, "dimensionResults": dimensions}

    def is_part_of(self, stored: Json) -> bool:
        return _metrics(_texts(self.values)).items() <= values_in(stored).items()

    def is_same_as(self, stored: Json) -> bool:
        before = (stored.get("testCaseStatus"), stored.get("result"), values_in(stored), stored.get("sampleData"))
        return before == (self.status, self.text, _texts(self.values), self._kept)


def values_in(stored: Json) -> Json:
    return {pair.get("name"): pair.get("value") for pair in stored.get("testResultValue") or []}


def metrics_in(stored: Json) -> Json:
    """Without what a finding put there, which mustn't outlive it."""
    return _metrics(values_in(stored))


def _metrics(values: Json) -> Json:
    return {name: value for name, value in values.items() if name not in _FINDING_VALUES}


def raises_alarm(finding: Finding, this_year: int) -> bool:
    """Old history that was already wrong when we came opens no incident."""
    if finding.status == "accepted" or finding.severity == "info":
        return False
    # Its age counts as of the day it was found, so that its incident doesn't close while it goes on.
    found_on, goes_on = finding.first_seen or date.today(), finding.last_day is None
    if goes_on and finding.first_day and (found_on - finding.first_day).days <= _RECENT_DAYS:
        return True
    # With no date to tell its age, a fault that a run has just found, or a broken rule, is taken to be new.
    if goes_on and finding.year is None and (finding.focus.run or finding.focus.expectation):
        return True
    is_recent = (finding.through_year or finding.year or this_year) >= this_year - 1
    return finding.severity == "critical" and (finding.after_first_run or is_recent)


def fails_case(finding: Finding, trails: Trails, this_year: int) -> bool:
    """A view leaves the alarm to its source, unless the fault is too slight there to raise one."""
    upstream = (each.finding for each in trails.get(finding.id, ()))
    is_handled = any(each.status == "accepted" or raises_alarm(each, this_year) for each in upstream)
    return raises_alarm(finding, this_year) and not is_handled


def case_of(finding: Finding, table: CatalogTable) -> CaseKey:
    """The one test case that a finding can fail, so that it opens one incident."""
    if finding.kind == "schema_change":
        return table.link or "", SCHEMA
    holders = set(map(table.holder, finding.columns))
    link = table.column_link(holders.pop()) if len(holders) == 1 and finding.id not in table.own_findings else None
    return link or table.link or "", BY_YEAR


def case_results(result: TableResult, table: CatalogTable, this_year: int, trails: Trails) -> Iterator[CaseResult]:
    link = table.link or ""
    if result.status == "skipped":
        yield CaseResult((link, BY_YEAR), "Aborted", _reasons(result, None), {}, notable=True)
        return

    label = Period.of(result).label

    def judged(key: CaseKey, findings: Sequence[Finding], values: Json, years: dict[int, Json]) -> CaseResult:
        failing = [one for one in findings if fails_case(one, trails, this_year) and case_of(one, table) == key]
        flagged = [(one, set(_flagged_years(one))) for one in findings]
        by_year = [(label(year), years[year], [one for one, own in flagged if year in own]) for year in sorted(years)]
        status, text = "Failed" if failing else "Success", _messages(findings, trails)
        values = values | _finding_values(failing or findings, trails)
        is_notable = bool(findings) or key == (link, BY_YEAR)
        return CaseResult(
            key,
            status,
            text,
            values,
            is_notable,
            by_year,
            failing=failing,
            newest=result.last_day,
            shown=_quoted(findings),
        )

    own = [finding for finding in result.findings if case_of(finding, table) == (link, BY_YEAR)]
    rows = {year: {"rowCount": 0} for year in _years_without_rows(own, result)}
    counts = {one.year: {"rowCount": one.row_count, "duplicateRows": one.duplicate_rows} for one in result.years}
    totals = {"rowCount": result.row_count, "undatedRows": result.undated_rows, "duplicateRows": result.duplicate_rows}
    totals |= {} if result.year_column else {"undatedRows": None}
    whole = judged((link, BY_YEAR), own, totals | {"samplePercent": result.sample_percent}, {**rows, **counts})
    elsewhere = list(_elsewhere([each for each in result.findings if each not in own], this_year, trails))
    lines = [*([whole.text] if own or not elsewhere else []), *elsewhere, *_expectations(result)]
    yield replace(whole, text="\n".join(lines).replace("\0", " "))

    yield schema_result(result, table, this_year, trails)

    for column in (column for column in result.columns if not column.parent):
        if column_link := table.column_link(table.stored_name(column.name)):
            key = (column_link, BY_YEAR)
            if column.all_years is None:
                yield CaseResult(key, "Aborted", _reasons(result, column), {}, notable=True)
            else:
                findings = [one for one in result.findings if _is_told_on(column, key, one, table)]
                years = {metrics.year: _values(metrics) for metrics in column.years}
                case = judged(key, findings, _values(column.all_years), years)
                text, shown = "\n".join([case.text, *_not_judged(column)]), case.shown | {column.name, FREQUENT_VALUES}
                yield replace(case, text=text, shown=shown, counts_only=column.sensitive)


def schema_result(result: TableResult, table: CatalogTable, this_year: int, trails: Trails) -> CaseResult:
    changes = _schema_changes(result)
    failing = [change for change in changes if fails_case(change, trails, this_year)]
    status, key = "Failed" if failing else "Success", (table.link or "", SCHEMA)
    values = {"schemaChanges": len(changes)} | _finding_values(changes, trails)
    return CaseResult(key, status, _messages(changes, trails), values, notable=bool(changes), failing=failing)


def closing_results(cases: Mapping[CaseKey, Json], current: Sequence[CaseResult]) -> Iterator[CaseResult]:
    """For the cases that no result reaches any more. Only a pass closes an incident."""
    reached = {result.key for result in current}
    text = "This column is no longer profiled: it was excluded, renamed or dropped."
    for key, case in cases.items():
        if key not in reached and (case.get("testCaseResult") or {}).get("testCaseStatus") in ("Failed", "Aborted"):
            yield CaseResult(key, "Success", text, {}, notable=False)


def _elsewhere(findings: Sequence[Finding], this_year: int, trails: Trails) -> Iterator[str]:
    """For the table's test case. It quotes no value, so that a column's go when its own test case is deleted."""
    for finding in sorted(findings, key=lambda each: not fails_case(each, trails, this_year))[:_MOST_MESSAGES]:
        whose = "of schema changes" if finding.kind == "schema_change" else f"of {wording.listed(finding.columns)}"
        fate = "fails for" if fails_case(finding, trails, this_year) else "has"
        yield f"The test case {whose} {fate} a finding: {finding.severity} {finding.kind} [{finding.id}]."
    if rest := findings[_MOST_MESSAGES:]:
        yield f"The columns' test cases have {len(rest):,} more."


def _quoted(findings: Sequence[Finding]) -> frozenset[str]:
    segments = (part.column for finding in findings if finding.segment for part in finding.segment.parts)
    return frozenset((*segments, *(name for finding in findings for name in finding.columns)))


def _is_told_on(column: ColumnProfile, key: CaseKey, finding: Finding, table: CatalogTable) -> bool:
    """A fault of several columns marks the years of each, but a broken relation is no fault of any one of them."""
    if finding.kind == "schema_change" or finding.focus.expectation:
        return case_of(finding, table) == key
    return table.stored_name(column.name) in map(table.holder, finding.columns)


def _not_judged(column: ColumnProfile) -> Iterator[str]:
    for detail in dict.fromkeys(gap.detail for gap in column.not_judged):
        yield f"Not judged for {', '.join(gap.kind for gap in column.not_judged if gap.detail == detail)}: {detail}"


def _expectations(result: TableResult) -> Iterator[str]:
    listed = expectations.in_order(result.expectations)
    if listed:
        yield "Expectations, each with the name by which the setting ignoreExpectations switches it off:"
    for each in listed[:_MOST_EXPECTATIONS]:
        yield f"[{each.name}] {each.sentence} {expectations.standing(each)}"
    if rest := listed[_MOST_EXPECTATIONS:]:
        yield f"The report lists {len(rest):,} more."


def _schema_changes(result: TableResult) -> list[Finding]:
    return [finding for finding in result.findings if finding.kind == "schema_change"]


def _flagged_years(finding: Finding) -> Sequence[int]:
    """Of a lasting step that is only news, the first year alone is marked."""
    return finding.years[:1] if finding.lasting and finding.severity == "info" else finding.years


def _years_without_rows(findings: Sequence[Finding], result: TableResult) -> set[int]:
    """They need a dimension to fail. In a table of every tenth year, those between aren't missing."""
    present = [one.year for one in result.years]
    step = min((after - before for before, after in pairwise(present)), default=1)
    gaps = (finding for finding in findings if finding.kind in ("missing_year", "stale"))
    return {year for finding in gaps for year in finding.years[::step]}.difference(present)


def _finding_values(findings: Sequence[Finding], trails: Trails) -> Json:
    """When, where and whence, all of one finding: the most urgent."""
    if not findings:
        return {}
    lead = findings[0]
    days = (day and day.isoformat() for day in (lead.first_day, lead.last_day))
    trail = trails.get(lead.id)
    return dict(zip(_FINDING_VALUES, (*days, _segment(lead), trail[-1].table if trail else None), strict=True))


def _segment(finding: Finding) -> str | None:
    return wording.segment(finding.segment) if finding.segment else None


def _particulars(finding: Finding, trails: Trails) -> Iterator[str]:
    if affected_days(finding):
        yield f"Days: {finding.first_day} to {finding.last_day or 'now'}"
    if finding.segment:
        yield f"Segment: {_segment(finding)}"
    if trail := trails.get(finding.id):
        source = trail[-1]
        fate = "where it was accepted" if source.finding.status == "accepted" else "so mend it there"
        yield f"Source: it comes from {source.table} [{source.finding.id}], {fate}."
    if finding.sql:
        yield f"Query: {finding.sql}"


def _reasons(result: TableResult, column: ColumnProfile | None) -> str:
    skips = [skip for skip in result.skips if skip.column == (column and column.name)] or result.skips
    return " ".join(f"Skipped ({skip.reason}): {skip.detail}" for skip in skips)


def _messages(findings: Sequence[Finding], trails: Trails) -> str:
    lines = []
    for finding in findings[:_MOST_MESSAGES]:
        change = finding.schema_change
        advice = [change.risk_reason, change.possible_impact, change.next_action] if change else []
        sentences = [finding.message, *(sentence for sentence in advice if sentence not in finding.message)]
        lines.append(f"{finding.severity.title()} {finding.kind} [{finding.id}]: {' '.join(sentences)}")
        lines += _particulars(finding, trails)
    if warning := next((finding for finding in findings if finding.severity != "info"), None):
        lines.append(f"If this is no fault, add to this test case's description: Dismiss {warning.id}: your reason")
    return "\n".join(lines).replace("\0", " ") or _NO_FINDINGS


def _values(metrics: Metrics) -> Json:
    dumped = metrics.model_dump(mode="json", by_alias=True)
    suffixes = dict.fromkeys(metrics.estimated, " (estimate)")
    return {name + suffixes.get(name, ""): dumped[name] for name in _PUBLISHED_METRICS if name in dumped}


def _texts(values: Json) -> dict[str, str]:
    texts = {name: value if isinstance(value, str) else json.dumps(value) for name, value in values.items()}
    return {name: text.replace("\0", " ") for name, text in texts.items() if values[name] is not None}


def _pairs(values: Json) -> list[Json]:
    return [{"name": name, "value": text} for name, text in _texts(values).items()]


def _dimension(timestamp: int, column: str, year: str, values: Json, findings: Sequence[Finding], if_none: str) -> Json:
    return {
        "id": str(uuid.uuid4()),
        "testCaseResultId": str(uuid.uuid4()),  # Required, though the server puts in its own.
        "timestamp": timestamp,
        # The UI looks dimensions up by the name of a real column.
        "dimensionKey": f"{column}={year}",
        "dimensionValues": [{"name": column, "value": year}],
        "testCaseStatus": "Failed" if findings else "Success",
        "result": " ".join(finding.message for finding in findings).replace("\0", " ") or if_none,
        "testResultValue": _pairs(values | _finding_values(findings, {})),
        "impactScore": max((_IMPACT[finding.severity] for finding in findings), default=0),
    }
