"""Snowflake SQL that fakesnow doesn't know, rewritten just before fakesnow's own transforms."""

import cortex
import duckdb
import lineage
import tables
from fakesnow.cursor import FakeSnowflakeCursor
from fakesnow.variables import Variables
from script import refuse
from sqlglot import exp

REGION = "AWS_US_WEST_2"
DML = (exp.Insert, exp.Update, exp.Delete, exp.Merge, exp.TruncateTable, exp.Copy, exp.Create)
MACROS = """
    create macro _fs_global.main.standin_top_k(x, k) as to_json(coalesce(list_transform(
        list_sort(list_transform(map_entries(histogram(x)), e -> {n: -e.value::bigint, v: e.key}))[:k],
        e -> [to_json(e.v), to_json(-e.n)]), []));
    create macro _fs_global.main.standin_signed(h) as (h::hugeint - 9223372036854775808)::bigint;
    create macro _fs_global.main.standin_hash_agg(h) as
        (coalesce(sum(h::hugeint), 0) % 9223372036854775807)::bigint;
"""


def install(duck):
    duck.execute(MACROS)
    transform, execute = FakeSnowflakeCursor._transform, FakeSnowflakeCursor.execute

    def taught_transform(cursor, statement, params):
        if isinstance(statement, (*DML, exp.Alter)) and (table := statement.find(exp.Table)) and table.name:
            key = tables.key_of(table, cursor._conn.database, cursor._conn.schema)
            cursor.written = (key, isinstance(statement, DML))
        for node in reversed(list(statement.find_all(exp.Func, exp.TableFromRows))):
            if (replacement := rewrite(node, cursor)) is not None:
                node.replace(replacement)
        return transform(cursor, statement, params)

    def taught_execute(cursor, *args, **kwargs):
        cursor.written = None
        try:
            execute(cursor, *args, **kwargs)
        except duckdb.OutOfRangeException as error:
            refuse(100046, f"Number out of representable range: {error}", "22003")
        except duckdb.Error as error:
            refuse(100038, str(error), "22018")
        if cursor.written:
            tables.record_change(cursor._duck_conn, cursor.written[0], data=cursor.written[1])
        return cursor

    FakeSnowflakeCursor._transform, FakeSnowflakeCursor.execute = taught_transform, taught_execute
    Variables.inline_variables = lambda _, sql: sql  # It takes `$word` in a string for a variable.


def macro(name, *arguments):
    call = exp.Anonymous(this=name, expressions=list(arguments))
    return exp.Dot.build([exp.to_identifier("_fs_global"), exp.to_identifier("main"), call])


def duck_hash(arguments):
    if isinstance(arguments[0], exp.Star):
        return exp.Anonymous(this="hash", expressions=[exp.var("*COLUMNS(*)")])
    # As text, since DuckDB gives a wide decimal's 0 and -1 one hash.
    return exp.Anonymous(this="hash", expressions=[exp.cast(argument, "TEXT") for argument in arguments])


def rewrite(node, cursor):
    if isinstance(node, exp.TableFromRows):
        call = node.find(exp.Anonymous)
        if call and call.name.upper() == "GET_LINEAGE":
            return lineage.rewrite(cursor._duck_conn, call.expressions).subquery(node.alias or "lineage")
        return None
    anonymous = isinstance(node, exp.Anonymous)
    name = node.name.upper() if anonymous else node.sql_name()
    arguments = node.expressions if anonymous else list(node.iter_expressions())
    if name == "AI_COMPLETE":
        return cortex.rewrite(arguments)
    if name in ("COMPLETE", "TRY_COMPLETE"):
        refuse(399270, "New accounts are blocked from using legacy SNOWFLAKE.CORTEX functions")
    if name == "CURRENT_REGION":
        return exp.Literal.string(REGION)
    if name == "SYSTEM$LAST_CHANGE_COMMIT_TIME":
        table = exp.to_table(arguments[0].name, dialect="snowflake")
        key = tables.key_of(table, cursor._conn.database, cursor._conn.schema)
        return exp.cast(exp.Literal.number(tables.change_token(cursor._duck_conn, key)), "BIGINT")
    if name == "HASH":
        return macro("standin_signed", duck_hash(arguments))
    if name == "HASH_AGG":
        return macro("standin_hash_agg", duck_hash(arguments))
    if name == "HLL":
        return exp.ApproxDistinct(this=arguments[0])
    if name == "APPROX_TOP_K":
        return macro("standin_top_k", arguments[0], arguments[1] if len(arguments) > 1 else exp.Literal.number(1))
    return None
