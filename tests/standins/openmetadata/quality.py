"""Test definitions, test cases, their results by dimension, and incidents."""

import re

from .access import patch, require, require_put
from .core import RefusalError, accept, child_name, new_id, now, page, parse_link, reference, reply, route

DEFINITION, CASE = "tests.testDefinition.TestDefinition", "tests.testCase.TestCase"
CASES = "/dataQuality/testCases"
OPTIONAL = ["testCaseResult", "testDefinition", "testSuite", "owners", "incidentId"]


def seed(state):
    """Those of the server's own definitions that we use."""
    parameters = [
        {"name": "sqlExpression", "required": True},
        *({"name": n} for n in ("strategy", "operator", "threshold")),
    ]
    kinds = {"tableCustomSQLQuery": "TABLE", "columnValuesToBeNotNull": "COLUMN", "columnValuesToBeUnique": "COLUMN"}
    for name, kind in kinds.items():
        definition = {"name": name, "fullyQualifiedName": name, "description": name, "entityType": kind}
        definition |= {"testPlatforms": ["OpenMetadata"], "parameterDefinition": parameters * (kind == "TABLE")}
        definition["validatorClass"] = f"{name[0].upper()}{name[1:]}Validator"
        state.put(
            "testDefinition", definition | {"enabled": True, "supportedDataTypes": ["DECIMAL", "VARCHAR", "DATE"]}
        )


def check_name(name):
    if re.search(r'::|[>"\x00-\x1f]', name) or len(name) > 256:
        raise RefusalError(400, "name must match the pattern for entity names")


def check_columns(state, case):
    table_name, column = parse_link(case["entityLink"])
    known = {None, *(one["name"] for one in state.get("table", table_name)["columns"])}
    if unknown := {column, *case.get("dimensionColumns", [])} - known:
        raise RefusalError(400, f"Invalid column name {unknown.pop()}")


@route("PUT", "/dataQuality/testDefinitions")
def put_definition(state, request):
    body = accept("api.tests.createTestDefinition.CreateTestDefinitionRequest", request.body)
    check_name(body["name"])
    require_put(state, request, "testDefinition", body["name"])
    if not body["testPlatforms"]:
        raise RefusalError(400, "testPlatforms must not be empty")
    return reply(DEFINITION, state.put("testDefinition", body | {"fullyQualifiedName": body["name"], "enabled": True}))


@route("GET", "/dataQuality/testDefinitions/(?:name/)?([^/]+)")
def get_definition(state, request, name):
    return reply(DEFINITION, state.get("testDefinition", name), request)


@route("PATCH", "/dataQuality/testDefinitions/([^/]+)")
def patch_definition(state, request, definition_id):
    return patch(state, request, "testDefinition", DEFINITION, definition_id)


@route("POST", CASES)
@route("PUT", CASES)
def put_case(state, request):
    body = accept("api.tests.createTestCase.CreateTestCaseRequest", request.body)
    check_name(body["name"])
    table_name, column = parse_link(body["entityLink"])
    table, definition = state.get("table", table_name), state.get("testDefinition", body["testDefinition"])
    target = child_name(table_name, column) if column else table_name
    name = child_name(target, body["name"])
    require(
        state, request, "CreateTests" if state.has_tasks and not state.find("testCase", name) else "EditTests", "table"
    )
    if request.method == "POST" and state.find("testCase", name):
        raise RefusalError(409, "Entity already exists")
    if (definition["entityType"] == "COLUMN") != bool(column):
        raise RefusalError(400, f"The entity link doesn't suit a {definition['entityType']} test definition")
    check_columns(state, body)
    declared = {parameter["name"] for parameter in definition.get("parameterDefinition", [])}
    if {parameter["name"] for parameter in body.get("parameterValues", [])} - declared:
        raise RefusalError(400, "Parameter Values doesn't match Test Definition Parameters")
    required = {
        parameter["name"] for parameter in definition.get("parameterDefinition", []) if parameter.get("required")
    }
    if missing := required - {parameter["name"] for parameter in body.get("parameterValues", [])}:
        raise RefusalError(400, f"Required parameter {missing.pop()} is not passed in parameterValues")
    suite = table["testSuite"] = {
        "id": table["id"],
        "type": "testSuite",
        "fullyQualifiedName": f"{table_name}.testSuite",
    }
    case = body | {"fullyQualifiedName": name, "entityFQN": target, "testSuite": suite}
    return reply(CASE, state.put("testCase", case | {"testDefinition": reference("testDefinition", definition)}))


@route("GET", CASES)
def list_cases(state, request):
    require(state, request, "ViewTests", "table")
    if suite := request.query.get("testSuiteId"):
        own = [case for case in state.all("testCase") if case["testSuite"]["id"] == suite]
        return page(state, request, own, lambda case: reply(CASE, case, request, OPTIONAL))
    table_name, _ = parse_link(request.query["entityLink"])
    like = re.escape(table_name).replace("_", ".") + (r"(\..*)?" if request.query.get("includeAllTests") else "")
    found = [case for case in state.all("testCase") if re.fullmatch(like, case["entityFQN"])]
    return page(state, request, found, lambda case: reply(CASE, case, request, OPTIONAL))


