"""Any API that speaks OpenAI's chat completions."""

import os
from collections.abc import Sequence
from time import sleep
from typing import Any

import httpx
from tenacity import RetryCallState, Retrying, retry_if_exception_type, retry_if_result

from year_profiler.llm.client import Answer, JsonSchema, ModelUnavailableError, answer_from
from year_profiler.settings.drafts import DraftSettings

FIRST_WAIT_SECONDS = 1.0
_LONGEST_WAIT_SECONDS = 60
_ATTEMPTS = 3
_RATE_LIMITED_ATTEMPTS = 7
"""The waits between them add up to more than the minute by which most limits count."""
_MOST_WAITED_SECONDS = 120
_PATH = "/chat/completions"
_LOCAL_HOSTS = ("127.0.0.1", "localhost", "::1")
# Each is refused by some server. One that a refusal names is left out from then on.
_OPTIONAL = ("max_completion_tokens", "max_tokens", "temperature", "response_format")


class Endpoint:
    def __init__(self, settings: DraftSettings) -> None:
        self._settings = settings
        base = httpx.URL(settings.endpoint or "")
        self._url = base.copy_with(path=base.path.rstrip("/").removesuffix(_PATH) + _PATH)
        self._shown = str(self._url.copy_with(query=None))
        self._key = os.environ.get(settings.api_key_env, "").strip()
        self._refused: set[str] = set()
        self._tls = httpx.create_ssl_context()

    def batches(self, prompts: Sequence[str]) -> list[Sequence[str]]:
        return [[prompt] for prompt in prompts]

    def complete(self, model: str, batch: Sequence[str], schema: JsonSchema | None) -> list[Answer]:
        if not (self._key.isascii() and self._key.isprintable()):
            raise ModelUnavailableError(f"{self._settings.api_key_env} holds characters that no key has. Set it again.")
        return [self._answer(model, prompt, schema) for prompt in batch]

    def _answer(self, model: str, prompt: str, schema: JsonSchema | None) -> Answer:
        body = self._body(model, prompt, schema)
        try:
            response = self._post(body)
        except httpx.ReadTimeout:
            return Answer(failure="failed", detail=f"{self._shown} took too long. Raise drafts.timeoutSeconds.")
        except httpx.HTTPError as error:
            cause = self._redacted(str(error)) or type(error).__name__
            raise ModelUnavailableError(f"Can't reach {self._shown}: {cause}. Check drafts.endpoint.") from None
        if response.is_success:
            return self._read(response)
        if response.status_code in (400, 422) and (named := _named_parameter(response.text, body)):
            self._refused.add(named)
            return self._answer(model, prompt, schema)
        return self._failure(response)

    def _body(self, model: str, prompt: str, schema: JsonSchema | None) -> dict[str, Any]:
        # A server that wants the newer name refuses the older one. Some ignore the newer one, and never stop.
        limit = "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens"
        body: dict[str, Any] = {
            "model": model,
            "messages": [{"role": "user", "content": prompt}],
            "temperature": 0,
            limit: self._settings.max_tokens,
        }
        if schema:
            shape = {"name": "answer", "strict": True, "schema": schema}
            body["response_format"] = {"type": "json_schema", "json_schema": shape}
        return {key: value for key, value in body.items() if key not in self._refused}

    def _post(self, body: dict[str, Any]) -> httpx.Response:
        retrying = Retrying(
            retry=retry_if_exception_type((httpx.NetworkError, httpx.RemoteProtocolError))
            | retry_if_result(lambda response: _is_rate_limit(response) or response.is_server_error),
            stop=_is_last,
            sleep=sleep,
            wait=_wait,
            retry_error_callback=lambda state: state.outcome and state.outcome.result(),
        )
        return retrying(
            httpx.post,
            self._url,
            json=body,
            headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
            timeout=self._settings.timeout_seconds,
            verify=self._tls,
            trust_env=self._url.host not in _LOCAL_HOSTS,  # a proxy can't reach this machine
        )

    def _read(self, response: httpx.Response) -> Answer:
        try:
            choice = response.json()["choices"][0]
            content = choice["message"].get("content")
            if isinstance(content, list):
                content = "".join(part.get("text", "") for part in content)
        except (ValueError, LookupError, TypeError, AttributeError):
            remedy = "Set drafts.endpoint to the API's base URL, which usually ends in /v1."
            raise ModelUnavailableError(f"{self._shown} gave no chat completion. {remedy}") from None
        return answer_from(content)

    def _failure(self, response: httpx.Response) -> Answer:
        said = f"{self._shown} answered {response.status_code}: {self._redacted(response.text).rstrip('.')}."
        if response.status_code in (401, 402, 403):
            raise ModelUnavailableError(f"{said} Put a key that may use the model in {self._settings.api_key_env}.")
        if response.status_code == 429:  # no model has seen the prompt
            raise ModelUnavailableError(f"{said} Raise the key's rate limit or quota, or let the next run go on.")
        if response.status_code in (404, 405) or 300 <= response.status_code < 400:
            raise ModelUnavailableError(f"{said} Check drafts.endpoint, which usually ends in /v1, and drafts.model.")
        return Answer(failure="failed", detail=said)

    def _redacted(self, text: str) -> str:
        for secret in filter(None, (self._key, self._url.query.decode())):
            text = text.replace(secret, "***")
        return " ".join(text.split())[:200]


def _named_parameter(message: str, body: dict[str, Any]) -> str | None:
    message = message.replace("json_schema", "response_format")
    return next((name for name in _OPTIONAL if name in body and name in message), None)


def _is_rate_limit(response: httpx.Response | None) -> bool:
    """A spent quota has the same status, and no wait mends it."""
    return response is not None and response.status_code == 429 and "insufficient_quota" not in response.text


def _response(state: RetryCallState) -> httpx.Response | None:
    return state.outcome.result() if state.outcome and not state.outcome.failed else None


def _is_last(state: RetryCallState) -> bool:
    most = _RATE_LIMITED_ATTEMPTS if _is_rate_limit(_response(state)) else _ATTEMPTS
    return state.attempt_number >= most or state.idle_for >= _MOST_WAITED_SECONDS


def _wait(state: RetryCallState) -> float:
    response = _response(state)
    asked = response.headers.get("Retry-After", "") if response else ""
    seconds = max(int(asked) if asked.isdecimal() else 0, FIRST_WAIT_SECONDS * 2 ** (state.attempt_number - 1))
    return float(min(seconds, _LONGEST_WAIT_SECONDS))
