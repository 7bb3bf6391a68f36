"""The checks that people have stated: under `expect`, in the database and in the catalog."""

from collections.abc import Iterator, Sequence

from year_profiler.errors import SettingsError
from year_profiler.learn.keys import reference
from year_profiler.names import find_name, is_pattern, may_be_field, require_name
from year_profiler.plan.neighbours import Neighbours
from year_profiler.plan.plan import Plan
from year_profiler.records.expectations import Check
from year_profiler.records.job import Job
from year_profiler.records.source import ForeignKey
from year_profiler.settings import Settings
from year_profiler.settings.expect import Expect
from year_profiler.settings.predicates import columns_in, parse_predicate


def own_rules(job: Job, plan: Plan, settings: Settings, neighbours: Neighbours) -> tuple[list[Check], dict[str, str]]:
    """Give the checks, and by its name why a rule can't be one yet. Raises SettingsError for a name that fits nothing.

    An entry under a pattern speaks only for the tables that have its columns.
    """
    checks, waiting = [], {}
    for rule in plan.settings.expect:
        key = next(key for key in reversed(settings.entries_for(job.name)) if rule in settings.tables[key].expect)
        entry, known = f"tables.{key}.expect: {rule.name}", plan.columns
        wanted = rule.references.columns if rule.references else columns_in(parse_predicate(rule.holds or ""))
        missing = [name for name in wanted if not find_name(name, known)]
        if missing and is_pattern(key):
            continue
        if missing and all(may_be_field(name, known) for name in missing):
            waiting[rule.name] = f"{missing[0]} isn't among the fields that are profiled. See maxFields."
            continue
        columns = [require_name(name, known, entry=entry, noun="profiled column") for name in wanted]
        checks.append(_check(rule, columns, entry, job, neighbours))
    return checks, waiting


def _check(rule: Expect, columns: Sequence[str], entry: str, job: Job, neighbours: Neighbours) -> Check:
    if wanted := rule.references:
        if (table := neighbours.find(job, wanted.table)) is None:
            raise SettingsError(f"{entry}: no table {wanted.table!r}, or more than one, can be joined with this one.")
        check = reference(columns, table, wanted.to or columns, "settings")
        return check.replace(name=rule.name, claim=f"The rule {rule.name} is broken: {check.claim}")
    holds = " ".join((rule.holds or "").split())
    return Check(
        name=rule.name,
        kind="rule",
        columns=tuple(columns),
        sentence=f"Each row meets {holds}.",
        claim=f"The rule {rule.name} ({holds}) is broken",
        origin="settings",
        holds=rule.holds or "",
    )


def declared(keys: Sequence[ForeignKey], job: Job, plan: Plan, neighbours: Neighbours) -> Iterator[Check]:
    for key in keys:
        columns, table = [find_name(name, plan.columns) or "" for name in key.columns], neighbours.find(job, key.parent)
        if all(columns) and table and len(columns) == len(key.parent_columns) and not neighbours.is_excluded(table):
            yield reference(columns, table, key.parent_columns, "declared")
