"""Sizes, times and change tokens of tables, which fakesnow leaves at zero."""

import time
from string import Template

import sqlglot
from fakesnow import info_schema
from script import refuse, script
from sqlglot import exp

BYTES_PER_CELL = 8
facts = {}


def install(duck):
    duck.create_function("standin_fact", fact, ["VARCHAR"] * 4, "BIGINT", null_handling="special", side_effects=True)
    head, body = info_schema.SQL_CREATE_INFORMATION_SCHEMA_TABLES_VIEW.template.split(" AS\n", 1)
    key = "TABLE_CATALOG, TABLE_SCHEMA, TABLE_NAME"
    info_schema.SQL_CREATE_INFORMATION_SCHEMA_TABLES_VIEW = Template(f"""{head} AS
        select * replace (
            standin_fact({key}, 'rows') as "ROW_COUNT",
            standin_fact({key}, 'bytes') as "BYTES",
            to_timestamp(coalesce(standin_fact({key}, 'altered'), 0) / 1e9) as "LAST_ALTERED",
            to_timestamp(coalesce(standin_fact({key}, 'ddl'), 0) / 1e9) as "LAST_DDL")
        from ({body})
        union all by name
        select database_name as "TABLE_CATALOG", schema_name as "TABLE_SCHEMA", view_name as "TABLE_NAME",
            'VIEW' as "TABLE_TYPE", 'NO' as "IS_ICEBERG"
        from duckdb_views where database_name = '${{catalog}}' and schema_name != '_fs_information_schema'
    """)


def fact(database, schema, table, name):
    key = (database, schema, table)
    pretended = [size for size in script["sizes"] if tuple(size["table"]) == key and name in size]
    return pretended[-1][name] if pretended else facts.get(key, {}).get(name)


def columns_of(duck, key):
    sql = "select column_name from duckdb_columns where (database_name, schema_name, table_name) = (?, ?, ?)"
    return [name for (name,) in duck.execute(sql, key).fetchall()]


def record_change(duck, key, *, data):
    """Only a change of data moves the token: whether DDL does on Snowflake is unknown."""
    columns = columns_of(duck, key)
    if not columns or view_sql(duck, key):
        return
    name = exp.table_(key[2], key[1], key[0], quoted=True).sql("duckdb")
    (rows,) = duck.execute(f"select count(*) from {name}").fetchone()
    now = time.time_ns()
    known = facts.setdefault(key, {"token": now, "ddl": now})
    known |= {"rows": rows, "bytes": rows * len(columns) * BYTES_PER_CELL, "altered": now}
    known["token" if data else "ddl"] = now


def view_sql(duck, key):
    sql = "select sql from duckdb_views where (database_name, schema_name, view_name) = (?, ?, ?)"
    return next((text for (text,) in duck.execute(sql, key).fetchall()), None)


def change_token(duck, key):
    if not columns_of(duck, key):
        refuse(2003, f"Object '{'.'.join(key)}' does not exist or not authorized.", "42S02")
    if sql := view_sql(duck, key):
        beneath = sqlglot.parse_one(sql, read="duckdb").expression.find_all(exp.Table)
        return max((change_token(duck, key_of(table, *key[:2])) for table in beneath), default=0)
    return facts.get(key, {}).get("token", 0)


def key_of(table, database, schema):
    parts = [part.name if part.quoted else part.name.upper() for part in table.parts]
    return tuple([database, schema][: 3 - len(parts)] + parts)
