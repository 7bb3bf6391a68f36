"""What we need of the catalog beyond the stock profiler bot's own rights."""

from dataclasses import dataclass

from year_profiler.openmetadata.api import Catalog

SETUP_COMMAND = "year-profiler setup"


@dataclass(frozen=True)
class Need:
    resource: str
    operation: str
    purpose: str


FILE_SUGGESTIONS = (Need("task", "Create", "file suggestions"), Need("table", "CreateTask", "file suggestions"))
_WITHDRAW_SUGGESTIONS = Need("task", "CloseTask", "withdraw suggestions")
_CREATE_CASES = Need("table", "CreateTests", "create test cases")
STORE_SNAPSHOTS = Need("document", "Create", "store snapshots")
DROP_SNAPSHOTS = Need("document", "Delete", "drop old snapshots")


def needs_of(catalog: Catalog) -> tuple[Need, ...]:
    """Before 2.0, anyone may file a suggestion. Test definitions aren't here: `setup` creates the two itself."""
    for_tasks = (*FILE_SUGGESTIONS, _WITHDRAW_SUGGESTIONS) if catalog.has_tasks else ()
    return (*for_tasks, _CREATE_CASES, STORE_SNAPSHOTS, DROP_SNAPSHOTS)


def missing_needs(catalog: Catalog) -> list[Need]:
    """Of the token's user. What is allowed on a condition counts as allowed."""
    allowed = {
        (entry["resource"], row["operation"])
        for entry in catalog.get("/permissions")["data"]
        for row in entry["permissions"]
        if row.get("access") in ("allow", "conditionalAllow", "conditionalDeny")
    }
    return [need for need in needs_of(catalog) if (need.resource, need.operation) not in allowed]
