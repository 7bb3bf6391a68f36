"""No value of a sensitive column reaches a result or a snapshot."""

import pytest

from tests.tables import Table, by_year, flags

CANARIES = ("CANARY", "987654", "1961-")
SECRETS = """if(y = 2018, 'CANARY', 'CANARY' || i % 7) AS team, 987654000 + i % 9 AS total,
             DATE '1961-03-04' + (i % 5)::INT AS born"""


def leaks(*records):
    return [canary for canary in CANARIES if any(canary in record.to_json() for record in records)]


def test_the_canaries_show_when_nothing_is_sensitive():
    assert leaks(Table(by_year(SECRETS)).profile()) == list(CANARIES)


@pytest.mark.parametrize(
    "how",
    [{"settings": {"sensitiveColumns": ["TEAM", "tot*", "born"]}}, {"sensitive_columns": ("TEAM", "total", "born")}],
)
@pytest.mark.parametrize(("stuck_on", "kind"), [("'CANARY1',", "frozen"), ("'CANARY',", "format_change")])
def test_sensitive_columns_give_counts_and_are_still_judged(how, stuck_on, kind):
    table = Table(by_year(SECRETS.replace("'CANARY',", stuck_on)))
    result = table.profile(**how)
    assert leaks(result, table.snapshot) == []
    assert flags(result) == [(kind, ["team"], 2018)]
    assert result.column("total").all_years.distinct_count == 9


def test_a_column_tagged_later_takes_its_earlier_findings_along():
    table = Table(by_year("if(y = 2018, 'CANARY' || i % 3, 'c' || i % 3) AS name"))
    assert leaks(table.profile()) == ["CANARY"]
    assert leaks(table.profile(sensitive_columns=("name",)), table.snapshot) == []


def test_a_sensitive_column_stays_so_under_a_new_name():
    table = Table(by_year("987654000 + (y * i) % 900 AS salary, i % 3 AS x"))
    table.profile(sensitive_columns=("salary",))
    table.db.execute("ALTER TABLE t RENAME salary TO pay; ALTER TABLE t ADD note TEXT DEFAULT 'plain'")
    for _ in range(2):
        result = table.profile()
        assert leaks(result, table.snapshot) == []
    assert [(skip.column, skip.reason) for skip in result.skips] == [("pay", "may_be_sensitive")]
    assert result.column("note").all_years.top_values[0].value == "plain"


def test_a_database_error_is_withheld_where_it_may_quote_a_sensitive_value():
    table = Table(by_year("'CANARY' AS name"))
    table.db.execute("ALTER TABLE t RENAME TO raw; CREATE VIEW t AS SELECT *, name::INT AS number FROM raw")
    assert leaks(table.profile(excluded_columns=("name",))) == ["CANARY"]
    result = table.profile(sensitive_columns=("name",))
    assert [(skip.column, skip.reason) for skip in result.skips] == [("number", "query_failed")]
    assert leaks(result, table.snapshot) == []


def test_a_snapshot_for_the_catalog_holds_no_value():
    table = Table(by_year(SECRETS.replace("y = 2018", "false")))
    assert leaks(table.profile(snapshot_holds_values=False)) == list(CANARIES)
    assert leaks(table.snapshot) == []


def test_no_frequent_value_is_taken_where_sample_data_is_forbidden():
    assert "CANARY" not in Table(by_year(SECRETS)).profile(hide_values=True).to_json()


@pytest.mark.parametrize(
    "how",
    [
        {"settings": {"sensitiveColumns": "T.name"}},
        {"all_sensitive": True},
        {"sensitive_columns": ("old_name",), "listed_columns": ("d", "id", "old_name")},
        {"sensitive_columns": ("name",), "query": "SELECT d, TRIM(name) AS clean, name AS id FROM t"},
    ],
    ids=["named with its table", "the table is tagged", "renamed before the first run", "derived in a query"],
)
def test_other_ways_to_be_sensitive(how):
    table = Table(by_year("'CANARY' || i % 7 AS name"))
    for _ in range(2):
        result = table.profile(**how)
        assert (result.status, leaks(result, table.snapshot)) == ("profiled", [])
