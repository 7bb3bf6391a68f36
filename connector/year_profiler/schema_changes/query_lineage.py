"""Which columns of which tables each output of one query is made from.

Privacy rests on it, so an output that can't be followed exactly gets all that it may hold. Names are casefolded.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from sqlglot import exp
from sqlglot.optimizer.scope import Scope, traverse_scope

from year_profiler.records.source import TablePath


class Origin(NamedTuple):
    table: TablePath
    column: str
    is_guess: bool = False
    """If so, it is this column if the table has one, and otherwise any of the table's."""


Origins = frozenset[Origin]
UNTRACED = Origin((), "")
"""Stands for the sources of SQL that is hidden or can't be parsed."""
_WHOLE_ROW = (exp.Star, exp.Columns, exp.PositionalColumn, exp.Parameter)


@dataclass(frozen=True)
class Relation:
    """What the columns of a table, a view or a subquery are made from."""

    outputs: tuple[tuple[str, Origins], ...] = ()
    """In order. One that the engine names has an empty name."""
    passed: frozenset[tuple[TablePath, bool]] = frozenset()
    """The tables whose columns all come through, each with whether they may have got other names on the way."""
    loose: Origins = frozenset()
    """What may be in any of its columns."""
    is_ordered: bool = True
    """Whether `outputs` has all its columns, so that their places are known."""

    @classmethod
    def of_table(cls, table: TablePath) -> "Relation":
        return cls(passed=frozenset({(table, False)}), is_ordered=False)

    @classmethod
    def untraced(cls, view: TablePath) -> "Relation":
        return replace(cls.of_table(view), loose=frozenset({UNTRACED}))

    def origins(self, name: str) -> Origins:
        names = {name, re.sub(r"[_:]\d+$", "", name)}  # an engine numbers a name that is repeated
        own = [origins for each, origins in self.outputs if each == name]
        own = own or [origins for each, origins in self.outputs if each in (*names, "")]
        passed = (Origin(table, each, is_guess and each == name) for table, is_guess in self.passed for each in names)
        return self.loose.union(*own, passed)

    @property
    def everything(self) -> Origins:
        any_column = (Origin(table, "", is_guess=True) for table, _ in self.passed)
        return self.loose.union(*(origins for _, origins in self.outputs), any_column)

    def known_as(self, view: TablePath) -> "Relation":
        """With the view's own columns among the origins, since they may be tagged or listed too."""
        outputs = tuple((name, origins | {Origin(view, name)}) for name, origins in self.outputs)
        return replace(self, outputs=outputs, passed=self.passed | ({(view, False)} if self.passed else set()))

    def renamed(self, names: Sequence[str]) -> "Relation":
        """Under the names that a view or an alias declares, or that the first side of a union has."""
        names = [name.casefold() for name in names]
        if not names:
            return self
        if not self.is_ordered:
            return self._out_of_place(names)
        declared = tuple((name, origins) for name, (_, origins) in zip(names, self.outputs, strict=False))
        return replace(self, outputs=declared + self.outputs[len(declared) :])

    def _out_of_place(self, kept_names: Sequence[str]) -> "Relation":
        """After SELECT * places aren't known. A name that stays is taken to stay with its column."""
        lost = (origins for name, origins in self.outputs if not name or name not in kept_names)
        return Relation(self.outputs, frozenset((t, True) for t, _ in self.passed), self.loose.union(*lost), False)

    def united(self, other: "Relation", *, by_name: bool) -> "Relation":
        names = [name for name, _ in self.outputs]
        if by_name or not (self.is_ordered and other.is_ordered):
            return _side_by_side([self, other if by_name else other._out_of_place(names)], is_ordered=False)
        pairs = zip(self.outputs, other.outputs, strict=False)
        return Relation(tuple((name, a | b) for (name, a), (_, b) in pairs), loose=self.loose | other.loose)


def _side_by_side(parts: Sequence[Relation], *, is_ordered: bool = True) -> Relation:
    return Relation(
        tuple(output for part in parts for output in part.outputs),
        frozenset().union(*(part.passed for part in parts)),
        frozenset().union(*(part.loose for part in parts)),
        is_ordered and all(part.is_ordered for part in parts),
    )


def read_query(query: exp.Query, relation_of: Callable[[exp.Table], Relation]) -> tuple[Relation, Origins]:
    """Give what the outputs are made from, and all the columns that the query names anywhere."""
    reader = _Reader(relation_of)
    for scope in traverse_scope(query):
        reader.read(scope)
    return reader.relation(query), frozenset().union(*reader.named.values())


