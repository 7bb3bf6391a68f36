"""What the releases stored and offered, which every later release must honour. The samples are never edited.

The command of 8197ddf wrote state/ and result.json in three runs over the database of shop.sql, with the stand-in
endpoint as its model, and stateless-findings.json in a run with no state. Its workflow wrote the documents of catalog/
in four runs against the stand-ins, and names.json lists what its code declared.

Release f97248f wrote the folder of that name likewise: state/ in three runs as of 20 January, 9 June and 16 June 2025,
causes.json in the last of them, file-state/ in one run, and catalog/ in two, between which an incident was resolved as
a false positive.

If a test here fails, mend the product. A later release gets a folder of its own beside these.
"""

import json
import re
from pathlib import Path

import duckdb

from year_profiler.records.snapshot import load_snapshot

DATA = Path(__file__).parent / "data" / "8197ddf"
DATED = DATA.with_name("f97248f")


def read(name):
    return json.loads((DATA / name).read_text(encoding="utf-8"))


NAMES = read("names.json")


def execute(database, statements):
    with duckdb.connect(str(database)) as db:
        db.execute(statements)


def lost(stored, opened, path="$"):
    """The paths of the stored keys and values that `opened` lacks. It may have further keys."""
    if isinstance(stored, dict) and isinstance(opened, dict):
        missing = [f"{path}.{key}" for key in stored if key not in opened]
        shared = (key for key in stored if key in opened)
        return missing + [each for key in shared for each in lost(stored[key], opened[key], f"{path}.{key}")]
    if isinstance(stored, list) and isinstance(opened, list) and len(stored) == len(opened):
        return [each for at, value in enumerate(stored) for each in lost(value, opened[at], f"{path}[{at}]")]
    return [] if stored == opened else [path]


def reopened(snapshot):
    return json.loads(load_snapshot(snapshot, "the sample").to_json())


def lost_on_opening(stored):
    """But for the keys that a migration puts otherwise, which test_migrations.py checks."""
    of_passes = "knowsDays|explainedByDays|metricsDigest|checksums|rareTexts|isRewritten"
    migrated = re.compile(rf"\$\.(formatVersion|{of_passes}|acceptedAs\.\w+\.isByDay)")
    return [path for path in lost(stored, reopened(stored)) if not migrated.fullmatch(path)]


def by_id(table):
    """The open and the accepted findings of a table's result."""
    return {finding["id"]: finding for finding in (*table["findings"], *table["acceptedFindings"])}


def carried_over(finding):
    """What a later run must still say of a stored finding."""
    kept = {key: finding[key] for key in ("kind", "year", "firstSeen", "afterFirstRun", "note")}
    kept["status"] = "accepted" if finding["status"] == "accepted" else "ongoing"
    if change := finding["schemaChange"]:
        kept["schemaChange"] = {key: change[key] for key in ("change", "column", "oldName", "risk", "dependents")}
    return kept


def drafts_of(table):
    return {draft["column"]: (draft["text"], draft["model"]) for draft in table["drafts"]}


def uses(snapshot):
    """Each column that the snapshot's lineage records a use of, with its user."""
    dependents = (each for source in snapshot["baseline"]["lineage"] for each in source["dependents"])
    return {(column, each["name"]) for each in dependents for column in each["columns"]}


def users_of_dropped(table, column):
    changes = (finding["schemaChange"] for finding in table["findings"] if finding["kind"] == "schema_change")
    (drop,) = [change for change in changes if (change["change"], change["column"]) == ("dropped", column)]
    return [dependent["name"] for dependent in drop["dependents"]]
