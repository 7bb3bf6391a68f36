"""Saying that a sensitive number has changed its size, without saying any size."""

from dataclasses import replace

from year_profiler import metrics
from year_profiler.judge.context import TableContext
from year_profiler.judge.days.signals import SIZE_TESTS, how_far_off
from year_profiler.judge.signal import Signal
from year_profiler.records.source import NUMBERS


def tells_sizes(signal: Signal, table: TableContext) -> bool:
    """Whether its numbers are typical values of a sensitive column."""
    if signal.column is None or signal.kind not in ("scale_change", "level_shift"):
        return False
    column = table.profile.column(signal.column)
    return column.sensitive and column.kind in NUMBERS and signal.evidence.test in SIZE_TESTS


def in_ratios(signal: Signal, table: TableContext) -> Signal:
    """Give every number as a multiple of the usual size."""
    usual, evidence = abs(signal.expected), signal.evidence
    ratio = float(f"{abs(signal.seen) / usual:.3g}")
    is_partial = evidence.test != "filled"
    if is_partial:
        evidence = replace(evidence, values=(float(f"{float(evidence.values[0]) / usual:.2g}"),), is_relative=True)

    def word(worded: Signal) -> str:
        verb, some = "has been" if worded.lasting else "was", " in some rows" * is_partial
        return f"{worded.column} {verb} {how_far_off(ratio)}{some} {worded.during(table)} ({worded.counted})"

    metric = metrics.RELATIVE_SIZE.key
    return replace(signal, evidence=evidence, metric=metric, seen=ratio, expected=1, seen_by_year=None, word=word)
