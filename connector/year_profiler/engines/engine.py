"""Each kind of database as one object, and the registry of them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from year_profiler.engines.dialect import Dialect

if TYPE_CHECKING:
    from year_profiler.engines.warehouse import Warehouse

ENGINES = {
    "athena": "trino.Athena",
    "awsathena": "trino.Athena",
    "bigquery": "bigquery.BigQuery",
    "databricks": "spark.Databricks",
    "duckdb": "duckdb.DuckDB",
    "mariadb": "mysql.MariaDB",
    "mssql": "sqlserver.SQLServer",
    "mysql": "mysql.MySQL",
    "mysql8": "mysql.MySQL8",
    "oracle": "oracle.Oracle",
    "plain-postgres": "plain_postgres.PlainPostgres",
    "postgres": "postgres.Postgres",
    "postgresql": "postgres.Postgres",
    "redshift": "plain_postgres.Redshift",
    "snowflake": "snowflake.Snowflake",
    "spark": "spark.Spark",
    "spark3": "spark.Spark3",
    "sqlite": "sqlite.SQLite",
    "trino": "trino.Trino",
    "tsql": "sqlserver.SQLServer",
}
"""By the name in a URL, in SQLAlchemy or in a snapshot. Each is imported when it is used, as drivers load slowly."""


class Engine:
    """Says how to speak to a kind of database, how to connect to it, and what it can and can't do.

    >>> "median" in engine_named("sqlite").lacks
    True
    """

    dialect: Dialect
    extra: str | None = None
    """The extra of our package that installs its driver."""
    lacks: frozenset[str] = frozenset()
    """The metrics that it can't take. A rule that needs one reports that it couldn't judge."""
    has_case_sensitive_names = False
    has_search_path = True
    """Whether a view can name a table of the default schema without that schema."""
    partitions_give_years = True
    """Whether a date that partitions a table is its year column, and not only a hint for the guess."""
    bills_bytes = False
    """Whether a statement costs the bytes that it reads, and not its time."""
    tokens_expire = False
    """Whether grants and policies can change what is read while the change token stays."""
    usual_zone = "UTC"
    """That in which it writes a timestamp with no zone, unless it was set up otherwise."""
    has_cortex = False
    records_lineage = False
    logs_schema_changes = False

    @property
    def blind_spots(self) -> frozenset[str]:
        """`lacks`, with "fields" where it can't look into nested values."""
        return self.lacks if self.dialect.documents else self.lacks | {"fields"}

    def open_url(self, url: Any) -> "Warehouse | None":
        """Connect to a parsed URL. With None, SQLAlchemy makes the connection."""
        return None

    def borrow(self, pool: Any) -> "Warehouse | None":
        """Take one connection from a SQLAlchemy engine. With None, the database gets portable SQL."""
        return None


def engine_named(name: str) -> Engine:
    """Find an engine in the registry. Any other name gives the portable one."""
    module, _, class_name = ENGINES.get(name, "portable.Portable").partition(".")
    engine_class = getattr(import_module(f"year_profiler.engines.{module}"), class_name)
    engine: Engine = engine_class() if name in ENGINES else engine_class(name)
    return engine
