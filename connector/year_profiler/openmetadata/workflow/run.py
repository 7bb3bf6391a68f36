"""One run of a workflow: each table through the pipeline and into the catalog, and then the summary."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from typing import Any

from year_profiler.errors import InputError, SkippedError, YearProfilerError
from year_profiler.explain.causes import Links, link_causes
from year_profiler.explain.upstream import Outline
from year_profiler.openmetadata import logger
from year_profiler.openmetadata.api import Catalog
from year_profiler.openmetadata.permissions import SETUP_COMMAND
from year_profiler.openmetadata.publish.publisher import Publisher
from year_profiler.openmetadata.status import YearStatus
from year_profiler.openmetadata.tags import HOW_TO_START, PROFILE, SKIP, Tagging, Tags
from year_profiler.openmetadata.workflow.cache_store import LASTING_PLACE, CacheStore, cells_lost, cost_of_losing
from year_profiler.openmetadata.workflow.connection import Connection
from year_profiler.openmetadata.workflow.job import JobBuilder, name_of, tagging_of
from year_profiler.openmetadata.workflow.neighbours import CatalogNeighbours
from year_profiler.openmetadata.workflow.news import CatalogNews
from year_profiler.openmetadata.workflow.unknown_tables import tables_and_columns, unknown_tables
from year_profiler.pipeline import Run
from year_profiler.pipeline.learning import NOT_CHECKED, NOT_LEARNED
from year_profiler.plan.inventory import Inventory
from year_profiler.records.job import Job
from year_profiler.records.results import TableResult
from year_profiler.records.snapshot import Snapshot
from year_profiler.report.kept import KeptResults
from year_profiler.report.summary import EXPLAIN_SCAN
from year_profiler.report.write import Format, write_output
from year_profiler.settings import Settings

_NO_YEAR_COLUMN = "no_year_column"
_PASSING_SKIPS = ("over_budget", "sources_unknown", "table_changed")
_TROUBLES = ("draft_failed", "draft_budget", "lineage_unavailable", "not_explained", "first_scan_only")
"""Skips of a profiled table that only an operator can mend."""


class YearRun:
    def __init__(
        self, workflow: Any, processor_config: dict[str, Any], settings: Settings, sink: Any, status: YearStatus
    ) -> None:
        self.settings = settings
        self._status = status
        source_config = workflow.config.source.sourceConfig.config
        self._jobs = JobBuilder(source_config, processor_config, workflow.metadata)
        self._catalog = Catalog(workflow.metadata, sink)
        today = settings.today()
        self._publisher = Publisher(self._catalog, settings, status, today, workflow.config.source.serviceName)
        inventory = Inventory(tables_and_columns(self._catalog))
        self._tags, self._news = Tags(self._catalog), CatalogNews(self._catalog, settings, status)
        self._neighbours = CatalogNeighbours(self._catalog, source_config, self._tags, status)
        self._pipeline = Run(
            settings,
            keeps_state=True,
            cortex_by_default=True,
            today=today,
            inventory=inventory,
            tagged=self._publisher.ancestry.tagged,
            neighbours=self._neighbours,
        )
        self._connection = Connection()
        self._cache, self._lost_cells = CacheStore(settings.cache), list[int]()
        self._seen: list[str] = []
        self._counts: Counter[str] = Counter()
        self._reported = KeptResults() if settings.report.html or settings.report.json_file else None
        self._flagged: list[Outline] = []
        """For the causes in a report or a digest."""

    def begin(self) -> None:
        self._publisher.begin()

    def profile(self, record: Any) -> tuple[Job, TableResult] | None:
        """None for a table that wasn't given to the pipeline."""
        entity, name = record.entity, name_of(record.entity)
        self._seen.append(name)
        if self._jobs.is_switched_off(entity):
            self._status.filter(name, "Table and column metrics are both switched off.")
            return None
        try:
            tagging = tagging_of(entity, self._tags)
            return self._profile(record, tagging) if self._is_chosen(entity, tagging) else None
        except SkippedError as skip:
            self._status.say_once(str(skip))
        except YearProfilerError as error:
            self._status.fail(name, f"{error} Its earlier results stay as they were.")
        return None

    def limiting(self) -> AbstractContextManager[None]:
        """Puts our time limit on the requests that we send through OpenMetadata's own client."""
        return self._catalog.limiting()

    def waiting_views(self) -> Iterator[tuple[str, Callable[[], None]]]:
        """After the last table: each view that has waited for its sources, and the action that publishes it."""
        return self._publisher.waiting_views()

    def finish(self) -> None:
        self._publisher.finish()
        errors, warnings = self._unknown_tables(), self._pipeline.check.warnings()
        for warning in warnings:
            self._status.say_once(warning, "settings")
        if not (self._counts["taken"] or self._status.failures):
            self._status.say_once(f"No table was profiled by year. To start, run `{SETUP_COMMAND}`, and {HOW_TO_START}")
        elif count := self._counts[_NO_YEAR_COLUMN]:
            logger.info("year-profiler: tables with no year column and no tag %s: %s.", PROFILE, count)
        if self._lost_cells:
            self._status.say_once(f"{cost_of_losing(self._lost_cells)} {LASTING_PLACE}", "cache")
        if self.settings.dry_run:
            self._status.say_once("dryRun is set: nothing was scanned or written, by the stock profiler either.")
        totals = {name: self._counts[name] for name in ("findings", "scans", "samples", "cells read", "model calls")}
        logger.info("year-profiler: in all, %s.", _listed({"tables": len(self._status.records), **totals}))
        if self._reported:
            self._write_reports(self._reported, errors, warnings)

    def notify(self) -> None:
        """Last of all, when each snapshot is stored."""
        self._news.send(self._links)

    def close(self) -> None:
        if self._reported:
            self._reported.close()
        self._publisher.close()
        self._status.updated_records.extend(self._catalog.writes)
        self._catalog.close()
        self._connection.close()

    def _is_chosen(self, entity: Any, tagging: Tagging) -> bool:
        name = name_of(entity)
        if tagging.choice == "skip" and not self._jobs.is_named(entity, self.settings):
            self._status.filter(name, f"The tag {SKIP} leaves it out.")
        elif tagging.choice is None and not self._jobs.may_be_reached(entity, self.settings):
            self._note_no_year_column(name)
        else:
            if len(tagging.year_columns) > 1:
                self._status.say_once(f"Several columns have the tag {PROFILE}. Only the first counts.", name)
            return True
        return False

    def _profile(self, record: Any, tagging: Tagging) -> tuple[Job, TableResult]:
        warehouse = self._connection.warehouse(record.profiler_source)
        stored = record.profiler_source.global_profiler_configuration
        with self.limiting():
            job = self._jobs.build(record.entity, stored and stored.config_value, tagging)
        state = self._publisher.read_state(str(record.entity.id.root), job)
        job = self._publisher.complete(state, has_model=self._pipeline.drafter.model(warehouse) is not None)
        is_by_tag = tagging.choice == "profile" and not self._jobs.is_reached(record.entity, self.settings)
        self._neighbours.turn_to(record.entity, is_by_tag=is_by_tag)
        earlier = state.previous and state.previous.replace(cache=partial(self._read_cache, state.table.id))
        outcome = self._pipeline.profile(job, warehouse, earlier, partial(self._publisher.before_paying, state, job))
        self._publisher.claims.confirm(state)
        if outcome.snapshot and outcome.snapshot.cache is not (earlier and earlier.cache):
            self._keep_cache(state.table.id, outcome.snapshot)
        latest = outcome.snapshot or state.previous
        if (self._reported or self.settings.notify) and (outcome.result.findings or outcome.result.accepted_findings):
            self._flagged.append(Outline.of(outcome.result, latest.lineage if latest else ()))
        if latest:
            self._news.add(state.table, outcome.result, latest)
        has_results = self._account_for(outcome.result)
        if self.settings.dry_run:
            return job, outcome.result
        if has_results:
            self._publisher.publish(
                state, outcome.result, outcome.snapshot and outcome.snapshot.replace(cache=None), outcome.checks
            )
        else:
            self._publisher.publish_unscanned(state, outcome.result)
        return job, outcome.result

    def _read_cache(self, table_id: str) -> bytes | None:
        try:
            return self._cache.read(table_id)
        except InputError as error:
            self._status.say_once(str(error), "cache")
            return None

    def _keep_cache(self, table_id: str, snapshot: Snapshot) -> None:
        self._lost_cells += filter(None, [cells_lost(snapshot)])
        try:
            if snapshot.cache and (packed := snapshot.cache()):
                self._cache.write(table_id, packed)
        except InputError as error:
            self._status.say_once(str(error), "cache")

    def _account_for(self, result: TableResult) -> bool:
        """Whether the result is to take the place of the earlier ones."""
        skip = next((skip for skip in result.skips if skip.column is None), None)
        reason, detail = (skip.reason, skip.detail) if skip else ("", "")
        if result.status == "skipped" and reason == _NO_YEAR_COLUMN:
            self._note_no_year_column(result.name)
            return False
        self._counts["taken"] += 1
        if self._reported:
            self._reported.add(result)
        cost = result.cost
        self._counts.update({"findings": len(result.findings), "scans": cost.scans, "samples": cost.samples})
        self._counts.update({"cells read": cost.cells_read, "model calls": cost.model_calls})
        if result.status in ("failed", "misconfigured"):
            message = f"{detail} Its earlier results stay as they were."
            self._status.fail(result.name, message, misconfigured=result.status == "misconfigured")
            return False
        self._status.records.append(result.name)
        if result.status == "skipped":
            self._status.say_once(f"Skipped: {detail}", result.name)
            return reason not in _PASSING_SKIPS
        for trouble in (skip for skip in result.skips if skip.reason in _TROUBLES):
            self._status.say_once(trouble.detail)  # one cause often troubles every table
        for gap in (skip for skip in result.skips if skip.reason in (NOT_LEARNED, NOT_CHECKED)):
            self._status.say_once(gap.detail, result.name)
        for column in (column for column in result.columns if column.all_years is None and not result.dry_run):
            why = next((skip.detail for skip in result.skips if skip.column == column.name), "")
            self._status.say_once(f"Skipped {column.name}: {why}", result.name)
        logger.info("year-profiler: %s", _summary(result))
        for column, guess in ((column, column.guess) for column in result.columns if column.guess):
            logger.info("year-profiler: %s.%s is treated as sensitive, since %s.", result.name, column.name, guess.why)
        return True

    def _note_no_year_column(self, name: str) -> None:
        self._counts[_NO_YEAR_COLUMN] += 1
        self._status.filter(name, "Nothing names its year column.")

    def _unknown_tables(self) -> list[str]:
        try:
            errors = unknown_tables(self._catalog, self.settings, self._jobs.tables_with_year_columns, self._seen)
        except YearProfilerError as error:
            self._status.say_once(f"The configured tables couldn't be checked against the catalog: {error}")
            return []
        for message in errors:
            self._status.fail("settings", message, misconfigured=True)
        return errors

    def _links(self) -> Links:
        return link_causes(self._flagged)

    def _write_reports(self, results: KeptResults, errors: list[str], warnings: list[str]) -> None:
        paths: dict[Format, str | None] = {"json": self.settings.report.json_file, "html": self.settings.report.html}
        links = self._links()
        run = results.run(links, errors, warnings)
        for kind, path in paths.items():
            try:
                if path:
                    write_output(kind, Path(path), results.whole(links), run)
            except YearProfilerError as error:
                self._status.fail(f"report.{kind}", str(error), misconfigured=True)


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{name}: {count:,}" for name, count in counts.items())


