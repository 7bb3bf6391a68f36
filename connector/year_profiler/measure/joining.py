"""Joining a scan of some years to the other years of the last run."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from year_profiler.measure.assemble import to_metrics
from year_profiler.measure.frequencies import listed_median
from year_profiler.measure.frequency_sql import ALL_VALUES
from year_profiler.measure.keys import record_repeats
from year_profiler.measure.tally import FEW_VALUES, LISTED_VALUES, mark_estimated, merge, record_estimate
from year_profiler.metrics.merges import Cell, finite_count, most_frequent
from year_profiler.periods import Period
from year_profiler.records.days import ColumnDays, Days, Sparse
from year_profiler.records.profile import UNDATED, ColumnProfile, Metrics, TableProfile
from year_profiler.records.source import NUMBERS


def only_years(profile: TableProfile, years: Collection[int]) -> TableProfile:
    """Give the profile with these years alone. What it says of all years stays."""
    columns = (
        column.replace(
            years=tuple(year for year in column.years if year.year in years),
            undated=column.undated if UNDATED in years else None,
        )
        for column in profile.columns
    )
    return profile.replace(
        years=tuple(year for year in profile.years if year.year in years),
        undated_rows=profile.undated_rows if UNDATED in years else 0,
        columns=tuple(columns),
    )


def join_years(
    earlier: TableProfile, kept: TableProfile, fresh: TableProfile, repeats: Mapping[str, int]
) -> TableProfile:
    """Each year keeps the day on which it was measured. `repeats` has the keys that were counted over all years."""
    years = tuple(sorted((*kept.years, *fresh.years), key=lambda year: year.year))
    undated, totals = kept.undated_rows + fresh.undated_rows, (earlier, kept, fresh)
    duplicates = [year.duplicate_rows for year in years if year.duplicate_rows is not None]
    # Only a table's total tells the copies among its undated rows.
    source = earlier if kept.undated_rows else fresh
    among_undated = (source.duplicate_rows or 0) - sum(year.duplicate_rows or 0 for year in source.years)
    columns = zip(*(each.columns for each in totals), strict=True)
    return fresh.replace(
        years=years,
        row_count=undated + sum(year.row_count for year in years),
        undated_rows=undated,
        duplicate_rows=sum(duplicates) + among_undated if duplicates else None,
        estimated=fresh.estimated or next((year.estimated for year in years if year.estimated), ()),
        from_year=earlier.from_year,
        columns=tuple(_join_column(was, old, new, repeats.get(was.name)) for was, old, new in columns),
    )


def parts_of(column: ColumnProfile) -> list[Metrics]:
    return [*column.years, *([column.undated] if column.undated else [])]


def _join_column(
    earlier: ColumnProfile, kept: ColumnProfile, fresh: ColumnProfile, repeats: int | None
) -> ColumnProfile:
    if earlier.all_years is None or fresh.all_years is None:
        return fresh.replace(all_years=None, years=())
    years = tuple(sorted((*kept.years, *fresh.years), key=lambda year: year.year))
    joined = fresh.replace(years=years, undated=kept.undated or fresh.undated)
    parts = parts_of(joined)
    total = merge([dict(part) for part in parts])
    _join_lists(total, joined, earlier.all_years)
    if repeats is not None:
        record_repeats(total, repeats)
    elif "distinct_count" not in total and earlier.all_years.distinct_count is not None:
        _carry_distinct(total, earlier, parts, fresh.all_years)
    if "median" not in total and all(part.median is not None for part in parts if finite_count(dict(part))):
        total["median"] = _carried_median(earlier, parts)
        mark_estimated(total, "median")
    return joined.replace(all_years=to_metrics(Metrics, total))


def _join_lists(total: Cell, column: ColumnProfile, was: Metrics) -> None:
    """Where every year lists all its values, the whole is known as exactly as by a scan."""
    parts = parts_of(column)
    if was.shapes is not None:
        total["shapes"] = most_frequent((part.shapes or () for part in parts), LISTED_VALUES)
        if any("shapes" in part.estimated or len(part.shapes or ()) == LISTED_VALUES for part in parts):
            mark_estimated(total, "shapes")
    if was.top_values is None and not was.withheld_count:
        return
    listed = most_frequent((part.top_values or () for part in parts), None)
    is_exact = not any("topValues" in part.estimated for part in parts)
    has_many = any((part.distinct_count or 0) > FEW_VALUES for part in parts)
    total["top_values"] = listed[: LISTED_VALUES if has_many else ALL_VALUES]
    if not is_exact or sum(entry.count for entry in listed) != finite_count(total):
        mark_estimated(total, "top_values")
        return
    if was.distinct_count is not None and not total.get("non_finite_count"):
        record_repeats(total, total["values_count"] - len(listed))
    if was.median is not None and column.kind in NUMBERS and listed:
        total["median"] = listed_median(listed)


def _carry_distinct(total: Cell, earlier: ColumnProfile, parts: Sequence[Metrics], fresh: Metrics) -> None:
    """Take a year's new values to be new to the table as often as the years' values were so far."""
    was, counts = earlier.all_years, [part.distinct_count or 0 for part in parts]
    assert was is not None and was.distinct_count is not None
    then = [part.distinct_count or 0 for part in parts_of(earlier)]
    change, beyond_largest = sum(counts) - sum(then), sum(then) - max(then, default=0)
    novelty = min(max((was.distinct_count - max(then, default=0)) / beyond_largest, 0), 1) if beyond_largest else 1
    distinct = min(max(round(was.distinct_count + novelty * change), *counts, fresh.distinct_count or 0), sum(counts))
    if total["values_count"]:
        # At the worst all of them are new, or none is.
        record_estimate(total, distinct, (was.distinct_error or 0) + abs(change) / max(distinct, 1) / 2)
    else:
        total["distinct_count"] = 0


def _carried_median(earlier: ColumnProfile, parts: Sequence[Metrics]) -> float | None:
    """Move the last one as far as the middle of the years' own medians has moved."""

    def middle(years: Sequence[Metrics]) -> float | None:
        known = sorted((year.median, year.values_count) for year in years if year.median is not None)
        if not known:
            return None
        medians, counts = np.array(known, dtype=float).T
        return float(np.interp(counts.sum() / 2, counts.cumsum() - counts / 2, medians))

    was, then, now = earlier.all_years and earlier.all_years.median, middle(parts_of(earlier)), middle(parts)
    if not isinstance(was, int | float) or then is None or now is None:
        return now
    medians = [part.median for part in parts if part.median is not None]
    return min(max(was + now - then, min(medians)), max(medians))


