"""The plan for one table."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta

import sqlglot
from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.dialect import Dialect
from year_profiler.engines.engine import Engine
from year_profiler.engines.sql import Node
from year_profiler.engines.warehouse import Warehouse
from year_profiler.errors import SettingsError, SkippedError
from year_profiler.metrics import METRICS
from year_profiler.names import find_name, is_pattern, matches, may_be_field, require_name
from year_profiler.plan.guess import candidates
from year_profiler.plan.sensitive import Inherited, KnownColumns, SensitiveNames, guessed_sensitive, tagged_sensitive
from year_profiler.plan.size import SizeGuard, extent_of
from year_profiler.plan.year_column import YearColumn, guessed_year_columns, named_year_column, no_year_column
from year_profiler.records.base import digest
from year_profiler.records.job import Job, RowFilter, Sample, YearHint
from year_profiler.records.profile import Guess, MetricGroup
from year_profiler.records.source import Column, TableInfo
from year_profiler.settings import Settings, TableSettings

MAX_COLUMNS = 10_000
OF_VALUES: frozenset[MetricGroup] = frozenset({"range", "median", "topValues"})
Ancestry = Callable[[TableInfo, exp.Query | None, Sequence[Column]], dict[str, Inherited]]
"""Gives those of a table's columns, or of a query's on it, that are made from sensitive ones."""


@dataclass(frozen=True)
class Target:
    """A column, a nested field or a check, to be measured."""

    column: Column
    metrics: frozenset[MetricGroup]
    sensitive: bool = False
    guess: Guess | None = None
    outcome: Node | None = field(default=None, compare=False)
    """For a check: 0 in a row where it holds, else the size of the break, or NULL where it doesn't apply."""

    @property
    def name(self) -> str:
        return self.column.name

    def hidden(self, guess: Guess | None) -> "Target":
        return Target(self.column, self.metrics - OF_VALUES, True, guess)


@dataclass(frozen=True)
class Plan:
    name: str
    table: TableInfo
    settings: TableSettings
    dialect: Dialect
    year_column: YearColumn
    other_guesses: tuple[YearColumn, ...]
    """Tried if the guessed year column turns out to be poorly filled. The last may be to take none."""
    targets: tuple[Target, ...]
    counts_duplicates: bool
    has_sensitive_columns: bool
    relation: Node
    """The table, or the user's query."""
    is_table: bool
    has_query: bool
    row_filters: tuple[Node, ...]
    """Those of the job. A scan takes `filters`."""
    today: date
    sample: Sample | None
    from_year: int | None = None
    maybe_sensitive: frozenset[str] = frozenset()
    """Sensitive only because they may be a sensitive column under a new name."""
    as_of: date | None = None
    guard: SizeGuard | None = None
    """Set for a table that is too large to read whole."""
    unsized: SizeGuard | None = None
    """Set where the size is unknown. It becomes the guard if a count finds too many rows."""
    from_day: date | None = None
    """The first of the days that fit the guard."""
    takes_checksums: bool = False
    """Whether the first scan also gives what tells a later run which months have changed."""
    row_stamp: Node | None = None
    """When each row was last written, where the engine knows."""
    fills_in: bool = False
    """Whether the months that don't fit this run are left to later ones."""
    open_days: tuple[date, date] | None = None
    """Set for a table that is being written to: the first and last day on which its new rows are expected."""
    checks: tuple[Target, ...] = ()
    """Those in a row, which ride on the first scan."""
    field_metrics: frozenset[MetricGroup] = frozenset()

    @property
    def columns(self) -> dict[str, Column]:
        """Those that are measured, and the year column."""
        dating = self.year_column
        return {target.name: target.column for target in self.targets} | (
            {dating.name: dating.column} if dating.name else {}
        )

    def hiding(self, guesses: Mapping[str, Guess]) -> "Plan":
        """The plan that the next run will make, once these columns have shown personal values."""
        targets = tuple(each.hidden(guesses[each.name]) if each.name in guesses else each for each in self.targets)
        return replace(self, targets=targets, has_sensitive_columns=self.has_sensitive_columns or bool(guesses))

    @property
    def change_token(self) -> str | None:
        """None where it says nothing of the rows that are read, or isn't to be trusted."""
        return self.table.change_token if self.settings.skip_unchanged and not self.has_query else None

    @property
    def unread_days(self) -> tuple[date, date] | None:
        return self.open_days if self.open_days and not self.as_of and self.year_column.day() else None

    @property
    def filters(self) -> tuple[Node, ...]:
        """The conditions on every row that is read."""
        if days := self.unread_days:
            before, after = days[0] - timedelta(1), days[1] + timedelta(1)
            return (*self.row_filters, sql.any_of(self.year_column.up_to(before), self.year_column.within_days(after)))
        return (*self.row_filters, *([self.year_column.up_to(self.as_of)] if self.as_of else []))

    @property
    def rows_digest(self) -> str:
        """Two runs read the same rows into the same years if this is the same. Windows in time aren't part of it.

        Snapshots store it, so the formula must never change, and a new part enters only where it isn't the default.
        """
        query = self.relation if isinstance(self.relation, exp.Query) and not self.is_table else None
        sample = self.sample.to_json() if self.sample else None
        filters = (self.dialect.render(node) for node in self.row_filters)
        dating = self.year_column
        start = [] if dating.period.is_calendar else [dating.period.start]
        return digest(dating.zone, dating.date_format or dating.text_form, query, sample, *filters, *start)

    @property
    def basis(self) -> str:
        """Months that were measured by two plans merge only if this is the same. The size guard only chooses them."""
        measures = replace(self, guard=None, unsized=None).metrics_digest
        return digest(self.name, self.dialect.engine_name, self.year_column.name, self.rows_digest, measures)

    @property
    def metrics_digest(self) -> str:
        targets = (
            (each.column.model_dump_json(by_alias=True, exclude_none=True), each.sensitive, sorted(each.metrics))
            for each in self.targets
        )
        return digest(
            [metric.name for metric in METRICS],
            self.counts_duplicates,
            self.settings.max_years,
            self.from_year,
            *targets,
            *filter(None, [self.guard or self.unsized]),
            *(rule.to_json() for rule in self.settings.expect),
        )


