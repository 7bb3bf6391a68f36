"""Lineage from the catalog, as the snapshot keeps it."""

from tests.catalog.site import BY_SOLD_ON, sales


def saved(site):
    (lineage,) = [
        one for one in site.catalog.snapshot("SALES")["data"]["baseline"]["lineage"] if one["source"] == "catalog"
    ]
    return {
        one["name"].rpartition(".")[2]: (one["kind"], one["distance"], one["columns"]) for one in lineage["dependents"]
    }


def test_columns_are_followed_through_levels_and_a_failed_read_keeps_the_baseline(site, standin):
    site.add("SALES", sales())
    for name in ("NEAR", "FAR", "BEYOND"):
        site.catalog.put_table(name, {"X": "INT", "Y": "INT"}, tableType="View" if name == "NEAR" else "Regular")
    site.catalog.add_lineage("SALES", "NEAR", {"AMOUNT": "X", "REGION": "Y"})
    site.catalog.add_lineage("NEAR", "FAR", {"X": "Y"})
    site.catalog.add_lineage("FAR", "BEYOND", {"Y": "Y"})
    options = {"settings": BY_SOLD_ON, "source": {"tableFilterPattern": {"includes": ["SALES"]}}}
    site.run(**options)
    expected = {"NEAR": ("view", 1, ["AMOUNT", "REGION"]), "FAR": ("table", 2, ["AMOUNT"])}
    assert saved(site) == expected

    standin.fail("GET /lineage", 500)
    site.snowflake.execute("DELETE FROM SALES WHERE ID = 5")
    assert site.run(**options).exit_code == 0
    assert site.catalog.snapshot("SALES")["data"]["profile"]["rowCount"] == 2879
    assert saved(site) == expected
