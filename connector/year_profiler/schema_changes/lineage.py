"""Reading what is downstream of a table from every source that knows, and putting their answers together."""

import logging
import re
import threading
from collections.abc import Iterable, Sequence
from datetime import date
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from year_profiler.engines.warehouse import Warehouse
from year_profiler.errors import QueryError
from year_profiler.judge.wording import listed
from year_profiler.records.job import Job
from year_profiler.records.schema import Dependent, Lineage
from year_profiler.records.source import TablePath
from year_profiler.schema_changes.snowflake_lineage import snowflake_lineage

if TYPE_CHECKING:
    from year_profiler.schema_changes.view_lineage import Views

_log = logging.getLogger("year_profiler")
_MOST_NAMED = 3
_REMEDIES = {
    "unsupported feature": "It needs Enterprise Edition.",
    "privilege|unknown (user-defined )?(table )?function|'SNOWFLAKE[.']": "Grant the role VIEW LINEAGE on the account.",
}


class LineageCache:
    """What one run has learned about the account, so that it isn't asked again for each table."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._said: set[str] = set()
        self.refusals: dict[str, str] = {}
        """By source: why it answers for no table."""
        self.views: WeakKeyDictionary[Warehouse, dict[TablePath, Views]] = WeakKeyDictionary()
        """By connection and database."""

    def say_once(self, topic: str, message: str, level: int = logging.WARNING) -> None:
        with self._lock:
            if topic not in self._said:
                self._said.add(topic)
                _log.log(level, "%s", message)

    def refuse(self, source: str, why: str) -> None:
        self.refusals.setdefault(source, why)
        self.say_once(source, why)


def read_lineage(
    job: Job,
    columns: Sequence[str],
    former_names: Sequence[str],
    warehouse: Warehouse,
    depth: int,
    memory: LineageCache,
    reusable: Sequence[Lineage],
    today: date,
) -> list[Lineage]:
    """One entry for each source that exists here, in a stable order. None raises.

    What is costly to ask for may come from `reusable`, which an earlier run has read.
    """
    if depth == 0:
        return []
    found = list(job.lineage)
    if warehouse.engine.records_lineage:
        saved = next((entry for entry in reusable if entry.source == "snowflake"), None)
        found.append(_from_snowflake(job.path, columns, warehouse, depth, memory, saved, today))
    if from_views := read_view_lineage(job.path, [*columns, *former_names], warehouse, depth, memory):
        found.append(from_views)
    if hidden := _hidden_views(job.path, found, memory.views.get(warehouse, {}).get(job.path[:-2])):
        why = f"The SQL of {listed(hidden, _MOST_NAMED)} can't be read, so its use of this table's columns is unknown."
        found.append(
            Lineage(
                source="hidden views",
                unavailable=f"{why} A secure view shows its SQL to its owner alone, and MySQL takes SHOW VIEW.",
            )
        )
    return [entry.replace(dependents=_nearest_first(entry.dependents)) for entry in found]


def _hidden_views(path: TablePath, found: Sequence[Lineage], views: "Views | None") -> list[str]:
    """Give the views with no SQL that may read the table. Where Snowflake's lineage answers, it tells which do."""
    hidden = [name for name in views.hidden if name != ".".join(path)] if views else []
    recorded = next((entry for entry in found if entry.source == "snowflake" and not entry.unavailable), None)
    return [name for name in hidden if recorded is None or any(name == each.name for each in recorded.dependents)]


def _from_snowflake(
    path: TablePath,
    columns: Sequence[str],
    warehouse: Warehouse,
    depth: int,
    memory: LineageCache,
    saved: Lineage | None,
    today: date,
) -> Lineage:
    if why := memory.refusals.get("snowflake"):
        return Lineage(source="snowflake", unavailable=why)
    try:
        return snowflake_lineage(warehouse, path, columns, depth, saved, today)
    except QueryError as error:
        why = f"Snowflake's lineage can't be read: {str(error).rstrip('. ')}."
        for pattern, remedy in _REMEDIES.items():
            if re.search(pattern, str(error), re.IGNORECASE):
                memory.refuse("snowflake", f"{why} {remedy}")
        return Lineage(source="snowflake", unavailable=memory.refusals.get("snowflake", why))


def read_view_lineage(
    path: TablePath, names: Sequence[str], warehouse: Warehouse, depth: int, memory: LineageCache
) -> Lineage | None:
    """The views on a table. None if there are no views."""
    try:
        views = views_around(path, warehouse, memory)
    except QueryError as error:
        return Lineage(source="views", unavailable=f"View definitions can't be read: {str(error).rstrip('. ')}.")
    return None if views.is_empty else Lineage(source="views", dependents=tuple(views.dependents(path, names, depth)))


def views_around(path: TablePath, warehouse: Warehouse, memory: LineageCache) -> "Views":
    """Those of the table's database, which are read once. Raises QueryError."""
    from year_profiler.schema_changes.view_lineage import (  # sqlglot's optimizer is slow to import
        DEFAULT_SCHEMAS,
        Views,
    )

    known = memory.views.setdefault(warehouse, {})
    if (database := path[:-2]) not in known:
        definitions = warehouse.views_beside(path)
        # Only a view outside the default schema can mean either of two tables by a bare name.
        ambiguous = warehouse.engine.has_search_path and any(
            len(view) > 1 and view[-2] not in DEFAULT_SCHEMAS for view in definitions
        )
        tables = list(warehouse.list_tables().values()) if ambiguous else []
        known[database] = Views(definitions, warehouse.dialect.name, tables)
    return known[database]


def merge(lineage: Iterable[Lineage]) -> tuple[Dependent, ...]:
    """Each dependent once, with all that any source says of it."""
    by_last_name: dict[str, list[Dependent]] = {}
    for entry in lineage:
        for dependent in entry.dependents:
            merged = by_last_name.setdefault(_folded(dependent).rsplit(".")[-1], [])
            twin = next((d for d in merged if entry.source not in d.sources and is_same(d, dependent)), None)
            if twin:
                merged.remove(twin)
            merged.append(_combined(twin or dependent, dependent, entry.source))
    return _nearest_first(dependent for merged in by_last_name.values() for dependent in merged)


def is_same(one: Dependent, other: Dependent) -> bool:
    """The catalog puts the service's name before the warehouse's own, and quotes a part that holds a dot."""
    shorter, longer = sorted(map(_folded, (one, other)), key=len)
    return longer.endswith(shorter)


def _folded(dependent: Dependent) -> str:
    return f".{dependent.name}".replace('"', "").casefold()


def _combined(first: Dependent, second: Dependent, source: str) -> Dependent:
    return first.replace(
        kind=second.kind if first.kind == "table" else first.kind,
        distance=min(first.distance, second.distance),
        columns=tuple(dict.fromkeys(first.columns + second.columns)),
        owners=tuple(dict.fromkeys(first.owners + second.owners)),
        selects_all=first.selects_all or second.selects_all,
        sources=(*first.sources, source),
    )


def _nearest_first(dependents: Iterable[Dependent]) -> tuple[Dependent, ...]:
    return tuple(sorted(dependents, key=lambda dependent: (dependent.distance, dependent.name)))
