"""A column that was filled in with a copy of the one beside it: a placeholder that looks like data."""

from collections.abc import Iterator

from year_profiler.judge.stretches import stretch_signal
from year_profiler.judge.views import ColumnView, Signal
from year_profiler.records.evidence import Evidence

_COPIED = 0.9
_BY_CHANCE = 0.2


def copied_column(view: ColumnView) -> Iterator[Signal]:
    names = [column.name for column in view.table.profile.columns]
    for stretch in view.stretches(view.shares(lambda year: year.copy_count), _COPIED - _BY_CHANCE):
        if stretch.usual <= _BY_CHANCE and max(share.value for share in stretch.span) >= _COPIED:
            other = names[names.index(view.name) + 1]
            evidence = Evidence("equals_column", column=view.name, values=(other,))
            yield stretch_signal("placeholder", stretch, f"{view.name} equals {other} in", evidence, "copyCount")
