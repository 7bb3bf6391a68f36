"""`setup`, `doctor` and `init` against the stand-ins, and Snowflake as a source."""

from pathlib import Path
from urllib.parse import urlencode

import yaml

from tests.catalog.conftest import catalog_server, open_site, site, standin  # noqa: F401
from tests.catalog.site import BY_SOLD_ON, sales
from tests.cli.command import command, profile, saved
from year_profiler.cli.init import Proposal, with_proposals
from year_profiler.settings import load_settings


def test_doctor_fails_until_setup_has_run(open_site, standin, monkeypatch):  # noqa: F811
    with open_site(granted=False) as bare:
        bare.add("SALES", sales())
        workflow = bare.file(BY_SOLD_ON)
        assert "OPENMETADATA_ADMIN_TOKEN" in command("setup", "-c", workflow).err
        monkeypatch.setenv("OPENMETADATA_ADMIN_TOKEN", bare.catalog.admin_token)
        assert "planned" in command("setup", "-c", workflow, "--dry-run").out
        before = command("doctor", "-c", workflow)
        assert before.code == 2
        assert "year-profiler setup" in before.out
        assert command("setup", "-c", workflow).out.startswith("done")
        after = command("doctor", "-c", workflow)
        assert (after.code, after.err) == (0, "")


def test_init_adds_year_columns_to_a_workflow_and_leaves_its_secrets_as_variables(site, monkeypatch):  # noqa: F811
    site.add("SALES", sales())
    site.add("CODES", "SELECT 'a' AS code")
    monkeypatch.setenv("TOKEN", site.catalog.bot_token)
    text = "# nightly\n" + yaml.safe_dump(site.config({"sensitivity": "low"}, token="${TOKEN}"))
    assert command("init", "-c", saved("w.yaml", text), "-o", "new.yaml").code == 0
    written, settings = Path("new.yaml").read_text(), load_settings("new.yaml")
    assert written.startswith("# nightly\n")
    assert "${TOKEN}" in written
    assert [(name.rpartition(".")[2], entry.year_column) for name, entry in settings.tables.items()] == [
        ("CODES", None),
        ("SALES", "SOLD_ON"),
    ]
    assert settings.sensitivity == "low"
    before, after = (command("doctor", "-c", file) for file in ("w.yaml", "new.yaml"))
    assert "CODES has no date" in before.out
    assert (after.code, "1 of 2 tables have one. With no date, 1 more" in after.out) == (0, True)


def test_init_with_no_workflow_starts_one_from_the_environment(site, monkeypatch):  # noqa: F811
    site.add("SALES", sales())
    catalog = site.catalog
    for name, value in {"URL": catalog.url, "TOKEN": catalog.bot_token, "SERVICE": catalog.service}.items():
        monkeypatch.setenv(f"OPENMETADATA_{name}", value)
    ran = command("init")
    assert ran.code == 0, ran.err
    assert [entry.year_column for entry in load_settings("year-profile.yaml").tables.values()] == ["SOLD_ON"]
    assert catalog.bot_token not in Path("year-profile.yaml").read_text()


def test_proposals_never_replace_a_persons_choice():
    workflow = "processor:\n  config: {yearProfile: {tables: {a: {yearColumn: x}, b: {maxRows: 5}}}}\nsink: {} # kept\n"
    proposals = [Proposal(name, "d", "guessed: a date") for name in ("a", "b", "c: $HOME\n")]
    written = with_proposals(workflow, proposals)
    tables = load_settings(saved("w.yaml", written)).tables
    assert [(entry.year_column, entry.max_rows == 5) for entry in tables.values()] == [
        ("x", False),
        ("d", True),
        ("d", False),
    ]
    assert "$" not in written
    assert written.endswith("sink: {} # kept\n")


def test_a_snowflake_url_is_a_source(snowflake):
    snowflake.load("SALES", sales())
    url = f"snowflake://tester:standin-password@standin/DB/PUBLIC?warehouse=WH&{urlencode(snowflake.address)}"
    ran = profile(url, "--table", "sales")
    assert (ran.code, [table["yearColumn"] for table in ran.tables.values()]) == (0, ["SOLD_ON"])
