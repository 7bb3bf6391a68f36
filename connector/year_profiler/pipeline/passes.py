"""Choosing how much of a table to read: nothing, the years that changed, the recent ones, or all that fits.

A changed table first gets one scan that sums a hash of its rows for each year, and only the years that differ are
measured again. The result is that of a full pass, except for the distinct count, median and frequent values over
all years, which are carried forward and marked as estimates. A key's repeats stay exact.

When over 60% of the rows are in changed years, a full pass costs hardly more, and later runs leave the checksums
out until less has changed. The catalog's snapshot has no values and no days. So a workflow reads some earlier years
to judge against, and makes a full pass if a finding comes or goes. Its unread years have no frequent values until
then.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from year_profiler.engines.engine import Engine
from year_profiler.pipeline.last_run import LastRun
from year_profiler.plan.plan import Plan
from year_profiler.records.snapshot import Snapshot

_BASELINE_YEARS = 2
"""Read as well where the snapshot holds no values to judge the recent years against."""
LEAST_COMPARED_ROWS = 100_000
"""A smaller table is read whole, since asking what has changed would cost as much as it saves."""


@dataclass(frozen=True)
class Pass:
    """How much of a table this run reads."""

    extent: Literal["none", "changed", "recent", "full"]
    """Until a table has been asked which years have changed, `changed` may become any of the others."""
    plan: Plan
    last_full_pass: date | None
    first_judged: int | None = None
    """Set where the earlier years come without their days, so that what was found in them stands."""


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
    plan: Plan, last: LastRun, rules_digest: str, today: date, engine: Engine, *, may_compare: bool, must_learn: bool
) -> Pass:
    """With `may_compare`, checksums are kept, and the years whose own are as they were aren't read again."""
    plan = replace(plan, takes_checksums=may_compare and _is_worth_comparing(plan, last, engine))
    earlier, this_year, full = last.stored, plan.year_column.period.key_of(today), Pass("full", plan, today)
    if earlier is None or must_learn or not _measures_alike(plan, earlier):
        return full
    settings, last_full = plan.settings, earlier.last_full_pass or date.min
    is_due = (today - last_full).days >= settings.full_pass_days
    # Without its values and its days, a snapshot can't be judged by other rules.
    has_its_days = earlier.days or earlier.profile.last_day is None
    can_judge = (earlier.holds_values and has_its_days) or earlier.rules_digest == rules_digest
    is_whole = all((year.measured_on or last_full) <= last_full for year in earlier.profile.years)
    is_same = _is_unchanged(plan, earlier) and plan.as_of == earlier.profile.as_of
    if is_same and can_judge and (not is_due or (is_whole and earlier.learned.rows and not engine.tokens_expire)):
        return Pass("none", plan, earlier.last_full_pass)
    if is_due or not (can_judge and earlier.learned.day) or plan.guard or earlier.profile.from_day:
        return full
    if settings.recent_years is None:
        is_comparable = plan.takes_checksums and earlier.checksums and earlier.profile.from_year == plan.from_year
        is_worthwhile = is_comparable and (has_its_days or not earlier.holds_values) and not earlier.is_rewritten
        return Pass("changed", plan, earlier.last_full_pass) if is_worthwhile else full
    newest = max((year.year for year in earlier.profile.years if year.year <= this_year), default=this_year)
    judged = newest - settings.recent_years + 1
    first = max(judged - (0 if earlier.holds_values else _BASELINE_YEARS), earlier.profile.from_year or 0)
    narrowed = replace(plan, from_year=first, settings=settings.replace(max_years=None))
    return Pass("recent", narrowed, earlier.last_full_pass, judged)


def _is_worth_comparing(plan: Plan, last: LastRun, engine: Engine) -> bool:
    """Where bytes are billed, some years cost less than all only if the year column partitions the table."""
    rows = last.stored.profile.row_count if last.stored else plan.table.row_estimate if plan.is_table else None
    is_whole = not (plan.sample or plan.guard or plan.settings.recent_years) and plan.settings.skip_unchanged
    saves = plan.year_column.column.partitions or not engine.bills_bytes
    return (
        is_whole
        and saves
        and plan.year_column.name is not None
        and (rows is None or max(rows, plan.table.row_estimate or 0) >= LEAST_COMPARED_ROWS)
    )


def _is_unchanged(plan: Plan, earlier: Snapshot) -> bool:
    token = None if plan.has_query else plan.table.change_token
    return plan.settings.skip_unchanged and token is not None and token == earlier.change_token


def _measures_alike(plan: Plan, earlier: Snapshot) -> bool:
    now = (plan.year_column.name, plan.rows_digest, plan.metrics_digest)
    return now == (earlier.profile.year_column, earlier.rows_digest, earlier.metrics_digest)
