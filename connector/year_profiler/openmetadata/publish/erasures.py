"""Finding, in a table's versions, what people wrote and our suggestions then erased.

Accepting a suggestion replaces the whole description, with no look at what was written since it was filed.
"""

import html
import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from year_profiler.openmetadata.api import Json
from year_profiler.openmetadata.publish import marked_text
from year_profiler.openmetadata.publish.inbox import Suggestion

_SLACK_MS = 60_000
"""A description is read a moment before a suggestion is filed, and changed a moment before it counts as accepted."""
_BREAK = re.compile(r"<(/?)(?:p|h[1-6]|ul|ol|table|div|pre|blockquote)\b[^<>]*>|```.*?```|\n[ \t]*\n", re.I | re.S)


class Wording(NamedTuple):
    text: str
    at: int
    """When the version that holds it was last changed."""


class _Erasure(NamedTuple):
    by: Suggestion
    before: str
    lost: list[str]
    is_first: bool
    """Whether no earlier suggestion of ours was accepted there."""

    def is_undone_whole(self, present: str) -> bool:
        """Whether the earlier text can simply come back: nobody has written since, and no offer would be undone."""
        reference = marked_text.reference_in(self.by.text)
        is_summary = reference is not None and reference != marked_text.reference_in(self.before)
        is_untouched = is_same(marked_text.without_section(present), marked_text.without_section(self.by.text))
        return is_untouched and (is_summary or self.is_first)


def wordings(versions: Sequence[str], column: str | None) -> list[Wording]:
    """What the description of a column, or with None of the table, has been. The oldest comes first."""
    found = []
    field = "description" if column is None else f"columns.{column}.description"
    for version in sorted(map(json.loads, versions), key=lambda version: version["version"]):
        # One user's changes within ten minutes share a version, which tells only what the last of them replaced.
        changes = (version.get("incrementalChangeDescription") or {}).get("fieldsUpdated") or []
        replaced = [change.get("oldValue") for change in changes if change["name"].replace('"', "") == field]
        texts = (*replaced, description_in(version, column))
        found += [Wording(text or "", version.get("updatedAt", 0)) for text in texts]
    return found


def description_in(table: Json, column: str | None) -> str | None:
    """None if the table has no such column."""
    fields = [table] if column is None else [one for one in table.get("columns", ()) if one["name"] == column]
    return fields[0].get("description") or "" if fields else None


def restored(present: str, history: Sequence[Wording], reviewed: Sequence[Suggestion]) -> str | None:
    """The present description with what was erased from it, or None if nothing is missing.

    `reviewed` has our suggestions on it that people have accepted or rejected.
    """
    erasures = list(_erasures(history, sorted(reviewed, key=lambda one: one.filed_at)))
    if not erasures:
        return None
    if len(erasures) == 1 and erasures[0].is_undone_whole(present):
        return marked_text.with_section_of(erasures[0].before, present)
    return "\n\n".join(filter(None, (present, *dict.fromkeys(part for each in erasures for part in each.lost))))


def is_same(text: str, other: str) -> bool:
    return _words(text) == _words(other)


def _erasures(history: Sequence[Wording], reviewed: Sequence[Suggestion]) -> Iterator[_Erasure]:
    for place, suggestion in enumerate(reviewed):
        step = _step_of(suggestion, history) if suggestion.state == "accepted" else None
        if step is None or history[step - 1].at < suggestion.filed_at - _SLACK_MS:
            continue
        before = history[step - 1].text
        # What an earlier suggestion brought was there when this one was filed.
        accepted = [one for one in reviewed[: place + 1] if one.state == "accepted"]
        known = [part for one in accepted for part in _parts(one.text)]
        # A part that has been back, or was offered back, has had its answer, even if it is missing now.
        later = [*(each.text for each in history[step:]), *(one.text for one in reviewed[place + 1 :])]
        added = filter(None, (_beyond(part, known) for part in _parts(before)))
        if lost := [part for part in added if not any(_has_again(text, part, suggestion.text) for text in later)]:
            yield _Erasure(suggestion, before, lost, is_first=len(accepted) == 1)


def _step_of(accepted: Suggestion, history: Sequence[Wording]) -> int | None:
    """The place of the wording that accepting gave. If it was edited at once, only a section's reference shows it."""
    steps = [step for step in range(1, len(history)) if history[step].at >= accepted.reviewed_at - _SLACK_MS]
    reference = marked_text.reference_in(accepted.text)
    is_whole = [is_same(each.text, accepted.text) for each in history]
    has_section = [reference is not None and marked_text.reference_in(each.text) == reference for each in history]
    for fits in (is_whole, has_section):
        if found := [step for step in steps if fits[step] and not fits[step - 1]]:
            return min(found, key=lambda step: abs(history[step].at - accepted.reviewed_at))
    return None


def _parts(description: str) -> list[str]:
    """People's paragraphs, lists and tables, in Markdown or in HTML."""
    text, cuts, depth = marked_text.without_section(description), [0], 0
    for match in _BREAK.finditer(text):
        if match[1] is not None:
            depth = max(0, depth + (-1 if match[1] else 1))
        if depth == 0:
            cuts.append(match.end())
    parts = (text[start:end].strip() for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True))
    return [part for part in parts if _words(part)]


def _beyond(part: str, known: Sequence[str]) -> str:
    """Without the sentences that were there before somebody added to the paragraph."""
    if any(is_same(part, each) for each in known):
        return ""
    for sentences in (re.sub("^<p>|</p>$", "", each) for each in known):
        if sentences.endswith((".", "!", "?")):
            part = part.replace(f"{sentences} ", "").replace(f" {sentences}", "")
    return part


def _has_again(description: str, part: str, accepted: str) -> bool:
    """A word such as "Deprecated" isn't back because the accepted text says "Not deprecated"."""
    own, accepted = (f" {_words(marked_text.without_section(text))} " for text in (description, accepted))
    words = f" {_words(part)} "
    return own.count(words) > accepted.count(words)


def _words(text: str) -> str:
    """What stays of a text when the server's sanitiser or the UI's editor writes it anew."""
    bare = re.sub(r"</?[a-z][^<>]*>", lambda tag: f" {' '.join(re.findall('(?:href|src)=([^ >]+)', tag[0]))} ", text)
    return " ".join(re.findall(r"[^\W_]+|[<=%]|-(?=\d)", html.unescape(bare)))
