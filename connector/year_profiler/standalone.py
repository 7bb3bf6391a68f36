"""A run without OpenMetadata, for the command and the API: which tables, by which year column, with what state."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from urllib.parse import quote

from year_profiler.errors import SettingsError, YearProfilerError
from year_profiler.explain.causes import Links, link_causes
from year_profiler.explain.upstream import Outline
from year_profiler.names import find_name, is_pattern, matches_table, suggest, suggest_table
from year_profiler.pipeline import Run, result_of
from year_profiler.plan.inventory import Inventory
from year_profiler.records.findings import BETWEEN_RUNS
from year_profiler.records.job import Job, YearHint
from year_profiler.records.profile import Skip
from year_profiler.records.results import TableResult
from year_profiler.records.snapshot import Snapshot
from year_profiler.report.digest import TableNews
from year_profiler.report.notify import Notifier
from year_profiler.schema_changes import read_view_lineage
from year_profiler.settings import Settings
from year_profiler.snapshot_store import Slot, StateFolder, amend_notices
from year_profiler.sources import OpenOptions, Source
from year_profiler.sources.neighbours import SourceNeighbours
from year_profiler.sources.source import DatabaseTable

_log = logging.getLogger("year_profiler")


@dataclass(frozen=True)
class Choice:
    """The tables to work on, in the source's order."""

    names: list[str]
    named: set[str]
    """Those that were asked for by name, and not by a pattern."""
    errors: list[str]
    """Tables that were asked for, or configured, and don't exist."""
    excluded: Sequence[str] = ()


def tables_named(wanted: Sequence[str], excluded: Sequence[str], settings: Settings) -> list[str]:
    """Every name or pattern of a table that a run's flags and settings hold."""
    ruled = (table for rule in settings.rules for table in rule.tables)
    accepted = (each.table for each in settings.accepted)
    guarded = (entry.rpartition(".")[0] for entry in settings.sensitive_columns)
    return [name for name in (*wanted, *excluded, *settings.tables, *ruled, *accepted, *guarded) if name]


def choose_tables(known: Sequence[str], wanted: Sequence[str], excluded: Sequence[str], settings: Settings) -> Choice:
    chosen: set[str] = set() if wanted else set(known)
    named: set[str] = set()
    errors = []
    for entry in wanted:
        exact = find_name(entry, known)
        found = [exact] if exact else [name for name in known if matches_table(entry, name)]
        if not found:
            errors.append(f"--table: there is no table {entry!r}.{suggest_table(entry, known)}")
        chosen.update(found)
        named.update(found if exact or not is_pattern(entry) else ())
    names = [name for name in known if name in chosen and not any(matches_table(each, name) for each in excluded)]
    if not names and not errors:
        errors.append("--exclude leaves no table to profile. Narrow it.")
    for key in settings.unmatched_tables(list(known)):
        errors.append(f"tables.{key}: there is no table {key!r}.{suggest_table(key, known)}")
    return Choice(names, named, errors, excluded)


