"""Which rows a finding is about. The judge says it in these terms, and `measure.evidence` turns them into SQL."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

from year_profiler.records.base import Value
from year_profiler.records.expectations import Check
from year_profiler.records.findings import Segment

Test = Literal[
    "rows",
    "rows_by_period",
    "rows_by_day",
    "rows_by_hour",
    "duplicate_rows",
    "undated",
    "null",
    "filled",
    "blank",
    "zero",
    "sized",
    "whole",
    "stand_in",
    "above",
    "below",
    "negative",
    "positive",
    "non_finite",
    "implausible",
    "repeats",
    "among",
    "shaped",
    "equals_column",
    "breaks",
]


@dataclass(frozen=True)
class Evidence:
    test: Test
    spans: tuple[tuple[int, int], ...] = ()
    """First and last years. With none, the whole table."""
    column: str | None = None
    values: tuple[Value, ...] = ()
    """Values, shapes, months, a bound on the size, another column's name, or the columns that copies differ in."""
    is_negated: bool = False
    is_relative: bool = False
    """Whether the bound is a multiple of the typical size before its days, so that it tells no value."""
    days: tuple[date, date | None] | None = None
    """The first and the last day, which then stand in place of `spans`."""
    segment: Segment | None = None
    check: Check | None = None
    """The one that its rows break."""
