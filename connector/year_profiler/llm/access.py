"""Which model a run uses, how many prompts it has left, and whether it has been refused."""

import logging
import threading
from collections.abc import Sequence
from dataclasses import dataclass

from year_profiler.engines.warehouse import Warehouse
from year_profiler.llm.client import Answer, Client, JsonSchema, ModelRetiredError, ModelUnavailableError
from year_profiler.llm.cortex import Cortex
from year_profiler.settings import Settings
from year_profiler.settings.drafts import SECOND_MODEL

_log = logging.getLogger("year_profiler")
_MOST_FAILED_REQUESTS = 3
_OVER_BUDGET = "The run has spent budget.maxModelCalls. Raise it, or let the next run go on."
_NO_MODEL = (
    "Cortex runs only on Snowflake. Set drafts.endpoint to an OpenAI-compatible API, or drafts.enabled to false."
)


class ModelAccess:
    """One for a run, shared by its threads."""

    def __init__(self, settings: Settings, *, cortex_by_default: bool) -> None:
        self._settings = settings.drafts
        self._cortex_by_default = cortex_by_default
        self._lock = threading.Lock()
        self._endpoint: Client | None = None
        self._calls_left = settings.budget.max_model_calls
        self._failed_requests = 0
        self._said: set[str] = set()
        self.refusal: str | None = None
        self.model_name = settings.drafts.model

    def model(self, warehouse: Warehouse) -> "Model | None":
        """The model to use with this connection. None if drafts are off."""
        settings, has_cortex = self._settings, warehouse.engine.has_cortex
        by_default = bool(settings.endpoint) or (self._cortex_by_default and has_cortex)
        if not (by_default if settings.enabled is None else settings.enabled):
            return None
        if settings.endpoint:
            return Model(self._endpoint_client(), self)
        if not has_cortex:
            self.refuse(_NO_MODEL)
        return Model(Cortex(warehouse, settings), self)

    def reserve(self, wanted: int) -> int:
        """How many of `wanted` prompts the budget allows. They count as spent."""
        with self._lock:
            if self._calls_left is None:
                return wanted
            granted = min(wanted, self._calls_left)
            self._calls_left -= granted
            return granted

    def refuse(self, why: str) -> None:
        with self._lock:
            self.refusal = self.refusal or why
        self.say_once(f"No more descriptions are drafted in this run. {self.refusal}")

    def replace_default(self, retired: str) -> bool:
        """Go on with the second default, unless the user chose the model or that one is retired too."""
        if "model" in self._settings.model_fields_set or retired == SECOND_MODEL:
            return False
        self.model_name = SECOND_MODEL
        self.say_once(f"Cortex doesn't offer {retired}, so {SECOND_MODEL} is used. Set drafts.model to choose another.")
        return True

    def note_outcome(self, answers: Sequence[Answer]) -> None:
        """Give up on a model that answers nothing, request after request, so that 300 tables don't wait for it."""
        with self._lock:
            self._failed_requests = self._failed_requests + 1 if all(answer.failure for answer in answers) else 0
            give_up = self._failed_requests >= _MOST_FAILED_REQUESTS
        if give_up:
            self.refuse(f"{_MOST_FAILED_REQUESTS} requests in a row got no answer. {answers[-1].detail}")

    def say_once(self, message: str) -> None:
        with self._lock:
            if message not in self._said:
                self._said.add(message)
                _log.warning("%s", message)

    def _endpoint_client(self) -> Client:
        from year_profiler.llm.endpoint import Endpoint  # httpx is slow to import

        with self._lock:
            self._endpoint = self._endpoint or Endpoint(self._settings)
            return self._endpoint


@dataclass(frozen=True)
class Model:
    client: Client
    access: ModelAccess

    @property
    def name(self) -> str:
        return self.access.model_name

    def ask(self, prompts: Sequence[str], schema: JsonSchema | None = None) -> list[Answer]:
        """One answer for each prompt, in order. A failure is an answer too: nothing is raised."""
        granted = len(prompts) if self.access.refusal else self.access.reserve(len(prompts))
        answers = [answer for batch in self.client.batches(prompts[:granted]) for answer in self._send(batch, schema)]
        if granted < len(prompts):
            self.access.say_once(_OVER_BUDGET)
        return answers + [Answer(failure="budget", detail=_OVER_BUDGET)] * (len(prompts) - granted)

    def _send(self, batch: Sequence[str], schema: JsonSchema | None) -> list[Answer]:
        if self.access.refusal is None:
            name = self.name
            try:
                answers = self.client.complete(name, batch, schema)
            except ModelUnavailableError as error:
                if isinstance(error, ModelRetiredError) and self.access.replace_default(name):
                    return self._send(batch, schema)
                self.access.refuse(str(error))
            else:
                self.access.note_outcome(answers)
                return answers
        return [Answer(failure="unavailable", detail=self.access.refusal or "")] * len(batch)
