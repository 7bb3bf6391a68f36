"""The first half of the challenge: trying whether only the mix of rows changed, and looking for a segment."""

from collections.abc import Sequence
from dataclasses import replace

from year_profiler.explain.challenge import Challenge, Send, is_of_sizes, span_of
from year_profiler.explain.segments import Breakdown, Confined, segments
from year_profiler.judge.context import TableContext
from year_profiler.judge.roles import may_be_segment, typical_distinct
from year_profiler.judge.signal import Suspect
from year_profiler.measure.challenge import Found, Search, total
from year_profiler.measure.evidence import EvidenceWriter
from year_profiler.measure.tally import Tally
from year_profiler.records.findings import Condition, Segment
from year_profiler.records.source import Column

_MOST_COLUMNS, _MOST_VALUES = 16, 4000
_SEARCHED_DAYS = 120
_WHOLE_SEGMENT = 0.6
"""Where so many of a segment's values are beyond a bound, all of them have moved."""
_NEW_ROWS = "the rows that have it are of a kind that came at that time"


def needs_search(suspect: Suspect, table: TableContext) -> bool:
    """Whether it has rows before it to compare with, and spares enough rows for a segment or a mix to explain it."""
    episode = suspect.episode
    if suspect.evidence.check and suspect.evidence.check.kind == "total":  # all rows of a day share its gap
        return False
    is_counted = episode.series.model != "rate" and suspect.kind != "frozen" and suspect.evidence.test != "repeats"
    # As many rows as ever, and all empty for days, are an outage, though a status column may own up to it.
    is_out = suspect.evidence.test == "null" and episode.size > 0.85 and episode.affected_steps >= 3
    is_in_all = (episode.was_perfect and episode.size > 0.98) or (is_out and table.timeline.growth(episode) < 1.5)
    is_in_all = is_in_all and bool(suspect.claim) and suspect.needs != "segment"
    is_alike = (episode.series.axis.unit == "year") != table.has_days
    return is_counted and is_alike and episode.start > 0 and not (episode.is_opening or is_in_all or suspect.excuse)


class Searcher(Challenge):
    def __init__(self, table: TableContext, tally: Tally, writer: EvidenceWriter, suspects: Sequence[Suspect]) -> None:
        recodings = (each for each in suspects if each.kind == "values_changed" and each.replaces)
        self._recodings = [(each.column, each.episode.first_day) for each in recodings]
        super().__init__(table, tally, writer)
        shown = {target.name for target in tally.sound_targets() if "topValues" in target.metrics}
        columns = sorted(
            (c for c in table.profile.columns if may_be_segment(c) and c.name in shown),
            key=lambda c: (c.role == "measure", typical_distinct(c)),
        )
        self.columns: list[Column] = []
        for place, column in enumerate(columns[:_MOST_COLUMNS]):
            self.columns += [column] if sum(map(typical_distinct, columns[: place + 1])) <= _MOST_VALUES else []

    def can_search(self, suspect: Suspect) -> bool:
        return needs_search(suspect, self._table) and any(each.name != suspect.column for each in self.columns)

    def searched(self, suspects: Sequence[Suspect], send: Send) -> list[Suspect | None]:
        """Give each with its segment, or None if the mix of rows explains it."""
        search = Search(self._tally, self.columns, by_day=self._table.has_days)
        places = []
        for suspect in suspects:
            episode, axis = suspect.episode, suspect.episode.series.axis
            has_seasons = episode.usual > 0.01 or episode.series.model == "mean" or suspect.kind == "null_spike"
            before = span_of(episode, episode.start - max(axis.baseline, axis.year * has_seasons), episode.start)
            stop = min(episode.stop, episode.start + max(axis.steps_in(_SEARCHED_DAYS), 2))
            during = span_of(episode, episode.start, stop)
            search.read_also((before[0], during[1]))
            number = search.input(self._number(suspect))
            sums = (each for span in (before, during) for each in total(number, search.within(span)))
            places.append(list(map(search.output, sums)))
        found = search.read(send(search.statement()))
        return [self._explained(suspect, own, found) for suspect, own in zip(suspects, places, strict=True)]

    def _explained(self, suspect: Suspect, own: list[int], found: Found) -> Suspect | None:
        episode, tried = suspect.episode, sum(map(len, found.values()))
        series = episode.series if suspect.evidence.test == "sized" else replace(episode.series, model="share")
        # A column that was recoded at the same time is a second symptom, and no explanation.
        recoded = {name for name, day in self._recodings if abs(day - episode.first_day).days <= 14}
        breakdowns = [
            Breakdown(name, {value: numbers[own] for value, numbers in values.items()}, series)
            for name, values in found.items()
            if name != suspect.column and not recoded.issuperset((name, suspect.column))
        ]
        holding = segments(breakdowns, tried, is_loose=suspect.needs == "segment" and bool(suspect.claim))
        confined = [each for each in holding if not (each.is_new and each.segment.column in recoded)]
        check = suspect.evidence.check
        if check and (
            check.is_stated or check.kind in ("references", "balance", "type")
        ):  # a new kind of row is no excuse
            confined = [replace(each, is_new=False) for each in confined]
        elif any(each.is_by_mix or (not confined and each.is_by_kind) for each in breakdowns):
            return None
        narrower = (each for each in confined[1:] if self._table.profile.column(each.segment.column).role != "measure")
        return _confined(suspect, confined[0], next(narrower, None)) if confined else suspect


def _confined(suspect: Suspect, best: Confined, second: Confined | None) -> Suspect:
    is_partial, segment = suspect.evidence.test != "sized" and best.level < _WHOLE_SEGMENT, best.segment
    if second and is_partial and not best.is_new:
        segment = segment.replace(within=Condition(column=second.segment.column, values=second.segment.values))
    suspect = confined_to(suspect, segment, is_whole=not is_partial)
    return replace(suspect, excuse=_NEW_ROWS, needs="") if best.is_new and suspect.needs != "segment" else suspect


def confined_to(suspect: Suspect, segment: Segment, *, is_whole: bool) -> Suspect:
    """With `is_whole`, a change of size is in all of the segment's rows, and so needs no bound."""
    evidence = replace(suspect.evidence, segment=segment)
    if is_whole and is_of_sizes(suspect) and suspect.variant != "absurd":
        metric = suspect.metric if suspect.kind == "format_change" else "mean"
        return replace(suspect, evidence=replace(evidence, test="sized", values=()), metric=metric)
    return replace(suspect, evidence=evidence)
