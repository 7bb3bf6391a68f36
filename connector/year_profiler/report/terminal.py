"""A run's result in a terminal: the tables, then the findings, then the totals, which stay on the screen."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from rich.console import Console

from year_profiler.judge import wording
from year_profiler.periods import Period
from year_profiler.records.drafts import Draft, TableDraft
from year_profiler.records.findings import SEVERITIES, Cause, Finding
from year_profiler.records.profile import Skip
from year_profiler.records.results import RunResult, TableResult
from year_profiler.report import summary
from year_profiler.report.summary import counted
from year_profiler.report.terminal_lines import Lines
from year_profiler.report.terminal_plan import print_plan

_MOST_TABLES = 15
_MOST_FINDINGS = 25
_MOST_OF_A_CAUSE = 8
_MOST_DRAFTS = 12
_MOST_SKIPS = 10
_MOST_NAMED = 12
_WHERE_ALL = "--html and --json list them all."
_SEVERITY_STYLES = {"critical": "bold red", "warning": "bold yellow", "info": "bold blue"}
_DETAIL_INDENT = 4
_GUESSES = ("looks_personal", "from_sensitive")


def print_result(result: RunResult, console: Console) -> None:
    """Lists are cut short so that 300 tables stay readable. Faults and a dry run's plan never are."""
    lines, tables = Lines(console), result.tables
    measured = [table for table in tables if table.status in ("profiled", "unchanged")]
    planned = [table for table in tables if table.status == "planned"]
    print_plan(planned, lines)
    _print_tables(measured, lines)
    _print_drafts(measured, lines)
    _print_skips("Taken for personal", tables, lines, lambda skip: skip.reason in _GUESSES)
    _print_skips("Skipped", tables, lines, lambda skip: skip.reason not in _GUESSES)
    _print_findings(result.replace(tables=tuple(measured)), lines)
    _print_messages("Warnings", "bold yellow", result.warnings, lines)
    _print_messages("Errors", "bold red", summary.faults(result), lines)
    _print_totals(tables, lines)


def _print_tables(tables: Sequence[TableResult], lines: Lines) -> None:
    if not tables:
        return
    lines.heading("Tables")
    if len(tables) > _MOST_TABLES:
        tables = sorted(tables, key=lambda table: -len(table.findings))
    for table in tables[:_MOST_TABLES]:
        lines.add((table.name, "bold"), f": {_extent(table)}", indent=2)
        lines.add(summary.dating(table), indent=_DETAIL_INDENT, style="dim")
    _print_rest(len(tables) - _MOST_TABLES, "table", lines)


def _extent(table: TableResult) -> str:
    about, period = "about " if "rowCount" in table.estimated else "", Period.of(table)
    parts = [about + wording.rows(table.row_count), summary.width(table)]
    parts += [wording.years([year.year for year in table.years], period)] if table.years else []
    parts += [f"{wording.rows(table.undated_rows)} with no date"] if table.undated_rows else []
    parts += [f"from a {table.sample_percent:.3g}% sample"] if table.sample_percent else []
    parts += [f"years before {period.label(table.from_year)} not read"] if table.from_year else []
    parts += [f"columns read since {wording.day(table.from_day)}"] if table.from_day else []
    parts += [f"as of {table.as_of}"] if table.as_of else []
    parts += [f"dormant since {wording.day(table.last_day)}"] if table.dormant and table.last_day else []
    parts += [counted(len(table.expectations), "expectation")] if table.expectations else []
    parts += ["unchanged, so not read again"] if table.status == "unchanged" else []
    return ", ".join(parts)


def _print_findings(result: RunResult, lines: Lines) -> None:
    tables, found = result.tables, summary.entries(result)
    if found:
        lines.heading("Findings")
    for number, entry in enumerate(found[:_MOST_FINDINGS], start=1):
        if entry.cause and (len(entry.members) > 1 or len(entry.cause.tables) > 1):
            _print_cause(number, entry, entry.cause, lines)
        else:
            _print_finding(f"{number:>2}. ", *entry.members[0], lines)
    _print_rest(sum(len(entry.members) for entry in found[_MOST_FINDINGS:]), "finding", lines)
    gone = [(table, finding) for table in tables for finding in table.gone_findings]
    if gone:
        lines.heading("Gone since the last run")
    for table, finding in gone[:_MOST_SKIPS]:
        lines.add(f"{table.name}: {finding.message}", indent=2, style="dim")
    _print_rest(len(gone) - _MOST_SKIPS, "finding", lines)


def _print_cause(number: int, entry: summary.Entry, cause: Cause, lines: Lines) -> None:
    lines.add(
        f"{number:>2}. ",
        (entry.severity, _SEVERITY_STYLES[entry.severity]),
        "  ",
        (f"One cause in {cause.tables[0] if len(cause.tables) == 1 else f'{len(cause.tables):,} tables'}", "bold"),
        (f"  cause {cause.id}", "dim"),
    )
    lines.add(cause.message, indent=_DETAIL_INDENT)
    for table, finding in entry.members[:_MOST_OF_A_CAUSE]:
        _print_finding("- ", table, finding, lines, indent=_DETAIL_INDENT)
    _print_rest(len(entry.members) - _MOST_OF_A_CAUSE, "finding", lines, " of this cause", indent=_DETAIL_INDENT)


