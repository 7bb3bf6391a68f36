"""Where a file may hold sensitive values, whatever its header and its rows have suffered.

A repeated or blank name beside a sensitive column gives no values. Nor does every column of a file with no header.
In an uneven row, each value that could have come from a sensitive column counts as null.

A row that both gained and lost a separator looks whole, and isn't caught.
"""

import re
from collections.abc import Sequence
from pathlib import Path

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.sql import Node, call
from year_profiler.engines.warehouse import Warehouse
from year_profiler.errors import InputError
from year_profiler.settings.files import FileSettings
from year_profiler.sources.delimited.content import Content
from year_profiler.sources.delimited.header import Cells
from year_profiler.sources.delimited.layout import Layout
from year_profiler.sources.delimited.relation import squeezed
from year_profiler.sources.delimited.spellings import looks_typed
from year_profiler.sources.delimited.survey import fits
from year_profiler.sources.sensitive import SensitivePatterns

_MOST_REPEATS = 1000
"""The most that a pattern in DuckDB may count."""
UNEVEN = "is_uneven"
"""The working copy's column for `unevenness`."""


def sensitive_positions(layout: Layout, sensitive: SensitivePatterns) -> list[int]:
    """By the header as it was written, or by another row of names. A column with no name may be any, but for a first
    one, which is a data frame's index."""
    alike = sensitive.look_alikes(layout.names)
    found = {index for index, name in enumerate(layout.names) if sensitive.names(name) or name in alike}
    if not layout.header and not found and sensitive.applies:
        return list(range(len(layout.names)))
    found |= _named(layout.header, layout, sensitive)
    for row in (row for row in (*layout.rows_above, *layout.details) if any(row[1:])):
        for index in _named(row, layout, sensitive):  # a merged cell stands above the blank ones that follow it
            found.update(range(index, next((at for at in range(index + 1, len(row)) if row[at]), len(row))))
    if found:
        found.update(index for index, name in enumerate(layout.names) if name in layout.unnamed and index)
    return sorted(index for index in found if index < len(layout.names))


def hidden_columns(layout: Layout, sensitive: SensitivePatterns) -> tuple[str, ...]:
    """Those that no pattern names. If a value is split in all rows, the values after it have slipped in all."""
    surplus = max(layout.row_length - len(layout.names), 0) if layout.splits_values else 0
    reached = {index + step for index in sensitive_positions(layout, sensitive) for step in range(surplus + 1)}
    return tuple(name for index, name in enumerate(layout.names) if index in reached and not sensitive.names(name))


def _named(row: Cells, layout: Layout, sensitive: SensitivePatterns) -> set[int]:
    """Under the wrong separator, one cell holds several names."""
    between = r"\W+" if len(layout.names) == 1 else r"[\t;|,]"
    return {index for index, cell in enumerate(row) if any(map(sensitive.resembles, {cell, *re.split(between, cell)}))}


def require_true_header(file: Path, layout: Layout, sensitive: SensitivePatterns, settings: FileSettings) -> None:
    """A row of data that is taken for the header would show its values as names."""
    if not layout.header or (settings.header_row is not None and not any(map(looks_typed, layout.header))):
        return
    for number, row in enumerate(layout.rows_above, start=1):
        could_be_header = len(row) == len(layout.header) and 2 * sum(map(bool, row)) > len(row)
        if could_be_header and _named(row, layout, sensitive) - _named(layout.header, layout, sensitive):
            raise InputError(
                f"{file.name} names a sensitive column in row {number}, but row {len(layout.rows_above) + 1} "
                "was taken for its header. Set files.headerRow to the row that holds the names."
            )


def require_one_header(
    content: Content, layout: Layout, sensitive: SensitivePatterns, warehouse: Warehouse, rows: Node, cells: list[Node]
) -> None:
    """Files that were joined end to end may each have their columns in another order."""
    names = [name.lower() for name in layout.header]
    if not sensitive.patterns or not any(names):
        return
    texts = call("STRING_SPLIT_REGEX", call("LOWER", call("TRIM", call("CONCAT_WS", "\t", *cells))), " *\t *")
    known = exp.Array(expressions=[sql.literal(name) for name in names if name])
    is_header = sql.op(call("LEN", call("LIST_INTERSECT", texts, known)), exp.GTE, max(2, len(names) // 2))
    is_other = sql.op(call("LOWER", squeezed(cells)), exp.NEQ, layout.squeezed_header.lower())
    first = sql.select([sql.column("rowid"), *cells], rows, where=[is_header, is_other]).order_by("rowid").limit(20)
    for number, *row in warehouse.run(first):
        if sensitive_positions(layout, sensitive) or any(sensitive.resembles(cell or "") for cell in row):
            raise InputError(
                f"{content.file.name} has a header with other columns in row {number + 1:,} of its data, so a "
                "sensitive column can't be told from the others. Split the file there."
            )


def unevenness(layout: Layout, cells: list[Node]) -> Node:
    """Even a short row may have slipped to the right, where empty values at the end aren't written."""
    beyond = sql.op(squeezed(cells[len(layout.names) :]), exp.NEQ, "")
    return sql.any_of(sql.is_null(cells[layout.row_length - 1]), sql.not_null(cells[layout.row_length]), beyond)


def slips(layout: Layout, cells: list[Node], sensitive: Sequence[int]) -> dict[str, Node]:
    """For each other column, the rows in which it may hold a sensitive value."""
    if not sensitive:
        return {}
    length = layout.row_length
    is_uneven = sql.column(UNEVEN)
    found = {}
    for position, (name, cell) in enumerate(zip(layout.names, cells, strict=False)):
        if position in sensitive:
            continue
        swallowed = sql.when(call("CONTAINS", cell, "\n"), sql.any_of(is_uneven, _spans_rows(layout, cell, position)))
        ahead = sensitive[0] - position  # so many values must be missing for it to come this far to the left
        found[name] = sql.any_of(sql.is_null(cells[max(length - ahead, 0)]) if ahead > 0 else is_uneven, swallowed)
    return found


def _spans_rows(layout: Layout, cell: Node, position: int) -> Node:
    """Between two stray quotes lie the rest of one row and the start of another, each with just its separators."""
    mark = re.escape(layout.separator)

    def values(count: int) -> str:
        return rf"[^{mark}\n]*(?:{mark}[^{mark}\n]*){{{min(count - 1, _MOST_REPEATS)}}}"

    rest, start = values(layout.row_length - position), values(position + 1)
    return fits(cell, rf"(?s){rest}\n(?:.*\n)?{start}")
