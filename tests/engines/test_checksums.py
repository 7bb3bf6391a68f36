"""Any change to one cell moves a year's checksum, on every engine that takes them."""

import random
from collections import defaultdict
from datetime import timedelta
from itertools import combinations

import pytest

from tests.tables import TODAY, Table, by_year
from year_profiler.engines import sql
from year_profiler.engines.postgres_dialect import PostgresDialect
from year_profiler.measure.checksums import checksum, row_hash
from year_profiler.pipeline import passes

EPOCH_2000 = "2000-01-01 00:00:00"
# Values that some type's own hash confuses with each other, or with NULL. The last of the times is 2**32 µs later.
MOMENTS = [EPOCH_2000, f"{EPOCH_2000}.000001", "1970-01-01 00:00:00", "2000-01-01 01:11:34.967296"]
VALUES = {
    "INTEGER": [0, 1, -1, 2**31 - 1, -(2**31)],
    "BIGINT": [0, 1, -1, 2**32 - 1, 2**32, 2**32 + 1, -(2**32), 2**63 - 1, 2**63 - 2],
    "DECIMAL(18,4)": [0, 1, -1, 10_000, "0.0001", "1.0001"],
    "DECIMAL(38,0)": [0, 1, -1, 2**64, 2**64 + 1, 10**37, 10**37 + 1],
    "FLOAT": [0, 1, -1, "1.0000001"],
    "DOUBLE": [0, 1, -1, 0.3, 0.1 + 0.2, "5e-300"],
    "TEXT": ["", " ", "a", "A", "a ", " a", "á", "a,", ",a", "-", "0", "NULL", "x" * 1100, "x" * 1100 + "y"],
    "BOOLEAN": ["false", "true"],
    "DATE": ["2000-01-01", "2000-01-02", "1970-01-01"],
    "TIMESTAMP": MOMENTS,
    "TIMESTAMPTZ": MOMENTS,
    "TIME": ["00:00:00", "00:00:00.000001", "01:11:34.967296"],
    "BLOB": ["", "a", "A"],
    "BIGINT[]": ["[]", "[0]", "[1, 2]", "[2, 1]"],
}
NEEDS = {"DECIMAL(38,0)": "wide decimals", "TIMESTAMPTZ": "zones", "BIGINT[]": "nested"}


def versions(pools):
    """Give a table of four rows, two of them equal, as it is after each small change."""
    chance = random.Random(1)
    rows = [[chance.choice(pool) for pool in pools] for _ in range(3)]
    rows.append(rows[0])

    def changed(cells):
        return tuple(tuple(cells.get((r, c), cell) for c, cell in enumerate(row)) for r, row in enumerate(rows))

    for c in range(0, len(pools), 2):
        for value in pools[c]:
            yield changed({(1, c): value})
            yield changed({(0, c): value, (3, c): value})  # a row and its copy mustn't cancel
        for one, other in combinations(pools[c][:3], 2):
            for a, b in ((one, other), (other, one)):
                yield changed({(1, c): a, (1, c + 1): b})  # swapped between columns
                yield changed({(1, c): a, (2, c): b})  # and between rows


def test_any_change_to_a_cell_moves_the_checksum(engine):
    if "checksums" in engine.lacks:
        pytest.skip("It takes no checksums.")
    kinds = [kind for kind in VALUES if NEEDS.get(kind) not in engine.lacks for _ in range(2)]
    pools = [[None, *VALUES[kind]] for kind in kinds]
    tables = list({frozenset((row, table.count(row)) for row in table): table for table in versions(pools)}.values())
    places = [[[pool.index(cell) + 1 for pool, cell in zip(pools, row, strict=True)] for row in t] for t in tables]
    spelled = [", ".join("NULL" if value is None else f"'{value}'" for value in pool) for pool in pools]
    cells = ", ".join(f"[{spelled[c]}][places[{c + 1}]]::{kind} AS c{c}" for c, kind in enumerate(kinds))
    rows = f"SELECT n, unnest(('{places}'::INT[][][])[n]) AS places FROM range(1, {len(tables) + 1}) r(n)"
    engine.load("versions", f"SELECT n, DATE '2020-01-01' AS d, {cells} FROM ({rows})")

    number = sql.column(engine.stored("n"))
    plan = engine.plan("versions", excluded_columns=(number.name,))
    by_checksum = defaultdict(list)
    for n, total in engine.warehouse.run(
        sql.select([number, checksum(plan, row_hash(plan))], plan.relation, group=sql.group_by(number))
    ):
        by_checksum[int(total)].append(tables[int(n) - 1])

    confused = [
        {
            (kind, a, b)
            for rows in zip(*same[:2], strict=True)
            for kind, a, b in zip(kinds, *rows, strict=True)
            if a != b
        }
        for same in by_checksum.values()
        if same[1:]
    ]
    assert (confused, len(by_checksum)) == ([], len(tables))


@pytest.mark.postgres
def test_checksums_of_another_formula_cost_a_full_pass_and_then_an_update_is_seen(postgres, monkeypatch):
    monkeypatch.setattr(passes, "LEAST_COMPARED_ROWS", 100)
    postgres.load("t", by_year("if(i % 2 = 0, NULL, 1 + i % 7)::DOUBLE AS x", counts=(200,) * 4))
    table, days = Table.on(postgres.url), (TODAY + timedelta(n) for n in range(1, 5))
    with monkeypatch.context() as earlier:
        earlier.setattr(PostgresDialect, "checksum", PostgresDialect.hash)
        table.profile()

    runs = [table.profile(today=next(days)) for _ in range(3)]
    assert [(run.status, run.findings) for run in runs] == [("profiled", ()), ("unchanged", ()), ("unchanged", ())]
    postgres.execute("UPDATE t SET x = 0 WHERE x IS NULL AND d < '2016-01-01'")
    assert table.profile(today=next(days) + timedelta(6)).column("x").years[0].zero_count == 100
    table.warehouse.close()


def test_a_change_of_case_is_seen_through_a_collation_that_ignores_it(monkeypatch):
    monkeypatch.setattr(passes, "LEAST_COMPARED_ROWS", 100)
    table = Table(by_year("'usd' AS x", counts=(200,) * 4))
    table.db.execute("ALTER TABLE t ALTER x TYPE VARCHAR COLLATE NOCASE")
    table.profile()
    table.db.execute("UPDATE t SET x = 'USD' WHERE d < '2016-01-01'")
    assert table.profile(today=TODAY + timedelta(1)).status == "profiled"
