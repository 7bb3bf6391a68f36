"""What a run has spent, against what it may."""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from year_profiler.errors import SkippedError
from year_profiler.settings.model import Budget


class BudgetTracker:
    """Shared by the threads of one run."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._lock = threading.Lock()
        self._scans = self._bytes = self._seconds = 0.0

    def reserve(self, scans: float, size_bytes: int) -> None:
        """Set a table's scans aside, or raise SkippedError if they don't fit in what is left."""
        budget = self._budget
        with self._lock:
            needs = {
                "maxScans": (self._scans + scans, budget.max_scans),
                "maxBytes": (self._bytes + scans * size_bytes, budget.max_bytes),
                "maxSeconds": (self._seconds, budget.max_seconds),
            }
            for setting, (needed, most) in needs.items():
                if most is not None and needed > most:
                    raise _spent(setting)
            self._scans += scans
            self._bytes += scans * size_bytes

    @contextmanager
    def holding(self, scans: float, size_bytes: int) -> Iterator[None]:
        """Keep so much from being spent on anything else meanwhile."""
        self.reserve(scans, size_bytes)
        try:
            yield
        finally:
            self.settle(-scans, size_bytes, 0)

    def room(self, size_bytes: int) -> float:
        """How many scans of so many bytes are left."""
        return max(min(self._room(size_bytes).values()), 0)

    def refusal(self, size_bytes: int) -> SkippedError:
        """It names the setting that leaves the least room."""
        room = self._room(size_bytes)
        return _spent(min(room, key=room.__getitem__))

    def _room(self, size_bytes: int) -> dict[str, float]:
        scans, most = self._budget.max_scans, self._budget.max_bytes
        return {
            "maxScans": math.inf if scans is None else scans - self._scans,
            "maxBytes": math.inf if most is None or not size_bytes else (most - self._bytes) / size_bytes,
        }

    def settle(self, scans: float, size_bytes: int, seconds: float) -> None:
        """Book the scans beyond those reserved (fewer are negative), and the time."""
        with self._lock:
            self._scans += scans
            self._bytes += scans * size_bytes
            self._seconds += seconds

    def timeout(self, seconds: int) -> int:
        """`seconds`, or what is left of the run's time if that is less."""
        most = self._budget.max_seconds
        return seconds if most is None else max(1, min(seconds, round(most - self._seconds)))


def _spent(setting: str) -> SkippedError:
    return SkippedError("over_budget", f"The run's budget.{setting} is spent. Raise it, or run again.")
