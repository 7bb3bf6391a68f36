"""Where an agent keeps its tables' parts. They hold values, so they never go to the catalog."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from year_profiler.atomic import drafted
from year_profiler.errors import InputError
from year_profiler.records.snapshot import MISSES_THAT_TELL, Snapshot

LASTING_PLACE = "Set `cache` to a folder on a volume that outlives the run, or to a URL such as s3://bucket/profiler."
_OWN_FOLDER, _OWN_FILE = 0o700, 0o600
_TRIAL = "trial"


class CacheStore:
    """One file for each table, under its id in the catalog. Its methods raise InputError."""

    def __init__(self, place: str | None) -> None:
        self._place = place
        self._url = place if place and "://" in place and not place.startswith("file://") else None

    def read(self, table_id: str) -> bytes | None:
        with self._failing("read"):
            try:
                return (
                    bytes(self._remote.cat_file(self._key(table_id)))
                    if self._url
                    else self._file(table_id).read_bytes()
                )
            except FileNotFoundError:
                return None

    def write(self, table_id: str, content: bytes) -> None:
        with self._failing("written"):
            if self._url:
                self._remote.pipe_file(self._key(table_id), content)
                return
            file = self._file(table_id)
            file.parent.mkdir(_OWN_FOLDER, parents=True, exist_ok=True)
            if self._place is None:  # a folder that the user named is theirs to share
                file.parent.chmod(_OWN_FOLDER)
            with drafted(file) as draft:
                draft.touch(_OWN_FILE)
                draft.write_bytes(content)

    def try_out(self) -> None:
        """Reading alone shows a missing package, a wrong login and a closed folder."""
        self.read(_TRIAL)

    @cached_property
    def _opened(self) -> tuple[Any, str]:
        from fsspec.core import url_to_fs

        files, root = url_to_fs(self._url)
        return files, root

    @property
    def _remote(self) -> Any:
        return self._opened[0]

    def _key(self, table_id: str) -> str:
        return f"{self._opened[1].rstrip('/')}/{_name(table_id)}"

    def _file(self, table_id: str) -> Path:
        folder = (
            Path(self._place.removeprefix("file://")).expanduser() if self._place else user_cache_path("year-profiler")
        )
        return folder / _name(table_id)

    @contextmanager
    def _failing(self, how: str) -> Iterator[None]:
        """Each store's library has errors of its own, and their words may quote the URL with its password."""
        try:
            yield
        except Exception as error:
            if isinstance(error, ImportError | ValueError) and self._url:
                scheme = re.sub(r"[^\w+:-].*", "", self._url).rstrip(":")
                remedy = f"Check the URL, and install fsspec's package for {scheme}, such as s3fs, gcsfs or adlfs."
            else:
                remedy = "Check the agent's rights to it, or set `cache` to another place."
            why = (
                error.strerror
                if isinstance(error, OSError) and error.strerror and not self._url
                else type(error).__name__
            )
            raise InputError(f"The cache can't be {how} ({why}), so changed tables are read whole. {remedy}") from None


def cells_lost(snapshot: Snapshot | None) -> int:
    """The size of a table whose runs keep finding its parts gone, and 0 for any other."""
    is_lost = snapshot is not None and snapshot.cache_misses >= MISSES_THAT_TELL
    return snapshot.profile.row_count * len(snapshot.profile.columns) if snapshot and is_lost else 0


def cost_of_losing(sizes: list[int]) -> str:
    cells, tables = sum(sizes), "1 table" if len(sizes) == 1 else f"{len(sizes):,} tables"
    return (
        f"The cache keeps being empty, as in a pod that is made for each run. So each run reads {tables} whole, up to "
        f"three times {cells:,} cells, where a daily run with a cache reads about a quarter of them once."
    )


def _name(table_id: str) -> str:
    return f"{re.sub(r'[^0-9A-Za-z-]', '', table_id)}.npz"
