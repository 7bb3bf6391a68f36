"""Accepting a suggestion replaces a whole description. What people wrote meanwhile must not be lost by it."""

import pytest

from tests.catalog.site import BY_SOLD_ON, SMALL
from tests.standins.openmetadata.display import sanitised
from year_profiler.openmetadata.publish.marked_text import TITLE, without_section

FIRST, ADDED, LATER = "One row for each sale.", "Refunds aren't in it & never were.", "Ask Finance."
EDITED = f"{FIRST}\n\n{ADDED}"


class Owner:
    """Of SALES, which has our open suggestions. Each thing that the owner does is a version of its own."""

    def __init__(self, site, standin):
        self.site, self.catalog, self.standin = site, site.catalog, standin
        self.minutes = 11
        site.add("SALES", SMALL)
        self.writes(FIRST)
        site.run()

    def reads(self, column=None):
        return self.catalog.descriptions("SALES").get(column, "")

    def writes(self, text, column=None):
        self.standin.pass_time(minutes=self.minutes)
        self.catalog.edit("SALES", column, description=text)

    def is_offered(self, column=None):
        found = [one for one in self.catalog.suggestions("SALES") if one.column == column]
        assert len(found) <= 1
        return found[0] if found else None

    def reviews(self, column=None, *, accept=True):
        self.standin.pass_time(minutes=self.minutes)
        self.catalog.review(self.is_offered(column), accept=accept)

    def loses(self, text=EDITED, column=None):
        self.writes(text, column)
        self.reviews(column)
        assert self.reads(column) != text


@pytest.fixture
def owner(desk, standin):
    return Owner(desk, standin)


@pytest.fixture
def each_owner(each_desk, standin):
    return Owner(each_desk, standin)


def fails(desk):
    desk.warehouse.execute("ALTER TABLE SALES RENAME TO GONE", "CREATE VIEW SALES AS FROM GONE", "DROP TABLE GONE")
    assert desk.run().exit_code == 1


def has_a_damaged_snapshot(desk):
    document = desk.catalog.snapshot("SALES")
    desk.catalog.send(
        "PUT", "/docStore", {key: document[key] for key in ("name", "fullyQualifiedName", "entityType")} | {"data": {}}
    )
    assert desk.run().exit_code == 1


TROUBLED_RUNS = {
    "failed": fails,
    "damaged snapshot": has_a_damaged_snapshot,
    "misconfigured": lambda desk: desk.run({"tables": {"SALES": {"yearColumn": "NO_SUCH"}}}),
    "over budget": lambda desk: desk.run({**BY_SOLD_ON, "skipUnchanged": False, "budget": {"maxScans": 1}}),
    "no year column": lambda desk: desk.run({}),
    "filtered out": lambda desk: desk.run(only="OTHER"),
}


@pytest.mark.matrix
@pytest.mark.parametrize("run", TROUBLED_RUNS.values(), ids=TROUBLED_RUNS)
def test_a_run_with_no_result_withdraws_what_would_erase_text_and_offers_erased_text_back(owner, run):
    owner.loses("The day of payment.", "SOLD_ON")
    owner.writes(EDITED)
    owner.writes("In euros.", "AMOUNT")
    run(owner.site)
    assert [one[1:] for one in owner.catalog.suggestions("SALES")] == [("SOLD_ON", "The day of payment.")]


@pytest.mark.parametrize("cause", ["settings", "connection"])
def test_so_does_a_workflow_that_cant_start(site, standin, cause):
    owner = Owner(site, standin)
    owner.loses("The day of payment.", "SOLD_ON")
    owner.writes(EDITED)
    if cause == "settings":
        assert site.run({"maxYeras": 1, "dryRun": True}).exit_code == 1
        assert owner.is_offered()
        assert site.run({"maxYeras": 1}).exit_code == 1
    else:
        site.snowflake.refuse_logins()
        with pytest.raises(Exception, match="test connection"):
            site.run()
    assert (owner.is_offered(), owner.is_offered("SOLD_ON").text) == (None, "The day of payment.")
    assert owner.is_offered("AMOUNT")


def test_a_withdrawn_summary_comes_back_with_the_edit(each_owner):
    owner = each_owner
    owner.writes(EDITED)
    owner.site.run({})
    assert owner.is_offered() is None
    owner.site.run()
    assert without_section(owner.is_offered().text) == EDITED


