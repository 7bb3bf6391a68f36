"""Columns of numbers, with either decimal mark, thousands separators, accountants' signs and one unit."""

import re
from collections.abc import Iterable, Sequence

from year_profiler.engines import sql
from year_profiler.engines.sql import Node, call
from year_profiler.sources.delimited.cells import Cells, Reading
from year_profiler.sources.delimited.spellings import ACCOUNTING_ZERO, CURRENCY, DIGITS, NEGATIVE, NUMBER_FORMS, any_of
from year_profiler.sources.delimited.survey import fits, holds, try_cast

_UNSPELLED = ("plain_integer", "non_finite", "accounting_zero")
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


def likelier_mark(columns: Sequence[Cells], separator: str) -> str:
    """For a file in which no value settles it."""
    dates = (group.least for cells in columns for group in cells.among(["date"]))
    is_continental = separator == ";" or any(re.match(r"\d\d?\. ?\d\d?\.", each) for each in dates)
    return "," if is_continental and any(map(_groups_by_points, columns)) else "."


def _groups_by_points(cells: Cells) -> bool:
    """As in 994 and 1.005: three digits follow every point, and the numbers without one are all under 1,000."""
    wholes = cells.among(("plain_integer", "integer"))
    are_small = all(group.longest <= 3 + len(re.sub(r"\d", "", group.least).encode()) for group in wholes)
    return bool(wholes) and are_small and cells.count(["1.234"]) > 0 and cells.is_nearly_all(count_numbers(cells, ","))


def read_numbers(cells: Cells, mark: str | None, likelier: str, separator: str) -> Reading | None:
    """`mark` is None if nothing in the file or the settings tells. Then `likelier` is taken."""
    notes = []
    if mark is None and (cells.count(["1,234"]) or ((separator == ";" or likelier == ",") and cells.count(["1.234"]))):
        taken, other, sign = ("point", "comma", ",") if likelier == "." else ("comma", "point", ".")
        doubt = f"Numbers such as 1,234 or 1.234 can be read in two ways; a {taken} was taken for the decimal mark."
        notes.append(cells.note("file_guess", f"{doubt} If it is a {other}, set files.decimalMark: '{sign}'."))
    mark = mark or likelier
    forms = [name for name, form in NUMBER_FORMS.items() if mark in form.is_whole and cells.count([name])]
    groups, rows = cells.among((*_UNSPELLED, *forms)), count_numbers(cells, mark)
    units = {unit for group in groups for unit in (group.first_unit, group.last_unit) if unit}
    longest = max((group.longest for group in groups), default=0)
    is_whole = all(NUMBER_FORMS[name].is_whole[mark] for name in forms) and not cells.count(["non_finite"])
    has_codes = cells.count(["code"]) > (cells.filled // 20 if cells.gives_year else 0)
    is_code = has_codes or len(units) > 1 or (is_whole and longest > _HUGEINT_DIGITS)
    # Beside plain numbers, `CR`, `k` or `%` changes the value. A currency doesn't, and a zero needs no unit.
    marked = 0 if all(re.fullmatch(CURRENCY, unit) for unit in units) else sum(group.with_unit for group in groups)
    plain = sum(group.rows - group.with_unit for group in groups if not group.least == group.greatest == "0")
    strays = marked if marked and not cells.is_nearly_all(rows - plain) else 0
    if is_code or not cells.is_nearly_all(rows - strays) or (not is_whole and _are_long_ids(cells)):
        return None
    if units and not strays:
        notes.append(cells.note("file_guess", "Its numbers were read without the unit or currency beside them."))
    data_type = "DOUBLE" if not is_whole else "BIGINT" if longest <= _BIGINT_DIGITS else "HUGEINT"
    text, has_dashes = cells.text(), cells.count(["accounting_zero"]) > 0
    if strays:
        text = sql.when(sql.negate(call("CONTAINS", text, min(units))), text)
    if has_dashes:
        text = call("REGEXP_REPLACE", text, f"^(?:{ACCOUNTING_ZERO})$", "0")
    if _GROUPED[mark] in forms or any(group.is_dressed for group in groups):
        return Reading(data_type, try_cast(_bare_number(text, forms, mark), data_type), "number", notes)
    has_commas = mark == "," and bool(forms)
    if cells.is_all(rows) and not (has_commas or has_dashes):
        return Reading(data_type, notes=notes)
    text = call("REPLACE", text, ",", ".") if has_commas else text
    return Reading(data_type, try_cast(text, data_type), None if rows == cells.filled else "number", notes)


def _are_long_ids(cells: Cells) -> bool:
    """Whole numbers that a double can't tell apart, more than fractions. A spreadsheet writes some as 2.4681E+17."""
    return sum(group.overlong for group in cells.groups) > cells.count(("1.5", "1,5", "1.234", "1,234", "1e5"))


def _bare_number(text: Node, forms: list[str], mark: str) -> Node:
    digits = call("REGEXP_REPLACE", call("REGEXP_EXTRACT", text, DIGITS), f"[^-0-9eE{mark}]", "", "g")
    signed = call("CONCAT", sql.when(holds(text, NEGATIVE), "-"), call("REPLACE", digits, ",", "."))
    return sql.when(fits(text, any_of(NUMBER_FORMS[name].pattern for name in forms)), signed, text)
