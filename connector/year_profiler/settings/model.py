"""All settings. docs/settings.md is generated from the descriptions here."""

import re
from datetime import date
from typing import Annotated, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, model_validator

from year_profiler.names import is_pattern, matches_table
from year_profiler.records.profile import MetricGroup
from year_profiler.settings.base import (
    Amount,
    Count,
    CountOrZero,
    Day,
    Duration,
    Name,
    Names,
    Section,
    Share,
    Zone,
    as_list,
)
from year_profiler.settings.drafts import DraftSettings
from year_profiler.settings.expect import Expect, named_apart
from year_profiler.settings.files import FileSettings
from year_profiler.settings.rules import AcceptedFinding, QuietPeriod, RuleSettings, Sensitivity, Thresholds


def _date_format(text: str) -> str:
    directives = set(re.findall("%.?", text))
    if "%Y" not in directives or not directives <= {"%Y", "%m", "%d", "%b", "%B", "%H", "%M", "%S"}:
        raise ValueError("should hold %Y, and may hold %m %d %b %B %H %M %S, as in '%d.%m.%Y'")
    return text


class SampleSettings(Section):
    percent: Annotated[Amount, Field(le=100)] | None = Field(None, description="Share of the rows to read, of 100.")
    rows: Count | None = Field(None, description="About how many rows to read, in place of `percent`.")
    method: Literal["BERNOULLI", "SYSTEM"] = Field(
        "BERNOULLI", description="SYSTEM reads whole blocks: it is cheaper, and can miss whole years."
    )

    @model_validator(mode="after")
    def _one_size(self) -> "SampleSettings":
        if (self.percent is None) == (self.rows is None):
            raise ValueError("should have either percent or rows")
        return self


class ScanSettings(Section):
    """What may be set for all tables, and again for one."""

    time_zone: Zone = Field("UTC", description="The zone in which a zoned timestamp or an epoch takes its day.")
    fiscal_year_start: Annotated[Count, Field(le=12)] = Field(
        1, description="The month, 1 to 12, in which the reported years begin."
    )
    max_years: Count | None = Field(
        None, description="Read only the last so many years; of a table with no rows in them, its own last."
    )
    recent_years: Count | None = Field(
        None, description="Between full passes, look only at so many years and keep the older numbers."
    )
    full_pass_days: Count = Field(30, description="Days between passes that read every year in full.")
    skip_unchanged: bool = Field(True, description="Don't measure again a table, or a month of it, that is unchanged.")
    max_rows: Count = Field(
        200_000_000, description="The size guard: a run reads no more of a table, and begins with its newest days."
    )
    max_bytes: Count = Field(
        500 * 10**9, description="The same in bytes. On BigQuery, the cap on a table's bytes billed."
    )
    sample: SampleSettings | None = Field(None, description="Read a sample in place of every row.")
    metrics: Annotated[tuple[MetricGroup, ...], BeforeValidator(as_list)] = Field(
        get_args(MetricGroup), description="What to measure beside the counts of rows, values and nulls."
    )
    columns_per_statement: Count = Field(100, description="Wider tables are scanned in batches.")
    timeout_seconds: Count = Field(1800, description="For each statement. The server enforces it.")
    fresh_within: Duration | None = Field(
        None, description="A deadline for new rows, such as `2h` or `3d`, in place of the table's own rhythm."
    )
    quiet_periods: tuple[QuietPeriod, ...] = Field((), description="Days on which few rows, or none, are normal.")
    max_fields: Annotated[CountOrZero, Field(le=200)] = Field(20, description="Nested fields to profile in a column.")
    ignore_expectations: Names = Field((), description="Names or patterns of expectations to switch off.")
    files: FileSettings = Field(default_factory=FileSettings, description="How to read CSV and TSV files.")

    @property
    def learns_checks(self) -> bool:
        return "*" not in self.ignore_expectations


class TableSettings(ScanSettings):
    year_column: Name | None = Field(None, description="The column that gives a row its year.")
    year_format: Annotated[str, AfterValidator(_date_format)] | None = Field(
        None, description="For a text year column that is no ISO date or label: its format, such as `%d.%m.%Y`."
    )
    owner: Name | None = Field(None, description="Named in the digest, if the catalog knows none.")
    include_columns: Names | None = Field(None, description="Names or patterns. Unset: all.")
    exclude_columns: Names = Field((), description="Names or patterns.")
    sensitive_columns: Names = Field((), description="Names or patterns, beside the top-level ones.")
    not_sensitive: Names = Field((), description="Names or patterns, beside the top-level ones.")
    expect: Annotated[tuple[Expect, ...], AfterValidator(named_apart)] = Field((), description="Your own rules.")


