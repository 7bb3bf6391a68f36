"""Codes and shapes of text that come, go or take over."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from year_profiler import metrics
from year_profiler.judge import wording
from year_profiler.judge.context import ColumnContext
from year_profiler.judge.roles import is_calendar_part, is_named_id, is_small_count, typical_distinct
from year_profiler.judge.rule import rule
from year_profiler.judge.rules.shares import STUCK
from year_profiler.judge.signal import Suspect
from year_profiler.judge.timeline import ColumnTimeline
from year_profiler.judge.turnover import LARGE, RARE, Peak, find_peaks
from year_profiler.judge.unfinished import is_first_status, is_waiting
from year_profiler.records.base import Value
from year_profiler.records.days import Array
from year_profiler.records.evidence import Evidence
from year_profiler.series import Episode, episodes_near
from year_profiler.series.episode import opening
from year_profiler.series.seasons import is_seasonal
from year_profiler.series.windows import LEAST_HITS

_SURER = 0.7
"""Codes that come and go are surer news than other shares, so a smaller part of the rows will do."""
_ALL_LISTED, _FEW_SHAPES = 64, 12
_THRESHOLDS = {True: "format_share", False: "value_share"}  # by whether the labels are shapes


def lists_codes(column: ColumnContext) -> bool:
    """Whether its values were counted along its axis, and nearly all of them."""
    return column.timeline.lists(0.8) and bool(column.timeline.values.any())


def _may_hold_codes(column: ColumnContext) -> bool:
    is_period = column.gives_the_year or (is_calendar_part(column.profile) and _has_turnover(column))
    return column.profile.role in ("code", "flag", "free_text") and not is_period


@rule("values_changed", applies=_may_hold_codes, needs=[metrics.TOP_VALUES])
def codes(column: ColumnContext) -> Iterator[Suspect]:
    """Find codes that are new to a closed set, that replace others, or that take over."""
    is_listed = lists_codes(column) and (column.table.has_days or column.profile.role != "free_text")  # years list few
    found = list(_changes(column, column.timeline)) if is_listed else []
    if is_calendar_part(column.profile):  # names of days and months are a closed set once they have come round
        found = [each for each in found if each.episode.start > each.episode.series.axis.year]
    # Where labels come and go, their shape outlives them, and tells how long the fault lasts.
    may_reshape = found and _has_turnover(column) and shapes.fits(column)
    reshaped = [each for each in _changes(column, column.shapes) if each.severity != "info"] if may_reshape else []
    for suspect in found:
        if any(_holds_more(each.episode, suspect.episode) for each in reshaped):
            continue
        if suspect.kind == "frozen" or suspect.variant == "swap" or not is_small_count(column.profile):
            yield replace(suspect, variant="")


def _holds_more(one: Episode, other: Episode) -> bool:
    is_around = one.first_day <= other.first_day and other.last_day <= one.last_day
    return is_around and (other.last_day < one.last_day or one.size > other.size + LARGE)


def _has_turnover(column: ColumnContext) -> bool:
    total = column.profile.all_years
    return total is not None and (total.distinct_count or 0) >= 3 * typical_distinct(column.profile)


def _may_have_shapes(column: ColumnContext) -> bool:
    """Sentences have no shape to speak of, and a few codes are judged as they are."""
    total = column.profile.all_years
    is_prose = total and total.shapes is None and (total.spaced_count or 0) > total.values_count / 2
    is_coded = column.profile.role in ("code", "flag") and not column.profile.sensitive and not _has_turnover(column)
    return not (column.gives_the_year or is_coded) and not (is_prose and "shapes" not in column.table.lacks)


@rule("format_change", applies=_may_have_shapes, needs=[metrics.SHAPES])
def shapes(column: ColumnContext) -> Iterator[Suspect]:
    """Find texts that change their shape, such as from 9-9 to A-9-9."""
    if not lists_codes(column) or not column.table.has_days or _has_turnover(column):
        found = _changes(column, column.shapes)
        yield from (replace(each, variant="") for each in found if not _is_a_passing_state(column, each.episode))


def _is_a_passing_state(column: ColumnContext, episode: Episode) -> bool:
    """Whether a shape that came and went is that of one or two codes. A format is common to more."""
    if episode.is_lasting or not (column.table.has_days and column.timeline.lists()):
        return False
    rows = np.sort(column.timeline.counts[:, episode.start : episode.stop].sum(1))
    return episode.is_gross and bool(rows[-2:].sum() >= 0.9 * rows.sum())


def _changes(column: ColumnContext, days: ColumnTimeline) -> Iterator[Suspect]:
    axis, found = days.timeline.axis, list[Episode]()
    by_years, unlisted = axis.unit == "year", (days.counted - days.counts.sum(0)).clip(0)
    most_labels = _FEW_SHAPES if by_years and days.measured.lists_shapes else _ALL_LISTED
    is_complete = unlisted.sum() <= 0.01 * days.counted.sum() and len(days.labels) < most_labels
    counts = np.vstack([days.counts, unlisted])
    counts *= np.isin(axis.years, [year.year for year in column.filled_years]) if by_years else 1
    is_listed = days.labels and unlisted.sum() <= (0.05 if by_years else 0.2) * days.counted.sum()
    peaks = find_peaks(counts, axis, days.timeline.begins, is_complete=is_complete) if is_listed else []
    for peak in sorted([*peaks, *_known_peaks(column, days, peaks)], key=lambda each: each.step):
        for suspect in () if peak.rotates(peaks, axis) else _at_peak(column, days, counts, peak, found):
            is_exact = is_complete and (by_years or days is column.timeline)
            yield suspect if is_exact or suspect.needs else replace(suspect, needs="count")


def _at_peak(
    column: ColumnContext, days: ColumnTimeline, counts: Array, peak: Peak, found: list[Episode]
) -> Iterator[Suspect]:
    """Judge the series of a peak's labels. `found` gathers the episodes of all peaks, so that each is told once."""
    axis, threshold, recurs = days.timeline.axis, _THRESHOLDS[days.measured.lists_shapes], False
    evidence = _evidence(column, days, peak.labels, counts[:, peak.step : peak.step + peak.width].sum(1))
    series = days.share(evidence)
    assert series is not None
    least = column.least(series, threshold) * (_SURER if threshold not in column.floors else 1)
    # Codes that replaced all others once may do so again.
    stop = axis.length if peak.is_swap and peak.share > 0.5 else peak.step + peak.width
    near = episodes_near(
        series, peak.step, stop, least, column.strictness, days.timeline.begins * (axis.unit != "year")
    )
    for episode in map(Episode.from_its_step, near):
        start, is_long, lost = episode.start, episode.length >= axis.baseline, _lost(counts, episode, peak.labels)
        has_lost = bool(lost.any()) and _share(counts, lost, start - 2 * axis.baseline, start) >= episode.size / 2
        is_added = _came_with_own_rows(days, episode) and not (has_lost and is_long)
        is_swap, is_new = has_lost and not is_added, _is_new(episode)
        is_steady = episode.affected_steps >= min(3, axis.week)
        # Old labels that only gain must have taken over for long, or wholly.
        took_over = is_swap and (is_long or (episode.level >= STUCK and is_steady)) and episode.stands_out
        is_own = peak.step - axis.baseline - (is_new and is_swap) * axis.year // 3 <= start < peak.step + peak.width
        is_back = recurs and is_swap and series.level(found[-1].stop, start) <= RARE / 2
        is_news = is_back or (is_own and (is_new or (took_over and not _is_lost_feed(days, episode))))
        is_told = any(-axis.week <= start - each.start <= axis.year / 2 and start < each.stop for each in found)
        is_way_back = not is_new and any(abs(start - each.stop) <= axis.week for each in found)
        if is_told or is_way_back or not is_news or is_seasonal(episode):
            continue
        found.append(episode)
        recurs = recurs or (is_new and is_swap and is_steady)
        if is_first_status(column, episode, evidence.values) or is_waiting(column, episode):
            continue
        was_default = lost.sum() == 1 and peak.labels.sum() > 2 and _share(counts, lost, 0, start) >= STUCK
        was_default = was_default and evidence.test == "among" and not column.is_recent(episode.first_day)
        if is_swap and ((was_default and episode.is_lasting) or episode.outlasts_the_start):
            yield from _odd_start(column, days, _evidence(column, days, lost, counts.sum(1)))
            continue
        gone = [days.labels[place] for place in np.argsort(-counts[:-1].sum(1)) if lost[place] and is_swap]
        suspect = _suspect(column, episode, evidence, gone)
        is_for_good = episode.is_lasting or episode.length > 2 * axis.year
        is_recoded = is_for_good and _share(counts, lost, start + 1, episode.stop) < 0.01
        if not is_added:
            is_alarm = is_new or recurs or is_recoded or suspect.kind == "frozen"
            yield suspect if is_alarm else replace(suspect, severity="info")
        elif episode.length >= axis.baseline / 2:
            yield replace(suspect, excuse="they came with rows of their own, and replace nothing")


