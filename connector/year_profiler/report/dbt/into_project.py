"""Adding what is missing to a dbt project's entries, where they stand."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from year_profiler.atomic import write_atomically
from year_profiler.errors import InputError
from year_profiler.judge import wording
from year_profiler.records.results import TableResult
from year_profiler.report.dbt.advice import Adviser, ColumnAdvice, Yaml
from year_profiler.report.dbt.editing import Document, Entry
from year_profiler.report.dbt.project import TEST_KEYS, Project, Resource, mentions

NEW_FILE = "_year_profiler.yml"
"""For the models of a folder that had no entry."""
_OPENING = (
    "# Begun by year-profiler. It only ever adds, so edit this file or move its entries as you like.\nversion: 2\n"
)


def write_into_project(tables: Iterable[TableResult], names: Sequence[str], folder: Path) -> list[str]:
    """Give a warning for each thing that was left out. `names` are those of `tables`, which are read only once."""
    project = Project(folder)
    resources, doubtful = project.matched(names)
    additions, shared = _Additions(project), []
    for table in tables:
        if table.name in resources and not additions.add(table, resources[table.name]):
            shared.append(table.name)
    unknown = [name for name in names if name not in resources and name not in doubtful]
    reasons = {
        "Nothing was added for {}: each must be just one of dbt's sources, seeds or unversioned models.": unknown,
        "{} may be the same model of the dbt project, so none was added to. Choose one with --table.": doubtful,
        "Nothing was added to those parts of {} that a YAML anchor shares with others.": shared,
    }
    return [*(text.format(wording.listed(left)) for text, left in reasons.items() if left), *additions.write()]


class _Additions:
    def __init__(self, project: Project) -> None:
        self._project, self._tests_key, self._is_recent = project, project.tests_key, project.is_recent
        self._new: dict[tuple[Path, str], list[Yaml]] = {}
        """The entries of models that had none, by their file and its section."""

    def add(self, table: TableResult, resource: Resource) -> bool:
        """Give whether all of it could be added."""
        adviser = Adviser(table, partial(self._project.relation_for, resource), self._is_recent)
        entry = resource.entry
        if entry is None:
            fresh = adviser.entry(resource.name, self._tests_key)
            if fresh and resource.folder:
                self._new.setdefault((resource.folder / NEW_FILE, resource.section), []).append(fresh)
            return True
        done = [_describe(entry, adviser.description)]
        present = {_bare(each.data.get("name")): each for each in entry.entries("columns")}
        missing = []
        for advice in adviser.columns():
            tested = _tests_in(entry, advice.name)
            if column := present.get(advice.name.casefold()):
                done += [_describe(column, advice.description), self._test(column, advice, tested)]
            elif fresh := advice.entry(self._tests_key, tested):
                missing.append(fresh)
        done.append(entry.extend("columns", missing))
        if resource.source and (freshness := adviser.freshness()):
            done.append(self._add_freshness(entry, resource.source, freshness))
        return all(done)

    def write(self) -> Iterator[str]:
        documents = self._project.documents
        for (path, section), entries in self._new.items():
            if (real := path.resolve()) not in documents:
                documents[real] = Document(real, _OPENING)
            if not documents[real].root.extend(section, entries):
                yield f"{path} holds no keys, so nothing was added to it. Delete it, and run this again."
        for path, document in documents.items():
            try:
                text = document.edited()
            except InputError as error:
                yield str(error)
                continue
            if text is not None:
                write_atomically(path, text.encode())

    def _test(self, column: Entry, advice: ColumnAdvice, tested: set[str]) -> bool:
        tests, name = advice.tests_besides(tested | _tests_in(column)), str(column.data["name"])
        if tests and advice.needs_quotes and not (column.data.get("quote") or name[:1] in '"`['):
            if name != advice.name or "quote" in column.data:  # in quotes, it would be another name
                return True
            column.set("quote", True)
        return column.extend(next((key for key in TEST_KEYS if key in column.data), self._tests_key), tests)

    def _add_freshness(self, table: Entry, source: Entry, freshness: Yaml) -> bool:
        """Any word of people's on it stands, even that there is none."""
        above = {key: part for key, part in source.data.items() if key != "tables"}
        said = [table.data, above, self._project.config.get("sources")]
        if mentions(said, "freshness"):
            return True
        if mentions(said, "loaded_at_field") or mentions(said, "loaded_at_query"):
            freshness = {"freshness": freshness["freshness"]}
        if (home := table.child("config") if self._is_recent else table) is None:
            return table.set("config", freshness)
        return all(home.set(key, part) for key, part in freshness.items())


def _describe(entry: Entry, description: str | None) -> bool:
    return not description or bool(entry.data.get("description")) or entry.set("description", description)


def _bare(name: object) -> str:
    return str(name).strip('"`[]').casefold()


def _tests_in(entry: Entry, column: str | None = None) -> set[str]:
    """The names of a column's tests, or of those that its model has on `column`. dbt refuses the same test twice."""
    tests = (_named(test) for key in TEST_KEYS for test in entry.data.get(key) or ())
    return {name for name, on in tests if column is None or on == column.casefold()}


def _named(test: Any) -> tuple[str, str]:
    """Its name, and the column that it names."""
    if not isinstance(test, dict) or not test:
        return str(test), ""
    name, parts = (test["test_name"], test) if "test_name" in test else next(iter(test.items()))
    parts = parts | (parts.get("arguments") or {}) if isinstance(parts, dict) else {}
    return str(name), _bare(parts.get("column_name"))
