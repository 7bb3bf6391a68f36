"""The agent's cache: where it lies, what it spares, and what is said when it is lost."""

import json
import shutil
import stat
from datetime import date, timedelta

import fsspec
import pytest

from year_profiler.openmetadata.admin.doctor import run_checks

MONDAY = date(2025, 6, 2)
ROWS = """SELECT i AS id, DATE '2017-01-01' + (i // 6)::INT AS sold_on, (50 + hash(i) % 90)::DECIMAL(10, 2) AS amount,
    'region ' || hash(i, 1) % 4 AS region, {} FROM range(19000) r(i)"""
ROWS = ROWS.format(", ".join(f"(hash(i, {n}, 2) % 9)::INT AS c{n}" for n in range(12)))


@pytest.fixture(autouse=True)
def folder(monkeypatch, tmp_path):
    monkeypatch.setattr("year_profiler.pipeline.passes.LEAST_COMPARED_ROWS", 1000)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home"))
    return tmp_path / "home" / "year-profiler"


def run_on(site, day, **settings):
    """Give the run, and the table's result. With `asOf`, each day brings a day's rows."""
    report = site.folder / "result.json"
    own = {"asOf": str(MONDAY + timedelta(day)), "report": {"json": str(report)}, "drafts": {"enabled": False}}
    run = site.run({"tables": {"SALES": {"yearColumn": "SOLD_ON"}}, **own, **settings})
    (table,) = json.loads(report.read_text())["tables"]
    assert (run.exit_code, table["status"]) == (0, "profiled")
    return run, table


def years_read(table):
    newest = max(year["measuredOn"] for year in table["years"])
    return [year["year"] for year in table["years"] if year["measuredOn"] == newest]


def test_a_day_later_the_workflow_reads_under_a_third_of_the_cells(site, folder, monkeypatch):
    monkeypatch.setattr("year_profiler.measure.tally.EXACT_ROWS", 10_000)
    site.add("SALES", ROWS)
    run_on(site, 0)
    _, table = run_on(site, 1)

    assert 0 < table["cost"]["cellsRead"] <= 0.3 * table["rowCount"] * len(table["columns"])
    (file,) = folder.iterdir()
    assert [stat.S_IMODE(each.stat().st_mode) for each in (folder, file)] == [0o700, 0o600]


def test_a_weekly_run_reads_one_month_and_still_sees_an_update_in_an_old_one(desk):
    desk.add("SALES", ROWS)
    assert years_read(run_on(desk, 0)[1]) == list(range(2017, 2026))
    assert years_read(run_on(desk, 7)[1]) == [2025]
    desk.warehouse.execute("UPDATE SALES SET AMOUNT = AMOUNT + 10 WHERE YEAR(SOLD_ON) = 2019")
    findings = run_on(desk, 14)[1]["findings"]
    assert [(each["kind"], each["year"]) for each in findings] == [("history_changed", 2019)]


def test_a_url_takes_the_folders_place(desk, folder):
    desk.add("SALES", ROWS)
    url = f"memory://{desk.folder.name}/parts"
    run_on(desk, 0, cache=url)

    assert years_read(run_on(desk, 1, cache=url)[1]) == [2025]
    assert (len(fsspec.filesystem("memory").ls(url)), folder.exists()) == (1, False)


def test_a_store_that_cant_be_opened_costs_only_the_saving_and_its_password_stays_out_of_the_log(desk):
    desk.add("SALES", ROWS)
    run_on(desk, 0)
    run, table = run_on(desk, 1, cache="nostore://me:hunter2@127.0.0.1/parts")

    assert len(years_read(table)) == 9
    assert any("install fsspec's package for nostore" in warning for warning in run.warnings)
    assert "hunter2" not in run.log + str(run.warnings)


def test_a_cache_that_keeps_being_empty_is_told_of_by_the_run_and_the_doctor_until_it_is_mended(site, folder):
    def told(day):
        run, _ = run_on(site, day)
        check = next(each for each in run_checks(site.file()) if each.name == "cache")
        return [each for each in (*run.warnings, f"{check.detail} {check.remedy}") if "keeps being empty" in each]

    site.add("SALES", ROWS)
    run_on(site, 0)
    shutil.rmtree(folder)
    assert told(1) == []
    shutil.rmtree(folder)
    in_status, by_doctor = told(2)
    assert all("reads 1 table whole" in each and "Set `cache` to" in each for each in (in_status, by_doctor))
    assert told(3) == []
