"""Leaving out the suspects that only follow from another one."""

from collections.abc import Callable, Sequence
from datetime import date

from year_profiler.judge.signal import Suspect

_OF_THE_MIX = ("level_shift", "values_changed", "format_change", "frozen")
"""What changes by itself when some kind of row is lost or added."""


def told_once(suspects: Sequence[Suspect]) -> list[Suspect]:
    """After the challenge, two ways to a fault may have led to the same rows."""

    def is_same(one: Suspect, other: Suspect) -> bool:
        overlap = min(one.episode.stop, other.episode.stop) - max(one.episode.start, other.episode.start)
        is_alike = (one.column, one.evidence.test, one.evidence.segment) == (
            other.column,
            other.evidence.test,
            other.evidence.segment,
        )
        return is_alike and overlap > other.episode.length / 2

    return [
        each
        for each in suspects
        if each.needs != "segment"
        or not any(
            is_same(o, each)
            for o in suspects
            if o is not each
            and (
                o.needs != "segment"
                or o.episode.start < each.episode.start
                or (o.episode.start == each.episode.start and id(o) < id(each))
            )
        )
    ]


def without_echoes(suspects: Sequence[Suspect], is_known: Callable[[Suspect], bool]) -> list[Suspect]:
    """`suspects` come in the order of their rules. One that is a finding already stays one."""
    places = {id(suspect): place for place, suspect in enumerate(suspects)}

    def is_echo(suspect: Suspect) -> bool:
        others = (each for each in suspects if each is not suspect and _are_at_one_time(each, suspect))
        return any(_follows(suspect, each, places[id(each)] < places[id(suspect)]) for each in others)

    return [suspect for suspect in suspects if not is_echo(suspect) or is_known(suspect)]


def _are_at_one_time(cause: Suspect, suspect: Suspect) -> bool:
    """Whether `suspect` begins when `cause` begins or ends, or lies within a cause that has ended."""
    one, other = cause.episode, suspect.episode
    if "year" in (one.series.axis.unit, other.series.axis.unit):
        starts, stops = (
            [each.series.axis.years[step(each)] for each in (one, other)]
            for step in (lambda e: e.start, lambda e: e.stop - 1)
        )
        is_by_day = one.series.axis.unit != "year"
        return bool(
            abs(starts[0] - starts[1]) <= 1
            or starts[0] <= starts[1] <= stops[1] <= stops[0]
            or (stops[0] + 1 == starts[1] and (one.is_opening or not is_by_day))
        )
    axis = one.series.axis
    slack = max(axis.steps_in(3), min(axis.steps_in(28), max(other.delay, other.length // 8)))
    is_inside = (
        not one.is_lasting
        and one.length <= 3 * axis.year
        and one.start <= other.start
        and other.stop <= one.stop + slack
    )
    may_be_way_back = other.series.model != "share" or suspect.kind in _OF_THE_MIX
    return (
        abs(other.start - one.start) <= slack or is_inside or (may_be_way_back and abs(other.start - one.stop) <= slack)
    )


def _follows(suspect: Suspect, cause: Suspect, is_earlier: bool) -> bool:
    feed, other_feed = (each.evidence.segment if each.kind == "row_drop" else None for each in (suspect, cause))
    if cause.needs == "segment" or (cause.needs == "days" and suspect.needs != "days"):
        return False
    if feed:
        # A code also stops when its column is recoded. And two columns may name the same feed.
        if other_feed:
            return (cause.episode.excess, is_earlier) > (suspect.episode.excess, not is_earlier) and _starts_alike(
                cause, suspect
            )
        is_whole = cause.kind == "row_drop" and not _accounts_for(suspect, cause)
        return is_whole or (cause.column == feed.column and cause.kind != "starts_filled")
    if suspect.kind == "row_drop":
        return other_feed is not None and _starts_alike(cause, suspect) and _accounts_for(cause, suspect)
    if suspect.kind == "duplicate_rows":
        # Rows come to look alike when a column that told them apart loses its values.
        return (
            (suspect.variant == "alike" or cause.episode.is_gross)
            and cause.column is not None
            and cause.kind != "lost_uniqueness"
        ) or (cause.kind == "duplicate_rows" and is_earlier)
    if cause.column is None:
        if cause.kind == "duplicate_rows" and suspect.kind in ("row_surge", "lost_uniqueness"):
            return True
        # Lost rows make no value up. Added ones may bring their own.
        is_alongside = _starts_alike(cause, suspect) and cause.episode.is_lasting == suspect.episode.is_lasting
        is_novel = (
            (suspect.episode.was_perfect
            and not (is_alongside and cause.kind == "row_surge"))
            or (suspect.episode.is_lasting and not cause.episode.is_lasting)
        )
        is_other_column = other_feed is None or other_feed.column != suspect.column
        return suspect.kind in _OF_THE_MIX and suspect.variant != "sign" and is_other_column and not is_novel
    if suspect.kind == "out_of_order" and cause.kind in ("placeholder", "frozen", "out_of_order"):
        return cause.column in (suspect.column, *suspect.evidence.values) and (
            is_earlier or cause.kind != "out_of_order"
        )
    if cause.column != suspect.column or not is_earlier:
        return False
    if cause.evidence.test == "null":  # nulls take values away, but make none up
        is_mild = suspect.kind in _OF_THE_MIX and suspect.variant != "sign" and not suspect.episode.is_gross
        return is_mild and (cause.kind != "starts_filled" or suspect.episode.series.model == "mean")
    return cause.kind != suspect.kind or _starts_alike(cause, suspect)


def _starts_alike(one: Suspect, other: Suspect) -> bool:
    days: tuple[date, date] = one.episode.first_day, other.episode.first_day
    return abs((days[0] - days[1]).days) <= 14 or (
        abs((days[0] - days[1]).days) < 365 and "year" in (one.episode.series.axis.unit, other.episode.series.axis.unit)
    )


def _accounts_for(feed: Suspect, drop: Suspect) -> bool:
    """Whether a lost feed's share of the rows is most of what the table has lost."""
    share = feed.episode.usual / (1 + feed.episode.usual)
    return not drop.episode.is_gross and share >= 0.6 * (1 - drop.episode.level / drop.episode.usual)
