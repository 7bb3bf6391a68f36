"""A BigQuery client over DuckDB. It parses each statement as BigQuery's, and runs sqlglot's translation of it."""

from datetime import datetime, timezone
from types import SimpleNamespace

import duckdb
import sqlglot
from google.api_core.exceptions import BadRequest, InternalServerError, NotFound
from google.cloud import bigquery
from sqlglot import exp

PROJECT, DATASET = "project", "dataset"
_TYPES = {
    "BIGINT": "INTEGER", "INTEGER": "INTEGER", "DOUBLE": "FLOAT", "FLOAT": "FLOAT", "DECIMAL": "BIGNUMERIC",
    "VARCHAR": "STRING", "BOOLEAN": "BOOLEAN", "DATE": "DATE", "TIME": "TIME", "TIMESTAMP": "DATETIME",
    "TIMESTAMP WITH TIME ZONE": "TIMESTAMP", "BLOB": "BYTES", "STRUCT": "RECORD",
}  # fmt: skip
_BYTES_PER_CELL = 8


def _refusal(kind, reason, message):
    return kind(f"{message}\n\nJob ID: 1234", errors=[{"reason": reason, "message": message}])


class Client:
    def __init__(self):
        self.db = duckdb.connect(config={"autoinstall_known_extensions": False})
        self.db.execute(f"SET TimeZone = 'UTC'; ATTACH ':memory:' AS {PROJECT}; CREATE SCHEMA {PROJECT}.{DATASET}")
        self.tables, self.configs = {}, []

    def load(self, name, query, kind="TABLE", **properties):
        """`properties` are those of BigQuery's table resource, such as `timePartitioning`."""
        qualified = f"{PROJECT}.{DATASET}.{name}"
        self.db.execute(f"CREATE OR REPLACE {kind} {qualified} AS {query}")
        fields = self._fields(f"FROM {qualified}")
        rows = self.db.execute(f"SELECT count(*) FROM {qualified}").fetchone()[0] if kind == "TABLE" else 0
        self.tables[qualified] = bigquery.Table.from_api_repr(
            {
                "tableReference": {"projectId": PROJECT, "datasetId": DATASET, "tableId": name},
                "type": kind,
                "schema": {"fields": [field for field in fields if field["name"] != "_PARTITIONTIME"]},
                "numRows": str(rows),
                "numBytes": str(rows * len(fields) * _BYTES_PER_CELL),
                "lastModifiedTime": str(round(datetime.now(timezone.utc).timestamp() * 1000)),
                **properties,
            }
        )

    def list_datasets(self, project):
        return [SimpleNamespace(dataset_id=DATASET)]

    def list_tables(self, dataset):
        return [table for name, table in self.tables.items() if name.startswith(f"{dataset}.")]

    def get_table(self, name):
        if name not in self.tables:
            raise _refusal(NotFound, "notFound", f"Not found: Table {name}")
        return self.tables[name]

    def query(self, text, job_config):
        self.configs.append(job_config)
        tree = sqlglot.parse_one(text, read="bigquery")
        for reference in tree.find_all(exp.Table):
            self._check(reference, job_config)
        translated = tree.transform(_taught, copy=False).sql("duckdb", unsupported_level=sqlglot.ErrorLevel.IGNORE)
        if job_config.dry_run:
            return SimpleNamespace(schema=[bigquery.SchemaField.from_api_repr(f) for f in self._fields(translated)])
        return SimpleNamespace(result=lambda: self._rows(translated), cancel=self.db.interrupt)

    def _check(self, reference, job_config):
        table = self.get_table(".".join(part.name for part in reference.parts))
        if table.num_bytes > (job_config.maximum_bytes_billed or table.num_bytes):
            raise _refusal(InternalServerError, "bytesBilledLimitExceeded", "Query exceeded limit for bytes billed.")
        sample = reference.args.get("sample")
        if sample and (table.table_type != "TABLE" or sample.text("method") != "SYSTEM"):
            raise _refusal(BadRequest, "invalidQuery", "TABLESAMPLE takes SYSTEM, and a table.")
        if table.require_partition_filter:
            key = (table.time_partitioning or table.range_partitioning).field or "_PARTITIONTIME"
            where = reference.parent_select.args.get("where")
            if not where or key not in {column.name for column in where.find_all(exp.Column)}:
                raise _refusal(BadRequest, "invalidQuery", f"Cannot query over table without a filter over {key}")

    def _rows(self, translated):
        try:
            return self.db.execute(translated).fetchall()
        except duckdb.Error as error:
            raise _refusal(BadRequest, "invalidQuery", str(error)) from None

    def _fields(self, query):
        return [
            {
                "name": name,
                "type": _TYPES[kind.removesuffix("[]").split("(")[0]],
                "mode": "REPEATED" if kind.endswith("[]") else "NULLABLE",
            }
            for name, kind, *_ in self.db.execute(f"DESCRIBE {query}").fetchall()
        ]


def _taught(node):
    """What sqlglot doesn't translate. A replaced node's children aren't visited, so each is transformed here."""

    def duck(function, *arguments):
        return exp.Anonymous(this=function, expressions=[each.transform(_taught) for each in arguments])

    if isinstance(node, exp.FarmFingerprint):
        hashed = duck("hash", *(exp.cast(each, "TEXT") for each in node.find(exp.Struct).expressions))
        return exp.cast(exp.paren(exp.cast(hashed, "INT128") - 2**63), "BIGINT")
    if isinstance(node, exp.SafeFunc):
        parsed = node.this
        arguments = parsed.expressions or [parsed.args["format"], parsed.this]
        text, pattern = sorted(arguments, key=lambda argument: argument.is_string)
        return duck("try_strptime", text, exp.Literal.string(pattern.name.replace("%F", "%Y-%m-%d")))
    if isinstance(node, exp.Bracket):
        return duck("list_extract", node.this, exp.paren(node.expressions[0]) + 1)
    if isinstance(node, exp.IntDiv):
        return exp.IntDiv(this=exp.paren(node.this), expression=node.expression)
    if isinstance(node, exp.IgnoreNulls):
        return exp.Filter(this=node.this, expression=exp.Where(this=node.find(exp.Column).is_(exp.null()).not_()))
    if isinstance(node, exp.Datetime) and node.expression:
        return duck("timezone", node.expression, node.this)
    if isinstance(node, exp.DataType) and node.is_type("BIGDECIMAL"):
        return exp.DataType.build("INT128")
    if isinstance(node, exp.TableSample):  # DuckDB's blocks would be larger than a test's table
        node.set("method", exp.var("BERNOULLI"))
    return node