class Budget(Section):
    """For the whole run. Once one is spent, the tables that remain are skipped and say so."""

    max_seconds: Amount | None = Field(None, description="Time spent waiting for our statements.")
    max_scans: Count | None = Field(None, description="Scans of tables.")
    max_bytes: Count | None = Field(None, description="Each table's size, times its scans.")
    max_model_calls: CountOrZero | None = Field(None, description="Prompts. Tables are still profiled after these.")


class ReportSettings(Section):
    """Files that a workflow writes. The command has flags for them."""

    html: Name | None = Field(None, description="Path of the HTML report.")
    json_file: Name | None = Field(None, alias="json", description="Path of the JSON result.")


class Settings(ScanSettings):
    tables: dict[Name, TableSettings] = Field(
        {}, description="By table name or pattern. Leading parts of a name may be left out."
    )
    guess_year_column: bool | None = Field(
        None, description="Guess where nothing names a year column. Unset: for the command, and for tagged tables."
    )
    sensitivity: Sensitivity = Field("normal", description="`high` finds smaller changes, and more false ones.")
    thresholds: Thresholds = Field(default_factory=Thresholds, description="For all tables.")
    rules: tuple[RuleSettings, ...] = Field((), description="Thresholds and rules by table or column.")
    accepted: tuple[AcceptedFinding, ...] = Field((), description="Findings that stay quiet until their numbers move.")
    recommend_share: Share = Field(0.9, description="Recommend a not-null or unique test that this share passes.")
    sensitive_columns: Names = Field((), description="Columns whose values are never shown or stored.")
    not_sensitive: Names = Field((), description="Patterns of columns that aren't personal, though they look so.")
    send_values: bool = Field(False, description="Let prompts carry frequent values, minimum and maximum.")
    drafts: DraftSettings = Field(default_factory=DraftSettings, description="Drafted descriptions.")
    lineage_depth: Annotated[CountOrZero, Field(le=3)] = Field(2, description="Levels of lineage to save; 0 for none.")
    test_cases: Literal["flagged", "all", "none"] = Field(
        "flagged", description="Which columns get a test case in the catalog."
    )
    section: Literal["brief", "full"] = Field(
        "brief", description="The form of the table's suggestion. `full` has a grid of all columns by year."
    )
    replace_stock_scans: bool = Field(False, description="Fill OpenMetadata's own profile from our scans.")
    offer_tests: bool = Field(True, description="Offer each table's expectations as the catalog's own tests.")
    notify: Annotated[tuple[SecretStr, ...], BeforeValidator(as_list)] = Field(
        (), description="Apprise URLs that get a digest of each run's news."
    )
    notify_link: Name | None = Field(None, description="For its links: where people open the catalog, or the report.")
    source_name: Name | None = Field(
        None, description="Under `--state`: what tells this source from others, if its path or URL varies."
    )
    as_of: Day | None = Field(None, description="Run as though today were this date, and leave later rows unread.")
    dry_run: bool = Field(False, description="Show the plan; scan and write nothing.")
    budget: Budget = Field(default_factory=Budget, description="Limits for the whole run.")
    cache: Name | None = Field(
        None, description="Where a workflow keeps its months: a folder, or a URL such as `s3://bucket/profiler`."
    )
    report: ReportSettings = Field(default_factory=ReportSettings, description="Files that a workflow writes.")

    def today(self) -> date:
        """The day that a run takes for today."""
        return self.as_of or date.today()

    def may_guess_year_column(self, if_unset: bool) -> bool:
        return if_unset if self.guess_year_column is None else self.guess_year_column

    def entries_for(self, table: str) -> list[str]:
        """The keys of `tables` that apply, the weakest first: patterns as written, then names by length."""
        keys = [key for key in self.tables if matches_table(key, table)]
        return sorted(keys, key=lambda key: (0, False) if is_pattern(key) else (len(key), table.endswith(key)))

    def for_table(self, table: str) -> TableSettings:
        """The settings in force for one table."""
        merged = {name: getattr(self, name) for name in ScanSettings.model_fields}
        sensitive: tuple[str, ...] = ()
        ignored, rules = self.ignore_expectations, dict[str, Expect]()
        for entry in (self.tables[key] for key in self.entries_for(table)):
            merged |= {name: getattr(entry, name) for name in entry.model_fields_set}
            sensitive += entry.sensitive_columns
            ignored += entry.ignore_expectations
            rules |= {rule.name: rule for rule in entry.expect}
        added_up = {"sensitive_columns": sensitive, "ignore_expectations": ignored, "expect": tuple(rules.values())}
        return TableSettings().replace(**merged | added_up)

    def unmatched_tables(self, tables: list[str]) -> list[str]:
        """The keys of `tables` that are plain names, and fit none of these."""
        return [
            key for key in self.tables if not is_pattern(key) and not any(matches_table(key, name) for name in tables)
        ]
