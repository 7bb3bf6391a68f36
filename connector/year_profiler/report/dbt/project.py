"""A dbt project as its files tell it, and which of its models and sources a table is. Nothing of it is run."""

import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from year_profiler.errors import InputError
from year_profiler.report.dbt.editing import Document, Entry

PROJECT_FILE = "dbt_project.yml"
TEST_KEYS = ("data_tests", "tests")
_FOLDERS = {"models": "model-paths", "seeds": "seed-paths"}
"""Snapshots get no tests, since a young one's rows say nothing of the versions that it will gain."""
_SUFFIXES = {"models": (".sql", ".py"), "seeds": (".csv",)}
_DEFAULT_SCHEMAS = ("main", "public")
"""A table in one of these has no schema in its name."""
_ALIAS = re.compile(r"""config\s*\([^{}]*?\balias\s*=\s*["'](\w+)["']""")
_RELATION = re.compile(r"""\b(?:ref|source)\s*\(\s*["'](\w+)["'](?:\s*,\s*["'](\w+)["'])?""")
_VARIABLE = re.compile(r"""\{\{\s*env_var\(\s*["'](\w+)["']\s*(?:,\s*["'](\w*)["']\s*)?\)\s*\}\}""")
_FIRST_WITH_ARGUMENTS = (1, 10, 8)


@dataclass(eq=False)
class Resource:
    section: str
    name: str
    identifier: str
    """The table's own name, in lower case as the next two. They are None where Jinja or the target decides."""
    schema: str | None = None
    database: str | None = None
    entry: Entry | None = None
    source: Entry | None = None
    folder: Path | None = None
    """That of its own file."""
    reads: frozenset[tuple[str, ...]] = frozenset()
    """The names in each `ref` and `source` of its SQL."""

    @property
    def names(self) -> tuple[str, ...]:
        return (str(self.source.data.get("name")), self.name) if self.source else (self.name,)

    @property
    def relation(self) -> str:
        return f"{'source' if self.source else 'ref'}({', '.join(map(repr, self.names))})"


