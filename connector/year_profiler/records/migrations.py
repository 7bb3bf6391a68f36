"""Bringing a stored snapshot up to today's format, so that no other code knows what earlier ones looked like.

Each step takes the parsed JSON of one format, and gives that of the next.
"""

import io
import json
from collections.abc import Callable
from copy import deepcopy
from typing import Any
from zipfile import BadZipFile

import numpy as np

from year_profiler.records.base import digest
from year_profiler.records.days import Array, ColumnDays, Days, Sparse

Json = dict[str, Any]


def _from_format_1(data: Json) -> Json:
    if not data.pop("knowsDays", False):
        data["metricsDigest"] = ""  # no plan has this one, so the next run reads the days that it lacks
    for then in data.get("acceptedAs", {}).values():
        then["seenByYear"] = None if then.pop("isByDay", False) else then.get("seen")
    # The file with its days is named by this.
    checksums = sorted((int(year), each) for year, each in data.pop("checksums", {}).items())
    data["cacheDigest"] = digest(data.get("rowsDigest", ""), data.get("metricsDigest", ""), checksums)
    for name in ("explainedByDays", "rareTexts", "isRewritten"):
        data.pop(name, None)
    for column in data["profile"].get("columns", ()):
        for year in column.get("years", ()):
            if "negativeCount" not in year and (count := _negatives_by_range(year)) is not None:
                year["negativeCount"] = count
    return data


def _negatives_by_range(year: Json) -> int | None:
    least, most = year.get("min"), year.get("max")
    if not isinstance(least, int | float) or not isinstance(most, int | float) or least < 0 < most:
        return None
    return 0 if least >= 0 else int(year["valuesCount"] - year.get("zeroCount", 0))


_STEPS: dict[int, Callable[[Json], Json]] = {1: _from_format_1}
FORMAT_VERSION = max(_STEPS) + 1


def migrated(data: Json) -> Json:
    """The same snapshot in today's format. `data` stays as it is."""
    version = data["formatVersion"]
    while version in _STEPS:
        data = _STEPS[version](deepcopy(data)) | {"formatVersion": (version := version + 1)}
    return data


def days_of_format_1(content: bytes) -> Days | None:
    """The series by day that a state folder of format 1 has in place of parts. They can be judged, but not added to."""
    try:
        arrays = dict(np.load(io.BytesIO(content), allow_pickle=False))
        version, *parts = json.loads(arrays["index"].tobytes())
    except (BadZipFile, EOFError, KeyError, OSError, ValueError):
        return None
    if version != 1:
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
