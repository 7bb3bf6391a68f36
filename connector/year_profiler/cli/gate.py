"""What `--fail-on` lets pass."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from year_profiler.records.findings import SEVERITIES, Finding
from year_profiler.records.results import TableResult
from year_profiler.report.summary import column_outcomes

_UNJUDGED = {"too_few_years": "it has too few days, years or runs", "empty": "its columns are empty"}


@dataclass(frozen=True)
class Gate:
    severity: str
    only_new: bool = False

    def stops(self, finding: Finding) -> bool:
        """A finding that has come back, or has only now reached the severity, is new to the gate."""
        failing = SEVERITIES[SEVERITIES.index(self.severity) :]
        is_new = finding.status == "new" or finding.came_back or finding.rose_from not in (None, *failing)
        return finding.severity in failing and (is_new or not self.only_new)


def unjudged(tables: Sequence[TableResult], named: Collection[str]) -> Iterator[str]:
    """Give a sentence for each table that was asked for by name, and of which no finding would mean nothing."""
    for table in (table for table in tables if table.name in named):
        outcomes, why = set(column_outcomes(table).values()), None
        if table.status == "skipped":
            why = table.skips[0].detail
        elif table.status in ("profiled", "unchanged") and outcomes and outcomes <= {*_UNJUDGED, "skipped"}:
            why = next((f"{text}." for key, text in _UNJUDGED.items() if key in outcomes), "no column could be read.")
        if why:
            yield f"{table.name} couldn't be judged, so it doesn't pass --fail-on: {why}"