class Project:
    def __init__(self, folder: Path, without: Path | None = None) -> None:
        """Raises InputError if it is none, or has a file that dbt couldn't read either. `without` isn't read."""
        if not (folder / PROJECT_FILE).is_file():
            raise InputError(f"--dbt: {folder} has no {PROJECT_FILE}. Name a dbt project's folder, or a file.")
        self._folder, self.config = folder, Document(folder / PROJECT_FILE).root.data
        files = {section: list(self._files(section)) for section in _FOLDERS}
        listed = {file.resolve() for each in files.values() for file in each if file.suffix in (".yml", ".yaml")}
        self.documents = {file: Document(file) for file in sorted(listed - {without and without.resolve()})}
        self._by_identifier = defaultdict(list)
        self._by_names = {each.names: each for each in (*self._built(files), *self._sources())}
        for resource in self._by_names.values():
            self._by_identifier[resource.identifier].append(resource)

    @classmethod
    def around(cls, file: Path) -> "Project | None":
        """The project that would read a file of ours."""
        folder = next((each for each in file.absolute().parents if (each / PROJECT_FILE).is_file()), None)
        project = folder and cls(folder, without=file)
        return project if project and any(each in file.resolve().parents for each in project._paths("models")) else None

    @property
    def tests_key(self) -> str:
        """The older name, for a project that knows no other."""
        used = {key for document in self.documents.values() for key, _ in _pairs(document.root.data)}
        return "tests" if "tests" in used and "data_tests" not in used else "data_tests"

    @property
    def is_recent(self) -> bool:
        """Whether it takes a test's arguments under `arguments`, and freshness under `config`, as dbt now asks."""
        if (self.config.get("flags") or {}).get("require_generic_test_arguments_property") is False:
            return False
        with suppress(OSError, ValueError, LookupError):
            manifest = json.loads(
                (self._folder / self.config.get("target-path", "target") / "manifest.json").read_bytes()
            )
            return tuple(map(int, re.findall(r"\d+", manifest["metadata"]["dbt_version"]))) >= _FIRST_WITH_ARGUMENTS
        pairs = (pair for document in self.documents.values() for pair in _pairs(document.root.data))
        own = [parts for key, parts in pairs if key in ("relationships", "accepted_values") and isinstance(parts, dict)]
        return not own or any("arguments" in parts for parts in own)

    def resource_of(self, table: str) -> Resource | None:
        """A source that names the table's schema comes first. None if there is none, or if that is in doubt."""
        *place, identifier = table.lower().split(".")
        database, schema = [None, None, *place][-2:]
        named = [
            each
            for each in self._by_identifier[identifier]
            if None in (database, each.database) or database == each.database
        ]
        exact = [each for each in named if each.schema in ([schema] if schema else _DEFAULT_SCHEMAS)]
        found = exact or [each for each in named if each.schema is None] or ([] if schema else named)
        return found[0] if len(found) == 1 else None

    def relation_for(self, child: Resource, parent_table: str) -> str | None:
        """None where the parent is built after the child, since it then lacks the newest keys for a while."""
        parent = self.resource_of(parent_table)
        if parent is None or (child.source and parent.section == "models"):
            return None
        pending, seen = list(parent.reads), set()
        while pending:
            if (names := pending.pop()) not in seen and names in self._by_names:
                seen.add(names)
                pending += self._by_names[names].reads
        return None if child.names in seen else parent.relation

    def matched(self, tables: Iterable[str]) -> tuple[dict[str, Resource], list[str]]:
        """By table, and then the tables that can't be told from another, as those of a model in two schemas."""
        found = {table: self.resource_of(table) for table in tables}
        counts = Counter(found.values())
        sure = {table: resource for table, resource in found.items() if resource and counts[resource] == 1}
        return sure, [table for table, resource in found.items() if resource and table not in sure]

    def _paths(self, section: str) -> list[Path]:
        return [(self._folder / str(path)).resolve() for path in self.config.get(_FOLDERS[section]) or [section]]

    def _files(self, section: str) -> Iterator[Path]:
        found = (file for folder in self._paths(section) for file in sorted(folder.rglob("*")))
        return (file for file in found if file.is_file() and not file.name.startswith((".", "#", "~")))

    def _built(self, files: dict[str, list[Path]]) -> Iterator[Resource]:
        for section, suffixes in _SUFFIXES.items():
            listed = (entry for document in self.documents.values() for entry in document.root.entries(section))
            entries = {str(entry.data.get("name")): entry for entry in listed}
            versions = {stem for name, entry in entries.items() for stem in _version_files(name, entry)}
            for file in (file for file in files[section] if file.suffix in suffixes and file.stem not in versions):
                entry, text = entries.get(file.stem), file.read_text("utf-8", "replace") if section == "models" else ""
                in_file = _ALIAS.search(text)
                alias = in_file[1] if in_file else entry and (entry.data.get("config") or {}).get("alias")
                reads = frozenset(tuple(filter(None, names)) for names in _RELATION.findall(text))
                identifier = str(alias or file.stem).lower()
                yield Resource(section, file.stem, identifier, entry=entry, folder=file.parent, reads=reads)

    def _sources(self) -> Iterator[Resource]:
        for source in (entry for document in self.documents.values() for entry in document.root.entries("sources")):
            given = source.data
            place = _plain(given.get("schema") or given.get("name")), _plain(given.get("database"))
            for entry in source.entries("tables"):
                name = str(entry.data.get("name"))
                yield Resource(
                    "sources", name, str(entry.data.get("identifier") or name).lower(), *place, entry, source
                )


def mentions(data: object, key: str) -> bool:
    return any(str(name).lstrip("+") == key for name, _ in _pairs(data))


def _version_files(name: str, entry: Entry) -> Iterator[str]:
    """A model with versions is left alone, since they share one entry and differ in their columns."""
    for version in entry.entries("versions"):
        yield from (name, str(version.data.get("defined_in") or f"{name}_v{version.data.get('v')}"))


def _plain(name: object) -> str | None:
    text = _VARIABLE.sub(lambda match: os.environ.get(match[1]) or match[2] or match[0], str(name))
    return None if name is None or "{" in text else text.lower()


def _pairs(data: object) -> Iterator[tuple[str, Any]]:
    """Each key and its value, at any depth."""
    if isinstance(data, dict):
        yield from data.items()
    for part in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        yield from _pairs(part)
