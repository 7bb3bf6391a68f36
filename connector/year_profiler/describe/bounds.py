"""The limits that a text puts on a column's values, lengths or years."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from year_profiler.describe.language import NUMBER, clauses

_N = rf"(?:(?:about|around|roughly|approx\w*|a (?:low|high|minimum|maximum) of|as \w+ as) )?({NUMBER})"
_UNIT = r"(?: ?%|°\w?| [a-z/]+)?"
_SPANS = (
    rf"\b(?:between|within|bounded by|limited by|(?:bounds|limits|extremes)(?: of| are)?) {_N}{_UNIT} and {_N}",
    rf"{_N}{_UNIT}(?: \([^()]*\))?[- ](?:up |all the way )?(?:to|through|thru|until)[- ]{_N}",
    rf"(?<![\d/-])(?<!iso )({NUMBER})%? ?(?:-|\.\.+|…) ?(-?\d+(?:\.\d+)?)(?![\d/-]|\.\d)",
    rf"\[{_N}, ?{_N}[\])]",
    rf"{_N} ?<=? ?\w+ ?<=? ?{_N}",
)

# Words that name the limit itself, whatever else the clause says.
_TOP = re.compile(
    r"\b(?:max\w*|highest|largest|biggest|greatest|peak\w*|ceiling|cap(?:s|ped)?|top(?:s|ping)? out|top value|upper"
    r"|(?:high|top) end"
    r"|(?:at|the|very) most|up to|as (?:high|large|much) as|limited to|limit (?:is|of)"
    r"|bounded above|reach\w*|(?:ends?|stops?) at)\b"
)
_BOTTOM = re.compile(
    r"\b(?:min|minimum|lowest|smallest|floor(?= of| is|$)|floored|bottom\w*|low(?:er)? (?:bound|limit|end)|least"
    r"|down to|as (?:low|small|little) as|bounded below|(?:start|begin)\w* (?:at|from))\b"
)
# Comparisons, which a negation turns round.
_ABOVE = re.compile(
    r"\b(?:above|over|exceed\w*|beyond|past|surpass\w*|tops?(?! out| value)|in excess|upwards?|north of"
    r"|(?:more|greater|higher|larger|bigger|longer) than|(?:or|and) (?:more|higher|greater|larger|up))\b|>"
)
_BELOW = re.compile(
    r"\b(?:below|under|beneath|short of|(?:less|fewer|lower|smaller|shorter) than|or (?:less|lower|fewer|smaller))\b|<"
)
_NO = re.compile(r"\b(?:never|not|no|none|nothing|without|impossible|invalid|rejected|absent|excluded|ruled out)\b")
# "Orders over 100" picks some orders. With one of these, a comparison is about every value.
_OF_ALL = re.compile(
    r"\b(?:always|all|every|each|strictly|stay\w*|remain\w*|values?|must|kept|keeps?|is|are|throughout)\b"
    r"|^(?:[<>]|[\d.-]+ (?:or|and) \w+$|(?:\w+ than|above|below|under|over|at or|exceed\w*)\b)"
)
_SIGNS = (
    (r"\bnon-?negative\b|(?:^|\ba )positive (?:integer|whole number|number|amount)\b", "always above 0"),
    (r"\b(?:only positive|positive(?: \w+)? only)\b", "always above 0"),
    (r"(?<!or )\bpositives?\b(?= ?(?:values?|numbers?)?$)", "above 0"),
    (r"(?<!or )\bnegatives?\b(?= ?(?:values?|numbers?)?$)", "below 0"),
)

# What follows these words limits some rows or some other quantity, not the column.
_ASIDE = re.compile(
    r"\b(?:if|when|where|whether|who|whose|that (?:ha|w)\w+|aged?s?(?= (?:from |between )?$)|eg|e\.g|such as|example"
    r"|typically|usually|mostly|most(?= [a-z])|often|generally|normally|sometimes|(?:can|may) be(?= \w+ $)"
    r"|(?:with|having|had|for|of those)(?= (?:at \w+ |up to |\w+ than |over |under )$))\b[^,.;()]*$"
)
_COUNTED = re.compile(r" (?:rows?|records?|entry|entries|(?:\w+ )?values?|categories|decimals?|of)\b")
_LENGTH = re.compile(r"[- ](?:alphanumeric )?(?:digit|letter|character|char)s?\b")


@dataclass(frozen=True)
class Bound:
    low: float = -math.inf
    high: float = math.inf
    of_length: bool = False


def bounds_in(text: str) -> Iterator[Bound]:
    """Of a normalized text."""
    text = re.sub(r"\b1[- ]to[- ]1\b|\b1 or more(?= [a-z])", "_", text)
    for pattern in _SPANS:
        for match in re.finditer(pattern, text):
            if _is_about_column(match):
                low, high = sorted(map(float, match.groups()))
                yield Bound(low, high, bool(_LENGTH.match(text, match.end())))
        text = re.sub(pattern, "_", text)
    for clause in clauses(re.sub(r"\b(min\w*|max\w*) ?[:=] ?", r"\1 ", text)):
        for pattern, comparison in _SIGNS:
            clause = re.sub(pattern, f" {comparison}", clause)
        # "At least 1 and at most 5" is two claims. "5 and up" is one.
        for part in re.split(r"(?<=\d)(?: \w+)? (?:and|nor) (?=.*\d)", clause):
            yield from _single_bound(part.strip())


def _single_bound(clause: str) -> Iterator[Bound]:
    match = next((match for match in re.finditer(NUMBER, clause) if _is_about_column(match)), None)
    if match is None:
        return
    limit, of_length = float(match[0]), bool(_LENGTH.match(clause, match.end()))
    # A word of the description itself ("maximum wind speed over 10 minutes") stands further from the number.
    around = " ".join([*clause[: match.start()].split()[-5:], "0", *clause[match.end() :].split()[:5]])
    above, below, negated = _ABOVE.search(around), _BELOW.search(around), _NO.search(clause)
    if (above or below) and "bounded" not in around:
        if negated or _OF_ALL.search(clause):
            is_upper = bool(above) == bool(negated)
            yield Bound(high=limit, of_length=of_length) if is_upper else Bound(low=limit, of_length=of_length)
    elif _TOP.search(around) and "lower" not in around:
        yield Bound(high=limit, of_length=of_length)
    elif _BOTTOM.search(around):
        yield Bound(low=limit, of_length=of_length)
    elif of_length:
        yield Bound(limit, limit, of_length)


def _is_about_column(match: re.Match[str]) -> bool:
    text = match.string
    window = re.search(r"(?:last|past|next|first|previous|prior|top|within|per|every) $", text[: match.start()])
    period = window and re.match(r"[- ](?!(?:in|at|for|and|or)\b)[a-z]", text[match.end() :])
    return not (period or _ASIDE.search(text[: match.start()]) or _COUNTED.match(text, match.end()))
