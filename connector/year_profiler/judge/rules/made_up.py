"""Made-up values that stand where the real ones are missing: stand-ins, zeros, defaults and copies."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from year_profiler import metrics
from year_profiler.judge import wording
from year_profiler.judge.context import ColumnContext
from year_profiler.judge.roles import is_calendar_part, typical_distinct
from year_profiler.judge.rule import rule
from year_profiler.judge.rules.shares import STUCK, rises, share_suspects, was_nearing_zero
from year_profiler.judge.signal import Suspect
from year_profiler.judge.timeline import is_stand_in
from year_profiler.judge.timeline import stand_ins as stand_ins_of
from year_profiler.judge.unfinished import is_waiting
from year_profiler.names import is_bookkeeping
from year_profiler.records.base import Value
from year_profiler.records.evidence import Evidence
from year_profiler.records.profile import FEW_NUMBERS
from year_profiler.records.source import NUMBERS
from year_profiler.series import Episode

_SELDOM = 0.1
"""A value that was commoner than this belongs to the column."""


def _has_many_values(column: ColumnContext) -> bool:
    is_own = not column.gives_the_year and not is_calendar_part(column.profile) and not is_bookkeeping(column.name)
    return column.profile.role not in ("code", "flag", "other") and is_own


@rule("placeholder", applies=lambda column: not column.gives_the_year, needs=[metrics.TOP_VALUES])
def stand_ins(column: ColumnContext) -> Iterator[Suspect]:
    """Find the usual stand-ins, such as -999, 1900-01-01 and N/A."""
    negative = column.timeline.share(Evidence("negative"))
    for suspect in share_suspects("placeholder", column, Evidence("stand_in"), "placeholder_share", "topValues", ""):
        episode, steps = suspect.episode, (suspect.episode.start, suspect.episode.stop)
        counts, is_complete = _which_stand_ins(column, episode)
        value = max(counts, key=counts.__getitem__, default=None)
        # Among other negative numbers, -1 is a fine temperature. And a code such as None may give way to others.
        is_natural = negative and negative.level(*steps) > 2 * episode.level and value in (None, -1, -9)
        is_code = column.profile.role in ("code", "flag")
        is_replaced = is_code and episode.is_opening and episode.length > 3 * episode.series.axis.year
        was_common = episode.usual > _SELDOM / 5 and episode.size < column.thresholds.missing_share
        if is_natural or is_replaced or was_common:
            continue
        if value is not None and is_complete:
            claim, evidence = wording.quoted(value), replace(suspect.evidence, test="among", values=(value,))
        else:
            claim = "a stand-in for no value" + ("" if value is None else f", such as {wording.quoted(value)},")
            evidence = suspect.evidence
        yield replace(suspect, evidence=evidence, claim=f"{column.name} is {claim} in", variant=str(value))


def _which_stand_ins(column: ColumnContext, episode: Episode) -> tuple[Counter[Value], bool]:
    """Give those that its years list, and whether one of them accounts for all that were counted."""
    axis, counts = episode.series.axis, Counter[Value]()
    years = range(axis.years[episode.start], axis.years[episode.stop - 1] + 1)
    for year in column.profile.years:
        counts.update(stand_ins_of(year) if year.year in years else {})
    return counts, len(counts) == 1 and counts.total() == episode.series.sums[np.isin(axis.years, years)].sum()


def _has_many_numbers(column: ColumnContext) -> bool:
    """Among a few codes, 0 is one more."""
    is_coded = column.profile.role == "code" and typical_distinct(column.profile) > FEW_NUMBERS
    return is_coded or column.profile.role in ("measure", "key", "rising_id")


@rule("placeholder", applies=_has_many_numbers, needs=[metrics.ZERO_COUNT])
def zeros(column: ColumnContext) -> Iterator[Suspect]:
    """Find zeros where there were next to none, or where nulls used to be."""
    nulls, least = column.timeline.share(Evidence("null")), column.timeline.extreme("min")
    assert nulls is not None
    for suspect in share_suspects("placeholder", column, Evidence("zero"), "value_share", "zeroCount", "is 0"):
        episode, axis = suspect.episode, suspect.episode.series.axis
        before = slice(max(0, episode.start - axis.baseline), episode.start)
        fall = nulls.level(before.start, before.stop) - nulls.level(episode.start, episode.stop)
        # A count that is often 1 may well be 0.
        is_next = column.profile.role == "measure" and (least[before] == 1).mean() > 0.5 if episode.start else False
        if fall >= episode.size / 2 and not episode.is_opening:
            yield replace(suspect, claim=f"{column.name} is 0 in place of null in", variant="0")
        elif episode.is_lasting and episode.level >= STUCK and episode.usual > _SELDOM and episode.length >= axis.year:
            yield replace(suspect, variant="0")
        elif episode.usual > _SELDOM or was_nearing_zero(column, episode):
            continue
        elif episode.is_opening:
            # A count that starts from nothing grows at first. A reading that was switched on doesn't.
            sizes, stop = column.timeline.sizes, episode.stop
            grew = sizes and sizes.level(stop, stop + axis.week) < sizes.level(stop, stop + axis.year // 4) - np.log(2)
            if episode.level >= STUCK and episode.ended_overnight:
                yield replace(suspect, variant="0", severity="info" if grew else None)
        elif episode.was_perfect or episode.is_gross or episode.size >= column.thresholds.value_share or not is_next:
            yield replace(suspect, variant="0")


def _is_stuck(episode: Episode) -> bool:
    return episode.level >= STUCK and episode.usual <= _SELDOM


@rule("frozen", applies=_has_many_values, needs=[metrics.MIN])
def stuck(column: ColumnContext) -> Iterator[Suspect]:
    """Find days on which all rows have one number, date or time, in a column that varies."""
    days = column.timeline
    least, most = (days.measured.metrics.get(name) for name in ("min", "max"))
    if not least or not most or len(least.days) != len(most.days) or days.timeline.axis.unit != "day":
        return
    is_same = days.timeline.dense([replace(least, numbers=1.0 * (least.numbers == most.numbers))]) > 0
    is_telling, varies = days.values > 1, days.sizes is None or days.sizes.variance > 1e-3
    series = days.timeline.share(days.values * (is_same & is_telling), days.values * is_telling)
    for episode in rises(column, series, "value_share", may_open=False):
        steps, numbers = days.timeline.steps(least)
        (value, count), *_ = Counter(numbers[(steps >= episode.start) & (steps < episode.stop)].tolist()).most_common(1)
        if _is_stuck(episode) and episode.affected_steps >= 3 and varies and not is_waiting(column, episode):
            whole = replace(episode, series=days.timeline.share(days.values * is_same, days.values))
            is_one = count == (days.values[episode.start : episode.stop] > 0).sum() and whole.level == 1
            claim = f"{column.name} is stuck on {wording.quoted(value) if is_one else 'one value a day'} in"
            if value != 0 and (is_one or (episode.was_perfect and column.profile.kind in NUMBERS)):
                yield Suspect("frozen", whole, Evidence("filled", column=column.name), "distinctCount", claim)


@rule("frozen", applies=lambda column: column.profile.sensitive, needs=[metrics.DISTINCT_COUNT])
def stuck_unseen(column: ColumnContext) -> Iterator[Suspect]:
    """Find years with one value, in a column whose values may not be looked at."""
    years = column.by_year
    is_stuck = np.isin(years.timeline.axis.years, [y.year for y in column.filled_years if y.distinct_count == 1])
    series = years.timeline.share(years.values * is_stuck, years.values)
    for episode in rises(column, series, "value_share", may_open=False):
        claim = f"{column.name} is stuck on one value a year in"
        yield Suspect("frozen", episode, Evidence("filled", column=column.name), "distinctCount", claim)


@rule("placeholder", "frozen", applies=_has_many_values, needs=[metrics.TOP_VALUES])
def defaults(column: ColumnContext) -> Iterator[Suspect]:
    """Find any one value that takes over a column of many. Their counts are by year, so the rows must date it."""
    listed = ((sum(each.count for each in year.top_values or ()), year.values_count) for year in column.years)
    if all(rows < column.thresholds.value_share * values for rows, values in listed):
        return
    years = column.by_year
    shares = years.counts / years.values.clip(column.thresholds.min_rows)
    is_whole = np.array([column.table.covers.get(year, 1) > 0.8 for year in years.timeline.axis.years.tolist()])
    usual = shares[:, 0] if column.table.is_of_runs else np.median(shares, 1)
    leaders = np.flatnonzero((shares.max(1, initial=0) >= column.thresholds.value_share) & (usual < 0.5))
    if column.table.has_days and len(leaders):  # in a year's first days, a value that lasts a day leads by itself
        most = min(2 * np.median(years.counts.max(0)), 3 * column.table.timeline.read_rows[-364:].max())
        leaders = leaders[years.counts[leaders].max(1) > most]
    is_listed_by_day = column.table.has_days and column.timeline.labels and not column.timeline.measured.lists_shapes
    # Where each year has a leader of its own, the leaders are the column's nature.
    for place in leaders if len(leaders) <= 2 and not is_listed_by_day else ():
        value = years.labels[place]
        evidence = Evidence("among", column=column.name, values=(value,))
        is_known = value == 0 or is_stand_in(value) or not str(value).strip() or str(value).startswith("9999")
        for episode in () if is_known else rises(column, years.share(evidence), "value_share"):
            is_stuck = shares[place, episode.start : episode.stop].max() >= STUCK and not episode.is_opening
            claim = f"{column.name} is {'stuck on ' * bool(is_stuck)}{wording.quoted(value)} in"
            is_sure = column.table.has_days or is_whole[episode.start : episode.stop].any() or is_stuck
            if episode.usual <= _SELDOM and is_sure:
                yield Suspect("frozen" if is_stuck else "placeholder", episode, evidence, "topValues", claim)


@rule("placeholder", applies=lambda column: column.profile.kind in NUMBERS and column.profile.role == "measure")
def copied_column(column: ColumnContext) -> Iterator[Suspect]:
    """Find a column that was filled in with a copy of the one beside it: a placeholder that looks like data."""
    for following in column.table.columns[column.table.columns.index(column) + 1 :][:1]:
        other, theirs = following.name, {year.year: year.values_count for year in following.years}
        both = sum(min(year.values_count, theirs.get(year.year, 0)) for year in column.years)
        if both < 0.98 * sum(year.values_count for year in column.years):  # with a null, the two can't be equal
            return
        evidence = Evidence("equals_column", values=(other,))
        for suspect in share_suspects("placeholder", column, evidence, "value_share", "copyCount", f"equals {other}"):
            episode = suspect.episode
            is_sudden = episode.ended_overnight if episode.is_opening else episode.began_overnight
            is_batch = not episode.was_perfect and episode.affected_steps < min(3, episode.series.axis.week)
            was_seldom = episode.usual <= _SELDOM * (0.5 if episode.is_opening else 2)
            if episode.is_gross and was_seldom and is_sudden and not is_batch:
                yield replace(suspect, severity="warning", variant="copy")


@rule("frozen", applies=lambda column: column.profile.role == "measure", needs=[metrics.MEAN], least_years=0)
def repeated_days(column: ColumnContext) -> Iterator[Suspect]:
    """Find days whose numbers are those of the day before, as when one extract is loaded again and again."""
    days = column.timeline if column.table.has_days else None
    if days is None or days.sizes is None:
        return
    steps = np.flatnonzero(days.sizes.weights)
    marks = np.array([days.metric(name)[steps] for name in ("log_sum", "squared_sizes", "values_count")])
    is_repeat = np.zeros(len(days.values))
    is_repeat[steps[1:]] = np.isclose(marks[:, 1:], marks[:, :-1], rtol=1e-11, atol=0).all(0)
    by_day = days.timeline.share(is_repeat, 1.0 * (days.sizes.weights > 0))
    for episode in rises(column, by_day, "value_share", may_open=False):
        if _is_stuck(episode) and episode.began_overnight:
            whole = replace(episode, series=days.timeline.share(days.values * is_repeat, days.values))
            claim = f"{column.name} repeats the numbers of the {days.timeline.axis.unit} before in"
            yield Suspect("frozen", whole, Evidence("filled", column=column.name), "mean", claim, variant="repeat")
