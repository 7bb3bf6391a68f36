"""Each column's verdict and usable years, such as "empty before 2016; no fault found since, except 2019".

A year is left out if it is nearly empty, wasn't judged, or lies inside an alarm, even an accepted one. Up to three
faults of a month or less are named by their days instead, and their years stay usable.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from datetime import date

from year_profiler.judge import wording
from year_profiler.judge.context import ColumnContext, TableContext
from year_profiler.judge.lifespan import fill_rate, lifespan, thin_years
from year_profiler.records.evidence import Evidence
from year_profiler.records.findings import BETWEEN_RUNS, Finding
from year_profiler.records.profile import ColumnProfile, NotJudged, Skip, TableProfile, Verdict
from year_profiler.series.precedent import resolution

_LEAST_YEARS = 3
_MOST_EXCEPTIONS = 5
_FEW_DAYS, _MOST_BRIEF = 31, 3
"""A few short faults are named by their days, and don't condemn their years."""
_SAMPLE_SKIP = Skip(
    reason="not_judged",
    detail="Duplicate rows, repeated keys and changes between runs were not judged: a sample can't show them.",
)


def with_verdicts(
    table: TableContext,
    findings: Sequence[Finding],
    not_judged: Mapping[str | None, tuple[NotJudged, ...]],
    looks: bool,
) -> TableProfile:
    """Fold the rules' answers into a verdict for each column. An accepted finding flags none, but its years count."""
    profile = table.profile
    columns = tuple(_judged(column, findings, not_judged[column.name]) for column in table.columns)
    if looks:
        columns = tuple(each.replace(resolution=r) for each, r in zip(columns, _resolutions(table), strict=True))
    skips = [_SAMPLE_SKIP] if profile.sample_percent and _SAMPLE_SKIP not in profile.skips else []
    return profile.replace(columns=columns, skips=(*profile.skips, *skips), not_judged=not_judged[None])


def _resolutions(table: TableContext) -> Iterator[float | None]:
    """Of each column. Those that are never null have one series, which is worked through once."""
    known: dict[Hashable, float | None] = {None: None}
    for column in table.columns:
        nulls = column.timeline.share(Evidence("null")) if table.has_days and column.profile.all_years else None
        least = column.least(nulls, "missing_share") if nulls else 0
        key = nulls and (nulls.sums.tobytes(), nulls.weighing, least, column.strictness)
        if nulls and key not in known:
            known[key] = resolution(nulls, least, column.strictness)
        yield known[key]


def _judged(column: ColumnContext, findings: Sequence[Finding], gaps: tuple[NotJudged, ...]) -> ColumnProfile:
    total = column.profile.all_years
    if total is None:
        return column.profile.replace(verdict="not_judged", usable_years="not measured")
    since = column.table.profile.from_day
    unread = [f"not read before {wording.day(since)}"] if since else []
    if column.table.has_no_past:
        return _judged_by_run(column, findings, gaps)
    if total.rows and not total.values_count:
        emptiness = ["empty in the rows that were read", *unread] if since else ["empty in every year"]
        return column.profile.replace(verdict="empty", usable_years="; ".join(emptiness))
    own = [finding for finding in findings if column.name in finding.columns]
    is_short = len(column.years) < (1 if column.table.profile.last_day else _LEAST_YEARS)
    verdict: Verdict = "not_judged" if gaps or unread else "passed"
    if any(finding.status != "accepted" for finding in own):
        verdict = "flagged"
    elif is_short or (gaps and all(gap.reason == "too_few_years" for gap in gaps)):
        verdict = "too_few_years"
    loads = [finding for finding in findings if not finding.columns and finding.severity != "info"]
    parts = ["too few years to judge"] if is_short else _usable_years(column, [*own, *loads])
    parts += [f"not judged for {wording.listed([gap.kind for gap in gaps])}"] if gaps and not is_short else []
    return column.profile.replace(verdict=verdict, usable_years="; ".join(parts + unread), not_judged=gaps)


def _judged_by_run(column: ColumnContext, findings: Sequence[Finding], gaps: tuple[NotJudged, ...]) -> ColumnProfile:
    total, runs = column.profile.all_years, [run for run in column.table.runs if column.name in run.metrics]
    own = [each for each in findings if column.name in each.columns and each.status != "accepted"]
    verdict: Verdict = "flagged" if own else "too_few_years" if len(runs) < 2 else "not_judged" if gaps else "passed"
    verdict = "empty" if total and total.rows and not total.values_count and not own else verdict
    told = (
        "judged from the second run on"
        if len(runs) < 2
        else f"judged against the runs since {wording.day(runs[0].day)}"
    )
    return column.profile.replace(verdict=verdict, usable_years=told, not_judged=gaps)


def _usable_years(column: ColumnContext, findings: Sequence[Finding]) -> list[str]:
    life = lifespan(column)
    first, last = life.alive[0].year, life.alive[-1].year
    # Years that are mostly without values are of no use, though nothing needs repair.
    is_empty = {f.id for f in findings if f.kind in ("blank_spike", "placeholder") and (f.seen or 0) >= 0.5}
    alarms = [f for f in findings if (f.severity != "info" or f.id in is_empty) and f.kind not in BETWEEN_RUNS]
    brief = [f for f in alarms if f.first_day and f.last_day and (f.last_day - f.first_day).days < _FEW_DAYS]
    brief = sorted(brief, key=lambda each: each.first_day or date.min) if len(brief) <= _MOST_BRIEF else []
    faulty = {year for each in alarms if each not in brief for year in each.years} | thin_years(column, life.alive)
    sound = [year.year for year in column.filled_years if first <= year.year <= last and year.year not in faulty]
    odd = sorted(set(range(sound[0], sound[-1])).difference(sound)) if sound else []
    is_all_since = life.unborn and not life.retired and sound[:1] + sound[-1:] == [first, last]
    parts = [f"empty before {column.label(first)}"] if life.unborn and not fill_rate(life.unborn) else []
    parts += [f"all but empty before {column.label(first)}"] if life.unborn and not parts else []
    if not sound or len(wording.spans(odd)) > _MOST_EXCEPTIONS:
        parts.append(f"no fault found in {column.listed(sound)}" if sound else "no year without fault or gap")
    else:
        extent = "since" if is_all_since else column.when(sound[0], sound[-1])
        parts.append(f"no fault found {extent}" + (f", except {column.listed(odd)}" if odd else ""))
    days = [wording.days(each.first_day, each.last_day) for each in brief if each.first_day and each.year in sound]
    parts[-1] += f"{', and' if odd else ','} except {wording.listed(list(dict.fromkeys(days)))}" if days else ""
    steps = {f.year for f in alarms if f.year and f.lasting and f.columns and f.metric != "nullProportion"}
    parts += [f"changed from {column.label(min(steps))}"] if steps else []
    return parts + ([f"empty from {column.label(life.retired[0].year)}"] if life.retired else [])
