"""Blocks beside people's Markdown, which an HTML list or table would keep the UI from rendering.

Markdown's escapes may not outlast the server's sanitiser. So names and values go only in HTML paragraphs, within which
Markdown means nothing.
"""

import html
import re
from collections.abc import Iterable

from year_profiler.openmetadata.publish import rich_text
from year_profiler.openmetadata.publish.blocks import Block, Bullets, Grid, Line, one_line

# The server's sanitiser decodes most entities and encodes backticks, so a backslash is used wherever it works.
_SPECIAL = re.compile(r"([<>&`$]|(?<=:)/(?=/))|([\\|*_\[\]~#])")


def escape(text: str) -> str:
    """One line that renders as `text` does, outside a table: no markup and no link."""
    return _SPECIAL.sub(lambda match: f"&#{ord(match[1])};" if match[1] else f"\\{match[2]}", one_line(text))


def render(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_block, blocks))


def framed(title: str, body: str, ending: str) -> str:
    """Where there is any HTML, the UI looks for bold type to tell that the rest is Markdown."""
    return f"## **{title}**\n\n{body}\n\n*{ending}*"


def _block(block: Block) -> str:
    if isinstance(block, Bullets):
        return "\n".join(rich_text.render([_bulleted(line)]) for line in block.lines)
    if isinstance(block, Grid):
        return f"<pre>{html.escape(_aligned(block), quote=False)}</pre>"
    return rich_text.render([block])


def _bulleted(line: Line) -> Line:
    return Line(line.text, f"• {line.lead}") if line.lead else Line(f"• {line.text}")


def _aligned(grid: Grid) -> str:
    rows = [[one_line(cell) for cell in row] for row in (grid.header, *grid.rows)]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join("  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows)
