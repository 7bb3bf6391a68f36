"""Columns of numbers, with either decimal mark, thousands separators, accountants' signs and one unit."""

from collections.abc import Iterable

from year_profiler.sources.delimited.cells import Cells, Reading
from year_profiler.sources.delimited.spellings import DIGITS, NEGATIVE, NUMBER_FORMS, any_of
from year_profiler.sources.delimited.survey import fits, holds, try_cast
from year_profiler.warehouse import sql
from year_profiler.warehouse.sql import Node, call

_UNSPELLED = ("plain_integer", "non_finite")
_GROUPED = {".": "1,234", ",": "1.234"}
_BIGINT_DIGITS, _HUGEINT_DIGITS = 18, 38


def count_numbers(cells: Cells, mark: str | None = None) -> int:
    forms = (name for name, form in NUMBER_FORMS.items() if mark is None or mark in form.is_whole)
    return cells.count((*_UNSPELLED, *forms))


def mark_shown(columns: Iterable[Cells]) -> str | None:
    """The decimal mark under which more of these columns' values are numbers."""
    numeric = [cells for cells in columns if cells.is_nearly_all(count_numbers(cells), 0.5)]
    lead = sum(count_numbers(cells, ".") - count_numbers(cells, ",") for cells in numeric)
    return None if lead == 0 else "." if lead > 0 else ","


def read_numbers(cells: Cells, mark: str | None, separator: str) -> Reading | None:
    """`mark` is None if nothing in the file or the settings tells."""
    notes = []
    if mark is None and (cells.count(["1,234"]) or (separator == ";" and cells.count(["1.234"]))):
        doubt = "Numbers such as 1,234 or 1.234 can be read in two ways; a point was taken for the decimal mark."
        notes.append(cells.note("file_guess", f"{doubt} If it is a comma, set files.decimalMark: ','."))
    mark = mark or "."
    forms = [name for name, form in NUMBER_FORMS.items() if mark in form.is_whole and cells.count([name])]
    groups, rows = cells.among((*_UNSPELLED, *forms)), count_numbers(cells, mark)
    units = {unit for group in groups for unit in (group.first_unit, group.last_unit) if unit}
    longest = max((group.longest for group in groups), default=0)
    is_whole = all(NUMBER_FORMS[name].is_whole[mark] for name in forms) and not cells.count(["non_finite"])
    has_codes = cells.count(["code"]) > (cells.filled // 20 if cells.gives_year else 0)
    is_code = has_codes or len(units) > 1 or (is_whole and longest > _HUGEINT_DIGITS)
    if is_code or not cells.is_nearly_all(rows):
        return None
    if units:
        notes.append(cells.note("file_guess", "Its numbers were read without the unit or currency beside them."))
    data_type = "DOUBLE" if not is_whole else "BIGINT" if longest <= _BIGINT_DIGITS else "HUGEINT"
    if _GROUPED[mark] in forms or any(group.is_dressed for group in groups):
        return Reading(data_type, try_cast(_undressed(cells.text(), forms, mark), data_type), "number", notes)
    has_commas = mark == "," and bool(forms)
    if cells.is_all(rows) and not has_commas:
        return Reading(data_type, notes=notes)
    text = call("REPLACE", cells.text(), ",", ".") if has_commas else cells.text()
    return Reading(data_type, try_cast(text, data_type), None if rows == cells.filled else "number", notes)


def _undressed(text: Node, forms: list[str], mark: str) -> Node:
    digits = call("REGEXP_REPLACE", call("REGEXP_EXTRACT", text, DIGITS), f"[^-0-9eE{mark}]", "", "g")
    signed = call("CONCAT", sql.when(holds(text, NEGATIVE), "-"), call("REPLACE", digits, ",", "."))
    return sql.when(fits(text, any_of(NUMBER_FORMS[name].pattern for name in forms)), signed, text)
