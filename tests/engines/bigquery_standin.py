"""A BigQuery client over DuckDB. It parses each statement as BigQuery's, and runs sqlglot's translation of it."""

import time
from datetime import datetime, timezone
from types import SimpleNamespace

import duckdb
import sqlglot
from google.api_core.exceptions import BadRequest, Forbidden, InternalServerError, NotFound
from google.cloud import bigquery
from sqlglot import exp

PROJECT, DATASET = "project", "dataset"
_TYPES = {
    "BIGINT": "INTEGER", "INTEGER": "INTEGER", "DOUBLE": "FLOAT", "FLOAT": "FLOAT", "DECIMAL": "BIGNUMERIC",
    "VARCHAR": "STRING", "BOOLEAN": "BOOLEAN", "DATE": "DATE", "TIME": "TIME", "TIMESTAMP": "DATETIME",
    "TIMESTAMP WITH TIME ZONE": "TIMESTAMP", "BLOB": "BYTES", "STRUCT": "RECORD", "JSON": "JSON",
    "INTERVAL": "INTERVAL",
}  # fmt: skip
_CONVERTERS = {"Int64": "json_int64", "Float64": "json_float64", "String": "json_string", "JSONBool": "json_bool"}
_JSON_MACROS = """
    CREATE MACRO parse_json_or_null(x) AS if(json_valid(x), x, NULL)::JSON;
    CREATE MACRO to_json_string(x) AS coalesce(json(to_json(x))::TEXT, 'null');
    CREATE MACRO json_type_name(j) AS CASE WHEN json_type(j) IN ('BIGINT', 'UBIGINT', 'DOUBLE') THEN 'number'
        ELSE replace(lower(json_type(j)), 'varchar', 'string') END;
    CREATE MACRO json_float64(j) AS if(json_type_name(j) = 'number', try_cast(j::TEXT AS DOUBLE), NULL);
    CREATE MACRO json_int64(j) AS if(json_float64(j) % 1 = 0, try_cast(j::TEXT AS BIGINT), NULL);
    CREATE MACRO json_string(j) AS if(json_type(j) = 'VARCHAR', json_extract_string(j, '$'), NULL);
    CREATE MACRO json_bool(j) AS if(json_type(j) = 'BOOLEAN', j::TEXT = 'true', NULL);
    CREATE MACRO json_items(j) AS if(json_type(j) = 'ARRAY', json_extract(j, '$[*]'), NULL)"""
_BYTES_PER_CELL = 8
LEAST_BILLED = 10 * 2**20
"""For each table that a job reads."""
_BLOCK_BYTES = 10**9


def _refusal(kind, reason, message):
    return kind(f"{message}\n\nJob ID: 1234", errors=[{"reason": reason, "message": message}])


