"""One real finding of each kind for the manual: a fault is planted in a shop's orders, and the product is run."""

from collections.abc import Iterator
from typing import NamedTuple

from tests.judge.shop import shop
from tests.tables import Table
from year_profiler.records.findings import BETWEEN_RUNS, FindingKind


class Example(NamedTuple):
    fault: str
    """The statement that plants it."""
    advice: str


def _update(change: str, rows: str = "ordered >= '2026-05-11'") -> str:
    return f"UPDATE t SET {change} WHERE {rows}"


_MARCH = "ordered BETWEEN '2026-03-02' AND '2026-03-22'"
_SOME = "ordered >= '2026-05-11' AND order_id % 5 = 0"
_RELATED = {
    "orphaned_keys": ", 1 + n // 2 AS parent_id",
    "formula_broken": ", round(amount * 1.19, 2) AS total",
    "out_of_balance": ", n // 2 AS entry_id, (1 + hash(n // 2) % 900)::INT * (n % 2 * 2 - 1) AS posted",
}
_RULES = {"tables": {"t": {"expect": [{"name": "least_order", "holds": "amount >= 5"}]}}}
_2023 = "year(ordered) = 2023"
_RELOAD = "INSERT INTO t SELECT t.* REPLACE (order_id + 1000000 * k AS order_id{}) FROM t, range(1, {}) r(k) WHERE "

EXAMPLES: dict[FindingKind, Example] = {
    "missing_year": Example(f"DELETE FROM t WHERE {_2023}", "Load the year."),
    "row_drop": Example("DELETE FROM t WHERE channel = 'phone' AND ordered >= '2026-04-13'", "Restart the feed."),
    "row_surge": Example(_RELOAD.format(", amount + k AS amount", 4) + _MARCH, "Look for a new source."),
    "duplicate_rows": Example(_RELOAD.format("", 2) + _MARCH, "Delete the second load."),
    "undated_rows": Example(_update("ordered = NULL", "order_id % 3 = 0"), "Name another year column."),
    "stale": Example("DELETE FROM t WHERE ordered >= '2026-05-11'", "Restart the load."),
    "null_spike": Example(_update("email = NULL", _MARCH), "Check the feed or the join."),
    "blank_spike": Example(_update("email = ''"), "Check the feed, and store NULL."),
    "placeholder": Example(_update("amount = -999"), "Make it NULL before you average."),
    "starts_filled": Example(_update("email = NULL", "year(ordered) < 2023"), "Start trends after that year."),
    "stops_filled": Example(_update("email = NULL", "year(ordered) >= 2025"), "Mend or retire the column."),
    "frozen": Example(_update("region = 'north'"), "Look for a failed lookup."),
    "scale_change": Example(
        _update("amount = amount * 100", "channel = 'phone' AND ordered >= '2026-05-11'"), "Convert to one unit."
    ),
    "level_shift": Example(_update("amount = -amount"), "Ask whether its definition changed."),
    "format_change": Example(_update("email = email[1:6]"), "Normalise it before you join on it."),
    "values_changed": Example(_update("region = upper(region[1])"), "Map the old codes to the new."),
    "lost_uniqueness": Example(_update("order_id = order_id - order_id % 2", _2023), "Check joins on the key."),
    "implausible_date": Example(_update("shipped = '0220-03-01'", "order_id = 30000"), "Correct the date."),
    "out_of_order": Example(_update("shipped = ordered - 9"), "Look for swapped columns."),
    "non_finite": Example(_update("amount = 'NaN'", "order_id = 30000"), "Look for a division by zero."),
    "orphaned_keys": Example(_update("parent_id = parent_id + 50000", _SOME), "Load the parent's missing rows."),
    "formula_broken": Example(_update("total = amount", _SOME), "Find which side changed."),
    "out_of_balance": Example(_update("posted = 0", "order_id = 82000"), "Post the missing line, or rebuild the mart."),
    "rule_broken": Example(_update("amount = 0.5", _SOME), "Mend the rows, or the rule."),
    "history_changed": Example(f"DELETE FROM t WHERE {_2023} AND order_id % 5 = 0", "Confirm that it was meant."),
    "schema_change": Example("ALTER TABLE t RENAME amount TO net_amount", "Update what reads the column."),
}


def sentence(kind: FindingKind) -> str:
    table = Table(f"SELECT d AS ordered, * EXCLUDE d FROM ({shop(2357, 40, _RELATED.get(kind, ''))})")
    if kind in BETWEEN_RUNS:
        table.db.execute("CREATE VIEW revenue AS SELECT ordered, amount FROM t")
        table.profile(year_column="ordered")
    table.db.execute(EXAMPLES[kind].fault)
    findings = table.profile(_RULES if kind == "rule_broken" else None, year_column="ordered").findings
    return next(finding.message for finding in findings if finding.kind == kind)


def kinds() -> Iterator[str]:
    yield from ("| Kind | Example | What to do |", "| --- | --- | --- |")
    for kind, example in EXAMPLES.items():
        yield f"| `{kind}` | {sentence(kind)} | {example.advice} |"
