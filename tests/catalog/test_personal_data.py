"""What a workflow takes for personal with no settings: by any such tag, by name, and by lineage."""

import pytest

from tests.catalog.site import sales
from tests.catalog.test_privacy import canary, holding, outputs_of
from tests.standins.catalog_client import SENSITIVE


def tag(name, **fields):
    return SENSITIVE | {"tagFQN": name} | fields


@pytest.mark.matrix
@pytest.mark.parametrize(
    ("label", "is_hidden"),
    [
        (tag("PersonalData.Personal"), True),
        (tag("PersonalData.SpecialCategory"), True),
        (tag("PII.Sensitive", state="Suggested", labelType="Generated"), True),
        (tag("General.Email", state="Suggested"), True),
        (tag("PRIVACY_CATEGORY.QUASI_IDENTIFIER"), True),
        (tag("PII.NonSensitive"), False),
        (tag("Tier.Tier1"), False),
    ],
    ids=lambda each: each["tagFQN"] if isinstance(each, dict) else "",
)
def test_any_tag_for_personal_data_is_honoured(desk, standin, label, is_hidden):
    desk.add("SALES", sales(code=canary("CANARY")))
    desk.catalog.edit("SALES", "CODE", tags=[label])
    assert (holding(outputs_of(desk, standin), "CANARY") == set()) == is_hidden


def test_a_guess_is_told_and_can_be_taken_back_but_a_tag_cannot(desk, standin):
    desk.add("SALES", sales(email=canary("GUESSED"), code=canary("TAGGED")))
    desk.catalog.edit("SALES", "CODE", tags=[SENSITIVE])
    outputs = outputs_of(desk, standin)
    assert holding(outputs, "GUESSED") == set()
    assert {"log", "json", "html"} <= holding(outputs, "its name says that it holds e-mail addresses")
    outputs = outputs_of(desk, standin, notSensitive=["EMAIL", "CODE"])
    assert ("json" in holding(outputs, "GUESSED"), holding(outputs, "TAGGED")) == (True, set())


def test_a_table_that_is_skipped_withdraws_what_quotes_a_column_that_is_now_guessed(desk, standin):
    desk.add("SALES", sales(email=canary("CANARY")))
    outputs_of(desk, standin, notSensitive=["EMAIL"])
    assert any("CANARY" in each.text for each in desk.catalog.suggestions("SALES"))
    desk.warehouse.pretend_size("SALES", rows=300_000_000, bytes=1000)
    outputs_of(desk, standin)
    assert not any("CANARY" in each.text for each in desk.catalog.suggestions("SALES"))


def test_a_tag_reaches_a_view_that_sorts_first_by_its_sql_alone(desk, standin):
    desk.add("SALES", sales(code=canary("CANARY"), kind=canary("HARMLESS")))
    desk.catalog.edit("SALES", "CODE", tags=[SENSITIVE])
    desk.warehouse.execute("CREATE VIEW A_VIEW AS SELECT SOLD_ON, lower(CODE) AS LABEL, KIND AS SORT FROM SALES")
    desk.ingest("A_VIEW", tableType="View")
    outputs = outputs_of(desk, standin)
    assert holding(outputs, "canary") == set()
    assert "json" in holding(outputs, "it is made from sales.CODE, which is sensitive")
    assert "HARMLESS" in str(desk.catalog.cases("A_VIEW")["SORT"])


@pytest.fixture
def copied(desk):
    """Only the catalog knows that the mart's LABEL comes, in two steps, from a tagged column."""
    desk.add("MART", sales(label=canary("CANARY"), sort=canary("HARMLESS")))
    desk.catalog.put_table("RAW", {"CODE": "VARCHAR", "KIND": "VARCHAR"})
    desk.catalog.put_table("STAGED", {"CODE": "VARCHAR", "KIND": "VARCHAR"})
    desk.catalog.edit("RAW", "CODE", tags=[SENSITIVE])
    desk.catalog.add_lineage("RAW", "STAGED")
    desk.catalog.add_lineage("STAGED", "MART", {"CODE": "LABEL", "KIND": "SORT"})
    return desk


def test_a_tag_reaches_a_copy_by_the_catalogs_lineage_even_while_that_cannot_be_read(copied, standin):
    for _ in range(2):
        outputs = outputs_of(copied, standin)
        assert (holding(outputs, "CANARY"), "json" in holding(outputs, "HARMLESS")) == (set(), True)
        standin.fail("GET /lineage", 500)
        copied.warehouse.execute("DELETE FROM MART WHERE ID = 5")


def test_a_first_run_waits_until_the_lineage_can_be_read(copied, standin):
    standin.fail("GET /lineage", 500)
    outputs = outputs_of(copied, standin)
    assert (holding(outputs, "CANARY"), "json" in holding(outputs, "sources_unknown")) == (set(), True)
