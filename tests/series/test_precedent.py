"""The detector for days, without SQL: what it hears, and that it never looks ahead."""

from dataclasses import replace

import numpy as np
import pytest

from year_profiler.series import Axis, Series, episodes
from year_profiler.series.precedent import resolution

DAYS = 5 * 365
AXIS = Axis("day", 737_000, DAYS)


def nulls(usual, *faults, rows=100):
    """Each fault is its first step, the step after its last, and its share."""
    shares = np.full(DAYS, float(usual))
    for start, stop, share in faults:
        shares[start:stop] = share
    return Series(
        "share", AXIS, np.random.default_rng(1).binomial(rows, shares).astype(float), np.full(DAYS, rows * 1.0)
    )


@pytest.mark.parametrize(("usual", "level", "days"), [(0, 0.03, 14), (0, 1, 1), (0.04, 0.16, 14), (0.3, 1, 2)])
def test_a_small_or_short_fault_is_one_episode_with_both_its_ends(usual, level, days):
    (episode,) = episodes(nulls(usual, (1000, 1000 + days, level)))
    assert (episode.start, episode.stop) == (pytest.approx(1000, abs=1), pytest.approx(1000 + days, abs=1))
    assert (episode.usual, episode.level) == (pytest.approx(usual, abs=0.02), pytest.approx(level, rel=0.3))


def test_a_found_fault_is_no_precedent_for_the_next():
    starts = [1000, 1075, 1190, 1280]
    assert [each.start for each in episodes(nulls(0, *((start, start + 3, 1) for start in starts)))] == starts


def test_repeats_on_a_beat_are_one_episode_that_goes_on():
    (episode,) = episodes(nulls(0, *((start, start + 2, 1) for start in range(1500, DAYS, 14))))
    assert (episode.start, episode.is_lasting) == (1500, True)


def test_later_days_never_take_an_alarm_back():
    whole = nulls(0.04, (1000, 1040, 0.2))
    (episode,) = episodes(whole)
    for length in range(episode.start + episode.delay, 1100, 7):
        part = Series("share", replace(AXIS, length=length), whole.sums[:length], whole.weights[:length])
        assert [each.start for each in episodes(part)] == [episode.start]


@pytest.mark.parametrize("usual", [0, 0.05, 0.3])
def test_a_fault_the_size_of_the_resolution_is_found_and_one_far_below_it_is_not(usual):
    least = resolution(nulls(usual), 0, 1)
    found = [bool(episodes(nulls(usual, (DAYS - 7, DAYS, usual + least * part)))) for part in (1.5, 0.2)]
    assert found == [True, False]
