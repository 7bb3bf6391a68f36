"""The statements on a table's sample, in their order, and the fields and the checks in a row that they propose."""

from collections.abc import Callable, Sequence

from year_profiler.engines.sql import Node
from year_profiler.learn import fields
from year_profiler.learn.formulas import formulas
from year_profiler.learn.orders import orders
from year_profiler.learn.presence import presence
from year_profiler.learn.proposal import Proposal
from year_profiler.learn.sample import Ask
from year_profiler.learn.summary import Summary, SummaryScan
from year_profiler.measure.batches import batched, isolate_failures
from year_profiler.plan.plan import Plan, Target
from year_profiler.records.source import Column

MOST_IN_A_ROW = 40
"""Learned checks that ride on one table's scans."""
_COLUMNS_AT_ONCE = 100


def sampled(
    bare: Plan, with_fields: Callable[[Sequence[Column]], Plan], ask: Ask, *, names_values: bool
) -> tuple[list[Column], list[Proposal]]:
    """`bare` has no fields yet. The proposals that matter most come first."""
    found = fields.intervals(bare) + (fields.find_fields(bare, nested, ask) if (nested := _nested(bare)) else [])
    plan = with_fields(found)
    summaries = _summaries(plan, ask) if _wants_summary(bare) else []
    texts = [each for _, summary in summaries for each in summary.documents]
    if texts and bare.settings.max_fields and (more := fields.find_fields(bare, texts, ask)):
        found += more
        summaries = _summaries(plan := with_fields(found), ask)
    proposals = []
    for targets, summary in summaries if bare.settings.learns_checks else ():
        sums = formulas(summary)
        proposals += [*sums, *orders(summary, sums), *presence(plan, targets, summary, ask, names_values=names_values)]
    return found, sorted(proposals, key=lambda each: each.check.kind != "order")


def planned_samples(bare: Plan) -> tuple[list[Node], int]:
    """Give the statements that are sure to be sent, and the most that there can be."""
    first = [fields.statement(bare, nested)] if (nested := _nested(bare)) else []
    summaries = [SummaryScan(bare, each).statement() for each in _batches(bare) if _wants_summary(bare)]
    return [*first, *summaries], len(first) + 3 * len(summaries) + 2


def _wants_summary(plan: Plan) -> bool:
    """It also tells which texts hold JSON."""
    may_hold_json = plan.dialect.documents and any(each.column.kind == "text" for each in plan.targets)
    return plan.settings.learns_checks or bool(plan.settings.max_fields and may_hold_json)


def _nested(plan: Plan) -> list[Column]:
    documents = plan.dialect.documents if plan.settings.max_fields else None
    return [each.column for each in plan.targets if documents and documents.is_nested(each.column)]


def _batches(plan: Plan) -> list[Sequence[Target]]:
    return batched(plan.targets, min(_COLUMNS_AT_ONCE, plan.dialect.max_outputs // 8))


def _summaries(plan: Plan, ask: Ask) -> list[tuple[Sequence[Target], Summary]]:
    """A column that can't be read is left out. The scans will say what is wrong with it."""
    found = []

    def send(targets: Sequence[Target]) -> None:
        scan = SummaryScan(plan, targets)
        found.append((targets, scan.read(ask(scan.statement()))))

    failures = [each for batch in _batches(plan) for each in isolate_failures(batch, send)]
    if failures and not found:
        raise failures[0][1]
    return found
