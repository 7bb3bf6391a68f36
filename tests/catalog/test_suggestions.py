"""The life of drafts and of the table's section, on both kinds of server."""

import json
import re

import pytest

from tests.catalog.site import BY_SOLD_ON, SMALL, THIS_YEAR, YEARS, sales
from tests.standins.catalog_client import stored
from year_profiler.openmetadata.admin.setup import grant_permissions

TITLE = "Profile by year, from year-profiler"
NO_FINDINGS = ":</strong> none."
COLUMNS = {"ID", "SOLD_ON", "REGION", "AMOUNT"}


@pytest.fixture
def desk(each_desk):
    each_desk.add("SALES", sales())
    return each_desk


def test_a_second_run_files_nothing_and_pays_for_nothing(desk):
    desk.run()
    filed = desk.catalog.suggestions("SALES")
    assert {one.column for one in filed} == {None, *COLUMNS}
    assert desk.catalog.descriptions("SALES") == {}
    desk.run()
    assert desk.catalog.suggestions("SALES") == filed
    assert (desk.warehouse.scans("SALES"), desk.warehouse.prompts) == (0, [])


def test_no_draft_is_paid_for_where_a_person_has_spoken(desk):
    catalog = desk.catalog
    catalog.edit("SALES", "ID", description="The till's receipt number.")
    catalog.suggest("SALES", "REGION", "Where it was sold.")
    desk.run()
    assert len(desk.warehouse.prompts) == 3  # with the table's own
    drafts = catalog.drafts("SALES")
    assert len(catalog.suggestions("SALES")) == 4
    assert drafts["REGION"].text == "Where it was sold."

    catalog.review(drafts["AMOUNT"], accept=False)
    catalog.review(catalog.section("SALES"), accept=False)
    catalog.edit("SALES", "SOLD_ON", description="The day of payment.")
    catalog.edit("SALES", "REGION", description="The shop's area.")
    catalog.send("DELETE", f"/docStore/name/{catalog.snapshot('SALES')['name']}")
    desk.run()
    assert desk.warehouse.prompts == []
    assert catalog.drafts("SALES") == {"REGION": drafts["REGION"]}


def test_the_section_is_filed_again_for_news_but_not_for_the_running_year(desk):
    catalog = desk.catalog
    grow = f"INSERT INTO SALES SELECT ID + {{}}, DATE '{THIS_YEAR}-01-01', REGION, AMOUNT FROM SALES WHERE {{}}"
    desk.warehouse.execute(grow.format(10_000, "ID < 30"))
    desk.run()
    first = catalog.section("SALES")
    desk.warehouse.execute(grow.format(20_000, "ID BETWEEN 30 AND 59"))  # The same rows again would be copies.
    desk.run()
    assert desk.warehouse.scans("SALES") > 0
    assert catalog.section("SALES") == first

    desk.blank_out("SALES", "AMOUNT", YEARS[3])
    desk.run()
    assert NO_FINDINGS in first.text
    assert NO_FINDINGS not in catalog.section("SALES").text


def test_three_deleted_rows_are_no_reason_to_ask_an_owner_again(desk):
    desk.run()
    desk.catalog.review(desk.catalog.section("SALES"), accept=True)
    desk.warehouse.execute("DELETE FROM SALES WHERE ID IN (400, 401, 402)")
    for _ in ("changed", "unchanged"):
        desk.run()
        assert desk.catalog.section("SALES") is None


def test_accepting_twice_leaves_one_section_and_the_persons_text(desk):
    catalog = desk.catalog
    desk.run()
    catalog.edit("SALES", description="One row for each sale.")
    desk.run()
    catalog.review(catalog.section("SALES"), accept=True)
    catalog.edit("SALES", description=catalog.descriptions("SALES")[None] + "\n\nAsk Finance about refunds.")
    desk.run()
    assert catalog.section("SALES") is None

    desk.blank_out("SALES", "AMOUNT", YEARS[3])
    desk.run()
    catalog.review(catalog.section("SALES"), accept=True)
    text = catalog.descriptions("SALES")[None]
    assert text.startswith(f"One row for each sale.\n\n## **{TITLE}**")
    assert text.endswith(".*\n\nAsk Finance about refunds.")
    assert text.count(TITLE) == 1
    assert "100%" in text


def test_a_rejected_section_comes_back_only_with_news(desk):
    desk.run()
    desk.catalog.review(desk.catalog.section("SALES"), accept=False)
    desk.catalog.edit("SALES", description="One row for each sale.")
    desk.run()
    assert desk.catalog.section("SALES") is None
    desk.blank_out("SALES", "AMOUNT", YEARS[3])
    desk.run()
    assert desk.catalog.section("SALES")


