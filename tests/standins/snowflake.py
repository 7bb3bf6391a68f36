"""A test's handle on the Snowflake stand-in: fakesnow, in its own process and venv, on 127.0.0.1."""

import json
import os
import subprocess
import urllib.request
from dataclasses import dataclass
from pathlib import Path

import sqlglot
from sqlglot import exp

# The driver otherwise probes cloud metadata addresses at login.
os.environ["SNOWFLAKE_DISABLE_PLATFORM_DETECTION"] = "true"

HERE = Path(__file__).parent
DATABASE, SCHEMA = "DB", "PUBLIC"
CORTEX_REFUSALS = {
    "trial": (399258, "AI function COMPLETE is not available for trial accounts."),
    "region": (100351, "The model you requested is unavailable in your region."),
    "legacy": (100351, "The model has been in legacy state, please use other models."),
    "unknown model": (100351, 'Request failed with remote service error: 400 unknown model "x"'),
    "not eligible": (100351, "this account is not eligible for this model"),
    "privilege": (2140, "SQL compilation error: Unknown function AI_COMPLETE"),
}


def fakesnow_python():
    return Path(os.environ.get("FAKESNOW_PYTHON") or HERE.parents[1] / ".venv-fakesnow/bin/python")


def name_parts(name):
    """A name as a tuple, or dotted and in its stored case; a bare table is in DB.PUBLIC."""
    parts = name.split(".") if isinstance(name, str) else list(name)
    return [DATABASE, SCHEMA][: max(0, 3 - len(parts))] + parts


@dataclass(frozen=True)
class Statement:
    sql: str
    parameters: dict  # The session's, overlaid with the statement's own.

    @property
    def is_ours(self):
        return str(self.parameters.get("QUERY_TAG", "")).startswith("year-profiler")

    def scans(self, table):
        """How often the statement refers to the table's rows."""
        if self.sql.startswith("SHOW"):
            return 0
        tree = sqlglot.parse_one(self.sql, read="snowflake", error_level=sqlglot.ErrorLevel.IGNORE)
        return sum(found.name.upper() == table.upper() for found in tree.find_all(exp.Table))


