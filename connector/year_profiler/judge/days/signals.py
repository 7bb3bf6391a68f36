"""Turning a run of days into a signal: its days, its numbers, its severity and its sentence.

Severity depends on age. A fault is critical if it goes on or ended in the last 90 days, and is a change of unit or
concerns half of the rows of its days and segment. It becomes info once it has been over for 90 days and for 12
times its own length, so an episode of a month is news for a year. Copies go on inflating their year's totals, so
many of them are critical at any age.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import numpy as np

from year_profiler.judge import wording
from year_profiler.judge.context import ColumnContext, Context
from year_profiler.judge.detect.day_series import Series
from year_profiler.judge.detect.incidents import Incident
from year_profiler.judge.detect.shares import GROSS_SHARE
from year_profiler.judge.signal import Signal, Wording
from year_profiler.records.base import Value
from year_profiler.records.evidence import Evidence
from year_profiler.records.findings import FindingKind, Severity

RECENT_DAYS = 90
_NEWS_PER_DAY = 12
"""An episode of a month is news for a year."""
_OLD_DAYS = 10 * 365
SIZE_TESTS = ("filled", "above", "below")


def placed(signal: Signal, context: Context, run: Incident, series: Series) -> Signal:
    """Give a signal the days of `run`, and count its rows in them."""
    table = context.table
    assert table.timeline is not None
    first, last = table.timeline.days(run.start, run.stop, run.lasting)
    years = (table.period.key_of(first), table.period.key_of(table.timeline.day(run.stop - 1)))
    hits, weight = series.total(run.start, run.stop)
    column = context.days if isinstance(context, ColumnContext) and signal.evidence.test != "null" else None
    total = float((column.values if column else table.timeline.rows)[run.start : run.stop].sum())
    share = hits / max(weight, 1e-9)
    rows = {"share": share * total, "rate": abs(run.usual * weight - hits), "mean": total}[series.model]
    is_exact = table.sample_fraction == 1 and (series.model != "share" or weight == total)
    return replace(
        signal,
        year=years[0],
        through_year=years[1],
        evidence=replace(signal.evidence, spans=(years,), days=(first, last)),
        seen=share if series.model == "share" else signal.seen,
        rows=round(rows / table.sample_fraction),
        total=round(total / table.sample_fraction),
        precision="" if is_exact else "about ",
        lasting=run.lasting,
        first_day=first,
        last_day=last,
        run=run,
        series=series,
    )


def day_signal(
    kind: FindingKind, context: Context, run: Incident, series: Series, evidence: Evidence, metric: str, word: Wording
) -> Signal:
    evidence = replace(evidence, column=context.name) if isinstance(context, ColumnContext) else evidence
    return placed(Signal(kind, None, None, evidence, metric, run.level, run.usual, 0, word), context, run, series)


def is_history(signal: Signal, today: date) -> bool:
    """Whether it is a short episode long ago. The longer it lasted, the longer it stays news."""
    if signal.first_day is None or signal.last_day is None:
        return False
    return (today - signal.last_day).days > max(
        RECENT_DAYS, _NEWS_PER_DAY * ((signal.last_day - signal.first_day).days + 1)
    )


def is_gross(signal: Signal) -> bool:
    """Whether it is a change of unit, or concerns half of the rows that it is confined to."""
    if signal.kind in ("row_drop", "row_surge"):
        return signal.seen <= GROSS_SHARE * signal.expected
    if signal.evidence.test in SIZE_TESTS:
        return signal.kind in ("scale_change", "format_change")
    return signal.seen - signal.expected >= GROSS_SHARE * (0.5 if signal.kind == "duplicate_rows" else 1)


def _is_old_and_partial(signal: Signal, today: date) -> bool:
    """Whether it concerns the smaller part of the rows, and is so long past that no owner would go back to it."""
    is_feed = signal.kind == "row_drop" and signal.evidence.segment is not None
    end = signal.last_day or (signal.first_day if is_feed else None)
    if end is None:
        return False
    if signal.evidence.test in ("above", "below"):  # with no segment to it, this may be a tail that grew for a time
        return (today - end).days > 365
    return (today - end).days > _OLD_DAYS and (is_feed or not is_gross(signal))


def severity_of(signal: Signal, context: Context) -> Severity:
    """Give the severity of what a rule by day has found."""
    table = context.table
    if signal.kind == "duplicate_rows":  # copies go on inflating their year's totals, however old they are
        rows = sum(year.row_count for year in table.years if year.year in signal.years)
        if is_gross(signal) and signal.rows >= table.thresholds.duplicate_share * rows:
            return "critical"
    if is_history(signal, table.today) or _is_old_and_partial(signal, table.today):
        return "info"
    is_recent = signal.last_day is None or (table.today - signal.last_day).days <= RECENT_DAYS
    is_loss = signal.kind not in ("values_changed", "format_change", "frozen", "out_of_order")
    is_old_feed = signal.kind == "row_drop" and (table.today - (signal.first_day or table.today)).days > 365
    return "critical" if is_recent and is_loss and is_gross(signal) and not is_old_feed else "warning"


def share_wording(context: Context, claim: str, noun: str = "values") -> Wording:
    """`claim` opens the sentence, as in "amount is null in"."""

    def word(signal: Signal) -> str:
        share, usual = wording.percent(signal.seen), wording.percent(signal.expected)
        return f"{claim} {share} of {noun} {signal.during(context)} ({signal.counted}), against {usual} before"

    return word


def new_values_wording(column: ColumnContext, values: Sequence[Value], *, is_shape: bool) -> Wording:
    news = "another format, the shape" if is_shape else "other values,"
    return share_wording(column, f"{column.name} has {news} {wording.listed(list(map(wording.quoted, values)), 2)}, in")


def size_wording(column: ColumnContext) -> Wording:
    """For a signal whose `seen` and `expected` are typical values, or mean lengths."""

    def word(signal: Signal) -> str:
        times, verb = abs(signal.seen / signal.expected), "has been" if signal.lasting else "was"
        size = how_far_off(times, is_length=column.profile.kind == "text")
        typical = f"typically {wording.amount(signal.seen)}, against {wording.amount(signal.expected)} before"
        if signal.evidence.test in ("above", "below"):
            bound = f"{'over' if times > 1 else 'under'} {wording.amount(float(signal.evidence.values[0]))}"
            size = f"{bound}{' characters long' * (column.profile.kind == 'text')} in some rows"
        return f"{column.name} {verb} {size} {signal.during(column)} ({signal.counted}): {typical}"

    return word


def how_far_off(times: float, *, is_length: bool = False) -> str:
    more, less = ("long", "short") if is_length else ("large", "small")
    return f"about {_rounded(max(times, 1 / times))} times too {more if times > 1 else less}"


def _rounded(factor: float) -> str:
    """A change of unit is by a power of ten, and prices have moved a little meanwhile."""
    power = 10.0 ** round(math.log10(factor))
    return wording.amount(power if power > 1 and abs(math.log(factor / power)) < 0.25 else float(f"{factor:.2g}"))


def rows_wording(context: Context) -> Wording:
    def word(signal: Signal) -> str:
        verbs = ("There has been", "There was") if round(signal.seen) == 1 else ("There have been", "There were")
        verb = verbs[0] if signal.lasting else verbs[1]
        rows = wording.rows(round(signal.seen)) if signal.seen else "no rows"
        return f"{verb} {rows} {signal.during(context)}, against about {signal.expected:,.0f} expected"

    return word


def with_row_counts(signal: Signal, context: Context, series: Series) -> Signal:
    assert signal.run is not None
    rows, weight = series.total(signal.run.start, signal.run.stop)
    evidence = replace(signal.evidence, test="rows_by_day", values=())
    return replace(
        signal, evidence=evidence, seen=rows, expected=round(signal.run.usual * weight), word=rows_wording(context)
    )


def with_typical_sizes(signal: Signal, column: ColumnContext, shift: float | None = None) -> Signal:
    """Give the typical size before, and that of the rows which moved by `shift` on the scale of the series."""
    assert signal.run is not None
    ends = signal.run.usual, signal.run.level if shift is None else signal.run.usual + shift
    usual, seen = (
        max(end, 0.1) if column.profile.kind == "text" else math.exp(np.clip(end, -300, 300)) for end in ends
    )
    return replace(
        signal, seen=seen, expected=usual, word=size_wording(column), variant="up" if seen > usual else "down"
    )
