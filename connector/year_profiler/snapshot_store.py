"""Snapshots as files in the folder of `--state`.

Several sources may share a folder, and each table's snapshot says which it came from. A source that has none of its
own takes over the only one whose file is gone, since that has most likely been moved.
"""

import json
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from year_profiler.atomic import write_atomically
from year_profiler.errors import InputError
from year_profiler.records.base import digest
from year_profiler.records.notices import Notice
from year_profiler.records.snapshot import Snapshot, SourceMark, load_snapshot

_SUFFIX, _CACHE_SUFFIX = ".snapshot.json", ".days.npz"


@dataclass(frozen=True)
class Slot:
    """Where one source's snapshot of a table lies, or is to lie."""

    file: Path
    source: SourceMark | None = None
    snapshot: Snapshot | None = None
    note: str | None = None
    """What a person should know of how it was chosen."""


class StateFolder:
    """One file for each table, so that one table's failure leaves the others' files alone."""

    def __init__(self, folder: Path) -> None:
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is a file. Name a folder for the state.")
        self._folder = folder
        self._held: list[tuple[str, Path, bytes, Path]] = []
        self._errors: list[str] = []

    def files(self) -> list[Path]:
        return sorted(self._folder.glob(f"*{_SUFFIX}"))

    def mark(self, address: Path | str, name: str | None) -> SourceMark:
        if isinstance(address, str):
            return SourceMark(address=address, name=name)
        real = way = os.path.realpath(address)
        with suppress(ValueError):  # there is no way from one of Windows' drives to another
            way = os.path.relpath(real, os.path.realpath(self._folder))
        return SourceMark(address=real, from_state=way, name=name)

    def slot(self, table: str, source: SourceMark | None = None) -> Slot:
        """Raises InputError if a snapshot that may be the table's can't be read."""
        first, own = self._file(table), self._file(table, source.name or source.address if source else None)
        others: dict[Path, Snapshot] = {}
        for file in self._files_of(table, likeliest=(own, first)):
            if (snapshot := _read(file)).profile.name == table:
                if source is None or (snapshot.source and _is_same(snapshot.source, source, table)):
                    return Slot(file, source, _with_cache(snapshot, file))
                others[file] = snapshot
        if source is None or not others:
            return Slot(first, source)
        unclaimed = [file for file, snapshot in others.items() if _may_be_taken_over(snapshot.source, source)]
        if len(unclaimed) == 1:
            file, was = unclaimed[0], others[unclaimed[0]].source
            note = f"It was compared with the last run on {was.address}, as the same table moved." if was else None
            return Slot(file, source, _with_cache(others[file], file), note)
        while own in others:  # another source has taken that file over
            own = self._file(table, own.name)
        other = next(each.source.address for each in others.values() if each.source)
        note = (
            f"The state has a table of this name from {other}, so this one begins a history of its own. "
            "If one source's path or URL varies from run to run, set sourceName."
        )
        return Slot(own, source, None, note)

    def load_all(self) -> Iterator[Snapshot]:
        return map(lambda file: _with_cache(_read(file), file), self.files())  # noqa: C417 - it must outlive an error

    def keep(self, slot: Slot, snapshot: Snapshot, *, has_news: bool = False) -> None:
        """One with news is held back until `release`: if the run ends before that, the next finds the same news.

        A full disk costs the snapshot and never the table's result, so `release` tells of it.
        """
        table, content = snapshot.profile.name, snapshot.replace(source=slot.source).to_json().encode()
        cache = _cache_file(snapshot, slot.file)
        try:
            # The parts come first, under a new name, so that a snapshot is never left without its own.
            is_new = slot.snapshot is None or snapshot.cache is not slot.snapshot.cache
            if is_new and snapshot.cache and (packed := snapshot.cache()):
                write_atomically(cache, packed)
        except InputError as error:
            self._errors.append(f"{error} The next run reads all of {table} again.")
        if has_news:
            self._held.append((table, slot.file, zlib.compress(content, 1), cache))
        else:
            self._write(slot.file, content, cache, f"The next run compares {table} with an earlier one.")

    def release(self) -> list[str]:
        """Store the snapshots that were held. Give a message for all that the run couldn't store."""
        while self._held:
            table, file, packed, cache = self._held.pop()
            self._write(
                file, zlib.decompress(packed), cache, f"The next run reports the findings of {table} as new again."
            )
        return self._errors

    def _write(self, file: Path, content: bytes, cache: Path, consequence: str) -> None:
        try:
            write_atomically(file, content)
        except InputError as error:
            self._errors.append(f"{error} {consequence}")
            return
        for other in self._folder.glob(file.name.replace(_SUFFIX, f".*{_CACHE_SUFFIX}")):
            if other != cache:
                other.unlink(missing_ok=True)

    def _file(self, table: str, source: str | None = None) -> Path:
        # The digest keeps apart names that differ only in case, or in what a file name can't hold.
        name = f"{re.sub(r'[^A-Za-z0-9_-]+', '_', table)[-80:]}-{digest(table)}"
        return self._folder / f"{name}{f'-{digest(source)}' if source else ''}{_SUFFIX}"

    def _files_of(self, table: str, likeliest: tuple[Path, ...]) -> Iterator[Path]:
        yield from (file for file in dict.fromkeys(likeliest) if file.exists())
        pattern = self._file(table).name.replace(_SUFFIX, f"-*{_SUFFIX}")
        yield from sorted(set(self._folder.glob(pattern)).difference(likeliest))


def amend_notices(file: Path, notices: dict[str, Notice]) -> None:
    """After a digest has gone out. Raises InputError."""
    if file.exists():
        write_atomically(file, _read(file).replace(notices=notices).to_json().encode())


def _is_same(was: SourceMark, now: SourceMark, table: str) -> bool:
    if was.name and now.name:
        return was.name == now.name
    if was.from_state is None or now.from_state is None:
        return was.address == now.address
    folder, file = sorted(map(Path, (was.address, now.address)), key=lambda path: len(path.parts))
    is_named_both_ways = file.parent == folder and file.name.startswith(f"{table}.")
    return was.address == now.address or was.from_state == now.from_state or is_named_both_ways


def _may_be_taken_over(was: SourceMark | None, now: SourceMark) -> bool:
    if was is None or was.name or now.name:
        return not (was and was.name)
    return was.from_state is not None and now.from_state is not None and not os.path.lexists(was.address)


def _with_cache(snapshot: Snapshot, file: Path) -> Snapshot:
    def read() -> bytes | None:
        try:
            return _cache_file(snapshot, file).read_bytes()
        except OSError:  # they are measured again
            return None

    return snapshot.replace(cache=read)


def _cache_file(snapshot: Snapshot, file: Path) -> Path:
    return file.with_name(
        file.name.replace(_SUFFIX, f".{re.sub(r'[^0-9a-f]', '', snapshot.cache_digest)}{_CACHE_SUFFIX}")
    )


def _read(file: Path) -> Snapshot:
    try:
        data = json.loads(file.read_bytes())
    except OSError as error:
        raise InputError(f"Can't read {file}: {error.strerror}.") from None
    except ValueError:
        data = None
    return load_snapshot(data, str(file))
