"""What the step from snapshot format 1 to 2 puts otherwise."""

import json

import pytest

from tests.release.samples import DATA, DATED, reopened


def stored(folder, table):
    (file,) = (folder / "state").glob(f"{table}-*.snapshot.json")
    return json.loads(file.read_bytes())


def test_only_a_snapshot_that_knows_no_days_is_measured_again():
    by_year, by_day = stored(DATA, "visits"), stored(DATED, "orders")
    assert by_year["metricsDigest"]
    assert [reopened(each)["metricsDigest"] for each in (by_year, by_day)] == ["", by_day["metricsDigest"]]


def test_the_ids_that_the_days_explained_are_not_taken_for_dismissed_suspects():
    snapshot = stored(DATED, "orders") | {"explainedByDays": ["0123456789ab"]}
    assert ("explainedByDays" in reopened(snapshot), reopened(snapshot)["dismissed"]) == (False, [])


def test_the_checksums_of_years_only_name_the_file_with_the_days():
    snapshot = stored(DATED, "orders")
    (days,) = (DATED / "state").glob("orders-*.days.npz")
    assert ("checksums" in reopened(snapshot), days.suffixes[0]) == (False, "." + reopened(snapshot)["cacheDigest"])


def test_an_acceptance_says_whether_its_number_is_of_whole_years():
    by_year, by_day = (reopened(stored(folder, "orders"))["acceptedAs"].values() for folder in (DATA, DATED))
    assert [(each["seen"], each["seenByYear"]) for each in by_year] == [(0.6, 0.6), (1, 1)]
    assert [(each["seen"], each["seenByYear"]) for each in by_day] == [(1, None)]


@pytest.mark.parametrize(("ends", "count"), [((0, 9), 0), ((-9, 0), 93), ((-9, 9), None)])
def test_a_range_gives_the_count_of_negative_numbers_where_it_can(ends, count):
    snapshot = stored(DATA, "visits")
    snapshot["profile"]["columns"][1]["years"][0].update(min=ends[0], max=ends[1], zeroCount=7)
    assert reopened(snapshot)["profile"]["columns"][1]["years"][0].get("negativeCount") == count


def test_opening_leaves_the_stored_data_and_a_second_opening_changes_nothing():
    snapshot = stored(DATED, "orders")
    opened = reopened(snapshot)
    assert (snapshot, opened["formatVersion"], reopened(opened)) == (stored(DATED, "orders"), 2, opened)
