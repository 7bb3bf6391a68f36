"""What a run spends: scans, prompts, logins and requests."""

import pytest

from tests.catalog.site import BY_SOLD_ON, LEARNING, SMALL, YEARS, sales

NOT_FILLED = {
    "firstQuartile",
    "thirdQuartile",
    "interQuartileRange",
    "nonParametricSkew",
    "uniqueCount",
    "uniqueProportion",
}


def all_scans(site):
    return sum(statement.scans("SALES") for statement in site.snowflake.statements)


def test_an_unchanged_table_costs_no_scan_no_prompt_no_write_and_six_requests(site, standin):
    def requests_of_a_repeat():
        site.run()
        standin.requests.clear()
        site.run()
        return list(standin.requests)

    site.add("SALES", sales())
    site.blank_out("SALES", "AMOUNT", YEARS[2])
    for_one = requests_of_a_repeat()
    site.add("SALES_2", SMALL)
    for_two = requests_of_a_repeat()
    assert (site.snowflake.scans("SALES"), site.snowflake.scans("SALES_2"), site.snowflake.prompts) == (0, 0, [])
    assert {request.method for request in for_one + for_two} == {"GET"}
    assert len(for_two) - len(for_one) <= 6
    assert len(site.snowflake.logins) == 2  # The stock connection test's, and ours.


def test_a_further_unchanged_table_costs_two_statements_and_no_listing(site):
    def statements_of_a_repeat():
        site.run()
        site.run()
        texts = [statement.sql for statement in site.snowflake.our_statements]
        return len(texts), sum("INFORMATION_SCHEMA" in text for text in texts)

    site.add("SALES", SMALL)
    site.snowflake.add_lineage("SALES_2", "REPORT", {"AMOUNT": "AMOUNT"})
    statements, listings = statements_of_a_repeat()
    site.add("SALES_2", SMALL)
    assert statements_of_a_repeat() == (statements + 2, listings)


def test_a_dry_run_logs_the_plan_and_scans_and_writes_nothing(site, standin):
    site.add("SALES", sales())
    standin.requests.clear()
    run = site.run({**BY_SOLD_ON, "dryRun": True}, stock=True)
    assert all(words in run.log for words in ("by SOLD_ON", "2,880 rows", "5 prompts", 'FROM "DB"."PUBLIC"."SALES"'))
    assert "Only if the table has a new finding, one more scan" in run.log
    assert LEARNING in run.log.partition("Learning is due.")[2]
    assert (all_scans(site), site.snowflake.prompts) == (0, [])
    assert {request.method for request in standin.requests} == {"GET"}


def test_a_spent_budget_skips_the_rest_and_leaves_their_results(desk):
    for table in "AB":
        desk.add(table, sales())
    desk.run()
    before = (desk.catalog.suggestions("B"), desk.catalog.cases("B"))
    run = desk.run({**BY_SOLD_ON, "skipUnchanged": False, "budget": {"maxScans": 1}})
    assert (run.exit_code, desk.warehouse.scans("B")) == (0, 0)
    assert any("maxScans" in warning for warning in run.warnings)
    assert (desk.catalog.suggestions("B"), desk.catalog.cases("B")) == before


def test_a_lasting_skip_is_published_but_takes_no_results_away(desk, monkeypatch):
    desk.add("SALES", sales())
    desk.run()
    before = (desk.catalog.section("SALES"), desk.catalog.snapshot("SALES"))
    monkeypatch.setattr("year_profiler.plan.plan.MAX_COLUMNS", 2)
    desk.run({**BY_SOLD_ON, "skipUnchanged": False})
    assert "too_many_columns" in desk.catalog.cases("SALES")["year_profile"]["testCaseResult"]["result"]
    assert (desk.catalog.section("SALES"), desk.catalog.snapshot("SALES")) == before


def test_a_table_above_the_size_guard_says_since_when_it_was_read(desk):
    desk.add("SALES", sales())
    desk.run({**BY_SOLD_ON, "maxRows": 1000})
    assert "The columns were read only in the rows since 1 January" in desk.catalog.section("SALES").text


def test_replacing_the_stock_scans_gives_the_same_fields_for_fewer(site):
    extra = {"note": "nullif(repeat('x', i % 5), '')", "at": "TIMESTAMP '2020-01-01 10:00:00' + to_hours(i)"}
    site.add("SALES", sales(**extra, ratio="(i % 7 / 4)::DOUBLE", paid="i % 3 = 0"))
    site.run({}, stock=True)
    stock, stock_scans = site.catalog.stock_profile("SALES"), all_scans(site)
    for samples in (2, 0):  # It is learned from once, and is then unchanged.
        site.run({**BY_SOLD_ON, "replaceStockScans": True}, stock=True)
        ours = site.catalog.stock_profile("SALES")
        assert sum(LEARNING in statement.sql for statement in site.snowflake.statements) == samples
        assert all_scans(site) - samples <= 4 < stock_scans
        assert ours[None] == stock[None]
        for column in list(stock)[1:]:
            for key, value in ours[column].items():
                # The stock median is an estimate, and ours is exact.
                true = f"SELECT median({column}::DOUBLE) FROM DB.PUBLIC.SALES"
                expected = site.snowflake.duckdb(true)[0][0] if key == "median" else stock[column][key]
                assert key in stock[column]
                assert value == pytest.approx(expected), (column, key)
            of_lengths = {"median", "stddev"} if column in ("REGION", "NOTE") else set()
            assert set(stock[column]) - set(ours[column]) <= NOT_FILLED | of_lengths


def test_the_stock_profiler_does_its_own_scans_where_ours_fail(site):
    site.add("SALES", sales())
    site.snowflake.fail('FROM "DB"."PUBLIC"."SALES".*GROUPING SETS', 630, "Statement reached its timeout", times=1)
    site.run({**BY_SOLD_ON, "replaceStockScans": True}, stock=True)
    assert "firstQuartile" in site.catalog.stock_profile("SALES")["AMOUNT"]
