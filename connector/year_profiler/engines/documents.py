"""Reading the fields of nested values. Each engine that can says how, and sees them all as JSON.

So one way serves JSON, VARIANT, structs, maps, arrays and JSON that is held as text.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.sql import Node
from year_profiler.records.source import Column, ColumnKind, Field, FieldType

_KINDS: dict[FieldType, ColumnKind] = {
    "integer": "integer",
    "number": "float",
    "text": "text",
    "boolean": "boolean",
    "length": "integer",
    "seconds": "float",
}
SECONDS_IN = {
    "YEAR": 31_557_600,
    "MONTH": 2_592_000,
    "DAY": 86_400,
    "HOUR": 3600,
    "MINUTE": 60,
    "SECOND": 1,
    "MICROSECOND": 1e-6,
}
"""As PostgreSQL and DuckDB count: a year has 365.25 days, and a month 30."""


class Documents(ABC):
    types: Mapping[ColumnKind, str]
    """The engine's names of the types that `typed` and `seconds` give."""

    first_groups = r"\1\3\5"
    """How a replacement names the first, third and fifth group of its pattern."""
    any_number = "*"
    """How a pattern repeats a group that it never needs to give back."""
    reads_text = True
    """Whether it can try a text as JSON without failing on one that is none."""

    @abstractmethod
    def is_nested(self, column: Column) -> bool:
        """Whether its type holds objects or arrays. A text may too, which only its values tell."""

    @abstractmethod
    def text(self, column: Column) -> Node:
        """The value of a nested column as JSON text."""

    @abstractmethod
    def is_present(self, parent: Column, keys: Sequence[str]) -> Node:
        """True where the field is there and isn't null. `parent` is nested, or a text that may hold anything."""

    @abstractmethod
    def typed(self, parent: Column, keys: Sequence[str], wanted: FieldType) -> Node:
        """The field, or its length. It is NULL where the field is missing or of another type, and never fails."""

    def seconds(self, column: Column) -> Node | None:
        """An interval as a float. None for a column of any other type."""
        return None

    def field(self, parent: Column, keys: Sequence[str], wanted: FieldType) -> Column:
        name = ".".join((parent.name, *keys, *[wanted] * (wanted in ("length", "seconds"))))
        where = Field(keys=tuple(keys), type=wanted, parent_type=parent.data_type, parent_kind=parent.kind)
        kind = _KINDS[wanted]
        return Column(name=name, data_type=self.types[kind], kind=kind, parent=parent.name, field=where)

    def read(self, column: Column) -> Node:
        assert column.field is not None
        if column.field.type == "seconds":
            return sql.literal(self.seconds(parent_of(column)))
        return self.typed(parent_of(column), column.field.keys, column.field.type)


def seconds_of_parts(interval: Column, parts: Iterable[str]) -> Node:
    """For an engine that gives an interval only part by part."""
    numbers = {part: exp.Extract(this=exp.Var(this=part), expression=sql.column(interval.name)) for part in parts}
    return sql.folded([sql.op(sql.cast(n, "DOUBLE"), exp.Mul, SECONDS_IN[p]) for p, n in numbers.items()], exp.Add)


def parent_of(field: Column) -> Column:
    assert field.parent is not None and field.field is not None
    return Column(name=field.parent, data_type=field.field.parent_type, kind=field.field.parent_kind)
