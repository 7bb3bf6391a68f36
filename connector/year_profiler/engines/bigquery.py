"""BigQuery, through a client of google-cloud-bigquery. Tables are listed by its API, which bills nothing.

`maxBytes` caps all of a table's jobs together, and a job that would exceed the rest fails unbilled. A table takes
up to four scans, so the size guard applies from a quarter of the cap. A table that requires a partition filter gets
one that takes every partition. A table with a streaming buffer has no change token, and is always scanned.
"""

import re
from collections.abc import Callable, Sequence
from datetime import date
from typing import Any

import sqlglot
from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.bigquery_documents import BigQueryDocuments, safely
from year_profiler.engines.dialect import Dialect
from year_profiler.engines.engine import Engine
from year_profiler.engines.sql import Node, call
from year_profiler.engines.time_travel import TimeTravelWarehouse
from year_profiler.engines.warehouse import CLIENT_GRACE_SECONDS, QUERY_TAG, Row, Warehouse
from year_profiler.errors import QueryAbortedError, QueryError
from year_profiler.records.base import digest
from year_profiler.records.job import Sample
from year_profiler.records.source import Column, ColumnKind, ForeignKey, TableInfo, TablePath

_SQL_TYPES = {"INTEGER": "INT64", "FLOAT": "FLOAT64", "BOOLEAN": "BOOL", "RECORD": "STRUCT"}
_KINDS: dict[str, ColumnKind] = {
    "INT64": "integer",
    "FLOAT64": "float",
    "NUMERIC": "decimal",
    "BIGNUMERIC": "decimal",
    "STRING": "text",
    "BOOL": "boolean",
    "DATE": "date",
    "DATETIME": "timestamp",
    "TIMESTAMP": "zoned",
    "TIME": "time",
}
_LOAD_TIME = Column(name="partition_load_time", data_type="TIMESTAMP", kind="zoned", partitions=True)
"""_PARTITIONTIME, under a name that a query's result may have."""
_MEDIAN = """ARRAY_AGG(:value IGNORE NULLS ORDER BY :value)[SAFE_OFFSET(DIV(COUNT(:value) - 1, 2))] / 2
           + ARRAY_AGG(:value IGNORE NULLS ORDER BY :value)[SAFE_OFFSET(DIV(COUNT(:value), 2))] / 2"""
_REASONS_OF_A_COLUMN = {"invalidQuery", "resourcesExceeded", "responseTooLarge"}
_PROTECTED_COLUMN = re.compile("policy tag|fine-grained reader", re.IGNORECASE)
"""Its reason is the same as when the whole table is denied."""
_VIEWS = ("VIEW", "MATERIALIZED_VIEW")
_OVER_CAP = "bytesBilledLimitExceeded"
_VOLATILE = re.compile(r"(?i)\b(CURRENT_\w+|SESSION_USER|RAND|GENERATE_UUID|TABLESAMPLE|SYSTEM_TIME)\b|\b(AI|ML)\.|@@")
"""With these a view's rows change while its tables stay."""
_MOST_SOURCES = 20
"""Of a view with a change token, since each takes a request."""


