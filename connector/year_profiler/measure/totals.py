"""The first scan: every metric that merges, by day. With no column, it counts the rows or takes their checksums."""

import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from itertools import pairwise
from typing import Any

import numpy as np

from year_profiler import metrics
from year_profiler.engines import sql
from year_profiler.engines.sql import Node, call
from year_profiler.engines.warehouse import Warehouse
from year_profiler.errors import PartsOutdatedError
from year_profiler.measure import rough
from year_profiler.measure.agreement import require_same
from year_profiler.measure.cells import is_taken
from year_profiler.measure.checksums import checksum, kept_checksum, row_hash
from year_profiler.measure.folding import fold
from year_profiler.measure.tally import DAY, YEAR, Tally
from year_profiler.metrics import daily
from year_profiler.metrics.operand import Operand
from year_profiler.plan.plan import Target
from year_profiler.records.days import Array
from year_profiler.records.parts import Part, Totals
from year_profiler.records.source import NUMBERS, Column

MAX_YEARS = 500
TABLE_OUTPUTS = 5
"""The year, the day, their rows, their checksum and their newest timestamp."""
MOST_OUTPUTS = len((*metrics.METRICS, *daily.ONLY_BY_DAY, *rough.OUTPUTS))
"""Of one column."""
EXACT_FLOATS = 2**44
"""A year's days of whole numbers up to this add up in a float with no loss."""

_WIDE_TYPES = re.compile("HUGEINT|DECIMAL")
_ROW_HASH, _STAMP = sql.column("row_hash"), sql.column("stamp")


