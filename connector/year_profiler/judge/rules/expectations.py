"""Keys, formulas, sums and a steward's own rules that break."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from year_profiler.judge import wording
from year_profiler.judge.breaks import breaks, last_settled_day, settled_counts
from year_profiler.judge.by_run import RunsContext
from year_profiler.judge.context import TableContext
from year_profiler.judge.rule import rule
from year_profiler.judge.rules.shares import rises
from year_profiler.judge.signal import Signal, Suspect
from year_profiler.records.evidence import Evidence
from year_profiler.records.expectations import Check, Counts, ExpectationKind
from year_profiler.records.findings import FindingKind
from year_profiler.records.snapshot import RunPoint
from year_profiler.records.source import DATES
from year_profiler.series import Episode, Series

METRIC = "brokenShare"
_KINDS: dict[ExpectationKind, FindingKind] = {
    "references": "orphaned_keys",
    **dict.fromkeys(("formula", "order", "filled_when"), "formula_broken"),
    **dict.fromkeys(("balance", "one_current", "total"), "out_of_balance"),
    "type": "format_change",
}
_MOST_BURSTS = 3
_WAITING = "they may be new rows whose parents are loaded later"


def kind_of(check: Check, table: TableContext) -> FindingKind:
    if check.is_stated:
        return "rule_broken"
    is_of_dates = check.kind == "order" and table.profile.column(check.columns[0]).kind in DATES
    return "out_of_order" if is_of_dates else _KINDS[check.kind]


def evidence_of(check: Check) -> Evidence:
    return Evidence("breaks", column=check.columns[0], check=check)


@rule("orphaned_keys", "formula_broken", "out_of_order", "out_of_balance", "rule_broken", least_years=0)
def broken_checks(table: TableContext) -> Iterator[Suspect | Signal]:
    """Find a rise in the rows that break a check. A steward's rule is broken by any row, and so is a perfect sum."""
    for check in (each for each in table.checks if each.total.broken):
        found = list(_suspects(table, check))
        yield from found
        if check.is_stated and not found and (counts := settled_counts(table, check)).broken:
            yield whole_table(table, check, counts)


def whole_table(table: TableContext, check: Check, counts: Counts) -> Signal:
    """For breaks that have no day."""
    share, rows = counts.broken / counts.tested, round(counts.broken / table.sample_fraction)
    counted = f"{'about ' * (table.sample_fraction < 1)}{wording.rows(rows)}"
    message = f"{check.claim} in {wording.percent(share)} of checked rows ({counted})"
    signal = Signal(kind_of(check, table), None, None, evidence_of(check), METRIC, share, 0, rows, message)
    return replace(signal, column=check.columns[0], variant=check.name)


def _suspects(table: TableContext, check: Check) -> Iterator[Suspect]:
    series, kind = breaks(table, check), kind_of(check, table)
    if series is None:
        return
    last, axis = last_settled_day(check, table.profile.last_day, table.today), series.axis
    open_from = (
        axis.length
        if last >= axis.last_day(axis.length - 1)
        else max(axis.step(last) + (axis.last_day(axis.step(last)) == last), 0)
    )
    settled, context = series.without(open_from, axis.length), table.of(check.columns[0])
    found = list(rises(context, settled, "placeholder_share", may_open=check.is_stated))
    is_strict = check.is_stated or _KINDS.get(check.kind) == "out_of_balance"
    if is_strict:
        found += [each for each in _bursts(settled, any_past=check.is_stated) if not any(map(each.touches, found))]
    for episode in found:
        if kind != "out_of_order" or _is_a_disorder(table, check, episode):
            is_sure = check.is_stated or (is_strict and episode.was_perfect)
            suspect = _suspect(kind, check, replace(episode, series=series))
            yield replace(suspect, severity="warning") if is_sure else suspect


def _suspect(kind: FindingKind, check: Check, episode: Episode) -> Suspect:
    variant = "" if kind == "out_of_order" else check.name
    return Suspect(kind, episode, evidence_of(check), METRIC, f"{check.claim} in", variant=variant)


def _bursts(series: Series, *, any_past: bool) -> list[Episode]:
    """Give the stretches with breaks. If there are many, they are a habit, or with `any_past` one long stretch."""
    axis, steps = series.axis, np.flatnonzero(series.sums)
    if not len(steps):
        return []
    parts = np.split(steps, np.flatnonzero(np.diff(steps) > axis.baseline) + 1)
    if len(parts) > _MOST_BURSTS:
        parts = [steps] * any_past
    found = []
    for part in parts:
        start, stop = int(part[0]), int(part[-1]) + 1
        goes_on = series.total(stop, axis.length)[1] * series.level(start, stop) < 3 and axis.length - stop <= axis.week
        goes_on = (goes_on and len(part) > 1) or not series.total(stop, axis.length)[1]
        is_after_sound = (series.weights[:start] > 0).sum() >= axis.baseline / 2
        if any_past or is_after_sound:
            found.append(Episode(series, start, axis.length if goes_on else stop, 0))
    return found


def _is_a_disorder(table: TableContext, check: Check, episode: Episode) -> bool:
    """A fixed date, such as the end of a programme, is passed by the rows' own dates one day."""
    axis, pair = episode.series.axis, [each for each in table.profile.columns if each.name in check.columns]
    before, began = episode.series.level(episode.start - axis.year, episode.start), axis.years[episode.start]
    latest = ([str(year.max)[:4] for year in each.years if year.year < began][-3:] for each in pair)
    is_fixed = any(len(years) == 3 and len(set(years)) == 1 for years in latest)
    return before <= min(0.01, episode.level / 20) and episode.began_overnight and not is_fixed


def broken_since_a_run(runs: RunsContext) -> Iterator[Suspect]:
    """Find a check whose breaks rose between two runs. In a table with a past, it must be in rows that were there."""
    table = runs.dated
    for check in (each for each in runs.checks if not each.is_stated):
        for episode in rises(table.of(check.columns[0]), breaks(runs, check), "placeholder_share"):
            before = next(run for run in reversed(runs.runs[: episode.start]) if check.name in run.checks)
            if table.has_no_past or _is_in_old_rows(table, check, before, episode):
                suspect = _suspect(kind_of(check, table), check, episode)
                yield replace(suspect, excuse=_WAITING) if _may_wait(check, episode) else suspect


def _may_wait(check: Check, episode: Episode) -> bool:
    """Whether only this run has seen the orphans, and they may all be new rows."""
    (broken, tested), (was_broken, was_tested) = (
        episode.series.total(at, at + 1) for at in (episode.start, episode.start - 1)
    )
    return check.kind == "references" and episode.length == 1 and broken - was_broken <= tested - was_tested


def _is_in_old_rows(table: TableContext, check: Check, before: RunPoint, episode: Episode) -> bool:
    then, now = before.checks[check.name], settled_counts(table, check)
    if before.last_day:
        old = settled_counts(table, check, min(before.last_day, last_settled_day(check, before.last_day, before.day)))
        return old.broken - then.broken >= episode.size * old.tested / 2
    return now.broken - then.broken > now.tested - then.tested
