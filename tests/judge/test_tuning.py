"""Sensitivity, thresholds, rules switched off, and accepted findings."""

import pytest

from tests.tables import TODAY, Table, by_year, flags
from year_profiler.pipeline import judge_again
from year_profiler.settings import parse_settings


def spiked(percent, *, has_days=True):
    spike = f"if(y = 2018 AND i * 37 % 100 < {percent}, NULL, hash(y, i) % 50)"
    query = by_year(f"{spike} AS a, {spike} AS b")
    return query if has_days else f"SELECT * REPLACE (year(d) AS d) FROM ({query})"


@pytest.mark.matrix
@pytest.mark.parametrize(
    ("percent", "settings", "columns"),
    [
        (15, {}, []),
        (15, {"sensitivity": "high"}, ["a", "b"]),
        (25, {}, ["a", "b"]),
        (25, {"sensitivity": "low"}, []),
        (25, {"sensitivity": "low", "thresholds": {"missingShare": 0.2}}, ["a", "b"]),
        (15, {"rules": [{"columns": "A", "thresholds": {"missingShare": 0.1}}]}, ["a"]),
        (25, {"rules": [{"columns": ["a*"], "disable": ["null_spike"]}]}, ["b"]),
        (25, {"rules": [{"tables": "t", "disable": "null_spike"}]}, []),
        (25, {"rules": [{"tables": "other", "disable": "null_spike"}]}, ["a", "b"]),
    ],
)
def test_settings_decide_what_is_flagged(percent, settings, columns):
    result = Table(spiked(percent, has_days=False)).profile(settings)
    assert flags(result) == ([("null_spike", columns, 2018)] if columns else [])


@pytest.mark.parametrize(("floor", "columns"), [(None, ["a", "b"]), (0.05, ["a", "b"]), (0.5, None)])
def test_by_day_a_threshold_is_only_a_floor_that_the_user_sets(floor, columns):
    result = Table(spiked(15)).profile({"thresholds": {"missingShare": floor}})
    assert flags(result) == ([("null_spike", columns, 2018)] if columns else [])


def test_a_rule_that_is_off_is_not_replaced_by_another():
    table = Table(by_year("(100 + hash(y, i) % 50) * if(y = 2018, 100, 1) AS x"))
    assert flags(table.profile({"rules": [{"disable": ["scale_change"]}]})) == []


def test_a_snapshot_is_judged_again_with_no_connection():
    table = Table(spiked(15))
    assert flags(table.profile({"thresholds": {"missingShare": 0.5}})) == []
    result = judge_again(table.snapshot, parse_settings({}), TODAY)
    assert flags(result) == [("null_spike", ["a", "b"], 2018)]
    assert result.cost.statements == 0
    assert len(table.rows(result.findings[0].sql)) == 150


def test_findings_are_new_then_ongoing_then_gone():
    table = Table(spiked(40))
    (first,) = table.profile().findings
    (second,) = table.profile().findings
    assert (first.status, second.status, second.id, second.after_first_run) == ("new", "ongoing", first.id, False)
    quiet = {"rules": [{"disable": "history_changed"}]}
    assert [(gone.id, gone.status) for gone in table.fill(spiked(0)).profile(quiet).gone_findings] == [
        (first.id, "gone")
    ]
    assert table.profile().gone_findings == ()
    (again,) = table.fill(spiked(40)).profile(quiet).findings
    assert (again.id, again.status, again.after_first_run) == (first.id, "new", True)


def test_an_accepted_finding_is_quiet_until_its_numbers_move():
    table = Table(spiked(40))
    (finding,) = table.profile().findings
    settings = {"accepted": [{"id": finding.id, "note": "Migration"}], "rules": [{"disable": "history_changed"}]}
    for percent in (40, 44, 48):
        result = table.fill(spiked(percent)).profile(settings)
        assert (result.findings, [each.note for each in result.accepted_findings]) == ((), ["Migration"])
    assert result.column("a").verdict == "passed"
    # Small moves add up against the number that was accepted.
    assert [(each.id, each.status) for each in table.fill(spiked(52)).profile(settings).findings] == [
        (finding.id, "new")
    ]


@pytest.mark.parametrize(
    "worse",
    ["if(y >= 2018 AND i % 5 < 2, NULL, i) AS a, i AS b", "if(y = 2018 AND i % 5 < 2, NULL, i) AS a, a AS b"],
    ids=["later years", "another column"],
)
def test_an_accepted_fault_that_spreads_keeps_its_id_and_speaks_again(worse):
    table = Table(by_year("if(y = 2018 AND i % 5 < 2, NULL, i) AS a, i AS b"))
    (finding,) = table.profile().findings

    def accepting(note):
        return table.profile(
            {"accepted": [{"id": finding.id, "note": note}], "rules": [{"disable": "history_changed"}]}
        )

    assert accepting("Known").column("a").usable_years == "no fault found from 2015 to 2021, except 2018"
    table.fill(by_year(worse))
    assert [each.id for each in accepting("Known").findings] == [finding.id]
    assert accepting("Known, also now").findings == ()
