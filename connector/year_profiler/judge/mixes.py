"""What the rules on values and on shapes share."""

from collections.abc import Sequence
from statistics import median_low

from year_profiler.judge import wording
from year_profiler.judge.breaks import Break
from year_profiler.judge.series import Mix, gains
from year_profiler.judge.views import ColumnView, Signal
from year_profiler.records.base import Value
from year_profiler.records.evidence import Evidence
from year_profiler.records.findings import FindingKind

_MOST_NAMED = 2


def mix_signal(kind: FindingKind, view: ColumnView, change: Break[Mix]) -> Signal:
    usual, odd, span, lasting = change.before, change.after, change.span, change.is_lasting
    if change.blames_first_year:
        usual, odd, span, lasting = odd, usual, change.earlier, False
    first, last = span[0].year, span[-1].year
    won, lost = _leading(gains(usual, odd)), _leading(gains(odd, usual))
    moves = [
        f"{wording.listed(list(map(wording.quoted, values)), _MOST_NAMED)} went from "
        f"{wording.percent(_share(usual, values))} to {wording.percent(_share(odd, values))}"
        for values in (lost, won)
        if values
    ]
    is_shape = kind == "format_change"
    named = won or lost
    count = round(sum(mix.of * (_share(mix, won) if won else 1 - _share(mix, lost)) for mix in span))
    if is_shape:
        evidence = Evidence("shaped" if won else "not_shaped", ((first, last),), view.name, tuple(named))
    else:
        evidence = Evidence("among" if won else "not_among", ((first, last),), view.name, tuple(named))
    return Signal(
        kind=kind,
        severity="warning",
        year=first,
        through_year=last,
        sentence=f"{view.name} has {'another format' if is_shape else 'other values'} "
        f"{wording.when(first, last, lasting=lasting)} ({wording.rows(count)}): "
        f"{'the shape ' if is_shape else ''}{', while '.join(moves)}",
        evidence=evidence,
        metric="shapes" if is_shape else "topValues",
        seen=_share(odd, named),
        expected=_share(usual, named),
        rows=count,
        column=view.name,
        lasting=lasting,
    )


def yearly_novelty(mixes: Sequence[Mix]) -> float:
    """The share of a typical year's rows whose value no earlier year had."""
    known: set[Value] = {value for mix in mixes[:1] for value in mix.shares}
    novelty = []
    for mix in mixes[1:]:
        novelty.append(sum(share for value, share in mix.shares.items() if value not in known))
        known.update(mix.shares)
    return median_low(novelty or [0])


def _leading(moved: dict[Value, float]) -> list[Value]:
    """The values that carry the change, the largest first."""
    ordered = sorted(moved, key=lambda value: -moved[value])
    return [value for value in ordered if moved[value] >= moved[ordered[0]] / 4]


def _share(mix: Mix, values: list[Value]) -> float:
    return min(1, sum(mix.shares.get(value, 0) for value in values))
