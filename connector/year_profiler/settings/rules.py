"""Settings that steer the judging. Changing them never costs a scan where the snapshot holds the values."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from year_profiler.records.findings import FindingKind
from year_profiler.settings.base import Count, CountOrZero, Day, Name, Names, Ratio, Section, Share, as_list

Sensitivity = Literal["low", "normal", "high"]


class Thresholds(Section):
    """The least change that is a finding in a table with no days. One that you set is a floor in any table."""

    min_rows: Count = Field(30, description="A year with fewer rows isn't judged.")
    missing_share: Share = Field(0.2, description="Rise in the share of null or blank values.")
    placeholder_share: Share = Field(0.05, description="Share of a placeholder such as -999.")
    duplicate_share: Share = Field(0.05, description="Rise in the share of repeated rows or dates.")
    key_repeat_share: Share = Field(0.01, description="Share of repeats in a column that is otherwise unique.")
    value_share: Share = Field(0.25, description="Share of rows whose codes changed.")
    format_share: Share = Field(0.3, description="Share of texts whose shape changed.")
    row_ratio: Ratio = Field(1.7, description="Factor by which a year's rows miss the trend.")
    level_ratio: Ratio = Field(1.5, description="Factor by which a level or a text's length misses the trend.")
    scale_ratio: Ratio = Field(8, description="Factor from which a jump in level counts as a change of unit.")
    run_share: Share = Field(0.05, description="Move between runs, beyond the trend.")
    run_rows: Count = Field(100, description="Rows that a move between runs must touch.")


class QuietPeriod(Section):
    first: Day = Field(description="Its first day.")
    last: Day = Field(description="Its last day.")


class RuleSettings(Section):
    """Later entries win over earlier ones."""

    tables: Names = Field(("*",), description="Table names or patterns.")
    columns: Names | None = Field(None, description="Column names or patterns. Unset: all, and whole rows too.")
    disable: Annotated[tuple[FindingKind, ...], BeforeValidator(as_list)] = Field(
        (), description="Kinds of finding to switch off."
    )
    sensitivity: Sensitivity | None = Field(None, description="As the top-level setting.")
    thresholds: Thresholds = Field(default_factory=Thresholds, description="As the top-level setting.")


class AcceptedFinding(Section):
    id: Name = Field(description="The finding's id.")
    note: Name = Field(description="Why it is fine.")
    table: Name | None = Field(None, description="Its table's full name, so that other runs don't look for the id.")
    seen: float | None = Field(None, description="Its `seen` number. Without state, this and the next four bound it.")
    through_year: Count | None = Field(None, description="Its last year. Unset for a fault that goes on.")
    last_day: Day | None = Field(None, description="Its last day. Unset for a fault that goes on.")
    rows: Count | None = Field(None, description="Its number of rows. Unset for a fault that goes on.")
    column_count: CountOrZero | None = Field(None, description="Its number of columns.")