class BigQueryDialect(Dialect):
    name = "bigquery"
    max_grouping_sets = 1000
    # A block is about 1 GB, and holds rows that were loaded together. Here 10% are ten blocks.
    least_block_sampled_bytes = 100 * 10**9
    documents = BigQueryDocuments()

    def local_time(self, value: Node, zone: str) -> Node:
        return call("DATETIME", value, zone)

    def parse_date(self, text: Node, date_format: str) -> Node:
        return safely("PARSE_DATETIME", date_format, text)

    def from_epoch(self, seconds: Node, zone: str) -> Node:
        return self.local_time(call("TIMESTAMP_SECONDS", seconds), zone)

    def prepared(self, value: Node, column: Column) -> Node:
        # Regular expressions refuse collated text, and a grouping would take 'a' and 'A' for one value.
        return call("COLLATE", value, "") if column.kind == "text" else value

    def is_blank(self, text: Node) -> Node:
        return sql.equal(call("TRIM", text, " "), "")

    def sum(self, value: Node, column: Column) -> Node:
        return call("SUM", sql.cast(value, "BIGDECIMAL") if column.kind == "integer" else value)

    def median(self, value: Node) -> Node:
        # Its exact percentiles are window functions only. No more than a million rows reach this.
        return sql.template(_MEDIAN, self.name, value=self.to_double(value))

    def fingerprint(self, values: Sequence[tuple[Node, Column]]) -> Node:
        return call("FARM_FINGERPRINT", call("TO_JSON_STRING", call("STRUCT", *(value for value, _ in values))))

    def random(self) -> Node:
        return call("RAND")

    def sampled(self, relation: Node, percent: float, sample: Sample, *, is_table: bool) -> Node:
        """Only SYSTEM lowers the bill, and only tables allow it."""
        if not is_table or sample.method != "SYSTEM":
            return super().sampled(relation, percent, sample, is_table=False)
        rows = relation.copy()  # the table, or a query that adds its partitions' filter
        clause = exp.TableSample(method=exp.Var(this="SYSTEM"), percent=sql.literal(percent))
        next(rows.find_all(exp.Table)).set("sample", clause)
        return rows


class BigQuery(Engine):
    dialect = BigQueryDialect()
    extra = "bigquery"
    bills_bytes = True
    tokens_expire = True

    def open_url(self, url: Any) -> Warehouse:
        from google.cloud.bigquery import Client

        client = Client(project=url.query.get("billing_project") or url.host, location=url.query.get("location"))
        return BigQueryWarehouse(client, url.host or client.project, url.database or None, release=client.close)

    def borrow(self, pool: Any) -> Warehouse:
        connection = pool.raw_connection()
        client = connection.driver_connection._client  # the driver has no public name for it
        return BigQueryWarehouse(client, pool.url.host or client.project, pool.url.database, release=connection.close)


