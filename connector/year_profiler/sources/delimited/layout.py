"""Where the table is in a file: its separator, its header, and what stands above and below it."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count

from year_profiler.errors import InputError
from year_profiler.settings.files import FileSettings
from year_profiler.sources.delimited.content import MAX_ROW_LENGTH, Content
from year_profiler.sources.delimited.header import (
    Cells,
    dated_positions,
    find_header,
    first_unnamed_row,
    is_data,
    rows_of_details,
    typed_positions,
    well_filled,
)
from year_profiler.sources.delimited.spellings import looks_like_date, looks_typed

_SEPARATORS = ("\t", ";", "|", ",")
_SAMPLE_LINES = 400
_TOTAL = re.compile(r"(grand |sub)?(totals?|totale|totaal|sum|summe|gesamt\w*|итого|合计|合計)\b", re.IGNORECASE)
_CONTROL = re.compile(r"[\x01-\x08\x0e-\x19]")
_RULE = re.compile(r"[\W_]{3,}")


@dataclass(frozen=True)
class Layout:
    separator: str
    names: list[str]
    """One for each cell of a row, all different."""
    unnamed: set[str]
    """Those that the header left blank."""
    header: list[str]
    """As it stands in the file; empty if there is none."""
    skip: int
    """Rows before the first row of data."""
    lines_above: int
    """The lines that those rows take."""
    row_length: int
    """The cells in a whole row, which a separator at the end of the header or of the rows makes differ from `names`."""
    typed: set[int]
    """The positions that hold numbers or dates."""
    dated: set[int]
    """Those of them that hold dates."""
    rows_above: list[list[str]]
    """The titles and other rows above the header."""
    details: list[list[str]]
    """The rows below the header that are no data, such as units."""
    splits_values: bool
    """Whether a space follows the separator in some places only, as it does inside `Smith, John`."""
    first_row: list[str]
    days: frozenset[str]
    """The first dates that it holds, as they are written, without their times."""

    @property
    def squeezed_header(self) -> str:
        return "".join("".join(self.header).split())

    def is_footer(self, cells: Cells) -> bool:
        """Whether a row at the very end is a total or a footnote."""
        filled = [(index, cell.strip()) for index, cell in enumerate(cells) if cell.strip()]
        if not filled or any(looks_like_date(cell) for _, cell in filled):
            return False
        index, label = filled[0]
        if _TOTAL.match(label):
            return index in self.typed or len(filled) < len(self.names)
        has_words = bool(_RULE.fullmatch(label)) or any(map(str.isalpha, label))
        is_alone = len(filled) == 1 and index == 0 and len(self.names) > 1
        return is_alone and has_words and (0 in self.typed or len(cells) == 1 or len(self.names) > 2)

    def holds_rows(self, cells: Cells) -> bool:
        """Whether a row's lines are rows themselves: of its width, with numbers and dates in the same places."""
        first, *later = (line.split(self.separator) for line in self.separator.join(cells).split("\n") if line)
        if not 1 < len(self.names) <= len(first):
            return False
        typed = {index for index, cell in enumerate(first) if looks_typed(cell.strip())}
        rows = [[cell.strip() for cell in row] for row in later if len(row) in (len(first), self.row_length)]
        is_uneven = len(cells) != self.row_length
        return 2 * sum(is_uneven or is_data(row, typed) for row in rows) > len(later)


def stray_quote(content: Content, place: str) -> InputError:
    return InputError(
        f"{content.file.name} has a stray quote or far too many values near {place}, so its rows can't be told apart. "
        'Put such a value in quotes, and write each quote inside it as "". Or set files.separator.'
    )


