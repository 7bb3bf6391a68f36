"""A table's expectations as test cases of the catalog's own kinds, which its test runner can run."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from year_profiler.engines.engine import engine_named
from year_profiler.judge import wording
from year_profiler.measure.evidence import EvidenceWriter
from year_profiler.openmetadata.api import Json
from year_profiler.openmetadata.publish import rich_text
from year_profiler.openmetadata.publish.blocks import Line, one_line
from year_profiler.openmetadata.table import CatalogTable
from year_profiler.records.base import digest
from year_profiler.records.expectations import Check
from year_profiler.records.results import TableResult
from year_profiler.records.snapshot import Snapshot

_CUSTOM_SQL = "tableCustomSQLQuery"
_OF_COLUMNS = {
    "not_null": ("columnValuesToBeNotNull", "is never null"),
    "unique": ("columnValuesToBeUnique", "is unique"),
}
_HEADROOM = 1.5
"""True keys have orphans. A test allows so many times the share that raised no alarm."""
_PARAMETER = re.compile(r"(?<![:\w$\\]):(?=[\w$]+(?![:\w$]))")
"""The runner would take this colon for the start of a parameter, even inside quotes."""
_LONGEST_TITLE = 200


@dataclass(frozen=True)
class NativeTest:
    name: str
    sentence: str
    """It holds no cell's value, since anyone may read a task."""
    definition: str
    link: str
    is_worth_offering: bool
    check: Check | None = None
    allowed: float = 0

    @property
    def key(self) -> str:
        """Stands for what an owner approves."""
        return key_of(self.check) if self.check else digest(self.name)

    @property
    def lacks_codes(self) -> bool:
        return bool(self.check and self.check.names_codes and not self.check.holds)

    @property
    def wording(self) -> str:
        leeway = f" As some rows have always broken this, {wording.percent(self.allowed)} may."
        return self.sentence + leeway * bool(self.allowed)

    def request(self, snapshot: Snapshot) -> Json:
        case: Json = {
            "name": f"{re.sub(r'[^A-Za-z0-9]+', '_', self.name)[:80]}_{self.key[:6]}",
            "displayName": one_line(re.sub("[<>]", " ", self.sentence))[:_LONGEST_TITLE],
            "description": rich_text.render(
                [Line(f"{self.wording} year-profiler learned this. It is yours to change.")]
            ),
            "entityLink": self.link,
            "testDefinition": self.definition,
        }
        if self.check:
            dialect = engine_named(snapshot.origin.dialect).dialect
            writer = EvidenceWriter(snapshot.origin, dialect, snapshot.profile.replace(as_of=None))
            query = _PARAMETER.sub(r"\\:", writer.count_of_breaks(self.check, self.allowed))
            values = {"sqlExpression": query, "strategy": "COUNT", "threshold": "0"}
            case["parameterValues"] = [{"name": name, "value": value} for name, value in values.items()]
        return case


def key_of(check: Check) -> str:
    return digest(check.name, check.sentence, check.parent and check.parent.table)


def native_tests(result: TableResult, checks: Sequence[Check], table: CatalogTable) -> Iterator[NativeTest]:
    """All that could be created. Each costs a query in every run, so of the columns only keys are worth offering."""
    for check in (each for each in checks if each.kind != "type" and not each.is_stated):
        link, is_counted = table.link or "", bool(check.total.tested)
        yield NativeTest(check.name, check.sentence, _CUSTOM_SQL, link, is_counted, check, _allowed(check, result))
    passed = {(test.column, test.test) for test in result.recommended_tests if not test.breaking_rows}
    keys = {name for check in checks if check.kind == "references" for name in check.columns}
    for column in (column for column in result.columns if not column.parent):
        is_key = column.name in keys or column.role in ("key", "rising_id")
        for kind, (definition, claim) in _OF_COLUMNS.items():
            if column_link := table.column_link(table.stored_name(column.name)):
                is_worth = is_key and (column.name, kind) in passed
                yield NativeTest(f"{kind}:{column.name}", f"{column.name} {claim}.", definition, column_link, is_worth)


def _allowed(check: Check, result: TableResult) -> float:
    """The rows of an alarm earn no leeway, so what is broken today fails its test."""
    alarms = (each for each in result.findings if each.focus.expectation == check.name and each.severity != "info")
    usual = check.total.broken - sum(each.rows_affected or 0 for each in alarms)
    return float(f"{_HEADROOM * usual / check.total.tested:.2g}") if usual > 0 else 0
