"""A check that may turn out to hold, and the test of whether it has."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from year_profiler.records.days import ColumnDays
from year_profiler.records.expectations import Check

NEARLY_ALL = 0.01
LEAST_TESTED = 30


@dataclass(frozen=True)
class Proposal:
    check: Check
    most_broken: float = NEARLY_ALL
    least_tested: int = LEAST_TESTED
    question: str | None = None
    """Of the proposals that answer one question, only the best is kept."""

    @property
    def name(self) -> str:
        """The name that its check will have. Until then, rivals are told apart by a number after it."""
        return self.check.name.partition("\0")[0]


def break_share(check: Check, days: ColumnDays | None, *, only_newest: bool) -> float:
    """In the best of its first third, its last and all its rows, so that a fault doesn't keep it from being learned."""
    years = (check.years or {}).values()
    tested, broken = np.array([(each.tested, each.broken) for each in years]).reshape(-1, 2).T
    if days and (counts := days.metrics["values_count"]).days.any():
        order = np.argsort(counts.days)
        tested = counts.numbers[order]
        broken = tested - days.metrics["zero_count"].numbers[order]
    reached, third = np.cumsum(tested), max(tested.sum() / 3, LEAST_TESTED)
    parts = (reached > tested.sum() - third, reached - tested < third, reached >= 0)[: 1 if only_newest else 3]
    return float(min(broken[part].sum() / max(tested[part].sum(), 1) for part in parts))


def confirmed(
    proposals: Iterable[Proposal],
    counted: Mapping[str, Check],
    days: Mapping[str, ColumnDays],
    retired: Collection[str],
) -> list[tuple[Proposal, Check]]:
    """Give those that have held, with their counts. Between rivals that did about as well, the earlier wins."""
    best: dict[str, tuple[float, Proposal, Check]] = {}
    for proposal in (each for each in proposals if each.check.name in counted):
        check, question = counted[proposal.check.name], proposal.question or proposal.name
        share = break_share(check, days.get(check.key), only_newest=proposal.name in retired)
        has_held = check.total.tested >= proposal.least_tested and share <= proposal.most_broken
        if has_held and (question not in best or share < best[question][0] - NEARLY_ALL):
            best[question] = share, proposal, check.replace(name=proposal.name)
    return [each[1:] for each in best.values()]
