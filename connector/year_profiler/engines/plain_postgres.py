"""Portable SQL for what speaks PostgreSQL's protocol without all its functions: an old server, or Redshift."""

from year_profiler.engines import sql
from year_profiler.engines.portable import PortableDialect, PortableEngine, wide_sum
from year_profiler.engines.sql import Node
from year_profiler.records.source import Column

LISTED_ROWS = """
    CASE WHEN c.reltuples > 0 AND c.relpages > 0
         THEN c.reltuples * (PG_RELATION_SIZE(c.oid) / (c.relpages * CAST(CURRENT_SETTING('block_size') AS FLOAT8)))
         ELSE PG_STAT_GET_LIVE_TUPLES(c.oid) END"""
"""Of the table `c` in pg_class. They follow its file's growth since ANALYZE."""


class PlainPostgres(PortableEngine):
    dialect = PortableDialect("postgres", "plain-postgres")
    size_query: str | None = f"""
        SELECT {LISTED_ROWS}, PG_RELATION_SIZE(c.oid)
        FROM pg_catalog.pg_class AS c JOIN pg_catalog.pg_namespace AS n ON n.oid = c.relnamespace
        WHERE n.nspname = COALESCE(:namespace, CURRENT_SCHEMA()) AND c.relname = :relation
          AND c.relkind = 'r' AND NOT c.relhassubclass"""

    def limited(self, text: str, seconds: int) -> list[str]:
        """Neither pg8000 nor Amazon's driver can cancel."""
        return [f"SET statement_timeout TO {min(round(seconds * 1000), 2**31 - 1)}", text]


class RedshiftDialect(PortableDialect):
    def sum(self, value: Node, column: Column) -> Node:
        return wide_sum(value, column)

    def code_text(self, value: Node, column: Column, length: int) -> Node:
        # A boolean can't be cast to text.
        return super().code_text(sql.cast(value, "INT") if column.kind == "boolean" else value, column, length)


class Redshift(PlainPostgres):
    dialect = RedshiftDialect("redshift")
    size_query = None  # only a superuser may read its tables' sizes
