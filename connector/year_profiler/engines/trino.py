"""Trino, and Athena, which is built on it: portable SQL. Few tables have statistics, so a bounded count sizes them."""

from year_profiler.engines.portable import PortableDialect, PortableEngine, constant_of, typed_literal, wide_sum
from year_profiler.engines.sql import Node
from year_profiler.records.source import Column

_KEYWORDS = {"DATE": "DATE", "TIME": "TIME"}


class TrinoDialect(PortableDialect):
    def respelled(self, node: Node) -> Node:
        # A cast would round a time to milliseconds.
        constant = constant_of(node)
        return typed_literal(_KEYWORDS.get(constant[0], "TIMESTAMP"), constant[1]) if constant else node

    def sum(self, value: Node, column: Column) -> Node:
        return wide_sum(value, column)


class Trino(PortableEngine):
    dialect = TrinoDialect("trino")


class Athena(PortableEngine):
    dialect = TrinoDialect("athena")
