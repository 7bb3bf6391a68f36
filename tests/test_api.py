"""The Python API."""

import json
from datetime import date

import pytest

import year_profiler
from tests.cli.command import NULL_SPIKE, database, files_here, parquet, profile, saved

DATA = {"day": [date(2020, 1, 1), date(2021, 1, 1), date(2021, 1, 2)], "x": [1.5, None, 2.5]}


def test_it_gives_what_the_command_gives(tmp_path):
    file = parquet(tmp_path / "t.parquet", NULL_SPIKE)
    result = year_profiler.profile(file, year_column="d")
    assert isinstance(result, year_profiler.RunResult)
    assert [(finding.kind, finding.year) for finding in result.tables[0].findings] == [("null_spike", 2017)]
    year_profiler.write(result, json=tmp_path / "o.json", html=tmp_path / "o.html")
    [written] = json.loads((tmp_path / "o.json").read_text())["tables"]
    assert written | {"cost": None} == profile(file, "--year-column", "d").tables["t"] | {"cost": None}
    assert "<html" in (tmp_path / "o.html").read_text(encoding="utf-8")


def test_it_takes_a_url_settings_and_state(tmp_path):
    file = database(tmp_path / "db.duckdb", orders=NULL_SPIKE, other="SELECT 1")
    options = {"tables": "orders", "settings": {"thresholds": {"missingShare": 0.9}}, "state": tmp_path / "state"}
    first, second = (year_profiler.profile(f"duckdb:///{file}", **options).tables for _ in range(2))
    assert [(table.status, table.findings) for table in first + second] == [("profiled", ()), ("unchanged", ())]


@pytest.mark.parametrize(("package", "maker"), [("pandas", "DataFrame"), ("polars", "DataFrame"), ("pyarrow", "table")])
def test_it_takes_a_frame(package, maker):
    frame = getattr(pytest.importorskip(package), maker)(DATA)
    [table] = year_profiler.profile(frame, name="my sales").tables
    assert (table.name, [(year.year, year.row_count) for year in table.years]) == ("my sales", [(2020, 1), (2021, 2)])
    assert (table.column("x").all_years.null_count, table.column("x").all_years.mean) == (1, 2)


def test_a_stream_that_can_be_read_only_once_is_refused():
    stream = pytest.importorskip("pyarrow").table(DATA).to_reader()
    with pytest.raises(year_profiler.InputError, match="read_all"):
        year_profiler.profile(stream)


def test_what_cannot_start_raises(tmp_path):
    with pytest.raises(year_profiler.InputError, match="no file or folder"):
        year_profiler.profile(tmp_path / "none.csv")
    with pytest.raises(year_profiler.InputError, match="list can't be profiled"):
        year_profiler.profile([1, 2])
    with pytest.raises(year_profiler.SettingsError, match="nearest is 'sensitivity'"):
        year_profiler.profile(tmp_path, settings={"sensitivty": "high"})


@pytest.mark.parametrize("target", ["t.parquet", "link", "settings.yaml", "state/t-*.json"])
def test_write_replaces_nothing_that_the_run_read(tmp_path, monkeypatch, target):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "link").symlink_to(parquet("t.parquet"))
    result = year_profiler.profile("t.parquet", settings=saved("settings.yaml", "sensitivity: low"), state="state")
    before, (path,) = files_here(), tmp_path.glob(target)
    monkeypatch.chdir("state")
    for each in (result, year_profiler.RunResult(tables=result.tables)):
        with pytest.raises(year_profiler.InputError, match="what this run reads"):
            year_profiler.write(each, html="report.html", parquet=path)
    monkeypatch.chdir(tmp_path)
    assert files_here() == before


@pytest.mark.parametrize("content", ["", "\n  \n", "# sensitiveColumns: [email]\n", "---\n"])
def test_an_empty_settings_file_is_an_error(tmp_path, content):
    with pytest.raises(year_profiler.SettingsError, match="is empty"):
        year_profiler.profile(parquet(tmp_path / "t.parquet"), settings=saved(tmp_path / "settings.yaml", content))


def test_every_public_name_is_there():
    assert all(getattr(year_profiler, name) for name in year_profiler.__all__)
    assert not hasattr(year_profiler, "no_such_name")
