"""Telling one event in tables that lineage doesn't connect from faults that merely share a day.

Among many tables some faults always do. So a group counts only if chance would seldom bring so many tables
together anywhere in the run, given how thickly such findings lie.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from year_profiler.explain.upstream import NEAR_DAYS, Located

_CHANCE = 0.05
"""The number of false groups to expect in a run."""
_SEASON_DAYS = 45
_YEAR_DAYS, _MONTH_DAYS = 365, 30


@dataclass(frozen=True)
class _Dated:
    located: Located
    first: int
    last: int | None
    """Both are ordinals."""


@dataclass(frozen=True)
class _Pool:
    """Findings that have something in common, by first day."""

    members: Sequence[_Dated]
    is_alike: bool
    """False for the pool of all findings."""

    @cached_property
    def turns(self) -> list[int]:
        return [_turn(each.first) for each in self.members]

    def around(self, day: int, reach: int) -> Sequence[_Dated]:
        start, stop = (bisect_left(self.members, d, key=lambda e: e.first) for d in (day - reach, day + reach + 1))
        return self.members[start:stop]


def same_day_groups(findings: Sequence[Located]) -> list[list[Located]]:
    """Groups of warnings and critical findings that begin together and end alike, each in two tables or more."""
    dated = [
        _Dated(each, first.toordinal(), last.toordinal() if (last := each.finding.last_day) else None)
        for each in findings
        if (first := each.finding.first_day) and each.finding.severity != "info"
    ]
    if not dated:
        return []
    dated.sort(key=lambda each: (each.first, each.located.key))
    history = max(dated[-1].first - dated[0].first, _YEAR_DAYS)

    def chance(group: Sequence[_Dated], pool: _Pool) -> float:
        return len(dated) * _chance(group, pool, history)

    proposed = [(group, pool) for pool in _pools(dated) for group in _proposals(pool) if chance(group, pool) < _CHANCE]
    taken: set[Located] = set()
    groups = []
    for group, pool in sorted(proposed, key=lambda pair: (-_table_count(pair[0]), -len(pair[0]), chance(*pair))):
        rest = [each for each in group if each.located not in taken]
        if chance(rest, pool) < _CHANCE:
            groups.append([each.located for each in rest])
            taken.update(groups[-1])
    return groups


def _pools(dated: Sequence[_Dated]) -> Iterator[_Pool]:
    """Findings of one kind, or in one segment, are fewer than all, so it takes fewer of them to be no accident."""
    alike: dict[object, list[_Dated]] = defaultdict(list)
    for each in dated:
        finding = each.located.finding
        alike[finding.kind].append(each)
        parts = finding.segment.parts if finding.segment else ()
        for values in dict.fromkeys(frozenset(part.values) for part in parts if part.values):
            alike[values].append(each)
    yield _Pool(dated, is_alike=False)
    yield from (_Pool(members, is_alike=True) for members in alike.values())


def _proposals(pool: _Pool) -> Iterator[list[_Dated]]:
    """Each group lies around one finding's days, so that near days can't form a chain."""
    for first, last in dict.fromkeys((each.first, each.last) for each in pool.members):
        for reach in (0, NEAR_DAYS):
            yield [each for each in pool.around(first, reach) if _ends_alike(each.last, last)]


def _ends_alike(one: int | None, other: int | None) -> bool:
    return one == other if one is None or other is None else abs(one - other) <= NEAR_DAYS


def _table_count(group: Sequence[_Dated]) -> int:
    return len({each.located.table for each in group})


def _chance(group: Sequence[_Dated], pool: _Pool, history: int) -> float:
    """How likely it is that one finding has so many other tables so near, if the pool's findings are unrelated."""
    tables = _table_count(group)
    if tables < 2:
        return 1
    spread = group[-1].first - group[0].first
    if tables == 2 and spread and not pool.is_alike:
        return 1
    # Faults crowd into some weeks, above all the latest, since older ones have been mended.
    season = len(pool.around(group[0].first, _SEASON_DAYS)) - len(group)
    per_day = max((len(pool.members) - len(group) + 1) / history, season / (2 * _SEASON_DAYS))
    expected = per_day * (2 * spread + 1)
    turns = [_turn(each.first) for each in group]
    if turn := max(turns):
        others = pool.turns.count(turn) - turns.count(turn)
        expected = max(expected, (others + 1) * turn / history)
    return _poisson_tail(tables - 1, expected)


def _turn(ordinal: int) -> int:
    """The days from one such turn of the calendar to the next, or 0 for a plain day.

    Much begins with a year or a month, and a table that is dated by month has no other days.
    """
    if any(date.fromordinal(max(1, ordinal - back)).timetuple().tm_yday == 1 for back in range(NEAR_DAYS + 1)):
        return _YEAR_DAYS
    return _MONTH_DAYS if date.fromordinal(ordinal).day == 1 else 0


def _poisson_tail(least: int, mean: float) -> float:
    return max(0.0, 1 - sum(math.exp(n * math.log(mean) - mean - math.lgamma(n + 1)) for n in range(least)))
