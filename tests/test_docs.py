"""The manual says what the product does."""

import re
import shlex
from pathlib import Path
from typing import get_args

import pytest
import yaml

from docs import write_settings
from tests.cli.command import command, database
from tests.cli.test_manual import blocks, write_orders
from year_profiler.records.findings import FindingKind
from year_profiler.settings import parse_settings
from year_profiler.settings.rules import Thresholds

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text(page):
    return (ROOT / page).read_text(encoding="utf-8")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", text(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text(page)):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_every_page_is_in_the_readme():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in text("README.md")] == []


def test_every_yaml_example_is_valid_settings():
    examples = [block for page in PAGES for block in re.findall(r"```yaml\n(.*?)```", text(page), re.DOTALL)]
    assert examples
    for example in map(yaml.safe_load, examples):
        parse_settings(example["processor"]["config"]["yearProfile"] if "processor" in example else example)


def test_every_make_target_exists():
    named = {target for page in PAGES for target in re.findall(r"(?:`|^)make ([\w-]+)", text(page), re.MULTILINE)}
    assert {"demo", "test"} <= named <= set(re.findall(r"^([\w-]+):", text("Makefile"), re.MULTILINE))


def test_the_readmes_profile_commands_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_orders()
    database("shop.duckdb", visits="SELECT 2020 AS year")
    lines = [line for line in "".join(blocks(PAGES[0], "sh")).splitlines() if line.startswith("year-profiler profile")]
    assert [command(*shlex.split(line)[1:]).code for line in lines] == [0, 0]
    assert {"report.html", ".profiles"} <= {path.name for path in tmp_path.iterdir()}


def test_the_settings_page_is_up_to_date():
    assert text("docs/settings.md") == write_settings.page(), "Run `make docs`."


def test_the_rules_page_has_every_kind_and_every_default_threshold():
    page = text("docs/rules.md")
    assert [kind for kind in get_args(FindingKind) if f"| `{kind}` |" not in page] == []
    for name, field in Thresholds.model_fields.items():
        default = f"{field.default:.0%}" if name.endswith("_share") else f"{field.default:g}"
        assert f"`{field.alias}` ({default})" in page
