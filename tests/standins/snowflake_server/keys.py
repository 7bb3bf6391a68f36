"""SHOW IMPORTED KEYS, with a row for each column of a declared key. fakesnow's lists primary keys instead."""

from script import script
from sqlglot import exp, parse_one

NAMES = [f"{side}_{part}_name" for side in ("pk", "fk") for part in ("database", "schema", "table", "column")]


def show(statement):
    scope = [part.name for part in statement.args["scope"].parts]
    rows = [
        (*key["parent"], theirs, *key["table"], own, place, f"SYS_CONSTRAINT_{number}")
        for number, key in enumerate(script["keys"])
        if key["table"][: len(scope)] == scope
        for place, (own, theirs) in enumerate(key["columns"].items(), 1)
    ]
    # No order of the rows is promised.
    values = exp.values([(*[""] * 8, 0, ""), *reversed(rows)], "shown", [*NAMES, "key_sequence", "fk_name"])
    return parse_one(f"select * from {values.sql('duckdb')} where key_sequence > 0", read="duckdb")
