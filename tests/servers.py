"""Fixtures for the real servers that `make test-all` starts."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

import duckdb
import pytest
from sqlglot import exp


def _programs():
    """The folder with initdb. Debian keeps it off the PATH."""
    on_path = shutil.which("initdb")
    found = [Path(on_path).resolve()] if on_path else sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if not found:
        raise RuntimeError("PostgreSQL's server isn't installed. On Debian: apt-get install postgresql")
    return found[-1].parent


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Postgres:
    """A server of its own on 127.0.0.1, with PostgreSQL's default settings but for durability."""

    host, user, password, database = "127.0.0.1", "tester", "local-password", "postgres"

    def __init__(self):
        self.port = _free_port()
        self._folder = Path(tempfile.mkdtemp(prefix="year-profiler-postgres-"))
        (self._folder / "password").write_text(self.password)
        # The server refuses to run as root.
        self._owner = "nobody" if os.geteuid() == 0 else None
        if self._owner:
            for path in (self._folder, self._folder / "password"):
                shutil.chown(path, self._owner)
        self._run(
            "initdb", "-U", self.user, "--pwfile=password", "--auth=md5", "-E", "UTF8", "--no-locale", "--no-sync"
        )
        options = f"-h {self.host} -p {self.port} -k '' -c fsync=off -c wal_level=minimal -c max_wal_senders=0"
        self._run("pg_ctl", "start", "--wait", "-l", "log", "-o", options)

    @property
    def url(self):
        return f"postgresql://{self.user}:{self.password}@{self.host}:{self.port}/{self.database}"

    def connect(self):
        import psycopg2

        connection = psycopg2.connect(self.url)
        connection.autocommit = True
        return connection

    def execute(self, *statements):
        """Returns the last statement's rows."""
        with closing(self.connect()) as connection, connection.cursor() as cursor:
            for statement in statements:
                cursor.execute(statement)
            return cursor.fetchall() if cursor.description else []

    def load(self, table, duckdb_query):
        """Create or replace a table from a DuckDB query, such as `FROM 'orders.parquet'`."""
        name = exp.to_identifier(table, quoted=True).sql()
        with duckdb.connect() as db, tempfile.NamedTemporaryFile() as file:
            columns = ", ".join(
                f"{exp.to_identifier(column, quoted=True).sql()} {exp.DataType.build(kind, 'duckdb').sql('postgres')}"
                for column, kind, *_ in db.execute(f"DESCRIBE {duckdb_query}").fetchall()
            )
            db.execute(f"COPY ({duckdb_query}) TO '{file.name}' (FORMAT csv, HEADER false, USE_TMP_FILE false)")
            with closing(self.connect()) as connection, connection.cursor() as cursor:
                cursor.execute(f"DROP TABLE IF EXISTS {name} CASCADE; CREATE TABLE {name} ({columns})")
                cursor.copy_expert(f"COPY {name} FROM STDIN (FORMAT csv)", file)
                cursor.execute(f"VACUUM ANALYZE {name}")

    def close(self):
        self._run("pg_ctl", "stop", "-m", "immediate")
        shutil.rmtree(self._folder)

    def _run(self, program, *arguments):
        command = [_programs() / program, *arguments, "-D", "data"]
        subprocess.run(command, cwd=self._folder, user=self._owner, check=True, stdout=subprocess.DEVNULL)


