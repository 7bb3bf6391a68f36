"""One number for each year that changes when any of its rows does."""

from year_profiler.engines.sql import Node
from year_profiler.measure.tally import Tally
from year_profiler.plan.plan import Plan, Target
from year_profiler.records.base import digest
from year_profiler.records.profile import UNDATED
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


def digests(tally: Tally) -> dict[int, str]:
    """Give what is stored of the checksums. Someone could guess the rows of a tiny year until its digest fits.

    Such a year's therefore also depends on the first large year's checksum, which only a reader of the table has.
    """
    secret = next((tally.checksums[year] for year in sorted(tally.checksums) if _is_salt(year, tally)), None)
    if secret is None:
        return {}
    return {
        year: digest(total, tally.rows[year], secret if tally.rows[year] < _TINY else "")
        for year, total in tally.checksums.items()
    }


def _is_salt(year: int, tally: Tally) -> bool:
    return year != UNDATED and tally.rows[year] >= _TINY
