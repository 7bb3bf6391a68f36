"""Anyone may read our documents and their events. So what findings quote is kept in the test results alone."""

import json

import pytest

from tests.catalog.site import BY_SOLD_ON, YEARS, sales
from tests.standins.catalog_client import CASES, readable
from tests.tables import Table, by_year
from year_profiler.errors import QueryError
from year_profiler.openmetadata.publish.outdated import without_findings_on
from year_profiler.openmetadata.publish.quotes import quote_of, quoting_in, with_quotes, without_quotes
from year_profiler.records.findings import Segment

LATE = f"i // 360 >= {len(YEARS) - 2}"
CODE = f"CASE WHEN {LATE} THEN 'CANARY-new' ELSE 'CANARY-' || ['x', 'y'][1 + i % 2] END"
NO_DRAFTS = {**BY_SOLD_ON, "drafts": {"maxOpen": 0}}


def price(factor):
    """Few values, so that a typical one may be a cell's."""
    return f"[4321, 4567, 4789][1 + i % 3] * CASE WHEN {LATE} THEN {factor} ELSE 1 END"


def reported(desk, **settings):
    """The table's findings after a run, as far as they don't depend on whether it scanned."""
    path = desk.folder / "result.json"
    run = desk.run({**NO_DRAFTS, "report": {"json": str(path)}, **settings})
    assert run.status.failures == []
    (table,) = json.loads(path.read_text())["tables"]
    findings = (*table["findings"], *table["acceptedFindings"])
    return [one | {"status": one["status"] == "accepted", "focus": one["focus"]["values"]} for one in findings]


def public(desk, standin):
    return desk.catalog.stored_text() + readable(json.dumps(standin.events))


def text_of(desk, column):
    return desk.catalog.cases("SALES")[column]["testCaseResult"]["result"]


def test_no_document_or_event_holds_a_value_and_an_unchanged_run_still_has_them_all(desk, standin):
    south = f"CASE WHEN {LATE} AND i // 12 % 3 = 1 THEN NULL ELSE i % 50 END"
    desk.add(
        "SALES", sales(region="['north', 'south', 'east'][1 + i // 12 % 3]", code=CODE, price=price(100), rebate=south)
    )
    first = reported(desk)
    (size,) = [finding["seen"] for finding in first if finding["columns"] == ["PRICE"]]
    values = ("CANARY", "south", str(size), f"{size:,.0f}")
    assert [value for value in values if value in json.dumps(first)] == list(values)
    assert [value for value in values if value in public(desk, standin)] == []
    standin.requests.clear()
    assert (reported(desk), desk.warehouse.scans("SALES")) == (first, 0)
    assert {request.method for request in standin.requests} == {"GET"}


def test_a_columns_values_are_in_its_own_test_case_alone(desk):
    desk.add("SALES", sales(code=CODE))
    reported(desk)
    assert [key for key, case in desk.catalog.cases("SALES").items() if "CANARY" in json.dumps(case)] == ["CODE"]


def test_a_databases_error_stays_out_of_the_document(desk, standin, monkeypatch):
    def run(statement, real=desk.warehouse.run, **options):
        if '"BROKEN"' in statement.sql():
            raise QueryError("Numeric value 'CANARY' is not recognized")
        return real(statement, **options)

    desk.add("SALES", sales(broken="i"))
    monkeypatch.setattr(desk.warehouse, "run", run)
    for _ in range(2):
        reported(desk)
        assert "'CANARY' is not recognized" in text_of(desk, "BROKEN")
    assert (desk.warehouse.scans("SALES"), "CANARY" in public(desk, standin)) == (0, False)


def test_so_does_a_profile_query(desk, standin):
    desk.add("SALES", sales())
    desk.catalog.set_profiler_config("SALES", profileQuery="SELECT * FROM SALES WHERE REGION <> 'CANARY'")
    reported(desk)
    assert ("CANARY" in "".join(desk.warehouse.statements), "CANARY" in public(desk, standin)) == (True, False)


