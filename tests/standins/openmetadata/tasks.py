"""Suggestions as OpenMetadata 2.x takes them: as tasks. Nothing removes a duplicate."""

import json

from .access import require
from .core import RefusalError, accept, new_id, now, page, parse_link, reference, reply, route
from .history import versioned

MODEL = "entity.tasks.task.Task"
PAYLOADS = {
    "Suggestion": "type.suggestionPayload.SuggestionPayload",
    "CustomTask": "type.genericTaskPayload.GenericTaskPayload",
}
OPTIONAL = ["payload", "about", "assignees", "createdBy", "resolution"]


def tasks_of(state):
    if not state.has_tasks:
        raise RefusalError(404, "HTTP 404 Not Found")
    return state.entities["task"]


@route("POST", "/tasks")
def create_task(state, request):
    tasks = tasks_of(state)
    body = accept("api.tasks.createTask.CreateTaskRequest", request.body)
    accept(PAYLOADS[body["type"]], body.get("payload"))
    table = state.get("table", parse_link(body["about"])[0])
    require(state, request, "Create", "task")
    require(state, request, "CreateTask", "table")
    number = f"TASK-{len(tasks) + 1:05d}"
    task = {"name": number} | body | {"id": new_id(), "taskId": number, "fullyQualifiedName": number, "status": "Open"}
    task |= {"about": reference("table", table), "createdBy": reference("user", state.get("user", request.user))}
    task["assignees"] = table.get("owners", [])
    tasks[task["id"]] = task | {"createdAt": now(), "updatedBy": request.user}
    request.status = 201
    return reply(MODEL, task)


@route("GET", "/tasks")
def list_tasks(state, request):
    query = request.query

    def fits(task):
        if "statusGroup" in query:
            status_fits = (task["status"] == "Open") == (query["statusGroup"] == "open")
        else:
            status_fits = task["status"] == query.get("status", "Open")
        about = task["about"]["fullyQualifiedName"]
        return (
            status_fits
            and about.startswith(query.get("aboutEntity", ""))  # Descendants match, and perhaps more.
            and query.get("type", task["type"]) == task["type"]
            and query.get("createdBy", task["createdBy"]["name"]) == task["createdBy"]["name"]
        )

    def show(task):
        """A task outlives its table. It is still listed under that name, and is then about nothing."""
        table = state.entities["table"].get(task["about"]["id"])
        about = {"about": task["about"] | {"deleted": table.get("deleted", False)}} if table else {}
        return reply(MODEL, {key: task[key] for key in task if key != "about"} | about, request, OPTIONAL)

    return page(state, request, list(filter(fits, tasks_of(state).values())), show)


@route("POST", "/tasks/([^/]+)/(resolve|close)")
def end_task(state, request, task_id, verb):
    task = state.get("task", task_id)
    require(state, request, "CloseTask" if verb == "close" else "ResolveTask", "task")
    if task["status"] != "Open":
        raise RefusalError(400, f"Task {task['taskId']} is not open")
    task["status"] = "Cancelled" if verb == "close" else request.body["resolutionType"]
    task |= {"updatedBy": request.user, "updatedAt": now()}
    if task["status"] == "Approved" and task["type"] == "Suggestion":
        with versioned(state, task["about"]["id"], request.user):  # It looks for no edit since the filing.
            apply(state.get("table", task["about"]["id"]), task["payload"])
    return reply(MODEL, task)


def apply(table, payload):
    """A path that leads nowhere is only logged. A tag lands on the table unless its path holds `::`."""
    path, value = payload["fieldPath"], payload["suggestedValue"]
    if payload["suggestionType"] == "Tag":
        labels = [accept("type.tagLabel.TagLabel", label) for label in json.loads(value)]
        (resolve_path(table, path) if "::" in path else table).setdefault("tags", []).extend(labels)
    elif (target := resolve_path(table, path)) is not None:
        target["description"] = value


def upgrade(state, version):
    """From 1.13: each suggestion becomes a task that is named by its number, and keeps its author."""
    state.version = version
    for number, old in enumerate(state.entities.pop("suggestion", {}).values(), start=1):
        table, column = parse_link(old["entityLink"])
        task = {key: old[key] for key in ("id", "createdBy", "createdAt", "updatedAt", "updatedBy")}
        task |= dict.fromkeys(("name", "taskId", "fullyQualifiedName"), f"TASK-{number:05d}")
        task |= {"category": "MetadataUpdate", "type": "Suggestion", "createdById": old["createdBy"]["id"]}
        task["status"] = old["status"].replace("Accepted", "Approved")
        task["about"] = reference("table", state.get("table", table))
        kind, value = (
            ("Tag", json.dumps(old["tagLabels"])) if "tagLabels" in old else ("Description", old["description"])
        )
        task["payload"] = {"suggestionType": kind, "suggestedValue": value, "source": "User"}
        task["payload"]["fieldPath"] = f"columns.{column}" if column else "description"
        state.entities["task"][task["id"]] = task


def resolve_path(table, path):
    """As the server did before it learnt nested and quoted names: only the first part counts."""
    if path == "description":
        return table
    name = path.split("::")[1] if "::" in path else path.split(".")[1].split("[")[0]
    children = [child for column in table["columns"] for child in column.get("children", [])]
    return next((column for column in [*table["columns"], *children] if column["name"] == name), None)
