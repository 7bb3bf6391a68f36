"""From lines to rows, with a stray quote costing no more than its own row."""

import csv
import re
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from year_profiler.sources.delimited.content import MAX_ROW_LENGTH
from year_profiler.sources.delimited.spellings import MARKERS, looks_typed


class Row(NamedTuple):
    line: int
    cells: list[str]
    is_mended: bool = False
    """Its quotes didn't pair up, so it was split at every separator."""


def read_rows(lines: Iterator[str], separator: str, width: int | None = None) -> Iterator[Row]:
    """A row may span lines only if its quotes close properly, it then has `width` cells, and the lines aren't rows."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_LENGTH))
    feed = _Feed(lines)
    reader = csv.reader(feed, delimiter=separator, skipinitialspace=True, strict=True)
    number = 1
    while True:
        feed.taken.clear()
        try:
            cells = next(reader, None)
            if cells is None:
                return
            is_sound = len(feed.taken) == 1 or (
                width in (None, len(cells)) and not _are_rows(feed.taken, separator, len(cells))
            )
        except csv.Error:
            is_sound = False
        if is_sound and cells is not None:
            yield Row(number, cells)
            number += len(feed.taken)
        else:
            feed.again.extendleft(reversed(feed.taken[1:]))
            yield _single_line(number, feed.taken[0].rstrip("\n"), separator, width)
            number += 1


def _are_rows(lines: list[str], separator: str, width: int) -> bool:
    """Whether two stray quotes enclose rows: lines of the table's width, with numbers and dates in the same places."""
    if width == 1 or lines[0].count(separator) < width - 1:
        return False
    first = _single_line(0, lines[0].rstrip("\n"), separator, width).cells
    typed = [index for index, cell in enumerate(first[:width]) if looks_typed(cell.strip())]

    def is_row(cells: list[str]) -> bool:
        values = [cells[index].strip() for index in typed] if len(cells) == width else []
        filled = [value for value in values if value and value not in MARKERS]
        return bool(filled) and all(map(looks_typed, filled))

    later = [line.split(separator) for line in lines[1:] if line.strip()]
    return 2 * sum(map(is_row, later)) > len(later)


class _Feed:
    """Lines that can be put back."""

    def __init__(self, lines: Iterator[str]) -> None:
        self._lines = lines
        self.taken: list[str] = []
        self.again: deque[str] = deque()

    def __iter__(self) -> "_Feed":
        return self

    def __next__(self) -> str:
        line = self.again.popleft() if self.again else next(self._lines)
        self.taken.append(line)
        return line


def _single_line(number: int, line: str, separator: str, width: int | None) -> Row:
    # Two habits that are sound, though not standard: \" for a quote, and spaces after the closing quote.
    standard = re.sub(f'" +(?={re.escape(separator)}|$)', '"', line.replace('\\"', '""'))
    try:
        return Row(number, next(csv.reader([standard], delimiter=separator, skipinitialspace=True, strict=True)))
    except csv.Error:
        pass
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return Row(number, cells if len(cells) == width else line.split(separator), is_mended=True)