def plan_table(
    job: Job,
    warehouse: Warehouse,
    settings: Settings,
    today: date,
    known: KnownColumns | None = None,
    named: SensitiveNames | None = None,
    ancestry: Ancestry = lambda *_: {},
) -> Plan:
    """Decide what to read. Raises SkippedError for a table to leave alone, and SettingsError for unfit settings."""
    own = settings.for_table(job.name)
    table = warehouse.inspect(job.path)
    query = _parse_query(job.query, warehouse.dialect) if job.query else None
    queried = warehouse.inspect_query(query) if query else None
    columns = (queried or table).columns
    if len(columns) > MAX_COLUMNS:
        raise SkippedError("too_many_columns", f"It has over {MAX_COLUMNS:,} columns. Profile views of fewer.")
    names, stored = [column.name for column in columns], [column.name for column in table.columns]
    named, known = named or SensitiveNames(settings), known or KnownColumns()
    sensitive = named.among({*names, *stored}, job.name) | tagged_sensitive({*names, *stored}, job)
    _require_configured_columns(job.name, columns, settings)
    guesses = guessed_sensitive(job.name, columns, named, known, ancestry(table, query, columns))
    guesses = {name: guess for name, guess in guesses.items() if name not in sensitive}
    sensitive.update(guesses)
    renamed = known.maybe_renamed_sensitive(stored, job) - sensitive
    maybe_sensitive = {name for name in renamed if not named.is_exempt(job.name, name, by_pattern=False)}
    sensitive |= maybe_sensitive
    targets = (_target(column, _metrics(job, own), job) for column in columns if _is_chosen(column, job, own))
    shareable = [column for column in columns if column.name not in sensitive]
    dating = columns if query else (*columns, *table.pseudo_columns)
    year_column, *other_guesses = _year_columns(job, dating, shareable, settings, own, warehouse.engine)
    sized = (queried or TableInfo(path=(), columns=columns, is_view=True)) if query else table
    sample, guard, unsized = extent_of(job, sized, own, warehouse, year_column.column)
    if year_column.guessed and year_column.name and not (guard or own.max_years or own.recent_years):
        tried = ", ".join(guess.column.name for guess in (year_column, *other_guesses))
        why = f"no years could be read from {tried}. If it has dates, set yearColumn and yearFormat"
        other_guesses.append(no_year_column(why, warehouse.dialect))
    return Plan(
        name=job.name,
        table=table,
        settings=own if year_column.name else own.replace(max_years=None, recent_years=None),
        dialect=warehouse.dialect,
        year_column=year_column,
        other_guesses=tuple(other_guesses),
        targets=tuple(each.hidden(guesses.get(each.name)) if each.name in sensitive else each for each in targets),
        counts_duplicates="duplicates" in _metrics(job, own),
        has_sensitive_columns=bool(sensitive),
        maybe_sensitive=frozenset(maybe_sensitive),
        relation=query or warehouse.relation(job.path),
        is_table=query is None and (table.is_materialized or not table.is_view),
        has_query=query is not None,
        today=today,
        as_of=settings.as_of,
        row_filters=tuple(_condition(row_filter, columns) for row_filter in job.filters),
        sample=sample,
        guard=guard,
        unsized=unsized,
        from_year=year_column.period.key_of(today) - own.max_years + 1 if own.max_years and year_column.name else None,
        field_metrics=_metrics(job, own),
    )


