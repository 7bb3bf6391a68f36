"""Which columns give counts only. In doubt, a column does."""

from collections.abc import Collection, Sequence

from sqlglot import exp

from year_profiler.names import matches, matches_table
from year_profiler.records.job import Job
from year_profiler.records.snapshot import Snapshot


def named_sensitive(names: Collection[str], job: Job, patterns: Sequence[str]) -> set[str]:
    """By a tag, or by a pattern for the column alone or with its table, as in `staff.salary`."""
    tagged = {name.casefold() for name in job.sensitive_columns}

    def fits(pattern: str, name: str) -> bool:
        table, _, column = pattern.rpartition(".")
        return matches(pattern, name) or (matches(column, name) and matches_table(table, job.name))

    return {n for n in names if job.all_sensitive or n.casefold() in tagged or any(fits(p, n) for p in patterns)}


def derived_from(
    sensitive: Collection[str], query: exp.Query, table: Collection[str], outputs: Collection[str]
) -> set[str]:
    """If a user's query names a sensitive column, all its outputs but the table's own columns."""
    hidden = {name.casefold() for name in sensitive}
    if not any(identifier.name.casefold() in hidden for identifier in query.find_all(exp.Identifier)):
        return set()
    aliases = {alias.alias.casefold() for alias in query.find_all(exp.Alias)}
    return {name for name in outputs if name not in table or name.casefold() in aliases}


def heirs_of_sensitive(names: Collection[str], job: Job, earlier: Snapshot | None) -> set[str]:
    """A rename can be told only after the scan, so until then any new column may be a sensitive one that is gone."""
    present = {name.casefold() for name in names}
    heirs: set[str] = set()
    if job.listed_columns and not present.issuperset(name.casefold() for name in job.sensitive_columns):
        listed = {name.casefold() for name in job.listed_columns}
        heirs.update(name for name in names if name.casefold() not in listed)
    if earlier:
        heirs.update(name for name in names if name in earlier.still_sensitive)
        if any(column.sensitive and column.name not in names for column in earlier.profile.columns):
            heirs.update(set(names) - {column.name for column in (earlier.baseline or earlier.profile).columns})
    return heirs
