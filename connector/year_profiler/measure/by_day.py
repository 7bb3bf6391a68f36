"""From a table's parts to the series by day that the rules read."""

from decimal import Decimal

import numpy as np

from year_profiler.measure.merging import ByYear, ranked, shown
from year_profiler.measure.slots import ALL_VALUES, LISTED_VALUES
from year_profiler.metrics import daily
from year_profiler.periods import Period
from year_profiler.records.base import Value
from year_profiler.records.days import Array, ColumnDays, Days, Sparse, ordinals
from year_profiler.records.parts import ColumnParts, Counts, Parts, is_masked

_BY_DAY = {metric.name for metric in (*daily.ONLY_BY_DAY, *daily.ALSO_BY_DAY)}


def days_of(parts: Parts, period: Period) -> Days | None:
    """Give None where no row can have a day."""
    if not parts.has_days or not parts.months:
        return None
    calendar = _Calendar(parts.rows.steps, period)
    alike = parts.copies.get("alike")
    copies = None if alike is None else [Sparse(calendar.days(alike.steps), alike.rows)] * bool(len(alike.steps))
    columns = {name: _column_days(each, calendar) for name, each in parts.columns.items() if len(each.totals.steps)}
    return Days(Sparse(calendar.all, parts.rows.outputs["rows"]), columns, copies, parts.uncompared)


class _Calendar:
    def __init__(self, steps: Array, period: Period) -> None:
        self._steps, self._period, self.all = steps, period, ordinals(period.day_numbers(steps))
        self.years = np.unique(steps // 10_000).tolist()

    def days(self, steps: Array) -> Array:
        if np.array_equal(steps, self._steps):
            return self.all
        # Turning a day into an ordinal is slow, and needs doing only once for each month.
        starts = np.flatnonzero(np.diff(steps // 100, prepend=-1))
        firsts = np.repeat(
            ordinals(self._period.day_numbers(steps[starts] // 100 * 100)), np.diff(starts, append=len(steps))
        )
        return np.asarray(firsts + np.maximum(steps % 100 - 1, 0) * (firsts > 0))


def _column_days(column: ColumnParts, calendar: _Calendar) -> ColumnDays:
    days, outputs = calendar.days(column.totals.steps), column.totals.outputs
    metrics = {name: Sparse(days, _plain(name, numbers)) for name, numbers in outputs.items() if name in _BY_DAY}
    lists_shapes = "shapes" in column.counts
    labels = column.counts.get("shapes" if lists_shapes else "codes")
    most = LISTED_VALUES if lists_shapes else ALL_VALUES
    return ColumnDays(metrics, _listed(labels, calendar, most) if labels else {}, lists_shapes)


def _plain(name: str, numbers: Array) -> Array:
    """Extremes that aren't numbers stay the texts that they came as."""
    if numbers.dtype != object:
        return numbers
    is_number = name == "sum" or isinstance(next((each for each in numbers if each is not None), None), Decimal)
    return numbers.astype(float) if is_number else numbers


def _listed(counts: Counts, calendar: _Calendar, most: int) -> dict[Value, list[Sparse]]:
    """Only the labels that lead their year are kept, and the commonest come first."""
    by_year = ByYear(counts, calendar.years)
    leads = np.full(by_year.counted.shape, len(by_year.labels) <= most)
    for leading, rows in zip(leads, () if leads.all() else by_year.counted[:-1], strict=False):
        leading[ranked(rows, most, rows.sum())] = True
    kept = np.flatnonzero(leads[by_year.rows, by_year.columns])
    kept = kept[np.argsort(by_year.columns[kept].astype(np.min_scalar_type(len(by_year.labels))), kind="stable")]
    days, rows = calendar.days(by_year.counts.steps[kept]), by_year.counts.rows[kept]
    ends = np.searchsorted(by_year.columns[kept], np.arange(len(by_year.labels) + 1))
    listed: dict[Value, list[Sparse]] = {}
    for place in np.argsort(-by_year.counted[-1], kind="stable").tolist():
        if (span := slice(ends[place], ends[place + 1])).start < span.stop and not is_masked(by_year.labels[place]):
            listed.setdefault(shown(by_year.labels[place]), []).append(Sparse(days[span], rows[span]))
    return listed