class Snowflake:
    def __init__(self):
        command = [fakesnow_python(), HERE / "snowflake_server"]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.port = int(self._process.stdout.readline())
        self._http = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        self._connection = None

    def close(self):
        if self._connection:
            self._connection.close()
        self._process.communicate()

    @property
    def address(self):
        """The driver's arguments that lead to this server, and nowhere else."""
        return {
            "host": "127.0.0.1",
            "port": self.port,
            "protocol": "http",
            "platform_detection_timeout_seconds": 0.0,
            "network_timeout": 60,
        }

    @property
    def connect_arguments(self):
        login = {"account": "standin", "user": "tester", "password": "standin-password"}
        return {**login, "database": DATABASE, "schema": SCHEMA, "warehouse": "WH", **self.address}

    def connect(self, **arguments):
        from snowflake.connector import connect

        return connect(**self.connect_arguments | arguments)

    def execute(self, *statements):
        """Run Snowflake SQL through the real driver, and return the last statement's rows."""
        self._connection = self._connection or self.connect()
        return [self._connection.cursor().execute(sql).fetchall() for sql in statements][-1]

    def load(self, table, duckdb_query):
        """Create or replace a table from a DuckDB query, such as `FROM 'orders.parquet'`.

        Column names become upper case and integers NUMBER, as Snowflake stores them.
        """
        database, schema, name = key = name_parts(table)
        self.connect(database=database, schema=schema).close()  # A login creates both.
        integers = ("TINYINT", "SMALLINT", "INTEGER", "HUGEINT")
        columns = ", ".join(
            f'"{column}"::{"BIGINT" if type_ in integers else type_} AS "{column.upper()}"'
            for column, type_, *_ in self.duckdb(f"DESCRIBE {duckdb_query}")
        )
        sql = f'CREATE OR REPLACE TABLE "{database}"."{schema}"."{name}" AS SELECT {columns} FROM ({duckdb_query})'
        self._call("POST", "duckdb", {"sql": sql, "changes": key})

    def duckdb(self, sql, parameters=None):
        """Ask the DuckDB underneath, unlogged and untranslated. Dates and decimals come as text."""
        return self._call("POST", "duckdb", {"sql": sql, "parameters": parameters})

    def reset(self):
        """Forget the logs and everything scripted. Tables stay."""
        self._call("DELETE", "all")
        self.duckdb("DELETE FROM SNOWFLAKE.LOCAL.DATA_QUALITY_MONITORING_LOGS")

    def clear_log(self):
        for name in ("statements", "logins", "prompts", "aborted"):
            self._call("DELETE", name)

    @property
    def statements(self):
        return [Statement(**entry) for entry in self._call("GET", "statements")]

    @property
    def our_statements(self):
        return [statement for statement in self.statements if statement.is_ours]

    def scans(self, table):
        """References to the table in the statements that carry our query tag."""
        return sum(statement.scans(table) for statement in self.our_statements)

    @property
    def logins(self):
        return self._call("GET", "logins")

    @property
    def aborted(self):
        """The text of each statement that the driver asked to cancel."""
        return self._call("GET", "aborted")

    @property
    def model_calls(self):
        """One dict for each row that AI_COMPLETE answered: `prompt`, `model` and the other arguments."""
        return self._call("GET", "prompts")

    @property
    def prompts(self):
        return [call["prompt"] for call in self.model_calls]

    def fail(self, pattern, errno=100046, message="Number out of representable range", sqlstate="22000", times=-1):
        """Fail the statements that match a regular expression, in any letter case; by default always."""
        rule = {"pattern": pattern, "errno": errno, "message": message, "sqlstate": sqlstate, "times": times}
        self._call("POST", "failures", rule)

    def stall(self, pattern, seconds):
        """Hold matching statements up. They end early with 630 at their timeout, or 604 if cancelled."""
        self._call("POST", "failures", {"pattern": pattern, "seconds": seconds, "times": -1})

    def end_session(self, pattern, times=1):
        """End the session that sends a matching statement, as SYSTEM$ABORT_SESSION or an expiry does."""
        self._call("POST", "failures", {"pattern": pattern, "ends_session": True, "times": times})

    def refuse_logins(self):
        self._call("POST", "refused_logins", True)

    def answer(self, *answers, when="", error=None):
        """Answer the prompts that match `when` with each answer in turn, the last one from then on.

        An answer is text, a dict for structured output, or None for a row that fails with `error`.
        The newest matching rule wins.
        """
        self._call("POST", "answers", {"pattern": when, "answers": list(answers), "error": error})

    def refuse_cortex(self, cause):
        self.fail(r"AI_COMPLETE\s*\(", *CORTEX_REFUSALS[cause])

    def retire_model(self, name):
        self._call("POST", "retired_models", name)

    def pretend_size(self, table, **size):
        """Have INFORMATION_SCHEMA.TABLES report these `rows` and `bytes`."""
        self._call("POST", "sizes", {"table": name_parts(table), **size})

    def pretend_kind(self, table, kind):
        """Have a table count as `external`, `iceberg`, `hybrid`, `stamped` or `unretained`, or a view as `secure`."""
        self._call("POST", "sizes", {"table": name_parts(table), kind: 1})

    def declare_key(self, table, parent, columns):
        """Declare a foreign key, which Snowflake doesn't enforce, by `{column: parent's column}`."""
        self._call("POST", "keys", {"table": name_parts(table), "parent": name_parts(parent), "columns": columns})

    def add_lineage(self, source, target, columns=()):
        """Record an edge between two tables or views, and one for each `{source column: target column}`."""
        source, target = name_parts(source), name_parts(target)
        self._call("POST", "edges", [source, target])
        for from_column, to_column in dict(columns).items():
            self._call("POST", "edges", [[*source, from_column], [*target, to_column]])

    def refuse_lineage(self):
        """Act as Standard Edition."""
        self.fail("GET_LINEAGE", 2, "Unsupported feature 'Data Lineage'.", "0A000")

    def log_schema_change(self, table, change_type, **fields):
        """Add a row as SCHEMA_CHANGE_COUNT would; fields are `column_name`, `old_column_name` and so on."""
        fields = {"change_type": change_type, **fields}
        value = {f"snow.data_metric.schema_change.{key}": item for key, item in fields.items()}
        database, schema, name = name_parts(table)
        self.duckdb(
            "INSERT INTO SNOWFLAKE.LOCAL.DATA_QUALITY_MONITORING_LOGS VALUES (now(), now(), now(), 1, ?, ?, ?,"
            " 1, 'SCHEMA_CHANGE_COUNT', 'CORE', 'SNOWFLAKE', 'reference', uuid(), 'SCHEMA_DRIFT', ?)",
            [name, schema, database, json.dumps(value)],
        )

    def _call(self, method, name, body=None):
        url = f"http://127.0.0.1:{self.port}/standin/{name}"
        data = None if body is None else json.dumps(body).encode()
        with self._http.open(urllib.request.Request(url, data, method=method)) as response:
            return json.load(response)
