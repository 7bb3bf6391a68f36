"""Lineage from the catalog, as the snapshot keeps it."""

from tests.catalog.site import sales


def saved(desk):
    (lineage,) = [
        one for one in desk.catalog.snapshot("SALES")["data"]["baseline"]["lineage"] if one["source"] == "catalog"
    ]
    return {
        one["name"].rpartition(".")[2]: (one["kind"], one["distance"], one["columns"]) for one in lineage["dependents"]
    }


def test_columns_are_followed_through_levels_and_a_failed_read_keeps_the_baseline(desk, standin):
    desk.add("SALES", sales())
    for name in ("NEAR", "FAR", "BEYOND"):
        desk.catalog.put_table(name, {"X": "INT", "Y": "INT"}, tableType="View" if name == "NEAR" else "Regular")
    desk.catalog.add_lineage("SALES", "NEAR", {"AMOUNT": "X", "REGION": "Y"})
    desk.catalog.add_lineage("NEAR", "FAR", {"X": "Y"})
    desk.catalog.add_lineage("FAR", "BEYOND", {"Y": "Y"})
    desk.run()
    expected = {"NEAR": ("view", 1, ["AMOUNT", "REGION"]), "FAR": ("table", 2, ["AMOUNT"])}
    assert saved(desk) == expected

    standin.fail("GET /lineage", 500)
    desk.warehouse.execute("DELETE FROM SALES WHERE ID = 5")
    assert desk.run().exit_code == 0
    assert desk.catalog.snapshot("SALES")["data"]["profile"]["rowCount"] == 2879
    assert saved(desk) == expected
