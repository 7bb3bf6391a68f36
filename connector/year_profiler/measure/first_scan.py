"""The first scan of a table: what happens when a column fails in it, or the year column turns out to be a poor one."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from year_profiler.engines import sql
from year_profiler.engines.sql import Node, call
from year_profiler.engines.warehouse import Warehouse
from year_profiler.errors import QueryError, SettingsError, SkippedError
from year_profiler.measure.batches import batched, isolate_failures
from year_profiler.measure.simple_columns import Peek
from year_profiler.measure.tally import Tally, reason_for
from year_profiler.measure.totals import MAX_YEARS, MOST_OUTPUTS, TABLE_OUTPUTS, TotalsScan
from year_profiler.plan.plan import Plan, Target
from year_profiler.plan.year_column import YearColumn
from year_profiler.records.profile import PLAUSIBLE_YEARS, UNDATED
from year_profiler.records.source import DATES, NUMBERS

_WELL_FILLED = 0.9


class _NoYearsError(SettingsError):
    """The year column holds something else, such as ids."""


def first_scan(blank: Tally, warehouse: Warehouse) -> Tally:
    """A table with no rows in the last `maxYears` gets its own last years."""
    tally, plan = _by_best_guess(blank, warehouse), blank.plan
    most, this_year = plan.settings.max_years, plan.year_column.period.key_of(plan.today)
    if not tally.rows and most and not plan.from_day and (last := _last_year(tally, warehouse, this_year)):
        return _by_best_guess(Tally(replace(tally.plan, from_year=last - most + 1)), warehouse)
    return tally


def planned_totals(tally: Tally) -> list[Node]:
    plan = tally.plan
    first, *others = _totals_batches(plan, plan.targets, plan.checks)
    scans = [TotalsScan(tally, first, takes_checksums=plan.takes_checksums), *(TotalsScan(tally, b) for b in others)]
    return [scan.statement() for scan in scans]


def _by_best_guess(blank: Tally, warehouse: Warehouse) -> Tally:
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
        scan_totals(tally, warehouse, plan.targets, plan.checks)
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
    return _by_best_guess(Tally(replace(plan, year_column=better, other_guesses=others)), warehouse)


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
    statement = sql.select([call("MAX", year_column.year())], tally.plan.relation, where=where)
    last = warehouse.run(sql.reading(statement, 1, None), scans=1)[0][0]
    return None if last is None else int(last)


def scan_totals(tally: Tally, warehouse: Warehouse, wanted: Sequence[Target], checks: Sequence[Target] = ()) -> None:
    batches = _totals_batches(tally.plan, wanted, checks)

    def send(targets: Sequence[Target], *, cautious: bool = False) -> None:
        takes_checksums = tally.plan.takes_checksums and targets is batches[0] and not tally.read_keys
        scan = TotalsScan(tally, targets, cautious=cautious, takes_checksums=takes_checksums)
        scan.run(warehouse)
        if tally.chosen is None:  # some months alone may well be odd ones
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
    *others, last = column_batches(plan, targets) or [[]]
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


def column_batches(plan: Plan, targets: Sequence[Target]) -> list[Sequence[Target]]:
    """As many columns in each as the settings and the engine's limit on outputs allow."""
    size = min(plan.settings.columns_per_statement, len(targets) or 1)
    room = plan.dialect.max_outputs - TABLE_OUTPUTS - 2 * len(plan.checks)
    if size * MOST_OUTPUTS <= room:
        return batched(targets, size)
    outputs = [len(each) for each in TotalsScan(Tally(plan), targets).aggregates]
    while any(sum(batch) > room for batch in batched(outputs, size)):
        size -= 1
    return batched(targets, size)
