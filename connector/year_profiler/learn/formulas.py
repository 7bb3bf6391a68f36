"""Proposing formulas: short sums, products, ratios, and one number as a multiple of another, all within rounding.

Each number is tried against the twenty nearest to it in the table, first in a few groups and then in all.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, reduce
from itertools import combinations, permutations

import numpy as np

from year_profiler.learn.proposal import Proposal
from year_profiler.learn.summary import Summary
from year_profiler.records.days import Array
from year_profiler.records.expectations import Check, expectation_name
from year_profiler.records.profile import LEAST_HOLDERS
from year_profiler.settings.predicates import quoted

_NEAREST = {1: 20, 2: 20, 3: 12, 4: 8}
"""By the number of operands."""
_PROBES, _LEAST_GROUPS, _MOST_TRIED = 24, 8, 4
_HELD = 0.85
_PRECISION = 1e-6
_MOST_DECIMALS = 4
_VARIED = 30
"""With fewer different means, a line may pass through them because they are a price list."""


@dataclass(frozen=True)
class _Form:
    text: str
    weights: tuple[float, ...]
    is_product: bool = False
    constant: float = 0
    takes_rest: bool = False
    """Whether its last factor is 1 less the operand."""


_FORMS = (
    _Form("{} + {}", (1, 1)),
    _Form("{} × {}", (1, 1), is_product=True),
    _Form("{} × {} / 100", (1, 1), is_product=True, constant=-math.log(100)),
    _Form("{} / {}", (1, -1), is_product=True),
    _Form("100 × {} / {}", (1, -1), is_product=True, constant=math.log(100)),
    _Form("100 × {} + {}", (100, 1)),
    _Form("60 × {} + {}", (60, 1)),
    _Form("{} × (1 - {})", (1, 1), is_product=True, takes_rest=True),
    _Form("{} + {} + {}", (1, 1, 1)),
    _Form("{} + {} - {}", (1, 1, -1)),
    _Form("{} × {} × {}", (1, 1, 1), is_product=True),
    _Form("{} × {} × (1 - {})", (1, 1, 1), is_product=True, takes_rest=True),
    _Form("{} + {} + {} + {}", (1, 1, 1, 1)),
    _Form("{} + {} + {} - {}", (1, 1, 1, -1)),
)


@np.errstate(all="ignore")
def formulas(summary: Summary) -> list[Proposal]:
    """Simple forms go first, and later columns, since a result mostly follows what it is made of."""
    search, found = _Search(summary), dict[frozenset[int], Proposal]()
    for form in (None, *_FORMS):
        for lead in reversed(search.varied):
            for fitted, operands in search.fitting(lead, form):
                used = frozenset((lead, *operands))
                # A long sum of numbers that all have their formulas only follows from those.
                is_implied = len(operands) > 2 and used <= frozenset().union(*found)
                if not (is_implied or any(known <= used for known in found)) and search.holds(lead, fitted, operands):
                    found[used] = search.proposal(lead, fitted, operands)
                    if form is None:  # it would only repeat the other's formulas
                        search.varied.remove(lead)
                    break
    return list(found.values())


class _Search:
    def __init__(self, summary: Summary) -> None:
        self._summary, self._means = summary, summary.means
        self._distinct = [len(np.unique(each[np.isfinite(each)])) for each in summary.means.T]
        self.varied = [place for place, count in enumerate(self._distinct) if count >= 4]
        self._units = [_unit(each * LEAST_HOLDERS) for each in summary.means.T]
        self._probes = {lead: _spread(np.flatnonzero(np.abs(self._means[:, lead]) > 0)) for lead in self.varied}

    def fitting(self, lead: int, form: _Form | None) -> Iterator[tuple[_Form, Sequence[int]]]:
        """Give the operands that fit in the probes, the best first. With no form, it looks for a line."""
        others = sorted((each for each in self.varied if each != lead), key=lambda each: abs(each - lead))
        pool, probes = np.array(sorted(others[: _NEAREST[len(form.weights) if form else 1]])), self._probes[lead]
        if len(probes) < _LEAST_GROUPS or len(pool) < (len(form.weights) if form else 1):
            return
        if form is None:
            yield from self._lines(lead, pool, probes)
            return
        if len(form.weights) > 2 and self._distinct[lead] <= LEAST_HOLDERS + 1:  # flags fit long sums by accident
            return
        choices = pool[_choices(len(pool), form)]
        terms = [self._terms(form, at)[probes].take(choices[:, at], 1) for at in range(choices.shape[1])]
        own, slack = self._own(lead, form, self._unit(lead, form, ()))
        hits = (np.abs(own[probes, None] - _value(form, terms)) <= slack[probes, None]).sum(0)
        best = np.argsort(-hits, kind="stable")[:_MOST_TRIED]
        yield from ((form, choices[each].tolist()) for each in best if hits[each] >= len(probes) / 4)

    def _lines(self, lead: int, pool: Array, probes: Array) -> Iterator[tuple[_Form, Sequence[int]]]:
        own, theirs = self._means[probes, lead], self._means[probes][:, pool]
        slopes = np.diff(own)[:, None] / np.diff(theirs, axis=0)
        alike = (
            (np.abs(np.diff(slopes, axis=0)) <= 0.02 * np.abs(slopes[1:])) & (slopes[1:] != 0) & np.isfinite(slopes[1:])
        )
        for place in np.flatnonzero(alike.sum(0) >= len(probes) / 5).tolist():
            other, slope = int(pool[place]), float(np.median(slopes[1:, place][alike[:, place]]))
            a, b = self._means[:, lead], self._means[:, other]
            residuals = np.abs(a - slope * b - np.nanmedian(a - slope * b))
            is_on = residuals <= np.nanquantile(residuals, 0.6)
            slope = float(np.polyfit(b[is_on], a[is_on], 1)[0]) if np.ptp(b[is_on]) else slope
            # Rounding must be a small part of its spread, or any two numbers that rise together lie on a line.
            is_varied = self._distinct[other] >= _VARIED and np.nanstd(a) >= 50 * self._units[lead]
            for digits in range(1, 8):
                factor = float(f"{slope:.{digits}g}")
                offset = round(float(np.nanmedian(a - factor * b)), _MOST_DECIMALS)
                offset = 0 if abs(offset) <= self._units[lead] / 2 else float(f"{offset:.6g}")
                is_precise = np.nanmax(np.abs(b)) * abs(factor - slope) <= self._units[lead] / 2 + 1e-7 * np.nanmax(
                    np.abs(a)
                )
                if is_precise and factor and (abs(factor) == 1 or is_varied):
                    yield _line(factor, offset), [other]
                    break

    def holds(self, lead: int, form: _Form, operands: Sequence[int]) -> bool:
        """Whether it fits nearly all groups of some time, and each operand has a part in that."""
        terms = [self._terms(form, at)[:, each] for at, each in enumerate(operands)]
        own, slack = self._own(lead, form, self._unit(lead, form, operands))
        error, thirds = np.abs(own - _value(form, terms)), self._summary.thirds
        parts = [np.isfinite(error) & part for part in (thirds > 0, thirds == 1, thirds == 3)]
        parts = [each for each in parts if each.sum() >= _LEAST_GROUPS]
        for part in parts if any((error <= slack)[each].mean() >= _HELD for each in parts) else ():
            matters = (
                (np.abs(weight * (term - np.median(term[part]))) > 2 * slack) & part
                for term, weight in zip(terms, form.weights, strict=True)
            )
            if all(each.sum() >= _LEAST_GROUPS and (error <= slack)[each].mean() >= _HELD for each in matters):
                return bool((error <= slack)[part].mean() >= _HELD)
        return False

    def proposal(self, lead: int, form: _Form, operands: Sequence[int]) -> Proposal:
        own, *names = (self._summary.numbers[each].name for each in (lead, *operands))
        shown, formula = form.text.format(*names), form.text.replace("×", "*").format(*map(quoted, names))
        slack = f"{self._unit(lead, form, operands):g} + {_PRECISION:g} * ABS({quoted(own)})"
        is_exact = self._unit(lead, form, operands) == 0 and self._units[lead] == 1
        check = Check(
            name=expectation_name("formula", own, *names),
            kind="formula",
            columns=(own, *names),
            sentence=f"{own} is {shown}{'' if is_exact else ', within rounding'}.",
            claim=f"{own} is not {shown}",
            holds=f"{quoted(own)} = {formula}" if is_exact else f"ABS({quoted(own)} - ({formula})) <= {slack}",
        )
        return Proposal(check)

    def _terms(self, form: _Form, at: int) -> Array:
        if form.takes_rest and at == len(form.weights) - 1:
            return self._summary.logs_of_rest
        return self._summary.logs if form.is_product else self._means

    def _own(self, lead: int, form: _Form, unit: float) -> tuple[Array, Array]:
        """Give its side of the formula, and how far rounding may move that."""
        own = (self._summary.logs if form.is_product else self._means)[:, lead]
        if form.is_product:
            return own, 2 * unit / np.exp(own) + _PRECISION
        return own, unit + (_PRECISION if self._units[lead] < 1 else 1e-12) * np.abs(own)

    def _unit(self, lead: int, form: _Form, operands: Sequence[int]) -> float:
        """Whole numbers add and multiply exactly. Anything else may have been rounded or cut, term by term."""
        is_whole = self._units[lead] == 1 and bool(operands) and all(self._units[each] == 1 for each in operands)
        if is_whole and "/" not in form.text and all(float(each).is_integer() for each in form.weights):
            return 0
        return self._units[lead] * (1 if form.is_product else math.ceil(len(form.weights) / 2))


def _line(factor: float, offset: float) -> _Form:
    term = "{}" if abs(factor) == 1 else f"{abs(factor):.8g} × {{}}"
    if factor < 0:
        text = f"{offset:.8g} - {term}" if offset else f"-{term}"
    else:
        text = f"{term} {'+' if offset > 0 else '-'} {abs(offset):.8g}" if offset else term
    return replace(_Form(text, (factor,)), constant=offset)


def _value(form: _Form, terms: Sequence[Array]) -> Array:
    weighted = (term if weight == 1 else weight * term for weight, term in zip(form.weights, terms, strict=True))
    return np.asarray(reduce(np.add, weighted) + form.constant)


@cache
def _choices(count: int, form: _Form) -> Array:
    """The operands' places. All but the last may be swapped, and the last too if it enters as they do."""
    arity = len(form.weights)
    if len(set(form.weights)) == 1 and not form.takes_rest:
        return np.array(list(combinations(range(count), arity)))
    return np.array([each for each in permutations(range(count), arity) if list(each[:-1]) == sorted(each[:-1])])


def _unit(sums: Array) -> float:
    """The last decimal place that most of a column's numbers use, or 0 if they aren't rounded."""
    sums = sums[np.isfinite(sums) & (sums != 0)]
    for decimals in range(_MOST_DECIMALS + 1):
        scaled = sums * 10**decimals
        if len(sums) and (np.abs(scaled - np.round(scaled)) < 1e-4).mean() >= 0.75:
            return float(10**-decimals)
    return 0


def _spread(groups: Array) -> Array:
    return np.asarray(groups[np.linspace(0, len(groups) - 1, min(len(groups), _PROBES)).astype(int)])
