"""One number for each month that changes when any of its rows does."""

from year_profiler.engines.sql import Node
from year_profiler.measure.tally import Tally
from year_profiler.plan.plan import Plan, Target
from year_profiler.records.source import Column

_TINY = 30
_HASH = Column(name="", data_type="bigint", kind="integer")


def row_hash(plan: Plan) -> Node | None:
    """Hash all that is measured of a row, and its date. Give None if the engine can't."""
    dating, tally = plan.year_column.column, Tally(plan)
    targets = [
        *(target for target in plan.targets if not target.column.parent),
        *([] if any(t.name == dating.name for t in plan.targets) else [Target(dating, frozenset())]),
    ]
    return plan.dialect.checksum([(tally.value(target), target.column) for target in targets])


def checksum(plan: Plan, hashed: Node) -> Node:
    """It is a sum, since in an XOR a row and its copy would cancel."""
    return plan.dialect.sum(hashed, _HASH)


def kept_checksum(plan: Plan, total: int, rows: int) -> int | None:
    """Someone could guess the sensitive values of a few rows until their checksum fits. Such a part has none."""
    return None if rows < _TINY and plan.has_sensitive_columns else total % 2**64
