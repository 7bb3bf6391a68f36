"""From a file's bytes to lines of text."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast

from year_profiler.charsets import guess_encoding, wide_encoding
from year_profiler.errors import InputError

MAX_ROW_LENGTH = 2_000_000
_CHUNK = 1 << 22
_TAIL = 1 << 16
_EVIDENCE = 1 << 16


@dataclass(frozen=True)
class Content:
    file: Path
    encoding: str
    is_guess: bool = False
    """The encoding is one of several that would do."""
    tail: str | None = None
    """The last lines, where all of the file was seen to be UTF-8 with nothing that DuckDB would trip on."""

    @contextmanager
    def lines(self) -> Iterator[Iterator[str]]:
        """Each ends in \\n, whatever the file has. A byte that can't be decoded becomes U+FFFD."""
        with _opened(self.file) as raw, io.TextIOWrapper(raw, self.encoding, errors="replace") as text:
            yield self._cleaned(text)

    def _cleaned(self, text: IO[str]) -> Iterator[str]:
        for number, line in enumerate(iter(lambda: text.readline(MAX_ROW_LENGTH), ""), start=1):
            if len(line) == MAX_ROW_LENGTH:
                limit = f"is over the limit of {MAX_ROW_LENGTH:,} characters"
                raise InputError(f"{self.file.name}, line {number}, {limit}. Save the table as Parquet.")
            # Byte-order marks, the padding of fixed-width exports, and DOS's end of file.
            yield line.lstrip("\ufeff").replace("\0", "").rstrip("\x1a")


def is_gzip(file: Path) -> bool:
    with file.open("rb") as raw:
        return raw.read(2) == b"\x1f\x8b"


def examine(file: Path, encoding: str | None, *, whole: bool) -> Content:
    """Without `whole`, from the file's start alone."""
    with _opened(file) as raw:
        start = raw.read(4096)
        if wide := encoding or wide_encoding(start):
            return Content(file, wide)
        if len(re.findall(rb"[\x01-\x08\x0e-\x19\x1c-\x1e]", start)) > max(2, len(start) // 50):
            raise InputError(f"{file.name} is not text, Parquet or DuckDB. Save it as one of these.")
        raw.seek(0)
        return _examine_bytes(file, raw, whole)


def _examine_bytes(file: Path, raw: IO[bytes], whole: bool) -> Content:
    tail, odd_lines, is_plain, sound, broken = b"", b"", whole, 0, 0
    while chunk := raw.read(_CHUNK) + raw.readline(MAX_ROW_LENGTH):
        tail = (tail + chunk[-_TAIL:])[-_TAIL:]
        is_plain = is_plain and b"\0" not in chunk and b"\x1a" not in chunk
        if not chunk.isascii():
            text = chunk.decode(errors="ignore")
            lost = len(chunk) - len(text.encode())
            broken += lost
            sound += len(text) - len(text.encode("ascii", errors="ignore"))
            odd_lines += _odd_lines(chunk) if lost and len(odd_lines) < _EVIDENCE else b""
        if not whole:
            break
    if not broken:
        return Content(file, "utf-8", tail=tail.decode(errors="ignore") if is_plain else None)
    if sound >= broken:  # UTF-8 with some damage: other encodings seldom make a valid sequence by chance
        return Content(file, "utf-8")
    encoding, is_guess = guess_encoding(odd_lines)
    return Content(file, codecs.lookup(encoding).name, is_guess)


def _odd_lines(chunk: bytes) -> bytes:
    lines = [line[:2000] for line in chunk.splitlines() if not line.isascii()]
    return b"\n".join(lines[:500]) + b"\n"


@contextmanager
def _opened(file: Path) -> Iterator[IO[bytes]]:
    try:
        with gzip.open(file) if is_gzip(file) else file.open("rb") as raw:
            yield cast(IO[bytes], raw)
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise InputError(f"{file.name} is a damaged or unfinished gzip file. Copy or export it again.") from None
    except UnicodeError:
        raise InputError(f"{file.name} isn't in the encoding that files.encoding names. Remove that setting.") from None
    except OSError as error:
        raise InputError(f"Can't read {file}: {error.strerror}.") from None
