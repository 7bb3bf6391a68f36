"""Keys between tables: which are learned, and when their orphans are news."""

from datetime import timedelta

import duckdb
import pytest

from tests.judge.shop import ago, changed
from tests.learn.star import CUSTOMERS, STORES, Star, alarms, keys, orders, rows_of, since
from tests.tables import TODAY
from year_profiler import profile
from year_profiler.learn.key_names import KeyNames
from year_profiler.pipeline import passes

KEYS = {"customer_id": ("customers", "customer_id"), "store_id": ("stores", "store_id")}
ORPHANED = changed(orders(), "customer_id", "customer_id + 5000", f"{since(30)} AND store_id = 3")


def star(folder, ending="parquet", **tables):
    return Star(folder, ending, **{"customers": CUSTOMERS, "orders": orders(), "stores": STORES} | tables)


@pytest.mark.parametrize("ending", ["parquet", "csv"])
def test_orphans_are_dated_and_placed_and_their_query_shows_them(tmp_path, ending):
    table = star(tmp_path, ending, orders=ORPHANED).run()["orders"]
    (finding,) = table.findings
    assert keys(table) == KEYS
    assert (finding.kind, finding.columns, finding.segment.values) == ("orphaned_keys", ("customer_id",), (3,))
    assert 0 <= (finding.first_day - ago(30)).days <= 1
    assert finding.message.startswith("customer_id has no row in customers in 100% of checked rows since")
    ((orphans,),) = duckdb.sql(f"SELECT count(*) FROM ({ORPHANED}) WHERE customer_id > 5000").fetchall()
    assert finding.rows_affected == len(rows_of(finding)) == orphans


@pytest.mark.parametrize(
    ("column", "parent"),
    [
        ("CUSTOMER_SK", "DIM_CUSTOMERS"),
        ("billingCustomerId", "DIM_CUSTOMERS"),
        ("category", "stg_categories"),
        ("order_id", "shop_orders_export"),
        ("manager_id", "child"),
        ("paid", None),
        ("status", None),
    ],
)
def test_the_table_that_a_name_points_to(column, parent):
    tables = {"DIM_CUSTOMERS": ["ID"], "stg_categories": ["code"], "pa": ["status"], "child": ["id", column]}
    tables |= {f"shop_{name}_export": ["order_id"] for name in ("order_items", "order_payments", "orders")}
    assert next((each.table for each in KeyNames(tables).parents("child", tables["child"])[column]), None) == parent


def test_small_ranges_that_overlap_are_no_key_and_codes_that_match_are_one(tmp_path):
    more = "1 + (hash(order_id, 9) % 12)::INT AS lane_id, 'S' || chr(65 + (hash(order_id) % 12)::INT) || 'X' AS sold_at"
    signs = f"SELECT sign FROM ({STORES})"
    tables = star(tmp_path, orders=f"SELECT *, {more} FROM ({orders()})", outlets=signs).run()
    assert keys(tables["orders"]) == KEYS | {"sold_at": ("outlets", "sign")}


def test_a_row_may_refer_to_another_row_by_any_name(tmp_path):
    answer = "if(i % 3 = 0, (i + 1) * 7, NULL) AS accepted_id, i * 7 AS id"
    assert keys(Star(tmp_path, posts=f"SELECT {answer} FROM range(3000) r(i)").run()["posts"]) == {
        "accepted_id": ("posts", "id")
    }


def test_a_parent_that_comes_later_is_normal_and_one_that_never_comes_is_not(tmp_path):
    folder = star(tmp_path, orders=changed(orders(), "customer_id", "order_id + 9000", since(1)))
    assert folder.run()["orders"].findings == ()
    later = f"SELECT * REPLACE (order_id + 50000 AS order_id, ordered + 4 AS ordered) FROM ({orders(4)})"
    folder.save(orders=f"FROM '{folder.folder}/orders.parquet' UNION ALL {later}")
    (finding,) = alarms(folder.run(today=TODAY + timedelta(4))["orders"])
    assert (finding.kind, finding.first_day, finding.rows_affected) == ("orphaned_keys", ago(1), 60)


def test_new_orphans_in_a_table_with_no_date_wait_for_one_run(tmp_path):
    def cards(count):
        return f"SELECT 'K' || i AS card, 1000 + i AS customer_id FROM range({count}) r(i)"

    folder = Star(tmp_path, cards=cards(2000), customers=CUSTOMERS)
    folder.run()
    told = [folder.save(cards=cards(count)).run()["cards"].findings for count in (2100, 2110)]
    assert [[(each.kind, each.severity) for each in run] for run in told] == [
        [("orphaned_keys", "info")],
        [("orphaned_keys", "warning")],
    ]


