"""Which findings of one table are one event, and which are one fault that recurs."""

from dataclasses import replace
from datetime import date, timedelta

import pytest

from tests.explain.test_causes_across_tables import DAY, KINDS, fault, table
from year_profiler.explain.causes import link_causes
from year_profiler.periods import Period
from year_profiler.records.findings import Segment

WEB = Segment(column="channel", values=("web",))


def joined(*tables):
    """The columns of each cause's findings."""
    names = {finding.id: "".join(finding.columns) for each in tables for finding in each.findings}
    return sorted("".join(sorted(map(names.get, cause.finding_ids))) for cause in link_causes(tables).causes)


def outage(year, **fields):
    return fault(date(year, 3, 3), last_day=date(year, 3, 3), **fields)


def test_a_migration_is_one_cause_with_its_most_urgent_finding_first():
    migrated = table("t", *(fault(DAY, kind, f"c{n}", n % 4, rank=6 - n) for n, kind in enumerate(KINDS)))
    (cause,) = link_causes([migrated]).causes
    assert cause.message.startswith("A change in t around 5 September 2023 shows in c")
    assert cause.finding_ids == tuple(each.id for each in reversed(migrated.findings))


@pytest.mark.parametrize(
    ("findings", "causes"),
    [
        ([fault(), fault(column="y", late=3, last_day=DAY + timedelta(9))], ["xy"]),
        ([fault(), fault(column="y", late=4)], []),
        ([fault(), fault(column="y", severity="info")], []),
        ([fault(), fault(column="y"), fault(column="z", late=-2, severity="info")], ["xyz"]),
        ([fault(column=name, late=3 * n) for n, name in enumerate("abcd")], ["ab", "cd"]),
        ([fault(column=name, late=late) for name, late in zip("abcd", (0, 3, 4, 4), strict=True)], ["bcd"]),
        ([fault(2021), fault(2021, column="y"), fault(2022, column="z")], ["xy"]),
        ([fault(2021), fault(2021, "history_changed", "y")], []),
        ([outage(2020), outage(2021, kind="placeholder"), outage(2022, segment=WEB)], []),
        ([outage(2020, segment=WEB), outage(2022, segment=WEB.replace(within=WEB.replace(column="c")))], []),
        ([outage(2020), outage(2021), outage(2022), outage(2022, column="y")], ["xx", "xy"]),
        ([outage(2020), outage(2020, column="y"), outage(2022), outage(2022, column="z")], ["xy", "xz"]),
    ],
)
def test_what_joins(findings, causes):
    assert joined(table("t", *findings)) == causes


def test_a_year_joins_only_where_there_are_no_days():
    by_year = replace(table("t", fault(2021), fault(2021, "row_drop", None)), period=Period(4))
    (cause,) = link_causes([by_year]).causes
    assert cause.message.startswith("A change in t in 2021/22 shows in ")
    assert "whole rows" in cause.message
    assert joined(replace(by_year, has_days=True)) == []


def test_a_recurrence_says_its_times_and_keeps_its_id_when_it_comes_again():
    (twice,), (thrice,) = (
        link_causes([table("t", *map(outage, range(last, 2019, -1)))]).causes for last in (2021, 2022)
    )
    assert twice.message == "The same kind of finding recurs in x of t: on 3 March 2020 and on 3 March 2021."
    assert (thrice.id, thrice.first_day) == (twice.id, date(2020, 3, 3))


def test_an_event_of_one_table_adds_to_one_across_tables():
    brief = fault(kind="placeholder", column="y", last_day=DAY)
    assert joined(table("a", fault(), brief), table("b", fault())) == ["xxy"]
    source = table("s", fault(), brief, feeds=("v",))
    (cause,) = link_causes([source, table("v", fault(), brief)]).causes
    assert cause.message == "A change in s on 4 September 2023 also shows downstream, in v."


def test_a_views_own_event_welds_no_two_sources():
    sources = [table(name, fault(2021, column=name), feeds=("v",), columns=("a", "b")) for name in "ab"]
    view = table("v", fault(2021, column="a"), fault(2021, column="b"), fault(2021, "frozen", "c"))
    assert joined(*sources, view) in (["aac", "bb"], ["aa", "bbc"])
