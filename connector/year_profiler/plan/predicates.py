"""From a parsed predicate to the SQL of one engine, with the table's own columns in place of their names.

Numbers are worked out as floats, so that nothing overflows and 1 / 2 is a half on every engine. A division by zero
gives NULL. Fractions compare as equal if they differ only by what floats can't hold. A date or a time that is
compared with a column takes the column's type, and is in UTC unless it names an offset.
"""

from collections.abc import Mapping
from datetime import datetime, time, timezone

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.dialect import Dialect
from year_profiler.engines.sql import Node, call
from year_profiler.names import require_name
from year_profiler.records.source import DATES, NUMBERS, Column
from year_profiler.settings.predicates import ARITHMETIC, name_of, parse_predicate

_COMPARISONS = (exp.EQ, exp.NEQ, exp.LT, exp.LTE, exp.GT, exp.GTE)
_DUST, _DUST_OF_SHORT_FLOATS = 1e-12, 1e-6
_SHORT_FLOATS = ("float", "real")


class Predicates:
    def __init__(self, dialect: Dialect, columns: Mapping[str, Column]) -> None:
        self._dialect, self._columns = dialect, columns

    def condition(self, text: str) -> Node:
        return self._as_condition(parse_predicate(text))

    def _column(self, node: exp.Column) -> Column:
        name = name_of(node)
        return self._columns[
            name if name in self._columns else require_name(name, self._columns, entry="expect", noun="column")
        ]

    def _as_condition(self, node: Node) -> Node:
        """Some engines take no bare flag for a condition, and some hold a flag as a number."""
        if not isinstance(node, exp.Column):
            return self._bound(node)
        is_number = self._column(node).kind in NUMBERS
        return sql.op(self._bound(node), exp.NEQ, 0) if is_number else sql.equal(self._bound(node), True)

    def _bound(self, node: Node, *, as_float: bool = False) -> Node:
        if isinstance(node, exp.Column):
            column = self._column(node)
            value = self._dialect.finite(self._dialect.value(column), column)
            return self._dialect.to_double(value) if as_float and column.kind in NUMBERS else value
        if isinstance(node, exp.Is) and isinstance(node.this, exp.Column) and isinstance(node.expression, exp.Null):
            return self._dialect.is_missing(self._dialect.stored(column := self._column(node.this)), column)
        if isinstance(node, exp.Is) and isinstance(node.expression, exp.Boolean):  # not every engine has IS TRUE
            holds = self._as_condition(node.this.unnest())
            return sql.equal(sql.when(holds if node.expression.this else sql.negate(holds), 1, 0), 1)
        if isinstance(node, _COMPARISONS) and (compared := self._of_dates(node) or self._of_fractions(node)):
            return exp.Paren(this=compared)
        if isinstance(node, exp.Div):
            left, right = (self._bound(each, as_float=True) for each in (node.this, node.expression))
            return sql.op(self._dialect.to_double(left), exp.Div, call("NULLIF", right, 0))

        is_test = isinstance(node, (*_COMPARISONS, exp.Between, exp.In))
        tested = [self._column(each) for each in node.iter_expressions() if is_test and isinstance(each, exp.Column)]

        def part(each: object) -> object:
            if tested and isinstance(each, Node) and (moment := _as_moment(each, tested[0])):
                return moment
            if isinstance(each, list):
                return list(map(part, each))
            if isinstance(each, Node) and isinstance(node, exp.Connector | exp.Not):
                return self._as_condition(each)
            return (
                self._bound(each, as_float=as_float or isinstance(node, ARITHMETIC)) if isinstance(each, Node) else each
            )

        return type(node)(**{name: part(each) for name, each in node.args.items()})

    def _of_dates(self, node: exp.Binary) -> Node | None:
        """A date and a timestamp compare by their days."""
        sides = [self._column(each) for each in (node.this, node.expression) if isinstance(each, exp.Column)]
        if len(sides) < 2 or not all(each.kind in DATES for each in sides):
            return None
        left, right = ((self._dialect.value(each), each) for each in sides)
        return _as_ordered(node, self._dialect.precedes(left, right), self._dialect.precedes(right, left))

    def _of_fractions(self, node: exp.Binary) -> Node | None:
        columns = {name_of(each): self._column(each) for each in node.find_all(exp.Column)}
        is_whole = all(each.kind == "integer" for each in columns.values()) and not node.find(exp.Div)
        is_whole = is_whole and all(each.is_int for each in node.find_all(exp.Literal))
        if is_whole or not node.find(*ARITHMETIC) or any(each.kind not in NUMBERS for each in columns.values()):
            return None
        left, right = (self._bound(each, as_float=True) for each in (node.this, node.expression))
        terms = (self._bound(exp.column(sql.name(name)), as_float=True) for name in columns)
        size = sql.folded([call("ABS", left), *(sql.coalesce(call("ABS", each), 0) for each in terms)], exp.Add)
        is_short = any(each.data_type.lower() in _SHORT_FLOATS for each in columns.values())
        dust = sql.op(size, exp.Mul, _DUST_OF_SHORT_FLOATS if is_short else _DUST)
        is_less, is_more = (sql.op(sql.op(a, exp.Sub, b), exp.GT, dust) for a, b in ((right, left), (left, right)))
        return _as_ordered(node, is_less, is_more)


def _as_moment(constant: Node, column: Column) -> Node | None:
    """Few engines compare a text with a date, and each has its own idea of a TIMESTAMP."""
    text = constant.this if isinstance(constant, exp.Cast) else constant
    if not text.is_string or column.kind not in DATES | {"time"}:
        return None
    try:
        if column.kind == "time":
            return sql.cast(time.fromisoformat(text.name).isoformat(), "TIME")
        moment = datetime.fromisoformat(text.name)
    except ValueError:  # it is left to the engine
        return None
    if column.kind == "zoned":
        return sql.cast(moment.replace(tzinfo=moment.tzinfo or timezone.utc).isoformat(" "), "TIMESTAMPTZ")
    if column.kind == "date" and moment.time() == time():
        return sql.literal(moment.date())
    return sql.cast(moment.replace(tzinfo=None).isoformat(" "), "TIMESTAMPNTZ")


def _as_ordered(comparison: Node, is_less: Node, is_more: Node) -> Node:
    if isinstance(comparison, exp.LT | exp.GT):
        return is_less if isinstance(comparison, exp.LT) else is_more
    if isinstance(comparison, exp.LTE | exp.GTE):
        return sql.negate(is_more if isinstance(comparison, exp.LTE) else is_less)
    differs = sql.any_of(is_less, is_more)
    return differs if isinstance(comparison, exp.NEQ) else sql.negate(differs)
