"""DuckDB parses a file once, into a working copy. Every row that is uneven or left out is accounted for."""

import re
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.sql import Node, Operand, call
from year_profiler.engines.warehouse import Warehouse
from year_profiler.errors import InputError, QueryAbortedError, QueryError
from year_profiler.records.profile import Skip
from year_profiler.scratch import SET_TMPDIR, nameless_file
from year_profiler.sources.delimited.content import MAX_ROW_LENGTH, Content
from year_profiler.sources.delimited.exposure import UNEVEN, require_one_header, sensitive_positions, slips, unevenness
from year_profiler.sources.delimited.layout import Layout, stray_quote
from year_profiler.sources.delimited.relation import PLACE, read_csv, save, squeezed
from year_profiler.sources.sensitive import SensitivePatterns

_SPARE_COLUMNS = 30
_MOST_FOOTERS = 20
_MOST_SUSPECTS = 10_000
_END_MARK = "\x1a"
"""The copy's last line. DuckDB drops it, and all rows before it up to a quote that is never closed, without a word."""
_ROW, _KIND = sql.column("rowid"), sql.column("kind")
_LEFT_OUT = ("empty", "header", "end")
_NOTES = {
    "short": "Rows with too few values, whose last columns count as null",
    "long": "Rows with too many values, whose last ones were left out; they may hold an unquoted separator",
    "bytes": "Rows with bytes that the file's encoding lacks, read as U+FFFD; files.encoding can name another",
    "shifted": "Rows in which whatever may have slipped out of a sensitive column counts as null",
    "header": "Repeats of the header, which were left out",
    "footer": "Totals or notes below the table, which were left out",
}


@dataclass(frozen=True)
class Parsed:
    texts: Node
    """The rows of data in the working copy, with every column as text, and their PLACE."""
    row_count: int
    escape: str
    has_gaps: bool
    """Empty rows or repeats of the header were left out."""
    has_footer: bool
    notes: list[Skip]


def parse(
    content: Content, layout: Layout, sensitive: SensitivePatterns, warehouse: Warehouse, scratch: Path, *, whole: bool
) -> Parsed:
    """Without `whole`, only the file's first block is parsed."""
    cells = [
        sql.column(f"c{position}") for position in range(max(layout.row_length, len(layout.names)) + _SPARE_COLUMNS)
    ]
    try:
        with nameless_file(scratch) as text_copy:
            _write_utf8(content, layout, text_copy, whole)
            rows, escape = _convert(content, layout, cells, warehouse, text_copy)
    except OSError as error:
        raise InputError(f"Can't make a working copy of {content.file.name}: {error.strerror}. {SET_TMPDIR}") from None
    _require_no_swallowed_rows(content, layout, cells, warehouse, rows)
    require_one_header(content, layout, sensitive, warehouse, rows, cells)

    is_data = sql.negate(sql.one_of(_KIND, _LEFT_OUT))
    last = sql.select([_ROW, *cells], rows, where=[is_data]).order_by(_ROW.desc()).limit(_MOST_FOOTERS)
    is_footer = sql.literal(False)
    for number, *row in warehouse.run(last):
        if not layout.is_footer([cell for cell in row if cell is not None]):
            break
        is_footer = sql.all_of(is_data, sql.op(_ROW, exp.GTE, number))
    is_kept = sql.all_of(is_data, sql.negate(is_footer))
    # A short row is common and mostly whole, so on a mere guess only a long one loses values.
    pushed = layout.names[min(sensitive.guessed(layout.names), default=len(layout.names)) + 1 :]
    shifts = {name: sql.equal(_KIND, "long") for name in pushed}
    for name, slipped in slips(layout, cells, sensitive_positions(layout, sensitive)).items():
        shifts[name] = sql.any_of(slipped, shifts[name]) if name in shifts else slipped
    tests = {kind: sql.all_of(sql.equal(_KIND, kind), sql.negate(is_footer)) for kind in ("short", "long", *_LEFT_OUT)}
    tests |= {"kept": is_kept, "footer": is_footer, "bytes": sql.all_of(is_kept, sql.column("is_damaged"))}
    tests["shifted"] = sql.all_of(is_kept, sql.folded([sql.literal(False), *shifts.values()], exp.Or))
    outputs = [call(take, sql.when(test, _ROW)) for test in tests.values() for take in ("COUNT", "MIN")]
    [found] = warehouse.run(sql.select(outputs, rows))
    counts, firsts = dict(zip(tests, found[0::2], strict=True)), dict(zip(tests, found[1::2], strict=True))
    if whole and not counts["end"]:
        raise stray_quote(content, f"row {counts['kept'] + counts['footer']:,} of its data")

    values = {name: call("NULLIF", cell, "") for name, cell in zip(layout.names, cells, strict=False)}
    values |= {name: sql.when(shifted, None, values[name]) for name, shifted in shifts.items()}
    values[PLACE] = _ROW
    notes = [
        Skip(reason="bad_rows", detail=f"{note}: {counts[kind]:,}, from row {firsts[kind] + 1:,} of the data.")
        for kind, note in _NOTES.items()
        if counts[kind]
    ]
    has_gaps, has_footer = counts["empty"] + counts["header"] > 0, counts["footer"] > 0
    return Parsed(sql.select(values, rows, where=[is_kept]), counts["kept"], escape, has_gaps, has_footer, notes)


