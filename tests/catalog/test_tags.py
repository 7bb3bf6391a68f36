"""Choosing in the catalog what is profiled, and the tag that we suggest for personal data."""

import pytest

from tests.catalog.site import SMALL, sales
from tests.catalog.test_expectations import KEY, SHOP, SHOPS, declaring, told
from tests.cli.command import command
from tests.standins.catalog_client import SENSITIVE
from year_profiler.openmetadata.admin.propose import propose_year_columns

PROFILE, SKIP = "YearProfiler.Profile", "YearProfiler.Skip"
TWO_DATES = f"SELECT *, SOLD_ON + 3 AS PAID FROM ({SMALL})"


def profiled(run):
    return sorted(name.rpartition(".")[2] for name in run.status.records)


def year_column(desk, table="A"):
    return desk.catalog.snapshot(table)["data"]["profile"]["yearColumn"]


def test_with_no_tag_nothing_is_scanned_and_the_run_says_how_to_start(desk):
    desk.add("A", SMALL)
    run = desk.run({})
    (warning,) = run.warnings
    assert ("year-profiler setup" in warning, PROFILE in warning, run.exit_code) == (True, True, 0)
    assert desk.warehouse.statements == []


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ({"service": PROFILE}, "AB"),
        ({"database": PROFILE, "B": SKIP}, "A"),
        ({"service": SKIP, "schema": PROFILE}, "AB"),
        ({"service": PROFILE, "schema": SKIP, "B": PROFILE}, "B"),
        ({"A": PROFILE}, "A"),
    ],
)
def test_the_nearest_tag_decides(desk, tags, expected):
    for table in "AB":
        desk.add(table, SMALL)
    for asset, tag in tags.items():
        desk.catalog.tag(asset, tag)
    run = desk.run({})
    assert (profiled(run), run.warnings) == (list(expected), [])
    assert [table for table in "AB" if desk.warehouse.scans(table)] == list(expected)


def test_a_tagged_column_gives_the_year_unless_a_partition_or_a_setting_does(desk):
    desk.add("A", TWO_DATES)
    desk.catalog.tag("A", PROFILE, column="PAID")
    desk.catalog.tag("A", SKIP, column="AMOUNT")
    desk.run({})
    assert year_column(desk) == "PAID"
    assert not any('"AMOUNT"' in text for text in desk.warehouse.statements)
    desk.run({"tables": {"A": {"yearColumn": "SOLD_ON"}}})
    assert year_column(desk) == "SOLD_ON"
    desk.catalog.set_profiler_config(
        "A", partitioning={"partitionColumnName": "SOLD_ON", "partitionIntervalType": "TIME-UNIT"}
    )
    desk.run({})
    assert year_column(desk) == "SOLD_ON"


def test_skipping_wins_over_a_setting_for_all_tables_and_not_over_one_for_this_table(desk):
    for table in "AB":
        desk.add(table, SMALL)
    desk.catalog.tag("schema", SKIP)
    assert profiled(desk.run({"guessYearColumn": True, "tables": {"*": {"yearColumn": "SOLD_ON"}, "B": {}}})) == ["B"]


def test_a_setting_against_guessing_wins_over_a_tag(desk):
    desk.add("A", SMALL)
    desk.catalog.tag("schema", PROFILE)
    assert (profiled(desk.run({"guessYearColumn": False})), desk.warehouse.scans("A")) == ([], 0)


@pytest.mark.parametrize("label", [{"labelType": "Propagated"}, {"state": "Suggested"}])
def test_a_label_that_nobody_chose_starts_no_scan(desk, label):
    desk.add("A", SMALL)
    desk.catalog.edit("A", "SOLD_ON", tags=[SENSITIVE | {"tagFQN": PROFILE} | label])
    assert profiled(desk.run({})) == []


def test_a_tagged_table_leads_to_no_scan_of_an_untagged_parent(desk):
    desk.add("SHOPS", SHOPS)
    desk.add("SALES", sales(shop_id=SHOP, picked_up="100 + i % 9"), **declaring(desk, "PICKED_UP"))
    desk.catalog.tag("SALES", PROFILE)
    desk.run({})
    assert not any("SHOPS" in text for text in desk.warehouse.statements)
    desk.catalog.tag("SHOPS", PROFILE)
    desk.run({})
    assert KEY in told(desk)


