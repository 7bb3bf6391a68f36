"""Reading settings from YAML, with errors that name the key and never quote a value."""

import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args, get_origin

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from year_profiler.errors import SettingsError
from year_profiler.names import find_name, suggest
from year_profiler.settings.base import Section
from year_profiler.settings.encoding import encoding_of
from year_profiler.settings.model import Settings

ENVIRONMENT_VARIABLE = "YEAR_PROFILER_CONFIG"
USE_A_FILE = (
    "Kubernetes and the hybrid runner cut a variable at its first comma. Put the settings in a file in the agent's"
    f" image, and give its path, as in {ENVIRONMENT_VARIABLE}:/opt/year-profiler/settings.yaml."
)
WORKFLOW_KEY = "yearProfile"
MAX_BYTES = 1_000_000
MAX_ENTRIES = 200_000
_MOST_ERRORS = 3


def load_settings(path: str | os.PathLike[str]) -> Settings:
    """The settings in a YAML or JSON file, which may be a whole workflow."""
    try:
        with Path(path).open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise SettingsError(f"Can't read the settings file {path}: {error.strerror}.") from None
    _require_small(raw, str(path))
    try:
        text = raw.decode(encoding_of(raw))
    except UnicodeError:
        raise SettingsError(f"{path} can't be read as YAML. Save it as plain UTF-8 text.") from None
    data = _parse_yaml(text.lstrip("\ufeff"), str(path))
    if data is None:  # as a failed download or template leaves it, and then no column would be protected
        raise SettingsError(f"The settings file {path} is empty. Write the settings into it, or name no file.")
    if isinstance(data, dict) and {"source", "processor", "workflowConfig"}.intersection(data):
        return _workflow_settings(data, str(path))
    return parse_settings(data, str(path))


def _workflow_settings(data: Any, origin: str) -> Settings:
    ours = {field.alias for field in Settings.model_fields.values()}
    for key in ("processor", "config", WORKFLOW_KEY):
        if isinstance(data, dict) and (stray := next((each for each in data if each in ours), None)):
            raise SettingsError(f"{origin} is a workflow, so {stray} goes under processor.config.{WORKFLOW_KEY}.")
        if not isinstance(data, dict) or key not in data:
            raise SettingsError(
                f"{origin} is a workflow with no processor.config.{WORKFLOW_KEY}. Add it, or name no file."
            )
        data = data[key]
    _require_few_entries(data, origin)
    return parse_settings(_with_variables(data), f"{origin}, processor.config.{WORKFLOW_KEY}")


def _with_variables(data: object) -> object:
    """As OpenMetadata fills them in."""
    if isinstance(data, dict):
        return {_with_variables(key): _with_variables(value) for key, value in data.items()}
    if isinstance(data, list):
        return list(map(_with_variables, data))
    return os.path.expandvars(data) if isinstance(data, str) else data


def settings_from_environment() -> Settings:
    """The settings that YEAR_PROFILER_CONFIG holds or points to, or else the defaults."""
    file = file_from_environment()
    return load_settings(file) if file else parse_settings(_environment_data(), ENVIRONMENT_VARIABLE)


def file_from_environment() -> Path | None:
    """The file that YEAR_PROFILER_CONFIG points to, if it doesn't hold the settings itself."""
    is_path = isinstance(_environment_data(), str)
    return Path(os.environ[ENVIRONMENT_VARIABLE].strip()).expanduser() if is_path else None


def _environment_data() -> object:
    text = os.environ.get(ENVIRONMENT_VARIABLE, "")
    _require_small(text, ENVIRONMENT_VARIABLE)
    return _parse_yaml(text, ENVIRONMENT_VARIABLE)


def parse_settings(data: object, origin: str = "settings") -> Settings:
    """The settings in a mapping with camelCase keys. `origin` says in errors where it came from."""
    if data is not None and not isinstance(data, dict):
        raise SettingsError(f"{origin} should hold keys and values, such as 'sensitivity: high'.")
    _require_few_entries(data, origin)
    try:
        return _validated(data or {})
    except ValidationError as error:
        faults = [_explain(fault) for fault in error.errors()[:_MOST_ERRORS]]
        raise SettingsError(f"{origin}: {' '.join(faults)}") from None


def _validated(data: object) -> Settings:
    """Keywords, such as `high`, may be typed in any letter case."""
    try:
        return Settings.model_validate(data)
    except ValidationError as error:
        for fault in (fault for fault in error.errors() if fault["type"] == "literal_error"):
            if keyword := find_name(str(fault["input"]), re.findall("'(.*?)'", fault["ctx"]["expected"])):
                data = _replaced(data, fault["loc"], keyword)
    return Settings.model_validate(data)


