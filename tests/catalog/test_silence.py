"""A catalog that takes the connection and never answers. Without our limit, each of these waits for many minutes."""

from collections import Counter

import pytest

from tests.catalog.site import BY_SOLD_ON, SMALL
from year_profiler.errors import InputError
from year_profiler.openmetadata.admin.doctor import run_checks
from year_profiler.openmetadata.admin.setup import grant_permissions
from year_profiler.openmetadata.admin.workflow_file import WorkflowFile
from year_profiler.openmetadata.api import CatalogError

LIMIT = "year_profiler.openmetadata.time_limit"


@pytest.fixture
def hang(standin, monkeypatch):
    """Only the requests that will hang get the short limit, so that a slow machine fails no other."""
    import requests

    def send(session, request, real=requests.Session.send, **options):
        is_ours = options["timeout"] == 12.5
        line = f"{request.method} {request.path_url.removeprefix('/api/v1')}"
        if standin.is_faulty(line):
            assert is_ours, line
            options["timeout"] = 0.02
        return real(session, request, **options)

    monkeypatch.setattr(f"{LIMIT}.TIMEOUT_SECONDS", 12.5)
    monkeypatch.setattr(requests.Session, "send", send)
    return lambda pattern: standin.fail(pattern, "hang")


def waits(standin):
    """For the kind of request that had the most."""
    kinds = Counter(request.path.split("/")[1] for request in standin.requests if request.status == "hang")
    return max(kinds.values(), default=0)


def test_silence_is_not_waited_for_once_per_table(desk, standin, hang):
    for table in "ABC":
        desk.add(table, SMALL)
    hang("/(tables/|docStore|tasks|suggestions|dataQuality)")
    run = desk.run()
    standin.faults.clear()
    assert 0 < waits(standin) <= 4
    assert [desk.catalog.snapshot(table) for table in "ABC"] == [None] * 3
    assert (run.exit_code, desk.warehouse.scans("A")) == (1, 0)
    assert "silent for 12.5 seconds" in run.status.failures[0].error


def test_silent_lineage_costs_no_table_that_has_had_its_first_run(desk, standin, hang):
    for table in "ABC":
        desk.add(table, SMALL)
    desk.run()
    desk.warehouse.execute(*(f"DELETE FROM {table} WHERE AMOUNT = 1" for table in "ABC"))
    hang("/lineage")
    desk.run()
    assert 0 < waits(standin) <= 4
    assert [desk.catalog.snapshot(table)["data"]["profile"]["rowCount"] for table in "ABC"] == [23] * 3


def test_one_slow_table_costs_no_other_and_a_silent_catalog_is_tried_again_later(desk, hang, standin, monkeypatch):
    with WorkflowFile(desk.file()).catalog() as (_, catalog):
        hang("/tables/slow")
        for path, words in [("/tables/slow", "was silent"), ("/tables/other", "404"), ("/tables/slow", "was silent")]:
            with pytest.raises(CatalogError, match=words):
                catalog.get(path)
        with pytest.raises(CatalogError, match="wasn't sent"):
            catalog.get("/tables/slow")
        assert catalog.get("/permissions")["data"]
        hang("/(users|tasks)")
        for path in ("/users", "/tasks"):
            with pytest.raises(CatalogError):
                catalog.get(path)
        with pytest.raises(CatalogError, match="wasn't sent"):
            catalog.get("/permissions")
        monkeypatch.setattr(f"{LIMIT}._PAUSE_SECONDS", 0)
        assert catalog.get("/permissions")["data"]


@pytest.mark.parametrize("pattern", ["GET /databaseSchemas/.*ProfilerConfig", "PUT /tables/.*/tableProfile"])
def test_what_we_send_through_the_stock_client_or_its_sink_has_the_limit(site, standin, hang, pattern):
    site.add("SALES", SMALL)
    hang(pattern)
    run = site.run({**BY_SOLD_ON, "replaceStockScans": True}, stock="PUT" in pattern)
    assert waits(standin) <= 1
    assert "silent for 12.5 seconds" in run.log


def test_doctor_and_setup_give_up(site, standin, hang):
    hang("/services/databaseServices")
    assert "silent for 12.5 seconds" in run_checks(site.file())[-1].detail
    hang("/system/version")
    workflow = site.file()
    workflow.write_text(workflow.read_text().replace("Validation: false", "Validation: true"))
    with pytest.raises(InputError, match=r"silent for 12\.5 seconds"):
        grant_permissions(workflow)


def test_a_listing_that_takes_too_long_is_asked_for_in_smaller_pages(desk, standin, hang):
    for table in "AB":
        desk.add(table, SMALL)
    for number in range(25):
        desk.catalog.put_table(f"WIDE_{number}", {"AMOUNT": "INT", "B": "INT", "C": "INT"})
    desk.catalog.edit("WIDE_24", "AMOUNT", description="What the customer paid.")
    standin.most_columns = 10
    run = desk.run()
    assert (run.warnings, waits(standin)) == ([], 2)
    assert [len(desk.catalog.drafts(table)) for table in "AB"] == [2, 2]
    assert sum("What the customer paid." in prompt for prompt in desk.warehouse.prompts) == 2


def test_a_listing_that_fails_at_any_size_is_waited_for_once(desk, standin, hang):
    for table in "AB":
        desk.add(table, SMALL)
    standin.most_columns = 1
    run = desk.run()
    assert (run.exit_code, waits(standin), desk.warehouse.prompts) == (0, 3, [])
    assert sum("Its drafts wait for the next run" in warning for warning in run.warnings) == 2
    assert all(desk.catalog.snapshot(table) for table in "AB")
