"""Whether a model's answer is fit to suggest."""

import re
from typing import Literal

from year_profiler.describe.claims import contradiction, unproven
from year_profiler.describe.language import normalized, numbers_in, without_counted_things
from year_profiler.describe.prompt import MAX_WORDS, Briefing, TableBriefing
from year_profiler.describe.units import invented_unit
from year_profiler.names import words

_LONGEST_DRAFT = 300
_LABEL = re.compile(
    r"^(?:(?:sure|certainly)\W+)?(?:here(?:'s| is)[^:]{0,80}|(?:column )?description|answer)\W*:\W*", re.I
)
_PREAMBLE = (
    r"(?:(?:The|This) (?:column |table )?{0}|{0})(?: column| table)?(?: (?:in|of) the \S+ table)?"
    r" (?:(?:represents|contains|stores|holds|records|indicates|means) |is (?=(?:an?|the) )|(?=refers ))(?=[a-z])"
)
_EXAMPLES = re.compile(r",? \(?(?:such as|e\.g\.|for example)\b.*")
_MEASURE = re.compile(r",? \(?(?:(?:usually |typically )?(?:measured|expressed|recorded|given) )?in (?=\w)")
_RECITAL = re.compile(
    r"\d+ different values|\bvalues (?:may )?repeat|\blength (?:of )?\d+ to \d+|\bshaped like\b"
    r"|(?:\bof \d+|% of (?:\w+ ){0,4}?) ?rows\b"
    r"|\b(?:varchar|bigint|data type)\b"
)
_UNKNOWN = re.compile(
    r"^\W*(?:unknown|n/?a|none|unclear|unsure)\W*(?:$|[.:(-]|because\b)"
    r"|\bi (?:do not|can not|am (?:not|unable|sorry))\b"
    r"|\b(?:not enough|insufficient) (?:information|context)|\b(?:can not|unable to) (?:be )?(?:determine|tell|infer)"
    r"|\b(?:meaning|purpose)(?: \w+){0,4} is (?:unknown|unclear|not (?:known|clear))"
)
_SENTENCE_END = re.compile(r"(?<!\b[A-Z])(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\b[Nn]o)(?<!\bSt)[.!?]\s+(?=[A-Z])")
_MARKUP = re.compile(r"<[/!a-zA-Z]|\]\(|!\[|://|www\.|[{}|]|\*\*|^#")
_FILLERS = """
    a an the this that these it its of for in on to as at by with and or is are be which each every all named called
    name
    column field attribute value data type table database row record entry store hold contain represent indicate give
    show describe specify denote provide information number numeric integer int bigint decimal float double real string
    text varchar char character boolean date timestamp time id identifier code unique null nullable not no none
    look like different repeat may same length quantity category free flag about mean meaning business catalog
"""
_FILLER_WORDS = frozenset(_FILLERS.split())


def tidy(answer: str, subject: str = "") -> str:
    """The sentence, without what models put round it: reasoning, fences, a label, its subject's name, quotes."""
    text = re.sub(r"(?s)^.*</think>|```\w*|`|\*\*", "", answer)
    text = _LABEL.sub("", "".join(c for c in " ".join(text.split()) if c.isprintable()))
    name = rf"[\"“']?(?i:{re.escape(subject)})[\"”']?" if subject else r"\S+(?= (?:column|table))"
    text = re.sub(rf"^{name}: ", "", text)
    if wrapped := re.fullmatch(r"[\"“']([^\"“”]*)[\"”']\.?", text):
        text = wrapped[1]
    if preamble := re.match(_PREAMBLE.format(name), text):
        text = text[preamble.end()].upper() + text[preamble.end() + 1 :]
    return text.strip()


def without_guesses(text: str, briefing: Briefing) -> str:
    """Drop an ending that can only be made up: examples of values that it never saw, or a unit that nothing gives."""
    if not (briefing.values or briefing.known):
        text = _EXAMPLES.sub(".", text)
    starts = [match.start() for match in _MEASURE.finditer(text)] if _invented_unit(text, briefing) else []
    return next((f"{text[:at]}." for at in reversed(starts) if not _invented_unit(text[:at], briefing)), text)


def is_unknown(text: str) -> bool:
    return bool(re.search(r"^UNKNOWN\b|\bUNKNOWN\W*$", text) or _UNKNOWN.search(normalized(text[:_LONGEST_DRAFT])))


def objection(text: str, briefing: Briefing | TableBriefing) -> str | None:
    """Why the draft is refused, in words that are fit for the model and for the steward."""
    if len(text.split()) > MAX_WORDS or len(text) > _LONGEST_DRAFT:
        return f"It is longer than {MAX_WORDS} words."
    if _SENTENCE_END.search(text) or text.endswith(("?", ":")):
        return "It isn't one statement."
    if _MARKUP.search(text):
        return "It holds markup or a link."
    if isinstance(briefing, TableBriefing):
        return _invented_number(text, briefing.evidence()) or _emptiness(text, briefing.name, briefing.name)
    column = briefing.facts.column
    return (
        contradiction(text, briefing.facts)
        or unproven(text, briefing.facts)
        or _invented_number(text, briefing.evidence())
        or _invented_unit(text, briefing)
        or _wrong_subject(text, briefing)
        or _emptiness(text, briefing.table, f"{column.name} {column.data_type}")
    )


def cell_values(text: str, briefing: Briefing) -> Literal["unseen", "seen", "quoted"]:
    shown = [normalized(str(value)) for value in (*briefing.values, *briefing.extremes)]
    if not shown:
        return "unseen"
    plain = normalized(text)
    as_words = any(value and re.search(rf"(?<!\w){re.escape(value)}(?!\w)", plain) for value in shown)
    return "quoted" if as_words or numbers_in(plain) & numbers_in(" ".join(shown)) else "seen"


def _invented_number(text: str, evidence: str) -> str | None:
    # "One" is as often an article as a number.
    stated = numbers_in(without_counted_things(normalized(re.sub(r"(?i)\b(?:one|non-?zero)\b", "", text))))
    return "It states a number that the facts don't give." if stated - numbers_in(normalized(evidence)) else None


def _invented_unit(text: str, briefing: Briefing) -> str | None:
    named = (briefing.facts.column.name, briefing.table, briefing.table_description, *briefing.known)
    named += tuple(map(str, briefing.values))
    if unit := invented_unit(text, " ".join(named), briefing.facts.column):
        return f"It states a unit ({unit}) that the facts don't give."
    return None


def _wrong_subject(text: str, briefing: Briefing) -> str | None:
    subject = re.search(r'^(?:The )?"?([^\s"]+)"? column\b|\bcolumn (?:named|called) "?([^\s",]+)', text)
    if subject and (subject[1] or subject[2]) in set(briefing.columns) - {briefing.name}:
        return "It describes another column."
    return None


def _emptiness(text: str, table: str, name_and_type: str) -> str | None:
    if _RECITAL.search(normalized(text)):
        return "It recites the type or the statistics."
    text = re.sub(r"(?i)\b(?:the )?\S+ table\b|\btable \S+", "", text).replace(table, "")
    # Names run their words together: O_TOTALPRICE.
    own = "".join(words(name_and_type))
    stems = [(word, word.removesuffix("s"), word.removesuffix("ing")) for word in words(text) if not word.isdigit()]
    if all(any(stem in _FILLER_WORDS or stem in own for stem in forms) for forms in stems):
        return "It only repeats the name and type."
    return None
