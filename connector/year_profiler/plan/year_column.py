"""Which column gives the year, and the SQL that takes a year and a day from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from year_profiler.engines import sql
from year_profiler.engines.dialect import Dialect
from year_profiler.engines.engine import Engine
from year_profiler.engines.sql import Node
from year_profiler.errors import SkippedError
from year_profiler.names import require_name
from year_profiler.periods import CALENDAR_YEAR, Period
from year_profiler.plan.forms.form import Form, day_after
from year_profiler.plan.forms.moments import Formatted, Moments
from year_profiler.plan.forms.numbers import Numbers, resemble_ids, resemble_years
from year_profiler.plan.forms.texts import TEXT_FORMS
from year_profiler.plan.forms.undated import Undated
from year_profiler.plan.guess import (
    candidates,
    is_named_as_date,
    is_named_as_moment,
    may_hold_anything,
    may_hold_epochs,
)
from year_profiler.records.job import YearHint
from year_profiler.records.source import DATES, NUMBERS, Column, TextForm
from year_profiler.settings import TableSettings

# BigQuery's pseudo-columns. Its warehouse lists them, under another name, as the column that partitions the table.
_LOAD_TIMES = ("_PARTITIONTIME", "_PARTITIONDATE")
_PLAIN_FORMATS: dict[str, TextForm] = {"%Y-%m-%d": "days", "%Y-%m": "months", "%Y": "labels"}
NO_COLUMN = Column(name="", data_type="", kind="other")


@dataclass(frozen=True)
class YearColumn:
    """Where they can be, its conditions are ranges on the bare column, so that partitions prune."""

    column: Column
    reason: str
    dialect: Dialect
    zone: str = "UTC"
    date_format: str | None = None
    guessed: bool = False
    period: Period = CALENDAR_YEAR
    text_form: TextForm | None = None
    """How a text with no format is written. Until a peek has told, as in a dry run, it is taken for ISO dates."""

    @property
    def name(self) -> str | None:
        """None for a table with no date."""
        return self.column.name if self.column != NO_COLUMN else None

    def year(self) -> Node:
        """The key of the row's period, and NULL for a row with no date."""
        return self._form.year()

    def month(self) -> Node | None:
        """Of the calendar, from 1, and NULL for a bare year. None if no row can have one."""
        return self._form.month()

    def day(self) -> Node | None:
        """The row's day as the number YYYYMMDD, and a month as its first day. None if no row can have one.

        It is NULL for a bare year, and for a key such as 20210431, though those rows have a year.
        """
        return self._form.day()

    def within_days(self, first: date, last: date | None = None) -> Node:
        """True for the rows of these days."""
        return self._form.between(first, last and day_after(last))

    def within(self, first: int, last: int | None = None) -> Node:
        """True for the rows of these years."""
        return self._form.within(first, last)

    def up_to(self, last: date) -> Node:
        """True for all rows but those after this day, and so for undated ones too."""
        return self._form.up_to(last)

    @property
    def needs_peek(self) -> bool:
        return self.column.kind == "text" and self.date_format is None and self.text_form is None

    @property
    def is_tentative(self) -> bool:
        """Whether only its name suggests that it holds dates, so that being well filled proves nothing."""
        return self.column.kind == "text" or (self.column.kind in NUMBERS and not is_named_as_date(self.column))

    def holds_ids(self, least: float, mean: float, greatest: float, count: int, today: date) -> bool:
        """Whether numbers that would read as epochs are likelier ids. A name that speaks of time settles it."""
        is_time = is_named_as_date(self.column) or is_named_as_moment(self.column)
        return not is_time and resemble_ids(least, mean, greatest, count, today)

    def holds_other_numbers(self, rows: Mapping[int, int]) -> bool:
        """Whether a guess by a name such as TIME has hit clock times or durations. `rows` has each year's count."""
        return self.guessed and may_hold_anything(self.column) and not resemble_years(rows)

    @property
    def _form(self) -> Form:
        column, date_format = self.column, self.date_format
        common = (column, self.dialect, self.zone, self.period)
        if self.name is None:
            return Undated(*common)
        if column.kind in NUMBERS:
            # Guessed for a name such as start_time, small numbers are seconds or hours, and not years.
            reads_keys = not (self.guessed and self.is_tentative) or may_hold_anything(column)
            return Numbers(*common, reads_keys, may_hold_epochs(column))
        if column.kind != "text":
            return Moments(*common)
        if date_format is None:
            return TEXT_FORMS[self.text_form or "days"](*common)
        if date_format in _PLAIN_FORMATS and self.dialect.parse_date(sql.column(column.name), date_format) is None:
            return TEXT_FORMS[_PLAIN_FORMATS[date_format]](*common)
        return Formatted(*common, date_format)


def named_year_column(
    columns: Sequence[Column], hints: Sequence[YearHint], settings: TableSettings, engine: Engine
) -> YearColumn | None:
    """The column that the first hint names, or else the date column that the warehouse partitions the table by."""
    if hints and hints[0].column.upper() not in _LOAD_TIMES:
        by_name = {column.name: column for column in columns}
        column = by_name[require_name(hints[0].column, by_name, entry=hints[0].origin, noun="column")]
        return _usable(column, f"named by {hints[0].origin}", settings, engine.dialect)
    partitions = [each for each in columns if engine.partitions_give_years and each.partitions and each.kind in DATES]
    return _usable(partitions[0], "it partitions the table", settings, engine.dialect) if partitions else None


def guessed_year_columns(columns: Sequence[Column], settings: TableSettings, dialect: Dialect) -> list[YearColumn]:
    """Best first, and at least one."""
    guesses = [_usable(each, f"guessed: {why}", settings, dialect, guessed=True) for each, why in candidates(columns)]
    return guesses or [no_year_column("no column is a date or a timestamp, or named as one", dialect)]


def no_year_column(why: str, dialect: Dialect) -> YearColumn:
    return YearColumn(NO_COLUMN, f"none: {why}", dialect, guessed=True)


def _usable(
    column: Column, reason: str, settings: TableSettings, dialect: Dialect, *, guessed: bool = False
) -> YearColumn:
    if column.kind not in DATES | NUMBERS | {"text"}:
        detail = f"The year column {column.name} is {column.data_type}, which holds no year. Name a date column."
        raise SkippedError("year_column_type", detail)
    # The format is part of the digest that stored runs compare by, and theirs has none for a guessed date or number.
    date_format = None if guessed and column.kind != "text" else settings.year_format
    period = Period(settings.fiscal_year_start)
    return YearColumn(column, reason, dialect, settings.time_zone, date_format, guessed, period)
