"""The statement that counts slots.

Values are counted in their own types. Only the counted ones are turned into text and ranked, so the costly steps grow
with the distinct values and not with the rows. From the inside out:

1. `SlotRows` gives each slot's key.
2. `_by_sets` gives a row for each slot, period and value. Two other forms give the same, where they are cheaper.
3. `_packed` joins a label's days into one text, so that the answer doesn't grow a row for each.
4. `statement` ranks the labels of each month or year, and keeps the first.
"""

from collections.abc import Callable, Sequence

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.sql import Node, call
from year_profiler.measure.sketches import MONTH_BITS
from year_profiler.measure.slot_rows import MONTH, SlotRows
from year_profiler.measure.slots import Slot
from year_profiler.measure.tally import DAY, YEAR, Tally
from year_profiler.records.source import Column

VALUE_LENGTH = 200
MIDDLES = 21
"""So many numbers stand for a month's. It is odd, so that one of them is the median."""

_NUMBERS = Column(name="", data_type="DOUBLE", kind="float")
_TEXTS = Column(name="", data_type="TEXT", kind="text")
_KEYED = "year_profiler_rows"
_SLOT, _TEXT, _FLOAT, _ITEM, _ROWS = map(sql.column, ("slot", "text", "float", "item", "k"))
_COUNT, _RANK, _TOTAL, _REACHED, _OWN_MONTH = map(sql.column, ("n", "rank", "total", "reached", "own_month"))
_IS_REPEATED = sql.op(sql.count_rows(), exp.GT, 1)


def label_column(slot: Slot) -> Column | None:
    """What its labels are values of. Hashes have none."""
    if slot.target is None or slot.name == "sketch":
        return None
    return {"middles": _NUMBERS, "shapes": _TEXTS}.get(slot.name, slot.target.column)


