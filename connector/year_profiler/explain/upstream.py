"""Tracing a finding along lineage and keys, to the finding upstream that it repeats."""

from calendar import monthrange
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from year_profiler.periods import CALENDAR_YEAR, Period
from year_profiler.records.findings import BETWEEN_RUNS, Finding
from year_profiler.records.profile import TableProfile
from year_profiler.records.results import TableResult
from year_profiler.records.schema import Dependent, Lineage
from year_profiler.records.snapshot import Snapshot

NEAR_DAYS = 3
"""A sparse table dates a change only so exactly."""
_VIEW_DAYS = 7
"""A view may thin out or dilute its source's rows, so its days are less exact."""
_MONTH_DAYS = 31
_LOST_ROWS = ("row_drop", "missing_year", "stale")


@dataclass(frozen=True)
class Located:
    """A finding in its table."""

    table: str
    finding: Finding

    @property
    def key(self) -> tuple[str, str]:
        return self.table, self.finding.id

    def __hash__(self) -> int:
        return hash(self.key)


@dataclass(frozen=True)
class Outline:
    """The little of a table that linking needs, and so all that a run has to keep of it."""

    name: str
    findings: tuple[Finding, ...]
    """Accepted ones too: what a person has accepted in a source still explains its views."""
    columns: tuple[str, ...] = ()
    lineage: tuple[Lineage, ...] = ()
    has_days: bool = False
    period: Period = CALENDAR_YEAR

    @classmethod
    def of(cls, result: TableResult, lineage: Iterable[Lineage] = ()) -> "Outline":
        return cls._of(result, (*result.findings, *result.accepted_findings), lineage)

    @classmethod
    def stored(cls, snapshot: Snapshot) -> "Outline":
        return cls._of(snapshot.profile, snapshot.findings, snapshot.lineage)

    @classmethod
    def _of(cls, table: TableProfile, findings: tuple[Finding, ...], lineage: Iterable[Lineage]) -> "Outline":
        columns = tuple(column.name for column in table.columns)
        return cls(table.name, findings, columns, tuple(lineage), table.last_day is not None, Period.of(table))

    def located(self) -> list[Located]:
        return [Located(self.name, finding) for finding in self.findings]


def trace_upstream(tables: Sequence[Outline]) -> dict[Located, list[Located]]:
    """For each finding that repeats another: the findings that lead to it, with the one furthest upstream last."""
    candidates: dict[Located, list[tuple[tuple[int, ...], Located]]] = defaultdict(list)
    for source, view, uses in _edges(tables):
        used = set() if any(use.selects_all for use in uses) else _folded(c for use in uses for c in use.columns)
        for origin in source.located():
            for echo in view.located():
                if _repeats(echo.finding, origin.finding, used, _folded(source.columns)):
                    rank = (*_unlikeness(echo.finding, origin.finding), min(use.distance for use in uses))
                    candidates[echo].append((rank, origin))

    by_name = {table.name: table for table in tables}
    for echo in (each for table in tables for each in table.located()):
        parent = by_name.get(echo.finding.focus.other_table or "")
        origins_there = (each for each in parent.located() if each != echo) if parent else ()
        candidates[echo] += [
            ((False, False, 0, each.finding.rank), each)
            for each in origins_there
            if _leaves_short(each.finding, echo.finding)
        ]

    # One origin each, so that a view never welds two faults of its sources together.
    origins: dict[Located, Located] = {}

    def trail(each: Located) -> list[Located]:
        found = []
        while each in origins:
            found.append(each := origins[each])
        return found

    for echo in sorted(candidates, key=lambda each: each.key, reverse=True):
        for _, origin in sorted(candidates[echo], key=lambda pair: (pair[0], pair[1].key)):
            if echo not in trail(origin):  # lineage may hold a cycle
                origins[echo] = origin
                break
    return {echo: trail(echo) for echo in origins}


def _edges(tables: Sequence[Outline]) -> Iterator[tuple[Outline, Outline, list[Dependent]]]:
    """Each table, one that is downstream of it, and what each source of lineage says of that."""
    by_last_part = defaultdict(list)
    for table in tables:
        by_last_part[_parts(table.name)[-1]].append(table)
    by_name = {table.name: table for table in tables}
    for source in tables:
        uses = defaultdict(list)
        for dependent in (each for entry in source.lineage for each in entry.dependents):
            view = _table_named(dependent.name, by_last_part[_parts(dependent.name)[-1]], source)
            if view and view is not source:
                uses[view.name].append(dependent)
        yield from ((source, by_name[name], found) for name, found in uses.items())


