"""The predicates that `expect` takes: comparisons of a row's own columns, and nothing that could read or do more."""

from functools import lru_cache

import sqlglot
from sqlglot import exp

MOST_CHARACTERS = 2000
_MOST_DEPTH = 60

_TESTS = (exp.EQ, exp.NEQ, exp.LT, exp.LTE, exp.GT, exp.GTE, exp.Is, exp.In, exp.Between, exp.Like)
_LOGIC = (exp.And, exp.Or, exp.Not, exp.Paren)
ARITHMETIC = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Neg, exp.Abs)
_FUNCTIONS = (exp.Coalesce, exp.Length, exp.Lower, exp.Upper, exp.Trim, exp.Case, exp.If)
_LEAVES = (exp.Column, exp.Identifier, exp.Literal, exp.Boolean, exp.Null)
_ALLOWED = frozenset((*_TESTS, *_LOGIC, *ARITHMETIC, *_FUNCTIONS, *_LEAVES))
_REMEDY = (
    "Use columns, constants, + - * /, comparisons, AND, OR, NOT, IN, BETWEEN, LIKE, IS NULL, CASE, ABS, COALESCE, "
    "LENGTH, LOWER, UPPER and TRIM"
)


@lru_cache(maxsize=1024)
def parse_predicate(text: str) -> exp.Expression:
    """Give its tree, which must not be changed. Raises ValueError with a clause that says what is wrong."""
    if len(text) > MOST_CHARACTERS:
        raise ValueError(f"should have at most {MOST_CHARACTERS:,} characters")
    try:
        trees = [each for each in sqlglot.Dialect().parse(text) if each]
    except (sqlglot.errors.SqlglotError, RecursionError):
        trees = []
    if len(trees) != 1:
        raise ValueError("should be one condition on a row, such as 'net + tax = total'")
    for node in trees[0].walk():
        node.comments = None
        if not _is_allowed(node) or node.depth > _MOST_DEPTH:
            raise ValueError(f"holds {node.sql()[:60]!r}, which a rule can't. {_REMEDY}")
    if not _is_condition(trees[0]) or not columns_in(trees[0]):
        raise ValueError("should compare some column, as 'net + tax = total' does")
    return trees[0]


def columns_in(tree: exp.Expression) -> list[str]:
    """In the order in which they are written."""
    return list(dict.fromkeys(map(name_of, tree.find_all(exp.Column, bfs=False))))


def name_of(column: exp.Column) -> str:
    """A nested field may be written with its dots outside quotes."""
    return ".".join(part.name for part in column.parts)


def quoted(name: str) -> str:
    """A column's name as a predicate writes it."""
    return exp.to_identifier(name, quoted=True).sql()


def _is_allowed(node: exp.Expression) -> bool:
    if isinstance(node, exp.Cast):
        return node.this.is_string and node.to.is_type("date", "timestamp")
    if isinstance(node, exp.In):
        return bool(node.expressions)
    return type(node) in _ALLOWED or (isinstance(node, exp.DataType) and isinstance(node.parent, exp.Cast))


def _is_condition(node: exp.Expression) -> bool:
    if isinstance(node, _LOGIC):
        return all(map(_is_condition, node.iter_expressions()))
    return isinstance(node, (*_TESTS, exp.Column))
