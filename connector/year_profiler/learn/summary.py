"""The one statement that proposes checks in a row: counts and sums over a sample, in groups of five rows.

What adds up in each row adds up in a group, and so do the logarithms of a product. Rows with the same nulls and zeros
are put together, so that most groups have all the values that a formula needs.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.sql import Node, call
from year_profiler.engines.warehouse import Row
from year_profiler.learn.fields import looks_nested
from year_profiler.learn.key_names import is_named_as_key
from year_profiler.learn.sample import sample_of, third_of
from year_profiler.names import is_bookkeeping
from year_profiler.plan.plan import Plan, Target
from year_profiler.records.days import Array
from year_profiler.records.profile import LEAST_HOLDERS
from year_profiler.records.source import DATES, NUMBERS, Column

_COMPARED_NUMBERS = 3
"""Each number is compared with so many before it."""
_NO_LOG = 10**9
_BASE = LEAST_HOLDERS + 1
_THIRD, _GROUP, _PATTERN, _STEP = map(sql.column, ("third", "bunch", "pattern", "step"))


@dataclass(frozen=True)
class Summary:
    """Each array has a row for each group. A mean is NaN unless all the group's rows have a part in it."""

    thirds: Array
    filled: dict[str, Array]
    numbers: Sequence[Column]
    means: Array
    logs: Array
    logs_of_rest: Array
    """The logarithms of 1 less the number, as a discount enters a price."""
    comparisons: dict[tuple[Column, Column], Array]
    """The rows in which the first is less, more, and equal though not zero."""
    documents: Sequence[Column]
    """The texts that look like JSON."""


class SummaryScan:
    def __init__(self, plan: Plan, targets: Sequence[Target]) -> None:
        self._plan, self._dialect, dating = plan, plan.dialect, plan.year_column.column
        self._columns = [target.column for target in targets]
        own = [each for each in targets if each.name != dating.name and not each.sensitive]
        numbers = (each.column for each in own if each.column.kind in NUMBERS and "moments" in each.metrics)
        self._numbers = [each for each in numbers if not is_named_as_key(each.name)]
        reads_text = plan.dialect.documents and plan.dialect.documents.reads_text
        self._texts = [c for c in self._columns if c.kind == "text" and not c.parent and reads_text]
        dates = [each.column for each in own if each.column.kind in DATES and "range" in each.metrics]
        dates = [each for each in dates if not is_bookkeeping(each.name)]  # loads rewrite those
        self._pairs = [(each, dating) for each in dates if dating.kind in DATES]
        self._pairs += _with_those_before(dates, 1 if dating.kind in DATES else 2)
        self._pairs += _with_those_before([each for each in self._numbers if not _is_length(each)], _COMPARED_NUMBERS)

    def statement(self) -> Node:
        dialect, dating = self._dialect, self._plan.year_column
        numbers = {each: dialect.to_double(dialect.finite(dialect.value(each), each)) for each in self._numbers}
        flags = [sql.negate(dialect.is_missing(dialect.stored(each), each)) for each in self._columns]
        flags += [looks_nested(dialect.value(each)) for each in self._texts]
        inputs = {f"f{place}": sql.when(flag, 1, 0) for place, flag in enumerate(flags)}
        inputs |= {f"n{place}": number for place, number in enumerate(numbers.values())}
        inputs |= {f"o{place}": self._comparison(*pair, numbers) for place, pair in enumerate(self._pairs)}
        kept = {name: sql.column(name) for name in (*inputs, _THIRD.name)}
        inputs |= {_THIRD.name: third_of(self._plan), _STEP.name: dating.day() or dating.year()}
        rows = dialect.evaluated_once(sql.select(inputs, sample_of(self._plan, self._columns)))

        values = [kept[f"n{place}"] for place in range(len(numbers))]
        marks = [kept[f"f{place}"] for place in range(len(self._columns))]
        marks += [sql.when(sql.equal(value, 0), 1, 0) for value in values]
        pattern = sql.folded([sql.op(mark, exp.Mul, (place + 1) ** 2) for place, mark in enumerate(marks)], exp.Add)
        # With no date both are constants, which not every engine takes in a window.
        window = ([_THIRD], [pattern, _STEP]) if dating.name else ([], [pattern])
        place = dialect.to_double(sql.op(sql.over(call("ROW_NUMBER"), *window), exp.Sub, 1))
        grouped = sql.select(kept | {_GROUP.name: call("FLOOR", sql.op(place, exp.Div, LEAST_HOLDERS))}, rows)

        sums = [kept[f"f{place}"] for place in range(len(flags))]
        sums += [sql.coalesce(value, 0) for value in values]
        sums += [sql.when(sql.op(value, exp.NEQ, 0), dialect.log(call("ABS", value)), _NO_LOG) for value in values]
        sums += [sql.when(sql.op(v, exp.LT, 1), dialect.log(sql.op(1, exp.Sub, v)), _NO_LOG) for v in values]
        sums += [kept[f"o{place}"] for place in range(len(self._pairs))]
        is_whole = sql.equal(sql.count_rows(), LEAST_HOLDERS)
        outputs = [_THIRD, _GROUP, *(call("SUM", each) for each in sums)]
        return sql.select(outputs, grouped, group=sql.group_by(_THIRD, _GROUP), having=is_whole)

    def _comparison(self, one: Column, other: Column, numbers: dict[Column, Node]) -> Node:
        """Three counts in one number."""
        if one.kind in DATES:
            left, right = ((self._dialect.value(each), each) for each in (one, other))
            is_less, is_more = self._dialect.precedes(left, right), self._dialect.precedes(right, left)
            is_equal = sql.all_of(sql.not_null(left[0]), sql.not_null(right[0]))
        else:
            is_less, is_more = (sql.op(numbers[one], side, numbers[other]) for side in (exp.LT, exp.GT))
            is_equal = sql.all_of(sql.equal(numbers[one], numbers[other]), sql.op(numbers[one], exp.NEQ, 0))
        return sql.case([(is_less, 1), (is_more, _BASE), (is_equal, _BASE**2)], 0)

    def read(self, rows: Sequence[Row]) -> Summary:
        count = len(self._numbers)
        widths = (2, len(self._columns), len(self._texts), count, count, count, len(self._pairs))
        table = np.array(sorted(map(tuple, rows)), dtype=float).reshape(len(rows), sum(widths))
        keys, filled, nested, sums, logs, rests, packed = np.split(table, np.cumsum(widths)[:-1], axis=1)
        by_name = {each.name: counts for each, counts in zip(self._columns, filled.T, strict=True)}
        is_full = filled[:, [self._columns.index(each) for each in self._numbers]] == LEAST_HOLDERS
        means, logs, rests = (
            np.where(is_known, each / LEAST_HOLDERS, np.nan)
            for each, is_known in ((sums, is_full), (logs, logs < _NO_LOG / 2), (rests, rests < _NO_LOG / 2))
        )
        counts = (np.c_[each % _BASE, each // _BASE % _BASE, each // _BASE**2] for each in packed.T)
        documents = [c for c, each in zip(self._texts, nested.T, strict=True) if 2 * each.sum() > by_name[c.name].sum()]
        comparisons = dict(zip(self._pairs, counts, strict=True))
        return Summary(keys[:, 0], by_name, self._numbers, means, logs, rests, comparisons, documents)


def _is_length(column: Column) -> bool:
    return column.field is not None and column.field.type == "length"


def _with_those_before(columns: Sequence[Column], most: int) -> list[tuple[Column, Column]]:
    return [(each, other) for place, each in enumerate(columns) for other in islice(reversed(columns[:place]), most)]
