"""The package as users get it: installed into a new venv outside the checkout, run, and removed again."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import distributions
from pathlib import Path

import duckdb
import pytest
from packaging.utils import canonicalize_name

from tests.catalog.conftest import catalog_server, open_site, site  # noqa: F401 (fixtures)
from tests.catalog.site import BY_SOLD_ON, YEARS, sales
from tests.package.environments import OURS, Environment, needed_by, run

pytestmark = pytest.mark.package
ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """A repository of the files that the package is built from, so that no stale build folder gets in."""
    folder = tmp_path_factory.mktemp("sources")
    for name in ("pyproject.toml", "setup.py", "README.md"):
        shutil.copy(ROOT / name, folder)
    shutil.copytree(
        ROOT / "connector", folder / "connector", ignore=shutil.ignore_patterns("__pycache__", "*.egg-info")
    )
    git = ("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false")
    for step in (("init",), ("add", "."), ("commit", "-m", "Sources")):
        run(*git, *step, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def wheel(sources, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, f"git+{sources.as_uri()}")
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def dependencies(wheel):
    """All that the wheel declares, and no more, so that an import of anything else fails."""
    (ours,) = distributions(path=[str(wheel)])
    assert "dbt-core<1.12" in ours.requires  # without it, a fresh install fails on a closed network
    return needed_by(each for each in ours.requires if "extra ==" not in each)


def test_the_wheel_holds_the_package_its_hook_and_nothing_else(wheel):
    names = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    files = (file for file in (ROOT / "connector" / "year_profiler").rglob("*") if file.is_file())
    shipped = {file.relative_to(ROOT / "connector").as_posix() for file in files if file.suffix != ".pyc"}
    assert names == shipped | {"year_profiler.pth"}
    assert "year_profiler/py.typed" in names


def test_both_front_doors_work_and_uninstalling_leaves_the_stock_profiler(wheel, dependencies, site, tmp_path):  # noqa: F811
    environment = Environment(tmp_path / "venv", dependencies)
    programs = environment.programs
    environment.pip("install", "--no-compile", "--no-index", wheel)

    query = sales(note="if(i // 360 = 3, NULL, i % 7)")
    duckdb.sql(query).write_parquet(str(tmp_path / "sales.parquet"))
    flags = ("--as-of", f"{YEARS[-1]}-12-31", "--json", "out.json", "--html", "out.html")  # later it would be stale
    run(programs / "year-profiler", "profile", "sales.parquet", *flags, cwd=tmp_path)
    (table,) = json.loads((tmp_path / "out.json").read_text())["tables"]
    assert [(finding["kind"], finding["year"]) for finding in table["findings"]] == [("null_spike", YEARS[3])]

    site.add("SALES", query)
    command = [programs / "python", Path(sys.executable).with_name("metadata"), "profile", "-c", site.file(BY_SOLD_ON)]
    hooked = site.run_command(command=command)
    assert hooked.exit_code == 0, hooked.log
    assert site.snowflake.our_statements

    environment.pip("uninstall", "--yes", OURS)
    assert list(programs.parent.rglob("*year?profiler*")) == []
    stock = site.run_command(command=[*command[:-1], site.file()])
    assert stock.exit_code == 0, stock.log
    assert not site.snowflake.our_statements


def install_in_image(image, sources):
    """The official ingestion-base image sets PIP_QUIET."""
    variables = {"PATH": f"{image.programs}{os.pathsep}{os.environ['PATH']}", "PIP_QUIET": "1"}
    command = ["sh", ROOT / "workflows/install.sh", sources]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, check=False)


def test_the_images_install_step_adds_what_is_missing_and_changes_no_package(sources, dependencies, tmp_path):
    image = Environment(tmp_path, dependencies - {"typer", "chardetng-py"})
    image.declare("dbt-core", "1.12.6")
    image.declare("setuptools", "80.10.2")  # the image pins it below what OpenMetadata asks for
    before = image.listed()
    done = install_in_image(image, sources)
    assert done.returncode == 0, done.stderr
    assert before < image.listed()
    added = {canonicalize_name(name.partition("-")[0]) for name in image.listed() - before}
    assert added == {OURS, "typer", "chardetng-py", *(needed_by(["apprise"]) - dependencies)}
    run(image.programs / "python", "-c", "import apprise")
    assert "dbt-core" not in next(image.packages.glob("openmetadata_year*/METADATA")).read_text().partition("\n\n")[0]


def test_the_images_install_step_refuses_a_base_that_is_too_old(sources, dependencies, tmp_path):
    image = Environment(tmp_path, dependencies)
    image.declare("openmetadata-ingestion", "1.12.0")
    before = image.listed()
    done = install_in_image(image, sources)
    assert (done.returncode, image.listed()) == (1, before)
    assert "this environment has 1.12.0. Use another base image." in done.stderr
