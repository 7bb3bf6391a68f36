"""Making a snapshot fit to store, and an earlier one fit to compare."""

from collections.abc import Mapping
from typing import TypeVar

from year_profiler.records.profile import ColumnProfile, Metrics, TableProfile
from year_profiler.records.snapshot import Snapshot

_Metrics = TypeVar("_Metrics", bound=Metrics)

_TELLING = dict.fromkeys(("min", "max", "mean", "median", "stddev", "top_values", "shapes"))
_LEAST_MIXED = 10
"""A sum of so many different values gives none of them away."""


def without_values(profile: TableProfile) -> TableProfile:
    """Counts and lengths, and the sums by which the next run notices a restated year."""
    return profile.replace(columns=tuple(map(_column_without_values, profile.columns)))


def _column_without_values(column: ColumnProfile) -> ColumnProfile:
    return column.replace(
        all_years=column.all_years and _counts(column.all_years),
        undated=column.undated and _counts(column.undated),
        years=tuple(map(_counts, column.years)),
    )


def _counts(metrics: _Metrics) -> _Metrics:
    return metrics.replace(**_TELLING, sum=metrics.sum if (metrics.distinct_count or 0) >= _LEAST_MIXED else None)


def renamed(snapshot: Snapshot, renames: Mapping[str, str]) -> Snapshot:
    """As if the columns had had their new names all along."""
    if not renames:
        return snapshot

    def now(name: str) -> str:
        return renames.get(name, name)

    profile, first_names = snapshot.profile, snapshot.first_names
    return snapshot.replace(
        profile=profile.replace(
            year_column=profile.year_column and now(profile.year_column),
            columns=tuple(column.replace(name=now(column.name)) for column in profile.columns),
        ),
        runs=tuple(
            run.replace(columns={now(name): each for name, each in run.columns.items()}) for run in snapshot.runs
        ),
        first_names={name: first for name, first in first_names.items() if name not in renames}
        | {new: first_names.get(old, old) for old, new in renames.items()},
    )


def still_sensitive(
    heirs: frozenset[str], earlier: Snapshot, now: Snapshot, renames: Mapping[str, str]
) -> tuple[str, ...]:
    """Of the columns that were measured as if sensitive, those that the renames found don't clear."""
    gone = _sensitive(earlier.profile) - {column.name for column in (now.baseline or now.profile).columns}
    known = {*earlier.still_sensitive, *(new for old, new in renames.items() if old in gone)}
    is_explained = bool(gone) and gone.issubset(renames)
    unexplained = frozenset() if is_explained else heirs.difference(renames.values())
    return tuple(sorted(heirs & known | unexplained))


def forgetting_sensitive(snapshot: Snapshot, now: TableProfile) -> Snapshot:
    """Without the findings that may quote a column which has been tagged sensitive since."""
    newly = _sensitive(now) - _sensitive(snapshot.profile)
    kept = (f for f in snapshot.findings if f.kind == "schema_change" or newly.isdisjoint(f.columns))
    return snapshot.replace(findings=tuple(kept))


def _sensitive(profile: TableProfile) -> set[str]:
    return {column.name for column in profile.columns if column.sensitive}
