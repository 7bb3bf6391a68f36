"""Speed, memory and requests, as ratios within one run. docs/measured.md says what each figure means."""

import argparse
import os
import platform
import tempfile
from pathlib import Path

import duckdb

from benchmarks.speed import learning, scans, tables

PARTS = {
    "duckdb": scans.on_duckdb,
    "growth": scans.ten_times_the_rows,
    "own": tables.own_time,
    "tables": tables.many_tables,
    "learning": learning.growth,
    "requests": tables.requests,
    "postgres": scans.on_postgres,
}


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
    parser.add_argument("--scale", type=float, default=1, help="of TPC-H")
    parser.add_argument("--tables", type=int, default=300)
    options = parser.parse_args()
    if unknown := set(options.parts) - PARTS.keys():
        parser.error(f"no such part: {', '.join(unknown)}")
    print(f"{os.cpu_count()} cores, Python {platform.python_version()}, DuckDB {duckdb.__version__}")
    for part in options.parts or PARTS:
        with tempfile.TemporaryDirectory() as folder:
            PARTS[part](options, Path(folder))


main()
