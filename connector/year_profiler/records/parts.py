"""What is known of a table month by month, in forms that merge. The cache holds it between runs.

A part's key is its year times 100, plus its month of the calendar. The month is 0 for the rows that have a year and no
day. A step is a key times 100, plus the day of the month, or plus 0 for what was counted over the whole part.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from itertools import compress, count
from typing import Any

import numpy as np

from year_profiler.records.base import Value, digest
from year_profiler.records.days import Array
from year_profiler.records.shapes import shape_of

ALL_YEARS = 10**8
"""Stands for a year in what was counted over all of them."""
CHECK_DAYS = 7
"""Within so many days, all that was kept is set against the table again."""
NEWEST_MONTHS = 2
"""Loads still reach so many."""
_MASK = "\0"


@dataclass(frozen=True)
class Part:
    rows: int
    measured_on: date
    checked_on: date
    """When its rows were last seen to be as they were measured."""
    checksum: int | None = None
    mark: str | None = None
    """The table's change token on that day, or its rows' newest timestamp. While that stays, they need no check."""
    probed: float = 1
    """The share of its rows that the probe took."""
    counts_copies: bool = True
    """False where a search found no copies, so that they weren't counted."""


@dataclass(frozen=True)
class Totals:
    """A column's aggregates for each step, in order. They are floats, or objects where a float would lose digits."""

    steps: Array = field(default_factory=lambda: np.empty(0, np.int64))
    outputs: Mapping[str, Array] = field(default_factory=dict)

    def without(self, keys: Collection[int]) -> "Totals":
        return self._taking(~_among(self.steps, keys)) if keys and len(self.steps) else self

    def __add__(self, other: "Totals") -> "Totals":
        if not len(self.steps) or not len(other.steps):
            return self if len(self.steps) else other
        sizes = len(self.steps), len(other.steps)
        names = {**self.outputs, **other.outputs}
        outputs = {name: _joined((self.outputs.get(name), other.outputs.get(name)), sizes) for name in names}
        whole = Totals(np.concatenate((self.steps, other.steps)), outputs)
        return whole if self.steps[-1] < other.steps[0] else whole._taking(np.argsort(whole.steps, kind="stable"))

    def _taking(self, places: Array) -> "Totals":
        return Totals(self.steps[places], {name: each[places] for name, each in self.outputs.items()})


@dataclass(frozen=True)
class Counts:
    """The rows of some labels, by step. A label is a value or a shape."""

    labels: Sequence[Value] = ()
    which: Array = field(default_factory=lambda: np.empty(0, np.int64))
    """For each count, its label's place."""
    steps: Array = field(default_factory=lambda: np.empty(0, np.int64))
    rows: Array = field(default_factory=lambda: np.empty(0))

    @property
    def years(self) -> Array:
        return self.steps // 10_000

    def where(self, is_kept: Array) -> "Counts":
        return Counts(self.labels, self.which[is_kept], self.steps[is_kept], self.rows[is_kept])

    def within(self, keys: Collection[int]) -> "Counts":
        return self.where(_among(self.steps, keys))

    def without(self, keys: Collection[int]) -> "Counts":
        return self.where(~_among(self.steps, keys)) if keys and len(self.steps) else self

    def totals(self) -> Array:
        """The rows of each label."""
        return np.bincount(self.which, self.rows, len(self.labels))

    def relabelled(self, label: Callable[[Value], Value]) -> "Counts":
        """Labels that no row has any more are dropped."""
        return self._under(list(map(label, self.labels)))

    def _under(self, labels: Sequence[Value]) -> "Counts":
        is_used = self.totals() > 0
        used, moved = list(compress(labels, is_used.tolist())), np.zeros(len(labels), np.int64)
        places = dict(zip(dict.fromkeys(used), count(), strict=False))
        moved[is_used] = list(map(places.__getitem__, used))
        return replace(self, labels=list(places), which=moved[self.which])

    def __add__(self, other: "Counts") -> "Counts":
        """A masked text gets its words back from the other's, where that has it too."""
        if not len(self.steps):
            return other
        has_masks = isinstance(self.labels[0], str) and any(map(is_masked, self.labels))
        words = {masked(each): each for each in other.labels} if has_masks else {}
        arrays = ((self.which, other.which + len(self.labels)), (self.steps, other.steps), (self.rows, other.rows))
        whole = Counts([*self.labels, *other.labels], *map(np.concatenate, arrays))
        return whole._under(list(map(words.get, whole.labels, whole.labels)))


@dataclass(frozen=True)
class Sketch:
    """One in 2**level of a year's distinct values, picked by their hashes, of which only the first bits are kept."""

    level: int
    codes: Array
    months: Array
    """For each code, a bit for each month that has it."""


