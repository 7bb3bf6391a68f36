"""How loud a suspect is. An alarm needs a mechanism, and its severity is the harm that it does."""

import math

from year_profiler.judge.context import RECENT_DAYS, Context
from year_profiler.judge.signal import Suspect
from year_profiler.records.findings import Severity
from year_profiler.series import Episode
from year_profiler.series.windows import LEAST_HITS

_HALF = 0.5
_ODDS = 3
_LEAST_STEP = 0.05
_CREEP, _TRICKLE = 0.2, 0.01
_HARMFUL_DAYS = 5
"""A fault that ended long ago stays an alarm if it touched so many days' worth of rows."""
_HARMFUL_ROWS = 100
_UNITS = (10, 12, 60, 100, 1000, 1024)
_LOSSES = ("null_spike", "stops_filled", "blank_spike", "placeholder", "frozen")
_DENSE_ROWS = 5
"""With so many rows a day, a step overnight shows within weeks. Lost values do harm however late they show."""


def severity_of(suspect: Suspect, context: Context) -> Severity | None:
    """Give None for what isn't worth a finding."""
    episode, axis = suspect.episode, suspect.episode.series.axis
    is_confined = suspect.evidence.segment and (episode.is_gross or suspect.kind == "scale_change")
    if suspect.needs == "segment" and not is_confined:
        return None
    if suspect.severity == "info" or suspect.excuse:
        return "info"
    by_model = {"mean": _of_size, "rate": _of_rows, "share": _of_share}[episode.series.model]
    loudest = suspect.severity or (_of_unit(suspect) if suspect.kind == "scale_change" else by_model(suspect, context))
    if loudest is None or loudest == "info" or axis.unit == "year":
        return loudest
    daily = context.table.timeline.rows[max(0, episode.start - axis.year) : episode.stop].mean() * axis.year / 364
    is_mild = episode.series.model == "share" and episode.usual > 0.1 and not episode.is_gross
    is_due_sooner = daily >= _DENSE_ROWS and (suspect.kind not in _LOSSES or episode.delay >= axis.year)
    if episode.delay > axis.steps_in(RECENT_DAYS - 14) and (is_due_sooner or is_mild):
        return "info"
    if episode.is_lasting or context.is_recent(episode.last_day) or suspect.variant == "absurd":
        return loudest
    return _of_old_harm(suspect, loudest, daily, context.table.sample_fraction)


def _of_old_harm(suspect: Suspect, loudest: Severity, daily: float, fraction: float) -> Severity:
    """For a fault that ended long ago, in a table of `daily` rows a day."""
    episode, model = suspect.episode, suspect.episode.series.model
    rows = episode.weight if model == "mean" else episode.excess
    days = _HARMFUL_DAYS * ((2 if model == "rate" else 1) if episode.is_gross or loudest == "critical" else 6)
    # Made-up values pass for data, so one whole day of them stays an alarm.
    if suspect.kind == "placeholder" and episode.is_gross and episode.was_perfect and rows >= max(0.9 * daily, 30):
        return loudest if rows >= days * daily else "warning"
    if rows < _HARMFUL_ROWS * fraction * (0.6 if model == "rate" else 1):
        return "info"
    is_outage = episode.is_gross and (model == "share" or (suspect.evidence.segment and _came_daily(episode)))
    is_long = episode.affected_steps >= episode.series.axis.steps_in(10) and rows >= daily
    return loudest if rows >= days * daily else "warning" if is_outage and is_long else "info"


def _of_size(suspect: Suspect, context: Context) -> Severity | None:
    episode, year, is_format = suspect.episode, suspect.episode.series.axis.year, suspect.kind == "format_change"
    is_step = episode.is_lasting or (episode.ended_overnight and (episode.length >= year or is_format))
    is_held = episode.length >= year and (episode.size >= math.log(2) or episode.start >= 4 * year)
    is_large = is_held or episode.size >= math.log(3) or is_format
    return None if not episode.stands_out else "warning" if is_step and is_large else "info"


def _of_rows(suspect: Suspect, context: Context) -> Severity:
    episode, is_old = suspect.episode, not context.is_recent(suspect.episode.first_day)
    is_long = episode.length > episode.series.axis.year
    is_old_level = episode.is_lasting and is_old and is_long
    if suspect.evidence.segment:
        is_pause = is_long and not episode.is_lasting and not _came_daily(episode)
        return "info" if is_old_level or is_pause or (is_old and episode.excess < _HARMFUL_ROWS) else "warning"
    if episode.is_gross:
        return "critical" if episode.level <= episode.usual / 20 else "warning"
    return "info" if is_old_level or not episode.stands_out else "warning"


