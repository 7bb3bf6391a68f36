"""The narrow statements that find, among hundreds of stores or stations, the few whose rows have stopped.

The other scans count a column's values by day only where it has few. A cheap statement tells whether any is missed at
all. The next then ranks them in the warehouse, and gives the days of the first few.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta

import numpy as np
from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.sql import Node, call
from year_profiler.engines.warehouse import Row
from year_profiler.measure.challenge import SLOT, VALUE, paired_with_slots
from year_profiler.measure.tally import DAY, Tally
from year_profiler.metrics.values import from_text
from year_profiler.periods import day_number
from year_profiler.records.base import Value
from year_profiler.records.days import Sparse, ordinals
from year_profiler.records.source import Column

READ_DAYS = 400
_SILENT_DAYS, _LEAST_DAYS, _MOST_VALUES = 7, 20, 12
_LAST_WEEKS = timedelta(35)
_ROWS, _LAST, _SEEN, _RANK = map(sql.column, ("n", "last", "seen", "rank"))


def _paired(tally: Tally, columns: Sequence[Column], newest: date) -> Node:
    dating = tally.plan.year_column

    def rows(codes: dict[str, Node]) -> exp.Select:
        lately, outputs = (newest - timedelta(READ_DAYS), newest), {DAY.name: dating.day() or exp.Null(), **codes}
        read = tally.read(outputs, [dating.within_days(*lately)], rows=tally.rows_within([lately]))
        return tally.plan.dialect.evaluated_once(read)

    return paired_with_slots(tally, columns, rows, [DAY.name])


def _is_silent(last: Node, newest: date) -> Node:
    return sql.op(last, exp.LTE, day_number(newest - timedelta(_SILENT_DAYS)))


def lives(tally: Tally, columns: Sequence[Column], newest: date) -> Node:
    """Give the first day, the last day, the rows and the last weeks' rows of each value that is silent now."""
    first, last = call("MIN", DAY), call("MAX", DAY)
    is_silent = _is_silent(last, newest)
    is_known = sql.op(sql.count_rows(), exp.GTE, _LEAST_DAYS)
    return sql.select(
        [first, last, sql.count_rows(), sql.count_if(sql.op(DAY, exp.GT, day_number(newest - _LAST_WEEKS)))],
        _paired(tally, columns, newest),
        where=[sql.not_null(VALUE)],
        group=sql.group_by(SLOT, VALUE),
        having=sql.all_of(is_silent, is_known),
    )


def is_any_missed(rows: Sequence[Row], newest: date, least: float) -> bool:
    """By the answer to `lives`: whether so many rows are due, at a value's mean rate or at that of its last weeks."""
    firsts, lasts, counts, lately = np.array(rows, np.int64).reshape(-1, 4).T
    firsts, lasts = ordinals(firsts), ordinals(lasts)
    days = lasts - np.maximum(firsts - 1, (newest - _LAST_WEEKS).toordinal())
    rates = np.maximum(counts / (lasts - firsts + 1), lately / np.maximum(days, 1))
    return bool((rates * (newest.toordinal() - lasts) >= least).any())


def statement(tally: Tally, columns: Sequence[Column], newest: date) -> Node:
    keys, feed = {key.name: key for key in (SLOT, VALUE, DAY)}, [SLOT, VALUE]
    paired = _paired(tally, columns, newest)
    by_day = sql.select(
        keys | {_ROWS.name: sql.count_rows()}, paired, where=[sql.not_null(VALUE)], group=sql.group_by(*keys.values())
    )
    keys[_ROWS.name] = _ROWS
    dated = sql.select(
        keys | {_LAST.name: sql.over(call("MAX", DAY), feed), _SEEN.name: sql.over(sql.count_rows(), feed)}, by_day
    )
    is_silent = [_is_silent(_LAST, newest), sql.op(_SEEN, exp.GTE, _LEAST_DAYS)]
    rank = sql.over(call("DENSE_RANK"), [SLOT], [exp.Ordered(this=_SEEN, desc=True, nulls_first=False), VALUE])
    ranked = sql.select(keys | {_RANK.name: rank}, dated, where=is_silent)
    return sql.select(list(keys.values()), ranked, where=[sql.op(_RANK, exp.LTE, _MOST_VALUES)])


def record(tally: Tally, columns: Sequence[Column], rows: Sequence[Row]) -> None:
    found: dict[tuple[int, Value], list[tuple[int, int]]] = defaultdict(list)
    for slot, text, day, count in rows:
        found[int(slot), from_text(text, columns[int(slot)].kind)].append((int(day), int(count)))
    for (slot, value), days in sorted(found.items(), key=str) if tally.days else ():
        assert tally.days is not None
        numbers, counts = np.array(days).T
        tally.days.columns[columns[slot].name].silent[value] = Sparse(ordinals(numbers), counts)
