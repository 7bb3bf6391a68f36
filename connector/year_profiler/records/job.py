"""What a front door asks of the pipeline for one table, beyond the settings."""

from typing import Literal

from year_profiler.records.base import Record, Value
from year_profiler.records.drafts import Knowledge
from year_profiler.records.findings import Acceptance
from year_profiler.records.profile import MetricGroup
from year_profiler.records.schema import Lineage
from year_profiler.records.source import ForeignKey, TablePath


class YearHint(Record):
    column: str
    origin: str
    """Where it was named, as the user would look for it: "partitionConfig in the workflow"."""


class Sample(Record):
    """A share of the table, given as a percentage or as a number of rows."""

    percent: float | None = None
    rows: int | None = None
    method: Literal["BERNOULLI", "SYSTEM"] = "BERNOULLI"


class RowFilter(Record):
    """Keeps the rows whose column is one of `values`, or else lies from `low` to `high`, both included."""

    column: str
    values: tuple[Value, ...] | None = None
    low: int | None = None
    high: int | None = None


class Job(Record):
    name: str
    """As shown to people and matched by settings. Finding ids depend on it."""
    path: TablePath
    is_in_database: bool = True
    """False for a file or a data frame, which only our own view stands for."""
    year_hints: tuple[YearHint, ...] = ()
    """In order of precedence. The product's own settings for the table come before them all."""
    guess_year_column: bool = False
    """The default for the setting of that name."""
    never_guessed: tuple[str, ...] = ()
    """Columns that give the year only if something names them."""

    included_columns: tuple[str, ...] | None = None
    excluded_columns: tuple[str, ...] = ()
    sensitive_columns: tuple[str, ...] = ()
    listed_columns: tuple[str, ...] = ()
    """As the catalog has them, which may be behind the warehouse."""
    all_sensitive: bool = False
    """The table itself is tagged, which also covers columns that the catalog doesn't list yet."""
    made_from: dict[str, tuple[tuple[str, str], ...]] | None = {}
    """By column, each table and column upstream of it in the catalog's lineage. None if that couldn't be read."""
    disabled_metrics: tuple[MetricGroup, ...] = ()
    disabled_metrics_by_column: dict[str, tuple[MetricGroup, ...]] = {}
    hide_values: bool = False
    """No frequent value may be stored or shown, as when the catalog forbids sample data."""

    sample: Sample | None = None
    dynamic_sampling: tuple[tuple[int, Sample], ...] = ()
    """Pairs of a least row count and its sample. They apply only above the size guard."""
    query: str | None = None
    """The user's own SELECT, read in place of the table."""
    filters: tuple[RowFilter, ...] = ()
    timeout_seconds: int | None = None

    accepted: tuple[Acceptance, ...] = ()
    """Beside those in the settings: false alarms resolved in the catalog."""
    lineage: tuple[Lineage, ...] = ()
    """Beside what the warehouse knows."""
    foreign_keys: tuple[ForeignKey, ...] = ()
    """Beside those that the warehouse declares."""
    joins: tuple[ForeignKey, ...] = ()
    """Columns that queries are known to join. They tell no direction."""
    table_description: str | None = None
    column_descriptions: dict[str, str] = {}
    knowledge: dict[str, Knowledge] = {}
    """By column, for the drafts."""
    draft_columns: tuple[str | None, ...] | None = None
    """The columns worth paying a draft for, with None for the table itself. Unset: all that have no description."""
    snapshot_holds_values: bool = True
    """False for a store that the table's access policies don't cover."""
