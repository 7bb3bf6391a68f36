"""Joins OpenMetadata's profiler workflow when that is imported. The .pth file of setup.py calls this.

OpenMetadata has no plug-in discovery for the profiler, so pip installs `year_profiler.pth`. Python doesn't read
that under `python -S` or from a `pip install --target` folder, which `doctor` checks.
"""

import functools
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from types import ModuleType
from typing import Any

from year_profiler.openmetadata import logger

DISABLE_VARIABLE = "YEAR_PROFILER_DISABLE"


def join(profiler: ModuleType) -> None:
    with _or_stay_out():
        if not is_hooked(profiler.ProfilerWorkflow):
            hook(profiler.ProfilerWorkflow)
        # `metadata --debug` logs the whole workflow file before the workflow is made.
        getattr(sys.modules.get("metadata.utils.logger"), "REDACTED_KEYS", set[str]()).add("notify")


def is_disabled() -> bool:
    return os.environ.get(DISABLE_VARIABLE, "").strip().lower() in ("true", "1", "yes")


def is_hooked(workflow_class: Any) -> bool:
    return hasattr(workflow_class.__init__, "year_profiler_hook")


def hook(workflow_class: Any) -> None:
    stock_init = workflow_class.__init__

    @functools.wraps(stock_init)
    def init(workflow: Any, config: Any, *args: Any, **kwargs: Any) -> None:
        given = None
        with _or_stay_out():
            from year_profiler.openmetadata.workflow.stock_config import is_profiler_run, take_processor_config

            # Also when we are turned off, so that the same workflow file still runs.
            given = take_processor_config(config) if is_profiler_run(config) else None
        try:
            stock_init(workflow, config, *args, **kwargs)
        except Exception:  # It tests the warehouse's connection.
            if given is not None and not is_disabled():
                _after_failed_start(workflow, given)
            raise
        if given is not None and not is_disabled():
            with _or_stay_out():
                from year_profiler.openmetadata.workflow.step import attach

                attach(workflow, given)

    init.year_profiler_hook = True  # type: ignore[attr-defined]
    workflow_class.__init__ = init


def _after_failed_start(workflow: Any, processor_config: dict[str, Any]) -> None:
    with suppress(Exception):  # The stock error is the one to report, and the catalog may be its cause.
        from year_profiler.openmetadata.status import YearStatus
        from year_profiler.openmetadata.workflow.failed_start import protect_descriptions

        protect_descriptions(workflow, processor_config, YearStatus())


@contextmanager
def _or_stay_out() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        logger.warning(
            "year-profiler can't join this version of OpenMetadata's profiler (%s: %s), so only the stock profile"
            " runs. Upgrade openmetadata-year-profiler.",
            type(error).__name__,
            str(error).partition("\n")[0],
        )
