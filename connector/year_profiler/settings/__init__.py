"""The one settings model, and how it is read."""

from year_profiler.settings.load import load_settings, parse_settings, settings_from_environment
from year_profiler.settings.model import Settings, TableSettings

__all__ = ["Settings", "TableSettings", "load_settings", "parse_settings", "settings_from_environment"]
