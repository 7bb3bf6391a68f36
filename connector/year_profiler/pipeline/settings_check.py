"""Entries in the settings that did nothing in a run, or less than their author thinks."""

import json
from collections.abc import Iterator

from year_profiler.judge.acceptance import entry_for
from year_profiler.names import suggest, suggest_table
from year_profiler.plan.inventory import Inventory
from year_profiler.plan.sensitive import SensitiveNames
from year_profiler.records.results import TableResult
from year_profiler.settings import Settings


class SettingsCheck:
    """It gives warnings and no errors, since settings may be shared by runs on other sources."""

    def __init__(self, settings: Settings, inventory: Inventory | None = None, *, keeps_state: bool) -> None:
        self._settings, self._inventory, self._keeps_state = settings, inventory or Inventory(), keeps_state
        self.sensitive = SensitiveNames(settings, self._inventory)
        self._finding_ids: set[str | None] = set()
        self._judged: set[str] = set()
        self._has_failed = False
        self._unbounded: list[str] = []

    def note(self, result: TableResult) -> None:
        if result.status in ("profiled", "unchanged"):
            self._judged.add(result.name)
        self._has_failed = self._has_failed or result.status in ("failed", "misconfigured")
        for finding in (*result.findings, *result.accepted_findings):
            self._finding_ids.add(finding.id)
        bare = {each.id for each in self._settings.accepted if each.column_count is None and not self._keeps_state}
        for finding in (each for each in result.accepted_findings if each.id in bare):
            entry = json.dumps(entry_for(finding, result.name) | {"note": finding.note}, ensure_ascii=False)
            self._unbounded.append(
                f"accepted: an entry doesn't say how much it accepts, and no state is kept, so it may hide a fault "
                f"that has grown. Today it hides this ({finding.severity}): {finding.message} To accept just that, "
                f"write the entry as {entry}"
            )

    def warnings(self, *, is_of_all_tables: bool = True) -> list[str]:
        """For the end of the run, while the source is still open."""
        unused = self._unused_acceptances(is_of_all_tables and not self._has_failed)
        return [*self.sensitive.warnings(), *self._idle_rules(), *unused, *self._unbounded]

    def _idle_rules(self) -> Iterator[str]:
        inventory = self._inventory
        for place, rule in enumerate(self._settings.rules):
            for pattern in (each for each in rule.tables if not inventory.has_table(each)):
                yield f"rules.{place}.tables: {pattern!r} fits no table.{suggest_table(pattern, inventory.tables())}"
            found = [each for each in rule.tables if inventory.has_table(each)]
            for pattern in rule.columns or () if found else ():
                if not any(inventory.has_column(pattern, tables) for tables in found):
                    nearest = suggest(pattern, (name for tables in found for name in inventory.columns(tables)))
                    yield f"rules.{place}.columns: {pattern!r} fits no column.{nearest}"

    def _unused_acceptances(self, is_of_all_tables: bool) -> Iterator[str]:
        """An entry that names its table is checked only by a run that has judged that table."""
        judged = (
            each
            for each in self._settings.accepted
            if (each.table in self._judged if each.table else is_of_all_tables and self._judged)
        )
        if unused := [each.id for each in judged if each.id not in self._finding_ids]:
            yield (
                f"accepted: no finding of this run has the id {', '.join(unused)}. If the fault is mended, remove the "
                "entry. If it is in a table of another run, add `table` to the entry."
            )
