"""Proposing that a column is filled exactly when a code has certain values, or when another column is filled."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.sql import Node, call
from year_profiler.judge import wording
from year_profiler.learn.proposal import NEARLY_ALL, Proposal
from year_profiler.learn.sample import Ask, sample_of, third_of
from year_profiler.learn.summary import Summary
from year_profiler.measure.challenge import SLOT, VALUE, paired_with_slots
from year_profiler.measure.layout import may_hold_codes
from year_profiler.measure.slot_sql import VALUE_LENGTH
from year_profiler.measure.tally import Tally
from year_profiler.metrics.values import from_text
from year_profiler.plan.plan import Plan, Target
from year_profiler.records.base import Value
from year_profiler.records.days import Array
from year_profiler.records.expectations import Check, expectation_name
from year_profiler.records.profile import LEAST_HOLDERS
from year_profiler.records.source import Column
from year_profiler.settings.predicates import quoted

_MOST_COLUMNS, _MOST_CODES = 40, 30
_MOST_VALUES, _MOST_NAMED = 30, 4
_LEAST_ROWS = 20
"""On either side."""
_THIRD = sql.column("third")


def presence(
    plan: Plan, targets: Sequence[Target], summary: Summary, ask: Ask, *, names_values: bool
) -> list[Proposal]:
    """A code says more than a fellow column does, so it goes first."""
    sparse = [each.column for each in targets if _is_sparse(summary, summary.filled[each.name])][:_MOST_COLUMNS]
    rows = LEAST_HOLDERS * len(summary.thirds)
    codes = [each.column for each in targets if may_hold_codes(each) and summary.filled[each.name].sum() >= 0.95 * rows]
    found: dict[str, Check] = {}
    if sparse and (codes := codes[:_MOST_CODES]) and plan.dialect.max_grouping_sets:
        by_code: dict[int, dict[Value, Array]] = defaultdict(dict)
        for slot, text, *counts in sorted(map(tuple, ask(_statement(plan, sparse, codes)))):
            by_code[int(slot)][from_text(text, codes[int(slot)].kind)] = np.array(counts, dtype=float)
        listed = LEAST_HOLDERS * (summary.thirds < 3).sum()
        for slot, values in sorted(by_code.items(), key=lambda pair: len(pair[1])):
            if len(values) <= _MOST_VALUES and sum(each[0] for each in values.values()) >= 0.95 * listed:
                found = dict(_by_code(sparse, codes[slot], values, names_values)) | found
    found |= _together([each for each in sparse if each.name not in found], summary)
    return [Proposal(check, NEARLY_ALL / 2) for check in found.values()]


def _is_sparse(summary: Summary, filled: Array) -> bool:
    """In the older rows, so that it isn't a fault or a late birth that makes it so."""
    older = filled[summary.thirds < 3]
    is_sparse = min(older.sum(), LEAST_HOLDERS * len(older) - older.sum()) >= _LEAST_ROWS
    by_third = (filled[summary.thirds == third] for third in (1, 2))
    return bool(is_sparse and all(0 < each.mean() < LEAST_HOLDERS for each in by_third if len(each)))


def _statement(plan: Plan, sparse: Sequence[Column], codes: Sequence[Column]) -> Node:
    dialect = plan.dialect
    flags = {f"f{at}": sql.when(dialect.is_missing(dialect.stored(c), c), 0, 1) for at, c in enumerate(sparse)}
    kept = flags | {_THIRD.name: third_of(plan)}
    sample = sample_of(plan, [*sparse, *codes])
    rows = paired_with_slots(
        Tally(plan), codes, lambda more: dialect.evaluated_once(sql.select(kept | more, sample)), list(kept)
    )
    outputs = [SLOT, VALUE, sql.count_rows(), *(call("SUM", sql.column(each)) for each in flags)]
    where, is_common = (
        [sql.op(_THIRD, exp.LT, 3), sql.not_null(VALUE)],
        sql.op(sql.count_rows(), exp.GTE, LEAST_HOLDERS),
    )
    return sql.select(outputs, rows, where=where, group=sql.group_by(SLOT, VALUE), having=is_common)


def _by_code(
    sparse: Sequence[Column], code: Column, values: Mapping[Value, Array], names_values: bool
) -> Iterator[tuple[str, Check]]:
    counts = np.array(list(values.values()))
    for column, filled in zip(sparse, counts.T[1:], strict=True):
        rows = counts[:, 0]
        is_filled = 2 * filled > rows
        wrong = np.where(is_filled, rows - filled, filled).sum()
        is_named_side = is_filled.sum() <= (~is_filled).sum()
        named = [value for value, each in zip(values, is_filled, strict=True) if each == is_named_side]
        least = min(rows[is_filled].sum(), rows[~is_filled].sum())
        if least >= _LEAST_ROWS and wrong <= 5 * NEARLY_ALL * least and len(named) <= _MOST_NAMED:
            if any(len(str(each)) >= VALUE_LENGTH for each in named):
                continue
            own, among = (
                quoted(column.name),
                f"{quoted(code.name)} IN ({', '.join(sql.literal(v).sql() for v in named)})",
            )
            state, inside, outside = ("filled", "NOT NULL", "NULL") if is_named_side else ("null", "NULL", "NOT NULL")
            which = f"is {' or '.join(map(wording.quoted, named))}" if names_values else "has certain values"
            holds = f"({among} AND {own} IS {inside}) OR (NOT {among} AND {own} IS {outside})"
            check = _check(column.name, code.name, f"{state} exactly when {code.name} {which}", holds)
            yield column.name, check.replace(names_codes=True)


def _together(sparse: Sequence[Column], summary: Summary) -> dict[str, Check]:
    """Each is set against the first that has its nulls. Fields of one parent are left to the parent."""
    found, older = {}, summary.thirds < 3
    for place, column in enumerate(sparse):
        own = summary.filled[column.name][older]
        least = min(own.sum(), LEAST_HOLDERS * len(own) - own.sum())
        for other in (each for each in sparse[:place] if each.name not in found and not column.parent):
            if np.abs(own - summary.filled[other.name][older]).sum() <= NEARLY_ALL * least:
                a, b = quoted(column.name), quoted(other.name)
                holds = f"({a} IS NULL AND {b} IS NULL) OR ({a} IS NOT NULL AND {b} IS NOT NULL)"
                found[column.name] = _check(column.name, other.name, f"filled exactly when {other.name} is", holds)
                break
    return found


def _check(column: str, other: str, when: str, holds: str) -> Check:
    return Check(
        name=expectation_name("filled_when", column, other),
        kind="filled_when",
        columns=(column, other),
        sentence=f"{column} is {when}.",
        claim=f"{column} should be {when}, and that fails",
        holds=holds,
    )
