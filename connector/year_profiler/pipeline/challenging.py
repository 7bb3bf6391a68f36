"""Paying for the narrow statements that look closer: one for stopped feeds, and two for suspects that are news.

The search for a segment runs once for new suspects, even if they turn out to be none. The recount runs again while a
finding's rows change. The search for stopped values reads the last 400 days, twice if it misses one.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta

from year_profiler.engines import sql
from year_profiler.engines.sql import Node
from year_profiler.engines.warehouse import Row, Warehouse
from year_profiler.errors import QueryError, SkippedError, TableChangedError
from year_profiler.explain.recount import Recounter, needs_recount
from year_profiler.explain.search import Searcher
from year_profiler.judge.context import TableContext
from year_profiler.judge.roles import typical_distinct
from year_profiler.judge.rules.feeds import LEAST_MISSED, may_hide_feeds
from year_profiler.judge.severity import severity_of
from year_profiler.judge.signal import Suspect
from year_profiler.measure import silent_values
from year_profiler.measure.challenge import Search
from year_profiler.measure.first_scan import sample_percent
from year_profiler.measure.tally import Tally, reason_for
from year_profiler.pipeline.budget import BudgetTracker
from year_profiler.pipeline.judging import Judge, Tried
from year_profiler.plan.plan import Plan
from year_profiler.records.profile import Skip

_EXAMPLE_DAYS = timedelta(56)
_EXAMPLE_COLUMNS = 2
_CODE_KINDS = ("text", "boolean", "integer")
"""The likeliest to hold codes come first."""
_MOST_FEED_COLUMNS, _MOST_SUSPECTS = 4, 80


def planned_search(plan: Plan, budget: BudgetTracker) -> str | None:
    """Set the search aside for a dry run, and give an example of it. Give None if days or budget rule it out."""
    shown = [t.column for t in plan.targets if "topValues" in t.metrics and t.column != plan.year_column.column]
    codes = [column for kind in _CODE_KINDS for column in shown if column.kind == kind]
    if plan.year_column.day() is None or not codes:
        return None
    try:
        budget.reserve(1, plan.table.size_bytes or 0)
    except SkippedError:
        return None
    search = Search(Tally(plan, sample_percent(plan, plan.table.row_estimate)), codes[:_EXAMPLE_COLUMNS], by_day=True)
    search.read_also(span := (plan.today - _EXAMPLE_DAYS, plan.today))
    search.output(sql.count_if(search.within(span)))
    return plan.dialect.render(search.statement())


@dataclass
class Challenger:
    """If a statement can't be had, the suspects stand as they are, and a skip says why."""

    tally: Tally
    warehouse: Warehouse
    budget: BudgetTracker
    confirm: Callable[[], None]
    """Raises if the table isn't in the version that was measured."""
    skips: list[Skip] = field(default_factory=list)

    def find_silent_values(self, table: TableContext) -> None:
        shown = {target.name for target in self.tally.sound_targets() if "topValues" in target.metrics}
        if not table.has_days or table.timeline.axis.unit != "day" or "row_drop" in table.disabled:
            return
        feeds = (each.profile for each in table.columns if each.name in shown and may_hide_feeds(each))
        columns = sorted(feeds, key=typical_distinct)[:_MOST_FEED_COLUMNS]
        newest = table.timeline.axis.last_day(table.timeline.axis.length - 1)
        try:
            lives = self._send(silent_values.lives(self.tally, columns, newest)) if columns else []
            if silent_values.is_any_missed(lives, newest, LEAST_MISSED / 2):  # its rates are rougher than the rule's
                rows = self._send(silent_values.statement(self.tally, columns, newest))
                silent_values.record(self.tally, columns, rows)
        except (QueryError, SkippedError) as error:
            self._skip("Values that stopped coming weren't looked for", error)

    def challenge(self, judge: Judge, tried: Tried) -> Tried:
        """Try the suspects that no earlier run has paid for."""
        table, searcher = judge.table, Searcher(judge.table, self.tally, judge.writer, tried.suspects)

        def urgency(suspect: Suspect) -> tuple[bool, int]:
            is_quiet = severity_of(suspect, table.of(suspect.column)) in (None, "info")
            return is_quiet and not table.is_recent(suspect.episode.last_day), -suspect.episode.last_day.toordinal()

        urgent = sorted(tried.suspects, key=urgency)
        suspects: dict[int, Suspect | None] = {
            place: each if searcher.can_search(each) else replace(each, awaits_segment=False)
            for place, each in enumerate(urgent)
        }

        def attempt(step: Callable[..., list[Suspect | None]], is_due: Callable[[Suspect], bool]) -> None:
            due = {place: each for place, each in suspects.items() if each and is_due(each)}
            if places := list(due)[:_MOST_SUSPECTS]:
                answers = step([replace(due[place], awaits_segment=False) for place in places], self._send)
                suspects.update(zip(places, answers, strict=True))

        searched = suspects
        try:
            attempt(searcher.searched, lambda each: each.awaits_segment)
            searched = dict(suspects)
            recounter = Recounter(table, self.tally, judge.writer)
            attempt(recounter.recounted, lambda each: needs_recount(each, table) and not each.awaits_segment)
        except (QueryError, SkippedError) as error:
            self._skip("The segments of new findings weren't looked for", error)
            suspects = searched
        dismissed = [
            urgent[place].key
            for place, each in suspects.items()
            if each is None or (each.needs == "segment" and not each.awaits_segment and not each.evidence.segment)
        ]
        return Tried(list(filter(None, suspects.values())), tried.settled, (*tried.dismissed, *dismissed))

    def _send(self, statement: Node) -> Sequence[Row]:
        self.budget.reserve(1, self.tally.plan.table.size_bytes or 0)
        rows = self.warehouse.run(statement, scans=1)
        self.confirm()
        return rows

    def _skip(self, what: str, error: QueryError | SkippedError) -> None:
        why = reason_for(error, hide=self.tally.plan.has_sensitive_columns) if isinstance(error, QueryError) else error
        why = "the table changed after it was measured." if isinstance(error, TableChangedError) else why
        self.skips.append(Skip(reason="not_explained", detail=f"{what}: {why}"))
