"""Less work for the same answers.

fakesnow parses a query three times: for its kind, to run it, and to describe its answer. Here it does so once. It also
walks a query's whole tree for each of its rewrites, even for those of other kinds of statement.
"""

import re

from fakesnow import server
from fakesnow.cursor import FakeSnowflakeCursor
from sqlglot import exp

QUERY = re.compile(r"(SELECT|WITH)\s")
NOT_FOR_QUERIES = re.compile(r"(show|create|alter|drop|extract|list|put)_\w+|set_schema|update_variables|tag")


def install(_duck):
    parse, describe = server.parse_one, FakeSnowflakeCursor._describe_last_sql
    transform = exp.Expression.transform

    def transformed(tree, rewrite, *arguments, **options):
        if isinstance(tree, exp.Query) and getattr(rewrite, "__module__", "").startswith("fakesnow"):
            names = rewrite.__code__.co_names if rewrite.__name__ == "<lambda>" else [rewrite.__name__]
            if any(map(NOT_FOR_QUERIES.fullmatch, names)):
                return tree
        return transform(tree, rewrite, *arguments, **options)

    def described(cursor):
        if not QUERY.match(cursor._last_sql):
            return describe(cursor)
        with cursor._conn.cursor() as other:
            other._execute(exp.Describe(this=exp.Var(this=cursor._last_sql)), cursor._last_params)
            return other.fetchall()

    server.parse_one = lambda text: exp.Select() if QUERY.match(text) else parse(text)
    FakeSnowflakeCursor._describe_last_sql = described
    exp.Expression.transform = transformed
