"""Which of the last run's fields and checks still stand."""

from collections.abc import Collection, Mapping, Sequence

from year_profiler.learn.keys import MOST_ORPHANS
from year_profiler.learn.proposal import NEARLY_ALL
from year_profiler.names import matches
from year_profiler.plan.plan import Plan
from year_profiler.records.expectations import Check
from year_profiler.records.findings import Finding
from year_profiler.records.source import Column


def is_ignored(check: Check, patterns: Sequence[str]) -> bool:
    """A steward's own rule is switched off only by its full name."""
    return any(pattern == check.name or (matches(pattern, check.name) and not check.is_stated) for pattern in patterns)


def may_show(check: Check, hidden: Collection[str]) -> bool:
    """A formula or an order tells of its columns' values, and codes are values."""
    telling = check.columns if check.kind in ("formula", "order") else check.columns[-1:] * check.names_codes
    return not any(name in hidden for name in telling)


def is_fit(check: Check, plan: Plan, was: Mapping[str, Column]) -> bool:
    """Whether its columns are there, of the kinds that they `was`, and it may still be counted."""
    columns = plan.columns
    if not all(name in columns and was.get(name, columns[name]).kind == columns[name].kind for name in check.columns):
        return False
    hidden = {target.name for target in plan.targets if target.sensitive}
    unlisted = {target.name for target in plan.targets if "topValues" not in target.metrics}
    is_whole = not (plan.sample or plan.guard)
    fits = {
        "filled_when": not (check.names_codes and check.columns[-1] in unlisted),
        "balance": is_whole,
        "one_current": is_whole,
        "total": is_whole and not plan.row_filters and not plan.has_query and plan.year_column.day() is not None,
    }
    return (
        fits.get(check.kind, True)
        and may_show(check, hidden)
        and not is_ignored(check, plan.settings.ignore_expectations)
    )


def with_counts(check: Check, stored: Mapping[str, Check]) -> Check:
    """For one that is written anew in each run: what it had when it was the same."""
    was = stored.get(check.name)
    if was and was.replace(years=None, other=None) in (check, check.without_values):
        return check.replace(years=was.years, other=was.other)
    return check


def given_up(checks: Sequence[Check], findings: Sequence[Finding]) -> list[Check]:
    """The learned ones that no longer hold, as a person has accepted."""
    seen = {f.focus.expectation: f.seen or 0 for f in findings if f.status == "accepted" and f.lasting}
    most = {"references": MOST_ORPHANS}
    learned = (check for check in checks if check.origin == "learned")
    return [check for check in learned if seen.get(check.name, 0) > most.get(check.kind, NEARLY_ALL)]


def joined_fields(stored: Sequence[Column], found: Sequence[Column], watched: Collection[str]) -> list[Column]:
    """A field that the sample lacks stays while it is `watched`. Stored ones keep their places and their types."""
    names = {each.name for each in found}
    kept = {each.name: each for each in stored if each.name in names or each.name in watched}
    return [*kept.values(), *(each for each in found if each.name not in kept)]
