"""No finding is lost: not to a run that ends early, and not behind an acceptance of something smaller."""

import errno
import json
import signal
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

from tests.cli.command import CLEAN, NULL_SPIKE, command, database, parquet, profile, saved
from tests.tables import by_year
from year_profiler.atomic import unwritable, write_atomically

KILLED_AT_THE_SECOND_TABLE = """
import os, signal, sys
from year_profiler.cli import run
from year_profiler.standalone import StandaloneRun

profile = StandaloneRun.profile
StandaloneRun.profile = lambda run, name: profile(run, name) if name == "a" else os.kill(os.getpid(), signal.SIGKILL)
run(sys.argv[1:])
"""


@pytest.fixture
def shop():
    """Its first table has lost a fifth of a closed year since the last run."""
    profile(database("shop.duckdb", a=CLEAN, b=CLEAN), "--state", "state")
    with duckdb.connect("shop.duckdb") as db:
        db.execute("DELETE FROM a WHERE year(d) = 2016 AND id % 5 = 0")
    return ["profile", "shop.duckdb", "--state", "state", "--fail-on", "warning"]


def told(shop):
    ran = command(*shop, "--json", "-")
    return ran.code, [(finding["kind"], finding["status"]) for finding in ran.tables["a"]["findings"]]


def test_a_killed_run_leaves_its_findings_to_the_next(shop):
    killed = subprocess.run([sys.executable, "-c", KILLED_AT_THE_SECOND_TABLE, *shop], capture_output=True)
    assert killed.returncode == -signal.SIGKILL
    assert [told(shop), told(shop)] == [(1, [("history_changed", status)]) for status in ("new", "ongoing")]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="It needs a device that is always full.")
def test_so_does_a_run_that_could_not_write_its_result(shop):
    assert command(*shop, "--json", "/dev/full").code == 2
    assert told(shop) == (1, [("history_changed", "new")])


@pytest.mark.matrix
@pytest.mark.parametrize("full_for", [".npz", ".json", ""])
def test_a_full_state_disk_costs_no_finding(monkeypatch, full_for):
    def write_unless_full(path, content):
        if path.name.endswith(full_for):
            raise unwritable(path, OSError(errno.ENOSPC, "No space left on device"))
        write_atomically(path, content)

    monkeypatch.setattr("year_profiler.pipeline.passes.LEAST_COMPARED_ROWS", 100)
    arguments = (database("shop.duckdb", a=NULL_SPIKE), "--state", "state")
    for status in ("new", "ongoing"):
        with monkeypatch.context() as disk:
            disk.setattr("year_profiler.snapshot_store.write_atomically", write_unless_full)
            ran = profile(*arguments)
        assert (ran.code, "No space left" in ran.err) == (2, True)
        assert ("null_spike", status) in [(each["kind"], each["status"]) for each in ran.tables["a"]["findings"]]
        assert profile(*arguments).code == 0
        database("shop.duckdb", a=f"FROM ({NULL_SPIKE}) WHERE id != 2019000199")


def nulls(condition):
    return by_year(f"if({condition}, NULL, hash(y, i) % 50) AS x, hash(i, y) % 9 AS z", counts=(700,) * 8)


def without_state(query, *entries):
    config = saved("settings.yaml", json.dumps({"accepted": entries}))
    return profile(parquet("t.parquet", query), "--config", config)


@pytest.mark.matrix
@pytest.mark.parametrize(
    ("accepted", "worse"),
    [
        ("y = 2017 AND i % 100 < 29", "y BETWEEN 2017 AND 2020"),
        ("y = 2017 AND i % 100 < 29", "y IN (2017, 2018) AND i % 100 < 29"),
        ("y = 2017 AND i BETWEEN 100 AND 300", "y = 2017 AND i BETWEEN 100 AND 600"),
    ],
    ids=["graver", "more years", "more days"],
)
def test_without_state_an_acceptance_holds_for_its_extent_alone(accepted, worse):
    (finding,) = without_state(nulls(accepted)).tables["t"]["findings"]
    bare = without_state(nulls(accepted), {"id": finding["id"], "note": "Known"})
    (warning,) = bare.result["warnings"]
    assert bare.tables["t"]["findings"] == [] and finding["message"] in warning

    entry = json.loads(warning[warning.index("{") :])
    same = without_state(nulls(accepted), entry)
    assert (same.tables["t"]["findings"], same.result["warnings"]) == ([], [])
    assert [each["id"] for each in without_state(nulls(worse), entry).tables["t"]["findings"]] == [finding["id"]]


def test_the_first_releases_number_for_a_whole_year_still_accepts_a_fault_of_some_months():
    query = nulls("y = 2017 AND i BETWEEN 100 AND 302")
    (finding,) = without_state(query).tables["t"]["findings"]
    assert finding["seen"] > 0.9
    assert without_state(query, {"id": finding["id"], "note": "Known", "seen": 0.29}).tables["t"]["findings"] == []
