"""The engines by name. Each is imported only when it is used, since their drivers are slow to load."""

from importlib import import_module

from year_profiler.warehouse.dialect import Dialect

_DIALECTS = {
    "duckdb": ("duckdb", "DuckDBDialect"),
    "snowflake": ("snowflake", "SnowflakeDialect"),
    "postgres": ("postgres_dialect", "PostgresDialect"),
    "spark": ("spark", "SparkDialect"),
    "databricks": ("spark", "DatabricksDialect"),
    "bigquery": ("bigquery", "BigQueryDialect"),
    "sqlite": ("sqlite", "SQLiteDialect"),
}


def dialect_named(name: str) -> Dialect:
    """The dialect whose `name` a snapshot has stored."""
    if name not in _DIALECTS:
        from year_profiler.warehouse.portable import PortableDialect

        return PortableDialect(name)
    module, dialect_class = _DIALECTS[name]
    dialect: Dialect = getattr(import_module(f"year_profiler.warehouse.{module}"), dialect_class)()
    return dialect
