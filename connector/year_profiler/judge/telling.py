"""From a suspect to a signal. The sentence, the query's days and the chart all come from its one episode."""

import math
from dataclasses import replace

from year_profiler import metrics
from year_profiler.judge import wording
from year_profiler.judge.breaks import gaps
from year_profiler.judge.close_up import Form, of_episode
from year_profiler.judge.context import ColumnContext, Context, TableContext
from year_profiler.judge.severity import severity_of
from year_profiler.judge.signal import Signal, Suspect
from year_profiler.records.findings import Segment
from year_profiler.series import Episode

_SAME_SIZE = 0.15


def tell(suspect: Suspect, table: TableContext) -> Signal | None:
    """Give None for one that isn't worth a finding."""
    context, episode = table.of(suspect.column), suspect.episode
    severity = severity_of(suspect, context)
    if severity is None or suspect.needs == "days":
        return None
    when = during(context, episode, suspect.evidence.segment)
    signal = Signal(
        suspect.kind, None, None, suspect.evidence, suspect.metric, episode.level, episode.usual, None, "", severity,
        suspect.column, suspect.variant, excuse=suspect.excuse, awaits_segment=suspect.awaits_segment,
        basis=suspect.basis,
    )  # fmt: skip
    form: Form | None = "share"
    if episode.series.model == "rate":
        signal, form = _of_rows(signal, episode, table, when), "rows"
    elif suspect.claim:
        signal = _with_gap(_of_share(signal, suspect, when), episode, table)
    else:
        assert isinstance(context, ColumnContext)
        signal, is_text = _of_size(signal, suspect, context, when), context.profile.kind == "text"
        if episode.series.model == "mean":
            form = "length" if is_text else None if context.profile.sensitive else "size"
    chart = form and of_episode(episode, form, suspect.rest, table.sample_fraction)
    if table.is_of_runs:
        return replace(signal, lasting=True, run=table.runs[episode.start].number)
    return placed(replace(signal, close_up=chart), episode)


def _with_gap(signal: Signal, episode: Episode, table: TableContext) -> Signal:
    check, start = signal.evidence.check, episode.stop - 1 if table.is_of_runs else episode.start
    gap = float(gaps(table, check)[start : episode.stop].sum()) if check else 0
    where = " in all rows of that time" * bool(signal.evidence.segment)
    return (
        replace(signal, message=f"{signal.message}. The gaps add up to {wording.exact(gap)}{where}") if gap else signal
    )


def placed(signal: Signal, episode: Episode) -> Signal:
    """Give a signal the episode's years and days."""
    axis = episode.series.axis
    first, last = (int(axis.years[step]) for step in (episode.start, episode.stop - 1))
    days = None if axis.unit == "year" else (episode.first_day, None if episode.is_lasting else episode.last_day)
    span = (first - (signal.evidence.test == "rows_by_period"), last)
    is_lasting = episode.is_lasting and (days is not None or first < last)
    signal = replace(signal, evidence=replace(signal.evidence, spans=(span,), days=days), lasting=is_lasting)
    if _is_history(signal, episode):  # the news is that it ended
        ended = int(axis.years[min(episode.stop + episode.series.steps_holding(0.5, episode.stop, 1), axis.length) - 1])
        return replace(signal, year=ended, through_year=ended, last_day=days and days[1])
    return replace(signal, year=first, through_year=last, first_day=days and days[0], last_day=days and days[1])


def _is_history(signal: Signal, episode: Episode) -> bool:
    return episode.is_opening and (signal.kind == "starts_filled" or episode.length > 1.25 * episode.series.axis.year)


def during(context: Context, episode: Episode, segment: Segment | None = None) -> str:
    """Say when it holds and, if it is confined to a segment, where."""
    axis = episode.series.axis
    if axis.runs:
        period = f"since the run of {wording.day(episode.first_day)}"
    elif axis.unit == "year":
        first, last = (int(axis.years[step]) for step in (episode.start, episode.stop - 1))
        period = context.when(first, last, lasting=episode.is_lasting and first < last)
    else:
        last_day = None if episode.is_lasting else episode.last_day
        period = wording.days(episode.first_day, last_day, by_month=axis.unit == "month")
    return f"{period}, only where {wording.segment(segment)}" if segment else period


def _counted(episode: Episode, share: float) -> tuple[int, str]:
    series = episode.series
    rows = (series.weights if series.totals is None else series.totals)[episode.start : episode.stop].sum()
    return round(share * rows), f"{'about ' * (series.totals is not None)}{wording.rows(round(share * rows))}"


