"""The form of a table that has no date."""

from datetime import date

from year_profiler.engines import sql
from year_profiler.engines.sql import Node
from year_profiler.plan.forms.form import Form
from year_profiler.records.profile import WHOLE


class Undated(Form):
    """All its rows are one year, so that every scan serves it as it is."""

    def year(self) -> Node:
        return sql.cast(WHOLE, "INT")

    def up_to(self, last: date) -> Node:
        return sql.equal(1, 1)
