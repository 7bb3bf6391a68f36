"""What the resources share: routes, refusals, model checks, paging and the store."""

import base64
import importlib
import json
import re
import time
import uuid
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

from pydantic import ValidationError

ROUTES = []
LINK = re.compile(r"<#E::table::((?:[^:<>|]|:[^:<>|])+)(?:::columns::((?:[^:<>|]|:[^:<>|])+))?>")


class RefusalError(Exception):
    def __init__(self, status, message):
        super().__init__(message)
        self.status = status


@dataclass
class Request:
    method: str
    path: str
    query: dict
    body: object
    user: str
    status: int = 200

    @property
    def fields(self):
        return set(filter(None, self.query.get("fields", "").split(",")))


class State:
    def __init__(self, version):
        self.version = version
        self.entities = defaultdict(dict)  # By kind, then by id.
        self.series = defaultdict(list)
        self.settings = {}
        self.page_size = 1_000_000

    @property
    def has_tasks(self):
        return not self.version.startswith("1.")

    def all(self, kind):
        return list(self.entities[kind].values())

    def find(self, kind, name):
        return next((entity for entity in self.all(kind) if entity["fullyQualifiedName"] == name), None)

    def get(self, kind, key):
        """By id or by fully qualified name."""
        entity = self.entities[kind].get(key) or self.find(kind, key)
        if entity is None:
            raise RefusalError(404, f"{kind} instance for {key} not found")
        return entity

    def put(self, kind, entity):
        """Like the server's PUT, this builds the entity afresh and keeps only its id."""
        old = self.find(kind, entity["fullyQualifiedName"])
        entity = {**entity, "id": old["id"] if old else new_id()}
        self.entities[kind][entity["id"]] = entity
        return entity


def route(method, pattern):
    """Register a handler of `(state, request, *groups of the path)`."""

    def register(handler):
        ROUTES.append((method, re.compile(pattern), handler))
        return handler

    return register


def model(name):
    module, _, class_name = name.rpartition(".")
    return getattr(importlib.import_module(f"metadata.generated.schema.{module}"), class_name)


@lru_cache(maxsize=2000)
def check(name, text):
    model(name).model_validate(json.loads(text))


def accept(name, body):
    """The request's body without its nulls, if the named model takes it."""
    try:
        check(name, json.dumps(body))
    except ValidationError as error:
        raise RefusalError(400, f"Invalid request format: {error}") from None
    return without_nulls(body)


def reply(name, entity, request=None, optional=()):
    """The entity, checked, with those of its `optional` fields that the request asked for."""
    check(name, json.dumps(entity))
    asked = request.fields if request else {"*"}
    if unknown := asked - {"*", *model(name).model_fields}:
        raise RefusalError(400, f"Invalid field name {unknown.pop()}")
    return {key: value for key, value in entity.items() if key not in optional or asked & {key, "*"}}


def without_nulls(value):
    if isinstance(value, dict):
        return {key: without_nulls(item) for key, item in value.items() if item is not None}
    return [without_nulls(item) for item in value] if isinstance(value, list) else value


def page(state, request, items, show=lambda item: item, cursor="after"):
    limit = int(request.query.get("limit", 10))
    if not 0 <= limit <= 1_000_000:
        raise RefusalError(400, "query param limit must be less than or equal to 1000000")
    start = int(base64.b64decode(request.query[cursor])) if request.query.get(cursor) else 0
    end = start + min(limit, state.page_size)
    after = {"after": base64.b64encode(str(end).encode()).decode()} if end < len(items) else {}
    return {"data": [show(item) for item in items[start:end]], "paging": {"total": len(items), **after}}


def parse_link(link):
    """The table's name, and the column's or None."""
    if not (match := LINK.fullmatch(link)):
        raise RefusalError(400, f"Entity link was not found in {link}")
    return match.groups()


def child_name(parent, name):
    quoted = f'"{name}"' if "." in name else name
    return f"{parent}.{quoted}" if parent else quoted


def reference(kind, entity):
    return {"type": kind, **{key: entity[key] for key in ("id", "name", "fullyQualifiedName")}}


def new_id():
    return str(uuid.uuid4())


def now():
    return time.time_ns() // 1_000_000
