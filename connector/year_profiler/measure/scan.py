"""Measuring all of a table's months or some of them, and the statements that this takes."""

from collections.abc import Collection
from dataclasses import replace

from year_profiler.engines.sql import Node
from year_profiler.engines.warehouse import Warehouse
from year_profiler.errors import PartsOutdatedError, QueryAbortedError, QueryError, TableChangedError
from year_profiler.measure import distinct, slots
from year_profiler.measure.assemble import assemble
from year_profiler.measure.by_day import days_of
from year_profiler.measure.distinct import DistinctScan
from year_profiler.measure.first_scan import column_batches, first_scan, planned_totals, sample_percent, scan_totals
from year_profiler.measure.folding import fold
from year_profiler.measure.later_scans import LaterScans
from year_profiler.measure.merging import ColumnMerge
from year_profiler.measure.rough import FEW_VALUES
from year_profiler.measure.slot_scan import SlotScan
from year_profiler.measure.tally import Tally
from year_profiler.measure.totals import TotalsScan
from year_profiler.plan.plan import Plan
from year_profiler.records.parts import ALL_YEARS, Parts
from year_profiler.records.profile import Skip, TableProfile
from year_profiler.records.source import NUMBERS

LATER_SCANS_LEFT_OUT = Skip(
    reason="first_scan_only",
    detail="Its older rows kept changing while it was read, and it can't be held at one version. Frequent values, "
    "distinct counts, medians and copies that didn't fit the first scan were left out. Run between its loads.",
)


def measure(
    plan: Plan, warehouse: Warehouse, kept: Parts | None = None, chosen: Collection[int] = (), rows: int | None = None
) -> tuple[TableProfile, Tally]:
    """Scan a table. Raises QueryError if nothing could be measured, or on a timeout or a lost connection.

    With `kept`, only the `chosen` parts are read, and take the place of any that it has. `rows` are theirs.

    It raises TableChangedError where two scans have counted different rows, and PartsOutdatedError where the kept
    parts can't be merged with the new ones.
    """
    if kept is None:
        tally = first_scan(Tally(plan, expected_rows=rows), warehouse)
    else:
        tally = _first_scan_of_some(plan, warehouse, kept, frozenset(chosen), rows)
    can_sketch = plan.dialect.max_grouping_sets > 0
    tally.parts.is_sketched |= can_sketch and (tally.is_large or plan.fills_in)
    try:
        LaterScans(tally, warehouse).run()
    except TableChangedError as change:
        if not plan.open_days or change.how != "written":
            raise
        if kept:
            raise PartsOutdatedError from None
        tally.skips.append(LATER_SCANS_LEFT_OUT)
    for target in tally.sound_targets():
        ColumnMerge(tally, target).merge()
    tally.days = days_of(tally.parts, tally.plan.year_column.period)
    return assemble(tally), tally


def survey(blank: Tally, warehouse: Warehouse) -> Tally:
    """Count the rows by day, and take their checksums if the plan says so."""
    scan_totals(blank, warehouse, [])
    return blank


def planned_survey(blank: Tally) -> Node:
    return TotalsScan(blank, [], takes_checksums=blank.plan.takes_checksums).statement()


def planned_scans(plan: Plan) -> int:
    """What `measure` needs while nothing fails, without the narrow ones."""
    return 3 * max(1, len(column_batches(plan, plan.targets)))


def planned_statements(plan: Plan, chosen: frozenset[int] | None = None) -> list[Node]:
    """What `measure` sends for a table of up to a million rows, if every column has many values."""
    tally = Tally(plan, sample_percent(plan, plan.table.row_estimate), chosen=chosen)
    totals = planned_totals(tally)
    for target in plan.targets:
        tally.cells[target.name], tally.rough_distinct[target.name] = {None: {"values_count": 1}}, {0: FEW_VALUES + 1}
    exact = (DistinctScan(tally, batch, is_whole=True) for batch in distinct.batches(tally))
    due = [*slots.of_months(tally), *slots.of_years(tally, is_whole=True), *slots.of_rows(tally)]
    counted = (SlotScan(tally, batch).statement() for batch in slots.batches(tally, due))
    return [*totals, *(each for scan in exact for each in scan.statements()), *counted]


def _first_scan_of_some(
    plan: Plan, warehouse: Warehouse, kept: Parts, chosen: frozenset[int], rows: int | None
) -> Tally:
    tally = Tally(plan, parts=kept.without(chosen), chosen=chosen, expected_rows=rows)
    tally.changed_years = {key // 100 for key in chosen}
    standing, targets = set(tally.parts.months), (*plan.targets, *plan.checks)
    unstored = [t for t in targets if t.name not in kept.columns or (t.sensitive and t.column.kind in NUMBERS)]
    # Under the guard, a new check begins with the months that are read.
    unstored = [each for each in unstored if each.outcome is None or not plan.fills_in]
    for column in tally.parts.columns.values() if chosen else ():
        column.exact = {year: cell for year, cell in column.exact.items() if year not in tally.changed_years}
        column.exact |= {ALL_YEARS: whole | {"is_current": False}} if (whole := column.exact.get(ALL_YEARS)) else {}
    if unstored and standing:
        scan = TotalsScan(replace(tally, chosen=frozenset(standing), expected_rows=None), unstored, among=plan.targets)
        try:
            scan.run(warehouse)
        except QueryAbortedError:
            raise
        except (QueryError, TableChangedError):
            raise PartsOutdatedError from None
    if rows:
        tally = first_scan(tally, warehouse)
    for target in targets if not rows else ():
        fold(tally, target)
    if tally.skips:
        raise PartsOutdatedError
    return tally
