"""What a Snowflake view tells without a scan: its SQL, how much it reads, and whether commits alone change it.

A view has no token if it uses the clock, chance, the session, time travel or an unknown function. Nor has it one if
the role can't see what is beneath it, or it rests on 20 views or more. Its size is what its plan reads, which can
be far more than it returns.
"""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from year_profiler.engines import sql
from year_profiler.engines.snowflake_listing import Listing
from year_profiler.engines.sql import call
from year_profiler.engines.warehouse import Warehouse
from year_profiler.errors import QueryError
from year_profiler.records.source import TablePath

PAGE_ROWS = 10_000
"""The most that SHOW gives."""
_MOST_VIEWS = 20
"""Each view beneath another takes a statement."""
_UNSIZED_STEPS = ("SecureView", "ExternalScan", "Generator", "TableFunction")
"""What these read is hidden, or is no part of the plan's totals."""
# The clock, chance and the session. It is searched in the text, as versions of sqlglot parse these differently.
_UNSTEADY = re.compile(
    r"\b(CURRENT_(DATE|TIME|TIMESTAMP|USER)|LOCALTIME(STAMP)?|NEXTVAL|(TABLE)?SAMPLE|CORTEX)\b"
    r"|\b(CURRENT_\w+|SYSDATE|SYSTIMESTAMP|GETDATE|NOW|RANDOM|UUID_STRING|SEQ[1248]|AI_\w+|IDENTIFIER)\s*\(",
    re.IGNORECASE,
)


class _UnsteadyError(Exception):
    """The view's rows may change with no commit."""


def shown_views(show: Callable[[str], list[dict[str, Any]]], database: str) -> dict[TablePath, str]:
    """INFORMATION_SCHEMA shows a view's SQL only to its owner. SHOW does so to any reader, unless it is secure."""

    def page(kind: str, scope: str, *path: str, after: str | None = None) -> list[dict[str, Any]]:
        start = "" if after is None else f" FROM {sql.literal(after).sql('snowflake')}"
        return show(f"SHOW {kind} IN {scope} {sql.table(path).sql('snowflake')} LIMIT {PAGE_ROWS}{start}")

    def pages(kind: str, scope: str, *path: str) -> list[dict[str, Any]]:
        rows = last = page(kind, scope, *path)
        while len(last) == PAGE_ROWS:
            last = page(kind, scope, *path, after=last[-1]["name"])
            rows = rows + last
        return rows

    views = page("VIEWS", "DATABASE", database)
    # A database's views are sorted by schema but paged by name alone, which would lose some.
    if len(views) == PAGE_ROWS:
        schemas = (row["name"] for row in pages("SCHEMAS", "DATABASE", database))
        views = [view for schema in schemas for view in pages("VIEWS", "SCHEMA", database, schema)]
    own = (view for view in views if view["schema_name"] != "INFORMATION_SCHEMA")
    return {(database, view["schema_name"], view["name"]): view["text"] or "" for view in own}


def planned_size(warehouse: Warehouse, listing: Listing, rows: sql.Node) -> tuple[int | None, int | None]:
    """The rows and bytes that the plan of a view or a query reads, which a filter or a grouping may then make fewer."""
    query = warehouse.dialect.render(sql.select([exp.Star()], rows))
    try:
        plan = json.loads(warehouse.run(sql.select([call("SYSTEM$EXPLAIN_PLAN_JSON", query)]))[0][0])
        size = int(plan["GlobalStats"]["bytesAssigned"])
        steps = [each for step in plan["Operations"] for each in step]
        if any(each.get("operation") in _UNSIZED_STEPS for each in steps):
            return None, None
        read = [_rows_read(each, listing) for each in steps if each.get("operation") == "TableScan"]
    except (QueryError, LookupError, TypeError, ValueError):
        return None, None
    return None if None in read else sum(filter(None, read)) or None, size or None


def _rows_read(scan: dict[str, Any], listing: Listing) -> int | None:
    """None for a table that the role can't see."""
    try:
        path = _path(exp.to_table(scan["objects"][0], dialect="snowflake"), ())
        listed = listing.table(path) if len(path) == 3 else None
    except (QueryError, SqlglotError):
        return None
    share: float = scan.get("partitionsAssigned", 0) / (scan.get("partitionsTotal") or 1)
    return None if listed is None or listed.row_count is None else round(listed.row_count * share)


def view_sources(warehouse: Warehouse, listing: Listing, path: TablePath) -> list[object] | None:
    """The definitions and times of the view and of all beneath it, for its change token.

    None unless its rows are known to change only with these, or with a commit.
    """
    found: dict[TablePath, object] = {}
    pending, views = [path], 0
    try:
        while pending:
            if (each := pending.pop()) in found:
                continue
            listed, text = listing.table(each), None
            if listed is None or not (listed.is_view or listed.changes_by_commits):
                return None
            if listed.is_view:
                if (views := views + 1) > _MOST_VIEWS:
                    return None
                name = warehouse.dialect.render(sql.table(each))
                text = warehouse.run(sql.select([call("GET_DDL", "VIEW", name)]))[0][0] or ""
                pending += _tables_read(text, each)
            found[each] = (str(listed.created), str(listed.last_ddl), text)
    except (QueryError, SqlglotError, RecursionError, _UnsteadyError):
        return None
    return [(each, found[each]) for each in sorted(found)]


def _tables_read(definition: str, view: TablePath) -> Iterator[TablePath]:
    from sqlglot.optimizer.normalize_identifiers import normalize_identifiers  # the optimizer is slow to import
    from sqlglot.optimizer.scope import traverse_scope

    query = sqlglot.parse_one(definition, read="snowflake").expression
    if not isinstance(query, exp.Query) or _UNSTEADY.search(definition):
        raise _UnsteadyError
    # A function that sqlglot doesn't know may be the user's own, and read anything.
    if query.find(exp.Anonymous, exp.Parameter, exp.HistoricalData):
        raise _UnsteadyError
    query = normalize_identifiers(query, dialect="snowflake")
    sources = (source for scope in traverse_scope(query) for _, source in scope.selected_sources.values())
    for table in (source for source in sources if isinstance(source, exp.Table)):
        if not isinstance(table.this, exp.Identifier):  # such as a stage
            raise _UnsteadyError
        yield _path(table, view)


def _path(table: exp.Table, view: TablePath) -> TablePath:
    """A name that leaves out its schema or its database means the view's own."""
    parts = tuple(part.name if part.args.get("quoted") else part.name.upper() for part in table.parts)
    if view and table.catalog and not table.db:  # DB..T
        return parts[0], "PUBLIC", parts[-1]
    return (*view[: max(0, 3 - len(parts))], *parts)
