"""The engines by name. Each is imported only when it is used, since their drivers are slow to load."""

from importlib import import_module

from year_profiler.warehouse.dialect import Dialect

_DIALECTS = {"duckdb": "DuckDBDialect", "snowflake": "SnowflakeDialect"}


def dialect_named(name: str) -> Dialect:
    """The dialect whose `name` a snapshot has stored."""
    dialect: Dialect = getattr(import_module(f"year_profiler.warehouse.{name}"), _DIALECTS[name])()
    return dialect
