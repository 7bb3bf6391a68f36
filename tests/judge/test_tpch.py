"""Clean TPC-H. Its status columns really do change in 1995."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.learn.star import keys
from tests.tables import Table, flags
from year_profiler import profile


@pytest.mark.matrix
@pytest.mark.parametrize("scale", ["0.01", "0.003", "0.1"])
@pytest.mark.parametrize(
    ("name", "year_column", "statuses"),
    [("orders", "o_orderdate", ["o_orderstatus"]), ("lineitem", "l_shipdate", ["l_returnflag", "l_linestatus"])],
)
def test_only_the_status_columns_are_named(tmp_path, scale, name, year_column, statuses):
    generator = Path(sys.executable).with_name("tpchgen-cli")
    subprocess.run([generator, "parquet", "-s", scale, "--tables", name, "--output-dir", tmp_path], check=True)
    result = Table(f"FROM '{tmp_path / name}.parquet'").profile(year_column=year_column)
    assert flags(result) == [("values_changed", statuses, 1995)]


def test_its_keys_are_learned_and_nothing_else_is_named(tmp_path):
    generator = Path(sys.executable).with_name("tpchgen-cli")
    subprocess.run([generator, "parquet", "-s", "0.01", "--output-dir", tmp_path], check=True)
    tables = profile(tmp_path).tables
    assert {column: parent for table in tables for column, parent in keys(table).items()} == {
        "c_nationkey": ("nation", "n_nationkey"),
        "l_orderkey": ("orders", "o_orderkey"),
        "l_partkey": ("part", "p_partkey"),
        "l_suppkey": ("supplier", "s_suppkey"),
        "n_regionkey": ("region", "r_regionkey"),
        "o_custkey": ("customer", "c_custkey"),
        "ps_partkey": ("part", "p_partkey"),
        "ps_suppkey": ("supplier", "s_suppkey"),
        "s_nationkey": ("nation", "n_nationkey"),
    }
    assert [finding.kind for table in tables for finding in table.findings] == ["values_changed"] * 2
