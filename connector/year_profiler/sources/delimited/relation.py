"""The SQL that reads a file. It names the file itself, so that a finding's query runs in any DuckDB."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.files import literal_path, read_function
from year_profiler.engines.sql import Node, Operand, call
from year_profiler.engines.warehouse import Warehouse
from year_profiler.records.profile import Skip
from year_profiler.settings.files import FileSettings
from year_profiler.sources.delimited.cells import Cells, Reading
from year_profiler.sources.delimited.content import Content, is_gzip
from year_profiler.sources.delimited.layout import Layout
from year_profiler.sources.delimited.survey import try_cast

# DuckDB has these built in, and gets the others from its `encodings` extension.
_ENCODINGS = {"cp1252": "latin-1", "iso8859-1": "latin-1", "utf-8-sig": "utf-8", "utf-16-le": "utf-16"}
# DuckDB's parallel reader can't pad short rows in a file whose values span lines.
_FIXED = {"auto_detect": False, "header": False, "hive_partitioning": False, "null_padding": True, "parallel": False}
PLACE = " place"
"""The working copy's column for a row's number, from 0. No name in a file starts with a space."""
ROWS_IN_A_FILE = 2**40
"""Where a table has several files, each one's places start so far after those of the last."""


@dataclass(frozen=True)
class Texts:
    """A table's cells before they have types."""

    names: list[str]
    working: Node
    """Reads them, and PLACE, from the working copy."""
    original: Node | None
    """Reads them from the file itself, if any SQL can."""
    row_count: int
    notes: list[Skip]
    settings: FileSettings
    """With what the file's format settles."""
    separator: str = ","
    unnamed: Collection[str] = ()
    nested: Collection[str] = ()
    """The columns that hold objects or lists."""
    files: Sequence[str] = ()
    """Their names, if there are several."""

    def row_at(self, place: int) -> str:
        file, row = divmod(place, ROWS_IN_A_FILE)
        return f"row {row + 1:,} of the data" + (f" in {self.files[file]}" if self.files else "")


def read_csv(file: Path, names: Sequence[str], separator: str, escape: str, options: Mapping[str, Operand]) -> Node:
    fields = [exp.PropertyEQ(this=sql.literal(name), expression=sql.literal("VARCHAR")) for name in names]
    dialect = {"delim": separator, "quote": '"', "escape": escape, **_FIXED, **options}
    return read_function("read_csv", literal_path(file), **dialect, columns=exp.Struct(expressions=fields))


def read_original(content: Content, layout: Layout, escape: str, *, has_gaps: bool) -> exp.Select:
    """With `has_gaps`, empty rows and repeats of the header are left out."""
    options: dict[str, Operand] = {"skip": layout.skip, "strict_mode": False}
    options |= compression_of(content.file)
    if (encoding := _ENCODINGS.get(content.encoding, content.encoding)) != "utf-8":
        options["encoding"] = encoding
    rows = read_csv(content.file, layout.names, layout.separator, escape, options)
    is_gap = sql.one_of(squeezed([sql.column(name) for name in layout.names]), ["", layout.squeezed_header])
    return sql.select([exp.Star()], rows, where=[sql.negate(is_gap)] if has_gaps else [])


def compression_of(file: Path) -> dict[str, Operand]:
    """DuckDB goes by the ending, unless it is told."""
    is_packed = is_gzip(file)
    return {} if is_packed == file.name.endswith(".gz") else {"compression": "gzip" if is_packed else "none"}


def save(warehouse: Warehouse, query: Node, name: str) -> Node:
    """Keeps the rows, in their order, as a table of the working database."""
    warehouse.run(exp.Create(this=sql.table([name]), kind="TABLE", replace=True, expression=query))
    return sql.table([name])


def squeezed(cells: Sequence[Node]) -> Node:
    """A row's text without white space, by which an empty row and a repeated header are known."""
    return call("REGEXP_REPLACE", call("CONCAT", *cells), r"[\s\xa0]", "", "g")


def typed_rows(texts: Node, readings: Sequence[tuple[Cells, Reading]], names: Sequence[str]) -> exp.Select:
    """`texts` with each column in its type. Those of `names` that have no reading are left out."""
    replaced = []
    for cells, reading in readings:
        if reading.value is not None:
            replaced.append(sql.named(reading.value, cells.name))
        elif reading.data_type != "VARCHAR":
            replaced.append(sql.named(try_cast(sql.column(cells.name), reading.data_type), cells.name))
    kept = {cells.name for cells, _ in readings}
    unwanted = [sql.column(name) for name in names if name not in kept]
    star = exp.Star(replace=replaced, except_=unwanted, **{"except": unwanted})  # sqlglot 28 renamed the argument
    return sql.select([star], texts)
