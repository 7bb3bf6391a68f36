"""From signals to findings, and their life from run to run."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from year_profiler.judge import wording
from year_profiler.judge.views import Signal
from year_profiler.records.base import digest
from year_profiler.records.evidence import Evidence
from year_profiler.records.findings import SEVERITIES, Acceptance, Finding
from year_profiler.records.snapshot import Snapshot

MOVED = 0.25
"""An accepted finding speaks again once its number has moved by this part of its distance from the expected."""


@dataclass(frozen=True)
class Standing:
    open: tuple[Finding, ...]
    accepted: tuple[Finding, ...]
    gone: tuple[Finding, ...]
    accepted_at: dict[str, float | None]


def to_finding(
    signals: Sequence[Signal], table: str, first_names: Mapping[str, str], query: Callable[[Sequence[Evidence]], str]
) -> Finding:
    """The sentence is that of the worst column."""
    lead = max(signals, key=lambda signal: (SEVERITIES.index(signal.severity), signal.rows))
    columns = tuple(dict.fromkeys(signal.column for signal in signals if signal.column is not None))
    others = [name for name in columns if name != lead.column]
    too = f"; the same goes for {wording.listed(others)}" if others else ""
    names = sorted(first_names.get(name, name) for name in columns)
    cause = lead.cause if lead.kind == "history_changed" else ""
    return Finding(
        id=digest(table, lead.kind, lead.year, cause, *names),
        kind=lead.kind,
        severity=lead.severity,
        columns=columns,
        year=lead.year,
        through_year=max((signal.through_year for signal in signals if signal.through_year is not None), default=None),
        lasting=lead.lasting,
        message=f"{lead.sentence}{too}.",
        sql=query([lead.evidence, *(signal.evidence for signal in signals if signal is not lead)]),
        metric=lead.metric,
        seen=float(f"{lead.seen:.12g}"),
        expected=float(f"{lead.expected:.12g}"),
        rows_affected=lead.rows,
    )


def standing(
    findings: Sequence[Finding], earlier: Snapshot | None, acceptances: Sequence[Acceptance], today: date
) -> Standing:
    """Marks each finding new, ongoing or accepted, ranks the open ones, and lists those that are gone."""
    known = {finding.id: finding for finding in earlier.findings} if earlier else {}
    accepted = {acceptance.id: acceptance for acceptance in acceptances}
    accepted_at = {key: seen for key, seen in (earlier.accepted_at if earlier else {}).items() if key in accepted}
    marked = []
    for finding in findings:
        before = known.get(finding.id)
        finding = finding.replace(
            status="ongoing" if before and before.status != "accepted" else "new",
            first_seen=before.first_seen if before else today,
            after_first_run=before.after_first_run if before else earlier is not None,
            note=None,
        )
        if acceptance := accepted.get(finding.id):
            # The person saw the last run's number, which this run's may already have left behind.
            then = accepted_at.setdefault(finding.id, (before or finding).seen)
            if not has_moved(finding, then if acceptance.seen is None else acceptance.seen):
                finding = finding.replace(status="accepted", note=acceptance.note, rank=0)
        marked.append(finding)
    still_open = sorted((finding for finding in marked if finding.status != "accepted"), key=_urgency)
    present = {finding.id for finding in marked}
    return Standing(
        open=tuple(finding.replace(rank=rank) for rank, finding in enumerate(still_open, start=1)),
        accepted=tuple(finding for finding in marked if finding.status == "accepted"),
        gone=tuple(f.replace(status="gone") for f in known.values() if f.id not in present and f.status != "accepted"),
        accepted_at=accepted_at,
    )


def has_moved(finding: Finding, then: float | None) -> bool:
    if finding.seen is None or then is None:
        return False
    return abs(finding.seen - then) > MOVED * abs(then - (finding.expected or 0))


def _urgency(finding: Finding) -> tuple[float, ...]:
    """By severity, then by how recently it began, then by its rows."""
    began = math.inf if finding.year is None else min(finding.year, (finding.first_seen or date.max).year)
    return -SEVERITIES.index(finding.severity), -began, -(finding.rows_affected or 0)
