"""What a metric declares."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

from pydantic.alias_generators import to_camel

from year_profiler.engines.sql import Node
from year_profiler.metrics import merges
from year_profiler.metrics.operand import Operand
from year_profiler.records.profile import MetricGroup
from year_profiler.records.source import Column, ColumnKind


@dataclass(frozen=True)
class Metric:
    """Declares one number that is measured on a column, for the scans, the snapshot and every output.

    >>> p95 = Metric("p95_value", "95th percentile", form="level")
    >>> p95.key, p95.reveals_value
    ('p95Value', True)
    """

    name: str
    """Its field in `Metrics`."""
    label: str
    kinds: frozenset[ColumnKind] | None = None
    """The kinds of column that have it. With None, all do."""
    group: MetricGroup | None = None
    """The entry of the setting `metrics` that switches it on."""
    aggregate: Callable[[Operand], Node | None] | None = None
    """Its SQL in the first scan. A metric without one comes from a later scan, or from other metrics."""
    merge: merges.Merge | None = None
    """How it follows from its parts. One that has an aggregate needs it, since the first scan groups by day."""
    read: Callable[[Any, ColumnKind], Any] = lambda raw, _: int(raw)
    is_averaged: bool = False
    """Whether the aggregate is a total, to be divided by the count of values."""
    reveals_value: bool = True
    """Unless a metric denies this, it stays out of a snapshot in the catalog."""
    is_published: bool = True
    """Whether test results and the flat exports carry it, beside the JSON."""
    form: Literal["count", "share", "proportion", "level", "exact", "listing"] = "count"
    """How the report shows it. A `share` is a count that is shown as a part of the values."""
    chart: Literal["always", "if_any"] | None = None
    of_value: Callable[[Any], Any] | None = None
    """What `aggregate` gives for one value alone. A column whose values are all counted is then spared it."""

    def __post_init__(self) -> None:
        if self.aggregate and not self.merge:
            raise ValueError(f"The metric {self.name} has an aggregate, and so needs a merge.")

    @cached_property
    def key(self) -> str:
        """Its name in JSON."""
        return to_camel(self.name)

    @property
    def is_additive(self) -> bool:
        return self.merge is merges.total

    @property
    def fold(self) -> merges.Merge | None:
        """The merge of its aggregates as the warehouse gives them, before any is divided."""
        return merges.sum_of_sums if self.is_averaged else self.merge

    def applies_to(self, column: Column) -> bool:
        return self.kinds is None or column.kind in self.kinds


def counting(
    name: str,
    label: str,
    kinds: frozenset[ColumnKind],
    group: MetricGroup,
    test: Callable[[Operand], Node | None],
    of_value: Callable[[Any], bool] | None = None,
    *,
    is_published: bool = True,
) -> Metric:
    """Declare a count of the values that pass `test`, which `of_value` may repeat in Python."""

    def aggregate(operand: Operand) -> Node | None:
        condition = test(operand)
        return None if condition is None else operand.dialect.count_if(condition)

    shown: dict[str, Any] = {"is_published": is_published, "form": "share", "chart": "if_any" if is_published else None}
    return Metric(name, label, kinds, group, aggregate, merges.total, reveals_value=False, of_value=of_value, **shown)
