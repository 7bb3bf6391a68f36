"""Naming the segment that a finding is confined to, and taking its days and its numbers from that segment alone.

One statement serves a table. It explains up to 16 changes, the most severe first, by the 12 code columns with the
fewest values. It reads the days from eight weeks before a finding to four weeks after it. A sensitive column, the
faulty column itself and NULL are never segments. Later runs keep the segment with no further scan. If the scan
fails or doesn't fit the budget, the findings stand without segments, and the next scan tries again.
"""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np
from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.sql import Node
from year_profiler.engines.warehouse import Row
from year_profiler.judge.context import ColumnContext, TableContext
from year_profiler.judge.days.close_up import DAYS_AROUND, drawn, form_of
from year_profiler.judge.days.segments import may_be_segment
from year_profiler.judge.days.signals import SIZE_TESTS, severity_of
from year_profiler.judge.signal import Signal
from year_profiler.measure.evidence import EvidenceWriter
from year_profiler.measure.segments import Breakdown, SegmentScan, Window
from year_profiler.measure.tally import Tally
from year_profiler.metrics.operand import Operand
from year_profiler.records.days import Array
from year_profiler.records.findings import SEVERITIES, CloseUp, Finding, Segment
from year_profiler.records.profile import LEAST_HOLDERS

_MOST_SIGNALS, _MOST_COLUMNS, _MOST_VALUES = 16, 12, 3
_EDGE = timedelta(DAYS_AROUND)
"""The days around a finding's ends that are read one by one, to date it anew."""
_HELD = 0.85
"""The part of the excess that a segment must hold."""
_NORMAL = 0.15
"""The other rows may change by this part of the segment's change."""
_OTHERS = 0.1
"""The least part of the rows that lies outside a segment."""
_LEAST_ROWS = 10
_BETTER = 1.02
"""A column of more values must fit better by this factor to be preferred."""


def can_be_explained(signal: Signal) -> bool:
    """Whether it has days, rows before them to compare with, and evidence that a scan can count."""
    is_counted = (
        signal.evidence.test != "rows_by_day"
        and signal.variant not in ("hour", "flat")
        and signal.kind != "missing_year"
    )
    return (
        signal.evidence.days is not None
        and signal.run is not None
        and signal.run.start > 0
        and is_counted
        and not signal.excuse
    )


def _may_be_confined(signal: Signal) -> bool:
    """Whether it spares enough rows for `_segment` to find those of a segment apart from the others."""
    assert signal.run is not None
    return signal.evidence.test in SIZE_TESTS or abs(signal.run.level - signal.run.usual) <= 1 - _OTHERS * (1 - _NORMAL)


@dataclass(frozen=True)
class _Outputs:
    """The places of one signal's aggregates."""

    sums: int
    weights: int
    rows: int
    beyond: int | None = None


