"""Giving each column of a file its type, and counting the values that don't fit it."""

import re
from collections.abc import Sequence

from year_profiler.engines import sql
from year_profiler.engines.sql import call
from year_profiler.engines.warehouse import Warehouse
from year_profiler.records.profile import Skip
from year_profiler.settings.files import FileSettings
from year_profiler.sources.delimited.cells import Cells, Reading
from year_profiler.sources.delimited.codes import judge_numbers, nulls_among_texts, writes_na
from year_profiler.sources.delimited.dates import ISO_FORMS, order_shown, read_by_format, read_dates, year_doubt
from year_profiler.sources.delimited.numbers import count_numbers, likelier_mark, mark_shown, read_numbers
from year_profiler.sources.delimited.relation import PLACE, Texts
from year_profiler.sources.delimited.survey import try_cast

_SIMPLE = {"boolean": ("BOOLEAN", "truth value"), "time": ("TIME", "time")}
_SHAPE_LENGTH = 30


class TypeInferrer:
    """A column whose own values leave a doubt follows the rest of its file."""

    def __init__(self, columns: Sequence[Cells], settings: FileSettings, separator: str) -> None:
        self._settings, self._separator = settings, separator
        self._mark, self._day_first = mark_shown(columns), order_shown(columns)
        self._likelier_mark = likelier_mark(columns, separator)
        self._writes_na = writes_na(columns)

    def read(self, cells: Cells) -> Reading:
        if cells.gives_year and not cells.filled:
            return Reading("DATE", try_cast(cells.text(), "DATE"))
        settings = self._settings
        orders = (settings.day_first, order_shown([cells]), self._day_first)
        day_first = next((order for order in orders if order is not None), None)
        if dates := read_by_format(cells, settings.date_format) or read_dates(cells, day_first):
            return dates
        mark = settings.decimal_mark or mark_shown([cells]) or self._mark
        numbers = read_numbers(cells, mark, self._likelier_mark, self._separator)
        if numbers and (verdict := judge_numbers(cells, mark or self._likelier_mark)).are_codes:
            return self.read_text(cells, verdict.notes)
        if numbers:
            numbers.notes.extend(verdict.notes)
        reading = numbers or _read_simple(cells) or self.read_text(cells)
        if doubt := year_doubt(cells, day_first, settings.date_format, is_text=reading.data_type == "VARCHAR"):
            reading.notes.append(cells.note("year_in_doubt", doubt))
        elif reading.data_type == "VARCHAR":
            reading.notes.extend(_why_text(cells))
        return reading

    def read_text(self, cells: Cells, notes: Sequence[Skip] = ()) -> Reading:
        is_told = self._settings.null_values is not None
        markers, doubts = (cells.markers, []) if is_told else nulls_among_texts(cells, file_writes_na=self._writes_na)
        value = cells.text(markers) if markers or not cells.is_tidy else None
        return Reading("VARCHAR", value, notes=[*notes, *doubts])


def _read_simple(cells: Cells) -> Reading | None:
    for form, (data_type, noun) in _SIMPLE.items():
        if cells.is_nearly_all(rows := cells.count([form])):
            return Reading(data_type, None if cells.is_all(rows) else try_cast(cells.text(), data_type), noun)
    return None


def _why_text(cells: Cells) -> list[Skip]:
    numbers, dates = count_numbers(cells), cells.count(("date", *ISO_FORMS))
    if 0 < (codes := cells.count(["code"])) < numbers // 100:
        return [
            cells.note("read_as_text", f"It was read as text, since a zero or a plus leads {codes:,} of its values.")
        ]
    if codes or max(numbers, dates) <= 0.6 * cells.filled:
        return []
    others, noun = cells.filled - max(numbers, dates), "numbers" if numbers > dates else "dates"
    why = f"{others:,} of its {cells.filled:,} values aren't {noun}" if others else f"its {noun} differ in unit or form"
    remedy = " If they stand for no value, list them in files.nullValues." if others else ""
    return [cells.note("read_as_text", f"It was read as text, since {why}.{remedy}")]


def count_strays(warehouse: Warehouse, texts: Texts, readings: Sequence[tuple[Cells, Reading]]) -> list[Skip]:
    """A note for each column with values that its type turns into NULL. It quotes none, since any may be personal."""
    doubtful = [(cells, each.value, each.noun) for cells, each in readings if each.noun and each.value is not None]
    if not doubtful:
        return []
    outputs = []
    for cells, value, _ in doubtful:
        place = sql.when(sql.all_of(sql.is_null(value), sql.not_null(cells.text())), sql.column(PLACE))
        outputs += [call("COUNT", place), call("MIN", place), call("ARG_MIN", cells.text(), place)]
    [found] = warehouse.run(sql.select(outputs, texts.working))
    notes = []
    for (cells, _, noun), rows, place, first in zip(doubtful, found[0::3], found[1::3], found[2::3], strict=True):
        if rows:
            what = f"1 value is no {noun}. It" if rows == 1 else f"{rows:,} values are no {noun}s. The first"
            where = f"is in {texts.row_at(place)}, and has the shape {_shape(first)}"
            notes.append(cells.note("bad_values", f"{what} {where}. Counted as null; no row was dropped."))
    return notes


def _shape(text: str) -> str:
    """Each digit as 9, and all else but punctuation and spaces as A.

    >>> _shape("2020-02-30"), _shape("#DIV/0!")
    ('9999-99-99', '#AAA/9!')
    """
    return re.sub(r"[^ -@[-`{-~]", "A", re.sub(r"\d", "9", text[:_SHAPE_LENGTH]))