def _of_share(suspect: Suspect, context: Context) -> Severity | None:
    episode, kind, axis = suspect.episode, suspect.kind, suspect.episode.series.axis
    is_a_kind_of_row = episode.level < _TRICKLE or (episode.usual > episode.level / 5 and suspect.evidence.segment)
    is_of_mix = kind in ("values_changed", "format_change") and not suspect.evidence.check
    if (is_of_mix and is_a_kind_of_row) or not _has_mechanism(suspect):
        is_large = episode.size >= context.thresholds.missing_share and episode.length >= axis.week
        return "info" if is_large or (episode.was_perfect and episode.affected_steps >= axis.baseline) else None
    if kind in ("duplicate_rows", "lost_uniqueness"):
        return "critical" if episode.size >= _CREEP and suspect.variant != "alike" else "warning"
    is_most = episode.size >= _HALF + 0.1 * (kind == "frozen") and episode.level > _HALF and not episode.is_opening
    return "critical" if is_most and (kind in (*_LOSSES, "orphaned_keys") or suspect.variant == "sign") else "warning"


def _came_daily(episode: Episode) -> bool:
    before = slice(max(0, episode.start - episode.series.axis.year), episode.start)
    return bool((episode.series.sums[before] > 0).sum() >= 0.9 * (episode.series.weights[before] > 0).sum())


def _of_unit(suspect: Suspect) -> Severity:
    if suspect.variant == "absurd" or suspect.factor is None:
        return "warning"
    factor = max(suspect.factor, 1 / suspect.factor)
    is_near_unit = any(abs(math.log(factor / unit)) < math.log(1.2) for unit in _UNITS)
    if factor >= 50 or (is_near_unit and suspect.episode.affected_steps >= min(3, suspect.episode.series.axis.week)):
        return "critical"
    is_plain = factor >= 30 or suspect.episode.length >= suspect.episode.series.axis.week
    return "warning" if suspect.evidence.test == "sized" and is_plain else "info"


def _has_mechanism(suspect: Suspect) -> bool:
    """All or nothing, a break of what always held, a step overnight, or a short steep creep."""
    episode = suspect.episode
    axis = episode.series.axis
    if episode.is_opening:
        return (episode.is_gross or episode.length >= 0.9 * axis.year) and episode.usual <= episode.level / 2.5
    if axis.unit == "year":
        return episode.began_overnight
    has_stopped = episode.level > 0.999 and episode.length >= axis.week and episode.excess >= 30
    if episode.affected_steps < min(3, axis.week) and not episode.was_perfect:  # one batch may be nearly all of a day
        return episode.is_gross and episode.level >= 0.995
    if episode.is_gross or has_stopped:
        return episode.began_overnight or has_stopped or episode.length < axis.year
    if episode.was_perfect and (
        episode.began_overnight or episode.length <= axis.baseline or suspect.kind in ("duplicate_rows", "null_spike")
    ):
        return (episode.affected_steps >= min(3, axis.week) and episode.excess >= LEAST_HITS) or episode.level >= _HALF
    if episode.length < axis.week or _odds(episode.level) < _ODDS * _odds(episode.usual) or episode.size < _LEAST_STEP:
        return False
    return _is_steady(episode) and episode.stands_out if episode.began_overnight else _is_creep(suspect)


def _odds(share: float) -> float:
    return share / max(1 - share, 1e-9)


def _is_steady(episode: Episode) -> bool:
    """Whether most of its rows are in weeks that show it, and not only a few batches."""
    series, middle = episode.series, (episode.level + episode.usual) / 2
    width = max(1, min(episode.length // 4, series.axis.week), series.steps_holding(5 / episode.size, episode.start, 1))
    parts = [series.total(step, min(step + width, episode.stop)) for step in range(episode.start, episode.stop, width)]
    return sum(hits > middle * rows for hits, rows in parts) >= 0.7 * sum(rows > 0 for _, rows in parts)


def _is_creep(suspect: Suspect) -> bool:
    episode, axis = suspect.episode, suspect.episode.series.axis
    stop = min(episode.stop, episode.start + axis.year * 3 // 4)
    reached = episode.series.level(stop - axis.steps_in(28), stop)
    is_of_missing = suspect.kind in ("null_spike", "blank_spike")
    return is_of_missing and episode.usual <= _CREEP / 2 and reached - episode.usual >= _CREEP
