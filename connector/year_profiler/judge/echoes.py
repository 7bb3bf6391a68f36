"""Leaving out the suspects that only follow from another one."""

from collections.abc import Sequence
from itertools import combinations

from year_profiler.judge.signal import Suspect
from year_profiler.series.episode import WHOLLY

_OF_THE_MIX = ("level_shift", "values_changed", "format_change", "frozen")
"""What changes by itself when some kind of row is lost or added."""


def told_once(suspects: Sequence[Suspect]) -> list[Suspect]:
    """After the challenge, two ways to a fault may have led to the same rows."""

    def is_same(one: Suspect, other: Suspect) -> bool:
        overlap = min(one.episode.stop, other.episode.stop) - max(one.episode.start, other.episode.start)
        rows = {(each.column, each.evidence.test, each.evidence.segment, each.check_name) for each in (one, other)}
        return len(rows) == 1 and overlap > other.episode.length / 2

    # One that stands only by its segment gives way to any other, and to an earlier one of its own sort.
    ranked = sorted(suspects, key=lambda each: (each.needs == "segment", each.episode.start))
    repeats = set()
    for one, later in (pair for pair in combinations(ranked, 2) if is_same(*pair)):
        was_trickle = one.evidence == later.evidence and later.episode.excess >= WHOLLY * one.episode.excess
        repeats.add(id(later) if later.needs == "segment" else id(one) if was_trickle else None)
    return [each for each in suspects if id(each) not in repeats]


def without_echoes(suspects: Sequence[Suspect]) -> list[Suspect]:
    """`suspects` come in the order of their rules. One that alone stands for a known finding stays."""
    places = {id(suspect): place for place, suspect in enumerate(suspects)}

    def is_echo(suspect: Suspect, causes: Sequence[Suspect]) -> bool:
        others = (each for each in causes if each is not suspect and are_at_one_time(each, suspect))
        return any(_follows(suspect, each, places[id(each)] < places[id(suspect)]) for each in others)

    # A code that only seems to have stopped explains nothing, or two recoded columns would explain each other away.
    echoes = {id(e) for e in suspects if e.kind == "row_drop" and e.evidence.segment and is_echo(e, suspects)}
    echoes |= {id(each) for each in suspects if is_echo(each, [e for e in suspects if id(e) not in echoes])}
    told = {id(e): (e.known.id, e.column) for e in suspects if e.known and e.known.kind == e.kind}
    claimed = {key for place, key in told.items() if place not in echoes}
    # A drop of all rows may turn out to be one stopped feed, which then takes its place.
    feeds = [e for e in suspects if e.kind == "row_drop" and e.evidence.segment and not e.known and id(e) not in echoes]
    claimed |= {told[id(e)] for e in suspects if id(e) in told and e.kind == "row_drop" and is_echo(e, feeds)}
    return [e for e in suspects if id(e) not in echoes or (id(e) in told and told[id(e)] not in claimed)]


def are_at_one_time(cause: Suspect, suspect: Suspect) -> bool:
    """Whether `suspect` begins when `cause` begins or ends, or lies within a cause that has ended."""
    one, other = cause.episode, suspect.episode
    if "year" in (one.series.axis.unit, other.series.axis.unit):
        starts = [each.series.axis.years[each.start] for each in (one, other)]
        stops = [each.series.axis.years[each.stop - 1] for each in (one, other)]
        is_next = stops[0] + 1 == starts[1] and (one.is_opening or one.series.axis.unit == "year")
        return bool(abs(starts[0] - starts[1]) <= 1 or starts[0] <= starts[1] <= stops[1] <= stops[0] or is_next)
    axis = one.series.axis
    slack = max(axis.steps_in(3), min(axis.steps_in(28), max(other.delay, other.length // 8)))
    is_brief = not one.is_lasting and one.length <= 3 * axis.year
    is_inside = is_brief and one.start <= other.start and other.stop <= one.stop + slack
    may_be_way_back = not one.is_lasting and (other.series.model != "share" or suspect.kind in _OF_THE_MIX)
    return is_inside or any(abs(other.start - edge) <= slack for edge in (one.start, one.stop)[: 1 + may_be_way_back])


def _follows(suspect: Suspect, cause: Suspect, is_earlier: bool) -> bool:
    feed, other_feed = (each.evidence.segment if each.kind == "row_drop" else None for each in (suspect, cause))
    if suspect.evidence.check or cause.evidence.check:  # `broken_echoes` weighs those
        return False
    if cause.needs == "segment" or (cause.needs == "days" and suspect.needs != "days"):
        return False
    if feed:
        # A code also stops when its column is recoded. And two columns may name the same feed.
        if other_feed:
            is_larger = (cause.episode.excess, is_earlier) > (suspect.episode.excess, not is_earlier)
            return is_larger and _starts_alike(cause, suspect)
        is_whole = cause.kind == "row_drop" and not _accounts_for(suspect, cause)
        return is_whole or (cause.column == feed.column and cause.kind != "starts_filled")
    if suspect.kind == "row_drop":
        return other_feed is not None and _starts_alike(cause, suspect) and _accounts_for(cause, suspect)
    if suspect.kind == "duplicate_rows":
        # Rows come to look alike when a column that told them apart loses its values.
        is_of_values = cause.column is not None and cause.kind != "lost_uniqueness"
        is_made_alike = is_of_values and (suspect.variant == "alike" or cause.episode.is_gross)
        return is_made_alike or (cause.kind == "duplicate_rows" and is_earlier)
    if cause.column is None:
        if cause.kind == "duplicate_rows" and suspect.kind in ("row_surge", "lost_uniqueness"):
            return True
        # Lost rows make no value up. Added ones may bring their own.
        is_alongside = _starts_alike(cause, suspect) and cause.episode.is_lasting == suspect.episode.is_lasting
        is_novel = suspect.episode.was_perfect and not (is_alongside and cause.kind == "row_surge")
        came_after = suspect.episode.first_day >= cause.episode.last_day and cause.kind == "row_drop"
        is_novel = is_novel or came_after or (suspect.episode.is_lasting and not cause.episode.is_lasting)
        is_other_column = other_feed is None or other_feed.column != suspect.column
        return suspect.kind in _OF_THE_MIX and suspect.variant != "sign" and is_other_column and not is_novel
    if cause.column != suspect.column or not is_earlier:
        return False
    if cause.evidence.test == "null":  # nulls take values away, but make none up
        is_mild = suspect.kind in _OF_THE_MIX and suspect.variant != "sign" and not suspect.episode.is_gross
        return is_mild and (cause.kind != "starts_filled" or suspect.episode.series.model == "mean")
    return cause.kind != suspect.kind or _starts_alike(cause, suspect)


def _starts_alike(one: Suspect, other: Suspect) -> bool:
    is_coarse = "year" in (one.episode.series.axis.unit, other.episode.series.axis.unit)
    return abs((one.episode.first_day - other.episode.first_day).days) <= (364 if is_coarse else 14)


def _accounts_for(feed: Suspect, drop: Suspect) -> bool:
    """Whether a lost feed's share of the rows is most of what the table has lost."""
    share = feed.episode.usual / (1 + feed.episode.usual)
    return not drop.episode.is_gross and share >= 0.6 * (1 - drop.episode.level / drop.episode.usual)
