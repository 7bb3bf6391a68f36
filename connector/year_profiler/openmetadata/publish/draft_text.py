"""A draft as the text of a suggestion, and back."""

import html
import re

from year_profiler.openmetadata.publish import markdown, rich_text
from year_profiler.openmetadata.publish.blocks import Line

_SOURCE = "Taken from the upstream column"


def suggested(text: str) -> str:
    """It stays as it is, unless Markdown would change it."""
    return text if markdown.escape(text) == text else rich_text.render([Line(text)])


def with_source(description: str, column: str) -> str:
    """A person's text, and the column that it was written for. One that was taken over already names its first."""
    if _SOURCE in description:
        return description
    source = f"{_SOURCE} {column}."
    line = rich_text.render([Line(source)]) if rich_text.goes_with_html(description) else markdown.escape(source)
    return f"{description.rstrip()}\n\n{line}"


def without_source(suggestion: str) -> str:
    return re.sub(rf"\s*(<p>)?{_SOURCE} .*", "", suggestion)


def plain(suggestion: str) -> str:
    """Also for an open suggestion in escaped Markdown, as earlier releases filed it."""
    paragraph = re.fullmatch("<p>(.*)</p>", suggestion)
    return html.unescape(paragraph[1] if paragraph else re.sub(r"\\(.)|`", lambda match: match[1] or "", suggestion))
