"""A real model's drafts, from a prompt of names alone and from ours, beside what each column is known to mean.

    python -m benchmarks.drafts FOLDER http://127.0.0.1:8080/v1 MODEL --half test > drafts.jsonl

FOLDER holds tables/, with Parquet tables and their publishers' descriptions in dictionaries.json, and databases/, with
a folder of Parquet tables for each database and their keys in manifest.json. Sixty columns are drawn: five described
ones of each table, and twenty keys. The halves share no table. Tune a prompt on `tune` only.

It prints a line of JSON for each column and table, for a reader to label. Ours is null where the product files none.
"""

import argparse
import json
import random
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import year_profiler
from year_profiler.describe import Drafter, Drafts
from year_profiler.describe.check import tidy
from year_profiler.engines.duckdb import DuckDBWarehouse, connect
from year_profiler.records.job import Job
from year_profiler.settings import parse_settings
from year_profiler.snapshot_store import StateFolder

DESCRIBED_PER_TABLE = 5
KEYS_PER_HALF = 10
HALVES = ("tune", "test")
NAMES_ALONE = (
    "Describe one database column for a data catalog.\n\nTable: {table}\nColumns: {columns}\n"
    "Column to describe: {column}\n\nAnswer with one sentence of at most 25 words that says what the column means."
)


def described(folder, half):
    """Each as its source, table, column and meaning. A text that its publisher gave two columns tells neither."""
    dictionaries = json.loads((folder / "dictionaries.json").read_text(encoding="utf-8"))
    tables = sorted(name for name in dictionaries if (folder / f"{name}.parquet").exists())
    for table in tables[HALVES.index(half) :: 2]:
        texts = dictionaries[table]
        own = sorted(name for name, text in texts.items() if list(texts.values()).count(text) == 1)
        for column in random.Random(table).sample(own, DESCRIBED_PER_TABLE):
            yield folder / f"{table}.parquet", table, column, texts[column]


def keys(folder, half):
    manifest = json.loads((folder / "manifest.json").read_text(encoding="utf-8"))
    by_table = defaultdict(list)
    for database, entry in manifest.items():
        for key in entry["foreign_keys"]:
            meaning = f"A key to {key['parent_columns'][0]} of {key['parent']}."
            by_table[database, key["table"]].append((folder / database, key["table"], key["columns"][0], meaning))
    own = [key for table in sorted(by_table)[HALVES.index(half) :: 2] for key in by_table[table]]
    return sorted(random.Random(half).sample(own, KEYS_PER_HALF))


def snapshots(source, states):
    state = states / source.stem
    if not state.exists():
        year_profiler.profile(source, state=state)
    return {snapshot.profile.name: snapshot for snapshot in StateFolder(state).load_all()}


def drafts_of(snapshot, meanings, drafter):
    profile, warehouse = snapshot.profile.as_shown(), DuckDBWarehouse(connect())
    job = Job(name=profile.name, path=(profile.name,), draft_columns=(*meanings, None))
    ours = drafter.draft(profile, snapshot.learned.checks, job, warehouse, Drafts())
    texts, skips = {each.column: each.text for each in ours.drafts}, {each.column: each.detail for each in ours.skips}
    names = {"table": profile.name, "columns": ", ".join(column.name for column in profile.columns)}
    bare = drafter.model(warehouse).ask([NAMES_ALONE.format(**names, column=column) for column in meanings])
    for (column, meaning), answer in zip(meanings.items(), bare, strict=True):
        line = {"table": profile.name, "column": column, "known": meaning, "names": tidy(answer.text, column)}
        yield line | {"ours": texts.get(column), "why": skips.get(column)}
    yield {"table": profile.name, "ours": ours.table and ours.table.text, "why": skips.get(None)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("endpoint")
    parser.add_argument("model")
    parser.add_argument("--half", choices=HALVES, default="tune")
    parser.add_argument("--states", type=Path, help="a folder that keeps the profiles from one trial to the next")
    given = parser.parse_args()
    settings = parse_settings({"drafts": {"endpoint": given.endpoint, "model": given.model, "maxTokens": 80}})
    drafter, chosen = Drafter(settings, cortex_by_default=False), defaultdict(dict)
    columns = [*described(given.folder / "tables", given.half), *keys(given.folder / "databases", given.half)]
    for source, table, column, meaning in columns:
        chosen[source, table][column] = meaning
    with TemporaryDirectory() as scratch:
        for (source, table), meanings in chosen.items():
            for line in drafts_of(snapshots(source, given.states or Path(scratch))[table], meanings, drafter):
                print(json.dumps(line, ensure_ascii=False), flush=True)


if __name__ == "__main__":
    main()
