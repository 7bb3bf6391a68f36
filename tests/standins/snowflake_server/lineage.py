"""GET_LINEAGE over scripted edges, and the log of the schema-change metric."""

import tables
from fakesnow.server import shared_fs
from script import refuse, script
from sqlglot import exp, parse_one

SIDE = ("OBJECT_DATABASE", "OBJECT_SCHEMA", "OBJECT_NAME", "OBJECT_DOMAIN", "OBJECT_VERSION", "COLUMN_NAME", "STATUS")
COLUMNS = [f"{end}_{name}" for end in ("SOURCE", "TARGET") for name in SIDE] + ["DISTANCE", "PROCESS"]


def install(_duck):
    shared_fs.connect("SNOWFLAKE", "LOCAL").cursor().execute("""
        create table DATA_QUALITY_MONITORING_LOGS (
            scheduled_time timestamp_tz, change_commit_time timestamp_tz, measurement_time timestamp_tz,
            table_id number, table_name varchar, table_schema varchar, table_database varchar,
            metric_id number, metric_name varchar, metric_schema varchar, metric_database varchar,
            reference_id varchar, run_id varchar, signal_type varchar, value variant)
    """)


def rewrite(duck, arguments):
    """The rows of GET_LINEAGE, as a query of constants."""
    name, domain, direction, *rest = [argument.name for argument in arguments]
    distance = int(rest[0]) if rest else 5
    if direction.upper() != "DOWNSTREAM" or distance > 5:
        refuse(1044, "The stand-in's GET_LINEAGE goes DOWNSTREAM, to a distance of at most 5.", "42P13")
    parts = parse_one(name, read="snowflake").parts
    start = tuple(part.name if part.quoted else part.name.upper() for part in parts)
    if len(start) != {"TABLE": 3, "COLUMN": 4}.get(domain.upper()) or not exists(duck, start):
        refuse(2003, f"{domain.title()} '{name}' does not exist or not authorized.", "42S02")
    rows = [(*side(source), *side(target), level, None) for source, target, level in walk(duck, start, distance)]
    selects = [select(row) for row in rows] or [select([None] * len(COLUMNS)).where("false")]
    return exp.union(*selects, distinct=False) if len(selects) > 1 else selects[0]


def exists(duck, node):
    columns = tables.columns_of(duck, node[:3])
    return node[3] in columns if len(node) == 4 else bool(columns)


def walk(duck, start, distance):
    """Snowflake forgets the edges of a column that is gone."""
    edges = [(tuple(source), tuple(target)) for source, target in script["edges"]]
    seen, frontier = {start}, {start}
    for level in range(1, distance + 1):
        found = [edge for edge in edges if edge[0] in frontier and (level > 1 or exists(duck, edge[0]))]
        yield from ((source, target, level) for source, target in found)
        frontier = {target for _, target in found} - seen
        seen |= frontier


def side(node):
    column = node[3] if len(node) == 4 else None
    return (*node[:3], "TABLE", None, column, "ACTIVE")


def select(row):
    types = ["BIGINT" if name == "DISTANCE" else "TEXT" for name in COLUMNS]
    cells = zip(row, types, COLUMNS, strict=True)
    return exp.select(*(exp.cast(exp.convert(value), to).as_(name) for value, to, name in cells))
