"""The SQL of a check: one number for each row, which the scans, the challenge and a finding's query all use.

A check across rows looks each row up in a grouped subquery. That is a LEFT JOIN, which every engine runs by a hash
or an index, and which adds no row since the subquery has each key once.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.dialect import Dialect
from year_profiler.engines.documents import parent_of
from year_profiler.engines.sql import Node, call
from year_profiler.plan.plan import Plan, Target
from year_profiler.plan.predicates import Predicates
from year_profiler.plan.year_column import YearColumn
from year_profiler.records.base import digest
from year_profiler.records.expectations import Check
from year_profiler.records.source import Column

_JOIN = "lookup"
_KEY, _AMOUNT, _OWN = map(sql.column, ("k", "amount", "own"))
_MOST_DIGITS = 80
_DUST = 1e-9
"""Of the sizes that were added up: what a sum of floats may be off by."""


@dataclass(frozen=True)
class CheckWriter:
    dialect: Dialect
    columns: Mapping[str, Column]
    rows: Node
    """What stands after FROM for the table's own rows."""
    dating: YearColumn

    @classmethod
    def of(cls, plan: Plan) -> "CheckWriter":
        rows = sql.select([exp.Star()], plan.relation, where=plan.filters) if plan.filters else plan.relation
        return cls(plan.dialect, plan.columns, rows, plan.year_column)

    def target(self, check: Check, other: Node | None = None) -> Target:
        is_sized = check.kind in ("balance", "total")
        column = Column(name=check.key, data_type="integer", kind="float" if is_sized else "integer")
        return Target(column, frozenset(), outcome=self.outcome(check, other))

    def outcome(self, check: Check, other: Node | None = None) -> Node:
        """As `Target.outcome`. `other` reads the parent. A SELECT that uses it must pass through `joined`."""
        if check.kind == "type":
            return self._of_type(self.columns[check.columns[0]])
        if check.kind in ("references", "total"):
            assert check.other is not None
            other = other or exp.Var(this=check.other.rows_sql)  # rendered from a tree before it was stored
            if check.kind == "total":
                return self._of_total(check, other)
            return self.orphans(check.name, check.columns, other, check.other.columns)
        if check.kind == "balance":
            return self._of_balance(check)
        holds = Predicates(self.dialect, self.columns).condition(check.holds)
        return (
            self._of_current(check, holds)
            if check.kind == "one_current"
            else sql.case([(holds, 0), (sql.negate(holds), 1)])
        )

    def orphans(self, name: str, columns: Sequence[str], parent: Node, theirs: Sequence[Column]) -> Node:
        """A key with a null or a blank in it refers to nothing."""
        pairs = [(self.columns[own], other) for own, other in zip(columns, theirs, strict=True)]
        keys, targets = ([self._key(*pair[::way]) for pair in pairs] for way in (1, -1))
        is_filled = (self._is_filled(own) for own, _ in pairs)
        # Some engines don't see that an expression among the outputs is the one that they group by.
        named = {f"{_KEY.name}{place}": each for place, each in enumerate(targets)}
        rows = sql.select(named, parent)
        (found,) = _looked_up(name, keys, rows, list(map(sql.column, named)), {"parent": sql.count_rows()})
        return sql.when(sql.all_of(*is_filled), sql.when(sql.is_null(found), 1, 0))

    def _key(self, column: Column, other: Column) -> Node:
        # Some engines prepare a binary value or a UUID only for counting.
        value = self.dialect.stored(column) if column.kind == "other" else self.dialect.value(column)
        if "text" not in (column.kind, other.kind):
            return value
        if column.kind == "integer":  # portable SQL leaves `to_text` to the driver
            return self.dialect.joinable(self.dialect.code_text(value, column, _MOST_DIGITS))
        return self.dialect.joinable(value if column.kind == "text" else self.dialect.to_text(value, column))

    def _is_filled(self, column: Column) -> Node:
        value = self.dialect.finite(self.dialect.value(column), column)
        is_there = sql.not_null(value)
        return sql.all_of(is_there, sql.negate(self.dialect.is_blank(value))) if column.kind == "text" else is_there

    def _number(self, column: Column) -> Node:
        return sql.coalesce(self.dialect.to_double(self.dialect.finite(self.dialect.value(column), column)), 0)

    def _of_type(self, field: Column) -> Node:
        assert self.dialect.documents is not None and field.field is not None
        is_there = self.dialect.documents.is_present(parent_of(field), field.field.keys)
        return sql.case([(sql.not_null(self.dialect.stored(field)), 0), (is_there, 1)])

    def _of_balance(self, check: Check) -> Node:
        """Its columns are the amount, or the debit and the credit, and then the group's key."""
        *amounts, group = (self.columns[name] for name in check.columns)
        amount, key = sql.folded(list(map(self._number, amounts)), exp.Sub), self._key(group, group)
        parts = sql.select({_KEY.name: key, _AMOUNT.name: amount, _OWN.name: sql.literal(1)}, self.rows)
        return sql.when(self._is_filled(group), _gap(check, key, parts))

    def _of_total(self, check: Check, source: Node) -> Node:
        """The table's column less its source's rows, or their sum, must add up to zero for each day or month."""
        assert check.other is not None and check.other.year_column is not None
        theirs = YearColumn(check.other.year_column, "", self.dialect, check.other.time_zone)
        key, their_key = (step_of(each, by_month=check.by_month) for each in (self.dating, theirs))
        own = self._number(self.columns[check.columns[0]])
        taken = sql.op(0, exp.Sub, self._number(check.other.columns[0]) if check.other.columns else 1)
        sides = (
            sql.select({_KEY.name: step, _AMOUNT.name: amount, _OWN.name: sql.literal(is_own)}, rows)
            for step, amount, is_own, rows in ((key, own, 1, self.rows), (their_key, taken, 0, source))
        )
        return sql.when(sql.not_null(key), _gap(check, key, exp.union(*sides, distinct=False, copy=False)))

    def _of_current(self, check: Check, is_current: Node) -> Node:
        """The oldest of a key's current rows was right until the next came, so it is the others that date the break."""
        group = self.columns[check.columns[0]]
        key, step = self._key(group, group), sql.coalesce(self.dating.day() or self.dating.year(), 0)
        current = sql.select({_KEY.name: key, "step": step}, self.rows, where=[is_current])
        ends = {end: call(end.upper(), sql.column("step")) for end in ("min", "max")}
        first, last = _looked_up(check.name, [key], current, [_KEY], ends, sql.op(sql.count_rows(), exp.GT, 1))
        is_extra = sql.any_of(sql.op(step, exp.GT, first), sql.equal(first, last))
        return sql.when(sql.all_of(is_current, self._is_filled(group)), sql.when(is_extra, 1, 0))


