"""Whether two statements have read the same rows, told by counts that they give anyway."""

from collections.abc import Mapping
from typing import TypeVar

from year_profiler.errors import TableChangedError

_Key = TypeVar("_Key")
_USUAL_LOSS = 0.01


def require_same(before: Mapping[_Key, int], now: Mapping[_Key, int]) -> None:
    """Raises TableChangedError if the counts differ."""
    require_no_loss(sum(before.values()), sum(now.values()))
    if any(now.get(key, 0) != before.get(key, 0) for key in {*before, *now}):
        raise TableChangedError("written")


def require_no_loss(before: int, now: int) -> None:
    """A live table loses a row now and then, but one that is being loaded anew loses far more."""
    if now < (1 - _USUAL_LOSS) * before:
        raise TableChangedError("shrunk")