def _summary(result: TableResult) -> str:
    head = f"{result.name} by {result.year_column}" if result.year_column else f"{result.name}, which has no date,"
    if plan := result.dry_run:
        sizes = {"rows": plan.row_estimate, "bytes": plan.size_bytes}
        size = " and ".join(f"{count:,} {unit}" for unit, count in sizes.items() if count) or "no size"
        lead = f"{head} has {size} on record. A run would send {plan.model_calls} prompts, and at most:"
        explaining = [f"{EXPLAIN_SCAN} It reads no more than the others:", f"{plan.explain_sql};"]
        learning = [plan.learning, *(f"{each};" for each in plan.learning_sql)] if plan.learning else []
        scans = (f"{statement};" for statement in plan.sql)
        return "\n".join([lead, *scans, *learning, *(explaining if plan.explain_sql else ())])
    skipped = sum(column.all_years is None for column in result.columns)
    rows = sum(len(column.years) + 1 for column in result.columns if column.all_years)
    counts = {"columns": len(result.columns), "profile rows": rows, "skipped": skipped}
    counts |= {"findings": len(result.findings), "scans": result.cost.scans, "samples": result.cost.samples}
    counts["expectations"] = len(result.expectations)
    return f"{head} is {result.status} ({_listed(counts)})."
