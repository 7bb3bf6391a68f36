"""A finding's metric by year, and whether such numbers show it. Beside its sentence, others would deny it."""

from collections.abc import Container, Mapping
from statistics import median

from year_profiler.metrics import METRICS
from year_profiler.records.findings import Finding
from year_profiler.records.profile import ColumnProfile, Metrics
from year_profiler.records.results import TableResult

_VISIBLE = 0.2
"""The least difference, as a part of the larger number."""
_NEIGHBOURS = 3


def by_year(finding: Finding, table: TableResult, column: ColumnProfile | None) -> dict[int, float]:
    """Empty where the metric isn't kept by year. Of a listing, it is the share of the values that are named."""
    if finding.metric == "duplicateRows":
        return {
            y.year: y.duplicate_rows / y.row_count for y in table.years if y.duplicate_rows is not None and y.row_count
        }
    numbers = {year.year: _number(finding, year) for year in column.years} if column else {}
    return {year: number for year, number in numbers.items() if number is not None}


def _number(finding: Finding, year: Metrics) -> float | None:
    metric = next((each for each in METRICS if each.key == finding.metric), None)
    if metric is None or (found := getattr(year, metric.name)) is None or isinstance(found, str):
        return None
    if metric.form == "listing":
        found = sum(each.count for each in found if each.value in finding.focus.values)
    if metric.form in ("share", "listing"):
        return found / year.values_count if year.values_count else None
    return float(found)


def shows(finding: Finding, numbers: Mapping[int, float], flagged: Container[int] | None = None) -> bool:
    """The numbers are the whole table's, in order, by year or by whatever `flagged` names."""
    if finding.segment:
        return False
    if finding.first_day is None:  # it was found in such numbers, unless they are flat
        return len(set(numbers.values())) > 1
    odd = {key: number for key, number in numbers.items() if key in (finding.years if flagged is None else flagged)}
    others = {key: number for key, number in numbers.items() if key not in odd}
    if not odd or not others:
        return False
    usual = [number for key, number in others.items() if key < min(odd)][-_NEIGHBOURS:]
    usual = usual or list(others.values())[:_NEIGHBOURS]
    level, way = median(usual), _way(finding)
    beyond = (n for n in odd.values() if (way >= 0 and n > max(usual)) or (way <= 0 and n < min(usual)))
    return any(abs(number - level) > _VISIBLE * max(abs(number), abs(level)) for number in beyond)


def _way(finding: Finding) -> float:
    """Positive where the numbers should rise, and 0 where they may move either way."""
    if finding.metric == "rowCount" or finding.kind == "frozen":  # what they have seen is in another unit
        return 1 if finding.kind == "row_surge" else -1
    if finding.metric in ("topValues", "shapes") or finding.seen is None or finding.expected is None:
        return 0
    return finding.seen - finding.expected
