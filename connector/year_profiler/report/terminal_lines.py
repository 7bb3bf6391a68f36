"""The one way that text reaches the terminal, so that nothing in a name or a value can take effect there."""

from rich.console import Console
from rich.text import Text

_LEAST_WIDTH = 20


class Lines:
    """Wraps to a terminal's width. In a pipe each line stays whole, for grep."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._is_first = True

    def heading(self, title: str, style: str = "bold underline") -> None:
        if not self._is_first:
            self._console.line()
        self._is_first = False
        self.add(title, style=style)

    def add(self, *parts: str | tuple[str, str], indent: int = 0, style: str = "") -> None:
        """Each part is a text, or a text and its style."""
        styled = ((part, "") if isinstance(part, str) else part for part in parts)
        text = Text.assemble(*((self._inert(words.replace("\n", " ")), own) for words, own in styled), style=style)
        width = max(self._console.width - indent - 2, _LEAST_WIDTH)
        for number, line in enumerate(text.wrap(self._console, width) if self._console.is_terminal else [text]):
            line.rstrip()
            self._console.print(Text(" " * (indent + (2 if number and indent < 4 else 0))) + line, soft_wrap=True)

    def sql(self, statement: str, indent: int) -> None:
        """Never wrapped, so that it can be pasted."""
        for line in f"{statement.rstrip(';')};".split("\n"):
            self._console.print(Text(" " * indent + self._inert(line), style="cyan"), soft_wrap=True)

    def _inert(self, text: str) -> str:
        """Control characters, and those that the terminal's encoding lacks, are shown as escapes."""
        visible = "".join(each if each.isprintable() else each.encode("unicode_escape").decode() for each in text)
        encoding = self._console.encoding
        if not encoding.startswith("utf"):
            visible = visible.replace("–", "-").replace("…", "...").replace("×", "x")
        return visible.encode(encoding, "backslashreplace").decode(encoding)
