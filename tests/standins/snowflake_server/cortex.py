"""AI_COMPLETE, with scripted answers."""

import json
import re

from script import refuse, script
from sqlglot import exp

ARGUMENTS = ("model", "prompt", "model_parameters", "response_format", "show_details", "return_error_details")
MODELS = {
    "llama3.1-8b", "llama3.3-70b", "claude-haiku-4-5", "claude-sonnet-4-5", "claude-sonnet-4-6",
    "claude-sonnet-5", "claude-opus-5", "openai-gpt-5-mini", "openai-gpt-5.4-mini", "openai-gpt-5.4-nano",
}  # fmt: skip
LEGACY_MODELS = {"mistral-large2", "mistral-7b", "mixtral-8x7b", "llama3.1-70b", "llama3-8b", "llama3-70b"}
REFUSED_KEYWORDS = {
    "minLength", "maxLength", "format", "minimum", "maximum", "multipleOf", "minItems", "maxItems",
    "uniqueItems", "contains", "patternProperties", "minProperties", "maxProperties", "propertyNames",
}  # fmt: skip
DEFAULT_ANSWER = "Business detail that the source system records for the entry."


def install(duck):
    duck.create_function(
        "standin_complete", complete, ["VARCHAR"] * 2, "VARCHAR", null_handling="special", side_effects=True
    )


def rewrite(arguments):
    """Check a call as Snowflake does when it compiles, and hand its prompt to `complete`."""
    named = {}
    for position, argument in enumerate(arguments):
        if isinstance(argument, exp.Kwarg):
            named[argument.this.name.lower()] = argument.expression
        else:
            named[ARGUMENTS[position]] = argument
    if set(named) - set(ARGUMENTS) or not {"model", "prompt"} <= set(named):
        refuse(1044, "Invalid argument types for function 'AI_COMPLETE'", "42P13")
    prompt = named.pop("prompt")
    options = {name: constant(value) for name, value in named.items()}
    if options["model"] in {*LEGACY_MODELS, *script["retired_models"]}:
        refuse(100351, f"The model {options['model']} has been in legacy state, please use other models")
    if options["model"] not in MODELS:
        refuse(100351, f'Request failed with remote service error: 400 unknown model "{options["model"]}"')
    shape = options.get("response_format") or {"type": "json"}
    if not isinstance(shape, dict) or shape.get("type") != "json" or refused(shape.get("schema", {})):
        refuse(100351, "Request failed with remote service error: 400 input schema validation error")
    call = exp.Anonymous(this="standin_complete", expressions=[prompt, exp.Literal.string(json.dumps(options))])
    return exp.cast(call, exp.DataType.Type.JSON)


def constant(node):
    if isinstance(node, (exp.Literal, exp.Boolean, exp.Null)):
        value = node.to_py()
        return value if isinstance(value, (str, int, type(None))) else float(value)
    if isinstance(node, exp.RawString):
        return node.name
    if isinstance(node, exp.ParseJSON):
        return json.loads(constant(node.this))
    if isinstance(node, (exp.Cast, exp.Paren)):
        return constant(node.this)
    if isinstance(node, exp.Struct):
        return {pair.this.name: constant(pair.expression) for pair in node.expressions}
    if isinstance(node, exp.Array):
        return [constant(item) for item in node.expressions]
    return refuse(1015, f"argument {node.sql('snowflake')} to function AI_COMPLETE needs to be a string literal")


def refused(schema):
    properties = schema.get("properties", {})
    children = [*properties.values(), *([schema["items"]] if "items" in schema else [])]
    bad_names = [name for name in properties if not re.fullmatch(r"[\w-]{1,64}", name)]
    return bool(REFUSED_KEYWORDS & set(schema) or bad_names) or any(map(refused, children))


def complete(prompt, options_json):
    options = json.loads(options_json)
    script["prompts"].append({"prompt": prompt, **options})
    value, error = scripted(prompt or "", options.get("response_format"))
    if value is not None and options.get("show_details"):
        structured = {"structured_output": [{"raw_message": value}]}
        value = structured if options.get("response_format") else {"choices": [{"messages": value}]}
        value |= {"model": options["model"], "usage": {"total_tokens": len(prompt) // 4}}
    if options.get("return_error_details"):
        return json.dumps({"value": value, "error": error})
    return None if value is None else json.dumps(value)


def scripted(prompt, shape):
    for rule in reversed(script["answers"]):
        if re.search(rule["pattern"], prompt, re.DOTALL):
            answers = rule["answers"]
            return (answers.pop(0) if len(answers) > 1 else answers[0]), rule["error"]
    return (example(shape["schema"]) if shape else DEFAULT_ANSWER), None


def example(schema):
    if "enum" in schema:
        return schema["enum"][0]
    if schema.get("type") == "object":
        return {name: example(child) for name, child in schema.get("properties", {}).items()}
    return {"array": [], "boolean": True, "number": 0, "integer": 0}.get(str(schema.get("type")), DEFAULT_ANSWER)
