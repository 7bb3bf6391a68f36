"""The documents that release 8197ddf stored. The samples are never edited; samples.py says how they were made.

The last released run profiled the sales. It skipped the returns for their size, and noted their dropped column.
"""

import json
from pathlib import Path

import pytest
import yaml

from tests.catalog.site import Site
from tests.release.samples import (
    DATA,
    by_id,
    carried_over,
    drafts_of,
    lost,
    lost_on_opening,
    read,
    reopened,
    users_of_dropped,
    uses,
)

SALES, RETURNS = "RELEASED_SALES", "RELEASED_RETURNS"
FILES = {SALES: "sales", RETURNS: "returns"}
DOCUMENTS = {table: read(f"catalog/{name}.json") for table, name in FILES.items()}
STORED = {table: document["data"] for table, document in DOCUMENTS.items()}
VIEWS = {
    SALES: {"V_REVENUE": "AMOUNT", "V_CHANNELS": "CHANNEL", "V_SHIPPING": "CARRIER"},
    RETURNS: {"V_REASONS": "REASON"},
}


@pytest.fixture
def released(site, standin):
    """A finding's id rests on the table's full name, so the service has the name that it had then."""
    site.catalog.service = "released"
    return Site.on_snowflake(site.catalog, site.folder, site.snowflake)


def restore(site, table, *, with_lineage=True):
    """The table, its views and its document, which is named for the id that the table has now."""
    entity = site.add(table, (DATA / "catalog" / f"{FILES[table]}.sql").read_text())
    columns = {column["name"] for column in entity["columns"]}
    for view, column in VIEWS[table].items() if with_lineage else ():
        site.catalog.put_table(view, {column: "DECIMAL"}, tableType="View")
        site.catalog.add_lineage(table, view, {column: column} if column in columns else {})
    name = f"year-profiler-{entity['id']}"
    site.catalog.send("PUT", "/docStore", DOCUMENTS[table] | {"name": name, "fullyQualifiedName": name})


def run(site, table):
    settings = yaml.safe_load((DATA / "catalog" / "settings.yaml").read_text())
    path = Path("result.json").resolve()
    ran = site.run(settings | {"report": {"json": str(path)}}, source={"includeViews": False})
    assert ran.exit_code == 0, ran.log
    return {each["name"]: each for each in json.loads(path.read_bytes())["tables"]}[site.catalog.fqn(table)]


@pytest.mark.parametrize("table", STORED)
def test_a_document_opens_whole(table):
    assert lost_on_opening(STORED[table]) == []


def test_later_workflow_runs_continue_from_the_document(released):
    restore(released, SALES)
    stored, catalog = STORED[SALES], released.catalog
    for _ in range(2):
        sales = run(released, SALES)
        assert lost({each["id"]: carried_over(each) for each in stored["findings"]}, by_id(sales)) == []
        assert drafts_of(stored).items() <= drafts_of(sales).items()
        assert [prompt for prompt in released.snowflake.prompts if "Column to describe" in prompt] == []

    suggested = {column: suggestion.text for column, suggestion in catalog.drafts(SALES).items()}
    assert lost({draft["column"]: draft["text"] for draft in stored["drafts"]}, suggested) == []
    assert suggested["NET_AMOUNT"] == stored["baseline"]["lostDescriptions"]["NET_AMOUNT"]
    cases = catalog.cases(SALES)
    assert cases["year_profile_schema"]["testCaseStatus"] == "Failed"
    assert "QUANTITY" not in [key for key, case in cases.items() if case.get("testCaseStatus") == "Failed"]

    now = reopened(catalog.snapshot(SALES)["data"])
    assert lost({key: stored[key] for key in ("publisher", "acceptedAs", "firstNames", "draftSkips")}, now) == []
    assert lost(stored["runs"], now["runs"][: len(stored["runs"])]) == []
    assert ("CARRIER", catalog.fqn("V_SHIPPING")) in uses(now)


def test_a_drop_is_judged_by_the_stored_lineage(released):
    restore(released, SALES, with_lineage=False)
    released.snowflake.execute(f"ALTER TABLE {SALES} DROP COLUMN CARRIER")
    assert users_of_dropped(run(released, SALES), "CARRIER") == [released.catalog.fqn("V_SHIPPING")]


def test_lost_rows_and_a_drop_noted_without_a_scan_stay_open(released):
    restore(released, RETURNS)
    (loss,), (drop,) = STORED[RETURNS]["findings"], STORED[RETURNS]["publisher"]["unscannedFindings"]
    returns = run(released, RETURNS)
    assert lost({loss["id"]: carried_over(loss)}, by_id(returns)) == []
    assert drop["id"] in [finding["id"] for finding in returns["findings"]]
    assert users_of_dropped(returns, "REASON") == [released.catalog.fqn("V_REASONS")]
