"""A dry run in a terminal: what would be sent, and what that would read."""

from collections import Counter
from collections.abc import Sequence

from rich.filesize import decimal

from year_profiler.judge import wording
from year_profiler.records.results import DryRun, TableResult
from year_profiler.report.summary import EXPLAIN_SCAN, counted, dating, width
from year_profiler.report.terminal_lines import Lines

_MOST_TABLES_WITH_SQL = 5


def print_plan(tables: Sequence[TableResult], lines: Lines) -> None:
    plans = [(table, table.dry_run) for table in tables if table.dry_run]
    if not plans:
        return
    shows_sql = len(plans) <= _MOST_TABLES_WITH_SQL
    lines.heading("Plan (dry run)")
    for table, plan in plans:
        facts = f"{width(table)}, {_spending([plan])}"
        lines.add((table.name, "bold"), f": {facts}", (f"; {dating(table)}", "dim"), indent=2)
        if plan.choice:
            lines.add(plan.choice, indent=4)
        for statement in plan.sql if shows_sql else ():
            lines.sql(statement, indent=4)
        if shows_sql and plan.learning:
            lines.add(plan.learning, indent=4, style="dim")
            for statement in plan.learning_sql:
                lines.sql(statement, indent=4)
        if shows_sql and plan.explain_sql:
            lines.add(EXPLAIN_SCAN, indent=4, style="dim")
            lines.sql(plan.explain_sql, indent=4)
    if len(plans) > 1:
        lines.add(f"In all: {_spending([plan for _, plan in plans])}.", indent=2, style="bold")
    if not shows_sql:
        for sentence, count in Counter(plan.learning for _, plan in plans if plan.learning).items():
            lines.add(f"For {counted(count, 'table')}: {sentence}", indent=2, style="dim")
        lines.add("For the SQL, name a table with --table, or add --html or --json.", indent=2, style="dim")


def _spending(plans: Sequence[DryRun]) -> str:
    scanned = [plan for plan in plans if plan.sql]
    rows = [plan.row_estimate for plan in scanned if plan.row_estimate is not None]
    size, calls = sum(plan.size_bytes or 0 for plan in scanned), sum(plan.model_calls for plan in plans)
    parts = [f"about {wording.rows(sum(rows))}"] if rows else []
    parts += [decimal(size)] if size else []
    parts += [f"{counted(len(scanned) - len(rows), 'table')} of unknown size"] if 0 < len(rows) < len(scanned) else []
    scans = sum(plan.scans or len(plan.sql) for plan in plans)
    parts.append(f"at most {counted(scans, 'scan')}" if scans else "no scan")
    if explaining := [plan for plan in plans if plan.explain_sql]:
        size = sum(plan.size_bytes or 0 for plan in explaining)
        parts[-1] += f" and {len(explaining):,} more{f' (up to {decimal(size)})' if size else ''}"
        parts[-1] += " if it has a new finding" if len(plans) == 1 else " if each table has a new finding"
    if samples := sum(len(plan.learning_sql) for plan in plans):
        parts.append(f"{counted(samples, 'sample')} or more to learn from")
    parts += [counted(calls, "model call")] if calls else []
    return ", ".join(parts)
