"""Mistakes in the settings, through the real `metadata profile` where the exit code matters."""

import pytest

from tests.catalog.site import BY_SOLD_ON, YEARS, sales


@pytest.mark.process
def test_wrong_names_fail_the_run_and_cost_no_other_table(site):
    catalog = site.catalog
    for table in ("GOOD", "TYPO", "LEFT_OUT"):
        site.add(table, sales())
    site.add("TEXTUAL", sales(day="'01.01.2020'"))
    site.run(source={"tableFilterPattern": {"includes": ["TYPO"]}})
    before = (catalog.suggestions("TYPO"), catalog.cases("TYPO"), catalog.snapshot("TYPO"))
    site.blank_out("TYPO", "AMOUNT", YEARS[3])

    columns = {"GOOD": "sold_on", "TYPO": "SOLD_OM", "GODO": "SOLD_ON", "LEFT_OUT": "SOLD_ON", "TEXTUAL": "DAY"}
    settings = {"tables": {table: {"yearColumn": column} for table, column in columns.items()}}
    run = site.run_command(settings, source={"tableFilterPattern": {"excludes": ["LEFT_OUT"]}})

    assert run.exit_code != 0
    assert "tables.TYPO.yearColumn: there is no column 'SOLD_OM'. The nearest is 'SOLD_ON'." in run.log
    assert "tables.GODO: the catalog has no table 'GODO'. The nearest is 'GOOD'." in run.log
    assert "tables.LEFT_OUT" not in run.log
    assert (catalog.suggestions("TYPO"), catalog.cases("TYPO"), catalog.snapshot("TYPO")) == before
    assert "2,880 rows" in catalog.section("GOOD").text
    assert "the text in its year column" in catalog.section("TEXTUAL").text
    assert catalog.cases("TEXTUAL")["year_profile"]["testCaseResult"]["testCaseStatus"] == "Aborted"
    assert all(catalog.stock_profile(table)["ID"]["valuesCount"] == 2880 for table in ("GOOD", "TYPO", "TEXTUAL"))


@pytest.mark.process
def test_bad_settings_are_refused_before_any_query_and_after_the_stock_profile(site):
    site.add("SALES", sales())
    run = site.run_command({**BY_SOLD_ON, "maxYeras": 3, "sendValues": "perhaps"})
    assert run.exit_code != 0
    assert "maxYeras is not a setting" in run.log
    assert "sendValues should be" in run.log
    assert site.snowflake.our_statements == []
    assert site.catalog.stock_profile("SALES")["ID"]["valuesCount"] == 2880


def test_a_text_year_column_and_a_filtered_table_are_no_errors(site):
    site.add("TEXTUAL", sales(day="'01.01.2020'"))
    site.add("LEFT_OUT", sales())
    settings = {"tables": {"TEXTUAL": {"yearColumn": "DAY"}, "LEFT_OUT": {"yearColumn": "NO_SUCH"}}}
    run = site.run(settings, source={"tableFilterPattern": {"includes": ["TEXTUAL"]}})
    assert (run.exit_code, run.status.failures) == (0, [])
    assert any("DAY is text" in warning for warning in run.warnings)


def test_a_partition_config_for_a_missing_table_is_an_error(desk):
    desk.add("SALES", sales())
    partition = {"partitionIntervalType": "TIME-UNIT", "partitionColumnName": "SOLD_ON"}
    entry = {"fullyQualifiedName": desk.catalog.fqn("SALE"), "partitionConfig": partition}
    run = desk.run(processor={"tableConfig": [entry]})
    assert run.exit_code == 1
    assert f"The nearest is '{desk.catalog.fqn('SALES')}'" in run.log


def test_one_mistake_fails_the_run_among_many_good_tables_but_one_failed_query_does_not(site):
    for number in range(6):
        site.add(f"T{number}", "SELECT DATE '2020-01-01' AS sold_on")
    site.snowflake.fail('FROM "DB"."PUBLIC"."T0"', 630, "Statement reached its timeout")
    run = site.run()
    assert (run.exit_code, len(run.status.records), len(run.status.failures)) == (0, 5, 1)
    assert site.catalog.suggestions("T0") == []
    assert site.run({"tables": BY_SOLD_ON["tables"] | {"T1": {"yearColumn": "X"}}}).exit_code == 1


def test_a_report_that_cant_be_written_is_an_error_that_costs_no_result(desk):
    desk.add("SALES", sales())
    (desk.folder / "file").touch()
    run = desk.run({**BY_SOLD_ON, "report": {"json": str(desk.folder / "file" / "result.json")}})
    assert run.exit_code == 1
    assert "report.json" in run.log
    assert desk.catalog.section("SALES")
