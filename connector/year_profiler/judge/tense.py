"""A finding's sentence for a text that will still be read when the fault is mended."""

import re

from year_profiler.records.findings import Finding

_WHEN = r"(?:the run of |\d\d:\d\d on )?(?:\d\d? )?(?:[A-Z][a-z]+ )?\d{4}(?:/\d\d)?\b"
_VALUE = r"(?<!\w)'.*?'(?!\w)"
_PAST = {"has been": "was", "have been": "were", "have come": "came"}


def as_it_was(sentence: str, finding: Finding) -> str:
    """For after the words "as of" and a day, at which each "since" then ends. Names and values stay as they are."""
    names = "".join(f"|{re.escape(name)}" for name in finding.columns if " " in name)
    span = "between {} and that day" if finding.kind == "stale" else "from {} to that day"

    def past(match: re.Match[str]) -> str:
        return span.format(match["when"]) if match["when"] else _PAST.get(match[0], match[0])

    return re.sub(rf"{_VALUE}{names}|\bsince (?P<when>{_WHEN})|\b(?:{'|'.join(_PAST)})\b", past, sentence)
