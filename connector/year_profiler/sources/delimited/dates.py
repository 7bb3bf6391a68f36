"""Columns of dates. The order of day and month may be guessed, since the year is right either way. A year never is."""

import re
from collections.abc import Iterable
from datetime import date

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.sql import Node, call
from year_profiler.names import words
from year_profiler.settings.files import SERIAL
from year_profiler.sources.delimited.cells import Cells, Reading
from year_profiler.sources.delimited.spellings import DAY_FIRST, MONTH_FIRST, WITHOUT_DAY, date_format_of
from year_profiler.sources.delimited.survey import holds, plain_moment, try_cast

ISO_FORMS = {"iso_date": "DATE", "iso_timestamp": "TIMESTAMP", "iso_zoned": "TIMESTAMPTZ"}
_TYPES = list(ISO_FORMS.values())
_STRAY_SHARE = 0.2
_SWAPPED = dict(zip(DAY_FIRST + MONTH_FIRST, MONTH_FIRST + DAY_FIRST, strict=True))
_DAY_ZERO = date(1899, 12, 30)
_DATE_NAME = r"(date|datum|day|stamp)\b|\bdt\b| (at|on)$|^\w+ed$"
_SERIAL_FORMS = ("plain_integer", "12.0", "1.5", "1,5")


def order_shown(columns: Iterable[Cells]) -> bool | None:
    """Whether the day comes first, by the numbers that can't be a month."""
    lead = sum(group.days_leading - group.months_leading for cells in columns for group in cells.groups)
    return None if lead == 0 else lead > 0


def read_dates(cells: Cells, day_first: bool | None) -> Reading | None:
    """`day_first` is None if nothing in the file or the settings tells."""
    spelled = [(group, *date_format_of(group.least)) for group in cells.among(["date"])]
    sound = [(group, day, time) for group, day, time in spelled if "%y" not in day]
    rows = cells.count(ISO_FORMS) + sum(group.rows for group, _, _ in sound)
    # 2019-20 is a season, though 2010-11 could be a month.
    may_be_codes = any(day in WITHOUT_DAY for _, day, _ in sound)
    if not cells.is_nearly_all(rows, 0 if may_be_codes else _STRAY_SHARE) or _are_labels(cells, rows):
        return None
    iso_types = [ISO_FORMS[group.form] for group in cells.among(ISO_FORMS)]
    data_type = max([*iso_types, *(_type_of(time) for _, _, time in sound)], key=_TYPES.index)
    if not sound and len(iso_types) == 1 and cells.is_all(rows):
        return Reading(data_type)
    formats = dict.fromkeys(each + time for _, day, time in sound for each in _orders(cells, day, day_first))
    text = plain_moment(cells.text()) if any(group.reworded for group in cells.groups) else cells.text()
    if any("sept" in group.least.lower() for group, _, _ in sound):  # as British English shortens September
        text = call("REGEXP_REPLACE", text, "(?i)sept([^e])", r"Sep\1")
    if any(re.search(r"\.\d{7}", group.least) for group, _, _ in sound):  # %f takes six digits at most
        text = call("REGEXP_REPLACE", text, r"(\.\d{6})\d+", r"\1")
    readers = [sql.when(holds(text, r"^\d{4}-"), try_cast(text, data_type))] if iso_types else []
    readers += [try_cast(call("TRY_STRPTIME", text, each), data_type) for each in formats]
    value = sql.coalesce(*readers)
    if len(sound) < len(spelled):  # %Y would take 24 for the year 24
        value = sql.when(holds(text, r"\d{4}"), value)
    reading = Reading(data_type, value, "date")
    if day_first is None and any(day in _SWAPPED and "." not in day for _, day, _ in sound):
        doubt = (
            "Day and month can't be told apart, and the month was taken to be first. The years are right either way."
        )
        reading.notes.append(cells.note("file_guess", f"{doubt} If the day is first, set files.dayFirst: true."))
    return reading


def _are_labels(cells: Cells, dates: int) -> bool:
    """Whether all that pass for dates are such as 2011-12. One such month alone may well be a month's export."""
    groups = [group for group in cells.groups if group.like_labels]
    is_one_month = dates == cells.filled and all(group.least == group.greatest for group in groups)
    return sum(group.like_labels for group in groups) == dates and not is_one_month


