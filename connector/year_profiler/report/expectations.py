"""A table's expectations as the page and the catalog's test results list them."""

from collections.abc import Iterable
from typing import get_args

from year_profiler.judge import wording
from year_profiler.records.expectations import Expectation, ExpectationKind

_ORIGINS = {"learned": "It was learned", "declared": "It is declared", "settings": "It is a rule in the settings"}


def in_order(expectations: Iterable[Expectation]) -> list[Expectation]:
    """A steward's own come first, and the types of fields, which may be many, last."""
    kinds = get_args(ExpectationKind)
    return sorted(expectations, key=lambda each: (each.origin != "settings", kinds.index(each.kind)))


def standing(expectation: Expectation) -> str:
    """Say where it comes from, and how well it holds."""
    origin, share = _ORIGINS[expectation.origin], expectation.share
    if share is None:
        return f"{origin}, and no rows were checked against it."
    return f"{origin}, and holds in {'all' if share == 1 else f'{wording.percent(share)} of'} checked rows."
