"""Short constructors for sqlglot trees. Names and values enter SQL only through `name` and `literal`.

They share nodes where sqlglot's own builders copy them, which keeps a statement of thousands of outputs cheap.
"""

from collections.abc import Iterable, Sequence
from datetime import date
from functools import cache

from sqlglot import exp

from year_profiler.records.base import Value

Node = exp.Expression
Operand = Node | Value | date | None
ALIAS = "_profiled"
"""No likely name of a column, since on BigQuery an alias hides the column of its name."""
_READS = "reads"
_OF_COLUMNS = ("expressions", "where", "group", "having")


def name(text: str) -> exp.Identifier:
    return exp.Identifier(this=text, quoted=True)


def column(text: str) -> Node:
    return exp.Column(this=name(text))


def table(path: Sequence[str]) -> exp.Table:
    return exp.Table(**dict(zip(("this", "db", "catalog"), map(name, reversed(path)), strict=False)))


def literal(value: Operand) -> Node:
    if isinstance(value, Node):
        return value
    if isinstance(value, date):
        return cast(value.isoformat(), "DATE")
    if isinstance(value, bool):
        return exp.Boolean(this=value)
    return exp.Null() if value is None else exp.Literal(this=str(value), is_string=isinstance(value, str))


def call(function: str, *arguments: Operand) -> Node:
    """A function exactly as named: sqlglot doesn't translate it, so its version can't change the SQL."""
    return exp.Anonymous(this=function, expressions=[literal(argument) for argument in arguments])


def cast(value: Operand, data_type: str) -> Node:
    return exp.Cast(this=literal(value), to=exp.DataType(this=exp.DataType.Type[data_type]))


def op(left: Operand, operator: type[exp.Binary], right: Operand) -> Node:
    return operator(this=_enclosed(left), expression=_enclosed(right))


def equal(left: Operand, right: Operand) -> Node:
    return op(left, exp.EQ, right)


def between(value: Node, low: Operand, high: Operand) -> Node:
    return exp.Between(this=_enclosed(value), low=literal(low), high=literal(high))


def one_of(value: Node, options: Iterable[Operand]) -> Node:
    return exp.In(this=_enclosed(value), expressions=[literal(option) for option in options])


def is_null(value: Node) -> Node:
    return op(value, exp.Is, None)


def negate(condition: Node) -> Node:
    return exp.Not(this=exp.Paren(this=condition))


def not_null(value: Node) -> Node:
    return negate(is_null(value))


def all_of(*conditions: Node) -> Node:
    return exp.and_(*conditions, copy=False)


def any_of(*conditions: Node) -> Node:
    return exp.or_(*conditions, copy=False)


def case(branches: Iterable[tuple[Node, Operand]], otherwise: Operand = None) -> Node:
    ifs = [exp.If(this=condition, true=literal(value)) for condition, value in branches]
    return exp.Case(ifs=ifs, default=None if otherwise is None else literal(otherwise))


def when(condition: Node, value: Operand, otherwise: Operand = None) -> Node:
    return case([(condition, value)], otherwise)


def coalesce(*values: Operand) -> Node:
    return literal(values[0]) if len(values) == 1 else call("COALESCE", *values)


def substring(text: Node, start: int, length: int) -> Node:
    return exp.Substring(this=text, start=literal(start), length=literal(length))


def count_rows() -> Node:
    return call("COUNT", exp.Star())


def count_if(condition: Node) -> Node:
    # COUNT_IF isn't everywhere, and may give NULL for no match.
    return call("COUNT", when(condition, 1))


def count_distinct(value: Node) -> Node:
    return call("COUNT", exp.Distinct(expressions=[value]))


def over(function: Node, partition: Sequence[Node], order: Sequence[Node] = ()) -> Node:
    return exp.Window(
        this=function, partition_by=list(partition), order=exp.Order(expressions=list(order)) if order else None
    )


def grouping_sets(sets: Iterable[Sequence[Node]]) -> exp.Group:
    return exp.Group(grouping_sets=[exp.GroupingSets(expressions=[exp.Tuple(expressions=list(keys)) for keys in sets])])


def group_by(*keys: Node) -> exp.Group:
    return exp.Group(expressions=list(keys))


def select(
    outputs: dict[str, Node] | Sequence[Node],
    source: Node | None = None,
    *,
    where: Sequence[Node] = (),
    group: exp.Group | None = None,
    having: Node | None = None,
) -> exp.Select:
    """A SELECT of `outputs`, under their keys as names if they have any. `source` is a table or another SELECT."""
    if isinstance(outputs, dict):
        outputs = [named(value, alias) for alias, value in outputs.items()]
    query = exp.Select(
        expressions=list(outputs),
        where=exp.Where(this=all_of(*where)) if where else None,
        group=group,
        having=exp.Having(this=having) if having else None,
    )
    return query if source is None else query.from_(source_of(source), copy=False)


def reading(query: exp.Select, columns: int, rows: float | None) -> exp.Select:
    """Note what a SELECT reads of its table, for the meter. With None, it is all rows of the one in hand."""
    query.meta[_READS] = columns, rows
    return query


def readings(statement: Node) -> list[tuple[int, float | None]]:
    """All such notes in a statement. Its outputs, which are most of it, aren't searched."""
    parts = statement.walk(prune=lambda node: node.arg_key in _OF_COLUMNS and isinstance(node.parent, exp.Select))
    return [part.meta[_READS] for part in parts if isinstance(part, exp.Select) and _READS in part.meta]


def template(text: str, dialect: str, **values: Operand) -> Node:
    """A constant statement of ours, with each :name in it replaced by a literal."""
    return exp.replace_placeholders(_parsed(text, dialect), **{key: literal(value) for key, value in values.items()})


def folded(values: Sequence[Node], operator: type[exp.Binary]) -> Node:
    """All values joined by an associative operator, in a tree shallow enough for a thousand."""
    if len(values) == 1:
        return values[0]
    half = len(values) // 2
    return op(folded(values[:half], operator), operator, folded(values[half:], operator))


def named(value: Node, alias: str) -> Node:
    is_named_so = isinstance(value, exp.Column) and value.name == alias
    return value if is_named_so else exp.Alias(this=value, alias=name(alias))


def source_of(rows: Node) -> Node:
    """`rows` in a form that may stand after FROM."""
    is_bare_query = isinstance(rows, exp.Query) and not (isinstance(rows, exp.Subquery) and rows.alias)
    return exp.Subquery(this=rows, alias=exp.TableAlias(this=name(ALIAS))) if is_bare_query else rows


@cache
def _parsed(text: str, dialect: str) -> Node:
    return exp.maybe_parse(text, dialect=dialect)


def _enclosed(value: Operand) -> Node:
    node = literal(value)
    return exp.Paren(this=node) if isinstance(node, exp.Binary | exp.Predicate | exp.Not) else node
