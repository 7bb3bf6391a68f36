"""What dbt should be told of one table: its descriptions, its tests and its freshness."""

import re
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import sqlglot

from year_profiler.judge.roles import is_small_count
from year_profiler.learn.key_names import key_of
from year_profiler.records.findings import Finding
from year_profiler.records.profile import ColumnProfile
from year_profiler.records.results import TableResult
from year_profiler.records.source import DATES

Yaml = dict[str, Any]
_MOST_CODES, _ROWS_FOR_EACH_CODE, _LONGEST_CODE = 12, 30, 40
_UNQUOTABLE = re.compile(r'["`\]\\]')
"""dbt pastes a name into SQL, and escapes nothing."""
_UNFIT_ARGUMENT = re.compile(rf"{_UNQUOTABLE.pattern}|['{{}}]")
"""A test's argument also goes between single quotes, and through Jinja."""
_CALL = re.compile(r"\s*(env_var|ref|var|source|doc)\s*\(")
"""dbt runs a test's argument that begins like this."""


@dataclass(frozen=True)
class ColumnAdvice:
    name: str
    needs_quotes: bool
    description: str | None
    tests: dict[str, Yaml]
    """By name, each with its arguments and its config."""

    def entry(self, tests_key: str, tested: Container[str] = ()) -> Yaml | None:
        """For a column that has none yet. None if it would say nothing."""
        tests = self.tests_besides(tested)
        parts = {"description": self.description, "quote": self.needs_quotes and bool(tests), tests_key: tests}
        return _entry(literal(self.name if self.needs_quotes else self.name.lower()), parts)

    def tests_besides(self, present: Container[str]) -> list[str | Yaml]:
        return [{name: parts} if parts else name for name, parts in self.tests.items() if name not in present]


@dataclass(frozen=True)
class Adviser:
    table: TableResult
    relation_of: Callable[[str], str | None]
    """Gives the `ref` or the `source` of another table, if dbt knows it."""
    nests_arguments: bool = True

    @property
    def description(self) -> str | None:
        return literal(self.table.table_draft.text) if self.table.table_draft else None

    def entry(self, name: str, tests_key: str = "data_tests") -> Yaml | None:
        """For a model that has none yet. None if it would say nothing."""
        columns = [advice.entry(tests_key) for advice in self.columns()]
        return _entry(name, {"description": self.description, "columns": columns})

    def columns(self) -> Iterator[ColumnAdvice]:
        drafts = {draft.column: literal(draft.text) for draft in self.table.drafts}
        for column in (column for column in self.table.columns if not column.parent):
            tests = {} if _UNQUOTABLE.search(column.name) else dict(self._tests(column))
            if tests or column.name in drafts:
                yield ColumnAdvice(
                    column.name, _needs_quotes(column.name, self.table.name), drafts.get(column.name), tests
                )

    def freshness(self) -> Yaml | None:
        """For a source. The limit allows for the longest pauses of its last year."""
        table = self.table
        column = table.dating_column
        if column is None or column.kind not in DATES or table.dormant or not table.overdue_after_days:
            return None
        if _needs_quotes(column.name, table.name):  # dbt doesn't quote this field, and engines differ in how to
            return None
        field = f"cast({column.name.lower()} as timestamp)" if column.kind == "date" else column.name.lower()
        return {
            "loaded_at_field": field,
            "freshness": {"error_after": {"count": table.overdue_after_days, "period": "day"}},
        }

    def _tests(self, column: ColumnProfile) -> Iterator[tuple[str, Yaml]]:
        """What is broken today stays an error. Only nulls that are the habit of a column which is no key just warn."""
        name, table = column.name, self.table
        recommended = {test.test: test for test in table.recommended_tests if test.column == name}
        findings = [each for each in table.findings if name in each.columns]
        alarms = [each for each in findings if each.severity != "info"]
        is_key = _is_key(column, table, findings)
        lost_values = any(each.kind == "null_spike" and each.expected == 0 for each in alarms)
        if (not_null := recommended.get("not_null")) or lost_values:
            is_habit = bool(not_null and not_null.breaking_rows) and not (is_key or lost_values)
            yield "not_null", {"config": {"severity": "warn"}} if is_habit else {}
        if is_key:
            yield "unique", {}
        key = next((each for each in table.expectations if each.kind == "references" and each.columns == (name,)), None)
        if key and key.parent and (target := self.relation_of(key.parent.table)):
            if not _UNFIT_ARGUMENT.search(field := key.parent.columns[0]):
                field = (
                    f"{{{{ adapter.quote('{field}') }}}}" if _needs_quotes(field, key.parent.table) else field.lower()
                )
                yield "relationships", self._arguments(to=target, field=field)
        elif not alarms and (codes := _closed_codes(column, table)):
            yield (
                "accepted_values",
                self._arguments(values=codes, **({} if column.kind == "text" else {"quote": False})),
            )

    def _arguments(self, **arguments: Any) -> Yaml:
        return {"arguments": arguments} if self.nests_arguments else arguments


def literal(text: str) -> str:
    """dbt renders names and descriptions as Jinja."""
    return re.sub(r"\{(?=[{%#])", "{{ '{' }}", text)


def _entry(name: str, parts: Yaml) -> Yaml | None:
    said = {key: part for key, part in parts.items() if part}
    return {"name": name, **said} if said else None


def _is_key(column: ColumnProfile, table: TableResult, findings: list[Finding]) -> bool:
    """A column may be nearly unique by luck. So one with repeats needs a key's name, or a fault that made them."""
    test = next((test for test in table.recommended_tests if (test.column, test.test) == (column.name, "unique")), None)
    if any(each.kind == "lost_uniqueness" and each.severity != "info" for each in findings):
        return column.role in ("key", "rising_id") or test is not None
    refers = any(each.kind == "references" and column.name in each.columns for each in table.expectations)
    is_own = column.name == key_of(table.name, [each.name for each in table.columns]) or column.role == "rising_id"
    return test is not None and (not test.breaking_rows or (is_own and not refers))


def _closed_codes(column: ColumnProfile, table: TableResult) -> list[Any]:
    """All its values, if they are few, all known, and none is new in its last two years, its first year apart."""
    total = column.all_years
    if total is None or not total.top_values or not table.is_read_whole or "topValues" in total.estimated:
        return []
    codes = [entry.value for entry in total.top_values]
    early = {entry.value for year in column.years[:-2] or column.years[:1] for entry in year.top_values or ()}
    is_closed = (
        column.role in ("code", "flag")
        and column.kind in ("text", "integer")
        and not is_small_count(column)
        and 1 < len(codes) <= min(_MOST_CODES, total.values_count / _ROWS_FOR_EACH_CODE)
        and sum(entry.count for entry in total.top_values) == total.values_count
        and (total.max_length or 0) < _LONGEST_CODE
        and (not column.years or early.issuperset(codes))
    )
    is_safe = not any(_UNFIT_ARGUMENT.search(str(code)) or _CALL.match(str(code)) for code in codes)
    return sorted(codes) if is_closed and is_safe else []


def _needs_quotes(name: str, table: str) -> bool:
    """A bare name is folded to the letter case in which the warehouse spells its tables."""
    is_folded = name == (name.upper() if table.isupper() else name.lower())
    return not (is_folded and re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII)) or name.lower() in _reserved_words()


@cache
def _reserved_words() -> frozenset[str]:
    dialects = (sqlglot.Dialect.get_or_raise(name) for name in ("duckdb", "bigquery", "redshift", "mysql"))
    return frozenset(word.lower() for dialect in dialects for word in dialect.generator_class.RESERVED_KEYWORDS)
