"""The detector for days, without SQL: its false alarms, what it hears, and that it never looks ahead."""

import math
from dataclasses import replace

import numpy as np
import pytest

from tests.series import healthy_series
from tests.series.healthy_series import AXIS, DAYS
from year_profiler.series import Series, episodes
from year_profiler.series.precedent import resolution
from year_profiler.series.seasons import is_seasonal

SERIES = 120
BUDGET = 1 / 50
"""Episodes for each year of one series, before any rule has asked for a mechanism."""
WAYS = {"share": (0, (1,)), "mean": (math.log(1.3), (1, -1)), "rate": (math.log(1.3), (-1,))}


def raised(model, strictness=1):
    least, directions = WAYS[model]
    healthy = (getattr(healthy_series, model)(np.random.default_rng(seed)) for seed in range(SERIES))
    return sum(not is_seasonal(each) for series in healthy for each in episodes(series, least, strictness, directions))


@pytest.mark.parametrize("model", WAYS)
def test_healthy_series_stay_within_the_false_alarm_budget(model):
    assert raised(model) <= BUDGET * SERIES * DAYS / 365


def test_sensitivity_moves_the_budget():
    assert raised("share", 0.6) > raised("share", 1.5)


def nulls(usual, *faults, rows=100):
    """Each fault is its first step, the step after its last, and its share."""
    shares = np.full(DAYS, float(usual))
    for start, stop, share in faults:
        shares[start:stop] = share
    return Series("share", AXIS, np.random.default_rng(1).binomial(rows, shares).astype(float), np.full(DAYS, rows * 1.0))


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
