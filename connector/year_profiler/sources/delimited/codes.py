"""Codes that pass for a number or for no value: the version 1.10, the id 12E4, and NA for Namibia.

Reading them so would merge values that differ. A column's name and its other values decide, and a note tells what
was decided where they leave a doubt.

`1.1` beside `1.10` is text in a column that is named as a version or a code, or that counts from .9 to .10. Among
numbers and dates, NA, None and a dash are null. Among texts, N/A, NULL and \\N are null, None and a dash are values,
and NA is a value beside short codes or in a column that is named as a place. If the file also has NA among numbers,
it takes both.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from year_profiler.names import words
from year_profiler.records.profile import Skip
from year_profiler.sources.delimited.cells import Cells
from year_profiler.sources.delimited.spellings import NULL_MARKERS, NUMBER_FORMS
from year_profiler.sources.delimited.survey import Group

_CODE_WORDS = {"id", "key", "code", "cd", "no", "nr", "sku", "zip", "postcode", "icd", "diagnosis", "nace", "wbs"}
_CODE_WORDS |= {"version", "ver", "release", "revision", "build", "firmware", "section", "chapter", "clause"}
_AMOUNT_WORDS = {"price", "amount", "cost", "total", "value", "fee", "tax", "balance", "revenue", "sales", "rate"}
_AMOUNT_WORDS |= {"weight", "length", "width", "height", "size", "score", "quantity", "qty", "count", "time"}
_PLACE_WORDS = {"region", "country", "continent", "territory", "market", "area", "zone", "geo", "iso", "nationality"}
_DOUBLE_DIGITS = 15
_AS_WRITTEN = "files.textColumns keeps a column as it is written."


@dataclass(frozen=True)
class Verdict:
    are_codes: bool
    notes: Sequence[Skip] = ()


def judge_numbers(cells: Cells, mark: str) -> Verdict:
    """Whether a column that could be read as numbers, with this decimal mark, holds codes."""
    fractions = cells.among([name for name, form in NUMBER_FORMS.items() if form.is_whole.get(mark) is False])

    def any_is(count: Callable[[Group], int]) -> bool:
        return any(map(count, fractions))

    # The last word says what a column holds: price_version is a code, and version_price an amount.
    name = [word for word in words(cells.name) if not word.isdigit() and word not in ("number", "num")] or [""]
    if cells.gives_year or (name[-1] not in _CODE_WORDS and _AMOUNT_WORDS.intersection(name)):
        return Verdict(False)
    # A program writes all fractions to one length, or leaves out their last zeros. Here 1.10 stands beside 1.2.
    has_odd_zeros = any_is(lambda group: group.zero_ended) and any_is(lambda group: group.tenths)
    is_zero_led, like_amounts = any_is(lambda group: group.zero_led), any_is(lambda group: group.like_amounts)
    exponents = sum(group.bare_exponents for group in fractions)
    if name[-1] in _CODE_WORDS:
        loses_zeros = has_odd_zeros or is_zero_led or (any_is(lambda group: group.zero_ended) and not like_amounts)
        is_long = any_is(lambda group: group.longest > _DOUBLE_DIGITS + 1)
        if cells.count(["text"]):  # among amounts they would be slips, and count as null
            return _codes(cells, "it is named as a code, and some of its values aren't numbers")
        return Verdict(loses_zeros or is_long or exponents > 0)
    if 0 < exponents == sum(group.rows for group in fractions):
        return _codes(cells, "some of its values are digits around an E, as codes are")
    if like_amounts:
        return Verdict(False)
    if is_zero_led:
        return _codes(cells, "a zero leads some of its values")
    if has_odd_zeros and any_is(lambda group: group.tens) and any_is(lambda group: group.beside_ten):
        return _codes(cells, "its values count past .9 to .10, as versions do")
    doubt = "It was read as numbers, so values that differ only by a last zero are the same."
    return Verdict(False, [cells.note("file_guess", f"{doubt} {_AS_WRITTEN}")] if has_odd_zeros else [])


def _codes(cells: Cells, why: str) -> Verdict:
    return Verdict(True, [cells.note("read_as_text", f"It was read as text, since {why}.")])


def writes_na(columns: Sequence[Cells]) -> bool:
    """Whether NA stands among a file's numbers or dates, and so is its word for no value."""
    return any("NA" in cells.markers and 2 * cells.count(["text"]) < cells.filled for cells in columns)


def nulls_among_texts(cells: Cells, *, file_writes_na: bool) -> tuple[list[str], list[Skip]]:
    """The markers that stand for no value in a column of text, and the notes on them."""
    markers = [each for each in cells.markers if each in NULL_MARKERS]
    verdict = _judge_na(cells, file_writes_na) if "NA" in markers else Verdict(False)
    markers = [each for each in markers if each != "NA" or not verdict.are_codes]
    if len(spelled := [*(["an empty cell"] if cells.count(["empty"]) else []), *markers]) > 1:
        merged = cells.note("file_guess", f"These all count as null: {', '.join(spelled)}. {_AS_WRITTEN}")
        return markers, [*(verdict.notes if verdict.are_codes else ()), merged]
    return markers, list(verdict.notes)


def _judge_na(cells: Cells, file_writes_na: bool) -> Verdict:
    is_like_others = 2 * sum(group.short_codes for group in cells.groups) > cells.filled
    is_place = bool(_PLACE_WORDS.intersection(words(cells.name)))
    signs = is_like_others + is_place
    if signs > file_writes_na:
        doubt = "NA was kept as a value, since it may be a code. If it means no value, list it in files.nullValues."
        return Verdict(True, [cells.note("file_guess", doubt)] if signs == 1 or file_writes_na else [])
    doubt = f"NA counts as null, though it may be a code. {_AS_WRITTEN}"
    return Verdict(False, [cells.note("file_guess", doubt)] if signs or not file_writes_na else [])
