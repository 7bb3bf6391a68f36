"""Which columns should be tested for being not null, or unique."""

from collections.abc import Iterator

from year_profiler.records.findings import RecommendedTest
from year_profiler.records.profile import ColumnProfile, Metrics, TableProfile

_LEAST_VALUES = 30


def recommend_tests(profile: TableProfile, share: float) -> tuple[RecommendedTest, ...]:
    return tuple(
        test
        for column in profile.columns
        if not column.parent and column.all_years and column.all_years.values_count >= _LEAST_VALUES
        for test in _tests(column, column.all_years)
        if test.share >= share
    )


def _tests(column: ColumnProfile, total: Metrics) -> Iterator[RecommendedTest]:
    yield RecommendedTest(
        column=column.name,
        test="not_null",
        share=total.values_count / total.rows,
        breaking_rows=total.null_count,
        breaking_years=tuple(year.year for year in column.years if year.null_count),
        estimated="nullCount" in total.estimated,
    )
    # Amounts and sentences are often distinct by luck, and a test on them would fail some day for no fault.
    is_unique_by_design = total.duplicate_count == 0 and column.kind in ("integer", "date")
    if (column.role in ("key", "rising_id") or is_unique_by_design) and total.duplicate_count is not None:
        yield RecommendedTest(
            column=column.name,
            test="unique",
            share=1 - total.duplicate_count / total.values_count,
            breaking_rows=total.duplicate_count,
            breaking_years=tuple(year.year for year in column.years if year.duplicate_count),
        )
