"""A key that repeats, though it is unique in the other years. Only exact counts are used."""

from collections.abc import Iterator
from dataclasses import replace

from year_profiler.judge.stretches import stretch_signal
from year_profiler.judge.views import ColumnView, Signal
from year_profiler.records.evidence import Evidence

_UNIQUE = 0.001


def lost_uniqueness(view: ColumnView) -> Iterator[Signal]:
    if view.column.role not in ("key", "rising_id"):
        return
    repeats = view.shares(lambda year: year.duplicate_count)
    if 2 * sum(share.value <= _UNIQUE for share in repeats) < min(len(repeats), 6):
        return
    for stretch in view.stretches(repeats, view.limits.least.key_repeat_share):
        if stretch.usual <= _UNIQUE and stretch.ended_in is None:
            evidence = Evidence("repeats", column=view.name)
            signal = stretch_signal("lost_uniqueness", stretch, f"{view.name} repeats in", evidence, "duplicateCount")
            yield replace(signal, severity="critical", cause=view.name)
