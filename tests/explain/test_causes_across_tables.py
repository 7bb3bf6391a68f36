"""Which findings of several tables are one event, and which only look so."""

import random
from datetime import date, timedelta

import pytest

from year_profiler.explain.causes import link_causes
from year_profiler.explain.upstream import Outline
from year_profiler.records.base import digest
from year_profiler.records.findings import Finding, Segment
from year_profiler.records.schema import Dependent, Lineage

DAY = date(2023, 9, 4)
KINDS = ("format_change", "values_changed", "scale_change", "null_spike", "level_shift", "placeholder")


def fault(day=DAY, kind="null_spike", column="x", late=0, **fields):
    """`day` may be a year."""
    first_day = day + timedelta(late) if isinstance(day, date) else None
    year = first_day.year if first_day else day
    own = {"severity": "critical", "year": year, "through_year": year and 2026, "first_day": first_day} | fields
    return Finding(id="", kind=kind, columns=(column,) if column else (), message="", **own)


def table(name, *findings, feeds=(), uses=(), columns=()):
    named = tuple(each.replace(id=digest(name, each.kind, each.columns, each.year)) for each in findings)
    dependents = tuple(Dependent(name=view, kind="view", columns=uses) for view in feeds)
    return Outline(name, named, columns, (Lineage(source="views", dependents=dependents),))


def migration(day=DAY, lates=(0, 0, 2, -1, 3, 0)):
    return [table(f"erp{n}", fault(day, KINDS[n], f"c{n}", late)) for n, late in enumerate(lates)]


def groups(*tables):
    return sorted(sorted(cause.tables) for cause in link_causes(tables).causes)


def unrelated(seed, count, days=3000):
    draw = random.Random(seed)
    return [
        table(f"t{n}", fault(date(2026, 12, 1), draw.choice(KINDS), late=-draw.randrange(days))) for n in range(count)
    ]


@pytest.mark.parametrize("day", [DAY, date(2023, 9, 1), date(2024, 1, 1)])
def test_a_migration_is_one_cause_whatever_its_kinds(day):
    (cause,) = link_causes([*migration(day), *unrelated(1, 10)]).causes
    assert (len(cause.finding_ids), cause.first_day, cause.upstream_table) == (6, day, None)
    assert cause.message.startswith(f"6 tables changed together on {day.day} {day:%B %Y}: erp0, erp1")


def test_a_unit_change_reaches_views_under_other_names_and_kinds_and_a_table_beside_it():
    apac = Segment(column="region", values=("APAC",))
    orders = table("orders", fault(DAY, "scale_change", "total", segment=apac), feeds=("v1", "v2"), uses=("total",))
    views = table("v1", fault(DAY, "scale_change", "revenue")), table("v2", fault(DAY, "level_shift", "sum", late=5))
    (cause,) = link_causes([*views, orders]).causes
    assert cause.message == "A change in orders on 4 September 2023 also shows downstream, in v1 and v2."
    payments = table("a_payments", fault(DAY, "scale_change", "amount", segment=apac))
    (wider,) = link_causes([payments, *views, orders, *unrelated(1, 10)]).causes
    assert (wider.id, wider.upstream_table, len(wider.tables)) == (cause.id, "orders", 4)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (fault(), fault(severity="info")),
        (fault(), fault(last_day=DAY + timedelta(14))),
        (fault(), fault(late=4)),
        (fault(), fault(kind="placeholder", late=2)),
        (fault(date(2024, 1, 1)), fault(date(2024, 1, 1))),
        (fault(date(2024, 1, 2)), fault(date(2024, 1, 2))),
        (fault(date(2024, 6, 1)), fault(date(2024, 6, 1))),
        (fault(2023), fault(2023)),
    ],
)
def test_two_unrelated_tables_need_more_than_a_near_day(one, other):
    assert groups(table("a", one), table("b", other)) == []