def _is_new(episode: Episode) -> bool:
    """For a few days, a rare old label may be one batch."""
    series, level = episode.series, episode.level
    is_long = episode.affected_steps >= 2 * series.axis.week
    was_rare = series.level(0, episode.start) <= RARE * level and episode.usual <= 2 * RARE * level
    return was_rare and (is_long or series.total(0, episode.start)[0] <= RARE * episode.excess)


def _known_peaks(column: ColumnContext, days: ColumnTimeline, peaks: Sequence[Peak]) -> Iterator[Peak]:
    """An alarm's labels are looked at again, whatever later weeks make of the column's turnover."""
    axis, metric = days.timeline.axis, "shapes" if days.measured.lists_shapes else "topValues"
    for known in column.table.known:
        is_own = (known.focus.column, known.metric) == (column.name, metric) and known.severity != "info"
        labels = np.array([*(label in known.focus.values for label in days.labels), False])
        if is_own and known.first_day and known.kind != "placeholder" and 0 < labels.sum() < len(days.labels):
            step = max(0, axis.step(known.first_day))
            if not any((labels & each.labels).any() and abs(each.step - step) < axis.year / 2 for each in peaks):
                yield Peak(step, axis.baseline // 2, 0, labels, False)


def _evidence(column: ColumnContext, days: ColumnTimeline, labels: Array, rows: Array) -> Evidence:
    """Texts that are too rare to be shown can only be named as none of the others."""
    is_negated = bool(labels[-1]) and (rows[-1] >= rows[labels].sum() / 20 or labels.sum() == 1)
    named = [days.labels[place] for place in np.argsort(-rows[:-1], kind="stable") if labels[place] != is_negated]
    return Evidence("shaped" if days.measured.lists_shapes else "among", (), column.name, tuple(named), is_negated)


def _share(counts: Array, labels: Array, start: int, stop: int) -> float:
    rows = counts[:, max(start, 0) : stop].sum(1)
    return float(rows[labels].sum() / max(rows.sum(), 1))


def _came_with_own_rows(days: ColumnTimeline, episode: Episode) -> bool:
    """Whether the other rows are as many as ever, though their share has fallen by much."""
    is_large = episode.size >= LARGE and episode.series.axis.unit != "year"
    return is_large and days.timeline.growth(episode) * max(1 - episode.size, 0.2) >= 1 - episode.size / 4


def _is_lost_feed(days: ColumnTimeline, episode: Episode) -> bool:
    """Whether labels gained in share only because the rows of others are gone."""
    gain = days.timeline.growth(episode) * episode.level - episode.usual
    return gain < episode.size / 2 and episode.series.axis.unit != "year"


def _lost(counts: Array, episode: Episode, gained: Array) -> Array:
    """Which labels all but vanished when it began."""
    axis = episode.series.axis
    span = max(axis.baseline, episode.series.steps_holding(200, episode.start, 1))
    start = episode.start + (axis.unit != "day" and episode.length > 1)
    back = max(2 * span, episode.series.steps_holding(30, episode.start, -1))
    before = counts[:, max(0, episode.start - back) : episode.start].sum(1)
    during = counts[:, start : min(episode.stop, start + span)].sum(1)
    expected = before / max(before.sum(), 1) * during.sum()
    is_lost = (during <= RARE * expected) & (before > 0) & ~gained
    is_lost[-1] &= episode.size > 0.5
    return np.asarray(is_lost & (expected[is_lost].sum() >= LEAST_HITS) & ((expected >= 3) | (episode.size > 0.5)))


def _odd_start(column: ColumnContext, days: ColumnTimeline, evidence: Evidence) -> Iterator[Suspect]:
    series = days.share(evidence)
    if series and (episode := opening(series, getattr(column.thresholds, _THRESHOLDS[days.measured.lists_shapes]))):
        suspect = replace(_suspect(column, episode, evidence, []), excuse=None, variant="swap")
        yield replace(suspect, severity="warning" if episode.level >= 0.5 and episode.usual <= 0.02 else "info")


def _are_respelled(came: Sequence[object], went: Sequence[object]) -> bool:
    """Whether the new labels are old ones in another letter case, or with other spaces and signs."""
    new, old = ({"".join(filter(str.isalnum, str(label).lower())) for label in each} for each in (came, went))
    return 2 * len(new & old) >= len(new)


def _are_undecoded(evidence: Evidence, labels: Sequence[Value]) -> bool:
    """Whether bare numbers have come into a column of words."""
    others = [str(label).isdigit() for label in labels if label not in evidence.values]
    are_numbers = evidence.test == "among" and all(str(label).isdigit() for label in evidence.values)
    return are_numbers and not evidence.is_negated and 2 * sum(others) < len(others)


def _suspect(column: ColumnContext, episode: Episode, evidence: Evidence, gone: Sequence[Value]) -> Suspect:
    names, old = (wording.listed([wording.quoted(label) for label in each], 2) for each in (evidence.values, gone))
    is_shape, instead, axis = evidence.test == "shaped", f" in place of {old}" * bool(gone), episode.series.axis
    if is_shape:
        what = f"another format, {'none of its usual shapes' if evidence.is_negated else f'the shape {names}'}"
    else:
        what = f"other values, {'none of its usual ones' if evidence.is_negated else names}"
    claim, variant = f"{column.name} has {what}{instead}, in", "swap" * bool(gone)
    suspect = Suspect("values_changed", episode, evidence, "topValues", claim, variant=variant, replaces=bool(gone))
    suspect = replace(suspect, kind="format_change", metric="shapes") if is_shape else suspect
    is_one = not is_shape and len(evidence.values) == 1 and not evidence.is_negated
    if is_one and episode.level >= STUCK and (episode.usual > 0.02 or len(gone) > 2):
        return replace(suspect, kind="frozen", claim=f"{column.name} is stuck on {names} in")
    is_large = episode.size >= getattr(column.thresholds, _THRESHOLDS[is_shape])
    if not episode.began_overnight and not episode.is_opening:
        excuse = "it came on over weeks, and a pipeline breaks overnight"
        return replace(suspect, severity="info", excuse=excuse, needs="" if is_large else "segment")
    if gone and all(re.fullmatch(r"-?\d+\.\d+", str(label)) for label in (*evidence.values, *gone)):
        return replace(suspect, excuse="they are amounts, as on a new price list")
    is_recoded = gone and (episode.size >= LARGE or _are_respelled(evidence.values, gone))
    is_intruding = is_large and (is_shape or not episode.is_lasting or episode.size >= 0.5)
    if not gone and is_named_id(column.profile):
        return replace(suspect, excuse="they are new ids, and replace none")
    if is_recoded or is_intruding or _are_undecoded(evidence, column.timeline.labels):
        return suspect
    is_free = column.timeline.measured.lists_shapes or column.profile.role != "code"
    if is_shape and is_free and len(column.timeline.labels) > _FEW_SHAPES:  # free text has ever new shapes
        return replace(suspect, needs="segment", severity="info")
    # A code that was added and has stayed is a part of the table by now.
    is_young = column.is_recent(episode.first_day) or (axis.unit == "day" and axis.length - episode.start <= 92)
    return suspect if is_young else replace(suspect, severity="info")
