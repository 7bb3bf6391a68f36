"""A table's versions. One user's patches within ten minutes become one, which remembers only the last of them."""

import copy
import json
from contextlib import contextmanager

from .access import require
from .core import now, route

SESSION_MS = 10 * 60 * 1000


@contextmanager
def versioned(state, table_id, user, *, is_patch=True):
    old = copy.deepcopy(state.get("table", table_id))
    yield
    new = state.get("table", table_id)
    if new == old:
        return
    was, texts = descriptions(old), descriptions(new)
    updated = [
        {"name": name, "oldValue": was[name], "newValue": text}
        for name, text in texts.items()
        if was.get(name) not in (None, text)
    ]
    is_same_session = old["version"] > 0.1 and old["updatedBy"] == user and now() - old["updatedAt"] <= SESSION_MS
    if not (is_patch and is_same_session):
        state.series["versions", table_id].append(old)
        new["version"] = round(old["version"] + 0.1, 1)
    new |= {"updatedAt": now(), "updatedBy": user, "incrementalChangeDescription": {"fieldsUpdated": updated}}


def descriptions(table):
    prefix = table["fullyQualifiedName"]
    fields = {f"columns{one['fullyQualifiedName'].removeprefix(prefix)}.description": one for one in table["columns"]}
    return {name: one["description"] for name, one in {"description": table, **fields}.items() if "description" in one}


@route("GET", "/tables/([^/]+)/versions")
def list_versions(state, request, table_id):
    require(state, request, "ViewBasic", "table")
    return {"entityType": "table", "versions": versions_of(state, state.get("table", table_id))}


def versions_of(state, entity):
    """Newest first, each as the JSON that the database holds."""
    return [json.dumps(one) for one in (entity, *reversed(state.series["versions", entity["id"]]))]
