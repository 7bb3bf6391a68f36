"""Settings for the model that drafts descriptions."""

from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from year_profiler.settings.base import Count, CountOrZero, Name, Section

SECOND_MODEL = "llama3.3-70b"
"""It takes the place of the default in Cortex, if Snowflake retires that."""


def _web_address(text: str) -> str:
    try:
        parts = urlsplit(text)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise ValueError("should be a URL, such as http://127.0.0.1:8080/v1")
    if parts.username or parts.password:
        raise ValueError("should hold no login; put the key in the variable that apiKeyEnv names")
    return text


class DraftSettings(Section):
    enabled: bool | None = Field(
        None, description="Unset: on in a Snowflake workflow, and wherever `endpoint` is set; otherwise off."
    )
    model: Name = Field(
        "llama3.1-8b",
        description=f"The model's name in Cortex, or at the endpoint. Unset, Cortex falls back on `{SECOND_MODEL}`.",
    )
    endpoint: Annotated[Name, AfterValidator(_web_address)] | None = Field(
        None, description="Base URL of an OpenAI-compatible API, used in place of Cortex."
    )
    api_key_env: Name = Field("YEAR_PROFILER_API_KEY", description="The variable that holds the endpoint's key.")
    max_tokens: Count = Field(500, description="For each answer. A reasoning model needs a few thousand.")
    timeout_seconds: Count = Field(120, description="For each request to the endpoint.")
    max_open: CountOrZero = Field(
        100, description="Most drafts that may await review in the catalog; likewise tags, and offers."
    )