class TotalsScan:
    """Writes the statement for some columns, and reads its answer into the tally."""

    def __init__(
        self,
        tally: Tally,
        targets: Sequence[Target],
        *,
        cautious: bool = False,
        takes_checksums: bool = False,
        among: Sequence[Target] = (),
    ) -> None:
        """Each number is compared with the next of `among`, or else of `targets`."""
        self._tally, self._targets, self._cautious = tally, targets, cautious
        self._dialect, self._day = tally.plan.dialect, tally.day_key()
        self._following = {each.name: after for each, after in pairwise(among or targets)}
        self._has_many_rows = tally.reads_many_rows
        self._inputs: dict[str, Node] = {}
        self._aliases: dict[str, str] = {}
        self._row_hash = row_hash(tally.plan) if takes_checksums else None
        self.aggregates = [dict(self._for_column(target)) for target in targets]

    def statement(self) -> Node:
        tally, day, stamp = self._tally, self._day, self._tally.plan.row_stamp
        others = {_ROW_HASH.name: self._row_hash, _STAMP.name: stamp, DAY.name: day and day.key}
        rows = self._dialect.evaluated_once(tally.read(self._inputs | {k: v for k, v in others.items() if v}))
        # A planner knows how many dates there are. Of a computed year it expects so many that it sorts the rows.
        keys = [YEAR] if day is None else [DAY] if day.year else [YEAR, DAY]
        outputs = [(day and day.year) or YEAR, day.day if day else sql.literal(0), sql.count_rows()]
        outputs.append(
            self._dialect.with_all_digits(checksum(tally.plan, _ROW_HASH)) if self._row_hash else sql.literal(None)
        )
        outputs.append(call("MAX", _STAMP) if stamp else sql.literal(None))
        outputs += [node for each in self.aggregates for node in each.values()]
        query = sql.select(outputs, rows, group=sql.group_by(*keys))
        return query.limit((MAX_YEARS + 3) * (368 if day else 1), copy=False)

    def run(self, warehouse: Warehouse) -> None:
        outputs = warehouse.run(self.statement(), scans=1, by_column=True)
        outputs = outputs or [()] * (TABLE_OUTPUTS + sum(map(len, self.aggregates)))
        steps = np.array(outputs[0], np.int64) * 10_000 + np.array(outputs[1], np.int64) % 10_000
        steps, order = np.sort(steps), np.argsort(steps)
        keys = self._record_parts(steps, *(np.array(each, object)[order].tolist() for each in outputs[2:TABLE_OUTPUTS]))
        results = iter(outputs[TABLE_OUTPUTS:])
        for target, names in zip(self._targets, self.aggregates, strict=True):
            fresh = Totals(steps, {name: to_array(next(results), name, target.column)[order] for name in names})
            column = self._tally.column(target.name)
            column.totals = column.totals.without(keys) + fresh
            fold(self._tally, target)

    def _record_parts(self, steps: Array, rows: Sequence[int], sums: Sequence[Any], stamps: Sequence[Any]) -> list[int]:
        tally, plan, parts = self._tally, self._tally.plan, self._tally.parts
        found, starts = np.unique(steps // 100, return_index=True)
        keys: list[int] = found.tolist()
        spans = {key: slice(*span) for key, span in zip(keys, pairwise([*starts, len(steps)]), strict=True)}
        counted = {key: int(sum(rows[span])) for key, span in spans.items()}
        if tally.chosen is not None and not tally.chosen >= counted.keys():
            raise PartsOutdatedError
        if known := tally.read_keys:
            if not tally.sample_percent:  # each statement may draw other rows
                require_same({key: parts.months[key].rows for key in known}, counted)
            return keys
        for key, span in spans.items():
            total = kept_checksum(plan, sum(map(int, sums[span])), counted[key]) if self._row_hash else None
            stamp = max(filter(None, stamps[span]), default=None) if plan.row_stamp else None
            mark = plan.change_token if stamp is None else str(stamp)
            parts.months[key] = Part(counted[key], plan.today, plan.today, total, mark)
        parts.rows += Totals(steps, {"rows": np.array(rows, float)})
        parts.has_days = self._day is not None
        return keys

    def _for_column(self, target: Target) -> Iterator[tuple[str, Node]]:
        operand, is_simple = self._operand(target), target.name in self._tally.simple
        for metric in (*metrics.METRICS, *(daily.ONLY_BY_DAY if self._day and not self._cautious else ())):
            is_wanted = metric.aggregate and is_taken(metric, target) and not (is_simple and metric.of_value)
            if is_wanted and metric.aggregate and (node := metric.aggregate(operand)):
                yield (
                    metric.name,
                    self._dialect.with_all_digits(node) if _may_be_long(metric.name, target.column) else node,
                )
        is_counted_later = not target.metrics.isdisjoint({"topValues", "distinct", "shapes", "duplicates"})
        is_known = is_simple or self._tally.is_day_key(target.column)
        if is_counted_later and self._dialect.max_grouping_sets and not is_known:
            yield from rough.aggregates(operand, is_varied=target.name in self._tally.varied).items()

    def _input(self, target: Target) -> Node:
        alias = self._aliases.setdefault(target.name, f"c{len(self._aliases)}")
        if alias not in self._inputs:
            self._inputs[alias] = self._tally.value(target)
        return sql.column(alias)

    def _operand(self, target: Target) -> Operand:
        raw, after = self._input(target), self._following.get(target.name)

        def share(prefix: str, function: Callable[[Node], Node]) -> Node:
            if (alias := prefix + raw.name[1:]) not in self._inputs:
                self._inputs[alias] = function(self._tally.value(target))
            return sql.column(alias)

        is_alike = after and after.column.data_type == target.column.data_type and "moments" in after.metrics
        following = self._input(after) if after and is_alike and target.column.kind in NUMBERS else None
        zone = self._tally.plan.year_column.zone
        return Operand(target.column, self._dialect, raw, share, following, self._cautious, zone, self._has_many_rows)


def _may_be_long(name: str, column: Column) -> bool:
    """Whether a float might lose digits that are reported."""
    is_wide = column.kind == "integer" and _WIDE_TYPES.search(column.data_type)
    return column.kind == "integer" if name == "sum" else name in ("min", "max") and bool(is_wide)


def to_array(raw: Sequence[Any], name: str, column: Column) -> Array:
    """A NULL becomes NaN among floats, and stays None among objects."""
    if name.endswith("_bits"):
        return (
            raw.astype(np.int64)
            if isinstance(raw, np.ndarray) and raw.dtype != object
            else np.array([int(each or 0) for each in raw], np.int64)
        )
    if name.endswith("_count"):
        return np.asarray(np.fmax(np.asarray(raw, float), 0))
    if name in ("min", "max") and column.kind not in NUMBERS:
        return np.fromiter((None if each is None else str(each) for each in raw), object, len(raw))
    numbers = np.asarray(raw, float)
    if name not in ("min", "max", "sum") or column.kind != "integer" or not (np.abs(numbers) >= EXACT_FLOATS).any():
        return numbers
    return np.fromiter((None if each is None else Decimal(str(each)) for each in raw), object, len(raw))
