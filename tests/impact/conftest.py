import pytest

from tests.impact.support import SALES_DATA, VIEWS, Runs
from year_profiler.warehouse.duckdb import DuckDBWarehouse, connect


@pytest.fixture
def sales():
    """SALES_DATA and its two views in DuckDB, after a first run."""
    warehouse = DuckDBWarehouse(connect())
    warehouse.connection.execute(f"CREATE TABLE SALES_DATA AS {SALES_DATA}; {'; '.join(VIEWS)}")
    runs = Runs(warehouse, ("SALES_DATA",), warehouse.connection.execute)
    runs.first = runs.run()
    return runs
