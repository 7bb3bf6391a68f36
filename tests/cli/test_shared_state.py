"""Sources that share a state folder are kept apart, and one that moves keeps its history."""

import shutil
from pathlib import Path

import pytest

from tests.cli.command import CLEAN, command, parquet, profile, saved
from year_profiler.engines.connect import address_of

HALF = f"FROM ({CLEAN}) WHERE id % 2 = 0"
LOSS = ["history_changed"]


def run(source, *flags, state="state"):
    """The kinds of the findings, and whether a note tells of another source."""
    orders = profile(source, "--state", state, *flags).tables["orders"]
    return [each["kind"] for each in orders["findings"]], "other_source" in [each["reason"] for each in orders["skips"]]


def test_each_source_is_compared_with_its_own_past():
    eu, us = parquet("eu/orders.parquet"), parquet("us/orders.parquet", HALF)
    assert [run(each) for each in (eu, us, eu, us)] == [([], False), ([], True), ([], False), ([], False)]
    parquet(us, f"FROM ({HALF}) WHERE id % 4 = 0")
    assert [run(us), run(eu)] == [(LOSS, False), ([], False)]
    judged = command("judge", "--state", "state", "--json", "-").tables
    counts = {name: len(table["findings"]) for name, table in judged.items()}
    assert counts == {f"orders ({eu.resolve()})": 0, f"orders ({us.resolve()})": 1}


def test_a_file_is_one_source_by_itself_and_in_its_folder():
    run(parquet("data/orders.parquet"))
    parquet("data/orders.parquet", HALF)
    saved("data/other.csv", "day,x\n2020-01-01,1\n")
    assert run("data") == (LOSS, False)


def test_a_moved_file_keeps_its_history():
    run(file := parquet("old/orders.parquet"))
    file.unlink()
    assert run(parquet("new/orders.parquet", HALF)) == (LOSS, True)


def test_so_does_a_copy_of_a_project_with_its_state():
    run(parquet("first/orders.parquet"), state="first/state")
    shutil.copytree("first", "second")
    assert run(parquet("second/orders.parquet", HALF), state="second/state") == (LOSS, False)


def test_a_name_joins_the_places_of_one_source_and_parts_those_of_two():
    eu, us = (("--config", saved(f"{name}.yaml", f"sourceName: {name}")) for name in ("eu", "us"))
    run(parquet("monday/orders.parquet"))
    assert run(parquet("tuesday/orders.parquet"), *eu) == ([], True)
    assert run(parquet("tuesday/orders.parquet", HALF), *us) == ([], True)
    assert run(parquet("wednesday/orders.parquet", HALF), *eu) == (LOSS, False)
    assert len(list(Path("state").glob("*.json"))) == 2


@pytest.mark.parametrize(
    ("url", "address"),
    [
        ("postgresql+psycopg2://me:secret@DB.example:5433/shop?sslmode=require", "postgresql://db.example:5433/shop"),
        ("postgresql:///shop?host=/run/eu&password=secret", "postgresql:///run/eu/shop"),
        ("snowflake://me@acme/DB/EU?warehouse=W&private_key=secret", "snowflake://acme/DB/EU"),
    ],
)
def test_a_database_is_known_by_its_place_and_not_by_its_login(url, address):
    assert address_of(url) == address