def repeats_by_ranges(earlier: ColumnProfile, kept: ColumnProfile, fresh: ColumnProfile) -> int | None:
    """Give a key's repeats over all years, if its kept years share no value with each other or with the fresh ones."""
    was, now = earlier.all_years, fresh.all_years
    if was is None or now is None or now.duplicate_count is None:
        return None
    within = [part.duplicate_count for part in parts_of(earlier)]
    if None in within or sum(count or 0 for count in within) != was.duplicate_count:
        return None
    is_apart = not now.values_count or all(_lie_apart(part, now) for part in parts_of(kept) if part.values_count)
    return sum(part.duplicate_count or 0 for part in parts_of(kept)) + now.duplicate_count if is_apart else None


def _lie_apart(first: Metrics, second: Metrics) -> bool:
    low, high, other_low, other_high = first.min, first.max, second.min, second.max
    if not (
        isinstance(low, int) and isinstance(high, int) and isinstance(other_low, int) and isinstance(other_high, int)
    ):
        return False
    return high < other_low or other_high < low


def in_years(parts: Sequence[Sparse], years: Collection[int], period: Period) -> list[Sparse]:
    edges = [period.first_day(year + step).toordinal() for year in sorted(years) if 1 < year < 9999 for step in (0, 1)]
    masks = ((part, np.searchsorted(edges, part.days, side="right") % 2 == 1) for part in parts)
    return [Sparse(part.days[mask], part.numbers[mask]) for part, mask in masks]


def join_days(earlier: Days, fresh: Days | None, kept_years: Collection[int], period: Period) -> Days | None:
    """Give None if the two weren't measured alike, as when a column has come to have too many values to list."""
    fresh = fresh or replace(earlier, rows=Sparse(np.empty(0, np.int64), np.empty(0)), columns={}, copies=None)

    def kept(parts: Sequence[Sparse]) -> list[Sparse]:
        return [part for part in in_years(parts, kept_years, period) if len(part.days)]

    def whole(old: Sparse | None, new: Sparse | None) -> Sparse:
        parts = [*kept([old] if old else []), *([new] if new else [])] or [fresh.rows]
        return Sparse(*(np.concatenate(each) for each in zip(*((p.days, p.numbers) for p in parts), strict=True)))

    if fresh.copies is not None and (earlier.copies is None or earlier.uncompared != fresh.uncompared):
        return None
    copies = None if earlier.copies is None else [*kept(earlier.copies), *(fresh.copies or ())]
    joined = Days(whole(earlier.rows, fresh.rows), copies=copies, uncompared=earlier.uncompared)
    for name, old in earlier.columns.items():
        new = fresh.columns.get(name, ColumnDays())
        listed = {label: parts for label, each in old.listed.items() if (parts := kept(each))}
        if listed and new.listed and old.lists_shapes != new.lists_shapes:
            return None
        for label, parts in new.listed.items():
            listed[label] = [*listed.get(label, ()), *parts]
        metrics = {key: whole(old.metrics.get(key), new.metrics.get(key)) for key in old.metrics | new.metrics}
        joined.columns[name] = ColumnDays(metrics, listed, (new if new.listed else old).lists_shapes)
    return joined
