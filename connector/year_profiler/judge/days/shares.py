"""The rules by day on values that are missing, made up, of the other sign or out of order."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from year_profiler import metrics
from year_profiler.judge import wording
from year_profiler.judge.context import ColumnContext, Context
from year_profiler.judge.days.segments import segment_effect
from year_profiler.judge.days.signals import day_signal, share_wording
from year_profiler.judge.detect.day_series import Series
from year_profiler.judge.detect.incidents import Incident, find_incidents
from year_profiler.judge.detect.shares import GROSS_SHARE
from year_profiler.judge.rule import DISTRIBUTION_KINDS, EVERY_KIND, rule
from year_profiler.judge.signal import Signal
from year_profiler.metrics.operand import STAND_IN_DAYS, STAND_IN_NUMBERS, STAND_IN_TEXTS
from year_profiler.records.base import Value
from year_profiler.records.evidence import Evidence
from year_profiler.records.findings import FindingKind
from year_profiler.records.source import DATES, NUMBERS

_SMALLEST_SEGMENT = 0.04
WHOLLY = 0.9
NUMBERED = ("measure", "key", "rising_id")
"""The roles in which a number's size and sign mean something."""
_ONE_SIGN = 0.1
_IN_ORDER = 0.01
_SIGNS = (Evidence("negative"), Evidence("positive"))


def high_runs(context: Context, series: Series | None, least: float) -> Iterator[Incident]:
    """Find the runs in which a share rises by `least`, in all rows or within one segment."""
    if series is None or series.sums.sum() < _SMALLEST_SEGMENT * context.thresholds.min_rows:
        return
    smallest = min(least, _SMALLEST_SEGMENT * context.strictness)
    for run in find_incidents(series, smallest, context.thresholds.min_rows, 1, context.strictness, WHOLLY):
        if run.level - run.usual >= least or segment_effect(context, series, run, max(least, GROSS_SHARE)):
            yield run


def series_of(column: ColumnContext, evidence: Evidence) -> Series | None:
    return column.days.series(evidence) if column.days else None


def _signals(
    kind: FindingKind, column: ColumnContext, evidence: Evidence, least: float, metric: str, claim: str
) -> Iterator[Signal]:
    series = series_of(column, evidence)
    word = share_wording(column, f"{column.name} {claim} in", "rows" if evidence.test == "null" else "values")
    for run in high_runs(column, series, least):
        assert series is not None
        yield day_signal(kind, column, run, series, evidence, metric, word)


@rule("null_spike", also=["stops_filled", "starts_filled"], explains=DISTRIBUTION_KINDS)
def nulls(column: ColumnContext) -> Iterator[Signal]:
    """Find days on which a column is null far more often than before."""
    least = column.thresholds.missing_share
    yield from _signals("null_spike", column, Evidence("null"), least, "nullProportion", "is null")
    # In a longer history, the rule by year tells of a column's birth.
    series = series_of(column, Evidence("null")) if len(column.years) < 3 else None
    for run in find_incidents(series, WHOLLY, column.thresholds.min_rows, -1) if series else ():
        if series and series.level(0, run.start) >= WHOLLY:
            word = share_wording(column, f"{column.name} was empty at first, and is null in", "rows")
            empty = day_signal("starts_filled", column, run, series, Evidence("null"), "nullProportion", word)
            yield replace(empty, severity="info")


@rule("blank_spike", needs=[metrics.BLANK_COUNT], explains=EVERY_KIND)
def blanks(column: ColumnContext) -> Iterator[Signal]:
    yield from _signals(
        "blank_spike", column, Evidence("blank"), column.thresholds.missing_share, "blankCount", "is blank"
    )


@rule("placeholder", applies=lambda column: not column.gives_the_year, needs=[metrics.TOP_VALUES], explains=EVERY_KIND)
def stand_ins(column: ColumnContext) -> Iterator[Signal]:
    """Find days with values such as -999, 1900-01-01 and N/A, where those are otherwise next to absent."""
    least = column.thresholds.placeholder_share
    for signal in _signals("placeholder", column, Evidence("stand_in"), least, "topValues", "is a stand-in"):
        value = _stand_in_of(column, signal)
        if signal.expected <= least / 5 or signal.seen - signal.expected >= column.thresholds.missing_share:
            claim = f"{column.name} is {'a stand-in for no value' if value is None else wording.quoted(value)} in"
            evidence = replace(signal.evidence, values=() if value is None else (value,))
            yield replace(signal, evidence=evidence, word=share_wording(column, claim))


