"""From a file's bytes to text."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import IO, cast

from year_profiler.engines.duckdb import file_token
from year_profiler.errors import InputError
from year_profiler.settings.encoding import encoding_of

MAX_ROW_LENGTH = 2_000_000
_BLOCK = 1 << 20


@dataclass(frozen=True)
class Content:
    file: Path
    encoding: str

    def blocks(self) -> Iterator[str]:
        """Whole lines that end in \\n, whatever the file has. A byte that can't be decoded becomes U+FFFD."""
        lines = 0
        with unpacked(self.file) as raw, io.TextIOWrapper(raw, self.encoding, errors="replace") as text:
            while block := (text.read(_BLOCK) + text.readline(MAX_ROW_LENGTH)).removesuffix("\n"):
                lines += block.count("\n") + 1
                if len(block) - block.rfind("\n") > MAX_ROW_LENGTH:
                    limit = f"is over the limit of {MAX_ROW_LENGTH:,} characters"
                    raise InputError(f"{self.file.name}, line {lines}, {limit}. Save the table as Parquet.")
                # Byte-order marks, the padding of fixed-width exports, and DOS's end of file.
                yield block.replace("\ufeff", "").replace("\0", "").replace("\x1a", "") + "\n"


def is_gzip(file: Path) -> bool:
    with file.open("rb") as raw:
        return raw.read(2) == b"\x1f\x8b"


def examine(file: Path, encoding: str | None, *, whole: bool) -> Content:
    """The encoding is told from the first block that isn't ASCII. Without `whole`, from the first block."""
    return Content(file, codecs.lookup(encoding or _encoding(file, file_token(file), whole)).name)


@lru_cache(maxsize=4096)
def _encoding(file: Path, version: str, whole: bool) -> str:
    with unpacked(file) as raw:
        sample = _block(raw)
        while whole and sample.isascii() and (following := _block(raw)):
            sample = sample if following.isascii() else following
    return encoding_of(sample)


def _block(raw: IO[bytes]) -> bytes:
    """Ends with a line, and so with a whole character. In UTF-16 and UTF-32, zeros follow the line end."""
    block = raw.read(_BLOCK) + raw.readline(4 * MAX_ROW_LENGTH)
    return block + raw.read(-len(block) % 4) if b"\n\0" in block else block


@contextmanager
def unpacked(file: Path) -> Iterator[IO[bytes]]:
    try:
        with gzip.open(file) if is_gzip(file) else file.open("rb") as raw:
            yield cast(IO[bytes], raw)
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise InputError(f"{file.name} is a damaged or unfinished gzip file. Copy or export it again.") from None
    except UnicodeError:
        raise InputError(f"{file.name} isn't in the encoding that files.encoding names. Remove that setting.") from None
    except OSError as error:
        raise InputError(f"Can't read {file}: {error.strerror}.") from None
