"""The queries that show a finding's rows, or test a check. They are for people to run; the product never sends them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.dialect import Dialect
from year_profiler.engines.sql import Node, call
from year_profiler.measure.slot_sql import VALUE_LENGTH
from year_profiler.metrics.operand import Operand
from year_profiler.periods import Period, day_number
from year_profiler.plan.checks import CheckWriter, joined, step_of
from year_profiler.plan.plan import Plan
from year_profiler.plan.year_column import NO_COLUMN, YearColumn
from year_profiler.records.base import Value
from year_profiler.records.evidence import Evidence
from year_profiler.records.expectations import Check
from year_profiler.records.findings import Segment
from year_profiler.records.profile import TableProfile
from year_profiler.records.shapes import SHAPED_LENGTH
from year_profiler.records.snapshot import Origin
from year_profiler.records.source import Column

_CONTEXT = timedelta(14)
_USUAL_DAYS = timedelta(365)
_TYPE_NAMES = {"date": "DATE", "timestamp": "TIMESTAMPNTZ", "zoned": "TIMESTAMPTZ", "time": "TIME"}


def origin_of(plan: Plan, year_column: str | None) -> Origin:
    rows = sql.select([exp.Star()], plan.relation, where=plan.row_filters) if plan.row_filters else plan.relation
    chosen = next(each for each in (plan.year_column, *plan.other_guesses) if each.name == year_column)
    return Origin(
        dialect=plan.dialect.engine_name,
        rows_sql=plan.dialect.render(sql.source_of(rows)),
        year_column=chosen.column if chosen.name else None,
        time_zone=chosen.zone,
        year_format=chosen.date_format,
        text_form=chosen.text_form,
        is_guessed=chosen.guessed,
    )


class EvidenceWriter:
    def __init__(self, origin: Origin, dialect: Dialect, profile: TableProfile) -> None:
        self._dialect, self._profile = dialect, profile
        self._rows: Node = exp.Var(this=origin.rows_sql)  # rendered from a tree before it was stored
        dating = (origin.time_zone, origin.year_format, origin.is_guessed, Period.of(profile), origin.text_form)
        self._year = YearColumn(origin.year_column or NO_COLUMN, "", dialect, *dating)
        if profile.as_of and origin.year_column:
            self._rows = sql.select([exp.Star()], self._rows, where=[self._year.up_to(profile.as_of)])

    def query(self, evidence: Evidence) -> str:
        spans = [self._year.within(first, last) for first, last in evidence.spans]
        where = [sql.any_of(*spans)] if spans else []
        if evidence.days:
            first, last = evidence.days
            if evidence.test == "rows_by_day":  # the days around show what is usual
                first, last = first - _CONTEXT, last and last + _CONTEXT
            where = [self._year.within_days(first, last)]
        if segment := evidence.segment:
            where.append(self.inside(segment))
        if evidence.check:
            is_broken = sql.op(self._outcome(evidence.check), exp.GT, 0)
            statement = joined(sql.select([exp.Star()], self._rows, where=[*where, is_broken]))
        elif evidence.test == "rows_by_period" and not self._year.name:
            statement = sql.select({"row_count": sql.count_rows()}, self._rows)
        elif evidence.test == "rows_by_day" and (day := self._year.day()):
            statement = self._counted({"day": day}, where).order_by(sql.literal(1), copy=False)
        elif evidence.test == "rows_by_hour" and (day := self._year.day()):
            column = self._year.column
            keys = {
                "day": day,
                "hour": Operand(column, self._dialect, sql.column(column.name), zone=self._year.zone).hour,
            }
            statement = self._counted(keys, where).order_by(sql.literal(1), sql.literal(2), copy=False)
        elif evidence.test == "rows_by_period":
            month = self._year.month()
            keys = {"year": self._year.year()} | ({} if month is None else {"month": month})
            statement = self._counted(keys, where).order_by(*map(sql.literal, range(1, len(keys) + 1)), copy=False)
        elif evidence.test == "repeats" and evidence.days and evidence.column != self._year.column.name:
            first, last = evidence.days  # the value that is repeated may be older
            where = [self._year.within_days(self._year.period.first_day(self._year.period.key_of(first) - 1), last)]
            is_later = sql.op(call("MAX", self._year.day()), exp.GTE, day_number(first))
            statement = self._repeated(replace(evidence, spans=()), where)
            statement = statement.having(sql.all_of(sql.op(sql.count_rows(), exp.GT, 1), is_later), copy=False)
        elif evidence.test in ("duplicate_rows", "repeats"):
            statement = self._repeated(evidence, where).having(sql.op(sql.count_rows(), exp.GT, 1), copy=False)
        else:
            test = self.test(evidence)
            statement = sql.select([exp.Star()], self._rows, where=where if test is None else [*where, test])
        return self._dialect.render(statement)

    def count_of_breaks(self, check: Check, allowed: float) -> str:
        """For a test: the rows that break it, or 0 while they are within the `allowed` share of those checked."""
        outcome, where = self._outcome(check), []
        count = call("COUNT", sql.when(sql.op(outcome, exp.GT, 0), 1))
        if allowed:
            is_over = sql.op(count, exp.GT, sql.op(call("COUNT", self._outcome(check)), exp.Mul, allowed))
            count = sql.when(is_over, count.copy(), 0)
        if check.kind == "total":  # a mart's newest day or month is still open
            own, newest = (step_of(self._year, by_month=check.by_month) for _ in range(2))
            where = [sql.op(own, exp.LT, exp.Subquery(this=sql.select([call("MAX", newest)], self._rows)))]
        return self._dialect.render(joined(sql.select({"broken_rows": count}, self._rows, where=where)))

    def _outcome(self, check: Check) -> Node:
        columns = {each.name: each for each in (self._year.column, *self._profile.columns)}
        return CheckWriter(self._dialect, columns, self._rows, self._year).outcome(check)

    def inside(self, segment: Segment) -> Node:
        columns = ((self._profile.column(part.column), part.values) for part in segment.parts)
        return sql.all_of(*(_among(self._dialect.value(column), column, values) for column, values in columns))

    def _repeated(self, evidence: Evidence, where: list[Node]) -> exp.Select:
        """Give each value or row that repeats, with its count. All of them but the first are the finding's rows."""
        if evidence.column is None:
            columns = [
                column for column in self._profile.columns if column.all_years and column.name not in evidence.values
            ]
            columns = [column for column in columns if not column.parent]
            keys = {column.name: self._dialect.value(column) for column in columns if column.kind != "other"}
            rest = [(sql.column(column.name), column) for column in columns if column.kind == "other"]
            return self._counted(keys | ({"other columns": self._dialect.fingerprint(rest)} if rest else {}), where)
        column = self._profile.column(evidence.column)
        value = self._dialect.value(column)
        is_blank = self._dialect.is_blank(value)
        filled = sql.all_of(sql.not_null(value), sql.negate(is_blank)) if column.kind == "text" else sql.not_null(value)
        is_by_year = any(first != last for first, last in evidence.spans)  # repeats are counted within each year
        keys = {column.name: value} | ({"in year": self._year.year()} if is_by_year else {})
        return self._counted(keys, [*where, filled])

    def _counted(self, keys: dict[str, Node], where: list[Node]) -> exp.Select:
        outputs = [*(sql.named(node, name) for name, node in keys.items()), sql.named(sql.count_rows(), "row_count")]
        places = map(sql.literal, range(1, len(keys) + 1))
        group = sql.group_by(*(places if self._dialect.groups_by_position else keys.values()))
        return sql.select(outputs, self._rows, where=where, group=group)

    def test(self, evidence: Evidence) -> Node | None:
        """The condition that the evidence's rows meet, apart from their days and their segment."""
        if evidence.test == "undated":
            return sql.is_null(self._year.year())
        if evidence.column is None:
            return None
        column, dialect = self._profile.column(evidence.column), self._dialect
        bare = dialect.stored(column)
        value = dialect.prepared(bare, column)
        number = dialect.finite(value, column) if column.kind == "float" else value
        operand, named = Operand(column, dialect, value), next(iter(evidence.values), "")
        size = operand.length if column.kind == "text" else call("ABS", number)
        bound = self._times_usual(float(named), evidence, operand) if evidence.is_relative else sql.literal(named)
        tests: dict[str, Callable[[], Node]] = {
            "zero": lambda: sql.equal(number, 0),
            "whole": lambda: sql.all_of(sql.negate(operand.has_fraction()), sql.op(number, exp.NEQ, 0)),
            "sized": lambda: sql.not_null(value) if column.kind == "text" else sql.op(number, exp.NEQ, 0),
            "stand_in": operand.is_stand_in,
            "above": lambda: sql.op(size, exp.GT, bound),
            "below": lambda: sql.all_of(sql.op(size, exp.LT, bound), sql.op(size, exp.GT, 0)),
            "null": lambda: dialect.is_missing(bare, column),
            "filled": lambda: sql.negate(dialect.is_missing(bare, column)),
            "blank": lambda: dialect.is_blank(value),
            "negative": lambda: sql.op(number, exp.LT, 0),
            "positive": lambda: sql.op(number, exp.GT, 0),
            "non_finite": lambda: sql.negate(dialect.is_finite(value)),
            "implausible": operand.is_implausible,
            "among": lambda: _among(value, column, evidence.values),
            "shaped": lambda: sql.one_of(dialect.shape(sql.substring(value, 1, SHAPED_LENGTH)), evidence.values),
            "equals_column": lambda: sql.equal(value, dialect.stored(self._profile.column(str(named)))),
        }
        test: Node = tests[evidence.test]()
        return sql.negate(test) if evidence.is_negated else test

    def _times_usual(self, factor: float, evidence: Evidence, operand: Operand) -> Node:
        assert evidence.days is not None
        before = self._year.within_days(evidence.days[0] - _USUAL_DAYS, evidence.days[0] - timedelta(1))
        usual = sql.select([call("EXP", call("AVG", operand.size))], self._rows, where=[before])
        return sql.op(factor, exp.Mul, exp.Subquery(this=usual))


def _among(value: Node, column: Column, values: Sequence[Value]) -> Node:
    if column.kind in _TYPE_NAMES:
        return sql.one_of(value, (sql.cast(each, _TYPE_NAMES[column.kind]) for each in values))
    was_cut = any(isinstance(each, str) and len(each) == VALUE_LENGTH for each in values)
    return sql.one_of(sql.substring(value, 1, VALUE_LENGTH) if was_cut else value, values)
