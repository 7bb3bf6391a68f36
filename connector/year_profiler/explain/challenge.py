"""What the search and the recount share, as they try suspects on the rows before these are told."""

from collections.abc import Callable, Sequence

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.sql import Node, call
from year_profiler.engines.warehouse import Row
from year_profiler.judge.context import TableContext
from year_profiler.judge.signal import Suspect
from year_profiler.measure.challenge import Span
from year_profiler.measure.evidence import EvidenceWriter
from year_profiler.measure.tally import Tally
from year_profiler.metrics.operand import Operand
from year_profiler.series import Episode

Send = Callable[[Node], Sequence[Row]]


def is_of_sizes(suspect: Suspect) -> bool:
    return not suspect.claim and suspect.episode.series.model != "rate"


class Challenge:
    def __init__(self, table: TableContext, tally: Tally, writer: EvidenceWriter) -> None:
        self._table, self._tally, self._writer, self._dialect = table, tally, writer, tally.plan.dialect

    def _number(self, suspect: Suspect) -> Node:
        """What a row adds to the suspect's series, and NULL if it has no part in it."""
        evidence, dialect, dating = suspect.evidence, self._dialect, self._tally.plan.year_column
        if evidence.test == "duplicate_rows":
            compared = (t for t in self._tally.sound_targets() if t.name not in evidence.values)
            row = dialect.fingerprint([(self._tally.value(target), target.column) for target in compared])
            return _is_repeat(row, dating.year())
        if evidence.check:
            checks = (*self._tally.plan.checks, *self._tally.across)
            outcome = next(self._tally.value(each) for each in checks if each.name == evidence.check.key)
            return call("SIGN", outcome)
        column = self._table.profile.column(evidence.column or "")
        bare = dialect.stored(column)
        value = dialect.prepared(bare, column)
        if evidence.test == "sized":
            return dialect.to_double(Operand(column, dialect, value).size)
        if evidence.test == "repeats":
            hit = _is_repeat(value, dating.day() or dating.year())
            hit = sql.when(dialect.is_blank(value), 0, hit) if column.kind == "text" else hit
        else:
            hit = sql.when(self._writer.test(evidence) or exp.Null(), 1, 0)
        hit = sql.when(sql.op(value, exp.NEQ, 0), hit) if evidence.test == "whole" else hit
        return hit if evidence.test == "null" else sql.when(sql.negate(dialect.is_missing(bare, column)), hit)


def span_of(episode: Episode, start: int, stop: int) -> Span:
    axis = episode.series.axis
    return axis.day(min(max(start, 0), axis.length - 1)), axis.last_day(min(stop, axis.length) - 1)


def _is_repeat(value: Node, order: Node) -> Node:
    return sql.when(sql.op(sql.over(call("ROW_NUMBER"), [value], [order]), exp.GT, 1), 1, 0)
