"""What names say of keys: which columns identify a table's rows, and which table a column is named after."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from year_profiler.names import words

_SUFFIXES = ("id", "key", "sk", "pk", "fk", "uuid", "guid", "code", "cd", "no", "nr", "nbr", "num", "number", "ref")
"""The surest first."""
_GLUED = ("id", "key")
_LAYERS = {"dim", "d", "fact", "fct", "f", "stg", "raw", "src", "tbl", "t", "ref", "lu", "lookup", "master", "public"}
_OF_ITS_OWN_TABLE = {"parent", "manager", "supervisor", "reportsto", "previous", "prev", "predecessor", "successor"}
_VAGUE = {"name", "type", "status", "date", "value", "label", "title", "description", "index", "column"}
_SHORTEST_ABBREVIATION = 4


class _Name(NamedTuple):
    stem: tuple[str, ...]
    suffix: str


class Named(NamedTuple):
    """A column of some table that may be a key."""

    table: str
    column: str
    is_of_table: bool = False
    """Whether the child is named after the table itself, and not only like the column."""
    is_joined: bool = False
    """Whether queries are known to join them."""


def is_named_as_key(column: str) -> bool:
    return _split(words(column)).suffix in _SUFFIXES[:7]


def key_of(table: str, columns: Sequence[str]) -> str:
    return next(iter(_keys(table, columns)))


def pointed_to(columns: Iterable[str], tables: Iterable[str]) -> list[str]:
    """The tables whose names begin like a part of some column's. It needs none of their own columns."""
    text = " ".join("".join(words(column)) for column in columns)
    return [table for table in tables if "".join(_nouns(table))[:_SHORTEST_ABBREVIATION] in text]


class KeyNames:
    """An index of the tables' keys, so that a column finds its parents without going through them all."""

    def __init__(self, tables: Mapping[str, Sequence[str]]) -> None:
        self.keys = {table: _keys(table, columns) for table, columns in tables.items() if columns}
        self._by_noun: dict[str, list[str]] = defaultdict(list)
        self._by_key: dict[_Name, list[Named]] = defaultdict(list)
        for table, keys in self.keys.items():
            noun = "".join(_nouns(table))
            for length in range(min(_SHORTEST_ABBREVIATION, len(noun)), len(noun) + 1):
                if length == len(noun) or len(_nouns(table)) == 1:
                    self._by_noun[noun[:length]].append(table)
            for column, name in keys.items():
                if name.stem and not _VAGUE.issuperset(name.stem):
                    self._by_key[name].append(Named(table, column))

    def parents(self, table: str, columns: Sequence[str]) -> dict[str, list[Named]]:
        """For each column but the table's own key, the parents that its name points to, the likeliest first."""
        own, found = _keys(table, columns), {}
        for column, name in _names(columns).items():
            is_of_another = set(self._named("".join(name.stem), may_be_short=False)) - {table} and not _is_whole(
                name, table
            )
            if column in own and _identifies(name, table) and not is_of_another:
                continue
            endings = [name.stem[start:] for start in range(len(name.stem) if name.suffix else len(name.stem[:1]))]
            tables = (each for stem in endings for each in self._named("".join(stem), may_be_short=bool(name.suffix)))
            named = [Named(each, self._key_like(each, name), True) for each in tables]
            if "".join(name.stem) in _OF_ITS_OWN_TABLE and column not in own:
                named.append(Named(table, next(iter(own)), True))
            alike = (each for stem in endings for each in self._by_key.get(_Name(stem, name.suffix), ()))
            likeliest = sorted(
                alike, key=lambda each: (set(name.stem).isdisjoint(_nouns(each.table)), len(_nouns(each.table)))
            )
            found[column] = [each for each in named or likeliest if (each.table, each.column) != (table, column)]
        return found

    def _named(self, noun: str, *, may_be_short: bool) -> list[str]:
        tables = self._by_noun.get(noun, [])
        whole = [table for table in tables if "".join(_nouns(table)) == noun]
        return whole or (tables if may_be_short else [])

    def _key_like(self, table: str, name: _Name) -> str:
        keys = self.keys[table]
        return next((column for column, key in keys.items() if key.suffix == name.suffix), next(iter(keys)))


def _keys(table: str, columns: Sequence[str]) -> dict[str, _Name]:
    """Those that are named as its key, the surest first, or else its first column."""
    names = _names(columns)
    keys = [column for column, name in names.items() if _identifies(name, table)]
    keys.sort(key=lambda column: _SUFFIXES.index(names[column].suffix))
    return {column: names[column] for column in keys or columns[:1]}


def _is_whole(name: _Name, table: str) -> bool:
    return "".join(name.stem) == "".join(_nouns(table))


def _identifies(name: _Name, table: str) -> bool:
    stem, noun = "".join(name.stem), "".join(_nouns(table))
    is_short = len(stem) >= _SHORTEST_ABBREVIATION and noun.startswith(stem) and len(_nouns(table)) == 1
    return bool(name.suffix) and (stem in ("", noun) or is_short)


def _names(columns: Sequence[str]) -> dict[str, _Name]:
    """Without a short prefix that all have, as in o_orderkey and o_custkey."""
    parts = {column: words(column) for column in columns}
    firsts = {each[0] if len(each) > 1 and len(each[0]) <= 3 else "" for each in parts.values()}
    has_prefix = len(columns) > 1 and len(firsts) == 1 and "" not in firsts
    return {column: _split(each[has_prefix:]) for column, each in parts.items()}


def _split(name: Sequence[str]) -> _Name:
    if name and name[-1] in _SUFFIXES:
        return _Name(tuple(name[:-1]), name[-1])
    for suffix in _GLUED:  # as in custkey, but not in paid
        if name and name[-1].endswith(suffix) and len(name[-1]) >= len(suffix) + _SHORTEST_ABBREVIATION:
            return _Name((*name[:-1], name[-1].removesuffix(suffix)), suffix)
    if len(name) > 1 and name[0] in _GLUED:
        return _Name(tuple(name[1:]), name[0])
    return _Name(tuple(name), "")


@lru_cache(maxsize=4096)
def _nouns(table: str) -> tuple[str, ...]:
    own = words(table.rpartition(".")[2])
    return tuple(map(singular, [word for word in own if word not in _LAYERS] or own))


def singular(word: str) -> str:
    if word.endswith("ies"):
        return f"{word[:-3]}y"
    if word.endswith(("sses", "xes", "ches", "shes", "tuses")):
        return word[:-2]
    return word if word.endswith(("ss", "us")) else word.removesuffix("s")
