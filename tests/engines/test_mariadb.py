"""What MySQL and MariaDB do otherwise, on a real MariaDB."""

from contextlib import closing
from datetime import timedelta

import pytest
from sqlglot import exp

from tests.engines.engines import MariaDB
from tests.engines.interrupts import ctrl_c_after
from tests.tables import TODAY, Table, by_year, flags
from year_profiler.engines.mysql import MySQL, MySQLWarehouse
from year_profiler.errors import QueryAbortedError
from year_profiler.pipeline import passes

pytestmark = pytest.mark.mariadb
ENDLESS = "SELECT SUM(CRC32(seq)) FROM seq_1_to_100000000000"


@pytest.fixture
def maria(mariadb):
    with closing(MariaDB(mariadb)) as engine:
        yield engine


def running(server):
    listed = server.execute("SELECT ID, INFO FROM information_schema.PROCESSLIST WHERE ID <> CONNECTION_ID()")
    return [number for number, text in listed if "seq_1_to" in (text or "")]


@pytest.mark.parametrize("silenced", ["the server's limit", "our own cancellation"])
def test_a_timeout_ends_the_statement_on_the_server_by_either_means(maria, mariadb, monkeypatch, silenced):
    if silenced == "the server's limit":
        monkeypatch.setattr(MySQL, "limited", lambda self, text, seconds: [text])
    else:
        monkeypatch.setattr(MySQLWarehouse, "_kill", lambda self, tag: None)
    maria.warehouse.timeout_seconds = 0.3
    with pytest.raises(QueryAbortedError, match=r"^Cancelled after timeoutSeconds \(0.3\)"):
        maria.warehouse.run(exp.Var(this=ENDLESS))
    assert (running(mariadb), maria.count("SELECT 1")) == ([], 1)


def test_ctrl_c_ends_the_statement_on_the_server(maria, mariadb):
    with ctrl_c_after(0.3):
        maria.warehouse.run(exp.Var(this=ENDLESS))
    assert running(mariadb) == []


def test_a_statement_that_cant_be_ended_isnt_called_cancelled_and_holds_up_no_other(maria, mariadb, monkeypatch):
    monkeypatch.setattr(MySQL, "limited", lambda self, text, seconds: [text])
    monkeypatch.setattr(MySQLWarehouse, "_kill", lambda self, tag: None)
    monkeypatch.setattr("year_profiler.engines.warehouse._CANCEL_ATTEMPTS", 1)
    maria.warehouse.timeout_seconds = 0.3
    try:
        with pytest.raises(QueryAbortedError, match=r"^A statement ran past .* may still be running"):
            maria.warehouse.run(exp.Var(this=ENDLESS))
        maria.warehouse.timeout_seconds = 60
        assert (maria.count("SELECT 1"), len(running(mariadb))) == (1, 1)
    finally:
        mariadb.execute(*(f"KILL {number}" for number in running(mariadb)), "SELECT 1")


def test_zero_dates_are_undated_and_cost_no_table(maria, mariadb):
    maria.load("zeros", by_year("TIMESTAMP '2014-01-01' + to_hours(i) AS seen", counts=(200,) * 5))
    mariadb.execute(
        "UPDATE zeros SET d = '0000-00-00' WHERE id BETWEEN 2015000000 AND 2015000002",
        "UPDATE zeros SET d = '2016-00-00' WHERE id = 2016000000",
        "UPDATE zeros SET seen = '0000-00-00' WHERE YEAR(d) = 2018 AND id % 4 = 0",
    )
    result = maria.profile("zeros")

    assert (result.undated_rows, [year.row_count for year in result.years]) == (3, [197, 200, 200, 200, 200])
    assert result.column("seen").all_years.min == "0000-00-00 00:00:00"
    (finding,) = (each for each in result.findings if each.columns == ("seen",))
    assert (finding.kind, finding.year, maria.count(finding.sql)) == ("implausible_date", 2018, 50)


@pytest.mark.parametrize("declared", ["VARCHAR(9)", "VARCHAR(9) CHARACTER SET latin1"])
def test_text_is_told_apart_by_case_accents_and_trailing_spaces(maria, mariadb, declared):
    keys = "if(i % 2 = 0, 'k', 'K') || y || i // 2 AS key_id, ['usd', 'USD', 'usd ', 'úsd'][i % 4 + 1] AS unit"
    maria.load("cased", by_year(keys, counts=(200,) * 2))
    mariadb.execute(f"ALTER TABLE cased MODIFY key_id {declared}, MODIFY unit {declared}")
    result = maria.profile("cased")

    assert (result.column("unit").all_years.distinct_count, result.column("unit").all_years.max_length) == (4, 4)
    assert result.column("key_id").all_years.duplicate_count == 0


def test_a_year_column_gives_the_year(maria, mariadb):
    maria.load("yearly", by_year("y AS built, if(y = 1999 AND i % 2 = 0, NULL, i) AS x", (200,) * 7, first=1996))
    mariadb.execute("ALTER TABLE yearly MODIFY built YEAR, DROP d")
    result = maria.profile("yearly", year_column="built")

    assert {year.year: year.row_count for year in result.years} == dict.fromkeys(range(1996, 2003), 200)
    assert (flags(result), maria.count(result.findings[0].sql)) == ([("null_spike", ["x"], 1999)], 100)
    assert maria.profile("yearly", {"asOf": "1998-12-31"}, year_column="built").row_count == 600


def test_an_unchanged_table_takes_two_scans_and_a_change_of_case_is_seen(maria, mariadb, monkeypatch):
    monkeypatch.setattr(passes, "LEAST_COMPARED_ROWS", 100)
    maria.load("t", by_year("['usd', 'eur'][i % 2 + 1] AS unit", counts=(200,) * 4))
    table = Table.on(mariadb.url)
    table.profile()
    unchanged = table.profile(today=TODAY + timedelta(1))
    mariadb.execute("UPDATE t SET unit = 'USD' WHERE id = 2016000000")
    changed = table.profile(today=TODAY + timedelta(8))
    table.warehouse.close()

    assert (unchanged.status, unchanged.cost.scans) == ("unchanged", 2)
    assert [year.distinct_count for year in changed.column("unit").years] == [2, 3, 2, 2]


def test_counts_that_followed_the_collation_arent_set_against_those_by_bytes(maria, mariadb):
    maria.load("t", by_year("['usd', 'USD'][i % 2 + 1] || i // 2 % 300 AS unit", counts=(1200,) * 3))
    table = Table.on(mariadb.url)
    engine, table.warehouse.engine = table.warehouse.engine, MySQL()
    before = table.profile()
    table.warehouse.engine = engine
    after = table.profile(today=TODAY + timedelta(1))
    table.warehouse.close()

    assert [each.column("unit").all_years.distinct_count for each in (before, after)] == [300, 600]
    assert flags(after) == []


def test_a_parent_with_a_long_text_for_its_key_is_looked_up_by_an_index(maria):
    maria.load("tills", "SELECT 'k' || range AS till FROM range(300)")
    maria.load("lines", by_year("'k' || i AS till", counts=(400,), first=2024))
    rule = {"name": "till", "references": {"columns": ["till"], "table": "tills"}}
    result = maria.profile("lines", {"metrics": [], "tables": {"lines": {"expect": [rule]}}}, beside=["tills"])
    steps = maria.execute("EXPLAIN " + next(text for text in maria.sent if "LEFT JOIN" in text))

    assert [each.share for each in result.expectations] == [0.75]
    assert [step[3] for step in steps if step[2].startswith("<derived")][-1] == "ref"
