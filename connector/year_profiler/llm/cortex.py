"""Snowflake Cortex, through AI_COMPLETE on the connection that profiles the table."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from sqlglot import exp

from year_profiler.engines import sql
from year_profiler.engines.warehouse import Warehouse
from year_profiler.errors import QueryError
from year_profiler.llm.client import Answer, JsonSchema, ModelRetiredError, ModelUnavailableError, answer_from
from year_profiler.settings.drafts import DraftSettings

# Snowflake can't retry a statement of over 1 MB. Escapes add to the prompts' own size.
_BATCH_BYTES = 700_000
_CHOOSE = "Set drafts.model to one that SHOW CORTEX BASE MODELS IN SCHEMA SNOWFLAKE.MODELS lists"
_RETIRED = "unknown model|legacy state|not eligible"
_REMEDIES = {
    "trial account": "A trial has no AI functions until a credit card is added. Add one, or set drafts.endpoint.",
    "in your region": f"{_CHOOSE} for your region, or have an ACCOUNTADMIN set CORTEX_ENABLED_CROSS_REGION.",
    _RETIRED: f"{_CHOOSE}.",
    "unknown (user-defined )?function|not authorized|not allowed|privilege": (
        "Grant the role USE AI FUNCTIONS on the account, the database role SNOWFLAKE.CORTEX_USER and the "
        'application role SNOWFLAKE."CORTEX-MODEL-ROLE-{model}", or set drafts.enabled to false.'
    ),
}
_SCHEMA_FAULT = re.compile("schema validation|output validation|response_format|structured output", re.IGNORECASE)


class Cortex:
    def __init__(self, warehouse: Warehouse, settings: DraftSettings) -> None:
        self._warehouse = warehouse
        self._settings = settings

    def batches(self, prompts: Sequence[str]) -> list[Sequence[str]]:
        longest = max((len(prompt.encode(errors="replace")) for prompt in prompts), default=1)
        size = max(1, _BATCH_BYTES // longest)
        return [prompts[start : start + size] for start in range(0, len(prompts), size)]

    def complete(self, model: str, batch: Sequence[str], schema: JsonSchema | None) -> list[Answer]:
        try:
            rows = self._warehouse.run(self._statement(model, batch, schema))
            by_number = {int(number): read_result(result, region) for number, result, region in rows}
            answers = [by_number.get(number) or answer_from(None) for number in range(len(batch))]
        except QueryError as error:
            answers = [Answer(failure="failed", detail=str(error))] * len(batch)
        if not all(answer.failure for answer in answers):
            return answers
        if schema and _SCHEMA_FAULT.search(answers[0].detail):
            # Some models take no response_format. The prompt asks for the same JSON.
            return self.complete(model, batch, None)
        self._raise_if_refused(model, answers[0].detail)
        return answers

    def _raise_if_refused(self, model: str, message: str) -> None:
        for pattern, remedy in _REMEDIES.items():
            if re.search(pattern, message, re.IGNORECASE):
                cause = f"Cortex refused {model}: {message.rstrip('.')}."
                kind = ModelRetiredError if pattern == _RETIRED else ModelUnavailableError
                raise kind(f"{cause} {remedy.format(model=model.upper())}")

    def _statement(self, model: str, prompts: Sequence[str], schema: JsonSchema | None) -> exp.Select:
        arguments: dict[str, sql.Node] = {
            "model": sql.literal(model),
            "prompt": exp.column("QUESTION"),
            "model_parameters": _object({"temperature": 0, "max_tokens": self._settings.max_tokens}),
        }
        if schema:
            arguments["response_format"] = _object({"type": "json", "schema": schema})
        # Without it, a row that fails is a bare NULL.
        arguments["return_error_details"] = sql.literal(True)
        named = [exp.Kwarg(this=exp.Var(this=name), expression=value) for name, value in arguments.items()]
        outputs = [exp.column("N"), sql.call("AI_COMPLETE", *named), sql.call("CURRENT_REGION")]
        return sql.select(outputs, exp.values(list(enumerate(prompts)), "PROMPTS", ["N", "QUESTION"]))


def _object(constant: dict[str, Any]) -> sql.Node:
    """An object constant, as Snowflake documents these arguments. It holds our own keys and numbers only."""
    return exp.Var(this=json.dumps(constant).replace('"', "'"))


def read_result(result: object, region: str | None) -> Answer:
    """The answer in any of the shapes that AI_COMPLETE gives."""
    value = _decoded(result)
    if isinstance(value, dict) and value and value.keys() <= {"value", "error"}:
        if value.get("error"):
            return Answer(failure="failed", detail=" ".join(str(value["error"]).split())[:400])
        value = _decoded(value.get("value"))
    with suppress(LookupError, TypeError):
        if "structured_output" in value:
            output = value["structured_output"]
            value = (output[0] if isinstance(output, list) else output)["raw_message"]
        else:
            value = value["choices"][0]["messages"]
    return answer_from(json.dumps(value) if isinstance(value, dict) else value, region)


def _decoded(value: object) -> Any:
    if isinstance(value, str):
        # Snowflake's JSON may hold a bare `undefined`.
        for text in (value, re.sub(r"(?<=:)\s*undefined\b", "null", value)):
            with suppress(ValueError):
                return json.loads(text)
    return value
