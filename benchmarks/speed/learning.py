"""How the cost of learning grows with the tables of a schema, and with the columns of a table."""

from datetime import date
from functools import partial

import duckdb

from benchmarks.speed.common import timed
from year_profiler import profile

_DAYS, _ROWS_PER_DAY, _PARENT_ROWS = 400, 20, 500
_FILLERS = (
    "({hash} % 40)::INT",
    "({hash} % 100000 / 100)::DECIMAL(12, 2)",
    "'K' || {hash} % 8",
    "if({hash} % 10 = 0, NULL, {hash} % 5000 / 7)",
)
_NOTHING = {"ignoreExpectations": ["*"], "maxFields": 0}


def growth(options, folder):
    print("\nFirst runs on star schemas in DuckDB. A third of the tables are parents, and each other has two keys")
    tenth = max(3, options.tables // 10)
    for sizes in (((tenth, 12), (10 * tenth, 12)), ((3, 40), (3, 400))):
        small, large = (_measure(folder, *size) for size in sizes)
        print(
            f"  ten times as many: {large[0] / small[0]:.1f} times the time, {large[1] / small[1]:.1f} the statements"
        )


def _measure(folder, tables, columns):
    file = folder / f"{tables}-{columns}.duckdb"
    with duckdb.connect(file) as db:
        parents = [_word(place) for place in range(tables // 3)]
        for name in parents:
            db.execute(
                f"CREATE TABLE {name} AS SELECT i AS {name}_id, md5(i::TEXT) AS label FROM range({_PARENT_ROWS}) r(i)"
            )
        for seed in range(tables - len(parents)):
            db.execute(f"CREATE TABLE sales_{seed} AS {_sales(seed, parents, columns)}")
    without, _ = timed(partial(profile, file, settings=_NOTHING))
    seconds, result = timed(partial(profile, file))
    statements, scans, samples = (
        sum(getattr(each.cost, name) for each in result.tables) for name in ("statements", "scans", "samples")
    )
    learned = sum(len(each.expectations) for each in result.tables)
    print(
        f"  {tables} tables, of up to {columns} columns: {seconds:.1f} s, and {without:.1f} s with no learning;",
        end=" ",
    )
    print(f"{scans} scans, {samples} samples, {learned} expectations")
    return seconds, statements


def _sales(seed, parents, columns):
    def noise(place):
        return f"hash(i * {2 * place + 1} + {seed * 1_000_003})"

    names = dict.fromkeys(parents[(seed + step) % len(parents)] for step in (0, 1))
    outputs = [f"DATE '{date.today()}' - (i // {_ROWS_PER_DAY})::INT AS sold_on"]
    outputs += [f"({noise(place)} % {_PARENT_ROWS})::INT AS {name}_id" for place, name in enumerate(names)]
    outputs += [
        f"({noise(2)} % 9 + 1)::INT AS quantity",
        f"({noise(3)} % 900)::INT AS price",
        "quantity * price AS total",
    ]
    outputs += [f"{_FILLERS[n % len(_FILLERS)].format(hash=noise(n))} AS c{n}" for n in range(len(outputs), columns)]
    return f"SELECT {', '.join(outputs)} FROM range({_DAYS * _ROWS_PER_DAY}) r(i)"


def _word(number):
    return "".join("bdfgklmprt"[int(digit)] + "o" for digit in f"{number:03}"[::-1])
