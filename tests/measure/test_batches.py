import pytest
from hypothesis import given
from hypothesis import strategies as st

from year_profiler.errors import QueryAbortedError, QueryError
from year_profiler.measure.batches import isolate_failures


def failures_among(items, broken, error=QueryError):
    sent = []

    def send(group):
        sent.append(list(group))
        if set(group) & set(broken):
            raise error("no")

    return [item for item, _ in isolate_failures(items, send)], sent


@given(st.sets(st.integers(0, 39), max_size=4))
def test_the_broken_are_found_and_the_others_pass_once(broken):
    failed, sent = failures_among(range(40), broken)
    passed = [item for group in sent if not broken & set(group) for item in group]
    assert (set(failed), sorted(passed)) == (broken, sorted(set(range(40)) - broken))


def test_one_broken_column_in_a_hundred_takes_few_statements():
    assert len(failures_among(range(100), [61])[1]) <= 15


def test_a_fault_that_is_no_columns_is_not_paid_for_a_hundred_times():
    failed, sent = failures_among(range(100), range(100))
    assert len(failed) == 100
    assert len(sent) < 20


def test_a_timeout_is_raised_at_once():
    with pytest.raises(QueryAbortedError):
        failures_among(range(8), [3], QueryAbortedError)
