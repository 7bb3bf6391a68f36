"""fakesnow's server with a statement log, scripted failures and the functions it lacks.

Runs in fakesnow's own venv. Prints its port, and exits when its standard input closes.
"""

import asyncio
import gc
import gzip
import json
import logging
import os
import re
import socket
import sys
import threading
import time
import warnings

import constants
import cortex
import dialect
import documents
import history
import lineage
import shortcuts
import tables
import uvicorn
import views
from fakesnow.server import login_request, query_request, routes, shared_fs, to_conn, to_token
from script import script
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

session_parameters = {}
ended_sessions = set()


async def read_json(request):
    body = await request.body()
    return json.loads(gzip.decompress(body) if request.headers.get("Content-Encoding") else body)


def sql_error(errno, message, sqlstate="22000"):
    code = f"{errno:06d}"
    data = {"errorCode": code, "sqlState": sqlstate}
    return JSONResponse({"data": data, "code": code, "message": message, "success": False})


async def login(request):
    if script["refused_logins"]:
        script["logins"].append({})
        return sql_error(390100, "Incorrect username or password was specified.", "08001")
    response = await login_request(request)
    parameters = (await read_json(request))["data"]["SESSION_PARAMETERS"]
    token = json.loads(response.body)["data"]["token"]
    session_parameters[token] = parameters
    to_conn(token).standin_role = request.query_params.get("roleName", "PUBLIC").upper()
    script["logins"].append(parameters)
    return response


async def query(request):
    body = await read_json(request)
    sql = body["sqlText"]
    if to_token(request) in ended_sessions:
        return sql_error(390111, "Session no longer exists.  New login required to access the service.", "08001")
    parameters = session_parameters.get(to_token(request), {}) | (body.get("parameters") or {})
    script["statements"].append({"sql": sql, "parameters": parameters})
    for rule in script["failures"]:
        if rule["times"] != 0 and re.search(rule["pattern"], sql, re.IGNORECASE | re.DOTALL):
            rule["times"] -= 1
            if rule.get("ends_session"):
                ended_sessions.add(to_token(request))
                return await query(request)
            if "seconds" not in rule:
                return sql_error(rule["errno"], rule["message"], rule["sqlstate"])
            if stopped := await stall(sql, rule["seconds"], parameters):
                return stopped
    if refusal := constants.refusal(sql, parameters):
        return sql_error(*refusal)
    if re.match(r"\s*ALTER\s+SESSION\s", sql, re.IGNORECASE):
        to_conn(to_token(request)).nop_regexes = [r"\s*ALTER\s+SESSION\s"]
    response = await query_request(request)
    if response.status_code == 500:  # The driver would retry a 500 without end.
        return sql_error(603, f"The stand-in can't run this statement: {sql[:500]}", "XX000")
    return response


async def stall(sql, seconds, parameters):
    timeout = float(parameters.get("STATEMENT_TIMEOUT_IN_SECONDS") or "inf")
    started = time.monotonic()
    while (elapsed := time.monotonic() - started) < seconds:
        if sql in script["aborted"]:
            return sql_error(604, "SQL execution canceled", "57014")
        if elapsed > timeout:
            return sql_error(630, "Statement reached its statement or warehouse timeout", "57014")
        await asyncio.sleep(0.02)
    return None


async def abort(request):
    script["aborted"].append((await read_json(request)).get("sqlText"))
    return JSONResponse({"success": True})


async def control(request):
    """The test's side door: read or extend one list of the script, reset it, or run DuckDB's SQL."""
    name = request.path_params["name"]
    if request.method == "GET":
        return JSONResponse(script[name])
    if request.method == "DELETE":
        for key in script if name == "all" else [name]:
            script[key].clear()
        return JSONResponse(None)
    body = await read_json(request)
    if name != "duckdb":
        script[name].append(body)
        return JSONResponse(None)
    with shared_fs.duck_conn.cursor() as duck:
        if body.get("changes"):
            history.before_change(duck, tuple(body["changes"]), replaces=True)
        rows = duck.execute(body["sql"], body.get("parameters")).fetchall()
        if body.get("changes"):
            tables.record_change(duck, tuple(body["changes"]), data=True, ddl=True)
    return JSONResponse(json.loads(json.dumps(rows, default=str)))


def exit_with_parent():
    sys.stdin.read()
    os._exit(0)


def main():
    gc.freeze()
    gc.set_threshold(200_000, 20, 100)  # sqlglot's trees would keep the collector busy
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    duck = shared_fs.duck_conn
    duck.execute("SET GLOBAL autoinstall_known_extensions = false")
    for module in (tables, views, history, cortex, lineage, documents, dialect, shortcuts):
        module.install(duck)
    own_routes = [
        Route("/session/v1/login-request", login, methods=["POST"]),
        Route("/queries/v1/query-request", query, methods=["POST"]),
        Route("/queries/v1/abort-request", abort, methods=["POST"]),
        Route("/telemetry/send", lambda _: JSONResponse({"success": True}), methods=["POST"]),
        Route("/standin/{name}", control, methods=["GET", "POST", "DELETE"]),
    ]
    listener = socket.socket(proto=socket.IPPROTO_TCP)  # asyncio turns Nagle off only if it says TCP.
    listener.bind(("127.0.0.1", 0))
    listener.listen()
    print(listener.getsockname()[1], flush=True)
    threading.Thread(target=exit_with_parent, daemon=True).start()
    config = uvicorn.Config(Starlette(routes=own_routes + routes), log_level="error", timeout_keep_alive=600)
    uvicorn.Server(config).run(sockets=[listener])


main()
