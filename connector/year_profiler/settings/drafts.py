"""Settings for the model that drafts descriptions."""

from pydantic import Field

from year_profiler.settings.base import CountOrZero, Name, Section


class DraftSettings(Section):
    enabled: bool | None = Field(
        None, description="Unset: on in a Snowflake workflow, and wherever `endpoint` is set; otherwise off."
    )
    model: Name = Field("llama3.1-8b", description="The model's name in Cortex, or at the endpoint.")
    endpoint: Name | None = Field(None, description="Base URL of an OpenAI-compatible API, used in place of Cortex.")
    api_key_env: Name = Field("YEAR_PROFILER_API_KEY", description="The variable that holds the endpoint's key.")
    max_open: CountOrZero = Field(100, description="Most of our drafts that may await review in the catalog.")
