"""A table with a column for each year or date. It is read with a row for each of them, as other tables have."""

import re
from dataclasses import dataclass

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.sql import Node, call
from year_profiler.names import find_name
from year_profiler.plan.guess import may_give_year
from year_profiler.records.profile import Skip
from year_profiler.sources.delimited.layout import Layout, distinct_names
from year_profiler.sources.delimited.spellings import YEAR, looks_like_date, period_named


@dataclass(frozen=True)
class Across:
    periods: dict[str, str]
    """The columns that are named after a year or a date, each with that year or date."""
    others: list[str]
    period: str
    value: str
    """The names of the two columns that take their place."""

    @classmethod
    def of(cls, layout: Layout, year_column: str | None) -> "Across | None":
        """None for a table whose rows have a date of their own."""
        named = zip(layout.names, map(period_named, layout.header), strict=False)
        periods = {name: period for name, period in named if period}
        others = [name for name in layout.names if name not in periods]
        if not 1 < len(set(periods.values())) == len(periods) or _has_dates(layout, others, year_column):
            return None
        period = "date" if all(map(looks_like_date, periods.values())) else "year"
        return cls(periods, others, *distinct_names([*others, period, "value"])[-2:])

    @property
    def names(self) -> list[str]:
        return [*self.others, self.period, self.value]

    def rows(self, texts: Node, *also: str) -> Node:
        """`texts` with a row for each period. `also` names further columns to keep."""
        periods, values = map(sql.literal, self.periods.values()), map(sql.column, self.periods)
        outputs = {name: sql.column(name) for name in (*self.others, *also)}
        outputs[self.period] = call("UNNEST", exp.Array(expressions=list(periods)))
        outputs[self.value] = call("UNNEST", exp.Array(expressions=list(values)))
        return sql.select(outputs, texts)

    @property
    def note(self) -> Skip:
        first, *_, last = self.periods
        detail = (
            f"The {len(self.periods):,} columns from {first} to {last} are named after their {self.period}s. They were "
            f"read as the columns {self.period} and {self.value}, with a row for each cell."
        )
        return Skip(reason="file_guess", detail=detail)


def unread_years(layout: Layout, year_column: str | None) -> list[Skip]:
    """A note for a table with no date, whose names hold years among other words, as `sales_2019` does."""
    years = sorted({year for name in layout.names for year in re.findall(rf"(?<!\d){YEAR}(?!\d)", name)})
    others = [name for name in layout.names if not re.search(YEAR, name)]
    if len(years) < 2 or _has_dates(layout, others, year_column):
        return []
    detail = (
        f"The years {years[0]} to {years[-1]} stand in the names of its columns, and no row has a date. "
        "Save it with a column of years, or with one column for each year that is named by the year alone."
    )
    return [Skip(reason="years_in_names", detail=detail)]


def _has_dates(layout: Layout, names: list[str], year_column: str | None) -> bool:
    if find_name(year_column or "", layout.names):
        return True
    return bool(layout.dated) or any(may_give_year(name) and layout.names.index(name) in layout.typed for name in names)
