"""The rows of a large table that stand for it where counting all would cost too much: about 10,000 of each year.

The probe picks rows by their place in the table or at random, and never by what they hold, so skewed, narrow and
repeated data can't mislead it. To look for copies, as many rows again are picked by a hash of their values. Copies
that make up one in 500 of a year's rows are then all but sure to be noticed, and are counted exactly.
"""

import math
from collections import defaultdict
from collections.abc import Mapping

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.sql import Node
from year_profiler.measure.tally import YEAR, Tally
from year_profiler.records.profile import PROBE_ROWS

BUCKETS = 2**20


def bounds(tally: Tally) -> dict[int, int]:
    """For each year that is read: the probe takes the rows whose bucket is lower."""
    rows = tally.rows
    return {
        year: min(BUCKETS, math.ceil(PROBE_ROWS / rows[year] * BUCKETS)) for year in {k // 100 for k in tally.read_keys}
    }


def bucket(tally: Tally) -> Node:
    """Of a row of the table itself. It never rests on what the row holds, since equal rows would all be in or out."""
    plan = tally.plan
    is_stored = plan.is_table and isinstance(plan.relation.this, exp.Identifier) and not tally.sample_percent
    is_hidden = any(column.name.casefold() == "rowid" for column in plan.table.columns)
    place = plan.dialect.row_position(is_stored=is_stored and not is_hidden)
    return plan.dialect.remainder(place, BUCKETS) if place else sql.op(plan.dialect.random(), exp.Mul, BUCKETS)


def is_below(number: Node, by_year: Mapping[int, int]) -> Node:
    """Whether the number is less than the bound of the row's year. Most rows fail the first, cheap test."""
    years: dict[int, list[int]] = defaultdict(list)
    for year, bound in sorted(by_year.items()):
        years[bound].append(year)
    *others, commonest = sorted(years, key=lambda bound: len(years[bound]))
    if not others:
        return sql.op(number, exp.LT, commonest)
    own = sql.case(((sql.one_of(YEAR, years[bound]), bound) for bound in others), commonest)
    return sql.all_of(sql.op(number, exp.LT, max(years)), sql.op(number, exp.LT, own))
