"""Finding out how a text year column is written, where no setting says. Only counts leave the warehouse."""

from dataclasses import replace

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.warehouse import Warehouse
from year_profiler.errors import SkippedError
from year_profiler.plan.forms.texts import TEXT_FORMS
from year_profiler.plan.plan import Plan
from year_profiler.plan.year_column import YearColumn
from year_profiler.records.source import DATES, TextForm

_PEEKED_ROWS = 1000
_READ_AS: dict[TextForm, str] = {
    "days": "ISO dates",
    "months": "months",
    "labels": "labels of years",
    "printed": "timestamps",
}
_DOUBT = "; each could also be a month, as 2011-12 can, and yearFormat '%Y-%m' reads them so"


def with_text_form(plan: Plan, warehouse: Warehouse) -> Plan:
    """The plan with the form of its text year column known. A guess whose text holds no dates gives way to the next."""
    kept: list[YearColumn] = []
    for each in (plan.year_column, *plan.other_guesses):
        if not each.needs_peek:
            kept.append(each)
        elif not any(other.column.kind in DATES | {"text"} for other in kept):
            kept += filter(None, [_peeked(each, plan, warehouse)])
    if not kept:
        detail = (
            f"The year column {plan.year_column.column.name} is text, and holds no ISO dates, months or labels of "
            "years. Set yearFormat for the table, such as '%d.%m.%Y'."
        )
        raise SkippedError("year_column_is_text", detail)
    return replace(plan, year_column=kept[0], other_guesses=tuple(kept[1:]))


def _peeked(year_column: YearColumn, plan: Plan, warehouse: Warehouse) -> YearColumn | None:
    column = year_column.column
    bare = sql.column(column.name)
    is_filled = sql.op(plan.dialect.length(plan.dialect.prepared(bare, column)), exp.GTE, len("YYYY"))
    rows = sql.select([bare], plan.relation, where=[*plan.row_filters, is_filled])
    years = {form: replace(year_column, text_form=form).year() for form in TEXT_FORMS}
    both = sql.count_if(sql.all_of(sql.not_null(years["months"]), sql.not_null(years["labels"])))
    counts = [both, sql.count_rows(), *(sql.call("COUNT", year) for year in years.values())]

    def count(source: exp.Select, scans: int) -> tuple[dict[TextForm, int], int, bool]:
        in_doubt, seen, *fitting = map(int, warehouse.run(sql.select(counts, source), scans=scans)[0])
        sure = {form: n - (form in ("months", "labels")) * in_doubt for form, n in zip(years, fitting, strict=True)}
        return sure, in_doubt, seen < _PEEKED_ROWS

    sure, in_doubt, is_all = count(rows.limit(_PEEKED_ROWS), scans=0)
    if in_doubt and not any(sure.values()) and not is_all:  # the first rows are often all of one month
        sure, in_doubt, _ = count(rows, scans=1)
    if not in_doubt and not any(sure.values()):
        return None
    # Months would hardly all be those twelve that can be labels too, from 2000-01 to 2011-12.
    form: TextForm = max(sure, key=lambda each: sure[each]) if any(sure.values()) else "labels"
    reason = f"{year_column.reason}; read as {_READ_AS[form]}{'' if any(sure.values()) else _DOUBT}"
    return replace(year_column, text_form=form, reason=reason)
