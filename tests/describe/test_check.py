from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.describe.support import JOB, briefing, column
from year_profiler.describe.check import is_unknown, objection, tidy, without_guesses

SMALL_MODEL = yaml.safe_load((Path(__file__).parent / "data/small_model.yaml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", SMALL_MODEL, ids=lambda case: case["column"])
def test_a_real_small_models_bad_answers_are_refused(case):
    subject = column(case["column"], **case.get("metrics", {}))
    told = briefing(subject, column("month"), job=JOB.replace(name=case["table"]))
    assert case["objection"] in objection(tidy(case["answer"]), told)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("O_TOTALPRICE", "Total price of the order."),
        ("O_CLERK", "Clerk who processed the order."),
        ("L_SHIPMODE", "Means of transport used to deliver the item, e.g. by air."),
        ("amount_usd", "Amount charged to the customer, in US dollars."),
        ("weightKg", "Weight of the parcel in kilograms."),
        ("discount_pct", "Percentage taken off the list price."),
        ("delay_days", "Number of days by which the parcel was late."),
        ("address_2", "Line 2 of the U.S. Postal address."),
        ("tier", "One of the loyalty tiers that a customer can reach."),
    ],
)
def test_a_plain_description_passes(name, text):
    assert objection(text, briefing(column(name))) is None


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("Amount " + "very " * 24 + "due.", "longer than 25 words"),
        ("Amount billed. Finance reads it.", "one statement"),
        ("Amount billed, see [here](http://127.0.0.1/x).", "markup"),
        ("Amount <b>billed</b>.", "markup"),
        ("Amount billed in USD.", "unit (dollars)"),
        ("Amount billed, in €.", "unit (euros)"),
        ("Time to pay, in days.", "unit (days)"),
        ("Amount billed, with 19% tax.", "a number"),
        ("Amount due within thirty days.", "a number"),
        ("The amount.", "repeats the name"),
        ("An integer column that stores the amount value in the orders table.", "repeats the name"),
        ("Amount billed, whose values repeat.", "recites"),
        ("", "repeats the name"),
    ],
)
def test_a_faulty_draft_gets_the_objection(text, why):
    assert why in objection(text, briefing())


@pytest.mark.parametrize("text", ["Mandatory retirement age of the employee.", "Price per pack of up to 12 bottles."])
def test_a_sentence_that_claims_nothing_of_the_data_passes(text):
    assert objection(text, briefing()) is None


def test_the_tables_description_can_supply_a_unit():
    job = JOB.replace(table_description="Invoices. All amounts are in euros.")
    assert objection("Amount billed, in euros.", briefing(job=job)) is None


@pytest.mark.parametrize(
    "answer",
    [
        '"The amount billed."',
        "```text\nThe amount billed.\n```",
        "Here is a description of the column:\n\nThe amount billed.",
        "**Description:** The amount billed.",
        "<think>Is it unique?</think> The amount\n billed.",
        'The "amount" column in the "orders" table represents the amount billed.',
    ],
)
def test_wrappings_are_taken_off(answer):
    assert tidy(answer) == "The amount billed."


@pytest.mark.parametrize("answer", ["UNKNOWN", "Unknown.", "I don’t know.", "There is not enough information to say."])
def test_a_model_may_say_that_it_does_not_know(answer):
    assert is_unknown(answer)


def test_a_description_may_hold_the_word_unknown():
    assert not is_unknown("Unknown callers, as counted by the switchboard.")


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*"09-.,(%²٣\"'", " ", " to ", " never ", " above ", " million", "1" * 40])).map("".join)
)
def test_no_answer_makes_the_check_fail(answer):
    assert objection(tidy(f"Amount {answer}"), briefing()) != ""


@pytest.mark.parametrize(
    ("answer", "kept"),
    [
        ('The "amount" column represents the wind speed in miles per hour.', "The wind speed."),
        ('"amount" represents the size of a box, usually measured in inches.', "The size of a box."),
        ("Amount: The kind of till, such as a kiosk or a desk.", "The kind of till."),
        ("amount refers to the shop in the town.", "Refers to the shop in the town."),
    ],
)
def test_a_preamble_and_a_guessed_ending_are_dropped(answer, kept):
    assert without_guesses(tidy(answer, "amount"), briefing()) == kept
