"""The order of the scans, and what happens when one fails."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from functools import partial

from year_profiler.engines import sql
from year_profiler.engines.sql import Node, call
from year_profiler.engines.warehouse import Warehouse
from year_profiler.errors import QueryError, SettingsError, SkippedError, TableChangedError
from year_profiler.measure.assemble import assemble
from year_profiler.measure.batches import batched, isolate_failures
from year_profiler.measure.distinct import (
    LAST,
    DistinctScan,
    Stage,
    adopt_estimates,
    keyed_years,
    refine_rough_counts,
    uncounted_keys,
)
from year_profiler.measure.frequencies import FrequencyScan
from year_profiler.measure.frequency_sql import needs_probe
from year_profiler.measure.keys import KeyScan
from year_profiler.measure.simple_columns import Peek
from year_profiler.measure.sketches import SketchScan
from year_profiler.measure.tally import Tally, reason_for
from year_profiler.measure.totals import MAX_YEARS, TABLE_OUTPUTS, TotalsScan
from year_profiler.metrics import METRICS
from year_profiler.metrics.daily import ONLY_BY_DAY
from year_profiler.plan.plan import Plan, Target
from year_profiler.plan.year_column import YearColumn
from year_profiler.records.profile import PLAUSIBLE_YEARS, UNDATED, Skip, TableProfile
from year_profiler.records.source import DATES, NUMBERS

LATER_SCANS_LEFT_OUT = Skip(
    reason="first_scan_only",
    detail="Its older rows kept changing while it was read, and it can't be held at one version. Frequent values, "
    "distinct counts, medians and copies that didn't fit the first scan were left out. Run between its loads.",
)
_WELL_FILLED = 0.9


class _NoYearsError(SettingsError):
    """The year column holds something else, such as ids."""


def measure(
    plan: Plan, warehouse: Warehouse, today: date, kept: TableProfile | None = None, expected_rows: int | None = None
) -> tuple[TableProfile, Tally]:
    """Scan a table. Raises QueryError if nothing could be measured, or on a timeout or a lost connection.

    It raises TableChangedError where two scans have counted different rows.

    `kept` has the years that the plan leaves unread, and `expected_rows` the rows of the others.
    """
    years = {c.name: [*c.years, *([c.undated] if c.undated else [])] for c in kept.columns} if kept else {}
    tally = _first_scan(Tally(plan, kept=years, expected_rows=expected_rows), warehouse)
    most, this_year = plan.settings.max_years, plan.year_column.period.key_of(today)
    if not tally.rows and most and (last := _last_year(tally, warehouse, this_year)):
        tally = _first_scan(Tally(replace(tally.plan, from_year=last - most + 1)), warehouse)
    try:
        _later_scans(tally, warehouse, tally.sound_targets(), has_rows=True)
    except TableChangedError as change:
        if not plan.open_days or change.how != "written":
            raise
        tally.skips.append(LATER_SCANS_LEFT_OUT)  # a scan is checked before any of it is recorded
    if misjudged := [target for target in tally.sound_targets() if target.name in tally.simple]:
        tally.simple.clear()
        _scan_totals(tally, warehouse, misjudged)
        _later_scans(tally, warehouse, misjudged, has_rows=False)
    tally.estimated_duplicates -= keyed_years(tally)
    return assemble(tally, today), tally


def _later_scans(tally: Tally, warehouse: Warehouse, targets: Sequence[Target], *, has_rows: bool) -> None:
    """With `has_rows`, whole rows are compared as well."""
    has_rows = has_rows and tally.plan.counts_duplicates and not tally.sample_percent and bool(targets)
    failed: list[Target | None] = []

    def count_keys(keys: Sequence[Target]) -> None:
        scan = KeyScan(tally, keys)
        scan.record(warehouse.run(scan.statement(), scans=1))

    if _counts_ahead(tally):
        apart = [Stage(is_ahead=True, takes_probed=False), Stage(is_ahead=True, takes_distinct=False)]
        for stage in apart if tally.reads_probe_apart else [Stage(is_ahead=True)]:
            adopt_estimates(tally, stage)
            failed += _scan_distinct(tally, warehouse, [t for t in targets if t not in failed], has_rows, stage)
            refine_rough_counts(tally, targets)
        for keys in _batches(tally.plan, uncounted_keys(tally, targets)):
            isolate_failures(keys, count_keys)  # the last scan counts those that fail or repeat
    _scan_frequencies(tally, warehouse, targets, has_rows and None not in failed)
    adopt_estimates(tally)
    left = [target for target in targets if target not in failed and target.name not in tally.simple]
    _scan_distinct(tally, warehouse, left, has_rows and None not in failed, LAST)


def _counts_ahead(tally: Tally) -> bool:
    dialect = tally.plan.dialect
    return tally.leaves_estimates or (tally.is_large and dialect.max_grouping_sets > 0 and not dialect.has_sketches)


def survey(plan: Plan, warehouse: Warehouse, *, by_day: bool, targets: Sequence[Target] = ()) -> Tally:
    """Take a first scan alone, for the rows and any checksums, and for the metrics of `targets` that merge."""
    tally = Tally(plan, reads_days=by_day, is_bounded=True)
    _scan_totals(tally, warehouse, targets)
    return tally


def planned_survey(plan: Plan, *, by_day: bool) -> Node:
    blank = Tally(plan, reads_days=by_day, is_bounded=True)
    return TotalsScan(blank, [], takes_checksums=plan.takes_checksums).statement()


def planned_scans(plan: Plan) -> int:
    """What `measure` needs while nothing fails, if a narrow scan counts only as a part of one."""
    return 3 * max(1, len(_batches(plan, plan.targets)))


def most_scans(plan: Plan) -> int:
    """The same, with each counted whole. Where the probe is read apart, four more are narrow or keep few rows."""
    return planned_scans(plan) // 3 * (7 if Tally(plan).reads_probe_apart and not plan.sample else 3)


def planned_statements(plan: Plan) -> list[Node]:
    """What `measure` sends for a table of up to a million rows, if no column turns out to be simple."""
    tally = Tally(plan, sample_percent(plan, plan.table.row_estimate))
    tally.cells.update({target.name: {} for target in plan.targets})
    targets, has_rows = plan.targets, plan.counts_duplicates and not tally.sample_percent and bool(plan.targets)
    first, *others = _totals_batches(plan, targets, plan.checks)
    return [
        TotalsScan(tally, first, takes_checksums=plan.takes_checksums).statement(),
        *(TotalsScan(tally, batch).statement() for batch in others),
        *(FrequencyScan(tally, batch).statement() for batch in _frequency_batches(tally, targets, has_rows)),
        *(
            statement
            for batch in _distinct_batches(tally, targets, has_rows, LAST)
            for statement in DistinctScan(tally, batch).statements()
        ),
    ]


def _first_scan(blank: Tally, warehouse: Warehouse) -> Tally:
    """A guessed year column gives way to the next guess if it holds no years, or to one that is better filled."""
    plan = blank.plan
    rows = blank.expected_rows or (plan.table.row_estimate if plan.is_table else None)
    if plan.sample and plan.sample.rows and not rows:
        rows = warehouse.run(sql.select([sql.count_rows()], plan.relation, where=plan.filters), scans=1)[0][0]
    tally = replace(blank, sample_percent=sample_percent(plan, rows))
    if (peek := Peek(tally)).is_worthwhile:
        with suppress(QueryError):  # the scans will tell which column is at fault
            peek.record(warehouse.run(peek.statement()))
    try:
        _scan_totals(tally, warehouse, plan.targets, plan.checks)
        better = _better_filled_guess(tally)
    except _NoYearsError as error:
        if not plan.year_column.guessed:
            raise
        if not plan.other_guesses:
            raise SkippedError("no_year_column", str(error)) from None
        better = plan.other_guesses[0]
    if better is None:
        return tally
    others = tuple(guess for guess in plan.other_guesses if guess.column != better.column)
    return _first_scan(Tally(replace(plan, year_column=better, other_guesses=others)), warehouse)


def sample_percent(plan: Plan, rows: int | None) -> float | None:
    if plan.sample is None or plan.sample.rows is None:
        return plan.sample.percent if plan.sample else None
    return max(round(100 * plan.sample.rows / rows, 6), 0.0001) if rows and rows > plan.sample.rows else None


def _better_filled_guess(tally: Tally) -> YearColumn | None:
    rows = sum(tally.rows.values())
    dated = rows - tally.rows.get(UNDATED, 0)
    for guess in tally.plan.other_guesses:
        filled = tally.cells.get(guess.column.name, {}).get(None, {}).get("values_count", 0)
        if dated < _WELL_FILLED * filled and not guess.is_tentative:
            passed_over = f"{tally.plan.year_column.column.name} is only {dated / rows:.0%} filled"
            return replace(guess, reason=f"{guess.reason}; {passed_over}")
    return None


def _last_year(tally: Tally, warehouse: Warehouse, this_year: int) -> int | None:
    year_column = tally.plan.year_column
    where = [*tally.plan.filters, year_column.within(PLAUSIBLE_YEARS.start, this_year)]
    last = warehouse.run(sql.select([call("MAX", year_column.year())], tally.plan.relation, where=where), scans=1)[0][0]
    return None if last is None else int(last)


def _scan_totals(tally: Tally, warehouse: Warehouse, wanted: Sequence[Target], checks: Sequence[Target] = ()) -> None:
    batches = _totals_batches(tally.plan, wanted, checks)

    def send(targets: Sequence[Target], *, cautious: bool = False) -> None:
        takes_checksums = tally.plan.takes_checksums and targets is batches[0] and not tally.checksums
        scan = TotalsScan(tally, targets, cautious=cautious, takes_checksums=takes_checksums)
        scan.record(warehouse.run(scan.statement(), scans=1))
        if tally.plan.only_years is None:  # some years alone may well be odd ones
            _require_years(tally)

    def salvage(target: Target) -> str:
        """Measures what still can be, and says what was lost."""
        tally.simple.discard(target.name)
        if target.column.kind in NUMBERS and not isolate_failures([target], partial(send, cautious=True)):
            return "Its sum and spread were left out"
        tally.counted_only.add(target.name)
        if not isolate_failures([replace(target, metrics=frozenset())], send):
            return "Only its null count was taken"
        return "It couldn't be read"

    for batch in batches:
        failures = isolate_failures(batch, send)
        if len(failures) == len(batch) > 0:
            send([])  # raises if the fault lies with the table or its year column
        for target, error in failures:
            if target.outcome is None:
                tally.skip(target.name, salvage(target), error)
            else:
                tally.failed_checks[target.name] = reason_for(error, hide=tally.plan.has_sensitive_columns)


def _totals_batches(plan: Plan, targets: Sequence[Target], checks: Sequence[Target]) -> list[Sequence[Target]]:
    *others, last = _batches(plan, targets) or [[]]
    return [*others, [*last, *checks]]


def _require_years(tally: Tally) -> None:
    column = tally.plan.year_column.column
    remedy = "Check yearFormat." if column.kind == "text" else "Name a column of dates, years, YYYYMMDD keys or epochs."
    if len(tally.rows.keys() - {UNDATED}) > MAX_YEARS:
        raise _NoYearsError(f"The year column {column.name} gives over {MAX_YEARS} different years. {remedy}")
    plausible = sum(rows for year, rows in tally.rows.items() if year in PLAUSIBLE_YEARS)
    filled = tally.cells.get(column.name, {}).get(None, {}).get("values_count", 0)
    if filled and tally.rows.keys() == {UNDATED} and column.kind in DATES:
        raise _NoYearsError(f"No value of the year column {column.name} reads as a date. {remedy}")
    if column.kind in NUMBERS | {"text"} and plausible < filled / 2:
        raise _NoYearsError(f"Most values of the year column {column.name} give no year from 1000 to 2199. {remedy}")
    if tally.plan.year_column.holds_other_numbers({year: n for year, n in tally.rows.items() if year != UNDATED}):
        raise _NoYearsError(f"The numbers in {column.name} don't look like years. {remedy}")
    total = tally.cells.get(column.name, {}).get(None, {})
    if column.kind in NUMBERS and total.get("max") is not None:
        numbers = (total["min"], total.get("mean") or total["max"], total["max"], filled)
        if tally.plan.year_column.holds_ids(*numbers, tally.plan.today):
            doubt = "If they are epochs, give the column a name such as event_ts in a view."
            raise _NoYearsError(f"The values of the year column {column.name} look like ids. {remedy} {doubt}")


def _frequency_scan(tally: Tally) -> type[FrequencyScan | SketchScan]:
    return SketchScan if tally.plan.dialect.has_sketches and tally.is_large else FrequencyScan


def _scan_frequencies(tally: Tally, warehouse: Warehouse, targets: Sequence[Target], has_rows: bool) -> None:
    def send(batch: Sequence[Target | None]) -> None:
        scan = _frequency_scan(tally)(tally, batch)
        scan.record(warehouse.run(scan.statement(), scans=1))

    def send_probe(batch: Sequence[Target]) -> None:
        scan = FrequencyScan(tally, batch, is_probe=True)
        scan.record(warehouse.run(scan.statement(), scans=1))

    batches = _frequency_batches(tally, targets, has_rows)
    failures = [each for batch in batches for each in isolate_failures(batch, send)]
    failures += [each for batch in _probe_batches(tally, targets) for each in isolate_failures(batch, send_probe)]
    for target, error in dict(failures).items():
        what = "Its frequent values were left out" if target else "Copies of rows weren't counted by day"
        tally.skip(target.name if target else None, what, error)


def _scan_distinct(
    tally: Tally, warehouse: Warehouse, targets: Sequence[Target], has_rows: bool, stage: Stage
) -> list[Target | None]:
    """Give the items that failed."""

    def send(batch: Sequence[Target | None]) -> None:
        scan = DistinctScan(tally, batch, stage)
        for statement in scan.statements():
            scan.record(warehouse.run(statement, scans=1))

    batches = _distinct_batches(tally, targets, has_rows, stage)
    failures = [failure for batch in batches for failure in isolate_failures(batch, send)]
    for target, error in failures:
        if target is None:
            tally.skip(None, "Duplicate rows weren't counted", error)
        else:
            tally.skip(target.name, "Its distinct count and median were left out", error)
    return [target for target, _ in failures]


def _batches(plan: Plan, targets: Sequence[Target], most: int | None = None) -> list[Sequence[Target]]:
    """As many columns in each as the settings and the engine's limit on outputs allow."""
    size = min(plan.settings.columns_per_statement, most or len(targets) or 1)
    room = plan.dialect.max_outputs - TABLE_OUTPUTS - 2 * len(plan.checks)
    if size * len((*METRICS, *ONLY_BY_DAY)) <= room:
        return batched(targets, size)
    outputs = [len(each) for each in TotalsScan(Tally(plan), targets).aggregates]
    while any(sum(batch) > room for batch in batched(outputs, size)):
        size -= 1
    return batched(targets, size)