@route("GET", "/dataQuality/testSuites/([^/]+)")
def get_suite(state, request, suite_id):
    name = state.get("table", suite_id)["testSuite"]["fullyQualifiedName"]
    return reply("tests.testSuite.TestSuite", {"id": suite_id, "name": name, "fullyQualifiedName": name}, request)


@route("DELETE", CASES + "/([^/]+)")
def delete_case(state, request, case_id):
    require(state, request, "Delete", "testCase")
    return state.entities["testCase"].pop(state.get("testCase", case_id)["id"])


@route("PATCH", CASES + "/([^/]+)")
def patch_case(state, request, case_id):
    if not state.has_tasks and any(change["path"] == "/autoCloseIncident" for change in request.body):
        raise RefusalError(400, 'Unrecognized field "autoCloseIncident"')
    return patch(state, request, "testCase", CASE, case_id, check_columns)


@route("POST", CASES + "/testCaseResults/([^/]+)")
def add_result(state, request, name):
    require(state, request, "EditTests", "table")
    case = state.get("testCase", name)
    result = accept("api.tests.createTestCaseResult.CreateTestCaseResult", request.body) | {"id": new_id()}
    results = state.series["results", case["id"]]
    if len(str(result["timestamp"])) < 12:
        raise RefusalError(400, "Timestamp must be in milliseconds")
    dimensions = result.pop("dimensionResults", [])
    keys = [dimension["dimensionKey"] for dimension in dimensions]
    if len(set(keys)) < len(keys) or result["timestamp"] in [earlier["timestamp"] for earlier in results]:
        raise RefusalError(409, "Entity already exists")
    stamp = {"testCaseResultId": result["id"], "timestamp": result["timestamp"]}
    state.series["dimensions", case["id"]] += [dimension | stamp for dimension in dimensions]
    results.append(result)
    if result["timestamp"] == max(earlier["timestamp"] for earlier in results):
        case |= {"testCaseResult": result, "testCaseStatus": result["testCaseStatus"]}
        follow_with_incident(state, case, request.user)
    if result["testCaseStatus"] == "Failed":
        state.series["alerts"].append(case["fullyQualifiedName"])
    request.status = 201
    return reply("tests.basic.TestCaseResult", result)


def follow_with_incident(state, case, user):
    is_open = open_incident(state, case) is not None
    if case["testCaseStatus"] == "Failed" and not is_open:
        add_status(state, case, "New", user)
    elif case["testCaseStatus"] == "Success" and is_open and case.get("autoCloseIncident"):
        add_status(state, case, "Resolved", user, {})  # No reason, which the client's model would refuse.


def open_incident(state, case):
    statuses = state.series["incidents", case["id"]]
    return statuses[-1]["stateId"] if statuses and statuses[-1]["testCaseResolutionStatusType"] != "Resolved" else None


def add_status(state, case, kind, user, details=None):
    statuses = state.series["incidents", case["id"]]
    status = {
        "id": new_id(),
        "stateId": open_incident(state, case) or new_id(),
        "timestamp": max([now(), *(earlier["timestamp"] + 1 for earlier in statuses)]),
        "testCaseResolutionStatusType": kind,
        "testCaseReference": reference("testCase", case),
        "updatedBy": reference("user", state.get("user", user)),
    }
    statuses.append(status if details is None else status | {"testCaseResolutionStatusDetails": details})
    return statuses[-1]


def within(request, records):
    start, end = int(request.query.get("startTs", 0)), int(request.query.get("endTs", 2**63))
    found = [record for record in records if start <= record["timestamp"] <= end]
    return sorted(found, key=lambda record: -record["timestamp"])


@route("GET", CASES + "/testCaseResults/([^/]+)")
def list_results(state, request, name):
    found = within(request, state.series["results", state.get("testCase", name)["id"]])
    return {"data": found, "paging": {"total": len(found)}}


@route("GET", CASES + "/dimensionResults/([^/]+)")
def list_dimensions(state, request, name):
    found = within(request, state.series["dimensions", state.get("testCase", name)["id"]])
    wanted = request.query.get("dimensionName")
    found = [item for item in found if wanted in (None, item["dimensionKey"].split("=")[0])]
    data = [reply("tests.basic.TestCaseDimensionResult", item) for item in found]
    return {"data": data, "paging": {"total": len(data), "after": "never-follow-this"}}


@route("GET", CASES + "/testCaseIncidentStatus")
def list_incidents(state, request):
    if not {"startTs", "endTs"} <= set(request.query):
        raise RefusalError(400, "startTs and endTs must not be null")
    case = state.get("testCase", request.query["testCaseFQN"])
    oldest_first = within(request, state.series["incidents", case["id"]])[::-1]  # The real order isn't known.
    return page(state, request, oldest_first, cursor="offset")


@route("POST", CASES + "/testCaseIncidentStatus")
def change_incident(state, request):
    require(state, request, "EditTests", "table")
    body = accept("api.tests.createTestCaseResolutionStatus.CreateTestCaseResolutionStatus", request.body)
    case = state.get("testCase", body["testCaseReference"])
    details = body.get("testCaseResolutionStatusDetails")
    if body["testCaseResolutionStatusType"] == "Resolved" and "resolvedBy" not in (details or {}):
        raise RefusalError(400, "resolvedBy must not be null")
    return add_status(state, case, body["testCaseResolutionStatusType"], request.user, details)
