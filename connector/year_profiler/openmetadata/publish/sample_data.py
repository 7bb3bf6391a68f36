"""What a test result keeps for the next run, in its field for the rows that failed."""

import json
from collections.abc import Mapping
from contextlib import suppress

from pydantic import TypeAdapter

from year_profiler.openmetadata.api import Json
from year_profiler.openmetadata.publish.quotes import Quote
from year_profiler.records.base import Record
from year_profiler.records.notices import Harm

FREQUENT_VALUES = ""
"""Among the names of columns, it stands for the frequent values of any."""
_QUOTES = TypeAdapter(dict[str, Quote])
_ALERTED = "alerted"
"""Every other key is that of a quote."""


class Alerted(Record):
    harms: dict[str, Harm]
    """By finding id."""
    shown: tuple[str, ...] = ()
    """The columns whose values the failed result may hold."""


def sample_data(quotes: Mapping[str, Quote], alerted: Alerted | None) -> str | None:
    parts: Mapping[str, Record] = {**quotes, **({_ALERTED: alerted} if alerted else {})}
    dumped = {key: part.model_dump(mode="json", by_alias=True, exclude_defaults=True) for key, part in parts.items()}
    return json.dumps(dumped, ensure_ascii=False, separators=(",", ":")) if dumped else None


def quotes_in(result: Json) -> dict[str, Quote]:
    """If they are damaged they count as lost, and the table is read again."""
    with suppress(ValueError):
        return _QUOTES.validate_python({key: part for key, part in _parts(result).items() if key != _ALERTED})
    return {}


def alerted_in(result: Json) -> Alerted | None:
    with suppress(ValueError):
        return Alerted.model_validate(_parts(result).get(_ALERTED))
    return None


def _parts(result: Json) -> Json:
    parts = json.loads(result.get("sampleData") or "{}")
    return parts if isinstance(parts, dict) else {}