def _table_named(name: str, tables: Sequence[Outline], source: Outline) -> Outline | None:
    """A run and its lineage qualify names to different lengths. In doubt it is the table nearest to the source."""
    wanted = _parts(name)

    def fit(table: Outline) -> tuple[bool, int, int]:
        parts = _parts(table.name)
        shared = min(len(parts), len(wanted))
        nearness = sum(own == other for own, other in zip(parts[:-1], _parts(source.name)[:-1], strict=False))
        return table.name == name, shared if parts[-shared:] == wanted[-shared:] else 0, nearness

    best = max((table for table in tables if fit(table)[1]), key=fit, default=None)
    return best if best and sum(fit(table) == fit(best) for table in tables) == 1 else None


def _parts(name: str) -> list[str]:
    return name.replace('"', "").casefold().split(".")


def _folded(names: Iterable[str]) -> set[str]:
    return {name.casefold() for name in names}


def _repeats(echo: Finding, origin: Finding, used: set[str], source_columns: set[str]) -> bool:
    """`used` holds the source's columns that the view reads. It is empty where that may be any."""
    own, theirs = _folded(echo.columns), _folded(origin.columns)
    if used and theirs and used.isdisjoint(theirs) and own.isdisjoint(theirs):
        return False
    # A column that the view passes on under its name has the faults of that column, but for a changed filter.
    is_other_column = bool(own) and own <= source_columns and own.isdisjoint(theirs)
    if echo.first_day and origin.first_day:
        if is_other_column and abs((echo.first_day - origin.first_day).days) > NEAR_DAYS:
            return False
        ends_in_time = origin.last_day is None or bool(
            echo.last_day and (echo.last_day <= origin.last_day or _is_near(echo.last_day, origin.last_day))
        )
        return _is_near(echo.first_day, origin.first_day) and ends_in_time

    # A year is weak evidence, so the columns must fit too.
    if is_other_column:
        return False
    ours, others = echo.years, origin.years
    if not ours or not others or echo.kind in BETWEEN_RUNS or origin.kind in BETWEEN_RUNS:
        is_same_column = echo.kind != "schema_change" or own == theirs
        return echo.kind == origin.kind and ours[:1] == others[:1] and is_same_column
    is_related = echo.kind == origin.kind or bool(own & theirs) or bool(own and used & theirs)
    # What begins late in a year may show only in the next.
    return is_related and (ours[0] in others[:2] or others[0] in ours[:2])


def _leaves_short(origin: Finding, echo: Finding) -> bool:
    """Whether a parent's finding may be why keys find no row in it, or why a total differs from it."""
    is_of_rows = origin.kind in _LOST_ROWS or bool(origin.focus.rows_before)
    is_of_rows = is_of_rows or (origin.metric == "rowCount" and (origin.seen or 0) < (origin.expected or 0))
    is_of_copies = echo.kind == "out_of_balance" and origin.kind in ("duplicate_rows", "row_surge")
    is_of_key = not set(origin.columns).isdisjoint(echo.focus.other_columns)
    if not (is_of_rows or is_of_copies or is_of_key) or origin.focus.was_always_there or echo.focus.was_always_there:
        return False
    # Rows of any age may refer to the lost ones, so the days needn't agree where both came with one run.
    came_together = origin.after_first_run and echo.after_first_run and origin.first_seen == echo.first_seen
    return came_together or bool(origin.first_day and echo.first_day and _is_near(echo.first_day, origin.first_day))


def _is_near(echo: date, origin: date) -> bool:
    """A view by month dates a change to the first or last day of its month, or to the first of the next."""
    months_later = 12 * (echo.year - origin.year) + echo.month - origin.month
    ends_month = echo.day == monthrange(echo.year, echo.month)[1]
    is_by_month = months_later in (0, 1) if echo.day == 1 else months_later == 0 and ends_month
    return is_by_month or abs((echo - origin).days) <= _VIEW_DAYS


def _unlikeness(echo: Finding, origin: Finding) -> tuple[int, ...]:
    apart = abs((echo.first_day - origin.first_day).days) if echo.first_day and origin.first_day else _MONTH_DAYS
    is_other_column = _folded(echo.columns).isdisjoint(_folded(origin.columns))
    return is_other_column, echo.kind != origin.kind, apart
