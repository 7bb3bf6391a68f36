"""Row timestamps, on a table that `pretend_kind` calls stamped. Any other refuses the column.

A row's is the time of the last change before which it wasn't there.
"""

import history
import tables
from script import refuse
from sqlglot import exp

COLUMN = "METADATA$ROW_LAST_COMMIT_TIME"


def stamped_tables(statement, cursor):
    """Give each table that the statement wants them of, with its key."""
    if not any(each.name.upper() == COLUMN for each in statement.find_all(exp.Column)):
        return []
    place = (cursor._conn.database, cursor._conn.schema)
    named = [(each, tables.key_of(each, *place)) for each in statement.find_all(exp.Table)]
    if not (stamped := [(table, key) for table, key in named if tables.fact(*key, "stamped")]):
        refuse(904, f"SQL compilation error: invalid identifier '{COLUMN}'", "42000")
    return stamped


def add(stamped):
    for table, key in stamped:
        cases = "".join(
            f"if(hash(r) not in (select hash(p) from {history.SCHEMA}.{copy} p), {int(until)}, "
            for until, copy in reversed(history.pasts[key])
        )
        moment = f"{cases}{int(history.created[key])}{')' * len(history.pasts[key])}"
        rows = f'select r.*, make_timestamp({moment} * 1000) as "{COLUMN}" from {table.sql("duckdb")} r'
        table.replace(exp.Subquery(this=exp.Var(this=rows)))
