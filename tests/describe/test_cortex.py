"""Cortex, with the real driver against the Snowflake stand-in."""

import json

import pytest

from tests.describe.support import JOB, column, table
from year_profiler.describe import Drafter, Drafts
from year_profiler.engines.snowflake import SnowflakeWarehouse
from year_profiler.llm.cortex import read_result
from year_profiler.settings import parse_settings

PROFILE = table(column("A"), column("B"), column("C"))


@pytest.fixture
def warehouse(snowflake):
    with snowflake.connect() as connection:
        yield SnowflakeWarehouse(connection)


def drafter(**drafts):
    return Drafter(parse_settings({"drafts": drafts}), cortex_by_default=True)


def test_a_tables_prompts_go_in_one_statement(snowflake, warehouse):
    snowflake.answer('Second "thing" kept.', when='describe: "B"')
    result = drafter().draft(PROFILE, (), JOB, warehouse, Drafts())
    assert [(draft.column, draft.model, draft.region) for draft in result.drafts] == [
        (name, "llama3.1-8b", "AWS_US_WEST_2") for name in "ABC"
    ]
    assert result.drafts[1].text == 'Second "thing" kept.'
    assert (len(snowflake.our_statements), result.model_calls, result.table.region) == (1, 4, "AWS_US_WEST_2")


def test_names_reach_the_model_as_text(snowflake, warehouse):
    name = "it's 100% \\ \"x\"'); --\né"
    (draft,) = drafter().draft(table(column(name)), (), JOB, warehouse, Drafts()).drafts
    assert draft.column == name
    assert json.dumps(name, ensure_ascii=False) in snowflake.prompts[0]


def test_the_command_uses_cortex_only_when_asked(warehouse):
    assert Drafter(parse_settings({}), cortex_by_default=False).model(warehouse) is None
    assert Drafter(parse_settings({"drafts": {"enabled": True}}), cortex_by_default=False).check(warehouse) is None


@pytest.mark.parametrize(
    ("cause", "remedy"),
    [
        ("trial", "credit card"),
        ("region", "CORTEX_ENABLED_CROSS_REGION"),
        ("legacy", "SHOW CORTEX BASE MODELS"),
        ("unknown model", "SHOW CORTEX BASE MODELS"),
        ("not eligible", "SHOW CORTEX BASE MODELS"),
        ("privilege", "CORTEX-MODEL-ROLE-LLAMA3.1-8B"),
    ],
)
def test_a_refusal_is_met_and_said_once_with_the_remedy(snowflake, warehouse, caplog, cause, remedy):
    snowflake.refuse_cortex(cause)
    one = drafter()
    for result in [one.draft(PROFILE, (), JOB, warehouse, Drafts()) for _ in range(3)]:
        (skip,) = result.skips
        assert (skip.reason, remedy in skip.detail) == ("draft_unavailable", True)
        assert (result.model_calls, result.lasting_skips) == (0, ())
    assert caplog.text.count(remedy) == 1
    assert len(snowflake.our_statements) == 1 + ("BASE MODELS" in remedy)  # the second default is tried too


def test_a_retired_default_gives_way_to_the_second_but_a_chosen_model_does_not(snowflake, warehouse, caplog):
    snowflake.retire_model("llama3.1-8b")
    one = drafter()
    drafts = [draft for _ in range(2) for draft in one.draft(PROFILE, (), JOB, warehouse, Drafts()).drafts]
    assert [draft.model for draft in drafts] == ["llama3.3-70b"] * 6
    assert {call["model"] for call in snowflake.model_calls} == {"llama3.3-70b"}
    assert (len(snowflake.our_statements), caplog.text.count("llama3.3-70b is used")) == (3, 1)

    (skip,) = drafter(model="llama3.1-8b").draft(PROFILE, (), JOB, warehouse, Drafts()).skips
    assert skip.reason == "draft_unavailable"


def test_a_row_that_fails_costs_no_other_and_is_tried_next_run(snowflake, warehouse):
    snowflake.answer(None, when='describe: "B"', error="internal error")
    result = drafter().draft(PROFILE, (), JOB, warehouse, Drafts())
    assert [draft.column for draft in result.drafts] == ["A", "C"]
    assert ([skip.reason for skip in result.skips], result.lasting_skips) == (["draft_failed"], ())


def test_a_timeout_costs_one_table_its_drafts(snowflake, warehouse):
    snowflake.fail("AI_COMPLETE", 630, "Statement reached its statement or warehouse timeout", "57014", times=1)
    one = drafter()
    assert [len(one.draft(PROFILE, (), JOB, warehouse, Drafts()).drafts) for _ in range(2)] == [0, 3]


def test_a_model_without_structured_output_is_asked_plainly(snowflake, warehouse):
    snowflake.fail("response_format", 100351, "400 input schema validation error")
    assert drafter().model(warehouse).ask(["?"], {"type": "object"})[0].failure is None


def test_no_statement_outgrows_a_megabyte(warehouse):
    batches = drafter().model(warehouse).client.batches(["x" * 2000] * 1000)
    assert sum(map(len, batches)) == 1000
    assert max(map(len, batches)) * 2000 < 800_000


@pytest.mark.parametrize(
    ("result", "text"),
    [
        ('"A \\"b\\".\\n"', 'A "b".\n'),
        ("Plain text.", "Plain text."),
        ('{"value": "A b.", "error": null}', "A b."),
        ('{"value": "\\"A b.\\""}', "A b."),
        ({"value": {"choices": [{"messages": "A b."}]}, "error": None}, "A b."),
        ('{"value": {"a": 1}, "error": null}', '{"a": 1}'),
        ('{"structured_output": [{"raw_message": {"a": 1}}]}', '{"a": 1}'),
        ('{"structured_output": {"raw_message": {"a": 1}}}', '{"a": 1}'),
    ],
)
def test_every_shape_of_answer_is_read(result, text):
    assert read_result(result, None).text == text


@pytest.mark.parametrize("result", [None, "null", '" "', '{"value": null, "error": "no"}', '{"value": undefined}'])
def test_every_shape_of_failure_is_one(result):
    assert read_result(result, None).failure == "failed"
