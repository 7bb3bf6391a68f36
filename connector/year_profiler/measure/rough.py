"""A rough count of distinct values that rides on the first scan, and decides how each column is counted after it.

Each value sets one bit in each of two numbers, so days merge by OR. In one, any of 62 bits is as likely, and those
that stay clear tell up to 150 values within a fifth. The other is Flajolet and Martin's sketch, which tells any number
within a factor of about two.
"""

import math
from collections.abc import Mapping

import numpy as np
from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.sql import Node
from year_profiler.metrics.merges import Cell
from year_profiler.metrics.operand import Operand
from year_profiler.records.days import Array
from year_profiler.records.source import Column

FEW_VALUES = 150
"""A column with no more in any year has each of them counted."""
HASH_RANGE = 2**40
OUTPUTS = ("even_bits", "low_bits")
_EVEN_BITS = 62
_ALL_BITS = 2**_EVEN_BITS - 1


def aggregates(operand: Operand, *, is_varied: bool) -> dict[str, Node]:
    dialect = operand.dialect

    def hashed(value: Node) -> Node:
        return dialect.cast(
            dialect.remainder(sql.literal(dialect.hash([(value, operand.column)])), HASH_RANGE), "BIGINT"
        )

    number = operand.derive("h", hashed)
    even = (
        dialect.cast(_ALL_BITS, "BIGINT")
        if is_varied
        else dialect.any_bits(dialect.bit(sql.op(number, exp.Mod, _EVEN_BITS)))
    )
    return dict(zip(OUTPUTS, (even, dialect.any_bits(dialect.lowest_bit(number))), strict=True))


def estimate(even_bits: Array, low_bits: Array) -> int:
    even, low = (int(np.bitwise_or.reduce(each)).bit_count() for each in (even_bits, low_bits))
    by_even = -_EVEN_BITS * math.log1p(-even / _EVEN_BITS) if even < _EVEN_BITS else math.inf
    return round(by_even if by_even <= FEW_VALUES else max(2 ** (low - 1 / 3), FEW_VALUES + 1))


def untraceable(outputs: Mapping[str, Array], *, is_varied: bool) -> dict[str, Array]:
    """A day's bits may tell its values apart. All that need be kept of them is whether the column has many."""
    even, low = OUTPUTS
    kept = {name: each for name, each in outputs.items() if name not in OUTPUTS}
    if is_varied and low in outputs:
        kept |= {even: np.full_like(outputs[low], _ALL_BITS), low: outputs[low]}
    return kept


def most_possible(column: Column, cell: Cell) -> int:
    """Distinct values, by the count and the range. It spares many a foreign key the exact count that keys get."""
    count: int = cell["values_count"]
    has_range = column.kind == "integer" and cell.get("min") is not None and not cell.get("non_finite_count")
    return min(count, int(cell["max"] - cell["min"]) + 1) if has_range else count
