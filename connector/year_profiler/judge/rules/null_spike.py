"""Years in which a column that is in use has far more nulls than usual."""

from collections.abc import Iterator
from dataclasses import replace

from year_profiler.judge.lifespan import lifespan
from year_profiler.judge.series import Share
from year_profiler.judge.stretches import stretch_signal
from year_profiler.judge.views import ColumnView, Signal
from year_profiler.records.evidence import Evidence


def null_spike(view: ColumnView) -> Iterator[Signal]:
    life = lifespan(view)
    nulls = [Share(year.year, year.null_count, year.rows, view.table.read) for year in life.alive]
    # A column that is still being rolled out isn't having a spike.
    while life.unborn and len(nulls) > 1 and nulls[1].value <= nulls[0].value > min(share.value for share in nulls):
        nulls.pop(0)
    for stretch in view.stretches(nulls, view.limits.least.missing_share):
        if life.unborn and stretch.span[0] is nulls[0] and stretch.ended_in is None:
            continue
        evidence = Evidence("null", column=view.name)
        signal = stretch_signal("null_spike", stretch, f"{view.name} is null in", evidence, "nullProportion")
        yield signal if stretch.ended_in is None else replace(signal, kind="starts_filled")
