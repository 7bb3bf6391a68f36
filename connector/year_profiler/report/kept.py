"""A run's results until its end: whole in a temporary file, and in memory only as much as its summary needs."""

from collections.abc import Iterable, Iterator

from year_profiler.errors import InputError
from year_profiler.explain.causes import Links
from year_profiler.records.profile import ColumnProfile, Metrics
from year_profiler.records.results import RunResult, TableResult
from year_profiler.scratch import SET_TMPDIR
from year_profiler.spool import Spool

_MEASURED = Metrics(values_count=0, null_count=0)
"""In place of a column's metrics, since a column with none counts as skipped."""


class KeptResults:
    def __init__(self) -> None:
        self.summaries: list[TableResult] = []
        """The tables without their columns' metrics and their recommended tests."""
        self._spool: Spool[TableResult] | None = None
        self._failure: InputError | None = None

    def add(self, table: TableResult) -> None:
        """A full disk costs the files that are written from `whole`, and not the run."""
        self.summaries.append(table.replace(columns=tuple(map(_summary_of, table.columns)), recommended_tests=()))
        try:
            if not self._failure:
                self._spool = self._spool or Spool(TableResult)
                self._spool.add(table)
        except OSError as error:
            self._failure = InputError(f"Can't keep the results until they are written: {error.strerror}. {SET_TMPDIR}")

    def run(self, links: Links, errors: Iterable[str], warnings: Iterable[str] = ()) -> RunResult:
        """The run, with the summaries for its tables."""
        return RunResult(
            tables=tuple(map(links.marked, self.summaries)),
            causes=links.causes,
            errors=tuple(errors),
            warnings=tuple(warnings),
        )

    def whole(self, links: Links) -> Iterator[TableResult]:
        """One at a time. Raises InputError if any was lost."""
        if self._failure:
            raise self._failure
        yield from map(links.marked, self._spool or ())

    def close(self) -> None:
        if self._spool:
            self._spool.close()


def _summary_of(column: ColumnProfile) -> ColumnProfile:
    # A copy would bring the set of all its fields' names, which takes as much memory as the rest.
    return ColumnProfile.model_construct(
        set(),
        name=column.name,
        data_type=column.data_type,
        kind=column.kind,
        parent=column.parent,
        all_years=column.all_years and _MEASURED,
        verdict=column.verdict,
        usable_years=column.usable_years,
    )
