"""The steps from a file to its cells as texts, and from those to a typed relation."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from year_profiler.engines import sql
from year_profiler.engines.sql import Node, call
from year_profiler.engines.warehouse import Warehouse
from year_profiler.errors import SkippedError
from year_profiler.names import find_name, matches
from year_profiler.plan.plan import MAX_COLUMNS
from year_profiler.records.profile import Skip
from year_profiler.settings.files import FileSettings
from year_profiler.sources.delimited.across import Across, unread_years
from year_profiler.sources.delimited.cells import Cells, Reading
from year_profiler.sources.delimited.columns import TypeInferrer, count_strays
from year_profiler.sources.delimited.content import Content
from year_profiler.sources.delimited.exposure import require_true_header
from year_profiler.sources.delimited.layout import Layout, find_layout
from year_profiler.sources.delimited.parsing import parse
from year_profiler.sources.delimited.relation import PLACE, Texts, read_original, save, typed_rows
from year_profiler.sources.delimited.survey import survey
from year_profiler.sources.sensitive import SensitivePatterns


@dataclass(frozen=True)
class Request:
    """All that bears on how a file is read."""

    settings: FileSettings
    year_column: str | None = None
    year_is_text: bool = False
    """The year column has a format of its own, which the plan applies."""
    sensitive: SensitivePatterns = field(default_factory=SensitivePatterns)
    glance: bool = False
    """Read the first rows only."""


@dataclass(frozen=True)
class FileRows:
    relation: Node | None
    """Reads the file itself, if any SQL can."""
    working_relation: Node
    """Reads the working copy."""
    row_count: int | None
    notes: list[Skip]


def read_texts(content: Content, request: Request, warehouse: Warehouse, scratch: Path) -> Texts:
    layout = find_layout(content, request.settings)
    require_few_columns(layout.names)
    require_true_header(content.file, layout, request.sensitive, request.settings)
    parsed = parse(content, layout, request.sensitive, warehouse, scratch, whole=not request.glance)
    original = read_original(content, layout, parsed.escape, has_gaps=parsed.has_gaps)
    original = original.limit(parsed.row_count) if parsed.has_footer else original
    notes = [*_layout_notes(content, layout, request.settings), *parsed.notes]
    texts = Texts(
        layout.names,
        parsed.texts,
        original,
        parsed.row_count,
        notes,
        request.settings,
        layout.separator,
        layout.unnamed,
    )
    if not (across := Across.of(layout, request.year_column)):
        return replace(texts, notes=[*notes, *unread_years(layout, request.year_column)])
    return replace(
        texts,
        names=across.names,
        working=across.rows(parsed.texts, PLACE),
        original=across.rows(original),
        row_count=parsed.row_count * len(across.periods),
        notes=[*notes, across.note],
    )


def require_few_columns(names: Sequence[str]) -> None:
    if len(names) > MAX_COLUMNS:
        raise SkippedError("too_many_columns", f"It has over {MAX_COLUMNS:,} columns. Save it with fewer.")


def with_types(texts: Texts, request: Request, warehouse: Warehouse) -> FileRows:
    if not texts.row_count and not request.year_column:
        raise SkippedError("no_rows", "The file has a header and no rows, so no year column can be guessed.")
    readings = _read_columns(texts, request, warehouse)
    notes = [*texts.notes, *(note for _, reading in readings for note in reading.notes)]
    notes += count_strays(warehouse, texts, readings)
    # An object or a list stays a document, so that its fields are found as those of any JSON column.
    readings += [(Cells(name, []), Reading("JSON", _as_json(sql.column(name)))) for name in sorted(texts.nested)]
    return FileRows(
        texts.original and typed_rows(texts.original, readings, texts.names),
        save(warehouse, typed_rows(texts.working, readings, [*texts.names, PLACE]), "typed"),
        None if request.glance else texts.row_count,
        notes,
    )


def _read_columns(texts: Texts, request: Request, warehouse: Warehouse) -> list[tuple[Cells, Reading]]:
    """How each column gets its type. One that has neither a name nor a value is left out."""
    plain, settings = [name for name in texts.names if name not in texts.nested], texts.settings
    groups = survey(warehouse, texts.working, plain, settings) if plain else {}
    year_column = find_name(request.year_column or "", groups)
    columns = [Cells(name, each, gives_year=name == year_column) for name, each in groups.items()]
    columns = [cells for cells in columns if cells.filled or cells.name not in texts.unnamed]
    typist = TypeInferrer(columns, settings, texts.separator)

    def read(cells: Cells) -> Reading:
        if any(matches(pattern, cells.name) for pattern in settings.text_columns):
            return Reading("VARCHAR", None if cells.is_tidy else cells.text([]))
        return typist.read_text(cells) if cells.gives_year and request.year_is_text else typist.read(cells)

    return [(cells, read(cells)) for cells in columns]


def _layout_notes(content: Content, layout: Layout, settings: FileSettings) -> list[Skip]:
    guesses = {
        f"The file isn't UTF-8, and was read as {content.encoding}. files.encoding can name another.": (
            not settings.encoding and not content.encoding.startswith("utf")
        ),
        "No row of names was found, so the columns are numbered. files.headerRow can name one.": (
            not layout.header and settings.header_row is None
        ),
        f"The data was taken to start in row {layout.skip + 1}, below titles or details.": (
            not layout.header and any(map(any, layout.rows_above))
        ),
        "The row below the header was taken for units or a rule, and left out.": len(layout.details) == 1,
        f"The {len(layout.details)} rows below the header were taken for details, and left out.": (
            len(layout.details) > 1
        ),
        "No separator was found, so there is one column. files.separator can name one.": (
            len(layout.names) == 1 and not layout.typed and not settings.separator
        ),
    }
    return [Skip(reason="file_guess", detail=detail) for detail, applies in guesses.items() if applies]


def _as_json(text: Node) -> Node:
    """Some rows of a nested column may hold a plain text."""
    return sql.when(call("JSON_VALID", text), sql.cast(text, "JSON"), call("TO_JSON", text))
