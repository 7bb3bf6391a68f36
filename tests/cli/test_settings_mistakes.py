"""A mistake in the settings is told, and one in a privacy setting lets no value out."""

import json
from pathlib import Path

import pytest

from tests.cli.command import command, database, parquet, profile, saved
from tests.report.samples import page_data
from tests.tables import by_year
from year_profiler.names import may_mean

CUSTOMERS = by_year(
    "if(y = 2017, 'CANARY', 'CANARY' || i % 7) AS email, 987654000 + i % 9 AS salary, 'PLAIN' || i % 3 AS region",
    counts=(60,) * 5,
)
ORDERS = by_year("i % 5 AS quantity", counts=(60,) * 5)


def run(settings, *flags, source=None):
    """Nothing is guessed, so that only the entries protect."""
    settings = settings | {"notSensitive": "*"}
    source = source or database("shop.duckdb", orders=ORDERS, customers=CUSTOMERS)
    return profile(source, "--config", saved("settings.yaml", json.dumps(settings)), *flags)


def all_written(ran):
    page = Path("report.html").read_text()
    state = "".join(file.read_text() for file in Path("state").glob("*.json"))
    return ran.out + ran.err + page + json.dumps(page_data(page)) + state


@pytest.mark.matrix
@pytest.mark.parametrize(
    ("settings", "told"),
    [
        ({"sensitiveColumns": ["emial", "salary"]}, "no column 'emial'. The nearest is 'email'"),
        ({"sensitiveColumns": ["email, salary"]}, "an entry of its own"),
        ({"sensitiveColumns": ["customers.email; customers.salary"]}, "It may mean customers.email, customers.salary"),
        ({"sensitiveColumns": ["*emial*", "salary"]}, "It may mean customers.email"),
        ({"sensitiveColumns": ["custmers.email", "customers.slary"]}, "The nearest is 'customers'"),
        ({"tables": {"custmers": {"sensitiveColumns": ["email", "salary"]}}}, "The nearest is 'customers'"),
        ({"tables": {"people_*": {"sensitiveColumns": ["email", "salary"]}}}, "there is no table 'people_*'"),
        ({"tables": {"cust*": {"sensitiveColumns": ["e-mail", "salary"]}}}, "The nearest is 'email'"),
    ],
)
def test_a_mistyped_entry_lets_no_value_out_of_what_it_may_mean(settings, told):
    ran = run(settings, "--state", "state", "--html", "report.html")
    written = all_written(ran)
    assert ("CANARY" in written, "987654" in written, "PLAIN" in written) == (False, False, True)
    assert told in ran.err and told in " ".join(ran.result["warnings"])


def test_that_holds_for_a_file_and_for_a_stored_profile():
    file = parquet("customers.parquet", CUSTOMERS)
    assert "CANARY" not in run({"sensitiveColumns": "emial"}, source=file).out
    assert "CANARY" in profile(file, "--state", "state", "--config", saved("open.yaml", "notSensitive: '*'")).out
    judged = command("judge", "--state", "state", "--config", "settings.yaml", "--json", "-")
    assert (judged.statuses, "CANARY" in judged.out) == ({"customers": "unchanged"}, False)


def test_shared_settings_keep_working():
    """`quantity` is in a table that isn't profiled, and `ssn` in another source."""
    ran = run({"sensitiveColumns": ["quantity", "ssn", "*iban*"]}, "--table", "customers")
    assert (ran.code, "CANARY" in ran.out) == (0, True)
    assert [warning.partition(". ")[0] for warning in ran.result["warnings"]] == [
        "sensitiveColumns: there is no column 'ssn'",
        "sensitiveColumns: there is no column '*iban*'",
    ]


def test_a_name_that_fits_one_table_is_no_mistake_in_another():
    source = database("shop.duckdb", a=by_year("i % 2 = 0 AS email_checked", counts=(60,)), b=CUSTOMERS)
    ran = run({"sensitiveColumns": ["email"]}, source=source)
    assert (ran.result["warnings"], ran.tables["a"]["columns"][-1]["sensitive"]) == ([], False)


@pytest.mark.parametrize(
    ("typed", "name", "is_meant"),
    [
        ("emial", "CUSTOMER_EMAIL", True),
        ("email_adress", "EmailAddress", True),
        ("work_email", "email", True),
        ('"prénom" ', "prenom", True),
        ("snn", "ssn", True),
        ("email salary", "salary", True),
        ("氏名 ", "氏名", True),
        ("birth_date", "date", False),
        ("birth_date", "order_date", False),
        ("tax_id", "id", False),
        ("ssn", "sold_on", False),
        ("salary", "sales", False),
    ],
)
def test_what_a_name_may_mean(typed, name, is_meant):
    assert may_mean(typed, name) == is_meant


def test_rules_and_acceptances_that_fit_nothing_get_a_warning():
    rules = [{"tables": "ordres*", "disable": "frozen"}, {"tables": "orders", "columns": ["quantiy", "d"]}]
    accepted = [{"id": "0123456789ab", "note": "Known"}, {"id": "ba9876543210", "note": "Theirs", "table": "staff"}]
    ran = run({"rules": rules, "accepted": accepted})
    tables, columns, ids = ran.result["warnings"]
    assert (ran.code, tables) == (0, "rules.0.tables: 'ordres*' fits no table. The nearest is 'orders'.")
    assert columns == "rules.1.columns: 'quantiy' fits no column. The nearest is 'quantity'."
    assert "0123456789ab" in ids and "ba9876543210" not in ids


def test_a_setting_in_the_wrong_place_of_a_workflow_is_refused():
    workflow = {"source": {}, "processor": {"config": {"yearProfile": {}}}, "sensitiveColumns": ["email"]}
    ran = run(workflow)
    assert (ran.code, ran.out) == (2, "")
    assert "sensitiveColumns goes under processor.config.yearProfile" in ran.err
