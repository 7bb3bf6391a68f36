"""Whether a finding has got worse. A fault that only goes on hasn't, however many rows it gains."""

from datetime import date

from year_profiler.metrics import METRICS
from year_profiler.records.findings import SEVERITIES, Finding
from year_profiler.records.notices import Harm

_WORSE = 1.5
_LEAST_PAUSE_DAYS = 3
"""A fault in few rows may seem to end and to come back from one day to the next."""
_LEVELS = {metric.key for metric in METRICS if metric.form in ("level", "exact")}
_GROWING = ("stale", "implausible_date", "history_changed")
"""Their numbers are counts of days or rows, which grow while the fault stays the same."""


def harm_of(finding: Finding, newest: date | None) -> Harm:
    """`newest` is the table's last day with rows."""
    size = _size(finding)
    harm = Harm(
        severity=finding.severity,
        size=size and float(f"{size:.3g}"),
        columns=len(finding.columns),
        segment_values=len(finding.segment.values) or None if finding.segment else None,
        rows=finding.rows_affected if finding.kind == "history_changed" else None,
    )
    return followed(harm, finding, newest)


def followed(then: Harm, finding: Finding, newest: date | None) -> Harm:
    """Note that it has ended, which is no news itself."""
    has_ended = finding.last_day and newest and (newest - finding.last_day).days >= _LEAST_PAUSE_DAYS
    return (
        then.replace(last_day=finding.last_day, rows=finding.rows_affected) if has_ended and not then.last_day else then
    )


def has_come_back(finding: Finding, then: Harm) -> bool:
    goes_further = then.last_day is not None and (finding.last_day or date.max) > then.last_day
    return goes_further and (finding.rows_affected or 0) > (then.rows or 0)


def is_worse(finding: Finding, then: Harm) -> bool:
    now = harm_of(finding, None)
    has_left_segment = finding.segment is None and not finding.focus.awaits_segment and finding.last_day is None
    return (
        SEVERITIES.index(now.severity) > SEVERITIES.index(then.severity)
        or has_come_back(finding, then)
        or now.columns > then.columns
        or (then.segment_values is not None and (has_left_segment or (now.segment_values or 0) > then.segment_values))
        or (then.rows is not None and (finding.rows_affected or 0) > _WORSE * then.rows)
        or (_is_of_the_same_rows(now, then) and bool(then.size) and (now.size or 0) > _WORSE * (then.size or 0))
    )


def _is_of_the_same_rows(now: Harm, then: Harm) -> bool:
    """A share rises merely because it is now taken within a segment."""
    return then.segment_values is not None or now.segment_values is None


def _size(finding: Finding) -> float | None:
    seen, expected = finding.seen, finding.expected
    if seen is None or finding.kind in _GROWING:
        return None
    if finding.metric in _LEVELS:
        return max(seen / expected, expected / seen) - 1 if expected and seen / expected > 0 else None
    return abs(seen / expected - 1) if finding.metric == "rowCount" and expected else abs(seen - (expected or 0))
