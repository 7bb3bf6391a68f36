"""Estimating a large table's distinct values, in a form that merges from months into years.

The warehouse gives the hashes that lie below a bound, some thousands for each year. They are as sparse among all
hashes as their values are among all values. Only a hash's first 14 bits are kept, which many values share, and the
estimate allows for those that then fall together.
"""

import math
from collections.abc import Iterable
from statistics import median_low

import numpy as np

from year_profiler.measure.rough import HASH_RANGE
from year_profiler.measure.tally import Tally
from year_profiler.plan.plan import Target
from year_profiler.records.days import Array
from year_profiler.records.parts import Sketch

MONTH_BITS = 2**13
"""A hash comes multiplied by this, and with a bit for each of its months."""
_WANTED, _MOST_KEPT = 3000, 6000
_CODES = 2**13
"""For the hashes between one power of two and the next."""
_ALIKE = 8
"""Years whose rough counts differ less may well have the same number of values."""


def levels(tally: Tally, target: Target) -> dict[int, int]:
    """For each year that is read: one in two to this power of its values is wanted."""
    rough, known = tally.rough_distinct[target.name], tally.column(target.name).sketches
    usual = median_low(rough.values() or [0])

    def level(year: int) -> int:
        own, count = rough.get(year, 0), tally.cells[target.name].get(year, {}).get("values_count", 0)
        distinct = min(usual if usual / _ALIKE <= own <= usual * _ALIKE else own, count)
        return max(int(distinct // _WANTED).bit_length() - 1, known[year].level if year in known else 0)

    return {year: level(year) for year in sorted({key // 100 for key in tally.read_keys})}


def sketch_of(level: int, numbers: Array) -> Sketch:
    hashes, months = np.divmod(numbers, MONTH_BITS)
    fractions, powers = np.frexp(hashes + 0.5)
    return united([Sketch(level, (powers + 1) * _CODES + ((2 * fractions - 1) * _CODES).astype(np.int64), months)])


def united(sketches: Iterable[Sketch]) -> Sketch:
    parts = list(sketches)
    level = max(each.level for each in parts)
    codes, months = np.concatenate([each.codes for each in parts]), np.concatenate([each.months for each in parts])
    order = np.argsort(codes, kind="stable")  # it merges runs that are in order already
    starts = np.flatnonzero(np.diff(codes[order], prepend=-1))
    codes = codes[order[starts]]
    while (kept := int(np.searchsorted(codes, (HASH_RANGE.bit_length() + 1 - level) * _CODES))) > _MOST_KEPT:
        level += 1
    return Sketch(level, codes[:kept], np.bitwise_or.reduceat(months[order], starts)[:kept])


def estimate(sketch: Sketch) -> tuple[float, float]:
    """Give the number of distinct values, and its relative standard error."""
    hashes = float(-_CODES * np.log1p(-np.bincount(sketch.codes // _CODES) / _CODES).sum())
    return hashes * 2**sketch.level, math.sqrt((1 - 2**-sketch.level) / max(hashes, 1) + 1 / (6 * _CODES))