def _print_finding(bullet: str, table: TableResult, finding: Finding, lines: Lines, indent: int = 0) -> None:
    lines.add(
        bullet,
        (finding.severity, _SEVERITY_STYLES[finding.severity]),
        "  ",
        (table.name, "bold"),
        (f"  {finding.kind}, {finding.status}, id {finding.id}", "dim"),
        indent=indent,
    )
    indent += len(bullet)
    lines.add(summary.sentence(finding), indent=indent)
    if change := finding.schema_change:
        if change.risk_reason.casefold() not in finding.message.casefold():
            lines.add(f"Risk {change.risk}: {change.risk_reason}", indent=indent)
        lines.add(f"Possible impact: {change.possible_impact}", indent=indent)
        lines.add(f"Next: {change.next_action}", indent=indent)
        if change.attach_sql:
            lines.add("To have Snowflake log such changes:", indent=indent, style="dim")
        for statement in change.attach_sql:
            lines.sql(statement, indent=indent + 2)


def _print_drafts(tables: Sequence[TableResult], lines: Lines) -> None:
    drafts: list[tuple[str, Draft | TableDraft]] = []
    for table in tables:
        drafts += [(table.name, table.table_draft)] if table.table_draft else []
        drafts += [(f"{table.name}.{draft.column}", draft) for draft in table.drafts]
    if drafts:
        lines.heading("Drafted descriptions")
    for name, draft in drafts[:_MOST_DRAFTS]:
        lines.add((name, "bold"), f": {draft.text}", (f" ({draft.model})", "dim"), indent=2)
    _print_rest(len(drafts) - _MOST_DRAFTS, "draft", lines)


def _print_skips(heading: str, tables: Sequence[TableResult], lines: Lines, wanted: Callable[[Skip], bool]) -> None:
    """What was skipped for the same reason in the same words is said once."""
    subjects: dict[tuple[str, str], list[str]] = defaultdict(list)
    for table in tables:
        for skip in table.skips:
            if wanted(skip) and not summary.is_fault(table, skip):
                subjects[skip.reason, skip.detail].append(f"{table.name}.{skip.column}" if skip.column else table.name)
    if subjects:
        lines.heading(heading)
    # Reasons take turns, so that 200 tables with no year column can't hide one file's bad rows.
    turns: dict[str, Iterator[int]] = defaultdict(itertools.count)
    groups = sorted(subjects.items(), key=lambda group: next(turns[group[0][0]]))
    for (reason, detail), names in groups[:_MOST_SKIPS]:
        lines.add(
            (wording.listed(names, _MOST_NAMED if reason in _GUESSES else 3), "bold"),
            f": {detail}",
            (f" ({reason})", "dim"),
            indent=2,
        )
    rest = Counter(reason for (reason, _), names in groups[_MOST_SKIPS:] for _ in names)
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in rest.most_common())
    _print_rest(rest.total(), "skip", lines, f" ({reasons})")


def _print_messages(heading: str, style: str, messages: Sequence[str], lines: Lines) -> None:
    if messages:
        lines.heading(heading, style=style)
    for message in messages:
        lines.add(message, indent=2)


def _print_totals(tables: Sequence[TableResult], lines: Lines) -> None:
    lines.heading("Summary")
    columns, cost = summary.column_coverage(tables), summary.total_cost(tables)
    if columns:
        lines.add(_findings_total(tables), indent=2, style="bold")
    states = ", ".join(f"{count:,} {status}" for status, count in summary.table_coverage(tables).items())
    lines.add(counted(len(tables), "table") + (f": {states}." if states else "."), indent=2)
    if columns:
        verdicts = ", ".join(f"{count:,} {summary.VERDICT_WORDS[key]}" for key, count in columns.items())
        lines.add(f"{counted(sum(columns.values()), 'column')}: {verdicts}.", indent=2)
    spent = [counted(cost.statements, "statement"), counted(cost.scans, "scan")]
    spent += [counted(cost.samples, "sample")] if cost.samples else []
    spent += [counted(cost.model_calls, "model call")] if cost.model_calls else []
    lines.add(f"Cost: {', '.join(spent)}, {cost.seconds:,.1f} s of queries.", indent=2)


def _findings_total(tables: Sequence[TableResult]) -> str:
    found = [finding for table in tables for finding in table.findings]
    severities = Counter(finding.severity for finding in found)
    by_severity = ", ".join(f"{severities[each]:,} {each}" for each in reversed(SEVERITIES) if severities[each])
    closed = [finding for table in tables for finding in (*table.accepted_findings, *table.gone_findings)]
    standing = Counter[str](finding.status for finding in (*found, *closed))
    by_standing = ", ".join(f"{standing[s]:,} {s}" for s in ("new", "ongoing", "accepted", "gone") if standing[s])
    if not found:
        return f"No open findings; {by_standing}." if standing else "No findings."
    causes = [count for count in Counter(finding.cause for finding in found if finding.cause).values() if count > 1]
    shared = f" {sum(causes):,} of them come down to {counted(len(causes), 'cause')}." if causes else ""
    return f"{counted(len(found), 'finding')}: {by_severity}; {by_standing}.{shared}"


def _print_rest(count: int, noun: str, lines: Lines, kinds: str = "", indent: int = 2) -> None:
    if count > 0:
        lines.add(f"… and {counted(count, f'more {noun}')}{kinds}. {_WHERE_ALL}", indent=indent, style="dim")