class BigQueryWarehouse(TimeTravelWarehouse):
    engine = BigQuery()

    def __init__(self, client: Any, project: str, dataset: str | None, release: Callable[[], object]) -> None:
        super().__init__()
        self.client = client
        self._project, self._dataset, self._release = project, dataset, release
        self._inspected: tuple[TablePath, Any] | None = None

    def list_tables(self) -> dict[str, TablePath]:
        return {".".join(path): path for path, _ in self._listing()}

    def inspect(self, path: TablePath) -> TableInfo:
        table = self._table(path)
        self._inspected = (path, table)
        partition = _partition_field(table)
        is_view = table.table_type == "VIEW"
        return TableInfo(
            path=path,
            columns=tuple(_column(field).replace(partitions=field.name == partition) for field in table.schema),
            pseudo_columns=(_LOAD_TIME,) if _is_partitioned_by_load(table) else (),
            is_view=table.table_type in _VIEWS,
            row_estimate=table.num_rows or (0 if _table_token(table) else None),
            size_bytes=self._view_size(path) if is_view else table.num_bytes or None,
            change_token=self._view_token(table) if is_view else _table_token(table),
        )

    def inspect_query(self, query: exp.Query) -> TableInfo:
        job = self._dry_run(query)
        columns = tuple(map(_column, job.schema))
        return TableInfo(path=(), columns=columns, is_view=True, size_bytes=job.total_bytes_processed or None)

    def column_names(self, path: TablePath) -> list[str]:
        return [field.name for field in self._table(path).schema]

    def foreign_keys(self, path: TablePath) -> list[ForeignKey]:
        declared = self._last_seen(path).to_api_repr().get("tableConstraints") or {}
        return [
            ForeignKey(
                columns=tuple(pair["referencingColumn"] for pair in key["columnReferences"]),
                parent=tuple(key["referencedTable"][part] for part in ("projectId", "datasetId", "tableId")),
                parent_columns=tuple(pair["referencedColumn"] for pair in key["columnReferences"]),
            )
            for key in declared.get("foreignKeys", ())
        ]

    def relation(self, path: TablePath) -> Node:
        """A table that demands a filter on its partitions gets one that takes them all, under the cap on bytes."""
        table = self._last_seen(path)
        source = sql.table(path)
        if any(field.name.casefold() == path[-1].casefold() for field in table.schema):  # the table would hide it
            source.set("alias", exp.TableAlias(this=sql.name(sql.ALIAS)))
        outputs: list[Node] = [exp.Star()]
        where = []
        if _is_partitioned_by_load(table):
            key, column = sql.column("_PARTITIONTIME"), _LOAD_TIME
            outputs.append(sql.named(key, column.name))
        elif partition := next((field for field in table.schema if field.name == _partition_field(table)), None):
            key, column = sql.column(partition.name), _column(partition)
        else:
            return source
        if table.require_partition_filter:
            least = -(2**63) if column.kind == "integer" else self.dialect.midnight(date.min, column, "UTC")
            where.append(sql.any_of(sql.op(key, exp.GTE, least), sql.is_null(key)))
        return sql.select(outputs, source, where=where) if where or outputs[1:] else source

    def view_definitions(self) -> dict[TablePath, str]:
        views = {path: self._table(path) for path, kind in self._listing() if kind in _VIEWS}
        return {path: view.view_query or view.mview_query or "" for path, view in views.items()}

    def close(self) -> None:
        self._release()

    def _may_have_past(self, table: TableInfo) -> bool:
        """A view takes a moment too, but then reads its tables as they are now."""
        return bool(table.path and not table.is_view and self._last_seen(table.path).table_type == "TABLE")

    def _now(self) -> Node:
        return call("UNIX_MICROS", call("CURRENT_TIMESTAMP"))

    def _set_moment(self, table: exp.Table, moment: int) -> None:
        # Each statement draws a sample anew, whichever version it reads.
        if not table.args.get("sample") and not table.args.get("version"):
            table.set(
                "version", exp.Version(this="SYSTEM_TIME", kind="AS OF", expression=call("TIMESTAMP_MICROS", moment))
            )

    def _compile(self, query: Node) -> None:
        self._dry_run(query)

    def _listing(self) -> list[tuple[TablePath, str]]:
        def request() -> list[tuple[TablePath, str]]:
            client, project = self.client, self._project
            datasets = [self._dataset] if self._dataset else [each.dataset_id for each in client.list_datasets(project)]
            tables = (table for dataset in datasets for table in client.list_tables(f"{project}.{dataset}"))
            return [((project, table.dataset_id, table.table_id), table.table_type) for table in tables]

        return self._ask(request)

    def _table(self, path: TablePath) -> Any:
        return self._ask(lambda: self.client.get_table(".".join(path)))

    def _last_seen(self, path: TablePath) -> Any:
        """Another table, such as its parent, may have been inspected since."""
        return self._inspected[1] if self._inspected and self._inspected[0] == path else self._table(path)

    def _dry_run(self, query: Node) -> Any:
        """A job that only plans, and bills nothing."""
        return self._ask(lambda: self.client.query(self.dialect.render(query), self._job_config(dry_run=True)))

    def _view_size(self, path: TablePath) -> int | None:
        """The bytes that reading all of it would bill."""
        try:
            return self._dry_run(sql.select([exp.Star()], sql.table(path))).total_bytes_processed or None
        except QueryError:  # its table may demand a filter on partitions, which a scan can still have
            return None

    def _view_token(self, view: Any) -> str | None:
        """Only where its rows follow from its SQL and from tables that have tokens, through any views between."""
        pending, seen, parts = [view], set[TablePath](), []
        while pending:
            table = pending.pop()
            is_view = table.table_type == "VIEW"
            sources = _sources_of(table) if is_view else set()
            parts.append(table.view_query if is_view else _table_token(table))
            if sources is None or parts[-1] is None or len(seen | sources) > _MOST_SOURCES:
                return None
            try:
                pending += map(self._table, sorted(sources - seen))
            except QueryError:  # an authorized view's tables needn't be open to us
                return None
            seen |= sources
        return digest(*parts)

    def _job_config(self, **options: Any) -> Any:
        from google.cloud.bigquery import QueryJobConfig

        label = re.sub("[^a-z0-9_-]", "_", self.subject.lower())[-63:]
        return QueryJobConfig(labels={QUERY_TAG: label}, job_timeout_ms=self.timeout_seconds * 1000, **options)

    def _fetch(self, text: str) -> list[Row]:
        left = self.bytes_left
        if left == 0:  # to BigQuery, a cap of 0 is no cap
            raise QueryAbortedError(self._over_cap("The next job would bill more."), _OVER_CAP)
        job = self.client.query(text, self._job_config(**{"maximum_bytes_billed": left} if left else {}))
        seconds = self.timeout_seconds + CLIENT_GRACE_SECONDS
        try:
            return self._await(lambda: [tuple(row) for row in job.result()], job.cancel, seconds)
        finally:
            self._billed_bytes += job.total_bytes_billed or 0

    def _aborts(self, error: Exception) -> bool:
        return self._code(error) not in _REASONS_OF_A_COLUMN and not _PROTECTED_COLUMN.search(str(error))

    def _message(self, error: Exception) -> str:
        # The exception's own text adds the job's id, and a skip that quoted it would look new on every run.
        said = super()._message(Exception(_detail(error).get("message") or error))
        return self._over_cap(said) if self._code(error) == _OVER_CAP else said

    def _over_cap(self, cause: str) -> str:
        if not self.max_bytes:
            return cause
        spent = f", and the earlier ones billed {self._billed_bytes:,}" if self._billed_bytes else ""
        return (
            f"{cause} The table's jobs may bill {self.max_bytes:,} bytes in all{spent}."
            " Raise maxBytes for the table, or set maxYears or a SYSTEM sample."
        )

    def _code(self, error: Exception) -> str:
        return _detail(error).get("reason") or super()._code(error)


