"""A workbook's sheets as tables. Each becomes text, so that titles, totals and types are found as in a CSV.

A formula gives its last saved result, an error counts as null, and a merged cell fills only its first place. One
sheet at a time is held in memory. A workbook with a password is refused.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from year_profiler.engines.duckdb import file_token
from year_profiler.engines.files import readable
from year_profiler.engines.warehouse import Warehouse
from year_profiler.errors import InputError, SkippedError
from year_profiler.settings.files import FileSettings
from year_profiler.sources.delimited.content import Content
from year_profiler.sources.delimited.reading import Request
from year_profiler.sources.delimited.relation import Texts
from year_profiler.sources.delimited.table import DelimitedTable
from year_profiler.sources.source import SourceTable

_ROWS_IN_A_BLOCK = 2000
_SEPARATOR = "\t"
_FRACTION = re.compile(r"[-+]?\d+(?:[., ]\d{3})*([.,])(?:\d\d?|\d{4,})")
"""Three digits after the mark are left out, since they may be thousands."""


def sheets_of(file: Path, name: str) -> dict[str, SourceTable]:
    """The visible ones, as NAME.SHEET. If there is only one, it takes the name itself."""
    with _opened(file) as book:
        sheets = [
            each.name
            for each in book.sheets_metadata
            if each.typ == SheetTypeEnum.WorkSheet and each.visible == SheetVisibleEnum.Visible
        ]
    if not sheets:
        raise SkippedError("no_tables", f"{readable(file.name)} has no visible sheet of cells.")
    names = {name if len(sheets) == 1 else f"{name}.{sheet}": sheet for sheet in sheets}
    return {table: _SheetTable(file, table, sheet) for table, sheet in names.items()}


@dataclass(frozen=True)
class _SheetTable(DelimitedTable):
    sheet: str = ""

    def _content(self, settings: FileSettings, *, whole: bool) -> tuple[Content, FileSettings]:
        cells = _cells(self.file, self.sheet, file_token(self.file))
        if not cells.height:
            raise SkippedError("no_rows", "The sheet is empty.")
        mark = settings.decimal_mark or _mark_in_texts(cells)
        return _SheetText(self.file, "utf-8", cells, mark), settings.replace(separator=_SEPARATOR, decimal_mark=mark)

    def texts(self, request: Request, warehouse: Warehouse, scratch: Path) -> Texts:
        return replace(super().texts(request, warehouse, scratch), original=None)


@dataclass(frozen=True)
class _SheetText(Content):
    cells: CalamineSheet
    decimal_mark: str

    def blocks(self) -> Iterator[str]:
        rows = self.cells.iter_rows()
        while block := list(islice(rows, _ROWS_IN_A_BLOCK)):
            text = io.StringIO(newline=None)  # which also turns the line ends inside cells into \n
            csv.writer(text, delimiter=_SEPARATOR).writerows(map(self._text, row) for row in block)
            yield text.getvalue()

    def _text(self, cell: object) -> object:
        """A sheet stores every number as a float."""
        if not isinstance(cell, float):
            return cell
        return int(cell) if cell.is_integer() and abs(cell) < 1e18 else repr(cell).replace(".", self.decimal_mark)


def _mark_in_texts(cells: CalamineSheet) -> str:
    """The decimal mark of the numbers that are stored as text, as they are after a paste from another locale."""
    texts = (cell for row in islice(cells.iter_rows(), _ROWS_IN_A_BLOCK) for cell in row if isinstance(cell, str))
    marks = Counter(found[1] for text in texts if (found := _FRACTION.fullmatch(text.strip())))
    return "," if marks[","] > marks["."] else "."


@lru_cache(maxsize=1)
def _cells(file: Path, sheet: str, version: str) -> CalamineSheet:
    """The last sheet is kept, since its header is looked at before its rows are read."""
    with _opened(file) as book:
        return book.get_sheet_by_name(sheet)


@contextmanager
def _opened(file: Path) -> Iterator[CalamineWorkbook]:
    try:
        with file.open("rb") as raw:  # given a path, the library would go by its ending
            yield CalamineWorkbook.from_filelike(raw)
    except CalamineError:  # its message may quote a cell
        remedy = "It may be damaged or have a password. Save it again without one, or save the sheet as CSV."
        raise InputError(f"{readable(file.name)} can't be read as a workbook. {remedy}") from None
    except OSError as error:
        raise InputError(f"Can't read {file}: {error.strerror}.") from None
