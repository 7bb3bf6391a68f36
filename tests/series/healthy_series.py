"""Seeded series with nothing wrong in them: seasons, bursts, growth, heavy tails and days that vary more than chance."""

import numpy as np

from year_profiler.series import Axis, Series

DAYS = 5 * 365
AXIS = Axis("day", 737_000, DAYS)
_STEPS = np.arange(DAYS)


def _season(dice, size):
    return dice.uniform(0, size) * np.cos(2 * np.pi * (_STEPS / 365.25 + dice.random()))


def _moods(dice, size):
    """Each day's own mood, with a long tail, on top of one that lasts for weeks."""
    slow = np.convolve(dice.normal(size=DAYS), 0.9 ** np.arange(60))[:DAYS] * 0.44
    return dice.uniform(0, size) * (dice.standard_t(4, DAYS) + dice.random() * slow)


def _week(dice):
    return np.where(_STEPS % 7 < 5, 1, dice.choice([0, 0.3, 1, 1.5]))


def _rows(dice, week):
    growth = dice.uniform(-0.1, 0.5) * _STEPS / 365
    bursts = 1 + (dice.random(DAYS) < dice.choice([0, 0.01, 0.05])) * dice.exponential(3, DAYS)
    mean = np.exp(dice.uniform(1, 7) + growth + _season(dice, 0.5) + _moods(dice, 0.2)) * week * bursts
    return dice.poisson(mean).astype(float)


def share(dice):
    rows = _rows(dice, _week(dice))
    odds = np.exp(dice.uniform(-7, 0) + dice.uniform(-0.2, 0.2) * _STEPS / 365 + _season(dice, 0.6) + _moods(dice, 0.4))
    return Series("share", AXIS, dice.binomial(rows.astype(int), odds / (1 + odds)).astype(float), rows)


def mean(dice):
    rows, variance = _rows(dice, _week(dice)), dice.uniform(0.05, 2)
    level = 4 + dice.uniform(0, 0.15) * _STEPS / 365 + _season(dice, 0.5) + _moods(dice, 0.15)
    return Series("mean", AXIS, level * rows + dice.normal(size=DAYS) * np.sqrt(variance * rows), rows, variance)


def rate(dice):
    week = _week(dice)
    return Series("rate", AXIS, _rows(dice, week), week / week.mean())
