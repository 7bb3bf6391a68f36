"""Descriptions drafted by a model."""

from typing import Literal

from year_profiler.records.base import Record
from year_profiler.records.profile import Skip


class Draft(Record):
    column: str
    text: str
    model: str
    region: str | None = None
    """The Snowflake account's region. Cross-region inference may have answered from another."""
    source: str | None = None
    """The column upstream whose description this is. No model wrote it then."""
    cell_values: Literal["unseen", "seen", "quoted"] = "unseen"
    """Whether the prompt carried any of the column's values, and whether the text repeats one."""


class TableDraft(Record):
    """Of the table's own description. Its prompt never carries a value."""

    text: str
    model: str
    region: str | None = None


class DraftSkip(Skip):
    """A column that the model couldn't describe, or with no column the table."""

    asked: str = ""
    """Stands for the model and what it was told. It is asked again once that differs."""


class Described(Record):
    """A glossary term, or another table's column, with what people wrote of it."""

    name: str
    text: str = ""


class Knowledge(Record):
    """What a catalog holds that bears on the meaning of one column."""

    same_as: Described | None = None
    """The column upstream that it comes from unchanged."""
    terms: tuple[Described, ...] = ()
    upstream: tuple[Described, ...] = ()
    namesakes: tuple[Described, ...] = ()
    keys: tuple[str, ...] = ()
    """The declared ones, such as "primary key"."""