def step_of(dating: YearColumn, *, by_month: bool) -> Node:
    """A row's day as YYYYMMDD, or its month as YYYYMM."""
    day = sql.literal(dating.day())
    return call("FLOOR", sql.op(dating.dialect.to_double(day), exp.Div, 100)) if by_month else day


def _gap(check: Check, key: Node, parts: Node) -> Node:
    """Each of the table's rows in a group bears an equal part of the group's gap."""
    gap, rows = call("ABS", call("SUM", _AMOUNT)), call("SUM", _OWN)
    dust = sql.op(call("SUM", call("ABS", _AMOUNT)), exp.Mul, _DUST)
    is_off = sql.op(gap, exp.GT, sql.op(dust, exp.Add, sql.op(rows, exp.Mul, check.tolerance)))
    each = {"gap": sql.op(sql.cast(gap, "DOUBLE"), exp.Div, call("NULLIF", rows, 0))}
    return sql.coalesce(*_looked_up(check.name, [key], parts, [_KEY], each, is_off), 0)


def _looked_up(
    name: str,
    keys: Sequence[Node],
    rows: Node,
    theirs: Sequence[Node],
    values: dict[str, Node],
    having: Node | None = None,
) -> list[Node]:
    """Give the `values` of the group of `rows` in which `theirs` equal `keys`. They are NULL if there is none."""
    mark = digest(name)[:6]
    outputs = {f"key{place}_{mark}": each for place, each in enumerate(theirs)}
    on = sql.all_of(*(sql.equal(own, sql.column(alias)) for own, alias in zip(keys, outputs, strict=True)))
    outputs |= {f"{alias}_{mark}": value for alias, value in values.items()}
    groups = sql.select(outputs, rows, group=sql.group_by(*theirs), having=having)
    source = exp.Subquery(this=groups, alias=exp.TableAlias(this=sql.name(f"lookup_{mark}")))
    lookup = _Lookup(exp.Join(this=source, side="LEFT", on=on))
    found = [sql.column(f"{alias}_{mark}") for alias in values]
    for each in found:
        each.meta[_JOIN] = lookup
    return found


@dataclass(frozen=True)
class _Lookup:
    join: exp.Join

    def __deepcopy__(self, _: object) -> "_Lookup":
        return self  # sqlglot copies a node's notes with the node


def joined(query: exp.Select) -> exp.Select:
    """Add the joins that the checks among its outputs and conditions need."""
    parts = (*query.expressions, *filter(None, [query.args.get("where")]))
    lookups = (column.meta.get(_JOIN) for part in parts for column in part.find_all(exp.Column))
    query.set("joins", list({each.join.alias_or_name: each.join for each in lookups if each}.values()))
    return query
