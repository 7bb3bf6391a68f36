"""The state that release f97248f wrote. The samples are never edited; samples.py says how they were made."""

import base64
import gzip
import json
import shutil
from pathlib import Path

import duckdb
import pytest
import yaml

from tests.catalog.site import Site
from tests.cli.command import command, profile
from tests.release.samples import DATED, by_id, carried_over, execute, lost, lost_on_opening
from year_profiler.pipeline.cache import KeptParts
from year_profiler.snapshot_store import StateFolder


def read(name):
    return json.loads((DATED / name).read_bytes())


STORED = {each["profile"]["name"]: each for each in map(read, DATED.glob("*state/*.snapshot.json"))}
DOCUMENT = read("catalog/sales.json")
IN_CATALOG = json.loads(gzip.decompress(base64.b64decode(DOCUMENT["data"]["gzip"])))
LAST_RUN = ("--as-of", "2025-06-16")
FLAGS = ("--state", "state", "--config", DATED / "state-settings.yaml")


@pytest.fixture(scope="module")
def _dated_shop(tmp_path_factory):
    path = tmp_path_factory.mktemp("dated") / "shop.duckdb"
    execute(path, (DATED / "shop.sql").read_text())
    return path


@pytest.fixture
def shop(_dated_shop):
    shutil.copytree(DATED / "state", "state")
    return shutil.copy(_dated_shop, ".")


def dated(snapshot):
    """What a later run must still say of each stored finding."""
    keys = ("severity", "firstDay", "lastDay", "segment")
    return {each["id"]: carried_over(each) | {key: each[key] for key in keys} for each in snapshot["findings"]}


@pytest.mark.parametrize("snapshot", [*STORED.values(), IN_CATALOG], ids=[*STORED, "document"])
def test_a_snapshot_opens_whole(snapshot):
    assert snapshot["findings"]
    assert lost_on_opening(snapshot) == []


def test_the_series_by_day_open_with_their_snapshot():
    snapshot = StateFolder(DATED / "state").slot("orders").snapshot
    assert KeptParts(snapshot).days.rows.numbers.sum() == snapshot.profile.row_count


def test_later_runs_keep_the_days_the_segments_the_acceptance_and_the_cause(shop):
    for day in ("2025-06-16", "2025-06-18"):
        ran = profile(shop, *FLAGS, "--as-of", day, "--exclude", "payslips")
        for name, table in ran.tables.items():
            assert lost(dated(STORED[name]), by_id(table)) == []
            assert (len(by_id(table)), table["goneFindings"]) == (len(STORED[name]["findings"]), [])
        assert (
            lost(
                [{key: each[key] for key in ("id", "findingIds")} for each in read("causes.json")], ran.result["causes"]
            )
            == []
        )


@pytest.mark.parametrize("verb", ["profile", "judge"])
def test_findings_on_personal_columns_lose_their_values_and_keep_their_standing(shop, verb):
    arguments = (shop, *LAST_RUN) if verb == "profile" else ()
    ran = command(verb, *arguments, *FLAGS, "--table", "payslips", "--json", "-")
    kept = Path(next(Path("state").glob("payslips*.json"))).read_text() if verb == "profile" else ""
    assert [text for text in ("BLACK", "corp.example", "344,485", "344485") if text in ran.out + ran.err + kept] == []
    payslips = ran.tables["payslips"]
    assert payslips["goneFindings"] == []
    if verb == "profile":
        standing = {each["id"]: (each["status"], each["firstDay"]) for each in STORED["payslips"]["findings"]}
        assert {key: (each["status"], each["firstDay"]) for key, each in by_id(payslips).items()} == standing
    else:
        assert "not_judged" in [skip["reason"] for skip in payslips["skips"]]


def test_an_update_in_place_is_seen_against_the_stored_numbers(shop):
    execute(shop, "UPDATE orders SET amount = amount * 2 WHERE year(ordered_on) = 2023")
    findings = profile(shop, *FLAGS, *LAST_RUN, "--table", "orders").tables["orders"]["findings"]
    assert ("history_changed", ["amount"], 2023) in [(f["kind"], f["columns"], f["year"]) for f in findings]


def test_judge_gives_the_stored_findings(shop):
    ran = command("judge", *FLAGS, "--json", "-")
    assert (ran.code, ran.statuses) == (0, dict.fromkeys(["orders", "payslips", "revenue"], "unchanged"))
    assert lost(dated(STORED["orders"]), by_id(ran.tables["orders"])) == []


def test_a_run_with_no_state_gives_the_released_ids(shop):
    tables = profile(shop, *LAST_RUN).tables
    for name, findings in read("stateless-findings.json").items():
        assert lost({finding["id"]: finding for finding in findings}, by_id(tables[name])) == []


def test_a_files_run_continues_from_its_state():
    shutil.copytree(DATED / "file-state", "state")
    duckdb.sql((DATED / "visits.sql").read_text()).write_csv("visits.csv")
    visits = profile("visits.csv", "--state", "state", *LAST_RUN).tables["visits"]
    assert lost(dated(STORED["visits"]), by_id(visits)) == []
    assert len(list(Path("state").glob("*.snapshot.json"))) == 1


def test_later_workflow_runs_continue_from_the_document(site, standin):
    site.catalog.service = "released"  # a finding's id rests on the table's full name
    site = Site.on_snowflake(site.catalog, site.folder, site.snowflake)
    name = f"year-profiler-{site.add('DATED_SALES', (DATED / 'catalog/sales.sql').read_text())['id']}"
    site.catalog.send("PUT", "/docStore", DOCUMENT | {"name": name, "fullyQualifiedName": name})
    settings, path = yaml.safe_load((DATED / "catalog/settings.yaml").read_text()), Path("result.json").resolve()
    for _ in range(2):
        assert site.run(settings | {"report": {"json": str(path)}}).exit_code == 0
        (sales,) = json.loads(path.read_bytes())["tables"]
        assert lost(dated(IN_CATALOG), by_id(sales)) == []
        assert len(by_id(sales)) == len(IN_CATALOG["findings"])
    stored = site.catalog.stored_text()
    assert all(each["id"] in stored and each["message"] not in stored for each in IN_CATALOG["findings"])
