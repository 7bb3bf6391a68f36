"""fakesnow parses a query three times: for its kind, to run it, and to describe its answer. Here it does so once."""

import re

from fakesnow import server
from fakesnow.cursor import FakeSnowflakeCursor
from sqlglot import exp

QUERY = re.compile(r"(SELECT|WITH)\s")


def install(_duck):
    parse, describe = server.parse_one, FakeSnowflakeCursor._describe_last_sql

    def described(cursor):
        if not QUERY.match(cursor._last_sql):
            return describe(cursor)
        with cursor._conn.cursor() as other:
            other._execute(exp.Describe(this=exp.Var(this=cursor._last_sql)), cursor._last_params)
            return other.fetchall()

    server.parse_one = lambda text: exp.Select() if QUERY.match(text) else parse(text)
    FakeSnowflakeCursor._describe_last_sql = described
