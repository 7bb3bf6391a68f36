"""What only a real process shows: imports, signals, terminals and locales."""

import os
import pty
import signal
import subprocess
import sys
import time
from importlib.metadata import version
from pathlib import Path

import duckdb
import pytest

from tests.cli.command import command, parquet, saved

COMMAND = [sys.executable, "-m", "year_profiler"]


def imported_by(*arguments):
    ran = subprocess.run([sys.executable, "-X", "importtime", *COMMAND[1:], *arguments], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr[-500:]
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in ran.stderr.splitlines()}


def test_help_loads_no_engine_and_profile_never_loads_openmetadata():
    assert imported_by("profile", "--help").isdisjoint({"duckdb", "sqlglot", "metadata"})
    loaded = imported_by("profile", parquet("t.parquet"), "--html", "o.html")
    assert "duckdb" in loaded
    assert loaded.isdisjoint({"metadata", "snowflake", "sqlalchemy"})


def test_version_and_help():
    assert command("--version").out == f"year-profiler {version('openmetadata-year-profiler')}\n"
    assert all(name in command().out for name in ("profile", "judge", "init", "setup", "doctor"))
    assert "Examples:" in command("profile", "-h").out


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_ends_a_running_query_cleanly_and_keeps_what_was_done(stop):
    with duckdb.connect("db.duckdb") as db:
        db.execute("CREATE TABLE quick AS SELECT DATE '2020-01-01' AS d")
        db.execute("CREATE VIEW unending AS SELECT DATE '2020-01-01' AS d, hash(i) AS x FROM range(1e13::BIGINT) r(i)")
    saved("o.json", "old")
    Path("scratch").mkdir()
    with subprocess.Popen(
        [*COMMAND, "profile", "db.duckdb", "--json", "o.json", "--state", "state"],
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"TMPDIR": str(Path("scratch").resolve())},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits it ignored
    ) as process:
        try:
            deadline = time.monotonic() + 30
            while not list(Path().glob("state/quick*")):
                assert process.poll() is None and time.monotonic() < deadline
                time.sleep(0.05)
            time.sleep(0.3)
            process.send_signal(stop)
            assert process.wait(30) == 130
        finally:
            process.kill()
        assert process.stderr.read().startswith("Interrupted.")
    assert Path("o.json").read_text() == "old"
    assert not list(Path("scratch").iterdir())


def test_a_terminal_shows_progress():
    reader, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    subprocess.run(
        [*COMMAND, "profile", parquet("t.parquet")], stdout=subprocess.DEVNULL, stderr=terminal, env=environment
    )
    os.close(terminal)
    shown = os.read(reader, 65536)
    os.close(reader)
    assert b"0/1" in shown


def test_names_beyond_ascii_work_in_an_ascii_locale():
    file = saved("données/città.csv", "jour;größe\n31.12.2020;1,5\n")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    arguments = ["profile", file.parent, "--json", "é.json"]
    ran = subprocess.run([*COMMAND, *arguments], capture_output=True, env=os.environ | ascii_only)
    assert (ran.returncode, ran.stderr) == (0, b"")
    assert '"name":"città"' in Path("é.json").read_text(encoding="utf-8")