def test_tags_that_cannot_be_read_do_not_pass_for_none(desk, standin):
    desk.add("A", SMALL)
    desk.catalog.tag("schema", SKIP)
    standin.fail(r"GET /databaseSchemas/.*fields=tags")
    assert (desk.run().exit_code, desk.warehouse.scans("A")) == (1, 0)


def test_setup_needs_no_file_and_doctor_follows_the_tags(open_site, standin, monkeypatch):
    with open_site(granted=False) as site:
        for table in "AB":
            site.add(table, SMALL)
        assert "OPENMETADATA_URL, OPENMETADATA_ADMIN_TOKEN" in command("setup").err
        monkeypatch.setenv("OPENMETADATA_URL", site.catalog.url)
        monkeypatch.setenv("OPENMETADATA_ADMIN_TOKEN", site.catalog.admin_token)
        assert f"done     Create the tag {SKIP}." in command("setup").out
        assert "done" not in command("setup").out
        site.catalog.tag("schema", PROFILE)
        site.catalog.tag("B", SKIP)
        assert [(each.column, each.configured) for each in propose_year_columns(site.file())] == [("SOLD_ON", True)]
        monkeypatch.setenv("OPENMETADATA_TOKEN", site.catalog.bot_token)
        monkeypatch.setenv("OPENMETADATA_SERVICE", site.catalog.service)
        checked = command("doctor")
        assert (checked.code, "1 of 1 tables have one" in checked.out) == (0, True)


def suggested(desk):
    return {one.column: one for one in desk.catalog.suggestions("A", kind="Tag")}


def test_a_personal_column_gets_one_suggested_tag_that_lands_on_it(each_desk):
    desk = each_desk
    desk.add("A", f"SELECT *, 'x' AS email, 'y' AS last_name, 1 AS salary, 2 AS ssn FROM ({SMALL})")
    desk.catalog.tag("A", "PII.NonSensitive", column="SSN")
    desk.run()
    first = suggested(desk)
    desk.run()
    assert (set(first), suggested(desk)) == ({"EMAIL", "LAST_NAME", "SALARY"}, first)
    desk.catalog.review(first["EMAIL"], accept=True)
    desk.catalog.review(first["LAST_NAME"], accept=False)
    desk.run({"guessYearColumn": True, "notSensitive": ["SALARY"]})
    table = desk.catalog.table("A")
    tags = {
        each["name"]: [tag["tagFQN"] for tag in each["tags"]] for each in (table, *table["columns"]) if each.get("tags")
    }
    assert (tags, suggested(desk)) == ({"EMAIL": ["PII.Sensitive"], "SSN": ["PII.NonSensitive"]}, {})
    hidden = [each["name"] for each in desk.catalog.snapshot("A")["data"]["profile"]["columns"] if each["sensitive"]]
    assert "LAST_NAME" in hidden


def test_a_clustering_key_does_not_open_the_way_to_an_untagged_parent(desk):
    desk.add("SHOPS", SHOPS)
    clustered = {"columns": [{"columnName": "REGION", "intervalType": "COLUMN-VALUE"}]}
    desk.add("SALES", sales(shop_id=SHOP), tablePartition=clustered)
    desk.catalog.tag("SALES", PROFILE)
    assert (profiled(desk.run({})), desk.warehouse.scans("SHOPS")) == (["SALES"], 0)


def test_a_skipped_column_is_neither_guessed_as_the_year_nor_read_as_a_parents_key(desk):
    desk.add("SHOPS", SHOPS.replace("shop_id", "id"))
    desk.add("SALES", f"SELECT * EXCLUDE id FROM ({sales(shop_id=SHOP)})")
    desk.catalog.tag("schema", PROFILE)
    desk.catalog.tag("SHOPS", SKIP, column="ID")
    desk.catalog.tag("SALES", SKIP, column="SOLD_ON")
    assert profiled(desk.run({})) == ["SALES", "SHOPS"]
    assert [text for text in desk.warehouse.statements if '"ID"' in text or '"SOLD_ON"' in text] == []


def test_a_schema_whose_tags_are_denied_does_not_follow_its_service(desk, standin):
    desk.add("A", SMALL)
    desk.catalog.tag("service", PROFILE)
    standin.fail(r"GET /databaseSchemas/.*fields=tags", 403)
    assert profiled(desk.run({})) == []
