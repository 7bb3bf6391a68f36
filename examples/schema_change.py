"""What year-profiler says when a table's columns change under the views that read it.

    python examples/schema_change.py

It needs no account and no server: the table is in a DuckDB file, and the lineage comes from the views' SQL.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb

SET_UP = """
    CREATE TABLE SALES_DATA AS
    SELECT DATE '2018-01-01' + (i // 4)::INT AS ORDER_DATE, i % 200 AS CUSTOMER_ID,
           ['north', 'south', 'east'][1 + i % 3] AS REGION, (20 + i * 37 % 400)::DECIMAL(10, 2) AS SALES_AMOUNT
    FROM range(4 * 2191) AS rows(i);
    CREATE VIEW V_SALES_REPORT AS SELECT ORDER_DATE, sum(SALES_AMOUNT) AS TOTAL FROM SALES_DATA GROUP BY 1;
    CREATE VIEW V_REGION_REPORT AS SELECT REGION, sum(SALES_AMOUNT) AS TOTAL FROM SALES_DATA GROUP BY 1;
"""
STEPS = {
    "The first run only saves the baseline.": SET_UP,
    "A column is added.": "ALTER TABLE SALES_DATA ADD COLUMN DISCOUNT_AMOUNT DECIMAL(10, 2)",
    "A column that both views read is renamed.": "ALTER TABLE SALES_DATA RENAME SALES_AMOUNT TO NET_SALES_AMOUNT",
}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        database, state = Path(folder, "sales.duckdb"), Path(folder, "state")
        for title, statements in STEPS.items():
            with duckdb.connect(database) as connection:
                connection.execute(statements)
            print(f"\n== {title}\n", flush=True)
            program = Path(sys.executable).with_name("year-profiler")
            subprocess.run([program, "profile", database, "--table", "SALES_DATA", "--state", state], check=True)


if __name__ == "__main__":
    main()