def test_two_loaders_that_stop_together_are_one_cause():
    assert groups(table("a", fault()), table("b", fault())) == [["a", "b"]]


def test_a_tables_second_finding_joins_the_same_cause():
    (cause,) = link_causes([table(name, fault(), fault(column="y", late=2)) for name in "abcde"]).causes
    assert len(cause.finding_ids) == 10


def test_near_days_form_no_chain():
    assert all(len(group) <= 3 for group in groups(*(table(f"t{n}", fault(late=3 * n)) for n in range(12))))


@pytest.mark.matrix
@pytest.mark.parametrize("days", [60, 3000])
@pytest.mark.parametrize("count", [20, 300])
def test_chance_seldom_makes_a_cause(count, days):
    assert sum(len(groups(*unrelated(seed, count, days))) for seed in range(20)) <= 4


def test_a_migration_stands_out_among_300_tables():
    (group,) = groups(*migration(lates=[0] * 6), *unrelated(1, 300))
    assert {f"erp{n}" for n in range(6)} <= set(group)


@pytest.mark.parametrize(
    ("origin", "echo", "is_linked"),
    [
        (fault(2021), fault(2021, "level_shift", "renamed"), True),
        (fault(DAY), fault(2024), True),
        (fault(2021), fault(2023), False),
        (fault(2021), fault(2021, column="y"), False),
        (fault(column="unread"), fault(column="renamed"), False),
        (fault(date(2023, 9, 20)), fault(date(2023, 9, 1), column="renamed"), True),
        (fault(date(2023, 9, 20)), fault(date(2023, 9, 1), column="y"), False),
        (fault(), fault(late=12), False),
        (fault(last_day=DAY + timedelta(9)), fault(), False),
        (fault(kind="row_drop", column=None), fault(kind="level_shift", column="orders"), True),
        (fault(None, "schema_change"), fault(None, "schema_change"), True),
        (fault(None, "schema_change"), fault(2021), False),
    ],
)
def test_a_view_repeats_its_source_only_where_time_and_columns_fit(origin, echo, is_linked):
    source = table("s", origin, feeds=("v",), uses=("x", "y"), columns=("x", "y", "unread"))
    assert bool(groups(source, table("v", echo.replace(severity="info")))) == is_linked


def test_the_table_furthest_upstream_is_named_and_a_cycle_ends():
    chain = [table(name, fault(2021), feeds=(after,)) for name, after in ("cb", "ba", "az")]
    assert [cause.upstream_table for cause in link_causes(chain).causes] == ["c"]
    assert groups(*chain[:2], table("a", fault(2021), feeds=("c",))) == [["a", "b", "c"]]


def test_a_view_does_not_weld_two_faults_of_its_sources():
    sources = (table(name, fault(2021), feeds=("v",)) for name in "ab")
    assert groups(*sources, table("v", fault(2021))) == [["a", "v"]]


def test_a_view_is_found_under_a_longer_name_and_not_confused_with_its_namesake():
    views = [table(name, fault(2021)) for name in ("svc.DB.A.V", "svc.DB.B.V", "one.w", "two.w")]
    sources = table("svc.DB.A.S", fault(2021), feeds=("DB.B.V",)), table("two.s", fault(2021), feeds=("w",))
    assert groups(*sources, *views) == [["svc.DB.A.S", "svc.DB.B.V"], ["two.s", "two.w"]]


def test_the_id_outlasts_a_new_table_a_better_date_an_acceptance_and_another_order():
    def cause_id(*others, **changes):
        known = [table(name, fault(first_seen=date(2023, 9, 9), **changes)) for name in "bcd"]
        (cause,) = link_causes([*others, *known]).causes
        (again,) = link_causes([*reversed(known), *others]).causes
        assert cause == again
        return cause.id

    joiner = table("a", fault(late=-1, first_seen=date(2023, 9, 16)))
    assert cause_id() == cause_id(joiner) == cause_id(late=2) == cause_id(joiner, status="accepted")
