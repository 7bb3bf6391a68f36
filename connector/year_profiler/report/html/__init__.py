"""A run's result as one page that needs no network."""

from html import escape

from year_profiler.records.results import RunResult
from year_profiler.report.summary import ranked


def render_html(result: RunResult) -> str:
    items = "".join(f"<li>{escape(t.name)}: {escape(f.message)}</li>" for t, f in ranked(result.tables))
    return f'<!doctype html><meta charset="utf-8"><title>Year profile</title><h1>Findings</h1><ol>{items}</ol>'
