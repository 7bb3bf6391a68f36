"""OpenMetadata's own column profiles, filled from our scans: the setting `replaceStockScans`.

The stock profiler still does its own scans for a table that we skip, fail on, sample or read only in part, and for
one with a time window or a custom column metric.
"""

import math
import time
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from metadata.generated.schema.entity.data.table import ColumnProfile as StockColumnProfile
from metadata.ingestion.models.custom_basemodel_validation import revert_separators
from metadata.sampler.config import get_config_for_table
from metadata.sampler.partition import get_partition_details

from year_profiler.records.job import Job
from year_profiler.records.profile import ColumnProfile, Metrics
from year_profiler.records.results import TableResult
from year_profiler.records.source import DATES, NUMBERS


@dataclass(frozen=True)
class StockProfiler:
    processor: Any
    sink: Any

    def profile_from(self, record: Any, job: Job, result: TableResult) -> bool:
        """Has the stock profiler do the table's own metrics, and adds our columns. False if it must do it all."""
        source_config = record.profiler_source.config.source.sourceConfig.config
        if not source_config.computeTableMetrics or not self._is_same_work(record.entity, job, result):
            return False
        entity = record.entity
        columns = (
            self._last_profiles(entity, result) if result.status == "unchanged" else _column_profiles(result, entity)
        )
        if columns is None:
            return False
        was_on, source_config.computeColumnMetrics = source_config.computeColumnMetrics, False
        try:
            response = self.processor.run(record)
        finally:
            source_config.computeColumnMetrics = was_on
        if response is not None:
            response.profile.columnProfile = columns
            self.sink.run(response)
        return True

    def _is_same_work(self, entity: Any, job: Job, result: TableResult) -> bool:
        """Whether we read the rows that it would, and all the columns, with no metric that we lack."""
        window = get_partition_details(entity, get_config_for_table(entity, self.processor.profiler_config))
        measured = {column.name for column in result.columns if column.all_years}
        left_out = {column.name.root for column in entity.columns} - measured - set(job.excluded_columns)
        return (
            result.status in ("profiled", "unchanged")
            and (window is None or bool(job.filters))
            and result.sample_percent is None
            and result.from_year is None
            and result.from_day is None
            and result.as_of is None
            and not (left_out if job.included_columns is None else left_out & set(job.included_columns))
            and not any(column.customMetrics for column in entity.columns)
        )

    def _last_profiles(self, entity: Any, result: TableResult) -> list[Any] | None:
        """Those of an unchanged table, whose snapshot keeps no ranges. None unless they are of the same rows."""
        latest = self.sink.metadata.get_latest_table_profile(entity.fullyQualifiedName)
        stored = {column.name.root: column.profile for column in latest.columns} if latest else {}
        fresh = _column_profiles(result, entity)
        pairs = [(stored.get(revert_separators(profile.name)), profile) for profile in fresh]
        if not all(old and (old.valuesCount, old.nullCount) == (new.valuesCount, new.nullCount) for old, new in pairs):
            return None
        return [old.model_copy(update={"name": new.name, "timestamp": new.timestamp}) for old, new in pairs if old]


def _column_profiles(result: TableResult, entity: Any) -> list[Any]:
    known = {column.name.root for column in entity.columns}  # The server refuses any other name.
    timestamp = time.time_ns() // 1_000_000
    return [
        StockColumnProfile(name=column.name, timestamp=timestamp, **_fields(column, column.all_years))
        for column in result.columns
        if column.all_years and not column.parent and column.name in known
    ]


def _fields(column: ColumnProfile, metrics: Metrics) -> dict[str, object]:
    values, distinct = metrics.values_count, metrics.distinct_count
    fields: dict[str, object] = {
        "valuesCount": values,
        "nullCount": metrics.null_count,
        "nullProportion": metrics.null_count / metrics.rows if metrics.rows else None,
        "distinctCount": distinct,
        "distinctProportion": distinct / values if values and distinct is not None else None,
    }
    # The stock profile counts the values that occur once, which we know only where all do.
    if values and distinct == values and "distinctCount" not in metrics.estimated:
        fields |= {"uniqueCount": values, "uniqueProportion": 1}
    if column.kind in NUMBERS:
        fields |= {name: getattr(metrics, name) for name in ("min", "max", "mean", "sum", "median")}
        fields["stddev"] = _of_population(metrics)
    elif column.kind in DATES:
        fields |= {"min": _moment(metrics.min), "max": _moment(metrics.max)}
    elif column.kind == "text" and metrics.mean_length is not None:  # Its numbers for text are of the lengths.
        total = round(metrics.mean_length * values)
        fields |= {"min": metrics.min_length, "max": metrics.max_length, "mean": metrics.mean_length, "sum": total}
    return fields


def _of_population(metrics: Metrics) -> float | None:
    if metrics.stddev is None:
        return None
    return metrics.stddev * math.sqrt((metrics.values_count - 1) / metrics.values_count)


def _moment(text: object) -> date | None:
    try:
        return (date if len(str(text)) == len("2000-01-01") else datetime).fromisoformat(str(text))
    except ValueError:
        return None
