"""Telling one fault once, where a check and a column's own series both show it."""

from collections.abc import Sequence

from year_profiler.judge.breaks import breaks
from year_profiler.judge.context import TableContext
from year_profiler.judge.echoes import are_at_one_time
from year_profiler.judge.severity import severity_of
from year_profiler.judge.signal import Suspect
from year_profiler.records.expectations import Check
from year_profiler.records.findings import Finding

_NULLS = ("null_spike", "stops_filled", "starts_filled")
_MECHANISMS = (*_NULLS, "blank_spike", "placeholder", "frozen", "scale_change")
"""They say how values broke, which is more than that a check fails."""
_MILD = ("level_shift", "values_changed", "format_change")
_PRECEDENCE = ("rule", "type", "references", "balance", "formula", "total", "one_current", "order", "filled_when")


def without_echoes_of_checks(suspects: Sequence[Suspect], table: TableContext) -> list[Suspect]:
    """A steward's own rule always speaks, and so does a suspect that stands for a known finding."""
    alarms = [
        e
        for e in suspects
        if e.needs not in ("segment", "days") and severity_of(e, table.of(e.column)) not in (None, "info")
    ]
    places = {id(each): place for place, each in enumerate(suspects)}

    def is_echo(suspect: Suspect) -> bool:
        check = suspect.evidence.check
        if (suspect.known and suspect.known.kind == suspect.kind) or (check and check.is_stated):
            return False
        causes = alarms if suspect.kind not in _NULLS and not (check and check.kind == "filled_when") else suspects
        near = (each for each in causes if each is not suspect and are_at_one_time(each, suspect))
        return any(_follows(suspect, each, places[id(each)] < places[id(suspect)], table) for each in near)

    mixed = {id(each) for each in suspects if _is_by_its_code(each, table)}
    suspects = [each for each in suspects if id(each) not in mixed]
    return [each for each in suspects if not is_echo(each)]


def _follows(suspect: Suspect, cause: Suspect, is_earlier: bool, table: TableContext) -> bool:
    own, other = suspect.evidence.check, cause.evidence.check
    if own and other:
        ranks = [(-1 if each.is_stated else _PRECEDENCE.index(each.kind)) for each in (other, own)]
        is_shared = bool(set(own.columns) & set(other.columns) - {table.profile.year_column})
        is_of_one_mart = own.kind == other.kind == "total"
        return (is_shared or is_of_one_mart) and (ranks[0], not is_earlier) < (ranks[1], is_earlier)
    if own:
        return _breaks_by(own, cause)
    if other:
        feed = suspect.evidence.segment.column if suspect.kind == "row_drop" and suspect.evidence.segment else None
        is_retyped = (
            other.kind == "type" and suspect.kind in _NULLS and cause.episode.excess >= suspect.episode.excess / 2
        )
        is_of_key = other.kind == "references" and (feed is not None or suspect.kind in (*_MILD, "scale_change"))
        is_mild = (suspect.kind in _MILD and suspect.variant != "sign") or is_of_key
        return (feed or suspect.column) in other.columns and (is_retyped or (is_mild and other.kind != "filled_when"))
    is_of_parent = suspect.column in table.fields.get(cause.column or "", ())
    is_lost = suspect.kind in _NULLS and cause.kind in (*_NULLS, "blank_spike")
    return is_of_parent and is_lost and cause.episode.excess >= suspect.episode.excess / 2


def _breaks_by(check: Check, cause: Suspect) -> bool:
    if cause.kind in ("duplicate_rows", "lost_uniqueness"):
        return check.kind in ("balance", "one_current", "total")
    if check.kind == "references":  # a join loses the rows, whatever became of their keys
        return False
    is_mechanism = cause.kind in _MECHANISMS or cause.variant == "sign" or check.kind == "filled_when"
    is_by_null = cause.kind in _NULLS and check.kind not in (
        "filled_when",
        "balance",
        "total",
    )  # a null breaks no other
    return cause.column in check.columns and is_mechanism and not is_by_null


def _is_by_its_code(suspect: Suspect, table: TableContext) -> bool:
    """Whether a column has more nulls only because more rows have a code that leaves it empty."""
    episode = suspect.episode
    if suspect.kind not in _NULLS or episode.size > 0.85 or episode.is_opening:
        return False
    checks = (each for each in table.checks if each.names_codes and each.columns[0] == suspect.column)
    series = next((breaks(table, each) for each in checks), None)
    if series is None or series.axis is not episode.series.axis:
        return False
    broken, tested = series.total(episode.start, episode.stop)
    return tested >= 0.9 * episode.weight and broken <= episode.excess / 4


def without_repeats(findings: Sequence[Finding], standing: Sequence[Finding]) -> list[Finding]:
    """Leave out a check's rise between runs where its days already tell of most of the rows.

    `standing` findings couldn't be judged again, and those of checks go on hiding their echoes.
    """

    def is_echo(finding: Finding) -> bool:
        near = (
            e for e in standing if e.first_day and finding.first_day and abs(e.first_day - finding.first_day).days <= 14
        )
        return finding.kind in _MILD and any(
            e.focus.expectation and set(finding.columns) <= set(e.columns) for e in near
        )

    def is_dated(finding: Finding) -> bool:
        own = (each for each in findings if each.focus.expectation == finding.focus.expectation and not each.focus.run)
        risen = (finding.rows_affected or 0) * (1 - (finding.expected or 0) / (finding.seen or 1))
        return sum(each.rows_affected or 0 for each in own if each.is_still_broken) >= risen / 2

    return [
        each
        for each in findings
        if not (each.focus.run and each.focus.expectation and is_dated(each)) and not is_echo(each)
    ]
