"""Whatever goes wrong in a run, the next one ends in the same state as if nothing had."""

import copy
import re

import pytest

from tests.catalog.site import BY_SOLD_ON, SMALL, YEARS, sales

OURS = "/(tasks|suggestions|dataQuality|docStore|lineage|permissions|users|tables/)"


class KilledError(BaseException):
    """As a kill does, it passes every `except Exception`."""


def state_of(desk):
    catalog = desk.catalog
    cases = {
        key: (
            [result["result"] for result in catalog.results(case)],
            catalog.years(case) if "testCaseResult" in case else None,
            catalog.incident_states(case),
            case.get("autoCloseIncident"),
        )
        for key, case in catalog.cases("SALES").items()
    }
    findings = [(one["id"], one["afterFirstRun"]) for one in catalog.snapshot("SALES")["data"]["findings"]]
    return sorted((one.column or "", one.text) for one in catalog.suggestions("SALES")), cases, findings


class Week:
    """A second run that has every kind of write to make, and can be played again from its start."""

    def __init__(self, desk, standin):
        self.desk, self.standin = desk, standin
        desk.add("SALES", f"SELECT * EXCLUDE (id) FROM ({sales()})")
        desk.run({**BY_SOLD_ON, "drafts": {"maxOpen": 2}})
        desk.catalog.edit("SALES", "SOLD_ON", description="The day of payment.")
        desk.blank_out("SALES", "AMOUNT", YEARS[3])
        self.start = copy.deepcopy(standin.state)
        self.rewind()
        desk.run()
        self.writes = sum(request.method != "GET" for request in standin.requests)
        self.undisturbed = state_of(desk)

    def rewind(self):
        self.standin.state = copy.deepcopy(self.start)
        self.standin.requests.clear()

    def recover(self):
        self.standin.faults.clear()
        assert self.desk.run().status.failures == []
        assert state_of(self.desk) == self.undisturbed


@pytest.mark.slow
def test_a_run_killed_between_any_two_writes(each_desk, standin, monkeypatch):
    from year_profiler.openmetadata.api import Catalog

    def write(catalog, *args, real=Catalog.write):
        real_answer = real(catalog, *args)
        if len(catalog.writes) == last_write:
            raise KilledError
        return real_answer

    week = Week(each_desk, standin)
    assert week.writes >= 6
    for last_write in range(1, week.writes):  # noqa: B007 (`write` reads it)
        week.rewind()
        with monkeypatch.context() as patched, pytest.raises(KilledError):
            patched.setattr(Catalog, "write", write)
            week.desk.run()
        week.recover()


def test_writes_that_fail_before_or_after_they_are_stored(desk, standin):
    week = Week(desk, standin)
    for methods, status, stored in [
        ("POST", 504, True),
        ("POST", "drop", True),
        ("PUT|PATCH", "empty", True),
        ("POST", 429, False),
        ("PUT|PATCH", 503, False),
    ]:
        week.rewind()
        standin.fail(f"^({methods}) {OURS}", status, stored=stored)
        assert desk.run().status.failures
        week.recover()


def test_the_snapshot_stays_until_the_findings_are_delivered(desk, standin):
    def has_moved(settings=BY_SOLD_ON):
        desk.run(settings)
        standin.faults.clear()
        return desk.catalog.snapshot("SALES")["version"] != version

    filing, reporting = "POST /(tasks|suggestions)|PUT /suggestions", "POST /dataQuality"
    desk.add("SALES", SMALL)
    desk.run()
    desk.warehouse.execute("ALTER TABLE SALES RENAME COLUMN AMOUNT TO NET")
    start, version = copy.deepcopy(standin.state), desk.catalog.snapshot("SALES")["version"]
    for pattern, status, settings in [
        (reporting, 400, {}),
        ("PUT /dataQuality", 404, {}),
        (filing, 409, {}),
        (f"{filing}|{reporting}", 403, {}),
        (filing, 403, {"testCases": "none"}),
    ]:
        standin.state = copy.deepcopy(start)
        standin.fail(pattern, status)
        assert not has_moved(BY_SOLD_ON | settings), (pattern, status)
    standin.fail(reporting, 403)  # The section carries it.
    assert has_moved()
    assert "NET" in desk.catalog.section("SALES").text


def test_a_failed_listing_is_never_taken_for_an_empty_one(desk, standin):
    week = Week(desk, standin)
    for listing, status in [("/(tasks|suggestions)", 500), ("/dataQuality", "empty"), ("/docStore", 503)]:
        week.rewind()
        standin.fail(f"^GET {listing}", status)
        assert week.desk.run().status.failures
        assert not [one for one in standin.requests if one.method != "GET" and re.match(listing, one.path)]
        week.recover()


def test_a_listing_that_fails_on_a_later_page_files_nothing(desk, standin):
    desk.add("SALES", sales())
    desk.run()
    filed = desk.catalog.suggestions("SALES")
    standin.state.page_size = 2
    standin.fail("GET /(tasks|suggestions).*after=", 500)
    assert desk.run().status.failures
    standin.faults.clear()
    assert desk.catalog.suggestions("SALES") == filed


def test_a_passing_429_is_waited_out(desk, standin):
    desk.add("SALES", sales())
    standin.fail("POST /(tasks|suggestions)", 429, times=2)
    assert desk.run().status.failures == []
    assert len(desk.catalog.suggestions("SALES")) == 5


def test_a_snapshot_from_a_newer_release_is_not_overwritten(desk, standin):
    desk.add("SALES", sales())
    desk.run()
    standin.state.get("document", desk.catalog.snapshot("SALES")["id"])["data"] = {"formatVersion": 99}
    run = desk.run()
    assert "newer year-profiler" in run.log
    assert desk.catalog.snapshot("SALES")["data"] == {"formatVersion": 99}
