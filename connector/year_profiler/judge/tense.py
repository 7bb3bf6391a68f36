"""A finding's sentence for a text that will still be read when the fault is mended."""

import re

from year_profiler.records.findings import Finding

_WHEN = r"(?:the run of |\d\d:\d\d on )?(?:\d\d? )?(?:[A-Z][a-z]+ )?\d{4}(?:/\d\d)?\b"
_VALUE = r"(?<!\w)'.*?'(?!\w)"
_PAST = {"has been": "was", "have been": "were", "have come": "came", "is": "was", "are": "were", "has": "had"}
_PAST |= {"doesn't": "didn't", "make up": "made up", "repeats an": "repeated an", "gives no": "gave no"}


def as_it_was(sentence: str, finding: Finding) -> str:
    """For after the words "as of" and a day. Each "since" gets an end. Names and values stay as they are."""
    if finding.kind == "schema_change":  # it tells of an event
        return sentence
    names = [*finding.columns, *(part.column for part in (finding.segment.parts if finding.segment else ()))]
    kept = "".join(rf"|(?<!\w){re.escape(name)}(?!\w)" for name in sorted(names, key=len, reverse=True))
    span = "from {} to that day" if finding.focus.run else "from {} to the newest rows"
    span = "between {} and that day" if finding.kind == "stale" else span

    def past(match: re.Match[str]) -> str:
        return span.format(match["when"]) if match["when"] else _PAST.get(match["verb"], match[0])

    return re.sub(rf"{_VALUE}{kept}|\bsince (?P<when>{_WHEN})|\b(?P<verb>{'|'.join(_PAST)})\b", past, sentence)
