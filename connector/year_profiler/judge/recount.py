"""Counting the rows that a finding's query returns, from the profile alone."""

from typing import Literal, NamedTuple

from year_profiler.records.evidence import Evidence
from year_profiler.records.profile import ColumnProfile, YearMetrics

_COUNTS = {
    "null": "null_count",
    "filled": "values_count",
    "blank": "blank_count",
    "equals_column": "copy_count",
    "negative": "negative_count",
    "non_finite": "non_finite_count",
    "implausible": "implausible_count",
}
Precision = Literal["", "about ", "at least ", "at most "]


class Count(NamedTuple):
    rows: int
    total: int
    """All rows of those years for a count of nulls, and otherwise the rows that have a value."""
    precision: Precision


def count_evidence(evidence: Evidence, column: ColumnProfile) -> Count:
    """Count in every year of the evidence, also in those that were too thin to be judged."""
    years = [year for year in column.years if any(first <= year.year <= last for first, last in evidence.spans)]
    total = sum(year.rows if evidence.test == "null" else year.values_count for year in years)
    counts = [_count(evidence, year) for year in years]
    rows = sum(count for count, _ in counts)
    precision: Precision = (
        "" if all(exact for _, exact in counts) else "at most " if evidence.is_negated else "at least "
    )
    listing = {"among": "topValues", "shaped": "shapes"}.get(evidence.test, "valuesCount")
    precision = "about " if any(listing in year.estimated for year in years) else precision
    return Count(total - rows if evidence.is_negated else rows, total, precision)


def repeats(year: YearMetrics) -> int | None:
    """Count the values that repeat an earlier one. Blanks are missing keys, not repeated ones."""
    return year.duplicate_count and year.duplicate_count - max(0, (year.blank_count or 0) - 1)


def positives(year: YearMetrics) -> int | None:
    others = year.negative_count
    return (
        None if others is None else year.values_count - others - (year.zero_count or 0) - (year.non_finite_count or 0)
    )


def _count(evidence: Evidence, year: YearMetrics) -> tuple[int, bool]:
    """Give the count, and whether it is whole: a list of frequent values may leave a rare one out."""
    if evidence.test in ("among", "shaped"):
        listed = (year.top_values if evidence.test == "among" else year.shapes) or ()
        named = [entry.count for entry in listed if entry.value in evidence.values]
        withheld = (year.withheld_count or 0) if evidence.test == "among" else 0
        is_whole = sum(each.count for each in listed) + withheld == year.values_count
        return sum(named), len(named) == len(evidence.values) or is_whole
    derived = {"repeats": repeats, "positive": positives}.get(evidence.test)
    count = derived(year) if derived else getattr(year, _COUNTS[evidence.test])
    return count or 0, count is not None or not year.values_count
