"""Foreign keys from the rows in which a database's catalog lists them."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from year_profiler.records.source import ForeignKey, TablePath


class KeyPart(NamedTuple):
    """One column of a key."""

    constraint: Hashable
    parent: TablePath
    place: int
    column: str
    parent_column: str


def keys_of(parts: Iterable[KeyPart]) -> list[ForeignKey]:
    keys: dict[tuple[Hashable, TablePath], list[KeyPart]] = defaultdict(list)
    for part in sorted(parts, key=lambda each: each.place):
        keys[part.constraint, part.parent].append(part)
    return [
        ForeignKey(
            columns=tuple(part.column for part in key),
            parent=parent,
            parent_columns=tuple(part.parent_column for part in key),
        )
        for (_, parent), key in keys.items()
    ]
