"""The second scan's statement.

Values are counted in their own types, one grouping set per column. Only the counted values are turned into text,
shaped and ranked, so the costly steps grow with the distinct values and not with the rows. From the inside out:

1. `_rows` reads the columns.
2. `_counted` gives a row for each column, year and value; and for each day too, where that is wanted.
3. `_faceted` sums those into values by year, shapes by year, and labels by day. A label is a value or a shape.
4. `_packed` joins each label's days into one text, so that the answer doesn't grow a row for each.
5. `_ranked` orders each list, and `statement` keeps its head.
"""

from collections.abc import Collection, Sequence

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.sql import Node, call
from year_profiler.measure.probe import probe_of
from year_profiler.measure.tally import DAY, LISTED_VALUES, YEAR, Tally
from year_profiler.plan.plan import Target
from year_profiler.records.shapes import SHAPED_LENGTH
from year_profiler.records.source import Column

VALUE_LENGTH = 200
ALL_VALUES = 64
"""Listed for a column with few values, whose medians then follow from the list."""
RAREST_CODE = 200
"""Among many texts, one that takes a share of one in so many may be a code, and is listed too."""
DAY_DIGITS = 10**8
_WHOLE_ROW = Column(name="", data_type="BIGINT", kind="integer")

_SLOT, _TEXT, _FLOAT, _SHAPE, _ROWS = map(sql.column, ("slot", "text", "float", "shape", "k"))
_LABEL, _DAYS = sql.column("label"), sql.column("days")
_COUNT, _RANK, _TOTAL, _GROUPS = map(sql.column, ("n", "rank", "total", "groups"))


