"""What the snapshots cost the catalog, and that cleaning up never loses one."""

import copy
from functools import cache

import pytest

from tests.catalog.site import BY_SOLD_ON, SMALL
from tests.release.samples import read
from tests.tables import Table, by_year
from year_profiler.errors import InputError
from year_profiler.openmetadata.admin.doctor import run_checks
from year_profiler.openmetadata.admin.setup import grant_permissions
from year_profiler.openmetadata.admin.workflow_file import WorkflowFile
from year_profiler.openmetadata.api import CatalogError
from year_profiler.openmetadata.publish.documents import Documents
from year_profiler.openmetadata.publish.snapshots import Snapshots
from year_profiler.openmetadata.publish.sweep import sweep


@cache
def wide_snapshot():
    """Of 50 columns by 8 years."""
    kinds = ("(hash(y, i, {0}) % 90000 / 100)", "nullif(hash(i, y, {0}) % 70, 3)::INT", "'v' || hash(y, {0}, i) % 300")
    columns = ", ".join(f"{kinds[number % 3].format(number)} AS column_{number}" for number in range(48))
    table = Table(by_year(columns, range(200, 208), 2018))
    table.profile(snapshot_holds_values=False)
    return table.snapshot


@pytest.fixture
def catalog(desk, standin):
    with WorkflowFile(desk.file()).catalog() as (_, opened):
        yield opened


@pytest.fixture
def table_id(desk):
    return desk.catalog.put_table("SALES", {"ID": "INT"})["id"]


def write(catalog, table_id, token, **options):
    snapshots = Snapshots(Documents(catalog))
    snapshots.write(table_id, wide_snapshot().replace(change_token=token), snapshots.stored(table_id), **options)


def token_of(catalog, table_id):
    return Snapshots(Documents(catalog)).read(table_id)[0].change_token


def test_a_wide_table_that_changes_daily_stays_bounded(catalog, table_id, standin):
    sizes = []
    for day in range(52):
        write(catalog, table_id, str(day))
        sizes.append(standin.stored_bytes(table_id))
    assert len(wide_snapshot().to_json()) > 5 * sizes[0]
    assert max(sizes) < 1_100_000
    assert sum(size < 2 * sizes[0] for size in sizes) >= 3  # It has started afresh more than once.
    assert token_of(catalog, table_id) == "51"


def test_no_moment_of_dropping_the_history_loses_the_snapshot(desk, catalog, table_id, standin):
    write(catalog, table_id, "oldest")
    write(catalog, table_id, "last")
    start, seen = copy.deepcopy(standin.state), []
    for writes in range(4):
        standin.state = copy.deepcopy(start)
        standin.fail("^(PUT|DELETE)", "drop", skip=writes)
        with pytest.raises(CatalogError):
            write(catalog, table_id, "new", drop_history=True)
        standin.faults.clear()
        seen.append(token_of(catalog, table_id))
        write(catalog, table_id, "next", drop_history=seen[-1] == "last")
        assert (token_of(catalog, table_id), len(desk.catalog.documents())) == ("next", 1)
        assert '"oldest"' not in desk.catalog.stored_text()
    assert seen == ["last", "last", "new", "new"]


def test_a_released_document_loses_its_history_at_the_first_change(desk, catalog, table_id):
    name = f"year-profiler-{table_id}"
    for file in ("returns", "sales"):
        desk.catalog.send("PUT", "/docStore", read(f"catalog/{file}.json") | {"name": name, "fullyQualifiedName": name})
    assert "RELEASED_RETURNS" in desk.catalog.stored_text()
    write(catalog, table_id, "new")
    text = desk.catalog.stored_text()
    assert ("RELEASED_" in text, "column_47" in text) == (False, True)


def test_a_damaged_document_is_named(catalog, table_id, standin):
    write(catalog, table_id, "new")
    data = standin.state.all("document")[0]["data"]
    data["gzip"] = data["gzip"][:400]
    with pytest.raises(InputError, match=f"year-profiler-{table_id} isn't a readable snapshot"):
        token_of(catalog, table_id)


def test_the_documents_of_dropped_tables_go_but_a_soft_deleted_one_has_a_month(desk, catalog, standin):
    def left_after(days):
        standin.pass_time(days=days)
        sweep(catalog, Documents(catalog), ())
        return {name for name, table_id in ids.items() if standin.stored_bytes(table_id)}

    ids = {name: desk.catalog.put_table(name, {"ID": "INT"})["id"] for name in ("KEPT", "SOFT", "HARD")}
    for table_id in ids.values():
        write(catalog, table_id, "new")
    assert left_after(0) == set(ids)
    desk.catalog.drop_table("SOFT")
    desk.catalog.drop_table("HARD", hard=True)
    assert [left_after(days) for days in (1, 6, 24)] == [set(ids), {"KEPT", "SOFT"}, {"KEPT"}]


def test_a_bot_of_the_last_release_works_on_and_cleans_up_after_setup(desk, standin):
    def run_after_a_change():
        desk.warehouse.execute("INSERT INTO SALES SELECT * FROM SALES LIMIT 1")
        run = desk.run({**BY_SOLD_ON, "drafts": {"maxOpen": 9}})
        assert (run.status.failures, desk.warehouse.scans("SALES") > 0) == ([], True)
        return run.warnings

    policy = standin.state.get("policy", "YearProfilerPolicy")
    policy["rules"] = [rule for rule in policy["rules"] if rule["operations"] != ["Delete"]]
    desk.add("SALES", SMALL)
    dropped = desk.add("DROPPED", SMALL)["id"]
    run_after_a_change()
    desk.catalog.drop_table("DROPPED", hard=True)
    (warning,) = run_after_a_change()
    assert all(words in warning for words in ("may not delete documents", "year-profiler setup"))
    assert desk.catalog.snapshot("SALES")["data"]["profile"]["rowCount"] == 26
    assert 403 not in [request.status for request in standin.requests]
    assert [check.state for check in run_checks(desk.file(BY_SOLD_ON)) if check.name == "permissions"] == ["warning"]

    grant_permissions(desk.file(), token=desk.catalog.admin_token)
    assert (run_after_a_change(), standin.stored_bytes(dropped)) == ([], 0)
