"""Clean TPC-H. Its status columns really do change in 1995."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.tables import Table, flags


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
