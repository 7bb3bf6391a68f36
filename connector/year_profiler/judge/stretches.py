"""The signal for years in which a share that should be low is high. Several rules end in it."""

from dataclasses import replace

from year_profiler.judge import wording
from year_profiler.judge.series import Stretch
from year_profiler.judge.views import Signal
from year_profiler.records.evidence import Evidence
from year_profiler.records.findings import FindingKind

CRITICAL_SHARE = 0.5


def stretch_signal(kind: FindingKind, stretch: Stretch, claim: str, evidence: Evidence, metric: str) -> Signal:
    """`claim` is the start of the sentence, such as "amount is null in", which the share then follows."""
    first, last = stretch.span[0].year, stretch.span[-1].year
    seen, usual = wording.percent(stretch.seen), wording.percent(stretch.usual)
    period = f"{wording.when(first, last, lasting=stretch.is_lasting)} ({wording.rows(stretch.count)})"
    signal = Signal(
        kind=kind,
        severity="critical" if stretch.seen - stretch.usual >= CRITICAL_SHARE else "warning",
        year=first,
        through_year=last,
        sentence=f"{claim} {seen} of rows {period}, against {usual} {'before' if stretch.is_lasting else 'usually'}",
        evidence=replace(evidence, spans=((first, last),)),
        metric=metric,
        seen=stretch.seen,
        expected=stretch.usual,
        rows=stretch.count,
        column=evidence.column,
        lasting=stretch.is_lasting,
    )
    if stretch.ended_in is None:
        return signal
    sentence = f"{claim} {seen} of rows {period}, which fell to {usual} from {stretch.ended_in}"
    year = stretch.ended_in
    return replace(signal, severity="info", year=year, through_year=year, sentence=sentence, cause="ended")
