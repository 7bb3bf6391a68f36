"""Two agents on one table. The stand-in holds a request of the first, while the second runs in another thread."""

import pytest

from tests.catalog.site import BY_SOLD_ON, SMALL

CLAIM = "POST /docStore"
FILING = "POST /(tasks|suggestions)"


class Second:
    """The other agent. Each run clears the warehouse's log, so it first notes what the first agent has paid for."""

    def __init__(self, desk, before=lambda: None):
        self.desk, self.before = desk, before

    def __call__(self):
        self.earlier_prompts = list(self.desk.warehouse.prompts)
        self.before()
        self.run = self.desk.run()


def has_left(run):
    return any("is left to another agent" in warning for warning in run.warnings)


def assert_one_of_each(desk, first, second):
    prompts = second.earlier_prompts + desk.warehouse.prompts
    assert len(prompts) == len(set(prompts)) == 3
    assert sorted(one.column or "" for one in desk.catalog.suggestions("SALES")) == ["", "AMOUNT", "SOLD_ON"]
    assert len(desk.catalog.results(desk.catalog.cases("SALES")["year_profile"])) == 1
    assert (first.status.failures, second.run.status.failures) == ([], [])


@pytest.mark.parametrize(
    ("moment", "first_leaves"),
    [("GET /lineage", True), (CLAIM, True), (FILING, False)],
    ids=["after its listings", "as it claims", "as it files"],
)
def test_overlapping_agents_end_with_one_of_each(desk, standin, moment, first_leaves):
    desk.add("SALES", SMALL)
    # So the second agent still holds the claim when the first one's request for it arrives.
    second = Second(desk, lambda: moment == CLAIM and standin.fail("DELETE /docStore"))
    standin.pause(moment, second)
    first = desk.run()
    assert_one_of_each(desk, first, second)
    assert (has_left(first), has_left(second.run)) == (first_leaves, not first_leaves)
    assert (409 in [request.status for request in standin.requests]) == (moment == CLAIM)


def test_drafts_for_an_unchanged_table_are_paid_for_once_with_a_bot_that_may_not_delete(open_desk, standin):
    with open_desk("1.13.6") as desk:
        standin.state.get("policy", "YearProfilerPolicy")["rules"].pop()
        desk.add("SALES", SMALL)
        desk.run({**BY_SOLD_ON, "drafts": {"maxOpen": 0}})
        standin.pause(FILING, second := Second(desk))
        first = desk.run()
        assert_one_of_each(desk, first, second)
        assert has_left(second.run)
        assert "DELETE" not in [request.method for request in standin.requests]


def test_a_killed_agents_claim_lapses(desk, standin):
    desk.add("SALES", SMALL)
    standin.pause("PUT /dataQuality", lambda: standin.fail(".", "drop"))  # Nothing more of this agent arrives.
    desk.run()
    standin.faults.clear()
    assert has_left(desk.run())
    assert (desk.warehouse.scans("SALES"), desk.warehouse.prompts) == (0, [])
    standin.pass_time(minutes=61)
    assert desk.run().warnings == []
    assert len(desk.catalog.suggestions("SALES")) == 3
    assert len(desk.catalog.documents()) == 1


def changed_after_a_first_run(desk, tables):
    for table in tables:
        desk.add(table, SMALL)
    desk.run()
    desk.warehouse.execute(*(f"INSERT INTO {table} SELECT * FROM {table} LIMIT 1" for table in tables))


def test_an_agent_that_is_alone_makes_one_event_for_a_changed_table(desk, standin):
    changed_after_a_first_run(desk, "ABC")
    standin.events.clear()
    desk.run()
    names = [document["name"] for document in standin.events]
    assert [sum(desk.catalog.table(table)["id"] in name for name in names) for table in "ABC"] == [1, 1, 1]
    assert len(names) == 3 + 2  # The claim on the service comes and goes.


@pytest.mark.parametrize("is_done", [True, False], ids=["has published", "still has the table"])
def test_an_agent_that_began_alone_leaves_a_table_to_one_that_came_during_its_scan(desk, standin, is_done):
    def after_the_scan():
        assert desk.warehouse.scans("SALES") > 0
        if not is_done:
            standin.fail("(PUT|DELETE) /docStore", skip=1)

    changed_after_a_first_run(desk, ["SALES"])
    second = Second(desk, after_the_scan)
    standin.pause(f"GET /docStore/name/.*{desk.catalog.table('SALES')['id']}$", second, skip=2)
    assert (has_left(desk.run()), has_left(second.run)) == (True, False)
    assert len(desk.catalog.results(desk.catalog.cases("SALES")["year_profile"])) == 2