def _year_columns(
    job: Job,
    columns: Sequence[Column],
    shareable: Sequence[Column],
    settings: Settings,
    own: TableSettings,
    engine: Engine,
) -> list[YearColumn]:
    hints = list(job.year_hints)
    for key in settings.entries_for(job.name):
        column = settings.tables[key].year_column
        # A pattern speaks for many tables, and only for those that have the column.
        if column and (not is_pattern(key) or find_name(column, (column.name for column in columns))):
            hints.insert(0, YearHint(column=column, origin=f"tables.{key}.yearColumn"))
    if named := named_year_column(columns, hints, own, engine):
        return [named]
    columns, shareable = ([c for c in each if c.name not in job.never_guessed] for each in (columns, shareable))
    if settings.may_guess_year_column(job.guess_year_column):
        if not candidates(shareable) and (hidden := candidates(columns)):
            why = (
                f"its only dates, as in {hidden[0][0].name}, are sensitive. To show their years, name one as yearColumn"
            )
            return [no_year_column(why, engine.dialect)]
        return guessed_year_columns(shareable, own, engine.dialect)
    if not candidates(columns) and not all(map(is_pattern, settings.entries_for(job.name))):
        return guessed_year_columns((), own, engine.dialect)
    raise SkippedError("no_year_column", "Nothing names its year column. Set yearColumn, or guessYearColumn: true.")


def _require_configured_columns(table: str, columns: Sequence[Column], settings: Settings) -> None:
    names = [column.name for column in columns]
    for key in (key for key in settings.entries_for(table) if not is_pattern(key)):
        entry = settings.tables[key]
        lists = {
            "includeColumns": entry.include_columns or (),
            "excludeColumns": entry.exclude_columns,
            "sensitiveColumns": entry.sensitive_columns,
        }
        for setting, wanted in lists.items():
            for name in (name for name in wanted if not is_pattern(name) and not may_be_field(name, names)):
                require_name(name, names, entry=f"tables.{key}.{setting}", noun="column")


def _is_chosen(column: Column, job: Job, own: TableSettings) -> bool:
    def among(patterns: Sequence[str]) -> bool:
        return any(matches(pattern, column.name) for pattern in patterns)

    included = all(names is None or among(names) for names in (job.included_columns, own.include_columns))
    return included and not among((*job.excluded_columns, *own.exclude_columns))


def _metrics(job: Job, own: TableSettings) -> frozenset[MetricGroup]:
    return frozenset(own.metrics).difference(job.disabled_metrics, ["topValues"] if job.hide_values else [])


def _target(column: Column, metrics: frozenset[MetricGroup], job: Job) -> Target:
    wanted = metrics.difference(job.disabled_metrics_by_column.get(column.name, ()))
    return Target(column, frozenset() if column.kind == "other" else wanted)


def _parse_query(text: str, dialect: Dialect) -> exp.Query:
    try:
        statements = [statement for statement in sqlglot.parse(text, read=dialect.name) if statement]
    except sqlglot.errors.SqlglotError:
        raise SettingsError("profileQuery can't be parsed. Put it in a view, and profile that.") from None
    query = statements[0] if len(statements) == 1 else None
    if not isinstance(query, exp.Query) or query.find(exp.Insert, exp.Update, exp.Delete, exp.Merge, exp.Into):
        raise SettingsError("profileQuery should be one SELECT that writes nothing.")
    return query


def _condition(row_filter: RowFilter, columns: Sequence[Column]) -> Node:
    names = (column.name for column in columns)
    column = sql.column(require_name(row_filter.column, names, entry="partitionConfig", noun="column"))
    if row_filter.values is not None:
        return sql.one_of(column, row_filter.values or [None])
    bounds = ((exp.GTE, row_filter.low), (exp.LTE, row_filter.high))
    return sql.all_of(sql.not_null(column), *(sql.op(column, side, end) for side, end in bounds if end is not None))