@dataclass
class ColumnParts:
    """A column has those that its size and its values call for."""

    totals: Totals = field(default_factory=Totals)
    counts: dict[str, Counts] = field(default_factory=dict)
    """`codes` has each value by day, `values` each value by month, and `shapes` a text's shapes by day. The probe
    gives `heads`, each month's frequent values, and `middles`, some numbers at even ranks."""
    sketches: dict[int, Sketch] = field(default_factory=dict)
    exact: dict[int, dict[str, Any]] = field(default_factory=dict)
    """By year, the metrics that don't merge. They are counted again with any of the year's months."""
    frequent: Counts | None = None
    """The frequent values among many, which are counted so too."""
    whole_on: date | None = None
    """When those of all years were last counted."""

    def without(self, keys: Collection[int]) -> "ColumnParts":
        sketches = dict(self.sketches)
        for year in sketches.keys() & {key // 100 for key in keys}:
            was = sketches.pop(year)
            months = was.months & ~sum(1 << key % 100 for key in keys if key // 100 == year)
            sketches |= {year: Sketch(was.level, was.codes[months > 0], months[months > 0])} if months.any() else {}
        counts = {name: each.without(keys) for name, each in self.counts.items()}
        return replace(self, totals=self.totals.without(keys), counts=counts, sketches=sketches, exact=dict(self.exact))


@dataclass
class Parts:
    months: dict[int, Part] = field(default_factory=dict)
    rows: Totals = field(default_factory=Totals)
    """Its output `rows` has the rows of each day."""
    columns: dict[str, ColumnParts] = field(default_factory=dict)
    """By a column's name, or a check's key."""
    copies: dict[str, Counts] = field(default_factory=dict)
    """`alike` has the rows that repeat another in all columns but `uncompared`, and `exact` those that do in all."""
    uncompared: tuple[str, ...] = ()
    has_days: bool = False
    is_sketched: bool = False
    """Whether what doesn't merge is estimated, and not counted."""
    layout: str = ""
    """Stands for the way in which each column was counted. Parts merge only if it is the same."""
    basis: str = ""
    """Stands for the plan."""
    is_complete: bool = True
    """False if no later run may add to them, since they are of a sample or a column failed."""
    day: date | None = None
    """Of the run that last looked at them."""
    from_day: date | None = None
    """Set while the earlier months haven't been measured yet."""
    checks: tuple[str, ...] = ()
    """As JSON, the checks that name values, which the catalog's snapshot has without them."""

    def without(self, keys: Collection[int]) -> "Parts":
        return replace(
            self,
            months={key: part for key, part in self.months.items() if key not in keys},
            rows=self.rows.without(keys),
            columns={name: column.without(keys) for name, column in self.columns.items()},
            copies={name: each.without(keys) for name, each in self.copies.items()},
        )

    @property
    def digest(self) -> str:
        """Stands for the rows that they are of, and not for when those were checked."""
        months = ((key, part.rows, part.checksum or part.mark) for key, part in sorted(self.months.items()))
        return digest(self.basis, self.layout, *months)

    def rows_in(self, keys: Collection[int]) -> int:
        return sum(self.months[key].rows for key in keys if key in self.months)

    def rows_by_year(self) -> dict[int, int]:
        rows: dict[int, int] = {}
        for key, part in sorted(self.months.items()):
            rows[key // 100] = rows.get(key // 100, 0) + part.rows
        return rows


def masked(label: Value) -> Value:
    """What the cache keeps of a text that few rows hold: enough to count it, and to know it when it comes again."""
    return label if is_masked(label) else f"{_MASK}{digest(label)}{shape_of(label)}"


def is_masked(label: Value) -> bool:
    return isinstance(label, str) and label.startswith(_MASK)


def shape_of_label(label: Value) -> Value:
    return str(label)[len(_MASK) + len(digest()) :] if is_masked(label) else shape_of(label)


def _among(steps: Array, keys: Collection[int]) -> Array:
    edges = np.array([100 * key + end for key in sorted(keys) for end in (0, 100)])
    is_among = (steps >= edges[0]) & (steps < edges[-1])
    is_among[is_among] = np.searchsorted(edges, steps[is_among], "right") % 2 == 1
    return np.asarray(is_among)


def _joined(arrays: Sequence[Array | None], sizes: Sequence[int]) -> Array:
    kinds = {each.dtype.kind for each in arrays if each is not None}
    blank = None if "O" in kinds else np.nan if "f" in kinds else 0
    filled = [np.full(size, blank) if each is None else each for each, size in zip(arrays, sizes, strict=True)]
    if kinds == {"O", "f"}:  # whole numbers have outgrown a float
        filled = [each if each.dtype == object else np.array(list(map(_exact, each)), object) for each in filled]
    return np.concatenate(filled)


def _exact(number: float) -> Decimal | None:
    return None if np.isnan(number) else Decimal(number)
