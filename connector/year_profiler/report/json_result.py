"""The JSON result, and its schema. `python -m year_profiler.report.json_result` prints the schema."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from year_profiler.records.results import RunResult, TableResult

SCHEMA_FILE = Path(__file__).with_name("result.schema.json")


def write_json(tables: Iterable[TableResult], run: RunResult, path: Path) -> None:
    """One table on each line, so that only one is in memory at a time."""
    opening, closing = run.replace(tables=()).to_json().split('"tables":[', 1)
    with path.open("w", encoding="utf-8") as file:
        file.write(f'{opening}"tables":[')
        for index, table in enumerate(tables):
            file.write(f"{',' if index else ''}\n{table.to_json()}")
        file.write(f"\n{closing}\n")


def result_schema() -> dict[str, Any]:
    """It allows keys that it doesn't know, since later releases may add some."""
    schema = RunResult.model_json_schema(by_alias=True)
    for definition in (schema, *schema["$defs"].values()):
        for field in definition["properties"].values():
            field.pop("title", None)
            field.pop("default", None)
        if definition["title"] not in ("Metrics", "YearMetrics", "Segment"):  # only these leave out what is absent
            definition["required"] = list(definition["properties"])
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema, "title": "year-profiler result"}


if __name__ == "__main__":
    print(json.dumps(result_schema(), indent=1))
