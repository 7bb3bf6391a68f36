"""Our step in the profiler's workflow. It takes each table after the stock profile has gone to the catalog."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from typing import Any

from metadata.ingestion.api.step import Step
from metadata.ingestion.sink.metadata_rest import MetadataRestSink
from metadata.profiler.processor.processor import ProfilerProcessor

from year_profiler.errors import SettingsError
from year_profiler.openmetadata.api import CatalogError
from year_profiler.openmetadata.status import LogBridge, YearStatus
from year_profiler.openmetadata.workflow.failed_start import protect_descriptions
from year_profiler.openmetadata.workflow.job import name_of
from year_profiler.openmetadata.workflow.run import YearRun
from year_profiler.openmetadata.workflow.stock_config import without_bare_partition
from year_profiler.openmetadata.workflow.stock_profile import StockProfiler
from year_profiler.settings.load import settings_in


def attach(workflow: Any, processor_config: dict[str, Any]) -> None:
    """Raises, and changes nothing, if the workflow isn't built as we know it."""
    processor, *_, sink = workflow.steps
    if not isinstance(processor, ProfilerProcessor):
        raise TypeError(f"its first step is a {type(processor).__name__}")
    step = YearProfilerStep(workflow, processor_config, StockProfiler(processor, sink))
    stock_run = workflow.source.run
    workflow.source.run = lambda: step.follow(stock_run())
    # The workflow hands records only to processors and sinks, but reports on every step.
    workflow.steps = (*workflow.steps, step)


class YearProfilerStep(Step):  # type: ignore[misc]
    report_all_failures = True

    def __init__(self, workflow: Any, processor_config: dict[str, Any], stock: StockProfiler) -> None:
        super().__init__()
        self.status = YearStatus()
        self._workflow = workflow
        self._processor_config = processor_config
        self._stock = stock

    @property
    def name(self) -> str:
        return "YearProfiler"

    @classmethod
    def create(cls, *_: Any, **__: Any) -> "YearProfilerStep":
        raise TypeError("This step is made by `attach`.")

    def close(self) -> None:
        """`follow` closes what it opens."""

    def follow(self, records: Iterable[Any]) -> Iterator[Any]:
        """Passes the source's records on. The stock processor and the sink run while this is paused."""
        run = self._guarded("settings", self._start)
        if run is None:
            yield from map(_for_stock, records)
            return
        with LogBridge(self.status), closing(run):
            self._guarded("the run", run.begin)
            for record in filter(None, records):
                yield from self._take(run, record)
            self._guarded("the views", self._publish_views, run)
            self._guarded("the run", run.finish)
            self._guarded("notify", run.notify)

    def _publish_views(self, run: YearRun) -> None:
        for name, publish in run.waiting_views():
            self._guarded(name, publish)

    def _start(self) -> YearRun | None:
        try:
            settings = settings_in(self._processor_config)
        except SettingsError as error:
            self.status.fail("settings", f"{error} No table was profiled by year.", misconfigured=True)
            protect_descriptions(self._workflow, self._processor_config, self.status)
            return None
        if not isinstance(self._stock.sink, MetadataRestSink):
            self.status.say_once("Results go only through the metadata-rest sink, so no table is profiled by year.")
            return None
        return YearRun(self._workflow, self._processor_config, settings, self._stock.sink, self.status)

    def _take(self, run: YearRun, record: Any) -> Iterator[Any]:
        name = name_of(record.entity)
        we_go_first = run.settings.replace_stock_scans
        if not we_go_first and not run.settings.dry_run:
            yield _for_stock(record)
        outcome = self._guarded(name, run.profile, record)
        if we_go_first and not run.settings.dry_run:
            record = _for_stock(record)
            if not (outcome and self._guarded(name, self._fill_stock_profile, run, record, *outcome)):
                yield record

    def _fill_stock_profile(self, run: YearRun, *args: Any) -> bool:
        with run.limiting():
            return self._stock.profile_from(*args)

    def _guarded(self, about: str, action: Callable[..., Any], *args: Any) -> Any:
        """No failure of ours may cost the stock profile, or the next table."""
        try:
            return action(*args)
        except CatalogError as error:
            self.status.fail(about, str(error))
        except Exception as error:
            self.status.crash(about, error)
        return None


def _for_stock(record: Any) -> Any:
    return record and record.model_copy(update={"entity": without_bare_partition(record.entity)})