def test_a_parents_lost_rows_and_its_unchanged_childs_orphans_are_one_cause_until_they_are_back(tmp_path):
    folder = star(tmp_path)
    folder.run()
    folder.save(customers=f"FROM ({CUSTOMERS}) WHERE hash(customer_id) % 10 < 7")
    for _ in range(2):
        tables = folder.run()
        (loss,), (orphans,) = tables["customers"].findings, tables["orders"].findings
        assert (loss.kind, orphans.kind, orphans.cause) == ("row_drop", "orphaned_keys", loss.cause)
        assert [cause.upstream_table for cause in folder.last.causes] == ["customers"]
    assert (tables["orders"].status, tables["orders"].cost.scans) == ("unchanged", 0)
    tables = folder.save(customers=CUSTOMERS).run()
    assert [(each.findings, len(each.gone_findings)) for each in (tables["customers"], tables["orders"])] == [
        ((), 1)
    ] * 2


@pytest.mark.matrix
@pytest.mark.parametrize("settings", [{"maxRows": 5000}, {"sample": {"percent": 50}}, {"recentYears": 1}])
def test_a_parents_loss_shows_in_a_table_that_is_read_in_part(tmp_path, settings):
    folder = star(tmp_path)
    folder.run(settings)
    folder.save(customers=f"FROM ({CUSTOMERS}) WHERE customer_id % 9 > 0")
    assert [each.kind for each in folder.run(settings)["orders"].findings] == ["orphaned_keys"]


def test_a_parent_that_only_grows_costs_its_unchanged_child_a_count_of_its_key(tmp_path):
    folder = star(tmp_path)
    folder.run()
    folder.save(customers=CUSTOMERS.replace("range(2000)", "range(2050)"))
    table = folder.run()["orders"]
    assert (table.status, table.cost.scans, table.cost.samples, keys(table)) == ("unchanged", 1, 0, KEYS)


def test_later_runs_count_orphans_only_in_the_years_that_changed(tmp_path, monkeypatch):
    monkeypatch.setattr(passes, "LEAST_COMPARED_ROWS", 0)
    history = orders(1500, 10)
    folder = star(tmp_path, orders=f"FROM ({history}) WHERE ordered < '{ago(20)}'")
    folder.run(today=ago(21))
    table = folder.save(orders=changed(history, "customer_id", "-order_id::INT", since(15, 50))).run()["orders"]
    fresh = profile(folder.folder, settings={"asOf": TODAY}).tables[1]
    assert [year.measured_on == TODAY for year in table.years] == [False] * 4 + [True]
    assert table.expectations == fresh.expectations
    assert [each.message for each in alarms(table)] == [each.message for each in alarms(fresh)] != []


def test_a_parent_that_is_left_out_or_broken_costs_only_its_check(tmp_path):
    folder = star(tmp_path, orders=ORPHANED)
    (known,) = folder.run()["orders"].findings
    folder.save(orders=f"FROM ({ORPHANED}) WHERE order_id < 12000")
    excluded = folder.run(exclude="customers")["orders"]
    (folder.folder / "customers.parquet").write_bytes(b"PAR1 cut off")
    for table in (excluded, folder.run(tables="orders")["orders"]):
        assert [(skip.reason, skip.column) for skip in table.skips] == [("not_checked", "customer_id")]
        assert ([each.message for each in table.findings], table.gone_findings) == ([known.message], ())
        assert keys(table) == KEYS


def test_a_parent_that_joins_the_run_later_is_learned_at_once(tmp_path):
    folder = star(tmp_path)
    assert keys(folder.run(tables="orders")["orders"]) == {}
    assert keys(folder.run()["orders"]) == KEYS
    assert folder.run(tables="orders")["orders"].status == "unchanged"


def test_a_key_is_switched_off_by_its_name(tmp_path):
    folder = star(tmp_path, orders=ORPHANED)
    folder.run()
    table = folder.run({"tables": {"orders": {"ignoreExpectations": ["references:customer_id"]}}})["orders"]
    assert (list(keys(table)), [each.kind for each in table.gone_findings]) == (["store_id"], ["orphaned_keys"])


def test_a_sensitive_key_is_checked_and_gives_no_value(tmp_path):
    masked = "SELECT * REPLACE ('CANARY' || customer_id AS customer_id) FROM ({})"
    folder = star(tmp_path, orders=masked.format(ORPHANED), customers=masked.format(CUSTOMERS))
    table = folder.run({"sensitiveColumns": ["customer_id"]})["orders"]
    assert [each.kind for each in table.findings] == ["orphaned_keys"]
    stored = b"".join(file.read_bytes() for file in folder.state.rglob("*") if file.is_file())
    assert "CANARY" not in folder.last.to_json()
    assert b"CANARY" not in stored


def test_a_declared_key_needs_no_name_and_may_have_two_columns(tmp_path):
    with duckdb.connect(str(tmp_path / "w.duckdb")) as db:
        db.execute("""CREATE TABLE p (a INT, b INT, PRIMARY KEY (a, b)); INSERT INTO p SELECT i, -i FROM range(9) r(i);
                      CREATE TABLE c (x INT, y INT, FOREIGN KEY (x, y) REFERENCES p (a, b)); INSERT INTO c FROM p""")
    (key,) = profile(tmp_path / "w.duckdb", tables="c").tables[0].expectations
    assert (key.sentence, key.origin, key.share) == ("(x, y) refers to (a, b) of p.", "declared", 1)
