"""The catalog's REST API as raw JSON, where a failure is always an error and never an empty answer."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from metadata.ingestion.api.models import Either
from metadata.ingestion.ometa.client import APIError
from metadata.ingestion.sink.metadata_rest import MetadataRestSink
from requests import RequestException, Timeout
from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from year_profiler.errors import YearProfilerError
from year_profiler.openmetadata.time_limit import GivenUpError, TimeLimit

Json = dict[str, Any]
PAGE_SIZE = 200
RETRY_SECONDS = 1.0
_ATTEMPTS = 3
_MESSAGE_LENGTH = 300


class CatalogError(YearProfilerError):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status

    @property
    def forbidden(self) -> bool:
        return self.status == 403

    @property
    def is_transient(self) -> bool:
        """Whether the same request may well succeed later."""
        return self.status is None or self.status in (401, 408, 429) or self.status >= 500


class _SilenceError(CatalogError):
    """The catalog took the request, and didn't answer in time."""


class _NotSentError(CatalogError):
    """The catalog has gone quiet, so another attempt would only add its wait."""


@dataclass
class CatalogWrite:
    """The record that carries a write of ours through the `metadata-rest` sink, and its outcome back."""

    catalog: "Catalog"
    method: str
    path: str
    body: object
    outcome: Json | CatalogError | None = None

    def __str__(self) -> str:
        return f"{self.method} {self.path}"


def _write_record(_sink: Any, record: CatalogWrite) -> Any:
    try:
        record.outcome = record.catalog.request(record.method, record.path, record.body)
    except CatalogError as error:
        record.outcome = error
    # Counted in our step. In the sink's they would move the share that decides the stock run's exit code.
    return Either()


MetadataRestSink._run_dispatch.register(CatalogWrite, _write_record)


class Catalog:
    def __init__(self, metadata: Any, sink: Any = None) -> None:
        # The stock client repeats a POST on 504, and after a 429 blocks the path for the stock run too.
        config = metadata.client.config.model_copy(update={"retry": 0, "limit_codes": []})
        self._client = type(metadata.client)(config)
        TimeLimit().put_on(self._client)
        self._metadata, self._sink = metadata, sink
        self.address = str(config.base_url)
        self._user: Json | None = None
        self._page_sizes: dict[tuple[str, bool], int] = {}
        """By path and whether columns are asked for, where a full page took too long."""
        self._is_stalled = False
        """Whether a listing of columns went unanswered, and no table has been read since."""
        with self.limiting():
            self.version: str = metadata.server_version
        self.writes: list[str] = []

    @property
    def has_tasks(self) -> bool:
        """From 2.0, a suggestion is a task and an incident can close itself."""
        return not self.version.startswith("1.")

    @property
    def user(self) -> Json:
        """Whose token we hold."""
        self._user = self._user or self.get("/users/loggedInUser")
        return self._user

    @contextmanager
    def limiting(self) -> Iterator[None]:
        """Meanwhile, what we ask through OpenMetadata's own client or sink has our time limit too."""
        stock_client, self._metadata.client = self._metadata.client, self._client
        try:
            yield
        except Exception as error:
            if isinstance(error.__cause__, RequestException) and not isinstance(error, APIError | YearProfilerError):
                raise CatalogError(f"A request to the catalog got no answer: {_cause_of(error)}") from None
            raise
        finally:
            self._metadata.client = stock_client

    def close(self) -> None:
        self._client.close()

    def get(self, path: str, **query: object) -> Json:
        return self.request("GET", path, query)

    def find(self, path: str, name: str, **query: object) -> Json | None:
        """The entity of that name, or None if the catalog says that there is none."""
        try:
            return self.get(f"{path}/name/{encode(name)}", **query)
        except CatalogError as error:
            if error.status == 404:
                return None
            raise

    def listing(self, path: str, cursor: str = "after", **query: object) -> Iterator[Json]:
        """Every entry, to the last page."""
        position: dict[str, str] = {}
        while True:
            page = self._patient_page(path, {"limit": PAGE_SIZE, **query, **position})
            if "data" not in page:
                raise CatalogError(f"The catalog's answer to GET {path} is not a listing.")
            yield from page["data"]
            after = page.get("paging", {}).get("after")
            if not after or not page["data"]:
                return
            position = {cursor: after}

    def write(self, method: str, path: str, body: object = None) -> Json:
        """Through the workflow's sink, where there is one."""
        record = CatalogWrite(self, method, path, body)
        if self._sink is None:
            _write_record(None, record)
        else:
            self._sink.run(record)
        if not isinstance(record.outcome, dict):
            raise record.outcome or CatalogError(f"The sink didn't take {record}.")
        self.writes.append(str(record))
        return record.outcome

    def request(self, method: str, path: str, data: object) -> Json:
        return self._retrying(method)(self._request_once, method, path, data)

    def _patient_page(self, path: str, query: Json) -> Json:
        """A second such wait in a row would have the time limit give up on all requests for tables."""
        if self._is_stalled and _has_columns(query):
            raise _NotSentError(f"GET {path} wasn't sent, since the catalog has just left one like it unanswered.")
        try:
            return self._retrying("GET")(self._page, path, query)
        except _SilenceError:
            self._is_stalled |= _has_columns(query)
            raise

    def _page(self, path: str, query: Json) -> Json:
        """After a silence, the next attempt and all later pages ask for a tenth as much."""
        kind = (path, _has_columns(query))
        size: int = self._page_sizes.get(kind) or query["limit"]
        try:
            return self._request_once("GET", path, query | {"limit": size})
        except _SilenceError:
            self._page_sizes[kind] = max(1, size // 10)
            raise

    def _retrying(self, method: str) -> Retrying:
        def is_safe_to_repeat(error: BaseException) -> bool:
            if not isinstance(error, CatalogError) or isinstance(error, _NotSentError):
                return False
            # Any other failure of a POST or PATCH may have come after it was stored.
            return error.status == 429 or (method in ("GET", "PUT", "DELETE") and error.is_transient)

        return Retrying(
            retry=retry_if_exception(is_safe_to_repeat),
            stop=stop_after_attempt(_ATTEMPTS),
            wait=wait_exponential(multiplier=RETRY_SECONDS),
            reraise=True,
        )

    def _request_once(self, method: str, path: str, data: object) -> Json:
        payload = data if method == "GET" or data is None else json.dumps(data, allow_nan=False)
        try:
            answer = getattr(self._client, method.lower())(path, payload)
        except Exception as error:
            status = getattr(getattr(error, "response", None), "status_code", None)
            if status == 404 and not isinstance(error, APIError):
                status = None  # A proxy's page, which says nothing of what the catalog holds.
            kind = _SilenceError if isinstance(error.__cause__, Timeout) else CatalogError
            kind = _NotSentError if isinstance(error.__cause__, GivenUpError) else kind
            raise kind(f"{method} {path} failed with {status or 'no answer'}: {_cause_of(error)}", status) from None
        if not isinstance(answer, dict):
            raise CatalogError(f"{method} {path} got no readable answer from the catalog.")
        self._is_stalled &= not (method == "GET" and path.startswith("/tables"))
        return answer


def _has_columns(query: Json) -> bool:
    return "columns" in query.get("fields", "").split(",")


def _cause_of(error: Exception) -> str:
    """The client wraps a timeout in words that only repeat the request."""
    return " ".join(str(getattr(error, "cause", error)).split())[:_MESSAGE_LENGTH]


def encode(name: str) -> str:
    return quote(name, safe="")
