"""`year-profiler doctor`: all that a run depends on, with the remedy for each failure. It writes nothing."""

import os
from collections.abc import Iterator
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

from metadata.workflow.profiler import ProfilerWorkflow

from year_profiler.describe import Drafter
from year_profiler.engines import sql
from year_profiler.engines.warehouse import Warehouse
from year_profiler.errors import InputError, SettingsError, SkippedError, YearProfilerError
from year_profiler.openmetadata.admin.propose import Proposal, proposals
from year_profiler.openmetadata.admin.setup import POLICY
from year_profiler.openmetadata.admin.workflow_file import WorkflowFile
from year_profiler.openmetadata.api import Catalog
from year_profiler.openmetadata.permissions import DROP_SNAPSHOTS, SETUP_COMMAND, missing_needs
from year_profiler.openmetadata.publish.cases import DEFINITION_NAMES, DEFINITIONS
from year_profiler.openmetadata.publish.documents import Documents
from year_profiler.openmetadata.publish.snapshots import Snapshots
from year_profiler.openmetadata.tags import MEANINGS, PROFILE
from year_profiler.openmetadata.workflow.cache_store import LASTING_PLACE, CacheStore, cells_lost, cost_of_losing
from year_profiler.openmetadata.workflow.connection import Connection
from year_profiler.openmetadata.workflow.hook import DISABLE_VARIABLE, is_disabled, is_hooked
from year_profiler.openmetadata.workflow.job import name_of
from year_profiler.openmetadata.workflow.unknown_tables import unknown_tables
from year_profiler.records.base import Record
from year_profiler.report.notify import Notifier
from year_profiler.report.summary import why_no_date
from year_profiler.settings import Settings
from year_profiler.settings.load import ENVIRONMENT_VARIABLE, USE_A_FILE

_TESTED_VERSIONS = ("1.13.", "2.0.")


class Check(Record):
    name: str
    state: Literal["ok", "warning", "failed"] = "ok"
    detail: str
    remedy: str | None = None


def run_checks(workflow: Path) -> list[Check]:
    """Those that depend on a failed one are left out. The model's check costs one short prompt."""
    file = WorkflowFile(workflow)
    checks = [_hook()]
    try:
        settings = file.settings()
        Notifier(settings)
        checks.append(_valid_settings(file))
    except SettingsError as error:
        settings = Settings()
        checks.append(_failed("settings", error, "Mend that key. The checks below use the defaults."))
    try:
        with file.catalog() as (metadata, catalog):
            checks.append(_versions(catalog))
            checks.append(_permissions(catalog))
            checks.extend(_service_checks(file, metadata, catalog, settings))
    except YearProfilerError as error:
        checks.append(
            _failed("catalog", error, "Check workflowConfig.openMetadataServerConfig and source.serviceName.")
        )
    return checks


def _failed(name: str, detail: object, remedy: str) -> Check:
    return Check(name=name, state="failed", detail=str(detail), remedy=remedy)


def _valid_settings(file: WorkflowFile) -> Check:
    if not file.has_settings and "," in os.environ.get(ENVIRONMENT_VARIABLE, ""):
        detail = f"They are valid, but {ENVIRONMENT_VARIABLE} holds a comma."
        return Check(name="settings", state="warning", detail=detail, remedy=USE_A_FILE)
    return Check(name="settings", detail="They are valid.")


def _hook() -> Check:
    if not is_hooked(ProfilerWorkflow):
        remedy = (
            "Install with pip into the environment that runs `metadata`, without --target, and don't use python -S."
        )
        return _failed("hook", "`metadata profile` wouldn't load year-profiler.", remedy)
    if is_disabled():
        return _failed("hook", f"{DISABLE_VARIABLE} turns year-profiler off.", f"Unset {DISABLE_VARIABLE}.")
    return Check(name="hook", detail="`metadata profile` loads year-profiler.")


def _versions(catalog: Catalog) -> Check:
    client = version("openmetadata-ingestion")
    check = Check(name="versions", detail=f"The server is {catalog.version}, and the client {client}.")
    if client.startswith(_TESTED_VERSIONS):
        return check
    return check.replace(state="warning", remedy="We know 1.13 and 2.0. Upgrade openmetadata-year-profiler.")


