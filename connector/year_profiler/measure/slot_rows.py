"""The rows that a statement on slots counts: each slot's key, which is NULL in the rows that the slot doesn't take."""

from collections.abc import Sequence

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.sql import Node, call
from year_profiler.measure import probe
from year_profiler.measure.rough import HASH_RANGE
from year_profiler.measure.slots import Slot
from year_profiler.measure.tally import DAY, YEAR, Tally
from year_profiler.plan.plan import Target
from year_profiler.records.parts import NEWEST_MONTHS
from year_profiler.records.shapes import SHAPED_LENGTH
from year_profiler.records.source import Column

MONTH = sql.column("m")
_BUCKET, _PROBED = sql.column("bucket"), sql.column("probed")


class SlotRows:
    def __init__(self, tally: Tally, slots: Sequence[Slot]) -> None:
        self._tally, self._slots, self._dialect, self._day = tally, slots, tally.plan.dialect, tally.day_key()
        self._values: dict[str, tuple[str, Node]] = {}
        self._marks: dict[str, Node] = {}
        self.keys = [sql.column(f"k{place}") for place in range(len(slots))]
        self.is_thin = all(slot.is_thin for slot in slots)
        grouped = {each.name for slot in slots for each in self.periods(slot)}
        has_sketches = any(slot.name == "sketch" for slot in slots)
        self.outputs = [YEAR, *[MONTH] * (has_sketches or MONTH.name in grouped), *[DAY] * (DAY.name in grouped)]
        """Beside the keys."""

    def periods(self, slot: Slot) -> list[Node]:
        """What a slot is grouped by, beside its key."""
        if self._day is None or slot.grain in ("year", "table"):
            return [YEAR] * (slot.grain != "table")
        return [YEAR, MONTH] if slot.grain == "month" else [DAY] if self._day.year else [YEAR, DAY]

    def select(self) -> exp.Select:
        tally, once = self._tally, self._dialect.evaluated_once
        pairs = list(map(self._key, self._slots))
        inputs = dict(self._values.values())
        inputs |= {DAY.name: self._day.key} if self._day and DAY in self.outputs else {}
        inputs |= {MONTH.name: tally.month()} if MONTH in self.outputs else {}
        if any(slot.is_probed for slot in self._slots):
            inputs[_BUCKET.name] = probe.bucket(tally)
            self._marks[_PROBED.name] = probe.is_below(_BUCKET, probe.bounds(tally))
        rows = tally.read(inputs)
        if self._marks:
            marks = (sql.named(each, name) for name, each in self._marks.items())
            rows = once(sql.select([exp.Star(), *marks], once(rows)))
        outputs = {each.name: each for each in self.outputs}
        for key, (value, only) in zip(self.keys, pairs, strict=True):
            outputs[key.name] = value if only is None else sql.when(only, value)
        conditions = list({id(only): only for _, only in pairs if only is not None}.values())
        return once(sql.select(outputs, rows, where=[sql.folded(conditions, exp.Or)] if self.is_thin else []))

    def _value(self, target: Target) -> Node:
        if target.name not in self._values:
            self._values[target.name] = f"c{len(self._values)}", self._tally.value(target)
        return sql.column(self._values[target.name][0])

    def _hash(self, hashed: Node | None, divisor: int) -> Node:
        self._marks[alias := f"h{len(self._marks)}"] = self._dialect.remainder(sql.literal(hashed), divisor)
        return sql.column(alias)

    def _key(self, slot: Slot) -> tuple[Node, Node | None]:
        """Give what it groups by, and the condition on the rows that it takes."""
        dialect, probed = self._dialect, _PROBED if slot.is_probed else None
        if slot.target is None:
            values = [(self._value(each), each.column) for each in slot.compared]
            return dialect.fingerprint(values), probed and self._is_searched(values)
        value, column = self._value(slot.target), slot.target.column
        if slot.name == "sketch":
            hashed = self._hash(dialect.checksum([(value, column)]), HASH_RANGE)
            bounds = {year: HASH_RANGE >> level for year, level in slot.levels.items()}
            is_taken = [probe.is_below(hashed, bounds)] if any(slot.levels.values()) else []
            return hashed, sql.all_of(*is_taken, sql.not_null(value))
        if slot.name == "shapes":
            return dialect.shape(call("SUBSTRING", value, 1, SHAPED_LENGTH)), probed
        value = dialect.finite(value, column)
        return dialect.to_double(value) if slot.name == "middles" else value, probed

    def _is_searched(self, values: Sequence[tuple[Node, Column]]) -> Node:
        """A row that occurs very often meets itself in the probe, and one that occurs twice in a share of the values.

        The newest months are taken whole, as the next runs will take them.
        """
        tally = self._tally
        by_values = probe.is_below(self._hash(self._dialect.hash(values), probe.BUCKETS), probe.bounds(tally))
        newest = tally.plan.year_column.period.newest(tally.read_keys, tally.plan.today, NEWEST_MONTHS)
        months = (sql.all_of(sql.equal(YEAR, k // 100), sql.equal(MONTH, k % 100)) for k in newest if k % 100)
        return sql.any_of(_PROBED, by_values, *months)
