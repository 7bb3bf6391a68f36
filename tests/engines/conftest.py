from contextlib import closing

import pytest

from tests.engines import engines

_OPENERS = {
    "duckdb": lambda get: engines.DuckDB(),
    "sqlite": lambda get: engines.SQLite(get("tmp_path_factory").mktemp("sqlite") / "test.db"),
    "snowflake": lambda get: engines.SnowflakeStandIn(get("snowflake")),
    "bigquery": lambda get: engines.BigQuery(),
    "zetasql": lambda get: engines.CheckedBigQuery(),
    "postgres": lambda get: engines.Postgres(get("postgres")),
    "portable": lambda get: engines.Portable(get("postgres")),
    "mariadb": lambda get: engines.MariaDB(get("mariadb")),
    "spark": lambda get: engines.Spark(get("spark"), get("tmp_path_factory").mktemp("parquet")),
    "account": lambda get: engines.SnowflakeAccount(engines.ACCOUNT_URL),
}


@pytest.fixture(params=engines.marked(*engines.NAMES))
def engine(request):
    """Each engine in turn. A real Snowflake account is among them only if the environment names one."""
    if request.param == "snowflake":
        request.getfixturevalue("snowflake").reset()
    with closing(_OPENERS[request.param](request.getfixturevalue)) as opened:
        yield opened