class _Reader:
    """Reads the scopes of a query, the innermost first."""

    def __init__(self, relation_of: Callable[[exp.Table], Relation]) -> None:
        self._relation_of = relation_of
        self._done: dict[int, Relation] = {}
        self.named: dict[int, Origins] = {}
        """For each node that names a column."""

    def relation(self, query: exp.Expression) -> Relation:
        return self._done.get(id(_unwrapped(query))) or Relation(loose=frozenset({UNTRACED}), is_ordered=False)

    def read(self, scope: Scope) -> None:
        query, sources = scope.expression, dict[str, Relation]()
        for alias, (node, source) in scope.selected_sources.items():
            sources[alias.casefold()] = self._source(node, source, sources)
        # A function that gives rows may read any other source, so it is read again once all are known.
        for alias, (node, source) in scope.selected_sources.items():
            others = {name: each for name, each in sources.items() if name != alias.casefold()}
            sources[alias.casefold()] = self._source(node, source, others)
        own = list(query.walk(prune=lambda node: node is not query and isinstance(node, exp.Select)))
        self._note((*scope.columns, *own), sources)
        for key in (key for join in own if isinstance(join, exp.Join) for key in join.args.get("using") or ()):
            self.named[id(key)] = _origins([key.name.casefold()], sources)
        if isinstance(query, exp.SetOperation):
            by_name = bool(query.args.get("by_name"))
            self._done[id(query)] = self.relation(query.left).united(self.relation(query.right), by_name=by_name)
        elif isinstance(query, exp.Select):
            self._done[id(query)] = self._selected(query, sources)

    def _source(self, node: exp.Expression, source: Scope | exp.Table, others: Mapping[str, Relation]) -> Relation:
        holder = node.parent if isinstance(node.parent, exp.Subquery) and not isinstance(node, exp.Table) else node
        if isinstance(source, Scope) and not source.is_udtf:
            # A recursive query's own name stands for its first side, which is read by then.
            is_recursion = id(_unwrapped(source.expression)) not in self._done
            first = next(source.expression.find_all(exp.Select), source.expression)
            relation = self.relation(first if is_recursion else source.expression).renamed(source.outer_columns)
            relation = relation.renamed(node.alias_column_names if isinstance(node, exp.Table) else ())
        elif isinstance(source, exp.Table) and isinstance(source.this, exp.Identifier):
            relation = self._relation_of(source).renamed(node.alias_column_names)
        else:  # a function that gives rows, such as UNNEST or one that reads a file
            self._note(node.walk(), others)
            made_of, names = self._made_of(node, others), node.alias_column_names
            is_row_of_inputs = bool(made_of) or not isinstance(source, exp.Table)
            listed = Relation(tuple((name.casefold(), made_of) for name in names or [""]), is_ordered=bool(names))
            relation = listed if is_row_of_inputs else Relation.of_table(("",))
        turned = (each.name for pivot in holder.args.get("pivots") or () for each in pivot.find_all(exp.Identifier))
        if moved := frozenset().union(*(relation.origins(name.casefold()) for name in turned)):
            return replace(relation, loose=relation.loose | moved, is_ordered=False)
        return relation

    def _note(self, nodes: Iterable[exp.Expression], sources: Mapping[str, Relation]) -> None:
        """A subquery's column may be one of the query around it, so it is noted for both."""
        for column in (node for node in nodes if isinstance(node, exp.Column) and not node.is_star):
            found = _origins([part.name.casefold() for part in column.parts], sources)
            self.named[id(column)] = self.named.get(id(column), frozenset()) | found

    def _selected(self, query: exp.Select, sources: Mapping[str, Relation]) -> Relation:
        parts: list[Relation] = []
        aliases: dict[str, Origins] = {}
        for output in query.selects:
            star = output.this if isinstance(output, exp.Column) else output
            if isinstance(star, exp.Star):
                qualifier = output.text("table").casefold()
                # What is no table's alias is a column whose fields are spread.
                spread = Relation((("", _origins([qualifier], sources)),), is_ordered=False)
                chosen = [each for alias, each in sources.items() if qualifier in ("", alias)] or [spread]
                changed = [*(star.args.get("replace") or ()), *(star.args.get("rename") or ())]
                chosen += [Relation(((each.alias.casefold(), self._made_of(each, sources)),)) for each in changed]
                is_whole = not any(star.args.values()) and not query.args.get("joins")
                parts.append(_side_by_side(chosen, is_ordered=is_whole))
                continue
            earlier = (aliases.get(each.name.casefold(), ()) for each in output.find_all(exp.Column) if not each.table)
            made_of = self._made_of(output, sources).union(*earlier)
            is_many = output.find(exp.Columns) is not None
            name = output.alias_or_name.casefold() if isinstance(output, exp.Alias | exp.Column) and not is_many else ""
            aliases[name] = made_of
            parts.append(Relation(((name, made_of),), is_ordered=not is_many))
        return _side_by_side(parts)

    def _made_of(self, value: exp.Expression, sources: Mapping[str, Relation]) -> Origins:
        """A count, or a test of whether rows exist, gives no value away."""
        found: set[Origin] = set()
        for node in value.walk(prune=lambda node: isinstance(node, exp.Count | exp.Exists)):
            found.update(self.named.get(id(node), ()))
            if isinstance(node, exp.Select):
                found.update(self.relation(node).everything)
            elif isinstance(node, _WHOLE_ROW):
                found.update(*(source.everything for source in sources.values()))
        return frozenset(found)


def _unwrapped(query: exp.Expression) -> exp.Expression:
    return _unwrapped(query.this) if isinstance(query, exp.Subquery) else query


def _origins(parts: Sequence[str], sources: Mapping[str, Relation]) -> Origins:
    """Of a dotted name, which may start with a table's alias and end in the fields of a column."""
    for place, part in reversed(list(enumerate(parts[:-1]))):
        if part in sources:
            return sources[part].origins(parts[place + 1])
    whole_row = sources[parts[0]].everything if parts[0] in sources else frozenset()
    return whole_row.union(*(source.origins(parts[0]) for source in sources.values()))
