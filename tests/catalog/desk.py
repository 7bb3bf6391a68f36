"""A site with no workflow and no Snowflake, for tests of what is published. A run takes a fraction of the time.

Each table's result is made in this process, on DuckDB and with a scripted model, and is then published to the catalog.
"""

import logging
import re
from collections import Counter
from contextlib import closing
from types import SimpleNamespace
from unittest import mock

import duckdb

from tests.catalog.site import BY_SOLD_ON, Site
from tests.standins.openai import DEFAULT_ANSWER
from year_profiler.engines.duckdb import DuckDBWarehouse, connect
from year_profiler.llm import Answer

CATALOG_TYPES = {"BIGINT": "DECIMAL", "INTEGER": "DECIMAL"}
WRITTEN_TABLE = re.compile(r"(?:TABLE|INTO|UPDATE|DELETE FROM) (\w+)")
_ANSWERS = {}
"""By all that was written to a warehouse, and the query. Most tests load the same tables."""


class Warehouse(DuckDBWarehouse):
    """With change tokens, a model and a log. A test drives it as it does the Snowflake stand-in."""

    def __init__(self):
        super().__init__(connect())
        self.connection.execute("SET threads = 1; ATTACH ':memory:' AS DB; CREATE SCHEMA DB.PUBLIC; USE DB.PUBLIC")
        self._changes, self._sizes, self._answers = Counter(), {}, {}
        self.statements, self.prompts, self._written = [], [], ()
        self.tracer = self.statements.append

    def execute(self, *statements):
        for statement in statements:
            self.connection.execute(statement)
            self._changes.update(WRITTEN_TABLE.findall(statement))
            self._written += (statement,)

    def _fetch(self, text):
        if not text.startswith(("SELECT", "WITH", "DESCRIBE")):
            return super()._fetch(text)
        if (self._written, text) not in _ANSWERS:
            _ANSWERS[self._written, text] = self._rows(text)
        return list(_ANSWERS[self._written, text])

    def _fetch_columns(self, text):
        return list(zip(*self._fetch(text), strict=True))

    def _rows(self, text):
        """Without the product's thread for timeouts, but with its way out of a failed transaction."""
        try:
            return self.connection.execute(text).fetchall()
        except duckdb.Error:
            if self._in_transaction:
                self.connection.rollback().begin()
            raise

    def load(self, table, query):
        """Column names become upper case, as on Snowflake."""
        outputs = ", ".join(f'"{name}" AS "{name.upper()}"' for name in self.connection.sql(query).columns)
        self.execute(f"CREATE OR REPLACE TABLE {table} AS SELECT {outputs} FROM ({query})")

    def pretend_size(self, table, **size):
        self._sizes[table] = {"row_estimate": size.get("rows"), "size_bytes": size.get("bytes")}

    def inspect(self, path):
        info = super().inspect(path)
        token = sum(self._changes.values()) if info.is_view else self._changes[path[-1]]
        return info.replace(change_token=str(token), **self._sizes.get(path[-1], {}))

    def scans(self, table):
        return sum(text.count(f'"PUBLIC"."{table}"') for text in self.statements if not text.startswith("DESCRIBE"))

    def clear_log(self):
        self.statements.clear()
        self.prompts.clear()

    def answer(self, text, when=""):
        self._answers[when] = text

    def batches(self, prompts):
        return [prompts] if prompts else []

    def complete(self, _model, batch, _schema):
        self.prompts += batch
        scripted = ([text for when, text in self._answers.items() if re.search(when, prompt)] for prompt in batch)
        return [Answer(texts[-1] if texts else DEFAULT_ANSWER) for texts in scripted]


class Desk(Site):
    def __init__(self, catalog, folder):
        super().__init__(catalog, folder, {"type": "SQLite"})
        self.warehouse = Warehouse()

    def ingest(self, table, **fields):
        columns = self.warehouse.connection.execute(f"DESCRIBE {table}").fetchall()
        types = {name: CATALOG_TYPES.get(kind, kind.partition("(")[0]) for name, kind, *_ in columns}
        return self.catalog.put_table(table, types, **fields)

    def run(self, settings=BY_SOLD_ON, *, only=".", level="INFO", source=None, processor=None):
        """Of the warehouse's tables whose names match `only`. The other options are those of `Site.run`."""
        from metadata.generated.schema.metadataIngestion.databaseServiceProfilerPipeline import (
            DatabaseServiceProfilerPipeline,
        )

        from year_profiler.openmetadata.status import LogBridge, YearStatus
        from year_profiler.openmetadata.workflow.run import YearRun
        from year_profiler.settings import parse_settings

        settings = parse_settings(
            settings | {"drafts": {"endpoint": "http://127.0.0.1:1"} | settings.get("drafts", {})}
        )
        pipeline = SimpleNamespace(config=DatabaseServiceProfilerPipeline(**source or {}))
        config = SimpleNamespace(source=SimpleNamespace(serviceName=self.catalog.service, sourceConfig=pipeline))
        logging.getLogger("metadata").setLevel(level)
        with (
            self.running() as run,
            closing(self._client()) as client,
            mock.patch("year_profiler.llm.access.ModelAccess._endpoint_client", lambda _: self.warehouse),
            mock.patch("year_profiler.openmetadata.workflow.run.Connection.warehouse", lambda *_: self.warehouse),
        ):
            run.status, workflow = YearStatus(), SimpleNamespace(config=config, metadata=client)
            with (
                LogBridge(run.status),
                closing(YearRun(workflow, processor or {}, settings, None, run.status)) as year_run,
            ):
                year_run.begin()
                for record in self._records(client, only):
                    year_run.profile(record)
                for _, publish in year_run.waiting_views():
                    publish()
                year_run.finish()
                year_run.notify()
        run.exit_code = int(run.status.calculate_success() < 80)
        return run

    def _client(self):
        from metadata.generated.schema.entity.services.connections.metadata.openMetadataConnection import (
            OpenMetadataConnection,
        )
        from metadata.ingestion.ometa.ometa_api import OpenMetadata

        server = self.config()["workflowConfig"]["openMetadataServerConfig"]
        return OpenMetadata(OpenMetadataConnection.model_validate(server))

    def _records(self, client, only):
        from metadata.generated.schema.entity.data.table import Table

        present = {name for (name,) in self.warehouse.connection.execute("SHOW TABLES").fetchall()}
        source = SimpleNamespace(global_profiler_configuration=client.get_profiler_config_settings())
        for table in self.catalog.listing("/tables", databaseSchema=self.catalog.schema, fields="*"):
            if table["name"] in present and re.match(only, table["name"]):
                yield SimpleNamespace(entity=Table.model_validate(table), profiler_source=source)
