"""Writes the reference part of settings.md from the settings model. `make docs` runs it."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from year_profiler.settings.base import Section
from year_profiler.settings.load import section_in
from year_profiler.settings.model import ScanSettings, Settings

PAGE = Path(__file__).with_name("settings.md")
MARK = "<!-- Generated from the settings model by `make docs`. -->"


def page() -> str:
    written = PAGE.read_text(encoding="utf-8").partition(MARK)[0]
    shared = set(ScanSettings.model_fields)
    lines = [
        *_table("For all tables, or for one", ScanSettings, set()),
        *_table("For the run", Settings, shared),
        *(line for key, section in _sections() for line in _table(f"`{key}`", section, shared)),
    ]
    return "\n".join([written + MARK, *lines, ""])


def _sections() -> Iterator[tuple[str, type[Section]]]:
    for field in Settings.model_fields.values():
        if section := section_in(field.annotation):
            yield str(field.alias), section


def _table(title: str, section: type[Section], inherited: set[str]) -> Iterator[str]:
    yield from ("", f"### {title}", "", "| Key | Default | Meaning |", "| --- | --- | --- |")
    for name, field in section.model_fields.items():
        if not (issubclass(section, ScanSettings) and name in inherited):
            yield f"| `{field.alias}` | {_default(field)} | {field.description}{_choices(field.annotation)} |"


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    if field.default_factory or field.default in (None, (), {}):
        return ""
    return f"`{field.default if isinstance(field.default, str) else json.dumps(field.default)}`"


def _choices(annotation: Any) -> str:
    literal = next((kind for kind in (annotation, *get_args(annotation)) if get_origin(kind) is Literal), None)
    return f" Of: {', '.join(f'`{choice}`' for choice in get_args(literal))}." if literal else ""


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
