"""Declared keys, and reading a parent while its child is held at one version."""

from contextlib import closing

import pytest

from tests.engines.engines import Engine, marked
from tests.tables import by_year
from year_profiler.engines.connect import from_url
from year_profiler.engines.snowflake import SnowflakeWarehouse
from year_profiler.records.source import ForeignKey

LINES = by_year("(i % 10)::BIGINT AS shop, (i % 7)::BIGINT AS till", counts=(70,) * 2, first=2024)
PARENTS = {"shops": "SELECT range AS shop FROM range(10)", "tills": "SELECT range AS till FROM range(6)"}
RULES = [{"name": name, "references": {"columns": [name[:-1]], "table": name}} for name in PARENTS]
SETTINGS = {"metrics": [], "tables": {"lines": {"expect": RULES}}}
_DECLARED = (
    "DROP TABLE IF EXISTS parcels",
    "DROP TABLE IF EXISTS depots",
    "CREATE TABLE depots (land INT, town INT, PRIMARY KEY (town, land))",
    "CREATE TABLE parcels (to_land INT, to_town INT, FOREIGN KEY (to_town, to_land) REFERENCES depots (town, land))",
)


def load_lines(engine):
    for name, query in {"lines": LINES, **PARENTS}.items():
        engine.load(name, query)


def assert_only_shops_went_unchecked(result):
    assert (result.status, result.row_count) == ("profiled", 140)
    assert [(each.reason, each.column.lower()) for each in result.skips] == [("not_checked", "shop")]
    shares = {each.name: each.share for each in result.expectations if each.origin == "settings"}
    assert shares == {"shops": None, "tills": pytest.approx(6 / 7)}


@pytest.mark.parametrize("engine", marked("sqlite", "postgres", "portable", "mariadb"), indirect=True)
def test_a_declared_key_has_its_order_and_the_path_that_the_listing_gives(engine):
    for statement in _DECLARED:
        engine.execute(statement)
    warehouse, paths = engine.warehouse, engine.warehouse.list_tables()
    key = ForeignKey(columns=("to_town", "to_land"), parent=paths["depots"], parent_columns=("town", "land"))

    assert [warehouse.foreign_keys(paths[name]) for name in ("parcels", "depots")] == [[key], []]
    assert warehouse.foreign_keys(engine.path("parcels")) == [key.replace(parent=engine.path("depots"))]
    assert (warehouse.column_names(paths["parcels"]), warehouse.meter.scans) == (["to_land", "to_town"], 0)
    for statement in _DECLARED[:2]:
        engine.execute(statement)


@pytest.mark.parametrize("engine", ["sqlite"], indirect=True)
def test_a_key_of_sqlite_may_leave_out_its_parents_columns_and_spell_its_name_otherwise(engine):
    engine.execute("CREATE TABLE Depots (id INT PRIMARY KEY); CREATE TABLE parcels (depot INT REFERENCES DEPOTS)")
    (key,) = engine.warehouse.foreign_keys(("parcels",))
    assert key == ForeignKey(columns=("depot",), parent=("Depots",), parent_columns=("id",))


def test_snowflake_tells_the_keys_and_the_columns_of_a_schema_in_one_statement_each(snowflake):
    depots, parcels = ("DB", "DEPOTS", "DEPOTS"), ("DB", "DEPOTS", "PARCELS")
    snowflake.load(depots, "SELECT 1 AS land, 2 AS town")
    snowflake.load(parcels, "SELECT 1 AS to_land, 2 AS to_town")
    snowflake.declare_key(parcels, depots, {"TO_TOWN": "TOWN", "TO_LAND": "LAND"})
    key = ForeignKey(columns=("TO_TOWN", "TO_LAND"), parent=depots, parent_columns=("TOWN", "LAND"))

    with closing(SnowflakeWarehouse(snowflake.connect(), owned=True, lasts_one_run=True)) as warehouse:
        assert [warehouse.foreign_keys(path) for path in (parcels, depots)] == [[key], []]
        assert [warehouse.column_names(path)[0] for path in (parcels, depots)] == ["TO_LAND", "LAND"]
        assert warehouse.meter.statements == 2
    with closing(SnowflakeWarehouse(snowflake.connect(), owned=True)) as borrowed:
        assert borrowed.foreign_keys(parcels) == [key]


@pytest.mark.parametrize("engine", ["bigquery"], indirect=True)
def test_bigquery_checks_a_declared_key_and_keeps_the_child_at_its_moment(engine):
    parent = dict(zip(("projectId", "datasetId", "tableId"), engine.path("tills"), strict=True))
    key = {"referencedTable": parent, "columnReferences": [{"referencingColumn": "till", "referencedColumn": "till"}]}
    engine.load("tills", PARENTS["tills"])
    engine.load("lines", LINES, tableConstraints={"foreignKeys": [key]})
    result = engine.profile("lines", {"metrics": []}, beside=["tills"])

    assert [(each.origin, each.share) for each in result.expectations] == [("declared", pytest.approx(6 / 7))]
    joined = next(text for text in engine.sent if "LEFT JOIN" in text)
    assert "`lines` FOR SYSTEM_TIME" in joined and "`tills` FOR" not in joined

    lines = engine.warehouse.inspect(engine.path("lines"))
    engine.warehouse.inspect(engine.path("tills"))
    assert engine.warehouse.hold(lines)


@pytest.mark.parametrize("engine", ["snowflake"], indirect=True)
def test_a_parent_that_snowflake_refuses_in_the_join_costs_only_its_own_check(engine, snowflake):
    load_lines(engine)
    snowflake.fail('JOIN.*"SHOPS"', 3001, "SQL access control error: Insufficient privileges to operate on table")
    assert_only_shops_went_unchecked(engine.profile("lines", SETTINGS, beside=list(PARENTS)))


@pytest.mark.parametrize("engine", ["bigquery"], indirect=True)
def test_a_parent_that_would_pass_the_cap_on_bytes_costs_only_its_own_check(engine):
    load_lines(engine)
    engine.load("shops", PARENTS["shops"], numBytes=str(10**9 - 1))
    assert_only_shops_went_unchecked(engine.profile("lines", SETTINGS | {"maxBytes": 10**9}, beside=list(PARENTS)))


@pytest.mark.parametrize("engine", marked("postgres"), indirect=True)
def test_a_parent_that_postgres_refuses_spoils_neither_the_transaction_nor_another_check(engine, postgres):
    load_lines(engine)
    postgres.execute(f"CREATE ROLE clerk LOGIN PASSWORD '{postgres.password}'", "GRANT SELECT ON lines, tills TO clerk")
    with closing(Engine(from_url(postgres.url.replace(postgres.user, "clerk")))) as clerk:
        clerk.prefix = engine.prefix
        result = clerk.profile("lines", SETTINGS, beside=list(PARENTS))
    postgres.execute("DROP OWNED BY clerk", "DROP ROLE clerk")
    assert_only_shops_went_unchecked(result)
