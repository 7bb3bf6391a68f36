"""Codes and shapes of text that come, go or take over.

Week by week, the labels that came and those that went are the column's turnover. A peak in it names the labels of a
series, which is then judged like any other. Where peaks come again and again, as with campaigns and versions, they are
the column's nature.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from year_profiler import metrics
from year_profiler.judge import wording
from year_profiler.judge.context import ColumnContext
from year_profiler.judge.roles import is_calendar_part, is_small_count, typical_distinct
from year_profiler.judge.rule import rule
from year_profiler.judge.signal import Suspect
from year_profiler.judge.timeline import ColumnTimeline
from year_profiler.judge.unfinished import is_first_status, is_waiting
from year_profiler.records.days import Array
from year_profiler.records.evidence import Evidence
from year_profiler.series import Axis, Episode, episodes_near
from year_profiler.series.episode import opening
from year_profiler.series.precedent import LEAST_HITS
from year_profiler.series.seasons import is_seasonal

_RARE = 0.1
"""A label has come or gone if it has at most this part of its share on the other side."""
_BEYOND = 2.5
"""Times the greatest turnover of the years before."""
_LARGE = 0.15
_SURER = 0.7
"""Codes that come and go are surer news than other shares, so a smaller part of the rows will do."""
_MOST_PEAKS = 24
_STUCK = 0.99
ALL_LISTED, _FEW_SHAPES = 64, 12


class _Peak(NamedTuple):
    step: int
    width: int
    share: float
    labels: Array
    """Which of them came or, if none did, gained."""
    is_swap: bool


def lists_codes(column: ColumnContext) -> bool:
    """Whether its values were counted along its axis, and nearly all of them."""
    days = column.timeline
    return not days.measured.lists_shapes and days.counts.sum() >= 0.8 * days.values.sum() > 0


def _may_hold_codes(column: ColumnContext) -> bool:
    is_own = not column.gives_the_year and not is_calendar_part(column.profile)
    return column.profile.role in ("code", "flag", "free_text") and is_own


@rule("values_changed", applies=_may_hold_codes, needs=[metrics.TOP_VALUES])
def codes(column: ColumnContext) -> Iterator[Suspect]:
    """Find codes that are new to a closed set, that replace others, or that take over."""
    is_listed = lists_codes(column) and (column.table.has_days or column.profile.role != "free_text")  # years list few
    for suspect in _changes(column, column.timeline) if is_listed else ():
        if suspect.kind == "frozen" or suspect.variant == "swap" or not is_small_count(column.profile):
            yield replace(suspect, variant="")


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
        days = column.timeline if column.timeline.measured.lists_shapes else column.shapes_by_year
        yield from (replace(suspect, variant="") for suspect in _changes(column, days))


def _changes(column: ColumnContext, days: ColumnTimeline) -> Iterator[Suspect]:
    is_shape, axis, found = days.measured.lists_shapes, days.timeline.axis, list[Episode]()
    threshold = "format_share" if is_shape else "value_share"
    # The last label stands for the texts that are too rare to be listed, where no others are missing.
    unlisted = (days.counted - days.counts.sum(0)).clip(0)
    is_complete = unlisted.sum() <= 0.01 * days.counted.sum() and len(days.labels) < (
        ALL_LISTED if axis.unit != "year" or not is_shape else _FEW_SHAPES
    )
    counts = np.vstack([days.counts, unlisted])
    if axis.unit == "year":
        counts *= np.isin(axis.years, [year.year for year in column.filled_years])
    peaks = (
        _peaks(counts, days, is_complete)
        if days.labels and unlisted.sum() <= (0.2 if axis.unit != "year" else 0.05) * days.counted.sum()
        else []
    )
    known = [
        peak
        for peak in _known_peaks(column, days)
        if not any((peak.labels & each.labels).any() and abs(each.step - peak.step) < axis.year / 2 for each in peaks)
    ]
    for peak in sorted([*peaks, *known], key=lambda each: each.step):
        if peak.share and _rotates(peak, peaks, axis):
            continue
        evidence = _evidence(column, days, peak.labels, counts[:, peak.step : peak.step + peak.width].sum(1))
        series, recurs = days.share(evidence), False
        assert series is not None
        least = column.least(series, threshold) * (_SURER if threshold not in column.floors else 1)
        since = days.timeline.begins * (axis.unit != "year")
        # Codes that replaced all others once may do so again.
        stop = axis.length if peak.is_swap and peak.share > 0.5 else peak.step + peak.width
        for episode in map(
            Episode.from_its_step, episodes_near(series, peak.step, stop, least, column.strictness, since)
        ):
            lost = _lost(counts, episode, peak.labels)
            is_swap = (
                lost.any()
                and _share(counts, lost, episode.start - 2 * axis.baseline, episode.start) >= episode.size / 2
            )
            is_added = _came_with_own_rows(days, episode) and not (is_swap and episode.length >= axis.baseline)
            is_swap = is_swap and not is_added
            is_new = (
                series.level(0, episode.start) <= _RARE * episode.level and episode.usual <= 2 * _RARE * episode.level
            )
            # For a few days, a rare old label may be one batch.
            is_new = is_new and (
                episode.affected_steps >= 2 * axis.week or series.total(0, episode.start)[0] <= _RARE * episode.excess
            )
            # Old labels that only gain must have taken over for long, or wholly.
            is_held = episode.length >= axis.baseline or (
                episode.level >= _STUCK and episode.affected_steps >= min(3, axis.week)
            )
            is_own = peak.step - axis.baseline <= episode.start < peak.step + peak.width
            is_told = any(
                each.start - axis.week <= episode.start <= each.start + axis.year / 2 and episode.start < each.stop
                for each in found
            )
            is_way_back = not is_new and any(abs(episode.start - each.stop) <= axis.week for each in found)
            is_news = (
                is_own and (is_new or (is_swap and is_held and episode.stands_out and not _is_lost_feed(days, episode)))
            ) or (recurs and is_swap and series.level(found[-1].stop, episode.start) <= _RARE / 2)
            if is_told or is_way_back or not is_news or is_seasonal(episode):
                continue
            found.append(episode)
            recurs = recurs or (is_new and is_swap and episode.affected_steps >= min(3, axis.week))
            if is_first_status(column, episode, evidence.values) or is_waiting(column, episode):
                continue
            was_default = (
                lost.sum() == 1
                and peak.labels.sum() > 2
                and _share(counts, lost, 0, episode.start) >= _STUCK
                and not is_shape
                and not column.is_recent(episode.first_day)
            )
            if (
                is_swap
                and episode.is_lasting
                and (was_default or (episode.start <= 1.1 * axis.year and episode.length >= 3 * axis.year))
            ):
                suspects = _odd_start(column, days, _evidence(column, days, lost, counts.sum(1)), threshold)
            else:
                gone = [
                    days.labels[place]
                    for place in np.argsort(-counts.sum(1))
                    if lost[place] and is_swap and place < len(days.labels)
                ]
                suspect = _suspect(column, episode, evidence, gone, threshold)
                if is_added:
                    suspect = replace(suspect, excuse="they came with rows of their own, and replace nothing")
                elif not (
                    is_new
                    or recurs
                    or suspect.kind == "frozen"
                    or (
                        (episode.is_lasting or episode.length > 2 * axis.year)
                        and _share(counts, lost, episode.start + 1, episode.stop) < 0.01
                    )
                ):
                    suspect = replace(suspect, severity="info")
                suspects = iter([suspect] if not is_added or episode.length >= axis.baseline / 2 else [])
            yield from (each if is_complete or each.needs else replace(each, needs="count") for each in suspects)


def _known_peaks(column: ColumnContext, days: ColumnTimeline) -> Iterator[_Peak]:
    """An alarm's labels are looked at again, whatever later weeks make of the column's turnover."""
    axis, metric = days.timeline.axis, "shapes" if days.measured.lists_shapes else "topValues"
    for each in column.table.known:
        is_own = (each.focus.column, each.metric) == (column.name, metric) and each.severity != "info"
        labels = np.array([*(label in each.focus.values for label in days.labels), False])
        if is_own and each.first_day and each.kind != "placeholder" and 0 < labels.sum() < len(days.labels):
            yield _Peak(max(0, axis.step(each.first_day)), axis.baseline // 2, 0, labels, False)


def _peaks(counts: Array, days: ColumnTimeline, is_complete: bool) -> list[_Peak]:
    axis = days.timeline.axis
    edges = np.unique(
        np.r_[0, np.arange(-axis.first % axis.week, axis.length, axis.week), axis.length - 1, axis.length]
    )  # the newest step stands alone
    running = np.c_[np.zeros(len(counts)), np.cumsum(np.add.reduceat(counts, edges[:-1], axis=1), 1)]
    weeks, year = np.arange(len(edges) - 1), max(3, axis.year // axis.week)
    begins = (
        np.argmax(running.sum(0) > 0)
        if axis.unit == "year"
        else max(np.argmax(running.sum(0) > 0) - 1, days.timeline.begins // axis.week) + axis.baseline // axis.week
    )
    candidates = []

    def mix(low: Array, high: Array) -> tuple[Array, Array]:
        rows = running[:, high.clip(0, len(weeks))] - running[:, low.clip(0, len(weeks))]
        return rows / rows.sum(0).clip(1), rows.sum(0)

    ever, past_rows = mix(weeks - year if axis.unit != "year" else 0 * weeks, weeks)
    for width in {"day": (1, 4, 26), "month": (1, 4), "year": (1, 2)}[axis.unit]:
        (after, rows), (before, _) = (
            mix(weeks, weeks + width),
            mix(weeks - (8 if axis.unit == "day" else 1) - width + 1, weeks),
        )
        came = (np.maximum(ever, before) <= _RARE * after) & ((after * rows >= 3) | (ever == 0)) & (after > 0)
        went = (after <= _RARE * before) & (before * rows >= LEAST_HITS / 2)
        came[-1] &= is_complete
        went[-1] = False
        arrived, departed = (after * came).sum(0), (before * went).sum(0)
        turnover = np.maximum(arrived, np.where(departed >= _LARGE, departed, 0))
        is_judged = (weeks >= begins) & (rows > 0) & (past_rows >= 30)
        is_enough = is_judged & (turnover * np.minimum(rows, past_rows) >= LEAST_HITS)
        moves, reach = np.maximum(arrived, departed * (turnover >= _LARGE)) * is_judged * (rows >= LEAST_HITS), 2 * year
        if (
            axis.unit == "year"
            and width == 1
            and is_judged.sum() > 3
            and np.quantile(departed[is_judged], 0.6) >= 2 * _LARGE
        ):
            return []  # most years have labels of their own
        is_pure = (arrived >= _LARGE) & (departed >= arrived / 2)
        novel = (after * (came & (running[:, (weeks - 2 * (axis.unit == "day")).clip(0)] <= _RARE * after * rows))).sum(
            0
        ) * is_judged
        is_found = np.convolve(is_pure, np.ones(2 * width + 1))[width:-width] > 0
        moves *= (
            ~is_found if (np.diff(1 * (is_found & is_judged)) > 0).sum() <= 2 else 1
        )  # a found swap is no precedent
        for week in np.flatnonzero(is_enough).tolist():
            # What the years before can't tell of a table's first ones, those after must.
            earlier = moves[max(0, week - width - reach) : max(0, week - width)]
            later = np.minimum(moves, np.maximum(novel, departed))[week + width + year // 6 : int(begins) + reach]
            others = np.r_[earlier, later]
            # A set of codes that was closed for a year needs no longer past.
            if (
                axis.unit != "year"
                and week >= begins + year
                and not (arrived * is_judged)[week - year : week - width].any()
                and arrived[week] >= turnover[week]
            ):
                others = others[:0]
            usual = (
                np.quantile(others, 0.9 if axis.unit != "year" else 0.5)
                if is_pure[week] and len(others)
                else others.max(initial=0)
            )
            came_then = novel if novel[week] >= turnover[week] / 2 else arrived * is_judged
            is_annual = (
                any(
                    came_then[max(0, at - year // 13 - width) : max(0, at + year // 13 + 1)].max(initial=0)
                    >= turnover[week] / 3
                    for at in (week - year, week + year)
                )
                and axis.unit != "year"
            )
            if turnover[week] >= _BEYOND * usual and not is_annual:
                gained = np.r_[after[:-1, week] - before[:-1, week], 0]
                labels = came[:, week] if arrived[week] >= turnover[week] / 2 else gained >= gained.max() / 4
                step, stop = int(edges[week]), int(edges[min(week + width, len(weeks))])
                peak = _Peak(
                    step, stop - step, float(turnover[week]), labels, bool(is_pure[week] and novel[week] >= _LARGE)
                )
                candidates.append((turnover[week] * rows[week] ** 0.25, peak))
    peaks: list[_Peak] = []
    for _, peak in sorted(candidates, key=lambda pair: -pair[0]):
        weight = counts[:, peak.step : peak.step + peak.width].sum(1) * peak.labels
        near = (each for each in peaks if abs(each.step - peak.step) <= max(each.width, peak.width) + axis.year // 3)
        if len(peaks) < _MOST_PEAKS and not any(weight[each.labels].sum() >= weight.sum() / 2 for each in near):
            peaks.append(peak)
    return peaks


def _rotates(peak: _Peak, peaks: Sequence[_Peak], axis: Axis) -> bool:
    """Whether other labels replace each other as well, in most years or oftener."""
    others = (abs(each.step - peak.step) for each in peaks if each.is_swap and each.share >= peak.share / 2)
    return sum(axis.year / 13 < apart <= 2.1 * axis.year for apart in others) >= 2


def _evidence(column: ColumnContext, days: ColumnTimeline, labels: Array, rows: Array) -> Evidence:
    """Texts that are too rare to be shown can only be named as none of the others."""
    is_negated = bool(labels[-1]) and (rows[-1] >= rows[labels].sum() / 20 or labels.sum() == 1)
    named = [days.labels[place] for place in np.argsort(-rows[:-1], kind="stable") if labels[place] != is_negated]
    return Evidence("shaped" if days.measured.lists_shapes else "among", (), column.name, tuple(named), is_negated)


def _share(counts: Array, labels: Array, start: int, stop: int) -> float:
    rows = counts[:, max(start, 0) : stop].sum(1)
    return float(rows[labels].sum() / max(rows.sum(), 1))


def _growth(days: ColumnTimeline, episode: Episode) -> float:
    """By how much the table's rows grew when it began."""
    rows, span = days.timeline.row_series, episode.series.axis.baseline
    before = rows.level(episode.start - span, episode.start)
    return rows.level(episode.start, min(episode.stop, episode.start + span)) / max(before, 1e-9)


