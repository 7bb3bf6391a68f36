"""The thresholds in force for a table or one of its columns."""

from typing import NamedTuple

from year_profiler.names import matches, matches_table
from year_profiler.records.findings import FindingKind
from year_profiler.settings import Settings
from year_profiler.settings.rules import Sensitivity, Thresholds

_STRICTNESS: dict[Sensitivity, float] = {"low": 1.5, "normal": 1, "high": 0.6}


class Tuning(NamedTuple):
    thresholds: Thresholds
    strictness: float = 1
    disabled: frozenset[FindingKind] = frozenset()
    floors: frozenset[str] = frozenset()
    """The thresholds that the user has set."""


def tuning_for(settings: Settings, table: str, column: str | None = None) -> Tuning:
    sensitivity = settings.sensitivity
    chosen = settings.thresholds.model_dump(exclude_unset=True)
    disabled: set[FindingKind] = set()
    for rule in settings.rules:
        fits_column = rule.columns is None or (column is not None and any(matches(p, column) for p in rule.columns))
        if fits_column and any(matches_table(pattern, table) for pattern in rule.tables):
            sensitivity = rule.sensitivity or sensitivity
            chosen |= rule.thresholds.model_dump(exclude_unset=True)
            disabled.update(rule.disable)
    strictness = _STRICTNESS[sensitivity]
    defaults = Thresholds()
    scaled = {name: value * strictness for name, value in defaults if name.endswith("_share")}
    scaled |= {name: value**strictness for name, value in defaults if name in ("row_ratio", "level_ratio")}
    return Tuning(defaults.replace(**scaled | chosen), strictness, frozenset(disabled), frozenset(chosen))
