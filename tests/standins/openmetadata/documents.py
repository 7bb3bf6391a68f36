"""The document store."""

import json

from .access import require, require_put
from .core import RefusalError, accept, reply, route

MODEL = "entity.docStore.document.Document"


@route("PUT", "/docStore")
def put_document(state, request):
    accept("api.docStore.createDocument.CreateDocumentRequest", request.body)
    name = request.body["fullyQualifiedName"]
    require_put(state, request, "document", name)
    text = json.dumps(request.body, sort_keys=True)  # The order of keys is lost.
    if "\\u0000" in text.replace("\\\\", "") or len(name) > 256:
        raise RefusalError(500, "The database refused the document.")
    version = (state.find("document", name) or {}).get("version", 0) + 0.1
    return reply(MODEL, state.put("document", json.loads(text) | {"version": round(version, 1)}))


@route("GET", "/docStore/name/([^/]+)")
def get_document(state, request, name):
    require(state, request, "ViewBasic", "document")
    return reply(MODEL, state.get("document", name))


@route("DELETE", "/docStore/name/([^/]+)")
def delete_document(state, request, name):
    require(state, request, "Delete", "document")
    return state.entities["document"].pop(state.get("document", name)["id"])
