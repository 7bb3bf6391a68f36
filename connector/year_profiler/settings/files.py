"""Settings for reading CSV and TSV files."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from year_profiler.settings.base import CountOrZero, Name, Names, Section

SERIAL = "serial"
_SPELLED_OUT = {"tab": "\t", "\\t": "\t", "space": " "}


def _separator(value: Any) -> Any:
    value = _SPELLED_OUT.get(str(value).lower(), value)
    if not isinstance(value, str) or not re.fullmatch(r'[^"\r\n]', value):
        raise ValueError("should be one character in quotes, such as ';', or the word tab")
    return value


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise ValueError("should name a text encoding, such as utf-8, cp1252 or shift_jis") from None
    return name


def _date_format(text: str) -> str:
    directives = re.findall("%(.?)", text)
    is_known = set(directives) <= set("YymdbBaAHIMSfp") and len(set(directives)) == len(directives)
    if text != SERIAL and not (is_known and {"Y", "y"}.intersection(directives)):
        raise ValueError(f"should be '{SERIAL}', or hold %Y or %y and any of %m %d %b %B %a %A %H %I %M %S %f %p")
    return text


class FileSettings(Section):
    """Each is worked out from the file when unset."""

    separator: Annotated[str, BeforeValidator(_separator)] | None = Field(
        None, description="The character between fields, or `tab`."
    )
    encoding: Annotated[Name, AfterValidator(_encoding)] | None = Field(
        None, description="A Python codec name, such as cp1252."
    )
    header_row: Annotated[CountOrZero, Field(le=100)] | None = Field(
        None, description="The row that holds the column names, from 1; 0 if there is none."
    )
    decimal_mark: Literal[".", ","] | None = Field(None, description="Whether 1,234 is a fraction or a thousand.")
    day_first: bool | None = Field(None, description="Whether 01/02/2024 is in February.")
    date_format: Annotated[Name, AfterValidator(_date_format)] | None = Field(
        None, description="For dates whose year is in doubt, such as `%d.%m.%y`; `serial` for a spreadsheet's numbers."
    )
    null_values: Names | None = Field(None, description="Texts that stand for no value, in place of NA, NULL and such.")
    text_columns: Names = Field((), description="Columns or patterns that stay text, with only empty cells as null.")
