"""A key that repeats, though it is unique in the other years. Only exact counts are used."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from year_profiler.judge import wording
from year_profiler.judge.series import REPEATS_WEIGHT
from year_profiler.judge.stretches import stretch_signal
from year_profiler.judge.views import ColumnView, Signal
from year_profiler.records.evidence import Evidence
from year_profiler.records.profile import YearMetrics

_UNIQUE = 0.001


def lost_uniqueness(view: ColumnView) -> Iterator[Signal]:
    if view.column.role not in ("key", "rising_id"):
        return
    repeats = [replace(share, read=REPEATS_WEIGHT) for share in view.shares(_repeats)]
    if 2 * sum(share.value <= _UNIQUE for share in repeats) < min(len(repeats), 6):
        return
    for stretch in view.stretches(repeats, view.limits.least.key_repeat_share):
        if stretch.usual <= _UNIQUE and stretch.ended_in is None:
            evidence = Evidence("repeats", column=view.name)
            signal = stretch_signal("lost_uniqueness", stretch, f"{view.name} repeats in", evidence, "duplicateCount")
            yield replace(signal, severity="critical", cause=view.name)


def _repeats(year: YearMetrics) -> int | None:
    """Blanks are missing keys, not repeated ones."""
    return year.duplicate_count and year.duplicate_count - max(0, (year.blank_count or 0) - 1)


def reused_ids(view: ColumnView) -> Iterator[Signal]:
    """A rising id that starts over: each year is unique in itself, and one repeats the ids of those before."""
    total, years = view.column.all_years, view.filled_years
    if view.column.role != "rising_id" or total is None or not total.duplicate_count:
        return
    if any(year.duplicate_count != 0 for year in years):
        return
    fell = [now for was, now in pairwise(years) if (now.median or 0) <= float(was.max or 0)]
    reached = sum(year.values_count for year in years if fell and year.year >= fell[0].year)
    if not fell or not fell[0].values_count / 2 <= total.duplicate_count <= reached:
        return
    first, last = fell[0].year, fell[-1].year
    yield Signal(
        kind="lost_uniqueness",
        severity="critical",
        year=first,
        through_year=last,
        sentence=f"{view.name} falls back {wording.when(first, last)} and repeats the ids of other years in "
        f"{wording.rows(total.duplicate_count)}, where it otherwise only rises",
        evidence=Evidence("repeats", column=view.name),
        metric="median",
        seen=total.duplicate_count,
        expected=0,
        rows=total.duplicate_count,
        column=view.name,
        cause=view.name,
    )
