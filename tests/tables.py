"""Small DuckDB tables for tests, and the pipeline run on them."""

import itertools
import weakref
from datetime import date
from functools import cache

from year_profiler.engines.connect import from_url
from year_profiler.engines.duckdb import DuckDBWarehouse, connect
from year_profiler.pipeline import Run
from year_profiler.records.job import Job, YearHint
from year_profiler.settings import parse_settings

TODAY = date(2026, 6, 15)


def by_year(select="hash(y, i) % 50 AS x", counts=(1000,) * 7, first=2015):
    """A query with counts[k] rows spread over the year first + k. `select` sees the year y and the row number i."""
    return f"""SELECT make_date(y::INT, 1, 1) + (i * 365 // n)::INT AS d, y * 1000000 + i AS id, {select}
               FROM (SELECT {first} + unnest(range({len(counts)})) AS y, unnest({list(counts)}) AS n), range(n) r(i)"""


_instance = cache(connect)  # DuckDB takes 30 ms to start, and 1 ms to attach a database.
_numbers = itertools.count()


class Table:
    """The table `t` in a database of its own. Each `profile` is a run that remembers the one before."""

    def __init__(self, query):
        self.db, name = _instance().cursor(), f"own{next(_numbers)}"
        self.db.execute(f"ATTACH ':memory:' AS {name}; USE {name}; SET TimeZone = 'UTC'")
        self.db.execute("SET enable_progress_bar = false")
        weakref.finalize(self.db, _instance().cursor().execute, f"DETACH {name}").atexit = False
        self.warehouse = DuckDBWarehouse(self.db)
        self.sent = []
        self.warehouse.tracer = self.sent.append
        self.snapshot = None
        self.fill(query)

    @classmethod
    def on(cls, url):
        """The table `t` of another database."""
        table = cls("SELECT 1")
        table.warehouse = from_url(url)
        table.warehouse.tracer = table.sent.append
        return table

    def fill(self, query):
        self.db.execute(f"CREATE OR REPLACE TABLE t AS {query}")
        return self

    def profile(self, settings=None, *, year_column="d", today=TODAY, now=None, **job):
        hints = (YearHint(column=year_column, origin="--year-column"),) if year_column else ()
        run = Run(parse_settings(settings), keeps_state=True, today=now.date() if now else today, now=now)
        self.sent.clear()
        outcome = run.profile(Job(name="t", path=("t",), year_hints=hints, **job), self.warehouse, self.snapshot)
        self.snapshot = outcome.snapshot or self.snapshot
        return outcome.result

    def rows(self, query):
        return self.db.execute(query).fetchall()


def flags(result):
    assert result.status in ("profiled", "unchanged"), result.skips
    return [(finding.kind, list(finding.columns), finding.year) for finding in result.findings]
