"""What a reader sees of a description: the server's sanitiser, and the UI's choice between HTML and Markdown."""

import html
import re
from xml.etree import ElementTree

from markdown_it import MarkdownIt

TAG = re.compile(r"(</?[a-z][^<>]*>)")
CODE = re.compile(r"```.*?```|`[^`\n]+`", re.DOTALL)
MARKDOWN_SIGN = re.compile(r"\A\s*(#+|[-*+>]|\d+\.)\s|`[^`]+`|\*\*[^*]+\*\*|__[^_]+__")
MARKDOWN = MarkdownIt("commonmark", {"breaks": True}).enable(["table", "strikethrough"])


def sanitised(description):
    """It reads Markdown as HTML too, so every entity is decoded, and then a few characters are encoded."""

    def encoded(text):
        escaped = html.escape(html.unescape(text), quote=False)
        return re.sub("[`'\"+=@]", lambda match: f"&#{ord(match[0])};", escaped)

    return "".join(part if TAG.fullmatch(part) else encoded(part) for part in TAG.split(description))


def displayed(description):
    """As a tree of elements. No backslash keeps a pipe from ending a cell, since that isn't known to work."""
    markup = description if is_finished_html(description) else MARKDOWN.render(description.replace("\\|", "|"))
    return ElementTree.fromstring(f"<div>{markup}</div>")


def is_finished_html(description):
    """With an HTML list or table, always. With other HTML, unless the text has one of a few signs of Markdown."""
    outside_code = CODE.sub("", description)
    has_markdown = MARKDOWN_SIGN.search(html.unescape(TAG.sub("", description)))
    return re.search(r"<(ul|ol|table)[>\s]", outside_code) or (TAG.search(outside_code) and not has_markdown)