def _came_with_own_rows(days: ColumnTimeline, episode: Episode) -> bool:
    """Whether the other rows are as many as ever, though their share has fallen by much."""
    is_large = episode.size >= _LARGE and episode.series.axis.unit != "year"
    return is_large and _growth(days, episode) * max(1 - episode.size, 0.2) >= 1 - episode.size / 4


def _is_lost_feed(days: ColumnTimeline, episode: Episode) -> bool:
    """Whether labels gained in share only because the rows of others are gone."""
    return (
        _growth(days, episode) * episode.level - episode.usual < episode.size / 2 and episode.series.axis.unit != "year"
    )


def _lost(counts: Array, episode: Episode, gained: Array) -> Array:
    """Which labels all but vanished when it began."""
    axis = episode.series.axis
    span = max(axis.baseline, episode.series.steps_holding(200, episode.start, 1))
    start = episode.start + (axis.unit != "day" and episode.length > 1)
    before = counts[:, max(0, episode.start - 2 * span) : episode.start].sum(1)
    during = counts[:, start : min(episode.stop, start + span)].sum(1)
    expected = before / max(before.sum(), 1) * during.sum()
    is_lost = (during <= _RARE * expected) & (before > 0) & ~gained
    is_lost[-1] &= episode.size > 0.5
    return np.asarray(is_lost & (expected[is_lost].sum() >= LEAST_HITS) & ((expected >= 3) | (episode.size > 0.5)))