class StandaloneRun:
    def __init__(
        self,
        source: Source,
        choice: Choice,
        settings: Settings,
        year_column: str | None,
        state: StateFolder | None,
        report: str | None = None,
    ) -> None:
        """Raises SettingsError, before any scan, for a `year_column` that no table has.

        `report` is the address of the page that the run will write.
        """
        self.notifier, self._report = Notifier(settings), settings.notify_link or report
        self._source, self._choice, self._year_column, self._state = source, choice, year_column, state
        self._must_have = set(choice.names) if len(choice.names) == 1 else choice.named
        if year_column and self._must_have.issuperset(choice.names):
            # Typed for these very tables, the flag is more specific than any setting.
            tables = {key: entry.replace(year_column=None) for key, entry in settings.tables.items()}
            settings = settings.replace(tables=tables)
        self._settings = settings
        self._mark = state.mark(source.address, settings.source_name) if state else None
        self._inventory = Inventory((name, partial(self._column_names, name)) for name in source.tables)
        neighbours = SourceNeighbours(source, choice.names, choice.excluded, self._options, self._column_names)
        self._run = Run(settings, keeps_state=state is not None, inventory=self._inventory, neighbours=neighbours)
        if year_column and not self._must_have.issuperset(choice.names):
            self._require_somewhere(year_column)
        self._flagged: list[Outline] = []

    def __iter__(self) -> Iterator[TableResult]:
        return map(self.profile, self._choice.names)

    def profile(self, name: str) -> TableResult:
        """One table's result. If it has news, its snapshot is held until the caller has delivered that."""
        try:
            return self._profile(name)
        except Exception as error:
            return result_of(error, name)

    @property
    def named(self) -> set[str]:
        """The tables that a flag or a setting names, and that of a file which was given alone."""
        names, keys = self._choice.names, [key for key in self._settings.tables if not is_pattern(key)]
        tables = self._source.tables.values()
        is_lone_file = len(tables) == 1 and not any(isinstance(each, DatabaseTable) for each in tables)
        return self._choice.named | {
            name for name in names if is_lone_file or any(matches_table(k, name) for k in keys)
        }

    def warnings(self) -> list[str]:
        """After the last table. The source must still be open."""
        return self._run.check.warnings(is_of_all_tables=len(self._choice.names) == len(self._source.tables))

    def links(self) -> Links:
        """The causes that the tables profiled so far share. The source must still be open."""
        if self._state or len(self._flagged) < 2:  # their lineage was read to be saved, or leads to no finding
            return link_causes(self._flagged)
        return link_causes(list(map(self._with_views, self._flagged)))

    def _with_views(self, outline: Outline) -> Outline:
        table, depth = self._source.tables[outline.name], self._settings.lineage_depth
        if not depth or not isinstance(table, DatabaseTable):
            return outline
        try:
            views = read_view_lineage(table.path, outline.columns, table.warehouse, depth, self._run.lineage)
        except Exception as error:  # a view's odd SQL mustn't cost the run its results
            _log.warning("The views on %s couldn't be traced (%s).", outline.name, type(error).__name__)
            return outline
        return replace(outline, lineage=(views,) if views else ())

    def _profile(self, name: str) -> TableResult:
        table, wanted = self._source.tables[name], self._year_column
        slot = self._state.slot(name, self._mark) if self._state else None
        earlier = slot.snapshot if slot else None
        if wanted and name not in self._must_have and not _has(self._column_names(name), wanted):
            wanted = None
        hints = (YearHint(column=wanted, origin="--year-column"),) if wanted else ()
        with table.open(replace(self._options(name), year_column=wanted, earlier=earlier)) as opened:
            job = Job(name=name, path=opened.path, year_hints=hints, guess_year_column=True)
            job = job.replace(sensitive_columns=opened.sensitive, is_in_database=isinstance(table, DatabaseTable))
            outcome = self._run.profile(job, opened.warehouse, earlier)
        if in_doubt := _with_unread_dates_as_cause(outcome.result, opened.with_notes(outcome.result.skips), wanted):
            return in_doubt
        if latest := outcome.snapshot or earlier:
            self._note_news(outcome.result, latest, slot)
        if self._state and slot and (snapshot := outcome.snapshot):
            profile = snapshot.profile.replace(skips=opened.with_notes(snapshot.profile.skips))
            self._state.keep(slot, snapshot.replace(profile=profile), has_news=_has_news(outcome.result))
        if outcome.result.findings or outcome.result.accepted_findings:
            self._flagged.append(Outline.of(outcome.result, latest.lineage if latest else ()))
        notes = [Skip(reason="other_source", detail=slot.note)] if slot and slot.note else []
        skips = (*opened.with_notes(outcome.result.skips), *notes)
        return outcome.result.replace(skips=skips)

    def _note_news(self, result: TableResult, latest: Snapshot, slot: Slot | None) -> None:
        name, owner = result.name, self._settings.for_table(result.name).owner
        link = self._report and f"{self._report}#table/{quote(name, safe='', errors='replace')}"
        news = TableNews(name, result.findings, latest.notices, [owner] if owner else (), link)
        self.notifier.add(news, partial(amend_notices, slot.file) if slot else lambda _: None)

    def _options(self, name: str) -> OpenOptions:
        own, settings = self._settings.for_table(name), self._settings
        return OpenOptions(
            own, None, self._sensitive(name), settings.dry_run, None, (*settings.not_sensitive, *own.not_sensitive)
        )

    def _column_names(self, name: str) -> list[str]:
        """A glance at the table, in which no message may quote a value."""
        options = OpenOptions(self._settings.for_table(name), None, self._run.check.sensitive.as_written(), True)
        return self._source.tables[name].column_names(options)

    def _sensitive(self, name: str) -> tuple[str, ...]:
        """A file's reader must know them before the plan does."""
        names = self._run.check.sensitive
        if not names.as_written() or isinstance(self._source.tables[name], DatabaseTable):
            return ()
        return (*names.as_written(name), *sorted(names.among(self._column_names(name), name)))

    def _require_somewhere(self, column: str) -> None:
        seen: set[str] = set()
        for name in self._choice.names:
            try:
                seen.update(self._column_names(name))
            except YearProfilerError:
                continue  # it is reported when the table's turn comes
            if _has(seen, column):
                return
        if seen:
            raise SettingsError(f"--year-column: no table has a column {column!r}.{suggest(column, seen)}")


def _has_news(result: TableResult) -> bool:
    """Whether a run that starts from its snapshot might not say the same again."""
    return bool(result.gone_findings) or any(
        f.status == "new" or f.rose_from or f.came_back or f.kind in BETWEEN_RUNS for f in result.findings
    )


def _has(columns: Iterable[str], wanted: str) -> bool:
    return any(name.casefold() == wanted.casefold() for name in columns)


def _with_unread_dates_as_cause(
    result: TableResult, skips: Sequence[Skip], year_column: str | None
) -> TableResult | None:
    """Where a file's dates were left unread, that is why the table has no years, whatever the pipeline made of it."""
    doubts = [skip for skip in skips if skip.reason == "year_in_doubt"]
    doubts = [skip for skip in doubts if year_column is None or _has([skip.column or ""], year_column)]
    cause = skips[0].reason if skips else None
    if doubts and result.year_column is None and result.status in ("profiled", "unchanged", "planned"):
        return TableResult(
            name=result.name, status="skipped", skips=(doubts[0].replace(column=None),), cost=result.cost
        )
    if doubts and (cause in ("no_year_column", "year_column_is_text") or (cause == "bad_settings" and year_column)):
        return result.replace(skips=(doubts[0].replace(column=None),))
    return None
