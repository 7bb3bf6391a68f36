"""Deciding, before any scan, whether a run reads nothing of a table, some of its months, or all that fit."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from year_profiler.engines.engine import Engine
from year_profiler.measure.checksums import row_hash
from year_profiler.pipeline.last_run import LastRun
from year_profiler.plan.plan import Plan
from year_profiler.records.parts import Parts
from year_profiler.records.snapshot import Snapshot

LEAST_COMPARED_ROWS = 100_000
"""A smaller table is read whole, since asking what has changed would cost as much as it saves."""


@dataclass(frozen=True)
class Pass:
    """How much of a table this run reads."""

    extent: Literal["none", "some", "full"]
    """`some` becomes `full` if the last run's parts are lost, or turn out not to fit."""
    plan: Plan
    last_full_pass: date | None
    is_same: bool = False
    """Whether the engine says that the table hasn't changed."""

    @property
    def may_fill_in(self) -> bool:
        """Whether months that don't fit this run can be added by later ones."""
        return self.plan.takes_checksums and self.plan.dialect.max_grouping_sets > 0


def keeping_guess(plan: Plan, last: LastRun) -> Plan:
    """Keep a guessed year column as it was, so that the years don't shift under the history."""
    if last.stored and plan.year_column.guessed:
        was = last.stored.profile
        for guess in (plan.year_column, *plan.other_guesses):
            if guess.name == was.year_column and (guess.name or _stays_undated(plan, last.stored, last.columns.names)):
                # The earlier reason also tells why a better name was passed over.
                reason = was.year_column_reason if last.stored.origin.is_guessed else guess.reason
                reason = guess.reason if guess.needs_peek else reason
                return replace(plan, year_column=replace(guess, reason=reason or ""), other_guesses=())
    return plan


def _stays_undated(plan: Plan, earlier: Snapshot, known: Collection[str]) -> bool:
    """A new column may bring a date, and a text may have got some. Numbers that were no years cost a scan to try."""
    guesses = [each for each in (plan.year_column, *plan.other_guesses) if each.name]
    return _is_unchanged(plan, earlier) or all(each.name in known and each.column.kind != "text" for each in guesses)


def keeping_text_form(plan: Plan, last: LastRun) -> Plan:
    """The text of a table that hasn't changed is written as it was, which spares the peek."""
    stored, dating = last.stored, plan.year_column
    if stored is None or not dating.needs_peek or stored.origin.year_column != dating.column:
        return plan
    if not _is_unchanged(plan, stored) or stored.origin.text_form is None:
        return plan
    reason = stored.profile.year_column_reason or dating.reason
    return replace(plan, year_column=replace(dating, text_form=stored.origin.text_form, reason=reason))


def choose_pass(
    plan: Plan, last: LastRun, rules_digest: str, engine: Engine, *, keeps_state: bool, must_learn: bool
) -> Pass:
    plan = replace(plan, takes_checksums=keeps_state and _is_worth_comparing(plan, last, engine))
    earlier, full = last.stored, Pass("full", plan, plan.today)
    if (
        earlier is None
        or must_learn
        or (plan.year_column.name, plan.rows_digest) != (earlier.profile.year_column, earlier.rows_digest)
    ):
        return full
    last_full = earlier.last_full_pass or date.min
    is_due = (plan.today - last_full).days >= plan.settings.full_pass_days
    is_whole = all((year.measured_on or last_full) <= last_full for year in earlier.profile.years)
    is_same = _is_unchanged(plan, earlier) and (plan.as_of, plan.metrics_digest) == (
        earlier.profile.as_of,
        earlier.metrics_digest,
    )
    if is_same and (not is_due or (is_whole and earlier.learned.rows and not engine.tokens_expire)):
        # Without its values and its days, a snapshot can't be judged by other rules.
        if earlier.rules_digest == rules_digest or (
            earlier.holds_values and (earlier.profile.last_day is None or last.kept.days)
        ):
            return Pass("none", plan, earlier.last_full_pass, is_same)
    elif not (plan.takes_checksums or (plan.settings.recent_years and not plan.guard)):
        return full
    return full if is_due or not earlier.learned.day else Pass("some", plan, earlier.last_full_pass, is_same)


def first_recent_year(plan: Plan, kept: Parts) -> int | None:
    """Under `recentYears`, earlier ones aren't looked at."""
    this_year, most = plan.year_column.period.key_of(plan.today), plan.settings.recent_years
    newest = max((year for year in kept.rows_by_year() if 0 < year <= this_year), default=this_year)
    return max(newest - most + 1, plan.from_year or 0) if most else None


def _is_worth_comparing(plan: Plan, last: LastRun, engine: Engine) -> bool:
    """Where bytes are billed, some months cost less than all only if the year column partitions the table."""
    rows = last.stored.profile.row_count if last.stored else plan.table.row_estimate if plan.is_table else None
    is_large = rows is None or max(rows, plan.table.row_estimate or 0) >= min(
        LEAST_COMPARED_ROWS, plan.settings.max_rows
    )
    saves = plan.year_column.column.partitions or not engine.bills_bytes
    can_tell = plan.settings.skip_unchanged and not plan.sample and plan.year_column.name and row_hash(plan) is not None
    return bool((is_large or plan.guard) and saves and can_tell)


def _is_unchanged(plan: Plan, earlier: Snapshot) -> bool:
    return plan.change_token is not None and plan.change_token == earlier.change_token
