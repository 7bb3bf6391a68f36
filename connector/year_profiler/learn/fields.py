"""Finding the frequent fields of nested values, from the skeletons of a sample.

A skeleton is a value's JSON with its texts and digits taken out in the warehouse, so only keys and types arrive. Keys
that are data, such as users' ids, are told by their look and by how they come and go, and go no further than here.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.dialect import Dialect
from year_profiler.engines.sql import Node
from year_profiler.learn.sample import Ask, sample_of
from year_profiler.measure.challenge import SLOT, VALUE, slotted
from year_profiler.measure.personal_values import personal_text
from year_profiler.plan.plan import Plan
from year_profiler.records.expectations import Check, expectation_name
from year_profiler.records.profile import LEAST_HOLDERS
from year_profiler.records.source import Column, FieldType

MOST_DEPTH = 5
_LONGEST = 100_000
"""A longer value isn't looked into."""
_FREQUENT = 0.005
_FEW_KEYS, _MANY_KEYS = 8, 200
_NAME = re.compile(r"[$@_]{0,2}[^\W\d_][\w -]{0,62}")
_ID = re.compile(r"\d{3}|\d.*\d.*\d|(?i:^(?=.*\d)[0-9a-f-]{8,}$)")
_EMPTIED = re.compile(r'("(?:[^"\\]|\\.)*")|(?<=[:,\[])\s*([-+.eE]*|undefined)\s*(?=[,}\]])')
_TYPES: dict[type, FieldType] = {bool: "boolean", int: "integer", float: "number", str: "text", list: "length"}
_NOUNS = {"integer": "a whole number", "number": "a number", "text": "a text", "boolean": "true or false"}


@dataclass
class _Node:
    """One path, over all values of the sample."""

    types: Counter[type] = field(default_factory=Counter)
    inner: dict[str, "_Node"] = field(default_factory=lambda: defaultdict(_Node))

    def add(self, value: object, rows: int, depth: int = 0) -> None:
        if value is not None:
            self.types[type(value)] += rows
        for key, each in value.items() if isinstance(value, dict) and depth < MOST_DEPTH else ():
            self.inner[key].add(each, rows, depth + 1)

    @property
    def rows(self) -> int:
        return self.types.total()

    @property
    def usual_type(self) -> type:
        numbers = Counter({float: self.types[int] + self.types[float]} if self.types[float] else {})
        return max((self.types | numbers).items(), key=lambda pair: (pair[1], pair[0] is float))[0]


def looks_nested(text: Node) -> Node:
    return sql.one_of(sql.substring(sql.call("LTRIM", text), 1, 1), ["{", "["])


def statement(plan: Plan, columns: Sequence[Column]) -> Node:
    skeletons = [_skeleton(plan.dialect, each) for each in columns]
    rows = slotted(skeletons, lambda outputs: sql.select(outputs, sample_of(plan, columns)), [])
    group = sql.group_by(SLOT, VALUE)
    return sql.select([SLOT, VALUE, sql.count_rows()], rows, where=[sql.not_null(VALUE)], group=group)


def _skeleton(dialect: Dialect, column: Column) -> Node:
    assert dialect.documents is not None
    text = dialect.value(column) if column.kind == "text" else dialect.documents.text(column)
    is_read = sql.all_of(looks_nested(text), sql.op(dialect.length(text), exp.LTE, _LONGEST))
    string = rf'[^"\\]*(\\.[^"\\]*){dialect.documents.any_number}'
    # Keys stay whole, and of other texts only their quotes.
    emptied = dialect.replace_all(text, rf'("{string}"\s*:)|("){string}(")|[0-9]+', dialect.documents.first_groups)
    return sql.case([(is_read, emptied), (sql.op(dialect.length(text), exp.GT, 0), "")])


def find_fields(plan: Plan, columns: Sequence[Column], ask: Ask) -> list[Column]:
    """The most frequent of each parent come first."""
    roots = [_Node() for _ in columns]
    for slot, skeleton, rows in sorted(map(tuple, ask(statement(plan, columns)))):
        roots[int(slot)].add(_parsed(skeleton), int(rows))
    documents = plan.dialect.documents
    assert documents is not None
    found = []
    for parent, root in zip(columns, roots, strict=True):
        is_nested = parent.kind != "text" or 2 * root.types[str] < root.rows
        paths = _paths(root, (), max(LEAST_HOLDERS, _FREQUENT * root.rows)) if is_nested else ()
        ranked = sorted(paths, key=lambda path: (-round(10 * path[2] / root.rows), len(path[0]), path[0]))
        found += [documents.field(parent, keys, wanted) for keys, wanted, _ in ranked]
    return found


def intervals(plan: Plan) -> list[Column]:
    documents, columns = plan.dialect.documents, (target.column for target in plan.targets)
    return [documents.field(each, (), "seconds") for each in columns if documents.seconds(each)] if documents else []


def type_check(column: Column) -> Check | None:
    """A field of another type reads as null, so this is what tells the two apart."""
    if column.field is None or column.field.type == "seconds":
        return None
    is_array = column.field.type == "length"
    name, noun = column.name.removesuffix(".length" * is_array), _NOUNS.get(column.field.type, "an array")
    return Check(
        name=expectation_name("type", column.name),
        kind="type",
        columns=(column.name,),
        sentence=f"{name} is {noun}.",
        claim=f"{name} has another type than {noun}",
    )


def _parsed(skeleton: str) -> object:
    """Anything that is no JSON counts as a text. An array of one whole number has become an empty one."""
    try:
        return json.loads(_EMPTIED.sub(lambda found: found[1] or ("0.5" if found[2].strip("-") else "0"), skeleton))
    except (ValueError, RecursionError):
        return ""


def _paths(node: _Node, keys: tuple[str, ...], least: float) -> Iterator[tuple[tuple[str, ...], FieldType, int]]:
    if node.rows < least:
        return
    if node.types[dict] >= least:
        for key in _field_names(node):
            yield from _paths(node.inner[key], (*keys, key), least)
    if node.usual_type is list or (keys and node.usual_type is not dict):
        yield keys, _TYPES[node.usual_type], node.rows


def _field_names(node: _Node) -> list[str]:
    """In an object whose keys are data, only a key that nearly every one has can be a field."""
    objects, inner = node.types[dict], {key: each for key, each in node.inner.items() if each.rows}
    names = [key for key in inner if _NAME.fullmatch(key) and not _ID.search(key) and not personal_text(key)]
    seldom = {key: each for key, each in inner.items() if each.rows < 0.9 * objects}
    is_endless = len(inner) > _MANY_KEYS or sum(each.rows < 3 for each in inner.values()) > max(
        len(inner) / 3, _FEW_KEYS
    )
    # Fields differ in type, or come together. The entries of a map are all alike, and each object has a few.
    are_alike = len({each.usual_type for each in seldom.values()}) == 1
    are_scattered = sum(each.rows for each in seldom.values()) < len(seldom) * objects / 3
    stems = Counter(re.sub(r"\d+", "", key) for key in seldom)
    is_map = is_endless or (are_alike and are_scattered and len(seldom) > _FEW_KEYS) or 2 * len(names) < len(inner)
    return [key for key in names if key not in seldom or not (is_map or stems[re.sub(r"\d+", "", key)] > 3)]
