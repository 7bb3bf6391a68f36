"""Suggestions as OpenMetadata 1.13 takes them. Nothing removes a duplicate or checks the column."""

from .access import require
from .core import RefusalError, accept, new_id, now, page, parse_link, reference, reply, route
from .history import versioned

MODEL = "entity.feed.suggestion.Suggestion"


def suggestions_of(state):
    if state.has_tasks:
        raise RefusalError(404, "HTTP 404 Not Found")
    return state.entities["suggestion"]


@route("POST", "/suggestions")
def create_suggestion(state, request):
    suggestions = suggestions_of(state)
    body = accept("api.feed.createSuggestion.CreateSuggestionRequest", request.body)
    state.get("table", parse_link(body["entityLink"])[0])
    author = reference("user", state.get("user", request.user))
    suggestion = body | {"id": new_id(), "status": "Open", "createdBy": author, "createdAt": now()}
    suggestions[suggestion["id"]] = suggestion | {"updatedBy": request.user, "updatedAt": now()}
    request.status = 201
    return reply(MODEL, suggestion)


@route("GET", "/suggestions")
def list_suggestions(state, request):
    def fits(suggestion):
        actual = {"entityFQN": parse_link(suggestion["entityLink"])[0], "userId": suggestion["createdBy"]["id"]}
        wanted = all(request.query.get(key, value) == value for key, value in actual.items())
        return wanted and suggestion["status"] == request.query.get("status", "Open")

    return page(state, request, list(filter(fits, suggestions_of(state).values())), lambda item: reply(MODEL, item))


@route("PUT", "/suggestions/([^/]+)(?:/(accept|reject))?")
def change_suggestion(state, request, suggestion_id, verb):
    if (suggestion := suggestions_of(state).get(suggestion_id)) is None:
        raise RefusalError(404, f"Suggestion instance for {suggestion_id} not found")
    if verb is None:
        if request.user not in ("admin", suggestion["createdBy"]["name"]):
            raise RefusalError(403, "Only the author may change a suggestion")
        suggestion |= accept(MODEL, request.body) | {key: suggestion[key] for key in ("createdBy", "createdAt")}
    else:
        owners = state.get("table", parse_link(suggestion["entityLink"])[0]).get("owners")
        if owners and request.user not in ("admin", *(owner["name"] for owner in owners)):  # No policy counts.
            raise RefusalError(403, f"User {request.user} may not {verb} this suggestion")
        if verb == "accept":
            require(state, request, "EditDescription", "table")
        suggestion["status"] = "Accepted" if verb == "accept" else "Rejected"
    if verb == "accept":
        with versioned(state, state.get("table", parse_link(suggestion["entityLink"])[0])["id"], request.user):
            apply(state, suggestion)
    suggestion |= {"updatedBy": request.user, "updatedAt": now()}
    return reply(MODEL, suggestion)


def apply(state, suggestion):
    table_name, column_name = parse_link(suggestion["entityLink"])
    pending = [state.get("table", table_name)]
    while pending:
        field = pending.pop()
        if field["fullyQualifiedName"] == ".".join(filter(None, [table_name, column_name])):
            if suggestion["type"] == "SuggestTagLabel":
                field.setdefault("tags", []).extend(suggestion["tagLabels"])
            else:
                field["description"] = suggestion["description"]
        pending += field.get("columns", field.get("children", []))
