"""A bot that may not do all we need, `setup`, and `doctor`."""

import pytest

from tests.catalog.site import BY_SOLD_ON, SMALL, YEARS, sales
from year_profiler.errors import InputError
from year_profiler.openmetadata.admin.doctor import run_checks
from year_profiler.openmetadata.admin.propose import propose_year_columns
from year_profiler.openmetadata.admin.setup import grant_permissions


@pytest.fixture
def stock_site(open_site, standin):
    """With the profiler's bot as the server ships it."""
    with open_site(granted=False) as site:
        site.add("SALES", SMALL)
        yield site


def states(steps):
    return {step.state for step in steps}


def problems(workflow):
    return [check for check in run_checks(workflow) if check.state != "ok"]


def test_without_setup_a_run_says_so_once_and_neither_knocks_again_nor_pays(stock_site, standin):
    site = stock_site
    site.add("SALES_2", SMALL)
    run = site.run({**BY_SOLD_ON, "testCases": "all"}, stock=True)
    assert (run.exit_code, run.status.failures) == (0, [])
    (warning,) = run.warnings
    assert "year-profiler setup" in warning
    assert "the checks between runs are off" in warning
    refused = [request.path for request in standin.requests if request.status == 403]
    assert refused == ["/dataQuality/testDefinitions", "/docStore"]
    assert bool(site.snowflake.prompts) == bool(site.catalog.drafts("SALES")) == (not site.catalog.has_tasks)
    assert site.catalog.stock_profile("SALES_2")


@pytest.mark.parametrize("kind", ["POST /(tasks|suggestions)", "PUT /dataQuality", "PUT /docStore"])
def test_if_one_kind_is_refused_the_others_arrive(desk, standin, kind):
    desk.add("SALES", sales())
    desk.blank_out("SALES", "AMOUNT", YEARS[2])
    standin.fail(kind, 403)
    assert desk.run().exit_code == 0
    catalog = desk.catalog
    arrived = {
        "tasks": catalog.suggestions("SALES"),
        "dataQuality": catalog.cases("SALES"),
        "docStore": catalog.snapshot("SALES"),
    }
    assert [name in kind for name in arrived] == [not found for found in arrived.values()]
    assert sum(request.status == 403 for request in standin.requests) == 1


def test_setup_plans_grants_repeats_safely_and_outlasts_a_restart(stock_site, standin):
    site, token = stock_site, stock_site.catalog.admin_token
    standin.requests.clear()
    assert states(grant_permissions(site.file(), dry_run=True, token=token)) == {"planned"}
    assert {request.method for request in standin.requests} == {"GET"}
    assert states(grant_permissions(site.file(), token=token)) == {"done"}
    assert states(grant_permissions(site.file(), token=token)) == {"already"}
    standin.restart()
    assert site.run().warnings == []
    assert site.catalog.section("SALES")
    rules = site.catalog.get("/policies/name/YearProfilerPolicy")["rules"]
    assert not {"All", "EditAll"} & {word for rule in rules for word in rule["operations"] + rule["resources"]}
    assert [rule["resources"] for rule in rules if "Delete" in rule["operations"]] == [["document"]]


def test_setup_with_the_bots_token_asks_for_an_admins(stock_site):
    with pytest.raises(InputError, match="OPENMETADATA_ADMIN_TOKEN"):
        grant_permissions(stock_site.file())


def test_doctor_passes_a_sound_site_and_neither_scans_nor_writes(site, standin):
    site.add("SALES", sales())
    standin.requests.clear()
    checks = run_checks(site.file(BY_SOLD_ON))
    names = ["hook", "settings", "versions", "permissions", "cache", "warehouse", "model", "year columns"]
    assert [(check.name, check.state) for check in checks] == [(name, "ok") for name in names]
    assert {request.method for request in standin.requests} == {"GET"}
    assert site.snowflake.scans("SALES") == 0


def test_doctor_gives_a_remedy_for_each_fault(stock_site, monkeypatch):
    site = stock_site
    site.add("TYPO", sales())
    site.snowflake.refuse_cortex("trial")
    monkeypatch.setenv("YEAR_PROFILER_DISABLE", "true")
    found = problems(site.file({"tables": {"TYPO": {"yearColumn": "SOLD"}, "SALSE": {"yearColumn": "SOLD_ON"}}}))
    text = "\n".join(f"{check.name}: {check.detail} {check.remedy}" for check in found)
    for words in (
        "Unset YEAR_PROFILER_DISABLE",
        "year-profiler setup",
        "trial",
        "nearest is 'SALES'",
        "no column 'SOLD'",
    ):
        assert words in text
    assert "or set its yearColumn to SOLD_ON" in text


def test_doctor_names_bad_settings_a_silent_warehouse_and_a_refused_token(site):
    site.add("SALES", sales())
    site.snowflake.fail("SELECT CAST", 606, "No active warehouse selected")
    failed = {check.name: check.detail for check in problems(site.file({"maxYeras": 1})) if check.state == "failed"}
    assert "maxYeras" in failed["settings"]
    assert "No active warehouse" in failed["warehouse"]
    (check,) = problems(site.file(token="wrong-secret"))
    assert (check.name, "wrong-secret" in check.detail) == ("catalog", False)


def test_a_year_column_is_proposed_for_each_table(site):
    site.add("NAMED", sales())
    site.add("PLAIN", sales(updated_at="TIMESTAMP '2020-01-01'"))
    site.add("UNDATED", "SELECT 1 AS id")
    proposals = propose_year_columns(site.file({"tables": {"NAMED": {"yearColumn": "sold_on"}}}))
    assert [(one.column, one.configured) for one in proposals] == [("SOLD_ON", True), ("SOLD_ON", False), (None, False)]


@pytest.mark.parametrize(
    ("content", "message"), [(None, "no workflow file"), ("a: [secret", "line 1"), ("[]", "no valid")]
)
def test_a_bad_workflow_file_is_named_and_not_quoted(tmp_path, content, message):
    path = tmp_path / "workflow.yaml"
    if content:
        path.write_text(content)
    with pytest.raises(InputError, match=message) as raised:
        grant_permissions(path)
    assert "secret" not in str(raised.value)
