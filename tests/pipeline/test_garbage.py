"""A run collects its garbage seldom, but none piles up from table to table."""

import gc
import weakref

from tests.tables import Table


class Cycle:
    def __init__(self):
        self.own = self


def test_what_outlives_one_table_is_collected_some_tables_later():
    table, usual = Table("SELECT DATE '2026-01-01' + i::INT AS d FROM range(50) r(i)"), gc.get_threshold()
    cycle = Cycle()
    gc.collect()
    is_alive = weakref.ref(cycle)
    del cycle
    gc.set_threshold(99_999, 10**6, 10**6)  # so that Python itself collects nothing old
    try:
        for _ in range(12):
            table.profile()
        assert gc.get_threshold() == (99_999, 10**6, 10**6)
    finally:
        gc.set_threshold(*usual)
    assert is_alive() is None
