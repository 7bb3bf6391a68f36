"""Sending a scan in batches of columns, and finding the column that makes one fail."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from year_profiler.errors import QueryAbortedError, QueryError

Item = TypeVar("Item")

_HOPELESS_AFTER = 4


def batched(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def isolate_failures(items: Sequence[Item], send: Callable[[Sequence[Item]], None]) -> list[tuple[Item, QueryError]]:
    """Send `items` together, halving any group that fails. Returns those that fail alone, each with its error.

    A timeout or a lost connection is raised at once. If the first few items all fail alone and nothing has passed,
    one item from the far end is tried; if that fails too, the fault isn't a column's and the rest aren't paid for.
    """
    failures: list[tuple[Item, QueryError]] = []
    pending = [items]
    passed = False
    while pending:
        group = pending.pop()
        try:
            send(group)
            passed = True
        except QueryAbortedError:
            raise
        except QueryError as error:
            if len(group) > 1:
                pending += [group[len(group) // 2 :], group[: len(group) // 2]]
            elif not group:
                raise
            else:
                failures.append((group[0], error))
                rest = [item for waiting in reversed(pending) for item in waiting]
                if not passed and len(failures) > _HOPELESS_AFTER:
                    return failures + [(item, error) for item in rest]
                if not passed and len(failures) == _HOPELESS_AFTER:
                    pending = [part for part in (rest[:-1], rest[-1:]) if part]
    return failures
