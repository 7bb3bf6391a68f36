"""A warehouse, a catalog that has ingested it, and the profiler's workflow between them."""

import logging
import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from unittest import mock

import yaml

from year_profiler.settings import Settings

TODAY = date(2026, 1, 2)
"""The day of every run, on which sales that end with last year aren't overdue yet."""
THIS_YEAR = TODAY.year
YEARS = range(THIS_YEAR - 8, THIS_YEAR)
ROWS_PER_YEAR = 360
CATALOG_TYPES = {"NUMBER": "DECIMAL", "TEXT": "VARCHAR", "VARIANT": "JSON", "TIMESTAMP_NTZ": "TIMESTAMP"}
LEARNING = "LIMIT 2000)"
"""Only the statements on the bounded sample that a table is learned from hold this."""
BY_SOLD_ON = {"tables": {"*": {"yearColumn": "SOLD_ON"}}}
# For tests of the catalog's side alone, where a run should be as quick as can be.
SMALL = f"SELECT make_date({YEARS[-1]}, 1 + i % 12, 1 + i) AS SOLD_ON, i AS AMOUNT FROM range(24) AS rows(i)"


def sales(**extra_columns):
    """A DuckDB query for eight closed years of even sales. An extra column may use the row number `i`."""
    columns = {
        "id": "i",
        "sold_on": f"make_date({YEARS[0]} + i // {ROWS_PER_YEAR}, 1 + i % 12, 1 + i % 28)",
        "region": "['north', 'south', 'east'][1 + i % 3]",
        "amount": "(50 + i * 37 % 90)::DECIMAL(10, 2)",
    } | extra_columns
    outputs = ", ".join(f'{value} AS "{name.replace(chr(34), chr(34) * 2)}"' for name, value in columns.items())
    return f"SELECT {outputs} FROM range({len(YEARS) * ROWS_PER_YEAR}) AS rows(i)"


@dataclass
class Run:
    exit_code: int
    log: str
    status: object = None
    """Our step's, for a run in this process."""

    @property
    def warnings(self):
        return [message for warning in self.status.warnings for message in warning.values()]


class Site:
    today = TODAY

    def __init__(self, catalog, folder, connection, snowflake=None, database="DB", schema="PUBLIC"):
        self.catalog, self.snowflake, self.folder, self.connection = catalog, snowflake, folder, connection
        self.warehouse = snowflake
        catalog.create_service(connection, database, schema)

    @classmethod
    def on_snowflake(cls, catalog, folder, snowflake):
        login = {"account": "standin", "username": "tester", "password": "standin-password", "warehouse": "WH"}
        connection = {"type": "Snowflake", **login, "database": "DB", "connectionArguments": snowflake.address}
        return cls(catalog, folder, connection, snowflake)

    def add(self, table, query, **fields):
        self.warehouse.load(table, query)
        return self.ingest(table, **fields)

    def ingest(self, table, **fields):
        rows = self.snowflake.execute(
            "SELECT COLUMN_NAME, DATA_TYPE FROM DB.INFORMATION_SCHEMA.COLUMNS"
            f" WHERE TABLE_SCHEMA = 'PUBLIC' AND TABLE_NAME = '{table}' ORDER BY ORDINAL_POSITION"
        )
        return self.catalog.put_table(table, {name: CATALOG_TYPES.get(kind, kind) for name, kind in rows}, **fields)

    def blank_out(self, table, column, year):
        self.warehouse.execute(f"UPDATE {table} SET {column} = NULL WHERE YEAR(SOLD_ON) = {year}")

    def config(self, settings=None, processor=None, source=None, token=None):
        """`settings` go under processor.config.yearProfile, and `source` under sourceConfig.config."""
        server = {"hostPort": self.catalog.url, "authProvider": "openmetadata", "enableVersionValidation": False}
        server["securityConfig"] = {"jwtToken": token or self.catalog.bot_token}
        ours = {} if settings is None else {"yearProfile": settings}
        return {
            "source": {
                "type": self.connection["type"].lower(),
                "serviceName": self.catalog.service,
                "serviceConnection": {"config": self.connection},
                "sourceConfig": {"config": {"type": "Profiler", "threadCount": 1, **(source or {})}},
            },
            "processor": {"type": "orm-profiler", "config": {**(processor or {}), **ours}},
            "sink": {"type": "metadata-rest", "config": {}},
            "workflowConfig": {"loggerLevel": "INFO", "openMetadataServerConfig": server},
        }

    def file(self, *args, **kwargs):
        path = self.folder / "workflow.yaml"
        path.write_text(yaml.safe_dump(self.config(*args, **kwargs)))
        return path

    def command(self, settings, **kwargs):
        file = self.file({"asOf": self.today} | settings, **kwargs)
        return [Path(sys.executable).with_name("metadata"), "profile", "-c", file]

    def run_command(self, *args, env=None, command=None, **kwargs):
        """The real `metadata profile`, in a process of its own."""
        self._clear_logs()
        command = command or self.command(*args, **kwargs)
        paths = filter(None, (str(Path(__file__).with_name("no_gc")), os.environ.get("PYTHONPATH")))
        env = os.environ | {"PYTHONPATH": os.pathsep.join(paths)} | (env or {})
        done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
        return Run(done.returncode, done.stdout + done.stderr)

    def run(self, settings=BY_SOLD_ON, *, stock=False, level="INFO", **kwargs):
        """In this process, as the UI's agent does. Unless asked for, the slow stock profile is left out."""
        from metadata.config.common import WorkflowExecutionError
        from metadata.workflow.profiler import ProfilerWorkflow

        config = self.config(settings, **kwargs)
        config["workflowConfig"]["loggerLevel"] = level
        with self.running() as run:
            workflow = ProfilerWorkflow.create(config)
            if not stock:
                workflow.steps[0].run = lambda _record: None
            with mock.patch("gc.collect"):  # The stock profiler calls it after each metric.
                workflow.execute()
            run.status = next((step.status for step in workflow.steps if step.name == "YearProfiler"), None)
        try:
            workflow.raise_from_status()
        except WorkflowExecutionError:
            run.exit_code = 1
        return run

    @contextmanager
    def running(self):
        """Meanwhile it is the site's day and the log is kept. A crash of ours fails the test."""
        self._clear_logs()
        run, recorder = Run(0, ""), Recorder()
        logging.getLogger("metadata").addHandler(recorder)
        try:
            with mock.patch.object(Settings, "today", lambda settings: settings.as_of or self.today):
                yield run
        finally:
            logging.getLogger("metadata").removeHandler(recorder)
        run.log = "\n".join(recorder.lines)
        crashes = [failure.stackTrace for failure in (run.status.failures if run.status else []) if failure.stackTrace]
        assert not crashes, crashes[0]

    def _clear_logs(self):
        if self.warehouse:
            self.warehouse.clear_log()


class Recorder(logging.Handler):
    def __init__(self):
        super().__init__()
        self.lines = []

    def emit(self, record):
        self.lines.append(self.format(record))
