"""The manual says what the product does."""

import re
import shlex
from pathlib import Path
from typing import get_args

import pytest
import yaml

from docs import examples, reference
from tests.cli.command import command, database
from tests.cli.test_manual import blocks, write_orders
from year_profiler.records.findings import FindingKind
from year_profiler.settings import parse_settings

ROOT = Path(__file__).parents[1]
SOURCE = ROOT / "connector" / "year_profiler"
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


def test_the_manual_stays_short():
    assert sum(len(text(page).split()) for page in PAGES) < 10_000


def test_every_yaml_example_is_valid_settings():
    written = [block for page in PAGES for block in re.findall(r"```yaml\n(.*?)```", text(page), re.DOTALL)]
    assert written
    for example in map(yaml.safe_load, written):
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


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.name, marks=[pytest.mark.sweep] * (page.name == "findings.md"))
        for page in PAGES
        if reference.GENERATED.search(text(page))
    ],
)
def test_the_generated_tables_are_up_to_date(page):
    # The examples' rows come from DuckDB's hash function, which another version may change.
    numbers = r"[\d,.]+" if page.name == "findings.md" else "$^"
    assert re.sub(numbers, "", text(page)) == re.sub(numbers, "", reference.refreshed(text(page))), "Run `make docs`."


def test_every_kind_has_an_example():
    assert tuple(examples.EXAMPLES) == get_args(FindingKind)


def test_every_file_that_the_architecture_names_exists():
    named = re.findall(r"`([\w/]+(?:\.py|/))`", text("docs/architecture.md"))
    assert len(named) > 20
    assert [name for name in named if not any((top / name).exists() for top in (ROOT, SOURCE))] == []
