"""Whether a model's answer is fit to suggest."""

from typing import Literal

from year_profiler.describe.claims import contradiction
from year_profiler.describe.prompt import MAX_WORDS, Briefing


def tidy(answer: str) -> str:
    return " ".join(answer.split()).strip('"')


def is_unknown(text: str) -> bool:
    return text.upper().startswith("UNKNOWN")


def objection(text: str, briefing: Briefing) -> str | None:
    if len(text.split()) > MAX_WORDS:
        return f"It is longer than {MAX_WORDS} words."
    return contradiction(text, briefing.facts)


def cell_values(text: str, briefing: Briefing) -> Literal["unseen", "seen", "quoted"]:
    return "quoted" if briefing.values or briefing.extremes else "unseen"
