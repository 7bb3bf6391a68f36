"""How we get into OpenMetadata's workflow, and stay out of it."""

import subprocess
import sys
from types import SimpleNamespace

import pytest

from tests.catalog.site import sales
from year_profiler.errors import SettingsError
from year_profiler.openmetadata.workflow.hook import hook
from year_profiler.settings.load import settings_in


def test_starting_python_imports_nothing_of_ours():
    code = "import sys; print(sys.meta_path, [name for name in sys.modules if name.startswith('year_')])"
    output = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "YearProfilerFinder" in output
    assert output.rstrip().endswith("[]")


def python(code, folder):
    done = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


OTHER_FINDER = """
import sys
from importlib.machinery import PathFinder
class Other:
    def find_spec(self, name, path=None, target=None):
        return PathFinder.find_spec(name, path) if name.startswith(CLAIMED) else None
before = list(sys.meta_path)
sys.meta_path.insert(0, Other())
"""


def test_another_finder_keeps_its_place(tmp_path):
    code = "import json; sys.meta_path.pop(0); print(sys.meta_path == before)"
    assert python(f"CLAIMED = (){OTHER_FINDER}{code}", tmp_path) == "True"


@pytest.mark.parametrize(("claimed", "imports"), [((), ""), ("metadata", "import colorsys"), ("metadata", "")])
def test_the_hook_joins_whichever_finder_loads_the_workflow(claimed, imports, tmp_path):
    """pytest's finder, for one, loads all of `metadata` itself."""
    (package := tmp_path / "metadata" / "workflow").mkdir(parents=True)
    (package.parent / "__init__.py").touch()
    (package / "profiler.py").write_text(f"{imports}\nclass ProfilerWorkflow:\n    def __init__(self, config): ...")
    code = """
from metadata.workflow.profiler import ProfilerWorkflow
from year_profiler.openmetadata.workflow.hook import is_hooked
print(is_hooked(ProfilerWorkflow), sys.meta_path[1:] == before)
"""
    assert python(f"CLAIMED = {claimed!r}{OTHER_FINDER}{code}", tmp_path) == "True True"


def test_the_ui_agent_needs_only_the_tables_profiler_settings(site):
    site.add("SALES", sales())
    site.add("UNDATED", sales())
    partitioning = {"enablePartitioning": True, "partitionIntervalType": "TIME-UNIT", "partitionColumnName": "SOLD_ON"}
    site.catalog.set_profiler_config("SALES", partitioning=partitioning)
    run = site.run(None, stock=True)
    assert site.config()["processor"]["config"] == {}
    assert run.exit_code == 0
    assert site.catalog.stock_profile("SALES")["ID"]["valuesCount"] == 2880
    assert "2,880 rows" in site.catalog.section("SALES").text

    assert (run.warnings, "no year column and no tag YearProfiler.Profile: 1." in run.log) == ([], True)
    (look_up,) = (statement.sql for statement in site.snowflake.our_statements if "UNDATED" in statement.sql)
    assert "LAST_CHANGE_COMMIT_TIME" in look_up  # It might be a parent. No row of it is read.
    assert not (
        site.catalog.suggestions("UNDATED") or site.catalog.cases("UNDATED") or site.catalog.snapshot("UNDATED")
    )


def test_the_ui_agent_reads_settings_from_the_environment(site, monkeypatch):
    site.add("SALES", sales())
    monkeypatch.setenv("YEAR_PROFILER_CONFIG", "{guessYearColumn: true}")
    assert site.run(None).status.records == [site.catalog.fqn("SALES")]


def as_kubernetes_passes(variables):
    """The server's K8sPipelineClientConfig splits at each comma, then at the first colon, and drops the rest."""
    return dict(entry.strip().split(":", 1) for entry in variables.split(",") if ":" in entry)


@pytest.mark.parametrize(
    "inline", ["{guessYearColumn: true, maxYears: 3}", "sensitiveColumns: [a, b]", 'sensitiveColumns: "a, b"']
)
def test_settings_that_kubernetes_cut_are_refused_with_the_form_that_works(inline, monkeypatch, tmp_path):
    def passed(value):
        variables = as_kubernetes_passes(f"TZ:UTC,YEAR_PROFILER_CONFIG:{value}")
        monkeypatch.setenv("YEAR_PROFILER_CONFIG", variables["YEAR_PROFILER_CONFIG"])
        return settings_in({})

    with pytest.raises(SettingsError, match=r"may have been cut.* YEAR_PROFILER_CONFIG:/opt"):
        passed(inline)
    (file := tmp_path / "settings.yaml").write_text("{guessYearColumn: true, maxYears: 3}")
    assert passed(file).max_years == 3


def test_doctor_warns_of_settings_that_kubernetes_would_cut(site, monkeypatch):
    from year_profiler.openmetadata.admin.doctor import run_checks

    monkeypatch.setenv("YEAR_PROFILER_CONFIG", "{guessYearColumn: true, maxYears: 3}")
    [check] = (check for check in run_checks(site.file(None)) if check.name == "settings")
    assert check.state == "warning"
    assert "YEAR_PROFILER_CONFIG:/opt" in check.remedy


def test_a_moved_seam_gives_one_warning_and_the_stock_profile(site, monkeypatch):
    site.add("SALES", sales())
    monkeypatch.delattr("metadata.profiler.processor.processor.ProfilerProcessor")
    monkeypatch.delitem(sys.modules, "year_profiler.openmetadata.workflow.step", raising=False)
    run = site.run(stock=True)
    assert (run.exit_code, run.status) == (0, None)
    assert run.log.count("year-profiler can't join this version") == 1
    assert site.catalog.stock_profile("SALES")["ID"]["valuesCount"] == 2880


@pytest.mark.parametrize(("kind", "warnings"), [("Profiler", 1), ("AutoClassification", 0)])
def test_a_workflow_of_another_build_is_left_as_it_is(caplog, kind, warnings):
    class Workflow:
        def __init__(self, config):
            self.stages = [config]

    hook(Workflow)
    source = SimpleNamespace(sourceConfig=SimpleNamespace(config=SimpleNamespace(type=SimpleNamespace(value=kind))))
    config = SimpleNamespace(source=source, processor=None)
    assert vars(Workflow(config)) == {"stages": [config]}
    assert caplog.text.count("only the stock profile runs") == warnings


def test_a_crash_of_ours_costs_neither_the_stock_profile_nor_the_next_table(site, monkeypatch):
    from metadata.workflow.profiler import ProfilerWorkflow

    from year_profiler.openmetadata.publish import publisher

    def section_of(result, *args, real=publisher.section_of, **options):
        return real(result, *args, **options) if result.name.endswith("B") else {}["a cell's value"]

    monkeypatch.setattr(publisher, "section_of", section_of)
    monkeypatch.setattr("gc.collect", lambda: 0)
    for table in "AB":
        site.add(table, "SELECT DATE '2020-01-01' AS sold_on")
    workflow = ProfilerWorkflow.create(site.config({"guessYearColumn": True}))
    workflow.execute()
    (failure,) = workflow.steps[-1].status.failures
    assert "KeyError" in failure.error
    assert "a cell's value" not in failure.error
    assert site.catalog.stock_profile("A")
    assert site.catalog.section("B")
