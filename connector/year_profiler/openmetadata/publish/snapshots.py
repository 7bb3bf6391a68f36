"""Each table's snapshot as a compressed document with no cell value, whose history is dropped now and then.

Whoever may read documents can read this one, and each change of it goes into the server's events and audit log.

The catalog archives every version of a document until the document is deleted. So it is deleted and made anew, while
a spare document holds the snapshot.
"""

import base64
import gzip
import json
import zlib
from dataclasses import dataclass

from year_profiler.openmetadata.api import Json
from year_profiler.openmetadata.publish.documents import PREFIX, Documents
from year_profiler.openmetadata.publish.quotes import without_quotes
from year_profiler.records.notices import Notice
from year_profiler.records.snapshot import Snapshot, load_snapshot

_MOST_WRITTEN = 200_000
"""Bytes between two fresh starts. A version holds its data up to five times, so this makes about 1 MB."""
_PACKED_FORMAT = 3
"""The first with no quotes. It makes a release that can't unpack the document ask for an upgrade."""
_SPARE = "-spare"


@dataclass(frozen=True)
class Stored:
    """The document that a snapshot came from. Two readings are equal only if nobody wrote between them."""

    id: str
    version: float
    is_spare: bool
    written: int
    """The bytes of all its versions' data."""
    has_quotes: bool
    """Whether it is of a release that stored what findings quote."""


class Snapshots:
    def __init__(self, documents: Documents) -> None:
        self._documents = documents

    def read(self, table_id: str) -> tuple[Snapshot, Stored] | tuple[None, None]:
        document = self._find(table_id)
        if document is None:
            return None, None
        origin = f"The catalog's document {document['name']}"
        return load_snapshot(_unpacked(document.get("data")), origin), _stored(document)

    def stored(self, table_id: str) -> Stored | None:
        document = self._find(table_id)
        return None if document is None else _stored(document)

    def write(self, table_id: str, snapshot: Snapshot, last: Stored | None, *, drop_history: bool = False) -> None:
        """Wherever this is cut short, `read` gives either the last snapshot or this one."""
        documents, name = self._documents, PREFIX + table_id
        packed = base64.b64encode(gzip.compress(without_quotes(snapshot).to_json().encode(), mtime=0)).decode()
        data = {"formatVersion": _PACKED_FORMAT, "gzip": packed, "written": len(packed)}
        if last is None or last.is_spare:
            documents.put(name, data)
            if last:
                documents.remove(last.id)
            return
        # A bot that may not delete keeps the count, so that the history goes as soon as it may.
        written = len(packed) + (_MOST_WRITTEN if drop_history or last.has_quotes else last.written)
        if written > _MOST_WRITTEN and documents.may_delete:
            spare = documents.put(name + _SPARE, data)
            documents.put(name, data if documents.remove(last.id) else data | {"written": written})
            documents.remove(spare["id"])
            return
        # The last fresh start may have ended before its last step.
        if last.version <= 0.1 and (forgotten := documents.find(name + _SPARE)):
            documents.remove(forgotten["id"])
        documents.put(name, data | {"written": written})

    def amend_notices(self, table_id: str, notices: dict[str, Notice]) -> None:
        """After a digest has gone out."""
        snapshot, stored = self.read(table_id)
        if snapshot and snapshot.notices != notices:
            self.write(table_id, snapshot.replace(notices=notices), stored)

    def _find(self, table_id: str) -> Json | None:
        return self._documents.find(PREFIX + table_id) or self._documents.find(PREFIX + table_id + _SPARE)


def _stored(document: Json) -> Stored:
    data, is_spare = document.get("data") or {}, document["name"].endswith(_SPARE)
    has_quotes = data.get("formatVersion") != _PACKED_FORMAT
    return Stored(document["id"], document.get("version", 0), is_spare, data.get("written", 0), has_quotes)


def _unpacked(data: object) -> object:
    """None if it is damaged, which `load_snapshot` then says."""
    if not isinstance(data, dict) or "gzip" not in data:
        return data
    try:
        return json.loads(gzip.decompress(base64.b64decode(data["gzip"])))
    except (OSError, EOFError, TypeError, ValueError, zlib.error):
        return None
