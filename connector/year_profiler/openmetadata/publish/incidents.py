"""Reading what a steward has dismissed, and closing incidents where the server doesn't."""

import html
import re
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence

from year_profiler.openmetadata.api import Catalog, Json
from year_profiler.openmetadata.publish.case_results import CaseKey, case_of, raises_alarm
from year_profiler.openmetadata.publish.quotes import of_sizes, rough
from year_profiler.openmetadata.publish.state import HANDED_ON_KEY, TableState
from year_profiler.openmetadata.table import CatalogTable
from year_profiler.records.findings import Acceptance, Finding
from year_profiler.records.snapshot import Snapshot

STATUSES = "/dataQuality/testCases/testCaseIncidentStatus"
NOTES_KEY = "falseAlarms"
UNSCANNED_KEY = "unscannedFindings"
"""Schema changes published since the last scan, which the snapshot's own findings lack."""
_DISMISSAL = re.compile(r"\bdismiss\w*\W+([0-9a-f]{12})\b\W*(.*?)\s*(?=dismiss\w*\W+[0-9a-f]{12}|$)", re.I | re.M)
_DAY_MS = 24 * 3600 * 1000


def false_alarms(
    catalog: Catalog, table: CatalogTable, cases: Mapping[CaseKey, Json], previous: Snapshot, this_year: int
) -> Json:
    """By finding id: those of earlier runs, and the ones whose incident has since been resolved as a false positive."""
    alarms: Json = dict(previous.publisher.get(NOTES_KEY, {}))
    handled = {alarm["incident"] for alarm in alarms.values()}
    failing = defaultdict(list)
    for finding in (*previous.findings, *map(Finding.model_validate, previous.publisher.get(UNSCANNED_KEY, ()))):
        if raises_alarm(finding, this_year):
            failing[case_of(finding, table)].append(finding)
    for key in failing.keys() & cases.keys():
        status = _latest_status(catalog, cases[key])
        details = status.get("testCaseResolutionStatusDetails") or {}
        if details.get("testCaseFailureReason") == "FalsePositive" and status["stateId"] not in handled:
            note = details.get("testCaseFailureComment") or "Resolved as a false positive in the catalog."
            alarms |= {one.id: {"note": note, "seen": one.seen, "incident": status["stateId"]} for one in failing[key]}
    return alarms


def with_notes(snapshot: Snapshot, state: TableState, unscanned: Sequence[Finding] = ()) -> Snapshot:
    sized, alarms = of_sizes(snapshot.findings), state.false_alarms
    kept = {key: alarm | {"seen": rough(alarm.get("seen"))} if key in sized else alarm for key, alarm in alarms.items()}
    notes: Json = {NOTES_KEY: kept}
    if state.handed_on:
        notes[HANDED_ON_KEY] = sorted(state.handed_on)
    if unscanned:
        notes[UNSCANNED_KEY] = [finding.model_dump(mode="json", by_alias=True) for finding in unscanned]
    return snapshot.replace(publisher=notes)


def acceptances(alarms: Json) -> tuple[Acceptance, ...]:
    return tuple(Acceptance(id=key, note=alarm["note"], seen=alarm.get("seen")) for key, alarm in alarms.items())


def dismissals(cases: Mapping[CaseKey, Json]) -> tuple[Acceptance, ...]:
    """Lines such as "Dismiss 3f9c2a71be04: a planned change" in the descriptions of a table's test cases.

    A warning may open no incident, so it needs a way of its own to be called a false positive.
    """
    marked_up = "\n".join(case.get("description") or "" for case in cases.values())
    text = html.unescape(re.sub("<[^<>]+>", "", re.sub(r"</(p|li)>|<br\s*/?>", "\n", marked_up)))
    found = _DISMISSAL.findall(text)
    return tuple(Acceptance(id=key.lower(), note=note or "Dismissed in the catalog.") for key, note in found)


def resolve_incident(catalog: Catalog, case: Json) -> None:
    if _latest_status(catalog, case).get("testCaseResolutionStatusType", "Resolved") == "Resolved":
        return
    details = {
        "testCaseFailureReason": "Other",
        "testCaseFailureComment": "year-profiler no longer has a critical finding here.",
        "resolvedBy": {"type": "user", **{key: catalog.user[key] for key in ("id", "name", "fullyQualifiedName")}},
    }
    status = {"testCaseResolutionStatusType": "Resolved", "testCaseResolutionStatusDetails": details}
    catalog.write("POST", STATUSES, status | {"testCaseReference": case["fullyQualifiedName"]})


def _latest_status(catalog: Catalog, case: Json) -> Json:
    end = time.time_ns() // 1_000_000 + _DAY_MS  # The server's clock may be ahead.
    statuses = catalog.listing(STATUSES, "offset", testCaseFQN=case["fullyQualifiedName"], startTs=0, endTs=end)
    return max(statuses, key=lambda status: status["timestamp"], default={})