class MariaDB:
    """A server of its own on 127.0.0.1. As in Debian's settings, text compares without case, accents or padding."""

    host, user, password, database = "127.0.0.1", "tester", "local-password", "shop"
    _TYPES = {
        "VARCHAR": "TEXT", "TIMESTAMP": "DATETIME(6)", "TIME": "TIME(6)", "HUGEINT": "DECIMAL(38,0)",
        "UBIGINT": "BIGINT UNSIGNED",
    }  # fmt: skip

    def __init__(self):
        program = shutil.which("mariadbd", path=f"{os.environ['PATH']}:/usr/sbin")
        if not program:
            raise RuntimeError("MariaDB's server isn't installed. On Debian: apt-get install mariadb-server")
        self.port = _free_port()
        self._folder = Path(tempfile.mkdtemp(prefix="year-profiler-mariadb-"))
        common = [
            "--no-defaults",
            f"--datadir={self._folder}/data",
            "--innodb-log-file-size=16M",
            f"--tmpdir={self._folder}",
        ]
        common += ["--user=root"] if os.geteuid() == 0 else []
        subprocess.run(["mariadb-install-db", *common, "--skip-test-db"], check=True, capture_output=True)
        # The user has no right to see or end another's statements, nor to see the SQL of a view in `guarded`.
        (self._folder / "init.sql").write_text(
            f"CREATE DATABASE {self.database};\n"
            f"GRANT ALL ON {self.database}.* TO {self.user}@'{self.host}' IDENTIFIED BY '{self.password}';\n"
            f"GRANT ALL ON annex.* TO {self.user}@'{self.host}';\n"
            f"GRANT SELECT, CREATE, CREATE VIEW, DROP ON guarded.* TO {self.user}@'{self.host}';\n"
        )
        options = f"""--bind-address={self.host} --port={self.port} --socket={self._folder}/socket --skip-name-resolve
            --init-file={self._folder}/init.sql --log-error={self._folder}/log.err --innodb-flush-log-at-trx-commit=0
            --character-set-server=utf8mb4 --collation-server=utf8mb4_general_ci
            --innodb-stats-persistent-sample-pages=10000"""
        self._process = subprocess.Popen([program, *common, *options.split()], stderr=subprocess.DEVNULL)
        log, deadline = self._folder / "log.err", time.monotonic() + 120
        log.touch()
        while "ready for connections" not in log.read_text():
            if self._process.poll() is not None or time.monotonic() > deadline:
                self._process.kill()
                raise RuntimeError(f"MariaDB didn't start:\n{log.read_text()}")
            time.sleep(0.05)

    @property
    def url(self):
        return f"mysql://{self.user}:{self.password}@{self.host}:{self.port}/{self.database}"

    def connect(self):
        import pymysql

        login = {"user": self.user, "password": self.password, "database": self.database}
        return pymysql.connect(host=self.host, port=self.port, autocommit=True, ssl_disabled=True, **login)

    def execute(self, *statements):
        """Returns the last statement's rows."""
        with closing(self.connect()) as connection, connection.cursor() as cursor:
            for statement in statements:
                cursor.execute(statement)
            return list(cursor.fetchall())

    def load(self, table, columns, rows):
        """Create or replace a table. The columns are pairs of a name and a type of DuckDB's."""
        names = [exp.to_identifier(name, quoted=True).sql("mysql") for name in (table, *dict(columns))]
        declared = (f"{name} {self._TYPES.get(kind, kind)}" for name, (_, kind) in zip(names[1:], columns, strict=True))
        with closing(self.connect()) as connection, connection.cursor() as cursor:
            cursor.execute(f"CREATE OR REPLACE TABLE {names[0]} ({', '.join(declared)})")
            cursor.executemany(f"INSERT INTO {names[0]} VALUES ({', '.join(['%s'] * len(columns))})", rows)
            cursor.execute(f"ANALYZE TABLE {names[0]}")

    def close(self):
        self._process.kill()
        self._process.wait()
        shutil.rmtree(self._folder)


@pytest.fixture(scope="session")
def mariadb():
    """One server for the session. Mark the test `mariadb`."""
    with closing(MariaDB()) as server:
        yield server


@pytest.fixture(scope="session")
def postgres():
    """One server for the session. Mark the test `postgres`."""
    with closing(Postgres()) as server:
        yield server


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    """A local session. Mark the test `spark`."""
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    from pyspark.sql import SparkSession

    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",  # for a short life
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.log.level": "OFF",
        "spark.sql.codegen.wholeStage": "false",  # compiling takes longer than these tables do
        "spark.sql.codegen.factoryMode": "NO_CODEGEN",
        "spark.sql.adaptive.enabled": "false",
        "spark.sql.shuffle.partitions": "1",
        "spark.sql.session.timeZone": "America/Los_Angeles",  # no result may depend on it
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("spark")),
    }
    session = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
    yield session
    session.stop()
