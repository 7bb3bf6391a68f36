"""The strictness and the value types that all settings share."""

import re
from contextlib import suppress
from datetime import date, timedelta
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from year_profiler.records.base import Record
from year_profiler.records.profile import PLAUSIBLE_YEARS

_MINUTES = {"m": 1, "h": 60, "d": 24 * 60, "w": 7 * 24 * 60}


class Section(Record):
    model_config = ConfigDict(extra="forbid", populate_by_name=False, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _without_empty_keys(cls, data: Any) -> Any:
        # YAML gives null for a key whose entries are all commented out.
        if not isinstance(data, dict):
            return {} if data is None else data
        known = {field.alias for field in cls.model_fields.values()}
        return {key: value for key, value in data.items() if value is not None or key not in known}


def _not_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value


def _as_text(value: Any) -> Any:
    # YAML reads a column named 2020 as a number.
    return str(value) if type(value) is int else value


def as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _known_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError("should be an IANA time zone, such as UTC or Europe/Paris") from None
    return name


def as_day(value: Any) -> date:
    """YAML gives a date, and JSON or a flag gives its text."""
    with suppress(ValueError):
        if re.fullmatch(r"\d{4}-\d\d-\d\d", str(value)) and int(str(value)[:4]) in PLAUSIBLE_YEARS:
            return date.fromisoformat(str(value))
    raise ValueError("should be a date such as 2025-03-31")


def _as_duration(value: Any) -> timedelta:
    found = re.fullmatch(r"(\d{1,5}(?:\.\d+)?) ?([mhdw])", str(value).strip().lower())
    if isinstance(value, timedelta):
        return value
    if not found or not 0 < float(found[1]) * _MINUTES[found[2]] <= 3660 * _MINUTES["d"]:
        raise ValueError("should be a time of up to ten years, such as 90m, 2h, 3d or 1w")
    return timedelta(minutes=float(found[1]) * _MINUTES[found[2]])


Duration = Annotated[timedelta, BeforeValidator(_as_duration)]
Day = Annotated[date, BeforeValidator(as_day)]
Count = Annotated[int, BeforeValidator(_not_boolean), Field(ge=1)]
CountOrZero = Annotated[int, BeforeValidator(_not_boolean), Field(ge=0)]
Amount = Annotated[float, BeforeValidator(_not_boolean), Field(gt=0)]
Share = Annotated[Amount, Field(le=1)]
Ratio = Annotated[Amount, Field(gt=1)]
Name = Annotated[str, BeforeValidator(_as_text), Field(min_length=1)]
Names = Annotated[tuple[Name, ...], BeforeValidator(as_list)]
Zone = Annotated[str, AfterValidator(_known_zone)]
