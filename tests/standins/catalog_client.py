"""Seeds and reads a catalog over REST alone, so that the same tests run on the stand-in and on a real server."""

import base64
import gzip
import json
import re
import time
import uuid
from collections import namedtuple
from functools import cache
from urllib.parse import quote

import httpx

CASES = "/dataQuality/testCases"
ESCAPES = {"::": "__reserved__colon__", ">": "__reserved__arrow__", '"': "__reserved__quote__"}
SENSITIVE = {"tagFQN": "PII.Sensitive", "source": "Classification", "labelType": "Manual", "state": "Confirmed"}
Suggested = namedtuple("Suggested", "id column text")
_tls_context = cache(httpx.create_ssl_context)  # Loading the certificates takes longer than most tests.


def stored(name):
    for text, escape in ESCAPES.items():
        name = name.replace(text, escape)
    return name


def encode(name):
    return quote(name, safe="")


class CatalogClient:
    """Acts as an admin, in a service of its own. Tables are named without that service, DB and schema."""

    def __init__(self, url, admin_token, bot_token):
        self.url, self.admin_token, self.bot_token = url, admin_token, bot_token
        headers = {"Authorization": f"Bearer {admin_token}"}
        self._http = httpx.Client(base_url=f"{url}/v1", headers=headers, timeout=60, verify=_tls_context())
        self.service = f"year_profiler_test_{uuid.uuid4().hex[:8]}"
        self.note_version()
        self._services, self._table_ids = [], set()

    def note_version(self):
        self.has_tasks = not self.get("/system/version")["version"].startswith("1.")

    def send(self, method, path, body=None):
        content_type = "application/json-patch+json" if method == "PATCH" else "application/json"
        response = self._http.request(method, path, json=body, headers={"Content-Type": content_type})
        assert response.is_success, response.text
        return response.json() if response.content else None

    def get(self, path, **query):
        return self.send("GET", str(httpx.URL(path, params=query)) if query else path)

    def listing(self, path, cursor="after", **query):
        page = self.get(path, limit=1000, **query)
        after = page["paging"].get("after")
        return page["data"] + (self.listing(path, cursor, **query | {cursor: after}) if after else [])

    def remove_all(self):
        for document in self.documents():
            self.send("DELETE", f"/docStore/{document['id']}")
        for path in self._services:
            self.send("DELETE", f"{path}?recursive=true&hardDelete=true")
        self._http.close()

    def create_service(self, connection, database, schema):
        body = {"name": self.service, "serviceType": connection["type"], "connection": {"config": connection}}
        self._put_service("databaseServices", body)
        self.send("PUT", "/databases", {"name": database, "service": self.service})
        parent = {"name": schema, "database": f"{self.service}.{database}"}
        self.schema = self.send("PUT", "/databaseSchemas", parent)["fullyQualifiedName"]

    def _put_service(self, kind, body):
        self._services.append(f"/services/{kind}/{self.send('PUT', f'/services/{kind}', body)['id']}")

    def fqn(self, table):
        return f"{self.schema}.{table}"

    def put_table(self, name, types, **fields):
        """As metadata ingestion would. `types` maps each column to OpenMetadata's name for its type."""
        lengths = {"VARCHAR": {"dataLength": 1000}}
        columns = [{"name": stored(key), "dataType": kind, **lengths.get(kind, {})} for key, kind in types.items()]
        table = self.send("PUT", "/tables", {"name": name, "databaseSchema": self.schema, "columns": columns, **fields})
        self._table_ids.add(table["id"])
        return table

    def drop_table(self, name, *, hard=False):
        """Metadata ingestion only marks a table as deleted. An admin may remove it for good."""
        self.send("DELETE", f"/tables/{self.table(name)['id']}?recursive=true&hardDelete={str(hard).lower()}")

    def put_dashboard(self, name, owner):
        service = {"name": f"{self.service}_bi", "serviceType": "CustomDashboard"}
        self._put_service("dashboardServices", service)
        owners = [{key: self.get(f"/users/name/{owner}")[key] for key in ("id", "name")} | {"type": "user"}]
        return self.send("PUT", "/dashboards", {"name": name, "service": service["name"], "owners": owners})

    def table(self, name):
        return self.get(f"/tables/name/{encode(self.fqn(name))}", fields="columns,tags")

    def descriptions(self, table):
        """By column, and under None for the table itself."""
        entity = self.table(table)
        fields = {None: entity, **{column["name"]: column for column in entity["columns"]}}
        return {name: field["description"] for name, field in fields.items() if field.get("description")}

    def edit(self, table, column=None, **fields):
        entity = self.table(table)
        names = [known["name"] for known in entity["columns"]]
        prefix = f"/columns/{names.index(stored(column))}" if column else ""
        patch = [{"op": "add", "path": f"{prefix}/{key}", "value": value} for key, value in fields.items()]
        self.send("PATCH", f"/tables/{entity['id']}", patch)

    def tag(self, asset, *names, column=None):
        """Replace the tags of a table or its column, or of "service", "database" or "schema"."""
        labels = [SENSITIVE | {"tagFQN": name} for name in names]
        parents = {"service": "/services/databaseServices", "database": "/databases", "schema": "/databaseSchemas"}
        if asset not in parents:
            return self.edit(asset, column, tags=labels)
        name = ".".join(self.schema.split(".")[: list(parents).index(asset) + 1])
        entity = self.get(f"{parents[asset]}/name/{encode(name)}")
        return self.send("PATCH", f"{parents[asset]}/{entity['id']}", [{"op": "add", "path": "/tags", "value": labels}])

    def set_profiler_config(self, table, **config):
        self.send("PUT", f"/tables/{self.table(table)['id']}/tableProfilerConfig", config)

    def add_lineage(self, source, target, columns=(), kind="table", query=None):
        """`target` is a table's name, or another entity. `columns` maps the source's to the target's."""
        entity = self.table(target) if kind == "table" else target
        mappings = [
            {"fromColumns": [f"{self.fqn(source)}.{old}"], "toColumn": f"{entity['fullyQualifiedName']}.{new}"}
            for old, new in dict(columns).items()
        ]
        ends = {"fromEntity": {"id": self.table(source)["id"], "type": "table"}}
        ends["toEntity"] = {"id": entity["id"], "type": kind}
        details = {"columnsLineage": mappings} | ({"sqlQuery": query} if query else {})
        self.send("PUT", "/lineage", {"edge": ends | {"lineageDetails": details}})

    def stock_profile(self, table):
        """The latest, without its timestamps: by column, and under None for the table."""
        entity = self.get(f"/tables/{encode(self.fqn(table))}/tableProfile/latest")
        fields = {None: entity, **{column["name"]: column for column in entity["columns"]}}
        profiles = {name: field["profile"] for name, field in fields.items() if "profile" in field}
        return {name: {key: one[key] for key in one if key != "timestamp"} for name, one in profiles.items()}

    def snapshot(self, table):
        """The table's document, with its `data` unpacked. To look for a value, use `stored_text`."""
        response = self._http.get(f"/docStore/name/year-profiler-{self.table(table)['id']}")
        if response.status_code == 404:
            return None
        document = response.json()
        packed = document["data"].get("gzip")
        return document | {"data": json.loads(unpacked(packed))} if packed else document

    def documents(self):
        """All that are named for this client's tables, dropped ones too."""
        documents = self.listing("/docStore", entityType="YearProfilerSnapshot")
        return [one for one in documents if any(table_id in one["name"] for table_id in self._table_ids)]

    def stored_text(self):
        """All that a reader can get out of those documents: every version, decompressed."""
        versions = (
            text for one in self.documents() for text in self.get(f"/docStore/{one['id']}/versions")["versions"]
        )
        return readable("\n".join(versions))

    def suggestions(self, table, status="Open", kind="Description"):
        """Each as its id, its column (None for the table) and its text."""
        if self.has_tasks:
            return [
                Suggested(task["id"], column_of(task["payload"]["fieldPath"]), task["payload"]["suggestedValue"])
                for task in self._tasks(table, status, "Suggestion")
                if task["payload"]["suggestionType"] == kind
            ]
        return [
            Suggested(one["id"], one["entityLink"][:-1].partition("::columns::")[2] or None, one.get("description"))
            for one in self.listing("/suggestions", entityFQN=self.fqn(table), status=status)
            if one["type"].startswith(f"Suggest{kind}")
        ]

    def offers(self, table, status="Open"):
        return [Suggested(task["id"], None, task["description"]) for task in self._tasks(table, status, "CustomTask")]

    def _tasks(self, table, status, kind):
        tasks = self.listing("/tasks", aboutEntity=self.fqn(table), status=status, type=kind, fields="payload,about")
        return [task for task in tasks if task.get("about", {}).get("fullyQualifiedName") == self.fqn(table)]

    def drafts(self, table):
        return {one.column: one for one in self.suggestions(table) if one.column}

    def section(self, table):
        """The one open suggestion on the table itself, or None."""
        found = [one for one in self.suggestions(table) if one.column is None]
        assert len(found) <= 1
        return found[0] if found else None

    def suggest(self, table, column, text):
        """As a person."""
        link = f"<#E::table::{self.fqn(table)}"
        if not self.has_tasks:
            link += f"::columns::{column}>" if column else ">"
            return self.send(
                "POST", "/suggestions", {"type": "SuggestDescription", "description": text, "entityLink": link}
            )
        path = f"columns.{column}.description" if column else "description"
        payload = {"suggestionType": "Description", "fieldPath": path, "suggestedValue": text}
        task = {"category": "MetadataUpdate", "type": "Suggestion", "about": f"{link}>", "payload": payload}
        return self.send("POST", "/tasks", task)

    def review(self, suggestion, *, accept):
        if self.has_tasks:
            resolution = {"resolutionType": "Approved" if accept else "Rejected"}
            self.send("POST", f"/tasks/{suggestion.id}/resolve", resolution)
        else:
            self.send("PUT", f"/suggestions/{suggestion.id}/{'accept' if accept else 'reject'}")

    def cases(self, table):
        """Ours, by the column they are on, or by their own name for those on the table.

        One that follows a failed one of a column is under that column's name and "_latest".
        """

        def key(case):
            column = case["entityLink"][:-1].partition("::columns::")[2]
            return column + case["name"].removeprefix("year_profile") if column else case["name"]

        return {key(case): case for case in self._cases(table) if case["name"].startswith("year_profile")}

    def native_cases(self, table):
        """By their titles."""
        return {case["displayName"]: case for case in self._cases(table) if not case["name"].startswith("year_profile")}

    def _cases(self, table):
        query = {"entityLink": f"<#E::table::{self.fqn(table)}>", "includeAllTests": "true"}
        return self.listing(CASES, **query, fields="testCaseResult,testDefinition,testSuite")

    def results(self, case):
        return self.get(f"{CASES}/testCaseResults/{encode(case['fullyQualifiedName'])}")["data"]

    def years(self, case):
        """The latest result's dimensions by year: each one's status and values."""
        moment = case["testCaseResult"]["timestamp"]
        query = {"startTs": moment, "endTs": moment, "dimensionName": case["dimensionColumns"][0]}
        found = self.get(f"{CASES}/dimensionResults/{encode(case['fullyQualifiedName'])}", **query)["data"]
        return {
            _year(one["dimensionValues"][0]["value"]): {"status": one["testCaseStatus"], **values(one)} for one in found
        }

    def incident_states(self, case):
        """Oldest first."""
        query = {"testCaseFQN": case["fullyQualifiedName"], "startTs": 0, "endTs": int(time.time() + 3600) * 1000}
        statuses = self.listing(f"{CASES}/testCaseIncidentStatus", "offset", **query)
        return [one["testCaseResolutionStatusType"] for one in sorted(statuses, key=lambda one: one["timestamp"])]

    def resolve_incident(self, case, reason):
        admin = {"id": self.get("/users/loggedInUser")["id"], "type": "user"}
        details = {"testCaseFailureReason": reason, "testCaseFailureComment": "Looked into it.", "resolvedBy": admin}
        status = {"testCaseResolutionStatusType": "Resolved", "testCaseResolutionStatusDetails": details}
        self.send("POST", f"{CASES}/testCaseIncidentStatus", status | {"testCaseReference": case["fullyQualifiedName"]})


def unpacked(text):
    return gzip.decompress(base64.b64decode(text)).decode()


def readable(text):
    return re.sub("H4sI[A-Za-z0-9+/=]+", lambda match: unpacked(match[0]), text)


def values(result):
    return {pair["name"]: pair["value"] for pair in result["testResultValue"]}


def column_of(field_path):
    if field_path == "description":
        return None
    return field_path.removeprefix("columns::").removeprefix("columns.").removesuffix(".description")


def _year(label):
    return int(label) if label.isdigit() else label
