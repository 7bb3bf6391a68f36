"""One table, from before its scan until it is published."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from year_profiler.openmetadata.api import Json
from year_profiler.openmetadata.publish.case_results import CaseKey
from year_profiler.openmetadata.publish.kept_quotes import quotes_kept_in
from year_profiler.openmetadata.publish.quotes import quoting_in, with_quotes
from year_profiler.openmetadata.publish.snapshots import Stored
from year_profiler.openmetadata.publish.suggestions import TableSuggestions
from year_profiler.openmetadata.table import CatalogTable
from year_profiler.records.findings import Acceptance
from year_profiler.records.job import Job
from year_profiler.records.snapshot import Snapshot

REFUSED_KEY = "resultsRefused"
HANDED_ON_KEY = "handedOn"


@dataclass
class TableState:
    """What couldn't be read is None."""

    table: CatalogTable
    job: Job
    """With the catalog's tags."""
    previous: Snapshot | None = None
    stored: Stored | None = None
    suggestions: TableSuggestions | None = None
    cases: dict[CaseKey, Json] | None = None
    other_tests: set[tuple[str, str]] = field(default_factory=set)
    """The entity link and the definition's name of each test case that isn't ours."""
    approved: set[str] = field(default_factory=set)
    """The keys of the tests that an owner has approved, and that are yet to be created."""
    handed_on: set[str] = field(default_factory=set)
    """Those that have been dealt with, so that a test which people delete stays deleted."""
    false_alarms: Json = field(default_factory=dict)
    given_up: set[str] = field(default_factory=set)
    """The kinds of request that were refused or went unanswered here, and aren't tried again."""
    interrupted: bool = False
    """Whether something is missing that the next run can send only from the last snapshot."""
    lacks_result: bool = False
    """Whether a test case or its result was refused, or the definition is disabled."""
    has_section: bool = False
    """Whether this run's section is before a person, or has been."""
    is_taken: bool = False
    """By another agent."""
    lost_quotes: set[str] = field(default_factory=set)
    """The keys of what `previous` has only in plain words."""

    def recall_quotes(self, stated: Iterable[Acceptance]) -> None:
        """Give the last findings their words back. If a test case was deleted with some, have the table read again."""
        if self.previous is None or (self.stored and self.stored.has_quotes):
            return
        kept = quotes_kept_in((self.cases or {}).values())
        self.previous = with_quotes(self.previous, kept, stated)
        self.lost_quotes = quoting_in(self.previous).keys() - kept.keys()
        # Results that the catalog refuses would be missing after every scan.
        if self.lost_quotes and self.cases is not None and not self.previous.publisher.get(REFUSED_KEY):
            self.previous = self.previous.replace(change_token=None, last_full_pass=None)

    def reaches_nobody(self, snapshot: Snapshot) -> bool:
        """Whether it has new findings that neither way delivered. A first snapshot loses none, so it is always kept."""
        has_results = self.cases is not None and not self.lacks_result
        if self.previous is None or self.table.link is None or has_results or self.has_section:
            return False
        known = {finding.id for finding in self.previous.findings}
        return any(finding.id not in known and finding.status != "accepted" for finding in snapshot.findings)
