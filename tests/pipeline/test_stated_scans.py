"""docs/cost.md gives the scans that really run: for each row of its table, the cheapest and the dearest case."""

import re
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import pytest

from tests.engines.engines import SnowflakeStandIn
from tests.pipeline.ledger import MONDAY, rows
from tests.tables import Table
from year_profiler.measure import tally
from year_profiler.pipeline import Run, passes
from year_profiler.records.job import Job, YearHint
from year_profiler.settings import parse_settings

MANUAL = (Path(__file__).parents[2] / "docs" / "cost.md").read_text()
STATED = {
    name: (int(least), int(most or least))
    for name, least, most in re.findall(r"^\| ([^|]+) \| (\d)(?: to (\d))? \|", MANUAL, re.MULTILINE)
}
PLAIN = "SELECT d, amount, channel, quantity, note FROM ({})"
KEYED = "FROM ({0}) UNION ALL FROM ({0}) WHERE id % 50 = 0"
"""It has keys that repeat, and copies."""


@pytest.fixture(params=["duckdb", "snowflake"])
def scans(request, monkeypatch):
    """Gives the scans of a first run, of one with no change, and of one with a day's rows more."""
    monkeypatch.setattr(passes, "LEAST_COMPARED_ROWS", 1000)
    monkeypatch.setattr("year_profiler.pipeline.run.Challenger.challenge", lambda _self, _judge, untried: untried)

    def runs(warehouse, path, fill, query, exact_rows):
        monkeypatch.setattr(tally, "EXACT_ROWS", exact_rows)
        job, snapshot, counts = Job(name="t", path=path, year_hints=(YearHint(column="d", origin=""),)), None, []
        for day, added in enumerate((0, None, 1)):
            if added is not None:
                fill(query.format(rows("2023-01-01", MONDAY + timedelta(added))))
            run = Run(parse_settings(None), keeps_state=True, today=MONDAY + timedelta(day))
            outcome = run.profile(job, warehouse, snapshot)
            snapshot = outcome.snapshot
            counts.append(outcome.result.cost.scans)
        return counts

    if request.param == "duckdb":
        table = Table("SELECT 1")
        yield lambda *case: runs(table.warehouse, ("t",), table.fill, *case), "turns out to be unchanged"
    else:
        with closing(SnowflakeStandIn(request.getfixturevalue("snowflake"))) as engine:
            yield (
                lambda *case: runs(engine.warehouse, engine.path("t"), lambda each: engine.load("t", each), *case),
                "is unchanged, by its engine's word",
            )


def test_the_manual_states_the_scans(scans):
    of, unchanged = scans
    small, large = ([of(query, exact_rows) for query in (PLAIN, KEYED)] for exact_rows in (10**6, 5000))
    found = {
        "is new, with up to a million rows": [each[0] for each in small],
        "is new and larger": [each[0] for each in large],
        unchanged: [each[1] for each in (*small, *large)],
        "has new rows": [each[2] for each in (*small, *large)],
    }
    assert len(STATED) == 5
    assert {
        name: each for name, each in found.items() if not STATED[name][0] <= min(each) <= max(each) <= STATED[name][1]
    } == {}
    if unchanged == "turns out to be unchanged":  # DuckDB has the dearest case
        assert [max(each) for each in found.values()] == [STATED[name][1] for name in found]
