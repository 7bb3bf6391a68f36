"""What Oracle, SQL Server, Redshift, Trino and Athena refuse in a statement, since none of them runs here.

The rules come from their manuals and their error messages. Each system takes only the functions that are listed for
it, so a new function in our SQL has to be looked up before it is added.
"""

import re

import sqlglot
from sqlglot import exp

_KEYWORDS = "AND AS BETWEEN BY CASE ELSE FROM IN JOIN NOT ON OR OVER SELECT THEN WHEN WHERE HAVING DISTINCT ALL"
_EVERYWHERE = f"""{_KEYWORDS} ABS CAST COALESCE COS COUNT DECIMAL FLOOR LOWER LTRIM MAX MIN NTILE NULLIF REPLACE
    ROW_NUMBER RTRIM SIGN SIN SUM UPPER VARCHAR"""
_TRINO = "AT_TIMEZONE EXTRACT LENGTH LN RAND STDDEV_SAMP SUBSTR SUBSTRING TRIM"
_FUNCTIONS = {
    "oracle": "EXTRACT LENGTH LN MOD NUMBER STDDEV_SAMP SUBSTR SYS_CONTEXT TO_CHAR TRIM VALUE VARCHAR2",
    "tsql": "CHECKSUM COUNT_BIG DATEPART LEN LOG NEWID NUMERIC NVARCHAR RAND SCHEMA_NAME STDEV SUBSTRING",
    "redshift": "EXTRACT LENGTH LN RANDOM STDDEV_SAMP SUBSTRING TRIM",  # SUBSTR runs on the leader node alone
    "trino": _TRINO,
    "athena": _TRINO,
}
_GROUP_BY_NUMBER = r"GROUP BY \d"
_WORDS = {
    "oracle": {
        r"CAST\('' AS (DATE|TIMESTAMP)": "ORA-01861: the text doesn't match NLS_DATE_FORMAT",
        r"EXTRACT\(HOUR FROM (?!CAST\(.*? AS TIMESTAMP\))": "ORA-30076: a DATE has no hour to extract",
        r"AS N?CLOB": "ORA-00932: a CLOB can't be cast to, or grouped by",
        _GROUP_BY_NUMBER: "ORA-00979: a number in GROUP BY is a constant",
        r"\bLIMIT\b|%|\b(TRUE|FALSE)\b": "ORA-00933: it isn't Oracle's syntax before version 23",
    },
    "tsql": {
        _GROUP_BY_NUMBER: "Msg 164: each GROUP BY expression must hold a column",
        r"\b(LIMIT|TRUE|FALSE|NULLS (FIRST|LAST)|DOUBLE)\b|\|\|": "Msg 102: incorrect syntax",
        r"\bCOUNT\(": "Msg 8115: COUNT overflows in a table of over 2**31 rows",
    },
    "redshift": {r"\bGROUPING SETS\b|\bCOLLATE\b": "It isn't supported in this form."},
    "trino": {r"CAST\('' AS TIME(STAMP)?\b": "A cast with no precision rounds to milliseconds."},
}
_WORDS["athena"] = _WORDS["trino"]
_LARGE_OBJECTS = {"oracle": ("CLOB", "NCLOB", "BLOB"), "tsql": ("TEXT", "NTEXT", "IMAGE")}
_NARROW_SUMS = {"tsql": ("INTEGER", "BIGINT"), "redshift": ("BIGINT",), "trino": ("BIGINT",), "athena": ("BIGINT",)}
_MOST_NESTED_CASES = 10


def refusals(text, system, types):
    """Why `system` would refuse a statement. `types` has the name of each column's type, by its name in lower case."""
    bare = re.sub(r"""'(?:[^']|'')*'|"[^"]*"|\[[^]]*]|/\*.*?\*/""", lambda m: "''" if m[0][0] == "'" else "x", text)
    known = f"{_EVERYWHERE} {_FUNCTIONS[system]}".split()
    found = [f"{name} is no function." for name in re.findall(r"(\w+) ?\(", bare) if name not in known]
    found += [why for pattern, why in _WORDS[system].items() if re.search(pattern, bare)]
    tree = sqlglot.parse_one(text, read=system)
    return list(dict.fromkeys([*found, *_of_shape(tree, system), *_of_types(tree, system, types)]))


def _of_shape(tree, system):
    for node in tree.walk():
        if system == "oracle" and isinstance(node, exp.Select) and node.find(exp.From) is None:
            yield "ORA-00923: a SELECT needs a FROM."
        if system == "tsql" and isinstance(node, exp.Literal) and not node.name.isascii():
            yield "A text with no N before it loses the letters that the code page lacks."
        if system == "tsql" and isinstance(node, exp.Case) and _nesting(node) > _MOST_NESTED_CASES:
            yield "Msg 125: CASE may only be nested to level 10."
        if system == "tsql" and isinstance(node, exp.Group | exp.Window) and _has_constant_key(node):
            yield "Msg 164, 5309: a constant can't group rows, or order them in a window."
        if system in ("tsql", "oracle") and isinstance(node, exp.Predicate) and _is_used_as_value(node):
            yield "A condition is no value."


def _has_constant_key(node):
    keys = node.expressions if isinstance(node, exp.Group) else (node.args.get("order") or node).expressions
    return any(not key.find(exp.Column) and not key.is_int for key in keys)  # a number has its own rule


def _is_used_as_value(condition):
    while isinstance(condition.parent, exp.Paren | exp.Not | exp.Connector):
        condition = condition.parent
    is_tested = isinstance(condition.parent, exp.If) and condition.arg_key == "this"
    return not (is_tested or isinstance(condition.parent, exp.Where | exp.Having | exp.Join))


def _nesting(case):
    return 0 if case is None else 1 + _nesting(case.find_ancestor(exp.Case))


def _of_types(tree, system, types):
    aliases = {each.alias: each.this for each in tree.find_all(exp.Alias) if each.alias != each.this.name}

    def type_of(node):
        node = node.unnest()
        if isinstance(node, exp.Column):
            return type_of(aliases[node.name]) if node.name in aliases else types.get(node.name.lower())
        return None

    for total in tree.find_all(exp.Sum):
        if type_of(total.this) in _NARROW_SUMS.get(system, ()):
            yield "A sum of integers has their type, and overflows it."
    for column in tree.find_all(exp.Column):
        is_cast = isinstance(column.parent, exp.Cast)
        output = column.parent if isinstance(column.parent, exp.Alias) else column
        is_passed_on = isinstance(output.parent, exp.Select) and not output.parent.args.get("distinct")
        is_allowed = isinstance(column.parent, exp.Is) or is_passed_on or (is_cast and system == "tsql")
        if type_of(column) in _LARGE_OBJECTS.get(system, ()) and not is_allowed:
            yield "A large object can't be counted, compared or grouped."
        is_against_text = isinstance(column.parent, exp.Binary) and column.parent.expression.is_string
        if system not in ("redshift", "tsql") and type_of(column) in ("DATE", "TIMESTAMP") and is_against_text:
            yield "A text isn't read as an ISO date."
        is_made_text = is_cast and column.parent.is_type("VARCHAR", "TEXT")
        if system == "redshift" and type_of(column) == "BOOLEAN" and is_made_text:
            yield "A boolean can't be cast to text."
