"""The series by day as bytes, in numpy's own format."""

import io
import json
from typing import Any
from zipfile import BadZipFile

import numpy as np

from year_profiler.records.days import Array, ColumnDays, Days, Sparse

_FORMAT = 1


def pack(days: Days) -> bytes:
    """All series lie end to end in a few arrays, and a text in JSON says where each is."""
    arrays: dict[str, list[Array]] = {}
    ends: dict[str, int] = {}
    placed: dict[int, Any] = {}

    def place(array: Array) -> Any:
        if array.dtype == object:
            return {"texts": [None if each is None else str(each) for each in array]}
        if id(array) not in placed:  # most series share their days
            small = _smallest(array)
            kind, start = small.dtype.name, ends.get(small.dtype.name, 0)
            arrays.setdefault(kind, []).append(small)
            ends[kind], placed[id(array)] = start + len(small), [kind, start, start + len(small)]
        return placed[id(array)]

    def series(part: Sparse) -> Any:
        return [place(part.days), place(part.numbers)]

    columns = {
        name: [
            {metric: series(part) for metric, part in column.metrics.items()},
            [[label, [*map(series, parts)]] for label, parts in column.listed.items()],
            column.lists_shapes,
        ]
        for name, column in days.columns.items()
    }
    copies = None if days.copies is None else [*map(series, days.copies)]
    index = json.dumps([_FORMAT, series(days.rows), copies, days.uncompared, columns]).encode()
    content: dict[str, Any] = {kind: np.concatenate(parts) for kind, parts in arrays.items()}
    np.savez(buffer := io.BytesIO(), index=np.frombuffer(index, np.uint8), **content)
    return buffer.getvalue()


def unpack(content: bytes) -> Days | None:
    """Give None for bytes that this release can't read. The series can always be measured again."""
    try:
        arrays = dict(np.load(io.BytesIO(content), allow_pickle=False))
        version, *parts = json.loads(arrays["index"].tobytes())
    except (BadZipFile, EOFError, KeyError, OSError, ValueError):
        return None
    if version != _FORMAT:
        return None

    def array(place: Any, dtype: type) -> Array:
        if isinstance(place, dict):
            return np.array(place["texts"], dtype=object)
        return np.asarray(arrays[place[0]][place[1] : place[2]], dtype=dtype)

    def series(places: Any) -> Sparse:
        return Sparse(array(places[0], np.int64), array(places[1], float))

    rows, copies, uncompared, columns = parts
    days = Days(series(rows), copies=None if copies is None else [*map(series, copies)], uncompared=tuple(uncompared))
    for name, (metrics, listed, lists_shapes, *_) in columns.items():
        days.columns[name] = ColumnDays(
            {metric: series(places) for metric, places in metrics.items()},
            {label: [*map(series, places)] for label, places in listed},
            lists_shapes,
        )
    return days


def _smallest(numbers: Array) -> Array:
    """Most series are small counts."""
    greatest = numbers.max(initial=0)
    if not (numbers.min(initial=0) >= 0 and greatest < 2**32):
        return numbers
    whole = numbers.astype(np.min_scalar_type(int(greatest)))
    return whole if (whole == numbers).all() else numbers