def _write_utf8(content: Content, layout: Layout, copy: Path, whole: bool) -> None:
    """All that is below the header. DuckDB allows one space before a quote, and takes each space for a separator."""
    mark = re.escape(layout.separator)
    padding = r'("[^"\n]*")|(?<![^ \n]) +' if layout.separator == " " else rf'({mark}) {{2,}}(?="[^"\n{mark}])'
    with copy.open("w", encoding="utf-8", newline="") as file:
        for index, block in enumerate(islice(content.blocks(), None if whole else 1)):
            file.write(re.sub(padding, r"\1", block if index else block.split("\n", layout.lines_above)[-1]))
        file.write(f"{_END_MARK}\n")


def _convert(content: Content, layout: Layout, cells: list[Node], warehouse: Warehouse, text: Path) -> tuple[Node, str]:
    """The rows, in which NULL means that there is no such cell, and the character that escapes a quote."""
    width, joined = len(layout.names), sql.column("joined")
    kinds = [
        (sql.equal(joined, ""), "empty"),
        (sql.equal(joined, _END_MARK), "end"),
        (sql.equal(joined, layout.squeezed_header), "header"),
        (sql.is_null(cells[width - 1]), "short"),
        (sql.is_null(cells[width]), "even"),
        (sql.op(squeezed(cells[width:]), exp.NEQ, ""), "long"),
    ]
    is_damaged = call("CONTAINS", joined, "\ufffd")
    outputs = [*cells, sql.named(sql.case(kinds, "even"), "kind"), sql.named(is_damaged, "is_damaged")]
    outputs.append(sql.named(unevenness(layout, cells), UNEVEN))
    options: dict[str, Operand] = {"nullstr": "\n", "allow_quoted_nulls": False, "max_line_size": 4 * MAX_ROW_LENGTH}
    refusals = []
    for escape in '"\\':
        rows = read_csv(text, [cell.name for cell in cells], layout.separator, escape, options)
        rows = sql.select([exp.Star(), sql.named(squeezed(cells), "joined")], rows)
        try:
            return save(warehouse, sql.select(outputs, rows), "cells"), escape
        except QueryError as error:
            # DuckDB's message quotes the row, which may be sensitive.
            if isinstance(error, QueryAbortedError) or not (line := re.search(r"Error on Line: (\d+)", str(error))):
                raise
            refusals.append(int(line[1]))
    raise stray_quote(content, f"line {layout.lines_above + max(refusals):,}")


def _require_no_swallowed_rows(
    content: Content, layout: Layout, cells: list[Node], warehouse: Warehouse, rows: Node
) -> None:
    """All that lies between two stray quotes makes a well-formed value."""
    text = call("CONCAT_WS", layout.separator, *cells)
    pieces = call("LEN", call("STRING_SPLIT", text, layout.separator))
    is_suspect = [call("CONTAINS", text, "\n"), sql.op(pieces, exp.GTE, 2 * len(layout.names) - 1)]
    suspects = sql.select([_ROW, *cells], rows, where=is_suspect).order_by(pieces.desc(), _ROW).limit(_MOST_SUSPECTS)
    for number, *row in warehouse.run(suspects):
        if layout.holds_rows([cell for cell in row if cell is not None]):
            raise stray_quote(content, f"row {number + 1:,} of its data")
