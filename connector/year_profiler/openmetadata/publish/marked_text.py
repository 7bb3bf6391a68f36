"""Finding and replacing our section in a description that people also write.

The marks are visible words: the UI's editor saves Markdown as HTML, and drops comments.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from year_profiler.openmetadata.publish import markdown, rich_text
from year_profiler.openmetadata.publish.blocks import Block, Line
from year_profiler.records.base import digest

TITLE = "Profile by year, from year-profiler"
_END = "End of the year-profiler section. The next one replaces it. Ref"
_STANDING = 8
"""So many characters of a reference stand for the news that doesn't lapse."""
_START_PATTERN = re.compile(rf"(?:<h\d[^>]*>|(?:<p>)?#+ *)?(?:<strong>|\*\*)?{re.escape(TITLE)}")
_MARKDOWN_TITLE = re.compile(rf"# \**{re.escape(TITLE)}")
_END_PATTERN = re.compile(rf"{re.escape(_END)} ([0-9a-f]{{12}})-([0-9a-f]{{6}})\.?[*_]?(?:</em>)?(?:</p>)?")


@dataclass(frozen=True)
class Section:
    blocks: Sequence[Block]
    digest: str
    """Stands for what is worth a person's review. The blocks also hold numbers that move with every load."""
    opening: str = ""
    """A draft that goes above it, where people have written nothing. Once accepted, it counts as theirs."""
    lapsing: str = ""
    """Stands for the findings that the next run won't have. They are news when they come, and not when they go."""

    @property
    def mark(self) -> str:
        return (self.digest[:_STANDING] + self.lapsing)[: len(self.digest)] if self.lapsing else self.digest

    def is_told_in(self, text: str) -> bool:
        found = digest_in(text) or ""
        return found == self.mark if self.lapsing else found[:_STANDING] == self.digest[:_STANDING]


def with_section(description: str, section: Section) -> str:
    """The section in the place of the last one, or else after the text, in the form that suits what people wrote."""
    before, after = _around(description)
    if section.opening and not without_section(description):
        before, after = rich_text.render([Line(section.opening)]), ""
    form = rich_text if rich_text.goes_with_html(before + after) else markdown
    body = form.render(section.blocks)
    for mark in (TITLE, _END):  # A value mustn't pass for one, and an entity wouldn't outlast the editor.
        body = body.replace(mark, mark.replace("-", "\N{NON-BREAKING HYPHEN}"))
    text = form.framed(TITLE, body, f"{_END} {section.mark}-{_own_digest(description)}.")
    return _joined(before, text, after)


def with_section_of(description: str, other: str) -> str:
    """With the section of `other` in the place of its own."""
    span, (before, after) = _span(other), _around(description)
    return _joined(before, other[span], after) if span else without_section(description)


def without_section(description: str) -> str:
    return "".join(_around(description)).strip()


def digest_in(description: str) -> str | None:
    match = _END_PATTERN.search(description)
    return match[1] if match else None


def shows(description: str, section: Section) -> bool:
    """Whether it holds this section in a form that the UI renders. Markdown beside finished HTML shows raw."""
    is_raw = bool(_MARKDOWN_TITLE.search(description)) and rich_text.is_finished_html(without_section(description))
    lacks_opening = bool(section.opening) and not without_section(description)
    return section.is_told_in(description) and not is_raw and not lacks_opening


def is_offer_of(suggested: str, section: Section, description: str) -> bool:
    """Whether `suggested` was made from this section and from what people have written as of now."""
    return rests_on(suggested, description) and shows(suggested, section)


def rests_on(suggested: str, description: str) -> bool:
    """Whether `suggested` was made from what people have written as of now."""
    match = _END_PATTERN.search(suggested)
    return match is not None and match[2] == _own_digest(description)


def has_opening(suggested: str) -> bool:
    return rests_on(suggested, "") and bool(without_section(suggested))


def reference_in(description: str) -> tuple[str, str] | None:
    """What tells one suggested section from another: its news, and the text that it was made from."""
    match = _END_PATTERN.search(description)
    return (match[1], match[2]) if match else None


def _own_digest(description: str) -> str:
    return digest(without_section(description))[:6]


def _around(description: str) -> tuple[str, str]:
    """What people wrote. Where they removed one of the two marks, all of it counts as theirs."""
    end = _END_PATTERN.search(description)
    if end is None:
        return description, ""
    span = _span(description)
    if span is None:  # Only the reference goes, so that it can't be taken for the new section's.
        return description[: end.start(1)] + description[end.end(2) :], ""
    return description[: span.start], "".join(_around(description[span.stop :]))


def _span(description: str) -> slice | None:
    end = _END_PATTERN.search(description)
    starts = list(_START_PATTERN.finditer(description, 0, end.start())) if end else []
    return slice(starts[-1].start(), end.end()) if end and starts else None


def _joined(before: str, section: str, after: str) -> str:
    # After an HTML paragraph, Markdown resumes only past an empty line.
    return f"{before}{_gap(before[::-1])}{section}{_gap(after)}{after}"


def _gap(text: str) -> str:
    return "\n\n"[len(text) - len(text.lstrip("\n")) :] if text else ""