def test_an_edit_during_the_scan_withdraws_the_summary_in_that_run(owner, standin):
    standin.pause("GET /lineage", lambda: owner.writes(EDITED))
    owner.site.run({**BY_SOLD_ON, "skipUnchanged": False})
    assert owner.is_offered() is None


@pytest.mark.matrix
@pytest.mark.parametrize("minutes", [11, 0], ids=["apart", "in one version"])
@pytest.mark.parametrize(("column", "text"), [(None, EDITED), ("AMOUNT", "In euros.")])
def test_what_an_acceptance_erased_between_two_runs_is_suggested_back(each_owner, column, text, minutes):
    owner = each_owner
    owner.minutes = minutes
    owner.loses(text, column)
    assert any("erased text" in warning for warning in owner.site.run().warnings)
    offer = owner.is_offered(column)
    assert (owner.site.run().warnings, owner.is_offered(column)) == ([], offer)
    owner.reviews(column)
    assert (without_section(owner.reads(column)), TITLE in owner.reads(column)) == (text, column is None)
    owner.site.run()
    assert owner.is_offered(column) is None


def test_a_rejected_offer_is_not_repeated_and_lets_the_next_summary_through(each_owner):
    owner, desk = each_owner, each_owner.site
    owner.loses()
    desk.warehouse.execute("ALTER TABLE SALES DROP COLUMN AMOUNT")
    desk.run()
    assert ADDED in owner.is_offered().text
    owner.reviews(accept=False)
    for _ in range(2):
        desk.run()
        assert (without_section(owner.is_offered().text), "dropped" in owner.is_offered().text) == (FIRST, True)


@pytest.mark.parametrize("when", ["before accepting", "after accepting", "after it was back"])
def test_what_an_owner_removed_on_purpose_is_not_offered(owner, when):
    if when == "before accepting":
        owner.writes(EDITED)
        owner.writes(FIRST)
        owner.reviews()
    elif when == "after accepting":
        owner.reviews()
        accepted = owner.reads()
        owner.writes(f"{accepted}\n\n{ADDED}")
        owner.writes(accepted)
        owner.writes(accepted.replace(FIRST, LATER))
    else:
        owner.loses()
        owner.writes(f"{ADDED}\n\n{owner.reads()}")
        owner.writes(owner.reads().replace(ADDED, ""))
    owner.site.run()
    assert owner.is_offered() is None


def test_an_offer_follows_later_edits_and_brings_back_nothing_else(each_owner):
    owner = each_owner
    owner.loses(f"<p>{FIRST} {sanitised(ADDED)}</p><ul><li><p>net</p></li><li><p>daily</p></li></ul>")
    owner.site.run()
    owner.writes(owner.reads().replace(FIRST, LATER))
    owner.site.run()
    erased = f"<p>{sanitised(ADDED)}</p>\n\n<ul><li><p>net</p></li><li><p>daily</p></li></ul>"
    assert owner.is_offered().text == f"{owner.reads()}\n\n{erased}"


def test_an_offer_that_erases_text_in_its_turn_is_made_good(owner):
    owner.loses()
    owner.site.run()
    owner.loses(f"{owner.reads()}\n\n{LATER}")
    owner.site.run()
    owner.reviews()
    assert all(words in owner.reads() for words in (FIRST, ADDED, LATER, TITLE))


def test_a_shortened_sentence_counts_and_the_editors_markup_does_not(owner):
    owner.loses(f"<p>{FIRST}</p>")
    owner.site.run()
    assert owner.is_offered() is None
    owner.loses("Business detail", "AMOUNT")
    owner.site.run()
    assert owner.is_offered("AMOUNT").text == "Business detail"


def test_versions_are_read_once_for_an_acceptance_and_again_if_that_failed(owner, standin):
    def asks():
        standin.requests.clear()
        owner.site.run()
        return any(request.path.endswith("/versions") for request in standin.requests)

    assert not asks()
    owner.loses()
    standin.fail("/versions")
    assert any("weren't held against" in warning for warning in owner.site.run().warnings)
    standin.faults.clear()
    assert asks()
    owner.reviews()
    assert [asks(), asks(), ADDED in owner.reads()] == [True, False, True]
    assert {request.method for request in standin.requests} == {"GET"}


def test_a_dry_run_changes_nothing(owner, standin):
    owner.loses("In euros.", "AMOUNT")
    owner.writes(EDITED)
    standin.requests.clear()
    owner.site.run({**BY_SOLD_ON, "dryRun": True})
    assert {request.method for request in standin.requests} == {"GET"}
