"""Proposing keys between tables: declared ones, those that names point to, and those that only values show.

A name is evidence enough to count a key's orphans, and true keys have some. With no name, the values must lie in a
small table's key far more often than chance would put them there. So two small ranges of whole numbers are no key.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Literal, NamedTuple

from year_profiler.engines import sql
from year_profiler.engines.sql import call
from year_profiler.errors import ConnectionLostError
from year_profiler.judge.roles import is_calendar_part
from year_profiler.learn.key_names import KeyNames, Named, is_named_as_key, key_of
from year_profiler.learn.proposal import Proposal
from year_profiler.learn.sample import sample_of
from year_profiler.learn.surroundings import UNREADABLE, Census, Surroundings
from year_profiler.names import find_name
from year_profiler.plan.checks import CheckWriter, joined
from year_profiler.plan.plan import Plan
from year_profiler.records.expectations import Check, Parent, expectation_name
from year_profiler.records.profile import ColumnProfile, TableProfile
from year_profiler.records.source import NUMBERS, Column

MOST_NAMED, MOST_UNNAMED = 20, 24
"""Pairs of a column and a parent that are tried for one table."""
MOST_SMALL_PARENTS = 10
_MOST_RIVALS = 2
MOST_ORPHANS = 0.3
_UNIQUE, _VERSIONED = 0.98, 0.2
"""A table that a key is named after may hold several versions of each row."""
_CHANCE = 0.01
_LEAST_MISSES = 20


class _Pair(NamedTuple):
    column: ColumnProfile
    table: str
    key: Column
    census: Census


def reference(
    columns: Sequence[str], table: str, theirs: Sequence[str], origin: Literal["learned", "declared", "settings"]
) -> Check:
    """Its `other` is filled in when it is counted."""
    key, parent = (names[0] if len(names) == 1 else f"({', '.join(names)})" for names in (columns, theirs))
    short = table.rpartition(".")[2]
    return Check(
        name=expectation_name("references", *columns),
        kind="references",
        columns=tuple(columns),
        sentence=f"{key} refers to {parent} of {short}.",
        claim=f"{key} has no row in {short}",
        origin=origin,
        parent=Parent(table=table, columns=tuple(theirs)),
    )


def keys(plan: Plan, profile: TableProfile, known: Sequence[Check], around: Surroundings) -> list[Proposal]:
    taken = {name for check in known if check.kind == "references" for name in check.columns}
    columns = {each.name: each for each in profile.columns if _may_refer(each) and each.name not in taken}
    if not columns:
        return []
    # Where no name tells a table's own key, its first column that is unique stands for it.
    own = sorted(
        profile.columns,
        key=lambda each: each.role not in ("key", "rising_id") or _has_nulls(each) or not _is_unique(each),
    )
    stored = [each.name for each in own if not each.parent]
    tables = around.beside() or {plan.name: stored}
    index = around.remembered(("key names", *tables), lambda: KeyNames(tables))
    fields = [name for name in columns if name not in stored]
    parents = index.parents(plan.name, [*stored, *fields]) | index.parents(plan.name, stored)
    for join in around.job.joins:
        name, table = find_name(join.columns[0], parents), around.neighbours.find(around.job, join.parent)
        if name and table and table in tables:
            parents[name].append(Named(table, join.parent_columns[0], is_joined=True))
    named = list(islice(_named(columns, parents, around), MOST_NAMED))
    rest = [each for name, each in columns.items() if name in parents and all(p.column is not each for p in named)]
    unnamed = list(islice(_unnamed(rest, profile.column(key_of(plan.name, stored)), index, around), MOST_UNNAMED))
    return [
        *(_proposal(pair, named, MOST_ORPHANS) for pair in named),
        *(_proposal(pair, unnamed, _CHANCE) for pair in _beyond_chance(unnamed, plan, around)),
    ]


def _proposal(pair: _Pair, rivals: Sequence[_Pair], most_orphans: float) -> Proposal:
    check = reference([pair.column.name], pair.table, [pair.key.name], "learned")
    return Proposal(check.replace(name=f"{check.name}\0{rivals.index(pair)}"), most_orphans, 1, check.name)


def _may_refer(column: ColumnProfile) -> bool:
    total = column.all_years
    is_coded = column.kind in NUMBERS | {"text"} and not (column.field and column.field.type == "length")
    return is_coded and total is not None and total.values_count > 0


def _is_unique(column: ColumnProfile) -> bool:
    return column.all_years is not None and (column.all_years.distinct_proportion or 0) >= _UNIQUE


def _has_nulls(column: ColumnProfile) -> bool:
    """A chain of rows has an end, and a copy of their key has none."""
    return column.all_years is not None and column.all_years.null_count > 0


def _own_pair(column: ColumnProfile, key: ColumnProfile, table: str) -> _Pair | None:
    """The profile has what a census of the table's own key would count."""
    total = key.all_years
    if total is None or not _are_alike(column, key):
        return None
    ends = (total.min_length, total.max_length) if key.kind == "text" else (total.min, total.max)
    return _Pair(
        column,
        table,
        key,
        Census({0: total.values_count}, total.distinct_count or 0, *(float(each or 0) for each in ends)),
    )


def _are_alike(column: Column, key: Column) -> bool:
    return {key.kind, column.kind} <= NUMBERS or key.kind == column.kind == "text"


def _pair(column: ColumnProfile, parent: Named, around: Surroundings) -> _Pair | None:
    with suppress(*UNREADABLE):
        theirs = {each.name: each for each in around.table(parent.table).columns}
        key = theirs.get(find_name(parent.column, theirs) or "")
        if key and _are_alike(column, key):
            return _Pair(column, parent.table, key, around.census(parent.table, key, is_sensitive=column.sensitive))
    return None


