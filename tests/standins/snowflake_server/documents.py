"""Snowflake's functions on a VARIANT, which is DuckDB's JSON here.

DuckDB's structs, lists and maps stand for the structured types. The listing gives only their base type, and these
functions refuse them until they are cast.
"""

from fakesnow import info_schema
from sqlglot import exp

MACROS = """
    create macro _fs_global.main.standin_variant(x) as
        case when typeof(x) = 'JSON' then x::json else error('Invalid argument types for function: ' || typeof(x)) end;
    create macro _fs_global.main.standin_typeof(v) as
        case json_type(v) when 'NULL' then 'NULL_VALUE' when 'BIGINT' then 'INTEGER' when 'UBIGINT' then 'INTEGER'
        when 'DOUBLE' then if(contains(lower(v::text), 'e'), 'DOUBLE', 'DECIMAL') else json_type(v) end;
    create macro _fs_global.main.standin_get(v, key) as
        json_extract(v, '/' || replace(replace(key, '~', '~0'), '/', '~1'));
    create macro _fs_global.main.standin_to_json(v) as json(v)::text;
    create macro _fs_global.main.standin_try_parse_json(x) as if(json_valid(x), x, null)::json;
    create macro _fs_global.main.standin_as_array(v) as if(json_type(v) = 'ARRAY', v, null);
    create macro _fs_global.main.standin_as_boolean(v) as if(json_type(v) = 'BOOLEAN', v::text = 'true', null);
    create macro _fs_global.main.standin_as_integer(v) as
        if(json_type(v) like '%BIGINT', try_cast(v::text as bigint), null);
    create macro _fs_global.main.standin_as_double(v) as
        if(json_type(v) in ('BIGINT', 'UBIGINT', 'DOUBLE'), try_cast(v::text as double), null);
    create macro _fs_global.main.standin_text(v) as json_extract_string(v, '$');
"""
BASE_TYPES = """
    when columns.data_type like '%[]' then 'ARRAY' when columns.data_type like 'STRUCT%' then 'OBJECT'
    when columns.data_type like 'MAP%' then 'MAP'"""
OF_A_VARIANT = ("TYPEOF", "AS_ARRAY", "AS_BOOLEAN", "AS_INTEGER", "AS_DOUBLE")


def install(duck):
    duck.execute(MACROS)
    listing = info_schema.SQL_CREATE_GLOBAL_INFORMATION_SCHEMA_COLUMNS_VIEW
    listing = listing.replace("create view if not exists", "create or replace view")
    duck.execute(listing.replace("else columns.data_type end", f"{BASE_TYPES} else columns.data_type end"))


def macro(name, *arguments):
    call = exp.Anonymous(this=f"standin_{name.lower()}", expressions=list(arguments))
    return exp.Dot.build([exp.to_identifier("_fs_global"), exp.to_identifier("main"), call])


def variant(value):
    return macro("variant", value) if isinstance(value, exp.Column) else value


def rewrite(node, name, arguments):
    """None for any other function."""
    if name in OF_A_VARIANT:
        return macro(name, variant(arguments[0]))
    if isinstance(node, exp.GetExtract) and node.expression.is_string:
        return macro("get", variant(node.this), node.expression)
    if isinstance(node, exp.JSONFormat) and isinstance(node.this, exp.Column | exp.Cast):
        return macro("to_json", variant(node.this))
    if isinstance(node, exp.ParseJSON) and node.args.get("safe"):
        return macro("try_parse_json", node.this)
    if isinstance(node, exp.Cast) and isinstance(node.this, exp.Dot) and node.this.name == "standin_get":
        return exp.cast(macro("text", node.this), node.to)  # a text loses its quotes
    if isinstance(node, exp.RegexpReplace) and node.expression.is_string:
        # fakesnow takes the escapes out of a pattern once more, after the parser has.
        node.expression.set("this", node.expression.name.replace("\\", "\\\\"))
    return None
