"""The second scan: each year's frequent values and shapes of text, for all columns at once.

Values are counted in their own types, one grouping set per column. Only the counted values are turned into text,
shaped and ranked, so the costly steps grow with the distinct values and not with the rows.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate

from sqlglot import exp

from year_profiler.measure.merge import TOP_VALUES, finite_count, merge_counts
from year_profiler.measure.tally import YEAR, Cell, Tally, mark_estimated
from year_profiler.measure.totals import as_text, finite
from year_profiler.measure.values import from_text
from year_profiler.plan.plan import Target
from year_profiler.records.base import Number
from year_profiler.records.profile import ValueCount
from year_profiler.records.source import NUMBERS
from year_profiler.warehouse import sql
from year_profiler.warehouse.base import Row
from year_profiler.warehouse.sql import Node, call

VALUE_LENGTH = 200
SHAPED_LENGTH = 40
_ALL_VALUES = 64
"""Listed for a column with few values, which then needs no third scan."""
_PROBE_TOLERANCE = 0.25
_LEAST_PROBED = 50
"""Among many values, one that a sample holds less often tops the list by luck, and its count would be overstated."""

_SLOT, _TEXT, _FLOAT, _SHAPE, _COUNT = map(sql.column, ("slot", "text", "float", "shape", "n"))
_RANK, _TOTAL = map(sql.column, ("rank", "total"))

Counts = list[ValueCount]


class FrequencyScan:
    def __init__(self, tally: Tally, targets: Sequence[Target]) -> None:
        self._tally, self._targets, self._dialect = tally, targets, tally.plan.dialect
        self._many = [slot for slot, target in enumerate(targets) if tally.has_many_values(target)]
        self._shaped = [slot for slot, target in enumerate(targets) if self._wants_shapes(target)]
        self._probe = tally.probe(targets)

    @staticmethod
    def wants(tally: Tally, target: Target) -> bool:
        wanted = "topValues" in target.metrics or ("shapes" in target.metrics and target.column.kind == "text")
        return wanted and tally.plan.dialect.max_grouping_sets > 0

    def statement(self) -> Node:
        is_listed = sql.op(_RANK, exp.LTE, sql.when(self._slot_in(self._many), TOP_VALUES, _ALL_VALUES))
        text = call("SUBSTRING", _TEXT, 1, VALUE_LENGTH)
        return sql.select([_SLOT, YEAR, _RANK, text, _FLOAT, _SHAPE, _COUNT, _TOTAL], self._ranked(), where=[is_listed])

    def _counted(self) -> exp.Select:
        """A row for each column, year and value. Floats stay numbers, since their text may drop digits."""
        inputs = {}
        for slot, target in enumerate(self._targets):
            value = finite(self._dialect, self._tally.value(target), target.column)
            inputs[f"c{slot}"] = sql.when(self._probe, value) if self._is_probed(slot) and self._probe else value
        keys = list(map(sql.column, inputs))
        pairs = [(key, target.column) for key, target in zip(keys, self._targets, strict=True)]
        texts = [as_text(self._dialect, key, column) for key, column in pairs if column.kind != "float"]
        floats = [self._dialect.to_double(key) for key, column in pairs if column.kind == "float"]
        outputs = {
            YEAR.name: YEAR,
            _SLOT.name: sql.case((sql.not_null(key), slot) for slot, key in enumerate(keys)),
            _TEXT.name: sql.coalesce(*texts or [sql.cast(None, "TEXT")]),
            _FLOAT.name: sql.coalesce(*floats or [self._dialect.to_double(exp.Null())]),
            _COUNT.name: sql.count_rows(),
        }
        return sql.select(outputs, self._tally.read(inputs), group=sql.grouping_sets([YEAR, key] for key in keys))

    def _faceted(self) -> exp.Select:
        """Values by year, values over all years, and shapes by year. An unshaped column has one shape: empty."""
        shape = self._dialect.shape(call("SUBSTRING", _TEXT, 1, SHAPED_LENGTH))
        kept = {node.name: node for node in (_SLOT, YEAR, _TEXT, _FLOAT)}
        shaped = sql.select(
            kept | {_COUNT.name: _COUNT, _SHAPE.name: sql.when(self._slot_in(self._shaped), shape, "")},
            self._counted(),
            where=[sql.not_null(_SLOT)],
        )
        facets = ([_SLOT, YEAR, _TEXT, _FLOAT], [_SLOT, _TEXT, _FLOAT], [_SLOT, YEAR, _SHAPE])
        count = call("SUM", _COUNT)
        # Among many values, one that occurs once isn't frequent. Dropping those spares sorting a whole key column.
        worth_ranking = sql.any_of(
            sql.op(count, exp.GT, 1), sql.not_null(_SHAPE), sql.negate(self._slot_in(self._many))
        )
        outputs = kept | {_SHAPE.name: _SHAPE, _COUNT.name: count}
        return sql.select(outputs, shaped, group=sql.grouping_sets(facets), having=worth_ranking)

    def _ranked(self) -> exp.Select:
        facet = [_SLOT, YEAR, sql.when(sql.is_null(_SHAPE), 0, 1)]
        order = [exp.Ordered(this=_COUNT, desc=True, nulls_first=False), _TEXT, _FLOAT, _SHAPE]
        outputs = {node.name: node for node in (_SLOT, YEAR, _TEXT, _FLOAT, _SHAPE, _COUNT)} | {
            _RANK.name: sql.over(call("ROW_NUMBER"), facet, order),
            _TOTAL.name: sql.over(call("SUM", _COUNT), facet),
        }
        return sql.select(outputs, self._faceted())

    def record(self, rows: Sequence[Row]) -> None:
        values: dict[tuple[int, int | None], Counts] = defaultdict(list)
        shapes: dict[tuple[int, int | None], Counts] = defaultdict(list)
        totals: dict[tuple[int, int | None], int] = {}
        for slot, year, _, text, real, shape, count, total in sorted(rows, key=lambda row: row[2]):
            key = (int(slot), None if year is None else int(year))
            if shape is not None:
                shapes[key].append(ValueCount(value=shape, count=int(count)))
                totals[key] = int(total)
            else:
                value = float(real) if text is None else from_text(text, self._targets[key[0]].column.kind)
                values[key].append(ValueCount(value=value, count=int(count)))
        for slot, target in enumerate(self._targets):
            cells = self._tally.cells[target.name]
            for year, cell in cells.items():
                lists = {"top_values": values[slot, year]} if "topValues" in target.metrics else {}
                lists |= {"shapes": shapes[slot, year][:TOP_VALUES]} if slot in self._shaped else {}
                if year is None:
                    self._record_all_years(slot, cell, lists)
                else:
                    self._record_year(slot, year, cell, lists, totals.get((slot, year), 0))
            if not self._is_probed(slot) and not self._tally.sample_percent:
                _derive_if_complete(target, [(cell, values[slot, year]) for year, cell in cells.items()])

    def _record_year(self, slot: int, year: int, cell: Cell, lists: dict[str, Counts], counted: int) -> None:
        share = self._tally.probe_share(year) if self._is_probed(slot) else 1
        if share == 1 and not self._tally.sample_percent:
            cell.update(lists)
            return
        # A probe that is far off its size took or missed a crowd of identical rows, and would misstate every share.
        expected = finite_count(cell) * share
        if counted and abs(counted - expected) <= _PROBE_TOLERANCE * expected:
            for metric, counts in lists.items():
                frequent = [entry for entry in counts if entry.count >= _LEAST_PROBED or slot not in self._many]
                cell[metric] = scaled(frequent, finite_count(cell) / counted)
            mark_estimated(cell, *lists)

    def _record_all_years(self, slot: int, cell: Cell, lists: dict[str, Counts]) -> None:
        years = [each for year, each in self._tally.cells[self._targets[slot].name].items() if year is not None]
        inexact = self._is_probed(slot) or self._tally.sample_percent
        for metric, counts in lists.items():
            by_year = [year.get(metric, ()) for year in years]
            cell[metric] = merge_counts(by_year, TOP_VALUES) if inexact or metric == "shapes" else counts
            if inexact or (metric == "shapes" and any(len(listed) == TOP_VALUES for listed in by_year)):
                mark_estimated(cell, metric)

    def _wants_shapes(self, target: Target) -> bool:
        return target.column.kind == "text" and "shapes" in target.metrics and not self._tally.is_prose(target)

    def _is_probed(self, slot: int) -> bool:
        return self._probe is not None and slot in self._many

    @staticmethod
    def _slot_in(slots: Sequence[int]) -> Node:
        return sql.one_of(_SLOT, slots or [-1])


def scaled(counts: Sequence[ValueCount], factor: float) -> Counts:
    return [ValueCount(value=entry.value, count=round(entry.count * factor)) for entry in counts]


def _derive_if_complete(target: Target, listed: Sequence[tuple[Cell, Counts]]) -> None:
    """Where the lists hold every value, the distinct counts and medians follow from them."""
    if any(sum(entry.count for entry in counts) != cell["values_count"] for cell, counts in listed):
        return
    for cell, counts in listed:
        if "distinct" in target.metrics:
            cell.update(distinct_count=len(counts), duplicate_count=cell["values_count"] - len(counts))
        if "median" in target.metrics and target.column.kind in NUMBERS:
            cell["median"] = _median(counts) if counts else None


def _median(counts: Counts) -> Number:
    ordered = sorted((float(entry.value), entry.count) for entry in counts)
    reached = list(accumulate(count for _, count in ordered))
    lower, upper = (
        next(value for (value, _), end in zip(ordered, reached, strict=True) if end > position)
        for position in ((reached[-1] - 1) // 2, reached[-1] // 2)
    )
    return lower / 2 + upper / 2