def _odd_start(column: ColumnContext, days: ColumnTimeline, evidence: Evidence, threshold: str) -> Iterator[Suspect]:
    series = days.share(evidence)
    if series and (episode := opening(series, getattr(column.thresholds, threshold))):
        suspect = _suspect(column, episode, evidence, [], threshold)
        yield replace(
            suspect,
            severity="warning" if episode.level >= 0.5 and episode.usual <= 0.02 else "info",
            excuse=None,
            variant="swap",
        )


def _are_respelled(came: Sequence[object], went: Sequence[object]) -> bool:
    """Whether the new labels are old ones in another letter case, or with other spaces and signs."""
    new, old = ({"".join(filter(str.isalnum, str(label).lower())) for label in each} for each in (came, went))
    return 2 * len(new & old) >= len(new)


def _are_undecoded(evidence: Evidence, labels: Sequence[object]) -> bool:
    """Whether bare numbers have come into a column of words."""
    others = [str(label).isdigit() for label in labels if label not in evidence.values]
    return (
        not evidence.is_negated
        and all(str(label).isdigit() for label in evidence.values)
        and 2 * sum(others) < len(others)
    )


def _suspect(
    column: ColumnContext, episode: Episode, evidence: Evidence, gone: Sequence[object], threshold: str
) -> Suspect:
    is_shape, names = evidence.test == "shaped", wording.listed([wording.quoted(each) for each in evidence.values], 2)
    instead = f" in place of {wording.listed([wording.quoted(each) for each in gone], 2)}" if gone else ""  # type: ignore[arg-type]
    what = "another format" if is_shape else "other values"
    named = (
        f"none of its usual {'shapes' if is_shape else 'ones'}"
        if evidence.is_negated
        else f"{'the shape ' * is_shape}{names}"
    )
    claim, metric = f"{column.name} has {what}, {named}{instead}, in", "shapes" if is_shape else "topValues"
    suspect = Suspect(
        "format_change" if is_shape else "values_changed", episode, evidence, metric, claim, variant="swap" * bool(gone)
    )
    if (
        not is_shape
        and len(evidence.values) == 1
        and episode.level >= _STUCK
        and (episode.usual > 0.02 or len(gone) > 2)
        and not evidence.is_negated
    ):
        return replace(suspect, kind="frozen", claim=f"{column.name} is stuck on {names} in")
    is_large = episode.size >= getattr(column.thresholds, threshold)
    if not episode.began_overnight and not episode.is_opening:
        return replace(
            suspect,
            severity="info",
            excuse="it came on over weeks, and a pipeline breaks overnight",
            needs="" if is_large else "segment",
        )
    if gone and all(re.fullmatch(r"-?\d+\.\d+", str(label)) for label in (*evidence.values, *gone)):
        return replace(suspect, excuse="they are amounts, as on a new price list")
    if (
        (not is_shape and _are_undecoded(evidence, column.timeline.labels))
        or (gone and (episode.size >= _LARGE or _are_respelled(evidence.values, gone)))
        or (is_large and (is_shape or not episode.is_lasting or episode.size >= 0.5))
    ):
        return suspect
    if is_shape and len(column.timeline.labels) > _FEW_SHAPES:  # free text has ever new shapes
        return replace(suspect, needs="segment", severity="info")
    # A code that was added and has stayed is a part of the table by now.
    return (
        suspect
        if column.is_recent(episode.first_day)
        or (column.table.timeline.axis.length - episode.start) * (episode.series.axis.unit == "day") in range(1, 93)
        else replace(suspect, severity="info")
    )
