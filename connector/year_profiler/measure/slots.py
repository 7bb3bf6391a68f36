"""What is counted by grouping: codes, shapes, frequent values, a large table's estimates, and copies of rows.

Each is a slot, and one statement counts many slots with a grouping set for each.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from year_profiler.measure import layout, sketches
from year_profiler.measure.tally import Tally
from year_profiler.plan.plan import Target
from year_profiler.records.parts import ALL_YEARS

LISTED_VALUES = 12
"""So many frequent values are listed for a column that has many."""
ALL_VALUES = 64
"""Listed for a column with few, and the most of a column's texts that may be codes."""
MOST_PEEKED = 256
"""Of a month, in a column that a peek took for a code. With more, it wasn't one."""
_THIN_LEVEL = 3

Grain = Literal["day", "month", "year", "table"]


@dataclass(frozen=True)
class Slot:
    name: str
    """Under which its counts are kept: see `ColumnParts` and `Parts.copies`."""
    target: Target | None
    grain: Grain
    most: int | None = None
    """Of its labels, in each month or year."""
    only_repeats: bool = False
    is_probed: bool = False
    compared: Sequence[Target] = ()
    """For whole rows: the columns in which they must agree."""
    levels: Mapping[int, int] = field(default_factory=dict)
    """For a sketch, by year."""

    @property
    def is_thin(self) -> bool:
        """Whether it takes few of the rows."""
        levels = sorted(self.levels.values())
        return self.is_probed or (bool(levels) and levels[len(levels) // 2] >= _THIN_LEVEL)


def of_months(tally: Tally, targets: Sequence[Target] | None = None) -> list[Slot]:
    """Those of the columns that merge."""
    return [slot for each in targets or _grouped(tally) for slot in _of_months(tally, each)]


def of_years(tally: Tally, *, is_whole: bool) -> list[Slot]:
    """The exact lists of the columns with many values."""
    return [slot for each in _grouped(tally) for slot in _of_years(tally, each, is_whole=is_whole)]


def _grouped(tally: Tally) -> list[Target]:
    return tally.sound_targets() if tally.plan.dialect.max_grouping_sets else []


def _of_months(tally: Tally, target: Target) -> Iterator[Slot]:
    is_sketched, has_many = tally.parts.is_sketched, layout.has_many_values(tally, target)
    if layout.counts_each_value(tally, target):
        is_simple, name = target.name in tally.simple, "codes" if layout.may_hold_codes(target) else "values"
        yield Slot(name, target, "day" if is_simple or name == "codes" else "month", MOST_PEEKED if is_simple else None)
    elif layout.wants_shapes(tally, target):
        yield Slot("shapes", target, "day", ALL_VALUES, is_probed=is_sketched and has_many)
    if is_sketched and layout.lacks_distinct(tally, target) and layout.may_be_sketched(tally, target):
        yield Slot("sketch", target, "year", levels=sketches.levels(tally, target))
    if is_sketched and layout.lists_frequent(tally, target):
        most = ALL_VALUES if target.column.kind == "text" else LISTED_VALUES
        yield Slot("heads", target, "month", most, only_repeats=True, is_probed=True)
    if is_sketched and layout.lacks_median(tally, target):
        yield Slot("middles", target, "month", is_probed=True)


def _of_years(tally: Tally, target: Target, *, is_whole: bool) -> Iterator[Slot]:
    """Where nothing repeats, there is nothing to list."""
    if tally.parts.is_sketched or not layout.lists_frequent(tally, target):
        return
    exact = tally.column(target.name).exact
    repeating = {year for year, cell in exact.items() if "distinct" not in cell or cell["distinct"] < cell["count"]}
    most = ALL_VALUES if target.column.kind == "text" else LISTED_VALUES
    if not exact or repeating - {ALL_YEARS}:
        yield Slot("frequent", target, "year", most, only_repeats=True)
    if is_whole and (not exact or ALL_YEARS in repeating):
        yield Slot("frequent", target, "table", most, only_repeats=True)


def of_rows(tally: Tally) -> list[Slot]:
    """The copies of rows. Where a filled column never repeats, no row does in all columns."""
    if not tally.compares_rows or not (sound := _grouped(tally)):
        return []
    compared = [each for each in sound if each.name not in tally.parts.uncompared]
    due = [Slot("alike", None, "day", only_repeats=True, compared=compared)]
    years = {key // 100 for key in tally.read_keys}
    if compared != sound and (tally.parts.is_sketched or not years or not years <= keyed_years(tally)):
        due.append(Slot("exact", None, "month", only_repeats=True, compared=sound))
    return due


def search_for_copies(tally: Tally) -> Slot:
    """It comes before the ids are known, and so does without all that may be one."""
    telling = layout.telling_rows_apart(tally, layout.compared_targets(tally, doubts_all=True))
    return Slot("search", None, "month", only_repeats=True, is_probed=True, compared=telling)


def keyed_years(tally: Tally) -> set[int]:
    """The years in which some column is filled and never repeats, so that no row can."""
    rows, cells = tally.rows, (item for column in tally.parts.columns.values() for item in column.exact.items())
    return {year for year, cell in cells if year in rows and cell.get("distinct") == rows[year]}


def by_column(due: Sequence[Slot]) -> dict[str | None, list[Slot]]:
    columns: dict[str | None, list[Slot]] = {}
    for slot in due:
        columns.setdefault(slot.target.name if slot.target else None, []).append(slot)
    return columns


def batches(tally: Tally, due: Sequence[Slot]) -> list[list[Slot]]:
    """As many columns in each as the settings and the engine's limit on grouping sets allow."""
    most_columns, most_slots = tally.plan.settings.columns_per_statement, tally.plan.dialect.max_grouping_sets
    made, columns = list[list[Slot]](), 0
    for name, own in by_column(due).items():
        columns += name is not None
        if not made or len(made[-1]) + len(own) > most_slots or columns > most_columns:
            made.append([])
            columns = int(name is not None)
        made[-1] += own
    return made
