import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.report.samples import page_data

DEMO = Path(__file__).parents[2] / "examples" / "demo.py"
STATUS_COLUMNS = {"o_orderstatus", "l_returnflag", "l_linestatus"}


@pytest.mark.sweep
def test_the_demo_finds_its_three_errors_and_writes_the_report(tmp_path):
    folder = tmp_path / "it's new"
    done = subprocess.run([sys.executable, DEMO, folder], capture_output=True, encoding="utf-8", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    findings = page_data((folder / "report.html").read_text(encoding="utf-8"))[0]["findings"]
    planted = [finding for finding in findings if not STATUS_COLUMNS.issuperset(finding["columns"] or [None])]
    assert sorted((finding["kind"], finding["columns"], finding["year"]) for finding in planted) == [
        ("null_spike", ["o_clerk"], 1995),
        ("orphaned_keys", ["o_custkey"], 1998),
        ("scale_change", ["l_extendedprice"], 1997),
    ]
    (cents,) = (finding for finding in planted if finding["kind"] == "scale_change")
    assert (cents["firstDay"], cents["segment"]) == ("1997-03-14", "l_shipmode is 'RAIL'")
    assert "since 14 March 1997, only where l_shipmode is 'RAIL'" in cents["message"]
    assert "o_custkey has no row in customer in 19% of checked rows since 2 February 1998" in done.stdout
    assert all(finding["message"] in done.stdout for finding in planted)
    assert done.stdout.count("Profile by year, from year-profiler") == 2
    summary = " ".join(done.stdout.partition("For the description of orders")[2].replace("│", " ").split())
    assert re.search(r"as of \d+ \w+ \d{4}: o_clerk was null in 82% of rows from 1 January 1995 to 31 Dec", summary)
    assert list(tmp_path.iterdir()) == [folder]
