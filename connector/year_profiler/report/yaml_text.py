"""A person's text as YAML that stays text."""

import json


def quoted(text: str) -> str:
    """YAML on one line, in which OpenMetadata finds no variable to fill in."""
    in_quotes = json.dumps(text, ensure_ascii=False)
    return "".join(each if each.isprintable() and each != "$" else f"\\U{ord(each):08x}" for each in in_quotes)
