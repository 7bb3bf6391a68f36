"""What people have been told of a finding, so that they hear of it once, and again only if it gets worse."""

from datetime import date
from typing import Literal

from year_profiler.records.base import Record
from year_profiler.records.findings import Severity

News = Literal["new", "worse", "mended", "passed"]
"""A finding has `passed` if it was gone before anyone could be told that it had come."""


class Harm(Record):
    """How bad a finding is. It holds no cell's value."""

    severity: Severity
    size: float | None = None
    """How far its number is from the expected one: as a difference of shares, or else as a part of the smaller."""
    columns: int = 0
    segment_values: int | None = None
    """How many values of a column it is confined to."""
    last_day: date | None = None
    rows: int | None = None
    """Both only for a fault that has ended, since any other gains rows by itself."""


class Notice(Record):
    harm: Harm
    """When it was last news."""
    subject: str
    """Names the finding, with no value, for when its sentence is gone."""
    cause: str | None = None
    owed: dict[int, News] = {}
    """By the place in the setting `notify`: what has yet to be delivered there."""
    is_over: bool = False
