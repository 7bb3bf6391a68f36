"""Settings for reading CSV and TSV files."""

from pydantic import Field

from year_profiler.settings.base import Name, Section


class FileSettings(Section):
    """Each is worked out from the file when unset."""

    separator: Name | None = Field(None, description="The character between fields.")
    encoding: Name | None = Field(None, description="A Python codec name, such as cp1252.")
