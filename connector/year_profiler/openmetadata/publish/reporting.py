"""Sending one table's test results, each to the test case that it belongs on."""

from collections.abc import Iterable, Sequence

from year_profiler.openmetadata.api import Json
from year_profiler.openmetadata.publish import alerts
from year_profiler.openmetadata.publish.attempts import CREATE_CASES, REPORT, Attempts
from year_profiler.openmetadata.publish.case_results import CaseResult
from year_profiler.openmetadata.publish.cases import Cases, completed, is_current
from year_profiler.openmetadata.publish.sample_data import FREQUENT_VALUES
from year_profiler.openmetadata.publish.state import TableState
from year_profiler.records.results import TableResult


class Reporter:
    def __init__(self, cases: Cases, attempts: Attempts, *, covers_all_columns: bool) -> None:
        self._cases, self._attempts, self._covers_all_columns = cases, attempts, covers_all_columns

    def report(self, state: TableState, outcomes: Iterable[CaseResult], result: TableResult) -> None:
        hidden = {*state.job.sensitive_columns, *(column.name for column in result.columns if column.sensitive)}
        hidden |= {FREQUENT_VALUES} if state.job.hide_values else set()
        for outcome in outcomes:
            self._route(state, outcome, result, hidden)

    def _route(self, state: TableState, outcome: CaseResult, result: TableResult, hidden: set[str]) -> None:
        cases = state.cases or {}
        case, second = cases.get(outcome.key), alerts.in_use(outcome.key, cases)
        may_carry_over = result.status == "unchanged" and not state.job.hide_values and not outcome.counts_only
        sources = list(filter(None, (second, case))) if may_carry_over else []
        if case and (held := alerts.held_back(outcome, cases, hidden)):
            if second or not is_current(case, completed(held, sources)[0]):
                self._send(state, alerts.for_second(held), result, sources)
            return
        self._send(state, alerts.with_alerted(outcome, hidden), result, sources)
        if second:
            self._send(state, alerts.idle(outcome.key), result, ())

    def _send(self, state: TableState, outcome: CaseResult, result: TableResult, sources: Sequence[Json]) -> None:
        case, table = (state.cases or {}).get(outcome.key), state.table
        year_column = table.stored_name(result.year_column) if result.year_column else None
        if case is None and (outcome.notable or (outcome.key[0] != table.link and self._covers_all_columns)):
            case = self._attempts.run(CREATE_CASES, state, self._cases.create, outcome, year_column)
            state.lacks_result |= case is None
        if case is not None:
            self._attempts.run(REPORT, state, self._cases.report, table, case, outcome, year_column, sources)
            state.lacks_result |= REPORT in state.given_up
