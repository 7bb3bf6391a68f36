"""Adding to a YAML file that people wrote, and keeping every character of theirs.

A library that loads and dumps would indent and wrap the whole file anew. So text is only inserted, at the places that
the parser reports, and the outcome is parsed again and held against what was meant.
"""

import json
import textwrap
from collections.abc import Iterator
from copy import copy
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from year_profiler.errors import InputError


class _Edit(NamedTuple):
    start: int
    end: int
    depth: int
    text: str


class _Composer(yaml.SafeLoader):
    """Gives an alias its own place, and notes the nodes that several places may share."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.shared: set[yaml.Node] = set()
        self.aliases: set[yaml.Node] = set()

    def compose_node(self, parent: Any, index: Any) -> Any:
        event, node = self.peek_event(), super().compose_node(parent, index)  # type: ignore[no-untyped-call]
        assert node is not None
        if isinstance(event, yaml.AliasEvent):
            self.aliases.add(node := copy(node))
            node.start_mark, node.end_mark = event.start_mark, event.end_mark
        if event.anchor:
            self.shared.add(node)
        return node


class _Dumper(yaml.SafeDumper):
    """Indents lists as dbt's own examples do."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def ignore_aliases(self, data: Any) -> bool:
        return True


def dumped(value: object) -> str:
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=10**6)


class Document:
    def __init__(self, path: Path, text: str | None = None) -> None:
        """Raises InputError if it isn't YAML. With `text`, the file doesn't exist yet."""
        self.path, self._edits = path, list[_Edit]()
        try:
            self.text = path.read_bytes().decode() if text is None else text
            self._composer = _Composer(self.text)
            node, self._data = self._composer.get_single_node(), yaml.safe_load(self.text)
        except OSError as error:
            raise InputError(f"--dbt: can't read {path}: {error.strerror}.") from None
        except (yaml.YAMLError, ValueError) as error:
            mark = getattr(error, "problem_mark", None)
            where = f", line {mark.line + 1}," if mark else ""
            raise InputError(f"--dbt: {path}{where} isn't YAML in UTF-8. Mend it until `dbt parse` passes.") from None
        self.root = Entry(self, node, self._data if isinstance(self._data, dict) else {})

    def edited(self) -> str | None:
        """None if nothing was added. Raises InputError if the additions wouldn't read as they were meant."""
        if not self._edits:
            return None
        parts, position, newline = [], 0, "\r\n" if "\r\n" in self.text else "\n"
        for edit in sorted(self._edits, key=lambda edit: (edit.start, edit.end, -edit.depth)):
            parts += [self.text[position : edit.start], edit.text.replace("\n", newline)]
            position = edit.end
        text = "".join([*parts, self.text[position:]])
        try:
            if yaml.safe_load(text) == self._data:
                return text
        except yaml.YAMLError:
            pass
        raise InputError(f"{self.path} is laid out in a way that we can't add to, so it stays as it was.")

    def is_shared(self, node: yaml.Node) -> bool:
        return node in self._composer.shared

    def add_to(self, node: yaml.CollectionNode, value: dict[str, Any] | list[Any]) -> None:
        """After its last entry."""
        if node.flow_style:
            at = _last_child(node).end_mark.index if node.value else node.start_mark.index + 1
            is_first = not node.value and all(edit.start != at for edit in self._edits)
            self._edits.append(_Edit(at, at, 0, ", " * (not is_first) + json.dumps(value, ensure_ascii=False)[1:-1]))
        else:
            self._add_lines(node, self._indent_of(node), value)

    def fill(self, key: yaml.Node, empty: yaml.Node, value: object, *, is_flow: bool) -> None:
        start, end = empty.start_mark.index, empty.end_mark.index
        if start == end and not is_flow and not isinstance(value, str):
            self._add_lines(empty, key.start_mark.column + 2, value)
        else:  # before the lines that may be added at the same place
            self._edits.append(_Edit(start, end, 10**6, " " * (start == end) + json.dumps(value, ensure_ascii=False)))

    def _indent_of(self, node: yaml.CollectionNode) -> int:
        """A list that is no deeper than its key is reported to start after its first dash."""
        mark = node.start_mark
        line = self.text[mark.index - mark.column : mark.index]
        return int(
            len(line) - 1 if isinstance(node, yaml.SequenceNode) and self.text[mark.index] != "-" else mark.column
        )

    def _add_lines(self, last: yaml.Node, indent: int, value: object) -> None:
        while isinstance(last, yaml.CollectionNode) and not last.flow_style and last not in self._composer.aliases:
            last = _last_child(last)
        end = last.end_mark.index
        if last.end_mark.column == 0:  # a block of text, which ends after its empty lines
            end = len(self.text[:end].rstrip())
        at = next((place for place in range(end, len(self.text)) if self.text[place] in "\r\n"), len(self.text))
        self._edits.append(_Edit(at, at, indent, "\n" + textwrap.indent(dumped(value), " " * indent).rstrip("\n")))


class Entry:
    """A mapping in a document. What is added to one that several places share is dropped, since all would get it."""

    def __init__(self, document: Document, node: yaml.Node | None, data: dict[str, Any]) -> None:
        self.document, self.data = document, data
        self._node = node if isinstance(node, yaml.MappingNode) and not document.is_shared(node) else None

    def child(self, key: str) -> "Entry | None":
        data = self.data.get(key)
        return Entry(self.document, self._own(key)[1], data) if isinstance(data, dict) else None

    def entries(self, key: str) -> Iterator["Entry"]:
        """The mappings in the list under `key`, without those that were just added."""
        items, (_, node) = self.data.get(key), self._own(key)
        items = items if isinstance(items, list) else []
        nodes = node.value if isinstance(node, yaml.SequenceNode) else [None] * len(items)
        return (Entry(self.document, *pair) for pair in zip(nodes, items, strict=False) if isinstance(pair[1], dict))

    def set(self, key: str, value: object) -> bool:
        """Only where the key is missing or empty. Give whether it was done."""
        name, node = self._own(key)
        if self._node is None or self.data.get(key) or (key in self.data and node is None):
            return False
        if name and node:
            self.document.fill(name, node, value, is_flow=bool(self._node.flow_style))
        else:
            self.document.add_to(self._node, {key: value})
        self.data[key] = value
        return True

    def extend(self, key: str, items: list[Any]) -> bool:
        _, node = self._own(key)
        if not items:
            return True
        if isinstance(node, yaml.SequenceNode) and node.value:
            self.document.add_to(node, items)
            self.data[key] += items
            return True
        return self.set(key, items)

    def _own(self, key: str) -> tuple[yaml.Node | None, yaml.Node | None]:
        """The nodes of a key and of its value, if they stand here and nowhere else."""
        pairs = [pair for pair in (self._node.value if self._node else ()) if pair[0].value == key]
        return pairs[-1] if pairs and not self.document.is_shared(pairs[-1][1]) else (None, None)


def _last_child(node: yaml.CollectionNode) -> Any:
    return node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
