"""Running the rules, and leaving one group of signals for each cause."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from year_profiler.judge.calendar import coverage, off_years, split_years
from year_profiler.judge.limits import limits_for
from year_profiler.judge.rules import COLUMN_RULES, TABLE_RULES
from year_profiler.judge.views import ColumnView, Signal, TableView
from year_profiler.records.findings import FindingKind
from year_profiler.records.profile import ColumnProfile, TableProfile
from year_profiler.settings import Settings

# What a faulty load does to the columns of its year by itself.
_SIDE_EFFECTS: dict[FindingKind, set[FindingKind]] = {
    "missing_year": {"level_shift"},
    "row_drop": {"level_shift", "values_changed"},
    "row_surge": {"level_shift", "values_changed", "lost_uniqueness"},
    "duplicate_rows": {"level_shift", "values_changed", "lost_uniqueness"},
}
_LOSSES: set[FindingKind] = {"stops_filled", "null_spike", "blank_spike", "placeholder", "frozen"}
_NULLS: set[FindingKind] = {"starts_filled", "stops_filled", "null_spike"}
_MIX: set[FindingKind] = {"level_shift", "values_changed", "format_change"}
# Each kind not listed here explains whatever a later rule sees in its years.
_EXPLAINED: dict[FindingKind, set[FindingKind]] = {
    "starts_filled": _MIX | {"starts_filled"},
    "stops_filled": _MIX | {"null_spike"},
    "null_spike": _MIX,
    "duplicate_rows": {"duplicate_rows", "row_surge"},
    "missing_year": set(),
    "non_finite": set(),
    "implausible_date": set(),
}
_SETTLING: set[FindingKind] = _MIX | {"stops_filled", "null_spike", "blank_spike", "frozen"}
_SETTLING_DAYS = 16


def table_view(profile: TableProfile, settings: Settings, this_year: int) -> TableView:
    years, strays = split_years(profile, this_year)
    limits = limits_for(settings, profile.name)
    return TableView(profile, limits, this_year, years, strays, coverage(years, this_year), off_years(years))


def column_view(table: TableView, column: ColumnProfile, settings: Settings) -> ColumnView:
    limits = limits_for(settings, table.profile.name, column.name) if settings.rules else table.limits
    real = {year.year for year in table.years}
    years = [year for year in column.years if year.year in real and year.rows * table.read >= limits.least.min_rows]
    return ColumnView(table, column, limits, years)


def find_causes(table: TableView, settings: Settings) -> list[list[Signal]]:
    """Each inner list is one finding. A rule that is switched off still explains its years, so no other takes over."""
    loads = _first_words(signal for rule in TABLE_RULES for signal in rule(table))
    signals: list[Signal] = []
    for column in table.profile.columns:
        view = column_view(table, column, settings)
        own = _first_words(signal for rule in COLUMN_RULES for signal in rule(view))
        news = (signal for signal in own if not _is_unsettled(signal, table))
        signals += [signal for signal in news if not any(_is_side_effect(signal, load) for load in loads)]
    loads = [load for load in loads if not _only_look_alike(load, signals, table)]
    return group_by_cause([*loads, *signals], settings, table.profile.name)


def group_by_cause(signals: Iterable[Signal], settings: Settings, table: str) -> list[list[Signal]]:
    groups: dict[object, list[Signal]] = defaultdict(list)
    for signal in signals:
        if signal.kind not in limits_for(settings, table, signal.column).disabled:
            groups[signal.kind, signal.year, signal.cause, _end_of(signal)].append(signal)
    return list(groups.values())


def _end_of(signal: Signal) -> int | None:
    return None if signal.lasting or signal.kind == "history_changed" else signal.through_year


def _is_unsettled(signal: Signal, table: TableView) -> bool:
    """The newest rows may still be waiting for their status or their date, and in January they are the whole year."""
    last = table.years[-1].year if table.years else None
    if signal.year != last or last not in table.covers or len(table.years) < 2:
        return False
    has_ended = signal.cause == "ended"
    rows = (signal.seen - signal.expected) * table.years[-1].row_count if has_ended else signal.rows
    days = 365 * rows / table.years[-2].row_count
    is_date = signal.column is not None and table.profile.column(signal.column).role == "date"
    return (has_ended or signal.kind in _SETTLING) and days <= _SETTLING_DAYS * (2 if is_date else 1)


def _first_words(signals: Iterable[Signal]) -> list[Signal]:
    kept: list[Signal] = []
    for signal in signals:
        if not any(_explains(earlier, signal) for earlier in kept):
            kept.append(signal)
    return kept


def _explains(cause: Signal, signal: Signal) -> bool:
    if signal.kind not in _EXPLAINED.get(cause.kind, (signal.kind,)):
        return False
    # Rules may place one change a year apart, but nulls do nothing to the year after them.
    margin = int(cause.kind not in _NULLS or (cause.kind, signal.kind) == ("stops_filled", "null_spike"))
    return not set(_years_of(cause, margin)).isdisjoint(_years_of(signal, margin=0))


def _is_side_effect(signal: Signal, load: Signal) -> bool:
    years = {(load.through_year or 0) + 1} if load.kind == "missing_year" else set(_years_of(load, margin=0))
    return signal.kind in _SIDE_EFFECTS.get(load.kind, ()) and signal.year in years


def _only_look_alike(load: Signal, signals: Iterable[Signal], table: TableView) -> bool:
    """Rows become copies of each other, with none added, when the column that told them apart loses its values."""
    if load.kind != "duplicate_rows" or not any(s.kind in _LOSSES and s.year == load.year for s in signals):
        return False
    rows = [year.row_count for year in table.years if year.year <= (load.year or 0)][-2:]
    return rows[-1] * (1 - load.seen / 2) <= rows[0]


def _years_of(signal: Signal, margin: int) -> Iterator[int]:
    """The years in which it changes something: all of a short episode, or the ends of a long one."""
    first, last = signal.year or 0, signal.through_year or 0
    if signal.lasting or last - first > 3:
        yield from range(first - margin, first + margin + 1)
        yield from () if signal.lasting else range(last, last + margin + 1)
    else:
        yield from range(first, last + margin + 1)
