"""The statement that sketches a large table.

The rows are read once, and aggregated twice. A sketch takes memory for each counter in each group, so those with many
counters are kept by year alone, and then merged for all years. Only the small ones are kept by day.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.sketching import Sketching
from year_profiler.engines.sql import Node, call
from year_profiler.measure.frequency_sql import VALUE_LENGTH, may_hold_codes, wants_shapes
from year_profiler.measure.tally import DAY, YEAR, Tally
from year_profiler.plan.plan import Target
from year_profiler.records.profile import PROBE_ROWS
from year_profiler.records.shapes import SHAPED_LENGTH
from year_profiler.records.source import NUMBERS

YEAR_COUNTERS = 4096
MERGED_COUNTERS = 32_768
"""For all years, which together have more values than any one of them."""
SHAPED_ROWS = 10 * PROBE_ROWS
"""Of each year: so many rows, drawn by chance, give the shapes of a text that has many values."""
NATIVE_KINDS = ("text", "integer", "float")
"""Any other kind is sketched as text, since a state holds JSON, which may round it or follow the session."""

_HEAD = 256
"""Far more than are listed, so that ties at the list's end fall alike on every run."""
_DAY_SHAPE_COUNTERS, _DAY_SHAPES = 256, 32
_ROWS = "year_profiler_rows"
_DRAWN = sql.column("drawn")


@dataclass(frozen=True)
class Sketch:
    """Of one input, by day or by year. It has three outputs: its head, its counters in use, and its rows."""

    counters: int
    is_by_day: bool
    place: int
    """Of its first output."""


@dataclass(frozen=True)
class ColumnSketches:
    target: Target
    values: Sketch | None
    """By day for codes, whose years are then the sums of their days."""
    shapes: Sketch | None
    """None too where the shapes follow from a few values."""
    day_shapes: Sketch | None
    median: int | None
    """The place of its output. None too where it follows from a few values."""


