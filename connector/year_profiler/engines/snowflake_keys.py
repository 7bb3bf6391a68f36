"""The foreign keys that Snowflake's tables declare. SHOW tells them, and needs no running warehouse."""

from collections.abc import Callable
from typing import Any

from year_profiler.engines import sql
from year_profiler.engines.declared_keys import KeyPart, keys_of
from year_profiler.errors import ConnectionLostError, QueryError
from year_profiler.records.source import ForeignKey, TablePath


class ImportedKeys:
    """With `by_schema`, one statement serves all tables of a schema, and its answer or its refusal is kept."""

    def __init__(self, show: Callable[[str], list[dict[str, Any]]], *, by_schema: bool) -> None:
        self._show, self._by_schema = show, by_schema
        self._kept: dict[TablePath, list[dict[str, Any]] | QueryError] = {}

    def of(self, path: TablePath) -> list[ForeignKey]:
        rows = self._of_schema(path[:2]) if self._by_schema else self._shown("TABLE", path)
        return keys_of(
            KeyPart(
                row["fk_name"],
                (row["pk_database_name"], row["pk_schema_name"], row["pk_table_name"]),
                int(row["key_sequence"]),
                row["fk_column_name"],
                row["pk_column_name"],
            )
            for row in rows
            if row["fk_table_name"] == path[2]
        )

    def _of_schema(self, schema: TablePath) -> list[dict[str, Any]]:
        if schema not in self._kept:
            try:
                self._kept[schema] = self._shown("SCHEMA", schema)
            except ConnectionLostError:
                raise
            except QueryError as error:
                self._kept[schema] = error
        if isinstance(rows := self._kept[schema], QueryError):
            raise rows
        return rows

    def _shown(self, scope: str, path: TablePath) -> list[dict[str, Any]]:
        return self._show(f"SHOW IMPORTED KEYS IN {scope} {sql.table(path).sql('snowflake')}")