class SlotQuery:
    """A slot's number is its place in `slots`."""

    def __init__(self, tally: Tally, slots: Sequence[Slot]) -> None:
        self._tally, self._slots, self._dialect, self._rows = tally, slots, tally.plan.dialect, SlotRows(tally, slots)
        self._keyed = list(zip(slots, self._rows.keys, strict=True))

    def statement(self) -> Node:
        """Give slot, year, month, text, float, items and count; then its list's sum, and that up to the float."""
        period, outputs = [_SLOT, YEAR, MONTH], [_SLOT, YEAR, MONTH, _TEXT, _FLOAT, _ITEM, _COUNT]
        is_middles = self._among(lambda slot: slot.name == "middles")
        # One order serves all, so the rows are sorted once.
        by_count = sql.when(is_middles, 0, _COUNT) if is_middles else _COUNT
        order = [exp.Ordered(this=by_count, desc=True, nulls_first=False), _TEXT, _FLOAT]
        windows = {_TOTAL.name: sql.over(call("SUM", _COUNT), period)}
        windows[_REACHED.name] = sql.over(call("SUM", _COUNT), period, order) if is_middles else _COUNT
        kept = [sql.any_of(sql.negate(is_middles), self._is_middle())] if is_middles else []
        if limits := sorted({slot.most for slot in self._slots if slot.most}):
            windows[_RANK.name] = sql.over(call("ROW_NUMBER"), period, order)
            places = {most: [place for place, slot in enumerate(self._slots) if slot.most == most] for most in limits}
            kept.append(sql.op(_RANK, exp.LTE, sql.case(((sql.one_of(_SLOT, places[n]), n) for n in limits), _RANK)))
        ranked = sql.select({each.name: each for each in outputs} | windows, self._packed())
        return sql.select([*outputs, _TOTAL, _REACHED], ranked, where=kept)

    def _is_middle(self) -> Node:
        def passed(rows: Node) -> Node:
            part = sql.op(sql.op(self._dialect.to_double(rows), exp.Mul, MIDDLES), exp.Div, _TOTAL)
            return call("FLOOR", sql.op(part, exp.Add, 0.5))

        return sql.op(passed(_REACHED), exp.GT, passed(sql.op(_REACHED, exp.Sub, _COUNT)))

    def _among(self, test: Callable[[Slot], bool]) -> Node | None:
        places = [place for place, slot in enumerate(self._slots) if test(slot)]
        return sql.one_of(_SLOT, places) if places else None

    def _labels(self, slots: Sequence[tuple[Slot, Node]]) -> dict[str, Node]:
        """Floats stay numbers, since their text may drop digits."""
        dialect, labelled = self._dialect, [(key, each) for slot, key in slots if (each := label_column(slot))]
        texts = [dialect.as_text(key, column) for key, column in labelled if column.kind != "float"]
        floats = [dialect.to_double(key) for key, column in labelled if column.kind == "float"]
        return {
            _TEXT.name: sql.coalesce(*texts or [dialect.cast(None, "TEXT")]),
            _FLOAT.name: sql.coalesce(*floats or [dialect.to_double(exp.Null())]),
        }

    def _hash_and_months(self, hashed: Node | None, month: Node) -> Node:
        if hashed is None:
            return self._dialect.cast(None, "BIGINT")
        months = self._dialect.any_bits(self._dialect.bit(month))
        return sql.op(sql.op(self._dialect.cast(hashed, "BIGINT"), exp.Mul, MONTH_BITS), exp.Add, months)

    def _outputs(self, slots: Sequence[tuple[Slot, Node]], number: Node, month: Node) -> dict[str, Node]:
        grouped = {each.name for slot, _ in slots for each in self._rows.periods(slot)}
        outputs = {
            each.name: each if each.name in grouped else self._dialect.cast(None, "INT") for each in (YEAR, MONTH)
        }
        outputs |= {DAY.name: DAY if DAY.name in grouped else exp.Null()} if DAY in self._rows.outputs else {}
        hashes = [key for slot, key in slots if slot.name == "sketch"]
        item = self._hash_and_months(sql.coalesce(*hashes) if hashes else None, month)
        return outputs | {_SLOT.name: number, **self._labels(slots), _ITEM.name: item, _ROWS.name: sql.count_rows()}

    def _by_sets(self) -> Node:
        rows, number = self._rows.select(), sql.case((sql.not_null(key), n) for n, key in enumerate(self._rows.keys))
        if MONTH in self._rows.outputs:  # some engines blank a grouped column inside aggregates too
            rows.select(sql.named(MONTH, _OWN_MONTH.name), copy=False)
        sets = sql.grouping_sets([*self._rows.periods(slot), key] for slot, key in self._keyed)
        singles = [sql.is_null(key) for slot, key in self._keyed if slot.only_repeats]
        kept = sql.any_of(_IS_REPEATED, sql.folded(singles, exp.And)) if singles else None
        outputs = self._outputs(self._keyed, number, _OWN_MONTH)
        return sql.select(outputs, rows, where=self._dialect.hashing_hint(YEAR), group=sets, having=kept)

    def _by_branches(self) -> Node:
        """Each branch reads only its own columns of the table, unless all take so few rows that those can be held."""
        branches = [self._branch(place, slot, key) for place, (slot, key) in enumerate(self._keyed)]
        every = exp.union(*branches, distinct=False, copy=False) if branches[1:] else branches[0]
        rows, is_held = self._rows.select(), self._rows.is_thin
        if is_held:  # a sort packs them, where each branch would else get thousands of all but empty blocks
            rows.order_by(YEAR, copy=False)
        return every.with_(sql.name(_KEYED), rows, materialized=is_held, copy=False)

    def _branch(self, place: int, slot: Slot, key: Node) -> exp.Select:
        outputs, keys = self._outputs([(slot, key)], sql.literal(place), MONTH), [*self._rows.periods(slot), key]
        shares = [(rank + 0.5) / MIDDLES for rank in range(MIDDLES)]
        if slot.name == "middles" and (middles := self._dialect.quantiles(key, shares)):  # the windows then sort few
            outputs |= {_FLOAT.name: middles, _ROWS.name: sql.op(sql.count_rows(), exp.Div, MIDDLES)}
            keys.remove(key)
        kept = _IS_REPEATED if slot.only_repeats else None
        return sql.select(
            outputs, sql.table([_KEYED]), where=[sql.not_null(key)], group=sql.group_by(*keys), having=kept
        )

    def _by_stack(self) -> Node:
        hashed, periods = (
            sql.column("hashed"),
            {each.name: sql.column(f"own_{each.name}") for each in (YEAR, MONTH, DAY)},
        )
        cells: list[sql.Operand] = []
        for place, (slot, key) in enumerate(self._keyed):
            for each in (YEAR, MONTH, DAY):
                blank = sql.when(exp.false(), each) if each in self._rows.outputs else sql.cast(None, "INT")
                cells.append(each if each in self._rows.periods(slot) else blank)
            cells += [sql.when(sql.not_null(key), place), *self._labels([(slot, key)]).values()]
            cells.append(sql.cast(None if label_column(slot) else key, "BIGINT"))
        keys = [*periods.values(), _SLOT, _TEXT, _FLOAT, hashed]
        stack = exp.Aliases(this=call("STACK", len(self._keyed), *cells), expressions=[key.this for key in keys])
        rows = sql.select([stack, *[MONTH] * (MONTH in self._rows.outputs)], self._rows.select())
        is_sketch, is_thinned = self._among(lambda s: s.name == "sketch"), self._among(lambda s: s.only_repeats)
        outputs = periods | {each.name: each for each in (_SLOT, _TEXT, _FLOAT)} | {_ROWS.name: sql.count_rows()}
        outputs[_ITEM.name] = self._hash_and_months(is_sketch and sql.when(is_sketch, hashed), MONTH)
        kept = is_thinned and sql.any_of(_IS_REPEATED, sql.negate(is_thinned))
        return sql.select(outputs, rows, group=sql.group_by(*keys), having=kept)

    def _counted(self) -> Node:
        tally = self._tally
        if self._dialect.branches_cheaply and tally.reads_many_rows and tally.plan.is_table:
            return self._by_branches()
        return self._by_stack() if self._dialect.has_stack else self._by_sets()

    def _packed(self) -> exp.Select:
        """An item is a count times 100 plus its day of the month. The label of whole rows is that day."""
        dialect, day_key = self._dialect, self._tally.day_key()
        # A long text is cut, and ends in its hash, so that it stays apart from others.
        tail = sql.cast(dialect.fingerprint([(_TEXT, _TEXTS)]), "TEXT")
        cut = call("CONCAT", call("SUBSTRING", _TEXT, 1, VALUE_LENGTH), tail)
        outputs = {each.name: each for each in (_SLOT, YEAR, MONTH, _FLOAT, _ITEM, _ROWS)}
        outputs[_TEXT.name] = sql.when(sql.op(dialect.length(_TEXT), exp.GT, VALUE_LENGTH), cut, _TEXT)
        counted, day = self._counted(), sql.literal(0)
        if day_key and DAY in self._rows.outputs:
            is_dated = sql.literal(self._among(lambda slot: slot.grain == "day"))
            dated = {YEAR.name: sql.when(is_dated, day_key.year, YEAR)} if day_key.year else {}
            dated[DAY.name] = sql.when(is_dated, sql.cast(sql.op(day_key.day, exp.Mod, 10_000), "INT"))
            counted = sql.select({name: sql.column(name) for name in outputs} | dated, counted)
            day = sql.op(DAY, exp.Mod, 100)
            outputs[MONTH.name] = sql.coalesce(sql.cast(sql.op(sql.op(DAY, exp.Sub, day), exp.Div, 100), "INT"), MONTH)
        if is_listed := self._among(lambda slot: slot.grain == "day" and slot.target is not None):
            item = sql.op(sql.op(sql.cast(_ROWS, "BIGINT"), exp.Mul, 100), exp.Add, day)
            outputs[_ITEM.name] = sql.when(is_listed, item, _ITEM)
        if is_row := self._among(lambda slot: slot.target is None):
            outputs[_TEXT.name] = sql.when(is_row, sql.cast(day, "TEXT"), outputs[_TEXT.name])
            outputs[_ROWS.name] = sql.when(is_row, sql.op(_ROWS, exp.Sub, 1), _ROWS)
        items, keys = sql.select(outputs, counted, where=[sql.not_null(_SLOT)]), [_SLOT, YEAR, MONTH, _TEXT, _FLOAT]
        totals = {_COUNT.name: call("SUM", _ROWS), _ITEM.name: dialect.join_texts(sql.cast(_ITEM, "TEXT"))}
        return sql.select({key.name: key for key in keys} | totals, items, group=sql.group_by(*keys))
