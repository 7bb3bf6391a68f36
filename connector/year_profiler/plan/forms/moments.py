"""Dates and timestamps, and texts that the engine parses into them."""

from dataclasses import dataclass
from datetime import date, timedelta

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.sql import Node
from year_profiler.errors import SkippedError
from year_profiler.plan.forms.form import Form, ends


class Moments(Form):
    def year(self) -> Node:
        return self.period.key_sql(self.dialect, self._wall_clock())

    def month(self) -> Node:
        return self.dialect.date_part("MONTH", self._wall_clock())

    def day(self) -> Node:
        return self.dialect.day_number(self._wall_clock())

    def between(self, first: date, end: date | None) -> Node:
        return sql.all_of(*(self._against(side, day) for side, day in ends(first, end)))

    def up_to(self, last: date) -> Node:
        undated = sql.is_null(self.bare if self.dialect.enforces_types else self.year())
        return sql.any_of(self._against(exp.LT, last + timedelta(1)), undated)

    def _against(self, side: type[exp.Binary], day: date) -> Node:
        return sql.op(self.bare, side, self.dialect.midnight(day, self.column, self.zone))

    def _wall_clock(self) -> Node:
        return self.dialect.local_time(self.bare, self.zone) if self.column.kind == "zoned" else self.bare


@dataclass(frozen=True)
class Formatted(Form):
    """Text that is read by `yearFormat`."""

    date_format: str

    def year(self) -> Node:
        if self.month() is None:
            return self.dialect.date_part("YEAR", self._parsed())
        return self.period.key_sql(self.dialect, self._parsed())

    def month(self) -> Node | None:
        has_month = any(part in self.date_format for part in ("%m", "%b", "%B"))
        return self.dialect.date_part("MONTH", self._parsed()) if has_month else None

    def day(self) -> Node | None:
        return None if self.month() is None else self.dialect.day_number(self._parsed())

    def within(self, first: int, last: int | None) -> Node:
        return self._by_year(first, last)

    def _parsed(self) -> Node:
        parsed = self.dialect.parse_date(self.text, self.date_format)
        if parsed is None:
            detail = f"{self.column.name} is text, and this engine can't read it by yearFormat. Name a date column."
            raise SkippedError("year_column_is_text", detail)
        return parsed
