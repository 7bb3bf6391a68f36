"""How long the catalog may stay silent, and not asking again once it has gone quiet.

A request waits 30 seconds. After four silences in a row none of that kind is sent for ten minutes, and after five none.
"""

import re
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

from requests import PreparedRequest, RequestException, Response, Timeout

TIMEOUT_SECONDS = 30.0
_MOST_TIMEOUTS = 4
"""In a row, of one kind. It is more than one request's attempts, so that one slow table doesn't cost the others."""
_PAUSE_SECONDS = 600


class GivenUpError(Timeout):
    """The request wasn't sent."""


class TimeLimit:
    """It sits below OpenMetadata's client, so that it also holds for the requests that the client words itself."""

    def __init__(self) -> None:
        self._timeouts: defaultdict[str, list[float]] = defaultdict(list)
        """Since the last answer: when each happened, for the whole catalog and for each kind of request."""

    def put_on(self, client: Any) -> None:
        session = client._session
        for adapter in session.adapters.values():  # Their own retries would multiply the wait.
            adapter.max_retries = adapter.max_retries.new(total=0, read=False)
        session.send = partial(self._send, session.send)

    def _send(self, send: Callable[..., Response], request: PreparedRequest, **options: Any) -> Response:
        resource = re.split("[/?]", request.path_url.partition("/v1/")[2])[0]
        series = (self._timeouts[""], self._timeouts[f"{request.method} {resource}"])
        # The whole catalog gets one more, so that a silent kind of request doesn't cost the other kinds.
        limits = zip(series, (_MOST_TIMEOUTS + 1, _MOST_TIMEOUTS), strict=True)
        if any(len(times) >= most and time.monotonic() - times[-1] < _PAUSE_SECONDS for times, most in limits):
            raise GivenUpError(
                f"The catalog left {_MOST_TIMEOUTS} requests in a row unanswered for {TIMEOUT_SECONDS:g} seconds,"
                " so this one wasn't sent. Check the server."
            )
        try:
            response = send(request, **options | {"timeout": TIMEOUT_SECONDS})
        except RequestException as error:
            if "timed out" not in str(error):  # Silence within a body doesn't come as a Timeout.
                raise
            for times in series:
                times.append(time.monotonic())
            raise Timeout(f"The catalog was silent for {TIMEOUT_SECONDS:g} seconds. Check the server.") from None
        for times in series:
            times.clear()
        return response
