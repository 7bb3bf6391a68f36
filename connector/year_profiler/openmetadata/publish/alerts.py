"""Letting a finding alert once, and again only when it gets worse.

The catalog alerts on every failed result, and reopens its incident. So while a failed test case has no news it gets no
result, and what has moved goes to a second test case beside it, which never fails. Each failed result records what it
has alerted of, so that a run which is cut short can neither lose an alert nor repeat one.
"""

from collections.abc import Container, Mapping
from dataclasses import replace

from year_profiler.judge.harm import followed, harm_of, is_worse
from year_profiler.openmetadata.api import Json
from year_profiler.openmetadata.publish.case_results import BY_YEAR, CaseKey, CaseResult
from year_profiler.openmetadata.publish.sample_data import Alerted, alerted_in
from year_profiler.openmetadata.table import CatalogTable

LATEST = "_latest"
"""Ends the name of the second test case."""
_STILL_OPEN = (
    "The test case beside this one has alerted of what is open. This one follows the numbers, and never fails."
)
_IDLE = "The test case beside this one is up to date."


def with_alerted(result: CaseResult, hidden: Container[str]) -> CaseResult:
    if not result.failing:
        return result
    shown = tuple(sorted(name for name in result.shown if name not in hidden))
    return replace(
        result, alerted=Alerted(harms={each.id: harm_of(each, result.newest) for each in result.failing}, shown=shown)
    )


def held_back(result: CaseResult, cases: Mapping[CaseKey, Json], hidden: Container[str]) -> CaseResult | None:
    """The result with what was alerted of before, if it has no news. None if it must be posted.

    A result that shows values of a column that is now hidden has to be replaced, though that alerts again.
    """
    own, second = (case and case.get("testCaseResult") for case in (cases.get(result.key), in_use(result.key, cases)))
    if not (result.failing and own and own.get("testCaseStatus") == "Failed"):
        return None
    # The second knows which findings have been mended since, and so are news if they come back.
    alerted = alerted_in(second if second and second["timestamp"] >= own["timestamp"] else own)
    if alerted is None or any(name in hidden for name in alerted.shown):
        return None
    if any(each.id not in alerted.harms or is_worse(each, alerted.harms[each.id]) for each in result.failing):
        return None
    harms = {each.id: followed(alerted.harms[each.id], each, result.newest) for each in result.failing}
    return replace(result, alerted=alerted.replace(harms=harms))


def alerted_on_the_table(table: CatalogTable, cases: Mapping[CaseKey, Json]) -> frozenset[str]:
    """The ids of the findings that its own test case fails for."""
    result = cases.get((table.link or "", BY_YEAR), {}).get("testCaseResult")
    alerted = alerted_in(result) if result else None
    return frozenset(alerted.harms if alerted else ())


def in_use(key: CaseKey, cases: Mapping[CaseKey, Json]) -> Json | None:
    """The second test case, while it has newer numbers than the first."""
    case = cases.get(_second(key))
    return case if case and (case.get("testCaseResult") or {}).get("result") not in (None, _IDLE) else None


def for_second(result: CaseResult) -> CaseResult:
    return replace(result, key=_second(result.key), status="Success", text=f"{_STILL_OPEN}\n{result.text}")


def idle(key: CaseKey) -> CaseResult:
    return CaseResult(_second(key), "Success", _IDLE, {}, notable=False)


def _second(key: CaseKey) -> CaseKey:
    return key[0], key[1] + LATEST
