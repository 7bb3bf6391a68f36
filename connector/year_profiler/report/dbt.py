"""A dbt schema.yml with the drafted descriptions and the recommended tests."""

import re
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import Any

import yaml

from year_profiler.records.findings import RecommendedTest
from year_profiler.records.results import TableResult

FIRST_LINE = (
    "# Written by year-profiler, which replaces this file on its next run. Remove this line to keep your edits."
)


def write_dbt(tables: Iterable[TableResult], path: Path) -> None:
    taken: set[str] = set()
    with path.open("w", encoding="utf-8") as file:
        file.write(f"{FIRST_LINE}\nversion: 2\nmodels:")
        for table in tables:
            if columns := _columns(table):
                model = {"name": (name := _model_name(table.name, taken)), "columns": columns}
                file.write("" if taken else "\n")
                yaml.safe_dump([model], file, sort_keys=False, allow_unicode=True, width=120)
                taken.add(name)
        file.write("" if taken else " []\n")


def _model_name(table: str, taken: Iterable[str]) -> str:
    """dbt pastes a model's name into Jinja, and wants each once in a project."""
    own, whole = (
        re.sub(r"\W", "_", name.lower() if name.isupper() else name) for name in (table.split(".")[-1], table)
    )
    names = (own if number == 0 else whole if number == 1 else f"{whole}_{number}" for number in count())
    return next(name for name in names if name and name not in taken)


def _columns(table: TableResult) -> list[dict[str, Any]]:
    drafts = {draft.column: draft.text for draft in table.drafts}
    entries = []
    for name in (column.name for column in table.columns if not column.parent):
        entry: dict[str, Any] = {"description": _literal(drafts[name])} if name in drafts else {}
        # dbt quotes a name without escaping it, so one that holds a quote would end up as SQL.
        tests = [
            _test(test) for test in table.recommended_tests if test.column == name and not re.search(r'["`\]\\]', name)
        ]
        if tests:
            entry |= {"quote": True, "data_tests": tests}
        if entry:
            entries.append({"name": _literal(name), **entry})
    return entries


def _test(test: RecommendedTest) -> str | dict[str, Any]:
    """One that some rows break today only warns, so that adding it fails no build."""
    return {test.test: {"config": {"severity": "warn"}}} if test.breaking_rows else test.test


def _literal(text: str) -> str:
    """dbt renders names and descriptions as Jinja."""
    return re.sub(r"\{(?=[{%#])", "{{ '{' }}", text)
