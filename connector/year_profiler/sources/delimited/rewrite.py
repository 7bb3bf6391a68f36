"""A tidy copy of a file that DuckDB can't read as it is, with an account of every row that was mended or left out."""

import csv
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from year_profiler.errors import InputError
from year_profiler.records.profile import Skip
from year_profiler.sources.delimited.content import Content
from year_profiler.sources.delimited.layout import Layout
from year_profiler.sources.delimited.rows import Row, read_rows

_MOST_FOOTERS = 20
_FAULTS = {
    "short": "Rows with too few values, whose last columns count as null",
    "long": "Rows with too many values, whose last ones were left out; they may hold an unquoted separator",
    "quote": "Rows with a stray quote, which was read as text",
    "bytes": "Rows with bytes that the file's encoding lacks, read as U+FFFD; files.encoding can name another",
    "header": "Repeats of the header, which were left out",
    "footer": "Totals or notes below the table, which were left out",
}


@dataclass
class Account:
    rows: int = 0
    faults: Counter[str] = field(default_factory=Counter)
    first_lines: dict[str, int] = field(default_factory=dict)

    def book(self, fault: str, row: Row) -> None:
        self.faults[fault] += 1
        self.first_lines.setdefault(fault, row.line)

    def notes(self) -> list[Skip]:
        return [
            Skip(reason="bad_rows", detail=f"{_FAULTS[fault]}: {rows:,}, from line {self.first_lines[fault]:,}.")
            for fault, rows in self.faults.items()
        ]


def rewrite(content: Content, layout: Layout, copy: Path, most_rows: int | None) -> Account:
    """The copy is UTF-8 with commas, and has no header."""
    account, width = Account(), len(layout.names)
    with content.lines() as lines:
        rows = _data_rows(read_rows(lines, layout.separator, width), layout, account)
        try:
            with copy.open("w", encoding="utf-8", newline="") as file:
                writer = csv.writer(file, lineterminator="\n")
                writer.writerows(_fitted(row, width, account) for row in islice(rows, most_rows))
        except OSError as error:
            remedy = "Set TMPDIR to a folder with room for it."
            raise InputError(f"Can't make a working copy of {content.file.name}: {error.strerror}. {remedy}") from None
    return account


def _data_rows(rows: Iterator[Row], layout: Layout, account: Account) -> Iterator[Row]:
    """The last rows are held back, since only at the very end is a total or a note known to be one."""
    held: list[Row] = []
    for row in rows:
        if row.line < layout.first_line or not "".join(row.cells).strip():
            continue
        if row.cells == layout.header:
            account.book("header", row)
            continue
        held.append(row)
        if len(held) == 50 * _MOST_FOOTERS:
            yield from held[:-_MOST_FOOTERS]
            del held[:-_MOST_FOOTERS]
    end = len(held)
    while end > max(0, len(held) - _MOST_FOOTERS) and layout.is_footer(held[end - 1].cells):
        end -= 1
    yield from held[:end]
    for row in held[end:]:
        account.book("footer", row)


def _fitted(row: Row, width: int, account: Account) -> list[str]:
    account.rows += 1
    cells = row.cells
    if row.is_mended:
        account.book("quote", row)
    if "\ufffd" in "".join(cells):
        account.book("bytes", row)
    if len(cells) == width:
        return cells
    if len(cells) < width:
        account.book("short", row)
    elif "".join(cells[width:]).strip():
        account.book("long", row)
    return [*cells, *[""] * width][:width]
