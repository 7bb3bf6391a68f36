"""Results to show: one table measured by the pipeline, and the states that take several runs or a warehouse."""

import base64
import json
import re
import zlib
from datetime import date, timedelta
from functools import cache

from tests.tables import TODAY, Table, by_year
from year_profiler.explain.causes import link_causes
from year_profiler.explain.upstream import Outline
from year_profiler.records.drafts import Draft
from year_profiler.records.findings import Finding
from year_profiler.records.profile import ColumnProfile, Skip
from year_profiler.records.results import RunResult, TableResult
from year_profiler.records.schema import Dependent, Lineage, SchemaChange

BIG = 2**63 - 25
MARKUP = '</script><img src=x onerror="document.title=1">[red]{{ 7*7 }}/%#'
COLUMNS = f"""CASE WHEN y = 2018 AND i % 10 < 8 THEN NULL ELSE 'c' || hash(i, y) % 5 END AS clerk,
    CASE WHEN y < 2019 THEN ['web', 'shop', 'post'] ELSE ['W', 'S', 'post'] END[1 + i % 3] AS channel,
    (100 + hash(y, i, 2) % 900) * (CASE WHEN y = 2017 THEN 100 ELSE 1 END) / 10 AS amount,
    ({BIG} - i)::BIGINT AS big"""


@cache
def orders():
    """amount is in cents in 2017, clerk is mostly null in 2018, and channel has new codes since 2019."""
    return Table(by_year(COLUMNS)).profile().replace(name="orders")


@cache
def with_years(*strays, first=2015, years=7):
    query = by_year("hash(y, i) % 50 AS x", (200,) * years, first)
    query += "".join(f" UNION ALL SELECT make_date({year}, 1, 1), {-year}, 1e9" for year in strays)
    return Table(query).profile().replace(name="history")


@cache
def young():
    """Two years with no days in them, which is too little for any rule."""
    query = f"SELECT * REPLACE (year(d) AS d) FROM ({by_year(counts=(200, 200))})"
    return Table(query).profile().replace(name="young")


@cache
def marked_up():
    name = MARKUP.replace('"', '""')
    select = f"""CASE WHEN y = 2018 THEN '{MARKUP}' ELSE 'v' || hash(y, i) % 9 END AS "{name}" """
    result = Table(by_year(select, (300,) * 7)).profile()
    drafts, skips = (Draft(column=MARKUP, text=MARKUP, model=MARKUP),), (Skip(reason="x", detail=MARKUP),)
    return result.replace(name=MARKUP, drafts=drafts, skips=skips)


@cache
def planned():
    return Table(by_year()).profile({"dryRun": True}).replace(name="plan_me")


def ended(name, status, reason, detail):
    return TableResult(name=name, status=status, skips=(Skip(reason=reason, detail=detail),))


def finding_on(table, column):
    return next(finding for finding in table.findings if column in finding.columns)


def renaming():
    change = SchemaChange(
        change="renamed",
        column="amount",
        old_name="gross",
        confidence="likely",
        evidence="Same position, type and numbers by year.",
        use="column",
        dependents=(Dependent(name="v_sales", kind="view", owners=("finance",)),),
        risk="high",
        summary="gross was renamed to amount.",
        risk_reason="One view is recorded to use gross.",
        possible_impact="v_sales may fail.",
        next_action="Update v_sales.",
        attach_sql=("ALTER TABLE sales ADD DATA METRIC FUNCTION SNOWFLAKE.CORE.SCHEMA_CHANGE_COUNT ON ()",),
    )
    fields = {"kind": "schema_change", "severity": "critical", "columns": ("amount",), "rank": 1}
    return Finding(id="5c4e3a000001", message=change.summary, schema_change=change, **fields)


@cache
def weekly():
    """A later run, with every standing of a finding and every way to be skipped."""
    table = orders()
    amount, clerk, channel = (finding_on(table, name) for name in ("amount", "clerk", "channel"))
    sales = table.replace(
        name="sales",
        findings=(renaming(), amount.replace(status="ongoing", first_seen=date(2026, 5, 4), rank=2)),
        accepted_findings=(channel.replace(status="accepted", note="The new shop system."),),
        gone_findings=(clerk.replace(status="gone"),),
        years=tuple(y.replace(measured_on=date(2026, 5, 4)) if y.year < 2020 else y for y in table.years),
        columns=(*table.columns, ColumnProfile(name="payload", data_type="BLOB", kind="other", verdict="not_judged")),
        skips=(Skip(column="payload", reason="query_failed", detail="Can't be read."),),
        drafts=(Draft(column="amount", text="The order's price.", model="llama3.1-8b", region="AWS_US_WEST_2"),),
    )
    lookup = ended("lookup", "skipped", "no_year_column", "No column holds a date.")
    broken = ended("broken", "failed", "query_failed", "The connection was lost.")
    return RunResult(tables=(sales, young(), lookup, broken), errors=("tables.ordres: there is no such table.",))


@cache
def with_views():
    """The cents of orders show in two views, of which one has markup for a name."""
    cents = finding_on(orders(), "amount")
    names = ("a_view", MARKUP)
    views = [orders().replace(name=name, findings=(cents.replace(id=f"echo{n}"),)) for n, name in enumerate(names)]
    lineage = Lineage(source="views", dependents=tuple(Dependent(name=name, kind="view") for name in names))
    links = link_causes([*map(Outline.of, views), Outline.of(orders(), [lineage])])
    return RunResult(tables=tuple(map(links.marked, (*views, orders()))), causes=links.causes)


@cache
def once_stuck():
    """x is stuck from 2015 to 2018, and no fault found since."""
    return Table(by_year("if(y < 2019, 7, hash(y, i) % 50) AS x")).profile().replace(name="stuck")


FAULT_DAY = TODAY - timedelta(30)
_IN_APAC = f"d >= '{FAULT_DAY}' AND region = 'APAC'"
DAILY_FAULTS = {
    "nulls": f"SELECT * REPLACE (if({_IN_APAC}, NULL, amount) AS amount) FROM daily",
    "zeros": f"SELECT * REPLACE (if({_IN_APAC}, 0, amount) AS amount) FROM daily",
    "lost_feed": f"FROM daily WHERE NOT ({_IN_APAC})",
    "early": f"SELECT * REPLACE (if(d >= '{FAULT_DAY}', d - 9, shipped) AS shipped) FROM daily",
    "stopped": f"FROM daily WHERE d < '{FAULT_DAY}'",
    "retired": f"FROM daily WHERE d < '{TODAY - timedelta(400)}'",
}


@cache
def daily(fault):
    """Three years of 60 rows a day up to today, with one of DAILY_FAULTS."""
    rows = f"""SELECT DATE '{TODAY}' - (i // 60)::INT AS d, i AS id, 100 + hash(i, 1) % 900 AS amount,
        ['APAC', 'EMEA', 'AMER'][1 + (hash(i) % 3)::INT] AS region,
        d + 1 + (hash(i, 2) % 5)::INT AS shipped FROM range(60 * 1100) r(i)"""
    return Table(f"WITH daily AS ({rows}) {DAILY_FAULTS[fault]}").profile().replace(name=fault)


def run_of(*tables):
    return RunResult(tables=tables)


def page_data(page):
    """The run's data, then each table's. They are compressed, so a search of the page's text would find nothing."""
    blocks = re.findall(r'<script type="application/octet-stream"[^>]*>(.*?)</script>', page)
    assert blocks
    return [json.loads(zlib.decompress(base64.b64decode(block))) for block in blocks]
