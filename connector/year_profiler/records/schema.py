"""A table's columns and their users, and the changes to them."""

from typing import Literal

from year_profiler.records.base import Record
from year_profiler.records.source import Column


class Dependent(Record):
    """Something downstream of a table."""

    name: str
    kind: str
    """table, view, dashboard, ..."""
    distance: int = 1
    columns: tuple[str, ...] = ()
    """The columns of our table that it is recorded to use. Empty when only the table is known to feed it."""
    owners: tuple[str, ...] = ()


class Lineage(Record):
    """What one source says is downstream. No dependents means "no use is recorded", never "unused"."""

    source: str
    """catalog, snowflake or views"""
    dependents: tuple[Dependent, ...] = ()
    unavailable: str | None = None
    """Why it couldn't be read."""


class SchemaChange(Record):
    change: Literal["added", "dropped", "renamed", "retyped"]
    column: str
    """The name after the change; for a drop, the name that is gone."""
    old_name: str | None = None
    old_type: str | None = None
    new_type: str | None = None
    confidence: Literal["certain", "likely", "possible"] = "certain"
    dependents: tuple[Dependent, ...] = ()
    risk: Literal["low", "medium", "high", "unknown"]
    summary: str
    risk_reason: str
    possible_impact: str
    next_action: str
    worded_by: str = "template"


class SchemaBaseline(Record):
    """What the next run judges changes against."""

    columns: tuple[Column, ...]
    lineage: tuple[Lineage, ...] = ()
    descriptions: dict[str, str] = {}
    """By column. The catalog forgets a description when its column is renamed."""
