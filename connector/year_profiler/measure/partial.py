"""Measuring some years of a table, and taking the others from the last run."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import TypeVar

from year_profiler.engines.warehouse import Warehouse
from year_profiler.measure.agreement import require_no_loss
from year_profiler.measure.assemble import assemble, to_metrics
from year_profiler.measure.batches import isolate_failures
from year_profiler.measure.joining import join_years, only_years, parts_of, repeats_by_ranges
from year_profiler.measure.keys import KeyScan
from year_profiler.measure.rare_texts import with_rare_texts
from year_profiler.measure.scan import measure
from year_profiler.measure.tally import Tally
from year_profiler.metrics.merges import Cell
from year_profiler.plan.plan import Plan, Target
from year_profiler.records.profile import UNDATED, ColumnProfile, Metrics, TableProfile, YearMetrics
from year_profiler.records.snapshot import RareTexts
from year_profiler.records.source import DATES, NUMBERS

_Metrics = TypeVar("_Metrics", bound=Metrics)


def value_targets(plan: Plan) -> list[Target]:
    """Give what a survey takes for a snapshot that holds no values: the ranges, sums and rough medians by year."""
    wanted = (target for target in plan.targets if target.column.kind in NUMBERS | DATES | {"time"})
    return [replace(t, metrics=cheap) for t in wanted if (cheap := t.metrics & {"range", "moments", "median"})]


def measure_years(
    surveyed: Tally,
    earlier: TableProfile,
    rare_texts: Mapping[str, RareTexts],
    years: Collection[int],
    warehouse: Warehouse,
    today: date,
) -> tuple[TableProfile, Tally]:
    """Measure these years. The tally then stands for the whole table, but has only the days that were read."""
    plan, kept = surveyed.plan, _with_values(only_years(earlier, surveyed.rows.keys() - set(years)), surveyed.cells)
    if read := frozenset(years).intersection(surveyed.rows):
        narrowed = replace(plan, only_years=read, settings=plan.settings.replace(max_years=None))
        fresh, tally = measure(narrowed, warehouse, today, kept, sum(surveyed.rows[year] for year in read))
        require_no_loss(sum(surveyed.rows[year] for year in read), sum(tally.rows.values()))
    elif surveyed.rows.keys() >= {year.year for year in earlier.years} and kept.undated_rows == earlier.undated_rows:
        return kept, _of_whole(surveyed, surveyed, kept)
    else:  # whole years are gone, and nothing else has changed
        tally = Tally(
            plan, cells={target.name: {None: {"values_count": 0, "null_count": 0}} for target in plan.targets}
        )
        fresh = assemble(tally, today)
    kept = with_rare_texts(kept, rare_texts, fresh)
    profile = join_years(earlier, kept, fresh, _repeats_of_keys(plan, earlier, kept, fresh, warehouse))
    return profile, _of_whole(tally, surveyed, profile)


def _with_values(kept: TableProfile, cells: Mapping[str, Mapping[int | None, Cell]]) -> TableProfile:
    def filled(column: ColumnProfile) -> ColumnProfile:
        taken = cells[column.name]
        years = tuple(_filled(YearMetrics, year, taken[year.year]) for year in column.years)
        return column.replace(years=years, undated=column.undated and _filled(Metrics, column.undated, taken[UNDATED]))

    return kept.replace(columns=tuple(filled(each) if each.name in cells else each for each in kept.columns))


def _filled(model: type[_Metrics], stored: _Metrics, cell: Cell) -> _Metrics:
    # A survey takes only some columns, so it compares each with another neighbour.
    filled = to_metrics(model, dict(stored) | cell | {"copy_count": stored.copy_count})
    if filled.median is None:
        return filled.replace(estimated=stored.estimated)
    ends = (filled.median if end is None else float(end) for end in (filled.min, filled.max))
    median = sorted((filled.median, *ends))[1]  # a sketch's may lie outside the numbers
    return filled.replace(median=median, estimated=tuple(dict.fromkeys((*stored.estimated, "median"))))


def _repeats_of_keys(
    plan: Plan, earlier: TableProfile, kept: TableProfile, fresh: TableProfile, warehouse: Warehouse
) -> dict[str, int]:
    """A new row may repeat the key of any old one. Unless their ranges rule that out, the keys alone are read."""
    repeats, unknown = {}, []
    for target, *columns in zip(plan.targets, earlier.columns, kept.columns, fresh.columns, strict=True):
        was = columns[0]
        then = was.all_years.duplicate_count if was.all_years else None
        if then is not None and (was.role in ("key", "rising_id") or (then == 0 and was.kind in ("integer", "date"))):
            if (count := repeats_by_ranges(*columns)) is not None:
                repeats[target.name] = count
            elif any(2 * (part.distinct_count or 0) > part.values_count for part in parts_of(was)):
                unknown.append(target)

    def send(keys: Sequence[Target]) -> None:
        scan = KeyScan(Tally(plan), keys)
        repeats.update(scan.repeats(warehouse.run(scan.statement(), scans=1)))

    if unknown:
        isolate_failures(unknown, send)  # one that fails gets an estimate
    return repeats


def _of_whole(tally: Tally, surveyed: Tally, profile: TableProfile) -> Tally:
    cells: dict[str, dict[int | None, Cell]] = {
        each.name: {None: dict(each.all_years)} for each in profile.columns if each.all_years
    }
    whole = Tally(surveyed.plan, rows=surveyed.rows | tally.rows, checksums=surveyed.checksums | tally.checksums)
    whole.cells.update(cells)
    whole.cells.update({each.name: tally.cells[each.name] for each in tally.plan.checks if each.name in tally.cells})
    whole.days, whole.skips, whole.failed_checks = tally.days, tally.skips, tally.failed_checks
    return whole
