"""A table with ten rows a day for years, for tests of runs that read only some of its months."""

from datetime import date, timedelta

import pytest

from year_profiler.pipeline.cache import KeptParts

MONDAY = date(2026, 6, 15)
NEXT_WEEK = MONDAY + timedelta(7)


def rows(first="2017-01-01", end=MONDAY, changes="id AS id"):
    return f"""SELECT * REPLACE ({changes}) FROM (
        SELECT i AS id, DATE '2017-01-01' + (i // 10)::INT AS d,
               (hash(i, 1) % 90000 / 100 + 5)::DECIMAL(9, 2) AS amount,
               'c' || hash(i, 2) % 4 AS channel, 'ORD-' || md5(i::TEXT)[:12] AS reference,
               (hash(i, 3) % 5)::INT AS quantity, if(hash(i, 4) % 20 = 0, NULL, 'note ' || hash(i, 5) % 900) AS note
        FROM range(40000) r(i)) WHERE d >= '{first}' AND d < '{end}'"""


def load(days, first=MONDAY, changes="id AS id"):
    return f"INSERT INTO t {rows(first, first + timedelta(days), changes)};"


def months_read(snapshot, day):
    return {key for key, part in KeptParts(snapshot).parts.months.items() if part.measured_on == day}


def assert_same_but_for_estimates(part, full):
    assert part.findings == full.findings
    assert part.recommended_tests == full.recommended_tests
    rest = {"columns": True, "cost": True, "findings": True, "status": True}
    rest["years"] = {"__all__": {"measured_on", "checked_on"}}
    assert part.model_dump(exclude=rest) == full.model_dump(exclude=rest)
    for column, truth in zip(part.columns, full.columns, strict=True):
        metrics = {"all_years", "years", "undated"}
        assert column.model_dump(exclude=metrics) == truth.model_dump(exclude=metrics)
        pairs = zip(*((each.all_years, *each.years, each.undated) for each in (column, truth)), strict=True)
        for seen, exact in (pair for pair in pairs if pair != (None, None)):
            numbers = seen.model_dump(by_alias=True)
            for key, value in exact.model_dump(by_alias=True).items():
                if key not in (*seen.estimated, "estimated", "distinctError"):
                    assert numbers.get(key) == (pytest.approx(value) if isinstance(value, float) else value), key
                elif key in ("distinctCount", "median"):
                    assert numbers[key] == pytest.approx(value, rel=0.1, abs=0.5), (column.name, key)
