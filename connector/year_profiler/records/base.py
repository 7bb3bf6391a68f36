"""What all records share."""

import hashlib
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

_Self = TypeVar("_Self", bound="Record")

Number = int | float
Value = bool | int | float | str


class Record(BaseModel):
    """Immutable, with snake_case names in Python and camelCase keys in JSON."""

    model_config = ConfigDict(frozen=True, alias_generator=to_camel, populate_by_name=True, defer_build=True)

    def replace(self: _Self, **changes: Any) -> _Self:
        """A copy with some fields changed."""
        return self.model_copy(update=changes)

    def to_json(self, indent: int | None = None) -> str:
        """Strict JSON with camelCase keys."""
        return self.model_dump_json(by_alias=True, indent=indent)


def digest(*parts: object) -> str:
    """Twelve characters that stand for `parts`. Ids that users store come from here, so it must never change."""
    return hashlib.sha256("\x1f".join(map(str, parts)).encode(errors="replace")).hexdigest()[:12]
