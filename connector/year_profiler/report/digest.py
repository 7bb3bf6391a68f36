"""A run's news as one message in plain text: by cause, the worst first, with each table's owner and link."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from year_profiler.judge import wording
from year_profiler.records.findings import SEVERITIES, Cause, Finding
from year_profiler.records.notices import News, Notice
from year_profiler.records.results import RunResult, TableResult
from year_profiler.report import summary

_MOST_ENTRIES, _MOST_MEMBERS = 20, 5
_LABELS: dict[News, str] = {"new": "New", "worse": "Worse", "mended": "Mended", "passed": "Came and went"}
_ACTIVE = re.compile(r"<(?=[@!#]|\w+:)|@(?=everyone|here|channel)|\](?=\()")
"""What a chat would take for a mention or a link, even in plain text."""


@dataclass(frozen=True)
class TableNews:
    name: str
    findings: tuple[Finding, ...]
    """The open ones. There are none where this run couldn't judge the table."""
    notices: dict[str, Notice]
    owners: Sequence[str] = ()
    link: str | None = None


class Digest(NamedTuple):
    title: str
    body: str
    has_alarms: bool


class _Item(NamedTuple):
    table: TableNews
    news: News
    severity: str
    sentence: str


def digest_for(place: int, tables: Sequence[TableNews], causes: Sequence[Cause], most_characters: int) -> Digest | None:
    """What is owed to one receiver, or None. Whole entries are left out to fit, and the first always stays."""
    entries = [*_standing(place, tables, causes), *_without_sentence(place, tables)]
    counts = Counter(item.news for _, items in entries for item in items)
    if not counts:
        return None
    texts = [_text(*entry) for entry in entries[:_MOST_ENTRIES]]
    for shown in range(len(texts), 0, -1):
        rest = sum(len(items) for _, items in entries[shown:])
        body = "\n\n".join([*texts[:shown], *([f"Not shown: {summary.counted(rest, 'more finding')}."] * bool(rest))])
        if len(body) <= most_characters:
            break
    told = ", ".join(f"{counts[news]:,} {label.lower()}" for news, label in _LABELS.items() if counts[news])
    return Digest(f"year-profiler: {told}", body, bool(counts["new"] or counts["worse"]))


def _standing(place: int, tables: Sequence[TableNews], causes: Sequence[Cause]) -> Iterator[tuple[str, list[_Item]]]:
    by_name = {table.name: table for table in tables}
    owed = (TableResult(name=table.name, findings=tuple(_owed(place, table))) for table in tables)
    for entry in summary.entries(RunResult(tables=tuple(owed), causes=tuple(causes))):
        members = ((by_name[table.name], finding) for table, finding in entry.members)
        items = [_Item(table, table.notices[f.id].owed[place], f.severity, summary.sentence(f)) for table, f in members]
        yield f"One cause: {entry.cause.message}" if entry.cause else "", items


def _owed(place: int, table: TableNews) -> Iterator[Finding]:
    owed = {key for key, notice in table.notices.items() if place in notice.owed and not notice.is_over}
    return (finding for finding in table.findings if finding.id in owed)


def _without_sentence(place: int, tables: Sequence[TableNews]) -> list[tuple[str, list[_Item]]]:
    """Those that are over, and those that an earlier run couldn't deliver and this one hasn't seen."""
    groups = defaultdict(list)
    for table in tables:
        seen = {finding.id for finding in _owed(place, table)}
        for key, notice in table.notices.items():
            if place in notice.owed and key not in seen:
                is_gone = notice.owed[place] in ("mended", "passed")
                fate = "is gone" if is_gone else "was found by an earlier run"
                item = _Item(table, notice.owed[place], notice.harm.severity, f"{notice.subject} {fate}.")
                rank = (is_gone, -SEVERITIES.index(notice.harm.severity))
                groups[is_gone, notice.cause or (table.name, key)].append((rank, item))
    ranked = sorted(groups.values(), key=lambda group: min(rank for rank, _ in group))
    return [("One cause:" * (len(group) > 1), [item for _, item in group]) for group in ranked]


def _text(heading: str, items: Sequence[_Item]) -> str:
    lines = [_inert(heading)]
    for table, news, severity, sentence in items[:_MOST_MEMBERS]:
        owners = f" (owner: {wording.listed(table.owners)})" if table.owners else " (no owner)"
        lines += [_inert(f"{_LABELS[news]}, {severity}: {table.name}{owners}"), _inert(sentence), table.link or ""]
    if rest := items[_MOST_MEMBERS:]:
        lines.append(f"Not shown: {summary.counted(len(rest), 'more finding')} of this cause.")
    return "\n".join(filter(None, lines))


def _inert(text: str) -> str:
    line = "".join(each if each.isprintable() else " " for each in text)
    return _ACTIVE.sub("\\g<0>\N{ZERO WIDTH SPACE}", line)
