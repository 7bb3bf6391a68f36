"""A stand-in for a database that can't run here. It checks each statement, and has DuckDB run sqlglot's translation."""

from types import SimpleNamespace

import sqlalchemy as sa
import sqlglot
from sqlalchemy.dialects import mssql, oracle, postgresql
from sqlalchemy.engine.default import DefaultDialect
from sqlglot import exp

from tests.engines.engines import Engine, local
from tests.engines.refusals import refusals
from year_profiler.engines.connect import from_engine

_TYPES = {
    "INTEGER": sa.INTEGER(), "BIGINT": sa.BIGINT(), "DOUBLE": sa.DOUBLE(), "DECIMAL(12,2)": sa.NUMERIC(12, 2),
    "VARCHAR": sa.VARCHAR(99), "BOOLEAN": sa.BOOLEAN(), "DATE": sa.DATE(), "TIMESTAMP": sa.TIMESTAMP(),
    "TIMESTAMP WITH TIME ZONE": sa.TIMESTAMP(timezone=True), "BLOB": sa.VARBINARY(),
}  # fmt: skip
# What each system's SQLAlchemy dialect reflects instead. A column named `essay` has the type for long texts.
_ORACLE = {
    "BIGINT": oracle.NUMBER(19, 0), "DOUBLE": oracle.BINARY_DOUBLE(), "BOOLEAN": oracle.NUMBER(1, 0),
    "DATE": oracle.DATE(), "TIMESTAMP": oracle.DATE(), "BLOB": oracle.BLOB(), "essay": oracle.CLOB(),
}  # fmt: skip
_SQL_SERVER = {
    "BOOLEAN": mssql.BIT(), "TIMESTAMP": mssql.DATETIME2(), "TIMESTAMP WITH TIME ZONE": mssql.DATETIMEOFFSET(),
    "BLOB": mssql.IMAGE(), "essay": mssql.NTEXT(),
}  # fmt: skip
SYSTEMS = {
    "oracle": (oracle.dialect, _ORACLE),
    "mssql": (mssql.dialect, _SQL_SERVER),
    "redshift": (postgresql.dialect, {}),
    "trino": (DefaultDialect, {}),
    "awsathena": (DefaultDialect, {}),
}
_STATISTICS = """
    CREATE SCHEMA sys; CREATE TABLE dual AS SELECT 'X' AS dummy;
    CREATE MACRO sys_context(a, b) AS 'main'; CREATE MACRO schema_name(id := 0) AS 'main';
    CREATE VIEW sys.tables AS SELECT table_oid AS object_id, 0 AS schema_id, table_name AS name FROM duckdb_tables;
    CREATE VIEW sys.partitions AS
        SELECT table_oid AS object_id, 1 AS index_id, estimated_size AS "rows" FROM duckdb_tables;
    CREATE VIEW all_tab_statistics AS
        SELECT 'main' AS owner, upper(table_name) AS table_name, 'TABLE' AS object_type, 'NO' AS stale_stats,
               estimated_size AS num_rows, 50 AS avg_row_len FROM duckdb_tables"""


class Strict(Engine):
    """A refusal fails the test, though the product might have got over it."""

    def __init__(self, name):
        dialect_class, self._own_types = SYSTEMS[name]
        dialect = dialect_class()
        dialect.name, dialect.is_disconnect = name, lambda *_: False
        self.db, self.refused, self._columns = local(), [], {}
        self.db.execute(_STATISTICS)
        driver = SimpleNamespace(cursor=self._cursor, rollback=lambda: None, driver_connection=None)
        connection = SimpleNamespace(connection=driver, dialect=dialect, invalidated=False, close=self.db.close)
        pool = SimpleNamespace(dialect=dialect, url=sa.make_url(f"{name}://"), connect=lambda: connection)
        super().__init__(from_engine(pool))
        self.warehouse._reflect = lambda method, *of: self._columns[of[0]] if method == "get_columns" else []

    def load(self, table, query):
        self.db.execute(f"CREATE OR REPLACE TABLE {table} AS {query}")
        own = self._own_types
        self._columns[table] = []
        for name, kind, *_ in self.db.execute(f"DESCRIBE {table}").fetchall():
            self._columns[table].append({"name": name, "type": own.get(name, own.get(kind, _TYPES[kind]))})
            if kind == "BOOLEAN" and kind in own:  # it is stored as a number
                self.db.execute(f"ALTER TABLE {table} ALTER {name} TYPE INT")

    def retype(self, name, reflected):
        """Have every column of that name reflected as another type."""
        for column in (each for columns in self._columns.values() for each in columns if each["name"] == name):
            column["type"] = reflected

    def count(self, query):
        return len(self._run(query))

    def close(self):
        super().close()
        assert not self.refused, "\n".join(self.refused)

    def _cursor(self):
        def execute(text):
            rows = [] if text.startswith("SET statement_timeout") else self._run(text)
            cursor.fetchall = lambda: rows

        cursor = SimpleNamespace(execute=execute)
        return cursor

    def _run(self, text):
        system = self.warehouse.dialect.name
        types = {column["name"]: type(column["type"]).__name__ for each in self._columns.values() for column in each}
        self.refused += [why for why in refusals(text, system, types) if why not in self.refused]
        tree = sqlglot.parse_one(text, read=system)
        for node in reversed(list(tree.walk())):
            if (taught := _taught(node, system)) is not node:
                node.replace(taught)
        return self.db.execute(tree.sql("duckdb", unsupported_level=sqlglot.ErrorLevel.IGNORE)).fetchall()


def _taught(node, system):
    """What sqlglot doesn't translate."""
    if isinstance(node, exp.Collate):
        return node.this
    if isinstance(node, exp.ToChar):
        return exp.cast(node.this, "TEXT")
    if isinstance(node, exp.StrToTime):  # a literal of Oracle's
        return exp.cast(node.this, "TIMESTAMPTZ")
    if isinstance(node, exp.Literal) and node.name.endswith(" +00:00"):
        return exp.Literal.string(node.name.replace(" +", "+"))
    if isinstance(node, exp.Length) and system == "tsql":
        return exp.Length(this=exp.Anonymous(this="rtrim", expressions=[node.this]))
    if isinstance(node, exp.Anonymous) and node.name == "AT_TIMEZONE":
        return exp.AtTimeZone(this=node.expressions[0], zone=node.expressions[1])
    if isinstance(node, exp.DataType) and node.is_type("VARCHAR", "NVARCHAR"):
        return exp.DataType.build("TEXT")
    if isinstance(node, exp.Rand):
        return exp.Rand()
    if isinstance(node, exp.DataType) and node.is_type("FLOAT", "INT"):  # of eight bytes, and in Oracle of 38 digits
        return exp.DataType.build("DOUBLE" if node.is_type("FLOAT") else "BIGINT")
    return node
