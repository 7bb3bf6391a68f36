"""Proposing that one date follows another, or that one number bounds another."""

from collections.abc import Iterator, Sequence

import numpy as np

from year_profiler.learn.proposal import NEARLY_ALL, Proposal
from year_profiler.learn.summary import Summary
from year_profiler.names import words
from year_profiler.records.days import Array
from year_profiler.records.expectations import Check, expectation_name
from year_profiler.records.source import DATES, Column
from year_profiler.settings.predicates import quoted

_LEAST_DATES, _LEAST_NUMBERS, _LEAST_MEANS = 3, 100, 20
_ENDS = {"min", "max", "low", "high", "lower", "upper", "minimum", "maximum"}
_OVERLAP = 0.05


def orders(summary: Summary, formulas: Sequence[Proposal]) -> Iterator[Proposal]:
    for (one, other), counts in summary.comparisons.items():
        is_date = one.kind in DATES
        if not is_date and any({one.name, other.name} <= set(each.check.columns) for each in formulas):
            continue
        for part in (counts, counts[summary.thirds == 1]):
            less, more, equal = part.sum(0)
            rows = less + more + equal
            is_held = rows >= (_LEAST_DATES if is_date else _LEAST_NUMBERS) and min(less, more) <= 2 * NEARLY_ALL * rows
            if is_held and (is_date or _is_a_bound(summary, one, other, part.sum(0))):
                # Of many pairs of numbers, some are mostly in order by their nature, so a bound may hardly ever fail.
                yield Proposal(_check(one, other, is_least=more >= less), NEARLY_ALL if is_date else NEARLY_ALL / 50)
                break


def _is_a_bound(summary: Summary, one: Column, other: Column, counts: Array) -> bool:
    """A number that is merely smaller than another doesn't bound it. Their ranges must overlap, and for a reason."""
    less, more, equal = counts
    names = set(words(one.name)), set(words(other.name))
    has_reason = equal >= NEARLY_ALL * counts.sum() or all(each & _ENDS for each in names)
    if not has_reason or max(less, more) < 0.1 * counts.sum():
        return False
    own, theirs = (summary.means[:, summary.numbers.index(each)] for each in (one, other))
    own, theirs = own[np.isfinite(own)], theirs[np.isfinite(theirs)]
    if min(len(np.unique(own)), len(np.unique(theirs))) < _LEAST_MEANS:  # a rare flag lies below most things
        return False
    return bool(_OVERLAP <= (own[:, None] > theirs).mean() <= 1 - _OVERLAP)


def _check(one: Column, other: Column, *, is_least: bool) -> Check:
    wrong = (("after", "before") if one.kind in DATES else ("more than", "less than"))[int(is_least)]
    return Check(
        name=expectation_name("order", one.name, other.name),
        kind="order",
        columns=(one.name, other.name),
        sentence=f"{one.name} is never {wrong} {other.name}.",
        claim=f"{one.name} is {wrong} {other.name}",
        holds=f"{quoted(one.name)} {'>=' if is_least else '<='} {quoted(other.name)}",
    )
