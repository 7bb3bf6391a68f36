"""Profile every column by year, and flag the years that look wrong."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from year_profiler.errors import InputError, SettingsError, YearProfilerError

if TYPE_CHECKING:
    from year_profiler.api import profile, write
    from year_profiler.records.results import RunResult, TableResult

__all__ = ["InputError", "RunResult", "SettingsError", "TableResult", "YearProfilerError", "profile", "write"]

# Loaded on first use, so that `--help` and every process that loads the OpenMetadata hook stay quick.
_HOMES = {"profile": "api", "write": "api", "RunResult": "records.results", "TableResult": "records.results"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
