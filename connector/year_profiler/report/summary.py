"""What the terminal and the page both say of a whole run: the order of its findings, its coverage and its cost."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from year_profiler.judge import wording
from year_profiler.records.findings import SEVERITIES, Cause, Finding, Severity
from year_profiler.records.profile import Skip
from year_profiler.records.results import Cost, RunResult, TableResult

STATUSES = ("profiled", "unchanged", "planned", "skipped", "misconfigured", "failed")
VERDICT_WORDS = {
    "flagged": "flagged",
    "passed": "passed",
    "too_few_years": "with too few years or runs to judge",
    "empty": "empty",
    "not_judged": "not fully judged",
    "skipped": "skipped",
}
EXPLAIN_SCAN = (
    "Only if the table has a new finding, one more scan of this shape looks for its segment."
    " The finding decides its days, counts and code columns."
)
_NO_DATE = "none: "


def ranked(tables: Sequence[TableResult]) -> list[tuple[TableResult, Finding]]:
    """What is still broken comes first, then by severity, the new before the ongoing.

    Tables then take turns, so that a noisy one can't bury the rest.
    """
    pairs = [(table, finding) for table in tables for finding in table.findings]
    return sorted(pairs, key=lambda pair: _urgency(pair[1]))


@dataclass(frozen=True)
class Entry:
    """One thing to look into: a finding, or the open findings of one cause with those upstream first."""

    severity: Severity
    members: list[tuple[TableResult, Finding]]
    cause: Cause | None = None


def entries(result: RunResult) -> list[Entry]:
    """In the order of `ranked`, where a cause has the place of its most urgent finding."""
    causes = {cause.id: cause for cause in result.causes}
    found: dict[object, Entry] = {}
    for place, (table, finding) in enumerate(ranked(result.tables)):
        cause = causes.get(finding.cause or "")
        entry = found.setdefault(cause.id if cause else place, Entry(finding.severity, [], cause))
        entry.members.append((table, finding))
    for cause in (cause for cause in result.causes if cause.id in found):
        places = {key: place for place, key in enumerate(cause.finding_ids)}
        found[cause.id].members.sort(key=lambda member: places.get(member[1].id, len(places)))
    return list(found.values())


def _urgency(finding: Finding) -> tuple[int, ...]:
    return (
        not finding.is_still_broken,
        -SEVERITIES.index(finding.severity),
        finding.status != "new",
        finding.rank,
        -(finding.rows_affected or 0),
    )


def affected_days(finding: Finding) -> str | None:
    """Say the days of a finding. A fault that was there from the start has only the day of its end, and so none."""
    if finding.first_day is None:
        return None
    return wording.days(finding.first_day, finding.last_day)


def sentence(finding: Finding) -> str:
    """Give a finding's message, and after it the days and the segment if it doesn't name them."""
    parts = [finding.message]
    days = affected_days(finding)
    if days and finding.first_day and wording.day(finding.first_day, by_month=True) not in finding.message:
        parts.append(f"Days: {days}.")
    if finding.segment and wording.segment(finding.segment) not in finding.message:
        parts.append(f"Only where {wording.segment(finding.segment)}.")
    return " ".join(parts)


def dating(table: TableResult) -> str:
    """Say where a table's years come from, or why it has none."""
    reason = table.year_column_reason
    if table.year_column is None:
        return "no date, so it is judged from run to run" + (f" ({reason.removeprefix(_NO_DATE)})" if reason else "")
    return f"year from {table.year_column}" + (f" ({reason})" if reason else "")


def width(table: TableResult) -> str:
    fields = sum(column.parent is not None for column in table.columns)
    columns = counted(len(table.columns) - fields, "column")
    return f"{columns} and {counted(fields, 'nested field')}" if fields else columns


def why_no_date(reason: str) -> str:
    """Give the reason of a table with no year column as a sentence. One that is a sentence already stays."""
    why = reason.removeprefix(_NO_DATE)
    return reason if why == reason else f"{why[0].upper()}{why[1:]}."


def column_outcomes(table: TableResult) -> dict[str, str]:
    """Each column once, with a key of VERDICT_WORDS. A column may be known only by its skip."""
    outcomes = {
        column.name: "skipped" if column.all_years is None else column.verdict or "not_judged"
        for column in table.columns
    }
    return outcomes | {skip.column: "skipped" for skip in table.skips if skip.column and skip.column not in outcomes}


def column_coverage(tables: Iterable[TableResult]) -> dict[str, int]:
    measured = (table for table in tables if table.status != "planned")
    return _tally((outcome for table in measured for outcome in column_outcomes(table).values()), VERDICT_WORDS)


def table_coverage(tables: Iterable[TableResult]) -> dict[str, int]:
    return _tally((table.status for table in tables), STATUSES)


def _tally(keys: Iterable[str], order: Iterable[str]) -> dict[str, int]:
    counts = Counter(keys)
    return {key: counts[key] for key in order if counts[key]}


def is_fault(table: TableResult, skip: Skip) -> bool:
    return table.status in ("misconfigured", "failed") and skip.column is None


def faults(result: RunResult) -> list[str]:
    """What went wrong, each cause once."""
    names: dict[str, list[str]] = defaultdict(list)
    for table in result.tables:
        for skip in table.skips:
            if is_fault(table, skip):
                names[skip.detail].append(table.name)
    return [*(f"{wording.listed(tables)}: {detail}" for detail, tables in names.items()), *result.errors]


def total_cost(tables: Sequence[TableResult]) -> Cost:
    return Cost(
        statements=sum(table.cost.statements for table in tables),
        scans=sum(table.cost.scans for table in tables),
        samples=sum(table.cost.samples for table in tables),
        model_calls=sum(table.cost.model_calls for table in tables),
        seconds=sum(table.cost.seconds for table in tables),
    )


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
