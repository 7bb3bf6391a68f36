"""`year-profiler setup`: creates our tags, and grants the bot the least that we need, so that it outlasts a restart."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Literal

from year_profiler.errors import InputError
from year_profiler.openmetadata.admin.workflow_file import WorkflowFile
from year_profiler.openmetadata.api import Catalog, CatalogError, Json
from year_profiler.openmetadata.permissions import Need, needs_of
from year_profiler.openmetadata.publish.cases import DEFINITION_NAMES, DEFINITIONS, create_definition
from year_profiler.openmetadata.tags import CLASSIFICATION, MEANINGS
from year_profiler.records.base import Record

POLICY = "YearProfilerPolicy"
# At each start the server puts a system bot's roles back, but leaves the policies of a role alone.
ROLE = "ProfilerBotRole"
_Change = tuple[str, Callable[[], object] | None]
"""What is to be so, and the request that makes it so; None if it is already."""


class Step(Record):
    action: str
    state: Literal["done", "planned", "already"]


def grant_permissions(workflow: Path, *, dry_run: bool = False, token: str | None = None) -> list[Step]:
    """`token` is an admin's, used in place of the workflow's. Safe to repeat."""
    with WorkflowFile(workflow).catalog(token) as (_, catalog):
        try:
            return [_carry_out(action, request, dry_run) for action, request in _changes(catalog)]
        except CatalogError as error:
            remedy = "Put an admin's token in OPENMETADATA_ADMIN_TOKEN." if error.forbidden else "Run it again."
            raise InputError(f"{error} {remedy}") from None


def _carry_out(action: str, request: Callable[[], object] | None, dry_run: bool) -> Step:
    if request and not dry_run:
        request()
    return Step(action=action, state="already" if request is None else "planned" if dry_run else "done")


def _changes(catalog: Catalog) -> Iterator[_Change]:
    role = catalog.find("/roles", ROLE, fields="policies")
    if role is None:
        raise InputError(f"The catalog has no {ROLE}. Check that hostPort names an OpenMetadata server.")
    needs = needs_of(catalog)
    grants = ", ".join(f"{need.operation} on {need.resource}" for need in needs)
    yield f"Have the policy {POLICY} allow {grants}.", _policy_request(catalog, needs)
    is_attached = any(policy.get("name") == POLICY for policy in role.get("policies", []))
    yield f"Add {POLICY} to {ROLE}.", None if is_attached else partial(_attach, catalog, role)
    for entity_type, name in DEFINITION_NAMES.items():
        exists = catalog.find(DEFINITIONS, name)
        yield (
            f"Create the test definition {name}.",
            None if exists else partial(create_definition, catalog, entity_type),
        )
    yield from _tag_changes(catalog)


def _tag_changes(catalog: Catalog) -> Iterator[_Change]:
    """Those that exist stay as an admin may have reworded them."""
    about = "Chooses what year-profiler profiles by year. The tag that is nearest to a table decides."
    wanted = {("/classifications", CLASSIFICATION): {"name": CLASSIFICATION, "description": about}}
    for tag, meaning in MEANINGS.items():
        wanted["/tags", tag] = {"name": tag.partition(".")[2], "classification": CLASSIFICATION, "description": meaning}
    for (path, name), body in wanted.items():
        action = f"Create the {path.strip('/').removesuffix('s')} {name}."
        yield action, None if catalog.find(path, name) else partial(catalog.write, "PUT", path, body)


def _policy_request(catalog: Catalog, needs: tuple[Need, ...]) -> Callable[[], object] | None:
    """Rules that exist stay as an admin may have narrowed them."""
    rules = [_rule(need) for need in needs]
    policy = catalog.find("/policies", POLICY)
    if policy is None:
        body = {"name": POLICY, "description": "What year-profiler needs beyond the profiler.", "rules": rules}
        return partial(catalog.write, "PUT", "/policies", body)
    present = {rule["name"] for rule in policy["rules"]}
    patch = [{"op": "add", "path": "/rules/-", "value": rule} for rule in rules if rule["name"] not in present]
    return partial(catalog.write, "PATCH", f"/policies/{policy['id']}", patch) if patch else None


def _rule(need: Need) -> Json:
    return {
        "name": f"{need.operation}-{need.resource}",
        "description": f"To {need.purpose}.",
        "effect": "allow",
        "operations": [need.operation],
        "resources": [need.resource],
    }


def _attach(catalog: Catalog, role: Json) -> None:
    policy = catalog.get(f"/policies/name/{POLICY}")
    value = {"id": policy["id"], "type": "policy", "name": POLICY}
    catalog.write("PATCH", f"/roles/{role['id']}", [{"op": "add", "path": "/policies/-", "value": value}])
