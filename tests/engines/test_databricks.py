"""What Databricks prints that a local Spark session doesn't."""

from types import SimpleNamespace

import pytest

from year_profiler.engines.spark import DatabricksWarehouse

COLUMNS = [("loaded_on", "date", None), ("sold_on", "date", None)]
TITLES = ("# col_name", "data_type", "comment")
CLUSTERED = [("# Clustering Information", "", ""), TITLES, COLUMNS[0]]
PARTITIONED = [("# Partition Information", "", ""), TITLES, COLUMNS[1]]
DETAILS = [("", "", ""), ("# Detailed Table Information", "", ""), ("Type", "MANAGED", "")]


def databricks(described, plan=""):
    def execute(text):
        cursor.fetchall = lambda: [(plan,)] if "EXPLAIN COST" in text else described

    cursor = SimpleNamespace(execute=execute, cancel=None, close=lambda: None)
    return DatabricksWarehouse(SimpleNamespace(cursor=lambda: cursor))


@pytest.mark.parametrize(
    ("sections", "partitions"),
    [(CLUSTERED, []), (PARTITIONED, ["sold_on"]), (CLUSTERED + PARTITIONED, ["sold_on"])],
)
def test_a_clustering_key_is_no_partition(sections, partitions):
    table = databricks(COLUMNS + sections + DETAILS).inspect(("sales",))

    assert ([column.name for column in table.columns if column.partitions], len(table.columns)) == (partitions, 2)


def test_declared_keys_are_read_and_a_parent_of_the_same_schema_has_the_path_of_the_listing():
    home = [("Catalog", "main", ""), ("Database", "shop", ""), ("", "", ""), ("# Constraints", "", "")]
    constraints = [
        ("pk", "PRIMARY KEY (`id`)", ""),
        ("near", "FOREIGN KEY (`a`, `b, ``c`) REFERENCES `main`.`shop`.`stores` (`x`, `y`)", ""),
        ("far", "FOREIGN KEY (day) REFERENCES main.common.days (id) NOT ENFORCED NORELY", ""),
    ]
    keys = databricks(COLUMNS + DETAILS + home + constraints).foreign_keys(("sales",))

    assert [(key.columns, key.parent, key.parent_columns) for key in keys] == [
        (("a", "b, `c"), ("stores",), ("x", "y")),
        (("day",), ("main", "common", "days"), ("id",)),
    ]


def test_a_delta_table_has_the_size_that_its_plan_reads_and_not_that_of_old_statistics():
    listed = [("Provider", "delta", ""), ("Statistics", "800 bytes, 10 rows", "")]
    plan = "== Optimized Logical Plan ==\nRelation main.shop.sales[sold_on#1] parquet, Statistics(sizeInBytes=2.0 TiB)"
    tables = [databricks(COLUMNS + DETAILS + more, plan).inspect(("sales",)) for more in (listed, listed[:1])]

    assert [(table.row_estimate, table.size_bytes) for table in tables] == [(None, 2 * 1024**4)] * 2
