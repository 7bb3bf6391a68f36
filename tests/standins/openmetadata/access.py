"""Users, roles, policies and permissions."""

import jsonpatch

from .core import RefusalError, accept, model, reference, reply, route

BOT_ROLES = {"profiler-bot": "ProfilerBotRole", "ingestion-bot": "IngestionBotRole"}
SEEDED_POLICIES = {
    "ProfilerBotPolicy": ["EditAll", "ViewAll", "Trigger"],
    "IngestionBotPolicy": ["Create", "Delete", "EditAll", "ViewAll", "Trigger"],
}
RESOURCES = ["table", "task", "testCase", "testDefinition", "document", "policy", "role", "dashboard"]


def seed(state):
    """What each start of the server does: add what is missing, and put the bots' roles back."""
    for name, operations in SEEDED_POLICIES.items():
        if not state.find("policy", name):
            rule = {"name": name, "effect": "allow", "operations": operations, "resources": ["All"]}
            policy = state.put("policy", {"name": name, "fullyQualifiedName": name, "rules": [rule]})
            role = name.replace("Policy", "Role")
            state.put("role", {"name": role, "fullyQualifiedName": role, "policies": [reference("policy", policy)]})
    for name in ("admin", *BOT_ROLES):
        roles = [reference("role", state.get("role", BOT_ROLES[name]))] if name in BOT_ROLES else []
        user = {"name": name, "fullyQualifiedName": name, "email": f"{name}@example.com", "roles": roles}
        state.put("user", user | {"isAdmin": name == "admin", "isBot": name != "admin"})


def allowed(state, user_name, operation, resource):
    return bool(allowed_of(state, user_name, [operation], resource))


def allowed_of(state, user_name, operations, resource):
    user = state.get("user", user_name)
    roles = [state.get("role", role["id"]) for role in user["roles"]]
    policies = [state.get("policy", policy["id"]) for role in roles for policy in role["policies"]]
    rules = [rule for policy in policies for rule in policy["rules"] if {"All", resource} & set(rule["resources"])]

    def effects(operation):
        wider = {"All", operation, f"{operation[:4]}All"}  # EditAll and ViewAll cover their verbs.
        return {rule["effect"] for rule in rules if not wider.isdisjoint(rule["operations"])}

    return {operation for operation in operations if user["isAdmin"] or effects(operation) == {"allow"}}


def require(state, request, operation, resource):
    if not allowed(state, request.user, operation, resource):
        principal = f"CatalogPrincipal{{name='{request.user}'}}"
        raise RefusalError(403, f"Principal: {principal} operations [{operation}] not allowed")


def require_put(state, request, kind, name):
    exists = state.find(kind, name) is not None
    require(state, request, "EditAll" if exists else "Create", kind)
    request.status = 200 if exists else 201


@route("GET", "/permissions(?:/([a-zA-Z]+))?")
def permissions(state, request, resource):
    user = request.query.get("user", request.user)
    if user != request.user and request.user != "admin":
        raise RefusalError(403, f"Principal: CatalogPrincipal{{name='{request.user}'}} is not admin")
    if resource:
        return resource_permissions(state, user, resource)
    return {"data": [resource_permissions(state, user, name) for name in RESOURCES], "paging": {}}


def resource_permissions(state, user, resource):
    operations = [member.value for member in model("entity.policies.accessControl.resourceDescriptor.Operation")]
    granted = allowed_of(state, user, operations, resource)
    access = {name: "allow" if name in granted else "notAllow" for name in operations}
    covered = tuple(verb for verb in ("Edit", "View") if access[f"{verb}All"] == "allow")
    rows = [
        {"operation": name, "access": value}
        for name, value in access.items()
        if name.endswith("All") or not name.startswith(covered)
    ]
    name = "entity.policies.accessControl.resourcePermission.ResourcePermission"
    return reply(name, {"resource": resource, "permissions": rows})


@route("GET", "/users/(?:loggedInUser|name/([^/]+))")
def get_user(state, request, name):
    return reply("entity.teams.user.User", state.get("user", name or request.user), request, ["roles"])


@route("PUT", "/policies")
def put_policy(state, request):
    body = accept("api.policies.createPolicy.CreatePolicyRequest", request.body)
    require_put(state, request, "policy", body["name"])
    for rule in body["rules"]:
        if unknown := set(rule["resources"]) - {"All", *RESOURCES}:
            raise RefusalError(400, f"Resource type {unknown.pop()} not found")
    return reply("entity.policies.policy.Policy", state.put("policy", body | {"fullyQualifiedName": body["name"]}))


@route("GET", "/policies/name/([^/]+)")
def get_policy(state, request, name):
    return reply("entity.policies.policy.Policy", state.get("policy", name), request)


@route("PATCH", "/policies/([^/]+)")
def patch_policy(state, request, policy_id):
    return patch(state, request, "policy", "entity.policies.policy.Policy", policy_id)


@route("GET", "/roles/name/([^/]+)")
def get_role(state, request, name):
    return reply("entity.teams.role.Role", state.get("role", name), request, ["policies"])


@route("PUT", "/roles")
def put_role(state, request):
    body = accept("api.teams.createRole.CreateRoleRequest", request.body)
    require_put(state, request, "role", body["name"])
    policies = [reference("policy", state.get("policy", name)) for name in body["policies"]]
    role = state.put("role", body | {"fullyQualifiedName": body["name"], "policies": policies})
    return reply("entity.teams.role.Role", role)


@route("PATCH", "/roles/([^/]+)")
def patch_role(state, request, role_id):
    return patch(state, request, "role", "entity.teams.role.Role", role_id)


@route("PATCH", "/users/([^/]+)")
def patch_user(state, request, user_id):
    return patch(state, request, "user", "entity.teams.user.User", user_id)


def patch(state, request, kind, model_name, entity_id, check=lambda state, entity: None):
    require(state, request, "EditAll", kind)
    try:
        patched = jsonpatch.apply_patch(state.get(kind, entity_id), request.body)
    except (jsonpatch.JsonPatchException, jsonpatch.JsonPointerException) as error:
        raise RefusalError(400, str(error)) from None
    check(state, patched)
    state.entities[kind][entity_id] = accept(model_name, patched)
    return state.entities[kind][entity_id]
