"""A small star schema in a folder of files, and runs on it that remember each other."""

from functools import partial
from unittest.mock import patch

import duckdb

from tests.judge.shop import ago
from tests.tables import TODAY
from year_profiler import profile, standalone
from year_profiler.pipeline import Run

CUSTOMERS = """SELECT 1000 + i AS customer_id, 'C' || md5(i::TEXT)[:8] AS label, (hash(i, 2) % 9000) / 10 + 5 AS credit,
    ['north', 'south', 'east'][1 + (hash(i) % 3)::INT] AS region FROM range(2000) r(i)"""
STORES = "SELECT i + 1 AS store_id, 'S' || chr(65 + i::INT) || 'X' AS sign FROM range(12) r(i)"


def orders(days=400, per_day=30):
    return f"""SELECT 1 + i AS order_id, DATE '{TODAY}' - ({days} - 1 - i // {per_day})::INT AS ordered,
        1000 + (hash(i, 1) % 2000)::INT AS customer_id, 1 + (hash(i * 7 + 3) % 12)::INT AS store_id,
        1 + (hash(i * 11 + 5) % 9)::INT AS quantity, round(2 + hash(i * 13 + 1) % 5000 / 100, 2) AS unit_price,
        round(quantity * unit_price, 2) AS line_total FROM range({days * per_day}) r(i)"""


def since(days, share=100, day="ordered", key="order_id"):
    return f"{day} >= '{ago(days)}' AND hash({key}, 77) % 100 < {share}"


class Star:
    def __init__(self, folder, ending="parquet", **tables):
        self.folder, self.ending, self.state = folder / "tables", ending, folder / "state"
        self.folder.mkdir()
        self.save(**tables)

    def save(self, **tables):
        for name, query in tables.items():
            duckdb.sql(f"COPY ({query}) TO '{self.folder / name}.{self.ending}'")
        return self

    def run(self, settings=None, today=TODAY, **flags):
        """Give the tables' results by name. `last` has the whole."""
        with patch.object(standalone, "Run", partial(Run, today=today)):
            self.last = profile(self.folder, settings=settings, state=self.state, **flags)
        assert all(table.status in ("profiled", "unchanged", "planned") for table in self.last.tables), self.last
        return {table.name: table for table in self.last.tables}


def names(table):
    return sorted(each.name for each in table.expectations)


def keys(table):
    references = (each for each in table.expectations if each.kind == "references")
    return {each.columns[0]: (each.parent.table, *each.parent.columns) for each in references}


def alarms(table):
    return [finding for finding in table.findings if finding.severity != "info"]


def rows_of(finding):
    return duckdb.sql(finding.sql).fetchall()