def _frequency_batches(tally: Tally, targets: Sequence[Target], has_rows: bool) -> list[Sequence[Target | None]]:
    plan, wanted = tally.plan, [target for target in targets if _frequency_scan(tally).wants(tally, target)]
    counted = [each for each in wanted if not (tally.reads_probe_apart and tally.is_large and tally.is_varied(each))]
    most = plan.dialect.max_grouping_sets - 2
    batches: list[Sequence[Target | None]] = [*_batches(plan, counted, most)] if counted else []
    has_own_use = tally.years_with_copies or _frequency_scan(tally) is SketchScan
    if wanted and has_rows and (tally.day() is not None or has_own_use) and (batches or tally.years_with_copies):
        batches = [[*(batches[0] if batches else ()), None], *batches[1:]]
    return batches


def _probe_batches(tally: Tally, targets: Sequence[Target]) -> list[Sequence[Target]]:
    probed = [target for target in targets if FrequencyScan.wants(tally, target) and needs_probe(tally, target)]
    is_apart = probed and tally.reads_probe_apart and tally.is_large
    return _batches(tally.plan, probed, tally.plan.dialect.max_grouping_sets) if is_apart else []


def _distinct_batches(
    tally: Tally, targets: Sequence[Target], has_rows: bool, stage: Stage
) -> list[Sequence[Target | None]]:
    wanted = [target for target in targets if DistinctScan.wants(tally, target, stage)]
    batches: list[Sequence[Target | None]] = [*_batches(tally.plan, wanted)]
    if (
        has_rows
        and not stage.is_ahead
        and tally.rows
        and keyed_years(tally) | tally.duplicate_rows.keys() >= tally.rows.keys()
    ):
        tally.duplicate_rows = dict.fromkeys(tally.rows, 0) | tally.duplicate_rows
        return batches
    return [[*(batches[0] if batches else ()), None], *batches[1:]] if has_rows and stage.takes_probed else batches
