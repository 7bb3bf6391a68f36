"""Healthy series, simulated without SQL, are held to the budget of false alarms.

They have seasons, bursts, growth, heavy tails, and days that vary more than chance.
"""

from datetime import date

import numpy as np
import pytest

from year_profiler.judge import rules
from year_profiler.judge.context import TableContext
from year_profiler.judge.signal import Suspect
from year_profiler.judge.telling import tell
from year_profiler.records.days import ColumnDays, Days, Sparse
from year_profiler.records.profile import ColumnProfile, TableProfile, YearMetrics, YearRows
from year_profiler.settings import parse_settings

TABLES, COLUMNS, YEARS = 40, 4, range(2021, 2026)
BUDGET = 0.4 / 40
"""Alarms for each year of a column: 0.4 for a table of 40 columns."""
DAYS = np.arange(date(YEARS[0], 1, 1).toordinal(), date(YEARS[-1] + 1, 1, 1).toordinal())
AGE = (DAYS - DAYS[0]) / 365.25


def sway(dice, trend, season, mood):
    """A trend, a season, and each day's own mood with a long tail, on top of one that lasts for weeks."""
    weeks = np.convolve(dice.normal(size=len(DAYS)), 0.9 ** np.arange(60))[: len(DAYS)] * 0.44 * dice.random()
    moods = dice.uniform(0, mood) * (dice.standard_t(4, len(DAYS)) + weeks)
    return dice.uniform(*trend) * AGE + dice.uniform(0, season) * np.cos(2 * np.pi * (AGE + dice.random())) + moods


def healthy_days(dice):
    week = np.where(DAYS % 7 < 5, 1, dice.choice([0, 0.3, 1, 1.5]))
    bursts = 1 + (dice.random(len(DAYS)) < dice.choice([0, 0.01, 0.05])) * dice.exponential(3, len(DAYS))
    rows = dice.poisson(np.exp(dice.uniform(1, 7) + sway(dice, (-0.1, 0.5), 0.5, 0.2)) * week * bursts)
    days = Days(Sparse(DAYS[rows > 0], rows[rows > 0] * 1.0))
    for place in range(COLUMNS):
        values = dice.binomial(rows, 1 / (1 + np.exp(dice.uniform(-7, 0) + sway(dice, (-0.2, 0.2), 0.6, 0.4))))
        variance = dice.uniform(0.05, 2)
        logs = values * (4 + sway(dice, (0, 0.15), 0.5, 0.15)) + dice.normal(size=len(DAYS)) * np.sqrt(
            variance * values
        )
        squares = logs**2 / values.clip(1) + variance * dice.chisquare((values - 1).clip(1e-9))
        metrics = {"values_count": values * 1.0, "log_sum": logs, "squared_sizes": squares}
        days.columns[f"x{place}"] = ColumnDays({name: Sparse(DAYS, each) for name, each in metrics.items()})
    return days


def alarms(days, sensitivity="normal"):
    rows = int(days.rows.numbers.sum()) // len(YEARS)
    by_year = tuple(YearMetrics(year=year, values_count=rows, null_count=0) for year in YEARS)
    columns = (
        ColumnProfile(name=name, data_type="DOUBLE", kind="float", role="measure", years=by_year)
        for name in days.columns
    )
    years = tuple(YearRows(year=year, row_count=rows) for year in YEARS)
    profile = TableProfile(name="t", year_column="d", row_count=rows * len(YEARS), years=years, columns=tuple(columns))
    table = TableContext(profile, parse_settings({"sensitivity": sensitivity}), date(YEARS[-1] + 1, 1, 1), days=days)
    table.is_recent = lambda _: True  # each is judged as it would have been at the time
    for column in table.columns:
        column.is_recent = table.is_recent
    signals = (tell(each, table) for each in rules.reports(table) if isinstance(each, Suspect))
    return [signal.message for signal in signals if signal and signal.severity != "info"]


@pytest.mark.sweep
def test_healthy_series_stay_within_the_budget():
    raised = [each for seed in range(TABLES) for each in alarms(healthy_days(np.random.default_rng(seed)))]
    assert len(raised) <= BUDGET * TABLES * COLUMNS * len(YEARS), raised


def test_the_same_series_are_not_too_wild_to_show_a_fault():
    heard = 0
    for seed in range(6):
        days = healthy_days(np.random.default_rng(seed))
        for part in days.columns["x0"].metrics.values():
            part.numbers[1200:1207] = 0
        heard += any(message.startswith("x0 is null in 100%") for message in alarms(days))
    assert heard == 6
