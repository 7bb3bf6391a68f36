"""Claims that a description makes, held against the facts."""

import re

from year_profiler.describe.facts import Facts


def contradiction(text: str, facts: Facts) -> str | None:
    if facts.unique is False and re.search(r"(?<!not )\bunique", text, re.IGNORECASE):
        return "It calls the column unique, but values repeat."
    return None
