"""A file with one JSON object on each line, as a table. DuckDB parses it, and its values get their types as a CSV's."""

from contextlib import closing
from functools import lru_cache
from pathlib import Path

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.duckdb import DuckDBWarehouse, connect, file_token
from year_profiler.engines.files import literal_path, read_function, readable
from year_profiler.engines.sql import Node, call
from year_profiler.engines.warehouse import Warehouse
from year_profiler.errors import InputError, QueryError
from year_profiler.plan.plan import MAX_COLUMNS
from year_profiler.records.profile import Skip
from year_profiler.sources.delimited.content import MAX_ROW_LENGTH, unpacked
from year_profiler.sources.delimited.layout import distinct_names
from year_profiler.sources.delimited.reading import Request, require_few_columns
from year_profiler.sources.delimited.relation import PLACE, Texts, compression_of, save
from year_profiler.sources.delimited.text_table import TextTable
from year_profiler.sources.source import Glimpse

_LINES_AT_A_GLANCE = 10_000
_LINE = sql.column("json")
_IS_OBJECT = sql.equal(call("JSON_TYPE", _LINE), "OBJECT")


class JsonLinesTable(TextTable):
    def glimpse(self) -> Glimpse:
        with unpacked(self.file) as raw:
            first = raw.readline(MAX_ROW_LENGTH)
        return Glimpse(distinct_names(list(self._keys)), [first])

    def names(self, request: Request) -> list[str]:
        return distinct_names(list(self._keys))

    def hidden(self, request: Request) -> tuple[str, ...]:
        return request.sensitive.look_alikes(self.names(request))

    def texts(self, request: Request, warehouse: Warehouse, scratch: Path) -> Texts:
        keys, names = self._keys, self.names(request)
        every_line = sql.select([_LINE], _lines(self.file))
        lines = save(warehouse, every_line.limit(_LINES_AT_A_GLANCE) if request.glance else every_line, "lines")
        [(count, objects)] = warehouse.run(sql.select([sql.count_rows(), sql.count_if(_IS_OBJECT)], lines))
        detail = f"Lines that are no JSON object, which were left out: {count - objects:,}."
        return Texts(
            names,
            save(warehouse, _texts(lines, list(keys), names, {PLACE: sql.column("rowid")}), "cells"),
            _texts(_lines(self.file), list(keys), names, {}),
            objects,
            [Skip(reason="bad_rows", detail=detail)] if count > objects else [],
            request.settings.replace(decimal_mark="."),
            nested={name for name, is_nested in zip(names, keys.values(), strict=True) if is_nested},
        )

    @property
    def _keys(self) -> dict[str, bool]:
        return _keys_of(self.file, file_token(self.file))


@lru_cache(maxsize=4096)
def _keys_of(file: Path, version: str) -> dict[str, bool]:
    """Those of all lines, in their order, and whether each ever holds an object or a list."""
    keys, key = call("JSON_KEYS", _LINE), sql.column("key")
    listed = {"key": keys, "type": call("JSON_TYPE", _LINE, "$.*"), "place": call("RANGE", call("LEN", keys))}
    members = sql.select(
        {name: call("UNNEST", each) for name, each in listed.items()}, _lines(file), where=[_IS_OBJECT]
    )
    is_nested = call("BOOL_OR", sql.one_of(sql.column("type"), ["OBJECT", "ARRAY"]))
    found = sql.select([key, is_nested], members, group=sql.group_by(key)).order_by(
        call("MAX", sql.column("place")), key
    )
    unreadable = InputError(
        f"{readable(file.name)} can't be read as JSON Lines. Save it as UTF-8, with one object on each line."
    )
    try:
        with closing(DuckDBWarehouse(connect())) as warehouse:
            rows = warehouse.run(found.limit(MAX_COLUMNS + 1))
    except QueryError:  # its message may quote a line
        raise unreadable from None
    if not rows:
        raise unreadable
    require_few_columns([name for name, _ in rows])
    return {row[0]: row[1] for row in rows}


def _lines(file: Path) -> Node:
    """A line that isn't JSON is NULL."""
    options = {"ignore_errors": True, "hive_partitioning": False, **compression_of(file)}
    return read_function("read_ndjson_objects", literal_path(file), **options)


def _texts(lines: Node, keys: list[str], names: list[str], also: dict[str, Node]) -> Node:
    pointers = [sql.literal("/" + key.replace("~", "~0").replace("/", "~1")) for key in keys]
    cells = {"cells": call("JSON_EXTRACT_STRING", _LINE, exp.Array(expressions=pointers))}
    texts = {
        name: call("NULLIF", call("LIST_EXTRACT", sql.column("cells"), at), "") for at, name in enumerate(names, 1)
    }
    return sql.select(
        texts | {name: sql.column(name) for name in also}, sql.select(cells | also, lines, where=[_IS_OBJECT])
    )
