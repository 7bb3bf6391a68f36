"""Linking findings into causes, so that one event is one alarm.

Along lineage, a finding joins one upstream that began within a week of it, or in the same month for a view by
month. Without lineage, alarms join if they begin within three days, end alike, and are too many for chance. In one
table it is enough that they begin together, and what belongs to no event joins its own repeats. A cause takes its id
from the finding that has been known longest, so the id stays when a day is refined or another table joins.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from statistics import median_low

from year_profiler.explain.one_table import events_in, recurrences
from year_profiler.explain.same_day import same_day_groups
from year_profiler.explain.upstream import Located, Outline, trace_upstream
from year_profiler.judge import wording
from year_profiler.periods import Period
from year_profiler.records.base import digest
from year_profiler.records.findings import Cause, Finding
from year_profiler.records.results import TableResult

_MOST_NAMED = 20
"""Tables in a sentence. The report lists them all."""


@dataclass(frozen=True)
class Links:
    """A run's causes, and the findings that belong to each."""

    causes: tuple[Cause, ...] = ()
    cause_ids: dict[tuple[str, str], str] = field(default_factory=dict)
    """By a table's name and a finding's id."""

    def marked(self, table: TableResult) -> TableResult:
        """The table, with `cause` set on its findings."""

        def marked(findings: Iterable[Finding]) -> tuple[Finding, ...]:
            return tuple(each.replace(cause=self.cause_ids.get((table.name, each.id))) for each in findings)

        return table.replace(findings=marked(table.findings), accepted_findings=marked(table.accepted_findings))


@dataclass
class _Group:
    origins: list[Located]
    following: list[Located] = field(default_factory=list)
    recurs: bool = False

    @property
    def members(self) -> list[Located]:
        return [*self.origins, *self.following]


def link_causes(tables: Sequence[Outline]) -> Links:
    """Findings join along lineage first. Those that nothing upstream explains may then join by their day."""
    roots = {each: trail[-1] for each, trail in trace_upstream(tables).items()}
    sources = set(roots.values())

    def in_order(findings: Iterable[Located]) -> list[Located]:
        return sorted(findings, key=lambda each: (each not in sources, each.key))

    origins = [each for table in tables for each in table.located() if each not in roots]
    groups = [_Group(in_order(event)) for event in same_day_groups(origins)]
    homes = {each: group for group in groups for each in group.origins}
    # An event of one table adds to one across tables, and never welds two.
    for event in (in_order(event) for table in tables for event in events_in(table)):
        loose = [each for each in event if each not in homes and each not in roots]
        home, echo = next(filter(None, map(homes.get, event)), None), next(filter(roots.get, event), None)
        if echo and not home and sources.isdisjoint(loose):
            roots |= dict.fromkeys(loose, roots[echo])
        elif loose:
            if home is None:
                groups.append(home := _Group([]))
            home.origins += loose
            homes |= dict.fromkeys(loose, home)
    groups += [homes.setdefault(each, _Group([each])) for each in sources - homes.keys()]
    for each in sorted(roots, key=lambda each: each.key):
        homes[roots[each]].following.append(each)
    alone = (each for each in origins if each not in homes and each not in roots)
    groups += [_Group(repeats, recurs=True) for repeats in recurrences(alone)]

    causes, periods = [], {table.name: table.period for table in tables}
    cause_ids: dict[tuple[str, str], str] = {}
    for group in groups:
        if any(each.finding.status != "accepted" for each in group.members):
            feeding = _tables(origin for origin in group.origins if origin in sources)
            causes.append(_cause(group, feeding[0] if len(feeding) == 1 else None, periods[group.origins[0].table]))
            cause_ids |= {each.key: causes[-1].id for each in group.members}
    return Links(tuple(sorted(causes, key=lambda cause: (cause.first_day or date.min, cause.id))), cause_ids)


def _cause(group: _Group, upstream: str | None, period: Period) -> Cause:
    members = group.members
    # The finding that has been known longest names the cause: its id outlasts a new table and a better date.
    eldest = min(members, key=lambda each: each.finding.first_seen or date.max)
    days = _first_days(group.origins) or _first_days(group.following)
    first_day = median_low(days[:1] if group.recurs else days) if days else None  # a sparse table's day is a little off
    tables = _tables(members)
    downstream = wording.listed([name for name in _tables(group.following) if name != upstream], _MOST_NAMED)

    when = f" on {wording.day(first_day)}" if first_day else ""
    if len(tables) == 1:
        message = _in_one_table(group, first_day, period)
        members.sort(key=lambda each: each.finding.rank)
    elif upstream and len(_tables(group.origins)) == 1:
        message = f"A change in {upstream}{when} also shows downstream, in {downstream}."
    else:
        message = f"{len(tables):,} tables changed together{when}: {wording.listed(tables, _MOST_NAMED)}."
        message += f" From {upstream} it reached {downstream}." if upstream and downstream else ""
    return Cause(
        id=digest("cause", eldest.finding.id),
        message=message,
        first_day=first_day,
        finding_ids=tuple(each.finding.id for each in members),
        tables=tuple(tables),
        upstream_table=upstream,
    )


def _in_one_table(group: _Group, day: date | None, period: Period) -> str:
    table, findings = group.origins[0].table, [each.finding for each in group.origins]
    where = wording.listed(list(dict.fromkeys(name for each in findings for name in each.columns or ["whole rows"])), 5)
    if group.recurs:
        times = [
            wording.days(f.first_day, f.last_day) if f.first_day else f"in {wording.years(f.years, period)}"
            for f in findings
        ]
        return f"The same kind of finding recurs in {where} of {table}: {wording.listed(times)}."
    when = f"in {period.label(findings[0].year or 0)}"
    if day:
        when = f"{'on' if all(each.first_day == day for each in findings) else 'around'} {wording.day(day)}"
    return f"A change in {table} {when} shows in {where}."


def _first_days(members: Iterable[Located]) -> list[date]:
    return [each.finding.first_day for each in members if each.finding.first_day]


def _tables(members: Iterable[Located]) -> list[str]:
    return list(dict.fromkeys(each.table for each in members))