def find_layout(content: Content, settings: FileSettings) -> Layout:
    lines = [f"{line}\n" for line in next(content.blocks(), "").split("\n")[:-1][:_SAMPLE_LINES]]
    if not any(line.strip() for line in lines):
        raise InputError(f"{content.file.name} is empty. Export it again.")
    start = "".join(lines)[:4096]
    if len(_CONTROL.findall(start)) > max(10, len(start) // 50):
        remedy = "Save it as UTF-8, or name its encoding in files.encoding."
        raise InputError(f"{content.file.name} is not text in a usual encoding, Parquet or DuckDB. {remedy}")
    told = re.fullmatch(r'"?sep=(.)"?\s*', lines[0], re.IGNORECASE)
    if told:
        lines[0] = "\n"
    separator = settings.separator or (told[1] if told else max(_SEPARATORS, key=lambda each: _merit(lines, each)))
    read = _split(lines, separator)
    rows = [[cell.strip() for cell in row] for row in read]
    full = well_filled(rows)
    body = full[len(full) * 2 // 3 :]
    # In a short file the last half may still hold the header, and the last third little but a total.
    typed = typed_positions(body) | typed_positions(full[len(full) // 2 :])
    dated = dated_positions(body, typed)
    at = find_header(rows, body, typed) if settings.header_row is None else settings.header_row - 1
    if at >= len(rows) or (at >= 0 and not any(rows[at])):
        raise InputError(f"{content.file.name} has no names in row {at + 1}. Check files.headerRow.")
    header = rows[at] if at >= 0 else []
    width = len(header) or Counter(map(len, body or rows)).most_common(1)[0][0]
    skip = (
        at + 1 + rows_of_details(rows[at + 1 :], typed, dated)
        if header
        else first_unnamed_row(rows, width, typed, dated)
    )
    data = [row for row in rows[skip:] if any(row)]
    _require_width(content, data, width)
    names = distinct_names(header or [""] * width)
    unnamed = {name for name, cell in zip(names, header, strict=False) if not cell}
    lines_above = sum("".join(row).count("\n") + 1 for row in read[:skip])
    if lines_above > skip:  # a title's stray quote would take the header and the first rows with it
        try:
            list(csv.reader(lines[:lines_above], delimiter=separator, skipinitialspace=True, strict=True))
        except csv.Error:
            raise stray_quote(content, "its top") from None
        if _hides_rows(header, body, separator):  # their values would be shown as names
            raise stray_quote(content, "its top")
    times = (row[index] for row in data for index in sorted(dated)[:1] if index < len(row))
    return Layout(
        separator=separator,
        names=names,
        unnamed=unnamed,
        header=header,
        skip=skip,
        lines_above=lines_above,
        row_length=_row_length(header, body, width),
        typed=typed,
        dated=dated,
        rows_above=rows[: at if header else skip],
        details=[row for row in rows[at + 1 : skip] if any(row)] if header else [],
        splits_values=_splits_values(lines[lines_above:], separator),
        first_row=data[0] if data else [],
        days=frozenset(re.sub(r"[ T]\d+:.*", "", each) for each in times),
    )


def _splits_values(lines: list[str], separator: str) -> bool:
    unquoted = re.sub(r'"[^"]*"', "", "".join(lines))
    return bool(
        re.search(rf"\w{re.escape(separator)} \w", unquoted) and re.search(rf"{re.escape(separator)}\w", unquoted)
    )


def _hides_rows(header: Cells, body: Sequence[Cells], separator: str) -> bool:
    width = max(2, min(map(len, body), default=len(header)))
    return any(line.count(separator) + 1 >= width for line in separator.join(header).split("\n")[1:]) and any(
        "\n" in name and separator in name for name in header
    )


def _split(lines: list[str], separator: str) -> list[list[str]]:
    """A look at the first lines, which may be any mix of titles and rows. No value is taken from it."""
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_ROW_LENGTH))
    for escape in (None, "\\"):
        with suppress(csv.Error):
            return list(csv.reader(lines, delimiter=separator, skipinitialspace=True, escapechar=escape, strict=True))
    return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))


def _merit(lines: list[str], separator: str) -> tuple[bool, int]:
    """The right separator gives a row of names, rows of one width, and frees the most numbers and dates."""
    rows = [row for row in _split(lines, separator) if any(row)]
    width = Counter(map(len, rows)).most_common(1)[0][0] if rows else 1
    freed = [sum(looks_typed(cell.strip()) for cell in row[:50]) for row in rows if len(row) == width]
    if width == 1:
        return False, 2 * sum(freed) + any(len(row) > 1 for row in rows)
    # The names may be more than the values, where empty ones at the end aren't written, and fewer than the cells,
    # where a separator follows each row's last value.
    filled = max(index + 1 for row in rows if len(row) == width for index, cell in enumerate(row) if cell)
    has_names = any(
        len(row) >= max(filled, 2) and not any(looks_typed(cell.strip()) for cell in row[:50]) for row in rows
    )
    return has_names, 2 * sum(freed) + len(freed) + 1


def _row_length(header: Cells, body: Sequence[Cells], width: int) -> int:
    """The header's, unless nearly all rows have another that leaves no name without a cell."""
    named = max((index + 1 for index, cell in enumerate(header) if cell), default=width)
    lengths = Counter(map(len, body)).items()
    return next((length for length, rows in lengths if length >= named and rows > 0.9 * len(body)), width)


def _require_width(content: Content, rows: Sequence[Cells], width: int) -> None:
    longer = [row for row in rows if any(row[width:])]
    if len(longer) * 2 > len(rows):
        raise InputError(
            f"{content.file.name} has {width} column names, but rows of {len(longer[0])} values. "
            "Quote the values that hold the separator, or set files.separator or files.headerRow."
        )


def distinct_names(header: Cells) -> list[str]:
    """DuckDB tells no names apart by letter case."""
    names, taken = [], set()
    for position, cell in enumerate(header, start=1):
        name = wanted = " ".join(unicodedata.normalize("NFC", cell).split()) or f"column{position}"
        numbers = count(2)
        while name.casefold() in taken:
            name = f"{wanted}_{next(numbers)}"
        taken.add(name.casefold())
        names.append(name)
    return names
