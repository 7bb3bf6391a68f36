"""What the rules report: suspects, which are still to be challenged, and signals, which are worded."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

from year_profiler.records.base import digest
from year_profiler.records.evidence import Evidence
from year_profiler.records.findings import CloseUp, Finding, FindingKind, Severity
from year_profiler.series import Episode, Series


@dataclass(frozen=True)
class Suspect:
    """An episode, and what a rule takes it for."""

    kind: FindingKind
    episode: Episode
    evidence: Evidence
    """Its rows, but for their days, which are the episode's."""
    metric: str
    claim: str = ""
    """Opens the sentence of a share, as in "amount is null in"."""
    severity: Severity | None = None
    """Set where the rule knows better than the episode's own size and signature."""
    excuse: str | None = None
    """Why it may be no fault."""
    variant: str = ""
    """Columns share a finding only if this is the same."""
    needs: Literal["", "count", "days", "segment"] = ""
    """What the rows must show of it: its exact count, if they can; or its days or its segment, before it counts."""
    factor: float | None = None
    """For a change of size: by how much, as far as the sums tell."""
    medians: tuple[float, float] | None = None
    """For a change of size, from the recount: before it, and in its rows."""
    replaces: bool = False
    """Whether its codes took the place of others."""
    is_counted: bool = False
    """Whether its series is that of a recount."""
    rest: Series | None = None
    """The same series for the rows outside its segment."""
    awaits_segment: bool = False
    basis: str = ""
    """Stands for its numbers before the challenge. While they stay, it needn't be recounted."""
    known: Finding | None = None
    """What the last run told of it."""

    @property
    def column(self) -> str | None:
        return None if self.kind == "duplicate_rows" else self.evidence.column

    @property
    def check_name(self) -> str | None:
        return self.evidence.check.name if self.evidence.check else None

    @property
    def key(self) -> str:
        """It changes as the episode doubles, so that one which was explained away is then asked about again."""
        episode = self.episode
        return digest(
            self.kind,
            self.column,
            self.check_name or self.evidence.test,
            episode.first_day,
            episode.length.bit_length(),
        )


@dataclass(frozen=True)
class Signal:
    """One fault in one column, or in whole rows."""

    kind: FindingKind
    year: int | None
    through_year: int | None
    evidence: Evidence
    metric: str
    seen: float
    expected: float
    rows: int | None
    message: str
    severity: Severity = "warning"
    column: str | None = None
    variant: str = ""
    lasting: bool = False
    first_day: date | None = None
    last_day: date | None = None
    excuse: str | None = None
    close_up: CloseUp | None = None
    awaits_segment: bool = False
    basis: str = ""
    seen_by_year: float | None = None
    known_id: str | None = None
    run: int | None = None
    """On the axis of runs: the number of the one that first saw it."""
    was_always_there: bool = False
    rows_before: tuple[tuple[int, int], ...] = ()
    """Closed years that lost rows, each with the number that it had."""

    @property
    def years(self) -> Sequence[int]:
        return () if self.year is None else range(self.year, (self.through_year or self.year) + 1)