class SketchQuery:
    """A row of the answer starts with its year and its day. With no day it is a year's; with neither, all years'."""

    def __init__(self, tally: Tally, targets: Sequence[Target], *, finds_copies: bool) -> None:
        dialect = tally.plan.dialect
        assert isinstance(dialect, Sketching), "a dialect that has sketches says how to write them"
        self.sketching: Sketching = dialect
        self._tally, self._dialect, self._day = tally, tally.plan.dialect, tally.day()
        self._read: dict[str, Node] = {DAY.name: self._day} if self._day else {}
        self._aliases: dict[str, str] = {}
        self._inputs: dict[str, Node] = {}
        self._states: dict[bool, dict[str, Node]] = {True: {}, False: {}}
        self._outputs: list[tuple[bool, Node]] = []
        self.columns = [self._add_column(target) for target in targets]
        self.copies: int | None = None
        """The place of each day's rows that repeat another in the compared columns."""
        self.duplicates: int | None = None
        """The place of each year's rows that repeat another in all columns. None if those are its days' copies."""
        if finds_copies:
            self._add_whole_rows()

    def statement(self) -> Node:
        keys = {key.name: key for key in ((YEAR, DAY) if self._day else (YEAR,))}
        rows = sql.select(keys | self._inputs, self._tally.read(self._read))
        parts = [self._aggregated(by_day=by_day) for by_day, states in self._states.items() if states]
        query = parts[0] if len(parts) == 1 else exp.Union(this=parts[0], expression=parts[1], distinct=False)
        return query.with_(sql.name(_ROWS), rows, copy=False)

    def shaped_share(self, year: int) -> float:
        return min(1, SHAPED_ROWS / self._tally.rows[year]) if self._tally.rows.get(year) else 1

    def _aggregated(self, *, by_day: bool) -> exp.Select:
        keys = [YEAR, DAY] if by_day else [YEAR]
        states = {key.name: key for key in keys} | self._states[by_day]
        grouped = sql.select(states, sql.table([_ROWS]), group=sql.group_by(*keys))
        outputs = [node if is_by_day == by_day else exp.Null() for is_by_day, node in self._outputs]
        if by_day:
            return sql.select([YEAR, DAY, *outputs], grouped)
        return sql.select([YEAR, exp.Null(), *outputs], grouped, group=sql.grouping_sets([[YEAR], []]))

    def _add_column(self, target: Target) -> ColumnSketches:
        tally, column, has_day = self._tally, target.column, self._day is not None
        value = self._dialect.finite(self._value(target), column)
        values = shapes = day_shapes = median = None
        if counts_each_value(tally, target):
            is_dated = has_day and (may_hold_codes(target) or wants_shapes(tally, target))
            counters = 2 * tally.most_distinct(target) + 32 if is_dated else YEAR_COUNTERS
            head = counters if is_dated else MERGED_COUNTERS
            values = self._sketch(self._key(value, target), counters, head, by_day=is_dated)
            return ColumnSketches(target, values, shapes, day_shapes, median)
        if "topValues" in target.metrics:
            values = self._sketch(self._key(value, target), YEAR_COUNTERS, _HEAD, by_day=False)
        if wants_shapes(tally, target):
            # A row that isn't drawn gives the regular expressions a NULL, which costs nothing.
            shape = self._input(
                self._dialect.shape(sql.when(self._drawn(), call("SUBSTRING", value, 1, SHAPED_LENGTH)))
            )
            shapes = self._sketch(shape, YEAR_COUNTERS, _HEAD, by_day=False)
            day_shapes = self._sketch(shape, _DAY_SHAPE_COUNTERS, _DAY_SHAPES, by_day=True) if has_day else None
        if wants_median(target):
            digests = self._state(self.sketching.digest_numbers(self._input(self._dialect.to_double(value))), False)
            median = self._output(self.sketching.median_of_digests(digests), False)
        return ColumnSketches(target, values, shapes, day_shapes, median)

    def _key(self, value: Node, target: Target) -> Node:
        """A long text is cut, so that a state stays small, and ends in its hash, so that it stays apart from others."""
        column, longest = target.column, self._tally.total(target, "max_length")
        if column.kind not in NATIVE_KINDS:
            return self._input(self._dialect.as_text(value, column))
        if column.kind != "text" or (longest is not None and longest <= VALUE_LENGTH):
            return self._input(value)
        hashed = sql.cast(self._dialect.fingerprint([(value, column)]), "TEXT")
        cut = call("CONCAT", call("SUBSTRING", value, 1, VALUE_LENGTH), hashed)
        return self._input(sql.when(sql.op(self._dialect.length(value), exp.GT, VALUE_LENGTH), cut, value))

    def _sketch(self, value: Node, counters: int, head: int, *, by_day: bool) -> Sketch:
        state = self._state(self.sketching.count_values(value, counters), by_day)
        rows, room = self._state(call("COUNT", value), by_day), counters
        if not by_day:
            state, rows, room = self.sketching.merge_counts(state, MERGED_COUNTERS), call("SUM", rows), MERGED_COUNTERS
        place = self._output(self.sketching.most_counted(state, head), by_day)
        self._output(self.sketching.counters_in_use(state, room), by_day)
        self._output(rows, by_day)
        return Sketch(counters, by_day, place)

    def _add_whole_rows(self) -> None:
        compared, sound = self._tally.compared_targets(), self._tally.sound_targets()
        if self._day:
            self.copies = self._output(self._repeats(compared, by_day=True), True)
        is_day_compared = any(target.name == self._tally.plan.year_column.column.name for target in compared)
        if not (self._day and is_day_compared and compared == sound):
            self.duplicates = self._output(call("SUM", self._repeats(sound, by_day=False)), False)

    def _repeats(self, targets: Sequence[Target], *, by_day: bool) -> Node:
        row = self._input(self._dialect.fingerprint([(self._value(target), target.column) for target in targets]))
        return self._state(sql.op(sql.count_rows(), exp.Sub, sql.count_distinct(row)), by_day)

    def _drawn(self) -> Node:
        """By chance and not by a hash, which would take or leave all copies of a value together."""
        shares = [(year, share) for year in sorted(self._tally.rows) if (share := self.shaped_share(year)) < 1]
        if not shares:
            return sql.literal(True)
        self._read[_DRAWN.name] = self._dialect.random()
        return sql.op(_DRAWN, exp.LTE, sql.case([(sql.equal(YEAR, year), share) for year, share in shares], 1))

    def _value(self, target: Target) -> Node:
        alias = self._aliases.setdefault(target.name, f"c{len(self._aliases)}")
        self._read[alias] = self._tally.value(target)
        return sql.column(alias)

    def _input(self, value: Node) -> Node:
        self._inputs[alias := f"v{len(self._inputs)}"] = value
        return sql.column(alias)

    def _state(self, aggregate: Node, by_day: bool) -> Node:
        self._states[by_day][alias := f"s{len(self._states[by_day])}"] = aggregate
        return sql.column(alias)

    def _output(self, value: Node, by_day: bool) -> int:
        self._outputs.append((by_day, value))
        return len(self._outputs) + 1


def counts_each_value(tally: Tally, target: Target) -> bool:
    """A sensitive column's values stay in the warehouse, however few they are."""
    return not tally.has_many_values(target) and not target.sensitive


def wants_median(target: Target) -> bool:
    return target.column.kind in NUMBERS and "median" in target.metrics
