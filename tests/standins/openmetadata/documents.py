"""The document store. Each change archives the version before it, and only deleting the document drops those.

Anyone may read all of it, and each change is an event that carries the document and outlasts it.
"""

import json

from .access import require, require_put
from .core import RefusalError, accept, now, page, reply, route
from .history import versions_of

MODEL = "entity.docStore.document.Document"


@route("POST", "/docStore")
def create_document(state, request):
    require(state, request, "Create", "document")
    if state.find("document", request.body["fullyQualifiedName"]):
        raise RefusalError(409, "Entity already exists")
    return put_document(state, request)


@route("PUT", "/docStore")
def put_document(state, request):
    accept("api.docStore.createDocument.CreateDocumentRequest", request.body)
    name = request.body["fullyQualifiedName"]
    require_put(state, request, "document", name)
    text = json.dumps(request.body, sort_keys=True)  # The order of keys is lost.
    if "\\u0000" in text.replace("\\\\", "") or len(name) > 256:
        raise RefusalError(500, "The database refused the document.")
    document = json.loads(text) | {"version": 0.1, "updatedAt": now(), "updatedBy": request.user}
    if old := state.find("document", name):
        if old["data"] == document["data"]:
            return reply(MODEL, old)
        state.series["versions", old["id"]].append(old)
        field = {"name": "data", "oldValue": json.dumps(old["data"]), "newValue": json.dumps(document["data"])}
        change = {"fieldsUpdated": [field], "previousVersion": old["version"]}
        document |= {"changeDescription": change, "incrementalChangeDescription": change}
        document["version"] = round(old["version"] + 0.1, 1)
    state.series["events"].append(document := state.put("document", document))
    return reply(MODEL, document)


@route("GET", "/docStore")
def list_documents(state, request):
    require(state, request, "ViewBasic", "document")
    found = [one for one in state.all("document") if request.query.get("entityType") in (None, one["entityType"])]
    return page(state, request, sorted(found, key=lambda one: one["name"]), lambda one: reply(MODEL, one))


@route("GET", "/docStore/name/([^/]+)")
def get_document(state, request, name):
    require(state, request, "ViewBasic", "document")
    return reply(MODEL, state.get("document", name))


@route("GET", "/docStore/([^/]+)/versions")
def list_versions(state, request, document_id):
    require(state, request, "ViewBasic", "document")
    return {"entityType": "document", "versions": versions_of(state, state.get("document", document_id))}


@route("DELETE", "/docStore/(?:name/)?([^/]+)")
def delete_document(state, request, key):
    require(state, request, "Delete", "document")
    document = state.get("document", key)
    state.series["events"].append(document)
    state.series.pop(("versions", document["id"]), None)
    return state.entities["document"].pop(document["id"])
