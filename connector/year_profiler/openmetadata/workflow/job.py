"""All that a workflow and the catalog say about one table, as the pipeline's Job."""

from collections.abc import Iterable, Iterator
from typing import Any

from metadata.ingestion.models.custom_basemodel_validation import revert_separators
from metadata.profiler.api.models import ProfilerProcessorConfig
from metadata.sampler import config as stock
from metadata.utils.profiler_utils import get_context_entities

from year_profiler.names import find_name, is_pattern
from year_profiler.openmetadata.tags import PROFILE, Tagging, Tags
from year_profiler.openmetadata.workflow.stock_config import TIME_TYPES
from year_profiler.records.job import Job, RowFilter, Sample, YearHint
from year_profiler.records.profile import MetricGroup
from year_profiler.settings import Settings

# A group of our metrics is taken if the user chose any of these stock metrics. The UI's default list must reach
# every group: the stock min and max of a text are its lengths, and its uniqueCount counts the rows of each value.
_STOCK_METRICS: dict[MetricGroup, set[str]] = {
    "distinct": {"distinctcount", "distinctproportion", "distinctratio"},
    "uniqueness": {"uniquecount", "uniqueproportion", "uniqueratio", "duplicatecount"},
    "duplicates": {"uniquecount", "duplicatecount"},
    "range": {"min", "max"},
    "moments": {"mean", "sum", "stddev"},
    "median": {"median", "firstquartile", "thirdquartile"},
    "lengths": {"min", "max", "minlength", "maxlength"},
    "shapes": {"min", "max", "minlength", "maxlength"},
    "topValues": {"uniquecount", "histogram", "cardinalitydistribution"},
}
_SMART_TIERS = (100_001, 1_000_001, 10_000_001, 100_000_001, 1_000_000_001)


class JobBuilder:
    """Follows the stock profiler's order of precedence, so that both read the same rows."""

    def __init__(self, source_config: Any, processor_config: dict[str, Any], metadata: Any) -> None:
        known = {key: value for key, value in processor_config.items() if key in ProfilerProcessorConfig.model_fields}
        self._processor = ProfilerProcessorConfig.model_validate(known)
        self._source = source_config
        self._metadata = metadata

    @property
    def tables_with_year_columns(self) -> list[str]:
        entries = self._processor.tableConfig or []
        return [entry.fullyQualifiedName.root for entry in entries if _time_column(entry.partitionConfig)]

    def is_switched_off(self, entity: Any) -> bool:
        return not self._is_on("computeTableMetrics", entity) and not self._is_on("computeColumnMetrics", entity)

    def is_named(self, entity: Any, settings: Settings) -> bool:
        """Whether a partition or a setting was written for this very table, which then wins over any tag."""
        return any(self._stated_hints(entity)) or not all(map(is_pattern, settings.entries_for(name_of(entity))))

    def is_reached(self, entity: Any, settings: Settings) -> bool:
        """Whether it would be profiled with no tag, as far as the catalog and the settings tell."""
        columns = [revert_separators(column.name.root) for column in entity.columns]
        dating = (settings.tables[key].year_column for key in settings.entries_for(name_of(entity)))
        by_pattern = any(name and find_name(name, columns) for name in dating)
        return bool(
            by_pattern or settings.guess_year_column or any(_partition_hints(entity)) or self.is_named(entity, settings)
        )

    def may_be_reached(self, entity: Any, settings: Settings) -> bool:
        """False only where that is certain, and so needs no query. The warehouse may know a column or a partition."""
        by_pattern = any(settings.tables[key].year_column for key in settings.entries_for(name_of(entity)))
        return bool(by_pattern or entity.tablePartition) or self.is_reached(entity, settings)

    def build(self, entity: Any, global_config: Any, tagging: Tagging) -> Job:
        """`global_config` is the catalog's profiler configuration, or None."""
        entry = self._entry(entity)
        included = stock.get_include_columns(entity, entry) or []
        names = [revert_separators(column.columnName) for column in included if column.columnName]
        chosen = None if not names or "all" in names else tuple(names)
        by_type = {rule.dataType: rule for rule in getattr(global_config, "metricConfiguration", None) or []}
        rules = {column.name.root: by_type[column.dataType] for column in entity.columns if column.dataType in by_type}
        excluded = [*map(revert_separators, stock.get_exclude_columns(entity, entry) or [])]
        excluded += [name for name in tagging.skipped_columns if name not in names]
        tagged = (YearHint(column=name, origin=f"its tag {PROFILE}") for name in tagging.year_columns)
        sample_data: Any = getattr(global_config, "sampleDataConfig", None)
        return Job(
            name=name_of(entity),
            path=(entity.database.name, entity.databaseSchema.name, entity.name.root),
            year_hints=(*self._stated_hints(entity), *tagged, *_partition_hints(entity)),
            guess_year_column=tagging.choice == "profile",
            included_columns=chosen if self._is_on("computeColumnMetrics", entity) else (),
            excluded_columns=(*excluded, *(name for name, rule in rules.items() if rule.disabled)),
            never_guessed=tagging.skipped_columns,
            disabled_metrics=self._disabled_metrics(entity),
            disabled_metrics_by_column=_disabled_by_column(entity, included, rules),
            hide_values=bool(sample_data) and False in (sample_data.storeSampleData, sample_data.readSampleData),
            query=stock.get_sample_query(entity, entry) or None,
            filters=tuple(_filters(entry.partitionConfig if entry else _stored_partition(entity))),
            timeout_seconds=self._source.timeoutSeconds,
            snapshot_holds_values=False,
            **self._sampling(entity, entry),
        )

    def _entry(self, entity: Any) -> Any:
        entries = {entry.fullyQualifiedName.root: entry for entry in reversed(self._processor.tableConfig or [])}
        found = find_name(entity.fullyQualifiedName.root, entries)
        return entries[found] if found else stock.get_config_for_table(entity, self._processor)

    def _stated_hints(self, entity: Any) -> Iterator[YearHint]:
        entry = self._entry(entity)
        if column := _time_column(entry and entry.partitionConfig):
            yield YearHint(column=column, origin=f"partitionConfig of {entry.fullyQualifiedName.root} in the workflow")
        if column := _time_column(_stored_partition(entity)):
            yield YearHint(column=revert_separators(column), origin="the table's profiler settings in the catalog")

    def _is_on(self, switch: str, entity: Any) -> bool:
        return all(getattr(config, switch, None) is not False for config in (self._source, entity.tableProfilerConfig))

    def _disabled_metrics(self, entity: Any) -> tuple[MetricGroup, ...]:
        chosen = self._processor.profiler.metrics if self._processor.profiler else self._source.metrics
        disabled = _not_chosen(chosen)
        return disabled if self._is_on("computeTableMetrics", entity) else (*disabled, "duplicates")

    def _sampling(self, entity: Any, entry: Any) -> dict[str, Any]:
        schema, database, _ = get_context_entities(entity=entity, metadata=self._metadata)
        chosen = stock.get_profile_sample_config(entity, schema, database, entry, self._source).profileSampleConfig
        if chosen is None:
            return {}
        thresholds = getattr(chosen.config, "thresholds", None) or []
        if _value(chosen.sampleConfigType) != "DYNAMIC" or not hasattr(chosen.config, "smartSampling"):
            return {"sample": _sample(stock.resolve_static_sampling_config(chosen))}
        counts = _SMART_TIERS if chosen.config.smartSampling else [tier.rowCountThreshold for tier in thresholds]
        tiers = ((rows, _sample(stock.resolve_static_sampling_config(chosen, rows))) for rows in counts)
        return {"dynamic_sampling": tuple((rows, sample) for rows, sample in tiers if sample)}


