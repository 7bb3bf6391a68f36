"""A column that was born: empty in the first years, and filled since."""

from collections.abc import Iterator

from year_profiler.judge import wording
from year_profiler.judge.lifespan import fill_rate, lifespan
from year_profiler.judge.views import ColumnView, Signal
from year_profiler.records.evidence import Evidence


def starts_filled(view: ColumnView) -> Iterator[Signal]:
    life = lifespan(view)
    if not life.unborn:
        return
    born, empty = life.alive[0].year, sum(year.null_count for year in life.unborn)
    before, since = fill_rate(life.unborn), fill_rate(life.alive[:3])
    yield Signal(
        kind="starts_filled",
        severity="info",
        year=born,
        through_year=born,
        sentence=f"{view.name} is {'all but ' if before else ''}empty before {born} ({wording.rows(empty)}), "
        f"and filled in {wording.percent(fill_rate(life.alive))} of rows from then",
        evidence=Evidence("null", ((life.unborn[0].year, born - 1),), view.name),
        metric="nullProportion",
        seen=1 - before,
        expected=1 - since,
        rows=empty,
        column=view.name,
    )
