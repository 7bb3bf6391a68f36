"""Sizes, times, plans and change tokens of tables and views, which fakesnow lacks or leaves at zero."""

import json
import math
import re
import time
from string import Template

import sqlglot
from fakesnow import info_schema
from script import refuse, script
from sqlglot import exp
from sqlglot.optimizer.scope import traverse_scope

BYTES_PER_CELL = 8
BLOCK_BYTES = 16 * 2**20
facts, definitions = {}, {}


def install(duck):
    duck.create_function("standin_fact", fact, ["VARCHAR"] * 4, "BIGINT", null_handling="special", side_effects=True)
    head, body = info_schema.SQL_CREATE_INFORMATION_SCHEMA_TABLES_VIEW.template.split(" AS\n", 1)
    key = "TABLE_CATALOG, TABLE_SCHEMA, TABLE_NAME"
    info_schema.SQL_CREATE_INFORMATION_SCHEMA_TABLES_VIEW = Template(f"""{head} AS
        select * replace (
            standin_fact({key}, 'rows') as "ROW_COUNT",
            standin_fact({key}, 'bytes') as "BYTES",
            to_timestamp(coalesce(standin_fact({key}, 'altered'), 0) / 1e9) as "LAST_ALTERED",
            to_timestamp(coalesce(standin_fact({key}, 'ddl'), 0) / 1e9) as "LAST_DDL",
            if(standin_fact({key}, 'external') = 1, 'EXTERNAL TABLE', "TABLE_TYPE") as "TABLE_TYPE",
            if(standin_fact({key}, 'iceberg') = 1, 'YES', 'NO') as "IS_ICEBERG",
            if(standin_fact({key}, 'hybrid') = 1, 'YES', 'NO') as "IS_HYBRID")
        from (
            {body}
            union all by name
            select database_name as "TABLE_CATALOG", schema_name as "TABLE_SCHEMA", view_name as "TABLE_NAME",
                'VIEW' as "TABLE_TYPE"
            from duckdb_views where database_name = '${{catalog}}' and schema_name != '_fs_information_schema')
    """)


def fact(database, schema, table, name):
    key = (database, schema, table)
    pretended = [size for size in script["sizes"] if tuple(size["table"]) == key and name in size]
    return pretended[-1][name] if pretended else facts.get(key, {}).get(name)


def columns_of(duck, key):
    sql = "select column_name from duckdb_columns where (database_name, schema_name, table_name) = (?, ?, ?)"
    return [name for (name,) in duck.execute(sql, key).fetchall()]


def record_change(duck, key, *, data, ddl):
    """Only a change of data moves the token: whether DDL does on Snowflake is unknown."""
    columns, now = columns_of(duck, key), time.time_ns()
    if not columns:
        return
    if view_sql(duck, key):
        facts[key] = {"altered": now, "ddl": now}
        return
    name = exp.table_(key[2], key[1], key[0], quoted=True).sql("duckdb")
    (rows,) = duck.execute(f"select count(*) from {name}").fetchone()
    known = facts.setdefault(key, {"token": now, "ddl": now})
    known |= {"rows": rows, "bytes": rows * len(columns) * BYTES_PER_CELL, "altered": now}
    known |= ({"token": now} if data else {}) | ({"ddl": now} if ddl else {})


def view_sql(duck, key):
    sql = "select sql from duckdb_views where (database_name, schema_name, view_name) = (?, ?, ?)"
    return next((text for (text,) in duck.execute(sql, key).fetchall()), None)


def require(duck, key):
    if not columns_of(duck, key):
        refuse(2003, f"Object '{'.'.join(key)}' does not exist or not authorized.", "42S02")


def definition(duck, key):
    """GET_DDL, for a view."""
    require(duck, key)
    if fact(*key, "secure"):
        refuse(2003, f"Object '{'.'.join(key)}' does not exist, or operation cannot be performed.", "02000")
    return definitions[key] + ";"


def beneath(duck, key, *, into_secure=True):
    """The tables that a view reads in the end, or the table itself."""
    require(duck, key)
    if not (sql := view_sql(duck, key)) or (fact(*key, "secure") and not into_secure):
        return [key]
    query = sqlglot.parse_one(sql, read="duckdb").expression
    sources = (source for scope in traverse_scope(query) for _, source in scope.selected_sources.values())
    named = [key_of(each, *key[:2]) for each in sources if isinstance(each, exp.Table) and each.name]
    return [table for each in named for table in beneath(duck, each, into_secure=into_secure)]


def change_token(duck, key):
    """Whether a hybrid table's moves is unknown, so here it doesn't."""
    tokens = (1 if fact(*table, "hybrid") else facts.get(table, {}).get("token", 0) for table in beneath(duck, key))
    return max(tokens, default=0)


def explain(duck, query, place):
    """SYSTEM$EXPLAIN_PLAN_JSON, which prunes nothing here. A secure view hides what it reads."""
    operations = [{"operation": "Result"}]
    for table in sqlglot.parse_one(query, read="snowflake").find_all(exp.Table):
        for key in beneath(duck, key_of(table, *place), into_secure=False):
            name = ".".join(
                exp.to_identifier(part, quoted=not re.fullmatch("[A-Z_][A-Z0-9_]*", part)).sql() for part in key
            )
            blocks = math.ceil((fact(*key, "bytes") or 0) / BLOCK_BYTES)
            read = {"partitionsAssigned": blocks, "partitionsTotal": blocks, "bytesAssigned": fact(*key, "bytes")}
            scan = {"operation": "SecureView"} if view_sql(duck, key) else {"operation": "TableScan", **read}
            operations.append({"objects": [name], **scan})
    totals = ("partitionsTotal", "partitionsAssigned", "bytesAssigned")
    stats = {name: sum(operation.get(name, 0) for operation in operations) for name in totals}
    return json.dumps({"GlobalStats": stats, "Operations": [operations]})


def key_of(table, database, schema):
    parts = [part.name if part.quoted else part.name.upper() for part in table.parts]
    return tuple([database, schema][: 3 - len(parts)] + parts)
