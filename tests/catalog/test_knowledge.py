"""Drafts from what the catalog already knows."""

import pytest

from tests.catalog.site import BY_SOLD_ON, SMALL
from tests.standins.catalog_client import SENSITIVE

PRICE = "What the customer paid, in euros."
TYPES = {"AMOUNT": "DECIMAL", "GROSS": "DECIMAL"}


def described(desk, table, column="AMOUNT", text=PRICE, **fields):
    desk.catalog.put_table(table, TYPES)
    desk.catalog.edit(table, column, description=text, **fields)


def prompt_for(desk, column):
    return next((prompt for prompt in desk.warehouse.prompts if f'to describe: "{column}"' in prompt), None)


def test_an_unchanged_column_takes_its_description_through_two_steps_and_costs_no_prompt(each_desk):
    desk, catalog = each_desk, each_desk.catalog
    desk.add("SALES", SMALL)
    described(desk, "RAW", "GROSS")
    catalog.put_table("STAGED", TYPES)
    catalog.add_lineage("RAW", "STAGED", {"GROSS": "AMOUNT"}, query="CREATE VIEW s AS SELECT gross AS amount FROM raw")
    catalog.add_lineage("STAGED", "SALES", {"AMOUNT": "AMOUNT"})
    desk.run()
    draft = catalog.drafts("SALES")["AMOUNT"]
    assert (draft.text.startswith(PRICE), "PUBLIC.RAW.GROSS" in draft.text) == (True, True)
    assert (prompt_for(desk, "AMOUNT"), len(desk.warehouse.prompts)) == (None, 2)  # the other column, and the table
    desk.run()
    assert catalog.drafts("SALES")["AMOUNT"] == draft


@pytest.mark.parametrize(
    ("text", "query"),
    [(PRICE, "SELECT SUM(amount) AS amount FROM raw"), (f"{PRICE} It is the same in every row.", None)],
    ids=["computed", "untrue here"],
)
def test_otherwise_the_model_is_told_of_it(desk, text, query):
    desk.add("SALES", SMALL)
    described(desk, "RAW", text=text)
    desk.catalog.add_lineage("RAW", "SALES", {"AMOUNT": "AMOUNT"}, query=query)
    desk.warehouse.answer("Total paid on the day, in euros.", when='to describe: "AMOUNT"')
    desk.run()
    assert f'Made from the column: "RAW.AMOUNT", "{text}"' in prompt_for(desk, "AMOUNT")
    assert desk.catalog.drafts("SALES")["AMOUNT"].text == "Total paid on the day, in euros."


def test_terms_namesakes_and_keys_reach_the_prompt_in_one_request_for_the_run(desk, standin):
    wide = f"SELECT *, {', '.join(f'AMOUNT AS C{n}' for n in range(6))} FROM ({SMALL})"
    (parent,) = desk.catalog.put_table("SHOPS", {"ID": "INT"})["columns"]
    foreign_key = {
        "constraintType": "FOREIGN_KEY",
        "columns": ["C1"],
        "referredColumns": [parent["fullyQualifiedName"]],
    }
    desk.add("SALES", wide, tableConstraints=[foreign_key])
    desk.add("SALES_2", SMALL)
    described(desk, "INVOICES", text=f"<p>{PRICE}</p>")
    described(desk, "STAFF", text="Pay, such as CANARY.", tags=[SENSITIVE])
    term = SENSITIVE | {"tagFQN": "Finance.Revenue", "source": "Glossary", "description": "Income from sales."}
    desk.catalog.edit("SALES", "C0", tags=[term])
    standin.requests.clear()
    desk.run()
    assert f'"INVOICES.AMOUNT", "{PRICE}"' in prompt_for(desk, "AMOUNT")
    assert 'Glossary term: "Finance.Revenue", "Income from sales."' in prompt_for(desk, "C0")
    assert "foreign key to SHOPS.ID" in prompt_for(desk, "C1")
    assert "CANARY" not in "".join(desk.warehouse.prompts)
    listings = [one for one in standin.requests if one.path == "/tables" and "tableConstraints" in one.fields]
    assert len(listings) == 1


def test_a_description_is_taken_over_with_no_model_unless_drafts_are_off(desk, monkeypatch):
    desk.add("SALES", SMALL)
    described(desk, "RAW")
    desk.catalog.add_lineage("RAW", "SALES", {"AMOUNT": "AMOUNT"})
    desk.run({**BY_SOLD_ON, "drafts": {"enabled": False}})
    assert desk.catalog.drafts("SALES") == {}
    monkeypatch.setattr("year_profiler.describe.Drafter.model", lambda *_: None)
    desk.run()
    assert list(desk.catalog.drafts("SALES")) == ["AMOUNT"]
