"""Columns made by hand, so that a test states just the numbers that it is about."""

from year_profiler.describe.facts import facts_about
from year_profiler.describe.prompt import brief
from year_profiler.records.job import Job
from year_profiler.records.profile import ColumnProfile, Metrics, TableProfile, YearMetrics

JOB = Job(name="orders", path=("orders",))


def column(name="amount", kind="integer", filled_years=range(2010, 2021), **metrics):
    """By default it repeats, has nulls and runs from 0 to 1000."""
    numbers = {"values_count": 900, "null_count": 100, "distinct_count": 500}
    numbers |= {"min": 0, "max": 1000} if kind == "integer" else {}
    years = [YearMetrics(year=year, values_count=year in filled_years, null_count=1) for year in range(2010, 2021)]
    data_type = {"integer": "BIGINT", "text": "VARCHAR"}.get(kind, kind.upper())
    return ColumnProfile(name=name, data_type=data_type, kind=kind, all_years=Metrics(**numbers | metrics), years=years)


def table(*columns, **fields):
    return TableProfile(name="orders", columns=columns, **fields)


def facts(subject=None, **fields):
    subject = subject or column()
    return facts_about(subject, table(subject, **fields))


def briefing(subject=None, *siblings, job=JOB, with_values=False, **fields):
    subject = subject or column()
    profile = table(subject, *siblings, **fields)
    return brief(facts_about(subject, profile), profile, (), job, with_values=with_values)