@pytest.mark.parametrize("is_skipped_first", [False, True])
def test_words_that_went_with_a_test_case_cost_one_scan(desk, standin, monkeypatch, is_skipped_first):
    desk.add("SALES", sales(code=CODE))
    first = reported(desk)
    del standin.state.entities["testCase"][desk.catalog.cases("SALES")["CODE"]["id"]]
    if is_skipped_first:
        with monkeypatch.context() as patch:
            patch.setattr("year_profiler.plan.plan.MAX_COLUMNS", 2)
            assert reported(desk) == []
    for is_scanned in (True, False):
        assert (reported(desk), desk.warehouse.scans("SALES") > 0) == (first, is_scanned)
        assert "CANARY" in text_of(desk, "CODE")


@pytest.mark.parametrize("way", ["switched off", "refused"])
def test_with_no_test_results_an_unchanged_table_is_not_read_and_its_findings_are_plain(desk, standin, way):
    desk.add("SALES", sales(code=CODE))
    if way == "refused":
        standin.fail(f"PUT {CASES}", 403)
    settings = {"testCases": "none"} if way == "switched off" else {}
    (first,), section = reported(desk, **settings), desk.catalog.section("SALES")
    for _ in range(2):
        (again,) = reported(desk, **settings)
        assert (again["id"], desk.warehouse.scans("SALES"), desk.catalog.section("SALES")) == (first["id"], 0, section)
    assert again["message"].startswith("CODE has a finding of the kind values_changed ")
    assert ("CANARY" in section.text, "CANARY" in public(desk, standin)) == (True, False)

    standin.faults.clear()
    reported(desk)
    assert reported(desk) == [first]


def test_no_summary_is_filed_in_plain_words_because_the_results_could_not_be_read(desk, standin):
    desk.add("SALES", sales(code=CODE))
    reported(desk)
    desk.catalog.edit("SALES", description="One row for each sale.")
    standin.fail(f"GET {CASES}")
    desk.run(NO_DRAFTS)
    assert desk.catalog.section("SALES") is None
    standin.faults.clear()
    reported(desk)
    assert "CANARY" in desk.catalog.section("SALES").text


@pytest.mark.parametrize("way", ["incident", "settings"])
def test_an_accepted_size_is_stored_roughly_and_still_lapses_when_it_moves(desk, standin, way):
    desk.add("SALES", sales(price=price(100)))
    (finding,), settings = reported(desk), {}
    if way == "incident":
        desk.catalog.resolve_incident(desk.catalog.cases("SALES")["PRICE"], "FalsePositive")
    else:
        settings = {"accepted": [{"id": finding["id"], "note": "Cents.", "seen": finding["seen"]}]}
    for skips_unchanged in (True, True, False):
        assert [one["status"] for one in reported(desk, **settings, skipUnchanged=skips_unchanged)] == [True]
    assert str(round(finding["seen"])) not in public(desk, standin)
    desk.warehouse.load("SALES", sales(price=price(1000)))
    assert {one["id"]: one["status"] for one in reported(desk, **settings)}[finding["id"]] is False


def test_a_segments_second_condition_is_treated_like_its_first():
    table = Table(by_year("if(y = 2018, NULL, i % 50) AS x"))
    table.profile()
    segment = Segment(column="region", values=("CANARY-1",), within=Segment(column="Till", values=("CANARY-2",)))
    snapshot = table.snapshot.replace(findings=(table.snapshot.findings[0].replace(segment=segment),))
    stored = without_quotes(snapshot)
    assert "CANARY" not in stored.findings[0].to_json()
    assert [part.column for part in stored.findings[0].segment.parts] == ["region", "Till"]
    quotes = {key: quote_of(about) for key, about in quoting_in(snapshot).items()}
    assert with_quotes(stored, quotes).findings[0].segment == segment
    assert without_findings_on({"till"}, snapshot).findings == ()