class Explainer:
    """Asks the warehouse once about some signals of a table."""

    def __init__(self, signals: Sequence[Signal], table: TableContext, tally: Tally, writer: EvidenceWriter) -> None:
        worst_first = sorted(
            signals, key=lambda s: (SEVERITIES.index(s.severity), s.first_day or date.min), reverse=True
        )
        self.signals, self._table, self._tally = worst_first[:_MOST_SIGNALS], table, tally
        shown = {target.name for target in tally.sound_targets() if "topValues" in target.metrics}
        columns = [column.profile for column in table.columns if may_be_segment(column) and column.name in shown]
        columns.sort(key=lambda each: (each.all_years and each.all_years.distinct_count) or 0)
        self._columns = columns[:_MOST_COLUMNS]
        self._scan = SegmentScan(tally, self._columns, [self._window(signal) for signal in self.signals])
        self._outputs = [self._ask(signal, writer) for signal in self.signals]

    @property
    def is_worthwhile(self) -> bool:
        """With no code column, or a fault in all rows, a scan can only count the rows that lie beyond a bound."""
        return any(
            s.evidence.test in ("above", "below")
            or (_may_be_confined(s) and any(c.name != s.column for c in self._columns))
            for s in self.signals
        )

    def statement(self) -> Node:
        return self._scan.statement()

    def _window(self, signal: Signal) -> Window:
        timeline, run = self._table.timeline, signal.run
        assert timeline and run and signal.first_day
        first = timeline.day(max(0, run.start - max(timeline.grid.baseline, min(run.length, timeline.grid.year // 2))))
        newest = timeline.day(timeline.length) - timedelta(1)
        edges = [
            (max(first, day - _EDGE), min(newest, day + _EDGE)) for day in (signal.first_day, signal.last_day) if day
        ]
        return Window(first, edges[-1][1] if signal.last_day else newest, edges)

    def _ask(self, signal: Signal, writer: EvidenceWriter) -> _Outputs:
        scan, dialect, evidence = self._scan, self._tally.plan.dialect, signal.evidence
        if evidence.test == "duplicate_rows":
            compared = (t for t in self._tally.sound_targets() if t.name not in evidence.values)
            row = dialect.fingerprint([(self._tally.value(target), target.column) for target in compared])
            rows = scan.output("COUNT", sql.literal(1))
            return _Outputs(scan.output("COUNT", row, is_distinct=True), rows, rows)
        column = self._table.profile.column(signal.column or "")
        test, bare = writer.test(evidence) or exp.Null(), sql.column(column.name)
        rows = scan.output("COUNT", sql.literal(1) if evidence.test == "null" else sql.when(sql.not_null(bare), 1))
        if evidence.test not in SIZE_TESTS:
            return _Outputs(scan.output("COUNT", sql.when(test, 1)), rows, rows)
        size = Operand(column, dialect, dialect.prepared(bare, column)).size
        beyond = scan.output("COUNT", sql.when(test, 1)) if evidence.test != "filled" else None
        return _Outputs(scan.output("SUM", size), scan.output("COUNT", size), rows, beyond)

    def explained(self, rows: Sequence[Row]) -> list[Signal]:
        """Give the signals again, in their order, each with what the answer says of it."""
        breakdowns = self._scan.read(rows)
        return [
            self._explain(*pair, breakdowns) if breakdowns else pair[0]
            for pair in zip(self.signals, self._outputs, strict=True)
        ]

    def _explain(self, signal: Signal, outputs: _Outputs, breakdowns: Sequence[Breakdown]) -> Signal:
        """Confine the signal to the segment in which the change is largest, if any holds it."""
        window, starts, fraction = self._window(signal), self._scan.starts, self._table.sample_fraction
        assert signal.first_day and signal.run
        after = (signal.last_day or window.last) + timedelta(1)
        first, start, stop = (bisect_left(starts, day) for day in (window.first, signal.first_day, after))
        broken = {s.column for s in self.signals if s.first_day and abs(s.first_day - signal.first_day) <= _EDGE}
        best: tuple[float, Breakdown, Array] | None = None
        for each in (each for each in breakdowns if each.column not in (signal.column, "")):
            sums, weights = _sums_and_weights(signal, outputs, each)
            fit = _segment(signal, sums, weights, slice(first, start), slice(start, stop), each)
            # A value that came with a fault in its own column is a second symptom, and no segment.
            is_symptom = fit and each.column in broken and not weights[fit[1], first:start].any()
            if fit and not is_symptom and (best is None or fit[0] > best[0] * _BETTER):
                best = fit[0], each, fit[1]
        if best is None:
            if outputs.beyond is None or fraction < 1:
                return signal
            return replace(signal, rows=round(breakdowns[0].numbers[:, start:stop, outputs.beyond].sum()), precision="")
        _, each, is_in = best
        sums, weights = (numbers[is_in].sum(0) for numbers in _sums_and_weights(signal, outputs, each))
        during, levels = self._dated_anew(signal, sums, weights, slice(first, start), slice(start, stop))
        if (levels[1] - levels[0]) / (signal.run.level - signal.run.usual) < 1 / 2 or not weights[during].any():
            return signal  # the segment was always so, and only its share of the rows has changed
        values = tuple(value for value, kept in zip(each.values, is_in, strict=True) if kept and value is not None)
        if window.last >= (self._table.profile.last_day or date.max) and not weights[during.stop :].any():
            signal = replace(signal, lasting=True)  # no later row of the segment shows that it is over
        total = each.numbers[is_in][:, during, outputs.rows].sum() / fraction
        days = self._whole_steps(starts[during.start], None if signal.lasting else starts[during.stop] - timedelta(1))
        segment = Segment(column=each.column, values=values)
        signal = replace(signal, close_up=self._close_up(signal, _sums_and_weights(signal, outputs, each), is_in))
        return within_segment(signal, self._table, segment, days, levels, total, is_exact=fraction == 1)

    def _close_up(self, signal: Signal, numbers: tuple[Array, Array], is_in: Array) -> CloseUp | None:
        """The segment against the other rows, over the days that were read one by one."""
        if self._table.timeline is None or self._table.timeline.is_monthly:
            return None
        first, last = self._window(signal).by_day[0]
        days = slice(bisect_left(self._scan.starts, first), bisect_left(self._scan.starts, last) + 1)
        lines = [[each[rows][:, days].sum(0) for each in numbers] for rows in (is_in, ~is_in)]
        return drawn(form_of(signal, self._table), "day", first, lines)

    def _dated_anew(
        self, signal: Signal, sums: Array, weights: Array, before: slice, during: slice
    ) -> tuple[slice, tuple[float, float]]:
        """A fault stands out more in its segment's rows alone. Give its steps there, and the levels before and in."""
        assert signal.first_day and signal.run
        starts = self._scan.starts
        end = bisect_left(starts, self._window(signal).last + timedelta(1))
        usual, level = (_level(sums, weights, part, signal.run.usual) for part in (before, during))
        # The running sum falls while rows are nearer the usual level, and rises while they are nearer the new one.
        steps = (sums - (usual + level) / 2 * weights) * math.copysign(1, level - usual)
        gain = np.concatenate(([0], np.cumsum(steps)))
        earliest, latest = (bisect_left(starts, signal.first_day + side * _EDGE) for side in (-1, 1))
        latest = max(during.start, min(latest, during.stop - 1))
        begin = latest - int(np.argmin(gain[earliest : latest + 1][::-1]))
        during = slice(begin, end if signal.lasting else begin + max(1, int(np.argmax(gain[begin : end + 1]))))
        return during, (_level(sums, weights, slice(before.start, begin), usual), _level(sums, weights, during, level))

    def _whole_steps(self, first: date, last: date | None) -> tuple[date, date | None]:
        timeline = self._table.timeline
        assert timeline is not None
        return timeline.days(timeline.step(first), timeline.step(last or first) + 1, last is None)


def _sums_and_weights(signal: Signal, outputs: _Outputs, breakdown: Breakdown) -> tuple[Array, Array]:
    sums, weights = breakdown.numbers[:, :, outputs.sums], breakdown.numbers[:, :, outputs.weights]
    return weights - sums if signal.evidence.test == "duplicate_rows" else sums, weights


def _level(sums: Array, weights: Array, part: slice, otherwise: float) -> float:
    return float(sums[part].sum() / weights[part].sum()) if weights[part].sum() else otherwise


def _segment(
    signal: Signal, sums: Array, weights: Array, before: slice, during: slice, breakdown: Breakdown
) -> tuple[float, Array] | None:
    """Give the change within a few values, and which they are, if they hold nearly all and the rest look normal."""
    assert signal.run is not None
    rows, rows_before = weights[:, during].sum(1), weights[:, before].sum(1)
    overall = _level(sums.sum(0), weights.sum(0), before, signal.run.usual)
    usual = np.where(rows_before >= _LEAST_ROWS, sums[:, before].sum(1) / np.maximum(rows_before, 1), overall)
    excess = (sums[:, during].sum(1) - usual * rows) * signal.run.direction
    changes = excess / np.maximum(rows, 1)
    lead = int(np.argmax(np.where(excess >= excess.max() / 2, changes, -np.inf)))
    is_in = (
        (changes >= changes[lead] * 0.6)
        & (excess >= excess[lead] / 20)
        & (weights.sum(1) >= LEAST_HOLDERS)
        & np.array([v is not None for v in breakdown.values])
    )
    if (
        not 0 < is_in.sum() <= _MOST_VALUES
        or rows[~is_in].sum() < max(_LEAST_ROWS, _OTHERS * rows.sum())
        or excess[is_in].sum() <= 0
    ):
        return None
    inside, outside = excess[is_in].sum() / rows[is_in].sum(), excess[~is_in].sum() / rows[~is_in].sum()
    # A mean drifts by itself, so there the others may add to the excess as long as each row adds little.
    is_held = excess[is_in].sum() >= _HELD * excess.sum()
    if signal.evidence.test in SIZE_TESTS:
        is_held = excess[is_in].sum() >= excess.sum() / 2 and rows_before[is_in].min() >= _LEAST_ROWS
        is_held = is_held and (is_in.sum() == 1 or rows[is_in].sum() <= rows.sum() / 2)
    is_held = is_held and inside >= abs(signal.run.level - signal.run.usual)
    return (float(inside), is_in) if is_held and outside <= _NORMAL * inside else None


def within_segment(
    signal: Signal,
    table: TableContext,
    segment: Segment,
    days: tuple[date, date | None],
    levels: tuple[float, float],
    total: float,
    is_exact: bool,
) -> Signal:
    """Confine a signal to a segment that has `total` rows in those days. `levels` are its usual and its present one."""
    column = next((each for each in table.columns if each.name == signal.column), None)
    evidence, (usual, level) = replace(signal.evidence, segment=segment, days=days), levels
    signal = replace(
        signal, first_day=days[0], last_day=days[1], total=round(total), precision="" if is_exact else "about "
    )
    signal = signal if signal.group_id else replace(signal, year=table.period.key_of(days[0]))
    if evidence.test in SIZE_TESTS and column:
        if column.profile.kind != "text":
            usual, level = math.exp(usual), math.exp(level)
            is_unit = (
                max(level / usual, usual / level) >= column.thresholds.scale_ratio and column.profile.role == "measure"
            )
            signal = replace(signal, kind="scale_change") if is_unit else signal
        signal = replace(signal, evidence=replace(evidence, test="filled", values=()), rows=round(total))
    else:
        signal = replace(signal, evidence=evidence, rows=round(level * total))
    signal = replace(
        signal,
        seen=level or signal.seen,
        expected=usual if evidence.test not in SIZE_TESTS else usual or signal.expected,
    )
    severity = (
        signal.severity if signal.excuse else max(signal.severity, severity_of(signal, table), key=SEVERITIES.index)
    )
    return replace(signal, severity=severity)


def as_explained_before(signal: Signal, earlier: Finding, table: TableContext) -> Signal:
    """Give an ongoing signal the segment and first day that an earlier run paid for. Its rows are then estimates."""
    segment, timeline = earlier.segment, table.timeline
    columns = (column for column in table.columns if may_be_segment(column))
    codes = next((column for column in columns if segment and column.name == segment.column), None)
    if not (segment and codes and timeline and earlier.first_day) or earlier.seen is None or earlier.expected is None:
        return signal
    last = earlier.last_day if earlier.last_day and not signal.lasting else signal.last_day
    steps = slice(max(0, timeline.step(earlier.first_day)), timeline.step(last) + 1 if last else None)
    is_size = signal.evidence.test in SIZE_TESTS
    total = _segment_rows(codes, segment, steps) or signal.rows / (1 if is_size else earlier.seen or 1)
    signal = replace(signal, close_up=earlier.focus.close_up)
    is_logarithm = is_size and table.profile.column(signal.column or "").kind != "text"
    levels = (math.log(earlier.expected), math.log(earlier.seen)) if is_logarithm else (earlier.expected, earlier.seen)
    return within_segment(
        signal, table, segment, (earlier.first_day, last), levels, total / table.sample_fraction, is_exact=False
    )


def _segment_rows(column: ColumnContext, segment: Segment, steps: slice) -> float:
    days = column.days
    if not days or not days.labels:
        return 0
    return float(days.among(segment.values)[steps].sum() / max(days.listed[steps].sum(), 1) * days.values[steps].sum())