def test_someone_elses_open_suggestion_on_the_table_is_not_joined_or_touched(desk):
    desk.catalog.suggest("SALES", None, "One row for each sale.")
    desk.run()
    assert desk.catalog.section("SALES").text == "One row for each sale."


def test_only_so_many_drafts_are_open_and_listings_are_paged(desk, standin):
    standin.state.page_size = 2
    desk.add("SALES_2", sales())
    settings = {**BY_SOLD_ON, "drafts": {"maxOpen": 5}}

    def open_drafts():
        return [*desk.catalog.drafts("SALES").values(), *desk.catalog.drafts("SALES_2").values()]

    desk.run(settings)
    assert (len(open_drafts()), len(desk.warehouse.prompts)) == (5, 6)  # with the first table's own
    desk.run(settings)
    assert (len(open_drafts()), len(desk.warehouse.prompts)) == (5, 0)
    for draft in open_drafts()[:2]:
        desk.catalog.review(draft, accept=True)
    desk.run(settings)
    assert (len(open_drafts()), len(desk.warehouse.prompts)) == (5, 2)


def test_odd_names_reach_their_own_column_or_get_a_skip(each_desk):
    desk, catalog = each_desk, each_desk.catalog
    names = ["A", "A.B", "A[0]", "A::B", "A|B", 'A"B', "A>B", "A B", "Mixed", "DESCRIPTION"]
    quoted = ", ".join('"{}" INT'.format(name.replace('"', '""')) for name in names)
    desk.warehouse.execute(
        f"CREATE OR REPLACE TABLE ODD (SOLD_ON DATE, {quoted})",
        f"INSERT INTO ODD SELECT DATE '2020-01-01'{', 1' * len(names)}",
    )
    desk.ingest("ODD")
    catalog.edit("ODD", "SOLD_ON", description="The day.")
    words = ["apple", "birch", "cedar", "daisy", "elder", "fern", "gorse", "hazel", "iris", "juniper"]
    expected = {
        name: f"Marks the {word} grove that supplied the goods." for name, word in zip(names, words, strict=True)
    }
    for name, text in expected.items():
        desk.warehouse.answer(text, when=re.escape(f"to describe: {json.dumps(name)},"))
    run = desk.run({**BY_SOLD_ON, "testCases": "all"})
    assert run.status.failures == []

    unreachable = "A.B" if catalog.has_tasks else "A|B"
    del expected[unreachable]
    assert len(desk.warehouse.prompts) == len(expected) + 1
    assert any(f"can't apply a suggestion to a column named {unreachable}" in warning for warning in run.warnings)
    for draft in catalog.drafts("ODD").values():
        catalog.review(draft, accept=True)
    assert catalog.descriptions("ODD") == {
        "SOLD_ON": "The day.",
        **{stored(key): text for key, text in expected.items()},
    }
    assert set(catalog.cases("ODD")) == {
        "year_profile",
        "SOLD_ON",
        *(stored(name) for name in names if "|" not in name),
    }


def test_a_refusal_by_cortex_is_said_once_and_the_rest_is_published(site):
    for table in ("SALES", "SALES_2"):
        site.add(table, SMALL)
    site.snowflake.refuse_cortex("region")
    run = site.run()
    assert run.exit_code == 0
    assert sum("CORTEX_ENABLED_CROSS_REGION" in warning for warning in run.warnings) == 1
    assert sum("AI_COMPLETE" in statement.sql for statement in site.snowflake.our_statements) == 1
    assert site.catalog.drafts("SALES") == {}
    assert "CORTEX" not in site.catalog.section("SALES_2").text


def test_a_draft_that_the_data_now_contradicts_is_withdrawn(desk):
    desk.warehouse.answer("Unique identifier of each sale, never null.", when='to describe: "ID"')
    desk.run()
    assert desk.catalog.drafts("SALES")["ID"].text.startswith("Unique")
    desk.warehouse.execute("UPDATE SALES SET ID = ID % 100")
    desk.run()
    assert set(desk.catalog.drafts("SALES")) == COLUMNS - {"ID"}


