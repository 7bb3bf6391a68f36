"""Our test definitions and test cases. Only what is missing is created: a repeated PUT undoes what people set."""

import time
from collections.abc import Sequence
from dataclasses import replace

from year_profiler.openmetadata.api import Catalog, Json, encode
from year_profiler.openmetadata.publish.alerts import LATEST
from year_profiler.openmetadata.publish.case_results import BY_YEAR, SCHEMA, CaseKey, CaseResult, metrics_in
from year_profiler.openmetadata.publish.incidents import resolve_incident
from year_profiler.openmetadata.table import CatalogTable

CASES = "/dataQuality/testCases"
DEFINITIONS = "/dataQuality/testDefinitions"
DEFINITION_NAMES = {"TABLE": "yearProfilerTable", "COLUMN": "yearProfilerColumn"}
_TITLES = {BY_YEAR: "Profile by year", SCHEMA: "Schema changes"}
_TITLES |= {name + LATEST: f"{title}: latest numbers" for name, title in _TITLES.items()}
_ABOUT_LATEST = (
    "Kept by year-profiler. It has the latest numbers of a test case that has failed, which then alerts only once."
)
_DESCRIPTION = (
    "Kept by year-profiler. A flagged year is a failed dimension. The test fails for a critical finding that is new"
    " or recent, and for a warning that began recently and goes on. To quiet a finding until its numbers move,"
    " resolve its incident as a false positive, or add a line here: Dismiss, the finding's id, and your reason."
)
# The UI shows the last seven days, so a weekly run repeats a result and a daily one needn't.
_REPEAT_AFTER_MS = 6 * 24 * 3600 * 1000


class Cases:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._definitions: dict[str, Json] = {}

    def on(self, table: CatalogTable) -> tuple[dict[CaseKey, Json], set[tuple[str, str]]]:
        """Ours, with their latest results. Then the entity link and the definition's name of every other."""
        fields = "testCaseResult,testDefinition,testSuite"
        cases = list(self._catalog.listing(CASES, entityLink=table.link, includeAllTests="true", fields=fields))
        ours = {(case["entityLink"], case["name"]): case for case in cases if case["name"] in _TITLES}
        return ours, {
            (case["entityLink"], case["testDefinition"].get("name")) for case in cases if case["name"] not in _TITLES
        }

    def create(self, result: CaseResult, year_column: str | None) -> Json | None:
        """None if an admin has disabled the definition."""
        link, name = result.key
        definition = self._definition("COLUMN" if "::columns::" in link else "TABLE")
        if definition.get("enabled") is False:
            return None
        about = _ABOUT_LATEST if name.endswith(LATEST) else _DESCRIPTION
        case = {"name": name, "displayName": _TITLES[name], "description": about, "entityLink": link}
        dimensions = {"dimensionColumns": [year_column]} if year_column and name.removesuffix(LATEST) == BY_YEAR else {}
        return self._catalog.write("PUT", CASES, {**case, **dimensions, "testDefinition": definition["name"]})

    def report(
        self, table: CatalogTable, case: Json, result: CaseResult, year_column: str | None, sources: Sequence[Json]
    ) -> None:
        """The result goes last, so that a run cut short before it repeats the other steps. See `completed`."""
        latest = case.get("testCaseResult")
        now = time.time_ns() // 1_000_000
        result, source = completed(result, sources)
        if is_current(case, result):
            return
        if source and result.years:
            result = self._with_earlier_years(source, result)
        changes: Json = {}
        if self._catalog.has_tasks and not latest and not case.get("autoCloseIncident"):
            changes["autoCloseIncident"] = True  # A request to create has no such field.
        known = case.get("dimensionColumns") or []
        added = [year_column] if result.years and year_column and year_column not in known else []
        # The server refuses any change while the list names a column that the table has lost.
        present = [name for name in known if name in {column["name"] for column in table.columns.values()}]
        if added or (changes and present != known):
            changes["dimensionColumns"] = [*added, *present]
        if changes:
            patch = [{"op": "add", "path": f"/{key}", "value": value} for key, value in changes.items()]
            self._catalog.write("PATCH", f"{CASES}/{case['id']}", patch)
        is_mended = latest and latest.get("testCaseStatus") != "Success" and result.status == "Success"
        if is_mended and not self._catalog.has_tasks:
            resolve_incident(self._catalog, case)
        timestamp = max(now, latest["timestamp"] + 1) if latest else now
        path = f"{CASES}/testCaseResults/{encode(case['fullyQualifiedName'])}"
        self._catalog.write("POST", path, result.body(timestamp, year_column or "year"))

    def _with_earlier_years(self, case: Json, result: CaseResult) -> CaseResult:
        moment = case["testCaseResult"]["timestamp"]
        # Never a listing to follow: it isn't paged, and yet it always has a cursor.
        path = f"{CASES}/dimensionResults/{encode(case['fullyQualifiedName'])}"
        dimensions = self._catalog.get(path, startTs=moment, endTs=moment).get("data", [])
        earlier = {one["dimensionKey"].rpartition("=")[2]: metrics_in(one) for one in dimensions}
        years = [(year, earlier.get(str(year), {}) | values, findings) for year, values, findings in result.years]
        return replace(result, years=years)

    def _definition(self, entity_type: str) -> Json:
        name = DEFINITION_NAMES[entity_type]
        if name not in self._definitions:
            self._definitions[name] = self._catalog.find(DEFINITIONS, name) or create_definition(
                self._catalog, entity_type
            )
        return self._definitions[name]


def completed(result: CaseResult, sources: Sequence[Json]) -> tuple[CaseResult, Json | None]:
    """The snapshot keeps no ranges or frequent values, so those of an unchanged table come from an earlier result.

    Give also the test case among `sources` that had them.
    """
    for case in sources:
        if (latest := case.get("testCaseResult")) and result.is_part_of(latest):
            return replace(result, values=metrics_in(latest) | result.values), case
    return result, None


def is_current(case: Json, result: CaseResult) -> bool:
    latest, now = case.get("testCaseResult"), time.time_ns() // 1_000_000
    return bool(latest and result.is_same_as(latest) and now - latest["timestamp"] < _REPEAT_AFTER_MS)


def create_definition(catalog: Catalog, entity_type: str) -> Json:
    definition = {
        "name": DEFINITION_NAMES[entity_type],
        "displayName": f"{entity_type.title()} profile by year",
        "description": "Results come from year-profiler, in the profiler's workflow.",
        "entityType": entity_type,
        "testPlatforms": ["Other"],  # So that `metadata test` leaves these alone.
    }
    return catalog.write("PUT", DEFINITIONS, definition)
