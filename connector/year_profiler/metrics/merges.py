"""The ways in which a metric of a whole follows from those of its parts: of a year from its days, or of all years.

Each gives None unless every part with values has the metric.
"""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from decimal import MAX_PREC, Context, localcontext
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from year_profiler.metrics.values import in_order, settled
from year_profiler.records.days import Array

Cell = dict[str, Any]
"""One column's metrics over some rows, by their names."""
Parts = Mapping[str, Sequence[Any] | Array]
"""For each of a column's metrics, its value in every part: as a cell holds it, or as the driver gave it."""
_ODD_YEAR = re.compile(r"BC|\n(?!\d{4}-|\d\d:)")
"""Finds a date that doesn't sort as its text does."""


class Merge(NamedTuple):
    of: Callable[[str, Parts], Any]
    """Gives the metric of that name for the whole."""
    step: np.ufunc | None = None
    """The same for two plain numbers, where the metric needs no other."""


def finite_count(cell: Cell) -> int:
    return int(cell["values_count"] - (cell.get("non_finite_count") or 0))


def _total(name: str, parts: Parts) -> int | None:
    return None if None in parts[name] else sum(parts[name])


def _extreme(pick: Callable[..., Any], name: str, parts: Parts) -> Any:
    if not (known := _known(name, parts)):
        return None
    is_plain = not isinstance(known[0], str) or not _ODD_YEAR.search("\n" + "\n".join(known))
    return pick(known, key=None if is_plain else in_order)


def _sum(name: str, parts: Parts) -> Any:
    with localcontext(Context(MAX_PREC)):
        whole = sum(known) if (known := _known(name, parts)) else None
    return settled(whole) if isinstance(whole, float) else whole


def _weighted_mean(name: str, parts: Parts) -> float | None:
    counts, (means,) = _filled(parts, name)
    return settled(means @ (counts / counts.sum())) if len(counts) else None


def _mean(name: str, parts: Parts) -> float | None:
    whole = _sum("sum", parts) if "sum" in parts else None
    return _weighted_mean(name, parts) if whole is None else settled(whole / int(_filled(parts)[0].sum()))


@np.errstate(all="ignore")
def _stddev(name: str, parts: Parts) -> float | None:
    counts, (spreads, sums, means) = _filled(parts, name, "sum", "mean")
    if counts.sum() < 2 or np.isnan(sums).any():
        return None
    means = means if "mean" in parts else sums / counts
    apart = means - means[0]  # so that a constant's is exactly 0
    within = np.where(counts > 1, spreads, 0) * np.sqrt(counts - 1)
    between = (apart - apart @ (counts / counts.sum())) * np.sqrt(counts)
    return settled(math.hypot(*within.tolist(), *between.tolist()) / np.sqrt(counts.sum() - 1))


total, sum_of_sums = Merge(_total, np.add), Merge(_sum, np.add)
least, most = Merge(partial(_extreme, min), np.fmin), Merge(partial(_extreme, max), np.fmax)
any_bits = Merge(lambda name, parts: np.bitwise_or.reduce(parts[name]), np.bitwise_or)
weighted_mean, mean, stddev = Merge(_weighted_mean), Merge(_mean), Merge(_stddev)


def _known(name: str, parts: Parts) -> list[Any]:
    known = [each for each in parts[name] if each is not None]
    return known if len(known) == len(parts[name]) or len(known) >= len(_filled(parts)[0]) else []


def _filled(parts: Parts, *names: str) -> tuple[Array, list[Array]]:
    """Of the parts that have finite values: how many, and these metrics, with NaN for one that is absent."""
    counts = np.array(parts["values_count"], float)
    if "non_finite_count" in parts:
        counts -= np.fmax(np.array(parts["non_finite_count"], float), 0)
    is_filled = counts > 0
    return counts[is_filled], [
        np.asarray(parts[name], float)[is_filled] if name in parts else counts[is_filled] * np.nan for name in names
    ]
