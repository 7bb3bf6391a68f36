"""A year with no rows, between years that have many."""

from collections.abc import Iterator
from statistics import median_low

from year_profiler.judge import wording
from year_profiler.judge.views import Signal, TableView
from year_profiler.records.evidence import Evidence


def missing_year(table: TableView) -> Iterator[Signal]:
    pairs = list(zip(table.years, table.years[1:], strict=False))
    if len(pairs) < 2:
        return
    for index, (before, after) in enumerate(pairs):
        # A table of elections or censuses skips years by design.
        others = [b.year - a.year for a, b in (*pairs[max(0, index - 4) : index], *pairs[index + 1 : index + 5])]
        gap = after.year - before.year
        is_rhythm = gap < 2 * median_low(others) or 3 * sum(other >= gap for other in others) > len(others) + 1
        # After a whole year, the next rows may be few: the running year's, or what is left of a faulty load.
        goes_on = before.year not in table.covers and after.year == table.this_year
        later = before.row_count if goes_on else max(year.row_count for year in table.years[index + 1 : index + 3])
        is_busy = min(before.row_count, later) * table.read >= table.limits.least.min_rows
        if is_rhythm or not is_busy or before.year + 1 >= table.this_year:
            continue
        step = median_low(others)
        first, last = before.year + step, after.year - step
        usual = (before.row_count + later) // 2
        yield Signal(
            kind="missing_year",
            severity="critical",
            year=first,
            through_year=last,
            sentence=f"There are no rows {wording.when(first, last)}, against about {usual:,} a year around them",
            evidence=Evidence("rows_by_period", ((before.year, after.year),)),
            metric="rowCount",
            seen=0,
            expected=usual,
            rows=usual * (gap // step - 1),
        )
