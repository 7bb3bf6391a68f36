"""Reading settings from YAML, with errors that name the key and never quote a value."""

import codecs
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from year_profiler.errors import SettingsError
from year_profiler.names import suggest
from year_profiler.settings.base import Section
from year_profiler.settings.model import Settings

ENVIRONMENT_VARIABLE = "YEAR_PROFILER_CONFIG"
MAX_BYTES = 1_000_000
MAX_ENTRIES = 200_000
_MOST_ERRORS = 3
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def load_settings(path: str | os.PathLike[str]) -> Settings:
    """The settings in a YAML or JSON file."""
    try:
        with Path(path).open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise SettingsError(f"Can't read the settings file {path}: {error.strerror}.") from None
    _require_small(raw, str(path))
    return parse_settings(_parse_yaml(_decode(raw), str(path)), str(path))


def settings_from_environment() -> Settings:
    """The settings that YEAR_PROFILER_CONFIG holds or points to, or else the defaults."""
    text = os.environ.get(ENVIRONMENT_VARIABLE, "")
    _require_small(text, ENVIRONMENT_VARIABLE)
    data = _parse_yaml(text, ENVIRONMENT_VARIABLE)
    return load_settings(text.strip()) if isinstance(data, str) else parse_settings(data, ENVIRONMENT_VARIABLE)


def parse_settings(data: object, origin: str = "settings") -> Settings:
    """The settings in a mapping with camelCase keys. `origin` says in errors where it came from."""
    if data is not None and not isinstance(data, dict):
        raise SettingsError(f"{origin} should hold keys and values, such as 'sensitivity: high'.")
    if any(index == MAX_ENTRIES for index, _ in enumerate(_entries(data))):
        raise SettingsError(f"{origin} has over {MAX_ENTRIES:,} entries, aliases expanded. Use patterns for tables.")
    try:
        return Settings.model_validate(data or {})
    except ValidationError as error:
        faults = [_explain(fault) for fault in error.errors()[:_MOST_ERRORS]]
        raise SettingsError(f"{origin}: {' '.join(faults)}") from None


def _require_small(content: str | bytes, origin: str) -> None:
    if len(content) > MAX_BYTES:
        raise SettingsError(f"{origin} is over the limit of {MAX_BYTES:,} bytes for settings. Use patterns for tables.")


def _decode(raw: bytes) -> str:
    marked = next((encoding for mark, encoding in _MARKS.items() if raw.startswith(mark)), None)
    if marked is None and b"\0" in raw[:2]:
        marked = "utf-16-be" if raw[0] == 0 else "utf-16-le"
    try:
        return raw.decode(marked or "utf-8-sig")
    except UnicodeDecodeError:
        return raw.decode("cp1252", errors="replace")


class _Loader(yaml.SafeLoader):
    """Refuses a key that is given twice, where PyYAML would silently keep the last."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"the key {key.value!r} is given twice", problem_mark=key.start_mark)
            seen.add(key.value)
        return super().construct_mapping(node, deep)


def _parse_yaml(text: str, origin: str) -> object:
    # YAML forbids a tab where people leave them: at the end of a line.
    trimmed = "\n".join(line.rstrip() for line in text.rstrip("\x1a").splitlines())
    try:
        return yaml.load(trimmed, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        remedy = " Indent with spaces, not tabs." if "\\t" in str(error.problem) else ""
        raise SettingsError(f"{origin}{line}: not valid YAML: {error.problem}.{remedy}") from None
    except (yaml.YAMLError, RecursionError, ValueError):
        raise SettingsError(f"{origin} can't be read as YAML. Save it as plain UTF-8 text.") from None


def _entries(data: object) -> Iterator[object]:
    pending = [data]
    while pending:
        yield (item := pending.pop())
        if isinstance(item, dict | list):
            pending.extend(item.values() if isinstance(item, dict) else item)


def _explain(fault: ErrorDetails) -> str:
    key = ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        return f"{key} is not a setting.{suggest(str(fault['loc'][-1]), _keys_at(fault['loc'][:-1]))}"
    plain = {
        "missing": "is required",
        "model_type": "should hold keys and values",
        "dict_type": "should hold keys and values",
        "tuple_type": "should be a list",
    }
    return f"{key} {plain.get(fault['type'], fault['msg'].removeprefix('Input ').removeprefix('Value error, '))}."


def _keys_at(location: tuple[int | str, ...]) -> list[str]:
    section: type[Section] = Settings
    parts = iter(location)
    for part in parts:
        field = next((field for field in section.model_fields.values() if field.alias == part), None)
        if field is not None:
            section = section_in(field.annotation) or section
        if part == "tables":
            next(parts, None)
    return [str(field.alias) for field in section.model_fields.values()]


def section_in(annotation: Any) -> type[Section] | None:
    """The section that a field holds, alone or in a list or mapping."""
    options = (annotation, *get_args(annotation))
    return next((kind for kind in options if type(kind) is type(Section) and issubclass(kind, Section)), None)
