"""Numbers, years and values as they stand in a finding's sentence."""

import calendar
from collections.abc import Sequence
from datetime import date, datetime, timedelta

from year_profiler.periods import CALENDAR_YEAR, Period
from year_profiler.records.base import Value
from year_profiler.records.findings import Segment

_QUOTED_LENGTH = 40


def percent(share: float) -> str:
    """Never rounds a few rows to none, or nearly all to all."""
    if 0 < share < 0.001:
        return "under 0.1%"
    if 0.999 < share < 1:
        return "over 99.9%"
    return f"{share:.1%}" if 0 < share < 0.0095 or 0.99 < share < 1 else f"{share:.0%}"


def amount(number: float) -> str:
    return f"{number:,.0f}" if 100 <= abs(number) < 1e15 else f"{number:.3g}"


def rows(count: int) -> str:
    return f"{count:,} row{'' if count == 1 else 's'}"


def when(first: int, last: int, period: Period, *, lasting: bool = False) -> str:
    if lasting:
        return f"since {period.label(first)}"
    return f"in {period.label(first)}" if first == last else f"from {period.label(first)} to {period.label(last)}"


def moment(when: datetime) -> str:
    return f"{when:%H:%M} on {day(when.date())}"


def duration(span: timedelta) -> str:
    minutes = span.total_seconds() / 60
    unit, size = next((pair for pair in (("day", 1440), ("hour", 60)) if minutes % pair[1] == 0), ("minute", 1))
    return f"{minutes / size:g} {unit}{'' if minutes == size else 's'}"


def quoted(value: Value) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str):
        return str(value).removesuffix(".0")
    text = "".join(character if character.isprintable() else " " for character in value)
    return f"'{text[:_QUOTED_LENGTH]}{'…' if len(text) > _QUOTED_LENGTH else ''}'"


def listed(items: Sequence[str], most: int = 3) -> str:
    """'a, b and c', or 'a, b, c and 4 more'."""
    shown = list(items) if len(items) <= most + 1 else [*items[:most], f"{len(items) - most} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def spans(years: Sequence[int]) -> list[tuple[int, int]]:
    """The runs of consecutive years."""
    runs: list[tuple[int, int]] = []
    for year in sorted(set(years)):
        runs.append((runs.pop()[0] if runs and runs[-1][1] == year - 1 else year, year))
    return runs


def years(numbers: Sequence[int], period: Period = CALENDAR_YEAR) -> str:
    """Runs of years as ranges, in a list."""
    return listed(["–".join(map(period.label, dict.fromkeys(span))) for span in spans(numbers)], most=5)


def exact(number: float) -> str:
    """With enough digits to tell two close numbers apart."""
    return f"{number:,.0f}" if 1000 <= abs(number) < 1e15 else f"{number:.4g}"


def day(when: date, *, by_month: bool = False) -> str:
    return f"{'' if by_month else f'{when.day} '}{calendar.month_name[when.month]} {when.year}"


def days(first: date, last: date | None, *, by_month: bool = False) -> str:
    """Say a range of days, which goes on if it has no last."""
    start, end = day(first, by_month=by_month), last and day(last, by_month=by_month)
    if end is None or start == end:
        return f"{'since' if end is None else 'in' if by_month else 'on'} {start}"
    return f"from {start} to {end}"


def segment(rows: Segment) -> str:
    """A part with no values is one whose values weren't kept."""
    return " and ".join(
        f"{part.column} is {' or '.join(map(quoted, part.values))}"
        if part.values
        else f"{part.column} has certain values"
        for part in rows.parts
    )
