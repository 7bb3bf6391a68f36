"""Oracle: portable SQL, with dates as literals, since a cast would read them by the session's format.

Its DATE has a time of day, and is a timestamp here. Large objects get their null counts only.
"""

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.dialect import DatePart
from year_profiler.engines.portable import PortableDialect, PortableEngine, constant_of, typed_literal
from year_profiler.engines.sql import Node, call
from year_profiler.records.source import Column


class OracleDialect(PortableDialect):
    def respelled(self, node: Node) -> Node:
        if constant := constant_of(node):
            return typed_literal("DATE" if constant[0] == "DATE" else "TIMESTAMP", constant[1])
        if isinstance(node, exp.DataType) and node.is_type("TEXT"):  # a CLOB can't be grouped
            return exp.DataType.build("VARCHAR(4000)")
        if isinstance(node, exp.Select) and not any(isinstance(part, exp.From) for part in node.args.values()):
            node.from_(exp.Table(this=exp.to_identifier("DUAL")), copy=False)
        return node

    def local_time(self, value: Node, zone: str) -> Node:
        return sql.cast(super().local_time(value, zone), "TIMESTAMP")  # or EXTRACT would answer in UTC

    def date_part(self, part: DatePart, value: Node) -> Node:
        return super().date_part(part, sql.cast(value, "TIMESTAMP") if part == "HOUR" else value)

    def prepared(self, value: Node, column: Column) -> Node:
        return sql.when(sql.not_null(value), 1) if column.kind == "other" else value  # COUNT refuses a large object

    def code_text(self, value: Node, column: Column, length: int) -> Node:
        # TO_CHAR also turns national text into the kind that CASE can mix with others.
        return call("TO_CHAR", sql.substring(value, 1, length) if column.kind == "text" else value)


class Oracle(PortableEngine):
    dialect = OracleDialect("oracle")
    kinds = dict.fromkeys(("CLOB", "NCLOB", "LONG"), "other")
    size_query = """
        SELECT NUM_ROWS, NUM_ROWS * AVG_ROW_LEN FROM ALL_TAB_STATISTICS
        WHERE OWNER = COALESCE(:namespace, SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA')) AND TABLE_NAME = :relation
          AND OBJECT_TYPE = 'TABLE' AND STALE_STATS = 'NO'"""