def _of_share(signal: Signal, suspect: Suspect, when: str) -> Signal:
    episode, noun = suspect.episode, "rows" if suspect.column is None or suspect.evidence.test == "null" else "values"
    noun = "checked rows" if suspect.evidence.check else noun
    rows, counted = _counted(episode, episode.level)
    share = f"{wording.percent(episode.level)} of {noun}{' other than 0' * (suspect.evidence.test == 'whole')}"
    usual = f", against {wording.percent(episode.usual)} {'after' if episode.is_opening else 'before'}"
    years = episode.series.axis.years - episode.series.axis.years[0]
    by_year = episode.series.by_year.level(years[episode.start], years[episode.stop - 1] + 1)
    message = f"{suspect.claim} {share} {when} ({counted}){usual if episode.start or episode.is_opening else ''}"
    return replace(signal, rows=rows, message=message, seen_by_year=None if episode.series.axis.runs else by_year)


def _of_rows(signal: Signal, episode: Episode, table: TableContext, when: str) -> Signal:
    counted, weight = (each / table.sample_fraction for each in episode.series.total(episode.start, episode.stop))
    seen, expected = round(counted), episode.usual * weight
    if table.is_of_runs:
        before, about = round(expected), "about " * (table.sample_fraction < 1)
        then = f"{about}{before:,} before the run of {wording.day(episode.first_day)}"
        message = f"The table has {about}{wording.rows(seen)}, against {then}"
        return replace(signal, seen=seen, expected=before, rows=abs(before - seen), message=message)
    if signal.evidence.segment:  # the other rows may have grown since, which promises this feed nothing
        span = min(episode.start, episode.series.axis.baseline)
        lately = episode.series.total(episode.start - span, episode.start)[0] / span
        expected = min(expected, lately * episode.length / table.sample_fraction)
    is_exact = table.sample_fraction == 1 or (table.timeline.measured.read_rows and not signal.evidence.segment)
    verb = ("has been", "have been") if episode.is_lasting else ("was", "were")
    rows = f"{'' if is_exact else 'about '}{wording.rows(seen)}" if seen else "no rows"
    message = f"There {verb[seen != 1]} {rows} {when}, against about {expected:,.0f} expected"
    return replace(signal, seen=seen, expected=round(expected), rows=abs(round(expected) - seen), message=message)


def _of_size(signal: Signal, suspect: Suspect, column: ColumnContext, when: str) -> Signal:
    episode, evidence, is_text = suspect.episode, suspect.evidence, column.profile.kind == "text"
    verb, factor = "has been" if episode.is_lasting else "was", suspect.factor
    is_counted = evidence.test == "sized" or suspect.is_counted
    rows, counted = _counted(episode, 1 if evidence.test == "sized" else episode.level)
    usual = math.exp(min(episode.usual, 700)) if episode.series.model == "mean" else 1
    seen, expected = usual * (factor or 1), usual
    if is_text:
        what = f"{verb} {'longer' if seen > usual else 'shorter'}"
        typical = f": about {wording.amount(seen)} characters, against {wording.amount(usual)}"
    else:
        what, typical = f"{verb} {_how_far_off(factor, suspect.kind == 'scale_change')}" if factor else verb, ""
        if suspect.medians and not column.profile.sensitive:
            expected, seen = suspect.medians
            typical = f": typically {wording.amount(seen)}, against {wording.amount(expected)}"
    typical += (" after" if episode.is_opening else " before") * bool(typical)
    if column.profile.sensitive and not is_text:  # every number becomes a multiple of the usual size
        seen, expected = float(f"{factor or 1:.3g}"), 1
        signal = replace(signal, metric=metrics.RELATIVE_SIZE.key)
        if evidence.test != "sized":
            times = float(f"{math.sqrt(factor or 1):.2g}")
            signal = replace(signal, evidence=replace(evidence, values=(times,), is_relative=True))
            what, is_counted = f"{what} in some rows", False
    elif evidence.test != "sized":
        bound = f"{'over' if evidence.test == 'above' else 'under'} {wording.amount(float(evidence.values[0]))}"
        what = f"{verb} {bound}{'' if is_counted else ' in some rows'}"
        what += f", which is {_how_far_off(factor, True)}," if factor else ""
    message = f"{column.name} {what} {when}{f' ({counted})' if is_counted else ''}{typical}"
    signal = replace(signal, seen=seen, expected=expected, variant="up" if seen > expected else "down")
    return replace(signal, rows=rows if is_counted else None, message=message)


def _how_far_off(factor: float, is_unit: bool) -> str:
    times = max(factor, 1 / factor)
    power = 10 ** round(math.log10(times))
    said = power if power > 1 and abs(math.log(times / power)) <= _SAME_SIZE else float(f"{times:.2g}")
    if is_unit:
        return f"about {wording.amount(said)} times too {'large' if factor > 1 else 'small'}"
    return f"about {f'{wording.amount(said)} times' if factor > 1 else f'{wording.percent(factor)} of'} its usual size"
