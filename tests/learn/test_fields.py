"""Nested fields, each profiled and judged as a column."""

import pytest

from tests.judge.shop import ago
from tests.learn.star import alarms, orders, since
from tests.tables import TODAY, Table
from year_profiler import profile

SOUND = "{'app': ['ios', 'web'][1 + order_id % 2], 'cart': {'total': line_total, 'items': range(quantity)}}"


def events(payload=SOUND, later=None, cast="::JSON"):
    value = f"if({since(20)}, {later}{cast}, {payload}{cast})" if later else f"{payload}{cast}"
    return Table(f"SELECT ordered AS d, order_id, {value} AS payload FROM ({orders(200)})")


def fields(result):
    return {column.name: column.kind for column in result.columns if column.parent == "payload"}


@pytest.mark.parametrize("cast", ["", "::JSON", "::JSON::TEXT"])
def test_fields_are_columns_whatever_holds_them(cast):
    result = events(cast=cast).profile()
    assert fields(result) == {
        "payload.app": "text",
        "payload.cart.total": "float",
        "payload.cart.items.length": "integer",
    }
    assert (result.column("payload.cart.items.length").all_years.max, result.findings) == (9, ())
    assert result.column("payload").all_years.top_values is None


@pytest.mark.parametrize(
    ("later", "kind", "columns"),
    [
        (SOUND.replace("'total'", "'sum'"), "null_spike", ("payload.cart.total",)),
        (SOUND.replace("line_total", "line_total::TEXT"), "format_change", ("payload.cart.total",)),
        (SOUND.replace("line_total", "line_total * 100"), "scale_change", ("payload.cart.total",)),
        ("NULL", "null_spike", ("payload",)),
        ("'{}'", "null_spike", ("payload.app", "payload.cart.total", "payload.cart.items.length", "payload")),
    ],
)
def test_a_field_that_breaks_is_one_finding(later, kind, columns):
    table = events(later=later)
    (finding,) = alarms(table.profile())
    assert (finding.kind, set(finding.columns), finding.first_day) == (kind, set(columns), ago(20))
    assert finding.rows_affected == len(table.rows(finding.sql))


@pytest.mark.parametrize(
    "key", ["'u' || hash(order_id) % 40", "md5(order_id::TEXT)", "'canary' || chr(97 + (order_id % 26)::INT)"]
)
def test_keys_that_are_data_are_no_fields(key):
    result = events(f"json_object('app', 'web', 'seen', json_object({key}, quantity))").profile()
    assert list(fields(result)) == ["payload.app"]


def test_fields_are_capped_chosen_and_hidden_as_columns_are():
    table = events("{'a': quantity, 'b': store_id, 'email': 'canary' || store_id, 'pin': 'canary', 'z': 'canary'}")
    settings = {"maxFields": 3, "tables": {"t": {"excludeColumns": ["payload.b"]}}, "sensitiveColumns": ["payload.pin"]}
    result = table.profile(settings)
    assert list(fields(result)) == ["payload.a", "payload.email", "payload.pin"]
    assert "canary" not in result.to_json() + table.snapshot.to_json()
    hidden = events("{'note': 'canary'}").profile({"sensitiveColumns": ["payload"]})
    assert (hidden.column("payload.note").sensitive, "canary" in hidden.to_json()) == (True, False)


def test_a_key_with_quotes_and_slashes_is_left_alone_and_costs_nothing():
    result = events("""json_object('it''s "a/b"', quantity, 'unit price', unit_price)""").profile()
    assert (list(fields(result)), result.skips) == (["payload.unit price"], ())


@pytest.mark.parametrize("ending", ["jsonl", "csv"])
def test_a_text_file_has_fields_too(tmp_path, ending):
    table, file = events(later=SOUND.replace("'total'", "'sum'")), tmp_path / f"events.{ending}"
    table.db.execute(f"COPY t TO '{file}' (FORMAT {'json' if ending == 'jsonl' else 'csv'})")
    (finding,) = alarms(profile(file, settings={"asOf": TODAY}).tables[0])
    assert (finding.columns, finding.rows_affected) == (("payload.cart.total",), len(table.rows(finding.sql)))


def test_times_and_intervals_are_judged():
    clock = f"TIME '09:00' + to_minutes((hash(order_id) % 200)::INT + if({since(20)}, 360, 0))"
    took = f"to_seconds((30 + hash(order_id) % 60)::INT * if({since(50)}, 1000, 1))"
    result = Table(f"SELECT ordered AS d, {clock} AS opened, {took} AS took FROM ({orders(200)})").profile()
    assert {(each.kind, each.columns[0], each.first_day) for each in alarms(result)} == {
        ("level_shift", "opened", ago(20)),
        ("scale_change", "took.seconds", ago(50)),
    }
