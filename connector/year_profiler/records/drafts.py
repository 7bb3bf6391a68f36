"""Descriptions drafted by a model."""

from year_profiler.records.base import Record


class Draft(Record):
    column: str
    text: str
    model: str
    region: str | None = None
