"""Keeping what findings quote in their test results, which have the table's permissions as our document hasn't.

A result's `sampleData` is the field for rows that failed a test. A run that doesn't read a finding's rows again gets
the finding's words back from there.

If that test case is deleted, the next run reads the table again. With `testCases: none`, a run that doesn't read a
finding's rows again can only name its kind, columns and days.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace

from year_profiler.openmetadata.api import Json
from year_profiler.openmetadata.publish.case_results import BY_YEAR, CaseKey, CaseResult, case_of
from year_profiler.openmetadata.publish.quotes import Quote, quote_of, quoting_in
from year_profiler.openmetadata.publish.sample_data import quotes_in
from year_profiler.openmetadata.table import CatalogTable
from year_profiler.records.findings import Finding
from year_profiler.records.profile import Skip
from year_profiler.records.snapshot import Snapshot


def quotes_kept_in(cases: Iterable[Json]) -> dict[str, Quote]:
    results = (case["testCaseResult"] for case in cases if case.get("testCaseResult"))
    oldest_first = sorted(results, key=lambda result: result["timestamp"])
    return {key: quote for result in oldest_first for key, quote in quotes_in(result).items()}


def carrying(
    results: Sequence[CaseResult], snapshot: Snapshot, table: CatalogTable, lost: Container[str], *, is_skip: bool
) -> list[CaseResult]:
    """The results, each with its own quotes, so that a column's go when its test case is deleted.

    The table's takes those of a column that has no result, but after a skip the columns' last results still hold them.
    """
    own: defaultdict[CaseKey, dict[str, Quote]] = defaultdict(dict)
    reached = {result.key for result in results}
    for key, about in sorted(quoting_in(snapshot).items()):
        home = _home(about, table)
        own[home if home in reached or is_skip else (table.link or "", BY_YEAR)][key] = quote_of(about)
    return [_with(result, own[result.key], lost) for result in results]


def _home(about: Finding | Skip, table: CatalogTable) -> CaseKey:
    if isinstance(about, Finding):
        return case_of(about, table)
    link = table.column_link(table.holder(about.column)) if about.column else None
    return link or table.link or "", BY_YEAR


def _with(result: CaseResult, own: dict[str, Quote], lost: Container[str]) -> CaseResult:
    quotes = {key: quote for key, quote in own.items() if key not in lost}
    return replace(result, quotes=quotes, notable=result.notable or bool(own))
