"""Several files of texts as one table. Each is laid out by itself, and the columns get their types from all."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.files import Dataset, literal_path
from year_profiler.engines.sql import Node
from year_profiler.engines.warehouse import Warehouse
from year_profiler.records.profile import Skip
from year_profiler.sources.delimited.reading import Request
from year_profiler.sources.delimited.relation import PLACE, ROWS_IN_A_FILE, Texts, save
from year_profiler.sources.delimited.text_table import TextTable
from year_profiler.sources.source import joined_note

_JOINED = sql.table(["joined"])


@dataclass(frozen=True)
class JoinedTable(TextTable):
    """`file` is the folder. A column that only some files have is null in the rows of the others."""

    parts: Sequence[TextTable] = ()

    @property
    def files(self) -> list[Path]:
        return [part.file for part in self.parts]

    def names(self, request: Request) -> list[str]:
        return _united([part.names(request) for part in self.parts])

    def hidden(self, request: Request) -> tuple[str, ...]:
        hidden = {name.casefold() for part in self.parts for name in part.hidden(request)}
        names = self.names(request)
        hidden.update(map(str.casefold, request.sensitive.look_alikes(names)))
        return tuple(name for name in names if name.casefold() in hidden)

    def texts(self, request: Request, warehouse: Warehouse, scratch: Path) -> Texts:
        read: list[Texts] = []
        for number, part in enumerate(self.parts):
            # A sheet's numbers are written with the decimal mark that the first sheet's were.
            texts = part.texts(replace(request, settings=read[0].settings) if read else request, warehouse, scratch)
            _append(warehouse, texts, number, known=_united([each.names for each in read]))
            read.append(texts)
        names = _united([each.names for each in read])
        labels = [str(file.relative_to(self.file)) for file in self.files]
        nested = {name.casefold() for each in read for name in each.nested}
        return replace(
            read[0],
            names=names,
            working=sql.select([sql.column(name) for name in (*names, PLACE)], _JOINED),
            original=_originals(self.file, self.files, [each.original for each in read]),
            row_count=sum(each.row_count for each in read),
            notes=[joined_note(labels), *_notes(labels, read)],
            unnamed={name for each in read for name in each.unnamed},
            nested={name for name in names if name.casefold() in nested},
            files=labels,
        )


def _united(lists: Sequence[Sequence[str]]) -> list[str]:
    """Each name as it is first spelled."""
    names: dict[str, str] = {}
    for name in (name for each in lists for name in each):
        names.setdefault(name.casefold(), name)
    return list(names.values())


def _append(warehouse: Warehouse, texts: Texts, number: int, known: list[str]) -> None:
    names = _united([known, texts.names])
    own = {name.casefold(): sql.column(name) for name in texts.names}
    outputs = {PLACE: sql.op(sql.column(PLACE), exp.Add, number * ROWS_IN_A_FILE)}
    outputs |= {name: own.get(name.casefold(), sql.literal(None)) for name in names}
    rows = sql.select(outputs, texts.working)
    if not known:
        save(warehouse, rows, _JOINED.name)
        return
    for name in names[len(known) :]:
        added = exp.ColumnDef(this=sql.name(name), kind=exp.DataType.build("TEXT"))
        warehouse.run(exp.Alter(this=_JOINED.copy(), kind="TABLE", actions=[added]))
    warehouse.run(exp.Insert(this=_JOINED.copy(), expression=rows))


def _notes(labels: Sequence[str], read: Sequence[Texts]) -> Iterator[Skip]:
    """Of each kind, that of the first file that has one."""
    by_kind: dict[str, list[tuple[str, Skip]]] = defaultdict(list)
    for label, texts in zip(labels, read, strict=True):
        for note in texts.notes:
            by_kind[note.detail.partition(":")[0]].append((label, note))
    for (label, note), *others in by_kind.values():
        likewise = f", and likewise in {len(others):,} more" if others else ""
        yield note.replace(detail=f"In {label}{likewise}: {note.detail}")


def _originals(folder: Path, files: Sequence[Path], originals: Sequence[Node | None]) -> Node | None:
    """One call reads all files that are laid out alike, so that a finding's query stays short."""
    alike: dict[str, tuple[Node, exp.Literal, list[Path]]] = {}
    for file, original in zip(files, originals, strict=True):
        if original is None:
            return None
        path = next(each for each in original.find_all(exp.Literal) if each.name == literal_path(file))
        form = original.sql("duckdb")
        form = form if original.find(exp.Limit) else form.replace(path.sql("duckdb"), "")
        alike.setdefault(form, (original, path, []))[2].append(file)
    for _, path, group in alike.values():
        path.replace(Dataset.of_parts(folder, group).paths(folder))
    first, *others = (original for original, _, _ in alike.values())
    for other in others:
        first = exp.Union(
            this=first if isinstance(first, exp.Union) else exp.Subquery(this=first),
            expression=exp.Subquery(this=other),
            distinct=False,
            by_name=True,
        )
    return first
