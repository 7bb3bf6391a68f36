"""Classifications and their tags."""

from .access import require_put
from .core import RefusalError, accept, child_name, reference, reply, route

CLASSIFICATION, TAG = "entity.classification.classification.Classification", "entity.classification.tag.Tag"


@route("PUT", "/classifications")
def put_classification(state, request):
    body = accept("api.classification.createClassification.CreateClassificationRequest", request.body)
    require_put(state, request, "classification", body["name"])
    return reply(CLASSIFICATION, state.put("classification", body | {"fullyQualifiedName": body["name"]}))


@route("PUT", "/tags")
def put_tag(state, request):
    body = accept("api.classification.createTag.CreateTagRequest", request.body)
    parent = state.get("classification", body["classification"])
    name = child_name(parent["name"], body["name"])
    require_put(state, request, "tag", name)
    tag = body | {"fullyQualifiedName": name, "classification": reference("classification", parent)}
    return reply(TAG, state.put("tag", tag))


@route("GET", "/(classification|tag)s/name/([^/]+)")
def get_by_name(state, request, kind, name):
    return reply(TAG if kind == "tag" else CLASSIFICATION, state.get(kind, name), request)


def check_labels(state, entity):
    """The tags that a server ships with, or has ingested, aren't kept here. Ours must have been created."""
    for field in (entity, *entity.get("columns", ())):
        for name in (label["tagFQN"] for label in field.get("tags") or ()):
            if name.startswith("YearProfiler.") and not state.find("tag", name):
                raise RefusalError(404, f"tag instance for {name} not found")