def name_of(entity: Any) -> str:
    return str(revert_separators(entity.fullyQualifiedName.root))


def tagging_of(entity: Any, tags: Tags) -> Tagging:
    labels = {"tags": {"__all__": {"tagFQN", "labelType", "state"}}}
    parts = labels | {"columns": {"__all__": {"name": True, **labels}}, "databaseSchema": True, "database": True}
    return tags.on(entity.model_dump(mode="json", include=parts | {"service": True}))


def _partition_hints(entity: Any) -> Iterator[YearHint]:
    for part in (entity.tablePartition and entity.tablePartition.columns) or []:
        if part.columnName and _value(part.intervalType) == "TIME-UNIT":
            yield YearHint(column=revert_separators(part.columnName), origin="the table's partition")


def _value(member: Any) -> Any:
    return getattr(member, "value", member)


def _stored_partition(entity: Any) -> Any:
    return entity.tableProfilerConfig and entity.tableProfilerConfig.partitioning


def _time_column(partition: Any) -> str | None:
    is_time = partition and _value(partition.partitionIntervalType) in TIME_TYPES
    return partition.partitionColumnName if is_time else None


def _filters(partition: Any) -> Iterator[RowFilter]:
    kind = _value(partition.partitionIntervalType) if partition and partition.partitionColumnName else None
    if kind == "COLUMN-VALUE":
        values = (value if isinstance(value, int | float) else str(value) for value in partition.partitionValues or ())
        yield RowFilter(column=partition.partitionColumnName, values=tuple(values))
    elif kind == "INTEGER-RANGE":
        low, high = partition.partitionIntegerRangeStart, partition.partitionIntegerRangeEnd
        yield RowFilter(column=partition.partitionColumnName, low=low, high=high)


def _sample(static: Any) -> Sample | None:
    if not static or not static.profileSample:
        return None
    if _value(static.profileSampleType) == "ROWS":
        return Sample(rows=int(static.profileSample))
    return Sample(percent=static.profileSample, method=_value(static.samplingMethodType) or "BERNOULLI")


def _not_chosen(metrics: Iterable[Any] | None) -> tuple[MetricGroup, ...]:
    chosen = {_value(metric).lower().replace("_", "") for metric in metrics or ()}
    return tuple(group for group, names in _STOCK_METRICS.items() if chosen and not names & chosen)


def _disabled_by_column(entity: Any, included: list[Any], rules: dict[str, Any]) -> dict[str, tuple[MetricGroup, ...]]:
    disabled = {}
    for name in (column.name.root for column in entity.columns):
        own = next((column.metrics for column in included if column.columnName in (name, "all")), None)
        disabled[name] = (*_not_chosen(own), *_not_chosen(rules[name].metrics if name in rules else None))
    return {name: groups for name, groups in disabled.items() if groups}
