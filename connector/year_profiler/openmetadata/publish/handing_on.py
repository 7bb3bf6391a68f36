"""One table's turn with the offers: which approved tests to create, and which to offer."""

from collections.abc import Callable, Sequence

from year_profiler.openmetadata.publish.attempts import CREATE_CASES, SUGGEST, WITHDRAW, Attempts
from year_profiler.openmetadata.publish.native_tests import key_of, native_tests
from year_profiler.openmetadata.publish.offers import Offers
from year_profiler.openmetadata.publish.state import TableState
from year_profiler.records.expectations import Check
from year_profiler.records.results import TableResult
from year_profiler.records.snapshot import Snapshot


class HandingOn:
    def __init__(self, offers: Offers, attempts: Attempts) -> None:
        self._offers, self._attempts = offers, attempts

    def read_approvals(self, state: TableState) -> None:
        """The snapshot lacks a check's codes, so a table whose approved test names some is read again."""
        if state.previous is None or state.cases is None:
            return
        approved = self._attempts.run(SUGGEST, state, self._offers.approved, state.table, is_vital=False)
        state.approved = (approved or set()) - state.handed_on
        if any(check.names_codes and key_of(check) in state.approved for check in state.previous.learned.checks):
            state.previous = state.previous.replace(change_token=None)

    def hand_on(
        self,
        state: TableState,
        result: TableResult,
        snapshot: Snapshot,
        checks: Sequence[Check],
        claim: Callable[[], None],
    ) -> None:
        table, run = state.table, self._attempts.run
        tests = [
            test
            for test in native_tests(result, checks, table)
            if test.check or (test.link, test.definition) not in state.other_tests
        ]
        for test in (test for test in tests if test.key in state.approved and not test.lacks_codes):
            claim()
            if run(CREATE_CASES, state, self._offers.create, test, snapshot, is_vital=False):
                state.handed_on.add(test.key)
        run(WITHDRAW, state, self._offers.withdraw_empty, table, tests, is_vital=False)
        # A test reads every row, and may fail on those that we have never seen.
        if result.is_read_whole and not (state.job.query or state.job.filters):
            run(SUGGEST, state, self._offers.offer, table, tests, claim, is_vital=False)