class Client:
    def __init__(self, check=None):
        """`check` gets each statement and the tables, before anything else does."""
        self._check_sql = check
        self.db = duckdb.connect(config={"autoinstall_known_extensions": False})
        self.db.execute(f"SET TimeZone = 'UTC'; ATTACH ':memory:' AS {PROJECT}; CREATE SCHEMA {PROJECT}.{DATASET}")
        self.db.execute(_JSON_MACROS)
        self.tables, self.configs, self.billed = {}, [], []
        self._queries = {}
        self._pasts = []
        """A table's name, the microsecond up to which it had some rows, and their copy."""
        self.protected = set()
        """The names of the columns whose policy tags the user may not read."""
        self.collated, self.under_row_policies = set(), set()
        """The names of columns, and of tables."""

    def load(self, name, query, kind="TABLE", **properties):
        """`properties` are those of BigQuery's table resource, such as `timePartitioning`.

        With `numBytes`, a few rows stand for a large table in what is billed and in its number of blocks.
        """
        qualified = f"{PROJECT}.{DATASET}.{name}"
        self.db.execute(f"CREATE OR REPLACE {kind} {qualified} AS {query}")
        self._queries[qualified] = query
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
                **({"view": {"query": query, "useLegacySql": False}} if kind == "VIEW" else {}),
                **properties,
            }
        )

    def write(self, name, statement):
        """Change a table with DuckDB's SQL, and keep its past."""
        qualified, copy = f"{PROJECT}.{DATASET}.{name}", f"past_{len(self._pasts)}"
        self.db.execute(f"CREATE TABLE {copy} AS FROM {qualified}; {statement}")
        self._pasts.append((qualified, time.time_ns() // 1000, copy))
        self.tables[qualified]._properties |= {
            "numRows": str(self._rows(f"SELECT count(*) FROM {qualified}")[0][0]),
            "lastModifiedTime": str(time.time_ns() // 10**6),
        }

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
        if self._check_sql:
            self._check_sql(text, self.tables)
        tree = sqlglot.parse_one(text, read="bigquery")
        read = [pair for reference in _references(tree) for pair in self._read(reference, tree)]
        self._refuse_collated_patterns(tree)
        self._refuse_protected_columns(tree)
        for reference in _references(tree):
            self._travel(reference)
        translated = tree.transform(_taught, copy=False).sql("duckdb", unsupported_level=sqlglot.ErrorLevel.IGNORE)
        if job_config.dry_run:
            schema = [bigquery.SchemaField.from_api_repr(field) for field in self._fields(translated)]
            return SimpleNamespace(schema=schema, total_bytes_processed=sum(dict(sorted(read)).values()))
        # A table that is read twice is billed once.
        bill = sum(max(size, LEAST_BILLED) for size in dict(sorted(read)).values())
        job = SimpleNamespace(cancel=self.db.interrupt, total_bytes_billed=None)

        def result():
            if bill > (cap := job_config.maximum_bytes_billed or bill):
                message = f"Query exceeded limit for bytes billed: {cap}. {bill} or higher required."
                raise _refusal(InternalServerError, "bytesBilledLimitExceeded", message)
            rows = self._rows(translated)
            job.total_bytes_billed = bill
            self.billed += [bill] if bill else []
            return rows

        job.result = result
        return job

    def _refuse_collated_patterns(self, tree):
        columns = (column for column in tree.find_all(exp.Column) if column.name in self.collated)
        if tree.find(exp.RegexpReplace) and any(not isinstance(each.parent, exp.Collate) for each in columns):
            raise _refusal(BadRequest, "invalidQuery", 'Collation is not allowed on argument 1 ("und:ci").')

    def _refuse_protected_columns(self, tree):
        named = {column.name for column in tree.find_all(exp.Column)}
        if denied := self.protected if tree.is_star else self.protected & named:
            message = (
                "Access Denied: BigQuery BigQuery: User has neither fine-grained reader nor masked get permission to "
                f'get data protected by policy tag "personal : high" on columns {", ".join(sorted(denied))}.'
            )
            raise _refusal(Forbidden, "accessDenied", message)

    def _travel(self, reference):
        """A view takes the clause, and ignores it."""
        if version := reference.args.get("version"):
            name, moment = ".".join(part.name for part in reference.parts), int(version.find(exp.Literal).name)
            if reference.name in self.under_row_policies:
                message = f"Time travel on table {name} is forbidden as it has (or has had) row access policies."
                raise _refusal(Forbidden, "accessDenied", message)
            reference.set("version", None)
            if copy := next((copy for table, until, copy in self._pasts if table == name and until > moment), None):
                reference.replace(exp.table_(copy, alias=reference.alias or None))

    def _read(self, reference, tree):
        """Each table behind the reference, with the bytes of the columns, partitions and blocks that are read."""
        name = ".".join(part.name for part in reference.parts)
        table = self.get_table(name)
        self._check(table, reference)
        if table.table_type == "VIEW":
            inner = sqlglot.parse_one(self._queries[name], read="duckdb")
            return [pair for each in _references(inner) if each.db for pair in self._read(each, inner)]
        named = {column.name for column in tree.find_all(exp.Column)}
        share = 1 if tree.is_star else sum(field.name in named for field in table.schema) / len(table.schema)
        share *= self._unpruned(name, table, reference) * _sampled_share(table, reference)
        return [(name, round(table.num_bytes * share))]

    def _unpruned(self, name, table, reference):
        """The share of the rows that pass the conditions on the partition column alone."""
        key, conditions, select = _partition_key(table), [], reference.parent_select
        while key and select:
            if where := select.args.get("where"):
                parts = where.this.flatten() if isinstance(where.this, exp.And) else [where.this]
                conditions += [part for part in parts if {each.name for each in part.find_all(exp.Column)} == {key}]
            select = select.parent_select if select.is_star else None
        if not conditions:
            return 1
        passes = exp.and_(*conditions).transform(_taught).sql("duckdb")
        return self._rows(f"SELECT coalesce(avg(if({passes}, 1, 0)), 0) FROM {name} AS {reference.alias or 't'}")[0][0]

    def _check(self, table, reference):
        sample = reference.args.get("sample")
        if sample and (table.table_type != "TABLE" or sample.text("method") != "SYSTEM"):
            raise _refusal(BadRequest, "invalidQuery", "TABLESAMPLE takes SYSTEM, and a table.")
        if table.require_partition_filter:
            key = _partition_key(table)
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


def _references(tree):
    named = {cte.alias for cte in tree.find_all(exp.CTE)}
    return [table for table in tree.find_all(exp.Table) if table.db or table.name not in named]


def _partition_key(table):
    partitioning = table.time_partitioning or table.range_partitioning
    return partitioning and (partitioning.field or "_PARTITIONTIME")


def _sampled_share(table, reference):
    """A sample takes whole blocks, and at least one, so that a small table is read whole. This sets it to those."""
    if not (sample := reference.args.get("sample")):
        return 1
    blocks = max(1, table.num_bytes // _BLOCK_BYTES)
    share = max(1, round(blocks * float(sample.args["percent"].name) / 100)) / blocks
    sample.set("percent", exp.Literal.number(100 * share))
    return share


def _taught_conversion(node, duck):
    """None for any other node. A converter fails on another type, unless it is called as SAFE."""
    text = exp.Literal.string
    if isinstance(node, exp.SafeFunc) and isinstance(node.this, exp.ParseJSON):
        return duck("parse_json_or_null", node.this.this)
    if isinstance(node, exp.SafeFunc) and (converter := _CONVERTERS.get(type(node.this).__name__)):
        return duck(converter, node.this.this)
    if isinstance(node, exp.SafeFunc):
        parsed = node.this
        arguments = parsed.expressions or [parsed.args["format"], parsed.this]
        value, pattern = sorted(arguments, key=lambda argument: argument.is_string)
        return duck("try_strptime", value, text(pattern.name.replace("%F", "%Y-%m-%d")))
    if isinstance(node, exp.Bracket) and node.expressions[0].is_string:
        return duck("json_extract", node.this, text("/" + node.expressions[0].name.replace("/", "~1")))
    if isinstance(node, exp.JSONType):
        return duck("json_type_name", node.this)
    if isinstance(node, exp.JSONExtractArray):
        return duck("json_items", node.this)
    if isinstance(node, exp.JSONFormat):
        return duck("to_json" if node.args.get("to_json") else "to_json_string", node.this)
    if isinstance(node, exp.Extract) and node.name == "MICROSECOND":  # DuckDB's includes the seconds
        return exp.paren(duck("microsecond", node.expression) % 10**6)
    return None


def _taught(node):
    """What sqlglot doesn't translate. A replaced node's children aren't visited, so each is transformed here."""

    def duck(function, *arguments):
        return exp.Anonymous(this=function, expressions=[each.transform(_taught) for each in arguments])

    if isinstance(node, exp.FarmFingerprint):
        hashed = duck("hash", *(exp.cast(each, "TEXT") for each in node.find(exp.Struct).expressions))
        return exp.cast(exp.paren(exp.cast(hashed, "INT128") - 2**63), "BIGINT")
    if isinstance(node, exp.Collate):
        return node.this.transform(_taught)
    if isinstance(node, exp.UnixMicros) and isinstance(node.this, exp.CurrentTimestamp):
        return exp.Literal.number(time.time_ns() // 1000)
    if (conversion := _taught_conversion(node, duck)) is not None:
        return conversion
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
