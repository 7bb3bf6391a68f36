"""Each engine behind one face: load a table from a DuckDB query, profile it, and run a query on it."""

import os
import sqlite3
import uuid
from contextlib import closing
from itertools import pairwise

import duckdb
import pytest
import sqlglot
from sqlglot import TokenType, exp

from tests.tables import TODAY
from year_profiler.engines import sql
from year_profiler.learn.sample import SAMPLE_ROWS
from year_profiler.pipeline import Run
from year_profiler.plan.plan import plan_table
from year_profiler.records.job import Job, YearHint
from year_profiler.settings import parse_settings
from year_profiler.sources import OpenOptions, Source
from year_profiler.sources.neighbours import SourceNeighbours
from year_profiler.sources.source import DatabaseTable

ACCOUNT_URL = os.environ.get("SNOWFLAKE_TEST_URL")
NAMES = ("duckdb", "sqlite", "snowflake", "bigquery", "zetasql", "postgres", "portable", "mariadb", "spark")
NAMES += ("account",) if ACCOUNT_URL else ()
_MARKS = {name: [name] for name in ("postgres", "mariadb", "spark", "zetasql")}
_MARKS |= {"portable": ["postgres"], "bigquery": ["sweep"]}


def marked(*names, marks=_MARKS):
    """Parameters for the fixture `engine`."""
    return [pytest.param(name, marks=[getattr(pytest.mark, each) for each in marks.get(name, ())]) for name in names]


def but_slow_on_spark(*names):
    return marked(*names, marks=_MARKS | {"spark": ["spark", "slow"]})


def is_on_sample(text):
    """Whether a statement reads only the bounded rows that learning looks at."""
    return f" LIMIT {SAMPLE_ROWS})" in text


def local():
    db = duckdb.connect(config={"autoinstall_known_extensions": False})
    db.execute("SET TimeZone = 'UTC'")
    return db


class Engine:
    lacks = frozenset()
    """Of: `lists` (frequent values, shapes, medians, copies by day), `copies` (by year), `checksums`, `nan`,
    `infinity`, `zones`, `nested`, `wide decimals`, `far dates`, `date formats`, `queries`, `quotes in names`."""
    prefix = ()

    def __init__(self, warehouse):
        self.warehouse, self.sent = warehouse, []
        warehouse.tracer = self.sent.append

    def stored(self, name):
        return name

    def path(self, table):
        return (*self.prefix, self.stored(table))

    def quoted(self, table):
        return self.warehouse.dialect.render(sql.table(self.path(table)))

    def profile(self, table, settings=None, *, year_column="d", beside=(), **job):
        """The tables `beside` it may be its parents."""
        hints = (YearHint(column=year_column, origin="--year-column"),) if year_column else ()
        settings = parse_settings(settings)
        neighbours = self._neighbours([table, *beside], settings) if beside else None
        run = Run(settings, keeps_state=False, today=TODAY, neighbours=neighbours)
        self.sent.clear()
        return run.profile(Job(name=table, path=self.path(table), year_hints=hints, **job), self.warehouse).result

    def _neighbours(self, names, settings):
        source = Source({name: DatabaseTable(self.warehouse, self.path(name)) for name in names})
        return SourceNeighbours(
            source,
            names,
            (),
            lambda name: OpenOptions(settings.for_table(name)),
            lambda name: self.warehouse.column_names(self.path(name)),
        )

    def plan(self, table, **job):
        job = Job(name=table, path=self.path(table), year_hints=(YearHint(column="d", origin=""),), **job)
        return plan_table(job, self.warehouse, parse_settings(None), TODAY)

    def scans(self, table):
        """References to the table in the queries of the last profile, but for those on a sample."""
        queries = (text for text in self.sent if text.startswith(("SELECT", "WITH")) and self.stored(table) in text)
        queries = (text for text in queries if not is_on_sample(text))
        # Parsing them would take longer than running them did.
        tokens = (token for text in queries for token in sqlglot.tokenize(text, read=self.warehouse.dialect.name))
        names = (one for one, after in pairwise([*tokens, None]) if not (after and after.token_type == TokenType.DOT))
        return sum(name.text == self.stored(table) and name.token_type != TokenType.STRING for name in names)

    def samples(self):
        return sum(map(is_on_sample, self.sent))

    def count(self, query):
        """The rows that a query in the engine's own SQL gives."""
        return self.warehouse.run(exp.Var(this=f"SELECT COUNT(*) FROM ({query}) AS q"))[0][0]

    def close(self):
        self.warehouse.close()


