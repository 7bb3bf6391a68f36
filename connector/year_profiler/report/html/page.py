"""The template filled with its style, its script and the run's data."""

import base64
import hashlib
import json
import zlib
from collections.abc import Iterable, Iterator
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from year_profiler.records.results import RunResult, TableResult
from year_profiler.report import summary
from year_profiler.report.html.data import run_data, table_data

_SCRIPTS = (
    *("dom", "format", "address", "data", "metrics", "charts", "close_up", "accept", "findings", "filters"),
    *("expectations", "layout", "diagram", "keys", "heatmap", "column", "table", "run", "search", "app"),
)
"""Joined in this order into one module, since a page with no network can't import."""
_STYLES = ("base", "controls", "cards", "picks", "lists", "charts", "heatmap", "diagram", "media")
_MOST_PLAIN_FINDINGS = 200


def render_html(result: RunResult) -> str:
    """The same result always gives the same page. Write it as UTF-8."""
    return "".join(page_parts(result.tables, result))


def page_parts(tables: Iterable[TableResult], result: RunResult) -> Iterator[str]:
    """The page, piece by piece. Only `tables` need their metrics, and each is let go before the next is read."""
    script = "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)
    style = "\n".join(_asset(f"{name}.css") for name in _STYLES)
    entries = summary.entries(result)
    template = Environment(autoescape=True, undefined=StrictUndefined).from_string(_asset("page.html"))
    parts = template.generate(
        subject=result.tables[0].name if len(result.tables) == 1 else summary.counted(len(result.tables), "table"),
        script=script,
        script_hash=_hash(script),
        style=style,
        style_hash=_hash(style),
        run=_packed(run_data(result)),
        tables=(_packed(table_data(table)) for table in tables),
        finding_count=summary.counted(sum(len(entry.members) for entry in entries), "finding"),
        entries=entries[:_MOST_PLAIN_FINDINGS],
        faults=summary.faults(result),
    )
    # A file's name can hold bytes that are no character.
    return (part.encode(errors="replace").decode() for part in parts)


def _asset(name: str) -> str:
    return (files("year_profiler.report.html") / "assets" / name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}"


def _packed(data: object) -> str:
    """Small, and free of any character that HTML gives a meaning. Each table is unpacked only when it is shown."""
    text = json.dumps(data, separators=(",", ":"), allow_nan=False)
    return base64.b64encode(zlib.compress(text.encode())).decode()
