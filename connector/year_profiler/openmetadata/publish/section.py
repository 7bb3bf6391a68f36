"""What the section of a table's description tells its owner, in plain text and with the findings first.

An operator's troubles, such as a refused model or a database's error text, are for the run's status and never go here.
It is read long after it was accepted, so each finding is told as of its day. No sentence is ever cut.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date
from functools import partial
from itertools import product
from typing import NamedTuple

from year_profiler.judge import wording
from year_profiler.judge.tense import as_it_was
from year_profiler.openmetadata.publish.blocks import Block, Bullets, Line
from year_profiler.openmetadata.publish.marked_text import Section, with_section
from year_profiler.openmetadata.publish.section_grid import full_grid
from year_profiler.openmetadata.publish.section_trends import finding_line, rows_line
from year_profiler.periods import Period
from year_profiler.records.base import digest
from year_profiler.records.findings import Finding
from year_profiler.records.profile import Skip
from year_profiler.records.results import TableResult
from year_profiler.report import summary

_MOST_CHARACTERS = 1000
"""With its markup, for up to two findings."""
_MORE_FOR_A_FINDING = 350
_MOST_FINDINGS, _MOST_IN_FULL = 5, 12
_PLAIN_REASONS = {
    "query_failed": "the warehouse couldn't read it",
    "too_large": "it is over the size limit",
    "too_many_columns": "it has too many columns",
    "year_column_is_text": "the text in its year column isn't in a known form",
    "year_column_type": "its year column holds no dates",
    "no_rows": "it has no rows",
}


class _Room(NamedTuple):
    runs: int
    """Of years, in each line of numbers."""
    names: int


_ROOMS = (_Room(10, 4), _Room(6, 3), _Room(4, 2), _Room(3, 2), _Room(3, 1), _Room(3, 0))
"""From the roomiest to the tightest, in small steps, so that no more is left out than must be."""


def section_of(result: TableResult, today: date, *, hides_values: bool = False, is_full: bool = False) -> Section:
    # A small change between two runs is gone by the next, and would have the section filed twice for nothing.
    findings = [each for each in result.findings if each.severity != "info" or each.kind != "history_changed"]
    result = result.replace(findings=tuple(findings))
    lapsing = sorted(each.id for each in findings if each.lapses)
    news = _digest(result, Period.of(result).key_of(today), hides_values, is_full)
    marked = partial(Section, digest=news, lapsing=digest(*lapsing) if lapsing else "")
    if result.status == "skipped":
        return marked([Line(f"{_plain_reason(result.skips[0])}.", f"Not profiled, as of {wording.day(today)}:")])
    if is_full:
        told = [*_findings(findings, _MOST_IN_FULL, today), *_skipped(result, _ROOMS[0])]
        return marked([Line(_lead(result, today)), *told, *full_grid(result)])
    limit = _MOST_CHARACTERS + _MORE_FOR_A_FINDING * max(0, min(len(findings), _MOST_FINDINGS) - 2)
    # The most urgent finding stays, whatever its length.
    for count, room in product(range(max(1, min(len(findings), _MOST_FINDINGS)), 0, -1), _ROOMS):
        if len(with_section("", section := marked(_brief(result, today, count, room)))) <= limit:
            break
    return section


def _brief(result: TableResult, today: date, count: int, room: _Room) -> list[Block]:
    trends = [rows_line(result, room.runs)] if result.years else []
    trends += filter(None, (finding_line(each, result, room.runs) for each in result.findings[:count]))
    # Bold type would take a tenth of the room.
    plain = (Line(f"{line.lead} {line.text}") for line in dict.fromkeys(trends))
    findings = _findings(result.findings, count, today)
    return [*findings, Line(_lead(result, today)), *_usable_years(result, room), *plain, *_skipped(result, room)]


def _digest(result: TableResult, this_year: int, hides_values: bool, is_full: bool) -> str:
    """Stands for the news, and for no count. A count that moves by enough to matter is a finding."""
    standing = (each for each in result.findings if not each.lapses)
    return digest(
        result.year_column,
        result.fiscal_year_start,
        sorted((f.id, f.severity, f.segment and " ".join(p.column for p in f.segment.parts)) for f in standing),
        result.skips[0].reason if result.status == "skipped" else sorted(_unmeasured(result).items()),
        [column.name for column in result.columns if column.sensitive],
        [rows.year for rows in result.years if rows.year < this_year],
        (result.dormant, hides_values, is_full),
    )


def _lead(result: TableResult, today: date) -> str:
    label = Period.of(result).label
    years = f" from {label(result.years[0].year)} to {label(result.years[-1].year)}" if result.years else ""
    by = f" by {result.year_column}" if result.year_column else ""
    sentences = [f"On {wording.day(today)} it had {result.row_count:,} rows{years}{by}."]
    if not result.year_column:
        sentences.append("It has no date, so each run is compared with the runs before it.")
    if result.sample_percent is not None:
        sentences.append(f"Counts are estimates from a {result.sample_percent:.3g}% sample.")
    if result.dormant and result.last_day:
        sentences.append(f"It was dormant, with no rows after {wording.day(result.last_day)}.")
    if result.from_year:
        sentences.append(f"Years before {label(result.from_year)} weren't read.")
    if result.from_day:
        sentences.append(f"The columns were read only in the rows since {wording.day(result.from_day)}.")
    if result.undated_rows:
        sentences.append(f"{result.undated_rows:,} rows had no date.")
    return " ".join(sentences)


def _findings(findings: Sequence[Finding], most: int, today: date) -> list[Block]:
    day = wording.day(today)
    lines = [Line(_sentences(each), f"{each.severity.title()}, as of {day}:") for each in findings[:most]]
    more = (
        [Line(f"{summary.counted(len(findings) - most, 'more finding')}: see Data Quality.")] if findings[most:] else []
    )
    return [Bullets([*lines, *more])] if lines else [Line("none.", f"Findings, as of {day}:")]


def _sentences(finding: Finding) -> str:
    change = finding.schema_change
    advice = (change.risk_reason, change.possible_impact, change.next_action) if change else ()
    told = as_it_was(summary.sentence(finding), finding)
    return " ".join([told, *(each for each in advice if each not in finding.message)])


def _usable_years(result: TableResult, room: _Room) -> list[Line]:
    """What holds for most columns, and then the exceptions, with the flagged ones first."""
    columns = sorted(
        (c for c in result.columns if c.all_years and c.usable_years), key=lambda c: c.verdict != "flagged"
    )
    if not columns or not result.year_column:
        return []
    texts = {
        c.name: (c.usable_years or "")
        .partition("; not judged for")[0]
        .replace(";", ",")
        .replace("found since", "found after that")
        for c in columns
    }
    unflagged = [texts[c.name] for c in columns if c.verdict != "flagged"]
    usual = Counter(unflagged or texts.values()).most_common(1)[0][0]
    odd = [name for name, text in texts.items() if text != usual]
    alike = defaultdict(list)
    for name in odd[: room.names]:
        alike[texts[name]].append(name)
    parts = [f"for {wording.listed(names, len(names))}, {text}" for text, names in alike.items()]
    if unnamed := odd[room.names :]:
        parts.append(f"gaps in {summary.counted(len(unnamed), 'more column' if alike else 'column')}")
    parts.append(f"for {'other' if odd else 'all'} columns, {usual}")
    partly = sum(bool(column.not_judged) for column in columns)
    doubt = f" Some rules couldn't judge {summary.counted(partly, 'column')}." if partly else ""
    return [Line(f"{'; '.join(parts)}.{doubt}", "Usable years:")]


def _unmeasured(result: TableResult) -> dict[str, str]:
    """The plain reason for each column that has no metrics."""
    measured = {column.name for column in result.columns if column.all_years}
    return {skip.column: _plain_reason(skip) for skip in result.skips if skip.column and skip.column not in measured}


def _skipped(result: TableResult, room: _Room) -> list[Line]:
    names = defaultdict(list)
    for name, reason in _unmeasured(result).items():
        names[reason].append(name)
    parts = [f"{wording.listed(columns, max(1, room.names))} ({reason})" for reason, columns in names.items()]
    return [Line(f"{'; '.join(parts)}.", "Skipped:")] if parts else []


def _plain_reason(skip: Skip) -> str:
    return _PLAIN_REASONS.get(skip.reason, "the run's status says why")
