"""What is still done for a run that profiles nothing, because of its settings or its connection."""

from contextlib import closing
from typing import Any

from year_profiler.errors import SettingsError
from year_profiler.openmetadata.api import Catalog
from year_profiler.openmetadata.publish.safeguard import Safeguard
from year_profiler.openmetadata.status import YearStatus
from year_profiler.settings.load import WORKFLOW_KEY, settings_in


def protect_descriptions(workflow: Any, processor_config: dict[str, Any], status: YearStatus) -> None:
    if workflow.config.sink.type != "metadata-rest" or _is_dry_run(processor_config):
        return
    with closing(Catalog(workflow.metadata)) as catalog:
        safeguard = Safeguard(catalog, workflow.config.source.serviceName, status)
        safeguard.offer_erased_text()
        safeguard.withdraw_overtaken()


def _is_dry_run(processor_config: dict[str, Any]) -> bool:
    try:
        return settings_in(processor_config).dry_run
    except SettingsError:
        given = processor_config.get(WORKFLOW_KEY)
        return isinstance(given, dict) and bool(given.get("dryRun"))