def _replaced(data: Any, location: tuple[int | str, ...], value: str) -> object:
    if isinstance(data, str):  # the keyword itself, which may stand for a list of one
        return value
    copy: Any = dict(data) if isinstance(data, dict) else list(data)
    copy[location[0]] = _replaced(data[location[0]], location[1:], value)
    return copy


def _require_few_entries(data: object, origin: str) -> None:
    if any(index == MAX_ENTRIES for index, _ in enumerate(_entries(data))):
        raise SettingsError(f"{origin} has over {MAX_ENTRIES:,} entries, aliases expanded. Use patterns for tables.")


def _require_small(content: str | bytes, origin: str) -> None:
    if len(content) > MAX_BYTES:
        raise SettingsError(f"{origin} is over the limit of {MAX_BYTES:,} bytes for settings. Use patterns for tables.")


class _Loader(yaml.SafeLoader):
    """Refuses a key that is given twice, where PyYAML would silently keep the last."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"the key {key.value!r} is given twice", problem_mark=key.start_mark)
            seen.add(key.value)
        return super().construct_mapping(node, deep)

    def construct_as_typed(self, node: yaml.ScalarNode) -> object:
        """YAML would make other things of a column named `no`, the id 012345670123 or the note 2024-01-31."""
        if re.fullmatch(r"0|-?[1-9][0-9]{0,30}", node.value):
            return int(node.value)
        return {"true": True, "false": False}.get(node.value.lower(), node.value)


for _tag in ("int", "bool", "timestamp", "value"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", _Loader.construct_as_typed)


def _parse_yaml(text: str, origin: str) -> object:
    # What copying from a web page or a chat leaves, and tabs at the ends of lines, which YAML forbids.
    lines = unicodedata.normalize("NFC", text).replace("\xa0", " ").rstrip("\x1a").splitlines()
    trimmed = "\n".join("" if line.startswith("```") else line.rstrip() for line in lines)
    if trimmed.lstrip().startswith("{"):  # JSON, which allows them anywhere
        trimmed = trimmed.replace("\t", " ")
    try:
        return yaml.load(trimmed, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        remedy = " Indent with spaces, not tabs." if "\\t" in str(error.problem) else ""
        if origin == ENVIRONMENT_VARIABLE and re.search("stream end|end of stream", str(error.problem)):
            raise SettingsError(
                f"{origin} ends inside a bracket or a quote, so it may have been cut. {USE_A_FILE}"
            ) from None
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
        return f"{key} is not a setting.{_advice(str(fault['loc'][-1]), _keys_at(fault['loc'][:-1]))}"
    plain = {
        "missing": "is required",
        "model_type": "should hold keys and values",
        "dict_type": "should hold keys and values",
        "tuple_type": "should be a list",
    }
    return f"{key} {plain.get(fault['type'], fault['msg'].removeprefix('Input ').removeprefix('Value error, '))}."


def _advice(key: str, keys_here: list[str]) -> str:
    """Where the key goes, if another section has it. Otherwise the nearest key of this one."""
    wanted = re.sub("[-_ ]", "", key).casefold()
    homes = [(alias, place) for alias, place in _places() if alias.casefold() == wanted]
    if not homes or homes[0][0] in keys_here:
        return suggest(key, keys_here)
    return f" {homes[0][0]} goes {' or '.join(place for _, place in homes)}."


def _places() -> Iterator[tuple[str, str]]:
    """Each key and where it stands. A section that several others hold is given at its shortest path."""
    paths: dict[type[Section], str] = {Settings: ""}
    pending: list[type[Section]] = [Settings]
    while pending:
        path = paths[section := pending.pop(0)]
        for field in section.model_fields.values():
            yield str(field.alias), f"under {path}" if path else "at the top level"
            if (inner := section_in(field.annotation)) and inner not in paths:
                name = ".NAME" if get_origin(field.annotation) is dict else ""
                paths[inner] = f"{path}.{field.alias}{name}".lstrip(".")
                pending.append(inner)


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


def settings_in(processor_config: dict[str, Any]) -> Settings:
    """The workflow's own, or else those of the environment, which is all that the UI's agent has."""
    if WORKFLOW_KEY in processor_config:
        return parse_settings(processor_config[WORKFLOW_KEY], f"processor.config.{WORKFLOW_KEY}")
    return settings_from_environment()
