"""Parts as bytes, in numpy's own format, which carries a checksum of each array."""

import io
import json
from dataclasses import fields, is_dataclass
from datetime import date
from decimal import Decimal
from types import NoneType
from typing import Any
from zipfile import BadZipFile

import numpy as np

from year_profiler.records.days import Array
from year_profiler.records.parts import ColumnParts, Counts, Part, Parts, Sketch, Totals

_FORMAT = 2
_RECORDS: dict[str, Any] = {each.__name__: each for each in (Parts, Part, ColumnParts, Totals, Counts, Sketch)}
_PLAIN: dict[str, Any] = {"dict": dict, "tuple": tuple, "date": date.fromordinal, "floats": np.ndarray.tolist}
_SMALL_TYPES = (np.uint8, np.uint16, np.int32)


def pack(parts: Parts) -> bytes:
    """All arrays of one type lie end to end, and a text in JSON says where each is. Equal ones lie there once."""
    arrays: dict[str, list[Array]] = {}
    ends: dict[str, int] = {}
    places: dict[tuple[str, bytes], tuple[str, int, int, str]] = {}

    def placed(value: Array) -> tuple[str, int, int, str]:
        kind = (small := _smallest(value)).dtype.str
        arrays.setdefault(kind, []).append(small)
        ends[kind] = ends.get(kind, 0) + len(small)
        return kind, ends[kind] - len(small), ends[kind], value.dtype.str

    def plain(value: Any) -> Any:
        if isinstance(value, np.ndarray) and value.dtype == object:
            if set(map(type, items := value.tolist())) <= {str, NoneType}:
                return {"texts": items}
            return {"numbers": [None if each is None else str(each) for each in items]}
        if isinstance(value, np.ndarray):
            key = value.dtype.str, value.tobytes()
            return {"array": places.get(key) or places.setdefault(key, placed(value))}
        if is_dataclass(value):
            return {type(value).__name__: [plain(getattr(value, each.name)) for each in fields(value)]}
        if isinstance(value, dict):
            return {"dict": [[key, plain(each)] for key, each in value.items()]}
        if isinstance(value, list) and set(map(type, value)) == {float}:
            return {"floats": plain(np.array(value))}
        if isinstance(value, tuple):
            return {"tuple": value}
        return {"date": value.toordinal()} if isinstance(value, date) else value

    index = json.dumps([_FORMAT, plain(parts)], separators=(",", ":")).encode()
    content: dict[str, Any] = {kind: np.concatenate(each) for kind, each in arrays.items()}
    np.savez(buffer := io.BytesIO(), index=np.frombuffer(index, np.uint8), **content)
    return buffer.getvalue()


def unpack(content: bytes) -> Parts | None:
    """Give None for bytes that are damaged, or of another release. The parts can always be measured again."""

    def rich(tagged: dict[str, Any]) -> Any:
        ((tag, value),) = tagged.items()
        if tag == "array":
            return arrays[value[0]][value[1] : value[2]].astype(value[3])
        if tag in ("texts", "numbers"):
            return np.fromiter(value if tag == "texts" else (each and Decimal(each) for each in value), object)
        return _PLAIN[tag](value) if tag in _PLAIN else _RECORDS[tag](*value)

    try:
        arrays = dict(np.load(io.BytesIO(content), allow_pickle=False))
        version, parts = json.loads(arrays["index"].tobytes(), object_hook=rich)
    except (BadZipFile, EOFError, LookupError, NotImplementedError, OSError, RuntimeError, TypeError, ValueError):
        return None
    return parts if version == _FORMAT and isinstance(parts, Parts) else None


@np.errstate(invalid="ignore")
def _smallest(numbers: Array) -> Array:
    """Most are small counts."""
    greatest = numbers.max(initial=0)
    small = next((each for each in _SMALL_TYPES if greatest <= np.iinfo(each).max), None)
    return whole if small and ((whole := numbers.astype(small)) == numbers).all() else numbers
