"""Exit codes, and lines for the terminal."""

import sys

OK, FINDINGS, BAD_INPUT, FAILED, INTERRUPTED = 0, 1, 2, 3, 130


def say(text: str) -> None:
    print(_inert(text))


def complain(text: str, label: str = "Error: ") -> None:
    print(_inert(label + text), file=sys.stderr)


def _inert(text: str) -> str:
    """On one line, and with no control character that a name or a value may hold."""
    return "".join(each if each.isprintable() else " " if each.isspace() else ascii(each)[1:-1] for each in text)
