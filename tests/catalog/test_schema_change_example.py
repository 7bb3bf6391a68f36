import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples/schema_change.py"


@pytest.mark.process
def test_the_example_shows_a_harmless_addition_and_a_risky_rename():
    output = subprocess.run([sys.executable, EXAMPLE], check=True, capture_output=True, text=True).stdout
    _, first, added, renamed = " ".join(output.split()).split("== ")
    assert "risk" not in first
    assert all(words in added for words in ("DISCOUNT_AMOUNT", "Low risk", "no direct use"))
    assert all(words in renamed for words in ("NET_SALES_AMOUNT", "High risk", "V_SALES_REPORT", "V_REGION_REPORT"))
