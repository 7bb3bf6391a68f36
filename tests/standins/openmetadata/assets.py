"""Services, databases, schemas, tables and dashboards, and the server's settings."""

import re
from contextlib import nullcontext

from . import history, lineage, tags
from .access import patch, require, require_put
from .core import RefusalError, accept, child_name, new_id, now, page, reference, reply, route

# By path: the kind, its package of models, and its parent's kind and key.
ASSETS = {
    "services/databaseServices": ("databaseService", "services", None, None),
    "services/dashboardServices": ("dashboardService", "services", None, None),
    "databases": ("database", "data", "databaseService", "service"),
    "databaseSchemas": ("databaseSchema", "data", "database", "database"),
    "tables": ("table", "data", "databaseSchema", "databaseSchema"),
    "dashboards": ("dashboard", "data", "dashboardService", "service"),
}
PATHS = f"/({'|'.join(ASSETS)})"
OPTIONAL = [
    "owners",
    "tags",
    "tableProfilerConfig",
    "customMetrics",
    "tableConstraints",
    "joins",
    "profile",
    "testSuite",
]
REGEX_FILTERS = {"databaseRegex": None, "tableRegex": None, "databaseSchemaRegex": "databaseSchema"}


def model_names(path):
    kind, package, *_ = ASSETS[path]
    title = kind[0].upper() + kind[1:]
    return f"api.{package}.create{title}.Create{title}Request", f"entity.{package}.{kind}.{title}"


def show(path, entity, request):
    shown = reply(model_names(path)[1], entity, request, OPTIONAL)
    if "columns" in shown and not request.fields & {"tags", "*"}:
        shown["columns"] = [{key: item for key, item in column.items() if key != "tags"} for column in shown["columns"]]
    return shown


@route("GET", "/system/version")
def version(state, _request):
    return {"version": state.version, "revision": "standin", "timestamp": 0}


@route("GET", "/system/settings/profilerConfiguration")
def get_settings(state, _request):
    return state.settings.get("profilerConfiguration")


@route("PUT", "/system/settings")
def put_settings(state, request):
    require(state, request, "Create", "settings")
    state.settings[request.body["config_type"]] = accept("settings.settings.Settings", request.body)
    return request.body


@route("GET", r"/services/testConnectionDefinitions/name/(\w+)\.testConnectionDefinition")
def connection_test(_state, _request, name):
    steps = [{"name": "CheckAccess", "description": "Log in.", "mandatory": True}]
    definition = {"id": new_id(), "name": name, "steps": steps}
    return reply("entity.services.connections.testConnectionDefinition.TestConnectionDefinition", definition)


@route("PUT", PATHS)
def put_asset(state, request, path):
    kind, _, parent_kind, parent_key = ASSETS[path]
    entity = accept(model_names(path)[0], request.body)
    parent = state.get(parent_kind, entity[parent_key]) if parent_kind else {}
    entity["fullyQualifiedName"] = child_name(parent.get("fullyQualifiedName"), entity["name"])
    require_put(state, request, kind, entity["fullyQualifiedName"])
    if parent:
        entity |= {key: parent[key] for key in ("service", "database", "serviceType") if key in parent}
        entity[parent_key] = reference(parent_kind, parent)
    if kind == "table":
        name_columns(entity["columns"], entity["fullyQualifiedName"])
        check_constraints(state, entity)
        if old := state.find(kind, entity["fullyQualifiedName"]):
            with history.versioned(state, old["id"], request.user, is_patch=False):
                entity = state.put(kind, merge_table(state, old, entity))
            return reply(model_names(path)[1], entity)
        entity |= {"version": 0.1, "updatedAt": now(), "updatedBy": request.user}
    return reply(model_names(path)[1], state.put(kind, entity))


def name_columns(columns, parent):
    for column in columns:
        column["fullyQualifiedName"] = child_name(parent, column["name"])
        name_columns(column.get("children", []), column["fullyQualifiedName"])


def check_column(table, name):
    if name.lower() not in [column["name"].lower() for column in table["columns"]]:
        raise RefusalError(400, f"Invalid column name {name}")


def check_other_column(state, full_name, own):
    table, _, column = full_name.rpartition(".")
    check_column(own if table == own["fullyQualifiedName"] else state.get("table", table), column)


def check_constraints(state, table):
    for constraint in table.get("tableConstraints", []):
        for name in constraint.get("columns", []):
            check_column(table, name)
        for full_name in constraint.get("referredColumns", []):
            check_other_column(state, full_name, table)


