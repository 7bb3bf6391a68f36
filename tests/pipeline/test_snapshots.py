"""Stored snapshots. data/ holds one of each released format, which every later release must open: never edit one."""

import json
from pathlib import Path

import pytest

from tests.release.samples import lost_on_opening
from tests.tables import TODAY, Table, by_year, flags
from year_profiler.errors import InputError
from year_profiler.pipeline import judge_again
from year_profiler.records.snapshot import load_snapshot
from year_profiler.settings import Settings
from year_profiler.snapshot_store import StateFolder

FORMAT_1 = Path(__file__).parent / "data" / "format-1.json"
STORED = by_year("if(y = 2017 AND i < 40, NULL, i % 3) AS amount", counts=[100] * 4)


def test_format_1_opens_whole_and_its_finding_keeps_its_id():
    stored = json.loads(FORMAT_1.read_text())
    snapshot = load_snapshot(stored, "format-1.json")
    assert lost_on_opening(stored) == []
    assert flags(judge_again(snapshot, Settings(), TODAY)) == [("null_spike", ["amount"], 2017)]
    table = Table(STORED)
    table.snapshot = snapshot
    assert [(each.id, each.status) for each in table.profile().findings] == [(stored["findings"][0]["id"], "ongoing")]


@pytest.fixture
def saved(tmp_path):
    table = Table(STORED)
    table.profile()
    state = StateFolder(tmp_path)
    state.keep(state.slot("t"), table.snapshot)
    (file,) = tmp_path.glob("*.json")
    return table.snapshot, file


def test_a_snapshot_comes_back_as_it_was_saved(tmp_path, saved):
    assert StateFolder(tmp_path).slot("t").snapshot.to_json() == saved[0].to_json()
    assert StateFolder(tmp_path).slot("T").snapshot is None


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"formatVersion": 3}', "newer year-profiler"),
        ('{"formatVersion": 1, "profile": []}', "isn't a readable"),
        ('{"formatV', "isn't a readable"),
        ("[]", "isn't a"),
    ],
)
def test_a_snapshot_that_cannot_be_read_is_an_error(tmp_path, saved, content, message):
    saved[1].write_text(content)
    with pytest.raises(InputError, match=message):
        StateFolder(tmp_path).slot("t")


def test_a_write_that_fails_leaves_the_last_snapshot(tmp_path, saved, monkeypatch):
    def disk_full(_):
        raise OSError(28, "No space left on device")

    snapshot, file = saved
    files = set(tmp_path.iterdir())
    monkeypatch.setattr("os.fsync", disk_full)
    state = StateFolder(tmp_path)
    state.keep(state.slot("t"), snapshot.replace(findings=()))
    assert ["No space left" in error for error in state.release()] == [True, True]  # its parts, and itself
    assert (set(tmp_path.iterdir()), file.read_text()) == (files, snapshot.to_json())


def test_a_renamed_column_keeps_its_finding_and_its_acceptance():
    table = Table(STORED)
    (finding,) = table.profile().findings
    settings = {"accepted": [{"id": finding.id, "note": "Known"}]}
    for old, new in (("amount", "net"), ("net", "net_amount")):
        table.db.execute(f"ALTER TABLE t RENAME {old} TO {new}")
        result = table.profile(settings)
        assert [(each.id, each.columns) for each in result.accepted_findings] == [(finding.id, (new,))]
    assert all("net_amount" in run.columns for run in table.snapshot.runs)
