"""The commands `profile` and `judge`."""

import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

from year_profiler.cli.gate import Gate
from year_profiler.cli.messages import complain
from year_profiler.cli.results import Results
from year_profiler.errors import InputError, SettingsError
from year_profiler.explain.causes import link_causes
from year_profiler.explain.upstream import Outline
from year_profiler.pipeline import judge_again
from year_profiler.pipeline.last_run import LastRun
from year_profiler.pipeline.settings_check import SettingsCheck
from year_profiler.plan.inventory import Inventory
from year_profiler.records.profile import Skip
from year_profiler.records.results import TableResult
from year_profiler.records.snapshot import Snapshot
from year_profiler.report.write import Format, check_outputs, is_stream, require_writable
from year_profiler.settings import Settings, load_settings, settings_from_environment
from year_profiler.settings.base import as_day
from year_profiler.settings.load import file_from_environment
from year_profiler.snapshot_store import StateFolder
from year_profiler.sources import open_source
from year_profiler.standalone import StandaloneRun, choose_tables, tables_named


@dataclass(frozen=True)
class Request:
    """The flags that both commands have."""

    tables: Sequence[str]
    excluded: Sequence[str]
    settings: Settings
    settings_files: list[Path]
    outputs: dict[Format, Path]
    gate: Gate | None

    @classmethod
    def of(
        cls,
        tables: Sequence[str] | None,
        excluded: Sequence[str] | None,
        config: Path | None,
        outputs: Mapping[str, Path | None],
        fail_on: str | None,
        as_of: str | None,
        *,
        only_new: bool,
    ) -> "Request":
        if only_new and not fail_on:
            raise InputError("--only-new narrows --fail-on. Add that, as in --fail-on warning.")
        settings = load_settings(config.expanduser()) if config else settings_from_environment()
        try:
            settings = settings if as_of is None else settings.replace(as_of=as_day(as_of))
        except ValueError as error:
            raise SettingsError(f"--as-of {error}.") from None
        file = config.expanduser() if config else file_from_environment()
        named = {cast(Format, kind): path.expanduser() for kind, path in outputs.items() if path}
        gate = Gate(fail_on, only_new) if fail_on else None
        return cls(tables or (), excluded or (), settings, [file] if file else [], named, gate)


def run_profile(source: str, request: Request, year_column: str | None, state: Path | None, *, dry_run: bool) -> int:
    settings = request.settings.replace(dry_run=dry_run or request.settings.dry_run)
    if settings.dry_run:  # a plan has no metrics to export
        request = replace(request, outputs={k: path for k, path in request.outputs.items() if k in ("json", "html")})
    if request.gate and request.gate.only_new and not state:
        raise InputError("--only-new needs to know the last run. Add --state DIR, and keep that folder between runs.")
    folder = StateFolder(state.expanduser()) if state else None
    page = request.outputs.get("html")
    report = page.absolute().as_uri() if page and not is_stream(page) else None
    check_outputs(request.outputs, [*request.settings_files, *(folder.files() if folder else ())])
    if state and not settings.dry_run:
        require_writable(state.expanduser() / "snapshot", "--state")
    with Results(request.outputs, request.gate, folder) as results:
        with open_source(source, tables_named(request.tables, request.excluded, settings)) as opened:
            check_outputs(request.outputs, opened.paths)
            choice = choose_tables(list(opened.tables), request.tables, request.excluded, settings)
            run = StandaloneRun(opened, choice, settings, year_column, folder, report)
            _profile_each(run, choice.names, results)
            links, warnings = run.links(), run.warnings()
        code = results.deliver(links, choice.errors, warnings, run.named)
    for warning in run.notifier.send(links):  # last, since its links lead to the report
        complain(warning, label="Warning: ")
    return code


def _profile_each(run: StandaloneRun, names: Sequence[str], results: Results) -> None:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = (
        SpinnerColumn("line"),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
    )
    progress = Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4)
    task = progress.add_task("", total=len(names))
    if sys.stderr.isatty():
        progress.start()
    try:
        for done, name in enumerate(names):
            progress.update(task, completed=done, description="".join(filter(str.isprintable, name)))
            results.add(run.profile(name))
    finally:
        if sys.stderr.isatty():
            progress.stop()


def run_judge(state: Path, request: Request) -> int:
    folder = StateFolder(state.expanduser())
    check_outputs(request.outputs, [*request.settings_files, *folder.files()])
    unreadable: list[str] = []
    inventory = Inventory()
    sources: Counter[str] = Counter()
    for snapshot in _snapshots(folder, unreadable):
        sources[snapshot.profile.name] += 1
        inventory.note(snapshot.profile.name, _column_names(snapshot))
    names, check = list(inventory.tables()), SettingsCheck(request.settings, inventory, keeps_state=True)
    if not names and not unreadable:
        raise InputError(f"{state} holds no snapshot. Run `year-profiler profile SOURCE --state {state}` first.")
    # A configured table may well have no snapshot, so the settings' names aren't checked here.
    choice = choose_tables(names, request.tables, request.excluded, Settings())
    outlines = []
    with Results(request.outputs, request.gate) as results:
        for snapshot in _snapshots(folder, []):
            if snapshot.profile.name in choice.names:
                check.note(result := _judged(snapshot, request.settings, check))
                if sources[result.name] > 1 and (source := snapshot.source):
                    result = result.replace(name=f"{result.name} ({source.name or source.address})")
                results.add(result)
                if result.findings or result.accepted_findings:
                    outlines.append(Outline.of(result, snapshot.lineage))
        errors = [*unreadable, *choice.errors]
        warnings = check.warnings(is_of_all_tables=len(choice.names) == len(names))
        return results.deliver(link_causes(outlines), errors, warnings, choice.named)


def _snapshots(folder: StateFolder, errors: list[str]) -> Iterator[Snapshot]:
    """One that can't be read doesn't end the others."""
    pending = folder.load_all()
    while True:
        try:
            yield from pending
            return
        except InputError as error:
            errors.append(str(error))


def _column_names(snapshot: Snapshot) -> list[str]:
    return [column.name for column in (*snapshot.profile.columns, *(snapshot.baseline or snapshot.profile).columns)]


def _judged(snapshot: Snapshot, settings: Settings, check: SettingsCheck) -> TableResult:
    # Judged by a later day, a profile that was cut off at asOf would look as if its rows had stopped.
    result = judge_again(
        snapshot, settings, settings.as_of or snapshot.profile.as_of or settings.today(), check.sensitive
    )
    if (last := LastRun(snapshot)).is_after(settings.as_of):
        detail = f"The snapshot is of {last.day}, and its rows after asOf can't be left out. Profile the table again."
        return result.replace(skips=(*result.skips, Skip(reason="before_last_run", detail=detail)))
    return result