def _permissions(catalog: Catalog) -> Check:
    missing = missing_needs(catalog)
    purposes = dict.fromkeys(need.purpose for need in missing)
    faults = [f"it may not {', '.join(purposes)}"] if purposes else []
    if not all(catalog.find(DEFINITIONS, name) for name in DEFINITION_NAMES.values()):
        faults.append("our test definitions don't exist")
    if not all(catalog.find("/tags", name) for name in MEANINGS):
        faults.append("our tags don't exist")
    user = catalog.user["name"]
    if faults:
        token = (
            "" if user == "profiler-bot" else f" Then use profiler-bot's token, or add {POLICY} to a role of {user}."
        )
        check = _failed(
            "permissions", f"As {user}, {'; '.join(faults)}.", f"Have an admin run `{SETUP_COMMAND}`.{token}"
        )
        return check.replace(state="warning") if missing == [DROP_SNAPSHOTS] and len(faults) == 1 else check
    return Check(name="permissions", detail=f"{user} may publish every kind of result.")


def _service_checks(file: WorkflowFile, metadata: Any, catalog: Catalog, settings: Settings) -> Iterator[Check]:
    jobs, records = file.tables(metadata)
    seen = [name_of(record.entity) for record in records]
    for message in unknown_tables(catalog, settings, jobs.tables_with_year_columns, seen):
        yield _failed("tables", message, "Correct the name, or remove the entry.")
    if not records:
        yield _failed(
            "tables", "The workflow's filters let no table through.", "Widen them, or run metadata ingestion."
        )
        return
    yield _cache(catalog, [str(record.entity.id.root) for record in records], settings)
    with closing(Connection()) as connection:
        try:
            warehouse = connection.warehouse(records[0].profiler_source)
            warehouse.run(sql.select([sql.cast(1, "INT")]))
        except YearProfilerError as error:
            is_unsupported = isinstance(error, SkippedError)
            yield _failed("warehouse", error, "Use a SQL service." if is_unsupported else "Check its connection.")
            return
        yield Check(name="warehouse", detail="It takes our login and answers.")
        yield _model(warehouse, settings)
        yield from _year_columns(proposals(records, jobs, catalog, connection, settings))


def _cache(catalog: Catalog, table_ids: list[str], settings: Settings) -> Check:
    """The agent may run elsewhere, so it is its snapshots that tell whether it finds its cache."""

    def cells(table_id: str) -> int:
        try:
            return cells_lost(Snapshots(Documents(catalog)).read(table_id)[0])
        except YearProfilerError:  # the check of permissions tells of it, or the run does
            return 0

    try:
        CacheStore(settings.cache).try_out()
    except InputError as error:
        return Check(name="cache", state="warning", detail=str(error), remedy=LASTING_PLACE)
    if lost := list(filter(None, map(cells, table_ids))):
        return Check(name="cache", state="warning", detail=cost_of_losing(lost), remedy=LASTING_PLACE)
    return Check(name="cache", detail="No table keeps finding it empty.")


def _model(warehouse: Warehouse, settings: Settings) -> Check:
    drafter = Drafter(settings, cortex_by_default=True)
    if drafter.model(warehouse) is None:
        return Check(name="model", detail="Drafts are off.")
    if fault := drafter.check(warehouse):
        return _failed("model", fault, "Until that is mended, all but the drafts is published.")
    return Check(name="model", detail=f"{settings.drafts.model} answers.")


def _year_columns(proposed: list[Proposal]) -> Iterator[Check]:
    configured = sum(proposal.configured for proposal in proposed)
    dateless = sum(proposal.configured and proposal.column is None for proposal in proposed)
    summary = f"{configured - dateless} of {len(proposed)} tables have one."
    summary += f" With no date, {dateless} more will be judged from run to run." if dateless else ""
    yield Check(name="year columns", state="ok" if configured else "warning", detail=summary)
    for one in (proposal for proposal in proposed if not proposal.configured):
        if one.error:
            yield _failed("year columns", f"{one.table}: {one.reason}", "Mend that entry, or filter the table out.")
        elif one.column:
            remedy = f"Tag it with {PROFILE}, or set its yearColumn to {one.column} ({one.reason})."
            yield Check(name="year columns", state="warning", detail=f"{one.table} has none.", remedy=remedy)
        elif one.has_no_date:
            remedy = f"To have it judged from run to run, tag it with {PROFILE}, or name it under tables."
            yield Check(name="year columns", state="warning", detail=f"{one.table} has no date.", remedy=remedy)
        else:
            remedy = why_no_date(one.reason)
            yield Check(name="year columns", state="warning", detail=f"{one.table} has none.", remedy=remedy)