class DuckDB(Engine):
    def __init__(self):
        from year_profiler.engines.duckdb import DuckDBWarehouse, connect

        super().__init__(DuckDBWarehouse(connect()))

    def load(self, table, query):
        self.warehouse.connection.execute(f"CREATE OR REPLACE TABLE {table} AS {query}")


class SQLite(Engine):
    lacks = frozenset(
        {"lists", "copies", "checksums", "nan", "zones", "nested", "wide decimals", "far dates", "date formats"}
    ) | {"queries"}

    def __init__(self, file):
        from year_profiler.engines.connect import from_url

        self.file = file
        file.touch()
        super().__init__(from_url(f"sqlite:///{file}"))

    def load(self, table, query):
        with local() as db, closing(sqlite3.connect(self.file)) as target, target:
            columns, rows = _as_text(db, query)
            declared = ", ".join(f"{sql.name(name).sql()} {kind}" for name, kind in columns)
            target.executescript(f"DROP TABLE IF EXISTS {table}; CREATE TABLE {table} ({declared})")
            target.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})", rows)

    def scans(self, table):
        """Without the looks at a thousand values, by which a column's storage is told."""
        return super().scans(table) - sum("TYPEOF(" in text and text.endswith("LIMIT 1000") for text in self.sent)

    def execute(self, script):
        with closing(sqlite3.connect(self.file)) as target:
            target.executescript(script)


class Postgres(Engine):
    lacks = frozenset({"nested"})
    prefix = ("postgres", "public")

    def __init__(self, server):
        from year_profiler.engines.connect import from_url

        super().__init__(from_url(server.url + "?options=-c%20TimeZone%3DAmerica/Los_Angeles"))
        self.load, self.execute = server.load, server.execute


class Portable(Engine):
    """The plain SQL for engines that we don't know, sent to PostgreSQL."""

    lacks = SQLite.lacks - {"wide decimals", "zones"}
    prefix = ("default", "public")

    def __init__(self, server):
        from sqlalchemy import NullPool, create_engine

        from year_profiler.engines.plain_postgres import PlainPostgres

        super().__init__(PlainPostgres().borrow(create_engine(server.url, poolclass=NullPool)))
        self.load, self.execute = server.load, server.execute


class MariaDB(Engine):
    lacks = SQLite.lacks - {"checksums", "copies", "wide decimals"} | {"infinity"}
    prefix = ("default", "shop")

    def __init__(self, server):
        from year_profiler.engines.connect import from_url

        super().__init__(from_url(server.url))
        self.server, self.execute = server, server.execute

    def load(self, table, query):
        with local() as db:
            self.server.load(table, *_as_text(db, query))


class SnowflakeStandIn(Engine):
    lacks = frozenset({"far dates"})
    prefix = ("DB", "PUBLIC")

    def __init__(self, server, **login):
        from year_profiler.engines.snowflake import SnowflakeWarehouse

        super().__init__(SnowflakeWarehouse(server.connect(**login), owned=True))
        self.server = server

    def stored(self, name):
        return name.upper()

    def load(self, table, query):
        self.server.load(table.upper(), query)


