"""A table as the warehouse lists it, before any scan."""

from typing import Literal

from year_profiler.records.base import Record

TablePath = tuple[str, ...]
"""The parts of a table's name, outermost first, unquoted and in the warehouse's own letter case."""

ColumnKind = Literal["integer", "decimal", "float", "text", "boolean", "date", "timestamp", "zoned", "time", "other"]
"""What can be computed on a column. `zoned` is a timestamp with a time zone; `other` gets counts only."""

TextForm = Literal["days", "months", "labels", "printed"]
"""How a text that needs no format writes its date: 2019-03-14, 2019-03, FY2019, or Tue Mar 05 10:00:00 UTC 2019."""

NUMBERS: frozenset[ColumnKind] = frozenset({"integer", "decimal", "float"})
TEXT: frozenset[ColumnKind] = frozenset({"text"})
DATES: frozenset[ColumnKind] = frozenset({"date", "timestamp", "zoned"})


FieldType = Literal["integer", "number", "text", "boolean", "length", "seconds"]
"""What a field is read as. A `length` is an array's, and `seconds` are an interval's."""


class Field(Record):
    """Where a nested field lies in its parent column."""

    keys: tuple[str, ...]
    """Outermost first. With none, it is the parent's own length or seconds."""
    type: FieldType
    parent_type: str
    parent_kind: ColumnKind


class Column(Record):
    name: str
    data_type: str
    kind: ColumnKind
    nullable: bool = True
    partitions: bool = False
    """Whether the column partitions the table."""
    parent: str | None = None
    """For a nested field: the column that holds it."""
    field: Field | None = None


class ForeignKey(Record):
    """A key that the database or the catalog declares."""

    columns: tuple[str, ...]
    parent: TablePath
    parent_columns: tuple[str, ...]


class TableInfo(Record):
    path: TablePath
    columns: tuple[Column, ...]
    is_view: bool = False
    is_materialized: bool = False
    """Whether it is a view whose stored rows can be sampled as a table's are."""
    row_estimate: int | None = None
    size_bytes: int | None = None
    change_token: str | None = None
    """Differs whenever the rows may have changed. None where nothing sound exists."""
    pseudo_columns: tuple[Column, ...] = ()
    """They can give the year but aren't profiled, such as the time at which BigQuery loaded a row."""