def _type_of(time_format: str) -> str:
    return "DATE" if not time_format else "TIMESTAMPTZ" if "%z" in time_format else "TIMESTAMP"


def _orders(cells: Cells, day_format: str, day_first: bool | None) -> list[str]:
    """The likelier order, and then the other if some dates fit only that."""
    if day_format not in _SWAPPED:
        return [day_format]
    is_day_first = "." in day_format if day_first is None else day_first
    likelier = day_format if (day_format in DAY_FIRST) == is_day_first else _SWAPPED[day_format]
    contrary = any(group.months_leading if is_day_first else group.days_leading for group in cells.groups)
    return [likelier, _SWAPPED[likelier]] if contrary else [likelier]


def read_by_format(cells: Cells, date_format: str | None) -> Reading | None:
    """By files.dateFormat, where it fits."""
    if date_format == SERIAL:
        return _read_serials(cells) if _may_be_serials(cells) else None
    if not date_format or not cells.is_nearly_all(sum(group.fitting_format for group in cells.groups), _STRAY_SHARE):
        return None
    data_type = "TIMESTAMP" if "%M" in date_format else "DATE"
    return Reading(data_type, try_cast(call("TRY_STRPTIME", cells.text(), date_format), data_type), "date")


def _read_serials(cells: Cells) -> Reading:
    days = try_cast(call("REPLACE", cells.text(), ",", "."), "DOUBLE")
    seconds: Node = try_cast(call("ROUND", sql.op(days, exp.Mul, 86400)), "BIGINT")
    moment = sql.op(_DAY_ZERO, exp.Add, call("TO_SECONDS", seconds))
    data_type = "TIMESTAMP" if cells.count(("1.5", "1,5")) else "DATE"
    return Reading(data_type, sql.when(sql.between(days, 1, 2_958_465), try_cast(moment, data_type)), "date")


def _may_be_serials(cells: Cells) -> bool:
    """Named as a date is, with five digits before any fraction: the years 1927 to 2118."""
    is_named = cells.gives_year or re.search(_DATE_NAME, " ".join(words(cells.name))) is not None

    def is_serial(text: str) -> bool:
        whole = text.replace(",", ".").partition(".")[0]
        return len(whole) == 5 and "1" <= whole < "8"

    groups = [group for group in cells.among(_SERIAL_FORMS) if is_serial(group.least) and is_serial(group.greatest)]
    rows = sum(group.rows for group in groups if group.form != "plain_integer" or group.longest == 5)
    return is_named and cells.is_nearly_all(rows)


def year_doubt(cells: Cells, day_first: bool | None, date_format: str | None, *, is_text: bool) -> str | None:
    """Why a column that looks like dates wasn't read as such, and the setting that settles it."""
    proposed = SERIAL if _may_be_serials(cells) else _short_year_format(cells, day_first)
    fitting = sum(group.fitting_format for group in cells.groups)
    if date_format and (proposed or (is_text and (cells.gives_year or fitting * 10 > cells.filled))):
        misfit = f"files.dateFormat, '{date_format}', fits {fitting:,} of the {cells.filled:,} values of {cells.name}."
        if proposed in (None, date_format):
            return f"{misfit} Correct it, or save all the dates in one form."
        return f"{misfit} Correct it, perhaps to '{proposed}'."
    if proposed == SERIAL:
        return (
            f"{cells.name} may hold a spreadsheet's day numbers, whose years depend on the day they count from. "
            f"If that is the usual one (45292 is 1 January 2024), set files.dateFormat: {SERIAL}."
        )
    if proposed:
        return (
            f"{cells.name} has dates with a two-digit year, so its place or its century is in doubt. "
            f"Set files.dateFormat, perhaps to '{proposed}'; 69 to 99 then mean 1969 to 1999."
        )
    return None


def _short_year_format(cells: Cells, day_first: bool | None) -> str | None:
    if not cells.is_nearly_all(cells.count(("date", *ISO_FORMS)), _STRAY_SHARE):
        return None
    for group in sorted(cells.among(["date"]), key=lambda group: -group.rows):
        day, time = date_format_of(group.least)
        if "%y" in day:
            return _orders(cells, day.replace("%y", "%Y"), day_first)[0].replace("%Y", "%y") + time
    return None
