"""The findings of one table that are one event, or one fault that recurs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from year_profiler.explain.upstream import NEAR_DAYS, Located, Outline
from year_profiler.records.findings import BETWEEN_RUNS


def events_in(table: Outline) -> Iterator[list[Located]]:
    """Two alarms or more that begin together, with the news of those days. The fullest go first, and none chains."""
    by_day = table.has_days or any(each.first_day for each in table.findings)
    starts = {each: day.toordinal() for each in _timed(table.located()) if (day := each.finding.first_day)}
    starts = starts if by_day else {each: each.finding.year or 0 for each in _timed(table.located())}
    reach = NEAR_DAYS if by_day else 0
    while True:
        alarms = sorted(start for each, start in starts.items() if each.finding.severity != "info")
        windows = ([start for start in alarms if first <= start <= first + reach] for first in dict.fromkeys(alarms))
        if len(fullest := max(windows, key=len, default=[])) < 2:
            return
        event = [each for each, start in starts.items() if fullest[-1] - reach <= start <= fullest[0] + reach]
        starts = {each: start for each, start in starts.items() if each not in event}
        yield event


def recurrences(findings: Iterable[Located]) -> list[list[Located]]:
    """Those of one table, kind, columns and segment at different times, the earliest first."""
    alike: dict[object, list[Located]] = defaultdict(list)
    for each in sorted(_timed(findings), key=_time):
        rows = each.finding.segment.parts if each.finding.segment else ()
        segment = frozenset((part.column, value) for part in rows for value in (None, *part.values))
        alike[each.table, each.finding.kind, frozenset(each.finding.columns), segment].append(each)
    return [group for group in alike.values() if _time(group[0]) != _time(group[-1])]


def _timed(findings: Iterable[Located]) -> list[Located]:
    """The year of a change between runs is that of its rows, and not when it came."""
    return [each for each in findings if each.finding.year is not None and each.finding.kind not in BETWEEN_RUNS]


def _time(each: Located) -> tuple[int, str]:
    return each.finding.year or 0, str(each.finding.first_day)
