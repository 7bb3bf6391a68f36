"""SQL Server: portable SQL, with counts and sums that don't overflow, and with text compared byte by byte.

It ignores trailing spaces in every comparison and length. It knows time zones only by their names in Windows, so a
DATETIMEOFFSET is read in UTC alone.
"""

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.portable import PortableDialect, PortableEngine, wide_sum
from year_profiler.engines.sql import Node, call
from year_profiler.records.source import Column


class SQLServerDialect(PortableDialect):
    def respelled(self, node: Node) -> Node:
        if isinstance(node, exp.Anonymous) and node.name == "COUNT":
            node.set("this", "COUNT_BIG")
        if isinstance(node, exp.Literal) and node.is_string and not node.name.isascii():
            return exp.National(this=node.name)  # or it is cut down to the database's code page
        if isinstance(node, exp.Trim) and not node.expression and not node.args.get("position"):
            return call("LTRIM", call("RTRIM", node.this))
        return node

    def prepared(self, value: Node, column: Column) -> Node:
        if column.kind == "text":  # the cast also lets the old TEXT and NTEXT be counted
            return _bytewise(value)
        return sql.when(sql.not_null(value), 1) if column.kind == "other" else value  # COUNT refuses an IMAGE

    def code_text(self, value: Node, column: Column, length: int) -> Node:
        return sql.substring(value if column.kind == "text" else _bytewise(value), 1, length)

    def is_blank(self, text: Node) -> Node:
        return sql.equal(self.length(text), 0)  # TRIM came only with version 2017

    def sum(self, value: Node, column: Column) -> Node:
        return wide_sum(value, column)

    def stddev(self, value: Node, column: Column) -> Node:
        return call("STDEV", value)

    def random(self) -> Node:
        return call("RAND", call("CHECKSUM", call("NEWID")))  # with no seed of each row's own, it draws only once


class SQLServer(PortableEngine):
    dialect = SQLServerDialect("tsql", "mssql")
    kinds = {"DATETIMEOFFSET": "zoned"}
    size_query = """
        SELECT SUM(p.[rows]), NULL FROM sys.partitions AS p JOIN sys.tables AS t ON t.object_id = p.object_id
        WHERE SCHEMA_NAME(t.schema_id) = COALESCE(:namespace, SCHEMA_NAME()) AND t.name = :relation
          AND p.index_id < 2"""


def _bytewise(value: Node) -> Node:
    """The length of an unbounded text is a BIGINT, so that a sum of lengths doesn't overflow either."""
    text = exp.Cast(this=value, to=exp.DataType.build("NVARCHAR(MAX)", dialect="tsql"))
    return exp.Paren(this=exp.Collate(this=text, expression=exp.Var(this="Latin1_General_100_BIN2")))
