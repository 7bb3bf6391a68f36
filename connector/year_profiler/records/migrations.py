"""Bringing a stored snapshot up to today's format, so that no other code knows what earlier ones looked like.

Each step takes the parsed JSON of one format, and gives that of the next.
"""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

Json = dict[str, Any]


def _from_format_1(data: Json) -> Json:
    if not data.pop("knowsDays", False):
        data["metricsDigest"] = ""  # no plan has this one, so the next run reads the days that it lacks
    for then in data.get("acceptedAs", {}).values():
        then["seenByYear"] = None if then.pop("isByDay", False) else then.get("seen")
    data.pop("explainedByDays", None)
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
