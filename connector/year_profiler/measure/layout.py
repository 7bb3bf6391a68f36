"""How each column is counted after the first scan. It follows from all months, so any run decides alike."""

import math
from collections.abc import Sequence

from year_profiler.measure.rough import FEW_VALUES
from year_profiler.measure.tally import Tally
from year_profiler.names import is_bookkeeping, words
from year_profiler.plan.plan import Target
from year_profiler.records.base import digest
from year_profiler.records.parts import ALL_YEARS
from year_profiler.records.source import NUMBERS

_SURROGATE_WORDS = ("id", "key", "sk", "pk")
_MOSTLY_DISTINCT, _ROUGH_DOUBT = 0.75, 8
"""A rough count is hardly ever so many times too low."""
_COMBINATIONS_PER_ROW = 10**9
"""It is so many since real columns are skewed, and depend on each other."""


def layout_of(tally: Tally) -> str:
    """Two runs' parts merge only if this is the same."""
    is_sketched = tally.parts.is_sketched
    ways = (
        (
            each.name,
            has_many_values(tally, each),
            wants_shapes(tally, each),
            is_sketched and lacks_distinct(tally, each),
            follows_from_days(tally, each),
        )
        for each in tally.sound_targets()
    )
    return digest(is_sketched, *ways)


def has_many_values(tally: Tally, target: Target) -> bool:
    return tally.most_distinct(target) > FEW_VALUES


def follows_from_days(tally: Tally, target: Target) -> bool:
    """Whether each of its values is a day whose rows were counted, so that no later scan need read it."""
    if not tally.is_day_key(target.column) or tally.sample_percent or not has_many_values(tally, target):
        return False
    return bool(tally.total(target, "values_count") == tally.parts.rows_in([k for k in tally.parts.months if k % 100]))


def counts_each_value(tally: Tally, target: Target) -> bool:
    can_list = "topValues" in target.metrics and tally.plan.dialect.max_grouping_sets > 0
    return can_list and not has_many_values(tally, target)


def lists_frequent(tally: Tally, target: Target) -> bool:
    """Whether a later scan is to pick the frequent ones among its many values."""
    return "topValues" in target.metrics and has_many_values(tally, target) and not follows_from_days(tally, target)


def may_hold_codes(target: Target) -> bool:
    return target.column.kind in ("text", "integer", "boolean") and "topValues" in target.metrics


def is_prose(tally: Tally, target: Target) -> bool:
    """Sentences, whose shapes tell nothing and which nobody expects to be a key."""
    is_spaced = (tally.total(target, "spaced_count") or 0) > (tally.total(target, "values_count") or 0) / 2
    return has_many_values(tally, target) and is_spaced and tally.total(target, "mean_length") > 24


def wants_shapes(tally: Tally, target: Target) -> bool:
    return target.column.kind == "text" and "shapes" in target.metrics and not is_prose(tally, target)


def lacks_distinct(tally: Tally, target: Target) -> bool:
    """Whether its distinct count doesn't follow from the count of each value."""
    is_listed = counts_each_value(tally, target) and not tally.total(target, "non_finite_count")
    return "distinct" in target.metrics and not is_listed and not follows_from_days(tally, target)


def may_be_sketched(tally: Tally, target: Target) -> bool:
    """Among a few values, even a part of a hash tells which one it is."""
    return not target.sensitive or has_many_values(tally, target)


def lacks_median(tally: Tally, target: Target) -> bool:
    return target.column.kind in NUMBERS and "median" in target.metrics and not counts_each_value(tally, target)


def may_be_surrogate(tally: Tally, target: Target) -> bool:
    """Whether it may be an id that a second load gives anew, by its name and its rough count."""
    is_first = target is next(each for each in tally.sound_targets())
    is_named_so = is_first or (words(target.name) or [""])[-1].endswith(_SURROGATE_WORDS)
    if not is_named_so or target.column.kind not in ("integer", "text") or target.name == tally.plan.year_column.name:
        return False
    doubt = _ROUGH_DOUBT if has_many_values(tally, target) else 1.5
    most = doubt * sum(tally.rough_distinct[target.name].values())
    return most > 0 and most >= _MOSTLY_DISTINCT * tally.total(target, "values_count")


def compared_targets(tally: Tally, *, doubts_all: bool = False) -> list[Target]:
    """Those by which one row is a copy of another. A second load gives its rows new ids and a new load time."""
    targets, dating = tally.sound_targets(), tally.plan.year_column.name
    own = (t for t in targets if not t.column.parent and (not is_bookkeeping(t.name) or t.name == dating))
    kept = [t for t in own if not (may_be_surrogate(tally, t) and (doubts_all or _is_mostly_distinct(tally, t)))]
    return kept or targets


def _is_mostly_distinct(tally: Tally, target: Target) -> bool:
    column, cells = tally.column(target.name), tally.cells[target.name]
    if tally.parts.is_sketched:
        counts = [cell.get("distinct_count") for year, cell in cells.items() if year is not None]
    else:
        counts = [cell.get("distinct") for year, cell in column.exact.items() if year != ALL_YEARS]
    distinct = sum(filter(None, counts)) or 2 * sum(tally.rough_distinct[target.name].values())
    return bool(distinct >= _MOSTLY_DISTINCT * cells[None]["values_count"])


def telling_rows_apart(tally: Tally, targets: Sequence[Target]) -> Sequence[Target]:
    """Give the cheapest of the columns that suffice for rows to differ in, unless they are copies.

    Where rows agree in these by chance, the price is only an exact count that finds no copies.
    """
    chosen: list[Target] = []
    rows = tally.rows
    for target in sorted(targets, key=lambda each: (each.column.kind == "text", -tally.most_distinct(each))):
        chosen.append(target)
        combinations = {
            year: math.prod(tally.rough_distinct[each.name].get(year) or 1 for each in chosen) for year in rows
        }
        if all(combinations[year] >= _COMBINATIONS_PER_ROW * count for year, count in rows.items()):
            break
    return chosen
