"""Plant three errors in TPC-H's eight tables, and let year-profiler find them. Needs no account and no server.

python examples/demo.py [FOLDER]
"""

import argparse
import html
import re
import shutil
import subprocess
import sys
import tempfile
from datetime import date
from pathlib import Path

import duckdb
from rich.console import Console
from rich.panel import Panel
from rich.text import Text

import year_profiler
from year_profiler.openmetadata.publish import markdown
from year_profiler.openmetadata.publish.marked_text import TITLE
from year_profiler.openmetadata.publish.section import section_of
from year_profiler.report.terminal import print_result

SCALE = "0.01"
ERRORS = (
    (
        "orders",
        "o_clerk is lost for four in five orders of 1995",
        "CASE WHEN year(o_orderdate) = 1995 AND o_orderkey % 5 > 0 THEN NULL ELSE o_clerk END AS o_clerk",
    ),
    (
        "orders",
        "from 2 February 1998, one order in five is of a customer who was never loaded; no key is declared",
        "o_custkey + CASE WHEN o_orderdate >= '1998-02-02' AND o_orderkey % 5 = 0 THEN 1500 ELSE 0 END AS o_custkey",
    ),
    (
        "lineitem",
        "l_extendedprice is in cents from 14 March 1997, but only for what is shipped by rail",
        "l_extendedprice * CASE WHEN l_shipdate >= '1997-03-14' AND l_shipmode = 'RAIL' THEN 100 ELSE 1 END"
        " AS l_extendedprice",
    ),
)
SETTINGS = {"tables": {"orders": {"yearColumn": "o_orderdate"}, "lineitem": {"yearColumn": "l_shipdate"}}}


def generate(folder: Path) -> None:
    """Writes a Parquet file for each table, with its errors."""
    generator = shutil.which("tpchgen-cli", path=Path(sys.executable).parent) or shutil.which("tpchgen-cli")
    if generator is None:
        sys.exit("The demo makes its data with tpchgen-cli. Install it with: pip install tpchgen-cli")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as clean, duckdb.connect() as database:
        subprocess.run([generator, "parquet", "--scale-factor", SCALE, "--output-dir", clean, "--quiet"], check=True)
        for file in Path(clean).glob("*.parquet"):
            planted = ", ".join(column for table, _, column in ERRORS if table == file.stem)
            rows = database.read_parquet(str(file))
            rows.project(f"* REPLACE ({planted})" if planted else "*").write_parquet(str(folder / file.name))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?", default="out", type=Path, help="for the data and the report (out)")
    folder = parser.parse_args().folder
    console = Console(markup=False, highlight=False, emoji=False)

    console.rule("1. TPC-H, with three planted errors")
    generate(folder / "tpch")
    for table, error, _ in ERRORS:
        console.print(f"{table}: {error}.")
    console.print("TPC-H's status columns really do change in 1995, so they may be named too.")

    console.rule("2. What year-profiler finds")
    result = year_profiler.profile(folder / "tpch", settings=SETTINGS)
    print_result(result, console)
    if result.errors or any(table.status != "profiled" for table in result.tables):
        sys.exit("The demo's tables weren't all profiled. The lines above say why.")

    console.rule("3. What a workflow would suggest in the catalog")
    for table in (table for table in result.tables if table.name in SETTINGS["tables"]):
        body = markdown.render(section_of(table, date.today()).blocks)
        text = html.unescape(re.sub("<[^>]*>", "", body))  # a terminal shows no HTML
        console.print(Panel(Text(f"{TITLE}\n\n{text}"), title=f"For the description of {table.name}"))

    console.rule("4. The report")
    year_profiler.write(result, html=folder / "report.html")
    console.print(f"Open {(folder / 'report.html').resolve().as_uri()}", soft_wrap=True)


if __name__ == "__main__":
    main()
