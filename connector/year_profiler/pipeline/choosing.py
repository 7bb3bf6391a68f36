"""Choosing the months whose checksums a run takes.

The rows of each month are counted in every run, which shows those that came or went. Only a checksum shows an update
in place. The newest months are checked each time, and the others in turn, so that each has its turn within a week.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

from year_profiler.plan.plan import Plan
from year_profiler.records.parts import CHECK_DAYS, NEWEST_MONTHS, Part, Parts
from year_profiler.records.profile import PLAUSIBLE_YEARS


@dataclass(frozen=True)
class Choice:
    plan: Plan
    kept: Parts
    counted: dict[int, Part]
    """The months as the survey found them."""

    @cached_property
    def moved(self) -> set[int]:
        """Those that are new, or have other rows than they had."""
        was = self.kept.months
        return {key for key, part in self.counted.items() if key not in was or was[key].rows != part.rows}

    @cached_property
    def doubtful(self) -> list[int]:
        """Those that may have been updated, beginning with the longest unchecked."""
        was = self.kept.months
        alike = ((key, part) for key, part in self.counted.items() if key not in self.moved)
        keys = (key for key, part in alike if part.mark is None or part.mark != was[key].mark)
        return sorted(keys, key=lambda key: (was[key].checked_on, key))

    @cached_property
    def newest(self) -> list[int]:
        return self.plan.year_column.period.newest(self.counted, self.plan.today, NEWEST_MONTHS)

    def due(self, flagged: Collection[int]) -> list[int]:
        """Give those to check first. `flagged` are where open faults begin, so that a mend is seen at once."""
        plan, rows_in = self.plan, self.kept.rows_in
        days = max((plan.today - (self.kept.day or plan.today)).days, 0)
        is_told = plan.row_stamp is not None and 2 * rows_in(self.doubtful) <= rows_in(self.counted)
        # A second run on one day, after a change that brought no rows, is there to see that change.
        is_asked = days == 0 and plan.change_token is not None and not self.moved
        if is_told or is_asked or not plan.takes_checksums:
            return self.doubtful
        watched = {*self.newest, *flagged, *self._beside(self.moved.intersection(self.kept.months))}
        watched |= self._beside(self.newest)
        others = [key for key in self.doubtful if key not in watched]
        turn, quota = [], rows_in(self.counted.keys() - watched) * days / CHECK_DAYS
        for key in others:
            # The next run may be as far off as the last.
            is_late = (plan.today - self.kept.months[key].checked_on).days + days > CHECK_DAYS
            if quota > 0 or is_late:
                turn.append(key)
                quota -= self.counted[key].rows
        return [key for key in self.doubtful if key in watched] + turn

    def _beside(self, keys: Iterable[int]) -> set[int]:
        """An update that reaches further back than these months shows in the next ones."""
        period = self.plan.year_column.period
        order = sorted((key for key in self.counted if key // 100 in PLAUSIBLE_YEARS), key=period.start_of)
        places = [order.index(key) for key in keys if key // 100 in PLAUSIBLE_YEARS]
        return {key for place in places for key in order[max(place - 1, 0) : place + 2]}
