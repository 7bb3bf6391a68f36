"""What a rule declares, and its three answers."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, get_args

from year_profiler.judge.context import ColumnContext, TableContext
from year_profiler.judge.signal import Signal
from year_profiler.metrics import MEAN, RELATIVE_SIZE, TOP_VALUES, WITHHELD_COUNT
from year_profiler.metrics.metric import Metric
from year_profiler.records.findings import FindingKind
from year_profiler.records.profile import NotJudged

_Context = TypeVar("_Context", TableContext, ColumnContext)

EVERY_KIND: tuple[FindingKind, ...] = get_args(FindingKind)
DISTRIBUTION_KINDS: tuple[FindingKind, ...] = ("level_shift", "values_changed", "format_change")


@dataclass(frozen=True)
class Found:
    signals: tuple[Signal, ...]


class Clean:
    """The rule looked, and found nothing."""


@dataclass(frozen=True)
class Rule(Generic[_Context]):
    """Looks for one kind of fault in a table or a column, and declares what that takes and what it accounts for.

    >>> @rule("null_spike", least_years=5)
    ... def quiet(table: TableContext) -> list[Signal]:
    ...     return []
    >>> from datetime import date
    >>> from year_profiler.records.profile import TableProfile
    >>> from year_profiler.settings import Settings
    >>> quiet.judge(TableContext(TableProfile(name="t"), Settings(), date(2024, 1, 1))).reason
    'too_few_years'
    """

    kind: FindingKind
    find: Callable[[_Context], Iterable[Signal | NotJudged]]
    also: Collection[FindingKind] = ()
    """Other kinds that it looks for at the same time."""
    applies: Callable[[_Context], bool] = lambda _: True
    needs: Collection[Metric] = ()
    least_years: int = 3
    counts_rows: bool = False
    """Whether it goes by how many rows a year or a day has, which a sample of blocks doesn't tell."""
    explains: Collection[FindingKind] = ()
    """What later rules would report of the same fault, in its years."""
    explains_nearby: Collection[FindingKind] = ()
    """The same, and also a year apart, since rules may date one change differently."""
    is_fallback: bool = False
    """Whether it keeps quiet where another rule has found the same evidence in its years."""
    side_effects: Collection[FindingKind] = ()
    """For a rule on whole rows: what its fault does to the columns by itself."""

    def judge(self, context: _Context, *, by_day: bool = False) -> "Found | Clean | NotJudged | None":
        """Give the rule's answer, or None for a column in which this fault can't occur."""
        column = context.profile if isinstance(context, ColumnContext) else None
        # What a column of an unknown type holds may be anything.
        fits = column is None or column.kind == "other" or all(metric.applies_to(column) for metric in self.needs)
        if not fits or not self.applies(context):
            return None
        if self.counts_rows and context.table.profile.samples_blocks:
            detail = "A sample of blocks misses whole days and years. Sample by row, with the method BERNOULLI."
            return NotJudged(kind=self.kind, reason="sample", detail=detail)
        answers = list(self.find(context))
        if signals := tuple(answer for answer in answers if isinstance(answer, Signal)):
            return Found(signals)
        return self._obstacle(context, by_day) or next(
            (each for each in answers if isinstance(each, NotJudged)), Clean()
        )

    def _obstacle(self, context: _Context, by_day: bool) -> NotJudged | None:
        years = context.filled_years if isinstance(context, ColumnContext) and self.needs else context.years
        for metric in self.needs:
            if years and not any(_has(year, metric) for year in years):
                reason, detail = _why_missing(metric, context)
                return NotJudged(kind=self.kind, reason=reason, detail=detail)
        if len(years) < (1 if by_day else self.least_years):
            detail = f"It takes {self.least_years} years with enough rows, and there are {len(years)}."
            return NotJudged(kind=self.kind, reason="too_few_years", detail=detail)
        return None


def _has(year: Any, metric: Metric) -> bool:
    """An empty list of frequent values isn't stored. It is empty where no value repeats, or none in a probe."""
    is_empty = metric is TOP_VALUES and (metric.key in year.estimated or year.duplicate_count == 0)
    stand_in = {TOP_VALUES: WITHHELD_COUNT, MEAN: RELATIVE_SIZE}.get(metric, metric)
    return is_empty or getattr(year, metric.name) is not None or getattr(year, stand_in.name) is not None


def _why_missing(metric: Metric, context: TableContext | ColumnContext) -> tuple[Any, str]:
    if isinstance(context, ColumnContext) and context.profile.kind == "other":
        return "type", f"Only nulls are counted in a column of type {context.profile.data_type}. Cast it in a view."
    if isinstance(context, ColumnContext) and context.profile.sensitive:
        return "sensitive", "The values of a sensitive column aren't taken."
    if metric.name in context.table.lacks:
        return "engine", f"This engine doesn't give the metric {metric.key}."
    if context.table.sample_fraction < 1:
        return "sample", f"A sample doesn't give the metric {metric.key}."
    return "not_measured", f"The metric {metric.key} wasn't taken. See the setting metrics, and the skips."


def rule(
    kind: FindingKind, **declared: Any
) -> Callable[[Callable[[_Context], Iterable[Signal | NotJudged]]], Rule[_Context]]:
    """Declare the decorated function as a rule, with the fields of `Rule`."""
    return lambda find: Rule(kind, find, **declared)
