"""Getting a table's profile at the least cost: from the snapshot, from its recent years, or from all of it."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from year_profiler.measure import measure
from year_profiler.measure.recent import join_years
from year_profiler.plan.plan import Plan
from year_profiler.records.profile import TableProfile
from year_profiler.records.snapshot import Snapshot
from year_profiler.warehouse.base import Warehouse

_BASELINE_YEARS = 2
"""Read as well where the snapshot holds no values to judge the recent years against."""


@dataclass(frozen=True)
class Pass:
    extent: Literal["none", "recent", "full"]
    plan: Plan
    """Narrowed to the years that it scans."""
    first_judged: int = 0


def keeping_guess(plan: Plan, earlier: Snapshot | None) -> Plan:
    """A guess stays as it was, so that the years don't shift under the history."""
    if earlier is None or not plan.year_column.guessed:
        return plan
    for guess in (plan.year_column, *plan.other_guesses):
        if guess.column.name == earlier.profile.year_column:
            reason = earlier.profile.year_column_reason or ""
            return replace(
                plan, year_column=replace(guess, reason=reason) if "guessed" in reason else guess, other_guesses=()
            )
    return plan


def choose_pass(plan: Plan, earlier: Snapshot | None, rules_digest: str, today: date) -> Pass:
    if earlier is None or not _measures_alike(plan, earlier):
        return Pass("full", plan)
    settings, last_full = plan.settings, earlier.last_full_pass or date.min
    is_due = settings.recent_years is None or (today - last_full).days >= settings.full_pass_days
    # Without its values, a snapshot can't be judged by other thresholds.
    can_judge = earlier.holds_values or earlier.rules_digest == rules_digest
    is_whole = all((year.measured_on or last_full) <= last_full for year in earlier.profile.years)
    is_same = settings.skip_unchanged and plan.is_table and plan.table.change_token is not None
    if is_same and plan.table.change_token == earlier.change_token and can_judge and (is_whole or not is_due):
        return Pass("none", plan)
    if is_due or not can_judge or settings.recent_years is None:
        return Pass("full", plan)
    last = max((year.year for year in earlier.profile.years if year.year <= today.year), default=today.year)
    judged = last - settings.recent_years + 1
    first = max(judged - (0 if earlier.holds_values else _BASELINE_YEARS), earlier.profile.from_year or 0)
    return Pass("recent", replace(plan, from_year=first, settings=settings.replace(max_years=None)), judged)


def take(chosen: Pass, warehouse: Warehouse, earlier: Snapshot | None, today: date) -> TableProfile:
    if earlier is None or chosen.extent == "full":
        return measure(chosen.plan, warehouse, today)
    if chosen.extent == "none":
        return earlier.profile
    return join_years(earlier.profile, measure(chosen.plan, warehouse, today), chosen.plan.from_year or 0)


def _measures_alike(plan: Plan, earlier: Snapshot) -> bool:
    now = (plan.year_column.column.name, plan.rows_digest, plan.metrics_digest)
    return now == (earlier.profile.year_column, earlier.rows_digest, earlier.metrics_digest)
