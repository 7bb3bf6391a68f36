from pathlib import Path

import pytest
import yaml

from tests.describe.support import column, facts
from year_profiler.describe.claims import contradiction, unproven

WORDINGS = yaml.safe_load((Path(__file__).parent / "data/claims.yaml").read_text(encoding="utf-8"))
HOLDING = {
    "unique": column(distinct_count=900, null_count=0),
    "never_null": column(null_count=0),
    "constant": column(distinct_count=1, min=7, max=7),
    "range": column(min=300, max=700),
}


def claims(kind, wordings="tuning"):
    return [wording.format(what="Amount billed", low=300, high=700) for wording in WORDINGS[wordings][kind]]


@pytest.mark.parametrize("kind", HOLDING)
def test_a_false_claim_is_refused_in_nearly_any_wording(kind):
    passed = [claim for claim in claims(kind) if not contradiction(claim, facts())]
    assert len(passed) <= 0.03 * len(claims(kind)), passed


@pytest.mark.parametrize("kind", ["unique", "never_null", "range"])
def test_the_same_claim_passes_where_it_is_true(kind):
    assert [claim for claim in claims(kind) if contradiction(claim, facts(HOLDING[kind]))] == []


@pytest.mark.parametrize("kind", HOLDING)
def test_it_holds_on_wordings_that_it_was_not_built_against(kind):
    """A failure names no wording, so that nobody fits the check to one."""
    held_out = claims(kind, "held_out")
    refused = sum(bool(contradiction(claim, facts())) for claim in held_out) / len(held_out)
    passed = sum(not contradiction(claim, facts(HOLDING[kind])) for claim in held_out) / len(held_out)
    assert refused >= 0.85
    assert passed >= 0.95


@pytest.mark.parametrize(
    "text",
    [
        "Amount billed, the same in every row.",
        "Amount billed; it never changes.",
        "Amount billed, always 7.",
    ],
)
def test_a_constant_column_may_be_called_constant(text):
    assert contradiction(text, facts(HOLDING["constant"])) is None


@pytest.mark.parametrize(
    "text",
    [
        "Customer who placed the order; not unique.",
        "Non-unique reference to the customer.",
        "Almost unique serial number.",
        "Position of the line, unique within an order.",
        "Number of unique visitors on the day.",
        "Foreign key to the primary key of the customer table.",
        "Identifies the customer who placed each order.",
        "Identifier of the supplier for each line item.",
        "Total price recorded for each order.",
        "Name of the clerk assigned to each order.",
        "Discount applied to each line item in the order.",
        "Quantity of parts for every line item.",
        "Null if the order has not shipped.",
        "Never null, except for cancelled orders.",
        "Not always populated.",
        "Number of items not missing from the delivery.",
        "Date by which delivery is required.",
        "Optional note from the customer, not shown on invoices.",
        "Revenue in constant dollars.",
        "Whether the billing address is the same as the shipping address.",
        "Number of people aged 18 to 65.",
        "Customers with at least 3 orders.",
        "Sales over the last 12 months.",
        "Highest wind speed over 10 minutes.",
        "Amount billed, typically 10 to 20.",
        "Amount billed from 2012 to 2018.",
        "Margin; positive values indicate a profit.",
        "Amount billed, never negative.",
        "Mandatory retirement age of the employee.",
        "Price per pack of up to 12 bottles.",
        "Unique selling point of the product.",
        "Calibration constant of the sensor.",
        "Compulsory excess on the policy.",
        "Fee for parcels of at most 30 kilos.",
        "Whether the shop is always open.",
        "Share of customers with no repeat purchase.",
        "Discount for a minimum of 5 nights.",
    ],
)
def test_words_that_only_sound_like_a_false_claim_pass(text):
    assert contradiction(text, facts()) is None


@pytest.mark.parametrize(
    ("text", "subject", "false"),
    [
        ("Unique visitors on the day.", column("unique_visitors"), False),
        ("Rating of the seller from 1 to 5 stars.", column(min=1, max=9), True),
        ("Price per pack of 12 bottles, never above 50.", column(), True),
        ("Retirement age of the employee, mandatory.", column(), True),
        ("Unique id of the visitor.", column("unique_id"), True),
        ("Balance, always positive.", column(min=-5), True),
        ("Balance; never negative.", column(min=-5), True),
        ("A non-negative balance.", column(min=-5), True),
        ("Rating from one to five.", column(min=1, max=9), True),
        ("Rating from 1 to 5, or -1 for no answer.", column(min=-1, max=5), False),
        ("Share between 0 and 1.", column(kind="float", min=0.0, max=1.4), True),
        ("Height, up to 45.3.", column(kind="float", min=0.0, max=45.31), False),
        ("Price, below $1.5 thousand.", column(max=2000), True),
        ("Day of sale, from 2015 to 2020.", column(kind="date", min="2010-01-01", max="2020-05-01"), True),
        ("Two-letter state code.", column(kind="text", min_length=3, max_length=3), True),
        ("Two-letter state code.", column(kind="text", min_length=2, max_length=2), False),
        ("One of 5 categories.", column(distinct_count=9), True),
        ("Tip, recorded since 2016.", column(filled_years=range(2016, 2021)), False),
        ("Tip, empty before 2018.", column(filled_years=range(2016, 2021)), True),
        ("Tip, not collected after 2012.", column(), True),
        ("Serial number; contains duplicates.", column(distinct_count=900), True),
    ],
)
def test_ranges_lengths_counts_and_years_are_held_against_the_numbers(text, subject, false):
    assert bool(contradiction(text, facts(subject))) == false


@pytest.mark.parametrize(
    "text",
    [
        "Indicates the stage of the order and is never null.",
        "Unique code that marks when the order was placed.",
        "Time when the order was placed that is always recorded.",
        "Stage where the order usually waits with no missing values.",
    ],
)
def test_a_condition_elsewhere_in_the_sentence_hides_no_claim(text):
    assert contradiction(text, facts())


def test_a_key_that_is_nearly_distinct_is_not_unique():
    key = column("customer_key", values_count=1000, distinct_count=977)
    assert contradiction("Unique identifier of the customer.", facts(key))


@pytest.mark.parametrize(
    "known",
    [
        facts(column(distinct_count=900, estimated=("distinctCount",))),
        facts(column(distinct_count=900), sample_percent=10),
        facts(column(distinct_count=900), from_year=2018),
        facts(column(distinct_count=None)),
    ],
)
def test_an_estimate_or_a_part_of_the_rows_proves_no_uniqueness(known):
    assert contradiction("Unique order number.", known) is None
    assert "isn't known" in unproven("Unique order number.", known)


def test_an_objection_quotes_no_value():
    objection = contradiction("Amount from 1 to 5.", facts(column(min=4242, max=98765)))
    assert not any(character.isdigit() for character in objection)
