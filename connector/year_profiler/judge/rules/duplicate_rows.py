"""A load that was repeated: whole rows occur twice, or dates do in a table of one row per date."""

from collections.abc import Iterator
from dataclasses import replace
from statistics import median

from year_profiler.judge.series import REPEATS_WEIGHT, Share, Stretch
from year_profiler.judge.stretches import stretch_signal
from year_profiler.judge.views import Signal, TableView
from year_profiler.records.evidence import Evidence

_BY_CHANCE = 0.05
_ONE_PER_DATE = 0.01


def duplicate_rows(table: TableView) -> Iterator[Signal]:
    least = table.limits.least
    judged = {year.year: year for year in table.years if year.row_count >= least.min_rows}
    copies = [Share(y.year, y.duplicate_rows, y.row_count) for y in judged.values() if y.duplicate_rows is not None]
    if copies and median(share.count for share in copies) == 0:
        copies = [replace(share, read=REPEATS_WEIGHT) for share in copies]
    if copies and min(share.value for share in copies) >= least.duplicate_share and _repeats_its_key(table):
        yield _signal(Stretch(copies, 0), "Copies of other rows make up", Evidence("duplicate_rows"), "duplicateRows")
        return
    for stretch in table.stretches(copies, least.duplicate_share):
        if stretch.ended_in is None and _is_beyond_chance(stretch, copies):
            yield _signal(stretch, "Copies of other rows make up", Evidence("duplicate_rows"), "duplicateRows")
    dates = next((column.years for column in table.profile.columns if column.name == table.profile.year_column), ())
    repeats = [Share(y.year, y.duplicate_count, y.rows) for y in dates if y.duplicate_count is not None]
    for stretch in table.stretches([share for share in repeats if share.year in judged], 2 * least.duplicate_share):
        if stretch.ended_in is None and stretch.usual <= _ONE_PER_DATE and _follows_the_calendar(repeats):
            evidence = Evidence("repeats", column=table.profile.year_column)
            yield _signal(stretch, f"{table.profile.year_column} repeats in", evidence, "rowCount")


def _repeats_its_key(table: TableView) -> bool:
    """Whether an id would be unique but for the copies. Then they are no accident, even if every year has them."""
    totals = (column.all_years for column in table.profile.columns if column.role == "rising_id")
    return any(total and total.duplicate_count == table.profile.duplicate_rows for total in totals)


def _is_beyond_chance(stretch: Stretch, copies: list[Share]) -> bool:
    """Narrow rows coincide, the more often the more there are. A second load doubles the copies' odds at the least."""
    if stretch.usual <= _BY_CHANCE:
        return True
    usual_rows = min(copies, key=lambda share: abs(share.value - stretch.usual))
    distinct_rows = max(share.of - share.count for share in stretch.span)
    return distinct_rows <= 1.1 * (usual_rows.of - usual_rows.count) and 1 - stretch.seen <= 0.7 * (1 - stretch.usual)


def _follows_the_calendar(repeats: list[Share]) -> bool:
    """A table of one row per date has the same rows every year. Any other has just outgrown the calendar."""
    rows = [share.of for share in repeats if share.value <= _ONE_PER_DATE]
    return len(rows) >= 3 and median(abs(count / median(rows) - 1) for count in rows) <= _ONE_PER_DATE


def _signal(stretch: Stretch, claim: str, evidence: Evidence, metric: str) -> Signal:
    signal = stretch_signal("duplicate_rows", stretch, claim, evidence, metric)
    return replace(signal, column=None, severity="critical" if stretch.seen - stretch.usual >= 0.2 else "warning")
