"""A column that was retired, or whose feed broke: filled until some year, and empty since."""

from collections.abc import Iterator

from year_profiler.judge import wording
from year_profiler.judge.lifespan import fill_rate, lifespan
from year_profiler.judge.views import ColumnView, Signal
from year_profiler.records.evidence import Evidence

_FADED = 0.8


def stops_filled(view: ColumnView) -> Iterator[Signal]:
    life = lifespan(view)
    if not life.retired:
        return
    alive, empty = list(life.alive), list(life.retired)
    # It may have stopped in the middle of its last year.
    if len(alive) > 1 and fill_rate(alive[-1:]) < _FADED * min(fill_rate([year]) for year in alive[-4:-1]):
        empty.insert(0, alive.pop())
    first, last, nulls = empty[0].year, empty[-1].year, sum(year.null_count for year in empty)
    before, since = fill_rate(alive[-3:]), fill_rate(life.retired)
    yield Signal(
        kind="stops_filled",
        severity="critical" if before >= 0.5 else "warning",
        year=first,
        through_year=last,
        sentence=f"{view.name} stopped being filled in {first}: {wording.percent(since)} of rows have it "
        f"from {life.retired[0].year} on ({wording.rows(nulls)} null), against {wording.percent(before)} before",
        evidence=Evidence("null", ((first, last),), view.name),
        metric="nullProportion",
        seen=1 - since,
        expected=1 - before,
        rows=nulls,
        column=view.name,
        lasting=True,
    )
