"""Snowflake SQL that fakesnow doesn't know, rewritten just before fakesnow's own transforms."""

import constants
import cortex
import documents
import duckdb
import history
import keys
import lineage
import samples
import stamps
import tables
import views
from fakesnow.cursor import FakeSnowflakeCursor
from fakesnow.variables import Variables
from script import refuse
from sqlglot import exp, parse_one

REGION = "AWS_US_WEST_2"
DML = (exp.Insert, exp.Update, exp.Delete, exp.Merge, exp.TruncateTable, exp.Copy, exp.Create)
MACROS = """
    create macro _fs_global.main.standin_counted(x) as
        case when (case when typeof(x) = 'JSON' then x::text <> 'null' else x is not null end) then 1 end;
    create macro _fs_global.main.standin_hashable(x) as case when typeof(x) like 'GEOMETRY%'
        then error('Invalid argument types for function HASH: (GEOMETRY)') else x::text end;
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
            cursor.written = (key, isinstance(statement, DML), isinstance(statement, exp.Create | exp.Alter))
            if isinstance(statement, DML):
                history.before_change(cursor._duck_conn, key, replaces=isinstance(statement, exp.Create))
            if isinstance(statement, exp.Create) and statement.kind == "VIEW":
                tables.definitions[key] = statement.sql("snowflake")
        if isinstance(statement, exp.Show) and (answer := shown(statement, cursor)):
            return answer
        stamped = stamps.stamped_tables(statement, cursor)
        history.rewrite(statement, cursor)
        stamps.add(stamped)
        samples.rewrite(statement, cursor)
        keep_sums_of_hashes_exact(statement)
        for node in reversed(list(statement.find_all(exp.Func, exp.TableFromRows))):
            if (replacement := rewrite(node, cursor)) is not None:
                node.replace(replacement)
        return transform(cursor, statement, params)

    def taught_execute(cursor, command, *args, **kwargs):
        cursor.written = None
        try:
            execute(cursor, constants.as_casts(command), *args, **kwargs)
        except duckdb.OutOfRangeException as error:
            refuse(100046, f"Number out of representable range: {error}", "22003")
        except duckdb.Error as error:
            refuse(100038, str(error), "22018")
        if cursor.written:
            key, data, ddl = cursor.written
            tables.record_change(cursor._duck_conn, key, data=data, ddl=ddl)
        return cursor

    FakeSnowflakeCursor._transform, FakeSnowflakeCursor.execute = taught_transform, taught_execute
    Variables.inline_variables = lambda _, sql: sql  # It takes `$word` in a string for a variable.


def shown(statement, cursor):
    """None for a SHOW that fakesnow answers itself."""
    if statement.name in ("VIEWS", "SCHEMAS"):
        return views.show(cursor._duck_conn, statement, cursor._conn.database, cursor._conn.schema)
    return keys.show(statement) if statement.name == "IMPORTED KEYS" else None


def keep_sums_of_hashes_exact(statement):
    """fakesnow sums everything as floats, unless it is cast."""

    def is_hash(node):
        return isinstance(node.unnest(), exp.Anonymous) and node.unnest().name.upper() == "HASH"

    names = {alias.alias for alias in statement.find_all(exp.Alias) if is_hash(alias.this)}
    for total in list(statement.find_all(exp.Sum)):
        if is_hash(total.this) or (isinstance(total.this, exp.Column) and total.this.name in names):
            total.set("this", exp.cast(total.this, "BIGINT"))


def macro(name, *arguments):
    call = exp.Anonymous(this=name, expressions=list(arguments))
    return exp.Dot.build([exp.to_identifier("_fs_global"), exp.to_identifier("main"), call])


def duck_hash(arguments):
    if isinstance(arguments[0], exp.Star):
        return exp.Anonymous(this="hash", expressions=[exp.var("*COLUMNS(*)")])
    # As text, since DuckDB gives a wide decimal's 0 and -1 one hash.
    return exp.Anonymous(this="hash", expressions=[macro("standin_hashable", argument) for argument in arguments])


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
    if (answer := from_metadata(name, arguments, cursor)) is not None:
        return exp.cast(exp.convert(answer), "BIGINT" if isinstance(answer, int) else "TEXT")
    if name == "UNIFORM" and isinstance(node.args.get("gen"), exp.Rand) and node.this.is_type("DOUBLE"):
        # fakesnow scales RANDOM once for each SELECT around it, which overflows.
        return node.this + exp.paren(node.expression - node.this) * exp.Anonymous(this="random")
    return plain_function(node, name, arguments)


def plain_function(node, name, arguments):
    """A function of its arguments alone, in DuckDB's words. None for one that needs no rewriting."""
    if name == "COUNT" and isinstance(node.this, exp.Column):  # It leaves out JSON nulls too.
        return exp.Count(this=macro("standin_counted", node.this))
    if name == "IS_NULL_VALUE":
        return exp.paren(exp.cast(arguments[0], "TEXT").eq(exp.Literal.string("null")))
    if name == "ST_ASEWKB":
        return exp.Anonymous(this="st_aswkb", expressions=arguments)
    if name == "HASH":
        return macro("standin_signed", duck_hash(arguments))
    if name == "HASH_AGG":
        return macro("standin_hash_agg", duck_hash(arguments))
    if name == "HLL":
        return exp.ApproxDistinct(this=arguments[0])
    if name == "APPROX_QUANTILE":  # as sqlglot names APPROX_PERCENTILE, which gives a double whatever it takes
        return exp.Anonymous(this="approx_quantile", expressions=[exp.cast(arguments[0], "DOUBLE"), *arguments[1:]])
    return documents.rewrite(node, name, arguments)


def from_metadata(name, arguments, cursor):
    """What a function gives that reads no table. None for any other."""
    duck, place = cursor._duck_conn, (cursor._conn.database, cursor._conn.schema)
    if name in ("SYSTEM$LAST_CHANGE_COMMIT_TIME", "GET_DDL"):
        key = tables.key_of(exp.to_table(arguments[-1].name, dialect="snowflake"), *place)
        return tables.definition(duck, key) if name == "GET_DDL" else tables.change_token(duck, key)
    if name == "SYSTEM$EXPLAIN_PLAN_JSON":
        stamps.stamped_tables(query := parse_one(arguments[0].name, read="snowflake"), cursor)
        history.rewrite(query, cursor)
        return tables.explain(duck, arguments[0].name, place)
    return {
        "CURRENT_REGION": REGION,
        "CURRENT_ROLE": getattr(cursor._conn, "standin_role", None),
        "CURRENT_SECONDARY_ROLES": '{"roles":"","value":""}',
    }.get(name)
