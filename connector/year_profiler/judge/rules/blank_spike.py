"""Years in which far more texts than usual are empty or only spaces."""

from collections.abc import Iterator

from year_profiler.judge.stretches import stretch_signal
from year_profiler.judge.views import ColumnView, Signal
from year_profiler.records.evidence import Evidence


def blank_spike(view: ColumnView) -> Iterator[Signal]:
    for stretch in view.stretches(view.shares(lambda year: year.blank_count), view.limits.least.missing_share):
        evidence = Evidence("blank", column=view.name)
        yield stretch_signal("blank_spike", stretch, f"{view.name} is blank in", evidence, "blankCount")