def _named(columns: dict[str, ColumnProfile], parents: dict[str, list[Named]], around: Surroundings) -> Iterator[_Pair]:
    found: list[_Pair] = []
    for name, column in sorted(columns.items(), key=lambda each: not is_named_as_key(each[0])):
        for parent in list(dict.fromkeys(parents.get(name, ())))[:_MOST_RIVALS]:
            # Two tables with one key are copies or twins, and a number that isn't called a key is hardly one.
            is_doubtful = _is_unique(column) or not (column.kind == "text" or is_named_as_key(name) or parent.is_joined)
            # A parent's code that comes along with its id says nothing more.
            is_copied = not is_named_as_key(name) and any(
                p.table == parent.table != p.key.name != parent.column for p in found
            )
            pair = None if is_copied or (is_doubtful and not parent.is_of_table) else _pair(column, parent, around)
            least = _VERSIONED if parent.is_of_table else _UNIQUE
            if pair and pair.census.distinct >= max(2, least * pair.census.rows):
                found.append(pair)
                yield pair


def _unnamed(
    columns: Sequence[ColumnProfile], own_key: ColumnProfile, index: KeyNames, around: Surroundings
) -> Iterator[_Pair]:
    columns, table = [each for each in columns if _may_refer_unnamed(each)], around.job.name
    for column in columns if _is_unique(own_key) else ():
        if column is not own_key and (not _is_unique(column) or _has_nulls(column)):
            yield from filter(_fits, filter(None, [_own_pair(column, own_key, table)]))
    columns = [each for each in columns if not _is_unique(each)]
    for parent in _small_parents(columns, [name for name in index.keys if name != table], around) if columns else ():
        pairs = (_pair(each, Named(parent, next(iter(index.keys[parent]))), around) for each in columns)
        yield from filter(_fits, filter(None, pairs))


def _small_parents(columns: Sequence[ColumnProfile], tables: Sequence[str], around: Surroundings) -> list[str]:
    """Those whose rows are nearest in number to some column's values, which takes no scan."""
    counts, distances = [each.all_years.distinct_count or 1 for each in columns if each.all_years], {}
    for name in tables:
        with suppress(*UNREADABLE):
            rows = around.table(name).row_estimate or 0 if around.is_small(name) else 0
            if fitting := [abs(math.log(rows / count)) for count in counts if 2 * rows >= count]:
                distances[name] = min(fitting)
    return sorted(distances, key=distances.__getitem__)[:MOST_SMALL_PARENTS]


def _may_refer_unnamed(column: ColumnProfile) -> bool:
    total = column.all_years
    assert total is not None
    if (total.distinct_count or 0) < 2 or is_calendar_part(column):
        return False
    if column.kind != "text":
        return is_named_as_key(column.name) and total.min is not None and (total.distinct_count or 0) >= _LEAST_MISSES
    is_number = all(each.value == "9" for each in total.shapes or ()) and bool(total.shapes)
    return not is_number and 2 * (total.spaced_count or 0) < total.values_count


def _fits(pair: _Pair) -> bool:
    """Whether the parent's key is unique, and the column's lengths or numbers lie among its own."""
    total, census = pair.column.all_years, pair.census
    assert total is not None
    if census.distinct < max(2, _UNIQUE * census.rows) or (total.distinct_count or 0) > 2 * census.distinct:
        return False
    if pair.column.kind == "text":
        return census.least - 0.5 <= (total.mean_length or 0) <= census.greatest + 0.5
    low, high, span = float(total.min or 0), float(total.max or 0), census.greatest - census.least
    return (
        census.least <= low
        and high - low >= span / 2
        and (total.median or low) <= census.greatest
        and _density(pair) < 0.95
    )


def _density(pair: _Pair) -> float:
    """The chance that a value which refers to nothing is among the parent's all the same."""
    census = pair.census
    room = 26 ** min(census.greatest, 20) if pair.column.kind == "text" else census.greatest - census.least + 1
    return float(min(1, census.distinct / room))


def _beyond_chance(pairs: Sequence[_Pair], plan: Plan, around: Surroundings) -> list[_Pair]:
    if not pairs:
        return []
    writer, inputs, outputs = CheckWriter.of(plan), {}, []
    for place, pair in enumerate(pairs):
        name = pair.column.name
        inputs[f"o{place}"] = writer.orphans(str(place), [name], around.readable(pair.table), [pair.key])
        inputs[f"k{place}"] = plan.dialect.value(pair.column)
        is_orphan, key = sql.column(f"o{place}"), sql.column(f"k{place}")
        outputs += [
            call("COUNT", is_orphan),
            call("SUM", is_orphan),
            sql.count_distinct(sql.when(sql.equal(is_orphan, 0), key)),
        ]
    rows = joined(sql.select(inputs, sample_of(plan, [pair.column for pair in pairs])))
    try:
        counts = iter(around.sample(sql.select(outputs, rows))[0])
    except ConnectionLostError:
        raise
    except UNREADABLE:  # the keys that have names don't depend on it
        return []

    def is_beyond(pair: _Pair) -> bool:
        tested, orphans, met = (int(next(counts) or 0) for _ in range(3))
        miss = 1 - _density(pair)
        is_sure = _density(pair) ** met <= _CHANCE if pair.column.kind == "text" else miss * met >= _LEAST_MISSES
        return met > 1 and is_sure and orphans <= min(0.1, miss / 3) * tested

    return list(filter(is_beyond, pairs))
