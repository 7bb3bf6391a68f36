"""The scans after the first, in an order that lets each spare the next some work."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from year_profiler.engines.warehouse import Warehouse
from year_profiler.errors import PartsOutdatedError
from year_profiler.measure import distinct, layout, slots
from year_profiler.measure.batches import isolate_failures
from year_profiler.measure.distinct import DistinctScan
from year_profiler.measure.merging import estimate_distinct
from year_profiler.measure.slot_scan import SlotScan
from year_profiler.measure.slots import Slot
from year_profiler.measure.tally import Tally
from year_profiler.measure.totals import TotalsScan
from year_profiler.records.parts import ALL_YEARS, Counts


class LaterScans:
    def __init__(self, tally: Tally, warehouse: Warehouse) -> None:
        self._tally, self._warehouse, self._dialect = tally, warehouse, tally.plan.dialect
        self._estimated: set[str] = set()

    def run(self) -> None:
        tally, parts = self._tally, self._tally.parts
        self._require_alike(is_final=False)
        self._estimate() if parts.is_sketched else self._count_exactly()
        if misjudged := [target for target in tally.sound_targets() if target.name in tally.simple]:
            tally.simple.clear()
            scan = TotalsScan(tally, misjudged, among=tally.plan.targets)
            scan.run(self._warehouse)
            self._send(tally, slots.of_months(tally, misjudged))
        self._require_alike(is_final=True)
        if parts.is_sketched:
            self._take_estimates()
            self._count_distinct()

    def _require_alike(self, *, is_final: bool) -> None:
        parts, now = self._tally.parts, layout.layout_of(self._tally)
        if self._tally.chosen is not None and parts.layout != now:
            raise PartsOutdatedError
        parts.layout = now if is_final else parts.layout

    def _count_exactly(self) -> None:
        tally = self._tally
        years = self._count_distinct()
        if not self._dialect.max_grouping_sets:
            return
        self._settle_compared()
        is_whole = years == tally.rows.keys()
        years |= tally.changed_years
        listed = [each for each in tally.sound_targets() if layout.lists_frequent(tally, each)]
        if tally.chosen is not None and listed and not distinct.wanted(tally):
            years, is_whole = set(tally.rows), True
        for column in (tally.column(target.name) for target in listed):
            was = column.frequent or Counts()
            column.frequent = was.where(~np.isin(was.years, [*years, *[ALL_YEARS] * is_whole]))
        lists, of_months = slots.of_years(tally, is_whole=is_whole), [*slots.of_months(tally), *self._of_rows()]
        if tally.chosen is None:
            self._send(tally, [*of_months, *lists])
        else:
            self._send(tally, of_months)
            self._send(self._in_years(years), lists)

    def _estimate(self) -> None:
        """Whole rows are compared last, unless it is known which columns are ids and that they are to be counted."""
        tally, parts, dialect = self._tally, self._tally.parts, self._dialect
        due, is_first = slots.of_months(tally), tally.chosen is None
        is_cheap = dialect.samples_blocks_cheaply and tally.reads_many_rows and not tally.plan.fills_in
        searches = tally.compares_rows and is_cheap and not self._has_copies
        due += [slots.search_for_copies(tally)] if searches else []
        if is_first or tally.reads_many_rows:
            self._send(tally, [slot for slot in due if self._goes_first(slot)])
            due = [slot for slot in due if not self._goes_first(slot)]
        if searches or not is_first:
            self._send(tally, due if searches else [*due, *self._of_rows()])
            due = []
        self._take_estimates()
        self._settle_compared()
        if searches and (found := parts.copies.pop("search", None)) and not len(found.steps):
            parts.months |= {key: replace(parts.months[key], counts_copies=False) for key in tally.read_keys}
            self._prepare_copies()
        elif searches or is_first:
            self._send(tally, [*due, *self._of_rows()])
        # A few copies are news only against a past in which they were counted too.
        if self._has_copies and (uncounted := [key for key, part in parts.months.items() if not part.counts_copies]):
            self._send(tally.narrowed(uncounted), slots.of_rows(tally))
            parts.months |= {key: replace(parts.months[key], counts_copies=True) for key in uncounted}

    def _goes_first(self, slot: Slot) -> bool:
        """Slots that take few rows share a statement. Of the others, a branch reads all but a text for less."""
        if self._dialect.branches_cheaply and self._tally.plan.is_table and self._tally.reads_many_rows:
            return slot.is_thin and slot.target is not None and (slot.is_probed or slot.target.column.kind == "text")
        return slot.is_thin

    @property
    def _has_copies(self) -> bool:
        return len(self._tally.parts.copies.get("alike", Counts()).steps) > 0

    def _take_estimates(self) -> None:
        for target in self._tally.sound_targets():
            if target.name not in self._estimated and self._tally.column(target.name).sketches:
                self._estimated.add(target.name)
                estimate_distinct(self._tally, target)

    def _settle_compared(self) -> None:
        tally = self._tally
        compared = layout.compared_targets(tally) if tally.compares_rows else tally.sound_targets()
        uncompared = tuple(each.name for each in tally.sound_targets() if each not in compared)
        if tally.chosen is not None and uncompared != tally.parts.uncompared:
            raise PartsOutdatedError
        tally.parts.uncompared = uncompared

    def _of_rows(self) -> list[Slot]:
        if due := slots.of_rows(self._tally):
            self._prepare_copies()
        return due

    def _prepare_copies(self) -> None:
        """What no slot adds to has no copies."""
        for name in ("alike", "exact")[: 1 + bool(self._tally.parts.uncompared)]:
            self._tally.parts.copies.setdefault(name, Counts())

    def _count_distinct(self) -> set[int]:
        """Give the years that were counted."""
        tally, batches = self._tally, distinct.batches(self._tally)
        targets = [each for batch in batches for each in batch if each]
        for name in {each.name for each in tally.plan.targets} - {each.name for each in targets}:
            tally.column(name).exact = {}
        years = distinct.years_to_count(tally, targets)
        narrowed, is_whole = self._in_years(years), years == tally.rows.keys()
        for batch in batches if years else ():
            for target, error in isolate_failures(
                batch, lambda b: DistinctScan(narrowed, b, is_whole=is_whole).run(self._warehouse)
            ):
                what = "Its distinct count and median were left out" if target else "Duplicate rows weren't counted"
                tally.skip(target.name if target else None, what, error)
        return years

    def _in_years(self, years: Collection[int]) -> Tally:
        tally = self._tally
        return tally if tally.chosen is None else tally.narrowed(k for k in tally.parts.months if k // 100 in years)

    def _send(self, tally: Tally, due: Sequence[Slot]) -> None:
        def send(columns: Sequence[list[Slot]]) -> None:
            scan = SlotScan(tally, [slot for own in columns for slot in own])
            scan.run(self._warehouse)

        for batch in slots.batches(tally, due) if tally.read_keys else ():
            for (slot, *_), error in isolate_failures(list(slots.by_column(batch).values()), send):
                if slot.target:
                    tally.simple.discard(slot.target.name)
                    tally.column(slot.target.name).frequent = None
                    tally.skip(slot.target.name, "Its frequent values were left out", error)
                elif slot.name != "search":  # they are then counted in full
                    tally.parts.copies.clear()
                    tally.skip(None, "Duplicate rows weren't counted", error)
