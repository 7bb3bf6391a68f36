"""Rows and values that closed years have lost. They stay a finding until they are back, or it is accepted."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from year_profiler.judge.between_runs.closed_years import rows_signal
from year_profiler.judge.context import TableContext
from year_profiler.judge.signal import Signal
from year_profiler.records.findings import Finding
from year_profiler.records.profile import TableProfile

_MOSTLY = 0.9


@dataclass
class Losses:
    """What has become of the earlier runs' losses."""

    recounted: list[Signal] = field(default_factory=list)
    """Those whose rows are still missing, with today's numbers and their old ids."""
    carried: list[Finding] = field(default_factory=list)
    """Those that can't be counted again, and stand as they were."""
    rows_before: dict[int, int] = field(default_factory=dict)
    """By year: the rows before its loss. Their return is no backfill."""


def open_losses(findings: Sequence[Finding]) -> list[Finding]:
    changes = (each for each in findings if each.kind == "history_changed" and each.status != "accepted")
    return [each for each in changes if not each.lapses]


def without_counts(losses: Sequence[Finding]) -> list[Finding]:
    """For a run that reads other rows than the last, whose counts say nothing of these."""
    return [loss.replace(focus=loss.focus.replace(rows_before={})) for loss in losses]


def follow_losses(losses: Sequence[Finding], table: TableContext, earlier: TableProfile) -> Losses:
    followed, now = Losses(), {year.year: year.row_count for year in table.profile.years}
    for loss in losses:
        before = {y: rows for y, rows in loss.focus.rows_before.items() if y >= (table.profile.from_year or 0)}
        followed.rows_before |= before
        if short := [year for year, rows in sorted(before.items()) if now.get(year, 0) < rows]:
            followed.recounted.append(replace(rows_signal(table, short, before, now), known_id=loss.id))
        elif not loss.focus.rows_before and not _is_undone(loss, earlier, table.profile):
            followed.carried.append(loss)
    return followed


def _is_undone(loss: Finding, earlier: TableProfile, profile: TableProfile) -> bool:
    """Whether most of what was lost has come back since the last run, or its column is gone."""

    def filled(table: TableProfile) -> int | None:
        if not loss.columns:
            return sum(year.row_count for year in table.years if year.year in loss.years)
        column = next((each for each in table.columns if each.name == (loss.focus.column or loss.columns[0])), None)
        return sum(year.values_count for year in column.years if year.year in loss.years) if column else None

    then, now = filled(earlier), filled(profile)
    return then is None or now is None or now - then >= _MOSTLY * abs((loss.seen or 0) - (loss.expected or 0))
