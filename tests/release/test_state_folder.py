"""The state folder that release 8197ddf wrote. The samples are never edited; samples.py says how they were made."""

import json

import pytest
import yaml

import year_profiler
from tests.cli.command import command, profile, saved
from tests.release.samples import (
    DATA,
    by_id,
    carried_over,
    drafts_of,
    execute,
    lost,
    lost_on_opening,
    read,
    reopened,
    users_of_dropped,
    uses,
)

STORED = {
    "orders": read("state/orders-1c168adb00d2.snapshot.json"),
    "visits": read("state/visits-b944075326e4.snapshot.json"),
}
SETTINGS = DATA / "state-settings.yaml"
TABLES = ("--table", "orders", "--table", "visits")


@pytest.fixture
def settings(model):
    released = yaml.safe_load(SETTINGS.read_text())
    released["drafts"]["endpoint"] = model.url
    return released


@pytest.fixture
def run(shop, state, settings):
    def next_run():
        ran = profile(shop, *TABLES, "--state", state, "--config", saved("settings.yaml", yaml.safe_dump(settings)))
        assert ran.code == 0, ran.err
        return ran.tables

    return next_run


def snapshot_in(state, table):
    snapshots = (reopened(json.loads(file.read_bytes())) for file in state.glob("*.snapshot.json"))
    (snapshot,) = [each for each in snapshots if each["profile"]["name"] == table]
    return snapshot


def lasting(table):
    """The command reports a change to a closed year in one run only."""
    return {each["id"]: carried_over(each) for each in STORED[table]["findings"] if each["kind"] != "history_changed"}


@pytest.mark.parametrize("table", STORED)
def test_a_snapshot_opens_whole(table):
    assert lost_on_opening(STORED[table]) == []


def test_later_runs_keep_each_findings_id_and_status(run):
    for tables in (run(), run()):
        for name in STORED:
            assert lost(lasting(name), by_id(tables[name])) == []


def test_the_next_run_accounts_for_the_change_to_a_closed_year(run):
    (change,) = [each for each in STORED["visits"]["findings"] if each["kind"] == "history_changed"]
    visits = run()["visits"]
    statuses = {each["id"]: each["status"] for each in (*visits["findings"], *visits["goneFindings"])}
    assert statuses[change["id"]] in ("gone", "ongoing")


def test_the_python_api_continues_from_the_same_folder(shop, state, settings):
    (orders,) = year_profiler.profile(shop, tables=["orders"], settings=settings, state=state).tables
    assert lost(lasting("orders"), by_id(json.loads(orders.to_json()))) == []


def test_drafts_and_their_skips_are_not_paid_for_again(run, model):
    for tables in (run(), run()):
        for name, stored in STORED.items():
            assert drafts_of(tables[name]) == drafts_of(stored)
        skips = {(skip["column"], skip["reason"]) for skip in tables["orders"]["skips"]}
        assert {("carrier", "draft_refused"), ("colour", "draft_unknown")} <= skips
    assert ["Table to describe" in prompt for prompt in model.prompts] == [True] * len(STORED)  # it had none of these


def test_the_next_snapshot_keeps_the_memory_of_the_released_one(run, state):
    run()
    stored, now = STORED["orders"], snapshot_in(state, "orders")
    assert lost({key: stored[key] for key in ("acceptedAs", "firstNames", "stillSensitive")}, now) == []
    assert lost(stored["runs"], now["runs"][:-1]) == []
    assert uses(stored) <= uses(now)


def test_a_renamed_sensitive_column_stays_sensitive(run):
    (pay,) = [column for column in run()["orders"]["columns"] if column["name"] == "pay"]
    assert pay["sensitive"]
    assert not {"min", "max", "topValues"} & pay["allYears"].keys()


def test_an_accepted_finding_reopens_when_it_leaves_its_stored_number(run, shop):
    (accepted,) = [key for key, then in STORED["orders"]["acceptedAs"].items() if then["throughYear"] == 2017]
    execute(shop, "UPDATE orders SET net_amount = NULL WHERE year(ordered_on) = 2017 AND id % 20 > 0")
    assert accepted in [finding["id"] for finding in run()["orders"]["findings"]]


def test_closed_years_are_compared_with_the_stored_numbers(run, shop):
    execute(shop, "DELETE FROM visits WHERE year(visited_on) = 2020 AND pages <= 10")
    findings = run()["visits"]["findings"]
    changes = [(each["year"], each["expected"], each["seen"]) for each in findings if each["kind"] == "history_changed"]
    assert (2020, 100, 50) in changes


def test_a_drop_is_judged_by_the_stored_lineage(run, shop):
    execute(shop, "DROP VIEW shipping; ALTER TABLE orders DROP carrier")
    assert users_of_dropped(run()["orders"], "carrier") == ["shipping"]


def test_judge_gives_the_stored_findings_and_drafts_and_leaves_the_folder_alone(state):
    before = {file: file.read_bytes() for file in state.iterdir()}
    ran = command("judge", "--state", state, "--config", SETTINGS, "--json", "-")
    assert ran.code == 0, ran.err
    for name, stored in STORED.items():
        assert lost({each["id"]: carried_over(each) for each in stored["findings"]}, by_id(ran.tables[name])) == []
        assert drafts_of(ran.tables[name]) == drafts_of(stored)
    assert {file: file.read_bytes() for file in state.iterdir()} == before


def test_a_run_with_no_state_gives_the_released_ids(shop):
    tables = profile(shop, *TABLES).tables
    for name, findings in read("stateless-findings.json").items():
        assert lost({finding["id"]: finding for finding in findings}, by_id(tables[name])) == []