def merge_table(state, old, new):
    """As after metadata ingestion: a renamed column loses all it had, and a retyped one its lineage."""
    columns = {column["name"].lower(): column for column in new["columns"]}
    for before in old["columns"]:
        after = columns.get(before["name"].lower(), {})
        after |= {key: before[key] for key in ("description", "tags") if before.get(key)}
        if after.get("dataType") != before["dataType"]:
            lineage.forget_column(state, before["fullyQualifiedName"])
    return old | new | {"deleted": False}


def is_included(entity, request):
    return request.query.get("include", "non-deleted") in ("all", "deleted" if entity.get("deleted") else "non-deleted")


@route("GET", PATHS)
def list_assets(state, request, path):
    def fits(entity):
        parents = [key for key in ("service", "database", "databaseSchema") if key in request.query]
        if not is_included(entity, request) or any(
            entity[key]["fullyQualifiedName"] != request.query[key] for key in parents
        ):
            return False
        name = "fullyQualifiedName" if request.query.get("regexFilterByFqn") else "name"
        return all(
            bool(re.match(request.query[key], entity.get(part, entity)[name], re.IGNORECASE))
            == (request.query.get("regexMode") != "exclude")
            for key, part in REGEX_FILTERS.items()
            if key in request.query
        )

    found = sorted(filter(fits, state.all(ASSETS[path][0])), key=lambda entity: entity["name"])
    return page(state, request, found, lambda entity: show(path, entity, request))


@route("GET", PATHS + "/(?:name/)?([^/]+)")
def get_asset(state, request, path, key):
    if not is_included(entity := state.get(ASSETS[path][0], key), request):
        raise RefusalError(404, f"{ASSETS[path][0]} instance for {key} not found")
    return show(path, entity, request)


@route("PATCH", PATHS + "/([^/]+)")
def patch_asset(state, request, path, entity_id):
    with history.versioned(state, entity_id, request.user) if path == "tables" else nullcontext():
        return patch(state, request, ASSETS[path][0], model_names(path)[1], entity_id, tags.check_labels)


@route("DELETE", PATHS + "/([^/]+)")
def delete_asset(state, request, path, entity_id):
    require(state, request, "Delete", ASSETS[path][0])
    doomed = state.get(ASSETS[path][0], entity_id)
    for kind, entities in state.entities.items():
        for entity in state.all(kind):
            if not f"{entity.get('fullyQualifiedName')}.".startswith(doomed["fullyQualifiedName"] + "."):
                continue
            if request.query.get("hardDelete") == "true":
                del entities[entity["id"]]
            elif kind != "testCase":
                entity |= {"deleted": True, "updatedAt": now()}
    return doomed


@route("PUT", "/tables/([^/]+)/tableProfilerConfig")
def put_profiler_config(state, request, table_id):
    require(state, request, "EditDataProfile", "table")
    table = state.get("table", table_id)
    table["tableProfilerConfig"] = accept("entity.data.table.TableProfilerConfig", request.body)
    return reply("entity.data.table.Table", table)


@route("PUT", "/tables/([^/]+)/joins")
def put_joins(state, request, table_id):
    require(state, request, "EditAll", "table")
    table, joins = state.get("table", table_id), accept("entity.data.table.TableJoins", request.body)
    if joins.get("dayCount") != 1:
        raise RefusalError(400, "Date range can only include one day")
    for join in joins.get("columnJoins", []):
        check_column(table, join["columnName"])
        for other in join["joinedWith"]:
            check_other_column(state, other["fullyQualifiedName"], table)
    table["joins"] = joins
    return reply("entity.data.table.Table", table)


@route("PUT", "/tables/([^/]+)/tableProfile")
def put_profile(state, request, table_id):
    require(state, request, "EditDataProfile", "table")
    table = state.get("table", table_id)
    profile = accept("api.data.createTableProfile.CreateTableProfileRequest", request.body)
    state.series["profile", table_id].append(profile["tableProfile"])
    for column in profile.get("columnProfile", []):
        if column["name"] not in [known["name"] for known in table["columns"]]:
            raise RefusalError(400, f"Invalid column name {column['name']}")
        state.series["profile", table_id, column["name"]].append(column)
    return reply("entity.data.table.Table", table)


@route("GET", "/tables/([^/]+)/tableProfile/latest")
def latest_profile(state, _request, name):
    table = state.get("table", name)

    def latest(*key):
        profiles = state.series[("profile", table["id"], *key)]
        return {"profile": max(profiles, key=lambda profile: profile["timestamp"])} if profiles else {}

    columns = [column | latest(column["name"]) for column in table["columns"]]
    return reply("entity.data.table.Table", table | latest() | {"columns": columns})