def test_an_old_rejection_does_not_keep_a_mended_finding_in_the_description(desk):
    catalog = desk.catalog
    desk.run()
    catalog.review(catalog.section("SALES"), accept=False)
    desk.blank_out("SALES", "AMOUNT", YEARS[-1])
    desk.run()
    catalog.review(catalog.section("SALES"), accept=True)
    desk.add("SALES", sales())
    desk.run()
    assert NO_FINDINGS in catalog.section("SALES").text
    catalog.review(catalog.section("SALES"), accept=False)
    desk.run()
    assert catalog.section("SALES") is None


def test_on_an_owned_table_tasks_explain_themselves_and_a_draft_can_be_withdrawn(each_desk):
    desk, catalog = each_desk, each_desk.catalog
    owner = {key: catalog.get("/users/loggedInUser")[key] for key in ("id", "name")} | {"type": "user"}
    desk.add("OWNED", SMALL, owners=[owner])
    desk.run()
    catalog.edit("OWNED", "AMOUNT", description="In euros.")
    assert desk.run().warnings == []
    assert set(catalog.drafts("OWNED")) == {"SOLD_ON"}
    if catalog.has_tasks:
        tasks = catalog.listing("/tasks", aboutEntity=catalog.fqn("OWNED"), status="Open")
        assert {task["displayName"] for task in tasks} == {"Describe OWNED.SOLD_ON", "Profile by year of OWNED"}
        assert all("Accept" in task["description"] for task in tasks)


def test_drafts_on_deleted_tables_take_no_room(each_desk):
    desk, catalog = each_desk, each_desk.catalog
    settings = {**BY_SOLD_ON, "drafts": {"maxOpen": 4}}
    for table in ("SOFT", "HARD"):
        desk.add(table, SMALL)
    desk.run(settings)
    catalog.drop_table("SOFT")
    catalog.drop_table("HARD", hard=True)
    for table in ("HARD", "NEW"):  # The orphaned tasks are listed under the name that has come back.
        desk.add(table, SMALL)
    assert desk.run(settings).status.failures == []
    assert (len(catalog.drafts("HARD")), len(catalog.drafts("NEW"))) == (2, 2)


def test_our_suggestions_are_still_ours_after_the_servers_upgrade(open_desk, standin):
    with open_desk("1.13.6") as desk:
        catalog = desk.catalog
        for table in ("SALES", "EDITED"):
            desk.add(table, sales())
        desk.run()
        catalog.review(catalog.drafts("SALES")["ID"], accept=False)
        catalog.edit("EDITED", description="One row for each sale.")
        desk.run({})  # It withdraws that table's summary, which 1.13 records as a rejection.
        catalog.suggest("EDITED", "ID", "A person's words.")
        standin.upgrade()
        catalog.note_version()
        grant_permissions(desk.file(), token=catalog.admin_token)

        for table in ("SALES", "EDITED"):
            catalog.edit(table, "REGION" if table == "SALES" else "ID", description="Described since.")
        desk.blank_out("SALES", "AMOUNT", YEARS[3])
        desk.run()
        assert set(catalog.drafts("SALES")) == {"SOLD_ON", "AMOUNT"}
        assert NO_FINDINGS not in catalog.section("SALES").text
        assert catalog.section("EDITED").text.startswith("One row for each sale.")
        assert catalog.drafts("EDITED")["ID"].text == "A person's words."


@pytest.mark.parametrize("accept", [True, False])
def test_a_table_with_no_description_gets_one_draft_above_its_summary(desk, accept):
    catalog, draft = desk.catalog, "Goods sold in the shops."
    desk.warehouse.answer(draft, when="Table to describe")
    desk.run()
    first = catalog.section("SALES")
    assert first.text.startswith(f"<p>{draft}</p>")
    desk.run()
    assert catalog.section("SALES") == first
    catalog.review(first, accept=accept)
    desk.blank_out("SALES", "AMOUNT", YEARS[2])
    desk.run()
    assert (catalog.section("SALES").text.count(draft), desk.warehouse.prompts) == (int(accept), [])


def test_a_table_that_people_described_gets_no_draft(desk):
    desk.catalog.edit("SALES", description="Ours.")
    desk.run()
    assert not any("Table to describe" in prompt for prompt in desk.warehouse.prompts)


def test_a_change_that_only_one_run_tells_is_news_when_it_comes_and_not_when_it_goes(desk):
    desk.run()
    desk.warehouse.execute(f"UPDATE SALES SET AMOUNT = AMOUNT + 9 WHERE YEAR(SOLD_ON) = {YEARS[2]}")
    desk.run()
    section = desk.catalog.section("SALES")
    assert "changed between two runs" in section.text
    desk.run({**BY_SOLD_ON, "skipUnchanged": False})
    assert desk.catalog.section("SALES") == section
