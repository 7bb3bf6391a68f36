"""The jumps in a table's rows by year, for the rules on drops and surges."""

import math
from collections.abc import Iterator

from year_profiler.judge import wording
from year_profiler.judge.breaks import Break
from year_profiler.judge.calendar import core
from year_profiler.judge.series import Level, expected, factor, level_breaks
from year_profiler.judge.views import Signal, TableView
from year_profiler.records.evidence import Evidence
from year_profiler.records.findings import FindingKind, Severity

_STEADY_YEARS = 3


def row_jumps(table: TableView) -> Iterator[Break[Level]]:
    """A low count is normal in the first year, a partial last one and the running one, so those count only if high."""
    years = [year for year in core(table.years) if year.year <= table.this_year]
    levels = [Level(year.year, year.row_count, 1 / math.sqrt(year.row_count * table.read)) for year in years]
    if len(levels) > 1:
        last = years[-1]
        may_be_short = last.year == table.this_year or last.year in table.covers or not (last.months or [0])[-1]
        if may_be_short and levels[-1].value < 1.5 * levels[-2].value:
            levels.pop()
    if len(levels) > 2 and levels[0].value < 0.85 * min(level.value for level in levels[1:3]):
        levels.pop(0)
    for jump in level_breaks(levels, table.limits.least.row_ratio, table.limits.strictness):
        is_young = len(jump.earlier) < (_STEADY_YEARS if factor(jump) > 1 else 2) and jump.is_lasting
        if not is_young and max(jump.before.value, jump.after.value) * table.read >= table.limits.least.min_rows:
            yield jump


def row_signal(kind: FindingKind, severity: Severity, jump: Break[Level]) -> Signal:
    first, last = jump.span[0].year, jump.span[-1].year
    seen, usual = jump.after.value, expected(jump, jump.after)
    off = round(sum(abs(level.value - expected(jump, level)) for level in jump.span))
    since = "" if first == last else f", and it is off {wording.when(first, last, lasting=jump.is_lasting)}"
    return Signal(
        kind=kind,
        severity=severity,
        year=first,
        through_year=last,
        sentence=f"The row count is {seen:,.0f} in {jump.after.year}, where about {usual:,.0f} were expected{since} "
        f"({wording.rows(off)} too {'many' if seen > usual else 'few'})",
        evidence=Evidence("rows_by_period", ((jump.before.year, last),)),
        metric="rowCount",
        seen=seen,
        expected=round(usual),
        rows=off,
        lasting=jump.is_lasting,
    )
