"""A check's breaks, as a series and as counts."""

from datetime import date, timedelta

import numpy as np

from year_profiler.judge.context import TableContext
from year_profiler.records.days import Array, Sparse
from year_profiler.records.expectations import Check, Counts
from year_profiler.series import Series

WAITING_DAYS = 2
"""The newest rows may have come before their parents, or before the rest of their group."""
_WAITS = ("references", "balance", "total")


def breaks(table: TableContext, check: Check) -> Series | None:
    """Along the table's finest axis: the broken ones of the rows that it applies to."""
    if table.is_of_runs:
        counts = [run.checks.get(check.name, Counts()) for run in table.runs]
        return table.timeline.share(
            *(np.array([getattr(c, name) for c in counts], dtype=float) for name in ("broken", "tested"))
        )
    parts = _parts(table, check)
    if parts is None or not table.years:
        return None
    tested, broken = (table.timeline.dense([parts[name]]) for name in ("tested", "broken"))
    return table.timeline.share(broken, tested)


def gaps(table: TableContext, check: Check) -> Array:
    """For a sum: by how much it is off in each step."""
    if table.is_of_runs:
        return np.array([run.checks.get(check.name, Counts()).gap for run in table.runs])
    parts = _parts(table, check)
    return table.timeline.dense([parts["gap"]] if parts else [])


def last_settled_day(check: Check, newest: date | None, today: date) -> date:
    """Later rows may yet be put right by a load that is under way. A mart's newest step may always be open."""
    if newest is None or check.kind not in _WAITS:
        return date.max
    if check.kind == "total":
        return (newest.replace(day=1) if check.by_month else newest) - timedelta(1)
    return newest - timedelta(WAITING_DAYS) if (today - newest).days <= WAITING_DAYS else date.max


def settled_counts(table: TableContext, check: Check, last: date | None = None) -> Counts:
    """Of all its rows but those after the `last` day, which is by default the last that is settled."""
    last = last or last_settled_day(check, table.profile.last_day, table.today)
    parts, total = _parts(table, check) if table.has_days else None, check.total
    later = {name: np.nansum(part.numbers[part.days > last.toordinal()]) for name, part in (parts or {}).items()}
    tested, broken = (round(getattr(total, name) - later.get(name, 0)) for name in ("tested", "broken"))
    return Counts(tested=tested, broken=broken, gap=round(total.gap - later.get("gap", 0), 6))


def _parts(table: TableContext, check: Check) -> dict[str, Sparse] | None:
    if not table.has_days:
        years = {year: counts for year, counts in (check.years or {}).items() if 1 < year < 9999}
        days = np.array([table.period.first_day(year).toordinal() for year in years], dtype=np.int64)
        numbers = {
            name: np.array([getattr(each, name) for each in years.values()], dtype=float)
            for name in Counts.model_fields
        }
        return {name: Sparse(days, each) for name, each in numbers.items()}
    if table.days is None or check.key not in table.days.columns:
        return None
    taken = table.days.columns[check.key].metrics
    tested = taken["values_count"]
    broken = Sparse(tested.days, tested.numbers - np.nan_to_num(taken["zero_count"].numbers))
    return {"tested": tested, "broken": broken, "gap": taken.get("sum", Sparse(tested.days, 0 * tested.numbers))}
