"""Reading the counts of slots into a table's parts."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from year_profiler.engines.sql import Node
from year_profiler.engines.warehouse import Row, Warehouse
from year_profiler.measure import probe, sketches
from year_profiler.measure.agreement import require_same
from year_profiler.measure.simple_columns import complete
from year_profiler.measure.slot_sql import MIDDLES, SlotQuery, label_column
from year_profiler.measure.slots import Slot
from year_profiler.measure.tally import Tally
from year_profiler.metrics.values import from_text
from year_profiler.records.base import Value
from year_profiler.records.days import Array
from year_profiler.records.parts import ALL_YEARS, Counts, Totals


class _Answer(NamedTuple):
    """The outputs of `SlotQuery`, with the year and the month as a part's key."""

    slots: Array
    keys: Array
    texts: Array
    floats: Array
    items: Array
    counts: Array
    totals: Array
    reached: Array

    @classmethod
    def of(cls, outputs: Sequence[Row]) -> "_Answer":
        kinds = (float, float, float, object, float, object, float, float, float)
        columns: list[Array] = list(map(np.asarray, outputs or [()] * len(kinds), kinds))
        slots, years, months, *rest = columns
        return cls(slots, (np.nan_to_num(years, nan=ALL_YEARS) * 100 + np.nan_to_num(months)).astype(np.int64), *rest)


class SlotScan:
    def __init__(self, tally: Tally, slots: Sequence[Slot]) -> None:
        self._tally, self._slots = tally, slots

    def statement(self) -> Node:
        return SlotQuery(self._tally, self._slots).statement()

    def run(self, warehouse: Warehouse) -> None:
        """All of it is checked before any is recorded."""
        tally, whole = self._tally, _Answer.of(warehouse.run(self.statement(), scans=1, by_column=True))
        answers = [_Answer(*(each[whole.slots == place] for each in whole)) for place in range(len(self._slots))]
        for slot, own in zip(self._slots, answers, strict=True):
            if slot.target and slot.name in ("codes", "values") and not tally.sample_percent:
                counted = dict(zip(own.keys.tolist(), own.totals.astype(np.int64).tolist(), strict=True))
                require_same(_values_by_part(tally, tally.column(slot.target.name).totals), counted)
        if any(slot.is_probed for slot in self._slots):
            months, bounds = tally.parts.months, probe.bounds(tally)
            months |= {key: replace(months[key], probed=bounds[key // 100] / probe.BUCKETS) for key in tally.read_keys}
        for slot, own in zip(self._slots, answers, strict=True):
            self._record_sketch(slot, own) if slot.name == "sketch" else self._record_counts(slot, _counts(slot, own))

    def _record_sketch(self, slot: Slot, answer: _Answer) -> None:
        assert slot.target is not None
        known = self._tally.column(slot.target.name).sketches
        for year, items in zip((answer.keys // 100).tolist(), answer.items, strict=True):
            fresh = sketches.sketch_of(slot.levels.get(year, 0), _numbers(items))
            known[year] = sketches.united([known[year], fresh]) if year in known else fresh

    def _record_counts(self, slot: Slot, counts: Counts) -> None:
        tally, keys = self._tally, self._tally.read_keys
        if slot.name == "frequent":
            assert slot.target is not None
            column = tally.column(slot.target.name)
            column.frequent = (column.frequent or Counts()) + counts
            return
        counts = counts.within(keys) if tally.sample_percent else counts  # another sample may have drawn other months
        if slot.target and slot.target.name in tally.simple and slot.name in ("codes", "values"):
            if not complete(tally, slot.target, counts):
                return
            counts = counts if slot.name == "codes" else _by_month(counts)
        kept = tally.column(slot.target.name).counts if slot.target else tally.parts.copies
        kept[slot.name] = kept.get(slot.name, Counts()).without(keys) + counts


def _numbers(items: str) -> Array:
    return np.fromstring(items, dtype=np.int64, sep=" ")


def _values_by_part(tally: Tally, totals: Totals) -> dict[int, int]:
    finite = totals.outputs["values_count"] - np.fmax(totals.outputs.get("non_finite_count", 0), 0)
    keys, places = np.unique(totals.steps // 100, return_inverse=True)
    counted, read = dict(zip(keys.tolist(), np.bincount(places, finite).tolist(), strict=True)), tally.read_keys
    return {key: int(count) for key, count in counted.items() if key in read}


def _counts(slot: Slot, answer: _Answer) -> Counts:
    steps, counts = 100 * answer.keys, answer.counts
    if (column := label_column(slot)) is None:
        days = np.array([int(each or 0) for each in answer.texts], np.int64)
        return Counts([""], np.zeros(len(steps), np.int64), steps + days, counts)
    raws = (answer.floats if column.kind == "float" else answer.texts).tolist()
    places: dict[Value, int] = {}
    labels = ((raw, raw if column.kind == "float" else from_text(raw, column.kind)) for raw in dict.fromkeys(raws))
    place_of = {raw: places.setdefault(label, len(places)) for raw, label in labels}
    which = np.fromiter(map(place_of.__getitem__, raws), np.int64, len(raws))
    if slot.name == "middles":
        before, after = (
            np.floor(rows * MIDDLES / answer.totals + 0.5) for rows in (answer.reached - counts, answer.reached)
        )
        counts = (after - before) * np.rint(answer.totals) / MIDDLES
    if slot.grain != "day" or not raws:
        return Counts(list(places), which, steps, counts)
    counts, days = np.divmod(_numbers(" ".join(answer.items)), 100)
    lengths = [items.count(" ") + 1 for items in answer.items]
    return Counts(list(places), np.repeat(which, lengths), np.repeat(steps, lengths) + days, counts.astype(float))


def _by_month(counts: Counts) -> Counts:
    width = max(len(counts.labels), 1)
    pairs, places = np.unique(counts.steps // 100 * width + counts.which, return_inverse=True)
    return Counts(counts.labels, pairs % width, pairs // width * 100, np.bincount(places, counts.rows))
