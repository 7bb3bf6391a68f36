"""A table's parts on their way from one run to the next. Those that aren't the snapshot's own are never trusted."""

from dataclasses import replace
from functools import cached_property

from year_profiler.measure.by_day import days_of
from year_profiler.measure.layout import has_many_values
from year_profiler.measure.storing import fit_to_store
from year_profiler.measure.tally import Tally
from year_profiler.periods import Period
from year_profiler.plan.plan import Plan
from year_profiler.records.days import Days
from year_profiler.records.expectations import Learned
from year_profiler.records.migrations import days_of_format_1
from year_profiler.records.packed_parts import pack, unpack
from year_profiler.records.parts import Parts
from year_profiler.records.profile import TableProfile
from year_profiler.records.snapshot import Cache, Snapshot


class KeptParts:
    """Those of the last run. They are fetched once, and only when they are asked for."""

    def __init__(self, snapshot: Snapshot | None) -> None:
        self._snapshot = snapshot

    @cached_property
    def _content(self) -> bytes | None:
        return self._snapshot.cache() if self._snapshot and self._snapshot.cache else None

    @cached_property
    def parts(self) -> Parts | None:
        parts = unpack(self._content) if self._content else None
        return parts if parts and self._snapshot and parts.digest == self._snapshot.cache_digest else None

    def for_plan(self, plan: Plan) -> Parts | None:
        """Give them if this plan can add to them."""
        return self.parts if self.parts and self.parts.is_complete and self.parts.basis == plan.basis else None

    @cached_property
    def days(self) -> Days | None:
        """To judge by again. Of a table whose earlier rows were only counted, there are none."""
        if self._snapshot is None or self._content is None or self._snapshot.profile.from_day:
            return None
        period = Period(self._snapshot.profile.fiscal_year_start)
        return days_of(self.parts, period) if self.parts else days_of_format_1(self._content)


def to_keep(tally: Tally, profile: TableProfile, learned: Learned) -> tuple[str, Cache]:
    """Give the snapshot's digest of the parts, and what packs them."""
    parts = replace(tally.parts, checks=tuple(each.to_json() for each in learned.checks if each.names_codes))
    varied = {each.name for each in tally.plan.targets if has_many_values(tally, each)}
    return parts.digest, lambda: pack(fit_to_store(parts, profile, varied))
