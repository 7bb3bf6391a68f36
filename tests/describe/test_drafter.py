"""Drafts through the pipeline, on DuckDB and an OpenAI-compatible stand-in."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.describe.support import column, table
from tests.learn import star
from tests.standins.openai import DEFAULT_ANSWER
from year_profiler.describe import Drafter, Drafts
from year_profiler.engines.duckdb import DuckDBWarehouse, connect
from year_profiler.pipeline import Run
from year_profiler.records.job import Job
from year_profiler.records.snapshot import Snapshot
from year_profiler.settings import parse_settings

ORDERS = """
    CREATE TABLE orders AS SELECT
        i AS order_id, DATE '2012-01-01' + (i * 3)::INT AS placed, i % 977 AS customer_key,
        'CANARY-' || (i % 3) AS status, CASE WHEN year(placed) >= 2016 THEN 424200 + i % 50 END AS tip
    FROM range(1000) AS t(i)
"""
COLUMNS = ["order_id", "placed", "customer_key", "status", "tip"]


@pytest.fixture
def warehouse():
    warehouse = DuckDBWarehouse(connect())
    warehouse.connection.execute(ORDERS)
    return warehouse


@pytest.fixture
def run(warehouse, openai):
    """Each call is a new run, which remembers the one before through the stored JSON."""
    stored = []

    def run(settings=None, drafts=None, **job):
        chosen = parse_settings(
            {"drafts": {"endpoint": openai.url, "model": "m", **(drafts or {})}, **(settings or {})}
        )
        earlier = Snapshot.model_validate_json(stored[-1]) if stored else None
        openai.requests.clear()
        job = Job(name="orders", path=("orders",), guess_year_column=True, **job)
        outcome = Run(chosen, keeps_state=True).profile(job, warehouse, earlier)
        stored.extend([outcome.snapshot.to_json()] if outcome.snapshot else [])
        return outcome.result

    run.stored = stored
    return run


def about(name):
    return f'Column to describe: "{name}"'


def reasons(result):
    return [(skip.column, skip.reason) for skip in result.skips]


def test_each_column_gets_a_draft_and_a_second_run_pays_for_none(run, openai):
    first = run()
    assert [(draft.column, draft.text, draft.model) for draft in first.drafts] == [
        (name, DEFAULT_ANSWER, "m") for name in COLUMNS
    ]
    assert (first.table_draft.text, first.cost.model_calls) == (DEFAULT_ANSWER, 6)
    second = run()
    assert (second.drafts, second.cost.model_calls, openai.requests) == (first.drafts, 0, [])
    assert second.table_draft == first.table_draft


def test_the_prompt_gives_the_facts_the_table_and_the_siblings(run, openai):
    run(table_description="Orders of the web shop.")
    prompts = dict(zip(COLUMNS, openai.prompts, strict=True))
    assert "Every value is unique." in prompts["order_id"]
    assert "Many rows share each value." in prompts["customer_key"]
    assert "It is empty before 2016." in prompts["tip"]
    assert "There is one row for each order_id." in prompts["status"]
    assert all("Orders of the web shop." in prompt and '"placed"' in prompt for prompt in openai.prompts)


@pytest.mark.matrix
@pytest.mark.parametrize(
    ("settings", "job", "sent"),
    [
        ({}, {}, False),
        ({"sendValues": True}, {}, True),
        ({"sendValues": True}, {"hide_values": True}, False),
        ({"sendValues": True}, {"sensitive_columns": ("status", "tip")}, False),
        ({"sendValues": True, "sensitiveColumns": ["stat*", "tip"]}, {}, False),
    ],
)
def test_cell_values_reach_a_prompt_only_when_allowed(run, openai, settings, job, sent):
    openai.answer("Tip from 1 to 2.", when=about("tip"))
    run(settings, **job)
    text = "".join(openai.prompts)
    assert ("CANARY" in text, "4242" in text) == (sent, sent)


def test_no_call_is_paid_for_a_column_that_would_get_no_suggestion(run):
    result = run(column_descriptions={"tip": "Gratuity.", "status": " "}, draft_columns=("tip", "status"))
    assert ([draft.column for draft in result.drafts], result.cost.model_calls) == (["status"], 1)


def test_a_refused_draft_is_retried_once_with_the_objection(run, openai):
    openai.answer("Unique key of the buyer.", "Buyer who placed the order.", when=about("customer_key"))
    result = run(draft_columns=("customer_key",))
    assert [draft.text for draft in result.drafts] == ["Buyer who placed the order."]
    assert "the values are unique, which is false" in openai.prompts[1]


@pytest.mark.parametrize(
    ("answer", "reason", "calls"),
    [("Dollars left as a gratuity.", "draft_refused", 2), ("UNKNOWN", "draft_unknown", 1)],
)
def test_a_column_that_the_model_fails_is_not_paid_for_again_until_there_is_more_to_go_on(
    run, openai, answer, reason, calls
):
    openai.answer(answer)
    for expected in (calls, 0):
        result = run(draft_columns=("tip",))
        assert (reasons(result), result.cost.model_calls) == ([("tip", reason)], expected)
    assert run(draft_columns=("tip",), table_description="Orders of a bar.").cost.model_calls == calls
    assert reasons(run(draft_columns=(), column_descriptions={"tip": "Gratuity."})) == []


def test_a_draft_that_the_data_has_since_disproved_is_replaced(run, openai, warehouse):
    openai.answer("Unique number of the purchase.", "Number of the purchase.")
    assert run(draft_columns=("order_id",)).drafts[0].text.startswith("Unique")
    warehouse.connection.execute("UPDATE orders SET order_id = 1 WHERE order_id = 2")
    assert [draft.text for draft in run(draft_columns=("order_id",)).drafts] == ["Number of the purchase."]


def test_a_draft_made_from_values_goes_once_the_column_is_sensitive(run, openai):
    openai.answer("Stage of the purchase, such as CANARY-1.", "Stage of the purchase.")
    assert "CANARY" in run({"sendValues": True}, draft_columns=("status",)).drafts[0].text
    result = run({"sendValues": True}, draft_columns=("status",), sensitive_columns=("status",))
    assert "CANARY" not in result.to_json() + run.stored[-1]


def test_a_store_that_may_hold_no_values_gets_no_draft_that_quotes_one(run, openai):
    openai.answer("Stage of the purchase, such as canary-1.", when=about("status"))
    result = run({"sendValues": True}, snapshot_holds_values=False)
    assert len(result.drafts) == 5
    assert "canary" not in run.stored[-1].lower()
    assert run({"sendValues": True}, snapshot_holds_values=False).cost.model_calls == 1


def test_the_budget_stops_the_calls_and_the_next_run_goes_on(run):
    result = run({"budget": {"maxModelCalls": 3}})
    assert (len(result.drafts), reasons(result)) == (3, [(None, "draft_budget")])
    result = run({"budget": {"maxModelCalls": 3}})
    assert (len(result.drafts), result.cost.model_calls, reasons(result)) == (5, 3, [])


def test_a_prompt_has_the_key_the_formula_and_when_a_column_is_filled_but_no_code(tmp_path, openai):
    kind = "['CANARY', 'b', 'c'][1 + (hash(order_id, 8) % 3)::INT]"
    rows = f"SELECT *, {kind} AS kind, if(kind = 'CANARY', order_id % 17, NULL) AS refund FROM ({star.orders()})"
    tables = star.Star(tmp_path, orders=rows, customers=star.CUSTOMERS).run({"drafts": {"endpoint": openai.url}})
    prompts = {re.search('to describe: "(.*?)"', each)[1]: each for each in openai.prompts if '"orders"' in each}
    assert "customer_id refers to customer_id of customers." in prompts["customer_id"]
    assert "line_total is quantity × unit_price" in prompts["line_total"]
    assert "refund is filled only for some values of kind." in prompts["refund"]
    assert all(words in prompts["orders"] for words in ("one row for each order_id", 'tables: "customers"'))
    assert any("CANARY" in each.sentence for each in tables["orders"].expectations)
    assert "CANARY" not in "".join(openai.prompts)


def test_a_tables_draft_that_states_a_count_is_refused_and_not_paid_for_again(run, openai):
    openai.answer("The 1,000 purchases of a shop.")
    for calls in (2, 0):
        result = run(draft_columns=(None,))
        assert (result.table_draft, reasons(result), result.cost.model_calls) == (
            None,
            [(None, "draft_refused")],
            calls,
        )


def test_threads_share_one_budget(openai, warehouse):
    settings = parse_settings({"drafts": {"endpoint": openai.url}, "budget": {"maxModelCalls": 7}})
    drafter, profile = Drafter(settings, cortex_by_default=False), table(column("a"), column("b"))
    with ThreadPoolExecutor(4) as pool:
        results = pool.map(
            lambda _: drafter.draft(profile, (), Job(name="t", path=("t",)), warehouse, Drafts()), range(8)
        )
    assert sum(result.model_calls for result in results) == len(openai.requests) == 7


def test_a_dry_run_counts_the_calls_and_sends_none(run, openai):
    run(draft_columns=("tip",))
    assert (run({"dryRun": True}).dry_run.model_calls, openai.requests) == (5, [])


def test_a_run_with_drafts_off_asks_nothing_and_forgets_nothing(run, openai):
    run()
    assert (run(drafts={"enabled": False}).drafts, openai.requests) == ((), [])
    assert run().cost.model_calls == 0


def test_drafts_without_an_endpoint_need_snowflake(run):
    (skip,) = run(drafts={"enabled": True, "endpoint": None}).skips
    assert (skip.reason, "Set drafts.endpoint" in skip.detail) == ("draft_unavailable", True)
