"""Writes the manual's generated tables from the product's own declarations. `make docs` runs it."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import typer.main
from pydantic.fields import FieldInfo

from docs import examples
from year_profiler.cli.app import app
from year_profiler.settings.base import Section
from year_profiler.settings.load import section_in
from year_profiler.settings.model import ScanSettings, Settings

GENERATED = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def commands() -> Iterator[str]:
    by_name = typer.main.get_command(app).commands
    yield from ("| Command | What it does |", "| --- | --- |")
    users: dict[tuple[str, str], list[str]] = {}
    for name, command in by_name.items():
        yield f"| `{name}` | {command.help.splitlines()[0]} |"
        for option in (each for each in command.params if each.param_type_name == "option"):
            flag = " ".join(filter(None, [", ".join(option.opts), option.metavar]))
            users.setdefault((flag, option.help), []).append(name)
    yield from ("", "| Flag | For | Meaning |", "| --- | --- | --- |")
    yield from (f"| `{flag}` | {', '.join(names)} | {meaning} |" for (flag, meaning), names in users.items())


def settings() -> Iterator[str]:
    shared = set(ScanSettings.model_fields)
    yield from _table("For all tables, or for one", ScanSettings, set())
    yield from _table("For the run", Settings, shared)
    for field in Settings.model_fields.values():
        if section := section_in(field.annotation):
            yield from _table(f"`{field.alias}`", section, shared)


def _table(title: str, section: type[Section], inherited: set[str]) -> Iterator[str]:
    yield from ("", f"## {title}", "", "| Key | Default | Meaning |", "| --- | --- | --- |")
    for name, field in section.model_fields.items():
        if not (issubclass(section, ScanSettings) and name in inherited):
            yield f"| `{field.alias}` | {_default(field)} | {field.description}{_choices(field.annotation)} |"


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    if field.default_factory or field.default in (None, (), {}):
        return ""
    if isinstance(field.default, tuple) and set(field.default) == set(_allowed(field.annotation)):
        return "all"
    return f"`{field.default if isinstance(field.default, str) else json.dumps(field.default)}`"


def _allowed(annotation: Any) -> tuple[str, ...]:
    return next((get_args(kind) for kind in (annotation, *get_args(annotation)) if get_origin(kind) is Literal), ())


def _choices(annotation: Any) -> str:
    allowed = _allowed(annotation)
    if allowed == tuple(examples.EXAMPLES):
        return " See [the kinds](findings.md#the-kinds)."
    return f" The choices are {', '.join(f'`{choice}`' for choice in allowed)}." if allowed else ""


TABLES: dict[str, Callable[[], Iterable[str]]] = {
    "commands": commands,
    "kinds": examples.kinds,
    "settings": settings,
}


def refreshed(page: str) -> str:
    def filled(part: re.Match[str]) -> str:
        lines = (line.removeprefix("| ").removesuffix(" |") for line in TABLES[part[2]]())
        return part[1] + "\n".join([*lines, "", part[3]])

    return GENERATED.sub(filled, page)


if __name__ == "__main__":
    for path in Path(__file__).parent.glob("*.md"):
        path.write_text(refreshed(path.read_text(encoding="utf-8")), encoding="utf-8")
