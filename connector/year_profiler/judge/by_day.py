"""Running the rules and the guards by day, and joining what they find to what the rules by year found."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

from year_profiler.judge.by_year import Judgement
from year_profiler.judge.context import ColumnContext, Context, TableContext
from year_profiler.judge.days.dating import dated
from year_profiler.judge.days.guards import DAY_GUARDS, unfinished
from year_profiler.judge.days.shares import WHOLLY
from year_profiler.judge.days.signals import RECENT_DAYS, SIZE_TESTS, is_gross, is_history, severity_of
from year_profiler.judge.guards import Guard, guarded
from year_profiler.judge.rule import DISTRIBUTION_KINDS, Found, Rule
from year_profiler.judge.rules import COLUMN_RULES_BY_DAY, TABLE_RULES_BY_DAY
from year_profiler.judge.signal import Signal
from year_profiler.records.findings import SEVERITIES
from year_profiler.records.profile import NotJudged

_Reports = list[tuple[Rule[Any], Signal]]
_SAME_DAY = 3
_LOSSES = ("row_drop", "missing_year")
_SHARPER_KINDS = (("duplicate_rows", "row_surge"), ("scale_change", "level_shift"), ("scale_change", "values_changed"))


def judge_days(table: TableContext, by_year: Judgement, guards: Sequence[Guard] = DAY_GUARDS) -> Judgement:
    """A kind counts as judged if a rule by year or by day could look for it."""
    contexts: dict[str | None, Context] = {None: table}
    contexts.update((column.name, column) for column in table.columns)
    not_judged, reports = dict(by_year.not_judged), []
    for name, context in contexts.items() if table.timeline else ():
        found, looked = _run(COLUMN_RULES_BY_DAY if name else TABLE_RULES_BY_DAY, context)
        reports += found
        not_judged[name] = tuple(
            gap for gap in not_judged[name] if gap.reason != "too_few_years" or gap.kind not in looked
        )
    incidents = _without_side_effects(reports)
    signals = []
    for signal in by_year.signals:
        is_of_column = signal.evidence.column and signal.kind != "duplicate_rows"
        signal = dated(signal, contexts[signal.column if is_of_column else None])
        same = [each for each in incidents if _is_same_fault(signal, each)]
        incidents = [each for each in incidents if not any(each is other for other in same)]
        signals += _best_of(signal, same)
    signals = [signal for signal in signals if not any(_is_echo(signal, other) for other in (*signals, *incidents))]
    incidents = [
        signal
        for signal in incidents
        if _is_news(signal, table)
        and not any(_is_echo(signal, other) or _is_way_back(signal, other) for other in (*signals, *incidents))
    ]
    return Judgement(list(_guarded([*signals, *incidents], table, guards)), not_judged)


def _run(rules: Sequence[Rule[Any]], context: Any) -> tuple[_Reports, set[str]]:
    """Give the signals that no earlier rule has explained, and the kinds that could be looked for."""

    kept: _Reports = []
    looked: set[str] = set()
    for rule in rules:
        answer = rule.judge(context, by_day=True)
        looked.update([rule.kind, *rule.also] if answer and not isinstance(answer, NotJudged) else ())
        for signal in answer.signals if isinstance(answer, Found) else ():
            if not any(signal.kind in earlier.explains and _share_an_end(cause, signal) for earlier, cause in kept):
                severity = "info" if signal.severity == "info" else severity_of(signal, context)
                kept.append((rule, replace(signal, column=signal.evidence.column, severity=severity)))
    return kept, looked


def _without_side_effects(reports: _Reports) -> list[Signal]:
    """Leave out what only follows from lost or doubled rows on the same days."""

    def is_side_effect(signal: Signal, own: Rule[Any]) -> bool:
        causes = (cause for rule, cause in reports if signal.kind in rule.side_effects and rule is not own)
        return signal.variant != "sign" and any(
            _share_an_end(cause, signal) and cause.variant != "alike" for cause in causes
        )

    return [signal for rule, signal in reports if not is_side_effect(signal, rule)]


def _share_an_end(cause: Signal, signal: Signal) -> bool:
    """Whether `signal` begins when `cause` begins or ends, or lies within a cause that has ended."""
    if not cause.first_day or not signal.first_day:
        return False
    slack = max(_SAME_DAY, min(14, ((signal.last_day or date.max) - signal.first_day).days // 8))
    may_be_way_back = signal.evidence.test in (*SIZE_TESTS, "rows_by_day") or signal.variant == "lost"
    ends = (cause.first_day, (may_be_way_back and cause.last_day) or cause.first_day)
    is_inside = (
        cause.last_day and signal.last_day and cause.first_day <= signal.first_day <= signal.last_day <= cause.last_day
    )
    return any(abs((signal.first_day - end).days) <= slack for end in ends) or bool(
        is_inside and signal.kind in DISTRIBUTION_KINDS
    )


def _is_same_fault(by_year: Signal, by_day: Signal) -> bool:
    """Whether a rule by day has seen, on the same column or on whole rows, what a rule by year has."""
    if by_year.column != by_day.column or by_year.kind == "stale" or by_year.year is None or by_day.year is None:
        return False
    if by_year.column is None and (by_year.kind in _LOSSES) != (by_day.kind in _LOSSES):
        return False
    if by_year.first_day and not by_year.has_ended:
        # Codes that take over in stages, as an order's statuses do, are one change.
        is_stage = by_year.kind == by_day.kind == "values_changed" and by_year.lasting and by_day.lasting
        return _share_an_end(by_year, by_day) or (is_stage and by_year.year == by_day.year)
    is_alike = (
        by_year.column is None
        or by_year.kind == by_day.kind
        or (by_day.kind, by_year.kind) in _SHARPER_KINDS
        or by_year.evidence.test == by_day.evidence.test
        or {by_year.kind, by_day.kind} <= {*DISTRIBUTION_KINDS, "frozen", "placeholder"}
    )
    spans = by_year.evidence.spans
    if by_year.has_ended:
        earliest, latest, must_reach = spans[0][0], by_year.year, spans[0][0]
    elif by_year.lasting:  # a step late in a year shows first in the next
        earliest, latest, must_reach = by_year.year - 1, by_year.year + 1, by_year.year
    else:
        earliest, latest, must_reach = by_year.year, spans[-1][1], by_year.year
    return is_alike and earliest <= by_day.year <= latest and (by_day.through_year or 0) >= must_reach


def _best_of(by_year: Signal, by_day: Sequence[Signal]) -> list[Signal]:
    """Prefer a rule by day where it knows more: the days, or that a surge is of copies, or a level of a few rows."""
    lead = max(by_day, key=lambda signal: signal.rows, default=None)
    if lead is None or by_year.has_ended or by_year.kind == "missing_year":
        return [by_year]
    # The rule by year knows the value that a number is stuck on, and the dates that repeat.
    knows_less = lead.variant == "flat" or (lead.kind, by_year.kind) == ("row_surge", "duplicate_rows")
    if knows_less and by_year.first_day is None and abs(lead.rows - by_year.rows) <= by_year.rows / 20:
        return [replace(by_year, first_day=lead.first_day, last_day=lead.last_day)]
    blames_all_values = by_year.evidence.test == "filled"
    is_sharper = (
        (lead.kind, by_year.kind) in _SHARPER_KINDS
        or lead.evidence.segment is not None
        or (blames_all_values and lead.evidence.test != "filled")
    )
    holds_its_rows = lead.lasting if by_year.lasting else lead.rows >= by_year.rows / 2 or blames_all_values
    dates_it = by_year.first_day is None and holds_its_rows
    if not dates_it and not (is_sharper and _share_an_end(lead, by_year)):
        return [by_year]
    kind = lead.kind if is_sharper or blames_all_values else by_year.kind
    severity = max(lead.severity, by_year.severity, key=SEVERITIES.index)
    return [replace(lead, kind=kind, severity=severity, group_id=by_year.group_id, seen_by_year=by_year.seen_by_year)]


def _is_echo(signal: Signal, other: Signal) -> bool:
    """Whether it only follows from a fault in another column, or in whole rows, that has the same days."""
    if signal.kind == "lost_uniqueness":  # copies under new ids repeat the table's other keys, and a stand-in itself
        is_cause = other.kind == "duplicate_rows" or (other.kind == "placeholder" and other.column == signal.column)
        return is_cause and other.year in signal.years and other.rows >= 0.8 * signal.rows
    if signal.variant == "alike" and other.kind == "lost_uniqueness":
        return signal.year in other.years
    if signal is other or not _share_an_end(other, signal):
        return False
    if signal.kind == "duplicate_rows":
        return signal.variant == "alike" and other.column is not None
    if signal.kind == "out_of_order":
        return other.kind == "placeholder" and other.column in (signal.column, *signal.evidence.values)
    own_feed, other_feed = (each.evidence.segment if each.kind == "row_drop" else None for each in (signal, other))
    if own_feed:
        # A code also stops when its column goes null or is recoded. And two columns may name the same feed.
        is_larger_twin = other_feed is not None and (other.rows, str(other_feed)) > (signal.rows, str(own_feed))
        return other.column == own_feed.column or is_larger_twin
    # A lost feed takes its mix of other codes with it.
    return other_feed is not None and other_feed.column != signal.column and signal.kind in ("values_changed", "frozen")


def _is_way_back(signal: Signal, fault: Signal) -> bool:
    """Whether its sign, codes or format are only the sound ones, which come when a fault in the column ends."""
    end = fault.first_day if fault.has_ended else fault.last_day
    if signal is fault or signal.column != fault.column or not end or not signal.first_day or not signal.lasting:
        return False
    could_be_sound = signal.variant == "sign" or signal.kind in ("values_changed", "format_change")
    return could_be_sound and abs((signal.first_day - end).days) <= _SAME_DAY


def _is_news(signal: Signal, table: TableContext) -> bool:
    """Whether what only a rule by day has seen is worth a finding."""
    assert signal.first_day is not None and signal.run is not None and table.timeline is not None
    # One supplier's batch may fill a day with its own codes, formats and zeros.
    may_be_batch = signal.kind in ("values_changed", "format_change", "frozen") or signal.evidence.test == "zero"
    days = int((table.timeline.rows[signal.run.start : signal.run.stop] > 0).sum())
    if may_be_batch and days < table.timeline.grid.night and not (signal.lasting and signal.seen >= WHOLLY):
        return False
    if not days and signal.run.length >= table.timeline.grid.year:  # the rule by year knows which years are left out
        return False
    # More rows, or a moderate change of level, matter when they happen. Later they are the year's business.
    if signal.kind == "row_surge" or (
        signal.kind == "level_shift" and signal.variant in ("up", "down") and signal.evidence.test == "filled"
    ):
        return (table.today - (signal.last_day or signal.first_day)).days <= RECENT_DAYS
    is_long = signal.run.length >= table.timeline.grid.baseline / 2
    return is_long or is_gross(signal) or not is_history(signal, table.today)


def _guarded(signals: Sequence[Signal], table: TableContext, guards: Sequence[Guard]) -> Iterator[Signal]:
    """Apply the guards. A surge that lasts is growth, and only info."""
    columns: dict[str | None, ColumnContext] = {column.name: column for column in table.columns}
    for_young_rows = [guard for guard in guards if guard.holds is unfinished]
    young = [s for s in signals if guarded(s, table, columns.get(s.column), for_young_rows) is None]
    for signal in signals:
        # What the unfinished rows lack beside their status is no fault either.
        awaits = signal.lasting and signal.kind != "scale_change" and any(_share_an_end(each, signal) for each in young)
        kept = None if awaits and signal.column else guarded(signal, table, columns.get(signal.column), guards)
        if kept:
            yield replace(kept, severity="info") if kept.kind == "row_surge" and kept.lasting else kept
