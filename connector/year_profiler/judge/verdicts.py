"""Each column's verdict and usable years, such as "empty before 2016; sound since, except 2019"."""

from collections.abc import Sequence

from year_profiler.judge import wording
from year_profiler.judge.causes import column_view
from year_profiler.judge.lifespan import lifespan
from year_profiler.judge.views import ColumnView, TableView
from year_profiler.records.findings import Finding
from year_profiler.records.profile import ColumnProfile, Skip, TableProfile
from year_profiler.settings import Settings

LEAST_YEARS = 3
_NOT_ABOUT_YEARS = ("starts_filled", "stops_filled", "history_changed", "schema_change")
_SAMPLE_SKIP = Skip(
    reason="not_judged",
    detail="Duplicate rows, repeated keys and changes between runs were not judged: a sample can't show them.",
)


def with_verdicts(table: TableView, findings: Sequence[Finding], settings: Settings) -> TableProfile:
    profile = table.profile
    columns = tuple(_judged(column_view(table, column, settings), findings) for column in profile.columns)
    not_judged = [_SAMPLE_SKIP] if profile.sample_percent and _SAMPLE_SKIP not in profile.skips else []
    return profile.replace(columns=columns, skips=(*profile.skips, *not_judged))


def _judged(view: ColumnView, findings: Sequence[Finding]) -> ColumnProfile:
    column = view.column
    own = [finding for finding in findings if column.name in finding.columns]
    if column.all_years is None:
        return column.replace(verdict="not_judged", usable_years="not measured")
    if column.all_years.rows and not column.all_years.values_count:
        return column.replace(verdict="empty", usable_years="empty in every year")
    if len(view.years) < LEAST_YEARS:
        return column.replace(verdict="flagged" if own else "too_few_years", usable_years="too few years to judge")
    loads = [finding for finding in findings if not finding.columns]
    return column.replace(verdict="flagged" if own else "passed", usable_years=_usable_years(view, own, loads))


def _usable_years(view: ColumnView, own: Sequence[Finding], loads: Sequence[Finding]) -> str:
    life = lifespan(view)
    first, last = life.alive[0].year, life.alive[-1].year
    dated = [(f, f.year) for f in (*own, *loads) if f.year is not None and f.kind not in _NOT_ABOUT_YEARS]
    is_step = [finding.lasting or finding.severity == "info" for finding, _ in dated]
    steps = [year for (finding, year), step in zip(dated, is_step, strict=True) if step and finding.columns]
    odd = [
        year
        for (finding, start), step in zip(dated, is_step, strict=True)
        for year in range(max(start, first), min(finding.through_year or start, last) + 1)
        if not step
    ]
    stop = next((finding.year for finding in own if finding.kind == "stops_filled" and finding.year), None)
    sparse_until = [f.year for f in own if f.kind == "starts_filled" and f.year and f.year > first]
    if life.retired:
        last = min(last, (stop or last + 1) - 1)
        odd = [year for year in odd if year <= last]
    parts = [f"empty before {first}"] if life.unborn else []
    parts += [f"often null before {max(sparse_until)}"] if sparse_until else []
    extent = "since" if parts and not life.retired else wording.when(max([first, *sparse_until]), last)
    parts.append(f"sound {extent}" + (f", except {wording.years(odd)}" if odd else ""))
    parts += [f"not comparable across {wording.listed([str(year) for year in sorted(set(steps))])}"] if steps else []
    parts += [f"empty from {life.retired[0].year}"] if life.retired else []
    return "; ".join(parts)
