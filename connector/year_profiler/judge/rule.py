"""What a rule declares, and why one may be unable to look."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from year_profiler.judge.context import ColumnContext, TableContext
from year_profiler.judge.signal import Signal, Suspect
from year_profiler.metrics import MEAN, RELATIVE_SIZE, TOP_VALUES, WITHHELD_COUNT
from year_profiler.metrics.metric import Metric
from year_profiler.records.findings import FindingKind
from year_profiler.records.profile import NotJudged

_Context = TypeVar("_Context", TableContext, ColumnContext)
_Find = Callable[[_Context], Iterable[Suspect | Signal]]
_NESTED = re.compile(r"(?i)json|variant|struct|array|map|object|super|row\(")


@dataclass(frozen=True)
class Rule(Generic[_Context]):
    """Looks for one family of faults in a table or a column, along whichever axis the table has."""

    kinds: tuple[FindingKind, ...]
    find: _Find[_Context]
    applies: Callable[[_Context], bool] = lambda _: True
    needs: Collection[Metric] = ()
    least_years: int = 3
    """In a table with no days."""
    counts_rows: bool = False
    """Whether it goes by how many rows a year or a day has, which a sample of blocks doesn't tell."""

    def fits(self, context: _Context) -> bool:
        column = context.profile if isinstance(context, ColumnContext) else None
        # What a column of an unknown type holds may be anything.
        has_type = column is None or column.kind == "other" or all(metric.applies_to(column) for metric in self.needs)
        return has_type and self.applies(context)

    def gaps(self, context: _Context) -> list[NotJudged]:
        """Its kinds that can't be looked for."""
        why = self._obstacle(context)
        off = ("switched_off", "The settings disable it.")
        reasons = ((kind, off if kind in context.disabled else why) for kind in self.kinds)
        return [NotJudged(kind=kind, reason=each[0], detail=each[1]) for kind, each in reasons if each]

    def _obstacle(self, context: _Context) -> tuple[Any, str] | None:
        if self.counts_rows and context.table.profile.samples_blocks:
            return "sample", "A sample of blocks misses whole days and years. Sample by row, with the method BERNOULLI."
        years = context.filled_years if isinstance(context, ColumnContext) and self.needs else context.years
        for metric in self.needs:
            if years and not any(has_metric(year, metric) for year in years):
                return _why_missing(metric, context)
        if context.table.is_of_runs:
            least = self.least_years if self.least_years > 3 else min(self.least_years, 2)
            detail = f"It is judged from run to run. That takes {least} runs with enough rows, and it has {len(years)}."
            return ("too_few_years", detail) if len(years) < least else None
        if len(years) < (min(1, self.least_years) if context.table.profile.last_day else self.least_years):
            return "too_few_years", f"It takes {self.least_years} years with enough rows, and it has {len(years)}."
        return None


def has_metric(year: Any, metric: Metric) -> bool:
    """An empty list of frequent values isn't stored. It is empty where no value repeats, or none in a probe."""
    is_empty = metric is TOP_VALUES and (metric.key in year.estimated or year.duplicate_count == 0)
    stand_in = {TOP_VALUES: WITHHELD_COUNT, MEAN: RELATIVE_SIZE}.get(metric, metric)
    return is_empty or getattr(year, metric.name) is not None or getattr(year, stand_in.name) is not None


def _why_missing(metric: Metric, context: TableContext | ColumnContext) -> tuple[Any, str]:
    if isinstance(context, ColumnContext) and context.profile.kind == "other":
        if "fields" in context.table.lacks and _NESTED.search(context.profile.data_type):
            return "engine", "Nested fields are read only on Snowflake, DuckDB, PostgreSQL, BigQuery and Spark."
        return "type", f"Only nulls are counted in a column of type {context.profile.data_type}. Cast it in a view."
    if isinstance(context, ColumnContext) and context.profile.sensitive:
        return "sensitive", "The values of a sensitive column aren't taken."
    if metric.name in context.table.lacks:
        return "engine", f"This engine doesn't give the metric {metric.key}."
    if context.table.sample_fraction < 1:
        return "sample", f"A sample doesn't give the metric {metric.key}."
    if context.table.is_of_runs:
        return "not_measured", f"The metric {metric.key} wasn't taken or kept by every run. A catalog keeps no values."
    return "not_measured", f"The metric {metric.key} wasn't taken. See the setting metrics, and the skips."


def rule(*kinds: FindingKind, **declared: Any) -> Callable[[_Find[_Context]], Rule[_Context]]:
    """Declare the decorated function as a rule, with the fields of `Rule`."""
    return lambda find: Rule(kinds, find, **declared)