class SnowflakeAccount(Engine):
    """Works in a schema of its own, which it makes and drops."""

    lacks = frozenset({"far dates", "nested"})

    def __init__(self, url):
        from year_profiler.engines.connect import from_url

        super().__init__(from_url(url))
        self.cursor = self.warehouse.connection.cursor()
        database = self.cursor.execute("SELECT CURRENT_DATABASE()").fetchone()[0]
        self.prefix = (database, f"YEAR_PROFILER_TEST_{uuid.uuid4().hex[:8].upper()}")
        self.cursor.execute(f"CREATE SCHEMA {sql.table(self.prefix).sql()}")
        self.cursor.execute(f"USE SCHEMA {sql.table(self.prefix).sql()}")

    def stored(self, name):
        return name.upper()

    def load(self, table, query):
        with local() as db:
            columns, rows = _as_text(db, query)
        # The driver would send an infinite float as a bare word.
        rows = [[repr(cell) if isinstance(cell, float) else cell for cell in row] for row in rows]
        kinds = [exp.DataType.build(kind, "duckdb").sql("snowflake") for _, kind in columns]
        declared = ", ".join(f"{sql.name(n.upper()).sql()} {kind}" for (n, _), kind in zip(columns, kinds, strict=True))
        self.cursor.execute(f"CREATE OR REPLACE TABLE {self.quoted(table)} ({declared})")
        insert = f"INSERT INTO {self.quoted(table)} VALUES ({', '.join(['%s'] * len(columns))})"
        for start in range(0, len(rows), 2000):
            self.cursor.executemany(insert, rows[start : start + 2000])

    def close(self):
        self.cursor.execute(f"DROP SCHEMA {sql.table(self.prefix).sql()}")
        super().close()


class BigQuery(Engine):
    lacks = frozenset({"far dates", "quotes in names"})

    def __init__(self, check=None):
        from tests.engines.bigquery_standin import DATASET, PROJECT, Client
        from year_profiler.engines.bigquery import BigQueryWarehouse

        self.client, self.prefix = Client(check), (PROJECT, DATASET)
        super().__init__(BigQueryWarehouse(self.client, PROJECT, DATASET, release=self.client.db.close))
        self.load = self.client.load


class CheckedBigQuery(BigQuery):
    """Each statement must also pass ZetaSQL. A refusal fails the test, though the product might have got over it."""

    def __init__(self):
        from tests.engines.type_checker import TypeChecker

        self.checker = TypeChecker()
        super().__init__(self.checker.check)

    def close(self):
        super().close()
        assert not self.checker.refusals, "\n".join(self.checker.refusals)


class Spark(Engine):
    lacks = frozenset({"far dates"})
    prefix = ("spark_catalog", "default")

    def __init__(self, session, folder):
        from year_profiler.engines.spark import SparkWarehouse

        super().__init__(SparkWarehouse(session))
        # Reading a variant's fields in the scan takes compiled code, which the tests' session does without.
        session.conf.set("spark.sql.variant.pushVariantIntoScan", "false")
        session.conf.set("spark.sql.timeType.enabled", "true")
        self.session, self.folder, self.execute = session, folder, session.sql

    def load(self, table, query):
        file = self.folder / f"{uuid.uuid4()}.parquet"
        with local() as db:
            db.execute(f"COPY ({query}) TO '{file}'")
        self.session.sql(f"DROP TABLE IF EXISTS {table}")
        self.session.sql(f"CREATE TABLE {table} USING parquet LOCATION '{file}'")


def _as_text(db, query):
    columns = [row[:2] for row in db.execute(f"DESCRIBE {query}").fetchall()]
    spelled = {"BOOLEAN": "{}::INT", "DOUBLE": "{}", "BLOB": "{}", "TIMESTAMP WITH TIME ZONE": "{}::TEXT || ':00'"}
    outputs = (spelled.get(kind, "{}::TEXT").format(sql.name(name).sql()) for name, kind in columns)
    return columns, db.execute(f"SELECT {', '.join(outputs)} FROM ({query})").fetchall()
