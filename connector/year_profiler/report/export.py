"""The profile as one flat table, with a row for each column and year."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from year_profiler.metrics import METRICS
from year_profiler.records.profile import ColumnProfile, Metrics
from year_profiler.records.results import TableResult

# Programs may count on these fields and their order. Any other metric that is published follows them.
_FIELDS = {
    **dict.fromkeys(("table", "column", "dataType", "period"), "VARCHAR"),
    **dict.fromkeys(("year", "rowCount", "valuesCount", "nullCount"), "BIGINT"),
    "nullProportion": "DOUBLE",
    "distinctCount": "BIGINT",
    "distinctProportion": "DOUBLE",
    **dict.fromkeys(("min", "max"), "VARCHAR"),  # of numbers, dates and texts alike
    **dict.fromkeys(("mean", "sum", "stddev", "median"), "DOUBLE"),
    **dict.fromkeys(("zeroCount", "nonFiniteCount", "blankCount", "minLength", "maxLength"), "BIGINT"),
    "meanLength": "DOUBLE",
    **dict.fromkeys(("topValues", "estimated", "findings", "skips"), "VARCHAR"),
}
_TYPES = {"count": "BIGINT", "share": "BIGINT", "proportion": "DOUBLE", "level": "DOUBLE"}
_FIELDS |= {m.key: _TYPES.get(m.form, "VARCHAR") for m in METRICS if m.is_published and m.key not in _FIELDS}
_FIELDS["parent"] = "VARCHAR"
_ROWS_IN_MEMORY = 8192
"""Of a Parquet file, whose row groups are written whole."""
# A spreadsheet set to semicolons splits a cell there, so a formula can start at those places too.
_FORMULA_START = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=[\s\"]*[=+\-@＝＋－＠])")


def write_csv(tables: Iterable[TableResult], path: Path) -> None:
    """With a byte-order mark, without which Excel misreads UTF-8."""
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(_FIELDS)
        writer.writerows([_inert(row.get(name)) for name in _FIELDS] for row in _rows(tables))


def write_parquet(tables: Iterable[TableResult], path: Path) -> None:
    from year_profiler.engines.duckdb import connect
    from year_profiler.engines.files import literal_path, readable

    lines = path.with_name(f"{path.name}.jsonl")
    with lines.open("w", encoding="utf-8") as file:
        file.writelines(f"{json.dumps(row)}\n" for row in _rows(tables))
    with connect() as db:
        db.execute("SET threads = 1")  # each would hold rows of its own
        rows = db.read_json(literal_path(lines), columns=_FIELDS, format="newline_delimited", hive_partitioning=False)
        rows.write_parquet(readable(str(path)), row_group_size=_ROWS_IN_MEMORY)
    lines.unlink()


def _inert(value: Any) -> Any:
    return _FORMULA_START.sub("'", value) if isinstance(value, str) else value


def _rows(tables: Iterable[TableResult]) -> Iterator[dict[str, Any]]:
    for table in tables:
        if not table.columns:
            yield {"table": table.name, "skips": _skips(table, None)}
        for column in table.columns:
            named = {"table": table.name, "column": column.name, "dataType": column.data_type, "parent": column.parent}
            for each in column.years:
                yield named | _measured(each) | {"period": "year", "findings": _kinds(table, column, each.year)}
            if column.undated:
                yield named | _measured(column.undated) | {"period": "undated"}
            judged = {"period": "all", "findings": _kinds(table, column, None), "skips": _skips(table, column.name)}
            yield named | _measured(column.all_years) | judged


def _measured(metrics: Metrics | None) -> dict[str, Any]:
    if metrics is None:
        return {}
    values = metrics.model_dump(mode="json", by_alias=True)
    top = values.get("topValues")
    return {name: value for name, value in values.items() if name in _FIELDS} | {
        "rowCount": metrics.rows,
        "topValues": top and json.dumps(top, ensure_ascii=False),
        "estimated": " ".join(metrics.estimated) or None,
    }


def _kinds(table: TableResult, column: ColumnProfile, year: int | None) -> str | None:
    """Of the findings on the column or on whole rows, in the year or, with none, in any."""
    kinds = (
        finding.kind
        for finding in table.findings
        if column.name in (finding.columns or [column.name]) and (year is None or year in finding.years)
    )
    return " ".join(dict.fromkeys(kinds)) or None


def _skips(table: TableResult, column: str | None) -> str | None:
    return " ".join(skip.detail for skip in table.skips if skip.column == column) or None
