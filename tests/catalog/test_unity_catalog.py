"""Unity Catalog's usual client is that of a REST API, and its SQL goes through another."""

import sys
from contextlib import closing
from types import SimpleNamespace

import pytest
from metadata.generated.schema.entity.services.connections.database.unityCatalogConnection import (
    UnityCatalogConnection,
)
from sqlalchemy import create_engine, text

from year_profiler.errors import SkippedError
from year_profiler.openmetadata.workflow.connection import Connection


@pytest.fixture(autouse=True)
def _databricks_sdk(monkeypatch):
    """In the place of the connector's module, which needs Databricks' packages. SQLite stands for the warehouse."""
    engine = create_engine("sqlite://")
    with engine.begin() as connection:
        connection.execute(text("CREATE TABLE sales (sold_on DATE)"))
    module = SimpleNamespace(get_connection=lambda _: object(), get_sqlalchemy_connection=lambda _: engine)
    monkeypatch.setitem(sys.modules, "metadata.ingestion.source.database.unitycatalog.connection", module)


def source(**more):
    config = UnityCatalogConnection(hostPort="127.0.0.1:443", authType={"token": "t"}, **more)
    return SimpleNamespace(service_conn_config=config)


def test_its_tables_are_read_through_its_sql_warehouse():
    with closing(Connection()) as connection:
        assert list(connection.warehouse(source(httpPath="/sql/1.0/warehouses/1")).list_tables()) == ["sales"]


def test_a_service_with_no_sql_warehouse_is_told_what_to_set():
    with pytest.raises(SkippedError, match="Set its HTTP Path"):
        Connection().warehouse(source())