def _detail(error: Exception) -> dict[str, str]:
    return next((each for each in getattr(error, "errors", None) or () if isinstance(each, dict)), {})


def _table_token(table: Any) -> str | None:
    # Rows in the streaming buffer, or in files outside, change with no new modification time.
    is_settled = table.table_type == "TABLE" and not table.streaming_buffer and table.modified
    return f"{table.modified.isoformat()}/{table.num_rows}" if is_settled else None


def _sources_of(view: Any) -> set[TablePath] | None:
    """The tables and views that it names. None if its rows may depend on anything else."""
    if not view.view_query or view.view_use_legacy_sql or _VOLATILE.search(view.view_query):
        return None
    try:
        query = sqlglot.parse_one(view.view_query, read="bigquery")
    except sqlglot.errors.SqlglotError:
        return None
    if not isinstance(query, exp.Query) or query.find(exp.Anonymous):  # a user's function can be redefined
        return None
    named = {(cte.alias,) for cte in query.find_all(exp.CTE)}
    paths = {tuple(part.name for part in table.parts) for table in query.find_all(exp.Table)} - named
    if any(len(path) < 2 or not all(path) or "*" in path[-1] for path in paths):
        return None
    return {(view.project, *path)[-3:] for path in paths}


def _partition_field(table: Any) -> str | None:
    return getattr(table.time_partitioning or table.range_partitioning, "field", None)


def _is_partitioned_by_load(table: Any) -> bool:
    return table.time_partitioning is not None and table.time_partitioning.field is None


def _column(field: Any) -> Column:
    name = _SQL_TYPES.get(field.field_type, field.field_type)
    if field.mode == "REPEATED":
        return Column(name=field.name, data_type=f"ARRAY<{name}>", kind="other")
    sizes = ",".join(str(size) for size in (field.max_length, field.precision, field.scale) if size is not None)
    data_type = f"{name}({sizes})" if sizes else name
    return Column(
        name=field.name, data_type=data_type, kind=_KINDS.get(name, "other"), nullable=field.mode != "REQUIRED"
    )
