"""What every way of reaching a model offers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from year_profiler.errors import YearProfilerError

JsonSchema = dict[str, Any]
Failure = Literal["failed", "unavailable", "budget"]


@dataclass(frozen=True)
class Answer:
    text: str = ""
    failure: Failure | None = None
    """`failed`: this prompt got no answer. `unavailable` and `budget`: no model saw it."""
    detail: str = ""
    region: str | None = None

    @property
    def paid(self) -> bool:
        return self.failure in (None, "failed")


class ModelUnavailableError(YearProfilerError):
    """No later prompt of this run would fare better. The message names the remedy."""


class ModelRetiredError(ModelUnavailableError):
    """The account can't call this model, though it may call another."""


class Client(Protocol):
    def batches(self, prompts: Sequence[str]) -> list[Sequence[str]]:
        """The prompts in order, grouped by the request that carries them."""

    def complete(self, model: str, batch: Sequence[str], schema: JsonSchema | None) -> list[Answer]:
        """One answer for each prompt; with a schema, as JSON text. Raises ModelUnavailableError."""


def answer_from(text: object, region: str | None = None) -> Answer:
    if isinstance(text, str) and text.strip():
        return Answer(text, region=region)
    return Answer(failure="failed", detail="The answer was empty. A reasoning model needs a higher drafts.maxTokens.")
