"""A number by year as one line of text, in which similar years are told together."""

from collections.abc import Callable, Container, Mapping

from year_profiler.judge import wording
from year_profiler.metrics import METRICS
from year_profiler.openmetadata.publish.blocks import Line
from year_profiler.periods import Period
from year_profiler.records.findings import Finding
from year_profiler.records.results import TableResult
from year_profiler.report import trends

_ALIKE = 0.1
"""Neighbouring years that differ by no more than this part are told as one run."""


def rows_line(result: TableResult, most: int) -> Line:
    rows = {year.year: float(year.row_count) for year in result.years}
    loads = (finding for finding in result.findings if finding.metric == "rowCount")
    odd = {year for finding in loads for year in finding.years}
    rows |= {year: 0 for year in odd - rows.keys() if min(rows) < year < max(rows)}
    return Line(_runs(rows, odd, lambda count: f"{count:,.0f}", Period.of(result), most, alike=0), "Rows by year:")


def finding_line(finding: Finding, result: TableResult, most: int) -> Line | None:
    """The metric that a finding is about. None where that is the rows, wasn't kept, or doesn't show it."""
    name = finding.focus.column or next(iter(finding.columns), None)
    column = next((each for each in result.columns if each.name == name), None)
    metric = next((each for each in METRICS if each.key == finding.metric), None)
    if finding.focus.was_always_there or finding.focus.run:  # the years didn't show it
        return None
    if not trends.shows(finding, numbers := trends.by_year(finding, result, column)):
        return None
    title = "Copied rows"
    if metric and metric.form == "listing":
        title = f"{name}, share of {wording.listed([wording.quoted(value) for value in finding.focus.values], 2)}"
    elif metric:
        title = f"{name}, {metric.label.lower()}"
    show = wording.percent if metric is None or metric.form in ("share", "proportion", "listing") else wording.amount
    return Line(_runs(numbers, set(finding.years), show, Period.of(result), most, _ALIKE), f"{title}:")


def _runs(
    numbers: Mapping[int, float],
    flagged: Container[int],
    show: Callable[[float], str],
    period: Period,
    most: int,
    alike: float,
) -> str:
    """Join the most similar neighbours until `most` runs are left. Flagged years join others last."""

    def ends(years: list[int]) -> tuple[float, float]:
        return min(numbers[year] for year in years), max(numbers[year] for year in years)

    def cost(place: int) -> tuple[bool, float]:
        low, high = ends(runs[place] + runs[place + 1])
        if show(low) == show(high):
            return False, 0
        crosses = (runs[place][-1] in flagged) != (runs[place + 1][0] in flagged)
        return crosses, (high - low) / max(abs(low), abs(high))

    runs = [[year] for year in sorted(numbers)]
    while len(runs) > 1:
        place = min(range(len(runs) - 1), key=cost)
        if len(runs) <= most and cost(place) > (False, alike):
            break
        runs[place : place + 2] = [runs[place] + runs[place + 1]]
    spans = ("–".join(dict.fromkeys(map(period.label, (run[0], run[-1])))) for run in runs)
    values = (" to ".join(dict.fromkeys(map(show, ends(run)))) for run in runs)
    return "; ".join(f"{span}: {value}" for span, value in zip(spans, values, strict=True)) + "."