def _stand_in_of(column: ColumnContext, signal: Signal) -> Value | None:
    """Name the stand-in by the days' extremes, or else by the years' frequent values."""
    assert column.days is not None and signal.run is not None
    extremes = (column.days.measured.metrics.get(name) for name in ("min", "max"))
    seen = [
        v for each in extremes if each for v in column.days.timeline.between(each, signal.run.start, signal.run.stop)[1]
    ]
    seen += [
        entry.value for year in column.profile.years if year.year in signal.years for entry in year.top_values or ()
    ]
    known: Sequence[Value] = STAND_IN_NUMBERS if column.profile.kind in NUMBERS else STAND_IN_TEXTS
    if column.profile.kind in DATES:
        known, seen = list(map(str, STAND_IN_DAYS)), [str(value)[:10] for value in seen]
    return max((value for value in known if value in seen), key=seen.count, default=None)


@rule(
    "placeholder",
    applies=lambda c: c.profile.role in ("measure", "key"),
    needs=[metrics.ZERO_COUNT],
    explains=EVERY_KIND,
)
def zeros(column: ColumnContext) -> Iterator[Signal]:
    """Find days on which zero takes over a number, or comes where nulls go."""
    evidence, least = Evidence("zero"), column.thresholds
    for signal in _signals("placeholder", column, evidence, least.placeholder_share, "zeroCount", "is 0"):
        run, null_share = signal.run, series_of(column, Evidence("null"))
        assert run and null_share and column.days
        fall = null_share.usual(run.start, null_share.grid.baseline) - null_share.level(run.start, run.stop)
        rise, series = run.level - run.usual, column.days.series(evidence)
        if fall >= rise / 2:
            yield replace(signal, word=share_wording(column, f"{column.name} is 0 in place of null, in"))
            continue
        takes_over = rise >= least.value_share or (series and segment_effect(column, series, run))
        if run.usual <= (_ONE_SIGN if takes_over else rise / 50):
            yield signal


@rule("level_shift", applies=lambda c: c.profile.role in NUMBERED, needs=[metrics.NEGATIVE_COUNT], explains=EVERY_KIND)
def signs(column: ColumnContext) -> Iterator[Signal]:
    """Find days with the other sign, unless that is only the minus of a stand-in such as -999."""
    stand_in = series_of(column, Evidence("stand_in"))
    for sign, other in (_SIGNS, _SIGNS[::-1]):
        least, former = column.thresholds.value_share, series_of(column, other)
        for signal in _signals("level_shift", column, sign, least, "mean", f"is {sign.test}"):
            assert signal.run is not None
            made_up = stand_in.level(signal.run.start, signal.run.stop) if stand_in else 0
            # Values that were zero before have changed no sign.
            had_other = former is None or former.usual(signal.run.start, former.grid.baseline) >= signal.seen / 4
            if signal.expected <= _ONE_SIGN and made_up < signal.seen / 2 and had_other:
                yield replace(signal, variant="sign")


@rule(
    "out_of_order", applies=lambda column: column.profile.kind in DATES, needs=[metrics.MIN], explains=["out_of_order"]
)
def out_of_order(column: ColumnContext) -> Iterator[Signal]:
    """Find days on which a date that always follows another comes before it, or the other way round."""
    for name, other in column.days.measured.compared_with.items() if column.days else ():
        evidence = Evidence("before" if name.startswith("before") else "after", values=(other,))
        claim, least = f"is {evidence.test} {other}", column.thresholds.placeholder_share
        for signal in _signals("out_of_order", column, evidence, least, "min", claim):
            series, run = series_of(column, evidence), signal.run
            assert series and run
            was_in_order = series.level(run.start - series.grid.year, run.start) <= _IN_ORDER
            if was_in_order and _moves_with_rows(column, signal):
                yield signal


def _moves_with_rows(column: ColumnContext, signal: Signal) -> bool:
    """A fixed date, such as the end of a programme, is passed by the rows' own dates one day."""
    latest = [str(year.max)[:4] for year in column.profile.years if year.year < (signal.year or 0)][-3:]
    return len(latest) < 3 or len(set(latest)) > 1
