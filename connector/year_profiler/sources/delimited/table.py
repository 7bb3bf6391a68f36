"""A CSV or TSV file as a table."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

from year_profiler.engines.warehouse import Warehouse
from year_profiler.settings.files import FileSettings
from year_profiler.sources.delimited.across import Across
from year_profiler.sources.delimited.content import Content, examine
from year_profiler.sources.delimited.exposure import hidden_columns, require_true_header
from year_profiler.sources.delimited.layout import Layout, find_layout
from year_profiler.sources.delimited.reading import Request, read_texts
from year_profiler.sources.delimited.relation import Texts
from year_profiler.sources.delimited.text_table import TextTable
from year_profiler.sources.sensitive import SensitivePatterns
from year_profiler.sources.source import Glimpse


class DelimitedTable(TextTable):
    def looks_like_table(self) -> bool:
        """Whether it starts with a row of names, above a column of numbers or dates."""
        layout = self._layout(FileSettings(), SensitivePatterns())
        return len(layout.header) > 1 and bool(layout.typed)

    def glimpse(self) -> Glimpse | None:
        layout = self._layout(FileSettings(), SensitivePatterns())
        return None if Across.of(layout, None) else Glimpse(layout.names, layout.first_row, layout.days)

    def names(self, request: Request) -> list[str]:
        layout = self._layout(request.settings, request.sensitive)
        return (Across.of(layout, request.year_column) or layout).names

    def texts(self, request: Request, warehouse: Warehouse, scratch: Path) -> Texts:
        content, settings = self._content(request.settings, whole=not request.glance)
        return read_texts(content, replace(request, settings=settings), warehouse, scratch)

    def hidden(self, request: Request) -> tuple[str, ...]:
        layout, sensitive = self._layout(request.settings, request.sensitive), request.sensitive
        hidden = hidden_columns(layout, sensitive)
        across = Across.of(layout, request.year_column)
        if across and any(name in hidden or sensitive.names(name) for name in across.periods):
            return (*hidden, across.value)
        return hidden

    def _content(self, settings: FileSettings, *, whole: bool) -> tuple[Content, FileSettings]:
        """The text, and the settings by which to read it."""
        return examine(self.file, settings.encoding, whole=whole), settings

    def _layout(self, settings: FileSettings, sensitive: SensitivePatterns) -> Layout:
        if (key := settings.to_json()) not in self._layouts:
            content, used = self._content(settings, whole=False)
            self._layouts[key] = find_layout(content, used)
        require_true_header(self.file, self._layouts[key], sensitive, settings)
        return self._layouts[key]

    @cached_property
    def _layouts(self) -> dict[str, Layout]:
        """By the settings under which they were found. A run asks for a table's names several times."""
        return {}
