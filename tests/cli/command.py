"""The command run in this process, and the files to run it on."""

import contextlib
import io
import json
from dataclasses import dataclass
from pathlib import Path

import duckdb

from tests.tables import by_year
from year_profiler.cli import run

CLEAN = by_year(counts=(200,) * 5)
NULL_SPIKE = by_year("if(y = 2017 AND i % 5 < 3, NULL, hash(y, i) % 50) AS x", counts=(200,) * 5)


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def result(self):
        return json.loads(self.out)

    @property
    def tables(self):
        return {table["name"]: table for table in self.result["tables"]}

    @property
    def statuses(self):
        return {name: table["status"] for name, table in self.tables.items()}


def command(*arguments):
    out, err = io.TextIOWrapper(io.BytesIO(), encoding="utf-8"), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        code = run(list(map(str, arguments)))
    out.flush()
    return Ran(code, out.buffer.getvalue().decode(), err.getvalue())


def profile(*arguments):
    """With the JSON on standard output."""
    return command("profile", *arguments, "--json", "-")


def parquet(path, query=CLEAN):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    duckdb.sql(query).write_parquet(str(path))
    return Path(path)


def database(path, **queries):
    with duckdb.connect(str(path)) as db:
        for name, query in queries.items():
            db.execute(f"CREATE OR REPLACE TABLE {name} AS {query}")
    return Path(path)


def saved(path, content):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(path)


def files_here():
    return {str(path): path.read_bytes() for path in Path().rglob("*") if path.is_file()}