class FrequencyQuery:
    """A column's slot is its place in `targets`."""

    def __init__(
        self, tally: Tally, targets: Sequence[Target], *, finds_copies: bool = False, is_probe: bool = False
    ) -> None:
        self._tally, self._targets, self._dialect = tally, targets, tally.plan.dialect
        slots = list(enumerate(targets))
        self.many = {slot for slot, target in slots if tally.has_many_values(target)}
        self.varied = {slot for slot, target in slots if tally.is_varied(target)}
        """Their values that occur once are dropped, which spares sorting a whole key column."""
        self.coded = {slot for slot in self.many if targets[slot].column.kind == "text"}
        self.shaped = {slot for slot, target in slots if wants_shapes(tally, target)}
        probed = {slot for slot, _ in slots} if is_probe else self.varied
        self.probe = probe_of(tally) if probed else None
        self.probed = probed if self.probe else set()
        """Counted in the probe's rows alone."""
        self.few = {
            slot for slot, t in slots if slot not in self.many and (may_hold_codes(t) or t.name in tally.simple)
        }
        self._day = tally.day_key()
        has_copies = finds_copies and tally.years_with_copies != set()
        self._compared = [tally.compared_targets()] if has_copies and self._day else []
        self.copies = len(targets) if self._compared else None
        """The slot of whole rows but for their ids, whose count by day is that of their copies."""
        if has_copies and tally.years_with_copies and [tally.sound_targets()] != self._compared:
            self._compared.append(tally.sound_targets())
        self.whole_rows = range(len(targets), len(targets) + len(self._compared))
        self.duplicates = self.whole_rows[-1] if self._compared[-1:] == [tally.sound_targets()] else None
        """The slot of whole rows in all their columns."""
        # Shaping every value of every day is too much for all rows of a large table.
        dated = self.few | (self.shaped & self.probed if tally.is_large and tally.reads_probe_apart else self.shaped)
        self._dated = (dated | ({len(targets)} if self._compared else set())) if self._day else set()
        # With all years counted in the first grouping too, single values can be dropped before they become text.
        has_room = 2 * len(targets) < self._dialect.max_grouping_sets and not self._dialect.has_stack
        self._drops_early = bool(self.varied) and has_room and not self.probe and not tally.sample_percent

    def statement(self) -> Node:
        """Give slot, year, rank, text, float, shape, label, days and count; then the list's sum and its length."""
        is_code = sql.all_of(_slot_in(self.coded), sql.op(sql.op(_COUNT, exp.Mul, RAREST_CODE), exp.GTE, _TOTAL))
        most = sql.when(sql.any_of(sql.negate(_slot_in(self.many)), is_code), ALL_VALUES, LISTED_VALUES)
        text = call("SUBSTRING", _TEXT, 1, VALUE_LENGTH)
        if hidden := [slot for slot, target in enumerate(self._targets) if target.sensitive]:
            text = sql.when(_slot_in(hidden), "-", text)  # only the counts of their values leave the warehouse
        outputs = [_SLOT, YEAR, _RANK, text, _FLOAT, _SHAPE, _LABEL, _DAYS, _COUNT]
        return sql.select([*outputs, _TOTAL, _GROUPS], self._ranked(), where=[sql.op(_RANK, exp.LTE, most)])

    @property
    def _keys(self) -> list[tuple[Node, Column]]:
        columns = [*(target.column for target in self._targets), *[_WHOLE_ROW] * len(self._compared)]
        return [(sql.column(f"c{slot}"), column) for slot, column in enumerate(columns)]

    def _rows(self) -> exp.Select:
        dialect, once = self._dialect, self._dialect.evaluated_once
        values = {f"c{slot}": dialect.finite(self._tally.value(t), t.column) for slot, t in enumerate(self._targets)}
        values[DAY.name] = self._day.key if self._day else sql.cast(None, "INT")
        kept = {key: sql.column(key) for key in (YEAR.name, *values)}
        aliases = {t.name: f"r{place}" for place, t in enumerate(self._tally.sound_targets() if self._compared else ())}
        for slot, compared in zip(self.whole_rows, self._compared, strict=True):
            values |= {aliases[target.name]: self._tally.value(target) for target in compared}
            row = dialect.fingerprint([(sql.column(aliases[target.name]), target.column) for target in compared])
            years = sorted(self._tally.years_with_copies or ())
            kept[f"c{slot}"] = sql.when(sql.one_of(YEAR, years), row) if years else row
        if self.probe is None:
            return once(sql.select(kept, self._tally.read(values)))
        if len(self.probed) == len(self._keys):
            return once(sql.select(kept, self.probe.read(values), where=[self.probe.by_year]))
        kept |= {f"c{slot}": sql.when(self.probe.by_year, kept[f"c{slot}"]) for slot in self.probed}
        return once(sql.select(kept, self.probe.read(values)))

    def _counted(self) -> exp.Select:
        """Floats stay numbers, since their text may drop digits."""
        keys = [key for key, _ in self._keys]
        texts = [self._dialect.as_text(key, column) for key, column in self._keys if column.kind != "float"]
        floats = [self._dialect.to_double(key) for key, column in self._keys if column.kind == "float"]
        outputs = {
            YEAR.name: YEAR,
            DAY.name: DAY if self._dated else sql.cast(None, "INT"),
            _SLOT.name: sql.case((sql.not_null(key), slot) for slot, key in enumerate(keys)),
            _TEXT.name: sql.coalesce(*texts or [sql.cast(None, "TEXT")]),
            _FLOAT.name: sql.coalesce(*floats or [self._dialect.to_double(exp.Null())]),
            _ROWS.name: sql.count_rows(),
        }
        sets = [[YEAR, DAY, key] if slot in self._dated else [YEAR, key] for slot, key in enumerate(keys)]
        sets += [[key] for key in keys[: len(self._targets)]] if self._drops_early else []
        # The years' shapes need every value.
        is_needed = [
            sql.any_of(sql.is_null(keys[slot]), sql.not_null(YEAR)) if slot in self.shaped else sql.is_null(keys[slot])
            for slot in [*(sorted(self.varied) if self._drops_early else ()), *range(len(self._targets), len(keys))]
        ]
        is_needed += [
            sql.is_null(keys[slot]) for slot in sorted(self.probed - self.shaped) if not self._tally.sample_percent
        ]
        kept = sql.any_of(sql.op(sql.count_rows(), exp.GT, 1), sql.all_of(*is_needed)) if is_needed else None
        hint = self._dialect.hashing_hint(YEAR)
        return sql.select(outputs, self._rows(), where=hint, group=sql.grouping_sets(sets), having=kept)

    def _stacked(self) -> exp.Select:
        """The same rows as `_counted`."""
        cells: list[sql.Operand] = []
        for slot, (key, column) in enumerate(self._keys):
            is_float = column.kind == "float"
            text = sql.cast(None, "TEXT") if is_float else self._dialect.as_text(key, column)
            day, real = DAY if slot in self._dated else sql.when(exp.false(), DAY), key if is_float else exp.Null()
            cells += [sql.when(sql.not_null(key), slot), text, self._dialect.to_double(real), day]
        keys = [YEAR, _SLOT, _TEXT, _FLOAT, DAY]
        stack = exp.Aliases(this=call("STACK", len(self._keys), *cells), expressions=[key.this for key in keys[1:]])
        rows = sql.select([YEAR, stack], self._rows())
        return sql.select([*keys, sql.named(sql.count_rows(), _ROWS.name)], rows, group=sql.group_by(*keys))

    def _faceted(self) -> exp.Select:
        """An unshaped column has one shape, which is empty. So is the label of whole rows."""
        is_row = _slot_in(self.whole_rows)
        shape = sql.when(_slot_in(self.shaped), self._dialect.shape(call("SUBSTRING", _TEXT, 1, SHAPED_LENGTH)), "")
        no_day, kept = sql.cast(None, "INT"), {node.name: node for node in (_SLOT, YEAR, DAY, _TEXT, _FLOAT, _SHAPE)}
        values = {_TEXT.name: sql.when(sql.negate(is_row), _TEXT), _SHAPE.name: shape}
        # A group by year alone has no day, and an undated row has the day 0.
        values[DAY.name] = sql.when(_slot_in(self._dated), self._day.day) if self._day and self._dated else no_day
        values[_ROWS.name] = sql.when(is_row, sql.op(_ROWS, exp.Sub, 1), _ROWS)
        counted = self._stacked() if self._dialect.has_stack else self._counted()
        shaped = self._dialect.evaluated_once(sql.select(kept | values, counted, where=[sql.not_null(_SLOT)]))
        label = sql.when(
            sql.not_null(DAY), sql.when(_slot_in(self.few), call("SUBSTRING", _TEXT, 1, VALUE_LENGTH), _SHAPE)
        )
        labelled = sql.select(kept | {_ROWS.name: _ROWS, _LABEL.name: label}, shaped)
        facets = [[_SLOT, YEAR, _TEXT, _FLOAT], [_SLOT, YEAR, _SHAPE], [_SLOT, YEAR, DAY, _LABEL]]
        facets += [] if self._drops_early else [[_SLOT, _TEXT, _FLOAT]]
        count = call("SUM", _ROWS)
        is_repeated = sql.any_of(sql.op(count, exp.GT, 1), sql.negate(_slot_in(self.varied)))
        is_value = sql.all_of(sql.any_of(sql.not_null(_TEXT), sql.not_null(_FLOAT)), is_repeated)
        worth_ranking = sql.any_of(is_value, sql.not_null(_SHAPE), sql.not_null(_LABEL))
        outputs = kept | {_LABEL.name: _LABEL, _COUNT.name: count}
        return sql.select(outputs, labelled, group=sql.grouping_sets(facets), having=worth_ranking)

    def _packed(self) -> exp.Select:
        """A day and its count are one number, with the count above the day's eight digits."""
        keys = [_SLOT, YEAR, _TEXT, _FLOAT, _SHAPE, _LABEL]
        number = sql.op(sql.op(sql.cast(_COUNT, "BIGINT"), exp.Mul, DAY_DIGITS), exp.Add, DAY)
        totals = {_COUNT.name: call("SUM", _COUNT), _DAYS.name: self._dialect.join_texts(sql.cast(number, "TEXT"))}
        return sql.select({key.name: key for key in keys} | totals, self._faceted(), group=sql.group_by(*keys))

    def _ranked(self) -> exp.Select:
        facet = [_SLOT, YEAR, sql.case([(sql.not_null(_SHAPE), 1), (sql.not_null(_LABEL), 2)], 0)]
        order = [exp.Ordered(this=_COUNT, desc=True, nulls_first=False), _TEXT, _FLOAT, _SHAPE, _LABEL]
        outputs = {node.name: node for node in (_SLOT, YEAR, _TEXT, _FLOAT, _SHAPE, _LABEL, _DAYS, _COUNT)} | {
            _RANK.name: sql.over(call("ROW_NUMBER"), facet, order),
            _TOTAL.name: sql.over(call("SUM", _COUNT), facet),
            _GROUPS.name: sql.over(sql.count_rows(), facet),
        }
        return sql.select(outputs, self._packed())


def may_hold_codes(target: Target) -> bool:
    return target.column.kind in ("text", "integer", "boolean") and "topValues" in target.metrics


def needs_probe(tally: Tally, target: Target) -> bool:
    """Whether it has too many values to count each one, or to shape each one on every day."""
    has_days = tally.day() is not None
    return tally.is_varied(target) or (has_days and tally.has_many_values(target) and wants_shapes(tally, target))


def wants_shapes(tally: Tally, target: Target) -> bool:
    return target.column.kind == "text" and "shapes" in target.metrics and not tally.is_prose(target)


def _slot_in(slots: Collection[int]) -> Node:
    return sql.one_of(_SLOT, sorted(slots) or [-1])
