"""Taking out of a snapshot what its findings and errors quote, and putting it back.

No kind of finding is trusted to be free of values: each one loses its sentence, its query and its segment's values.
"""

import math
from collections.abc import Iterable, Mapping

from year_profiler.judge import wording
from year_profiler.metrics import METRICS
from year_profiler.periods import Period
from year_profiler.records.base import Record, Value, digest
from year_profiler.records.findings import Acceptance, Finding, Segment
from year_profiler.records.profile import Skip
from year_profiler.records.snapshot import AcceptedAs, Snapshot

_OF_VALUES = {metric.key for metric in METRICS if metric.reveals_value}
_STEPS_IN_A_DOUBLING = 32
_NO_DETAIL = "The database refused to read it."


class Quote(Record):
    """The parts of a finding that may hold a cell's value. Of a database's error, it is only the message."""

    message: str
    sql: str = ""
    segment: Segment | None = None
    awaits_segment: bool = False
    values: tuple[Value, ...] = ()
    seen: float | None = None
    expected: float | None = None
    seen_by_year: float | None = None


def quoting_in(snapshot: Snapshot) -> dict[str, Finding | Skip]:
    """Each under a key that holds no value, and that changes with its extent and with what may be measured."""
    findings = (each for each in snapshot.findings if each.kind != "schema_change")
    errors = (each for each in snapshot.profile.skips if each.reason == "query_failed")
    quoting: list[Finding | Skip] = [*findings, *errors]
    return {_key(each, snapshot): each for each in quoting}


def quote_of(about: Finding | Skip) -> Quote:
    if isinstance(about, Skip):
        return Quote(message=about.detail)
    parts = dict(about) | dict(about.focus)
    return Quote(**{name: parts[name] for name in Quote.model_fields})


def without_quotes(snapshot: Snapshot) -> Snapshot:
    """Its findings stay true, in plainer words and with no query."""
    period, sized = Period.of(snapshot.profile), of_sizes(snapshot.findings)
    plain = {key: _plain(about, period) for key, about in quoting_in(snapshot).items()}
    return with_quotes(snapshot, plain).replace(
        origin=snapshot.origin.replace(rows_sql=""),  # A filter or a query may name values.
        accepted_as={key: _roughly(then) if key in sized else then for key, then in snapshot.accepted_as.items()},
    )


def with_quotes(snapshot: Snapshot, quotes: Mapping[str, Quote], stated: Iterable[Acceptance] = ()) -> Snapshot:
    """With those of its quotes that are given, and with the exact numbers of the acceptances in the settings."""

    def quote_for(about: Finding | Skip) -> Quote:
        return quotes.get(_key(about, snapshot)) or quote_of(about)

    skips = tuple(each.replace(detail=quote_for(each).message) for each in snapshot.profile.skips)
    exact = {each.replace(seen=rough(each.seen)): each for each in stated}
    return snapshot.replace(
        findings=tuple(_quoting(each, quote_for(each)) for each in snapshot.findings),
        profile=snapshot.profile.replace(skips=skips),
        accepted_as={
            key: then.replace(acceptance=exact.get(then.acceptance, then.acceptance))
            for key, then in snapshot.accepted_as.items()
        },
    )


def of_sizes(findings: Iterable[Finding]) -> set[str]:
    """The ids of those whose number may be a cell's value, as a median is. A sum may be restated by under 1%."""
    return {finding.id for finding in findings if finding.metric in _OF_VALUES - {"sum"}}


def rough(size: float | None) -> float | None:
    """Within about 1%, which is enough to tell whether an accepted fault has grown."""
    if not size:
        return size
    step = math.floor(math.log2(abs(size)) * _STEPS_IN_A_DOUBLING) + 0.5
    return float(f"{math.copysign(2 ** (step / _STEPS_IN_A_DOUBLING), size):.9g}")


def _roughly(then: AcceptedAs) -> AcceptedAs:
    acceptance = then.acceptance.replace(seen=rough(then.acceptance.seen))
    return then.replace(acceptance=acceptance, seen=rough(then.seen), seen_by_year=rough(then.seen_by_year))


def _key(about: Finding | Skip, snapshot: Snapshot) -> str:
    if isinstance(about, Skip):
        return digest(snapshot.metrics_digest, about.column, about.reason)
    extent = (about.columns, about.year, about.through_year, about.first_day, about.last_day, about.rows_affected)
    return digest(snapshot.metrics_digest, about.id, about.kind, *extent)


def _quoting(finding: Finding, quote: Quote) -> Finding:
    focus = finding.focus.replace(**{name: part for name, part in quote if name not in Finding.model_fields})
    return finding.replace(**{name: part for name, part in quote if name in Finding.model_fields}, focus=focus)


def _plain(about: Finding | Skip, period: Period) -> Quote:
    if isinstance(about, Skip):
        return Quote(message=_NO_DETAIL)
    plain = Quote(
        message=_plain_sentence(about, period),
        segment=_without_values(about.segment),
        awaits_segment=about.focus.awaits_segment or about.segment is not None,
    )
    numbers = {"seen": about.seen, "expected": about.expected, "seen_by_year": about.focus.seen_by_year}
    return plain if about.metric in _OF_VALUES else plain.replace(**numbers)


def _without_values(segment: Segment | None) -> Segment | None:
    return segment and segment.replace(values=(), within=segment.within and segment.within.replace(values=()))


def _plain_sentence(finding: Finding, period: Period) -> str:
    parts = [wording.listed(finding.columns) or "The table", f"has a finding of the kind {finding.kind}"]
    if finding.first_day:
        parts.append(wording.days(finding.first_day, finding.last_day))
    elif years := finding.years:
        parts.append(f"in {wording.years(years, period)}")
    if finding.rows_affected:
        parts.append(f"(about {wording.rows(finding.rows_affected)})")
    return f"{' '.join(parts)}."
